"""A time step that is too long gives the right value or is refused."""

import numpy as np
import pytest

from simgui import SimguiError, Simulation, rules

pytestmark = pytest.mark.filterwarnings("ignore::simgui.Caution")


def holding(dt, **fields):
    sim = Simulation(seed=3, dt=dt)
    sim.connect(sim.add_stimulus("u", 0.8), sim.add_ensemble("a", 200, **fields))
    return sim


@pytest.mark.parametrize(
    ("dt", "fields"),
    [
        (0.0025, {}),
        (0.01, {"spiking": False}),
        (0.01, {"max_rates": rules.Uniform(50, 100)}),
        (0.001, {"refractory": 0}),
    ],
)
def test_an_ensemble_that_runs_decodes_its_input(dt, fields):
    sim = holding(dt, **fields)
    trace = sim.record("a")
    sim.run(seconds=2)
    assert trace.values[len(trace.values) // 2 :].mean() == pytest.approx(0.8, abs=0.02)
    assert not sim["a"].role.cautions(dt)


@pytest.mark.parametrize("dt", [0.005, 0.01])
@pytest.mark.parametrize("fields", [{}, {"max_rates": [400] * 200}])
def test_an_ensemble_refuses_steps_that_cannot_hold_its_spikes(dt, fields):
    sim = holding(dt, **fields)
    with pytest.raises(SimguiError, match=r"ensemble 'a' cannot run.*0\.0025 s or less"):
        sim.run(10)
    assert sim.steps == 0
    assert "0.0025 s or less" in sim["a"].role.cautions(dt)["spiking"]
    sim["a"].spiking = False
    sim.run(100)
    assert sim["a"].value == pytest.approx([0.8], abs=0.02)


@pytest.mark.parametrize(
    "stimulus",
    [
        rules.Sine(frequency=1000),
        rules.Sine(frequency=500),
        rules.Noise(high=900, period=1),
        rules.Pulses(width=0.0004, period=0.01),
        rules.Pulses(width=0.0096, period=0.01),
        rules.Table(hold=0.0005),
        {0.0102: 1, 0.0106: 0},
        "sin(2*pi*1000*t)",
        "t, 1 + cos(2*pi*990*t)",
        "t % 0.001 < 0.0005",
    ],
)
def test_a_stimulus_that_steps_would_miss_is_refused_and_plays_at_the_advised_one(stimulus):
    sim = Simulation()
    given = sim.add_stimulus("u", stimulus)
    with pytest.raises(SimguiError, match=r"stimulus 'u' cannot run at a time step of 0\.001 s"):
        sim.run(10)
    (caution,) = given.role.cautions(0.001).values()
    sim.dt = float(caution.split("time step of ")[1].split()[0])
    trace = sim.record(given)
    sim.run(200)
    assert np.ptp(trace.values) > 0.9


@pytest.mark.parametrize(
    "stimulus",
    [
        rules.Sine(frequency=400),
        rules.Pulses(width=0.001, period=0.002),
        rules.Pulses(width=0.2, period=0.2),
        rules.Table(hold=0.001),
        {0: 0, 0.001: 1, 0.002: 0},
        {0: 0, 1e-6: 1},
        "sin(1/t), sin(100*floor(10*t)), sin(1), t % 0.002",
    ],
)
def test_a_stimulus_that_steps_can_follow_plays(stimulus):
    sim = Simulation()
    assert not sim.add_stimulus("u", stimulus).role.cautions(sim.dt)
    sim.run(10)
    assert sim.steps == 10


def test_a_latency_code_says_when_steps_change_its_period():
    assert "lasts 0.2 s" in rules.LatencyEncoder(period=0.1).cautions(0.1)["period"]
    assert not rules.LatencyEncoder(period=0.1).cautions(0.003)


def test_a_precise_neuron_says_when_its_bias_asks_for_more_than_a_spike_a_step():
    assert "level off at 100 Hz" in rules.PreciseLIF(bias=10).cautions(0.01)["bias"]
    assert not rules.PreciseLIF(bias=10).cautions(0.001)


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    ("formula", "time", "steps"), [("log(t-1)", "0.001", 0), ("1/(t-1)", "1", 999), ("1, sqrt(0.5-t)", "0.501", 500)]
)
def test_a_formula_without_a_value_is_named_as_the_cause(formula, time, steps, linked):
    sim = Simulation()
    ensemble, given = sim.add_ensemble("a", 20), sim.add_stimulus("u", formula)
    if linked:
        sim.connect(given, ensemble, source_dimensions=[len(given) - 1])
    with pytest.raises(SimguiError, match=f"stimulus 'u' has no finite value at t = {time} s; change its formula"):
        sim.run(2000)
    assert sim.steps == steps


def test_a_rate_out_of_reach_names_what_limits_it():
    with pytest.raises(SimguiError, match=r"600 Hz.*refractory period of 0\.002 s"):
        Simulation().add_ensemble("a", max_rates=600)
    with pytest.raises(SimguiError, match=r"time constant of 0\.02 s"):
        Simulation().add_ensemble("a", max_rates=1)
