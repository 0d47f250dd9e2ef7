import numpy as np
import pytest
from scipy import stats

from simgui import SimguiError, Simulation, load, rules

COUNTER = rules.LIF(tau=1e-9, threshold=1e15)
"""Its voltage is what arrived in the last step."""


def poisson(size, rate, sources=1, seed=1):
    sim = Simulation(seed=seed)
    cells = sim.add_population("cells", size, COUNTER)
    sim.connect(sim.add_stimulus("rate", rate), cells, 1, synapse=rules.PoissonInput(sources=sources))
    return sim, sim.record(cells, "voltage")


@pytest.mark.parametrize("size", [100, 400])
@pytest.mark.parametrize("mean", [0.02, 2, 29, 31, 5000])
def test_counts_are_poisson_and_independent(size, mean):
    sim, trace = poisson(size, mean * 10, sources=100)
    sim.run(501)
    counts = trace.values[1:].round()
    points = np.unique(counts)
    observed = np.searchsorted(np.sort(counts.ravel()), points, "right") / counts.size
    assert np.abs(observed - stats.poisson.cdf(points, mean)).max() < 1.7 / np.sqrt(counts.size)
    for axis in (0, 1):
        assert counts.sum(axis).var() / (mean * counts.shape[axis]) == pytest.approx(1, abs=0.45)


def test_the_rate_follows_its_stimulus_and_inputs_are_independent():
    sim, trace = poisson(300, {0: 0, 0.1: 2000})
    sim.connect("rate", "cells", -1, synapse=rules.PoissonInput())
    sim.run(200)
    assert not trace.values[:99].any()
    assert trace.values[101:].var() == pytest.approx(4, rel=0.05)


def test_a_refractory_port_ignores_poisson_input():
    sim = Simulation()
    sim.engine.interpreted = True
    rule = rules.Equations("dv/dt = 0/ms : 1 (unless refractory)", threshold="v > 5", reset="v = 0", refractory="20*ms")
    cell = sim.add_neuron("cell", rule)
    sim.connect(sim.add_stimulus("rate", 1e5), cell, 1, synapse=rules.PoissonInput(), port="v", delay=0.002)
    voltage, spikes = sim.record(cell, "voltage"), sim.record(cell, "spikes")
    sim.run(20)
    assert spikes.steps.tolist() == [4] and not voltage.values[3:].any()


def test_poisson_input_follows_the_seed_and_survives_saving(tmp_path):
    (sim, _), (other, _) = poisson(300, 3000), poisson(300, 3000, seed=2)
    sim.run(5)
    sim.save(tmp_path / "a.net")
    loaded = load(tmp_path / "a.net")
    loaded.engine.interpreted = True
    sim.run(5), loaded.run(5), other.run(10)
    assert np.array_equal(loaded["cells"].voltage, sim["cells"].voltage)
    assert not np.array_equal(other["cells"].voltage, sim["cells"].voltage)
    with pytest.raises(SimguiError, match="not a spiking one"):
        sim.connect("cells", "cells", synapse=rules.PoissonInput())


@pytest.mark.parametrize("dt", [0.001, 0.0001])
def test_spikes_come_at_the_given_times(dt):
    sim = Simulation(dt=dt)
    source = sim.add_stimulus("source", rules.SpikeTimes.of([[0.003, 0.02], [], [0.011]], period=0.02))
    cells = sim.add_population("cells", 3)
    sim.connect(source, cells)
    assert sim.connect(source, sim.add_population("others", 2)).size == 6
    given, caused = sim.record(source, "spikes"), sim.record(cells, "spikes")
    sim.run(seconds=0.035)
    assert given.times == pytest.approx([0.003, 0.011, 0.02, 0.023, 0.031])
    assert given.neurons.tolist() == caused.neurons.tolist() == [0, 2, 0, 0, 2]
    assert not sim.cautions
    source.times = [0.01, 0.01001]
    assert len(source) == 1 and "count once" in sim.cautions[0]


@pytest.mark.parametrize("fields", [{"times": [-1]}, {"times": [(1, 0.5)]}, {"times": [(1, 2, 3)]}, {"period": 0.01}])
def test_bad_spike_times(fields):
    with pytest.raises(SimguiError, match=next(iter(fields))):
        rules.SpikeTimes(**fields)


@pytest.mark.parametrize("k", [1, 7, 30, 50])
def test_the_k_most_active_stay_on(k):
    values = np.random.default_rng(k).integers(-3, 12, 40) / 10
    sim = Simulation()
    cells = sim.add_population("cells", 40, rules.Linear())
    cells.role = rules.KWinnersPopulation(k=k)
    sim.connect(sim.add_stimulus("input", values), cells)
    sim.run(2)
    expected = np.zeros(40)
    winners = np.argsort(-values, kind="stable")[:k]
    expected[winners] = values[winners].clip(0)
    assert cells.activation == pytest.approx(expected)
    cells.binary = True
    sim.step()
    assert np.array_equal(cells.activation, expected > 0)
