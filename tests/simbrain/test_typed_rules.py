"""Rules that become equations, against their recurrences worked by hand."""

import math

import numpy as np
import pytest

import simgui


def loaded(v3, neurons, links):
    sim = simgui.load(v3.file(v3.network(neurons, links)))
    sim.engine.interpreted = True
    return sim


def hodgkin_huxley(x):
    ionic = 36 * 0.3**4 * (-0.7 - 12) + 120 * 0.1**3 * 0.5 * (-0.7 + 115) + 0.3 * (-0.7 + 10.613)
    return 0.7 + 0.1 * ionic - 65


@pytest.mark.parametrize(
    ("rule", "settings", "following"),
    [
        ("ThreeValueRule", {"lowerThreshold": -1, "middleValue": 0.25}, lambda x: 0.25),
        ("LogisticRule", {"floor": 0, "ceiling": 1}, lambda x: 3.9 * x * (1 - x)),
        ("ProductRule", {}, lambda x: 0.5 * -0.6),
        ("ProductRule", {"useWeights": "true"}, lambda x: 0.5 * -1.2),
        ("KuramotoRule", {}, lambda x: x + 0.1 * (1 + (math.sin(0.5 - x) + 2 * math.sin(-0.6 - x)) / 2)),
        ("ContinuousSigmoidalRule", {"tau": 1}, lambda x: 2 / (1 + math.exp(0.07 / 2)) - 1),
        ("PointNeuronRule", {"outputFunction": "NONE"}, lambda x: 0.15 + 0.1 * 0.4 * 0.7 * -0.7 * 0.85),
        ("HodgkinHuxleyRule", {"m": 0.1, "h": 0.5, "n": 0.3}, hodgkin_huxley),
        ("FitzhughNagumo", {"w": 0.2}, lambda x: x + 0.1 * (x - x**3 / 3 - (0.2 + 0.008 * (x + 0.54)) - 0.7)),
    ],
)
def test_one_step_of_a_neuron(v3, rule, settings, following):
    sources = v3.neuron("a", activation=0.5, clamped=True), v3.neuron("b", activation=-0.6, clamped=True)
    sim = loaded(
        v3, [*sources, v3.neuron("c", rule, activation=0.3, **settings)], [v3.synapse(1, 3, 1), v3.synapse(2, 3, 2)]
    )
    sim.step()
    cell = sim["c"]
    assert (cell.voltage if cell.rule.spikes else cell.activation) == pytest.approx(following(0.3))
    assert not sim.cautions and (cell.rule.spikes or (sim.model.period == 1 and not sim.files.report))


@pytest.mark.parametrize(
    ("kind", "settings", "responses"),
    [
        ("JumpAndDecay", {"jumpHeight": 3, "timeConstant": 1}, [6, 6, 5.4, 4.86]),
        ("ConvolvedJumpAndDecay", {"jumpHeight": 3, "timeConstant": 1}, [6, 12, 10.8, 9.72]),
        ("Step", {"responseHeight": 3, "responseDuration": 0.15}, [6, 6, 6, 0]),
        ("RiseAndDecay", {"timeConstant": 1}, [0.18 * math.e, 0.18 * math.e * (1.9 - 0.09 * math.e)]),
        ("ProbabilisticResponder", {"activationProbability": 1}, [2, 2, 0, 0]),
        ("ProbabilisticResponder", {"activationProbability": 0}, [0, 0, 0, 0]),
        ("UDF", {"U": 0.5, "D": 1e9, "F": 1e-9}, [2 * 0.75 * 0.25, 0.375 + 2 * 0.5 * 0.125]),
    ],
)
def test_responses_to_two_spikes(v3, kind, settings, responses):
    neurons = (
        v3.neuron("in", activation=1, clamped=True),
        v3.neuron("a", "SpikingThresholdRule"),
        v3.neuron("b", inputType="SYNAPTIC", clipping="false"),
    )
    responder = v3.element("spikeResponder", kind=kind, **settings)
    sim = loaded(v3, neurons, [v3.synapse(1, 2, 1), v3.synapse(2, 3, 2, "StaticSynapseRule", {}, responder)])
    trace = sim.record("b")
    sim.run(2)
    sim["in"].activation = 0
    sim.run(len(responses) - 1)
    assert trace.values[:, 0] == pytest.approx([0, *responses])


def test_stochastic_neurons_and_noise(v3):
    noise = "<pdf>NORMAL</pdf><param1>1</param1><param2>2</param2>"
    cells = (
        v3.neuron("a", "StochasticRule", firingProbability=0.2),
        v3.neuron("b", "SpikingThresholdRule", noiseGenerator=noise, addNoise="true", threshold=3),
    )
    sim = loaded(v3, cells, [])
    spikes = sim.record(sim.neurons, "spikes")
    sim.run(1500)
    assert np.array(spikes.counts) / 1500 == pytest.approx([0.2, 0.159], abs=0.03)
