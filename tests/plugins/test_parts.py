"""A plug-in adds tables, sections and fields by the route that the smell world and the ensembles take."""

import copy
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

import simgui
from simgui.editing import paths
from simgui.editing.handles import add_row
from simgui.editing.save_snapshot import SaveSnapshot
from simgui.errors import InvalidValue
from simgui.formats import native
from simgui.model.parts import Part
from simgui.model.sections import Section
from simgui.spec import register
from tests.plugins.conftest import PACKAGE


def text(sim):
    return native.network_text(sim.model)


@pytest.fixture
def plugin(monkeypatch):
    simgui.Simulation()
    monkeypatch.syspath_prepend(PACKAGE)
    declare(module := import_module("demo_lamps"))
    return module


def declare(plugin):
    Part.known |= {part.name: part for part in (plugin.LAMPS, plugin.LIGHTING, plugin.TINTS)}
    register(plugin.Room.kinds, "room", plugin.Room)


def forget(plugin):
    del Part.known["lamps"], Part.known["lighting"], Part.known["tints"], plugin.Room.kinds["room"]


@pytest.fixture
def sim(plugin):
    sim = simgui.Simulation()
    sim.environment = "room"
    add_row(sim, plugin.LAMPS, name="desk", brightness=8.0)
    paths.assign(sim, "lighting.kept", 0.25)
    sim.add_neuron("a", tint="red")
    return sim


def test_a_table_is_run_recorded_plotted_rewound_reset_and_undone(sim):
    trace, plot = sim.record("desk"), sim.plots.add("time-series", sim["desk"])
    sim.run(1)
    paths.assign(sim, "lighting.kept", 0.5)
    sim.run(2)
    assert trace.values.ravel().tolist() == [2, 1, 0.5] == plot.numbers().values[-3:, -1].tolist()
    sim.rewind(0)
    assert (sim["desk"].brightness, paths.read(sim, "lighting.kept")) == (8, 0.25)
    sim.run(3)
    assert sim.episode.total == 3.5
    sim.reset()
    assert sim["desk"].brightness == 8
    sim["desk"].delete()
    assert "desk" not in sim and sim.undo() and "desk" in sim


_SWEEP = """
sim = simgui.Simulation()
sim.environment = "room"
simgui.editing.handles.add_row(sim, LAMPS, name="desk")
varied = {"lighting.kept": [0.5, 1], "desk.brightness": [4, 8]}
results = simgui.sweep(sim, varied, "final:desk.brightness", steps=2, seeds=1, workers=1)
print(results["final:desk.brightness"].tolist(), results.problems)
"""


def test_rows_and_settings_that_a_script_declares_are_swept(tmp_path):
    (script := tmp_path / "script.py").write_text((PACKAGE / "demo_lamps.py").read_text() + "import simgui" + _SWEEP)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.stdout == "[1.0, 2.0, 4.0, 8.0] {}\n", done.stderr


def test_all_three_are_saved_and_copied(sim, tmp_path):
    sim.run(1)
    sim.save(tmp_path / "a.net")
    for twin in (simgui.load(tmp_path / "a.net"), copy.deepcopy(sim), pickle.loads(pickle.dumps(sim))):
        assert (twin["desk"].brightness, paths.read(twin, "lighting.kept"), twin["a"].tint) == (2, 0.25, "red")
    assert "".join(SaveSnapshot(sim.model).text()) == text(sim)
    assert sim.paste(sim.copy(sim["a"]))[0].tint == "red"
    assert list(sim["a"].schema.model_fields)[:3] == ["name", "label", "tint"]


def test_what_is_in_the_world_goes_with_the_world(sim, tmp_path):
    sim.world.save(tmp_path / "a.wld")
    other = simgui.Simulation()
    other.world.open(tmp_path / "a.wld")
    other.run(1)
    assert other["desk"].brightness == 2
    other.world.open("picnic")
    assert "desk" not in other and paths.read(other, "lighting.kept") == 0.5


def test_without_the_plugin_a_file_opens_says_so_and_loses_nothing(sim, plugin, tmp_path):
    sim.save(tmp_path / "a.net")
    sim.world.save(tmp_path / "a.wld")
    forget(plugin)
    opened, other = simgui.load(tmp_path / "a.net"), simgui.Simulation()
    for name in ("lamps", "lighting", "tints"):
        assert f"'{name}' needs the plug-in 'demo_lamps'" in " ".join(opened.files.report)
    opened.add_neuron("b")
    other.paste(opened.copy(opened["a"]))
    other.world.open(tmp_path / "a.wld")
    saved = "".join(SaveSnapshot(opened.model).text()), text(other)
    declare(plugin)
    sim.add_neuron("b")
    assert native.network_text(native.parse(saved[0]).model) == text(sim)
    assert native.parse(saved[1]).model[plugin.LAMPS]["brightness"].tolist() == [8]


def test_a_name_cannot_be_taken_twice_or_from_the_core(plugin):
    for name, owner in (("lighting", "demo_lamps"), ("creatures", "simgui"), ("neurons", "simgui itself")):
        with pytest.raises(InvalidValue, match=f"'{name}' belongs to {owner}"):
            Section(name, plugin.Lighting())


def test_no_attribute_of_a_model_can_be_hidden_by_a_part(plugin):
    model = simgui.Simulation().model
    for name in set(dir(model)) - {*model.parts, "__slotnames__"}:  # pickling adds that one
        with pytest.raises(InvalidValue, match="belongs to simgui itself"):
            Section(name, plugin.Lighting())


def test_a_part_that_comes_too_late_says_so(plugin):
    sim = simgui.Simulation()
    with pytest.raises(InvalidValue, match="declared after this simulation was made"):
        sim.model[Section("late", plugin.Lighting())]
    assert "late" not in text(sim)
