import numpy as np
import pytest

import simgui


@pytest.mark.parametrize("blind", [False, True])
def test_it_reaches_the_cheese_from_ten_starts_and_sticks_without_its_eyes(blind):
    sim = simgui.load("round-the-walls")
    mouse, sim["retina"].lesioned = sim.world.creature, blind
    random = [np.random.default_rng(seed).uniform((170, 320, 45), (230, 380, 135)) for seed in range(10)]
    for x, y, heading in [(mouse.x, mouse.y, mouse.heading), *random]:
        sim.reset()
        mouse.set(x=x, y=y, heading=heading)
        sim.run(1000)
        assert (mouse.eaten, mouse.bumped and mouse.y > 290) == (not blind, blind)
