"""Corners of Simbrain's behaviour: an import either matches them or names them in its report."""

import base64
import csv
import struct

import numpy as np
import pytest

import simgui
from simgui import rules


def version2(tmp_path, content):
    types = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
    (tmp_path / "a.net").write_text(f"<network-panel {types}><network>{content}</network></network-panel>")
    return simgui.load(tmp_path / "a.net")


def report(sim):
    return " ".join(sim.files.report)


@pytest.mark.parametrize(("level", "weight"), [(0, 0.5), (1, 0.55)])
def test_version_2s_competitive_group_learns_only_with_input(tmp_path, level, weight):
    sim = version2(
        tmp_path,
        f"""<neuron id="a" xsi:type="clamped-neuron" activation="{level}"/><synapse src="a" tar="b" strength="0.5"
        xsi:type="clamped-synapse"/>
        <sub-net xsi:type="competitive"><neuron id="b" xsi:type="linear-neuron"/></sub-net>""",
    )
    sim.run(1)
    assert (sim["b"].activation, sim.links[0].weight) == pytest.approx((level, weight))


@pytest.mark.parametrize(
    ("attributes", "rate", "reported"),
    [
        ('xsi:type="hebbian"', 1, False),
        ('xsi:type="hebbian" momentum="0.2"', 1, True),
        ('xsi:type="hebbian" learningRate="0.2"', 0.2, False),
        ('xsi:type="oja-synapse"', 0.1, False),
        ('xsi:type="standard-synapse" rule="Hebbian" momentum="0.2"', 0.2, False),
    ],
)
def test_version_2s_learning_rates(tmp_path, attributes, rate, reported):
    sim = version2(tmp_path, f'<neuron id="a" xsi:type="clamped-neuron"/><synapse src="a" tar="a" {attributes}/>')
    assert (sim.links[0].learning.rate, "momentum" in report(sim)) == (rate, reported)


@pytest.mark.parametrize(("kind", "expected"), [("running-average", [2.4, 2.88]), ("trace", [3, 3])])
def test_version_2s_neurons_with_a_memory(tmp_path, kind, expected):
    sim = version2(
        tmp_path,
        f"""<neuron id="a" xsi:type="clamped-neuron" activation="1"/>
        <neuron id="b" xsi:type="{kind}-neuron" upperBound="5" rateConstant="0.8"/>
        <synapse src="a" tar="b" strength="3" xsi:type="clamped-synapse"/>""",
    )
    trace = sim.record("b")
    sim.run(2)
    assert trace.values[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("polarity", "start", "post", "end"),
    [("EXCITATORY", 1, -1, 0), ("EXCITATORY", 1, 1, 10), ("INHIBITORY", -1, 1, 0), ("BOTH", 1, -1, -10)],
)
def test_learning_respects_the_sources_polarity(v3, polarity, start, post, end):
    a, b = v3.neuron("a", activation=1, clamped=True, polarity=polarity), v3.neuron("b", activation=post, clamped=True)
    sim = simgui.load(v3.file(v3.network([a, b], [v3.synapse(1, 2, start, "HebbianRule")])))
    sim.run(20)
    assert sim.links[0].weight == end


def test_packed_links_follow_each_sources_polarity(v3):
    cells = [v3.neuron(name, activation=1, clamped=True, polarity=name) for name in ("EXCITATORY", "BOTH")]
    groups = v3.group("In", *cells), v3.group("Out", v3.neuron("c", activation=-1, clamped=True))
    ends = (f'<{end}NeuronGroup reference="../../NeuronGroup[{n}]"/>' for n, end in enumerate(("source", "target"), 1))
    prototype = v3.element("excitatoryPrototype", v3.element("learningRule", kind="HebbianRule"))
    packed = base64.b64encode(struct.pack(">IBiB2f", 2, 0, -1, 0, 1, 1)).decode()
    bundle = v3.element("SynapseGroup", *ends, prototype, compressedMatrixRep=packed)
    sim = simgui.load(v3.file(v3.network(groups=[*groups, bundle])))
    sim.run(20)
    assert (sim["EXCITATORY->c"].weight, sim["BOTH->c"].weight) == (0, -10)


def test_a_learning_link_beyond_its_bounds_starts_at_the_bound(v3):
    links = v3.synapse(1, 2, 50, "HebbianRule"), v3.synapse(2, 1, 50, "HebbianRule", frozen=True), v3.synapse(1, 1, 50)
    sim = simgui.load(v3.file(v3.network([v3.neuron("a"), v3.neuron("b")], links)))
    assert list(sim.links.weight) == [10, 50, 50]
    assert "(a → b)" in report(sim)


