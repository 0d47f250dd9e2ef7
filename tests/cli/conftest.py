from types import SimpleNamespace

import pytest

import simgui
from simgui import rules
from simgui.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder. In pair.net, b takes half of the clamped a; in runaway.net, a grows without bound."""
    monkeypatch.chdir(tmp_path)
    sim = simgui.Simulation()
    a = sim.add_neuron("a", rules.Linear(), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear()), weight=0.5)
    sim.notes = ["A pair."]
    sim.save("pair.net")
    a.clamped = False
    sim.connect(a, a, weight=1e100)
    sim.save("runaway.net")
    (tmp_path / "old.net").write_text("n0,5,5,1,false,Random,None,0,-9,9,1,0,0,0.1,0,0\n")
    (tmp_path / "old.wld").write_text("Gouda&100&120&|7\n")
    return tmp_path


@pytest.fixture
def command(capsys):
    def run(line):
        with pytest.raises(SystemExit) as exit_:
            main(line.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=exit_.value.code, out=out, err=err, lines=out.splitlines())

    return run
