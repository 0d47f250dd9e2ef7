"""Nothing hides anything else, and what the notes ask for can be reached."""

import itertools
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractSlider, QMenu

import simgui
from simgui import Motor, Sensor, rules
from simgui.editing.links import Links
from simgui.gui.canvas import group_painter
from simgui.gui.drawing.camera import Camera
from simgui.gui.forms import FormDialog
from simgui.gui.world.readout import shown_channels
from simgui.gui.world.scenery import Scenery


@pytest.mark.parametrize("side", [(0, 1), (-1, 0)])
def test_each_of_the_links_from_one_side_can_be_clicked(user, window, side):
    sim, along, across = window.sim, np.array(side), np.array(side[::-1])
    target = sim.add_neuron(at=(0, 0))
    sim.connect(sim.add_neurons(4, at=[250 * along + offset * across for offset in (-70, -20, 30, 80)]), target)
    window.canvas.fit()
    geometry = window.canvas.geometry_now()
    gaps = [np.hypot(*(a - b)) for a, b in itertools.combinations(geometry.curves.discs, 2)]
    assert min(gaps) > 10 * geometry.scale
    for link in sim.links:
        user.click(link)
        assert window.session.selected(Links).ids.tolist() == link.ids.tolist()


def test_labels_keep_clear_of_name_tags_and_are_said_once(window):
    window.session.open(simgui.load("attractors"))
    beside = window.sim.neurons.x.max() + 200, 0
    window.sim.add_neuron(at=beside, label="Forward", motor=Motor(direction="forward"))
    window.canvas.fit()
    pixel, texts = window.canvas.camera.pixel, window.canvas.picture.captions().texts
    for outline in window.canvas.picture.scene().outlines:
        tag = QRectF(pixel(*outline.tag.topLeft().toTuple()), pixel(*outline.tag.bottomRight().toTuple()))
        assert not any(tag.contains(box.center()) for box, _, _ in texts)
    assert [text for _, text, _ in texts if len(text) > 1] == ["Forward"]


def test_a_network_in_sight_stays_so_when_a_panel_takes_room(user, window):
    canvas = window.canvas
    neurons = user.place((100, 40), (100, canvas.height() - 40))
    user.click((300, 300))
    window.sim.plots.add("bars", neurons[0])
    user.until(lambda: canvas.height() < 450)
    assert all(canvas.rect().contains(user.locate(neuron)[1]) for neuron in neurons)


def test_an_unwired_world_makes_way_until_it_is_used(window):
    window.sim.add_neuron()
    window.docking.make_room()
    assert window.docks["world"].isHidden()
    window.sim.world.add_object("fish", (50, 50))
    assert not window.docks["world"].isHidden()


def test_the_notes_keep_their_room_and_the_readers_place(user, window):
    window.session.open(sim := simgui.load("first-steps"))
    notes, bar = window.docks["notes"], window.panels["notes"].editor.verticalScrollBar()
    user.come_back()
    idle = notes.height()
    window.session.select(sim.links[0])
    user.until(lambda: bar.maximum() > 2)
    beside_a_link = notes.height()
    for move in (QAbstractSlider.SliderAction.SliderToMinimum, QAbstractSlider.SliderAction.SliderSingleStepAdd):
        bar.triggerAction(move)
    window.session.select()
    user.until(lambda: notes.height() == pytest.approx(idle, abs=8))
    window.session.select(sim.neurons[0])
    user.until(lambda: notes.height() < beside_a_link)
    assert bar.value() == 1


def test_a_short_read_out_shows_the_strongest_channels():
    smell = np.zeros(40)
    smell[[7, 31]] = 0.2, -0.9
    assert shown_channels(smell, 36).tolist() == [0, 7, 31]
    assert len(shown_channels(smell, 500)) == 40


