"""A sweep's results outlast saving."""

import pytest

import simgui
from simgui import SimguiError, rules
from simgui.experiments import Results
from simgui.experiments.saving import SWEEP
from simgui.formats import native

pytestmark = pytest.mark.filterwarnings("ignore:.*(runs failed|same result)")


@pytest.fixture
def sim():
    sim = simgui.Simulation(seed=5)
    a = sim.add_neuron("a", rules.Linear(), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear(noise=0.1)), weight=0.5)
    return sim


def test_results_are_saved_and_their_runs_repeat_though_the_network_has_changed(sim, tmp_path):
    results = simgui.sweep(sim, {"a->b": [0.1, 1, "=much"]}, "final:b", steps=3, seeds=2, workers=1)
    results.keep_in(sim)
    sim["a"].delete()
    sim.save(tmp_path / "a.net")
    loaded = simgui.load(tmp_path / "a.net")
    kept = Results.kept_in(loaded)
    assert kept.csv() == results.csv() and len(kept.problems) == 2
    assert native.network_text(loaded.model) == native.network_text(sim.model)
    again = kept.simulation(3)
    again.run(3)
    assert again["b"].activation == results["final:b"][3] and Results.kept_in(again) is None
    sim.undo(), sim.undo()
    assert Results.kept_in(sim) is None


@pytest.fixture
def half(sim):
    sim.sweep.set(measures=["final:b"], duration=3, seeds=4)
    results = Results(sim, sim.model[SWEEP])
    results.run(workers=1, stopped=lambda: len(results) == 2)
    results.keep_in(sim)
    return native.network_text(sim.model)


def test_a_saved_sweep_that_was_cut_short_carries_on(sim, half):
    kept = Results.kept_in(simgui.Simulation(model=native.parse(half).model))
    assert len(kept) == 2
    kept.run(workers=1)
    assert kept.csv() == simgui.sweep(sim, workers=1).csv()


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("seeds = 4 }", "seeds = 1 }"),
        ("runs = 'i4", "runs = 'f4"),
        ("values = 'f8", "values = 'f4"),
        ("problems = []", 'problems = [{ run = 3, text = "" }]'),
        ("problems = []", "problems = 7"),
        ("problems = []", 'parameters = [{ path = "a", values = [{ b = 1 }] }]'),
    ],
)
def test_damaged_results_are_refused(half, good, bad):
    with pytest.raises(SimguiError, match="results"):
        native.parse(half.replace(good, bad))


@pytest.mark.parametrize(
    ("path", "title"),
    [("a->b", "Weight of a → b"), ("neurons.rule.bias", "Bias of all neurons"), ("world.far", "world.far")],
)
def test_an_axis_names_its_parameter_in_words(sim, path, title):
    assert Results(sim, sim.model[SWEEP], {path: [1, 2]}).chart().x.title == title