@pytest.mark.parametrize(
    ("rule", "level", "expected"),
    [("BinaryRule", 0, 1), ("BinaryRule", 0.5, 1), ("BinaryRule", 1, 0), ("SigmoidalRule", 1, 1 - 1 / (1 + np.e))],
)
def test_a_floor_may_lie_above_the_ceiling(v3, rule, level, expected):
    neurons = v3.neuron("a", activation=level, clamped=True), v3.neuron("b", rule, floor=1, ceiling=0)
    sim = simgui.load(v3.file(v3.network(neurons, [v3.synapse(1, 2, 1)])))
    sim.run(1)
    assert sim["b"].activation == pytest.approx(expected)
    assert sim.files.report == []


def test_a_creature_wraps_by_the_corner_of_its_picture(v3):
    """Its corner starts at 80 in a world 300 wide, and its centre is 100 short of the cheese's."""
    network = v3.network([v3.neuron("go", activation=1, clamped=True)])
    coupling = "net go getActivation", "yard Agent_1:effector:Effector_1 setAmount"
    sim = simgui.load(v3.workspace({"net Network": network, "yard OdorWorld": v3.world()}, coupling))
    for steps, ahead in ((105, 110), (10, -170)):
        sim.run(steps)
        assert sim["Entity_1"].x - sim.world.objects[0].x == pytest.approx(ahead)


@pytest.mark.parametrize(
    ("learning", "responder", "words"),
    [("STDPRule", "JumpAndDecay", "STDP on a delayed link"), ("StaticSynapseRule", "Odd", "Odd spike responder")],
)
def test_spiking_differences_are_named(v3, learning, responder, words):
    link = v3.synapse(1, 2, 1, learning, {}, v3.element("spikeResponder", kind=responder), delay=2)
    assert words in report(simgui.load(v3.file(v3.network([v3.neuron(n, "IzhikevichRule") for n in "ab"], [link]))))


def test_a_competitive_group_of_spiking_neurons_is_plain(v3):
    group = v3.group("C", v3.neuron("c", "IzhikevichRule"), tag="CompetitiveGroup")
    sim = simgui.load(v3.file(v3.network(groups=[group])))
    assert sim["C"].role == rules.Cluster()
    assert "needs graded neurons" in report(sim)


@pytest.mark.parametrize(
    "name",
    [f"simbrain2/{name}" for name in ("2_units", "simple3hebb2", "blocking", "cont2", "stroopCohen1", "LMS_Simple")]
    + ["simbrain3/polarity", "simbrain3/pursuer"],
)
def test_long_runs_match_simbrains(simbrain_files, name):
    """Columns are A:neuron and W:source->target. Version 2's runs are of the network alone, from the first row."""
    if not (trace := simbrain_files.parent / "faults" / f"{name}.tsv").exists():
        pytest.skip("the long recordings are not at hand")
    headings, *rows = csv.reader(trace.read_text().splitlines(), delimiter="\t")
    files = trace.with_suffix(".net"), trace.with_suffix(".xml"), simbrain_files / "v3" / f"{trace.stem}.zip"
    sim, theirs = simgui.load(next(file for file in files if file.exists())), np.array(rows[:300], float)
    columns = [(sim[each[2:].rpartition("/")[2]], "weight" if each[0] == "W" else "activation") for each in headings]
    if name.startswith("simbrain2"):
        sim.mode, sim.engine.interpreted = "none", True
        for (thing, field), value in zip(columns, theirs[0], strict=True):
            thing.set(**{field: value})
    for row in theirs:
        assert [getattr(thing, field) for thing, field in columns] == pytest.approx(row, rel=1e-3, abs=1e-4)
        sim.run(1)


@pytest.mark.parametrize("name", ["integrate-and-fire", "spiking-threshold", "stdp-negative", "step-responder"])
def test_every_spike_is_simbrains(simbrain_files, name):
    """Columns that begin with S: hold 1 for a spike."""
    if not (trace := simbrain_files.parent / "faults" / "simbrain3" / f"{name}.tsv").exists():
        pytest.skip("the long recordings are not at hand")
    headings, *rows = csv.reader(trace.read_text().splitlines(), delimiter="\t")
    sim, theirs = simgui.load(trace.with_suffix(".xml")), dict(zip(headings, np.array(rows, float).T, strict=True))
    spikes = {each: sim.record(each.rpartition("/")[2], "spikes") for each in headings if each[0] == "S"}
    sim.run(len(rows) - 1)
    for heading, recording in spikes.items():
        assert np.array_equal(recording.steps, np.flatnonzero(theirs[heading]))
    assert sim[headings[-1][2:]].weight == pytest.approx(theirs[headings[-1]][-1])
