import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import simgui
from simgui.model.world import SIGNATURES

HALF_A_MINUTE = 900
CLOSE = 50


@pytest.fixture
def sim():
    return simgui.load("first-steps")


def closeness(sim, steps):
    """For each step and object, whether the mouse is at it."""
    trace = sim.record(sim.world.creature)
    sim.run(steps)
    trace.stop()
    x, y = trace.values[:, :1], trace.values[:, 1:2]
    return np.hypot(x - sim.world.objects.x, y - sim.world.objects.y) < CLOSE


def longest_absence(close):
    return max(np.diff(np.r_[0, np.flatnonzero(at), len(at)]).max() for at in close.T)


def pauses(sim, steps):
    """The length of each stop."""
    trace = sim.record(sim["forward"])
    sim.run(steps)
    edges = np.flatnonzero(np.diff(trace.values[:, 0] == 0))
    return np.diff(edges)[::2]


def test_play_tours_cheese_flower_and_fish_for_an_hour(sim):
    assert (len(sim.neurons), sim.speed) == (13, 30)
    close = closeness(sim, 30 * 3600)
    arrivals = np.nonzero(close[1:] & ~close[:-1])[1]
    kinds = sim.world.objects.kind[arrivals].tolist()
    assert kinds == (["swiss", "flower", "fish"] * len(kinds))[: len(kinds)]
    assert longest_absence(close) < HALF_A_MINUTE / 3


def test_the_gauge_draws_a_separate_region_for_each_object(sim):
    assert set(sim.gauge.names) == {stem + name for stem in ("", "at-") for name in ("cheese", "flower", "fish")}
    close = closeness(sim, HALF_A_MINUTE)[np.maximum(sim.gauge.steps - 1, 0)]
    dots = sim.gauge.project().coordinates
    regions = [dots[at] for at in close.T]
    gap = min(cdist(one, other).min() for one, other in itertools.combinations(regions, 2))
    assert gap > 5 * max(pdist(region).max() for region in regions)


def test_it_finds_its_way_back_from_anywhere(sim):
    sim.gauge.on = False
    for x, y, heading in np.random.default_rng(1).uniform(0, (400, 400, 360), (100, 3)):
        sim.world.creature.set(x=x, y=y, heading=heading)
        assert longest_absence(closeness(sim, 3 * HALF_A_MINUTE)) < HALF_A_MINUTE


@pytest.mark.parametrize(("heading", "sign"), [(45, 1), (135, -1)])
def test_the_whiskers_turn_it_towards_a_smell(sim, heading, sign):
    sim.world.creature.set(x=200, y=160, heading=heading)
    sim.step()
    assert np.sign(sim.world.creature.heading - heading) == sign


def test_arriving_stops_it_until_boredom_turns_it_away(sim):
    trace = sim.record(["at-cheese", "forward", "bored", "turn-away"])
    sim.run(100)
    at, forward, bored, away = trace.values.T
    first = [np.flatnonzero(event)[0] for event in (at >= 0.85, forward == 0, bored >= 0.5, away > 0)]
    assert (np.diff(first) > 0).all()
    assert forward[first[-1] + 1] == 1


def test_it_lingers_less_at_what_it_knows_until_weights_are_restored(sim):
    links = sim.links_between(["at-cheese", "at-flower", "at-fish"], "bored")
    before = links.weight
    stops = pauses(sim, 2 * HALF_A_MINUTE)
    assert (links.weight > 2 * before).all()
    assert stops[-3:].max() < 0.6 * stops[:3].min()
    sim.links.restore()
    sim.reset()
    assert pauses(sim, 100)[0] == stops[0]


def test_without_the_link_from_bored_it_stays_at_the_next_object(sim):
    sim["bored->turn-away"].weight = 0
    assert closeness(sim, HALF_A_MINUTE)[100:, 0].all()


@pytest.mark.parametrize("kind", SIGNATURES)
def test_an_object_put_in_its_way_does_not_trap_it(sim, kind):
    sim.world.add_object(kind, (200, 160))
    assert closeness(sim, 4 * HALF_A_MINUTE)[HALF_A_MINUTE:, :3].any(axis=0).all()


def test_no_rearrangement_of_the_objects_stops_it(sim):
    sim.gauge.on = False
    trace = sim.record(sim.world.creature)
    for x, y in np.random.default_rng(1).uniform(20, 380, (50, 2, 3)):
        sim.reset()
        sim.world.objects.set(x=x, y=y)
        sim.run(2 * HALF_A_MINUTE)
        assert np.ptp(trace.values[HALF_A_MINUTE:, :2], axis=0).max() > 100


def test_turning_away_overrules_the_whiskers(sim):
    sim["turn-away"].activation = 1
    sim.step()
    assert sim["left-whisker"].activation > 0
    assert (sim["turn-left"].activation, sim["turn-right"].activation) == (0, 0)
