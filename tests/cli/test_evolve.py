import json

import pytest

import simgui

EVOLVE = "evolve pair.net --fitness=-(final:b+0.25)^2 --vary a->b=-1,1 --steps 2"


def test_it_saves_the_best_and_continues(command, folder):
    first = json.loads(command(f"{EVOLVE} --evaluations 80 --save bred.net --json").out)
    assert first["evaluations"] == 80 and max(first["best"]) == first["fitness"] and first["solved"] is None
    more = command("evolve bred.net --continue --evaluations 120 --save bred.net --plot curve.svg")
    assert more.status == 0 and "after 200 networks" in more.out and (folder / "curve.svg").exists()
    assert simgui.load("bred.net")["a->b"].weight == pytest.approx(-0.25, abs=0.01)
    assert simgui.load("pair.net")["a->b"].weight == 0.5


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evolve pair.net --continue", "saved after evolving"),
        ("evolve pair.net --continue --grow", "--grow"),
        ("evolve pair.net --fitness final:c", "'c'"),
        (f"{EVOLVE} --save nowhere/bred.net", "nowhere"),
    ],
)
def test_mistakes(command, line, words):
    done = command(line)
    assert done.status == 1 and words in done.err and not done.out
