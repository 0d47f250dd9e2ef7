"""A spatial index: a grid of square cells, each with a list of the bodies and walls in it.

A world with few things has one cell, whose lists never change.
"""

import math
from typing import Any

import numpy as np

from simgui.engine.records import Records, records
from simgui.environments.smell.bodies import OF_CREATURES, Bodies
from simgui.model.columns import Floats, Ids
from simgui.model.world import World
from simgui.rules.operators import operator

END = 2**32 - 1
"""Ends the list of a cell. Lists are unsigned, which spares each look-up the test for a negative index."""
FEW = 64
"""So many things are searched faster without a grid."""
_THINGS_PER_CELL = 2
_LONGEST_SIDE = 256
_MOST_SAMPLES = 2_000_000

BodyIndex = tuple[Records, Ids, Ids]
"""For objects and for creatures: the grid, the first row in each cell, and the next row after each. Rows ascend."""
WallIndex = tuple[Records, Records, Ids]
"""The walls of one cell after another, the grid, and where each cell begins among those walls."""


def cell_of(place: float, scale: float, count: int) -> int:
    """What lies outside the world belongs to the outermost cells."""
    cell = place * scale
    return int(cell) if 0.0 < cell < count else count - 1 if cell >= count else 0


def cells_near(grid: Any, x: float, y: float, dx: float, dy: float, reach: float) -> tuple[int, int, int, int]:
    """The range of columns and of rows that hold all within `reach` of the line from (x, y) to (x + dx, y + dy)."""
    if grid.columns * grid.rows == 1:
        return 0, 1, 0, 1
    return (
        cell_of(x + min(dx, 0.0) - reach, grid.scale, grid.columns),
        cell_of(x + max(dx, 0.0) + reach, grid.scale, grid.columns) + 1,
        cell_of(y + min(dy, 0.0) - reach, grid.scale, grid.rows),
        cell_of(y + max(dy, 0.0) + reach, grid.scale, grid.rows) + 1,
    )


def _cell_at(grid: Any, x: float, y: float) -> int:
    return cell_of(y, grid.scale, grid.rows) * grid.columns + cell_of(x, grid.scale, grid.columns)


@operator(scratch="index")
def refile(bodies: tuple[Bodies, Bodies], index: BodyIndex) -> None:
    """Put every body into the cell where it is now."""
    grids, firsts, nexts = index
    for table in range(2):
        _, x, y, _ = bodies[table]
        for cell in range(firsts.shape[1]):
            firsts[table, cell] = END
        for row in range(len(x) - 1, -1, -1):
            cell = _cell_at(grids[table], x[row], y[row])
            nexts[table, row], firsts[table, cell] = firsts[table, cell], row


def follow(index: BodyIndex, creature: int, x: float, y: float, new_x: float, new_y: float) -> None:
    """Move one creature to its new cell."""
    grid, firsts, nexts = index[0][OF_CREATURES], index[1][OF_CREATURES], index[2][OF_CREATURES]
    if len(firsts) == 1:
        return
    old, new = _cell_at(grid, x, y), _cell_at(grid, new_x, new_y)
    _link(firsts, nexts, old, creature, nexts[creature])
    after = firsts[new]
    while after < creature:
        after = nexts[after]
    nexts[creature] = after
    _link(firsts, nexts, new, creature, creature)


def _link(firsts: Ids, nexts: Ids, cell: int, row: int, to: int) -> None:
    """Make whatever comes before `row`'s place in a cell's list lead `to` that row."""
    before, here = END, firsts[cell]
    while here < row:
        before, here = here, nexts[here]
    if before == END:
        firsts[cell] = to
    else:
        nexts[before] = to


def _grid(world: World, count: int) -> dict[str, Any]:
    size = math.sqrt(world.width * world.height * _THINGS_PER_CELL / count) if count > FEW else math.inf
    scale = 1 / max(size, max(world.width, world.height) / _LONGEST_SIDE)
    columns, rows = (max(math.ceil(side * scale), 1) for side in (world.width, world.height))
    return {"scale": scale, "columns": columns, "rows": rows}


def body_index(world: World, bodies: tuple[Bodies, Bodies], *, one_cell: bool = False) -> BodyIndex:
    """With more than one cell it is empty until `refile` has run."""
    counts = [len(fixed) for fixed, *_ in bodies]
    grid = _grid(world, 0 if one_cell else sum(counts))
    largest = {name: [fixed[name].max(initial=0) for fixed, *_ in bodies] for name in ("radius", "far")}
    firsts, nexts = (np.full((2, size), END, np.uint32) for size in (grid["columns"] * grid["rows"], max(counts)))
    for table, count in enumerate(counts):
        if count and firsts.shape[1] == 1:
            firsts[table], nexts[table, : count - 1] = 0, np.arange(1, count)
    return records(**largest, **grid), firsts, nexts


def wall_index(world: World, walls: Records, *, one_cell: bool = False) -> WallIndex:
    """A wall is filed under points along it, and no part of it is further than the grid's `slack` from one."""
    grid = _grid(world, 0 if one_cell else len(walls))
    counts = np.ceil(2 * grid["scale"] * walls.length).astype(np.int64) + 1
    if counts.sum() > _MOST_SAMPLES:
        return wall_index(world, walls, one_cell=True)
    wall = np.repeat(np.arange(len(walls)), counts)
    along = (np.arange(len(wall)) - np.repeat(counts.cumsum() - counts, counts) + 0.5) * (walls.length / counts)[wall]

    def cells(places: Floats, count: int) -> Ids:
        return (places * grid["scale"]).clip(0, count - 1).astype(np.int64)

    across = cells(walls.x[wall] + along * walls.east[wall], grid["columns"])
    down = cells(walls.y[wall] + along * walls.south[wall], grid["rows"])
    cell, members = np.divmod(np.unique((down * grid["columns"] + across) * len(walls) + wall), max(len(walls), 1))
    starts = np.searchsorted(cell, np.arange(grid["columns"] * grid["rows"] + 1))
    return walls[members], records(slack=[0.25 / grid["scale"] if grid["scale"] else 0.0], **grid), starts
