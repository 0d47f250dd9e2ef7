import json
import warnings

import pytest

import simgui
from simgui import rules


@pytest.fixture
def sim():
    sim = simgui.Simulation(dt=0.01)
    sim.add_population("cells", 5, rules.RegularEncoder(f_max=500))
    sim.save("fast.net")
    return sim


def test_cautions_follow_edits_and_undo(sim):
    (caution,) = sim.cautions
    assert caution.startswith("cells, rule.f_max: ") and "100 Hz" in caution
    sim["cells"].name = "others"
    assert sim.cautions[0].startswith("others")
    sim.dt = 0.001
    assert sim.cautions == []
    sim.undo()
    assert len(sim.cautions) == 1


def test_a_run_raises_each_once(sim):
    with warnings.catch_warnings(record=True, action="always", category=simgui.Caution) as caught:
        sim.run(2)
        sim.add_neuron()
        sim.run(2)
    assert [(str(each.message), each.filename) for each in caught] == [(sim.cautions[0], __file__)]


@pytest.mark.parametrize(
    "line",
    [
        "info fast.net",
        "run fast.net --steps 2",
        "run fast.net pair.net --steps 2 --workers 1",
        "sweep fast.net --steps 2 --seeds 2 --workers 1",
    ],
)
def test_commands_tell_each_once(sim, command, line):
    result = command(line)
    assert result.status == 0 and result.err.count(sim.cautions[0]) == 1 and "100 Hz" not in result.out


def test_info_lists_them(sim, command):
    assert json.loads(command("info fast.net --json").out)["cautions"] == sim.cautions


def test_a_sweep_raises_those_of_its_varied_settings(sim):
    sim.dt = 0.001
    with pytest.warns(simgui.Caution, match="200 Hz"):
        results = simgui.sweep(sim, {"dt": [0.001, 0.005]}, "rate:cells", steps=2, seeds=1, workers=1)
    assert len(results.cautions) == 1
    results.keep_in(sim)
    sim.save("swept.net")
    assert type(results).kept_in(simgui.load("swept.net")).cautions == results.cautions
