"""Keeps the window alive under a user's own Python, which reports no progress and may use widgets.

Such code has to run on the GUI thread. So a clock interrupts it with a signal, and the window answers from the handler.
The user's code can be stopped anywhere, but ours only where it reports, so that no edit or step is left half done.
"""

import signal
import sys
import threading
import traceback
from collections.abc import Callable
from itertools import takewhile
from types import FrameType
from typing import Any

from PySide6.QtWidgets import QWidget

from simgui.gui.waiting import Waiting
from simgui.progress import Cancelled

_TICK = 0.015
_DRAWING = ("simgui.gui.", "pyqtgraph.", "qtawesome.")
"""No event may be handled while code of these is under way."""
_DELICATE = ("simgui.", "numba.", "llvmlite.", *_DRAWING)
"""Nor may these be stopped, or the simulation be looked at."""

if sys.platform == "win32":
    from _thread import interrupt_main as _send

    _SIGNAL = signal.SIGBREAK
else:
    _SIGNAL = signal.SIGURG

    def _send(number: int) -> None:
        """A real signal also wakes a call such as `time.sleep`."""
        signal.pthread_kill(threading.main_thread().ident or 0, number)


class Interrupting(Waiting):
    def __init__(self, parent: QWidget, text: str, names: dict[str, Any], editing: Callable[[], bool]) -> None:
        """`names` are the globals of the user's code."""
        super().__init__(parent, text, frozen=lambda: self._amid_ours or editing())
        self._names, self._amid_ours = names, False
        self._usual_trace, self._traced = sys.gettrace(), list[FrameType]()

    def run(self, code: Callable[[], object]) -> None:
        ended = threading.Event()

        def keep_time() -> None:
            while not ended.wait(_TICK):
                _send(_SIGNAL)

        clock, usual = threading.Thread(target=keep_time, daemon=True), signal.signal(_SIGNAL, self._interrupted)
        clock.start()
        try:
            self.in_place(code)
        except Cancelled:
            sys.settrace(self._usual_trace)  # Python switches tracing off when a trace function raises
            raise
        finally:
            ended.set()
            clock.join()
            signal.signal(_SIGNAL, usual)
            self._stop_tracing()

    def answer(self) -> None:
        if not self._amid_ours:
            self._stop_tracing()
        super().answer()

    def _interrupted(self, _number: int, frame: FrameType | None) -> None:
        if not self.due:
            return
        stack = [each for each, _ in traceback.walk_stack(frame)][::-1]
        typed = [depth for depth, each in enumerate(stack) if each.f_globals is self._names]
        if not typed:
            return
        stoppable = list(takewhile(lambda each: not _belongs(each, _DELICATE), stack[typed[-1] :]))
        if stoppable[-1] is frame:
            self._pause()
        elif not self._traced:  # a loop over our functions is hardly ever caught outside them
            self._trace(stoppable)
        elif not any(_belongs(each, _DRAWING) for each in stack[typed[-1] :]):
            self._amid_ours = True
            try:
                self.answer()
            finally:
                self._amid_ours = False

    def _pause(self, *_traced: object) -> None:
        self.answer()
        self.check()

    def _trace(self, frames: list[FrameType]) -> None:
        """Pause as soon as one of them moves on."""
        self._traced = frames
        sys.settrace(lambda *_: None)
        for frame in frames:
            frame.f_trace = self._pause

    def _stop_tracing(self) -> None:
        if self._traced:
            sys.settrace(self._usual_trace)
        while self._traced:
            self._traced.pop().f_trace = None


def _belongs(frame: FrameType, packages: tuple[str, ...]) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(packages)
