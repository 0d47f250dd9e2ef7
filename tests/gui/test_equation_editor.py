"""Typed models and their dynamics, by mouse and keyboard."""

import threading
from contextlib import suppress

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox
from pytest import approx

import simgui
from simgui import rules
from simgui.errors import InvalidValue
from simgui.formats.latex import typeset
from simgui.gui.equations.editor import EquationEditor
from simgui.gui.equations.notation import formulas
from simgui.gui.forms import FormDialog
from simgui.gui.forms.numbers import parse_quantity
from simgui.gui.shell.jobs import Job
from simgui.progress import Cancelled, report
from simgui.rules.catalogue import LIBRARY

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
LEAK = rules.Equations(
    "dv/dt = (rest - v) / tau : volt\ndx/dt = -x / tau : 1",
    threshold="v > -50*mV",
    constants={"rest": "-65*mV", "tau": "10*ms"},
    initial={"v": "rest"},
)


@pytest.fixture
def cell(window, monkeypatch):
    monkeypatch.setattr(window.player, "ready", lambda: None)  # or each test would compile
    window.sim.engine.interpreted = True
    window.session.select(cell := window.sim.add_neuron("a", LEAK))
    return cell


def opened(user):
    user.qtbot.mouseClick(user.window.inspector.buttons["edit-equations"], LEFT)
    return user.dialog(EquationEditor)


def retype(user, editor, field, old, new):
    box = editor.boxes[field]
    box.moveCursor(box.textCursor().MoveOperation.Start)
    assert box.find(old)
    user.qtbot.keyClicks(box, new)


def marked(editor):
    boxes = editor.boxes.items()
    return {name: each.cursor.selectedText() for name, box in boxes for each in box.extraSelections()}


def test_closing_the_editor_stops_its_typesetting(user, cell, monkeypatch):
    stopped = threading.Event()

    def endless(*_):
        with suppress(Cancelled):
            while not stopped.wait(0.01):
                report()
        stopped.set()
        return []

    user.until(lambda: not Job.any_running())
    with monkeypatch.context() as patch:
        patch.setattr("simgui.gui.equations.typeset._set", endless)
        editor = opened(user)
        user.until(Job.any_running)
        assert not stopped.wait(0.05)
    editor.reject()
    try:
        user.until(stopped.is_set)
    finally:
        stopped.set()


def test_a_mistake_is_marked_as_it_is_typed_and_changes_nothing(user, cell):
    editor = opened(user)
    retype(user, editor, "equations", "(rest - v) / tau", "rest - v")
    user.until(editor.error.isVisible)
    assert editor.error.text() == "Line 1: the units differ: the left is volt/second, the right is volt"
    assert marked(editor) == {"equations": "rest - v"}
    user.qtbot.mouseClick(editor.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)
    assert editor.isVisible() and cell.rule == LEAK
    asked = user.will_answer("Cancel")
    user.qtbot.keyClick(editor, Qt.Key.Key_Escape)
    assert asked and editor.isVisible()


@pytest.mark.parametrize(
    ("field", "text", "place", "words"),
    [
        ("constants", "rest = -65*mV  # 🙂\ntau = 10*mss", "mss", "Line 2: 'mss' is not defined"),
        ("constants", "rest = -65*mV\ntau = 1*ms\ntau = 2*ms", "tau", "Line 3: 'tau' is given twice"),
        ("constants", "rest = -65*mV\ntau = 1*ms\ndt = 2*ms", "dt", "Line 3: 'dt' is the simulation's own"),
        ("initial", "x = 1\nq = 2", "q", "Line 2: 'q' is not a state variable"),
        ("initial", "x = 1\nv = 2*nA", "2*nA", "Line 2: the units differ"),
        ("reset", "x = 0\nv = rest +", "+", "Line 2: this cannot be read"),
    ],
)
def test_each_box_gets_its_own_mistakes(user, cell, field, text, place, words):
    editor = opened(user)
    editor.boxes[field].setPlainText(text)
    assert not editor.check()
    assert marked(editor) == {field: place} and editor.error.text().startswith(words)


