"""Edits a text where it stands on the canvas."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from simgui.editing.handles import Rows
from simgui.gui.drawing import theme

if TYPE_CHECKING:
    from simgui.gui.canvas.view import Canvas


class TextEditor(QPlainTextEdit):
    """Leaving it or Ctrl+Enter keeps the typing, and Escape drops it. A text left empty is deleted."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, tabChangesFocus=True)
        self.setAccessibleName("Text on the canvas")
        self.setAcceptDrops(False)
        self._canvas = canvas
        self._text: Rows | None = None
        self.textChanged.connect(self._grow)
        self.hide()

    def edit(self, text: Rows) -> None:
        self._text, camera = text, self._canvas.camera
        self.setFont(theme.font(min(max(text.size * camera.scale, 11), 48) * self._canvas.magnification))
        corner = camera.pixel(text.x, text.y) * self._canvas.magnification
        place, room = (corner - QPointF(6, 6)).toPoint(), self._canvas.geometry().size() - QSize(260, 90)
        self.move(max(min(place.x(), room.width()), 0), max(min(place.y(), room.height()), 0))
        self.setPlainText(text.text)
        self.selectAll()
        self.show()
        self.setFocus()

    def finish(self, *, keep: bool = True) -> None:
        text, self._text, session = self._text, None, self._canvas.session
        if text is None:
            return
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()
        if keep and self.document().isModified() and text.sim is session.sim:
            with session.reporting():
                text.set(text=typed) if (typed := self.toPlainText()).strip() else text.delete()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.finish()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyRelease:
            escape, control = event.key() == Qt.Key.Key_Escape, event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if escape or (control and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
                if event.type() == QEvent.Type.KeyPress:
                    self.finish(keep=not escape)
                event.accept()
                return True
        return super().event(event)

    def _grow(self) -> None:
        room = self._canvas.geometry().size() - QSize(self.x() + 4, self.y() + 4)
        needed = self.fontMetrics().boundingRect(
            0, 0, room.width() - 40, 0, Qt.TextFlag.TextWordWrap, self.toPlainText()
        )
        wanted = needed.size() + QSize(40, self.fontMetrics().height() + 14)
        self.resize(wanted.boundedTo(room).expandedTo(QSize(180, 44)))
