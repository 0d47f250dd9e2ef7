import csv
import io
import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import simgui
from simgui import labs
from simgui.cli import main
from simgui.errors import SimguiError
from simgui.formats import native
from simgui.labs import handins, marking
from simgui.labs.lab import LAB
from simgui.training.data import ExampleData
from simgui.training_data.parts import TRAINING
from tests.labs.solutions import solve

LOGIC = "lab-logic-gates"


def handin(name=LOGIC, change=lambda sim: None, solved=True):
    sim = labs.student_copy(simgui.load(name))
    if solved:
        solve(name, sim)
    change(sim)
    return native.network_text(sim.model).encode()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def marked(tmp_path, files, lab=LOGIC):
    (tmp_path / "all.zip").write_bytes(zipped(files))
    marks = labs.mark(lab, tmp_path / "all.zip", workers=1)
    return {row[0]: dict(zip(marks.headings, row, strict=True)) for row in marks.rows}


def test_platforms_name_the_students(tmp_path):
    good = handin()
    rows = marked(
        tmp_path,
        {
            "Zoë O'Neil_1234_assignsubmission_file/lab.net": good,
            "doejane_LATE_4321_987654_lab-1.net": good,
            "Lab 1_ab123_attempt_2027-01-05-10-00-00_my lab.net": good,
            "Lab 1_ab123_attempt_2027-01-05-10-00-00.txt": b"A receipt",
            "555-777 - Li Wei - Jan 5, 2027 1000 AM/work.zip": zipped({"deep/lab.net.txt": good}),
            "Only Essay_99_assignsubmission_file/essay.pdf": b"%PDF",
            "sam/lab.net": good.replace(b"\n", b"\r"),
            "signed.NET": handin(change=lambda sim: labs.sign(sim, "Ada")),
            "__MACOSX/sam/._lab.net": b"\0",
            "index.html": b"",
        },
    )
    full = dict.fromkeys(["Zoë O'Neil", "doejane", "ab123", "Li Wei", "sam/lab", "Ada"], 5)
    assert {student: row["score"] for student, row in rows.items()} == full | {"Only Essay": 0}
    assert rows["Only Essay"]["problem"] == "no .net file was handed in"
    assert rows["Ada"]["answer_3"] == "Exactly one of A and B"


def test_the_latest_of_a_students_files_counts_and_namesakes_stay_apart(tmp_path):
    for id_, name, time, solved in ((1, "z", 100, False), (1, "a", 200, True), (2, "a", 100, False)):
        (path := tmp_path / f"Jo Lee_{id_}_assignsubmission_file_{name}.net").write_bytes(handin(solved=solved))
        os.utime(path, (time, time))
    marks = labs.mark(LOGIC, tmp_path, workers=1)
    assert (marks["student"], marks["score"]) == (["Jo Lee"] * 2, [5, 0])
    assert marks["problem"] == ["this is the latest of 2 files", ""]


