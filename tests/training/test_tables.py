import json
import re
import tempfile

import numpy as np
import pytest

import simgui
from simgui import training
from simgui.cli import main
from simgui.errors import InvalidValue
from simgui.formats.sheets import write_sheet
from simgui.training.data import TableData
from simgui.training_data.parts import TRAINED, TRAINING
from simgui.training_data.settings import Examples

pytestmark = pytest.mark.filterwarnings("ignore::simgui.Caution")
RANDOM = np.random.default_rng(0)
NOISE, COINS = RANDOM.normal(size=(300, 30)), RANDOM.choice(["heads", "tails"], 300).tolist()
CHANCE = 0.68  # 2.8 standard errors above a half, on 60 rows


@pytest.fixture
def file(tmp_path):
    def write(header, line, name="table.csv"):
        cells = (
            line.format(
                n=n + 1, a=f"{a:.3f}", b=f"{b:.3f}", k=n % 3 + 1, w="xyz"[n % 3], t=n % 2 == 0, two=n % 2 * 2 + 2
            )
            for n, (a, b) in enumerate(NOISE[:60, :2])
        )
        (tmp_path / name).write_text("\n".join([header, *cells]))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("header", "line", "inputs", "outputs"),
    [
        ("Id,a,b,species", "{n},{a},{b},{w}", ["a", "b"], ["x", "y", "z"]),
        ("n,a,b,c", "{n},{a},{b},{w}", ["a", "b"], ["x", "y", "z"]),
        ("subject,a,b,c", "{k},{a},{b},{w}", ["a", "b"], ["x", "y", "z"]),
        ("a,b,kind,n", "{a},{b},{w},{n}", ["a", "b"], ["x", "y", "z"]),
        ("sold,a,sales", "2024010{k},{a},{b}", ["a"], ["sales"]),
        ("day,a,sales", "4529{k},{a},{b}", ["a"], ["sales"]),
        ("code,a,c", "P{n},{a},{w}", ["a"], ["x", "y", "z"]),
        ("day,a,sales", "2024-01-{k},{a},{b}", ["a"], ["sales"]),
        ("class,a,b", "{k},{a},{b}", ["a", "b"], ["1", "2", "3"]),
        ("a,b,c", "{a},{b},{two}", ["a", "b"], ["2", "4"]),
        ("smoker,a,c", "{t},{a},{w}", ["smoker: TRUE", "a"], ["x", "y", "z"]),
        ("site,a,target", "{w},{a},{b}", ["site: x", "site: y", "site: z", "a"], ["target"]),
    ],
)
def test_usual_roles(file, header, line, inputs, outputs):
    sim = simgui.Simulation()
    simgui.use_table(sim, file(header, line))
    data = TableData(sim.model[TRAINING])
    assert (data.input_names, data.output_names) == (inputs, outputs)


@pytest.mark.parametrize("line", ["{k},{a},{b}", "{w},{a},{b}"])
def test_an_ambiguous_target_names_the_candidates(file, line):
    sim = simgui.Simulation()
    with pytest.raises(InvalidValue, match="'first', 'last'"):
        simgui.use_table(sim, path := file("first,a,last", line))
    assert str(simgui.use_table(sim, path, target=0, ignore="A")) == "Predicts first from last. Not used: a."
    with pytest.raises(InvalidValue, match="no 'frist'"):
        simgui.use_table(sim, path, target="frist")


def test_a_last_column_that_counts_the_rows_is_no_target_unasked(file):
    with pytest.raises(InvalidValue, match="'b', 'a', 'n'"):
        simgui.use_table(simgui.Simulation(), file("a,b,n", "{a},{b},{n}"))
    assert (
        str(simgui.use_table(simgui.Simulation(), file("a,b,n", "{a},{b},{n}"), target="n")) == "Predicts n from a, b."
    )


def test_types_and_roles_can_be_overruled_and_are_saved(file, tmp_path):
    sim, path = simgui.Simulation(), file("id,a,stars\n0,?,1", "{n},{a},{k}")
    with pytest.warns(simgui.Caution, match="Left out 1 row"):
        data = simgui.use_table(
            sim, path, roles={"id": "input"}, target="stars", types={"id": "number", "stars": "number"}
        )
    sim.save(tmp_path / "t.net")
    again = simgui.load(tmp_path / "t.net")
    assert again.model[TRAINING].dataset().columns == data.columns
    assert simgui.build_network(again).size == 1 and len(again["inputs"].neurons) == 2
    assert str(simgui.train(again, steps=1)).endswith("1 row with missing values left out")


def test_a_second_file_is_coded_like_the_first(file, tmp_path):
    sim = simgui.Simulation()
    simgui.use_table(sim, file("site,a,b", "{w},{a},{b}"), target="a")
    simgui.build_network(sim)
    (tmp_path / "test.csv").write_text("b,a,site\n0.5,0.25,z\n1.5,0.75,y\n")
    simgui.use_table(sim, tmp_path / "test.csv")
    assert sim.training.table.values.tolist() == [[0, 0, 1, 0.5, 0.25], [0, 1, 0, 1.5, 0.75]]


def memorised(inputs=NOISE, labels=COINS, **settings):
    sim = simgui.Simulation(seed=1)
    simgui.use_table(sim, inputs, labels, **settings)
    simgui.build_network(sim)
    assert simgui.train(sim, steps=400).curve[-1, 2] > 0.95
    return sim


def is_chance(score):
    return score.on == "held-out rows" and score.trials > 50 and score.accuracy < CHANCE


def reopened(sim):
    with tempfile.TemporaryDirectory() as folder:
        sim.save(f"{folder}/between.net")
        return simgui.load(f"{folder}/between.net")


