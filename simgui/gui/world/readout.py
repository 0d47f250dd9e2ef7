"""The strip beside the world: what the creature smells, and what its outputs ask of it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from simgui.engine.movement import Signal
from simgui.gui import theme
from simgui.gui.forms.numbers import short_text
from simgui.model.columns import Floats

WIDTH = 118
_LINE = 18
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def signal_lines(signal: Signal) -> list[str]:
    lines = [signal.direction] if signal.direction else []
    for amount, positive, negative in ((signal.forward, "forward", "back"), (signal.left, "left", "right")):
        if short_text(amount) != "0":
            lines.append(f"{positive if amount > 0 else negative} {short_text(abs(amount))}")
    return lines or ["none"]


def paint_readout(painter: QPainter, area: QRectF, smell: Floats, strongest: float, signal: Signal) -> None:
    """`strongest` is the smell that fills a bar."""
    colours = theme.colours()
    row = min(_LINE, max(area.height() - 5.3 * _LINE, _LINE) / len(smell))
    top = area.top() + _LINE
    below = top + row * len(smell) + 6

    painter.setFont(theme.font(11, bold=True))
    painter.setPen(colours.dot)
    painter.drawText(QRectF(area.left(), area.top(), area.width(), _LINE), _LEFT, "Input")
    painter.setPen(colours.warning)
    painter.drawText(QRectF(area.left(), below, area.width(), _LINE), _LEFT, "Output")
    painter.setFont(theme.font(11))
    painter.setPen(colours.text)
    for index, line in enumerate(signal_lines(signal), 1):
        painter.drawText(QRectF(area.left(), below + index * (_LINE - 2), area.width(), _LINE), _LEFT, line)

    painter.setFont(theme.font(min(11, row)))
    shares = np.minimum(np.abs(smell) / strongest, 1)
    for channel, (value, share) in enumerate(zip(smell.tolist(), shares.tolist(), strict=True)):
        cell = QRectF(area.left(), top + channel * row, area.width(), row)
        track = cell.adjusted(17, row * 0.25, -36, -row * 0.25)
        painter.fillRect(track, colours.line)
        track.setWidth(track.width() * share)
        painter.fillRect(track, colours.positive if value > 0 else colours.negative)
        if row >= 8:
            painter.setPen(colours.muted)
            painter.drawText(cell, _LEFT, str(channel + 1))
            painter.setPen(colours.text if value else colours.muted)
            painter.drawText(cell, _RIGHT, f"{value:.2f}" if 0 <= value < 10 else short_text(value))
