import math

import numpy as np
import pytest

from simgui import Motor, Sensor, SimguiError, Simulation, load, rules
from simgui.environments.smell.parts import CREATURES, WORLD
from simgui.formats import native
from simgui.model.wiring import Drive, Probe
from simgui.model.world import Food, Range

FREE = rules.Linear(lower=-1000, upper=1000)


@pytest.fixture(params=["compiled", "interpreted"])
def sim(request):
    sim = Simulation(seed=1)
    sim.engine.interpreted = request.param == "interpreted"
    return sim


def sensor(sim, **settings):
    return sim.add_neuron(rule=FREE, sensor=Sensor(**settings))


def motor(sim, direction, level=1.0, **settings):
    return sim.add_neuron(rule=FREE, activation=level, clamped=True, motor=Motor(direction=direction, **settings))


def place(thing):
    return pytest.approx((thing.x, thing.y))


def history(sim, thing, steps, variable=None):
    trace = sim.record(thing, variable)
    sim.run(steps)
    return trace.values[:, 0].tolist()


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("step", lambda d: d >= 20),
        ("linear", lambda d: 1 - abs(d - 20) / 80),
        ("gaussian", lambda d: math.exp(-((d - 20) ** 2) / (2 * 40**2))),
        ("quadratic", lambda d: 1 - ((d - 20) / 80) ** 2),
    ],
)
def test_each_object_has_its_own_fall_off(sim, shape, expected):
    sim.world.add_object("fish", (200, 200), [2], range=Range(near=0, far=100, peak=20, shape=shape))
    sim.world.add_object("gouda", (200, 200), [0, 1])
    distances = [0, 10, 20, 65, 99, 100, 150]
    wanted = [2 * expected(d) * (d < 100) for d in distances]
    noses = [sensor(sim, angle=-90, distance=d) for d in distances]
    sim.step()
    assert [nose.activation for nose in noses] == pytest.approx(wanted)
    field = sim.world.smell_at([(200 + d, 200) for d in distances])
    assert field[:, 0] == pytest.approx(wanted) and field[3, 1] == pytest.approx(0.5)


def test_creatures_have_their_own_neurons_and_smell_only_one_another(sim):
    mouse, cat = sim.world.creature, sim.world.add_creature(at=(265, 200), look="cat")
    noses = [sensor(sim, creature=name, channel=channel) for name in ("", "cat") for channel in (9, 10)]
    motor(sim, "east", creature="cat")
    sim.step()
    assert [nose.activation for nose in noses] == pytest.approx([0, 0.5, 0.5, 0])
    assert (place(mouse), place(cat)) == ((200, 200), (270, 200))
    assert (mouse.signal.direction, cat.signal.direction, len(cat.neurons)) == (None, "east", 3)
    with mouse.held():
        sim.step()
    with cat.held():
        sim.step()
    assert cat.x == 275


def test_wiring_follows_renaming_and_deleting_and_their_undoing():
    sim = Simulation()
    cat = sim.world.add_creature(look="cat")
    first, both = motor(sim, "east"), motor(sim, "north", also=[Drive(creature="cat", direction="west")])
    cat.name = "tom"
    assert both.motor.also[0].creature == "tom"
    before = native.network_text(sim.model)
    sim.world.creature.delete()
    assert (first.motor, both.motor) == (None, Motor(creature="tom", direction="west"))
    with pytest.raises(SimguiError, match="last creature"):
        cat.delete()
    sim.undo()
    assert native.network_text(sim.model) == before
    with pytest.raises(SimguiError, match=r"no creature 'tim'.*tom"):
        both.set(**{"motor.creature": "tim"})


def test_one_neuron_can_have_several_roles(sim):
    cat = sim.world.add_creature(at=(50, 50), look="cat")
    sim.world.add_object("fish", (200, 200), [1, 2], solid=False)
    nose = sensor(sim, also=[Probe(channel=2, gain=10)])
    motor(sim, "east", also=[Drive(creature="cat", direction="south")])
    sim.step()
    assert (nose.activation, place(sim.world.creature), place(cat)) == (21, (205, 200), (50, 55))


def test_noise_has_its_size_and_follows_the_seed():
    sim = Simulation(seed=1)
    trace = sim.record([sensor(sim, noise=0.5), sensor(sim, noise=0.5)])
    sim.run(4000)
    values = trace.values.copy()
    assert values.std(axis=0) == pytest.approx(0.5, abs=0.02) and abs(np.corrcoef(values.T)[0, 1]) < 0.05
    for seed in (1, 2):
        sim.seed = seed
        sim.reset()
        sim.run(10)
        assert np.array_equal(trace.values, values[:10]) == (seed == 1)


