"""Paints boxes, the outlines of loose groups, and texts. The painter is in the scene's coordinates unless told."""

import functools

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from simgui.gui.canvas.boxes import (
    KIND_FONT,
    PAD,
    TAG_FONT,
    TEXT_AREA,
    TEXT_FLAGS,
    TEXT_FONT,
    Box,
    Note,
    Outline,
    legible_size,
    scene_font,
)
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.model.columns import Column, Floats
from simgui.model.network import NEURON_SPACING
from simgui.rules import NeuronRule
from simgui.wording import counted

_TITLE_FONT = 13
_SHADES = 100
_FLASH, _BLANK, _OFF = range(2 * _SHADES + 1, 2 * _SHADES + 4)
_SHARP_EXPORT = 512
_SMALLEST_RULED = 3.5
_LONGEST_WORD = 10
_WIDEST_PILL = 360
_ADJECTIVES = {"Equations": "typed"}
"""For the rules whose titles cannot stand before "neurons"."""
_ALIGN = Qt.AlignmentFlag


def _kind_of(box: Box, rule: NeuronRule) -> str:
    """Such as "100 LIF neurons", "Softmax layer of 3" or "Sine stimulus"."""
    role, count = box.role, len(box.members)
    title = role.title()
    title = title if role.noun in title.lower().replace("-", "") or " " in title else f"{title} {role.noun}"
    if role.fixed_size():
        return title
    if role.sets_members or type(role).model_fields:  # the role then says more about it than the rule does
        return f"{title} of {count:,}"
    word = rule.title() if len(rule.title()) <= _LONGEST_WORD else type(rule).__name__.removesuffix("Encoder")
    return counted(count, f"{_ADJECTIVES.get(word, word)} neuron")


