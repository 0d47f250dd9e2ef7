import math

import pytest

from simgui import Motor, Sensor, Simulation, rules
from simgui.model.wiring import COMPASS


@pytest.fixture(params=["compiled", "interpreted"])
def sim(request):
    sim = Simulation()
    sim.engine.interpreted = request.param == "interpreted"
    return sim


def place(sim):
    return pytest.approx((sim.world.creature.x, sim.world.creature.y))


def motor(sim, direction, level=1):
    return sim.add_neuron(motor=Motor(direction=direction), activation=level, clamped=True)


@pytest.mark.parametrize(("distance", "share"), [(0, 1), (30, 1), (65, 0.5), (93, 0.1), (100, 0), (150, 0)])
def test_smell_falls_linearly_from_near_to_far(sim, distance, share):
    sim.world.add_object("gouda", (200 + 0.6 * distance, 200 - 0.8 * distance), [0, 3])
    nose = sim.add_neuron(sensor=Sensor(channel=2))
    sim.step()
    assert nose.activation == pytest.approx(3 * share)
    assert sim.world.creature.smell() == pytest.approx([0, 3 * share, 0, 0, 0, 0, 0, 0])


def test_smells_add_up_even_where_near_equals_far(sim):
    sim.world.set(near=50, far=50)
    for x, signature in ((250, [1, 2]), (160, [4] * 10), (251, [100])):
        sim.world.add_object("thing", (x, 200), signature)
    noses = sim.add_neurons(3, sensor=[Sensor(channel=channel) for channel in (1, 10, 99)])
    sim.step()
    assert noses.activation.tolist() == [5, 4, 0]


def test_an_adding_sensor_goes_through_the_rule(sim):
    sim.world.add_object("fish", (200, 220), [0.1])
    nose = sim.add_neuron(rule=rules.Linear(slope=3, bias=1), sensor=Sensor(gain=2, effect="add"))
    sim.run(3)
    assert nose.activation == pytest.approx(3.6)


def test_whiskers_smell_at_their_tips(sim):
    sim.world.creature.set(whisker_angle=90, whisker_length=20)
    sim.world.add_object("fish", (135, 200), [70])
    sensors = sim.add_neurons(3, sensor=[Sensor(site=site) for site in ("left whisker", "nose", "right whisker")])
    sim.step()
    assert sensors.activation == pytest.approx([55, 35, 15])
    sim.world.creature.heading = 270
    sim.step()
    assert sensors.activation == pytest.approx([15, 35, 55])


@pytest.mark.parametrize("direction", COMPASS)
def test_motors_and_pushes_move_one_increment(sim, direction):
    east, south = ("east" in direction) - ("west" in direction), ("south" in direction) - ("north" in direction)
    stride = 10 / math.hypot(east, south)
    motor(sim, direction)
    sim.step()
    sim.world.creature.push(direction)
    assert place(sim) == (200 + stride * east, 200 + stride * south)


@pytest.mark.parametrize(
    ("levels", "winner", "end"),
    [((0.2, 0.9), "north", (200, 195)), ((0.5, 0.5), "west", (195, 200)), ((0, -1), None, (200, 200))],
)
def test_the_most_active_motor_wins_and_ties_go_to_the_oldest(sim, levels, winner, end):
    motor(sim, "west", levels[0]).stage = 1
    motor(sim, "north", levels[1])
    sim.step()
    assert (sim.world.creature.signal.direction, place(sim)) == (winner, end)


def test_steering_is_proportional(sim):
    sim.world.turn = 180
    for direction, level in (("left", 0.25), ("right", 0.75), ("forward", 0.4)):
        motor(sim, direction, level)
    sim.step()
    assert (sim.world.creature.heading, place(sim)) == (0, (202, 200))


@pytest.mark.parametrize("increment", [5, 150])
def test_an_object_blocks_at_any_speed_and_the_creature_can_leave(sim, increment):
    sim.world.increment = increment
    sim.world.add_object("gouda", (260, 200))
    motor(sim, "east")
    sim.run(30)
    assert place(sim) == (234, 200)
    sim.world.creature.push("west")
    assert place(sim) == (234 - increment, 200)


@pytest.mark.parametrize(("edges", "y"), [("stop", 0), ("wrap", 350)])
def test_edges(sim, edges, y):
    sim.world.edges = edges
    motor(sim, "north")
    sim.run(50)
    assert place(sim) == (200, y)


@pytest.mark.parametrize(
    ("mode", "senses", "acts"), [("none", 0, 0), ("world-to-network", 1, 0), ("network-to-world", 0, 1), ("both", 1, 1)]
)
def test_interaction_modes(sim, mode, senses, acts):
    sim.world.add_object("fish", (200, 190), [1])
    nose = sim.add_neuron(sensor=Sensor())
    motor(sim, "south")
    sim.mode = mode
    sim.step()
    assert (nose.activation, place(sim)) == (senses, (200, 200 + 5 * acts))
    sim.world.creature.push("east")
    assert (sim.steps, place(sim)) == (1 + senses, (205, 200 + 5 * acts))


def test_a_walk_overrides_the_motors_steps_once_a_push_and_undoes_as_one(sim):
    motor(sim, "west")
    sim.world.creature.walk_to(230, 160)
    assert (sim.steps, place(sim)) == (10, (230, 160))
    sim.undo()
    assert place(sim) == (200, 200)


@pytest.mark.parametrize("edges", ["stop", "wrap"])
def test_a_walk_ends_at_an_object_or_an_edge(sim, edges):
    sim.world.edges = edges
    sim.world.add_object("gouda", (100, 200))
    sim.world.creature.walk_to(0, 200)
    assert place(sim) == (126, 200)
    sim.world.creature.walk_to(9000, 200)
    assert place(sim) == (400, 200)


def test_toggling_takes_the_next_free_channel_or_direction():
    neurons = Simulation().add_neurons(10)
    neurons.toggle_input()
    neurons.toggle_output()
    assert [motor.direction for motor in neurons.motor] == [*COMPASS, *COMPASS[:2]]
    neurons[[2, 4]].toggle_input()
    neurons[4].toggle_input()
    assert [sensor and sensor.channel for sensor in neurons.sensor] == [1, 2, None, 4, 3, 6, 7, 8, 9, 10]
