"""Typed synapses, against closed forms."""

import numpy as np
import pytest

import simgui
from simgui import SimguiError, Simulation, rules
from simgui.editing.neurons import Neurons
from simgui.model.columns import objects
from simgui.model.edits import Update

DT = 0.001
CLOCK = rules.Equations(
    "period : 1\nphase : 1\ntotal : 1\nI_syn : amp\nv : volt\ntwice = gain*v : volt",
    threshold="timestep(t, dt) % period == phase",
    constants={"gain": 2},
    initial={"period": 1000, "phase": -1},
)


def pair(synapse, weight=None, pre=(1000, 0), post=(1000, -1), single=False, **how):
    """Two neurons that fire in each step whose number leaves that remainder, and a link between them."""
    sim = Simulation(seed=1)
    sim.dt, sim.engine.interpreted = DT, True
    ends = [sim.add_neuron(name, CLOCK) if single else sim.add_population(name, 1, CLOCK) for name in "ab"]
    for end, (period, phase) in zip(ends, (pre, post), strict=True):
        end.state["period"], end.state["phase"] = period, phase
    return sim, ends[1], sim.connect(*ends, weight, synapse=synapse, **how)


@pytest.mark.parametrize(
    ("name", "course"),
    [
        ("ampa", lambda t: 0.06 * np.exp(-t / 0.002)),
        ("gaba", lambda t: -0.01 * np.exp(-t / 0.01)),
        ("alpha", lambda t: 0.06 * t / 0.005 * np.exp(1 - t / 0.005)),
    ],
)
def test_a_conductance_follows_its_course(name, course):
    sim, target, _ = pair(rules.library(name), "2*nS")
    target.state["v"] = -0.06
    current = sim.record(target, "I_syn")
    sim.run(20)
    assert current.values[1:, 0] / 2e-9 == pytest.approx(course(np.arange(19) * DT))


def test_nmda_saturates_and_magnesium_blocks_it():
    sim, target, _ = pair(rules.library("nmda", tau_decay=1e9))
    target.state["v"] = -0.06
    sim.run(40)
    assert target.state["I_syn"] * 1e9 == pytest.approx(-np.expm1(-1) * 0.06 / (1 + np.exp(3.72) / 3.57), rel=1e-3)


def test_a_gap_junction_conserves_charge_and_leaves_nothing_when_lesioned(tmp_path):
    sim = Simulation()
    cells = sim.add_population("cells", 2, rules.Equations("dv/dt = I_syn / nF : volt\nI_syn : amp"))
    cells.state["v"] = "(1 + 2*i)*mV"
    link = sim.connect(cells[:1], cells[1:], "10*nS", synapse=rules.library("gap-junction"))
    sim.dt, sim.engine.interpreted = DT, True
    sim.run(50)
    expected = 2 + np.array([-1, 1]) * 0.98**50
    assert cells.state["v"] * 1000 == pytest.approx(expected)
    link.lesioned = True
    sim.save(tmp_path / "gap.net")
    sim = simgui.load(tmp_path / "gap.net")
    sim.engine.interpreted = True
    sim.run(50)
    assert sim["cells"].state["v"] * 1000 == pytest.approx(expected)


@pytest.mark.parametrize("single", [False, True])
def test_short_term_plasticity_reaches_its_steady_state(single):
    sim, target, _ = pair(rules.library("tsodyks-markram", tau_d=0.1), 3.0, (10, 0), single=single, port="total")
    sim.run(400)
    target.state["total"] = 0
    sim.run(10)
    u = 0.5 / (1 - 0.5 * np.exp(-0.2))
    x = -np.expm1(-0.1) / (1 - (1 - u) * np.exp(-0.1))
    assert target.state["total"] == pytest.approx(3 * u * x)


def test_a_triplet_potentiates_by_its_third_spike():
    sim, _, link = pair(rules.library("triplet-stdp"), 0.5, pre=(1000, 5), post=(15, 0), port="total")
    sim.run(20)
    loss, gain = 0.007 * np.exp(-5 / 33.7), np.exp(-10 / 16.8) * (5e-10 + 0.0062 * np.exp(-15 / 125))
    assert link.weight - 0.5 == pytest.approx(gain - loss)
    link.restore()
    assert link.weight == 0.5


def test_inhibition_grows_with_pairs_and_shrinks_with_lone_spikes():
    sim, _, link = pair(rules.library("inhibitory-stdp", eta=0.1), -0.5, post=(1000, 10))
    sim.run(20)
    assert link.weight == pytest.approx(-0.5 + 0.1 * 0.2 - 0.1 * np.exp(-0.5))


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("how", ["frozen", "learning"])
def test_learning_can_be_stopped(how, single):
    sim, target, link = pair(rules.Synapse(on_pre="w += 1"), 2.0, (2, 0), single=single, port="total")
    sim.run(4)
    link.frozen, sim.preferences.learning = how == "frozen", how == "frozen"
    sim.run(4)
    assert (link.weight, target.state["total"]) == (4, 2 + 3 + 4 + 4)


def test_a_continuous_rule_learns_on_a_graded_link():
    sim = Simulation()
    sim.dt, sim.engine.interpreted = 0.01, True
    source = sim.add_neuron(rule=rules.Linear(), activation=2, clamped=True)
    target = sim.add_neuron(rule=rules.Linear())
    oja = rules.Synapse("dw/dt = activation_post*(activation_pre - activation_post*w) / (100*ms) : 1")
    sim.connect(source, target, 0.1, synapse=oja)
    sim.run(100)
    assert target.activation == pytest.approx(2)