def test_latency_delays_sensors_and_motors(sim):
    sim.world.add_object("fish", (200, 200), [1], solid=False, range=Range(near=0, far=100))
    late = sensor(sim, latency=3, initial=7)
    motor(sim, "forward", latency=2, initial=2)
    prompt = sim.record(sensor(sim))
    assert history(sim, late, 7) == pytest.approx([7, 7, 7, 1, 0.9, 0.8, 0.75])
    assert prompt.values[:4, 0] == pytest.approx([1, 0.9, 0.8, 0.75])


def test_a_late_sensor_reads_after_older_creatures_have_moved(sim):
    sim.world.add_creature(at=(270, 200), look="cat")
    motor(sim, "east")
    assert history(sim, sensor(sim, creature="cat", channel=9, latency=1), 2) == pytest.approx([0, 0.5])


@pytest.mark.parametrize(("turns_first", "end"), [(True, (195, 200)), (False, (200, 195))])
def test_the_order_of_turning_and_moving(sim, turns_first, end):
    sim.world.creature.turns_first = turns_first
    motor(sim, "forward"), motor(sim, "left", gain=9)
    sim.step()
    assert place(sim.world.creature) == end


def test_a_timed_world_moves_once_a_period_by_the_mean_of_its_motors(sim):
    sim.add_neuron(rule=rules.LIF())
    sim.world.add_object("fish", (200, 200), [1], solid=False, range=Range(near=0, far=100))
    nose, wheel = sensor(sim), motor(sim, "forward")
    sim.run(5)
    wheel.activation = 0.2
    assert history(sim, sim.world.creature, 15, "y") == pytest.approx([200] * 14 + [198])
    assert history(sim, nose, 3) == pytest.approx([0.98] * 3)
    sim.world.objects.y = 148
    assert history(sim, nose, 2) == pytest.approx([0.5] * 2)


@pytest.mark.parametrize(("blocked", "x"), [("slide", 200 + 100 * math.sqrt(0.5)), ("stop", 236)])
def test_a_wall_turns_a_creature_aside_or_stops_it(sim, blocked, x):
    sim.world.blocked = blocked
    sim.world.add_wall((0, 150), (400, 150))
    motor(sim, "north-east")
    bumps = [sensor(sim, senses="bump", site=site) for site in ("nose", "left whisker", "right whisker")]
    assert history(sim, bumps[0], 20) == [0] * 11 + [1] * 9
    assert place(sim.world.creature) == (x, 164) and sim.world.creature.bumped
    assert [bump.activation for bump in bumps] == [1, 1, 0]


@pytest.mark.parametrize("increment", [3, 40, 900])
def test_no_creature_gets_through_a_wall_or_into_another_body(increment):
    sim = Simulation(seed=increment)
    sim.world.set(increment=increment)
    for start, end in (((0, 100), (400, 20)), ((0, 100), (400, 380))):
        sim.world.add_wall(start, end)
    sim.world.add_object("fish", (300, 200), radius=30)
    sim.world.creature.set(x=200, y=150)
    sim.world.add_creature("other", (250, 120))
    for name in ("", "other"):
        motor(sim, "forward", creature=name)
        sim.add_neuron(rule=FREE, sensor=Sensor(noise=3), motor=Motor(creature=name, direction="left"))
    x, y = (sim.record(sim.world.creatures, axis) for axis in "xy")
    sim.run(20_000)
    x, y = x.values, y.values
    for slope, side in ((-0.2, 1), (0.7, -1)):
        assert (side * (y - 100 - slope * x) / math.hypot(1, slope)).min() == pytest.approx(14, abs=1e-5)
    assert 42 - 1e-5 < np.hypot(x - 300, y - 200).min() < 43
    assert 24 - 1e-5 < np.hypot(np.diff(x), np.diff(y)).min() < 25


def test_a_walk_goes_round_an_object_and_ends_at_a_wall():
    sim = Simulation()
    sim.world.add_object("fish", (260, 205))
    sim.world.add_wall((370, 0), (370, 400))
    sim.world.creature.walk_to(330, 200)
    assert place(sim.world.creature) == (330, 200) and not sim.world.creature.bumped
    sim.world.creature.walk_to(400, 200)
    assert place(sim.world.creature) == (356, 200) and sim.world.creature.bumped


def test_objects_drift_bounce_and_are_reset(sim):
    sim.world.add_wall((100, 0), (100, 400))
    fish = sim.world.add_object("fish", (64, 50), speed=10)
    assert history(sim, fish, 14, "x") == pytest.approx([74, 84, 84, 74, 64, 54, 44, 34, 24, 14, 4, 0, 10, 20])
    sim.reset()
    assert (fish.x, fish.heading) == (64, 0)


