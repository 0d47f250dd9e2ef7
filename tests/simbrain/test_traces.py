"""The files of Simbrain 2 and 3, and what Simbrain 3 itself made of them, where they are at hand."""

import csv

import numpy as np
import pytest

import simgui
from simgui.errors import FileError
from simgui.formats.native import network_text

SPIKING = ("stdp", "spkExamples", "spikingNeuronTwoInputs")
CONTEXT_LINKS = {"v3/srn_temporalXOR.zip": 4}


def test_every_file_has_its_counts_and_carries_on_after_saving(simbrain_files, tmp_path):
    with (simbrain_files / "manifest.tsv").open() as stream:
        entries = [entry for entry in csv.DictReader(stream, delimiter="\t") if not entry["file"].endswith(".csv")]
    entries = [e for e in entries if not e["file"].startswith(("v4/", "classic/simulations/networks/"))]
    assert len(entries) > 70
    for entry in entries:
        name = entry["file"]
        sim = simgui.load(simbrain_files / name)
        if entry["neurons"] and not name.endswith(".sim"):
            named = np.count_nonzero(sim.model.neurons["name"])
            assert (named, len(sim.links) - CONTEXT_LINKS.get(name, 0)) == (
                int(entry["neurons"]),
                int(entry["links"]),
            ), name
        if things := int(entry["entities"]):
            assert len(sim.world.objects) + len(sim.world.creatures) * (not name.startswith("classic")) == things, name
        sim.run(5)
        sim.save(tmp_path / "copy.net")
        copy = simgui.load(tmp_path / "copy.net")
        sim.run(10)
        copy.run(10)
        assert network_text(copy.model) == network_text(sim.model), name


@pytest.mark.parametrize(("name", "table"), [("and", [0, 0, 0, 1]), ("xor", [0, 1, 1, 0])])
def test_version_2s_gates(simbrain_files, name, table):
    sim = simgui.load(simbrain_files / f"v2/simulations/networks/logic_gates/{name}.net")
    inputs = [neuron for neuron in sim.neurons if neuron.clamped]
    (output,) = sim.neurons[~np.isin(sim.neurons.ids, sim.model.links["source"])]
    for row, expected in enumerate(table):
        inputs[0].activation, inputs[1].activation = divmod(row, 2)
        sim.run(3)
        assert output.activation == expected


def test_version_4_is_refused(simbrain_files):
    with pytest.raises(FileError, match="not a supported kind of file: it is from Simbrain 4"):
        simgui.load(simbrain_files / "v4/hebbFF.zip")


def replay(path):
    """What each column holds, Simbrain's values and ours."""
    headings, *rows = csv.reader(path.read_text().splitlines())
    theirs, sim = np.array(rows, float)[:, 1:], simgui.load(path.with_name(path.name.split(".")[0] + ".zip"))
    columns = []
    for heading in headings[1:]:
        name, field = heading.rsplit(".", 1) if heading.endswith((".x", ".y", ".heading")) else (heading, "activation")
        columns.append((sim[name if name in sim else name.rpartition("/")[2]], field))
    if path.name.endswith(".kick.csv"):
        sim.mode = "none"
        sim.projections.delete()
        for (thing, field), value in zip(columns, theirs[0], strict=True):
            if field == "activation":
                thing.activation = value
    ours = []
    for _ in theirs:
        ours.append([getattr(thing, field) for thing, field in columns])
        sim.run(1)
    return np.array([field for _, field in columns]), theirs, np.array(ours)


def test_every_trace_of_graded_neurons_matches(simbrain_files):
    paths = [path for path in sorted(simbrain_files.glob("v3/*.csv")) if not path.name.startswith(SPIKING)]
    assert len(paths) >= 29
    for path in paths:
        fields, theirs, ours = replay(path)
        closed = "x" in fields and path.name.endswith(".trace.csv")
        assert np.abs(ours - theirs)[:, fields == "activation"].max() < (1e-3 if closed else 1e-5), path.name
        assert np.abs((ours - ours[0]) - (theirs - theirs[0]))[:, fields != "activation"].max(initial=0) < 0.1, (
            path.name
        )


@pytest.mark.parametrize(("name", "cells"), [("stdp", (1, 2)), ("spkExamples", (3, 5, 7, 9))])
def test_voltages_are_simbrains(simbrain_files, name, cells):
    sim = simgui.load(simbrain_files / f"v3/{name}.zip")
    traces = {cell: sim.record(f"Neuron_{cell}", "voltage") for cell in cells}
    sim.run(20)
    with (simbrain_files / f"v3/{name}.trace.csv").open() as stream:
        rows = list(csv.DictReader(stream))[1:]
    for cell, trace in traces.items():
        assert trace.values[:, 0] == pytest.approx([float(row[f"Network1/Neuron_{cell}"]) for row in rows], abs=1e-9)


def test_excitation_makes_the_spiking_neuron_fire_and_inhibition_stops_it(simbrain_files):
    sim = simgui.load(simbrain_files / "v3/spikingNeuronTwoInputs.zip")
    spikes = sim.record("Neuron_105", "spikes")
    sim["Neuron_1"].activation = 2
    sim.run(2000)
    assert (fired := len(spikes.times)) > 10
    sim["Neuron_2"].activation = 2
    sim.run(2000)
    assert len(spikes.times) <= fired + 1


@pytest.mark.parametrize(("first", "least", "most"), [(0, 95, 100), (1, 0, 1)])
def test_the_order_of_the_spikes_decides_whether_the_link_grows(simbrain_files, first, least, most):
    sim = simgui.load(simbrain_files / "v3/stdp.zip")
    table = sim["DataWorld1"]
    table.role = table.role.replace(values=[(row[first], row[1 - first]) for row in table.role.values])
    sim.run(8000)
    weight = sim.record(sim["Neuron_1->Neuron_2"])
    sim.run(2000)
    assert least <= weight.values.min() <= weight.values.max() <= most