def paint_frame(painter: QPainter, rect: QRectF, *, selected: bool, source: bool) -> None:
    """Marks a box, an outline or a text."""
    colours = theme.colours()
    if selected:
        painter.setPen(pen(colours.accent, 2))
        painter.setBrush(theme.faded(colours.accent, 0.1))
        painter.drawRoundedRect(rect.adjusted(-4, -4, 4, 4), 12, 12)
    if source:
        painter.setPen(pen(colours.warning, 2, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(rect.adjusted(-8, -8, 8, 8), 15, 15)


def paint_box(painter: QPainter, box: Box, rule: NeuronRule, *, clamped: bool, legible: bool) -> None:
    colours, rect = theme.colours(), box.rect
    if legible:  # from afar, a shadow is thinner than a pixel
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(0, 0, 0, 16))
        painter.drawRoundedRect(rect.adjusted(-1, 1, 1, 3), 10, 10)
    rim, fill = _box_colours(colours)
    painter.setPen(pen(colours.text, 2.2) if clamped else pen(rim, 1.2))
    painter.setBrush(fill)
    painter.drawRoundedRect(rect, 9, 9)
    if legible:
        _paint_heading(painter, box, _kind_of(box, rule))
        left, height = box.grid.right() + 6, box.pitch[1]
        size = max(min(_legible(painter, 11), int(0.8 * height)), 11)
        painter.setFont(scene_font(size))
        painter.setPen(colours.text)
        for index, text in enumerate(box.labels):
            line = QRectF(left, box.grid.top() + index * height, rect.right() - 4 - left, height)
            painter.drawText(
                line, _ALIGN.AlignVCenter | Qt.TextFlag.TextDontClip, _fitted(text, line.width(), size, False)[0]
            )


@functools.cache
def _box_colours(colours: theme.Colours) -> tuple[QColor, QColor]:
    """Of the rim and of the inside."""
    return theme.mix(colours.line, colours.outline, 0.55), theme.mix(colours.field, colours.window, 0.45)


def _paint_heading(painter: QPainter, box: Box, kind: str) -> None:
    """From afar the kind could not be read, and leaves its line to a larger title."""
    colours, line = theme.colours(), QRectF(box.rect.left() + PAD / 2, box.rect.top() + 5, box.rect.width() - PAD, 17)
    if _legible(painter, KIND_FONT) <= _TITLE_FONT:
        write(painter, line, box.title, colours.text, _TITLE_FONT, bold=True)
        write(painter, line.translated(0, 15), kind, colours.muted, KIND_FONT)
        return
    width = QFontMetricsF(scene_font(_TITLE_FONT, bold=True)).horizontalAdvance
    size, rows = _legible(painter, _TITLE_FONT), [box.title]
    if width(box.title) * size / _TITLE_FONT > line.width() and " " in box.title:
        size, rows = min(size, int(line.height())), box.title.rsplit(" ", 1)
    size = max(min(size, int(_TITLE_FONT * (line.width() - 2) / max(map(width, rows)))), _TITLE_FONT)
    for row, text in enumerate(rows):
        write(painter, line.translated(0, 16 * row + 7 - 9 * (len(rows) - 1)), text, colours.text, size, bold=True)


def _legible(painter: QPainter, size: int) -> int:
    return legible_size(size, painter.transform().m11())


def shades_of(levels: Floats, off: Column | bool = False) -> Column:
    """The palette's places for levels from -1 to 1. NaN is blank."""
    shades = np.where(off, _OFF, np.where(np.isnan(levels), _BLANK, levels * _SHADES + (_SHADES + 0.5)))
    return np.ascontiguousarray(shades, np.uint8)


def paint_shades(painter: QPainter, rect: QRectF, shades: Column, *, vectors: bool) -> None:
    lines, columns = shades.shape
    pixels = _palette(theme.colours()).take(shades)  # Qt paints these four times as fast as an indexed image
    image = QImage(pixels.data, columns, lines, QImage.Format.Format_RGB32)
    if vectors:  # whatever shows an SVG would blur the cells into one another
        image = image.scaled(image.size() * max(_SHARP_EXPORT // max(columns, lines), 1))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(rect, image)
    painter.setPen(pen(theme.colours().line, 0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(rect)


def cell_shades(levels: Floats, flashing: Column, off: Column) -> Column:
    return np.where(flashing & ~off, np.uint8(_FLASH), shades_of(levels, off))


def paint_grid(painter: QPainter, box: Box, cells: Column, *, vectors: bool) -> None:
    """One pixel for each of the shades in `cells`, stretched."""
    shades = np.full(box.lines * box.columns, _BLANK, np.uint8)
    shades[: len(cells)] = cells
    paint_shades(painter, box.grid, shades.reshape(box.lines, box.columns), vectors=vectors)
    if box.pitch.min() * painter.transform().m11() >= _SMALLEST_RULED:  # or cells at rest would be a blank
        xs, ys = (np.arange(1, count) * pitch for count, pitch in zip((box.columns, box.lines), box.pitch, strict=True))
        down, across = (QLineF(box.grid.topLeft(), end) for end in (box.grid.bottomLeft(), box.grid.topRight()))
        painter.setPen(pen(theme.faded(theme.colours().outline, 0.25), 0))
        painter.drawLines([down.translated(x, 0) for x in xs] + [across.translated(0, y) for y in ys])


def paint_sliders(painter: QPainter, box: Box) -> None:
    colours, role = theme.colours(), box.role
    for index, value in enumerate(role.value):
        track = box.track(index)
        zero, knob = (
            QPointF(track.left() + track.width() * min(max((x - role.low) / (role.high - role.low), 0), 1), track.y())
            for x in (0, value)
        )
        painter.setPen(pen(theme.mix(colours.line, colours.outline, 0.25), 4))
        painter.drawLine(track.topLeft(), track.topRight())
        painter.setPen(pen(colours.negative if value < 0 else colours.positive, 4))
        painter.drawLine(zero, knob)
        painter.setPen(pen(colours.field, 1.5))
        painter.setBrush(colours.accent)
        painter.drawEllipse(knob, 7, 7)


def paint_marks(painter: QPainter, box: Box, *, senses: bool, moves: bool) -> None:
    colours, size = theme.colours(), _legible(painter, 9)
    if senses:  # below and above as for a neuron, but at the corners, since arrows come to the middle
        paint_pill(
            painter, box.rect.bottomLeft() + QPointF(20, size - 8), "↑ input", colours.dot, colours.surface, size
        )
    if moves:
        paint_pill(
            painter, box.rect.topLeft() + QPointF(20, 6 - size), "↑ output", colours.warning, colours.surface, size
        )


def paint_state(painter: QPainter, rect: QRectF, status: str, warning: str) -> None:
    """A group's live line beneath it, and its badge on the top right corner."""
    colours = theme.colours()
    if status:
        below = QPointF(rect.center().x(), rect.bottom() + 19)
        paint_pill(painter, below, status, theme.faded(colours.surface, 0.9), colours.text, _legible(painter, 12))
    if warning:
        size = _legible(painter, 10)
        corner = rect.topRight() + QPointF(-14, 7 - size)
        paint_pill(painter, corner, f"! {warning}", colours.warning, colours.surface, size)


def paint_outline(painter: QPainter, outline: Outline) -> None:
    colours = theme.colours()
    painter.setPen(pen(theme.faded(colours.outline, 0.6), 1.2))
    painter.setBrush(theme.faded(colours.outline, 0.06))
    painter.drawRoundedRect(outline.rect, 12, 12)


def paint_tag(painter: QPainter, outline: Outline, tag: QRectF, *, selected: bool) -> None:
    colours = theme.colours()
    painter.setPen(pen(colours.accent if selected else theme.faded(colours.outline, 0.6), 1.2))
    painter.setBrush(colours.accent if selected else colours.hover)
    painter.drawRoundedRect(tag, 7, 7)
    size = int(TAG_FONT * tag.height() / outline.tag.height() + 1e-6)
    write(painter, tag, outline.title, colours.surface if selected else colours.text, size, bold=True)


def paint_patterns(painter: QPainter, outline: Outline) -> None:
    """Each is the group in small, with a square for each member that is on."""
    if not outline.patterns:
        return
    colours, low, high = theme.colours(), outline.places.min(axis=0), outline.places.max(axis=0)
    for rect, levels in outline.patterns:
        painter.setPen(pen(theme.faded(colours.outline, 0.6), 1.2))
        painter.setBrush(colours.field)
        painter.drawRoundedRect(rect, 6, 6)
        scale = (rect.width() - 10) / ((high - low).max() + NEURON_SPACING)
        centres = (outline.places - (low + high) / 2)[levels > outline.role.low] * scale + rect.center().toTuple()
        side = max(NEURON_SPACING * scale * 0.9, 1.5)
        painter.setPen(QPen(colours.positive, side, c=Qt.PenCapStyle.SquareCap))
        painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in centres.tolist()]))


def paint_note(painter: QPainter, note: Note) -> None:
    painter.save()
    painter.translate(note.rect.topLeft())
    painter.scale(note.scale, note.scale)
    painter.setFont(scene_font(TEXT_FONT))
    painter.setPen(theme.colours().text)
    painter.drawText(TEXT_AREA, TEXT_FLAGS, note.text)
    painter.restore()


def pill_width(text: str, size: int) -> float:
    return max(_fitted(text, _WIDEST_PILL, size, True)[1] + 12, size + 6)


def paint_pill(painter: QPainter, centre: QPointF, text: str, fill: QColor, ink: QColor, size: int) -> None:
    rect = QRectF(0, 0, pill_width(text, size), size + 6)
    rect.moveCenter(centre)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
    write(painter, rect, _fitted(text, _WIDEST_PILL, size, True)[0], ink, size, bold=True)


def write(painter: QPainter, rect: QRectF, text: str, colour: QColor, size: int, *, bold: bool = False) -> None:
    painter.setFont(scene_font(size, bold=bold))
    painter.setPen(colour)
    painter.drawText(rect, _ALIGN.AlignCenter | Qt.TextFlag.TextDontClip, _fitted(text, rect.width(), size, bold)[0])


@functools.lru_cache(maxsize=2000)
def _fitted(text: str, width: float, size: int, bold: bool) -> tuple[str, float]:
    metrics = QFontMetricsF(scene_font(size, bold=bold))
    text = metrics.elidedText(" ".join(text.splitlines()), Qt.TextElideMode.ElideRight, width)
    return text, metrics.horizontalAdvance(text)


@functools.cache
def _palette(colours: theme.Colours) -> Column:
    shades = [colours.signed(level) for level in np.linspace(-1, 1, 2 * _SHADES + 1)]
    others = colours.spike, _box_colours(colours)[1], colours.outline
    return np.array([colour.rgb() for colour in (*shades, *others)], np.uint32)
