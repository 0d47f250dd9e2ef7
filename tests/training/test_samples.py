"""Trials, pictures and text: they are learned, saved and predicted, and what is held out never leaks."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simgui
from simgui import SimguiError, training
from simgui.cli import main
from simgui.errors import Caution
from simgui.training.datasets import WORD_CLASSES
from simgui.training.sample_data import examples_of, note_learning
from simgui.training_data.parts import TRAINED, TRAINING

RANDOM = np.random.default_rng(0)
COINS = RANDOM.choice(["heads", "tails"], 300).tolist()
NOISE = RANDOM.uniform(-1, 1, (300, 6, 5))
ORDER = RANDOM.permutation(300)


def built(use, *data, seed=1, build=(), **settings):
    sim = simgui.Simulation(seed=seed)
    use(sim, *data, **settings)
    simgui.build_network(sim, **dict(build))
    return sim


def reopened(sim, folder):
    sim.save(folder / "saved.net")
    return simgui.load(folder / "saved.net")


def first_signs(count):
    """Trials of unequal lengths, whose last step asks for the sign of the first."""
    trials = [RANDOM.normal(size=(length, 2)) for length in RANDOM.integers(3, 9, count)]
    for trial in trials:
        trial[:, 1] = np.arange(len(trial)) == 0
    return trials, ["up" if trial[0, 0] > 0 else "down" for trial in trials]


def test_trials_of_unequal_lengths_are_learned_saved_and_predicted(tmp_path):
    sim = built(simgui.use_sequences, *first_signs(300), build={"units": 16})
    result = simgui.train(sim, steps=200)
    assert (result.on, result.trials) == ("held-out trials", 60) and result.accuracy > 0.9
    again, (trials, signs) = reopened(sim, tmp_path), first_signs(100)
    assert str(simgui.evaluate(again)) == str(again.model[TRAINED].score) == str(result)
    mark, outputs = again.history.mark, simgui.predict(again, trials)
    assert [len(each) for each in outputs] == [len(each) for each in trials] and again.history.mark == mark
    assert np.mean([result.answers[each[-1].argmax()] == sign for each, sign in zip(outputs, signs, strict=True)]) > 0.9
    for step, expected in zip(trials[0], outputs[0], strict=True):
        again["inputs"].activation = step
        again.step()
        assert again["outputs"].activation == pytest.approx(expected, abs=1e-5)


def test_unscored_targets_have_no_say():
    targets = RANDOM.normal(size=(300, 6, 2))
    targets[:, :3], targets[:, 4, 0] = np.nan, np.nan
    sim = built(simgui.use_sequences, NOISE, targets, held_out=0, build={"units": 4})
    error = np.sqrt(np.nanmean((simgui.predict(sim, NOISE) - targets) ** 2))
    assert simgui.evaluate(sim).error == pytest.approx(error, rel=1e-5)


def test_a_table_names_its_trials(tmp_path):
    (path := tmp_path / "t.csv").write_text("run,x,say\nb,0.5,\na,1.5,\nb,2.5,yes\na,3.5,\na,4.5,no\n")
    trials = simgui.use_sequences(simgui.Simulation(), path, trial="run")
    assert (trials.lengths.tolist(), trials.inputs.ravel().tolist()) == ([2, 3], [0.5, 2.5, 1.5, 3.5, 4.5])
    assert [trials.classes[int(each)] for each in trials.targets[[1, 4], 0]] == ["yes", "no"]
    assert np.isnan(trials.targets[[0, 2, 3]]).all()
    assert simgui.use_sequences(simgui.Simulation(), path, ignore="run", length=2).lengths.tolist() == [2, 2, 1]


def test_the_target_of_a_table_of_steps_is_no_date_or_remark_and_is_never_guessed_among_several(tmp_path):
    rows = [(n / 7, ("yes", "no")[n // 3 % 2] * (n % 3 == 2), f"2024-03-{n + 10}", "ok" * (n == 1)) for n in range(9)]
    path = tmp_path / "t.csv"
    path.write_text("x,say,date,remark\n" + 2 * "".join("{},{},{},{}\n".format(*row) for row in rows))
    path.write_text(path.read_text() + "x,say,date,remark\n" + "0.5,no,2024-03-20,\n")
    with pytest.warns(Caution) as said:
        trials = simgui.use_sequences(simgui.Simulation(), path)
    assert (trials.input_names, trials.output_names) == (("x",), ("say",))
    assert [str(each.message)[:9] for each in said] == ["Skipped 1", "Not used:"]
    path.write_text("say,x,y\n" + "".join(f"{say},{x},{x * x}\n" for x, say, _, _ in rows))
    with pytest.raises(SimguiError, match=r"could be any of .*say.*y"):
        simgui.use_sequences(simgui.Simulation(), path)


@pytest.mark.parametrize("use", [simgui.use_sequences, simgui.use_images])
def test_coin_flips_stay_at_chance_whatever_is_done_to_the_examples(use, tmp_path):
    sim = built(use, NOISE, COINS)
    assert simgui.train(sim, steps=500, rate=0.02).curve[-5:, 2].mean() > 0.9
    coins = [COINS[row] for row in ORDER]
    sim.training.samples = None
    for inputs in (NOISE[ORDER], NOISE[ORDER].round(2), (NOISE[ORDER] * 255).round() / 254):
        use(again := reopened(sim, tmp_path), inputs, coins, held_out=0.9)
        score = simgui.evaluate(again)
        assert score.trials == 60 and score.accuracy < 0.68


SERIES = {
    "amounts": RANDOM.normal(size=4000),
    "bits": RANDOM.integers(2, size=4000),
    "rare pulses": RANDOM.random(4000) < 0.1,
    "slow levels": RANDOM.normal(size=4000).cumsum().round(),
}
EDITS = {
    "whole": np.arange(2000),
    "trimmed": np.arange(7, 1900),
    "trimmed and extended": np.arange(333, 2300),
    "with a gap": np.r_[3:700, 811:2000],
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("kind", SERIES)
@pytest.mark.parametrize("cleared", [False, True])
def test_a_series_that_is_cut_anew_holds_out_no_step_that_was_learned(kind, edit, cleared, tmp_path):
    series, steps, sim = SERIES[kind][None].astype(float), EDITS[edit], simgui.Simulation()
    simgui.use_sequences(sim, series[:, :2000], series[:, :2000], length=40)
    note_learning(sim, data := examples_of(sim.model[TRAINING]))
    learned = np.isin(steps // 40, data.learning)
    if cleared:
        sim.training.samples = None
        sim = reopened(sim, tmp_path)
    for scale in (1, 0.3):
        simgui.use_sequences(sim, series[:, steps] * scale, series[:, steps], length=25, held_out=0.9)
        held_out = examples_of(sim.model[TRAINING]).held_out
        assert len(held_out) and not learned[np.isin(np.arange(len(steps)) // 25, held_out)].any()
        sim.undo()


@pytest.mark.parametrize("kind", SERIES)
def test_a_fresh_series_is_not_taken_for_a_learned_one(kind):
    old, new = SERIES[kind].reshape(2, 1, -1).astype(float)
    simgui.use_sequences(sim := simgui.Simulation(), old, old, length=40)
    note_learning(sim, examples_of(sim.model[TRAINING]))
    keys = sim.training.seen.keys
    simgui.use_sequences(sim, new, new, length=50)
    assert np.array_equal(sim.training.seen.keys, keys)


def test_coin_flips_along_a_series_stay_at_chance_once_it_is_cleared_trimmed_and_cut_anew(tmp_path):
    series, coins = RANDOM.normal(size=(1, 600, 8)), RANDOM.integers(2, size=(1, 600))
    sim = built(simgui.use_sequences, series, coins, length=20, build={"kind": "dense"})
    assert simgui.train(sim, steps=500, rate=0.03).curve[-5:, 2].mean() > 0.9
    simgui.use_sequences(other := simgui.Simulation(), series[:, 5:], coins[:, 5:], length=6, held_out=0.9)
    other.paste(sim.copy(list(sim.groups)))
    assert (score := simgui.evaluate(other)).on == "held-out trials" and score.accuracy < 0.66
    sim.training.samples = None
    simgui.use_sequences(sim := reopened(sim, tmp_path), series[:, 3:], coins[:, 3:], length=6, held_out=0.9)
    assert (score := simgui.evaluate(sim)).on == "held-out trials" and score.accuracy < 0.66
    simgui.use_table(sim, series[0], coins[0], held_out=0.9)
    assert (score := simgui.evaluate(sim)).on == "held-out rows" and score.accuracy < 0.66


def test_digits_are_learned_and_stay_small_in_a_file(tmp_path):
    sim = built(training.use_digits, build={"kind": "dense"})
    assert simgui.train(sim, epochs=10).accuracy > 0.93
    pictures = reopened(sim, tmp_path).training.samples
    assert np.array_equal(pictures.pixels, sim.training.samples.pixels) and "Alpaydin" in pictures.credit
    assert (tmp_path / "saved.net").stat().st_size < 400_000
    training.show_row(sim, 7)
    sim.step()
    assert sim["outputs"].activation == pytest.approx(simgui.predict(sim, pictures.pixels[7:8, ..., 0])[0], abs=1e-5)
    assert simgui.predict(sim, layer="hidden").shape == (1797, 64)


def test_iris_is_a_table():
    assert simgui.train(built(training.use_iris)).accuracy > 0.85


def test_a_folder_gives_a_class_for_each_subfolder(tmp_path):
    for name, level, size in (("dark", 51, (40, 20)), ("light", 204, (9, 9))):
        (tmp_path / name).mkdir()
        Image.new("L", size, level).save(tmp_path / name / "a.png")
        (tmp_path / name / "notes.txt").write_text("not a picture")
    with pytest.warns(Caution, match="Left out: 2 files"):
        pictures = simgui.use_images(sim := simgui.Simulation(), tmp_path)
    assert (pictures.classes, pictures.shape) == (("dark", "light"), (16, 32, 1))
    assert pictures.pixels.mean(axis=(1, 2, 3)) == pytest.approx([0.2, 0.8])
    assert training.add_image(sim, np.zeros((16, 32)), "black").labels.tolist() == [1, 2, 0]
    sim.undo()
    assert sim.training.samples is pictures
    (tmp_path / "dark" / "b.png").write_text("broken")
    with pytest.raises(SimguiError, match=r"b\.png: is damaged"):
        simgui.use_images(sim, tmp_path)


def test_pictures_of_any_depth_have_the_same_grey(tmp_path):
    (folder := tmp_path / "grey").mkdir()
    for name, level in (("a.jfif", np.uint8(51)), ("b.png", np.uint16(51 * 257)), ("c.tif", np.float32(0.2))):
        Image.fromarray(np.full((8, 8), level)).save(folder / name)
    assert simgui.use_images(simgui.Simulation(), tmp_path).pixels.mean(axis=(1, 2, 3)) == pytest.approx([0.2] * 3)
    Image.fromarray(np.full((8, 8), np.float32(51))).save(folder / "d.tif")
    with pytest.raises(SimguiError, match=r"d\.tif: has levels outside 0 to 1"):
        simgui.use_images(simgui.Simulation(), tmp_path)


@pytest.mark.parametrize("colour", [False, True])
def test_twelve_bits_that_are_stored_in_sixteen_reach_white(tmp_path, colour):
    (folder := tmp_path / "cells").mkdir()
    for name, level in (("a.png", 4095), ("b.tif", 819), ("c.png", 3)):
        Image.fromarray(np.full((8, 8), np.uint16(level))).save(folder / name)
    with pytest.warns(simgui.Caution, match="above 4,095"):
        pixels = simgui.use_images(simgui.Simulation(), tmp_path, size=4, colour=colour).pixels
    assert pixels.mean(axis=(1, 2, 3)) == pytest.approx([1, 0.2, 3 / 4095])


def test_words_are_the_same_however_their_accents_and_apostrophes_are_typed():
    words = simgui.use_text(simgui.Simulation(), "Caf\u00e9 isn't. Cafe\u0301 isn\u2019t.").vocabulary
    assert words == [".", "caf\u00e9", "isn't"]


def test_a_grammar_is_learned_from_the_order_of_its_words(tmp_path):
    sim = built(simgui.use_text, training.grammar_text(), build={"units": 32})
    result = simgui.train(sim, steps=300)
    assert result.on == "held-out sentences" and result.perplexity < 7
    likely = dict(training.continuations(reopened(sim, tmp_path), "Otter nibbles", 4))
    assert set(likely) == set(WORD_CLASSES["food"]) and sum(likely.values()) > 0.9
    assert simgui.predict(sim, "otter nibbles").max(axis=1)[-1] == pytest.approx(max(likely.values()))
    with pytest.raises(SimguiError, match="'zebra' is not among the words"):
        training.continuations(sim, "zebra")


def test_random_words_cannot_be_predicted():
    sentences = [" ".join(f"w{n}" for n in RANDOM.integers(20, size=9)) + "." for _ in range(100)]
    sim = built(simgui.use_text, " ".join(sentences * 2))
    assert simgui.train(sim, steps=300, patience=0).curve[-1, 2] > 0.5
    simgui.use_text(sim, "\n".join(sentences[::-1]).upper(), held_out=0.9)
    assert (score := simgui.evaluate(sim)).trials == 20 and score.accuracy < 0.22  # the full stop is 0.1 of them


def test_rare_words_are_not_scored_and_letters_are_tokens():
    text = simgui.use_text(sim := simgui.Simulation(), "A b a c. A b!\n\nA d", vocabulary=4)
    assert text.vocabulary == [".", "a", "b", "<other>"] and text.sentences == ["a b a c", "a b", "a d"]
    simgui.build_network(sim, units=2)
    assert simgui.evaluate(sim).confusion.sum(axis=1).tolist() == [3, 4, 2, 0]
    assert simgui.use_text(sim, "Abba ab.", by="letter").vocabulary == [".", "a", "b", " "]


def test_early_stopping_keeps_the_best_weights_and_never_looks_at_the_held_out(tmp_path):
    def run(labels):
        sim = built(simgui.use_table, NOISE.reshape(300, -1), labels)
        trainer = training.Trainer(sim, patience=5)
        trainer.run()
        trainer.apply(sim)
        return sim, trainer

    sim, trainer = run(COINS)
    checks = reopened(sim, tmp_path).model[TRAINED].validation
    assert trainer.stopped_early and checks[:, 1].argmin() == len(checks) - 6
    rows = trainer.data.validating
    chances = (simgui.predict(sim)[rows] * trainer.data.targets[rows]).sum(axis=1)
    assert -np.log(chances).mean() == pytest.approx(checks[:, 1].min(), rel=1e-4)
    others = ["heads" if row in trainer.data.held_out else coin for row, coin in enumerate(COINS)]
    assert np.array_equal(run(others)[1].network.parameters, trainer.network.parameters)


def test_an_epoch_takes_each_example_once():
    trainer = training.Trainer(built(simgui.use_images, NOISE, COINS), epochs=3, batch=50)
    assert trainer.recipe.steps == 3 * 5
    firsts = np.concatenate([trainer.data.batch(trainer.recipe, RANDOM).inputs[0, :, 0] for _ in range(5)])
    assert sorted(firsts) == sorted(trainer.data.inputs[trainer.data.fitting, 0])


def test_a_second_set_overwrites_the_first(tmp_path):
    sim = built(training.use_digits, build={"kind": "dense"})
    digits = sim.training.samples
    simgui.use_images(sim, digits.pixels[digits.labels < 5], digits.labels[digits.labels < 5])
    assert simgui.train(sim, steps=200).accuracy > 0.95
    training.keep_scoring(sim)
    simgui.use_images(sim, digits.pixels[digits.labels >= 5], digits.labels[digits.labels >= 5])
    result = simgui.train(sim := reopened(sim, tmp_path), steps=200)
    assert result.accuracy > 0.9 and result.earlier.accuracy < 0.5 < result.earlier_curve[0, 2]
    assert result.earlier.on == "held-out pictures"
    assert str(reopened(sim, tmp_path).model[TRAINED].score) == str(result)


def test_an_autoencoder_finds_the_plane_that_its_rows_lie_in():
    rows = RANDOM.uniform(-1, 1, (300, 2)) @ RANDOM.normal(0, 0.5, (2, 8))
    sim = built(
        simgui.use_table, rows, autoencoder=True, build={"units": 2, "kind": simgui.rules.Dense(function="linear")}
    )
    assert simgui.train(sim).error < 0.01
    simgui.use_table(sim, RANDOM.normal(size=(300, 8)), autoencoder=True)
    assert simgui.train(sim).error > 0.8


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda sim: simgui.use_sequences(sim, NOISE, NOISE[:, :3]), "6 steps, but 3 targets"),
        (lambda sim: simgui.use_sequences(sim, NOISE * np.nan, COINS), "none missing"),
        (lambda sim: simgui.use_sequences(sim, NOISE, NOISE * np.nan), "no step would be scored"),
        (lambda sim: simgui.use_sequences(sim, [1, 2], [1, 2]), "trials x time"),
        (lambda sim: simgui.use_images(sim, NOISE, COINS[1:]), "should number 300"),
        (lambda sim: simgui.use_images(sim, NOISE[0], COINS[:6]), "height x width"),
        (lambda sim: simgui.use_images(sim, "no such folder"), "cannot be read"),
        (lambda sim: simgui.use_text(sim, "absent.txt"), "absent.txt: cannot be read"),
        (lambda sim: simgui.use_text(sim, " . "), "some words"),
        (lambda sim: simgui.use_text(sim, "a b", by="line"), "'word' or 'letter'"),
        (lambda sim: simgui.predict(sim, [[1, 2, 3]]), "rows of 2 numbers"),
        (lambda sim: simgui.predict(sim, [[1, np.nan]]), "none missing"),
        (lambda sim: simgui.train(sim, patience=3), "needs validation rows"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(use, reason):
    sim = simgui.load("xor")
    before = sim.model[TRAINING]
    with pytest.raises(SimguiError, match=reason):
        use(sim)
    assert sim.model[TRAINING] is before


def test_a_loop_on_a_table_is_refused():
    sim = built(simgui.use_table, NOISE[:, 0], COINS, build={"kind": "recurrent"})
    with pytest.raises(SimguiError, match="rows are learned in no order"):
        simgui.train(sim)


@pytest.mark.parametrize(
    ("options", "on"),
    [
        (["--text", "t.txt", "--letters"], "held-out sentences"),
        (["--table", "t.csv", "--trial", "run", "--kind", "leaky"], "held-out trials"),
        (["--images", "pictures", "--kind", "dense"], "pictures that it learned from"),
    ],
)
def test_the_command_line_builds_trains_and_saves(options, on, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("t.txt").write_text(training.grammar_text(50))
    Path("t.csv").write_text("run,x,y\n" + "".join(f"r{n // 3},{n / 91},{n % 7 / 8}\n" for n in range(90)))
    for level in (0, 255):
        Path(f"pictures/{level}").mkdir(parents=True)
        Image.new("L", (4, 4), level).save(f"pictures/{level}/a.png")
    simgui.Simulation().save("a.net")
    with pytest.raises(SystemExit, match="0"):
        main(["train", "a.net", *options, "--units", "4", "--epochs", "2", "--save", "b.net", "--json"])
    facts = json.loads(capsys.readouterr().out)
    assert facts["on"] == on and facts["error"] == pytest.approx(simgui.evaluate(simgui.load("b.net")).error)


@pytest.mark.parametrize(("middle", "spread"), [(-0.065, 0.005), (0, 1e-10), (5e-9, 1e-9), (310, 1), (101325, 100)])
@pytest.mark.parametrize("kind", ["dense", "lstm", "reservoir"])
def test_targets_are_learned_whatever_their_units(middle, spread, kind):
    sim, inputs = simgui.Simulation(seed=1), np.random.default_rng(0).normal(size=(200, 3, 2))
    if kind == "dense":
        simgui.use_table(sim, inputs[:, 0], targets := middle + spread * inputs[:, 0].prod(axis=1))
    else:  # only the last step is scored
        simgui.use_sequences(sim, inputs, targets := middle + spread * inputs[:, -1, 0])
    simgui.build_network(sim, kind=kind, units=16)
    simgui.train(sim)
    outputs = simgui.predict(sim).reshape(len(targets), -1)[:, -1]
    assert np.sqrt(np.mean((outputs - targets) ** 2)) < 0.15 * spread


def test_a_second_table_of_sequences_is_matched_by_its_headings(tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 80)).round(3)
    columns, sim = {"run": np.arange(80) // 4, "a": a, "b": b, "y": a - b}, simgui.Simulation(seed=1)

    def use(*order):
        rows = np.column_stack([columns[name] for name in order])
        np.savetxt(tmp_path / "a.csv", rows, "%g", ",", header=",".join(order), comments="")
        return simgui.use_sequences(sim, tmp_path / "a.csv", trial="run")

    first = use("run", "a", "b", "y")
    simgui.build_network(sim, units=4)
    second = use("y", "b", "run", "a")
    assert (second.input_names, second.output_names) == (("a", "b"), ("y",))
    assert np.array_equal(second.inputs, first.inputs) and np.array_equal(second.targets, first.targets)


def test_a_tiny_target_is_learned_beside_a_large_one_and_starting_afresh_fits_other_targets():
    sim, inputs = simgui.Simulation(seed=1), np.random.default_rng(0).normal(size=(200, 2))
    shapes = np.column_stack((inputs.prod(axis=1), inputs[:, 0]))
    for begin, middles, spreads in ((simgui.build_network, (310, 5e-9), (2, 1e-9)), (training.start_afresh, 0, 1)):
        simgui.use_table(sim, inputs, targets := middles + spreads * shapes)
        begin(sim)
        simgui.train(sim)
        assert (np.sqrt(np.mean((simgui.predict(sim) - targets) ** 2, axis=0)) < 0.15 * np.array(spreads)).all()
