import numpy as np
import pytest

from simgui import Sensor, Simulation, rules
from simgui.errors import Diverged

RULES = [
    rules.Threshold(),
    rules.Threshold(decay=0.5, bias=0.1, output="tanh"),
    rules.Linear(slope=0.7, lower=-2, upper=2),
    rules.Binary(threshold=0.1),
    rules.Sigmoid(slope=2, bias=-0.2),
]
LEARNING = [None, rules.Hebbian(), rules.Hebbian(rate=0.2, upper=0.8), rules.AntiHebbian(lower=-0.5)]
ACTIVATE = {
    "threshold": lambda r, a, net: (1 - r.decay) * a + net,
    "linear": lambda r, a, net: r.slope * net,
    "binary": lambda r, a, net: r.upper if net > r.threshold else r.lower,
    "sigmoid": lambda r, a, net: 1 / (1 + np.exp(-r.slope * net)),
}
EMIT = {"activation": lambda a: a, "threshold": lambda a: float(a >= 0.5), "tanh": np.tanh}


def random_network(seed, shape, stages):
    sim, random = Simulation(seed), np.random.default_rng(seed)

    def pick(choices, count):
        return [choices[i] for i in random.integers(len(choices), size=count)]

    neurons = sim.add_neurons(14, stage=3 * random.integers(stages, size=14), clamped=random.random(14) < 0.15)
    neurons.rule = RULES[seed] if shape == "dense" else pick(RULES, 14)
    neurons.randomise()
    if shape != "sparse":
        sim.connect(neurons, neurons, learning=LEARNING[seed])
    if shape != "dense":
        for _ in range(2):
            links = sim.connect(neurons, neurons, probability=0.2)
            links.set(learning=pick(LEARNING, len(links)), frozen=random.random(len(links)) < 0.2)
    sim.links.randomise()
    return sim


def reference(sim, steps):
    """The step as docs/rules.md describes it."""
    neurons, links = sim.neurons, sim.links
    a, w, rule, stage = neurons.column("activation"), links.column("weight"), neurons.rule, neurons.stage
    source, target, learning = links.source.ids, links.target.ids, links.learning
    for _ in range(steps):
        for now in np.unique(stage):
            output = np.array([EMIT[r.output](level) for r, level in zip(rule, a, strict=True)])
            net = np.bincount(target, w * output[source], len(a))
            for i in np.flatnonzero((stage == now) & ~neurons.clamped):
                a[i] = np.clip(ACTIVATE[rule[i].kind](rule[i], a[i], net[i] + rule[i].bias), *rule[i].limits())
            for k in np.flatnonzero((stage[target] == now) & ~links.frozen & learning.astype(bool)):
                rate = learning[k].rate * (1 if learning[k].kind == "hebbian" else -1)
                w[k] = min(max(w[k] + rate * a[source[k]] * a[target[k]], learning[k].lower), learning[k].upper)
    return a, w


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", ["sparse", "dense", "parallel"])
@pytest.mark.parametrize("stages", [1, 3])
@pytest.mark.parametrize("interpreted", [False, True])
def test_matches_plain_numpy(seed, shape, stages, interpreted):
    sim = random_network(seed, shape, stages)
    sim.engine.interpreted = interpreted
    activations, weights = reference(sim, 8)
    sim.run(8)
    np.testing.assert_allclose(sim.neurons.activation, activations, atol=1e-9)
    np.testing.assert_allclose(sim.links.weight, weights, atol=1e-9)


@pytest.mark.parametrize(("stages", "expected"), [([0, 0, 0], [1, 2, 0]), ([0, 1, 2], [1, 2, 4])])
def test_successive_stages_answer_in_one_step(stages, expected):
    sim = Simulation()
    layers = sim.add_neurons(3, rules.Linear(), stage=stages, activation=[1, 0, 0], clamped=[True, False, False])
    sim.connect(layers[:-1], layers[1:], 2, pattern="one-to-one")
    sim.step()
    assert layers.activation.tolist() == expected


def test_an_empty_simulation_runs():
    sim = Simulation()
    trace = sim.record([])
    sim.run(5)
    assert (sim.steps, trace.values.shape) == (5, (5, 0))


def test_a_recording_longer_than_a_chunk_misses_nothing():
    sim = Simulation()
    trace = sim.record(sim.add_neuron(rule=rules.Threshold(decay=0, bias=1, upper=np.inf)))
    sim.run(7)
    sim.run(250_000)
    assert np.array_equal(trace.values[:, 0], np.arange(1, 250_008))
    assert np.array_equal(trace.steps, np.arange(1, 250_008))


@pytest.mark.parametrize("interpreted", [False, True])
def test_divergence_pauses_at_the_last_finite_step_and_names_the_neuron(interpreted):
    sim = Simulation()
    sim.engine.interpreted = interpreted
    calm = sim.add_neuron("calm", activation=1, clamped=True)
    wild = sim.add_neuron("wild", rules.Linear(), activation=1)
    loop, learner = sim.connect(wild, wild, 2.0**100), sim.connect(calm, calm, 0, rules.Hebbian(rate=0.125))
    trace = sim.record(wild)
    for _ in range(2):
        with pytest.raises(Diverged, match=r"'wild'.* step 11"):
            sim.run(50)
        assert (sim.steps, wild.activation, learner.weight, len(trace.values)) == (10, 2.0**1000, 1.25, 10)
    loop.weight = 0
    sim.step()
    assert wild.activation == 0


def test_bounds_do_not_hide_a_nan():
    sim = Simulation()
    sources = sim.add_neurons(2, rules.Linear(), activation=[1e300, -1e300], clamped=True)
    sim.connect(sources, sim.add_neuron("bounded"), 1e300)
    with pytest.raises(Diverged, match="bounded"):
        sim.step()


def test_an_infinite_smell_is_a_divergence():
    sim = Simulation()
    sim.world.add_object("fish", (200, 200), [1e308])
    sim.add_neuron("nose", sensor=Sensor(gain=10))
    with pytest.raises(Diverged, match="nose"):
        sim.step()


def test_a_current_that_overflows_stops_a_spiking_neuron_at_that_very_step():
    sim = Simulation()
    sim.connect(sim.add_stimulus("u", {0: 0, 0.05: -1e300}), sim.add_neuron("cell", rules.LIF()), 1e300)
    with pytest.raises(Diverged, match=r"'cell' .* step 50;"):
        sim.run(100)
    assert sim.steps == 49
