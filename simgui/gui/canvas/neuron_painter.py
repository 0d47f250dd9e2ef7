"""Paints neurons, with more detail the larger they appear."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from simgui.gui import theme
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.link_painter import halo
from simgui.gui.forms.numbers import short_text
from simgui.gui.painting import draw_centred, draw_stamps, pen
from simgui.model.columns import Floats, Ids

_SHADES = 24
MOST_DETAILED = 500
SMALLEST_TEXT = 0.55


def _body(painter: QPainter, variant: int, colours: theme.Colours) -> None:
    shade, clamped = divmod(variant, 2)
    level = shade / _SHADES - 1
    painter.setBrush(colours.signed(level))
    rim = theme.mix(colours.outline, colours.signed(np.sign(level)), abs(level))
    painter.setPen(pen(colours.text, 0.16) if clamped else pen(rim, 0.09))
    painter.drawEllipse(QPointF(), 0.95, 0.95)


def _source_ring(painter: QPainter, _variant: int, colours: theme.Colours) -> None:
    painter.setPen(pen(colours.warning, 0.08, Qt.PenStyle.DashLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(), 0.95, 0.95)


def paint_neurons(
    painter: QPainter, geometry: Geometry, spans: Floats, selected: Ids, sources: Ids, *, vectors: bool
) -> None:
    """`spans` holds, for each row, the activation that gets the fullest colour."""
    neurons, rows, radius = geometry.model.neurons, geometry.visible, geometry.radius
    for ids, stamp, gap in ((selected, halo, 0.3), (sources, _source_ring, 0.55)):
        centres = geometry.centres[rows[np.isin(neurons["id"][rows], ids)]]
        draw_stamps(
            painter, stamp, 1, centres, np.zeros(len(centres), np.int64), radius * (1 + gap) + 1, vectors=vectors
        )
    levels = np.clip(neurons["activation"][rows], -spans[rows], spans[rows]) / spans[rows]
    variants = np.round((levels + 1) * _SHADES).astype(np.int64) * 2 + neurons["clamped"][rows]
    draw_stamps(painter, _body, (2 * _SHADES + 1) * 2, geometry.centres[rows], variants, radius, vectors=vectors)
    if geometry.scale >= SMALLEST_TEXT and len(rows) <= MOST_DETAILED:
        colours = theme.colours()
        painter.setFont(theme.font(11 * geometry.scale, bold=True))
        values = neurons["activation"][rows].tolist()
        for (x, y), value, level in zip(geometry.centres[rows].tolist(), values, levels.tolist(), strict=True):
            painter.setPen(Qt.GlobalColor.white if abs(level) > 0.6 else colours.text if value else colours.muted)
            draw_centred(painter, x, y, short_text(value))
