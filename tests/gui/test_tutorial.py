"""The classic sandbox tutorial, from start to end, by mouse and keyboard alone."""

import itertools
import math

import numpy as np
import pytest

import simgui
from simgui.gui.forms import FormDialog
from simgui.gui.world.signature_dialog import SignatureDialog


def test_the_tutorial(user, window, tmp_path):
    user.choose("example-first-steps")
    user.choose("new")
    build_a_network(user, window.sim)
    save_and_open(user, tmp_path / "mine.net")
    neurons = list(window.sim.neurons)
    run_and_learn(user, window.sim, neurons)
    explore_the_world(user, window.sim, tmp_path / "mine.wld")
    sense_and_act(user, window.sim, neurons)
    watch_the_gauge(user, window.sim, tmp_path / "states.csv")


def set_mode(user, mode):
    for _ in range(4):
        if user.window.sim.mode != mode:
            user.press("next-mode")
    assert user.window.sim.mode == mode


def run_for(user, steps):
    end = user.window.sim.steps + steps
    user.until(lambda: user.window.sim.steps >= end)


def set_preference(user, id_, field, text=None):
    user.press(id_)
    dialog = user.dialog(FormDialog)
    user.tick(dialog.form.editors[field]) if text is None else user.type(dialog.form.editors[field], text)
    user.finish(dialog)


def build_a_network(user, sim):
    for spot, count in (((150, 450), 3), ((150, 200), 3)):
        user.click(spot)
        for _ in range(count):
            user.press("add-neuron")
    a, b, c, d, e, spare = sim.neurons
    assert (a.y, b.x - a.x) == (c.y, c.x - b.x) and b.x > a.x

    user.click(spare)
    user.keys("Down")
    assert spare.activation == -0.1
    user.keys("Up", "Up", "Del")
    assert len(sim.neurons) == 5
    user.drag(e, (400, 200))
    assert user.locate(e)[1].toTuple() == (400, 200)
    user.click((550, 550))
    assert not user.window.session.selection

    for pair in ((a, d), (b, d), (c, e), (d, e), (e, d)):
        link = user.link(*pair)
        assert (link.source, link.target) == pair
    doomed = user.link(a, e)
    user.click(doomed)
    user.keys(*["Down"] * 6)
    assert doomed.weight == -0.1
    user.keys("Del")
    assert len(sim.links) == 5


def save_and_open(user, path):
    positions = user.window.sim.neurons.positions
    user.will_name(path)
    user.keys("Ctrl+S", "Ctrl+N")
    assert not user.window.sim.neurons
    user.press("open")
    assert np.array_equal(user.window.sim.neurons.positions, positions)


def run_and_learn(user, sim, neurons):
    user.click((600, 30))
    for things, level in ((sim.neurons, "activation"), (sim.links, "weight")):
        user.press(f"randomise-{level}s")
        assert len(set(things.get(level))) == 5
        user.press(f"clear-{level}s")
        assert not things.get(level).any()
    user.keys("Ctrl+Z", "Ctrl+Z")

    set_mode(user, "none")
    if sim.gauge.on:
        user.press("gauge-on")
    user.window.transport.speed.setFocus()
    user.keys(*["Right"] * 7)
    user.press("play")
    user.click((600, 30))
    user.press("randomise-activations")
    run_for(user, 300)
    settled = sim.neurons.activation
    run_for(user, 5)
    assert sim.neurons.activation == pytest.approx(settled, abs=1e-3)

    a, _, _, d, _ = neurons
    back = user.link(d, a)  # while it runs
    user.press("play")
    for neuron in (a, d):
        user.click(neuron)
        user.keys(*["Up"] * 10)
    before, step = back.weight, sim.steps
    user.press("step")
    user.until(lambda: sim.steps == step + 1)
    assert back.weight > before

    set_preference(user, "network-preferences", "decay")
    user.press("play")
    run_for(user, 200)
    user.press("play")
    assert sim.neurons.activation[[0, 3, 4]] == pytest.approx(1)
    set_preference(user, "network-preferences", "decay")


