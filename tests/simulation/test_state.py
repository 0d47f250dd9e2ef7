"""The built-in state variables, against their closed forms."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.errors import InvalidValue, NotFound


def test_a_variable_is_set_undone_and_reset():
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 2, rules.Izhikevich(bias=10))
    assert cells.state["u"].tolist() == [-13, -13] and cells[0].state["v"] == -65
    cells.state["u"] = [-10, -5]
    sim.run(20)
    later = cells.state["u"]
    cells.set(**{"state.u": 0})
    sim.undo()
    assert cells.state["u"].tolist() == later.tolist()
    sim.reset()
    assert cells.state["u"].tolist() == [-10, -5]
    assert sim.paste(sim.copy(cells)).state["u"].tolist() == [-10, -5]


def test_bad_values_are_refused():
    cells = simgui.Simulation().add_population("cells", 2, rules.AdEx())
    with pytest.raises(NotFound, match="no variable 'u'"):
        cells.state["u"]
    for name, value, reason in (
        ("w", [1, 2, 3], "or 2 of them"),
        ("w", np.nan, "finite"),
        ("input_current", 1, "afresh"),
    ):
        with pytest.raises(InvalidValue, match=reason):
            cells.state[name] = value


def test_variables_follow_a_change_of_rule():
    sim = simgui.Simulation()
    cell = sim.add_neuron("a", rules.Izhikevich())
    cell.set(**{"rule.b": 0.25})
    assert cell.state["u"] == 0.25 * -65
    cell.state["u"] = 3
    cell.rule = rules.AdEx()
    assert "u" not in cell.state and cell.state["w"] == 0
    sim.run(5)
    sim.undo()
    assert cell.state["u"] == 3


def test_currents_and_traces_are_recorded():
    sim = simgui.Simulation()
    source, target = sim.add_neuron("a", rules.LIF(), voltage=5), sim.add_neuron("b", rules.LIF(threshold=9))
    sim.connect(source, target, 0.5, rules.STDP(rate=0, tau_plus=0.01, tau_minus=0.01), synapse=0.005)
    sim.connect(sim.add_stimulus("s", 0.25), target)
    wanted = (target, "synaptic_current_5ms"), (source, "trace_10ms"), (target, "input_current")
    current, trace, given = (sim.record(*each) for each in wanted)
    sim.run(10)
    assert current.values.ravel() == pytest.approx(0.5 * np.exp(-np.arange(10) / 5))
    assert trace.values.ravel() == pytest.approx(np.exp(-np.arange(10) / 10))
    assert given.values.ravel().tolist() == [0.25] * 10


def test_an_lstm_shows_its_cell_and_gates():
    sim = simgui.Simulation()
    layer = sim.add_layer("lstm", 3, "lstm")
    sim.connect(sim.add_stimulus("s", 1.0), layer)
    traces = {name: sim.record(layer, name) for name in layer.state}
    sim.run(6)
    cell, candidate, taken, kept, shown = (trace.values for trace in traces.values())
    assert cell[1:] == pytest.approx(kept[1:] * cell[:-1] + taken[1:] * candidate[1:])
    assert layer.activation == pytest.approx(shown[-1] * np.tanh(cell[-1]), abs=1e-6)
    assert np.abs(cell).min() > 0


@pytest.mark.parametrize("preset", rules.Izhikevich.presets)
def test_izhikevich_rates_at_the_default_step_are_within_a_twentieth(preset):
    counts = []
    for dt in (0.001, 0.00001):
        sim = simgui.Simulation(dt=dt)
        spikes = sim.record(sim.add_neuron("a", rules.Izhikevich.preset(preset, bias=10)), "spikes")
        sim.run(seconds=1)
        counts.append(len(spikes))
    assert counts[0] == pytest.approx(counts[1], rel=0.05)
    assert preset != "fast spiking" or counts[0] == pytest.approx(137, rel=0.05)


def test_a_typed_weight_beyond_the_learning_bounds_is_kept():
    sim = simgui.Simulation()
    ends = [sim.add_neuron(name, activation=1, clamped=True) for name in "ab"]
    link = sim.connect(*ends, 5, rules.Hebbian())
    sim.run(10)
    assert link.weight == 5
    link.nudge(-1)
    assert link.weight == 4.9


def test_a_parameter_that_is_set_during_a_run_outlasts_reset_and_other_variables_do_not():
    sim = simgui.Simulation()
    rule = rules.Equations("dv/dt = (drive - v)/ms : 1\ndrive : 1\ncount : 1", threshold="v > 9", reset="count += 1")
    cells = sim.add_population("cells", 1, rule)
    links = sim.connect(cells, cells, synapse=rules.Synapse("k : 1\nused : 1", on_pre="v_post += k; used += 1"))
    sim.run(3)
    cells.set(**{"state.drive": 2, "state.count": 2, "state.v": 2})
    links.set(**{"state.k": 2, "state.used": 2})
    sim.reset()
    assert [cells.state[name][0] for name in ("drive", "count", "v")] == [2, 0, 0]
    assert [links.state[name][0] for name in ("k", "used")] == [2, 0]