def test_new_equations_keep_the_variables_that_remain_and_undo_as_one(user, cell, window, monkeypatch):
    window.sim.run(1)
    cell.set(**{"state.v": -0.055, "state.x": 0.5})
    editor, compiled = opened(user), []
    monkeypatch.setattr(window.player, "ready", lambda: compiled.append(cell.rule))
    window.session.select()
    retype(user, editor, "equations", "-x / tau", "(gain - x) / tau")
    retype(user, editor, "constants", "-65*mV", "-70*mV; gain = 2")
    user.qtbot.mouseClick(editor.apply_button, LEFT)
    assert (cell.state["v"], cell.state["x"], cell.rule.constants["gain"]) == (-0.055, 0.5, "2")
    assert compiled == [cell.rule] and not editor.edited
    user.until(lambda: len(editor.formulas.drawn) == 3 and "gain" in editor.formulas.latex[1])
    window.sim.undo()
    assert cell.rule == LEAK and editor.boxes["equations"].toPlainText() == LEAK.equations
    cell.rule = LEAK.replace(equations=LEAK.equations.replace(": 1", ": amp"))
    assert (cell.state["v"], cell.state["x"]) == (-0.055, 0)
    cell.delete()
    assert not editor.apply() and "Undo" in editor.error.text()


def test_constants_and_state_show_and_take_prefixed_units(user, cell, window):
    form, voltage = window.inspector.form_now("neurons"), window.inspector.states["neurons"].editors["state_v"]
    tau = form.editors["rule.constants.tau"]
    assert (tau.text(), voltage.text()) == ("10 ms", "-65 mV")
    user.type(voltage, "-70")
    user.type(tau, "0,5 s")
    assert (cell.state["v"], cell.rule.constants["tau"], tau.text()) == (-0.07, "500*ms", "500 ms")
    user.type(tau, "3 mV")
    assert "should be in ms" in form.error.text().lower() and cell.rule.constants["tau"] == "500*ms"


def test_reading_quantities():
    for text, value in {"−65 mV": -0.065, "2e3µV": 0.002, "1*V": 1, "1e-1": 1e-4, "≈ 0 µV": 0, "3uV": 3e-6}.items():
        assert parse_quantity(text, "V", "mV") == value
    assert (parse_quantity("20 ms", "s", "s"), parse_quantity("2 MΩ", "Ω", "Ω")) == (0.02, 2e6)
    for text in ("", "mV", "1 mV mV", "1,000 mV", "1 s", "1 __import__('os')"):
        with pytest.raises(InvalidValue):
            parse_quantity(text, "V", "mV")


