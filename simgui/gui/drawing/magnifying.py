"""Large text and lines for a projector, with no change to the code that paints them."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPointF, QRect, QSize
from PySide6.QtGui import QContextMenuEvent, QImage, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget


class Magnifiable(QWidget):
    """Its own code measures, paints and hears the mouse in units of `magnification` pixels. Qt's goes on in pixels."""

    magnification = 1.0
    _measured: QSize | None = None

    def magnify(self, factor: float) -> None:
        if factor != self.magnification:
            before, self.magnification = self.size(), factor
            self.resizeEvent(QResizeEvent(self.size(), before))
            self.update()

    @contextmanager
    def measuring(self, size: QSize) -> Iterator[None]:
        """Within this block its own code takes it to have this size."""
        self._measured = size
        try:
            yield
        finally:
            self._measured = None

    def size(self) -> QSize:
        return super().size() / self.magnification if self._measured is None else self._measured

    def rect(self) -> QRect:
        return QRect(0, 0, self.width(), self.height())

    def width(self) -> int:
        return self.size().width()

    def height(self) -> int:
        return self.size().height()

    def devicePixelRatioF(self) -> float:
        return super().devicePixelRatioF() * self.magnification

    @contextmanager
    def painting(self) -> Iterator[QPainter]:
        """For a paint event that covers the whole widget."""
        if self.magnification == 1:
            with QPainter(self) as painter:
                yield painter
            return
        image = QImage(self.size() * self.devicePixelRatioF(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(self.devicePixelRatioF())  # by which sprites choose their sharpness
        with QPainter(image) as painter:
            yield painter
        with QPainter(self) as painter:
            painter.drawImage(super().rect(), image)

    def event(self, event: QEvent) -> bool:
        if self.magnification == 1:
            return super().event(event)
        handled = super().event(own := self._in_units(event))
        event.setAccepted(own.isAccepted())
        return handled

    def _in_units(self, event: QEvent) -> QEvent:
        factor = self.magnification
        if isinstance(event, QMouseEvent):
            places = event.position() / factor, event.globalPosition()
            return QMouseEvent(event.type(), *places, event.button(), event.buttons(), event.modifiers())
        if isinstance(event, QContextMenuEvent):
            place = (QPointF(event.pos()) / factor).toPoint()
            return QContextMenuEvent(event.reason(), place, event.globalPos(), event.modifiers())
        if isinstance(event, QResizeEvent):
            return QResizeEvent(event.size() / factor, event.oldSize() / factor)
        return event
