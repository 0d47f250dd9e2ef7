import numpy as np
import pytest

import simgui


@pytest.fixture
def sim():
    return simgui.load("braitenberg")


def distances(sim, steps):
    """From the mouse to the fish and to the cheese, at each step."""
    trace = sim.record(sim.world.creature)
    sim.run(steps)
    return [np.hypot(trace.values[:, 0] - thing.x, trace.values[:, 1] - thing.y) for thing in sim.world.objects]


def test_it_veers_from_the_fish_and_charges_at_the_cheese(sim):
    fish, cheese = distances(sim, 300)
    assert cheese[-50:].max() < 30
    assert np.diff(cheese).min() < -1.5 * abs(cheese[1] - cheese[0])
    sim.reset()
    sim.links_between(["fish-left", "fish-right"], sim.neurons).clear()
    assert fish.min() > distances(sim, 300)[0].min() + 40


@pytest.mark.parametrize("shift", [(-1, 0), (1, 0), (0, -1), (0, 1)])
def test_it_follows_the_cheese(sim, shift):
    sim.run(300)
    cheese = sim.world.objects[1]
    for _ in range(80):
        cheese.set(x=cheese.x + shift[0], y=cheese.y + shift[1])
        sim.step()
    assert distances(sim, 30)[1][-1] < 30


def test_negative_fish_links_bring_it_to_rest_at_the_fish(sim):
    sim.run(300)
    sim.links_between(["fish-left", "fish-right"], sim.neurons).weight = -0.6
    sim.reset()
    fish, _ = distances(sim, 600)
    assert 27 < fish[-1] < 60  # its own wheels stopped it, short of touching
    assert sim["forward"].activation < 0.01
