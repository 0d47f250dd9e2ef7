import math
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QInputDialog, QLineEdit

import simgui
from simgui.gauge import compile_kernels
from simgui.gui.drawing import theme


@pytest.fixture
def panel(window):
    compile_kernels()
    window.sim.gauge.on = True
    window.sim.add_neurons(5, clamped=True)
    return window.panels["gauge"]


def visit(panel, count, seed=0):
    sim = panel.session.sim
    for state in np.random.default_rng(seed).random((count, 5)):
        sim.neurons.activation = state
        sim.step()
    panel.session.advanced.emit()


def rest(qtbot, panel):
    gauge = panel.session.sim.gauge

    def resting():
        done = gauge.dots.layout.settled or not panel.layout_worker.playing
        return (
            done
            and panel.pixels().shape[1] == gauge.datapoints
            and not panel.motion.moving
            and not panel.layout_worker.busy
        )

    qtbot.waitUntil(resting, timeout=20_000)


def pixel(panel, row):
    return QPointF(*panel.pixels()[:, row]).toPoint()


def point_at(qtbot, panel, row):
    qtbot.mouseMove(panel.window().windowHandle(), panel.mapTo(panel.window(), pixel(panel, row)))


def colour_at(panel, row):
    return panel.grab().toImage().pixelColor(*panel.pixels()[:, row].astype(int).tolist())


def test_states_become_green_dots_clear_of_the_text_and_the_current_one_is_red(qtbot, panel):
    visit(panel, 6)
    rest(qtbot, panel)
    assert list(panel.readouts().values())[:2] == ["5", "6"]
    assert all(panel.plot_area.adjusted(-1, -1, 1, 1).contains(QPointF(x, y)) for x, y in panel.pixels().T)
    assert colour_at(panel, 5) == theme.colours().positive
    assert colour_at(panel, 0).green() > colour_at(panel, 0).red() + 50
    point_at(qtbot, panel, 2)
    assert panel.news() == "State 3, step 3, near swiss"


def test_stop_step_and_play(qtbot, user, panel):
    dots = panel.session.sim.gauge.dots
    user.press("gauge-stop")
    visit(panel, 20)
    rest(qtbot, panel)
    start = dots.layout
    user.press("gauge-step")
    qtbot.waitUntil(lambda: dots.layout.iteration == 1)
    stepped = dots.layout
    user.press("gauge-play")
    qtbot.waitUntil(lambda: dots.layout.iteration > 1 and dots.layout.settled)
    assert start.iteration == 0
    assert start.stress > stepped.stress > dots.layout.stress


def test_triangulation_leaves_the_dots_still(qtbot, user, panel):
    gauge = panel.session.sim.gauge
    visit(panel, 12)
    rest(qtbot, panel)
    before = gauge.dots.layout.coordinates
    user.press("gauge-triangulation")
    visit(panel, 4, seed=1)
    rest(qtbot, panel)
    assert np.array_equal(gauge.dots.layout.coordinates[:12], before)
    user.press("gauge-triangulation")
    assert gauge.method == "sammon"


def test_off_clear_and_undo(qtbot, user, panel):
    sim = panel.session.sim
    visit(panel, 3)
    user.press("gauge-on")
    visit(panel, 3, seed=1)
    assert (sim.gauge.datapoints, panel.news()) == (3, "Off")
    user.press("gauge-clear")
    assert panel.readouts()["Datapoints"] == "0"
    sim.undo()
    rest(qtbot, panel)
    assert panel.pixels().shape == (2, 3)


def test_the_selection_chooses_coordinates_or_neurons(window, panel):
    window.session.select(window.sim.neurons[[1, 3]])
    window.registry["gauge-coordinates"].trigger()
    assert panel.method_text() == "→ n2    ↑ n4"
    window.registry["gauge-selection"].trigger()
    assert window.sim.gauge.names == ["n2", "n4"]
    window.registry["gauge-all"].trigger()
    assert window.sim.gauge.dimensions == 5


