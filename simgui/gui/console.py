"""A Python prompt that holds the live simulation."""

import ast
import io
import sys
import traceback
from code import InteractiveConsole
from codeop import compile_command
from collections import deque
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFontDatabase, QKeyEvent, QKeySequence, QShowEvent, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QVBoxLayout

import simgui
from simgui.errors import SimguiError
from simgui.gui.shell.actions import Action
from simgui.gui.shell.lazy_dock import LazyDock, dock_actions
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.waiting import Waiting
from simgui.gui.widgets import having
from simgui.progress import Cancelled, checkpoint

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_WELCOME = "# sim is this window's simulation, and selection is what is selected. simgui, rules and np are imported.\n"
_CHECKPOINT = "__checkpoint__"
_HEIGHT, _MOST_LINES, _MOST_TEXT = 200, 5000, 20_000


def install(window: Window) -> LazyDock:
    return LazyDock(window, lambda: Console(window), _HEIGHT)


def actions() -> list[Action]:
    tip = "Change and run this simulation from Python"
    return dock_actions(
        "console", "Python Console", lambda w: w.features["console"], menu="|Experiment", icon="console-line", tip=tip
    )


class _Checkpoints(ast.NodeTransformer):
    """Typed code may use widgets, so it runs on the GUI thread. Each turn of its loops lets the window answer."""

    def _in_loop(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.If(self._call(node), [ast.Pass()], []))  # a bare expression would be echoed
        return node

    visit_For = visit_While = _in_loop

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, self._call(node.iter))
        return node

    def _call(self, where: ast.AST) -> ast.expr:
        return ast.copy_location(ast.Call(ast.Name(_CHECKPOINT, ast.Load()), [], []), where)


def _compiled(source: str, filename: str, symbol: Literal["single", "exec", "eval"]) -> CodeType | None:
    """None while the command is unfinished."""
    if (code := compile_command(source, filename, symbol)) is None or not ast.parse(source).body:
        return code
    tree = _Checkpoints().visit(ast.parse(source + "\n", filename, symbol))
    return compile(ast.fix_missing_locations(tree), filename, symbol)


class _Interpreter(InteractiveConsole):
    """A command's errors are the user's, and never reach the fault report."""

    def __init__(self, names: dict[str, object]) -> None:
        names[_CHECKPOINT] = checkpoint
        super().__init__(names)
        self.compile: Any = lambda source, filename, symbol, **_options: _compiled(source, filename, symbol)

    def showtraceback(self) -> None:
        error = sys.exception()
        if error is None or isinstance(error, Cancelled):
            raise
        if isinstance(error, SimguiError):
            self.write(f"{type(error).__name__}: {error}\n")
        else:
            traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)

    def showsyntaxerror(self, *_where: object, **_more: object) -> None:
        traceback.print_exception(sys.exception(), limit=0, chain=False)


class _Printed(io.TextIOBase):
    """The latest of what a command has printed. An endless loop must not fill the memory."""

    def __init__(self) -> None:
        self._pieces = deque[str](maxlen=2 * _MOST_LINES)

    def write(self, text: str) -> int:
        self._pieces.append(text[:_MOST_TEXT] + " …" * (len(text) > _MOST_TEXT))
        return len(text)

    def take(self) -> str:
        text = "".join([self._pieces.popleft() for _ in range(len(self._pieces))])
        return text if len(text) <= 2 * _MOST_TEXT else "… " + text[-2 * _MOST_TEXT :]


class _Prompt(QLineEdit):
    """Up and Down go through the earlier lines."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._lines, self._back = [""], 0
        """The line being written, and then the earlier ones, newest first."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key())):
            if not self._back:
                self._lines[0] = self.text()
            self._back = min(max(self._back + step, 0), len(self._lines) - 1)
            self.setText(self._lines[self._back])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            line = self.text()
            self._lines, self._back = list(dict.fromkeys(["", line, *self._lines[1:]])), 0
            self.clear()
            self.entered.emit(line)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        """While the line is empty, Undo and Redo are the window's."""
        asks = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not self.text()
        keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
        return (asks and any(map(event.matches, keys))) or super().event(event)  # type: ignore[attr-defined]


class Console(Panel):
    title = "Console"
    tools = ("close-console",)

    def __init__(self, window: Window) -> None:
        super().__init__(window.session)
        self._names: dict[str, object] = {"simgui": simgui, "rules": simgui.rules, "np": np, "window": window}
        self._interpreter, self._unfinished = _Interpreter(self._names), False
        self._window, self._printed = window, _Printed()
        self.output = having(QPlainTextEdit(_WELCOME), readOnly=True, maximumBlockCount=_MOST_LINES)
        self.input = having(_Prompt(), accessibleName="Python command", maxLength=10**6, placeholderText=">>>")
        self.input.setToolTip("Enter runs the line. Up and Down bring back earlier ones. Esc stops a long one")
        self.output.setAccessibleName("Console output")
        self.input.entered.connect(self.execute)
        self.setFocusProxy(self.input)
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
        session = self.session
        self._names.update(sim=session.sim, selection=session.selection)
        # Nobody could answer input() or a pager, and the window would wait for ever.
        usual, sys.stdin = sys.stdin, io.StringIO()
        try:
            with self._waiting() as waiting, redirect_stdout(self._printed), redirect_stderr(self._printed):
                waiting.in_place(lambda: self._push(command.splitlines() or [""]))
        except SystemExit:
            self._give_up("To leave, close this panel or the window.")
        except Cancelled:
            self._give_up("Stopped. What it had finished stays, and its edits can be undone.")
        finally:
            sys.stdin = usual
        self.input.setPlaceholderText("..." if self._unfinished else ">>>")
        session.changed.emit()
        self._catch_up()

    def _waiting(self) -> Waiting:
        """It lies at the console's far end, where it hides neither the network nor the output."""
        session = self.session
        waiting = Waiting(self._window, "Running your command…", frozen=lambda: session.sim.history.editing)
        waiting.answering.connect(self._meanwhile)
        waiting.adjustSize()
        waiting.move(self.mapToGlobal(self.rect().topRight()) - QPoint(waiting.width() + 24, 0))
        return waiting

    def _push(self, lines: list[str]) -> None:
        for line in lines + [""] * (len(lines) > 1):
            print("..." if self._unfinished else ">>>", line)
            self._unfinished = self._interpreter.push(line)

    def _give_up(self, message: str) -> None:
        self._interpreter.resetbuffer()
        self._unfinished = False
        print(message, file=self._printed)

    def _meanwhile(self) -> None:
        """Only the command may run steps, or it would not give the same result each time."""
        self._window.halt()
        self._catch_up()

    def _catch_up(self) -> None:
        if text := self._printed.take():
            self.output.moveCursor(QTextCursor.MoveOperation.End)
            self.output.insertPlainText(text)
            self.output.ensureCursorVisible()
        self.session.advanced.emit()
