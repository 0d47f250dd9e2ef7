import numpy as np
import pytest

import simgui
from simgui import SimguiError, rules, training
from simgui.errors import Diverged
from simgui.formats.native import network_text, parse
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import REFERENCE

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture
def sim():
    """A network for exclusive or, as it is drawn on the canvas: equal weights, and Hebbian links."""
    sim = simgui.Simulation(seed=1)
    inputs = [sim.add_neuron(name, clamped=True) for name in "ab"]
    hidden = [sim.add_neuron(f"h{i}", rules.Sigmoid()) for i in range(5)]
    sim.draw_link(inputs, hidden)
    sim.draw_link(hidden, sim.add_neuron("out", rules.Sigmoid()))
    simgui.use_table(sim, CORNERS, [0, 1, 1, 0])
    return sim


def test_a_drawn_network_learns_and_then_answers_in_one_step_for_good(sim):
    assert simgui.train(sim).accuracy == 1
    weights = sim.links.weight
    for row, wanted in enumerate([0, 1, 1, 0]):
        training.show_row(sim, row)
        sim.step()
        assert sim["out"].activation == pytest.approx(wanted, abs=0.1)
    assert np.array_equal(sim.links.weight, weights)


def test_training_is_one_edit_and_repeats_exactly(sim):
    before = network_text(sim.model)
    simgui.train(sim, steps=30)
    after = network_text(sim.model)
    sim.undo()
    assert network_text(sim.model) == before != after
    trainer = training.Trainer(sim, steps=30)
    trainer.run(lambda step: step == 10)
    assert trainer.step == 10
    trainer.run()
    trainer.apply(sim)
    trainer.score(sim)
    assert network_text(sim.model) == after


def test_frozen_links_keep_their_weight_and_missing_ones_stay_missing(sim):
    sim["a->h0"].delete()
    sim["b->h1"].set(frozen=True, weight=0.123)
    assert simgui.train(sim).accuracy == 1
    assert (sim["b->h1"].weight, len(sim.links)) == (0.123, 14)


def test_a_frozen_projection_keeps_its_weights_and_biases():
    sim = simgui.load("object-detector")
    sim["inputs->hidden"].frozen = True
    before = sim["inputs->hidden"].weight, sim["hidden"].bias, sim["hidden->outputs"].weight
    simgui.train(sim, steps=5)
    assert np.array_equal(sim["inputs->hidden"].weight, before[0]) and sim["hidden"].bias == before[1]
    assert (sim["hidden->outputs"].weight != before[2]).all()


def line(weight=0.5):
    sim = simgui.Simulation()
    sim.connect(sim.add_neuron("x", rules.Linear(), clamped=True), sim.add_neuron("y", rules.Linear()), weight)
    simgui.use_table(sim, [-1.0, 1.0], [-2.5, 2.5])
    return sim


@pytest.mark.parametrize(
    ("recipe", "weight"),
    [
        ({"optimiser": "gradient descent", "clip": 0, "steps": 1}, 0.5 + 0.1 * 4),
        ({"optimiser": "gradient descent", "clip": 2, "steps": 1}, 0.5 + 0.1 * 2),
        ({"optimiser": "gradient descent", "clip": 0, "steps": 2, "decay": 1}, 0.9 + 0.05 * 3.2),
        ({"optimiser": "adam", "steps": 1}, 0.5 + 0.1),
    ],
)
def test_steps_against_closed_forms(recipe, weight):
    sim = line()
    simgui.train(sim, **{"rate": 0.1, "decay": 0} | recipe)
    assert sim["x->y"].weight == pytest.approx(weight)


@pytest.mark.parametrize("rate", [1.1, 1e25])
def test_a_diverging_run_keeps_the_last_good_weights(rate):
    sim = line()
    with pytest.raises(Diverged, match="lower the learning rate"):
        simgui.train(sim, optimiser="gradient descent", rate=rate, clip=0)
    assert sim["x->y"].weight == 0.5


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda sim: sim["h1"].set(rule=rules.Threshold()), "'h1' has the Threshold rule"),
        (lambda sim: sim["h1"].set(rule=rules.LIF()), "'h1' has the .* no gradient"),
        (lambda sim: sim["h1"].set(**{"rule.leak": 0.1}), "'h1' has a leak"),
        (lambda sim: sim.connect("h2", "h2"), "'h2' has a memory"),
        (lambda sim: sim.connect("out", "h2"), "name the outputs"),
        (lambda sim: sim["a->h3"].set(delay=0.01), "into 'h3' has a synapse or a delay"),
        (lambda sim: sim.links.set(frozen=True), "every link is frozen"),
        (lambda sim: sim.links.delete(), "no links"),
        (lambda sim: sim["b"].delete(), "2 in the table and 1 in the network"),
        (lambda sim: sim.training.set(outputs="h0, h1, h2"), r"2 to predict \(0, 1\), but the outputs number 3"),
        (lambda sim: sim.training.set(outputs="h0, out"), "feeds another output"),
        (lambda sim: sim.training.set(outputs="outt"), "did you mean 'out'"),
        (lambda sim: sim.training.set(table=None), "nothing to learn from"),
        (lambda sim: sim.training.set(targets=3), "every column"),
    ],
)
def test_a_network_that_cannot_be_trained_is_told_why(sim, spoil, reason):
    spoil(sim)
    with pytest.raises(SimguiError, match=reason):
        simgui.train(sim)


