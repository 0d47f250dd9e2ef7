"""The notes that travel with a file, as plain text or Markdown that anyone can edit."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSizeF
from PySide6.QtGui import QMouseEvent, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QToolButton, QVBoxLayout, QWidget

from simgui.gui.shell.actions import Action
from simgui.gui.shell.formatted import PICTURES, FormattedText, picture_data
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
from simgui.gui.widgets import having
from simgui.labs.lab import LAB
from simgui.model.notes import FORMATTING, markdown_of, pictures_of, used_pictures, with_picture

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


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
        self.formatted = having(FormattedText(), accessibleName="Formatted notes", visible=False)
        self.edit = having(QToolButton(), text="Edit", checkable=True, objectName="outlined", visible=False)
        self.edit.setToolTip("Change the Markdown text. Formulas go between $ signs")
        self.edit.toggled.connect(self._toggle_editing)
        self._body, foot = QWidget(), QHBoxLayout()
        foot.setContentsMargins(6, 0, 6, 0)
        foot.addStretch()
        foot.addWidget(self.edit)
        self._column, whole = QVBoxLayout(self._body), QVBoxLayout(self)
        for layout in (self._column, whole):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
        for widget in (self.of_world, self.editor, self.formatted):
            self._column.addWidget(widget, 1)
        self._column.addLayout(foot)
        whole.addWidget(self._body)
        session.replaced.connect(lambda: self.edit.setChecked(False))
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
        self._column.setStretchFactor(self.of_world, 1 if notes else 4)
        if notes != self._shown:
            self._shown, self._place = notes, 0 if self.session.selection else None
            with QSignalBlocker(self.editor):
                self.editor.setPlainText("\n\n".join(notes))
        is_markdown = model[FORMATTING].markdown
        if reading := is_markdown and not self.edit.isChecked():
            self.formatted.display(markdown_of(model), pictures_of(model))
        self.edit.setVisible(is_markdown)
        self.edit.setText("Edit" if reading else "Done")
        self.editor.setHidden(reading)
        self.formatted.setVisible(reading)

    def give_way(self, other: QWidget, wanted: bool) -> None:
        """Show another widget, such as the steps of a lab, in place of the notes."""
        if other.parent() is not self:
            cast(QVBoxLayout, self.layout()).addWidget(other)
        self._body.setHidden(wanted)
        other.setVisible(wanted)

    def set_markdown(self, on: bool) -> None:
        """The text stays as it was typed."""
        sim = self.session.sim
        if on != (formatting := sim.model[FORMATTING]).markdown:
            sim.history.apply("Format notes", FORMATTING.assign(formatting.replace(markdown=on)))
        self.edit.setChecked(on and not sim.notes)

    def _toggle_editing(self, editing: bool) -> None:
        self.refresh()
        if editing:
            self.editor.setFocus()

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
        """In Markdown, the spaces that a paragraph starts with have a meaning."""
        tidy = str.rstrip if self.session.sim.model[FORMATTING].markdown else str.strip
        paragraphs = tuple(filter(None, map(tidy, re.split(r"\n\s*\n", self.editor.toPlainText()))))
        if paragraphs != self._shown:
            self._shown = paragraphs
            with self.session.sim.edit("Edit notes", self):
                self.session.sim.notes = paragraphs


def insert_picture(window: Window, field: QPlainTextEdit, commit: Callable[[], object] = lambda: None) -> None:
    """Ask for a file, embed it, and put its Markdown at the cursor. Pictures that nothing shows are dropped."""

    def insert() -> None:
        sim = window.sim
        texts = (field.toPlainText(), *(step.text + step.hint for step in sim.model[LAB].steps))
        formatting, markdown = with_picture(used_pictures(sim.model, *texts), picture_data(cast(Path, path)))
        with sim.edit("Insert picture"):
            sim.history.apply("", FORMATTING.assign(formatting.replace(markdown=True)))
            field.insertPlainText(f"\n\n{markdown}\n\n" if field.toPlainText() else markdown)
            commit()

    if path := window.files.ask_open("Insert Picture", PICTURES):
        window.files.attempt("The picture could not be inserted.", insert)


def _is_markdown(window: Window) -> bool:
    return window.sim.model[FORMATTING].markdown


def _insert_in_notes(window: Window) -> None:
    notes = window.notes
    if notes.editor.isHidden():
        notes.editor.moveCursor(QTextCursor.MoveOperation.End)
    insert_picture(window, notes.editor)


ACTIONS = [
    Action(
        "format-notes",
        "Formatted Notes",
        lambda w: w.notes.set_markdown(not _is_markdown(w)),
        "Edit/Notes",
        checked=_is_markdown,
        tip="Read the notes as Markdown, with headings, lists, tables, and formulas between $ signs",
    ),
    Action(
        "insert-picture",
        "Insert Picture…",
        _insert_in_notes,
        "Edit/Notes",
        "image-outline",
        enabled=lambda w: not w.sim.model[LAB].for_student,
        tip="Embed a PNG or JPEG in the notes",
    ),
]
