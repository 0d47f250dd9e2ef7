"""Paints neurons, with more detail the larger they appear."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from simgui.gui import theme
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.link_painter import halo
from simgui.gui.forms.numbers import short_text
from simgui.gui.painting import draw_arrow, draw_centred, draw_stamps, pen
from simgui.model.columns import Floats, Ids
from simgui.model.wiring import Sensor

_SHADES = 24
_MOST_DETAILED = 500
_SMALLEST_TEXT = 0.55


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
    if geometry.scale >= _SMALLEST_TEXT and len(rows) <= _MOST_DETAILED:
        colours = theme.colours()
        painter.setFont(theme.font(11 * geometry.scale, bold=True))
        values = neurons["activation"][rows].tolist()
        for (x, y), value, level in zip(geometry.centres[rows].tolist(), values, levels.tolist(), strict=True):
            painter.setPen(Qt.GlobalColor.white if abs(level) > 0.6 else colours.text if value else colours.muted)
            draw_centred(painter, x, y, short_text(value))


def paint_captions(painter: QPainter, geometry: Geometry) -> None:
    """Labels, and the arrows of inputs (below) and outputs (above)."""
    neurons, rows, scale, colours = geometry.model.neurons, geometry.visible, geometry.scale, theme.colours()
    rows = rows[
        neurons["label"][rows].astype(bool) | neurons["sensor"][rows].astype(bool) | neurons["motor"][rows].astype(bool)
    ]
    if len(rows) > _MOST_DETAILED or scale < 0.25:
        return
    painter.setFont(theme.font(max(11 * scale, 9)))
    line = painter.fontMetrics().height()
    for row in rows:
        x, y = geometry.centres[row]
        sensor, motor, text = (neurons[column][row] for column in ("sensor", "motor", "label"))
        captions, below = [], y + geometry.radius + 3 * scale
        if sensor:
            draw_arrow(painter, QPointF(x, below + 14 * scale), QPointF(x, below), colours.dot, 2 * scale)
            captions.append((below + 15 * scale + line / 2, sensor_text(sensor), colours.dot))
            below += 14 * scale + line
        if motor:
            above = y - geometry.radius - 3 * scale
            draw_arrow(painter, QPointF(x, above), QPointF(x, above - 14 * scale), colours.warning, 2 * scale)
            captions.append((above - 16 * scale - line / 2, motor.direction, colours.warning))
        if text:
            shown = painter.fontMetrics().elidedText(
                " ".join(text.split()), Qt.TextElideMode.ElideRight, int(160 * scale)
            )
            captions.append((below + line / 2, shown, colours.text))
        for middle, caption, colour in captions if scale >= _SMALLEST_TEXT else ():
            width = painter.fontMetrics().horizontalAdvance(caption) + 4
            painter.fillRect(
                round(x - width / 2), round(middle - line / 2) + 1, width, line - 2, theme.faded(colours.surface, 0.8)
            )
            painter.setPen(colour)
            draw_centred(painter, x, middle, caption)


def sensor_text(sensor: Sensor) -> str:
    return f"{'smell' if sensor.site == 'nose' else sensor.site.split()[0]} {sensor.channel}"
