import math

import numpy as np
from PySide6.QtCore import Qt

from simgui import load


def from_cheese(sim):
    return math.dist((sim.world.creature.x, sim.world.creature.y), (215, 90))


def run(user, steps):
    user.window.player.run(steps)
    user.until(lambda: not user.window.player.running)


def drag_to(user, step):
    track = user.window.timeline.track
    user.drag((track, track.pixel(user.window.sim.steps).toPoint()), (track, track.pixel(step).toPoint()))
    user.until(lambda: user.window.sim.steps == step)


def test_the_rewind_example_as_its_notes_tell_it(user):
    user.window.session.open(sim := load("rewind"))
    run(user, 100)
    missed, active = from_cheese(sim), user.window.isActiveWindow()
    assert missed > 100 and active
    drag_to(user, 20)
    assert sim["flower"].activation == 0
    assert (user.window.timeline.last.text(), sim.plots[0].chart().series[0].x[-1]) == ("100 steps", 20)
    run(user, 80)
    assert from_cheese(sim) == missed

    drag_to(user, 20)
    user.click(sim["flower->turn"])
    user.type(user.window.inspector.form_now("links").editors["weight"], "0")
    assert (user.window.timeline.last.text(), sim.timeline.edited_steps) == ("20 steps", [20])
    run(user, 80)
    assert from_cheese(sim) < 30
    assert [line.faint for line in sim.plots[0].chart().series] == [False, False, True, True]


def test_keys_and_buttons_step_back_and_return(user):
    (neuron,) = user.place((200, 200))
    sim, registry = user.window.sim, user.window.registry
    assert not registry["step-back"].isEnabled()
    neuron.activation = 1
    run(user, 10)
    user.keys(",", ",")
    assert (sim.steps, neuron.activation) == (8, np.prod([0.8] * 8))
    user.qtbot.keyClick(user.window.timeline.track, Qt.Key.Key_Home)
    assert (sim.steps, neuron.activation) == (0, 1)
    user.press("go-to-end")
    assert sim.steps == 10 and not registry["go-to-end"].isEnabled()


def test_a_walk_is_repeated(user):
    user.window.session.open(sim := load("first-steps"))
    sim.mode = "world-to-network"
    user.walk_to(sim.world.creature.x + 40, sim.world.creature.y)
    end, place, levels = sim.steps, sim.world.creature.x, sim.neurons.activation
    drag_to(user, 2)
    assert sim.world.creature.x < place
    run(user, end - 2)
    assert (sim.world.creature.x, sim.neurons.activation.tolist()) == (place, levels.tolist())


def test_lesions_show_and_heal(user):
    a, b = user.place((200, 200), (400, 200))
    link = user.link(a, b)
    user.keys("Esc")
    whole = user.canvas_picture()
    for thing in (a, link):
        user.click(thing)
        user.keys("X", "Esc")
        assert thing.lesioned and user.canvas_picture() != whole
        user.choose("heal")
        assert not thing.lesioned and user.canvas_picture() == whole


def test_a_long_jump_takes_several_frames_and_undoes_as_one(user, monkeypatch):
    user.window.session.open(sim := load("rewind"))
    run(user, 90)
    then = from_cheese(sim)
    run(user, 10)
    monkeypatch.setattr("simgui.gui.shell.player._LONGEST_JUMP", 0)
    sim.rewind(0)
    user.window.player.rewind(90)
    assert sim.steps < 90
    user.until(lambda: sim.steps == 90)
    assert from_cheese(sim) == then
    sim.undo()
    assert sim.steps == 100
