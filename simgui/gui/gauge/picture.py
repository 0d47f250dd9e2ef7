"""Paints the dots and all that lies among them, and keeps what can be used again for the next frame."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPolygonF

from simgui.gauge import compiled
from simgui.gauge.geometry import spread
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_arrow, draw_lines, pen
from simgui.gui.gauge.labels import Labels
from simgui.gui.gauge.legend import Legend
from simgui.gui.gauge.painting import Cloud, Ink, dot_radius, paint_current
from simgui.gui.shell.session import Session
from simgui.model.columns import Column, Floats

_FAINT = 0.2
_AROUND = np.exp(2j * np.pi * np.arange(36) / 36)
_MOST_OUTLINED = 3000
_ARROW = 9
_WIDEST_NAME = 170


class Picture:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._cache: dict[str, tuple[tuple[object, ...], tuple[object, ...], Any]] = {}

    def legend(self) -> Legend | None:
        gauge, colours = self._session.sim.gauge, theme.colours()
        if gauge.colour == "plain":
            return None

        def build() -> Legend | None:
            return Legend(colouring, colours.outline) if (colouring := gauge.colouring) else None

        dots, names = gauge.dots, gauge.sim.model.neurons.stamp("name")
        return self._cached("legend", (dots, dots.neurons), (dots.revision, gauge.spec, colours, names), build)

    def paint(self, painter: QPainter, pixels: Floats, size: QSize, *, vectors: bool) -> None:
        gauge, colours = self._session.sim.gauge, theme.colours()
        shown, legend, faint, lit = pixels, self.legend(), self._faint(), gauge.lit
        pixels = pixels[:, : gauge.datapoints]
        count, radius = pixels.shape[1], dot_radius(pixels.shape[1])
        inks, shades = (legend.inks, legend.shades) if legend else ([Ink(colours.dot)], np.zeros(count, np.int64))

        def clouds() -> list[Cloud]:
            parts = (np.flatnonzero(faint[:count]), np.flatnonzero(~faint[:count]) if faint.any() else slice(count))
            halos = Cloud(pixels[:, lit[lit < count]], radius + 3, [Ink(colours.spike)])
            return [halos, *(Cloud(pixels[:, part], radius, inks, shades[part]) for part in parts)]

        halos, unreal, real = self._cached(
            "clouds", (shown, legend, faint, lit if len(lit) else None), (colours,), clouds
        )
        self._paint_outlines(painter, pixels)
        halos.paint(painter, size, vectors=vectors)
        painter.setOpacity(_FAINT)
        unreal.paint(painter, size, vectors=vectors)
        painter.setOpacity(1)
        if gauge.trajectory:
            self._paint_path(painter, pixels, legend, 1 if vectors else 0)  # Qt strokes hairlines many times faster
        real.paint(painter, size, vectors=vectors)
        dots = gauge.dots
        labels = self._cached(
            "labels", (dots,), (dots.revision, colours, gauge.labels), lambda: Labels(dots, gauge.labels)
        )
        labels.paint(painter, pixels, size, inks, shades)
        self._paint_names(painter, pixels, size)
        if count and compiled() and (current := gauge.current) is not None:
            # A brand-new state waits a frame or two for its place; the newest dot stands in until then.
            paint_current(painter, QPointF(*pixels[:, min(current, count - 1)]), colours.positive, colours.surface)

    def name_tags(self, pixels: Floats, size: QSize) -> dict[str, QRectF]:
        """Where each region's name is written: above it, inside the panel, and clear of the others."""
        tags: dict[str, QRectF] = {}
        for name, outline in self._outlines(pixels).items():
            bounds, width = (
                outline.boundingRect(),
                min(QFontMetrics(theme.font(11, bold=True)).horizontalAdvance(name), _WIDEST_NAME) + 12,
            )
            left = min(max(bounds.center().x() - width / 2, 4), size.width() - width - 4)
            tag = QRectF(left, max(bounds.top() - 14, 46), width, 17)
            while any(map(tag.intersects, tags.values())):
                tag.translate(0, 18)
            tags[name] = tag
        return tags

    def _faint(self) -> Column:
        sim, dots = self._session.sim, self._session.sim.gauge.dots
        key = dots.revision, sim.timeline.branch, sim.steps if sim.steps < sim.timeline.end else None
        return self._cached("faint", (dots,), key, lambda: sim.gauge.faint)

    def _outlines(self, pixels: Floats) -> dict[str, QPolygonF]:
        """Each is the convex hull, with a rounded margin."""
        outlines = {}
        for name, rows in self._session.sim.gauge.regions.items():
            if len(rows := rows[rows < pixels.shape[1]]):
                points = np.array([1, 1j]) @ pixels[:, rows[spread(len(rows), _MOST_OUTLINED)]]
                corners = points[(points[:, None] * _AROUND.conj()).real.argmax(axis=0)] + 8 * _AROUND
                outlines[name] = QPolygonF([QPointF(corner.real, corner.imag) for corner in corners.tolist()])
        return outlines

    def _paint_outlines(self, painter: QPainter, pixels: Floats) -> None:
        painter.setPen(pen(theme.faded(theme.colours().accent, 0.6)))
        painter.setBrush(theme.faded(theme.colours().accent, 0.07))
        for outline in self._outlines(pixels).values():
            painter.drawPolygon(outline)

    def _paint_names(self, painter: QPainter, pixels: Floats, size: QSize) -> None:
        colours = theme.colours()
        painter.setFont(theme.font(11, bold=True))
        for name, tag in self.name_tags(pixels, size).items():
            painter.setPen(pen(theme.faded(colours.accent, 0.6)))
            painter.setBrush(theme.faded(colours.surface, 0.9))
            painter.drawRoundedRect(tag, 8, 8)
            painter.setPen(colours.accent)
            text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME + 2)
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)

    def _paint_path(self, painter: QPainter, pixels: Floats, legend: Legend | None, width: float) -> None:
        sim, dots, colours = self._session.sim, self._session.sim.gauge.dots, theme.colours()
        starts, ends = self._cached(
            "path", (dots,), (dots.journey.total, sim.steps, sim.timeline.branch), sim.gauge.path
        )
        placed = np.maximum(starts, ends) < pixels.shape[1]
        starts, ends = starts[placed], ends[placed]
        shades = legend.shades[ends] if legend else np.zeros(len(ends), np.int64)
        for shade in np.unique(shades).tolist():
            painter.setPen(pen(theme.faded(legend.inks[shade].colour if legend else colours.muted, 0.6), width))
            draw_lines(painter, pixels[:, starts[shades == shade]].T, pixels[:, ends[shades == shade]].T)
        for start, end in zip(pixels[:, starts[-3:]].T, pixels[:, ends[-3:]].T, strict=True):
            if np.hypot(*(end - start)) > _ARROW:
                draw_arrow(painter, QPointF(*start), QPointF(*(start + end) / 2), colours.muted, 1.4)

    def _cached[T](
        self, name: str, things: tuple[object, ...], values: tuple[object, ...], build: Callable[[], T]
    ) -> T:
        """Built again unless the things are the very same, and the values equal."""
        old = self._cache.get(name)
        if not old or old[1] != values or any(one is not other for one, other in zip(old[0], things, strict=True)):
            self._cache[name] = things, values, build()
        return self._cache[name][2]
