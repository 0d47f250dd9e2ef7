"""The shapes of groups and texts, in the scene's coordinates."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF

from simgui.editing.alignment import NEURON_SIZE
from simgui.gui.drawing import theme
from simgui.gui.forms.editors import capitalised
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.rules import Role

RADIUS = NEURON_SIZE / 2
HEAD = 40.0
PAD = 10.0
KIND_FONT, TAG_FONT = 10, 12
TEXT_FONT = 20
"""Texts are set at this size and then scaled, so that their lines break alike at any zoom."""
TEXT_FLAGS = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextExpandTabs
TEXT_AREA = QRectF(0, 0, 46 * TEXT_FONT, 1e6)
MOST_SLIDERS = 6
_LEGIBLE_PIXELS, _MOST_GROWTH = 9, 1.7
_MOST_LABELS = 24
_THUMBNAIL, _THUMBNAIL_PITCH = 64, 72
_GRID_SIDE, _LONGEST_GRID, _LARGEST_CELL, _MOST_ACROSS = 116.0, 280.0, 30.0, 4096
_NARROWEST, _SLIDER_WIDTH = 116.0, 150.0


@functools.cache
def scene_font(size: int, *, bold: bool = False) -> QFont:
    """Unhinted, so that text keeps its width as it is scaled."""
    font = theme.font(size, bold=bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def legible_size(size: int, scale: float) -> int:
    """Text of this size in the scene grows as the view is zoomed out, for as long as there is room."""
    return min(max(size, round(_LEGIBLE_PIXELS / scale)), round(size * _MOST_GROWTH))


def _title_of(group: dict[str, Any]) -> str:
    """Its label, or else its name as words."""
    name = group["name"]
    return " ".join(group["label"].split()) or (capitalised(name.replace("_", " ")) if "_" in name else name)


def has_sliders(role: Role) -> bool:
    """Whether its activations are simply a `value` that the user sets, between `low` and `high`."""
    return {"value", "low", "high"} <= role.__pydantic_fields__.keys()


@functools.cache
def _narrowest(kind: str) -> float:
    """A box has room for its kind."""
    return max(QFontMetricsF(scene_font(KIND_FONT)).horizontalAdvance(kind) + 2 * PAD, _NARROWEST)


class Framed:
    """A row of a table that covers a rectangle."""

    id: int
    rect: QRectF


class Box(Framed):
    """A group whose cells lie in a grid under a heading. The group's place is the centre of the box."""

    def __init__(self, model: Model, id_: int, group: dict[str, Any]) -> None:
        self.id, self.role, self.title = id_, group["role"], _title_of(group)
        self.members = model.members(id_)
        self.rows = model.neurons.rows(self.members)
        count = len(self.members)
        self.sliding = has_sliders(self.role) and count <= MOST_SLIDERS and group["columns"] <= 1
        columns = 1 if self.sliding else min(group["columns"], count)
        if not columns or max(columns, count / columns) > _MOST_ACROSS:
            columns = max(math.ceil(math.sqrt(count)), 1)
        self.columns, self.lines = columns, max(math.ceil(count / columns), 1)
        shape = np.array([self.columns, self.lines])
        pitch = min(_LARGEST_CELL, _GRID_SIDE / math.sqrt(shape.prod()), _LONGEST_GRID / shape.max())
        self.grid = QRectF(0, 0, *np.maximum(shape * pitch, 12))
        self.pitch = np.array([self.grid.width(), self.grid.height()]) / shape
        listed = columns == 1 and count <= _MOST_LABELS and not self.sliding
        labels = model.neurons["label"][self.rows].tolist() if listed else []
        self.labels: list[str] = labels if any(labels) else []
        """What is written beside each cell of a single column."""
        width = _SLIDER_WIDTH if self.sliding else max(self.grid.width() + 2 * PAD, _narrowest(self.role.title()))
        self.rect = QRectF(0, 0, width, HEAD + self.grid.height() + PAD + 2)
        self.rect.moveCenter(QPointF(group["x"], group["y"]))
        left = self.rect.left() + (PAD if self.sliding or self.labels else (width - self.grid.width()) / 2)
        self.grid.moveTo(left, self.rect.top() + HEAD)

    def places(self) -> Floats:
        """The centre of each cell."""
        across, down = (
            (np.arange(count) + 0.5) * pitch + edge
            for count, pitch, edge in zip(
                (self.columns, self.lines), self.pitch, (self.grid.left(), self.grid.top()), strict=True
            )
        )
        return np.column_stack((np.tile(across, self.lines), np.repeat(down, self.columns)))[: len(self.members)]

    def cell_at(self, point: QPointF) -> int | None:
        """The id of the cell there."""
        column, line = np.floor(np.array((point - self.grid.topLeft()).toTuple()) / self.pitch).astype(int)
        place = line * self.columns + column
        return int(self.members[place]) if 0 <= column < self.columns and 0 <= place < len(self.members) else None

    def track(self, index: int) -> QRectF:
        """The line along which a slider's knob moves, as a rectangle without height."""
        left, y = self.grid.right() + 12, self.grid.top() + (index + 0.5) * self.pitch[1]
        return QRectF(left, y, self.rect.right() - PAD - 6 - left, 0)

    def slider_at(self, point: QPointF) -> int | None:
        tracks = (self.track(index).adjusted(-9, -11, 8, 11) for index in range(len(self.members) * self.sliding))
        return next((index for index, track in enumerate(tracks) if track.contains(point)), None)


