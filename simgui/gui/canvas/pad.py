"""Drawing on the pad, and painting it and the feature maps."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from simgui.editing.neurons import Neurons
from simgui.gui.canvas import group_painter
from simgui.gui.canvas.geometry import distances_from_paths
from simgui.gui.canvas.image_boxes import ImageBox, Pad
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.gui.shell.panel import Gesture
from simgui.model.columns import Column, Floats
from simgui.training_data.samples import Images

if TYPE_CHECKING:
    from simgui.gui.canvas.view import Canvas

_PEN_SHARE, _THINNEST_PEN, _SOFTNESS = 0.05, 0.75, 0.9
"""The pen's radius, as a share of the picture's side and in pixels, and the pixels over which its edge fades."""


def paper_and_ink(images: Images) -> tuple[float, float]:
    """Paper is what the pictures' edges mostly show, and ink is the value farthest from it."""
    some = images.pixels[:: len(images.pixels) // 200 + 1]
    paper = float(np.median(np.concatenate([some[:, [0, -1]].ravel(), some[:, :, [0, -1]].ravel()])))
    ink = max(float(some.min()), float(some.max()), key=lambda value: abs(value - paper))
    return paper, ink if ink != paper else float(not paper)


class Draw(Gesture):
    """One stroke of a pen with a soft edge, or of a rubber. It marks all colours alike."""

    def __init__(self, canvas: Canvas, pad: Pad, tile: int, point: QPointF, *, erasing: bool) -> None:
        self.canvas, self.pad, self.corner = canvas, pad, pad.tiles[tile].topLeft().toTuple()
        self.cells, self.point = Neurons(canvas.session.sim, pad.members), point
        self.colour, self.before = paper_and_ink(pad.images)[not erasing], self.cells.activation
        self.cover = np.zeros(pad.shape[0] * pad.shape[1])
        self.move(point)

    def move(self, point: QPointF) -> None:
        (height, width, channels), camera = self.pad.shape, self.canvas.camera
        stroke = (np.array([camera.to_scene(self.point), camera.to_scene(point)]) - self.corner) / self.pad.pitch
        centres = (np.indices((height, width)).reshape(2, -1).T + 0.5) @ (1j, 1)
        distances = distances_from_paths(stroke @ (1, 1j) - centres[:, None])
        radius = max(_PEN_SHARE * max(height, width), _THINNEST_PEN)
        self.point, self.cover = point, np.clip(0.5 + (radius - distances) / _SOFTNESS, self.cover, 1)
        with self.cells.sim.edit("Draw", self):
            self.cells.set(activation=self.before + self.cover.repeat(channels) * (self.colour - self.before))
        self.canvas.drawn.emit()


def paint_images(
    painter: QPainter, box: ImageBox, activation: Floats, off: Column, *, legible: bool, vectors: bool
) -> None:
    """The brightest cell has the fullest colour."""
    span = box.images.brightest if isinstance(box, Pad) else np.abs(activation).max() or 1.0
    levels, dead = np.clip(activation / span, -1, 1).reshape(box.shape), off.reshape(box.shape)
    for channel, tile in enumerate(box.tiles):
        shades = group_painter.shades_of(levels[..., channel], dead[..., channel])
        group_painter.paint_shades(painter, tile, shades, vectors=vectors)
    for rect, weights in box.kernels:
        group_painter.paint_shades(painter, rect, group_painter.shades_of(weights), vectors=vectors)
    colours = theme.colours()
    for text, rect in box.buttons.values():
        painter.setPen(pen(colours.outline, 1))
        painter.setBrush(colours.field)
        painter.drawRoundedRect(rect, 6, 6)
        if legible:
            group_painter.write(painter, rect, text, colours.text, 16)
    if isinstance(box, Pad) and legible and not vectors and not np.ptp(activation):
        group_painter.write(painter, box.tiles[0], "Draw here", colours.muted, 20)
