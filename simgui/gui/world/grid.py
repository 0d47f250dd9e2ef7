"""The grid world in the World panel: a palette of cells, and painting with them."""

import math
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from simgui.environments.drawings import tile
from simgui.environments.grid import TILES, Grid
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import draw_centred, pen
from simgui.gui.shell.panel import Gesture
from simgui.gui.world.shapes import paint_shapes
from simgui.gui.world.stage import Stage

_SWATCH, _WORDS = 30, 18


class GridStage(Stage, kind=Grid.kind):
    footer = _SWATCH + _WORDS + 4
    brush = "#"
    """The letter of the cell that the mouse paints."""

    @property
    def grid(self) -> Grid:
        return cast(Grid, self.session.sim.environment)

    def menu(self) -> list[str]:
        return ["World/Grid", *super().menu()]

    def choose(self, letter: str) -> None:
        self.brush = letter
        more = " Hold Shift to add a further start." if letter == "S" else ""
        self.session.say(f"Click or drag in the grid to paint: {TILES[letter]}.{more}")
        self.session.changed.emit()

    def swatches(self) -> dict[str, QRectF]:
        """By letter, the pixels of each part of the palette."""
        room = self.room
        side = min(_SWATCH, room.width() / len(TILES))
        left, top = room.center().x() - side * len(TILES) / 2, room.bottom() + 6
        return {letter: QRectF(left + place * side, top, side, side) for place, letter in enumerate(TILES)}

    def cell_at(self, point: QPointF) -> tuple[int, int] | None:
        column, row = map(math.floor, self.camera.to_scene(point))
        return (row, column) if 0 <= row < self.grid.shape[0] and 0 <= column < self.grid.shape[1] else None

    def begin(self, event: QMouseEvent) -> Gesture | None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        if letter := self._swatch_at(point):
            self.choose(letter)
            return None
        return Paint(self, point) if self.cell_at(point) else super().begin(event)

    def cursor(self, point: QPointF) -> Qt.CursorShape:
        shapes, letter = Qt.CursorShape, self._swatch_at(point)
        self.view.setToolTip(TILES[letter].capitalize() if letter else "")
        return (
            shapes.PointingHandCursor if letter else shapes.CrossCursor if self.cell_at(point) else shapes.ArrowCursor
        )

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        super().draw(painter, exporting=exporting)
        if exporting:
            return
        colours = theme.colours()
        for letter, swatch in self.swatches().items():
            inner, chosen = swatch.adjusted(2, 2, -2, -2), letter == self.brush
            painter.setPen(pen(colours.accent, 2.5) if chosen else pen(colours.line))
            painter.setBrush(colours.ground)
            painter.drawRoundedRect(inner, 4, 4)
            paint_shapes(painter, Camera(inner.width(), inner.left(), inner.top()), tile(letter, 0, 0), vectors=False)
        painter.setPen(colours.muted)
        painter.setFont(theme.font(11))
        words = f"Click or drag to paint: {TILES[self.brush]}"
        draw_centred(painter, self.room.center().x(), swatch.bottom() + _WORDS / 2, words)

    def _swatch_at(self, point: QPointF) -> str:
        return next((letter for letter, swatch in self.swatches().items() if swatch.contains(point)), "")


class Paint(Gesture):
    """One stroke. If it begins on a cell that is of the brush's kind already, it clears cells of that kind."""

    def __init__(self, stage: GridStage, point: QPointF) -> None:
        self.stage, self.last = stage, point
        row, column = stage.cell_at(point) or (0, 0)
        self.clears = stage.grid.layout[row][column] == stage.brush != "S"
        self.moves_start = stage.brush == "S" and not stage.view.keys & Qt.KeyboardModifier.ShiftModifier
        self.move(point)

    def move(self, point: QPointF) -> None:
        """A quick mouse skips cells, so the stroke is followed in small steps."""
        stage, way = self.stage, point - self.last
        if not isinstance(grid := stage.session.sim.environment, Grid):  # undone during the stroke
            return
        shares = np.linspace(0, 1, 2 + int(3 * way.manhattanLength() / stage.camera.scale)).tolist()
        for row, column in dict.fromkeys(filter(None, (stage.cell_at(self.last + way * share) for share in shares))):
            grid = self._painted(grid, row, column)
        self.last = point
        if grid != stage.grid:
            with stage.session.sim.edit("Paint", self):
                stage.session.sim.environment = grid

    def _painted(self, grid: Grid, row: int, column: int) -> Grid:
        brush, starts = self.stage.brush, grid.cells("S")
        if self.clears and grid.layout[row][column] != brush:
            return grid
        if starts == [(row, column)] and brush != "S":
            self.stage.session.say("The only start stays. To move it, paint a start somewhere else.")
            return grid
        grid = grid.painted(row, column, "." if self.clears else brush)
        for start in set(starts) - {(row, column)} if self.moves_start else ():
            grid = grid.painted(*start, ".")
        return grid