def test_cross_entropy_needs_probabilities():
    with pytest.raises(SimguiError, match="choose squared error"):
        simgui.train(line(), loss="cross-entropy")


def test_a_result_does_not_go_into_a_rewired_network(sim):
    trainer = training.Trainer(sim, steps=3)
    trainer.run()
    sim["h0"].delete()
    with pytest.raises(SimguiError, match="rewired"):
        trainer.apply(sim)


def test_the_curve_stays_small():
    curve = simgui.train(line(), steps=1700).curve
    assert 100 <= len(curve) < 200 and curve[-1, 0] > 1680 and curve[-1, 1] < 1e-4


def test_the_reference_recipe_runs_trials_back_to_back():
    trainer = training.Trainer(simgui.load("decision-task"), "reference")
    batch = trainer.data.batch(trainer.recipe, np.random.default_rng(0))
    assert (trainer.recipe, batch.inputs.shape) == (REFERENCE, (100, 16, 3))
    assert np.ptp(batch.loss_weights) == 0
    assert set(np.diff(np.flatnonzero(batch.scored.T))) == {22}
    assert np.array_equal(batch.scored, batch.targets[..., 0] == 0)


def test_amounts_of_any_size_are_learned_and_the_engine_gives_them():
    sim, random = simgui.Simulation(seed=1), np.random.default_rng(0)
    inputs = random.uniform((1990, 0.1), (2020, 0.9), (200, 2))
    prices = 3000 * (inputs[:, 0] - 1990) + 50_000 * inputs[:, 1]
    simgui.use_table(sim, inputs, prices)
    outputs = simgui.build_network(sim)
    result = simgui.train(sim)
    assert result.accuracy is None and result.error < 0.03 * prices.std()
    training.show_row(sim, 7)
    sim.step()
    assert outputs.activation[0] == pytest.approx(prices[7], abs=0.1 * prices.std())


def test_held_out_rows_are_never_learned_from():
    sim, random = simgui.Simulation(seed=1), np.random.default_rng(0)
    simgui.use_table(sim, random.normal(size=(100, 30)), random.choice(["cat", "dog"], 100), held_out=0.5)
    simgui.build_network(sim)
    result = simgui.train(sim, steps=200)
    assert result.curve[-1, 2] == 1 and result.accuracy < 0.7
    assert (result.trials, result.confusion.sum(), result.answers) == (50, 50, ["cat", "dog"])


@pytest.mark.parametrize(
    "text",
    [
        "size,kind\n0.1,small\n0.9,big\n0.2,small\n",
        "\ufeffMy survey\r\n\r\nkind;size\r\nsmall;0,1\r\nbig;0,9\r\n;\r\nsmall;0,2\r\n",
    ],
)
def test_a_csv_file_gives_a_table_that_is_saved(text, tmp_path):
    (tmp_path / "table.csv").write_bytes(text.encode())
    sim = simgui.Simulation()
    simgui.use_table(sim, tmp_path / "table.csv", held_out=0.4, recipe=REFERENCE)
    settings = parse(network_text(sim.model)).model[TRAINING]
    assert (settings.held_out, settings.recipe, settings.table.names) == (0.4, REFERENCE, ("size",))
    assert (settings.table.values.tolist(), settings.table.labels) == ([[0.1], [0.9], [0.2]], ("small", "big", "small"))


@pytest.mark.parametrize(
    "table",
    [
        "3",
        '{ columns = ["a"], rows = [[1, 2]] }',
        '{ columns = ["a"], rows = [[nan]] }',
        '{ columns = ["a"], rows = "x" }',
    ],
)
def test_a_damaged_table_is_refused(table):
    text = network_text(simgui.Simulation().model).replace("[network]", f"[training]\ntable = {table}\n[network]")
    with pytest.raises(SimguiError, match=r"training\.table"):
        parse(text)


def test_smells_are_recorded_with_the_nearest_object():
    sim = simgui.load("object-detector")
    sim.training.table = None
    sim.world.creature.set(x=130, y=260)
    assert training.record_smell(sim) == "fish"
    assert sim.training.table.values[0] == pytest.approx(sim.world.creature.smell())


def test_another_task_refits_the_network_as_one_edit():
    sim = simgui.load("decision-task")
    training.use_task(sim, "go-no-go")
    assert list(sim["choice"].neurons.label) == ["hold", "go"]
    assert simgui.train(sim, steps=100, trials=100).accuracy == 1
    sim.undo()
    sim.undo()
    assert network_text(sim.model) == network_text(simgui.load("decision-task").model)


def test_a_task_changed_in_the_inspector_takes_the_labels_and_answers_along():
    sim = simgui.load("decision-task")
    sim["task"].role = rules.GoNoGo()
    assert [*sim["task"].neurons.label, *sim["choice"].neurons.label] == ["fixation", "no-go", "go", "hold", "go"]
    sim.run(3)
    assert sim["choice"].activation.sum() == pytest.approx(1)


def test_a_score_says_when_the_network_makes_no_choice():
    sim = simgui.Simulation()
    simgui.build_network(sim, "perceptual-decision", units=4).set(**{"role.bias": (50.0, 0.0, 0.0)})
    assert "0.0% right on 20 fresh trials; in 100% it made no choice" in str(simgui.evaluate(sim, 20))
