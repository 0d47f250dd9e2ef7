"""A column of typeset formulas. They are set on a worker, since that takes a moment each."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from simgui import progress
from simgui.errors import InvalidValue
from simgui.formats.latex import Typeset, typeset
from simgui.gui.drawing import theme
from simgui.gui.shell.jobs import Job

_GAP = 7
_SETTLING = 30
"""Milliseconds for Qt to show an edit first, since typesetting cannot pause within a formula."""
_TOO_LONG = r"\text{(too long to typeset)}"


def _set(formulas: Sequence[str], size: float, colour: str) -> list[Typeset]:
    def one(latex: str) -> Typeset:
        try:
            return typeset(latex, size, colour, inline=False)
        except InvalidValue:
            return typeset(_TOO_LONG, size, colour, inline=False)

    return [one(latex) for latex in progress.through(formulas)]


class Formulas(QWidget):
    """One that is too wide is drawn smaller."""

    def __init__(self, size: float) -> None:
        super().__init__()
        self.latex: list[str] = []
        self.drawn: list[tuple[Typeset, QSvgRenderer]] = []
        self._size, self._colour = size, ""
        self._job: Job | None = None
        self._soon = QTimer(self, singleShot=True, interval=_SETTLING)
        self._soon.timeout.connect(self._typeset)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_formulas(self, latex: list[str]) -> None:
        colour = theme.colours().text.name()
        if (latex, colour) != (self.latex, self._colour):
            self.latex, self._colour = latex, colour
            if self._job:
                self._job.progress.cancel()
            self._job = None
            self._soon.start()

    def sizeHint(self) -> QSize:
        return QSize(100, math.ceil(max((box.bottom() for box in self._boxes()), default=0)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.latex:
            self.show_formulas(self.latex)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.35)
            for (_, renderer), box in zip(self.drawn, self._boxes(), strict=True):
                if box.intersects(QRectF(event.rect())):
                    renderer.render(painter, box)

    def _typeset(self) -> None:
        work = partial(_set, self.latex, self._size, self._colour)
        job = self._job = Job(self, work, lambda done: self._take(job, done))
        job.destroyed.connect(job.progress.cancel)  # or a closed editor's formulas would slow the compiling

    def _take(self, job: Job, formulas: list[Typeset]) -> None:
        if job is self._job:
            self._job, self.drawn = None, [(each, QSvgRenderer(each.svg.encode())) for each in formulas]
            self.updateGeometry()
            self.update()

    def _boxes(self) -> list[QRectF]:
        boxes, top = [], 0.0
        for formula, _ in self.drawn:
            scale = min(self.width() / formula.width, 1)
            boxes.append(QRectF(0, top, formula.width * scale, formula.height * scale))
            top += formula.height * scale + _GAP
        return boxes
