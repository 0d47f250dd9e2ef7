"""The strip beside the world: what is sensed, and what the outputs ask for."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from simgui.environments.smell.movement import Signal
from simgui.environments.smell.parts import CREATURES, OBJECTS
from simgui.environments.smell.sensing import Senses
from simgui.environments.smell.world import Creature
from simgui.environments.wiring import action_levels
from simgui.gui.drawing import theme
from simgui.gui.forms.numbers import short_text
from simgui.model.columns import Floats, Ids
from simgui.model.wiring import numbered
from simgui.simulation import Simulation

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
    if len(model[CREATURES]) > 1:
        painter.setPen(colours.text)
        name = painter.fontMetrics().elidedText(creature.name, Qt.TextElideMode.ElideRight, WIDTH)
        painter.drawText(QRectF(area.left(), area.top(), area.width(), line), _LEFT, name)
        area = area.adjusted(0, line, 0, 0)
    if creature.eaten or any(table["food"].astype(bool).any() for table in (model[OBJECTS], model[CREATURES])):
        area = area.adjusted(0, 0, 0, -line)
        footer = QRectF(area.left(), area.bottom(), area.width(), line)
        painter.setPen(colours.text)
        painter.drawText(footer, _LEFT, "Eaten")
        painter.drawText(footer, _RIGHT, f"{creature.eaten:,}")
    if creature.metabolism:
        area = area.adjusted(0, 0, 0, -line)
        _paint_bars(painter, QRectF(area.left(), area.bottom(), area.width(), line), ["energy"], [creature.energy], 1)
        painter.setFont(theme.font(11, bold=True))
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

    labels = dict(enumerate(model.environment.channel_labels(model, "smell")))
    names = [numbered(channel + 1, labels.get(channel, "")) for channel in channels.tolist()]
    _paint_bars(painter, QRectF(area.left(), top, area.width(), row), names, smell[channels].tolist(), strongest)


def paint_numbers(painter: QPainter, area: QRectF, sim: Simulation) -> None:
    """The observations, the actions and the reward of any environment. A wide area also shows its variables."""
    colours, environment, model, episode = theme.colours(), sim.environment, sim.model, sim.episode
    lists = [
        ("Input", colours.dot, environment.channel_labels(model, "observation"), environment.observed(sim.engine)),
        ("Output", colours.warning, environment.channel_labels(model, "action"), action_levels(model)),
    ]
    if area.width() > 2 * WIDTH:
        state = {each.name: episode.state[each.name] for each in environment.variables()}
        lists.append(("State", colours.text, list(state), list(state.values())))
        area = area.adjusted(margin := max(area.width() - 3 * WIDTH, 0) / 2, 0, -margin, 0)
    tally = {
        "Reward": episode.reward,
        "This episode": episode.earned,
        "Total": episode.total,
        "Episodes": episode.episodes,
        "Moves": episode.moves,
    }
    free, counts = area.height() - 6 * len(lists), [len(labels) for _, _, labels, _ in lists]
    row = min(max(free / (len(lists) + len(tally) + sum(counts)), _LEAST_ROW + 2), _LINE)
    spare, shown = int(free / row + 1e-6) - len(lists) - len(tally), [0] * len(lists)
    for done, index in enumerate(np.argsort(counts).tolist()):  # short lists leave their room to long ones
        shown[index] = min(counts[index], max((spare - sum(shown)) // (len(lists) - done), 1))
    line = QRectF(area.left(), area.top(), area.width(), row)
    for (title, colour, labels, values), count in zip(lists, shown, strict=True):
        numbers = np.array(values, float)
        chosen = shown_channels(numbers, count * _LEAST_ROW).tolist()
        if count < len(labels):  # of many, such as the cells of a grid, only the active ones are worth a row
            chosen = [each for each in chosen if numbers[each]]
        painter.setFont(theme.font(11, bold=True))
        painter.setPen(colour)
        painter.drawText(line, _LEFT, title)
        painter.setFont(theme.font(11))
        painter.setPen(colours.muted)
        painter.drawText(line, _RIGHT, f"{len(chosen)} of {len(labels)}" if len(chosen) < len(labels) else "")
        _paint_bars(painter, line.translated(0, row), [labels[each] for each in chosen], numbers[chosen].tolist(), 1)
        line.translate(0, row * (len(chosen) + 1) + 6)
    painter.setPen(colours.text)
    for title, value in tally.items():
        for bold, side, text in ((True, _LEFT, title), (False, _RIGHT, _tally_text(value))):
            painter.setFont(theme.font(11, bold=bold))
            painter.drawText(line, side, text)
        line.translate(0, row)


def _tally_text(value: float) -> str:
    return f"{value:z,.0f}" if abs(value) < 1e9 and (value.is_integer() or abs(value) >= 1000) else f"{value:.3g}"


def _paint_bars(painter: QPainter, first: QRectF, names: Sequence[str], values: Sequence[float], full: float) -> None:
    """A row for each value, from `first` downwards, with its bar behind its name."""
    colours = theme.colours()
    painter.setFont(theme.font(min(11, first.height() - 1)))
    for place, (name, value) in enumerate(zip(names, values, strict=True)):
        cell = first.translated(0, place * first.height())
        track = cell.adjusted(0, 1, -32, -1)
        painter.fillRect(track, theme.faded(colours.line, 0.45))
        bar = QRectF(track.left(), track.top(), track.width() * min(abs(value) / full, 1), track.height())
        painter.fillRect(bar, theme.faded(colours.positive if value > 0 else colours.negative, 0.45))
        painter.setPen(colours.text if value else colours.muted)
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(track.width()) - 4)
        painter.drawText(track.adjusted(3, 0, 0, 0), _LEFT, name)
        painter.drawText(cell, _RIGHT, f"{value:z.2f}" if abs(value) < 10 else short_text(value))
