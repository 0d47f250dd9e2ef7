import math

import numpy as np
import pytest

import simgui
from simgui import Eyes, Food, Metabolism, Motor, Sensor, environments, rules
from simgui.environments.smell import neighbours
from simgui.errors import InvalidValue


@pytest.fixture
def sim():
    sim = simgui.Simulation(seed=1)
    sim.engine.interpreted = True
    return sim


def sensing(sim, *sensors):
    return sim.add_neurons(len(sensors), rules.Linear(), sensor=list(sensors))


def test_rays_give_distance_and_colour_and_walls_block_them(sim):
    mouse = sim.world.creature  # at (200, 200), facing north
    mouse.eyes = Eyes(rays=3, angle_of_view=135, range=100)
    sim.world.add_object("fish", (200, 136), colour="#FF0033")
    sim.world.add_wall((230, 0), (230, 400))
    seen = ("nearness", "distance", "red", "green", "blue")
    eye = sensing(sim, *(Sensor(senses="sight", channel=ray, sees=each) for ray in (1, 2, 3) for each in seen))
    sim.step()
    slant = 28 * math.sqrt(2) / 100
    expected = np.array([[0, 1, 0, 0, 0], [0.5, 0.5, 1, 0, 0.2], [1 - slant, slant, 0.5, 0.5, 0.5]])
    assert eye.activation.reshape(3, 5) == pytest.approx(expected) and mouse.sight() == pytest.approx(expected)
    sim.world.add_wall((190, 178), (210, 178))
    sim.step()
    assert eye.activation[5:10] == pytest.approx([0.8, 0.2, 0.5, 0.5, 0.5])


def test_eyes_see_other_creatures_and_edges_but_not_what_is_eaten(sim):
    mouse = sim.world.creature
    mouse.eyes = Eyes(rays=1, range=400)
    sim.world.add_object("gouda", (200, 175), food=Food(bites=1, regrow=0))
    cat = sim.world.add_creature(at=(200, 88), look="cat")
    assert mouse.sight()[0, 1] * 400 == pytest.approx(11)
    sim.step()
    assert mouse.sight()[0, 1] * 400 == pytest.approx(100)
    cat.delete()
    assert mouse.sight()[0, 1] * 400 == pytest.approx(200)
    sim.world.edges = "wrap"
    assert mouse.sight()[0, 0] == 0


def test_a_colour_is_checked(sim):
    with pytest.raises(InvalidValue, match="as in #ff8000"):
        sim.world.add_object("gouda", (0, 0), colour="red")


def test_energy_is_used_by_living_and_moving_and_won_by_eating(sim, tmp_path):
    mouse = sim.world.creature
    mouse.metabolism = Metabolism(rest=0.05, effort=0.2, meal=0.3, starves=True)
    felt = sensing(sim, Sensor(senses="energy"), Sensor(senses="hunger"))
    sim.add_neuron(activation=1, clamped=True, motor=Motor(direction="forward"))
    sim.run(2)
    assert mouse.energy == pytest.approx(0.5) and felt.activation == pytest.approx([0.75, 0.25])
    sim.save(tmp_path / "hungry.net")
    assert simgui.load(tmp_path / "hungry.net").world.creature.energy == mouse.energy
    sim.run(10)
    assert (mouse.energy, mouse.y) == (0, 180)
    sim.world.add_object("gouda", (200, 154), food=Food())
    sim.step()
    assert mouse.energy == pytest.approx(0.25)
    sim.reset()
    assert mouse.energy == 1


def crowd(edges):
    sim, random = simgui.Simulation(seed=1), np.random.default_rng(1)
    sim.world.set(edges=edges, increment=25)
    for at in random.uniform(-30, 430, (12, 2)):
        sim.world.add_wall(at, at + random.normal(0, 90, 2))
    for number, at in enumerate(random.uniform(-30, 430, (30, 2))):
        fields = {"radius": random.uniform(3, 25), "speed": number % 3 * 9, "food": Food(bites=2, regrow=5)}
        sim.world.add_object("gouda", at, range={"near": 0, "far": random.uniform(5, 90)}, **fields)
    for at in random.uniform(0, 400, (8, 2)):
        name = sim.world.add_creature(at=at, eyes=Eyes(rays=2), heading=random.uniform(0, 360)).name
        sensors = [{"site": "left whisker"}, {"channel": 9}, {"senses": "sight"}, {"senses": "sight", "channel": 2}]
        sensing(sim, *(Sensor(creature=name, **each) for each in sensors))
        for direction in ("forward", "left"):
            sim.add_neuron(activation=1, clamped=True, motor=Motor(creature=name, direction=direction))
    recordings = sim.record(sim.neurons), *(sim.record(sim.world.creatures, name) for name in ("x", "y", "eaten"))
    sim.run(20)
    sim.world.objects[0].set(x=200, y=200)
    sim.run(20)
    return np.hstack([each.values for each in recordings])


