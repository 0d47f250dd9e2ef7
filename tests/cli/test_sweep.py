import csv

import pytest

import simgui
from simgui.experiments.saving import RESULTS, SWEEP


def test_a_sweep_prints_means_and_writes_a_row_for_each_run_and_a_figure(command, folder, qapp):
    done = command("sweep pair.net --vary a->b=0.2,0.4 --steps 2 --seeds 2 --measure final:b --csv o.csv --plot o.svg")
    assert done.status == 0 and "every seed gave the same result" in done.err
    assert [line.split() for line in done.lines[1:]] == [["0.2", "2", "0.2", "0"], ["0.4", "2", "0.4", "0"]]
    assert (folder / "o.csv").read_text().splitlines()[:3] == ["a->b,seed,final:b,problem", "0.2,0,0.2,", "0.2,1,0.2,"]
    assert "Final value of b" in (folder / "o.svg").read_text()


def test_a_bad_hand_in_spoils_no_other_row(command, folder):
    (folder / "torn.net").write_text((folder / "pair.net").read_text()[:60])
    done = command("run torn.net pair.net runaway.net gone.net logic-gates --steps 9 --measure final:b --csv -")
    torn, pair, runaway, gone, gates = csv.DictReader(done.lines)
    assert done.status == 1 and "3 of 5 files" in done.err
    assert pair == {"file": "pair.net", "neurons": "2", "links": "1", "final:b": "0.5", "problem": ""}
    assert torn["problem"] and gone["problem"] and "finite" in runaway["problem"] and gates["final:b"]


def test_without_measures_each_file_gets_what_suits_it(command):
    done = command("run pair.net sweep-a-forager --steps 9")
    assert done.status == 0 and done.lines[0].split() == ["file", "neurons", "links", "mean:b", "eaten", "problem"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sweep pair.net --vary a=0:1", "should be a list"),
        ("sweep pair.net --workers 0", "workers"),
        ("sweep pair.net --csv pair.net", "already uses"),
        ("run pair.net pair.net --steps 1 --save x.net", "takes one file"),
    ],
)
def test_a_mistake_is_one_line(command, line, cause):
    done = command(line)
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1) and cause in done.err


def test_a_pattern_that_the_shell_left_alone_finds_its_files(command):
    lines = command("run [pr]*.net --steps 1 --measure final:b --workers 1 --csv -").lines
    assert [line.split(",")[0] for line in lines] == ["file", "pair.net", "runaway.net"]
    assert "no such file" in command("run z*.net --steps 1").err


def test_a_sweep_is_saved_with_its_results(command):
    assert not command("sweep pair.net --vary a=1,2 --measure final:b --steps 1 --workers 1 --save swept.net").status
    model = simgui.load("swept.net").model
    assert (model[SWEEP].parameters[0].path, model.step) == ("a", 0)
    assert set(model[RESULTS].values.ravel().tolist()) == {0.5, 1}


def test_what_is_set_holds_in_every_run_though_the_file_has_run(command):
    assert command("run logic-gates --steps 1 --save ran.net").status == 0
    done = command("sweep ran.net --set a=1 --set b=0 --steps 5 --seeds 1 --measure final:xor --csv -")
    assert [row["final:xor"] for row in csv.DictReader(done.lines)] in (["1"], ["1.0"])