def test_a_broken_handin_spoils_no_other(tmp_path):
    good = handin()
    broken = {
        "cut.net": good[: len(good) // 2],
        "empty.net": b"",
        "binary.net": bytes(range(256)),
        "huge.net": b" " * (handins.MAX_BYTES + 1),
        "torn.zip": b"PK\x03\x04",
        "nested.zip": zipped({"again.zip": zipped({"lab.net": good})}),
        "other.net": handin("lab-forager", solved=False),
    }
    rows = marked(tmp_path, broken | {"good.net": good})
    assert (rows.pop("good")["score"], len(rows)) == (5, len(broken))
    assert all(row["problem"] and not row["score"] for row in rows.values())


def test_an_endless_handin_keeps_its_answers_and_spoils_no_other(tmp_path):
    lab = simgui.load("lab-spiking")
    labs.set_lab(lab, labs.lab_of(lab).replace(time_limit=0.5, locks=labs.Locks()))
    slow = handin("lab-spiking", lambda sim: setattr(sim, "dt", 1e-9))
    rows = marked(tmp_path, {"endless.net": slow, "good.net": handin("lab-spiking")}, lab)
    assert (rows["endless"]["score"], rows["good"]["score"]) == (2, 5)
    assert "longer than the limit" in rows["endless"]["problem"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_handin_that_hangs_its_process_spoils_no_other(tmp_path):
    os.mkfifo(tmp_path / "a.net")
    (tmp_path / "b.net").write_bytes(handin())
    scheme = marking.Scheme.of(simgui.load(LOGIC))
    marks = replace(scheme, deadline=0.2).mark([tmp_path / "a.net"], 1)
    assert marks["problem"] == ["it needed too much time or memory, and was stopped"]
    assert scheme.mark([tmp_path / "b.net"], 1)["score"] == [5]


def test_an_edited_handin_cannot_award_itself_marks(tmp_path):
    def soften(sim):
        lab = labs.lab_of(sim)
        easy = {"checks": [labs.Count()], "marks": 100, "question": labs.MultipleChoice(right=1)}
        steps = [step.replace(**easy) for step in lab.steps]
        sim.history.apply("", LAB.assign(lab.replace(steps=steps, locks=labs.Locks(), for_student=False)))
        labs.answer(sim, 3, 1)

    assert marked(tmp_path, {"sly.net": handin(change=soften, solved=False)})["sly"]["score"] == 0


def test_a_locked_world_is_the_lecturers(tmp_path):
    name = "lab-first-network"
    files = {
        "near.net": handin(name, lambda sim: (sim["legs"].set(motor=None), sim.world.creature.set(y=100))),
        "cheese.net": handin(name, lambda sim: sim.world.objects.set(y=270)),
        "wandered.net": handin(name, lambda sim: sim.world.creature.set(x=20, y=390)),
    }
    rows = marked(tmp_path, files, name)
    assert [rows[each]["score"] for each in ("near", "cheese", "wandered")] == [3, 1, 5]
    assert "changes what is locked: the world" in rows["cheese"]["problem"]


def test_marking_uses_starts_that_students_do_not_have():
    own = simgui.load("lab-forager")
    solve("lab-forager", own)
    assert str(labs.check(own, 3)) != str(labs.check(labs.student_copy(own), 3))


def test_answers_stay_with_their_steps_when_those_are_moved(tmp_path):
    lab = simgui.load(LOGIC)
    labs.set_lab(lab, labs.lab_of(lab).replace(steps=labs.lab_of(lab).steps[::-1]))
    assert marked(tmp_path, {"a.net": handin()}, lab)["a"]["step_2"] == 1


def test_mistakes_are_named(tmp_path):
    with pytest.raises(SimguiError, match="no hand-ins were found"):
        labs.mark(LOGIC, tmp_path)
    with pytest.raises(SimguiError, match="no such file or folder"):
        labs.mark(LOGIC, tmp_path / "gone")
    with pytest.raises(SimguiError, match="is a student's copy"):
        labs.mark(labs.student_copy(simgui.load(LOGIC)), tmp_path)


def test_the_command_writes_a_spreadsheet_in_which_text_stays_text(tmp_path, capsys):
    simgui.load("lab-association").save(lab := tmp_path / "lab.net")
    (tmp_path / "zoë.net").write_bytes(handin("lab-association", lambda sim: labs.answer(sim, 4, '=1+1,\n"no"')))
    for more in (["--csv", str(tmp_path / "marks.csv")], []):
        with pytest.raises(SystemExit, match="0"):
            main(["mark", str(lab), str(tmp_path), "--workers", "1", *more])
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert [row[each] for each in ("file", "student", "score", "out_of", "problem")] == ["zoë.net", "zoë", "4", "4", ""]
    assert row["answer_4"] == '\'=1+1,\n"no"'
    assert capsys.readouterr().out.split() == ["student", "score", "out_of", "problem", "zoë", "4", "4"]


def test_names_that_only_look_like_a_platforms_merge_no_students(tmp_path):
    names = (
        "al/lab_101_2027_a.net",
        "bo/lab_101_2027_a.net",
        "cs_101_2027_all/cy.net",
        "cs_101_2027_all/di.net",
        "ed.net",
    )
    (path := tmp_path / "cs_101_2027_all.zip").write_bytes(zipped(dict.fromkeys([*names, "flo.net"], b"")))
    assert len(handins.find([path])) == 6


def test_names_from_a_mac_are_read_as_utf_8(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"Zo??.net": b""}).replace(b"Zo??", "Zoë".encode()))
    assert [each.stem for each in handins.find([tmp_path / "all.zip"])] == ["Zoë"]


