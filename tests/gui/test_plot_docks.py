import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QMenu

import simgui
from simgui import rules
from simgui.gui import plots
from simgui.gui.drawing import theme
from simgui.gui.forms import FormDialog
from simgui.gui.plots.view import ChartView
from simgui.simulation.charts import Axis, Bars, Chart, Dots, Image, Line, Span, Ticks

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def docks(window):
    return list(window.features["plots"].docks.values())


def run(user, steps):
    user.window.player.run(steps)
    user.until(lambda: not user.window.player.running)


def click_in_menu(user, menu, title):
    (action,) = (action for action in menu.actions() if action.text() == title)
    user.qtbot.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
    user.come_back()


def hover(figure, at):
    none = Qt.MouseButton.NoButton
    QApplication.sendEvent(figure.viewport(), QMouseEvent(QMouseEvent.Type.MouseMove, at, at, none, none, PLAIN))


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


@pytest.fixture
def view(window):
    view = ChartView(window.session)
    view.setParent(window, Qt.WindowType.Window)
    view.resize(720, 400)
    view.show()
    return view


def test_plot_change_extend_export_and_close_by_mouse(user, window, tmp_path):
    cell, other = user.place((150, 100), (300, 100))
    cell.rule = rules.LIF(bias=2)
    user.click(other)
    assert not window.registry["plot-raster"].isEnabled() and not window.registry["plot-voltage"].isEnabled()
    user.click(cell)
    user.choose("plot-voltage")
    (dock,) = docks(window)
    run(user, 100)
    user.until(lambda: dock.view.chart.series and len(dock.view.chart.series[0].x) == 100)
    assert (dock.view.chart.x.title, dock.view.chart.y.title) == ("Time (s)", "Voltage")

    user.qtbot.mouseClick(dock.header.buttons["plot-settings"], LEFT)
    dialog = user.dialog(FormDialog)
    user.type(dialog.form.editors["seconds"], "0,05")
    user.pick(dialog.form.editors["variable"], "Rate")
    user.finish(dialog)
    assert (dock.plot.seconds, dock.plot.variable) == (0.05, "rate")

    user.click(other)
    user.qtbot.mouseClick(dock.header.buttons["plot-include"], LEFT)
    assert not dock.header.buttons["plot-include"].isEnabled()
    run(user, 100)
    user.will_name(tmp_path / "numbers")
    user.qtbot.mouseClick(dock.header.buttons["plot-more"], LEFT)
    click_in_menu(user, QApplication.activePopupWidget(), "Export Numbers as CSV…")
    lines = (tmp_path / "numbers.csv").read_text().splitlines()
    assert (lines[0], len(lines)) == (f"Time (s),{cell.name}.rate,{other.name}", 51)

    user.qtbot.mouseClick(dock.header.buttons["plot-close"], LEFT)
    assert not docks(window) and not window.sim.plots
    user.press("undo")
    user.until(lambda: not docks(window)[0].view.chart.empty)


def test_right_click_offers_plots(user, window):
    link = user.link(*user.place((150, 100), (350, 100)))
    canvas, at = user.locate(link)
    QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, canvas.mapToGlobal(at)))
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(window.menus["Plot"].menuAction())
    user.qtbot.keyClick(menu, Qt.Key.Key_Right)
    user.qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    assert [plot.things for plot in window.sim.plots] == [[link]]


def test_undo_closes_the_settings_with_their_plot(user, window):
    user.choose("plot-creature-path")
    user.choose("plot-settings")
    dialog = user.dialog(FormDialog)
    window.sim.undo()
    assert not dialog.isVisible() and not docks(window)


def test_the_coding_curve_follows_its_encoder(user, window):
    (cell,) = user.place((150, 100))
    cell.rule = rules.RegularEncoder()
    user.click(cell)
    user.choose("plot-coding")
    view = docks(window)[0].view
    user.until(lambda: view.chart.series and view.chart.series[0].y.max() == pytest.approx(1, abs=0.01))
    cell.set(**{"rule.f_max": 2000})
    user.until(lambda: view.chart.series[0].y.max() == pytest.approx(0.5))


