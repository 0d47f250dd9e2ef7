import errno
import os
import subprocess
import sys

import pytest

import simgui
from simgui.editing import save_snapshot as still
from simgui.editing.save_snapshot import SaveSnapshot
from simgui.formats import examples, native


@pytest.fixture
def file(tmp_path):
    simgui.load("logic-gates").save(tmp_path / "one.net")
    return tmp_path / "one.net"


@pytest.mark.parametrize(
    ("call", "code", "cause"),
    [("os.fsync", errno.ENOSPC, "disk is full"), ("pathlib.Path.open", errno.EROFS, "folder is read-only")],
)
def test_a_failed_save_leaves_the_old_file_whole_and_says_so(file, monkeypatch, call, code, cause):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    sim, before = simgui.load(file), file.read_bytes()
    sim.add_neuron()
    with monkeypatch.context() as patch, pytest.raises(simgui.SimguiError, match=f"{cause}.*is unchanged"):
        patch.setattr(call, refuse)
        sim.save(file)
    assert file.read_bytes() == before and sim.files.modified and list(file.parent.iterdir()) == [file]


def test_a_kill_during_a_save_leaves_the_old_file_whole(file):
    script = """
import sys, simgui
def pieces():
    yield "format = 1" * 10_000
    print(flush=True)
    input()
simgui.Simulation().files.write(sys.argv[1], pieces())"""
    before = file.read_bytes()
    with subprocess.Popen([sys.executable, "-c", script, file], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline()
        child.kill()
    assert file.read_bytes() == before


def test_a_file_that_someone_else_has_changed_is_replaced_only_when_told(file):
    mine, theirs = simgui.load(file), simgui.load(file)
    theirs.add_neuron("theirs")
    theirs.save(file)
    theirs.save(file)
    with pytest.raises(simgui.SimguiError, match="changed on disk"):
        mine.save(file)
    assert "theirs" in simgui.load(file)
    mine.save(file, overwrite=True)
    assert "theirs" not in simgui.load(file)


def test_a_touched_or_deleted_file_is_no_conflict(file):
    sim = simgui.load(file)
    os.utime(file, (0, 0))
    sim.save(file)
    file.unlink()
    sim.save(file)
    assert file.exists()


def test_a_world_that_was_edited_by_hand_is_not_overwritten(tmp_path):
    sim, file = simgui.load("picnic"), tmp_path / "a.wld"
    sim.world.save(file)
    file.write_text(file.read_text() + "# mine")
    with pytest.raises(simgui.SimguiError, match="changed on disk"):
        sim.world.save(file)


@pytest.mark.parametrize("copied_rows", [0, 50_000])
@pytest.mark.parametrize("name", ["hebbian-associator", "stdp", "learning-a-function"])
def test_a_still_holds_its_moment_while_the_run_goes_on(monkeypatch, name, copied_rows):
    monkeypatch.setattr(still, "_MOST_COPIED_ROWS", copied_rows)
    sim = simgui.load(name)
    sim.run(40)
    then, moment = native.network_text(sim.model), SaveSnapshot(sim.model)
    sim.run(200)
    assert "".join(moment.text()) == then and not moment.spoilt
    sim.neurons[0].label = "new"
    assert moment.spoilt if copied_rows == 0 else "".join(moment.text()) == then


def test_a_still_of_each_example_is_its_file():
    for path in examples.networks().values():
        model = simgui.load(path).model
        assert "".join(SaveSnapshot(model).text()) == native.network_text(model)
