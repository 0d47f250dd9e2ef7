"""No output replaces a file of another kind, and that is known before the work starts."""

import os
from pathlib import Path

import pytest

import simgui
from simgui.errors import FileError
from simgui.experiments import results
from simgui.formats.sheets import write_sheet


@pytest.fixture(autouse=True)
def others(folder):
    sim = simgui.load("pair.net")
    sim.save("h1.net")
    sim.save("network.bak")
    sim.world.save("room.wld")
    Path("points.csv").write_text("x,y\n1,2\n3,4\n")
    Path("script.py").write_text("import os, sys\nprint(1)\n")
    Path("plot.png").write_bytes(b"\x89PNG\r\n\x1a\n\0")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    yield
    assert {file: file.read_bytes() for file in before} == before and not list(folder.glob(".simgui-*"))


@pytest.mark.parametrize(
    "line",
    [
        *(f"run pair.net --steps 1e12 --csv {name}" for name in ("h1.net", "old.net", "network.bak", "script.py")),
        "run --steps 1e12 --csv h1.net pair.net runaway.net",
        "run pair.net --steps 1e12 --spikes plot.png",
        "run pair.net --steps 1e12 --save room.wld",
        "sweep pair.net --steps 1e12 --csv room.wld",
        "sweep pair.net --steps 1e12 --save points.csv",
        "train xor --save points.csv",
        "project points.csv --csv h1.net",
    ],
)
def test_commands_refuse_at_once(command, line):
    result = command(line)
    assert result.status == 1 and "may not replace" in result.err


def test_python_refuses_too(monkeypatch):
    sim = simgui.load("pair.net")
    monkeypatch.setattr(results, "outcomes", None)
    for write in (
        lambda: sim.save("room.wld"),
        lambda: sim.save("points.csv", overwrite=True),
        lambda: sim.world.save("h1.net"),
        lambda: write_sheet("h1.net", ["a"], sim.neurons.activation[:, None]),
        lambda: simgui.sweep(sim, csv="h1.net"),
    ):
        with pytest.raises(FileError, match="may not replace"):
            write()


@pytest.mark.parametrize("option", ["--csv out.csv", "--csv out.log", "--save out", "--save cut.net"])
def test_an_output_replaces_its_own_kind(command, option):
    Path("cut.net").write_text("format = 1\n[run")
    assert [command(f"run pair.net --steps {steps} {option}").status for steps in (1, 2)] == [0, 0]


def test_a_read_only_output_is_refused_before_the_run(command, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert "read-only" in command("run pair.net --steps 1e12 --save h1.net").err