def test_many_plots_stay_readable_and_follow_the_file(user, window):
    sim = simgui.Simulation()
    cells = sim.add_population("cells", 4)
    for kind in ("raster", "time-series", "bars", "histogram", "xy"):
        sim.plots.add(kind, cells)
    window.session.open(sim)
    user.until(lambda: [dock.view.chart.x.title for dock in docks(window)[:3]] == ["Time (s)", "Time (s)", ""])
    shown = [dock for dock in docks(window) if not dock.visibleRegion().isEmpty()]
    assert len(shown) == 3 and all(dock.width() >= 320 and dock.view.height() >= 150 for dock in shown)
    assert window.canvas.width() >= 500 and window.canvas.height() >= 330
    window.session.open(simgui.Simulation())
    assert not docks(window)


def test_read_out_double_click_zoom_and_table(user, view):
    view.show_chart(Chart([Span(0, 1), Line([1, 2, 3], [10, 100, 1000], "<i>loss")], Axis("Step"), Axis(log=True)))
    QApplication.processEvents()
    figure, at = view.figure, view.figure.pixel(2, 100)
    hover(figure, at)
    assert figure.reading()[2] == "<i>loss = 100  ·  Step 2"
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase(0), False)
    QApplication.sendEvent(figure.viewport(), wheel)
    view.show_chart(view.chart)
    assert np.ptp(figure.frame().across) < 2
    with user.qtbot.waitSignal(view.point_chosen) as chosen:
        user.qtbot.mouseDClick(figure.viewport(), LEFT, PLAIN, at.toPoint())
    assert chosen.args == [1, 1] and np.ptp(figure.frame().across) > 3

    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
    click_in_menu(user, view.findChild(QMenu), "Show Numbers")
    assert view.table.isVisible() and view.table.model().index(2, 1).data() == "1000"


def test_a_heat_map_reads_out_the_cell_under_the_cursor(view):
    axes = Axis("Chosen", ticks=["left", "right"]), Axis("Correct", ticks=["left", "right"], inverted=True)
    view.show_chart(Chart([Image([[9, 1], [2, 8]], "Trials", numbered=True)], *axes))
    QApplication.processEvents()
    hover(view.figure, QPointF(600, 60))
    assert view.figure.reading()[2] == "Trials 1  ·  Chosen right  ·  Correct left"


def test_thinning_keeps_a_single_peak_and_the_theme_is_followed(user, window, view):
    y = np.zeros(200_000)
    y[123_456] = 1
    view.show_chart(Chart([Line(np.arange(len(y)), y)]))
    for scheme in ("dark", "light"):
        user.choose(f"theme-{scheme}")
        image, peak = view.figure.grab().toImage(), view.figure.pixel(123_456, 0.9).toPoint()
        assert image.pixelColor(1, 1) == theme.colours().surface
        assert max(QColor(image.pixel(peak + QPoint(dx, 0))).hsvSaturation() for dx in (-1, 0, 1)) > 80


def test_svg_and_png_show_the_same_picture(view, tmp_path):
    x, random = np.arange(5), np.random.default_rng(0)
    series = [Span(0, 1, "a & b"), Bars(x, x - 2, "<b>", error=0.3), Line(x, x, dashed=True, marked=True), Dots(x, -x)]
    view.show_chart(Chart(series, Axis("<i>x"), Axis("y"), caption="RMSE 1"))
    view.export(tmp_path / "a.png")
    view.export(tmp_path / "a.svg")
    png = QImage(str(tmp_path / "a.png"))
    drawn = QImage(png.size(), png.format())
    with QPainter(drawn) as painter:
        QSvgRenderer(str(tmp_path / "a.svg")).render(painter)
    assert pixels(png).std() > 20 and (np.abs(pixels(png) - pixels(drawn)).max(axis=2) > 60).mean() < 0.006
    assert "&lt;i&gt;x" in (tmp_path / "a.svg").read_text()

    view.show_chart(Chart([Ticks(random.random(90_000), random.integers(2000, size=90_000))], y=Axis(limits=(0, 4000))))
    inked = np.ptp(pixels(view.figure.grab().toImage()), axis=2) > 30
    middle = round(view.figure.pixel(0, 2000).y())
    assert not inked[: middle - 2].any() and inked[middle : middle + 100].mean() > 0.2