def test_a_drag_acts_at_once_compiles_nothing_and_undoes_as_one(user, cell, window):
    sim = window.sim
    user.choose("plot-phase-plane")
    view = window.features["plots"].current.view
    sim.run(1)
    kernels = sim.engine.program(sim.taps()).uncompiled()
    slider = window.inspector.form_now("neurons").editors["rule.constants.rest"].slider
    handle = QPoint(round(7 + (slider.width() - 14) * slider.value() / slider.maximum()), slider.height() // 2)
    user.qtbot.mousePress(slider, LEFT, PLAIN, handle)
    for shift in (10, 20):
        before = cell.rule.constants.setting("rest")
        user.qtbot.mouseMove(slider, handle + QPoint(shift, 0))
        rest = cell.rule.constants.setting("rest")
        assert rest > before
        user.until(lambda rest=rest: view.chart.series and view.chart.series[-1].x == approx([rest]))
    user.qtbot.mouseRelease(slider, LEFT, PLAIN, handle + QPoint(20, 0))
    assert sim.engine.program(sim.taps()).uncompiled() == kernels
    sim.undo()
    assert cell.rule == LEAK and len(sim.plots) == 1


def test_a_click_in_the_phase_plane_starts_there_and_its_axes_are_in_millivolts(user, cell, window, tmp_path):
    user.choose("plot-phase-plane")
    view = window.features["plots"].current.view
    user.until(lambda: not view.chart.empty and view.figure.box.width() > 200)
    QApplication.processEvents()
    user.qtbot.mouseClick(view.figure.viewport(), LEFT, PLAIN, view.figure.pixel(-0.055, 0.2).toPoint())
    assert (cell.state["v"], cell.state["x"]) == (approx(-0.055, abs=2e-4), approx(0.2, abs=0.02))
    view.export(tmp_path / "plane.svg")
    assert "(mV)" in (picture := (tmp_path / "plane.svg").read_text()) and ">-60<" in picture
    user.choose("plot-settings")
    (dialog := user.dialog(FormDialog)).activateWindow()
    user.until(dialog.isActiveWindow)
    user.type(dialog.form.editors["left"], "-90")
    assert view.plot.left == -0.09


def test_the_library_is_in_the_menus_and_in_the_inspector(user, cell, window):
    user.choose("add-morris-lecar")
    target = window.sim.neurons[-1]
    assert target.rule == rules.library("morris-lecar")
    user.pick(window.inspector.form_now("neurons").editors["rule.library"], "Wang-Buzsáki")
    assert (target.rule, target.state["v"]) == (rules.library("wang-buzsaki"), -0.064)
    window.session.select(link := window.sim.connect(cell, target, 1.0)[0])
    user.choose("synapse-nmda")
    assert (link.synapse_model, link.weight) == (rules.library("nmda"), 1e-9)
    assert window.inspector.states["links"].editors["state_w"].text() == "1 nS"
    editor = opened(user)
    retype(user, editor, "on_pre", "x += 1", "v_post += 1*nA")
    assert not editor.check() and marked(editor) == {"on_pre": "1*nA"}
    retype(user, editor, "on_pre", "nA", "mV")
    assert editor.apply() and link.synapse_model.on_pre == "v_post += 1*mV"


def test_weights_are_shown_and_typed_in_the_unit_of_their_port(user, cell, window):
    cells = window.sim.add_population("cells", 3, rules.library("conductance-lif"))
    window.session.select(projection := window.sim.connect(cells, cells, 6e-9, port="ge"))
    field = window.inspector.form_now("projections").editors["distribution.value"]
    assert field.text() == "6 nS" and window.inspector.summaries["projections"].text().endswith("of weight 6 nS")
    user.type(field, "4")
    assert (projection.weight == 4e-9).all()


def test_a_population_gets_its_equations_before_it_is_added(user, cell, window):
    user.choose("add-population")
    dialog = user.dialog(FormDialog)
    dialog.form.handle.set(rule=LEAK)
    dialog.form.refresh()
    user.qtbot.mouseClick(dialog.form.editors["rule.equations"].button, LEFT)
    retype(user, editor := user.dialog(EquationEditor), "constants", "10*ms", "4*ms")
    editor.accept()
    assert dialog.form.editors["rule.constants.tau"].text() == "4 ms"
    dialog.accept()
    assert window.sim.groups[0].rule.constants["tau"] == "4*ms"


def test_brackets_keep_the_meaning_and_the_whole_library_has_formulas():
    rule = simgui.rules.Equations(
        "y = -(a - (b - 1e-9)) * (a + b)**-tau_inf : 1", constants={"a": 1, "b": 2, "tau_inf": 1}
    )
    plain = formulas(rule)[0].replace(r"\left", "").replace(r"\right", "").replace("{", "").replace("}", "")
    assert plain == r"y = -(a - (b - 1 \times 10^-9)) \, (a + b)^-\tau_\infty"
    for name in LIBRARY:
        assert typeset(formulas(rules.library(name))[-1]).width > 20


def test_a_selected_group_that_has_lost_its_neurons_has_no_equations_to_edit(window):
    neurons = window.sim.add_neurons(2, LEAK)
    group = window.sim.group(neurons)
    window.session.select(group)
    neurons.delete()
    assert not window.registry["edit-equations"].isEnabled()


@pytest.mark.parametrize("command", ["new", "close"])
def test_typed_equations_are_asked_about_before_their_window_moves_on(user, window, cell, command):
    retype(user, editor := opened(user), "equations", "-x / tau", "-2 * x / tau")
    window.asks_before_closing, sim = True, window.sim
    asked = user.will_answer("Cancel")
    window.registry[command].trigger()
    assert asked[0].startswith("Equations have been typed, but not applied.")
    assert window.isVisible() and window.sim is sim and editor.isVisible() and editor.edited


def test_a_constant_shows_its_unit_beside_its_slider(user, window, cell):
    cell.set(**{"rule.constants.rest": "-54.387*mV"})
    window.resizeDocks([window.docks["inspector"]], [1], Qt.Orientation.Horizontal)
    user.until(lambda: window.inspector.width() == window.inspector.minimumWidth())
    field = window.inspector.form_now("neurons").editors["rule.constants.rest"]
    assert field.text() == "-54.387 mV" and field.slider.x() > field.fontMetrics().horizontalAdvance(field.text()) + 6
