"""What the notes of the spiking examples claim."""

import numpy as np
import pytest

import simgui
from simgui.coding import coding_curve


def rates(sim, things, seconds):
    spikes = sim.record(things, "spikes")
    sim.run(seconds=seconds)
    return spikes.counts / seconds


@pytest.mark.parametrize(("current", "rate", "heard"), [(None, 42, False), (0.99, 0, False), (3, 100, True)])
def test_the_lif_neuron_follows_its_slider(current, rate, heard):
    sim = simgui.load("lif-neuron")
    if current:
        sim["current"].value = current
    own, listener = rates(sim, ["neuron", "listener"], 2)
    assert (own, listener > 0) == (pytest.approx(rate, rel=0.02), heard)


def test_noise_fires_the_lif_neuron_below_its_threshold():
    sim = simgui.load("lif-neuron")
    sim["current"].value = 0.9
    sim["neuron"].set(**{"rule.noise": 0.1})
    assert 2 < rates(sim, "neuron", 2)[0] < 20


def test_rate_coding_and_its_plateau():
    sim = simgui.load("rate-coding")
    assert rates(sim, ["regular", "poisson", "too-fast"], 100) == pytest.approx([30, 30, 60], abs=1.5)
    short, long = (np.subtract(*coding_curve(sim["poisson"].rule, sim.dt, seconds)).std() for seconds in (10, 100))
    assert long < short / 2
    assert coding_curve(sim["too-fast"].rule, sim.dt)[1].max() == 50
    assert coding_curve(sim["too-fast"].rule, 0.005)[1].max() == 100


def test_the_encoders_carry_the_same_numbers():
    sim = simgui.load("spike-encoders")
    bernoulli, poisson, latency, retina = (
        sim.record(name, "spikes") for name in ("bernoulli", "poisson", "latency", "retina")
    )
    sim.run(seconds=50)
    values = sim["values"].activation
    assert bernoulli.counts / 50 == pytest.approx(1000 * values, rel=0.05)
    assert poisson.counts / 50 == pytest.approx(63.75 * values, abs=3.5)
    assert latency.counts.tolist() == (500 * (values > 0)).tolist()
    assert latency.neurons[:9].tolist() == np.argsort(-values)[:9].tolist()
    assert np.corrcoef(retina.counts, sim["picture"].activation)[0, 1] > 0.99
    assert np.corrcoef(sim["retina"].activation, sim["picture"].activation)[0, 1] > 0.9


def test_stdp_learns_to_predict():
    sim = simgui.load("stdp")
    sim.run(seconds=7)
    assert (sim["early->target"].weight, sim["late->target"].weight) == pytest.approx((0.8, 0), abs=1e-4)
    spikes = sim.record(["early", "target", "late"], "spikes")
    sim.run(seconds=0.2)
    assert (spikes.neurons.tolist(), np.diff(spikes.steps).tolist()) == ([0, 1, 2], [10, 10])
    sim["early->target"].set(**{"learning.upper": 1.5})
    sim.run(seconds=4)
    spikes.clear()
    sim.run(seconds=0.2)
    assert (spikes.neurons[:2].tolist(), np.diff(spikes.steps)[0]) == ([0, 1], 1)


@pytest.mark.parametrize("place", [(60, 60), (340, 350), (200, 200)])
def test_the_vehicle_finds_the_cheese_stays_and_finds_it_again(place):
    sim = simgui.load("spiking-vehicle")
    cheese, path = sim.world.objects[0], sim.record(sim.world.creature, every=100)
    assert sim.neurons.spiking.all()
    for _ in range(2):
        sim.run(seconds=10)
        assert np.hypot(*(path.values[-30:, :2] - (cheese.x, cheese.y)).T).max() < 45
        cheese.set(x=place[0], y=place[1])


def test_cuba_is_held_in_check_by_its_inhibition():
    sim = simgui.load("cuba")
    assert (len(sim["excitatory"]), len(sim["inhibitory"])) == (3200, 800)
    assert sim.link_count / 4000 == pytest.approx(80, abs=0.5)
    assert 5 < rates(sim, sim.neurons, 1).mean() < 6.5
    for target in ("excitatory", "inhibitory"):
        sim[f"inhibitory->{target}"].delete()
    assert rates(sim, sim.neurons, 0.2).mean() > 100
    sim.projections.delete()
    assert rates(sim, sim.neurons, 1).mean() == pytest.approx(19, abs=1)
