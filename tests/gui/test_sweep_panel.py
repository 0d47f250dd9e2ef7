import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu

import simgui
from simgui import rules
from simgui.experiments import Results
from simgui.experiments.parameters import values_for
from simgui.experiments.saving import SWEEP
from simgui.gui.forms.form import Form
from simgui.gui.shell.window import Window
from simgui.gui.sweeps.choices import selected_choices

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def sim(window):
    sim = window.sim
    a = sim.add_neuron("a", rules.Linear(), (0, 0), clamped=True, activation=1)
    sim.connect(a, sim.add_neuron("b", rules.Linear(), (150, 0)), weight=0.4)
    return sim


def pick(user, button, title):
    user.qtbot.mouseClick(button, LEFT)
    menu = user.dialog(QMenu)
    (action,) = (each for each in menu.actions() if each.text() == title)
    user.qtbot.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
    user.come_back()


def test_a_student_sweeps_a_weight_exports_the_table_and_opens_a_run(user, window, sim, tmp_path):
    controller = window.features["sweeps"]
    assert controller.panel is None
    user.click(sim["a->b"])
    user.choose("sweep-panel")
    panel = controller.panel
    pick(user, panel.design.vary, "Weight")
    pick(user, panel.design.measure, "Final value of b")
    values = panel.design.parameter_rows[0][1]
    assert values.selectedText() == "0 to 0.8 in 5" and panel.focusWidget() is values
    assert panel.design.vary.nextInFocusChain() is panel.design.parameter_rows[0][0]
    user.type(values, "0 to")
    assert panel.design.error.isVisible() and sim.sweep.parameters[0].values == "0 to 0.8 in 5"
    user.type(values, "0.1, 0.5, 0.9")
    user.type(panel.form.editors["seeds"], "2")
    user.press("run-sweep")
    user.until(lambda: not controller.busy)
    assert panel.view.chart.series[-1].y == pytest.approx([0.1, 0.5, 0.9])
    assert "Every seed gave the same result" in panel.status.text() and sim.steps == 0

    user.will_name(tmp_path / "runs.csv")
    user.qtbot.mouseClick(panel.save, LEFT)
    assert (tmp_path / "runs.csv").read_text() == controller.results.csv()

    figure = panel.view.figure
    figure.repaint()
    user.qtbot.mouseDClick(figure.viewport(), LEFT, PLAIN, figure.pixel(0.5, 0.5).toPoint())

    def others():
        return [each for each in QApplication.topLevelWidgets() if isinstance(each, Window) and each is not window]

    user.until(others)
    (other,) = others()
    assert other.sim["a->b"].weight == 0.5 and sim["a->b"].weight == 0.4 and other.sim.files.path is None
    other.close()
    other.deleteLater()

    user.qtbot.mouseClick(panel.design.parameter_rows[0][2], LEFT)
    assert not sim.sweep.parameters and not values.isVisible()
    sim.undo()
    assert values.isVisible() and values.text() == "0.1, 0.5, 0.9"


def test_one_click_plots_performance_against_damage(user, window, sim):
    user.click(sim["a->b"])
    user.choose("sweep-damage")
    controller = window.features["sweeps"]
    user.until(lambda: not controller.busy)
    assert controller.panel.view.chart.series[-1].y == pytest.approx([0.4, 0]) and not sim["a->b"].lesioned


def test_cancel_keeps_the_finished_runs_and_continue_adds_to_them(user, window, sim):
    sim.sweep.set(seeds=100_000)
    controller = window.features["sweeps"]
    user.choose("run-sweep")
    done = 0
    for _ in range(2):
        user.until(lambda done=done: len(controller.results) > done)
        user.press("cancel-sweep")
        user.until(lambda: not controller.busy)
        done = len(controller.results)
        assert controller.panel.table.model().rowCount() == done and "Stopped after" in controller.panel.status.text()
        user.press("continue-sweep")
    window.session.open(simgui.Simulation())
    assert not controller.busy and controller.results is None and not controller.dock.shown