def explore_the_world(user, sim, path):
    creature, gouda, step = sim.world.creature, sim.world.objects[0], sim.steps
    set_preference(user, "world-preferences", "increment", "20")
    assert creature.smell().any()
    set_preference(user, "world-preferences", "far", "90")
    assert not creature.smell().any()
    user.walk_to(gouda.x + 60, gouda.y)
    faint = creature.smell()[0]
    user.keys("Num+4")
    assert 0 < faint < creature.smell()[0]
    assert sim.steps == step

    user.shift_click(gouda)
    dialog = user.dialog(SignatureDialog)
    user.type(dialog.fields[2], "0.6")
    user.finish(dialog)
    set_preference(user, "world-preferences", "near", "50")
    assert creature.smell()[:3] == pytest.approx([0.9, 0.3, 0.6])

    user.will_name(path)
    user.choose("save-world")
    path.write_text(path.read_text().replace("objects = [", 'objects = [\n  { kind = "Fish", x = 200, y = 380 },'))
    user.choose("open-world")
    assert (len(sim.world.objects), sim.world.objects[0].kind) == (7, "fish")


def sense_and_act(user, sim, neurons):
    a, b, c, d, e = neurons
    creature = sim.world.creature
    user.click(a)
    user.press("toggle-input")
    user.press("toggle-input")
    assert a.sensor is None
    for neuron in (a, b, c):
        user.click(neuron)
        user.press("toggle-input")
    set_mode(user, "world-to-network")
    step = sim.steps
    user.walk_to(150, 110)
    assert sim.steps > step
    assert sim.neurons.activation[:3] == pytest.approx(creature.smell()[:3]) and a.activation > 0

    for neuron in (d, e):
        user.click(neuron)
        user.press("toggle-output")
    set_mode(user, "network-to-world")
    user.click((600, 30))
    user.press("clear-activations")
    user.click(d)
    user.keys(*["Up"] * 4)
    x, y, step = creature.x, creature.y, sim.steps
    user.press("step")
    user.until(lambda: sim.steps > step)
    assert (creature.signal.direction, creature.x, creature.y) == ("north", pytest.approx(x), pytest.approx(y - 20))

    set_mode(user, "both")
    place, path = (creature.x, creature.y), sim.record(creature)
    user.press("play")
    run_for(user, 50)
    user.press("play")
    assert max(math.dist(place, pose[:2]) for pose in path.values) > 20  # the world wraps, so it may end anywhere
    user.will_name("")
    user.keys("Ctrl+S")
    assert simgui.load(sim.files.path).steps == sim.steps


def watch_the_gauge(user, sim, path):
    gauge, panel = sim.gauge, user.window.panels["gauge"]

    def rest():
        user.until(lambda: len(gauge.dots.layout.coordinates) == gauge.datapoints and gauge.dots.layout.settled)

    user.click((600, 30))
    user.press("clear-activations")
    set_mode(user, "world-to-network")
    user.drag(sim.world.creature, user.in_world(170, 70))
    user.press("gauge-clear")
    user.press("gauge-on")
    set_preference(user, "world-preferences", "increment", "45")
    user.walk_to(170, 110)
    set_preference(user, "world-preferences", "increment", "20")
    assert [panel.readouts()[name] for name in ("Dimensions", "Datapoints")] == ["5", "1"]

    for place in ((140, 200), (150, 320)):
        user.walk_to(*place)
    rest()
    assert gauge.datapoints > 5 and gauge.current is not None
    pairs = list(itertools.combinations(range(gauge.datapoints), 2))
    true, shown = ([math.dist(at[i], at[j]) for i, j in pairs] for at in (gauge.states, gauge.dots.layout.coordinates))
    assert np.corrcoef(true, shown)[0, 1] > 0.95

    count = gauge.datapoints
    user.press("clear-weights")  # the same places now give other states
    user.walk_to(140, 200)
    assert gauge.datapoints > count
    rest()

    user.press("gauge-stop")
    set_preference(user, "gauge-preferences", "max_iterations", "500")
    user.walk_to(110, 260)
    user.until(lambda: len(gauge.dots.layout.coordinates) == gauge.datapoints)
    iteration = panel.readouts()["Iteration"]
    user.press("gauge-step")
    user.until(lambda: panel.readouts()["Iteration"] != iteration)
    user.press("gauge-play")
    rest()

    user.will_name(path)
    states = gauge.states.copy()
    user.choose("save-patterns")
    user.press("gauge-clear")
    assert not gauge.datapoints
    user.choose("open-patterns")
    assert np.array_equal(gauge.states, states)
    rest()

    template, gouda = gauge.dots.layout.coordinates.copy(), sim.world.objects[1]
    user.press("gauge-triangulation")
    user.walk_to(gouda.x + 25, gouda.y + 35)
    assert gauge.datapoints > len(template)
    user.until(lambda: len(gauge.dots.layout.coordinates) == gauge.datapoints)
    assert np.array_equal(gauge.dots.layout.coordinates[: len(template)], template)
