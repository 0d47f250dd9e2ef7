import numpy as np
import pytest

import simgui
from simgui import rules
from simgui.coding import coding_curve


def encode(rule, values, seconds, dt=0.001):
    sim = simgui.Simulation(seed=1, dt=dt)
    cells = sim.add_population("cells", np.size(values), rule)
    sim.connect(sim.add_stimulus("values", values), cells)
    spikes = sim.record(cells, "spikes")
    sim.run(seconds=seconds)
    return spikes


def test_regular_rates_are_not_rounded_to_whole_steps():
    spikes = encode(rules.RegularEncoder(v_max=200, f_max=200), [-5, 0, 1.81, 34, 51, 100, 101], 100, dt=0.01)
    assert spikes.counts.tolist() == [0, 0, 181, 3400, 5100, 10_000, 10_000]
    assert set(np.diff(spikes.steps[spikes.neurons == 3])) == {2, 3}


def test_the_range_of_values_maps_onto_the_range_of_rates():
    rule = rules.RegularEncoder(v_min=-1, v_max=3, f_min=10, f_max=50)
    counts = encode(rule, [-9, -1, 0, 3, 9], 2).counts
    assert counts.tolist() == [20, 20, 40, 100, 100]
    assert rule.decode(counts, 2) == pytest.approx([-1, -1, 0, 3, 3])


def test_poisson_gives_its_target_frequency_with_independent_spikes():
    spikes = encode(rules.PoissonEncoder(f_max=63.75), np.ones(1000), 10)
    assert spikes.counts.mean() / 10 == pytest.approx(63.75, abs=0.25)  # three standard errors
    chance = 0.06375
    assert spikes.counts.var() == pytest.approx(10_000 * chance * (1 - chance), rel=0.15)
    assert np.bincount(spikes.steps)[1:].var() == pytest.approx(1000 * chance * (1 - chance), rel=0.05)


def test_bernoulli_takes_values_as_probabilities():
    chances, rule = [0.8, 0.2, 0, 0.55, 1], rules.BernoulliEncoder()
    counts = encode(rule, chances, 200, dt=0.01).counts
    assert counts / 20_000 == pytest.approx(chances, abs=0.011)
    assert (counts[2], counts[4]) == (0, 20_000)
    assert rule.decode(counts, 200, dt=0.01) == pytest.approx(counts / 20_000)


def test_latency_fires_once_a_period_and_sooner_for_more():
    spikes = encode(rules.LatencyEncoder(period=0.101), [1, 0.75, 0.01, 0], 0.202)
    assert (spikes.steps.tolist(), spikes.neurons.tolist()) == ([1, 26, 100, 102, 127, 201], [0, 1, 2] * 2)


def test_an_image_is_encoded_pixel_by_pixel():
    image = np.arange(12, dtype=np.uint8).reshape(3, 4) * 20
    assert (encode(rules.RegularEncoder(v_max=255, f_max=255), image, 1).counts.reshape(3, 4) == image).all()


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        (rules.RegularEncoder(v_min=-2, f_min=20), 0.004),
        (rules.PoissonEncoder(f_min=20), 0.15),
        (rules.BernoulliEncoder(v_max=2), 0.04),
        (rules.LatencyEncoder(v_min=1, v_max=2), 0.006),
    ],
)
def test_each_decoder_gives_the_value_back(rule, error):
    actual, estimated = coding_curve(rule, seconds=10)
    assert (actual[0], actual[-1]) == (rule.v_min, rule.v_max)
    assert estimated == pytest.approx(actual, abs=error)
    assert abs((estimated - actual).mean()) < error / 2


@pytest.mark.parametrize("kind", [rules.RegularEncoder, rules.PoissonEncoder])
def test_rates_beyond_one_spike_a_step_level_off_and_say_so(kind):
    rule = kind(v_max=5, f_max=200)
    actual, estimated = coding_curve(rule, dt=0.01, seconds=10)
    assert estimated[actual >= 2.5] == pytest.approx(2.5)
    assert "100 Hz" in rule.cautions(0.01)["f_max"]
    assert "0.005 s" in rule.cautions(0.01)["f_max"]
    assert not rule.cautions(0.005)


@pytest.mark.parametrize("f_max", [1500, 6000, 1234.5])
def test_the_time_step_that_a_caution_offers_ends_it(f_max):
    rule = rules.PoissonEncoder(f_max=f_max)
    assert not rule.cautions(float(rule.cautions(0.001)["f_max"].split("time step of ")[1].split()[0]))


@pytest.mark.parametrize("synapse", [0, 0.1])
def test_an_encoder_adds_the_values_of_the_encoders_that_feed_it(synapse):
    sim = simgui.Simulation()
    total = sim.add_neuron("total", rules.RegularEncoder())
    for value in (0.2, 0.3):
        sim.connect(sim.add_neuron(rule=rules.RegularEncoder(bias=value)), total, weight=1, synapse=synapse)
    sim.run(seconds=1)
    spikes = sim.record(total, "spikes")
    sim.run(seconds=2)
    assert len(spikes.times) == pytest.approx(100, abs=1)
