"""A run gives the same bits on any number of threads."""

import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.engine import lanes
from simgui.errors import Diverged
from simgui.formats import native
from tests.formats.mutations import FIXTURES


def spiking():
    sim = simgui.Simulation(seed=3)
    cells = sim.add_population("cells", 700, rules.LIF(bias=1.1, noise=0.1))
    others = sim.add_population("others", 300, rules.Izhikevich(bias=6))
    sim.connect(cells, cells, rules.Normal(0, 0.05), probability=0.05, synapse=0.005, delay=0.003)
    sim.connect(cells, others, 1.0, rules.STDP(), probability=0.05)
    sim.connect(others, cells, -0.02, probability=0.1)
    sim.connect(others, cells, 0.01, rules.STDP(), in_degree=9, delay=rules.Uniform(0, 0.01))
    sim.connect(sim.add_stimulus("rate", 500), cells, 0.01, synapse=rules.PoissonInput())
    sim.connect(cells[:3], sim.add_neuron("reader", rules.Linear()))
    return sim


def graded(size=200):
    sim = simgui.Simulation(seed=3)
    cells = sim.add_population("cells", size, rules.Tanh(noise=0.1))
    sim.connect(cells, cells, rules.Normal(0, 0.1), rules.Hebbian(rate=0.001))
    sim.connect(cells[:40], cells[20:], rules.Normal(0, 0.1), rules.Oja(), probability=0.2, synapse=0.01)
    return sim


def typed():
    sim = simgui.Simulation(seed=3)
    sim.dt = 0.0005
    cells = sim.add_population("cells", 700, rules.library("wang-buzsaki"))
    cells.state["v"] = "-70*mV + rand()*30*mV"
    noisy = "dv/dt = (2 - v)/(5*ms) + xi/ms**0.5 : 1 (unless refractory)"
    others = sim.add_population("others", 2500, rules.Equations(noisy, threshold="v>1", reset="v=0", refractory="ms"))
    sim.connect(cells, others, 0.1, probability=0.02, synapse=rules.library("triplet-stdp"), port="v")
    sim.connect(others, cells, "mV", probability=0.02, synapse=rules.Synapse(on_pre="v += w"), delay="rand()*ms")
    return sim


NETWORKS = {
    "typed": typed,
    "spiking": spiking,
    "graded": graded,
    "learning late": lambda: graded(450),
    "ensembles": lambda: simgui.load("multiplication"),
    "everything": lambda: simgui.load(FIXTURES / "everything.net"),
}


@pytest.fixture(autouse=True)
def _small_networks_are_split(monkeypatch):
    monkeypatch.setattr(lanes, "LEAST_WORK", 1)
    yield
    simgui.set_threads(None)


@pytest.mark.parametrize("name", NETWORKS)
def test_the_number_of_threads_changes_nothing(name):
    ends = set()
    for threads in (1, 2, 5):
        simgui.set_threads(threads)
        sim = NETWORKS[name]()
        spikes = sim.record(sim.neurons[sim.neurons.spiking], "spikes") if sim.neurons.spiking.any() else None
        sim.run(60)
        assert (len(sim.engine.program(sim.taps())._forks) > 0) == (threads > 1)
        ends.add((native.network_text(sim.model), spikes and np.concatenate([spikes.steps, spikes.neurons]).tobytes()))
    assert len(ends) == 1


def test_a_small_network_stays_on_one_thread(monkeypatch):
    monkeypatch.undo()
    simgui.set_threads(4)
    assert not len(simgui.load("cuba").engine.program(())._forks)


def test_a_bad_number_is_refused():
    with pytest.raises(simgui.SimguiError, match="threads"):
        simgui.set_threads(0)


def test_a_split_network_can_diverge_in_its_first_step():
    simgui.set_threads(2)
    sim = simgui.Simulation()
    sim.add_population("cells", 200, rules.Linear(slope=1e300, bias=1e300))
    with pytest.raises(Diverged, match="at step 1;"):
        sim.run(50)
