import json

import simgui


def test_it_trains_scores_and_saves(command):
    facts = json.loads(command("train decision-task --steps 150 --seed 5 --save done.net --json").out)
    assert (facts["trials"], facts["steps"], facts["seed"]) == (50_000, 150, 5)
    assert 0.85 < facts["accuracy"] < 0.91
    assert simgui.evaluate(simgui.load("done.net"), 2000).accuracy > 0.84


def test_it_takes_a_table_or_only_scores(command, folder):
    (folder / "and.csv").write_text("a;b;and\n0;0;0\n0;1;0\n1;0;0\n1;1;1\n")
    assert "100.0% right on 4 rows" in command("train xor --table and.csv").out
    assert command("train xor --steps 0").out.startswith("After 0 steps")


def test_mistakes_are_one_line(command):
    for line, cause in (("train pair.net", "nothing to learn from"), ("train xor --steps -1", "steps")):
        result = command(line)
        assert (result.status, result.out, result.err.count("\n")) == (1, "", 1) and cause in result.err
