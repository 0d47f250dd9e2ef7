"""A screen reader can name every control, the keyboard can reach it, and a picture is never the only clue."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QScrollArea,
    QScrollBar,
    QTabWidget,
    QTextEdit,
    QToolButton,
    QWidget,
)

import simgui
from simgui import rules
from simgui.gui.shell.faults import Report
from simgui.gui.shell.panel import View
from simgui.gui.shell.waiting import Waiting

CONTROLS = QAbstractButton | QAbstractItemView | QAbstractSlider | QAbstractSpinBox | QComboBox | QLineEdit
CONTROLS |= QPlainTextEdit | QTextEdit | QProgressBar | View


def is_control(widget):
    """Not the parts from which Qt builds one."""
    part = isinstance(widget, QScrollBar | QHeaderView) or isinstance(widget.parent(), QComboBox | QLineEdit)
    ours = not (widget.objectName().startswith("qt_") or widget.inherits("QTableCornerButton"))
    return isinstance(widget, CONTROLS) and widget.isVisible() and ours and not part


def by_keyboard(widget):
    """An action's button has its menu, and a list that a search field steers needs no stop of its own."""
    excused = isinstance(widget, QProgressBar) or (isinstance(widget, QToolButton) and widget.defaultAction())
    steered = widget is getattr(widget.parent(), "list", None) and hasattr(widget.parent(), "search")
    return excused or steered or widget.focusPolicy() & Qt.FocusPolicy.TabFocus


def faults(top):
    if not top.windowTitle():
        yield f"{type(top).__name__} has no title"
    for widget in filter(is_control, top.findChildren(QWidget)):
        text = widget.text() if isinstance(widget, QAbstractButton) else ""
        what = f"{type(widget).__name__} '{text or widget.objectName()}' in {type(widget.parent()).__name__}"
        if not (widget.accessibleName() or text):
            yield f"{what} has no name"
        wordless = isinstance(widget, QToolButton) and widget.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly
        pictured = isinstance(widget, QAbstractButton) and not widget.icon().isNull()
        if pictured and (wordless or not text) and not widget.toolTip():
            yield f"{what} has no tooltip"
        if not by_keyboard(widget):
            yield f"{what} is out of Tab's reach"
        if isinstance(widget, QPlainTextEdit) and not (widget.tabChangesFocus() or widget.isReadOnly()):
            yield f"{what} keeps Tab to itself"
    for area in top.findChildren(QScrollArea):
        if area.isVisible() and area.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield f"a scroll area in {type(area.parent()).__name__} is an unseen stop for Tab"


class Audit:
    """Looks at each dialog that appears, also at those that block their caller, and then dismisses it."""

    def __init__(self, window):
        self.window, self.found, self.seen = window, set(), []
        self.timer = QTimer(window, interval=1)
        self.timer.timeout.connect(self.dialogs)
        self.timer.start()

    def dialogs(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        for dialog in (each for each in shown if not isinstance(each, Waiting)):
            self.seen.append(dialog.text() if dialog.inherits("QMessageBox") else dialog.windowTitle())
            self.look(dialog)
            dialog.close()

    def look(self, top):
        for more in top.findChildren(QToolButton, "more"):
            if more.isVisible() and not more.isChecked():
                more.click()
        self.found.update(faults(top))

    def pages(self):
        self.look(self.window)
        for tabs in filter(QWidget.isVisible, self.window.findChildren(QTabWidget)):
            for page in range(tabs.count()):
                tabs.setCurrentIndex(page)
                self.look(self.window)

    def opens(self, id_):
        before = len(self.seen)
        self.window.registry[id_].trigger()
        self.dialogs()
        if menu := QApplication.activePopupWidget():
            self.seen.append(menu.title())
            menu.close()
        return len(self.seen) > before


@pytest.fixture
def audit(user, window):
    user.will_name("")
    audit = Audit(window)
    yield audit
    audit.timer.stop()
    assert sorted(audit.found) == []


def test_the_audit_notices_faults(window):
    QLineEdit(window, focusPolicy=Qt.FocusPolicy.ClickFocus).show()
    assert list(faults(window)) == [f"QLineEdit '' in Window {end}" for end in ("has no name", "is out of Tab's reach")]


def test_every_dialog_and_form(user, window, audit):
    asked, records = [], window.registry.records
    for name in ("ask_open", "ask_folder", "ask_save"):
        setattr(window.files, name, lambda *_: asked.append(1))
    waiting = {id_ for id_, record in records.items() if record.title.endswith("…")} | {"manual", "shortcuts", "about"}

    def try_all():
        for id_ in sorted(waiting):
            before = len(asked)
            if audit.opens(id_) or len(asked) > before:
                waiting.remove(id_)

    for name in ("first-steps", "addition", "xor", "hopfield-memory", "decision-task", "action-potential"):
        window.session.open(sim := simgui.load(name))
        sim.add_stimulus("rows", rules.Table())
        for things in (
            [sim.neurons[:1], sim.links[:1], sim.world.objects[:1], sim.world.creature],
            [sim.groups[:1], sim.projections[:1]],
            [sim["rows"], sim.add_text("text")],
        ):
            window.session.select(*things)
            window.canvas.sources = things
            window.registry.refresh()
            audit.look(window)
            try_all()
    window.session.open(sim := simgui.load("ask-a-dot"))
    sim.run(50)
    window.session.select(next(neuron for neuron in sim.neurons if neuron.sensor))
    sim.gauge.lit = [0, 2]
    try_all()
    sim.gauge.name_region("mine", sim.gauge.lit)
    try_all()
    sim.environment = "grid"
    try_all()
    window.session.open(simgui.load("catastrophic-interference"))
    try_all()
    assert sorted(waiting) == ["export-sweep", "recover"]  # the one asks only for a file, and the other is tried below


def test_every_page_of_a_lab(window, audit):
    audit.timer.stop()
    window.session.open(simgui.load("lab-association"))
    window.registry["write-lab"].trigger()
    for page in range(5):
        (editor := window.features["labs"].editor).turn_to(page)
        audit.look(window)
        audit.look(editor)


def test_every_panel(user, window, audit):
    for name, id_ in (("xor", "training-panel"), ("decision-task", "training-panel"), ("addition", "sweep-panel")):
        window.session.open(simgui.load(name))
        if not window.registry[id_].isChecked():
            window.registry[id_].trigger()
        QApplication.processEvents()
        audit.pages()
    window.features["plots"].current.view.show_table(True)
    window.files.open("maze")
    window.registry["console"].trigger()
    for dock in window.docks.values():
        dock.show()
        dock.raise_()
        audit.look(window)
    assert {"console", "training", "sweep"} < set(window.panels)


def test_the_questions_and_reports_about_files(user, window, audit, tmp_path):
    user.will_name(file := tmp_path / "one.net")
    window.sim.add_neuron()
    window.files.save()
    simgui.load("xor").save(file)
    window.sim.add_neuron()
    window.files.autosave.now()
    user.until(lambda: window.files.autosave.up_to_date)
    window.files.autosave.slot.release()
    assert all(map(audit.opens, ("recover", "new", "save")))
    user.will_name(file.with_suffix(""))
    assert audit.opens("save-as")
    window.files.open(tmp_path / "missing.net")
    Report(window).show()
    audit.dialogs()
    with Waiting(window, "Saving…") as waiting:
        waiting.answer()
        audit.look(waiting)
    said = " ".join(audit.seen)
    assert all(words in said for words in ("ended", "Save the", "been changed", "exists", "could not", "went wrong"))