@pytest.mark.parametrize("edges", ["stop", "wrap"])
def test_the_spatial_index_finds_what_a_search_of_everything_does(monkeypatch, edges):
    everything = crowd(edges)
    monkeypatch.setattr(neighbours, "FEW", 0)
    monkeypatch.setattr(neighbours, "_THINGS_PER_CELL", 0.1)
    assert everything[-1, -8:].sum() > 5 and crowd(edges) == pytest.approx(everything, abs=1e-9)


def test_food_is_eaten_in_the_move_that_brings_it_back_from_afar(sim, monkeypatch):
    monkeypatch.setattr(neighbours, "FEW", 0)
    monkeypatch.setattr(neighbours, "_THINGS_PER_CELL", 0.02)
    mouse = sim.world.creature
    food = sim.world.add_object("gouda", (50, 50), heading=0, speed=300, food=Food(bites=1, regrow=3))
    sim.step()
    food.speed = 0
    mouse.set(x=food.x, y=food.y)
    sim.step()
    mouse.set(x=50, y=50)
    sim.run(3)
    assert mouse.eaten == 2


def test_smells_are_named_after_what_smells_most_on_them(sim):
    for kind in ("flower", "tulip", "fish"):
        sim.world.add_object(kind, (0, 0))
    captions = [Sensor(channel=channel).caption_in(sim.model) for channel in (1, 4, 5, 7, 8)]
    assert captions == ["smell 1", "flower", "tulip", "fish", "smell 8"]
    assert Sensor(channel=4, site="left whisker").caption_in(sim.model) == "left flower"


def test_new_inputs_and_outputs_take_the_environments_in_turn(sim):
    sim.environment = environments.Pole(control="left or right")
    neurons = sim.add_neurons(3)
    neurons[:2].toggle_input()
    neurons[2].sensor = {}
    neurons.toggle_output()
    assert [each.caption_in(sim.model) for each in neurons.sensor] == ["position", "velocity", "angle"]
    assert [each.caption_in(sim.model) for each in neurons.motor] == ["left", "right", "left"]
    assert not sim.cautions


@pytest.mark.parametrize(
    ("kind", "wiring", "words"),
    [
        ("pole", {"sensor": Sensor()}, "n, sensor.senses: Pole balancing has no 'smell'"),
        ("pole", {"motor": Motor(direction="action", channel=2)}, "n, motor.channel: Pole balancing has 1 action,"),
        ("smell", {"motor": Motor(direction="action")}, "Smell world has no 'action'"),
        ("smell", {"sensor": Sensor(also=[{"senses": "sight"}])}, "has no eyes"),
        ("smell", {"sensor": Sensor(senses="hunger")}, "tick Metabolism"),
    ],
)
def test_wiring_that_is_ignored_gives_a_caution(sim, kind, wiring, words):
    sim.add_neuron("n", **wiring)
    sim.environment = kind
    with pytest.warns(simgui.Caution, match=words):
        sim.step()


def test_the_caution_goes_once_the_creature_has_eyes(sim):
    sensing(sim, Sensor(senses="sight", channel=7))
    assert sim.cautions
    sim.world.creature.eyes = Eyes()
    assert not sim.cautions


def test_a_retina_holds_what_its_creature_sees_and_feeds_a_convolution(sim):
    cat = sim.world.add_creature("cat", at=(200, 300), look="cat", eyes=Eyes(rays=3, colour=True))
    retina = cat.add_retina()
    layer = sim.add_layer("maps", 1, kind=rules.Convolutional(maps=1, kernel=1))
    sim.connect(retina, layer)
    layer.set(weights=(0, 0, 0, 1))
    sim.step()
    assert layer.role.input_shape == (1, 3, 4) and sim.world.creature.eyes is None
    assert retina.neurons.activation.reshape(3, 4) == pytest.approx(cat.sight()[:, [0, 2, 3, 4]])
    assert layer.neurons.activation == pytest.approx([0, 0.8, 0])
