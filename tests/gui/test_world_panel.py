import math
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu

from simgui.environments.smell.parts import WALLS
from simgui.gui.forms import FormDialog
from simgui.gui.world.signature_dialog import SignatureDialog


@pytest.fixture
def creature(window):
    window.sim.mode = "none"
    window.sim.world.increment = 20
    return window.sim.world.creature


def place(thing):
    return pytest.approx((thing.x, thing.y), abs=2)


def from_menu(user, where, id_):
    view, point = user.locate(where)
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = user.dialog(QMenu)
    entry = menu.actionGeometry(user.window.registry[id_]).center()
    user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=entry)
    user.come_back()


def words(window, tmp_path):
    window.world.export(tmp_path / "world.svg")
    return re.findall(">([^<>]*)</text>", (tmp_path / "world.svg").read_text())


@pytest.mark.parametrize("keys", ["W E D C X Z A Q", "Num+8 Num+9 Num+6 Num+3 Num+2 Num+1 Num+4 Num+7"])
def test_letters_and_keypad_reach_all_eight_directions(user, creature, keys):
    user.click(creature)
    for turn, key in enumerate(keys.split()):
        x, y, angle = creature.x, creature.y, turn * math.pi / 4
        user.keys(key)
        assert place(creature) == (x + 20 * math.sin(angle), y - 20 * math.cos(angle))


def test_a_click_walks_there_and_undoes_as_one(user, creature):
    user.walk_to(200, 80)
    assert place(creature) == (200, 80)
    user.keys("Ctrl+Z")
    assert place(creature) == (200, 200)


def test_an_object_blocks_the_walk(user, creature):
    user.walk_to(10, 200)
    assert 90 < creature.x < 120


@pytest.mark.parametrize(("edges", "y"), [("Stop", range(15)), ("Wrap", range(350, 400))])
def test_edges_stop_or_wrap(user, creature, edges, y):
    user.press("world-preferences")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["edges"], edges)
    user.finish(dialog)
    user.drag(creature, user.in_world(200, 30))
    user.keys("W", "W", "W")
    assert round(creature.y) in y


def test_objects_are_added_dragged_and_deleted(user, window):
    from_menu(user, user.in_world(200, 100), "add-fish")
    fish = window.sim.world.objects[-1]
    assert (fish.kind, (200, 100)) == ("fish", place(fish))
    user.drag(fish, user.in_world(200, 320))
    assert place(fish) == (200, 320)
    user.keys("Del")
    assert "fish" not in window.sim.world.objects.kind


def test_cancel_takes_a_signature_back(user, window):
    gouda = window.sim.world.objects[0]
    before = gouda.signature
    user.shift_click(gouda)
    dialog = user.dialog(SignatureDialog)
    dialog.activateWindow()
    user.until(dialog.isActiveWindow)
    user.type(dialog.fields[7], "0,4")
    assert gouda.signature[7] == 0.4
    user.finish(dialog, Qt.Key.Key_Escape)
    assert gouda.signature == before and not window.sim.files.modified


def test_the_readout_shows_the_smell_and_the_signal(user, window, creature, tmp_path):
    user.keys("N", "O", "Up")
    window.sim.world.far = 90
    creature.set(x=150, y=70)  # half way from near to far of the gouda
    assert {"1  gouda", "0.45", "0.15", "north"} <= set(words(window, tmp_path))


def test_ranges_and_trail_can_be_shown_and_hidden(user, window, creature):
    user.walk_to(200, 100)
    for id_ in ("show-ranges", "show-trail"):
        before = window.world.grab().toImage()
        user.press(id_)
        assert window.world.grab().toImage() != before


def test_a_walk_overrides_the_motors_and_reset_brings_the_creature_back(user, window, creature):
    user.keys("N", "O", "Up", "L")
    window.sim.settings.set(mode="both", speed=200)
    user.click(user.in_world(200, 340))
    user.press("play")
    user.until(lambda: creature.y > 300)
    user.until(lambda: creature.y < 100)
    user.press("play")
    user.press("reset")
    assert window.sim.steps == 0 and creature.y > 190


