"""Paints links. It yields between batches, so that a large network can be spread over several frames."""

import itertools
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from simgui.gui.canvas.geometry import DISC_RADIUS, Geometry, as_pairs
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_lines, draw_stamps, pen
from simgui.model.columns import Column, Floats, Ids

_SIZES = 24
_BATCH = 1500
_NEWEST = 100
_MOST_WIDE_LINES = 300
_SPARSE_FAN_IN = 8
_MOST_THREADS = 40
_MOST_PLAIN_LINES = 100_000  # more add nothing to the picture
_FROZEN, _LEARNING = 1, 2
_POSITIVE, _NEGATIVE, _ZERO, _SELECTED = _STYLES = range(4)


def disc_variants(weights: Floats, frozen: Column, learning: Column) -> Ids:
    """Size says strength. It grows fastest near 0 and keeps growing, since weights have no common bound."""
    strength = np.abs(weights)
    size = np.ceil(strength / (strength + 0.9) * (_SIZES - 1)).astype(np.int64)
    return (size * 2 + (weights < 0)) * 3 + np.where(frozen, _FROZEN, learning * _LEARNING)


def diamond(radius: float) -> QPolygonF:
    """The mark of what learns."""
    return QPolygonF([QPointF(x, y) * radius for x, y in ((0, -1), (1, 0), (0, 1), (-1, 0))])


def _disc(painter: QPainter, variant: int, colours: theme.Colours) -> None:
    size, negative, frozen = variant // 6, variant // 3 % 2, variant % 3 == _FROZEN
    radius = 0.28 + 0.72 * size / (_SIZES - 1)
    painter.setBrush(colours.field if not size else colours.negative if negative else colours.positive)
    painter.setPen(
        pen(colours.text if frozen else colours.surface if size else colours.outline, 0.16 if frozen else 0.1)
    )
    if variant % 3 == _LEARNING:
        painter.drawPolygon(diamond(min(radius + 0.3, 1.1)))
    else:
        painter.drawEllipse(QPointF(), radius, radius)
    if negative:
        painter.fillRect(QRectF(-radius * 0.55, -radius * 0.16, radius * 1.1, radius * 0.32), colours.surface)


def paint_links(painter: QPainter, geometry: Geometry, selected: Ids, neurons: Ids, *, vectors: bool) -> Iterator[None]:
    """`selected` and `neurons` are the ids of the selected links and neurons."""
    links, curves = geometry.model.links, geometry.curves
    weights, frozen = links["weight"][curves.rows], links["frozen"][curves.rows]
    chosen = np.zeros(len(links), bool)
    chosen[links.rows(selected)] = True
    marked = chosen[curves.rows]

    cut, learning = links["lesioned"][curves.rows], links["learning"][curves.rows].astype(bool)
    for outline in geometry.scene.outlines:
        if outline.role.teaches:
            learning |= np.isin(links["target"][curves.rows], outline.members)
    learning &= ~frozen
    # A tangle fades, but not the few links of a plain network beside it.
    _, target, fan_in = np.unique(links["target"][curves.rows], return_inverse=True, return_counts=True)
    styles, sparse = _styles(weights * ~cut, marked), fan_in[target] <= _SPARSE_FAN_IN
    if len(styles) > _MOST_WIDE_LINES >= sparse.sum():
        yield from _paint_curves(painter, geometry, styles, ~sparse, learning)
        yield from _paint_curves(painter, geometry, styles, sparse, learning)
    else:
        yield from _paint_curves(painter, geometry, styles, np.ones_like(sparse), learning)
    radius = DISC_RADIUS * geometry.scale * 1.15
    halos = curves.discs[marked]
    draw_stamps(painter, halo, 1, halos, np.zeros(len(halos), np.int64), radius + 2.5, vectors=vectors)
    variants = disc_variants(weights, frozen, learning)
    draw_stamps(painter, _disc, _SIZES * 6, curves.discs, variants, radius, vectors=vectors)
    draw_stamps(painter, cross, 1, curves.discs[cut], curves.rows[cut] * 0, radius, vectors=vectors)
    yield
    yield from _paint_plain_lines(painter, geometry, chosen, neurons)


