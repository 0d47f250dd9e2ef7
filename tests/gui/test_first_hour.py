"""What a newcomer meets: the layout of a small screen, the Add palette, and things that say what they are."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

import simgui
from simgui import rules
from simgui.gui.canvas import neuron_painter
from simgui.gui.forms import FormDialog
from simgui.gui.forms.numbers import live_text, parse_number
from simgui.gui.shell.actions import Action, Actions
from simgui.gui.shell.add_palette import AddPalette

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def offered(window, thing, field):
    window.session.select(thing)
    options = window.inspector.form_now(thing.table_name).editors[field]
    return {options.itemText(index) for index in range(options.count())}


@pytest.mark.parametrize("panel", ["sweep-panel", "training-panel"])
def test_a_wide_panel_leaves_the_world_and_the_notes_readable_on_a_small_screen(user, window, panel):
    window.session.open(sim := simgui.load("first-steps"))
    window.resize(1024, 730)
    user.choose(panel)
    window.session.select(sim.neurons[0])
    for _ in range(3):
        user.come_back()
    assert window.size().toTuple() == (1024, 730)
    assert min(window.world.width(), window.canvas.width()) >= 340
    assert window.world.height() >= 220 and window.docks["notes"].height() >= 280


def test_a_double_click_on_a_heading_gives_its_panel_the_window_and_another_gives_it_back(user, window):
    dock, before = window.docks["world"], window.world.size()
    for wanted in (lambda: window.world.width() == window.width(), lambda: window.world.size() == before):
        user.qtbot.mouseDClick(dock.titleBarWidget(), LEFT, PLAIN, QPoint(20, 10))
        user.qtbot.waitUntil(wanted)
    assert window.canvas.isVisible()


def test_a_plot_can_be_maximised_and_another_file_ends_that(user, window):
    window.sim.plots.add("time-series", window.sim.add_neuron())
    user.come_back()
    (dock,) = window.features["plots"].docks.values()
    user.qtbot.mouseDClick(dock.titleBarWidget(), LEFT, PLAIN, QPoint(20, 10))
    user.qtbot.waitUntil(lambda: dock.width() == window.width() and not window.canvas.isVisible())
    window.session.open(simgui.load("first-steps"))
    user.qtbot.waitUntil(lambda: window.canvas.isVisible() and window.world.isVisible())


def test_a_presentation_is_large_and_the_mouse_still_hits_what_it_points_at(user, window):
    neuron, usual = window.sim.add_neuron(at=(0, 0)), window.transport.clock.fontMetrics().height()
    user.keys("F11")
    user.come_back()
    window.canvas.fit()
    factor = window.canvas.magnification
    assert window.isFullScreen() and factor > 1 and window.transport.clock.fontMetrics().height() > usual
    user.click((window.canvas, user.locate(neuron)[1] * factor))
    assert list(window.session.selection[0]) == [neuron]
    user.keys("F11")
    assert not window.isFullScreen() and window.canvas.magnification == 1
    assert window.transport.clock.fontMetrics().height() == usual


def test_the_add_palette_is_searched_by_keys_and_picked_from_by_mouse(user, window):
    user.press("add-menu")
    palette = user.dialog(AddPalette)
    user.qtbot.keyClicks(palette.search, "nothing of the kind")
    user.qtbot.keyClick(palette.search, Qt.Key.Key_Return)
    assert palette.isVisible() and not palette.list.count()
    palette.search.clear()
    user.qtbot.keyClicks(palette.search, "lif")
    user.qtbot.keyClick(palette.search, Qt.Key.Key_Return)
    assert window.sim.neurons[0].rule.kind == "lif"
    user.press("add-menu")
    palette = user.dialog(AddPalette)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right):
        user.qtbot.keyClick(palette.search, key)
    assert palette.list.currentItem().text() not in ("Neuron", "Text")
    user.qtbot.keyClicks(palette.search, "sine")
    (tile,) = palette.list.findItems("Sine", Qt.MatchFlag.MatchExactly)
    user.qtbot.mouseClick(palette.list.viewport(), LEFT, PLAIN, palette.list.visualItemRect(tile).center())
    assert window.sim.groups[0].role.kind == "sine"


def test_a_new_kind_appears_in_the_palette_with_a_picture(window):
    actions = Actions(
        window, [Action("add-glia", "Add Glia", print, "|Network/Add/Cells"), Action("other", "No", print)]
    )
    palette = AddPalette(window, actions)
    assert palette.list.itemWidget(palette.list.item(0)).text() == "Cells" and palette.list.count() == 2
    assert palette.list.item(1).text() == "Glia" and not palette.list.item(1).icon().isNull()


def test_a_link_that_learns_looks_different_until_it_is_frozen(user, window):
    sim = window.sim
    link = sim.connect(sim.add_neuron(at=(0, 0)), sim.add_neuron(at=(150, 0)), 1.0)
    window.canvas.fit()

    def picture(**settings):
        link.set(**settings)
        return user.canvas_picture()

    assert picture(learning=None) != picture(learning="hebbian")
    assert picture(frozen=True) == picture(learning=None)


def test_a_spiking_neuron_shows_hertz(window, monkeypatch):
    neuron, written = window.sim.add_neuron(rule=rules.LIF(reference_rate=200), clamped=True, activation=0.25), []
    monkeypatch.setattr(neuron_painter, "draw_centred", lambda *place_and_text: written.append(place_and_text[-1]))
    window.canvas.fit()
    window.canvas.grab()
    window.session.select(neuron)
    assert written == ["Hz", "50"] and window.inspector.summaries["neurons"].text() == "Firing at 50.0 Hz"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (9.61963271845e-13, "≈ 0"),
        (1e-13, "1e-13"),
        (1 / 3e4, "0.00003333"),
        (1234567891.0, "1234567891"),
        (1e6 / 3, "333333"),
    ],
)
def test_numbers_are_written_to_be_read(value, text):
    assert live_text(value) == text
    assert parse_number(text) == pytest.approx(value, rel=1e-3, abs=1e-6)


def test_what_an_episode_counts_is_read_only(user, window):
    user.choose("environment")
    editors = window.inspector.form_now("episode").editors
    assert all(editors[name].isReadOnly() for name in ("reward", "total", "episodes", "moves"))


def test_rules_that_would_be_refused_are_not_offered(window):
    sim = window.sim
    graded, spiking = (sim.add_neurons(2, rule) for rule in (rules.Linear(), rules.LIF()))
    for ends, timed in ((graded, False), (spiking, True)):
        titles = offered(window, sim.connect(ends[0], ends[1], 1.0), "learning")
        assert rules.Hebbian.title() in titles and rules.PES.title() not in titles
        assert (rules.STDP.title() in titles) == timed
    assert rules.Hopfield.title() not in offered(window, sim.group(spiking), "role")
    assert rules.LIF.title() not in offered(window, sim.insert("hopfield", size=4).neurons[0], "rule")
    titles = offered(window, sim.connect(sim.add_ensemble("a", 10), sim.add_ensemble("b", 10)), "learning")
    assert rules.PES.title() in titles and rules.Hebbian.title() not in titles


def test_an_error_leaves_the_status_bar_once_something_succeeds(user, window):
    message = window.statusBar().message
    for succeed in (lambda: user.place((100, 100)), lambda: user.choose("zoom-fit")):
        window.session.said.emit("no", True)
        window.session.select()
        assert "No" in message.text()
        succeed()
        assert not message.text()


def test_a_formula_too_long_for_its_arrow_covers_no_box(window):
    sim = window.sim
    ends = sim.add_ensemble("a", 10, at=(0, 0)), sim.add_ensemble("b", 10, at=(190, 30))
    sim.connect(*ends, function="x * x + sin(3 * x)")
    window.canvas.fit()
    (label,) = window.canvas.picture.arrow_labels()
    assert not any(map(label.rect.intersects, window.canvas.picture.scene().rects()))


def test_a_hopfield_network_shows_its_patterns_and_recalls_one_from_noise(user, window, tmp_path):
    sim, canvas, pattern = window.sim, window.canvas, np.eye(6).ravel() * 2 - 1
    sim.engine.interpreted = True
    user.choose("insert-hopfield")
    user.finish(user.dialog(FormDialog))
    memory = sim.groups[0]
    assert canvas.geometry_now().folded.all()
    middle = canvas.camera.pixel(*memory.neurons.positions.mean(axis=0)) - QRectF(canvas.rect()).center()
    assert middle.manhattanLength() < 10
    memory.neurons.activation = pattern
    user.choose("store-pattern")
    user.choose("noise-pattern")
    assert (memory.neurons.activation != pattern).sum() == 5
    ((thumbnail, _),) = canvas.picture.scene().outlines[0].patterns
    user.click((canvas, canvas.camera.pixel(*thumbnail.center().toTuple()).toPoint()))
    assert (memory.neurons.activation == pattern).all()
    user.keys("Ctrl+Z")
    assert (memory.neurons.activation != pattern).sum() == 5
    assert memory.recall() and (memory.neurons.activation == pattern).all()
    user.click(memory.neurons[0])
    assert len(canvas.geometry_now().curves.rows) == 35
    sim.save(tmp_path / "a.net")
    assert simgui.load(tmp_path / "a.net").groups[0].stored_patterns.tolist() == [pattern.tolist()]
    user.choose("forget-patterns")
    assert memory.stored_patterns.shape == (0, 36)
    with pytest.raises(simgui.SimguiError, match="from 0 to 1"):
        memory.add_noise(2)


def test_a_pinch_zooms_about_the_fingers_and_two_fingers_pan(window):
    canvas, at, device = window.canvas, QPointF(80, 60), QPointingDevice.primaryPointingDevice()
    under, scale = canvas.camera.to_scene(at), canvas.camera.scale
    pinch = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, 0.5, QPointF())
    QApplication.sendEvent(canvas, pinch)
    assert canvas.camera.scale == scale * 1.5 and canvas.camera.to_scene(at) == pytest.approx(under)
    by, none = QPoint(30, -20), Qt.MouseButton.NoButton
    QApplication.sendEvent(canvas, QWheelEvent(at, at, by, by * 2, none, PLAIN, Qt.ScrollPhase.ScrollUpdate, False))
    assert canvas.camera.scale == scale * 1.5 and canvas.camera.to_scene(at + QPointF(by)) == pytest.approx(under)


def test_a_panels_keys_are_kept_from_the_menu_bar_and_go_by_the_focus(user, window):
    """As on macOS, whose menu bar runs the first entry with a key unless the window claims it."""
    user.choose("add-flower")
    user.come_back()
    for focus, neurons in ((window.world, 0), (window.transport.speed, 0), (window.canvas, 1)):
        focus.setFocus()
        asked = QKeyEvent(QEvent.Type.ShortcutOverride, Qt.Key.Key_N, PLAIN, "n")
        asked.ignore()
        QApplication.sendEvent(focus, asked)
        assert asked.isAccepted()
        user.keys("N")
        assert len(window.sim.neurons) == neurons
        assert window.session.selection[0].table_name == ("neurons" if neurons else "creatures")


_OPENED_BY_THE_SYSTEM = """
import sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
import simgui
from simgui.gui import app

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
app._start_qt()
window = simgui.show()
window.session.replaced.connect(lambda: (print(window.sim.neurons[0].name), QApplication.exit()))
QTimer.singleShot(0, lambda: QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(sys.argv[1] + "/a.net")))
app._run_qt()
"""


def test_a_file_that_the_system_names_is_opened(tmp_path):
    sim = simgui.Simulation()
    sim.add_neuron("from_the_dock")
    sim.save(tmp_path / "a.net")
    command = [sys.executable, "-c", _OPENED_BY_THE_SYSTEM, str(tmp_path)]
    assert subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout == "from_the_dock\n"
