import numpy as np
import pytest

import simgui
from simgui import rules

DIRECTIONS = ["north", "east", "south", "forward", "left", "right"]


@pytest.mark.parametrize("seed", range(20))
def test_the_signal_of_many_motors_that_share_roles(seed):
    random, sim = np.random.default_rng(seed), simgui.Simulation()
    directions, levels = random.choice(DIRECTIONS, 30), random.integers(-2, 3, 30) / 2
    neurons = sim.add_neurons(30, rules.Linear())
    neurons.set(motor=[simgui.Motor(direction=str(each), gain=2) for each in directions], activation=levels)

    compass = np.where(np.isin(directions, DIRECTIONS[:3]), levels, 0)
    total = {each: 2 * levels[directions == each].sum() for each in DIRECTIONS}
    winner = directions[compass.argmax()] if compass.max() > 0 else None  # a tie goes to the oldest neuron
    assert sim.world.creature.signal == (winner, total["forward"], total["left"] - total["right"])
