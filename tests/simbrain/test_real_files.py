"""Simbrain's own files, where they are at hand."""

import csv
import itertools

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import simgui


@pytest.fixture
def classic(simbrain_files):
    return lambda name: simgui.load(simbrain_files / "classic/simulations/networks" / name)


@pytest.fixture
def manifest(simbrain_files):
    with (simbrain_files / "manifest.tsv").open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def is_classic_network(entry):
    return entry["file"].startswith("classic/") and entry["file"].endswith(".net")


def test_every_network_has_its_counts_and_layout_and_carries_on_after_saving(simbrain_files, manifest, tmp_path):
    entries = list(filter(is_classic_network, manifest))
    assert len(entries) >= 19
    for entry in entries:
        path = simbrain_files / entry["file"]
        sim = simgui.load(path)
        assert (len(sim.neurons), len(sim.links)) == (int(entry["neurons"]), int(entry["links"])), path

        rows = csv.reader(path.read_text().splitlines())
        given = pdist(np.array([row[1:3] for row in rows if len(row) == 16], float))
        gaps = pdist(sim.neurons.positions)
        assert gaps == pytest.approx(given * gaps.max() / given.max(), abs=0.05), path
        assert gaps.min() > 34, path

        sim.world.open(simbrain_files / "typed/three-objects.wld")
        sim.run(10)
        sim.save(tmp_path / "copy.net")
        copy = simgui.load(tmp_path / "copy.net")
        sim.run(20)
        copy.run(20)
        assert np.array_equal(copy.neurons.activation, sim.neurons.activation), path
        assert np.array_equal(copy.links.weight, sim.links.weight), path
        assert copy.notes == sim.notes


@pytest.mark.parametrize(
    ("name", "inputs", "output", "table"),
    [
        ("logic_gates/and.net", ["n3", "n4"], "n0", [0, 0, 0, 1]),
        ("logic_gates/xor.net", ["n3", "n4"], "n0", [0, 1, 1, 0]),
        ("logic_gates/not.net", ["n0"], "n1", [1, 0]),
        ("bp/xor.net", ["n2", "n3"], "n8", [0.007, 0.993, 0.995, 0.007]),
    ],
)
def test_truth_tables(classic, name, inputs, output, table):
    sim, answers = classic(name), []
    for levels in itertools.product((0, 1), repeat=len(inputs)):
        for neuron, level in zip(inputs, levels, strict=True):
            sim[neuron].activation = level
        sim.run(5)
        answers.append(sim[output].activation)
    assert answers == pytest.approx(table, abs=0.0005)


def test_third_pulse_fires_every_third_step_while_its_switch_is_on(classic):
    sim = classic("braitenberg/ThirdPulse.net")
    trace = sim.record("n7")
    sim.run(40)
    pulses = np.flatnonzero(trace.values[:, 0])
    assert len(pulses) >= 10
    assert set(np.diff(pulses)) == {3}
    sim["n6"].activation = 0
    sim.run(20)
    assert not trace.values[-10:].any()


def test_both_rings_circulate(classic):
    sim = classic("ring/2Rings.net")
    rings = [sim.record(sim.neurons[:11]), sim.record(sim.neurons[11:])]
    sim.run(33)
    for ring in rings:
        assert (ring.values.sum(axis=1) == 1).all()
        assert (ring.values.sum(axis=0) == 3).all()


def test_roles(classic):
    sim = classic("whisker2.net")
    assert [sim[name].sensor.site for name in ("n0", "n2")] == ["right whisker", "left whisker"]
    assert [sim[name].motor.direction for name in ("n1", "n3", "n8")] == ["left", "right", "forward"]
    sim = classic("feedforward/FF-4-3-4H.net")
    assert [sensor.channel for sensor in sim.neurons.sensor if sensor] == [2, 1, 4, 3]
    assert [motor.direction for motor in sim.neurons.motor if motor] == ["north", "south", "east", "west"]
