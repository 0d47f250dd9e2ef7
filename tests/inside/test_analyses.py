"""The analyses, against closed forms and the engine."""

import numpy as np
import pytest
from scipy.optimize import brentq

import simgui
from simgui import inside, rules, training
from simgui.errors import InvalidValue
from simgui.gauge.labels import pixels_of, thumbnail
from simgui.training_data.settings import Examples

KINDS = "decision-regions", "cluster-tree", "similarity", "receptive-fields", "preferred-inputs"
RANDOM = np.random.default_rng(0)
POINTS, PICTURES, TRIALS = RANDOM.normal(size=(60, 2)), RANDOM.random((24, 4, 5)), RANDOM.normal(size=(8, 6, 1))


def on_points(**more):
    sim = simgui.Simulation(seed=1)
    sim.training.table = Examples(("x", "y"), POINTS, np.array(["a", "b", "c"])[(POINTS > 0).sum(axis=1)])
    simgui.build_network(sim, units=4, **more)
    return sim


def on_pictures():
    sim = simgui.Simulation(seed=1)
    simgui.use_images(sim, PICTURES, [0, 1] * 12)
    simgui.build_network(sim, kind="dense", units=3)
    return sim


def on_text():
    sim = simgui.Simulation(seed=1)
    simgui.use_text(sim, "the cat naps. the dog naps. a cat eats.")
    simgui.build_network(sim, kind="recurrent", units=3)
    return sim


def self_exciting(weights, kind="recurrent", **more):
    """Units that each hear only themselves, and the input."""
    sim = simgui.Simulation(seed=1)
    simgui.use_sequences(sim, TRIALS, TRIALS)
    simgui.build_network(sim, kind=kind, units=len(weights), **more)
    for each in sim.projections:
        if each.target == sim["hidden"]:
            each.matrix = np.diag(weights) if each.source == each.target else np.ones((1, len(weights)))
    return sim


def test_regions_are_what_the_network_predicts():
    sim = on_points()
    found = inside.decision_regions(sim, resolution=7)
    assert found.values[2, 5] == pytest.approx(simgui.predict(sim, [[found.x[5], found.y[2]]])[0], abs=1e-6)
    assert (found.choices == found.values.argmax(axis=2)).all()
    assert (found.targets == (POINTS > 0).sum(axis=1)).all()
    assert found.x[0] < POINTS[:, 0].min() < POINTS[:, 0].max() < found.x[-1]


def test_threshold_neurons_have_regions_too_and_are_left_alone():
    sim = simgui.load("logic-gates")
    before = sim.history.position, sim.neurons.activation.tolist()
    found = inside.decision_regions(sim, "and", resolution=12)
    assert (found.values[..., 0] == (found.x + found.y[:, None] > 1.5)).all() and found.values.any()
    assert before == (sim.history.position, sim.neurons.activation.tolist())


def on_pairs_of_series():
    sim = simgui.Simulation(seed=1)
    simgui.use_sequences(sim, 10 * POINTS.reshape(10, 6, 2), POINTS[:, 0].reshape(10, 6))
    simgui.build_network(sim, kind="recurrent", units=3)
    return sim


@pytest.mark.parametrize("make", [on_points, on_pairs_of_series])
def test_regions_follow_a_trainer_before_it_hands_back(make):
    sim = make()
    plot, trainer = sim.plots.add("decision-regions", resolution=9), training.Trainer(sim, steps=200)
    before, state = plot.numbers().values, plot.depends()
    inside.follow(sim, trainer)
    trainer.run()
    live = plot.numbers().values
    assert plot.depends() != state and np.abs(live - before).max() > 0.1
    inside.follow(sim, None)
    assert (plot.numbers().values == before).all()
    trainer.apply(sim)
    assert plot.numbers().values == pytest.approx(live, abs=1e-5)


def test_regions_follow_a_learning_rule_during_a_run():
    sim = simgui.Simulation()
    inputs = [sim.add_neuron(rule=rules.Linear(), clamped=True, activation=level) for level in (1, 0)]
    sim.connect(inputs, sim.add_neuron(rule=rules.Linear()), 0.1, learning=rules.Hebbian())
    plot = sim.plots.add("decision-regions", resolution=3)
    before, state = plot.chart().image.values, plot.depends()
    sim.run(5)
    assert plot.depends() != state
    assert plot.chart().image.values[1, 2] > before[1, 2] > 0


def test_tree_and_matrix_compare_the_mean_states():
    sim = on_points()
    states, classes = simgui.predict(sim, POINTS, layer="hidden"), (POINTS > 0).sum(axis=1)
    names, matrix = inside.similarity_matrix(sim)
    means = np.array([states[classes == "abc".index(name)].mean(axis=0) for name in names])
    assert matrix == pytest.approx(np.corrcoef(means), abs=1e-5)
    gaps = inside.similarity_matrix(sim, measure="distance")[1][np.triu_indices(3, 1)]
    assert inside.cluster_tree(sim)[1][:, 2] == pytest.approx([gaps.min(), (gaps.sum() - gaps.min()) / 2])


def test_a_linear_units_field_is_its_weights():
    sim = on_points(function="linear")
    assert inside.receptive_fields(sim) == pytest.approx(sim.projections[0].matrix.T, abs=1e-4)


def test_a_field_over_time_fades_by_the_loops_weight():
    fields = inside.receptive_fields(self_exciting([0.5], function="linear"))
    assert fields[0, 0] == pytest.approx(0.5 ** np.arange(6)[::-1], abs=1e-4)


def test_a_field_of_pictures_is_laid_out_like_them():
    sim = on_pictures()
    fields = inside.receptive_fields(sim)
    assert fields.shape == (3, 4, 5, 1)
    assert np.corrcoef(fields[1].ravel(), sim.projections[0].matrix[:, 1])[0, 1] > 0.999


