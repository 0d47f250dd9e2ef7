import numpy as np
from scipy import stats

import simgui
from simgui import rules


def test_noise_is_normal_into_its_tails_and_independent():
    sim = simgui.Simulation(seed=1)
    trace = sim.record(sim.add_neurons(1000, rules.Linear(noise=1.0)))
    sim.run(2000)
    draws = trace.values
    half = np.array([*np.linspace(0.1, 4.2, 42), np.inf])
    edges = np.concatenate((-half[::-1], [0], half))
    assert stats.chisquare(np.histogram(draws, edges)[0], np.diff(stats.norm.cdf(edges)) * draws.size).pvalue > 0.001
    for first, second in ((draws[1:], draws[:-1]), (draws[:, 1:], draws[:, :-1])):
        assert abs(np.mean(first * second)) < 4 / draws.size**0.5
