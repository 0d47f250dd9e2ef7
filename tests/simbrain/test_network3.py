"""Simbrain 3's networks, against its equations."""

import base64
import math
import struct

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.errors import FileError
from simgui.simbrain import matrices

WIDE = {"lowerBound": -1, "upperBound": 3}
NEW_ROW = b"\xff" * 4


def report(sim):
    return " ".join(sim.files.report)


@pytest.mark.parametrize(
    ("rule", "parameters", "expected"),
    [
        ("LinearRule", {"slope": 2, "bias": 0.5, **WIDE}, 2 * 0.8 + 0.5),
        ("LinearRule", {"slope": 0, "bias": 0.5}, 0.5),
        ("LinearRule", {"slope": 5}, 1),
        ("LinearRule", {"slope": 5, "clipping": False}, 4),
        ("BinaryRule", {"threshold": 1, "bias": 0.3, "floor": -2, "ceiling": 7}, 7),
        ("SigmoidalRule", {"sFunction": "LOGISTIC", "slope": 2, **WIDE}, 4 / (1 + math.exp(-0.4)) - 1),
        ("SigmoidalRule", {"sFunction": "TANH", "slope": 2, **WIDE}, 2 * math.tanh(0.8) + 1),
        ("SigmoidalRule", {"sFunction": "ARCTAN", "slope": 2, **WIDE}, 4 / math.pi * math.atan(0.4 * math.pi) + 1),
        ("DecayRule", {"decayFraction": 0.25, "baseLine": 0.2}, 0.8),
        ("DecayRule", {"relAbs": 1, "decayAmount": 0.3}, 0.7),
        ("IACRule", {"decay": 0.5, "rest": 0.1, "floor": -0.2}, 0.2 + 0.1 * (0.8 * 0.8 - 0.5 * 0.1)),
        ("NakaRushtonRule", {"semiSaturationConstant": 0.8, "timeConstant": 2, "upperBound": 10}, 0.2 + 0.05 * 4.8),
    ],
)
def test_a_neuron_follows_its_equation(v3, rule, parameters, expected):
    neurons = v3.neuron("in", activation=0.4, clamped=True), v3.neuron("out", rule, 0.2, **parameters)
    sim = simgui.load(v3.file(v3.network(neurons, [v3.synapse(1, 2, 2)])))
    sim.run(1)
    assert sim["out"].activation == pytest.approx(expected)
    assert sim.files.report == []


@pytest.mark.parametrize(
    ("rule", "parameters", "change"),
    [
        ("HebbianRule", {"learningRate": 0.1}, 0.1 * 0.4 * 0.5),
        ("HebbianRule", {"learningRate": -0.1}, -0.1 * 0.4 * 0.5),
        ("HebbianRule", {"learningRate": 100}, 1),
        ("OjaRule", {"learningRate": 0.1, "normalizationFactor": 2}, 0.1 * (0.2 - 0.25)),
        ("HebbianCPCARule", {"learningRate": 0.1}, 0.1 * 0.5 * (0.4 - 2)),
        ("HebbianThresholdRule", {"learningRate": 0.1, "outputThreshold": 0.2}, 0.1 * 0.2 * 0.3),
    ],
)
def test_a_link_learns_within_its_bounds(v3, rule, parameters, change):
    neurons = v3.neuron("a", activation=0.4, clamped=True), v3.neuron("b", activation=0.5, clamped=True)
    sim = simgui.load(v3.file(v3.network(neurons, [v3.synapse(1, 2, 2, rule, parameters, upperBound=3)])))
    sim.run(1)
    assert sim.links[0].weight == pytest.approx(2 + change)


def test_whatever_is_unknown_is_named_and_the_rest_opens(v3):
    neurons = v3.neuron("odd", "QuantumRule", 0.3), v3.neuron("upside", lowerBound=2), v3.neuron("plain")
    synapses = (
        v3.synapse(1, 3, 2, "WishfulRule"),
        v3.synapse(2, 3, 9, enabled=False),
        "<Synapse><id>Stray</id></Synapse>",
    )
    actions = "<updateManager><actionList><BufferedUpdate/><CustomUpdate/></actionList></updateManager>"
    sim = simgui.load(v3.file(v3.network(neurons, synapses, [v3.group("G", v3.neuron("m"), tag="KWTA")], actions)))
    sim.run(1)
    assert (sim["odd"].activation, sim["plain"].activation) == (0.3, 0.6)
    for name in (
        "Quantum",
        "odd",
        "upside",
        "Wishful",
        "Synapse_13",
        "Synapse_23",
        "Stray",
        "KWTA",
        "CustomUpdate",
        "(m)",
    ):
        assert name in report(sim)


def test_iac_neurons_alone_ignore_sources_below_0(v3):
    neurons = [v3.neuron(name, rule, -0.5, True) for name, rule in (("a", "LinearRule"), ("b", "IACRule"))]
    neurons += [v3.neuron("deaf", "IACRule"), v3.neuron("hearing")]
    sim = simgui.load(v3.file(v3.network(neurons, [v3.synapse(1, 3, 1), v3.synapse(2, 4, 1)])))
    sim.run(1)
    assert (sim["deaf"].activation, sim["hearing"].activation) == (0, -0.5)


def test_a_sinusoidal_neuron_follows_the_networks_time(v3):
    sim = simgui.load(v3.file(v3.network([v3.neuron("a", "SinusoidalRule", frequency=2, phase=1, **WIDE)])))
    sim.run(7)
    assert sim["a"].activation == pytest.approx(2 * math.sin(2 * 0.7 + 1) + 1)