def test_a_diverging_weight_stops_the_run():
    sim, _, link = pair(rules.Synapse("dw/dt = w*w / ms : 1"), 1.0, pre=(1000, -1))
    with pytest.raises(SimguiError, match="finite"):
        sim.run(50)
    assert np.isfinite(link.weight).all()


def test_oscillators_lock_at_the_angle_of_their_detuning():
    sim = Simulation()
    sim.dt, sim.engine.interpreted = 0.005, True
    cells = sim.add_population("cells", 2, rules.library("kuramoto"))
    cells.state["detuning"] = [0, 1]
    sim.connect(cells, cells, 10, synapse=rules.Synapse("coupling_post = w*sin(theta_pre - theta) : hertz (summed)"))
    sim.run(200)
    assert np.diff(cells.state["theta"]) == pytest.approx(np.arcsin(2 * np.pi / 20))


def test_each_link_has_its_own_delay_and_sees_both_ends():
    sim = Simulation()
    sim.dt, sim.engine.interpreted = DT, True
    cells = sim.add_population("cells", 3, CLOCK)
    cells.state["phase"], cells.state["v"] = [-1, 0, -1], "i*volt"
    synapse = rules.Synapse("seen : 1", on_pre="seen = t/ms + 10*j + 100*twice_pre/volt + exp(-t/dt*1000)")
    links = sim.connect(cells[1:2], cells, synapse=synapse, delay="(1 + 2*j)*ms")
    sim.run(10)
    assert links.state["seen"] == pytest.approx([201, 213, 225])


def test_links_take_turns_where_one_sees_what_another_did():
    sim = Simulation()
    sim.engine.interpreted = True
    cells = sim.add_population("cells", 3, CLOCK.replace(**{"initial.phase": 0}))
    sim.connect(cells, cells[:1], synapse=rules.Synapse(on_pre="total += exp(total)"))
    sim.run(1)
    assert cells.state["total"][0] == pytest.approx(1 + np.e + np.exp(1 + np.e))


def test_release_is_random_for_each_link_and_reaches_a_graded_target():
    sim = Simulation(seed=4)
    sim.engine.interpreted = True
    source = sim.add_population("source", 1, CLOCK.replace(**{"initial.phase": 0}))
    targets = sim.add_population("targets", 400, rules.Equations("x : 1"))
    sim.connect(source, targets, synapse=rules.Synapse(on_pre="x += rand() < 0.3"))
    sim.run(1)
    assert targets.state["x"].mean() == pytest.approx(0.3, abs=0.06)


def test_a_built_in_neuron_takes_it_as_it_takes_a_plain_link():
    def voltages(**how):
        sim = Simulation()
        sim.engine.interpreted = True
        source, target = (sim.add_neuron(rule=rules.LIF(bias=bias)) for bias in (3, 0))
        sim.connect(source, target, 0.3, **how)
        sim.run(40)
        return target.voltage

    assert voltages(synapse=rules.Synapse(on_pre="v_post += w")) == voltages(synapse=0.0) > 0


def test_a_run_names_the_neurons_that_a_synapse_no_longer_fits():
    sim, target, _ = pair(rules.library("ampa"))
    # Edits refuse this, but a file that was changed by hand can hold it.
    Update("neurons", Neurons.of(sim, target).ids, {"rule": objects([rules.LIF()])}).apply(sim.model)
    with pytest.raises(SimguiError, match=r"a synapse into 'b.*no longer fits"):
        sim.run(1)


@pytest.mark.parametrize(
    ("synapse", "message"),
    [
        ({"on_pre": "ge += w"}, "'ge' is not defined"),
        ({"equations": "w : siemens", "on_pre": "v_post += w"}, "the left is volt, the right is siemens"),
        ({"equations": "I_post = nA : amp (summed)"}, "declare 'I : amp' there"),
        ({"equations": "I_syn_post = mV : volt (summed)"}, "the units differ"),
        ({"on_pre": "twice_post += mV"}, "cannot be changed"),
        ({"equations": "dx/dt = -x*x/ms : 1 (event-driven)"}, "use .clock-driven"),
        ({"equations": "dx/dt = -x/ms : 1 (event-driven)\ndy/dt = x/ms : 1"}, "x is known only at spikes"),
    ],
)
def test_what_does_not_fit_is_refused(synapse, message):
    sim, target, _ = pair(rules.Synapse())
    with pytest.raises(SimguiError, match=message):
        sim.connect(target, target, synapse=rules.Synapse(**synapse))
    assert len(sim.projections) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_sum_that_reads_another_gets_all_of_it_a_step_later(order):
    sim = Simulation()
    sim.engine.interpreted = True
    a, b, c = (sim.add_population(name, 1, CLOCK) for name in "abc")
    constant, passed_on = (rules.Synapse(f"total_post = {each} : 1 (summed)") for each in ("w", "total_pre"))
    for source, target, weight, synapse in [(a, b, 1, constant), (b, c, 1, passed_on), (c, b, 2, constant)][::order]:
        sim.connect(source, target, weight, synapse=synapse)
    totals = sim.record(c, "total")
    sim.run(3)
    assert totals.values.ravel().tolist() == [0, 3, 3]
