"""Synapses, delays, and spiking neurons together with everything else."""

import numpy as np
import pytest

import simgui
from simgui import Motor, Sensor, rules
from simgui.formats import native
from simgui.gauge.parts import DOTS


def one_spike():
    """`a` fires in the first step only."""
    sim = simgui.Simulation()
    return sim, sim.add_neuron("a", rules.LIF(), voltage=2), sim.add_neuron("b", rules.LIF(threshold=100))


def response(times, synapse, tau=0.02):
    """Of the voltage, to a unit of current that arrives at time 0."""
    t = np.maximum(times, 0)
    if synapse == tau:
        return t / tau * np.exp(-t / tau)
    return synapse / (synapse - tau) * (np.exp(-t / synapse) - np.exp(-t / tau))


@pytest.mark.parametrize("synapse", [0.0005, 0.005, 0.02, 0.1])
@pytest.mark.parametrize("delay", [0, 0.003, 0.0296])
def test_the_response_to_a_spike_is_exact(synapse, delay):
    sim, a, b = one_spike()
    sim.connect(a, b, 3, synapse=synapse, delay=delay)
    trace = sim.record(b, "voltage")
    sim.run(100)
    assert trace.values[:, 0] == pytest.approx(3 * response(trace.times - 0.001 - round(delay, 3), synapse), abs=1e-12)


def test_time_constants_and_jumps_add_up_in_one_target():
    sim, a, b = one_spike()
    sim.connect(a, b, 2, synapse=0.005)
    sim.connect(a, b, -1, synapse=0.05, delay=0.01)
    sim.connect(a, b, 0.5, delay=0.02)
    trace = sim.record(b, "voltage")
    sim.run(100)
    t = trace.times - 0.001
    jump = 0.5 * np.exp(-(trace.steps - 22) / 20) * (trace.steps >= 22)
    assert trace.values[:, 0] == pytest.approx(2 * response(t, 0.005) - response(t - 0.01, 0.05) + jump, abs=1e-12)


def test_a_graded_link_delays_and_smooths():
    sim = simgui.Simulation()
    source = sim.add_neuron("a", rules.Linear(), clamped=True, activation=1)
    sim.connect(source, target := sim.add_neuron("b", rules.Linear()), 0.5, synapse=0.01, delay=0.005)
    trace = sim.record(target)
    sim.run(50)
    assert trace.values[:, 0] == pytest.approx(-0.5 * np.expm1(-np.maximum(trace.steps - 5, 0) / 10))


@pytest.mark.parametrize("source", [rules.Linear(bias=1), rules.RegularEncoder(bias=1)])
@pytest.mark.parametrize("target", [rules.LIF(), rules.Izhikevich(), rules.AdEx(), rules.PoissonEncoder()])
@pytest.mark.parametrize("size", [None, 20])
def test_a_drawn_link_from_an_active_source_fires_its_target(source, target, size):
    sim = simgui.Simulation()
    sim.draw_link(
        sim.add_population("a", size, source) if size else sim.add_neuron("a", source), sim.add_neuron("b", target)
    )
    spikes = sim.record("b", "spikes")
    sim.run(2000)
    assert len(spikes) >= 2


def test_a_rate_neuron_reads_spikes_as_a_share_of_the_reference_rate():
    sim = simgui.Simulation()
    source = sim.add_neuron("a", rules.RegularEncoder(bias=0.4, reference_rate=80))
    sim.connect(source, reader := sim.add_neuron("b", rules.Linear()))
    sim.run(1000)
    rate, read = sim.record(source, "rate"), sim.record(reader)
    sim.run(1000)
    assert (rate.values.mean(), read.values.mean()) == pytest.approx((40, 0.5))