@pytest.mark.parametrize(("regrow", "again"), [(4, 2), (0, 0)])
def test_food_is_eaten_in_bites_rewards_and_grows_back(sim, regrow, again):
    creature = sim.world.creature
    gouda = sim.world.add_object("gouda", (200, 174), food=Food(bites=3, reward=2, regrow=regrow))
    taste, nose = sensor(sim, senses="food"), sensor(sim)
    assert history(sim, taste, 5) == [0, 2, 2, 2, 0]
    assert (gouda.present, nose.activation, creature.eaten, creature.nearest_object) == (False, 0, 1, None)
    assert history(sim, taste, 3) == [0, 0, again]
    sim.reset()
    assert (gouda.present, gouda.bites_taken, creature.eaten, creature.nearest_object) == (True, 0, 0, gouda)


def test_a_creature_eats_its_diet_and_its_prey_starts_again(sim):
    mouse = sim.world.creature
    mouse.food = Food(bites=1, regrow=5)
    cat = sim.world.add_creature(at=(240, 200), look="cat", diet="Mouse, fish")
    gouda = sim.world.add_object("gouda", (266, 200), food=Food())
    motor(sim, "east")
    sim.run(7)
    assert (cat.eaten, mouse.eaten, mouse.present, mouse.x, gouda.bites_taken) == (1, 0, False, 215, 0)
    sim.step()
    assert (mouse.present, mouse.x) == (True, 200)


def busy_world(timed):
    sim = Simulation(seed=2)
    sim.world.add_creature(at=(100, 100), look="cat", food=Food(regrow=3))
    sim.world.add_wall((50, 130), (250, 150))
    sim.world.add_object(
        "gouda", (200, 200), solid=False, radius=60, food=Food(bites=2, regrow=3), speed=1, range=Range(far=300)
    )
    for name, latency in (("", 0), ("", 2), ("cat", 5)):
        nose = sensor(sim, creature=name, latency=latency, noise=0.1, also=[Probe(senses="food"), Probe(senses="bump")])
        nose.motor = Motor(creature=name, direction="forward", latency=latency, also=[Drive(direction="left")])
    if timed:
        sim.add_neuron(rule=rules.LIF())
    return sim


@pytest.mark.parametrize("timed", [False, True])
def test_a_run_is_the_same_across_calls_edits_and_saving(tmp_path, timed):
    whole, cut = busy_world(timed), busy_world(timed)
    whole.run(130)
    for steps in (1, 18, 1, 3, 36, 71):
        cut.run(steps)
        cut.save(tmp_path / "cut.net")
        cut = load(tmp_path / "cut.net")
        for doomed in (cut.world.creature, cut.neurons[1]):
            doomed.delete()
            cut.undo()
    assert native.network_text(cut.model) == native.network_text(whole.model)
    assert whole.world.creature.eaten


def test_a_world_file_brings_its_walls_and_creatures_and_keeps_the_wiring(tmp_path):
    busy_world(False).world.save(tmp_path / "busy.wld")
    sim = Simulation()
    sim.world.add_wall((0, 0), (1, 1))
    before = native.network_text(sim.model)
    sim.world.open(tmp_path / "busy.wld")
    assert native.world_text(sim.model) == (tmp_path / "busy.wld").read_text()
    sim.undo()
    assert native.network_text(sim.model) == before
    sim.redo()
    sim.world.add_creature(look="beetle")
    motor(sim, "east", creature="cat")
    sim.world.open("lone-cheese")
    assert (list(sim.world.creatures.name), len(sim.world.walls)) == (["creature", "cat"], 0)


def test_a_typed_world_needs_no_names_and_no_size():
    model = native.parse("""format = 1
        creatures = [{ x = 10, y = 10 }, { look = "Cat", x = 500, y = 10 }]
        walls = [{ x1 = 0, y1 = 0, x2 = 0, y2 = 700 }]
        objects = [{ kind = "gouda", x = 1, y = 1, food = {}, range = { shape = "Step" } }]""").model
    assert (list(model[CREATURES]["name"]), model[WORLD].width, model[WORLD].height) == (
        ["creature", "creature2"],
        550,
        700,
    )


def test_wiring_to_a_creature_that_a_file_lacks_is_reported_and_idle(tmp_path):
    text = native.network_text(busy_world(False).model).replace('creature = "cat"', 'creature = "cot"')
    (tmp_path / "typo.net").write_text(text)
    sim = load(tmp_path / "typo.net")
    sim.run(20)
    assert "no creature 'cot'" in sim.files.report[0] and place(sim["cat"]) == (100, 100)
