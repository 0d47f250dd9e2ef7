"""Labels, and the arrows of inputs (below) and outputs (above). Each label takes the emptiest side of its neuron."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from simgui.gui.canvas.geometry import DISC_RADIUS, Geometry
from simgui.gui.canvas.neuron_painter import BURST, MOST_DETAILED, SMALLEST_TEXT
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_arrow, draw_centred

_ARROW = 14
_WIDEST_CAPTION = 200
_CELL = 4
_SOLID = 20
"""How much worse it is to cover a disc, a neuron or text than a line."""
_MOST_LINES_AVOIDED = 300


class _Clutter:
    """How much is drawn in each small square of the view."""

    def __init__(self, geometry: Geometry) -> None:
        self._cells = np.zeros((int(geometry.view.height()) // _CELL + 1, int(geometry.view.width()) // _CELL + 1))
        self._view, curves = geometry.view, geometry.curves
        if len(curves.rows) <= _MOST_LINES_AVOIDED:
            self._mark(curves.sampled(96).ravel(), 0, 1)
        for arrow in geometry.arrows[:_MOST_LINES_AVOIDED]:
            self._mark(arrow.samples * geometry.scale + complex(geometry.camera.x, geometry.camera.y), _CELL, _SOLID)
        self._mark(curves.points[:, 3], DISC_RADIUS * geometry.scale, _SOLID)
        self._mark(geometry.centres @ (1, 1j), geometry.radius - _CELL, _SOLID)
        scene, pixel = geometry.scene, geometry.camera.pixel
        for rect in (*geometry.tags.values(), *(each.rect for each in geometry.showing([*scene.boxes, *scene.notes]))):
            self.under(QRectF(pixel(rect.left(), rect.top()), pixel(rect.right(), rect.bottom())))[:] = 2 * _SOLID

    def cost(self, box: QRectF) -> float:
        """Of putting text there. What falls outside the view is as lost as what is covered."""
        seen = box.intersected(self._view)
        outside = round((box.width() * box.height() - seen.width() * seen.height()) / _CELL**2)
        return self.under(box).sum() + _SOLID * outside

    def under(self, box: QRectF) -> np.ndarray:
        top, bottom, left, right = (
            max(round(edge / _CELL), 0) for edge in (box.top(), box.bottom(), box.left(), box.right())
        )
        return self._cells[top:bottom, left:right]

    def _mark(self, points: np.ndarray, radius: float, cost: float) -> None:
        reach = np.arange(-int(radius / _CELL), int(radius / _CELL) + 1)
        square = (reach[:, None] + 1j * reach).ravel()
        cells = (points[:, None] / _CELL + square[np.abs(square) <= radius / _CELL]).ravel()
        height, width = self._cells.shape
        cells = cells[(cells.real >= 0) & (cells.real < width) & (cells.imag >= 0) & (cells.imag < height)]
        self._cells[cells.imag.astype(int), cells.real.astype(int)] = cost


class Captions:
    """Valid as long as the geometry and the labels are. Colours are kept by name, so it outlasts a theme."""

    def __init__(self, geometry: Geometry) -> None:
        self.arrows: list[tuple[QPointF, QPointF, str]] = []
        self.texts: list[tuple[QRectF, str, str]] = []
        self._scale, self._radius = geometry.scale, geometry.radius
        self._centres = geometry.centres
        self._font = theme.font(max(11 * geometry.scale, 9))
        self._metrics = QFontMetricsF(self._font)
        neurons, rows = geometry.model.neurons, geometry.visible
        columns = [neurons[column][rows] for column in ("label", "sensor", "motor")]
        wanted = np.flatnonzero(np.any([column.astype(bool) for column in columns], axis=0))
        if len(wanted) > MOST_DETAILED or geometry.scale < 0.25:
            return
        labelled = []
        for index in wanted:
            centre, (text, sensor, motor) = QPointF(*geometry.centres[index]), (each[index] for each in columns)
            heights = []
            for wiring, side, colour in ((sensor, 1, "dot"), (motor, -1, "warning")):
                caption = wiring.caption_in(geometry.model) if wiring else ""
                caption += f" +{len(wiring.also)}" if wiring and wiring.also else ""
                if caption.lower() == text.lower():  # saying it once is enough
                    caption, text = text, ""
                heights.append(self._add_arrow(centre, side, caption, colour) if wiring else 0)
            if text:
                rays = (BURST - 1.25) * self._radius * neurons["rule"][rows[index]].spikes
                labelled.append((centre, text, heights[0], heights[1], rays))
        if labelled:
            clutter = _Clutter(geometry)
            for box, _, _ in self.texts:
                clutter.under(box)[:] = _SOLID
            for details in labelled:
                self._add_label(clutter, *details)
        if geometry.scale < SMALLEST_TEXT:  # the text has stopped shrinking, so there may not be room for all of it
            self._thin_out()

    def paint(self, painter: QPainter) -> None:
        colours = theme.colours()
        for start, end, colour in self.arrows:
            draw_arrow(painter, start, end, getattr(colours, colour), 2 * self._scale)
        painter.setFont(self._font)
        for box, text, colour in self.texts:
            painter.fillRect(box.adjusted(0, 1, 0, -1), theme.faded(colours.surface, 0.8))
            painter.setPen(getattr(colours, colour))
            draw_centred(painter, box.center().x(), box.center().y(), text)

    def _thin_out(self) -> None:
        texts, self.texts = self.texts, []
        for box, text, colour in texts:
            gaps = np.abs(self._centres - (box.center().x(), box.center().y()))
            on_neuron = (gaps < (box.width() / 2, box.height() / 2)).all(axis=1).any()
            if not on_neuron and not any(box.adjusted(2, 2, -2, -2).intersects(kept) for kept, _, _ in self.texts):
                self.texts.append((box, text, colour))

    def _box(self, text: str, centre: QPointF) -> QRectF:
        lines = text.split("\n")
        box = QRectF(0, 0, max(map(self._metrics.horizontalAdvance, lines)) + 4, self._metrics.height() * len(lines))
        box.moveCenter(centre)
        return box

    def _add_arrow(self, centre: QPointF, side: int, text: str, colour: str) -> float:
        """Upwards, on the side below (1) or above (-1). Returns the height that it takes with its text."""
        near, length = self._radius + 3 * self._scale, _ARROW * self._scale
        inner, outer = (centre + QPointF(0, side * distance) for distance in (near, near + length))
        self.arrows.append((outer, inner, colour) if side > 0 else (inner, outer, colour))
        across, down = np.abs(self._centres - (centre.x(), centre.y())).T
        room = across[(down < self._radius) & (across > self._radius)].min(initial=_WIDEST_CAPTION)
        if self._metrics.horizontalAdvance(text) > 0.92 * room:  # it would run into its neighbour's
            words = text.split(" ", 1)
            text = "\n".join(self._metrics.elidedText(each, Qt.TextElideMode.ElideRight, 1.1 * room) for each in words)
        box = self._box(text, outer)
        box.translate(0, side * (box.height() / 2 + 1))
        if any(box.adjusted(2, 2, -2, -2).intersects(other) for other, _, _ in self.texts):  # long words take turns
            box.translate(0, side * box.height())
            length += box.height()
        gaps = np.abs(self._centres - (box.center().x(), box.center().y()))
        if not (gaps < (self._radius, self._radius + box.height() / 4)).all(axis=1).any():  # as in a grid of inputs
            self.texts.append((box, text, colour))
        return length + box.height() + 1

    def _add_label(
        self, clutter: _Clutter, centre: QPointF, text: str, below: float, above: float, rays: float
    ) -> None:
        widest = 160 * max(self._scale, SMALLEST_TEXT)
        text = self._metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, widest)
        box, gap = self._box(text, centre), self._radius + 4 * self._scale + rays
        x, y, slant = gap + box.width() / 2, gap + box.height() / 2, gap * 0.25
        sides = [(0, y + below), (0, -y - above), (x, 0), (-x, 0)]
        sides += [(across * (x - slant), down * (y - slant)) for down in (1, -1) for across in (1, -1)]
        sides.append((0, y + below + 2 * DISC_RADIUS * self._scale))
        best = min((box.translated(*side) for side in sides), key=clutter.cost)
        clutter.under(best)[:] = _SOLID
        self.texts.append((best, text, "text"))