def test_walls_are_drawn_joined_dragged_and_undone(user, window, creature, tmp_path):
    walls = window.sim.model[WALLS]
    user.press("draw-walls")
    user.drag(user.in_world(140, 150), user.in_world(260, 155))
    user.drag(user.in_world(263, 153), user.in_world(300, 260))
    user.drag(user.in_world(20, 20), user.in_world(90, 20), midway=lambda: user.keys("Esc"))
    user.click(user.in_world(20, 200))
    first, second = window.sim.world.walls
    assert first.y1 == first.y2 and (second.x1, second.y1) == (first.x2, first.y2)
    assert not window.registry["draw-walls"].isChecked()
    user.walk_to(200, 60)
    assert creature.y == first.y1 + 14 and "bump" in words(window, tmp_path)

    user.drag(user.in_world(170, 150), user.in_world(170, 110))
    assert (first.y1, first.y2) == pytest.approx((110, 110), abs=3)
    user.drag(user.in_world(first.x1, first.y1), user.in_world(150, 30))
    assert (first.x1, first.y1, first.y2) == pytest.approx((150, 30, 110), abs=3)
    user.keys("Del")
    assert len(walls) == 1
    user.keys(*["Ctrl+Z"] * 6)
    assert len(walls) == 0


def test_keys_walks_and_the_readout_follow_the_creature_clicked_last(user, window, creature, tmp_path):
    from_menu(user, user.in_world(200, 260), "add-cat")
    cat = window.sim["cat"]
    user.click(window.sim.world.objects[0])
    user.keys("D")
    user.walk_to(200, 330)
    assert (place(cat), place(creature)) == ((200, 330), (200, 200))
    assert words(window, tmp_path).count("cat") == 2
    user.click(creature)
    assert words(window, tmp_path).count("cat") == 1
    user.click(cat)
    user.keys("Del", "D")
    assert "cat" not in window.sim and creature.x == 220


def test_neurons_are_wired_to_the_creature_clicked_last(user, window):
    user.keys("N", "O")
    (first,) = window.sim.neurons
    from_menu(user, user.in_world(200, 260), "add-beetle")
    (second,) = user.place((60, 60))
    user.keys("O")
    assert (first.motor.creature, second.motor.creature, second.motor.direction) == ("", "beetle", "north")
    user.click(first)
    user.choose("wire-to-creature")
    from_menu(user, window.sim["beetle"], "select-creature-neurons")
    assert window.session.selection == [window.sim.neurons]


def test_an_object_is_made_edible_and_eaten(user, window, tmp_path):
    gouda = window.sim.world.objects[0]
    from_menu(user, gouda, "edible")
    user.drag(gouda, user.in_world(200, 180))
    gouda.set(**{"food.bites": 3})
    pictures = [window.world.grab().toImage()]
    for step in range(1, 4):
        user.press("step")
        user.until(lambda step=step: window.sim.steps == step)
        assert window.world.grab().toImage() not in pictures
        pictures.append(window.world.grab().toImage())
    shown = words(window, tmp_path)
    assert not gouda.present and shown[shown.index("Eaten") + 1] == "1"


def test_of_two_things_in_one_place_a_drag_takes_the_selected_one_or_else_the_upper(user, window):
    world = window.sim.world
    world.objects.delete()
    lower, upper = world.add_object("flower", (100, 100)), world.add_object("tulip", (103, 100))
    user.drag(lower, user.in_world(300, 100))
    assert (lower.x, upper.x) == (100, pytest.approx(303, abs=3))
    upper.x = 100
    window.session.select(lower)
    user.drag(lower, user.in_world(300, 100))
    assert (lower.x, upper.x) == (pytest.approx(300, abs=3), 100)


def test_the_signature_dialog_reaches_every_channel(user, window, creature):
    cheese = window.sim.world.add_object("gouda", (100, 100), [0.0] * 44 + [0.5])
    user.shift_click(cheese)
    dialog = user.dialog(SignatureDialog)
    user.until(lambda: len(dialog.fields) == 45)
    assert dialog.fields[-1].text() == "0.5"
    user.finish(dialog)


def test_ctrl_and_an_arrow_moves_the_selection_up_to_the_edge(user, window):
    world = window.sim.world
    cheese, wall = world.add_object("gouda", (15, 100)), world.add_wall((50, 50), (90, 60))
    window.session.select(cheese, wall)
    user.keys("Ctrl+2", "Ctrl+Left", "Ctrl+Left", "Ctrl+Down")
    assert (cheese.x, cheese.y, wall.x1, wall.x2, wall.y2) == (0, 110, 30, 70, 70)


def test_a_new_world_begins_without_a_trail(user, window, creature):
    creature.walk_to(200, 160)
    assert len(window.world.trails.points(creature.ids[0])) > 1
    user.choose("example-maze")
    assert len(window.world.trails.points(creature.ids[0])) == 1