class Outline(Framed):
    """A loose group: a frame round its neurons, with a name tag on top."""

    def __init__(self, model: Model, id_: int, group: dict[str, Any]) -> None:
        self.id, self.role, self.members = id_, group["role"], model.members(id_)
        x, y = (model.neurons.read(axis, self.members) for axis in "xy")
        margin = RADIUS + 16
        self.rect = QRectF(QPointF(x.min(), y.min()), QPointF(x.max(), y.max()))
        below = 20 if any(model.neurons.read("label", self.members)) else 0
        above = 34 if any(model.neurons.read("motor", self.members)) else 0  # the tag must not hide their captions
        self.rect.adjust(-margin - below / 2, -margin - above, margin + below / 2, margin + below)
        metrics = QFontMetricsF(scene_font(TAG_FONT, bold=True))
        self.title = metrics.elidedText(_title_of(group), Qt.TextElideMode.ElideRight, 260)
        self.tag = QRectF(self.rect.left() + 8, self.rect.top() - 14, metrics.horizontalAdvance(self.title) + 18, 21)
        self.patterns: list[tuple[QRectF, Floats]] = []
        """Beside it, a thumbnail of each pattern that it has stored, with the members' activations."""
        stored, lines = self.role.stored(len(self.members)), max(int(self.rect.height() // _THUMBNAIL_PITCH), 2)
        for index, pattern in enumerate(stored):
            corner = self.rect.topRight() + QPointF(index // lines + 0.2, index % lines) * _THUMBNAIL_PITCH
            self.patterns.append((QRectF(corner, QSizeF(_THUMBNAIL, _THUMBNAIL)), pattern))
        self.places = np.column_stack((x, y))

    def tag_at(self, scale: float, others: Iterable[Outline]) -> QRectF:
        """It grows with its text, up and to the right, but not into another's tag."""
        tag, growth = self.tag, legible_size(TAG_FONT, scale) / TAG_FONT
        for other in others if growth > 1 else ():
            if (gap := other.tag.left() - tag.left()) > 0 and abs(other.tag.top() - tag.top()) < growth * tag.height():
                growth = min(growth, max((gap - 3) / tag.width(), 1))
        return QRectF(tag.bottomLeft() - QPointF(0, growth * tag.height()), tag.size() * growth)


class Note(Framed):
    def __init__(self, id_: int, text: dict[str, Any]) -> None:
        self.id, self.text, self.scale = id_, text["text"], text["size"] / TEXT_FONT
        self.rect = QRectF(text["x"], text["y"], *(side * self.scale for side in _extent(self.text)))


@functools.lru_cache(maxsize=10_000)
def _extent(text: str) -> tuple[float, float]:
    rect = QFontMetricsF(scene_font(TEXT_FONT)).boundingRect(TEXT_AREA, TEXT_FLAGS, text)
    return max(rect.width(), TEXT_FONT), max(rect.height(), TEXT_FONT)
