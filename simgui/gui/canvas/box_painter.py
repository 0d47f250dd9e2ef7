"""Paints the boxes that are in sight, with their cells."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtGui import QPainter

from simgui.gui.canvas import group_painter
from simgui.gui.canvas.boxes import Box, has_sliders
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.image_boxes import ImageBox
from simgui.gui.canvas.neuron_painter import Appearance, paint_bodies
from simgui.gui.canvas.pad import paint_images

SMALLEST_WORDS = 0.3
"""The scale below which no words are painted."""
_SMALLEST_ROUND_CELL, _MOST_ROUND_CELLS = 4.2, 2500


def paint_boxes(
    painter: QPainter,
    geometry: Geometry,
    looks: Appearance,
    since: int,
    selected: set[int],
    sources: set[int],
    *,
    vectors: bool,
) -> None:
    """Spikes after the step `since` flash. `selected` and `sources` hold ids of groups."""
    if not (boxes := [box for box in geometry.showing(geometry.scene.boxes) if len(box.rows)]):
        return
    # All cells are looked at together, since a small box costs NumPy as much as a large one.
    neurons, legible = geometry.model.neurons, geometry.scale >= SMALLEST_WORDS
    rows, sizes = np.concatenate([box.rows for box in boxes]), [len(box.rows) for box in boxes]
    ids, starts = neurons["id"][rows], np.cumsum(sizes) - sizes
    levels = looks.levels(rows, np.repeat([_span(box, looks) for box in boxes], sizes))
    shades = group_painter.cell_shades(levels, looks.flashing(rows, since), looks.switched_off[rows])
    senses, moves = (np.logical_or.reduceat(neurons.filled(name, ids), starts) for name in ("sensor", "motor"))
    clamped = np.logical_and.reduceat(neurons["clamped"][rows], starts)
    for place, box in enumerate(boxes):
        own, radius = slice(starts[place], starts[place] + sizes[place]), cell_radius(geometry, box)
        round_cells = radius >= _SMALLEST_ROUND_CELL and sizes[place] <= _MOST_ROUND_CELLS
        with in_scene(painter, geometry):
            group_painter.paint_frame(painter, box.rect, selected=box.id in selected, source=box.id in sources)
            group_painter.paint_box(painter, box, neurons["rule"][box.rows[0]], clamped=clamped[place], legible=legible)
            if isinstance(box, ImageBox):
                values, off = looks.activation[box.rows], looks.switched_off[box.rows]
                paint_images(painter, box, values, off, legible=legible, vectors=vectors)
            elif not round_cells:
                group_painter.paint_grid(painter, box, shades[own], vectors=vectors)
            if box.sliding:
                group_painter.paint_sliders(painter, box)
            if senses[place] or moves[place]:
                group_painter.paint_marks(painter, box, senses=senses[place], moves=moves[place])
        if round_cells and not isinstance(box, ImageBox):
            centres = geometry.camera.to_view(box.places())
            paint_bodies(painter, looks, box.rows, centres, radius, levels[own], since, vectors=vectors, cells=True)


def cell_radius(geometry: Geometry, box: Box) -> float:
    """In pixels."""
    return min(box.pitch) * geometry.scale * 0.47


@contextmanager
def in_scene(painter: QPainter, geometry: Geometry) -> Iterator[None]:
    """Paint in the scene's coordinates."""
    painter.save()
    painter.translate(geometry.camera.x, geometry.camera.y)
    painter.scale(geometry.scale, geometry.scale)
    try:
        yield
    finally:
        painter.restore()


def _span(box: Box, looks: Appearance) -> float:
    """The activation that gets the fullest colour."""
    if has_sliders(role := box.role):
        return max(abs(role.low), abs(role.high))
    return max(np.abs(looks.activation[box.rows]).max(), 1.0) if role.sets_members else looks.spans[box.rows[0]]
