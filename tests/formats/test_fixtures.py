"""Files as the first release saved them. They must always open and run to these values, so never make them again."""

import re

import pytest

import simgui
from simgui.experiments import Results
from simgui.formats.sheets import read_sheet
from simgui.training_data.parts import TRAINED
from tests.formats.mutations import FIXTURES


def opened(name):
    sim = simgui.load(FIXTURES / name)
    sim.engine.interpreted = True
    return sim


def test_a_network_with_every_section():
    sim = opened("everything.net")
    assert (sim.steps, sim.speed, sim.preferences.increment, len(sim.notes)) == (130, 100, 0.2, 2)
    assert (sim["nose"].label, sim.texts[0].text) == ('Smells "cheese" — é', "A note\non two lines")
    assert [plot.spec.kind for plot in sim.plots] == ["time-series", "raster", "decoded", "matrix", "xy", "bars"]
    assert (sim.training.table.labels, sim.sweep.parameters[0].path) == (("a", "b", "a"), "nose->go")
    assert (sim.gauge.datapoints, sim.gauge.regions["start"].tolist()) == (6, [0, 1])
    spikes = sim.record("cells", "spikes")
    sim.run(70)
    assert (spikes.counts.tolist(), sim.gauge.datapoints, sim.world.objects[0].bites_taken) == ([3, 0, 3, 3, 3], 10, 10)
    levels = sim["go"].activation, sim["spike"].voltage, sim["cat"].y, *sim["out"].value, *sim["choice"].activation
    # The first release gave the voltage as -59.523749, by Euler's method alone.
    assert levels == pytest.approx((0.77578320, -59.411160, 23.377811, -0.72212183, 0.47407494, 0.52592506))
    # The first release gave the second 2.251527, since it timed these delayed spikes when they left.
    assert (sim["nose->go"].weight, sim["cells->cells"].weight.sum()) == pytest.approx((0.9453129, 2.0147222))


def test_a_network_with_what_training_and_a_sweep_found():
    sim = opened("findings.net")
    trained, results = sim.model[TRAINED], Results.kept_in(sim)
    assert (trained.steps, trained.score.accuracy, sim.model.world_notes) == (10, 0.5, ("A world's own note.",))
    assert trained.curve[-1, 1] == pytest.approx(0.7055000)
    assert results["final:h1"] == pytest.approx([0.46268468, 0.70066377])
    assert results.simulation(1)["a->h1"].weight == 1


def test_the_unnamed_second_variable_gets_its_name():
    text = (FIXTURES / "everything.net").read_text("utf-8")
    memory = float(re.search(r'name = "spike".*state_memory = ([-\d.e]+)', text)[1])
    assert opened("everything.net")["spike"].state["u"] == pytest.approx(0.2 * -65 + memory)


def test_a_packed_network():
    sim = opened("packed.net")
    sim.run(5)
    assert sim.neurons.activation == pytest.approx([0.06985642, -0.18136644, 0.38523561, 0.45062812])
    assert sim.links.weight.sum() == pytest.approx(-1.0097432)


def test_a_world():
    sim = opened("everything.wld")
    sim.run(4)
    world, (cheese, fish) = sim.world, sim.world.objects
    assert (world.edges, world.creatures.name.tolist(), len(world.walls)) == ("wrap", ["creature", "cat"], 1)
    assert (cheese.bites_taken, fish.x, fish.y) == pytest.approx((10, 90 + 10 * 3**0.5, 290))


def test_a_table():
    sheet = read_sheet(FIXTURES / "patterns.csv")
    assert (sheet.names, sheet.labels) == (["a", "b, c", "12"], ["first", "=second", "third"])
    assert sheet.values.tolist() == [[0, 0.5, -1], [1e-7, 2, 3], [4, 5, 6.25]]


@pytest.mark.parametrize(
    ("name", "activations", "objects"),
    [
        ("classic.net", [0, 2], 0),
        ("classic.wld", [], 2),
        ("classic.sim", [2, 2], 2),
        ("network2.xml", [0.2, 0, 2, 0, 1, 0], 0),
        ("world2.xml", [], 1),
        ("network3.xml", [1, 0, 1, 0.130545, 0.198605], 0),
        ("workspace.zip", [0.514999, 0.5], 1),
    ],
)
def test_our_own_files_in_simbrains_formats(name, activations, objects):
    sim = opened(f"simbrain/{name}")
    sim.run(5)
    assert (sim.neurons.activation, len(sim.world.objects)) == (pytest.approx(activations, abs=1e-6), objects)
