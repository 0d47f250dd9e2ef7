import numpy as np
import pytest

import simgui

HALF_A_LAP = 136
FLOWERS = ["flower", "tulip", "pansy"]
FOODS = ["cheese", "fish", "apple"]
EXPECTATIONS = [f"expect-{food}" for food in FOODS]


@pytest.fixture
def sim():
    return simgui.load("hebbian-associator")


def recall(sim):
    """Walk past the lone flowers. Returns the strongest expectation of each food at each flower."""
    flowers, foods, expected = (sim.record(names) for names in (FLOWERS, FOODS, EXPECTATIONS))
    sim.run(HALF_A_LAP)
    assert not foods.values.any()
    return np.array([expected.values[smell > 0].max(axis=0) for smell in flowers.values.T])


def test_lone_flowers_mean_nothing_at_first(sim):
    assert not recall(sim).any()


def test_only_the_links_of_pairs_grow(sim):
    sim.run(20 * HALF_A_LAP)
    weights = [[sim[f"{flower}->{food}"].weight for food in EXPECTATIONS] for flower in FLOWERS]
    np.testing.assert_array_equal(weights, np.eye(3))


def test_on_the_second_lap_each_flower_recalls_its_food(sim):
    sim.run(2 * HALF_A_LAP)
    np.testing.assert_allclose(recall(sim), np.eye(3), atol=0.25)


def test_swapping_foods_teaches_other_pairs(sim):
    sim.run(4 * HALF_A_LAP)
    sim.links.restore()
    sim.reset()
    foods = sim.world.objects[np.isin(sim.world.objects.kind, ["swiss", "fish"])]
    foods.set(x=foods.x[::-1], y=foods.y[::-1])
    sim.run(2 * HALF_A_LAP)
    np.testing.assert_allclose(recall(sim), np.eye(3)[[1, 0, 2]], atol=0.25)