def paint_threads(painter: QPainter, geometry: Geometry) -> None:
    """Carries links on from the edge of a box to their cells, where they are few enough to follow."""
    curves, colour = geometry.curves, theme.colours().text
    for centres, edges, at_cell in zip(curves.ends, curves.points.T[::3], curves.at_cells, strict=True):
        if 0 < at_cell.sum() <= _MOST_THREADS:
            painter.setPen(pen(theme.faded(colour, 0.55), 1, Qt.PenStyle.DotLine))
            draw_lines(painter, as_pairs(edges[at_cell]), as_pairs(centres[at_cell]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for x, y in as_pairs(centres[at_cell]):
                painter.drawEllipse(QPointF(x, y), 1.8, 1.8)


def halo(painter: QPainter, _variant: int, colours: theme.Colours) -> None:
    """Marks what is selected."""
    painter.setPen(pen(colours.accent, 0.11))
    painter.setBrush(theme.faded(colours.accent, 0.2))
    painter.drawEllipse(QPointF(), 0.94, 0.94)


def cross(painter: QPainter, _variant: int, colours: theme.Colours) -> None:
    """Covers what is lesioned."""
    painter.setPen(pen(colours.outline, 0.09))
    painter.setBrush(colours.line)
    painter.drawEllipse(QPointF(), 0.94, 0.94)
    painter.setPen(pen(colours.muted, 0.16))
    for arm in (QPointF(0.4, 0.4), QPointF(0.4, -0.4)):
        painter.drawLine(-arm, arm)


def _styles(weights: Floats, selected: Column) -> Ids:
    return np.where(selected, _SELECTED, np.where(weights > 0, _POSITIVE, np.where(weights < 0, _NEGATIVE, _ZERO)))


def _set_pen(painter: QPainter, style: int, width: float, crowd: int, *, dashed: bool = False) -> None:
    colours = theme.colours()
    colour = (colours.positive, colours.negative, colours.outline, colours.accent)[style]
    alpha = float(np.clip(9 / (crowd + 1) ** 0.5, 0.12, 0.55))
    if style == _SELECTED:
        alpha *= 2
    elif dashed:  # a few dashes need more ink than lines do, but many would hide the neurons
        alpha = 4.5 / (crowd + 1) ** 0.5
    ink = theme.faded(colour, min(1.0, alpha))
    painter.setPen(pen(ink, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))


def _paint_curves(
    painter: QPainter, geometry: Geometry, styles: Ids, chosen: Column, learning: Column
) -> Iterator[None]:
    curves, crowd, styles = geometry.curves, int(chosen.sum()), np.where(chosen, styles, -1)
    # Qt paints hairlines many times faster than wider lines.
    width = max(1.4 * geometry.scale, 1) if crowd <= _MOST_WIDE_LINES else 0
    dashes = learning & bool(width)  # in a tangle they would be slow, and lost
    for style, dashed in itertools.product(_STYLES, (False, True)):
        these = (styles == style) & (dashes == dashed)
        _set_pen(painter, style, width, crowd, dashed=dashed)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        straight = curves.points[curves.straight & these]
        draw_lines(painter, as_pairs(straight[:, 0]), as_pairs(straight[:, 3]))
        path = QPainterPath()
        for start, first, second, end in curves.points[~curves.straight & these].tolist():
            path.moveTo(start.real, start.imag)
            path.cubicTo(first.real, first.imag, second.real, second.imag, end.real, end.imag)
        painter.drawPath(path)
        if dashed:
            yield


def _paint_plain_lines(painter: QPainter, geometry: Geometry, chosen: Column, neurons: Ids) -> Iterator[None]:
    links = geometry.model.links
    total = len(links)
    plain = ~geometry.folded
    plain[geometry.curves.rows] = False
    if not plain.any():
        return
    # What is likely being edited comes first, so that an edit shows at once. Each later batch is spread evenly
    # over the network, so an unfinished picture is a fair sample of the whole.
    urgent = chosen | (links["id"] > links["id"].max() - _NEWEST)
    urgent |= np.isin(links["source"], neurons) | np.isin(links["target"], neurons)
    first, batches, painted = np.flatnonzero(urgent & plain), total // _BATCH + 1, 0
    first = first[:: len(first) // _BATCH + 1]
    plain[first] = False
    spread = (np.arange(batch, total, batches) for batch in range(batches))
    for rows in itertools.chain([first], (each[plain[each]] for each in spread)):
        starts, ends = map(geometry.pixels, geometry.ends(rows))
        styles = _styles(links["weight"][rows] * ~links["lesioned"][rows], chosen[rows])
        seen = geometry.in_sight(starts, ends)
        for style in _STYLES:
            _set_pen(painter, style, 0, int(seen.mean() * total) if len(seen) else 0)
            these = seen & (styles == style)
            draw_lines(painter, starts[these], ends[these])
        if (painted := painted + int(seen.sum())) > _MOST_PLAIN_LINES:
            return
        yield
