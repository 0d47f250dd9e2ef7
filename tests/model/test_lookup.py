import random

import numpy as np

from simgui import Simulation


def test_links_are_found_alike_before_and_after_their_column_is_sorted(monkeypatch):
    monkeypatch.setattr("simgui.model.lookup._SCANS_BEFORE_SORTING", 2)
    sim, chance = Simulation(), random.Random(1)
    sim.connect(sim.add_neurons(30), sim.neurons, probability=0.3)
    sim.run(3)
    edits = [
        lambda: chance.choice(sim.neurons).delete(),
        lambda: chance.choice(sim.links).delete(),
        lambda: chance.choice(sim.links).set(source=chance.choice(sim.neurons)),
        lambda: sim.connect(sim.add_neuron(), chance.choice(sim.neurons)),
        lambda: len(sim.neurons) < 30 and sim.undo(),
        lambda: sim.rewind(3 - sim.steps) if sim.timeline.end == 3 else None,
    ]
    for _ in range(60):
        chance.choice(edits)()
        links = sim.links
        assert np.isin(links.column("target"), sim.neurons.ids).all()
        for neuron in sim.neurons[::3]:
            assert sim.links_between(neuron, sim.neurons) == links[links.column("source") == neuron.ids[0]]


def test_members_stay_right_while_groups_come_go_and_return():
    sim, chance = Simulation(), np.random.default_rng(1)
    for _ in range(300):
        move = chance.integers(6) if len(sim.groups) > 1 else 0
        if move < 3:
            sim.add_population(None, int(chance.integers(1, 9)))
        elif move == 3:
            sim.groups[int(chance.integers(len(sim.groups)))].size = int(chance.integers(1, 9))
        else:
            sim.groups[0].delete() if move == 4 else sim.undo()
        neurons = sim.model.neurons
        for group in sim.groups.ids.tolist():
            assert sim.model.members(group).tolist() == sorted(neurons["id"][neurons["group"] == group])
