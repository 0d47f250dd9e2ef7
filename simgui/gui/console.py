"""A Python prompt that holds the live simulation."""

import io
import sys
from code import InteractiveConsole
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFontDatabase, QKeyEvent, QKeySequence, QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout

import simgui
from simgui.errors import SimguiError
from simgui.gui.actions import Action
from simgui.gui.panel import Panel
from simgui.gui.plots.shelf import Shelf, shelf_actions
from simgui.gui.widgets import having

if TYPE_CHECKING:
    from simgui.gui.window import Window

_WELCOME = "# sim is this window's simulation, and selection is what is selected. simgui, rules and np are imported.\n"
_HEIGHT, _MOST_LINES, _MOST_TEXT = 200, 5000, 50_000


def install(window: "Window") -> Shelf:
    return Shelf(window, lambda: Console(window), _HEIGHT)


def actions() -> list[Action]:
    tip = "Change and run this simulation from Python"
    return shelf_actions(
        "console", "Python Console", lambda w: w.features["console"], menu="|Experiment", icon="console-line", tip=tip
    )


class _Interpreter(InteractiveConsole):
    def showtraceback(self) -> None:
        if isinstance(error := sys.exception(), SimguiError):
            self.write(f"{type(error).__name__}: {error}\n")
        else:
            super().showtraceback()


class Console(Panel):
    """The input line and its history are pyqtgraph's. The transcript is plain text, and so follows the theme."""

    title = "Console"
    tools = ("close-console",)

    def __init__(self, window: "Window") -> None:
        from pyqtgraph.console.CmdInput import CmdInput

        super().__init__(window.session)
        self._names: dict[str, Any] = {"simgui": simgui, "rules": simgui.rules, "np": np, "window": window}
        self._interpreter, self._unfinished = _Interpreter(self._names), False
        self.output = having(QPlainTextEdit(_WELCOME), readOnly=True, maximumBlockCount=_MOST_LINES)
        self.input: Any = having(CmdInput(self), accessibleName="Python command", maxLength=10**6)
        self.input.setToolTip("Enter runs the line. Up and Down bring back earlier ones")
        self.output.setAccessibleName("Console output")
        self.input.sigExecuteCmd.connect(self.execute)
        self.input.installEventFilter(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 8, 6)
        for widget in (self.output, self.input):
            widget.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
            layout.addWidget(widget)

    def refresh(self) -> None:
        """It shows nothing of the simulation by itself."""

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.input.setFocus()

    def execute(self, command: str) -> None:
        session, printed = self.session, io.StringIO()
        self._names.update(sim=session.sim, selection=session.selection)
        # Nobody could answer input() or a pager, and the window would wait for ever.
        usual = sys.stdin, sys.excepthook
        sys.stdin, sys.excepthook = io.StringIO(), sys.__excepthook__
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                lines = command.splitlines() or [""]
                for line in lines + [""] * (len(lines) > 1):
                    print("..." if self._unfinished else ">>>", line)
                    self._unfinished = self._interpreter.push(line)
        except SystemExit:
            self._interpreter.resetbuffer()
            self._unfinished = False
            printed.write("To leave, close this panel or the window.\n")
        finally:
            sys.stdin, sys.excepthook = usual
        text = printed.getvalue().removesuffix("\n")
        self.output.moveCursor(QTextCursor.MoveOperation.End)
        self.output.insertPlainText(text[:_MOST_TEXT] + " …" * (len(text) > _MOST_TEXT) + "\n")
        self.output.ensureCursorVisible()
        self.input.setMultiline(self._unfinished)
        session.changed.emit()
        session.advanced.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While the line is empty, Undo and Redo are the window's."""
        asks = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not self.input.text()
        keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
        return asks and any(map(event.matches, keys))  # type: ignore[attr-defined]