@pytest.mark.parametrize("y", [[], [np.nan] * 2, [1.0], [1e308, -1e308], [np.inf, 0], [0, 1e-320], [1, 1 + 1e-15]])
def test_awkward_numbers_are_drawn(view, y):
    x = np.arange(len(y))
    for log in (False, True):
        view.show_chart(Chart([Line(x, y), Bars(x, y), Dots(y, x), Ticks(x, y)], y=Axis(log=log)))
        view.grab()
        assert np.isfinite(view.figure.frame().up).all() and view.figure.frame().up[0] < view.figure.frame().up[1]
        view.figure.frame().nearest(50, 50)


def test_pyqtgraph_waits_for_the_first_chart():
    code = "import sys, simgui.gui.shell.window, simgui.gui.plots.view; sys.exit('pyqtgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_no_kind_of_plot_takes_the_id_of_a_command():
    ids = [action.id for action in plots.actions()]
    assert len(set(ids)) == len(ids)


def test_a_network_that_counts_steps_sets_the_span_in_steps(user, window):
    plot = window.sim.plots.add("time-series", window.sim.add_neuron("a"), seconds=0.3)
    user.choose("plot-settings")
    span = user.dialog(FormDialog).form.editors["seconds"]
    assert span.text() == "300"
    user.type(span, "50")
    user.finish(user.dialog(FormDialog))
    assert plot.seconds == pytest.approx(0.05)


def test_a_network_at_rest_looks_at_rest(user, window):
    sim = window.sim
    pair = sim.add_neurons(2, rules.Linear(), activation=1.0)
    sim.connect(pair, pair, 0.9, pattern="one-to-one", self_links=True)
    for kind in ("xy", "time-series"):
        sim.plots.add(kind, pair, seconds=0.02)
    for steps in (10, 200):
        sim.run(steps)
        for dock in docks(window):
            dock.view.complete()
    path, series = (dock.view.figure for dock in docks(window))
    assert min(path.frame().across[1], path.frame().up[1]) > 0.9 and np.ptp(series.frame().up) >= 0.199
    path.fit()
    assert np.ptp(path.frame().across) == pytest.approx(0.2)


def test_tabs_of_one_kind_name_what_they_show(window):
    for kind, name in (("bars", "a"), ("bars", "b"), ("histogram", "c")):
        window.sim.plots.add(kind, window.sim.add_neuron(name))
    assert [dock.windowTitle() for dock in docks(window)] == ["Bars: a", "Bars: b", "Histogram"]


def test_tabs_that_show_the_same_are_numbered(window):
    neuron = window.sim.add_neuron("a")
    for _ in range(2):
        window.sim.plots.add("bars", neuron)
    assert [dock.windowTitle() for dock in docks(window)] == ["Bars: a", "Bars: a (2)"]


def test_crowded_bars_are_all_named_in_full(view):
    names = ["Owl", "Parrot", "Duck", "Bat", "Otter", "Wolf", "Rabbit", "Shark", "Tortoise"]
    view.resize(380, 240)
    view.show_chart(Chart([Bars(np.arange(9), np.ones(9))], Axis(ticks=names)))
    view.grab()
    ruler = view.figure.rulers[0]
    [(spacing, values)] = ruler.tickValues(*ruler.range, view.figure.box.width())
    assert ruler.tickStrings(values, 1, spacing) == names