def test_priorities_and_delays(v3):
    neurons = [v3.neuron("a", activation=1, clamped=True), v3.neuron("c", priority=2), v3.neuron("b", priority=1)]
    synapses = v3.synapse(1, 3, 1), v3.synapse(3, 2, 1), v3.synapse(1, 4, 1, delay=2)
    actions = "<updateManager><actionList><PriorityUpdate/></actionList></updateManager>"
    sim = simgui.load(v3.file(v3.network([*neurons, v3.neuron("late")], synapses, (), actions)))
    trace = sim.record(sim.neurons[[1, 3]])
    sim.run(3)
    assert trace.values.T.tolist() == [[1, 1, 1], [0, 0, 1]]


def layered(v3, packed, *more, tag="BackpropNetwork"):
    first = v3.group("In", v3.neuron("a", activation=1, clamped=True), v3.neuron("b", activation=0.5, clamped=True))
    ends = (
        f'<{end}NeuronGroup reference="../../../neuronGroupList/NeuronGroup[{n}]"/>'
        for n, end in enumerate(("source", "target"), 1)
    )
    prototypes = (v3.element(f"{sign}Prototype", lowerBound=-2, upperBound=2) for sign in ("excitatory", "inhibitory"))
    bundle = v3.element("SynapseGroup", *ends, *prototypes, compressedMatrixRep=base64.b64encode(packed).decode())
    layers = v3.element("neuronGroupList", first, v3.group("Out", v3.neuron("c", **WIDE), label="Answer"))
    return v3.network(groups=[v3.element(tag, layers, v3.element("synapseGroupList", bundle), *more, label="Net")])


def test_a_subnetwork_brings_its_layers_weights_and_training_data(v3):
    rows = (v3.element(f"{end}Data", v3.numbers("row", *row)) for end, row in (("input", (1, 0)), ("target", (0.5,))))
    packed = struct.pack(">I", 2) + b"\0" + NEW_ROW + b"\0" + struct.pack(">2f", 7, -0.5)
    sim = simgui.load(v3.file(layered(v3, packed, v3.element("trainingSet", *rows))))
    sim.run(1)
    assert sim["c"].activation == 2 - 0.25
    assert "clipped" in report(sim)
    assert (sim["Out"].label, sim["Out"].stage) == ("Net: Answer", 1)
    assert (sim.training.inputs, sim.training.outputs) == ("In", "Out")
    assert sim.training.table.values.tolist() == [[1, 0, 0.5]]


ROWS = struct.pack(">I", 3) + b"\x01\xff\x01\xff" + NEW_ROW * 2 + b"\x02"


@pytest.mark.parametrize(
    ("packed", "full"),
    [
        (ROWS + struct.pack(">3f", 0.5, -1, 2), False),
        (ROWS + struct.pack(">3d", 0.5, -1, 2), False),
        (ROWS + NEW_ROW * 3 + struct.pack(">3f", 0.5, -1, 2), False),
        (NEW_ROW + struct.pack(">?9I3d", True, 3, 2, 0, 2, 1, 511, 2, 1, 2, 0.5, -1, 2), False),
        (b"".join(struct.pack(">Id8x8x5xII", 1, *link) for link in ((0.5, 0, 1), (-1, 0, 511), (2, 2, 2))), True),
    ],
)
def test_each_packing_of_weights(packed, full):
    found = matrices.unpack(base64.b64encode(packed).decode(), (6, 600), full=full)
    assert np.array_equal(found[:3], [[0, 0, 2], [1, 511, 2], [0.5, -1, 2]])
    with pytest.raises(FileError, match="damaged"):
        matrices.unpack(base64.b64encode(packed).decode(), (6, 511), full=full)
    with pytest.raises(FileError, match="damaged"):
        matrices.unpack(base64.b64encode(packed[:15]).decode(), (6, 600), full=full)


def test_groups_take_their_roles(v3):
    groups = [
        v3.group("W", v3.neuron("w"), tag="WinnerTakeAll", winValue=2),
        v3.group("C", v3.neuron("c"), tag="CompetitiveGroup", learningRate=0.3),
        v3.group("S", v3.neuron("s"), tag="SOMGroup", alpha=0.02, neighborhoodSize=40),
        v3.element(
            "Hopfield", v3.element("neuronGroupList", v3.group("H", v3.neuron("h", "BinaryRule"))), updateFunc="SEQ"
        ),
    ]
    sim = simgui.load(v3.file(v3.network(groups=groups)))
    assert (sim["W"].role.win, sim["C"].role.rate, sim["S"].role.rate, sim["S"].role.radius) == (2, 0.3, 0.02, 60)
    assert sim["H"].role == rules.Hopfield(order="in turn", ties="low", threshold=0.5, binarise=False)


def test_spiking_neurons_keep_their_times_and_currents(v3):
    cell = {"resistance": 2, "timeConstant": 10, "threshold": 15, "resetPotential": 0}
    neurons = (
        v3.neuron("in", activation=5, clamped=True),
        *(v3.neuron(name, "IntegrateAndFireRule", **cell) for name in "ab"),
    )
    fading = v3.element("spikeResponder", kind="JumpAndDecay", jumpHeight=3, timeConstant=5)
    sim = simgui.load(
        v3.file(v3.network(neurons, [v3.synapse(1, 2, 2), v3.synapse(2, 3, 1, "StaticSynapseRule", {}, fading)]))
    )
    spikes = sim.record("a", "spikes")
    sim.run(200)
    assert spikes.times == pytest.approx([0.01 * math.log(20 / 5)], abs=1e-4)
    assert sim.links[1].synapse_model.constant_values() == {"height": 3, "base": 0, "tau": 5}
