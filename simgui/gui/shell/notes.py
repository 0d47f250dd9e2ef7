"""The notes that travel with a file, as plain text that anyone can edit."""

import re
from typing import cast

from PySide6.QtCore import QEvent, QObject, QSizeF
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout

from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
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
        self._shown_of_world: tuple[str, ...] = ()
        self.of_world = having(QPlainTextEdit(), objectName="world-notes", readOnly=True, visible=False)
        self.of_world.setAccessibleName("Notes of the world")
        self.of_world.setAcceptDrops(False)
        self.of_world.document().setDocumentMargin(10)
        self.of_world.document().documentLayout().documentSizeChanged.connect(self._fit_world)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.of_world, 1)
        layout.addWidget(self.editor, 1)
        self.editor.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        # The panel grows and shrinks as things are selected, and the reader must not lose the place.
        self._place: int | None = None
        self._idle_range, bar = 0, self.editor.verticalScrollBar()
        bar.actionTriggered.connect(lambda: setattr(self, "_place", bar.sliderPosition()))
        bar.rangeChanged.connect(self._keep_place)
        self.editor.viewport().setMouseTracking(True)
        self.editor.viewport().installEventFilter(self)
        self.refresh()
        self.editor.textChanged.connect(self._typed)

    def refresh(self) -> None:
        model = self.session.sim.model
        notes, of_world = model.notes, model.world_notes
        if of_world != self._shown_of_world:
            self._shown_of_world = of_world
            self.of_world.setPlainText("This world: " + "\n\n".join(of_world))
        self.of_world.setHidden(of_world in ((), notes))
        cast(QVBoxLayout, self.layout()).setStretchFactor(self.of_world, 1 if notes else 4)
        if notes != self._shown:
            self._shown, self._place = notes, None
            self.editor.blockSignals(True)
            self.editor.setPlainText("\n\n".join(notes))
            self.editor.blockSignals(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Notes that fit are never scrolled, so the paragraph last pointed at stands for the place."""
        if isinstance(event, QMouseEvent) and not self.editor.verticalScrollBar().maximum():
            self._place = self.editor.cursorForPosition(event.position().toPoint()).block().firstLineNumber()
        return False

    def _keep_place(self) -> None:
        """Where the place is not known, the inspector covers the top: it is later steps that ask for a selection."""
        bar = self.editor.verticalScrollBar()
        if not self.session.selection:
            self._idle_range = bar.maximum()
        if not self.editor.hasFocus():
            bar.setValue(bar.maximum() - self._idle_range if self._place is None else self._place)

    def _fit_world(self, size: QSizeF) -> None:
        """Plain text gives its height in lines."""
        self.of_world.setMaximumHeight(round(size.height() + 2) * self.fontMetrics().lineSpacing())

    def _typed(self) -> None:
        paragraphs = tuple(filter(None, map(str.strip, re.split(r"\n\s*\n", self.editor.toPlainText()))))
        if paragraphs != self._shown:
            self._shown = paragraphs
            with self.session.sim.edit("Edit notes", self):
                self.session.sim.notes = paragraphs