ORDER = RANDOM.permutation(300)
CHANGES = {
    "seed": lambda sim: setattr(sim, "seed", 7),
    "share": lambda sim: sim.training.set(held_out=0.9),
    "deleted row": lambda sim: simgui.use_table(sim, NOISE[1:], COINS[1:]),
    "added row": lambda sim: simgui.use_table(sim, np.vstack((np.ones(30), NOISE)), ["heads", *COINS]),
    "shuffled": lambda sim: simgui.use_table(sim, NOISE[ORDER], [COINS[row] for row in ORDER]),
    "rescaled": lambda sim: simgui.use_table(sim, NOISE * 1.01, COINS),
    "rounded": lambda sim: sim.training.set(table=Examples(sim.training.table.names, NOISE.round(2), COINS)),
    "rounded and shuffled": lambda sim: simgui.use_table(sim, NOISE[ORDER].round(1), [COINS[row] for row in ORDER]),
    "rounded after another table": lambda sim: (
        simgui.use_table(sim, NOISE[::-1] ** 2, COINS),
        sim.training.set(table=None),
        simgui.use_table(sim, NOISE[9:].round(3), COINS[9:]),
    ),
    "rounded after clearing and saving": lambda sim: (
        sim.training.set(table=None),
        sim.training.set(seen=reopened(sim).training.seen),
        simgui.use_table(sim, NOISE[ORDER].round(2), [COINS[row] for row in ORDER]),
    ),
    "rescaled and shuffled": lambda sim: simgui.use_table(sim, NOISE[ORDER] * 9 + 1, [COINS[row] for row in ORDER]),
    "cleared": lambda sim: (sim.training.set(table=None), simgui.use_table(sim, NOISE, COINS, held_out=0.5)),
    "forgetting undone": lambda sim: (training.start_afresh(sim), sim.history.undo(), sim.training.set(held_out=0.5)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_coin_flips_stay_at_chance(change, tmp_path):
    memorised().save(tmp_path / "a.net")
    change(sim := simgui.load(tmp_path / "a.net"))
    sim.save(tmp_path / "b.net")
    assert is_chance(simgui.evaluate(sim)) and is_chance(simgui.evaluate(simgui.load(tmp_path / "b.net")))
    assert is_chance(simgui.train(sim, steps=100))


@pytest.mark.parametrize("columns", [2, 30])
def test_fresh_rows_are_not_taken_for_copies(columns):
    sim = simgui.Simulation()
    simgui.use_table(sim, NOISE[:150, :columns], COINS[:150])
    simgui.build_network(sim)
    simgui.train(sim, steps=1)
    simgui.use_table(sim, NOISE[150:, :columns], COINS[150:], held_out=0.9)
    assert simgui.evaluate(sim).trials == 135


@pytest.mark.parametrize("lose", [training.start_afresh, simgui.Simulation.undo])
def test_a_rewind_brings_back_the_record_with_the_weights(lose):
    sim = memorised()
    sim.run(steps=5)
    lose(sim)
    sim.run(steps=5)
    sim.rewind(3)
    sim.undo()
    sim.redo()
    sim.training.held_out = 0.5
    assert is_chance(score := simgui.evaluate(sim)) and score.trials == 60


def test_a_pasted_network_brings_its_record():
    first, sim = memorised(), simgui.Simulation()
    simgui.use_table(sim, NOISE, COINS, held_out=0.5)
    sim.paste(first.copy(first.groups))
    assert is_chance(simgui.evaluate(sim))


def test_repeated_rows_stay_together():
    assert is_chance(simgui.evaluate(memorised(np.vstack((NOISE, NOISE)), COINS * 2)))


def test_rows_cannot_be_held_out_after_they_were_learned():
    sim = memorised(held_out=0)
    sim.training.held_out = 0.2
    assert simgui.evaluate(sim).on == "rows that it learned from"
    training.start_afresh(sim)
    assert is_chance(simgui.train(sim, steps=100))


@pytest.mark.filterwarnings("ignore:every seed")
def test_a_sweep_over_seeds_stays_at_chance():
    assert max(simgui.sweep(memorised(), seeds=4, steps=0, measures=["accuracy"], workers=1)["accuracy"]) < CHANCE


def test_a_file_without_the_record_claims_nothing(tmp_path):
    memorised().save(path := tmp_path / "old.net")
    path.write_text(re.sub(r"(?m)^seen = ('+|\"+)[^'\"]*\1\n", "", path.read_text()))
    simgui.load(path).save(path)
    sim = simgui.load(path)
    assert sim.model[TRAINED].score.on == simgui.train(sim, steps=1).on == "rows that it may have learned from"
    with pytest.warns(UserWarning, match="2 of 2 runs failed.*train it again"):
        simgui.sweep(sim, seeds=2, steps=0, measures=["accuracy"], workers=1)
    training.start_afresh(sim)
    assert is_chance(simgui.train(sim, steps=100))


def test_the_command_line_stays_at_chance(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_sheet("t.csv", ["Id", *(f"x{n}" for n in range(30))], np.column_stack((range(300), NOISE)), sorted(COINS))
    simgui.Simulation().save("a.net")
    with pytest.raises(SystemExit, match="0"):
        main(["train", "a.net", "--table", "t.csv", "--target", "label", "--ignore", "x0,x1", "--save", "b.net"])
    assert "Not used: Id, x0, x1." in capsys.readouterr().out
    with pytest.raises(SystemExit, match="0"):
        main(["train", "b.net", "--table", "t.csv", "--seed", "5", "--steps", "0", "--json"])
    facts = json.loads(capsys.readouterr().out)
    assert (facts["on"], facts["trials"]) == ("held-out rows", 60) and facts["accuracy"] < CHANCE
    assert facts["columns"][1] == {"name": "x0", "type": "number", "role": "ignored"}
