import numpy as np

import simgui


def places_near(sim, x, y):
    """The kinds of the objects that lie close to any of these places."""
    return {thing.kind for thing in sim.world.objects if np.hypot(x - thing.x, y - thing.y).min() < 30}


def peaks(sim, name):
    found = sim.gauge.response_map(name)
    rows, columns = np.nonzero(found.values > 0.99)
    return places_near(sim, found.x[columns], found.y[rows])


def test_the_mushroom_is_cheese_until_mould_is_smelt():
    sim = simgui.load("ask-a-dot")
    sim.run(400)
    gauge = sim.gauge
    tip = gauge.visits(gauge.states[:, 0] > 0.9)
    assert (gauge.states.max(axis=0) > 0.9).tolist() == [True, True, False]
    assert places_near(sim, tip.x, tip.y) == peaks(sim, "cheese") == {"swiss", "mushroom"}

    sim["mould"].set(**{"sensor.gain": 1})
    sim.run(200)
    tip = gauge.visits(gauge.states[:, 2] > 0.9)
    assert places_near(sim, tip.x, tip.y) == peaks(sim, "mould") == {"mushroom"}
