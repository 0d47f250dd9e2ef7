"""The strip beside the world: what a creature smells, and what its outputs ask of it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from simgui.environments.smell.movement import Signal
from simgui.environments.smell.sensing import Senses
from simgui.environments.smell.world import Creature
from simgui.gui.drawing import theme
from simgui.gui.forms.numbers import short_text
from simgui.model.columns import Floats, Ids

WIDTH = 118
_LINE, _LEAST_ROW = 18, 11
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


def signal_lines(signal: Signal) -> list[str]:
    lines = [signal.direction] if signal.direction else []
    for amount, positive, negative in ((signal.forward, "forward", "back"), (signal.left, "left", "right")):
        if short_text(amount) != "0":
            lines.append(f"{positive if amount > 0 else negative} {short_text(abs(amount))}")
    return lines or ["none"]


def shown_channels(smell: Floats, room: float) -> Ids:
    """All of them or, where their numbers would be too small to read, the strongest."""
    return np.sort(np.argsort(-np.abs(smell), kind="stable")[: int(room // _LEAST_ROW)])


def paint_readout(painter: QPainter, area: QRectF, creature: Creature) -> None:
    colours, smell, signal, model = theme.colours(), creature.smell(), creature.signal, creature.sim.model
    strongest = max(Senses.of(creature.sim.engine).strongest, 1)
    line = min(max(area.height() / 12, 14), _LINE)
    painter.setFont(theme.font(11, bold=True))
    if len(model.creatures) > 1:
        painter.setPen(colours.text)
        name = painter.fontMetrics().elidedText(creature.name, Qt.TextElideMode.ElideRight, WIDTH)
        painter.drawText(QRectF(area.left(), area.top(), area.width(), line), _LEFT, name)
        area = area.adjusted(0, line, 0, 0)
    if creature.eaten or any(table["food"].astype(bool).any() for table in (model.objects, model.creatures)):
        area = area.adjusted(0, 0, 0, -line)
        footer = QRectF(area.left(), area.bottom(), area.width(), line)
        painter.setPen(colours.text)
        painter.drawText(footer, _LEFT, "Eaten")
        painter.drawText(footer, _RIGHT, f"{creature.eaten:,}")
    room = max(area.height() - 4 * line - 2, _LEAST_ROW)
    channels = shown_channels(smell, room)
    row = min(_LINE, room / len(channels))
    top = area.top() + line
    below = top + row * len(channels) + 6

    painter.setPen(colours.dot)
    painter.drawText(QRectF(area.left(), area.top(), area.width(), line), _LEFT, "Input")
    painter.setPen(colours.warning)
    painter.drawText(QRectF(area.left(), below, area.width(), line), _LEFT, "Output")
    painter.setFont(theme.font(11))
    painter.setPen(colours.text)
    felt = "caught" if not creature.present else "food" if creature.reward else "bump" if creature.bumped else ""
    felt = felt or (f"{len(channels)} of {len(smell)}" if len(channels) < len(smell) else "")
    painter.drawText(QRectF(area.left(), area.top(), area.width(), line), _RIGHT, felt)
    for index, words in enumerate(signal_lines(signal), 1):
        painter.drawText(QRectF(area.left(), below + index * (line - 2), area.width(), line), _LEFT, words)

    painter.setFont(theme.font(min(11, row - 1)))
    for place, (channel, value) in enumerate(zip(channels.tolist(), smell[channels].tolist(), strict=True)):
        cell = QRectF(area.left(), top + place * row, area.width(), row)
        track = cell.adjusted(17 if len(smell) < 100 else 25, row * 0.25, -36, -row * 0.25)
        painter.fillRect(track, colours.line)
        track.setWidth(track.width() * min(abs(value) / strongest, 1))
        painter.fillRect(track, colours.positive if value > 0 else colours.negative)
        painter.setPen(colours.muted)
        painter.drawText(cell, _LEFT, str(channel + 1))
        painter.setPen(colours.text if value else colours.muted)
        painter.drawText(cell, _RIGHT, f"{value:.2f}" if 0 <= value < 10 else short_text(value))
