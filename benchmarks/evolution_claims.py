"""Does what the notes of each evolution example ask, and says which of their claims hold."""

import numpy as np

import simgui
from simgui.experiments.plans import Sweep
from simgui.experiments.rollouts import RolloutRunner
from simgui.model.copies import deep_copy


def mean(sim, measure, steps, changes=None):
    runner = RolloutRunner(deep_copy(sim.model), Sweep(measures=[measure], duration=steps, random_start=True))
    return np.mean([runner.run(changes or {}, seed).values[measure] for seed in range(20)])


def forager(sim):
    still, straight = mean(sim, "eaten", 600), mean(sim, "eaten", 600, {"forward.rule.bias": 1})
    result = simgui.evolve(sim, workers=1)
    blind = mean(sim, "eaten", 600, {"apple-left, apple-right.lesioned": True})
    return {
        "eats nothing at first": still == 0,
        "eats about twice as much as running straight": result.fitness > 1.8 * straight,
        "needs its whiskers": blind < result.fitness / 1.8,
        "scores below the chart's peak": result.fitness < result.best.max(),
    }


def arms_race(sim):
    caught, cheese = [], []
    for creature in (None, "cat", "mouse", "cat"):
        if creature:
            simgui.evolve(sim, creature=creature, workers=1)
        caught.append(mean(sim, "eaten:cat", 1000))
        cheese.append(mean(sim, "eaten:mouse", 1000))
    return {
        "the cat comes to hunt": caught[1] > 2 * caught[0],
        "the mouse finds cheese": cheese[2] > 2 * cheese[1],
        "the mouse is caught less": caught[2] < caught[1],
        "the cat usually answers": caught[3] > caught[2],
    }


def poles(sim):
    falls = sim.run_episodes(1)[0] < 50
    result = simgui.evolve(sim, workers=1)
    sim.reset()
    sim.run(100)
    sim["short-spin"].lesioned = True
    return {
        "falls within a second": falls,
        "lasts 5,000 moves from fresh starts": result.fitness > 4500,
        "falls without the short pole's spin": sim.run_episodes(1)[0] < 1000,
    }


CLAIMS = {"evolve-a-forager": forager, "arms-race": arms_race, "pole-balancing": poles}