def test_many_opened_patterns_are_painted_and_saved(qtbot, window, panel, tmp_path, monkeypatch):
    points = np.random.default_rng(0).random((900, 2))
    np.savetxt(tmp_path / "in.csv", points, delimiter=",")
    monkeypatch.setattr(window.files, "ask_open", lambda *_: tmp_path / "in.csv")
    monkeypatch.setattr(window.files, "ask_save", lambda *_: tmp_path / "out.csv")
    window.registry["open-patterns"].trigger()
    rest(qtbot, panel)
    assert all(colour_at(panel, row).green() > colour_at(panel, row).red() + 30 for row in (0, 450, 899))
    window.registry["save-patterns"].trigger()
    assert np.array_equal(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1), points)


def test_pictures_hold_every_dot(panel, tmp_path):
    visit(panel, 7)
    simgui.render(panel.session.sim, tmp_path / "gauge.svg", "gauge")
    panel.export(tmp_path / "gauge.png")
    assert len(ElementTree.parse(tmp_path / "gauge.svg").findall(".//{*}circle")) == 7 + 2  # the red dot and its ring
    assert QImage(str(tmp_path / "gauge.png")).size() == panel.size() * 2


# Asking a dot


@pytest.fixture
def toured(qtbot, window):
    """The gauge of the guided example, after one round."""
    compile_kernels()
    window.session.open(simgui.load("ask-a-dot"))
    window.sim.run(190)
    window.session.advanced.emit()
    rest(qtbot, window.panels["gauge"])
    return window.panels["gauge"]


def loop_round(qtbot, panel, centre, radius):
    angles = np.linspace(0, 2 * np.pi, 12)
    first, *others = (centre + QPoint(round(radius * np.cos(a)), round(radius * np.sin(a))) for a in angles)
    qtbot.mousePress(panel, Qt.MouseButton.LeftButton, pos=first)
    for point in others:
        qtbot.mouseMove(panel, point)
    panel.repaint()
    qtbot.mouseRelease(panel, Qt.MouseButton.LeftButton, pos=first)


def answer(user, text):
    dialog = user.dialog(QInputDialog)
    user.until(dialog.isActiveWindow)
    user.qtbot.keyClicks(dialog.findChild(QLineEdit), text)
    user.finish(dialog)


def ground_at(window, x, y):
    return window.world.grab().toImage().pixelColor(window.world.camera.pixel(x, y).toPoint())


def test_pointing_shows_a_state_and_clicking_rewinds_to_it(qtbot, user, window, toured):
    sim, row = window.sim, int(window.sim.gauge.states[:, 1].argmax())
    before, position = [view.grab().toImage() for view in (window.canvas, window.world)], sim.history.position
    point_at(qtbot, toured, row)
    ghost = window.world.ghost
    assert toured.news().endswith("near flower")
    assert math.dist(ghost[:2], (100, 258)) < 25
    assert window.canvas.grab().toImage() != before[0]
    assert window.world.grab().toImage() != before[1]
    assert (sim.history.position, sim.steps, sim["flower"].activation) == (position, 190, 0)

    user.click((toured, pixel(toured, row)))
    user.until(lambda: sim.steps == sim.gauge.steps[row])
    creature = sim.world.creature
    assert (sim.gauge.current, (creature.x, creature.y, creature.heading), window.world.ghost) == (row, ghost, None)
    assert window.world.trails.points(creature.ids[0])[-1].tolist() == [creature.x, creature.y]


def test_later_dots_are_faint_and_a_branch_keeps_the_old_trail(qtbot, window, toured):
    sim, trails, (id_,) = window.sim, window.world.trails, window.sim.world.creature.ids
    row, whole = int(sim.gauge.states[:, 1].argmax()), trails.points(id_)
    strong = colour_at(toured, row)
    sim.rewind(60)
    assert colour_at(toured, row).lightness() > strong.lightness() + 40
    assert np.array_equal(trails.points(id_), whole[:61])
    sim.run(130)
    assert np.array_equal(trails.points(id_), whole)
    assert (colour_at(toured, row), len(trails.previous(id_))) == (strong, 0)

    sim.rewind(60)
    sim["turn"].set(**{"rule.bias": -1})
    sim.run(20)
    assert np.array_equal(trails.previous(id_), whole[60:])
    assert len(trails.points(id_)) == 81
    sim.reset()
    assert (len(trails.points(id_)), len(trails.previous(id_))) == (1, 0)


