"""Paints neurons and cells, with more detail the larger they appear. Graded ones are round, spiking ones six-sided."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from simgui.gui.canvas.boxes import RADIUS
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.link_painter import cross, halo
from simgui.gui.canvas.scene import inside
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import FEW_STAMPS, draw_centred, draw_stamps, pen
from simgui.gui.forms.numbers import short_text
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, mapped
from simgui.model.network import NOBODY
from simgui.rules import NeuronRule
from simgui.rules.variables import STATE

_SHADES = 24
_FLASH = 2 * _SHADES + 1
_ROOMY_TEXT = 4
BURST = 1.6
"""How far the rays of a spike reach, in radii."""
MOST_DETAILED = 500
SMALLEST_TEXT = 0.55
SMALLEST_CELL_TEXT = 0.7
_HEXAGON = QPolygonF([QPointF(np.sin(angle), np.cos(angle)) * 1.02 for angle in np.arange(6) * np.pi / 3])


class Appearance:
    """How each row of the neurons is drawn."""

    def __init__(self, model: Model, preview: tuple[Ids, Floats] | None) -> None:
        """A preview's activations are shown instead of the real ones."""
        neurons = self.neurons = model.neurons
        self.switched_off, self.activation, self._live = model.switched_off(), neurons["activation"], not preview
        self.known = np.isin(neurons["id"], preview[0]) if preview else np.ones(len(neurons), bool)
        if preview:
            (ids, values), self.activation = preview, np.zeros(len(neurons))
            self.activation[neurons.rows(ids[neurons.has(ids)])] = values[neurons.has(ids)]
        self.spans = mapped(neurons["rule"], _span, float)
        self.full_rates = mapped(neurons["rule"], lambda rule: rule.reference_rate if rule.spikes else 0.0, float)
        """In hertz; 0 for graded neurons."""
        self._busy = mapped(neurons["rule"], lambda rule: getattr(rule, "busy", False), bool)
        self._model = model
        self.spiking = mapped(neurons["rule"], lambda rule: rule.spikes, bool)

    def levels(self, rows: Ids, spans: Floats | float) -> Floats:
        """Activations from -1 to 1."""
        return np.clip(self.activation[rows], -spans, spans) / spans

    def flashing(self, rows: Ids, since: int) -> Column:
        if not self._live or STATE + "fired" not in self.neurons.state_columns:
            return np.zeros(len(rows), bool)
        # Busy neurons fire in every frame, which would hide their rates, so they flash only for the last step.
        return self.neurons[STATE + "fired"][rows] > np.where(self._busy[rows], max(self._model.step - 1, 0), since)


def _span(rule: NeuronRule) -> float:
    """The activation that gets the fullest colour: the larger finite bound, or else 1."""
    return max((abs(bound) for bound in rule.limits() if np.isfinite(bound)), default=1.0) or 1.0


def _body(painter: QPainter, variant: int, colours: theme.Colours) -> None:
    shade, spiking, clamped = variant // 4, variant // 2 % 2, variant % 2
    level = shade / _SHADES - 1
    rim = theme.mix(colours.outline, colours.signed(np.sign(level)), min(abs(level), 1))
    painter.setBrush(colours.spike if shade == _FLASH else colours.signed(level))
    painter.setPen(pen(colours.text, 0.16) if clamped else pen(colours.warning if shade == _FLASH else rim, 0.09))
    painter.drawPolygon(_HEXAGON) if spiking else painter.drawEllipse(QPointF(), 0.95, 0.95)


def _burst(painter: QPainter, _variant: int, colours: theme.Colours) -> None:
    painter.setPen(pen(colours.spike, 0.09))
    for angle in np.arange(12) * np.pi / 6:
        ray = QPointF(np.cos(angle), np.sin(angle))
        painter.drawLine(ray * 0.76, ray * 0.95)


def _source_ring(painter: QPainter, _variant: int, colours: theme.Colours) -> None:
    painter.setPen(pen(colours.warning, 0.08, Qt.PenStyle.DashLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(), 0.95, 0.95)


def paint_rings(painter: QPainter, geometry: Geometry, selected: Ids, sources: Ids) -> None:
    """Round the selected neurons and cells, and those marked as sources."""
    neurons, scene = geometry.model.neurons, geometry.scene
    for ids, stamp, gap in ((selected, halo, 0.18), (sources, _source_ring, 0.55)):
        if not len(ids):
            continue
        rows = neurons.rows(ids)
        rows = rows[inside(scene.points[rows], geometry.sight)]
        for index in np.unique(scene.box_of[rows]).tolist():
            own = rows[scene.box_of[rows] == index]
            own = own if index == NOBODY else own[:: len(own) // 5000 + 1]
            radius = geometry.radius if index == NOBODY else max(scene.boxes[index].pitch.min() * geometry.scale / 2, 3)
            variants = np.zeros(len(own), np.int64)
            centres, few = geometry.pixels(own), FEW_STAMPS if len(rows) <= FEW_STAMPS else 0
            draw_stamps(painter, stamp, 1, centres, variants, radius * (1 + gap) + 1, vectors=False, few=few)


def paint_bodies(
    painter: QPainter,
    looks: Appearance,
    rows: Ids,
    centres: Floats,
    radius: float,
    levels: Floats,
    since: int,
    *,
    vectors: bool,
    cells: bool = False,
) -> None:
    """Those that have fired after the step `since` flash."""
    neurons, flashing = looks.neurons, looks.flashing(rows, since)
    if not cells:
        draw_stamps(painter, _burst, 1, centres[flashing], rows[flashing] * 0, radius * BURST, vectors=vectors)
    shades = np.where(flashing, _FLASH, np.round((levels + 1) * _SHADES).astype(np.int64))
    variants = (shades * 2 + looks.spiking[rows]) * 2 + neurons["clamped"][rows]
    draw_stamps(painter, _body, (_FLASH + 1) * 4, centres, variants, radius, vectors=vectors, few=12 if cells else 150)
    if (off := looks.switched_off[rows]).any():
        draw_stamps(painter, cross, 1, centres[off], rows[off] * 0, radius * 1.04, vectors=vectors)
    smallest, most = (SMALLEST_CELL_TEXT, 100) if cells else (SMALLEST_TEXT, MOST_DETAILED)
    if radius >= smallest * RADIUS - 1e-9 and len(rows) <= most:
        colours = theme.colours()
        usual, narrow = (theme.font(size * radius / RADIUS, bold=True) for size in (11, 9))
        shown, unit = ~off & looks.known[rows], theme.font(7 * radius / RADIUS)
        columns = (each[shown] for each in (centres, looks.activation[rows], levels, flashing, looks.full_rates[rows]))
        for (x, y), value, level, flash, full_rate in zip(*(column.tolist() for column in columns), strict=True):
            ink = Qt.GlobalColor.white if abs(level) > 0.6 else colours.text if value else colours.muted
            painter.setPen(theme.LIGHT.text if flash else ink)
            text = short_text(round(value * full_rate, 0) if full_rate else value)
            if full_rate:
                painter.setFont(unit)
                draw_centred(painter, x, y + radius * 0.45, "Hz")
                y -= radius * 0.18
            painter.setFont(narrow if len(text) > _ROOMY_TEXT else usual)
            draw_centred(painter, x, y, text)
