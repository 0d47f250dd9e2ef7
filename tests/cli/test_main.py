import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import simgui
from simgui.formats import examples
from simgui.formats.sheets import read_sheet

ENDLESS = [sys.executable, "-m", "simgui", "run", "pair.net", "--steps", "1000000000000", "--csv", "-"]


def test_version_and_help(command):
    assert command("--version").out.startswith("simgui 0.")
    assert all(name in command("--help").out for name in ("examples", "info", "run", "project", "render"))
    assert "--steps" in command("run --help").out


def test_files_go_to_the_window(command, monkeypatch):
    opened = []
    monkeypatch.setitem(sys.modules, "simgui.gui.app", SimpleNamespace(launch=lambda files: opened.append(files) or 3))
    assert [command(line).status for line in ("", "pair.net old.wld")] == [3, 3]
    assert opened == [[], ["pair.net", "old.wld"]]


def test_examples_are_listed_by_the_names_that_open_them(command):
    names = [line.split()[0] for line in command("examples").lines]
    assert names == [*examples.networks(), *examples.worlds()]
    assert "first-steps" in names
    assert all(command(f"info {name}").status == 0 for name in names)


def test_info(command):
    facts = json.loads(command("info pair.net --json").out)
    assert [facts[key] for key in ("neurons", "links", "objects", "notes")] == [2, 1, 0, ["A pair."]]
    assert json.loads(command("info old.wld --json").out)["objects"] == 1
    assert "Random neurons" in command("info old.net").out


def test_text_from_a_file_cannot_steer_the_terminal(command):
    sim = simgui.Simulation()
    sim.notes = ["\x1b[2Jgone"]
    sim.save("loud.net")
    assert command("info loud.net").lines[-1] == "?[2Jgone"


def test_project_keeps_the_distances_of_a_flat_figure(command, folder):
    (folder / "points.csv").write_text("a;b;c;kind\n0;0;0,5;p\n3;0;0,5;q\n0;4;0,5;=r\n")
    assert command("project points.csv --csv flat.csv").out.startswith("3 points, 3 dimensions, stress ")
    sheet = read_sheet("flat.csv")
    assert (sheet.names, sheet.labels) == (["x", "y"], ["p", "q", "=r"])
    assert np.allclose(pdist(sheet.values), [3, 4, 5], atol=1e-4)
    assert command("project points.csv --csv -").out == (folder / "flat.csv").read_text()


def test_render_needs_no_display(folder):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    for arguments in (["pair.net", "out.png"], ["old.wld", "out.svg"]):
        subprocess.run([sys.executable, "-m", "simgui", "render", *arguments], env=bare, check=True)
    assert (folder / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (folder / "out.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("exmaples", "did you mean 'examples'"),
        ("--stpes", "unrecognized"),
        ("info", "FILE"),
        ("info missing.net", "no such file"),
        ("info .", "cannot be read"),
        ("run pair.net", "--steps --seconds"),
        ("run pair.net --steps 1 --seconds 1", "not allowed"),
        ("run pair.net --steps many", "'many'"),
        ("run pair.net --steps -1", "from 0"),
        ("run pair.net --seconds nan", "seconds"),
        ("run pair.net --steps 1 --seed -1", "seed"),
        ("run pair.net --steps 1 --set a", "NAME=VALUE"),
        ("run pair.net --steps 1 --set a-", "in quotes"),
        ("run pair.net --steps 1 --set a=high", "'high'"),
        ("run pair.net --steps 1 --record z", "nothing is named 'z'"),
        ("run pair.net --steps 1 --world old.net", "no world"),
        ("run pair.net --steps 1 --csv pair.net", "already uses"),
        ("run pair.net --steps 1 --csv out --save out", "already uses"),
        ("run pair.net --steps 1 --save nowhere/out.net", "folder does not exist"),
        ("run pair.net --steps 1 --csv .", "is a folder"),
        ("run old.net --steps 1 --save old.net", "already uses"),
        ("train old.net --save old.net", "already uses"),
        ("sweep old.wld --save old.wld", "already uses"),
        ("sweep pair.net --save -", "needs the name of a file"),
        ("project old.wld --csv old.wld", "already uses"),
        ("render pair.net out.jpg", ".png or .svg"),
        ("render pair.net out.png --panel moon", "moon"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(command, folder, line, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = command(line)
    assert result.status in (1, 2)
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert message in result.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_closed_pipe_ends_the_run_quietly():
    with subprocess.Popen(ENDLESS, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"step,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_is_one_line():
    def as_at_a_terminal():  # a background job inherits an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(ENDLESS, preexec_fn=as_at_a_terminal, **pipes) as process:
        process.stdout.read(100_000)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"simgui: interrupted\n", 130)


def test_info_loads_neither_qt_nor_the_compiler():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "simgui", "info", "pair.net"], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert not any(name in result.stderr for name in ("PySide6", "numba", "scipy", "rich"))


@pytest.mark.parametrize(("name", "neurons"), [("decision-task", 67), ("addition", 300)])
def test_the_command_line_and_python_count_alike(command, name, neurons):
    sim, facts = simgui.load(name), json.loads(command(f"info {name} --json").out)
    assert facts["neurons"] == sim.neuron_count == len(sim.neurons) == neurons
    inner = sum(each.size for each in sim.projections if each.source.role.size_in(1))
    assert facts["links"] == sim.link_count == inner < sum(each.size for each in sim.projections)
    assert f"Ran {neurons} neurons and {inner:,} links" in command(f"run {name} --steps 0").out


def test_another_spelling_of_a_file_is_protected_too(command, folder):
    """A second link stands in for a disk that ignores letter case."""
    (folder / "same").hardlink_to(folder / "old.net")
    assert "already uses" in command("run old.net --steps 1 --csv same").err
    with pytest.raises(simgui.SimguiError, match="was imported"):
        simgui.load("old.net").save("same")
