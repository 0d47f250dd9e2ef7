"""A grid world: one agent moves from cell to cell of a map that is written as text."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator

from simgui.environments import drawings
from simgui.environments.compiled import CompiledEnvironment, chosen, move_limit
from simgui.environments.pictures import Picture
from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Column, Floats
from simgui.model.wiring import MAX_CHANNELS
from simgui.rules.arrays import Parameters
from simgui.rules.kernel_tools import uniform
from simgui.rules.variables import State, Variable
from simgui.spec import param

TILES = {
    ".": "floor",
    "#": "wall",
    "S": "start",
    "G": "goal",
    "g": "small goal",
    "X": "pit",
    "C": "cliff",
    "m": "mud",
    "~": "ice",
}
"""By its letter in a map, the name of each kind of cell."""
HEADINGS = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}
"""The change of row and of column that each action makes."""
_CELL = np.dtype([("reward", float), ("slip", float), ("wall", np.int64), ("ends", np.int64), ("falls", np.int64)])


def _reward(default: float, help: str, **traits: Any) -> Any:
    return param(default, help, ge=-1e9, le=1e9, **traits)


def _place(state: State, cells: Any) -> tuple[int, int]:
    """The state can be set to anything, and kernels check no bounds."""
    rows, columns = cells.shape
    return int(min(max(state[0], 0.0), rows - 1.0)), int(min(max(state[1], 0.0), columns - 1.0))


def _any_start(starts: Floats, key: np.uint64) -> State:
    start = int(uniform(key, 2) * len(starts))
    return starts[start, 0], starts[start, 1]


class Grid(CompiledEnvironment, title="Grid world"):
    """An agent moves from cell to cell among walls, goals, pits, cliffs, mud and ice."""

    kind, discrete = "grid", True
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "cliff": {
            "layout": ("............",) * 3 + ("SCCCCCCCCCCG",),
            "move_reward": -1.0,
            "goal_reward": -1.0,
            "most_moves": 0,
        },
        "random walk": {"layout": ("X..S..G",), "directions": "west and east", "slip": 1.0, "pit_reward": 0.0},
        "frozen lake": {"layout": ("S~~~~", "~X~~X", "~~~~~", "X~X~~", "~~~~G"), "pit_reward": 0.0},
    }
    layout: tuple[str, ...] = param(
        ("...#..G", ".#.#...", ".#...#X", ".#.#...", "S..#..."),
        "A row of letters for each row of cells: " + ", ".join(f"{letter} {name}" for letter, name in TILES.items()),
        min_length=1,
        max_length=MAX_CHANNELS,
        internal=True,
    )
    move_reward: float = _reward(0.0, "What a move earns, unless its cell has a reward of its own.")
    goal_reward: float = _reward(1.0, "What reaching a goal earns. The episode ends there.")
    small_goal_reward: float = _reward(0.2, "What reaching a small goal earns. The episode ends there.")
    pit_reward: float = _reward(-1.0, "What falling into a pit earns. The episode ends there.")
    cliff_reward: float = _reward(-100.0, "What falling off the cliff earns. The agent is back at the start.")
    mud_reward: float = _reward(-0.2, "What a move into mud earns.")
    slip: float = param(0.0, "The chance that a move goes in a random direction.", title="Slipperiness", ge=0, le=1)
    ice_slip: float = param(0.5, "That chance for a move from ice.", title="Slipperiness of ice", ge=0, le=1)
    directions: Literal["all four", "west and east"] = param("all four", "The moves to choose from.", advanced=True)
    senses: Literal["cell", "coordinates"] = param(
        "cell", "An observation for each cell, which is 1 where the agent is; or x and y, from 0 to 1.", advanced=True
    )
    most_moves: int = move_limit(1000)

    @field_validator("layout", mode="before")
    @classmethod
    def _rows_of_text(cls, layout: Any) -> Any:
        return layout.split() if isinstance(layout, str) else layout

    @field_validator("layout")
    @classmethod
    def _is_a_map(cls, layout: tuple[str, ...]) -> tuple[str, ...]:
        if (count := sum(map(len, layout))) > MAX_CHANNELS:
            raise InvalidValue("", f"should have at most {MAX_CHANNELS:,} cells, not {count:,}")
        if len(set(map(len, layout))) > 1:
            raise InvalidValue("", "should have rows of one length")
        if unknown := set("".join(layout)) - TILES.keys():
            raise InvalidValue("", f"{min(unknown)!r} is no kind of cell; use {' '.join(TILES)}")
        if "S" not in "".join(layout):
            raise InvalidValue("", "needs a start, S")
        return layout

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns. Cell (r, c) is observation `r * columns + c`, all counted from 0."""
        return len(self.layout), len(self.layout[0])

    def cells(self, letters: str) -> list[tuple[int, int]]:
        """The row and column, from 0, of each cell that has one of these letters."""
        return [(r, c) for r, row in enumerate(self.layout) for c, letter in enumerate(row) if letter in letters]

    def painted(self, row: int, column: int, letter: str) -> Self:
        """A copy with one cell changed. Rows and columns count from 0."""
        rows = list(map(list, self.layout))
        rows[row][column] = letter
        return self.replace(layout=list(map("".join, rows)))

    def resized(self, rows: int, columns: int) -> Self:
        """A copy that is cut, or filled up with floor, at the bottom and the right. It keeps a start."""
        layout = [row[:columns].ljust(columns, ".") for row in (*self.layout, *[""] * rows)[:rows]]
        if layout and "S" not in "".join(layout):
            layout[-1] = "S" + layout[-1][1:]
        return self.replace(layout=layout)

    def picture(self, state: Mapping[str, float]) -> Picture:
        row, column = _place((state["row"], state["column"]), np.empty(self.shape))
        return drawings.grid(self.layout, row, column, 90.0 if self.directions == "all four" else 0.0)

    def variables(self) -> tuple[Variable, ...]:
        row, column = self.cells("S")[0]
        return (
            Variable("row", row, help="Where the agent is, from 0 at the top."),
            Variable("column", column, help="Where the agent is, from 0 at the left."),
        )

    def observations(self) -> tuple[str, ...]:
        if self.senses == "coordinates":
            return "x", "y"
        return tuple(f"cell {row + 1},{column + 1}" for row, column in np.ndindex(self.shape))

    def sensor_shape(self, model: Model) -> tuple[int, ...]:
        return self.shape if self.senses == "cell" else (2,)

    def encoded(self, observation: ArrayLike) -> Floats:
        """A cell may be given by its number, from 0."""
        count = self.shape[0] * self.shape[1]
        if self.senses == "cell" and isinstance(observation, int | np.integer) and 0 <= observation < count:
            return np.eye(1, count, int(observation))[0]
        return super().encoded(observation)

    def actions(self) -> tuple[str, ...]:
        return tuple(HEADINGS) if self.directions == "all four" else ("west", "east")

    def unused(self) -> set[str]:
        letters = "".join(self.layout)
        absent = {name for letter, name in TILES.items() if letter not in letters}
        return {"ice_slip" if name == "ice" else f"{name.replace(' ', '_')}_reward" for name in absent} & {*dict(self)}

    def arrays(self) -> tuple[np.ndarray, ...]:
        def cell(letter: str) -> tuple[float, float, bool, bool, bool]:
            reward = getattr(self, f"{TILES[letter].replace(' ', '_')}_reward", self.move_reward)
            return reward, self.ice_slip if letter == "~" else self.slip, letter == "#", letter in "GgX", letter == "C"

        kinds = {letter: cell(letter) for letter in TILES}
        cells = np.array([[kinds[letter] for letter in row] for row in self.layout], _CELL)
        return cells, np.array(self.cells("S"), float), np.array([HEADINGS[name] for name in self.actions()], np.int64)

    @staticmethod
    def begin(start: State, key: np.uint64, p: Parameters, arrays: tuple[Column, ...]) -> State:
        return _any_start(arrays[1], key)

    @staticmethod
    def move(
        state: State, action: Floats, key: np.uint64, p: Parameters, arrays: tuple[Column, ...]
    ) -> tuple[State, float, bool]:
        cells, starts, headings = arrays
        row, column = _place(state, cells)
        slips = uniform(key, 0) < cells[row, column]["slip"]
        heading = int(uniform(key, 1) * len(headings)) if slips else chosen(action)
        new_row, new_column = _place((row + 1.0 * headings[heading, 0], column + 1.0 * headings[heading, 1]), cells)
        if not cells[new_row, new_column]["wall"]:
            row, column = new_row, new_column
        cell = cells[row, column]
        after = _any_start(starts, key) if cell["falls"] else (float(row), float(column))
        return after, cell["reward"], cell["ends"] != 0

    @staticmethod
    def observe(state: State, observation: Floats, p: Parameters, arrays: tuple[Column, ...]) -> None:
        (row, column), (rows, columns) = _place(state, arrays[0]), arrays[0].shape
        if p.senses == 0:
            for cell in range(len(observation)):
                observation[cell] = 0.0
            observation[row * columns + column] = 1.0
        else:
            observation[0], observation[1] = (column + 0.5) / columns, (row + 0.5) / rows