def test_populations_smell_move_the_creature_and_feed_the_gauge():
    sim = simgui.Simulation()
    sim.world.set(near=500, far=600)
    sim.world.add_object("plain", (20, 20), [0.5])
    nose = sim.add_population("nose", 4, rules.RegularEncoder(), sensor=Sensor())
    sim.connect(nose, sim.add_population("legs", 3, motor=Motor(direction="east")))
    sim.gauge.on = True
    spikes = sim.record(nose, "spikes")
    sim.run(400)
    assert spikes.counts.tolist() == [20] * 4
    assert sim.world.creature.x > 210
    assert sim.world.creature.y == pytest.approx(200)
    assert len(sim.model[DOTS].states) > 2


def mixture():
    sim = simgui.Simulation(seed=3)
    sim.world.add_object("gouda", (230, 200))
    code = sim.add_population("code", 6, rules.PoissonEncoder(f_max=400, bias=0.3))
    cells = sim.add_population("cells", 40, rules.LIF(noise=0.2, bias=0.7))
    single = sim.add_neuron("single", rules.Izhikevich(bias=5), sensor=Sensor(gain=5), stage=1)
    reader = sim.add_neuron("reader", rules.Linear(), motor=Motor(direction="forward"))
    sim.connect(sim.add_stimulus("u", rules.Noise(high=20)), code, delay=0.002)
    sim.connect(code, cells, rules.Uniform(0, 0.3), rules.STDP(), delay=0.004)
    sim.connect(cells, cells, rules.Normal(0, 0.3), probability=0.2, synapse=0.005, delay=0.007)
    sim.connect(cells, single, 1.0, synapse=0.01)
    sim.connect(single, cells[3], 0.5, rules.STDP(tau_plus=0.01), delay=0.003)
    sim.connect(cells, reader, 0.02, rules.Hebbian(rate=0.001), synapse=0.02)
    sim.connect(reader, cells[:5], 0.5, delay=0.005)
    return sim


def moved_and_back(sim, path):
    """Shifts every row, and lengthens the ring of spikes."""
    extra = sim.add_neuron("extra", rules.LIF())
    sim.connect(extra, extra, delay=0.05)
    sim.run(0)
    extra.delete()
    return sim


def undone(sim, path):
    sim["cells"].delete()
    sim.run(0)
    sim.undo()
    return sim


def reloaded(sim, path):
    sim.save(path)
    return simgui.load(path)


def watched(sim, path):
    for variable in ("activation", "voltage", "rate", "spikes"):
        sim.record("cells", variable)
    return sim


def interpreted(sim, path):
    sim.engine.interpreted = True
    return sim


def state(sim):
    values = sim.neurons.activation, sim.neurons.voltage, sim.links.weight, *(each.weight for each in sim.projections)
    return np.concatenate([*values, [sim.world.creature.y]])


@pytest.mark.parametrize("between", [lambda sim, path: sim, moved_and_back, undone, reloaded, watched, interpreted])
def test_a_run_is_the_same_whatever_happens_while_spikes_are_in_flight(between, tmp_path):
    whole, sim = mixture(), mixture()
    whole.run(150)
    for steps in (1, 50, 2, 37, 60):
        sim.run(steps)
        sim = between(sim, tmp_path / "part.net")
    assert len(whole.model.transit.spike_ages) > 5
    assert state(sim) == pytest.approx(state(whole), rel=0, abs=1e-9 * (between is interpreted))


def test_reset_and_restore_repeat_the_run():
    sim = mixture()
    sim.run(150)
    first = state(sim)
    sim.reset()
    sim.links.restore()
    sim.projections.restore()
    sim.run(150)
    assert (state(sim) == first).all()


def test_undoing_a_reset_brings_back_the_spikes_in_flight():
    whole, sim = mixture(), mixture()
    whole.run(150)
    sim.run(100)
    sim.reset()
    sim.undo()
    sim.run(50)
    assert (state(sim) == state(whole)).all()


