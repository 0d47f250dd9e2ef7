"""A right solution of each bundled lab gets full marks, and an untouched copy none."""

import pytest

import simgui
from simgui import labs
from simgui.formats import examples
from simgui.labs.locks import Guard
from tests.labs.solutions import solve

NAMES = [name for name in examples.networks() if name.startswith("lab-")]


def test_there_is_a_course():
    assert len(NAMES) >= 8
    assert examples.by_topic()["Labs"] == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_solution_gets_full_marks_and_an_untouched_copy_none(name, tmp_path):
    labs.student_copy(simgui.load(name)).save(tmp_path / "idle.net")
    sim = simgui.load(tmp_path / "idle.net")
    Guard(sim)
    solve(name, sim)
    sim.save(tmp_path / "keen.net")
    steps = range(1, len(labs.lab_of(sim).steps) + 1)
    assert all(labs.check(sim, step).passed for step in steps if labs.lab_of(sim).steps[step - 1].is_marked)
    marks = labs.mark(name, tmp_path, workers=1)
    assert marks["student"] == ["idle", "keen"]
    assert marks["score"] == [0, marks.out_of], marks["feedback"]
    assert marks.out_of >= 4
    assert marks["problem"] == ["", ""]


def test_a_mouse_that_does_not_steer_fails_the_forager():
    sim = simgui.load("lab-forager")
    sim["forward"].set(**{"rule.bias": 1})
    assert labs.check(sim, 3).marks == 0
