"""Small widgets that every part of the window uses."""

import html
import itertools
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget


def having[W: QWidget](widget: W, **properties: Any) -> W:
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


def in_tab_order(widgets: Iterable[QWidget]) -> None:
    """Left alone, Tab goes through widgets in the order in which they were made."""
    for first, second in itertools.pairwise(widgets):
        QWidget.setTabOrder(first, second)


def plain_tip(text: str) -> str:
    """Tooltips guess at HTML, so users' text must be escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def message_box(parent: QWidget, headline: str, detail: str = "") -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("simgui")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{headline}\n\n{detail}" if detail else headline)
    return box
