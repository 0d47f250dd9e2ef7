"""Typed neurons in a simulation, against closed forms."""

import numpy as np
import pytest

import simgui
from simgui import SimguiError, Simulation, rules


def started(rule, size=2, dt=1e-4, interpreted=True):
    sim = Simulation(seed=1)
    sim.dt, sim.engine.interpreted = dt, interpreted
    return sim, sim.add_population("cells", size, rule)


def leaky(**changes):
    settings = {"threshold": "v > 10*mV", "reset": "v = 0*mV", "refractory": "2*ms"} | changes
    text = "dv/dt = (E + input*mV - v) / tauM : volt (unless refractory)\ndouble = 2*v : volt"
    return rules.Equations(text, constants={"E": "20*mV", "tauM": "10*ms"}, **settings)


@pytest.mark.parametrize(
    ("method", "order"), [("euler", 1), ("exponential_euler", 1), ("heun", 2), ("rk2", 2), ("rk4", 4)]
)
def test_each_method_has_its_order(method, order):
    def error(dt):
        text = "dx/dt = -x*y / second : 1\ndy/dt = -y / second : 1"
        sim, cells = started(rules.Equations(text, method=method, initial={"x": 1, "y": 1}), 1, dt)
        sim.run(round(1 / dt))
        return abs(cells.state["x"][0] - np.exp(np.exp(-1) - 1))

    assert np.log2(error(0.05) / error(0.025)) == pytest.approx(order, abs=0.15)


def test_linear_equations_are_exact_at_any_step():
    rule = rules.Equations("dx/dt = y / ms : 1\ndy/dt = -x / ms : 1", initial={"y": 1})
    sim, cells = started(rule, dt=0.01)
    sim.run(3)
    assert cells.activation == pytest.approx(np.sin(30), abs=1e-12)


def test_the_default_method_is_accurate_at_a_coarse_step():
    sim, cells = started(rules.Equations("dx/dt = x*(1 - x) / ms : 1", initial={"x": 0.01}), dt=0.005)
    sim.run(1)
    assert cells.state["x"] == pytest.approx(1 / (1 + 99 * np.exp(-5)), rel=2e-3)


def test_a_step_too_coarse_for_a_chosen_method_is_caught():
    sim, _ = started(rules.library("hodgkin-huxley").replace(method="rk4"), dt=1e-3)
    assert "too fast for rk4" in " ".join(sim.cautions)
    sim.dt = 1e-5
    assert not sim.cautions


def test_a_refractory_period_that_the_step_cuts_short_is_caught():
    sim, _ = started(leaky(refractory="1.7*ms"), dt=1e-3)
    assert "1.7 ms becomes 1 ms" in " ".join(sim.cautions)
    sim.dt = 1e-4
    assert not sim.cautions


def test_the_interval_is_the_rise_and_the_refractory_period():
    sim, cells = started(leaky())
    spikes = sim.record(cells[0], "spikes")
    sim.run(300)
    assert np.diff(spikes.steps) == pytest.approx(100 * np.log(2) + 20, abs=1)


def test_noise_has_the_variance_of_its_process():
    rule = rules.Equations("dx/dt = -x/(5*ms) + 3*sqrt(2/(5*ms))*xi : 1")
    sim, cells = started(rule, 4000, interpreted=False)
    sim.run(500)
    assert cells.state["x"].std() == pytest.approx(3, rel=0.04)


def test_a_clamp_holds_the_voltage_while_the_gates_move():
    sim, cells = started(rules.library("hodgkin-huxley"), 1)
    cells.state["v"] = "-10*mV"
    cells.neurons.clamped = True
    alpha, beta, start = 450 / -np.expm1(-4.5), 125 * np.exp(-55 / 80), cells.state["n"][0]
    sim.run(10)
    steady = alpha / (alpha + beta)
    assert cells.state["v"] == -0.01
    assert cells.state["n"] == pytest.approx(steady + (start - steady) * np.exp(-(alpha + beta) * 0.001), rel=1e-4)


def test_a_lesion_silences_it():
    sim, cells = started(leaky())
    cells[0].lesioned = True
    sim.run(100)
    assert cells.activation[0] == 0 < cells.activation[1]


def test_links_join_it_to_other_rules():
    sim, cells = started(leaky().replace(**{"constants.E": 0}), 1)
    sim.connect(sim.add_neuron(rule=rules.Linear(), activation=1, clamped=True), cells, 5.0)
    graded = sim.add_neuron(rule=rules.Equations("y = 2*input : 1"))
    reader = sim.add_neuron(rule=rules.Linear())
    sim.connect(sim.add_stimulus("level", 1.5), graded)
    sim.connect(graded, reader, 1.0)
    doubled = sim.record(cells, "double")
    sim.run(100)
    assert doubled.values[-1] == pytest.approx(0.01 * -np.expm1(-1))
    assert reader.activation == graded.output == 3


