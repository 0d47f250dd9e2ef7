"""What the notes of the classic circuits claim."""

import numpy as np
import pytest

import simgui
from simgui.analysis.statistics import Spectrum, Trains


def test_short_term_plasticity():
    sim = simgui.load("short-term-plasticity")
    traces = [sim.record(name, "voltage") for name in ("depressing", "facilitating")]
    sim.run(seconds=1.3)
    falling, rising = (jumps[jumps > 0] for jumps in (np.diff(trace.values[:, 0]) for trace in traces))
    assert (falling[7] / falling[0], rising[7] / rising[0]) == pytest.approx((1 / 8, 3.8), rel=0.1)
    assert falling[8] > 4 * falling[7]


@pytest.mark.parametrize(
    ("weight", "drive", "rate", "cv", "peak"),
    [(-4, 2, 44, 0.8, None), (-4, 4, 102, 0.75, 160), (-1.5, 2, 150, 0.2, None), (-3, 0.9, 10, 0.65, 24)],
)
def test_brunels_regimes(weight, drive, rate, cv, peak):
    sim = simgui.load("brunel-regimes")
    sim.projections[1].weight, sim["drive"].value = weight, drive
    sim.run(2000)
    spikes = sim.record("cells", "spikes")
    sim.run(10_000)
    trains = Trains(spikes.steps - 2001, spikes.neurons, 500, 10_000)
    assert (spikes.counts.mean(), trains.cv()) == pytest.approx((rate, cv), rel=0.15)
    assert peak is None or Spectrum.of(trains.binned(5), 0.0005).peak() == pytest.approx(peak, rel=0.35)


@pytest.mark.parametrize(("left", "right"), [(60, 20), (20, 60), (0, 0)])
def test_the_pool_with_more_evidence_wins_and_remembers(left, right):
    sim = simgui.load("wang-decision")
    sim["leftward"].amplitude, sim["rightward"].amplitude = left, right
    sim.run(seconds=1.9)
    pools = [sim.record(name, "spikes") for name in ("left", "right")]
    sim.run(seconds=0.3)
    for pool, evidence in zip(pools, (left, right), strict=True):
        rate = pool.counts.mean() / 0.3
        assert rate > 12 if evidence == 60 else rate < 6


def test_the_ring_holds_its_last_cue():
    sim = simgui.load("ring-attractor")
    for steps, centre in ((1150, 25), (2000, 70)):
        sim.run(steps)
        assert np.flatnonzero(sim["ring"].activation > 0.05).tolist() == list(range(centre - 9, centre + 10))
    for profile, width in (("exp(-(d/0.12)**2) - 0.3", 31), ("exp(-(d/0.08)**2) - 0.6", 0)):
        sim.reset()
        sim.projections[0].weight_profile = profile
        sim.run(1150)
        assert np.count_nonzero(sim["ring"].activation > 0.05) == width


def test_polychronisation_splits_the_weights():
    sim = simgui.load("polychronisation")
    links = sim.projections[0]
    assert links.weight == pytest.approx(8.4) and len(np.unique(links.delay)) == 20
    sim.run(seconds=60)
    assert 1 / 3 < np.mean(links.weight > 12.6) < 0.45 and 0.4 < np.mean(links.weight < 1.4) < 0.6
    assert not sim.cautions
