"""The notes that travel with a file, as plain text that anyone can edit."""

import re

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout

from simgui.gui.panel import Panel
from simgui.gui.session import Session
from simgui.gui.widgets import having


class NotesPanel(Panel):
    title = "Notes"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = having(QPlainTextEdit(), objectName="notes", tabChangesFocus=True, accessibleName="Notes")
        self.editor.setPlaceholderText("Write what this network does. Notes are saved with the file.")
        self.editor.setAcceptDrops(False)  # a dropped file is for the window to open
        self.editor.document().setDocumentMargin(10)
        self._shown: tuple[str, ...] = ()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.editor)
        # The panel grows and shrinks as things are selected, and the reader must not lose the place.
        self._place, bar = 0, self.editor.verticalScrollBar()
        bar.actionTriggered.connect(lambda: setattr(self, "_place", bar.sliderPosition()))
        bar.rangeChanged.connect(lambda: None if self.editor.hasFocus() else bar.setValue(self._place))
        self.editor.viewport().setMouseTracking(True)
        self.editor.viewport().installEventFilter(self)
        self.refresh()
        self.editor.textChanged.connect(self._typed)

    def refresh(self) -> None:
        if (notes := self.session.sim.model.notes) != self._shown:
            self._shown, self._place = notes, 0
            self.editor.blockSignals(True)
            self.editor.setPlainText("\n\n".join(notes))
            self.editor.blockSignals(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Notes that fit are never scrolled, so the paragraph last pointed at stands for the place."""
        if isinstance(event, QMouseEvent) and not self.editor.verticalScrollBar().maximum():
            self._place = self.editor.cursorForPosition(event.position().toPoint()).block().firstLineNumber()
        return False

    def _typed(self) -> None:
        paragraphs = tuple(filter(None, map(str.strip, re.split(r"\n\s*\n", self.editor.toPlainText()))))
        if paragraphs != self._shown:
            self._shown = paragraphs
            with self.session.sim.edit("Edit notes", self):
                self.session.sim.notes = paragraphs
