"""Boxes whose cells are pictures: the drawing pad, and feature maps beside their kernels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from simgui.gui.canvas.boxes import HEAD, PAD, Box
from simgui.model import Model
from simgui.model.columns import Column, Floats
from simgui.rules.spatial import Convolutional, SpatialLayer
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import Images

_GAP, _NARROWEST = 4.0, 130.0
_PAD_SIDE, _MAPS_SIDE, _POOLED_SIDE = 200.0, 160.0, 120.0
_KERNEL_SHARE, _BUTTON_HEIGHT = 0.8, 30.0


class ImageBox(Box):
    """Its cells are height x width x channels, and each channel has a tile.

    Attributes:
        tiles: Where each channel lies.
        kernels: Where each tile's kernel lies, and its weights as a picture from -1 to 1, with NaN between channels.
        buttons: By the id of its action, each button's text and place.
    """

    footer = 0.0

    def __init__(
        self,
        model: Model,
        id_: int,
        group: dict[str, Any],
        shape: tuple[int, ...],
        side: float,
        kernels: Sequence[Floats] | Column = (),
    ) -> None:
        super().__init__(model, id_, group)
        self.shape, self.labels, self.sliding = shape, [], False
        height, width, count = shape
        tall, beside = min(max(height / width, 0.15), 4), _KERNEL_SHARE * bool(len(kernels))
        line = max(tall, beside)
        across = min(max(round(math.sqrt(count * line / (1 + beside))), 1), count)
        down = math.ceil(count / across)
        gap = min(_GAP, side / (8 * max(across, down)))
        unit = min(((side + gap) / across - gap) / (1 + beside), ((1.25 * side + gap) / down - gap) / line)
        step = unit * (1 + beside) + gap, unit * line + gap
        self.grid = QRectF(0, 0, across * step[0] - gap, down * step[1] - gap)
        self.rect.setWidth(max(self.grid.width() + 2 * PAD, _NARROWEST))
        self.rect.setHeight(HEAD + self.grid.height() + PAD + self.footer)
        self.rect.moveCenter(QPointF(group["x"], group["y"]))
        self.grid.moveTo(self.rect.center().x() - self.grid.width() / 2, self.rect.top() + HEAD)
        corners = [self.grid.topLeft() + QPointF(n % across * step[0], n // across * step[1]) for n in range(count)]
        self.tiles = [QRectF(unit * beside, 0, unit, unit * tall).translated(corner) for corner in corners]
        self.pitch = np.array([unit / width, unit * tall / height])
        square = QRectF(0.08 * unit, 0.18 * unit * min(tall, 1), 0.64 * unit, 0.64 * unit)
        self.kernels = [(square.translated(at), _mosaic(each)) for at, each in zip(corners, kernels, strict=False)]
        self.buttons: dict[str, tuple[str, QRectF]] = {}

    def places(self) -> Floats:
        line, column, channel = np.indices(self.shape).reshape(3, -1)
        corners = np.array([tile.topLeft().toTuple() for tile in self.tiles])
        return corners[channel] + (np.column_stack((column, line)) + 0.5) * self.pitch

    def tile_at(self, point: QPointF) -> int | None:
        return next((index for index, tile in enumerate(self.tiles) if tile.contains(point)), None)

    def cell_at(self, point: QPointF) -> int | None:
        if (channel := self.tile_at(point)) is None:
            return None
        column, line = (np.array((point - self.tiles[channel].topLeft()).toTuple()) / self.pitch).astype(int)
        return int(self.members[np.ravel_multi_index((line, column, channel), self.shape, mode="clip")])

    def button_at(self, point: QPointF) -> str:
        return next((id_ for id_, (_, rect) in self.buttons.items() if rect.contains(point)), "")


class Pad(ImageBox):
    """The clamped inputs of a network that learns from pictures."""

    footer = _BUTTON_HEIGHT + 8

    def __init__(self, model: Model, id_: int, group: dict[str, Any], images: Images) -> None:
        super().__init__(model, id_, group, images.shape, _PAD_SIDE)
        self.images = images
        row = self.rect.adjusted(PAD, 0, -PAD, -PAD)
        row.setTop(row.bottom() - _BUTTON_HEIGHT)
        self.buttons = {
            "wipe-pad": ("Wipe", row.adjusted(0, 0, -0.68 * row.width(), 0)),
            "add-drawing": ("Add Example…", row.adjusted(0.35 * row.width(), 0, 0, 0)),
        }


def box_for(model: Model, id_: int, group: dict[str, Any]) -> Box:
    role, members, images = group["role"], model.members(id_), model[TRAINING].samples
    if isinstance(role, SpatialLayer) and len(members) == role.fixed_size():
        if isinstance(role, Convolutional):
            return ImageBox(model, id_, group, role.output_shape, _MAPS_SIDE, role.kernels)
        return ImageBox(model, id_, group, role.output_shape, _POOLED_SIDE)
    fits = isinstance(images, Images) and len(members) == math.prod(images.shape) and not role.sets_members
    if fits and model.neurons.read("clamped", members).all():
        return Pad(model, id_, group, images)
    return Box(model, id_, group)


def _mosaic(kernel: Floats) -> Floats:
    """Channels x rows x columns as one square picture."""
    across, side = math.ceil(math.sqrt(len(kernel))), kernel.shape[1] + 1
    spare = (0, across**2 - len(kernel)), (0, 1), (0, 1)
    parts = np.pad(kernel / (np.abs(kernel).max() or 1), spare, constant_values=np.nan)
    return parts.reshape(across, across, side, side).swapaxes(1, 2).reshape(across * side, -1)[:-1, :-1]
