"""A screen reader can name every control, and a picture on a button is never the only clue."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QScrollBar,
    QTabWidget,
    QTextEdit,
    QToolButton,
    QWidget,
)

import simgui
from simgui.gui.panel import View

CONTROLS = QAbstractButton | QAbstractItemView | QAbstractSlider | QAbstractSpinBox | QComboBox | QLineEdit
CONTROLS |= QPlainTextEdit | QTextEdit | QProgressBar | View


def is_control(widget):
    """Not the parts from which Qt builds one."""
    part = isinstance(widget, QScrollBar | QHeaderView) or isinstance(widget.parent(), QComboBox | QLineEdit)
    ours = not (widget.objectName().startswith("qt_") or widget.inherits("QTableCornerButton"))
    return isinstance(widget, CONTROLS) and widget.isVisible() and ours and not part


def faults(top):
    for widget in filter(is_control, top.findChildren(QWidget)):
        text = widget.text() if isinstance(widget, QAbstractButton) else ""
        what = f"{type(widget).__name__} '{text or widget.objectName()}' in {type(widget.parent()).__name__}"
        if not (widget.accessibleName() or text):
            yield f"{what} has no name"
        wordless = isinstance(widget, QToolButton) and widget.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly
        pictured = isinstance(widget, QAbstractButton) and not widget.icon().isNull()
        if pictured and (wordless or not text) and not widget.toolTip():
            yield f"{what} has no tooltip"


def test_every_control_of_the_window_and_its_dialogs_is_named(user, window):
    user.will_name("")
    found, opened = set(), set()
    for name in ("first-steps", "addition", "xor"):
        window.session.open(sim := simgui.load(name))
        for things in ([sim.neurons[:1], sim.links[:1], sim.world.objects[:1]], [sim.groups[:1], sim.projections[:1]]):
            for id_, record in window.registry.records.items():
                opens = record.title.endswith("…") or id_ in ("manual", "shortcuts", "about")
                if opens and id_ not in opened and not record.menu.lstrip("|").startswith("File"):
                    window.session.select(*things)
                    window.canvas.sources = things
                    window.registry[id_].trigger()
                    for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
                        opened.add(id_)
                        found.update(faults(dialog))
                        dialog.reject()
            for panel in ("training-panel", "sweep-panel"):
                window.registry[panel].trigger()
                for tabs in window.findChildren(QTabWidget):
                    for page in range(tabs.count()):
                        tabs.setCurrentIndex(page)
                        found.update(faults(window))
            window.session.select(*things)
            user.come_back()
            found.update(faults(window))
    assert len(opened) > 15
    assert sorted(found) == []
    QLineEdit(window).show()
    assert list(faults(window)) == ["QLineEdit '' in Window has no name"]