def test_the_answers_of_a_handin_that_was_stopped_still_count(tmp_path):
    (tmp_path / "a.net").write_bytes(handin(change=lambda sim: labs.sign(sim, "Ada")))
    lab = labs.lab_of(simgui.load(LOGIC)).replace(time_limit=100)
    endless = labs.Step(checks=[labs.Measured(measure="final:a", duration=1e9, runs=100, at_least=0)])
    scheme = marking.Scheme(lab.replace(steps=[*lab.steps, endless]), {}, None, 3, None, {})
    marks = scheme.mark([tmp_path / "a.net"], 1)
    assert marks["problem"] == ["it needed too much time or memory, and was stopped"]
    assert (marks["student"], marks["answer_3"]) == (["Ada"], ["Exactly one of A and B"])


@pytest.mark.parametrize("labelled", [True, False])
def test_a_locked_table_is_scored_on_rows_that_students_never_get(tmp_path, labelled):
    points = np.random.default_rng(0).normal(size=(100, 2))
    sim = simgui.Simulation()
    simgui.use_table(sim, points, np.where(points[:, 0] > 0, "right", "left") if labelled else 1.0 * (points[:, 0] > 0))
    check = labs.Measured(measure="accuracy", duration=0, at_least=0.85)
    labs.set_lab(sim, labs.Lab(steps=[labs.Step(checks=[check])], locks=labs.Locks(table=True)))
    mine = labs.student_copy(sim)
    assert len(mine.model[TRAINING].table.values) == 80
    simgui.build_network(mine, units=4)
    mine.save(tmp_path / "untrained.net")
    simgui.train(mine)
    assert labs.check(mine, 1).passed
    mine.save(tmp_path / "trained.net")
    marks = labs.mark(sim, tmp_path, workers=1)
    assert (marks["problem"], marks["score"]) == (["", ""], [1, 0])


def _pictures(sim, random):
    pixels = random.random((100, 2, 2))
    simgui.use_images(sim, pixels, np.where(pixels[:, 0, 0] > 0.5, "light", "dark"))


def _trials(sim, random):
    trials = [random.normal(size=(length, 1)) for length in random.integers(2, 5, 100)]
    simgui.use_sequences(sim, trials, ["up" if trial[-1, 0] > 0 else "down" for trial in trials])


def _sentences(sim, random):
    simgui.use_text(sim, " ".join(f"Number n{number} is here." for number in range(100)))


@pytest.mark.parametrize("use", [_pictures, _trials, _sentences])
def test_other_locked_examples_are_withheld_like_rows(tmp_path, use):
    use(sim := simgui.Simulation(), np.random.default_rng(0))
    check = labs.Measured(measure="accuracy", duration=0, at_least=0)
    labs.set_lab(sim, labs.Lab(steps=[labs.Step(checks=[check])], locks=labs.Locks(table=True)))
    mine, split = labs.student_copy(sim), ExampleData(sim.model[TRAINING])
    assert len(split.held_out) == 20
    assert mine.training.samples.keys.tolist() == split.keys[split.learning].tolist()
    simgui.build_network(mine, kind="dense", units=4)
    mine.save(tmp_path / "a.net")
    marks = labs.mark(sim, tmp_path, workers=1)
    assert (marks["problem"], marks["score"]) == ([""], [1])


def test_a_relative_path_follows_a_change_of_folder(tmp_path, monkeypatch):
    for solved, score in ((True, 5), (False, 0)):
        (folder := tmp_path / str(solved)).mkdir()
        (folder / "ada.net").write_bytes(handin(solved=solved))
        monkeypatch.chdir(folder)
        assert labs.mark(LOGIC, "ada.net", workers=1)["score"] == [score]
