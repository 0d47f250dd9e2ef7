"""A picture that is painted a few milliseconds per frame and then kept."""

import time
from collections.abc import Callable, Iterator

from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

Work = Callable[[QPainter], Iterator[None]]

_URGENT_BUDGET = 0.012
_ROUTINE_BUDGET = 0.004


class Layer:
    """When its `shape` changes the old picture is wrong, so the new one shows as it grows.

    When only its `values` change the old picture is merely stale, and stays until the new one is whole.
    """

    def __init__(self) -> None:
        self.begun = self.finished = 0
        """The serial numbers of the last picture that was begun, and of the last that became whole."""
        self._shape: object = None
        self._values: object = None
        self._shown = self._growing = QImage()
        self._work: Iterator[None] | None = None

    def paint(self, painter: QPainter, widget: QWidget, shape: object, values: object, work: Work) -> bool:
        """Returns whether it is up to date. If not, paint it again soon."""
        reshaped = shape != self._shape
        if reshaped or (self._work is None and values != self._values):
            self._shape, self._values, self.begun = shape, values, self.begun + 1
            self._growing = QImage(widget.size() * widget.devicePixelRatioF(), QImage.Format.Format_RGB32)
            self._growing.setDevicePixelRatio(widget.devicePixelRatioF())
            self._work = _painting(self._growing, work)
            if reshaped:
                self._shown = self._growing
        if self._work is not None:
            deadline = time.perf_counter() + (_URGENT_BUDGET if reshaped else _ROUTINE_BUDGET)
            if all(time.perf_counter() < deadline for _ in self._work):
                self._shown, self._work, self.finished = self._growing, None, self.begun
        painter.drawImage(0, 0, self._shown)
        return self._work is None and values == self._values


def _painting(image: QImage, work: Work) -> Iterator[None]:
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield from work(painter)