def test_a_loop_lights_up_places_and_becomes_a_region(qtbot, user, window, toured, tmp_path):
    gauge = window.sim.gauge
    tip = pixel(toured, gauge.states[:, 0].argmax())
    window.sim.world.show_trail = False
    loop_round(qtbot, toured, tip, 15)
    lit = gauge.lit.tolist()
    assert len(lit) > 1
    assert (gauge.states[lit, 0] > 0.7).all()
    places = gauge.visits(lit)
    assert {round(y, -2) for y in places.y} >= {100, 300}
    assert ground_at(window, places.x[0], places.y[0]).blue() < 150

    user.keys("N")
    answer(user, "<b>Cheese</b> & co")
    user.keys("Esc")
    assert (gauge.regions["<b>Cheese</b> & co"].tolist(), len(gauge.lit)) == (lit, 0)
    toured.export(tmp_path / "gauge.svg")
    texts = {each.text.strip() for each in ElementTree.parse(tmp_path / "gauge.svg").findall(".//{*}text")}
    assert texts >= {"<b>Cheese</b> & co", "Nearest object", "flower"}

    (tag,) = toured.picture.name_tags(toured.pixels(), toured.size()).values()
    user.double_click((toured, tag.center().toPoint()))
    answer(user, "Tasty")
    assert (list(gauge.regions), gauge.lit.tolist()) == (["Tasty"], lit)
    user.choose("remove-region")
    assert not gauge.regions


def test_keys_reach_the_dots(user, window, toured):
    gauge = window.sim.gauge
    toured.setFocus()
    start = gauge.current
    user.keys("Left", "Right", "Right", "L")
    row = (start + 1) % gauge.datapoints
    assert gauge.lit.tolist() == [row]
    user.keys("Return")
    user.until(lambda: window.sim.steps == gauge.steps[row])


def test_colours_and_the_trajectory_are_chosen_from_the_menu(user, window, toured):
    pictures = []
    window.session.select(window.sim["flower"])
    for id_ in ("colour-plain", "gauge-trajectory", "colour-time", "colour-object", "colour-neuron"):
        user.choose(id_)
        picture = toured.grab().toImage()
        assert picture not in pictures
        pictures.append(picture)
    assert window.sim.gauge.colouring.title == "flower"
    assert not window.registry["colour-condition"].isEnabled()


def test_the_response_map_follows_selection_and_edits(user, window, toured, tmp_path):
    sim, heat = window.sim, window.world.heat

    def warm(x, y):
        user.until(lambda: heat.fresh)
        return ground_at(window, x, y).red() > ground_at(window, x, y).green() + 20

    user.click(sim["cheese"])
    assert not heat.on
    user.press("show-response")
    assert (warm(200, 135), warm(140, 245)) == (True, False)
    user.click(sim["flower"])
    assert (warm(200, 135), warm(140, 245)) == (False, True)
    user.drag(sim.world.objects[1], user.in_world(60, 60))
    assert (warm(100, 60), warm(140, 245)) == (True, False)
    simgui.render(sim, tmp_path / "world.svg", "world")
    assert len(ElementTree.parse(tmp_path / "world.svg").findall(".//{*}rect")) > heat.map.values.size
    user.press("show-response")
    assert (heat.map, sim.steps) == (None, 190)


def test_methods_and_colours_have_radio_marks(window):
    for id_ in ("gauge-pca", "gauge-triangulation", "colour-time"):
        action = window.registry[id_]
        assert action.actionGroup().isExclusive() and (action.icon().isNull() or not action.isIconVisibleInMenu())


def test_stepping_settled_dots_says_so(qtbot, user, panel):
    visit(panel, 2)
    rest(qtbot, panel)
    said = []
    panel.session.said.connect(lambda text, _: said.append(text))
    user.press("gauge-step")
    qtbot.waitUntil(lambda: any("have settled" in text for text in said))
