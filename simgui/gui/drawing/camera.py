"""Maps between a scene's coordinates and a view's pixels."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from simgui.model.columns import Floats


@dataclass(frozen=True)
class Camera:
    scale: float = 1.0
    x: float = 0.0
    y: float = 0.0
    """The pixel at which the scene's origin appears."""

    @classmethod
    def fitting(cls, scene: QRectF, view: QRectF, largest: float) -> Camera:
        scale = max(min(view.width() / scene.width(), view.height() / scene.height(), largest), 1e-5)
        origin = view.center() - scene.center() * scale
        return cls(scale, origin.x(), origin.y())

    def to_view(self, points: Floats) -> Floats:
        return points * self.scale + (self.x, self.y)

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(x * self.scale + self.x, y * self.scale + self.y)

    def to_scene(self, pixel: QPointF) -> Floats:
        return np.array([pixel.x() - self.x, pixel.y() - self.y]) / self.scale

    def panned(self, by: QPointF) -> Camera:
        return Camera(self.scale, self.x + by.x(), self.y + by.y())

    def zoomed(self, factor: float, about: QPointF) -> Camera:
        scale = min(max(self.scale * factor, min(self.scale, 0.01)), 8.0)
        origin = about + (QPointF(self.x, self.y) - about) * (scale / self.scale)
        return Camera(scale, origin.x(), origin.y())