def test_results_are_undoable_and_come_back_with_the_file(user, window, sim, tmp_path):
    sim.sweep.set(parameters=[{"path": "a->b", "values": "0.1, 0.5"}], measures=["final:b"], seeds=1)
    user.click(sim["b"])
    user.type(window.inspector.findChild(Form).editors["name"], "out")
    controller = window.features["sweeps"]
    user.choose("run-sweep")
    user.until(lambda: not controller.busy)
    user.choose("clear-sweep")
    assert controller.panel.view.chart.empty
    sim.undo()
    user.will_name(tmp_path / "swept.net")
    user.choose("save")
    user.choose("new")
    user.choose("open")
    user.until(lambda: controller.dock.shown)
    assert controller.results["final:out"] == pytest.approx([0.1, 0.5]) and not window.sim.files.modified
    assert controller.panel.view.chart.series[-1].y == pytest.approx([0.1, 0.5])


def test_a_sweep_is_set_up_from_the_menu(user, window, sim):
    user.click(sim["a->b"])
    user.choose("sweep-vary")
    user.dialog(QMenu).actions()[0].trigger()
    user.dialog(QMenu).close()
    assert sim.sweep.parameters[0].path == "a->b.weight"
    assert window.features["sweeps"].panel.view.chart.hint.startswith("Press Run")


@pytest.mark.parametrize("name", ["spiking-vehicle", "addition", "hopfield-memory", "decision-task"])
def test_whatever_is_offered_can_be_varied(name):
    sim = simgui.load(name)
    kinds = (sim.neurons, sim.links, sim.groups, sim.projections, sim.world.objects, sim.world.creatures)
    for selection in ([rows[:count] for rows in kinds if len(rows)] for count in (1, 3)):
        for _, parameter in selected_choices(sim, selection):
            assert values_for(sim, parameter.path, parameter.values)


def test_the_console_edits_runs_and_undoes_the_live_simulation(user, window, sim):
    user.choose("console")
    user.come_back()
    console = window.panels["console"]

    def enter(*lines):
        for line in lines:
            console.input.setFocus()
            user.qtbot.keyClicks(console.input, line)
            user.qtbot.keyClick(console.input, Qt.Key.Key_Return)
        return console.output.toPlainText().splitlines()[-1]

    with user.qtbot.waitSignal(window.session.advanced):
        assert enter("for _ in range(2):", "  sim.run(3)", "", "sim.steps") == "6"
    assert "did you mean" in enter("sim['creatur']") and "ZeroDivisionError" in enter("1/0")
    assert "close this panel" in enter("exit()") and "EOFError" in enter("input()")
    enter("sim['a->b'].weight = 0.9")
    assert sim["a->b"].weight == 0.9
    user.keys("Ctrl+Z")
    assert sim["a->b"].weight == 0.4
    window.session.open(simgui.load("logic-gates"))
    assert enter("'xor' in sim") == "True"


def test_run_takes_the_keys_from_a_field(user, window, sim):
    user.click(sim["a->b"])
    user.choose("sweep-panel")
    controller = window.features["sweeps"]
    pick(user, controller.panel.design.vary, "Weight")
    values = controller.panel.design.parameter_rows[0][1]
    values.setFocus()
    assert values.hasFocus()
    user.qtbot.mouseClick(controller.panel.buttons["run"], LEFT)
    assert controller.busy and not values.hasFocus()
    controller.cancel()
    user.until(lambda: not controller.busy)


def test_tab_goes_through_the_settings_before_run(user, window, sim):
    user.choose("sweep-panel")
    panel = window.features["sweeps"].panel
    panel.design.vary.setFocus()
    met = []
    while panel.buttons["run"] not in met and len(met) < 20:
        user.qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        met.append(window.focusWidget())
    assert met[0] is panel.design.measure and met[-1] is panel.buttons["run"]
    assert met[1] is panel.form.editors["duration"] and panel.form.editors["seeds"] in met


def test_many_results_are_charted_in_the_background(user, window, sim):
    sim.sweep.set(parameters=[{"path": "links.weight", "values": "0 to 1 in 30"}], seeds=1000)
    results = Results(sim, sim.model[SWEEP])
    results._done[:], results._values[:] = True, 2.0
    user.choose("sweep-panel")
    panel = window.features["sweeps"].panel
    results.keep_in(sim)
    assert panel.view.chart.hint == "Working…"
    user.until(lambda: "same result" in panel.status.text())
    assert panel.view.chart.points[0].y.tolist() == [2.0] * 30 and panel.table.model().rowCount() == 30_000
