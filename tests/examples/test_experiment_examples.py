import numpy as np

import simgui
from simgui.experiments import damage_sweep


def test_steering_towards_apples_feeds_the_mouse():
    results = simgui.sweep("sweep-a-forager")
    eaten = dict(zip(results.parameters["links.weight"], results.statistics().mean, strict=True))
    assert len(results) == 7 * 20 and not results.remarks
    assert eaten[-0.5] < eaten[-0.25] < eaten[0] < eaten[0.5] / 2
    assert eaten[1] < 1.05 * eaten[0.5]


def test_an_ensemble_degrades_gracefully_and_a_small_one_less_predictably():
    sim = simgui.load("lesion-an-ensemble")
    sim.sweep.set(**dict(damage_sweep(sim["cells"])))
    large = simgui.sweep(sim).statistics()
    assert large.mean[0] < 0.02 and (np.diff(large.mean) > 0.04).all() and (np.diff(large.mean) < 0.1).all()
    sim["cells"].size = 10
    assert simgui.sweep(sim).statistics().error.mean() > 2 * large.error.mean()
