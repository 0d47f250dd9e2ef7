import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simgui
from simgui import rules
from simgui.formats.packing import pack
from simgui.gauge import Collector
from simgui.gauge import dots as store
from simgui.gauge.dots import Dots


def wanderer():
    """Three neurons that circle through many states."""
    sim = simgui.Simulation(seed=1)
    neurons = sim.add_neurons(3, rules.Linear(), activation=[0.6, 0, 0.5])
    cos, sin = np.cos(0.3), np.sin(0.3)
    sim.connect(neurons, neurons, weight=[[cos, sin, 0], [-sin, cos, 0], [0, 0, 0.98]])
    sim.gauge.on = True
    return sim


@given(st.integers(1, 20), st.sampled_from([0, 0.05, 0.3, 1.0]), st.integers(0, 1000))
def test_it_keeps_exactly_what_a_full_search_would(dimensions, tolerance, seed):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(40, dimensions))
    samples = centres[random.integers(40, size=300)]
    samples += random.normal(size=samples.shape) * tolerance * 0.7 / dimensions**0.5
    expected = [0]
    for row, sample in enumerate(samples):
        if np.linalg.norm(samples[expected] - sample, axis=1).min() > tolerance:
            expected.append(row)
    dots = Dots(headings=("",) * dimensions)
    rows = np.concatenate([Collector(dots, tolerance).add(part) for part in np.array_split(samples, 3)])
    assert (np.linalg.norm(dots.states[rows] - samples, axis=1) <= tolerance).all()
    assert np.array_equal(dots.states, samples[expected])


def test_crowded_states_are_all_found_again():
    states, dots = np.random.default_rng(0).normal(size=(1500, 60)) * 0.02, Dots(headings=("",) * 60)
    collector = Collector(dots, 0.05)
    collector.add(states)
    assert [collector.find(state + 0.006) for state in states] == list(range(1500))


def test_it_is_off_in_a_script_and_a_repeated_state_adds_no_dot():
    sim = simgui.Simulation()
    neuron = sim.add_neuron(clamped=True)
    sim.run(3)
    assert sim.gauge.datapoints == 0
    sim.gauge.on = True
    for level, current in [(0.0, 0), (0.5, 1), (0.52, 1), (0.0, 0)]:
        neuron.activation = level
        sim.run(2)
        assert sim.gauge.current == current
    assert sim.gauge.steps.tolist() == [4, 6]
    neuron.activation = 0.9
    assert sim.gauge.current is None


@pytest.mark.parametrize("interval", [1, 7])
def test_cutting_and_saving_a_run_changes_nothing(tmp_path, interval):
    whole, cut = wanderer(), wanderer()
    whole.gauge.interval = cut.gauge.interval = interval
    whole.run(600)
    for steps in (1, 2, 97, 500):
        cut.run(steps)
        cut.save(tmp_path / "cut.net")
        cut = simgui.load(tmp_path / "cut.net")
    whole.save(tmp_path / "whole.net")
    assert whole.gauge.datapoints > 20
    assert not (whole.gauge.steps % interval).any()
    assert (tmp_path / "whole.net").read_bytes() == (tmp_path / "cut.net").read_bytes()


def test_layout_and_selection_are_saved(tmp_path):
    sim = wanderer()
    sim.gauge.neurons = ["n3", "n2"]
    sim["n1"].delete()
    sim.run(50)
    places = sim.gauge.project().coordinates
    sim.save(tmp_path / "a.net")
    loaded = simgui.load(tmp_path / "a.net")
    loaded.save(tmp_path / "b.net")
    loaded.add_neuron()
    assert loaded.gauge.names == ["n2", "n3"]
    assert np.array_equal(loaded.gauge.dots.layout.coordinates, places)
    assert (tmp_path / "a.net").read_bytes() == (tmp_path / "b.net").read_bytes()


def test_adding_and_deleting_neurons_keeps_the_dots():
    sim = wanderer()
    sim.run(40)
    before = sim.gauge.states.copy()
    sim["n2"].delete()
    assert np.array_equal(sim.gauge.states, before[:, [0, 2]])
    sim.undo()
    sim.add_neuron()
    assert np.array_equal(sim.gauge.states, np.column_stack((before, np.zeros(len(before)))))
    sim.run(40)
    assert sim.gauge.datapoints > len(before)
    sim.neurons.delete()
    sim.run(1)
    assert np.isfinite(sim.gauge.project().coordinates).all()


def test_clear_and_selection_undo():
    sim = wanderer()
    sim.run(40)
    before = sim.gauge.states.copy()
    for change in (sim.gauge.clear, lambda: setattr(sim.gauge, "neurons", "n1")):
        change()
        assert sim.gauge.datapoints == 0
        sim.run(5)
        sim.undo()
        assert np.array_equal(sim.gauge.states, before)


def test_it_stops_at_its_bound_and_says_so(monkeypatch):
    assert store.capacity(200) >= 100_000
    monkeypatch.setattr(store, "MAX_BYTES", bound := 8 * (6 * store.MAX_VISITS + 10 * (3 + 7)))
    sim = wanderer()
    sim.run(100)
    sim.add_neurons(5)
    sim.run(100)
    assert sim.gauge.full
    assert sim.gauge.dots.store.shape == (10, 3)
    assert sim.gauge.dots.nbytes <= bound
    sim.gauge.clear()
    assert (sim.gauge.full, sim.gauge.dimensions) == (False, 8)


def test_patterns_come_back_exactly(tmp_path):
    sim, other = wanderer(), wanderer()
    sim.run(40)
    sim.gauge.save_patterns(tmp_path / "states.csv")
    other.gauge.open_patterns(tmp_path / "states.csv")
    other.run(40)
    assert np.array_equal(other.gauge.states, sim.gauge.states)
    other.undo()
    assert other.gauge.datapoints == 0


def test_patterns_find_their_neurons_or_are_only_shown(tmp_path):
    sim, file = wanderer(), tmp_path / "states.csv"
    file.write_text("n3,n1\n1,2\n3,4\n")
    sim.gauge.open_patterns(file)
    assert (sim.gauge.names, sim.gauge.states.tolist()) == (["n1", "n3"], [[2, 1], [4, 3]])
    file.write_text("a,b,c,d\n1,2,3,4\n5,6,7,8\n")
    sim.gauge.open_patterns(file)
    sim.run(10)
    sim.save(tmp_path / "a.net")
    loaded = simgui.load(tmp_path / "a.net").gauge
    assert (loaded.names, loaded.datapoints, loaded.current) == (list("abcd"), 2, None)


@pytest.mark.parametrize(
    ("field", "values"),
    [("states", [1.0]), ("states", [np.nan] * 3), ("neurons", [0, 1, 9]), ("steps", [-1]), ("coordinates", [0.0] * 4)],
)
def test_damaged_dots_are_refused(tmp_path, field, values):
    sim, file = wanderer(), tmp_path / "a.net"
    sim.run(1)
    sim.save(file)
    lines = file.read_text().splitlines()
    damage = f"{field} = '{pack(np.array(values))}'"
    file.write_text("\n".join(damage if line.startswith(f"{field} = '") else line for line in lines))
    with pytest.raises(simgui.SimguiError, match=f"gauge.{field}"):
        simgui.load(file)
