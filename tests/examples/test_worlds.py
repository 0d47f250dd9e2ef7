import itertools

import numpy as np

import simgui
from simgui.model.world import SIGNATURES


def smell_at(sim, x, y):
    sim.world.creature.set(x=x, y=y)
    return sim.world.creature.smell()


def test_two_smells_never_mix():
    sim = simgui.load("two-smells")
    smells = np.array([smell_at(sim, x, 200)[:2] for x in range(0, 400, 5)])
    assert smells.max(axis=0).tolist() == [1, 1]
    assert not smells.all(axis=1).any()


def test_cheeses_and_flowers_smell_most_like_their_own_family():
    sim = simgui.load("cheeses-and-flowers")
    smells = np.array([smell_at(sim, thing.x, thing.y) for thing in sim.world.objects])
    cheeses, flowers = smells[:3], smells[3:]
    assert not cheeses[:, 3:].any()
    assert not flowers[:, :3].any()
    within = [np.linalg.norm(a - b) for family in (cheeses, flowers) for a, b in itertools.combinations(family, 2)]
    assert max(within) < min(np.linalg.norm(a - b) for a, b in itertools.product(cheeses, flowers))


def test_the_picnic_has_every_kind_mixes_neighbours_and_wraps():
    sim = simgui.load("picnic")
    assert {thing.kind: thing.signature for thing in sim.world.objects} == SIGNATURES
    assert not sim.world.creature.smell().any()
    assert smell_at(sim, 200, 346)[[5, 6]].all()  # apple and fish
    sim.world.creature.set(x=399, y=20)
    sim.world.creature.push("east")
    assert sim.world.creature.x < 10


def test_the_lone_cheese_is_smelt_everywhere_and_more_by_the_nearer_whisker():
    sim = simgui.load("lone-cheese")
    mouse, cheese = sim.world.creature, sim.world.objects[0]
    assert mouse.smell("right whisker")[0] > mouse.smell("left whisker")[0]
    places = itertools.product(range(0, 401, 100), repeat=2)
    furthest_first = sorted(places, key=lambda place: -np.hypot(place[0] - cheese.x, place[1] - cheese.y))
    smells = [smell_at(sim, *place)[0] for place in furthest_first]
    assert smells[0] > 0
    assert smells == sorted(smells)


def test_the_spiking_vehicle_finds_the_lone_cheese():
    sim = simgui.load("spiking-vehicle")
    sim.world.open("lone-cheese")
    sim.run(seconds=3)
    assert np.hypot(sim.world.creature.x - 280, sim.world.creature.y - 120) < 70


def test_the_maze_blocks_the_straight_way_and_has_a_way_round():
    sim = simgui.load("maze")
    mouse = sim.world.creature
    assert mouse.smell()[0] > 0
    mouse.walk_to(350, 350)
    assert mouse.bumped and mouse.x < 100
    for corner in ((50, 50), (350, 50), (350, 150), (150, 150), (150, 350), (250, 350), (250, 250), (350, 250)):
        mouse.walk_to(*corner)
        assert not mouse.bumped
    mouse.walk_to(375, 375)
    sim.run(10)
    assert mouse.eaten == 1


def test_in_the_orchard_apples_reward_and_mushrooms_punish():
    sim = simgui.load("orchard")
    taste = sim.record(sim.add_neuron(sensor=simgui.Sensor(senses="food")))
    for place in ((200, 55), (35, 220)):
        sim.world.creature.walk_to(*place)
        sim.run(5)
    assert [value for value in taste.values[:, 0] if value] == [1, 1, 1, -1, -1, -1]
    sim.world.creature.walk_to(200, 200)
    sim.run(150)
    assert sim.world.objects.present.all() and sim.world.objects[-1].x != 110