def test_preferred_inputs_are_the_strongest():
    sim = on_pictures()
    states = simgui.predict(sim, PICTURES, layer="hidden")
    best = [[each.example for each in unit] for unit in inside.preferred_inputs(sim, count=2)]
    assert best == np.argsort(-states, axis=0)[:2].T.tolist()


@pytest.mark.parametrize("kind", ["recurrent", "leaky"])
def test_two_bistable_units_have_nine_fixed_points(kind):
    sim = self_exciting([2.0, 2.0], kind)
    points, level = inside.fixed_points(sim, inputs=[0]), brentq(lambda x: np.tanh(2 * x) - x, 0.1, 1)
    assert [point.kind for point in points] == ["stable"] * 4 + ["saddle"] * 4 + ["unstable"]
    share = sim["hidden"].role.share(sim.dt) if kind == "leaky" else 1
    assert np.abs(points[0].activation) == pytest.approx([level] * 2, abs=1e-5)
    assert points[0].eigenvalues[0] == pytest.approx(1 - share + share * 2 * (1 - level**2), abs=1e-3)
    assert points[-1].eigenvalues[0] == pytest.approx(1 + share, abs=1e-3)


def test_a_weak_loop_or_a_strong_input_leaves_one():
    assert [point.kind for point in inside.fixed_points(self_exciting([0.5, 0.5]), starts=10)] == ["stable"]
    assert len(inside.fixed_points(self_exciting([2.0]), inputs=[3], starts=10)) == 1
    assert not inside.fixed_points(self_exciting([1.0], function="linear"), inputs=[1], starts=3)


def test_an_lstm_settles_where_the_search_says():
    sim = simgui.Simulation(seed=1)
    simgui.use_sequences(sim, TRIALS, TRIALS)
    simgui.build_network(sim, units=2)
    settled = simgui.predict(sim, np.full((1, 1000, 1), 0.3), layer="hidden")[0, -1]
    stable = [point.activation for point in inside.fixed_points(sim, inputs=[0.3], starts=10) if point.stable]
    assert np.abs(stable - settled).max(axis=1).min() < 1e-4


def test_fixed_points_join_the_gauge_once_and_are_saved_and_undone(tmp_path):
    sim = self_exciting([2.0])
    training.play_trial(sim, 0)
    inside.gauge_fixed_points(sim, inputs=[0])
    inside.gauge_fixed_points(sim, inputs=[0])
    sim.gauge.on = True
    training.play_trial(sim, 1)
    sim.save(tmp_path / "a.net")
    kinds = simgui.load(tmp_path / "a.net").gauge.facts("fixed point")
    assert list(filter(None, kinds)) == ["stable", "stable", "saddle"]
    sim = self_exciting([2.0])
    inside.gauge_fixed_points(sim)
    sim.undo()
    assert not sim.gauge.datapoints


def test_dots_have_their_words_whether_filled_or_collected():
    sim = on_text()
    inside.gauge_examples(sim)
    assert sim.gauge.facts("word") == [".", "a", "cat", "dog", "eats", "naps", "the"]
    sim.gauge.clear()
    sim.gauge.set(on=True, tolerance=0)
    training.play_trial(sim, 1)
    assert sim.gauge.facts("word") == [".", "the", "dog", "naps"]


def test_dots_have_their_pictures_whether_filled_or_collected():
    sim = on_pictures()
    inside.gauge_examples(sim)
    filled = sim.gauge.facts("picture")
    assert pixels_of(filled[3]) == pytest.approx(PICTURES[3], abs=0.04)
    assert sim.gauge.colouring.labels == ["0", "1"] * 12
    sim.gauge.clear()
    sim.gauge.on = True
    sim["inputs"].activation = PICTURES[3].ravel()
    sim.step()
    assert sim.gauge.facts("picture") == [filled[3]]


def test_thumbnails_shrink_and_other_text_is_no_picture():
    assert (pixels_of(thumbnail(np.ones((28, 35)))) == np.ones((10, 12))).all()
    assert [pixels_of(text) for text in ("", "ab/c", "<b>", "f" * 17)] == [None] * 4


@pytest.mark.parametrize("make", [on_points, on_pictures, on_text, lambda: self_exciting([2.0, 1.0])])
def test_plots_are_saved_and_have_numbers(make, tmp_path):
    sim = make()
    for kind in KINDS[make is not on_points :]:
        sim.plots.add(kind)
    sim.save(tmp_path / "a.net")
    for plot, twin in zip(sim.plots, simgui.load(tmp_path / "a.net").plots, strict=True):
        assert not plot.chart().empty
        assert plot.chart().csv() == twin.chart().csv()


def test_mistakes_are_named():
    sim = on_points()
    for work, words in [
        (lambda: inside.fixed_points(sim), "with a loop"),
        (lambda: inside.fixed_points(on_text(), inputs=[1]), "one for each input"),
        (lambda: inside.cluster_tree(sim, by="anser"), "answer"),
        (lambda: inside.similarity_matrix(sim, measure="near"), "correlation"),
        (lambda: inside.hidden_states(sim, "inputs"), "hidden units"),
        (lambda: inside.decision_regions(on_pictures()), "this has 20"),
        (lambda: inside.decision_regions(sim, resolution=10**6), "300"),
    ]:
        with pytest.raises(InvalidValue, match=words):
            work()


def test_a_plot_of_a_lone_neuron_says_what_is_missing():
    sim = simgui.Simulation()
    neuron = sim.add_neuron(rule=rules.Linear())
    for kind in KINDS:
        chart = sim.plots.add(kind, neuron).chart()
        assert chart.empty and chart.hint
