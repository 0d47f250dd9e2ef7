"""What the notes of the examples on looking inside claim, before and after training."""

from itertools import product

import numpy as np
from scipy.cluster import hierarchy

import simgui
from simgui import inside
from simgui.training.datasets import WORD_CLASSES


def test_the_regions_wind_between_the_spirals():
    def share_in_own_region():
        found = inside.decision_regions(sim)
        columns, rows = (
            np.abs(axis - found.points[:, [n]]).argmin(axis=1) for n, axis in enumerate((found.x, found.y))
        )
        return (found.choices[rows, columns] == found.targets).mean()

    sim = simgui.load("spirals")
    assert share_in_own_region() < 0.65
    assert simgui.train(sim).accuracy > 0.95
    assert share_in_own_region() > 0.95
    sim["hidden"].size = 2
    simgui.training.start_afresh(sim)
    simgui.train(sim, steps=2000)
    assert share_in_own_region() < 0.75


def test_word_classes_become_branches():
    def branches():
        words, linkage = inside.cluster_tree(sim)
        return [{words[leaf] for leaf in node.pre_order()} for node in hierarchy.to_tree(linkage, rd=True)[1]]

    classes = [set(words) for name, words in WORD_CLASSES.items() if name not in ("food", "thing")]
    classes.append({*WORD_CLASSES["food"], *WORD_CLASSES["thing"]})
    sim = simgui.load("word-classes")
    assert not any(words in branches() for words in classes)
    simgui.train(sim)
    assert all(words in branches() for words in classes)


def test_the_flip_flop_gets_an_attractor_for_each_pattern():
    sim = simgui.load("flip-flop")
    assert sum(point.stable for point in inside.fixed_points(sim, starts=20)) < 3
    assert simgui.train(sim).accuracy > 0.99
    points = inside.gauge_fixed_points(sim)
    held = sorted(tuple(point.outputs.round(1).tolist()) for point in points if point.stable)
    assert held == list(product((-1, 1), repeat=3))
    saddles = [np.sort(np.abs(point.outputs)) for point in points if point.kind == "saddle"]
    assert len(saddles) > 5 and all(low < 0.5 < middle for low, middle, _ in saddles)


def test_the_context_task_is_learned_under_dales_law():
    sim = simgui.load("context-task")
    assert simgui.evaluate(sim, 500).accuracy < 0.6
    result = simgui.train(sim, trials=2000)
    assert result.accuracy > result.ideal - 0.05
    weights = sim.plots[0].things[0].matrix
    assert weights[:51].min() >= 0 >= weights[51:].max()
    assert len(inside.cluster_tree(sim, by=sim.plots[1].by)[0]) == 4
    assert len({tuple(point.inputs) for point in inside.fixed_points(sim, starts=5) if point.stable}) == 2