@pytest.mark.parametrize(
    "edit",
    [
        lambda sim: sim["cells"].set(size=7),
        lambda sim: sim["cells"].set(size=60),
        lambda sim: sim["cells"].set(rule=rules.AdEx()),
        lambda sim: sim["cells"].set(rule=rules.Linear()),
        lambda sim: sim["cells[2]"].set(rule=rules.Linear()),
        lambda sim: sim["cells"].set(clamped=True, activation=0.5),
        lambda sim: sim["cells"].set(stage=2, name="others"),
        lambda sim: sim["u"].set(role=rules.Constant(value=[1] * 6)),
        lambda sim: sim["code->cells"].set(pattern="random", delay=0.02),
        lambda sim: sim["cells->cells"].set(delay=0, synapse=0.001),
        lambda sim: sim["code"].delete(),
        lambda sim: sim.duplicate(sim.neurons),
    ],
)
def test_an_edit_in_mid_run_undoes_exactly_and_stays_within_bounds(edit):
    sim = mixture()
    sim.run(60)
    before = native.network_text(sim.model)
    edit(sim)
    after = native.network_text(sim.model)
    sim.undo()
    assert native.network_text(sim.model) == before != after
    sim.redo()
    other = simgui.Simulation(model=native.parse(after).model)
    for each in (sim, other):
        each.engine.interpreted = True
        each.run(10)
    assert (state(sim) == state(other)).all()


@pytest.mark.parametrize(("field", "value"), [("delay", -1), ("synapse", -1), ("probability", 2), ("weight", np.inf)])
def test_an_impossible_projection_is_refused_by_name(field, value):
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 3)
    with pytest.raises(simgui.SimguiError, match=f"^{field}"):
        sim.connect(cells, cells, **{field: value})
    assert not len(sim.projections)


def test_patterns_and_weights():
    sim = simgui.Simulation()
    a, b = sim.add_population("a", 200), sim.add_population("b", 200)
    assert (sim.connect(a, b, 2).matrix == 2).all()
    assert (sim.connect(a, b, 1, pattern="one-to-one").matrix == np.eye(200)).all()
    assert (sim.connect(a, a, 1, self_links=False).matrix == 1 - np.eye(200)).all()
    assert (sim.connect(a, b, given := np.tri(200)).matrix == given).all()
    weights = sim.connect(a, b, rules.Normal(1, 0.2), probability=0.25).weight
    assert (len(weights), weights.mean(), weights.std()) == pytest.approx((10_000, 1, 0.2), rel=0.03)


def test_a_time_constant_can_be_changed_without_end_and_leaves_no_current_behind():
    sim, a, b = one_spike()
    link = sim.connect(a, b, 1, synapse=1)
    for synapse in np.linspace(1, 2, 210):
        link.synapse = synapse
        sim.step()
    link.synapse, b.voltage = 1, 0
    sim.run(10)
    assert b.voltage == 0


@pytest.mark.parametrize("old", [rules.LIF(threshold=100, bias=90), rules.AdEx(bias=3000)])
@pytest.mark.parametrize("new", [rules.RegularEncoder(bias=0.5), rules.Izhikevich(bias=10)])
def test_another_kind_of_rule_starts_from_rest(old, new):
    sim = simgui.Simulation()
    changed = sim.add_neuron("changed", old)
    sim.run(300)
    changed.rule = new
    spikes = [sim.record(neuron, "spikes") for neuron in (changed, sim.add_neuron("fresh", new))]
    sim.run(100)
    assert spikes[0].steps.tolist() == spikes[1].steps.tolist() != []


def test_an_input_that_was_used_up_leaves_no_trace_in_the_next_step():
    sim = simgui.Simulation()
    source, cell = sim.add_neuron("source", rules.Linear(), activation=-1), sim.add_neuron("cell", rules.LIF())
    sim.connect(source, cell, 1.0, synapse=0.0)
    sim.run(2)
    assert cell.state["input_current"] == 0 and not np.signbit(cell.state["input_current"])
