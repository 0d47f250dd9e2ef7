"""A package outside simgui adds kinds, and they get all that built-in ones have."""

import os
import subprocess
import sys

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.editing import paths
from simgui.errors import InvalidValue, SimguiError
from simgui.formats import native
from simgui.spec import param
from tests.formats import mutations
from tests.plugins.conftest import PACKAGE
from tests.simulation.monkey import Monkey


def text(sim):
    return native.network_text(sim.model)


def forget(demo):
    for kind in vars(demo).values():
        del kind.kinds[kind.kind]


def test_an_episode_runs_shows_its_end_and_begins_again(demo):
    sim = simgui.Simulation()
    sim.environment = demo.Corridor(length=3)
    eye = sim.add_neuron("eye", rules.Linear(), sensor=simgui.Sensor(senses="observation"))
    taste = sim.add_neuron("taste", rules.Linear(), sensor=simgui.Sensor(senses="reward"))
    sim.add_neuron("leg", rules.Linear(bias=1), motor=simgui.Motor(direction="action", channel=2))
    seen, tasted = sim.record(eye), sim.record(taste)
    sim.run(8)
    assert seen.values.ravel().tolist() == [0, 1, 2, 3] * 2
    assert tasted.values.ravel().tolist() == [0, 0, 0, 1] * 2
    assert (sim.episode.total, sim.episode.episodes) == (2, 2)
    sim.environment = "smell"
    assert sim.episode.total == 0
    sim.undo()
    assert (sim.environment.length, sim.episode.total) == (3, 2)


def test_a_synapse_model_follows_its_closed_form(demo):
    sim = simgui.Simulation()
    source, target = sim.add_neuron("a", rules.RegularEncoder(bias=0.1)), sim.add_neuron("b", rules.LIF())
    link = sim.connect(source, target, 0.1, synapse=demo.Depressing(recovery=0.1))
    sim.run(3000)
    kept = np.exp(-1)  # between spikes at 10 Hz
    assert link.state["supply"] == pytest.approx((1 - kept) / (1 - kept / 2) / 2)


def test_a_port_that_the_targets_lack_is_refused(sim):
    with pytest.raises(InvalidValue, match="did you mean 'gAdapt'"):
        sim.connect(sim["one"], sim["two"], port="gadpt")
    with pytest.raises(InvalidValue, match="links deliver to 'gAdapt'"):
        sim["cells"].rule = rules.LIF()


@pytest.mark.parametrize("interpreted", [False, True])
def test_its_state_is_saved_rewound_and_reset(sim, tmp_path, interpreted):
    sim.engine.interpreted = interpreted
    sim["cells"].state["theta"] = [1, 1.2, 1.4]
    sim["cells->cells"].state["supply"] = 0.5
    start = text(sim)
    sim.run(70)
    sim.save(tmp_path / "a.net")
    middle = text(sim)
    sim.run(90)
    end, loaded = text(sim), simgui.load(tmp_path / "a.net")
    loaded.run(90)
    assert text(loaded) == end != middle
    sim.rewind(70)
    assert text(sim) == middle
    for each in (sim, loaded):
        each.reset()
        assert each["cells"].state["theta"].tolist() == [1, 1.2, 1.4]
        assert set(each["cells->cells"].state["supply"]) == {0.5} and each["one->two"].state["supply"] == 1
        each.run(160)
        assert text(each).partition("[network]")[2] == end.partition("[network]")[2]
    assert start != end


def test_its_variables_are_recorded_and_plotted(sim, tmp_path):
    wanted = {"cells": "gAdapt", "cells->cells": "supply", "one->two": "supply", "environment": "position"}
    things = {name: paths.resolve(sim, name)[0] for name in wanted}
    traces = {name: paths.record(sim, f"{name}.{variable}") for name, variable in wanted.items()}
    for name, variable in wanted.items():
        sim.plots.add("time-series", things[name], variable=variable, most=100)
    sim.run(50)
    for (name, variable), plot in zip(wanted.items(), sim.plots, strict=True):
        now = np.ravel(things[name].state[variable])
        assert traces[name].values[-1].tolist() == now.tolist() == plot.numbers().values[-1, -len(now) :].tolist()
        assert np.ptp(traces[name].values) > 0
    sim.save(tmp_path / "a.net")
    assert [plot.variable for plot in simgui.load(tmp_path / "a.net").plots] == list(wanted.values())