def test_a_spike_does_not_move_a_refractory_voltage():
    sim, cells = started(leaky())
    cells.state["v"] = ["0", 0.02]
    sim.connect(cells[1:], cells, "1*mV", port="v")
    sim.connect(cells[1:], cells, "1*mV", port="v", delay=0.001)
    sim.run(15)
    assert cells.state["v"][1] == 0
    assert cells.state["v"][0] > 0.02 * -np.expm1(-0.15) + 0.0017


def test_it_is_saved_rewound_and_swept(tmp_path):
    sim, cells = started(leaky(), interpreted=False)
    sim.run(100)
    then = cells.state["v"]
    sim.save(tmp_path / "typed.net")
    loaded = simgui.load(tmp_path / "typed.net")
    for each in (sim, loaded):
        each.run(50)
    assert loaded["cells"].rule == cells.rule
    assert np.array_equal(loaded["cells"].state["v"], cells.state["v"])
    sim.rewind(100)
    assert np.array_equal(cells.state["v"], then)
    swept = simgui.sweep(
        sim, {"cells.rule.constants.tauM": [0.005, 0.02]}, "rate:cells", steps=2000, seeds=1, workers=1
    )
    assert swept["rate:cells"] == pytest.approx(1 / (np.array([0.005, 0.02]) * np.log(2) + 0.002), abs=6)


def test_other_constants_or_another_step_compile_nothing():
    sim, _ = started(leaky(), interpreted=False)
    sim.run(1)
    sim["cells"].set(**{"rule.constants.tauM": "5*ms"})
    sim.dt = 5e-5
    assert not sim.engine.program(sim.taps()).uncompiled()


def test_new_equations_keep_the_variables_that_remain():
    sim, cells = started(rules.Equations("a : 1\nb : 1\nc : 1"))
    cells.state["b"] = "1 + i"
    cells.rule = cells.rule.replace(equations="a : 1\nb : 1\nd : volt")
    sim.run(1)
    assert cells.state["b"].tolist() == [1, 2]
    assert "c" not in cells.state


def test_text_gives_states_and_weights():
    sim, cells = started(leaky(), 200)
    cells.state["v"] = "E/2 + rand()*10*mV"
    assert 0.01 <= cells.state["v"].min() < 0.011 < 0.019 < cells.state["v"].max() < 0.02
    links = sim.connect(cells[:2], cells[:3], "(10*i + j)*nS + 0*nS*v_post/mV")
    assert links.weight * 1e9 == pytest.approx([0, 1, 2, 10, 11, 12])
    sim.undo()
    assert not len(sim.projections)
    assert sim.connect(cells[0], cells[:2], "j*mV").weight.tolist() == [0, 0.001]
    with pytest.raises(SimguiError, match="this is siemens, but should be volt"):
        cells.state["v"] = "3*nS"
    other = sim.add_neuron(rule=rules.Izhikevich())
    other.state["v"] = "-70*mV"
    assert other.voltage == pytest.approx(-70)


def test_text_with_a_unit_suits_any_field_that_has_one():
    sim = Simulation()
    sim.dt = "0.1*ms"
    assert sim.dt == 1e-4
    assert rules.AdEx(capacitance="0.2*nF").capacitance == 200
    with pytest.raises(SimguiError, match="capacitance"):
        rules.AdEx(capacitance="0.2*nS")


def test_derivatives_take_arrays():
    rule = leaky()
    assert rule.derivatives({"v": np.array([0, 0.01])}, input=10)["v"] == pytest.approx([3, 2])
    assert rule.quantities["tauM"].prefixed() == (10, "ms")


def test_divergence_names_the_neuron():
    sim, _ = started(rules.Equations("dx/dt = x*x / ms : 1", initial={"x": 1}), interpreted=False)
    with pytest.raises(SimguiError, match=r"cells.*stops being finite"):
        sim.run(100)


@pytest.mark.parametrize("tau", [0.2, 1, 10])
@pytest.mark.parametrize("varying", [False, True])
def test_the_exact_method_gives_noise_its_variance_at_any_step(tau, varying):
    sim, text = simgui.Simulation(seed=1), "dv/dt = -v/tau + sqrt(2/tau)*xi : 1"
    settings = {"initial" if varying else "constants": {"tau": f"{tau}*ms"}}
    cells = sim.add_population("cells", 20_000, rules.Equations(text + "\ntau : second" * varying, **settings))
    sim.run(60)
    assert cells.state["v"].var() == pytest.approx(1, abs=0.04)