def test_creatures_side_by_side_have_their_names_apart(window):
    world = window.sim.world
    cat = world.add_creature("a hungry cat", at=(world.creature.x + 5, world.creature.y))
    tags = Scenery(QPainter(), window.world.camera, window.sim, vectors=False).name_tags(cat)
    assert not QRectF.intersects(*tags.values())


def test_a_walk_is_one_stretch_of_the_timeline(user, window):
    neuron = window.sim.add_neuron(sensor=Sensor())
    window.sim.run(10)
    user.walk_to(200, 150)
    window.sim.run(10)
    neuron.activation = 1
    *_, (start, end), (last, _) = window.timeline.track.stretches()
    assert end - start > 100 and last - end > 100


def test_the_clock_tells_seconds_only_where_they_mean_something(window):
    window.sim.add_neuron()
    assert window.transport.clock.text().strip() == "Step 0"
    window.sim.add_neuron(rule=rules.LIF())
    assert "0.000 s" in window.transport.clock.text()


def test_a_click_switches_an_idle_gauge_on(user, window):
    window.sim.gauge.on = False
    user.qtbot.mouseClick(window.panels["gauge"], Qt.MouseButton.LeftButton, pos=QPoint(150, 120))
    assert window.sim.gauge.on


def test_selecting_a_neurons_links(user, window):
    a, b, c = user.place((100, 100), (300, 100), (500, 100))
    into, out_of = user.link(a, b), user.link(b, c)
    for way, link in (("in", into), ("out", out_of)):
        user.click(b)
        user.choose(f"select-links-{way}")
        assert list(window.session.selected(Links)) == [link]


def test_further_inputs_are_added_and_removed_by_mouse(user, window):
    neuron = window.sim.add_neuron(sensor=Sensor(channel=1))
    window.session.select(neuron)
    user.choose("further-sensor")
    dialog = user.dialog(FormDialog)
    user.pick(dialog.form.editors["channel"], "4  flower")
    user.finish(dialog)
    assert [role.channel for role in neuron.sensor.roles] == [1, 4]
    user.choose("remove-further")
    assert neuron.sensor == Sensor(channel=1)


def test_the_worlds_menu_says_that_its_submenu_plots(user, window):
    window.world.menu_wanted.emit(QPoint())
    menu = window.findChild(QMenu, "context-menu")
    (plots,) = (each.menu() for each in menu.actions() if each.text() == "Plot the Creature")
    assert plots.actions() == window.menus["Plot/Creature"].actions()
    menu.close()


def test_an_export_measures_a_stale_response_map_off_the_windows_thread(user, window, tmp_path, monkeypatch):
    window.session.open(sim := simgui.load("ask-a-dot"))
    kind, threads = type(sim.gauge.survey("cheese")), []
    run = kind.run
    monkeypatch.setattr(kind, "run", lambda *arguments: threads.append(threading.current_thread()) or run(*arguments))
    sim.gauge.mapped = "cheese"
    user.will_name(tmp_path / "world.png")
    window.registry["export-world"].trigger()
    assert window.world.heat.fresh and (tmp_path / "world.png").exists()
    assert threads and threading.main_thread() not in threads


def test_a_first_selection_covers_the_top_of_the_notes_and_gives_it_back(user, window):
    window.session.open(sim := simgui.load("sweep-a-forager"))
    sim.notes = [f"Step {number}" for number in range(40)]
    notes, bar = window.docks["notes"], window.panels["notes"].editor.verticalScrollBar()
    user.come_back()
    idle = notes.height()
    window.session.select(sim.neurons[0])
    user.until(lambda: notes.height() < idle and bar.value() > 0)
    window.session.open(simgui.load("first-steps"))
    user.until(lambda: notes.height() == pytest.approx(idle, abs=8) and bar.value() == 0)


def test_new_notes_start_at_their_top_though_something_is_selected(user, window):
    bar = window.notes.editor.verticalScrollBar()
    window.session.select(window.sim.add_neuron())
    window.sim.notes = [f"Step {number}" for number in range(200)]
    user.until(lambda: bar.maximum() > 300)
    assert bar.value() == 0