def test_it_is_found_by_its_entry_point_and_swept_by_the_command(sim, tmp_path):
    sim.save(tmp_path / "a.net")
    options = ["--vary", "environment.length=1,4", "--vary", "cells.theta=1,3", "--steps", "200", "--seeds", "1"]
    options += ["--measure", "reward", "--measure", "final:cells.theta", "--csv", "-", "--workers", "1"]
    command = [sys.executable, "-m", "simgui", "sweep", tmp_path / "a.net", *options]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(PACKAGE)}, capture_output=True, text=True)
    rows = [line.split(",") for line in done.stdout.splitlines()[1:]]
    # The world moves every 20 steps, and an episode takes one move more than its length.
    assert [float(row[3]) for row in rows] == [5, 5, 2, 2], done.stderr
    assert rows[0][4] != rows[1][4]


def test_without_the_plugin_a_file_opens_says_so_and_loses_nothing(sim, demo, tmp_path):
    sim.plots.add("time-series", sim["cells"], variable="theta")
    sim.run(70)
    sim.save(tmp_path / "a.net")
    forget(demo)
    opened = simgui.load(tmp_path / "a.net")
    assert "The kind 'corridor' needs the plug-in 'demo_corridor'" in " ".join(opened.files.report)
    with pytest.raises(SimguiError, match="needs the plug-in 'demo_neuron'"):
        opened.step()
    with pytest.raises(InvalidValue, match="without the plug-in"):
        opened["one"].set(**{"rule.drive": 1})
    opened["leg"].label = "edited"
    opened.save(tmp_path / "b.net")
    for kind in vars(demo).values():
        kind.kinds[kind.kind] = kind
    again = simgui.load(tmp_path / "b.net")
    sim["leg"].label = "edited"
    for each in (sim, again):
        each.run(50)
    assert text(again) == text(sim)


def test_two_modules_cannot_take_one_kind(demo):
    with pytest.raises(InvalidValue, match=r"'burster' belongs to demo_neuron\.Burster"):

        class Rival(rules.SpikingRule):
            kind = "burster"


def test_a_rule_from_a_script_gets_dt_has_no_bounds_and_is_swept():
    class Integrator(rules.RateRule):
        kind = "integrator"
        gain: float = param(1.0, "Multiplies the input.")

        @staticmethod
        def activate(activation, net, p):
            return activation + p.gain * net * p.dt

    sim = simgui.Simulation(dt=0.01)
    sim.add_neuron("a", Integrator(bias=1))
    results = simgui.sweep(sim, {"a.rule.gain": [2, 50]}, "final:a", steps=100, seeds=1, workers=1)
    assert results["final:a"] == pytest.approx([2, 50]), results.problems


def test_a_mistake_in_a_rule_takes_a_few_lines():
    class Faulty(rules.RateRule):
        kind = "faulty"

        @staticmethod
        def activate(activation, net, p):
            return p.gian * net

    sim = simgui.Simulation()
    sim.add_neuron("a", Faulty())
    with pytest.raises(SimguiError, match="no setting or constant 'gian'") as caught:
        sim.step()
    assert "return p.gian * net" in str(caught.value) and str(caught.value).count("\n") < 4


@pytest.mark.filterwarnings("ignore::simgui.Caution")
def test_random_use_and_damaged_files_break_nothing(sim, tmp_path):
    sim.save(sample := tmp_path / "plugged.net")
    (folder := tmp_path / "damaged").mkdir()
    assert 0 < sum(mutations.try_one(sample, seed, folder) for seed in range(20)) < 20
    monkey = Monkey(1, tmp_path, interpreted=True)
    monkey.sim.environment = sim.environment
    monkey.sim.paste(sim.copy([sim.neurons, sim.groups]))
    monkey.play(60)
    assert monkey.steps
    monkey.undo_all_and_redo_all()


def test_a_whole_number_that_no_kernel_can_hold_is_refused_by_name():
    class Counting(rules.Linear):
        kind = "counting"
        count: int = param(1, "Has no bounds.")

    sim = simgui.Simulation()
    sim.add_neuron("a", Counting(count=2**63))
    with pytest.raises(InvalidValue, match="count: is too large"):
        sim.step()
