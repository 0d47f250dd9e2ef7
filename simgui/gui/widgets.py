"""Small widgets that every part of the window uses."""

import html
import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QMenu, QMessageBox, QToolButton, QWidget

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def having[W: QWidget](widget: W, **properties: object) -> W:
    """Sets Qt properties. Constructors take inherited ones too, but their type stubs do not say so."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise AttributeError(f"{type(widget).__name__} has no property {name}")
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML. `role` is heading, muted, error or warning."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setObjectName(role)
    result.setWordWrap(wrap)
    return result


def set_role(shown: QLabel, role: str) -> None:
    """Give a `label` another role."""
    if shown.objectName() != role:
        shown.setObjectName(role)
        shown.style().unpolish(shown)
        shown.style().polish(shown)


def tool_button(text: str, tip: str, press: Callable[[], object], role: str = "outlined") -> QToolButton:
    """`role` is outlined, primary, or nothing for a flat one."""
    button = having(QToolButton(), text=text, toolTip=tip, accessibleName=text.rstrip("…") or tip, objectName=role)
    button.clicked.connect(lambda: press())
    return button


def action_button(action: QAction) -> QToolButton:
    button, style = having(QToolButton(), objectName="outlined"), Qt.ToolButtonStyle
    button.setDefaultAction(action)
    button.setToolButtonStyle(style.ToolButtonTextOnly if action.icon().isNull() else style.ToolButtonTextBesideIcon)
    return button


def context_menu(parent: QWidget) -> QMenu:
    """It is deleted once it closes."""
    menu = having(QMenu(parent), objectName="context-menu", toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def window_of(widget: QWidget) -> Window:
    """Unlike `widget.window()`, it looks past dialogs and floating docks."""
    return window_of(parent) if (parent := widget.parentWidget()) else cast("Window", widget)


def in_tab_order(widgets: Iterable[QWidget]) -> None:
    """Left alone, Tab goes through widgets in the order in which they were made."""
    for first, second in itertools.pairwise(widgets):
        QWidget.setTabOrder(first, second)


def plain_tip(text: str) -> str:
    """Tooltips guess at HTML, so users' text must be escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def message_box(parent: QWidget | None, headline: str, detail: str = "") -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("simgui")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{headline}\n\n{detail}" if detail else headline)
    return box


def ask(box: QMessageBox, choices: dict[str, str]) -> str:
    """`choices` gives standard buttons, by name, a text of their own. The first is the default.

    A letter marked with & works without Alt too, so what destroys work in a question that comes unasked gets none.
    """
    for name, text in choices.items():
        box.addButton(QMessageBox.StandardButton[name]).setText(text)
    box.setDefaultButton(QMessageBox.StandardButton[next(iter(choices))])
    return QMessageBox.StandardButton(box.exec()).name or ""


def confirmed(box: QMessageBox, choice: str) -> bool:
    """Asks before something is lost. Enter and Escape both decline."""
    return ask(box, {"Cancel": "Go Back", "Discard": choice}) == "Discard"