def test_labels_with_room_all_round_go_below_and_stay_in_sight(window):
    neurons = [window.sim.add_neuron(label=f"Label {x}", at=(x * 170.3, x * 0.7)) for x in range(4)]
    window.canvas.fit()
    texts = window.canvas.picture.captions().texts
    assert [box.center().x() for box, _, _ in texts] == pytest.approx(
        [window.canvas.camera.pixel(each.x, each.y).x() for each in neurons]
    )
    neurons[0].label = "A label that is far too wide for the edge"
    window.canvas.look(window.canvas.camera.panned(QPointF(20 - window.canvas.camera.pixel(0, 0).x(), 0)))
    assert window.canvas.picture.captions().texts[0][0].left() > 0


def test_a_small_picture_keeps_the_labels_that_have_room(window):
    window.sim.add_neuron(at=(0, 0), label="Top")
    for x in range(0, 500, 50):
        window.sim.add_neuron(at=(x, 2.5 * window.canvas.height() - 300), label="A crowded label")
    window.canvas.fit()
    texts = window.canvas.picture.captions().texts
    assert window.canvas.camera.scale < 0.55 and "Top" in [text for _, text, _ in texts]
    assert not any(a.adjusted(2, 2, -2, -2).intersects(b) for (b, *_), (a, *_) in itertools.combinations(texts, 2))


@pytest.mark.parametrize("name", ["lab-training", "spirals"])
def test_a_small_window_holds_the_train_button_and_does_not_grow(user, window, name):
    window.resize(1024, 768)
    user.qtbot.wait(20)
    window.session.open(simgui.load(name))
    user.qtbot.wait(50)
    assert not window.features["training"].panel.visibleRegion().isEmpty()
    assert window.size().toTuple() == (1024, 768)


def test_titles_of_boxes_grow_when_seen_from_afar(window, monkeypatch):
    window.session.open(simgui.load("spiking-vehicle"))
    pixels, write = {}, group_painter.write

    def noting(painter, rect, text, colour, size, **options):
        pixels[text] = size * painter.transform().m11()
        write(painter, rect, text, colour, size, **options)

    monkeypatch.setattr(group_painter, "write", noting)
    window.canvas.look(Camera(0.46, 100, 200))
    window.canvas.grab()
    assert pixels["Nose"] >= 9 and min(size for text, size in pixels.items() if len(text) > 1) > 6.5


def test_a_grown_tag_says_its_name_in_words_and_can_be_clicked_anywhere(user, window):
    group = window.sim.group(window.sim.add_neurons(2, at=[(0, 0), (60, 0)]))
    group.name = "controller_output"
    window.canvas.look(Camera(0.5, 100, 200))
    ((outline, tag),) = window.canvas.geometry_now().tags.items()
    assert outline.title == "Controller output" and tag.right() > outline.tag.right() + 20
    user.click(window.canvas.camera.pixel(tag.right() - 5, tag.top() + 5).toPoint().toTuple())
    assert window.session.selection[0][0] == group


def test_a_sweeps_long_path_and_values_are_shown_whole(user, window):
    window.resize(1024, 730)
    window.session.open(simgui.load("bandit"))
    user.until(lambda: window.features["sweeps"].dock.shown)
    for field in window.features["sweeps"].panel.design.parameter_rows[0][:2]:
        user.until(lambda field=field: field.fontMetrics().horizontalAdvance(field.text()) + 12 < field.width())


def test_starting_a_lab_leaves_the_canvas_its_width(user, window):
    window.resize(1024, 730)
    window.session.open(simgui.load("lab-logic-gates"))
    user.until(lambda: window.docks["notes"].width() == 260)
    user.qtbot.mouseClick(window.features["labs"].steps.go_on, Qt.MouseButton.LeftButton)
    user.come_back()
    assert window.docks["notes"].width() == 260
