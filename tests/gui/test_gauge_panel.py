from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QToolButton

import simgui
from simgui.gauge import compile_kernels
from simgui.gui import theme
from simgui.gui.jobs import Job
from simgui.gui.window import Window


@pytest.fixture
def window(qtbot, tmp_path):
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(tmp_path))
    window = Window(simgui.Simulation())
    qtbot.addWidget(window)
    window.show()
    yield window
    Job.wait_for_all()


@pytest.fixture
def panel(window):
    compile_kernels()
    window.sim.gauge.on = True
    window.sim.add_neurons(5, clamped=True)
    return window.panels["gauge"]


def click(qtbot, panel, id_):
    buttons = panel.window().findChildren(QToolButton)
    (button,) = (each for each in buttons if each.defaultAction() and each.defaultAction().objectName() == id_)
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def visit(panel, count, seed=0):
    sim = panel.session.sim
    for state in np.random.default_rng(seed).random((count, 5)):
        sim.neurons.activation = state
        sim.step()
    panel.session.advanced.emit()


def rest(qtbot, panel):
    gauge = panel.session.sim.gauge

    def resting():
        done = gauge.dots.layout.settled or not panel.dance.playing
        return done and panel.pixels().shape[1] == gauge.datapoints and not panel.motion.moving and not panel.dance.busy

    qtbot.waitUntil(resting, timeout=20_000)


def colour_at(panel, row):
    return panel.grab().toImage().pixelColor(*panel.pixels()[:, row].astype(int).tolist())


def test_states_become_green_dots_clear_of_the_text_and_the_current_one_is_red(qtbot, panel):
    visit(panel, 6)
    rest(qtbot, panel)
    assert list(panel.readouts().values())[:2] == ["5", "6"]
    assert all(panel.plot_area.adjusted(-1, -1, 1, 1).contains(QPointF(x, y)) for x, y in panel.pixels().T)
    assert colour_at(panel, 5) == theme.colours().positive
    assert colour_at(panel, 0).green() > colour_at(panel, 0).red() + 50
    qtbot.mouseMove(panel, QPointF(*panel.pixels()[:, 2]).toPoint())
    qtbot.waitUntil(lambda: panel.news() == "State 3, first seen at step 3")


def test_stop_step_and_play(qtbot, panel):
    dots = panel.session.sim.gauge.dots
    click(qtbot, panel, "gauge-stop")
    visit(panel, 20)
    rest(qtbot, panel)
    start = dots.layout
    click(qtbot, panel, "gauge-step")
    qtbot.waitUntil(lambda: dots.layout.iteration == 1)
    stepped = dots.layout
    click(qtbot, panel, "gauge-play")
    qtbot.waitUntil(lambda: dots.layout.iteration > 1 and dots.layout.settled)
    assert start.iteration == 0
    assert start.stress > stepped.stress > dots.layout.stress


def test_triangulation_leaves_the_dots_still(qtbot, panel):
    gauge = panel.session.sim.gauge
    visit(panel, 12)
    rest(qtbot, panel)
    before = gauge.dots.layout.coordinates
    click(qtbot, panel, "gauge-triangulation")
    visit(panel, 4, seed=1)
    rest(qtbot, panel)
    assert np.array_equal(gauge.dots.layout.coordinates[:12], before)
    click(qtbot, panel, "gauge-triangulation")
    assert gauge.method == "sammon"


def test_off_clear_and_undo(qtbot, panel):
    sim = panel.session.sim
    visit(panel, 3)
    click(qtbot, panel, "gauge-on")
    visit(panel, 3, seed=1)
    assert (sim.gauge.datapoints, panel.news()) == (3, "Off")
    click(qtbot, panel, "gauge-clear")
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
