"""World > Environment, and World > Grid."""

from typing import TYPE_CHECKING

from simgui.environments.grid import TILES, Grid
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.shell.actions import Action
from simgui.gui.world.grid import GridStage
from simgui.model.environment import Environment
from simgui.model.wiring import MAX_CHANNELS
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MENU, _GRID_MENU = "World/Environment", "World/Grid"


class _GridSize(Spec):
    rows: int = param(..., "How many cells high the grid is.", ge=1, le=MAX_CHANNELS)
    columns: int = param(..., "How many cells wide the grid is.", ge=1, le=MAX_CHANNELS)


def _inspect(window: Window) -> None:
    window.session.select(window.sim.episode)
    window.reveal(window.inspector)


def _choosing(kind: type[Environment]) -> Action:
    def chosen(window: Window) -> bool:
        return window.sim.environment.kind == kind.kind

    def run(window: Window) -> None:
        if not chosen(window):
            window.session.interrupted.emit()
            window.sim.environment = kind.kind
            window.session.say("Network > Insert > Controller Network adds a network that is wired to it.")
        window.reveal(window.world)
        _inspect(window)

    id_, title = f"environment-{kind.kind}", kind.title().title()
    return Action(id_, title, run, _MENU, checked=chosen, one_of="environment", tip=kind.__doc__ or "")


def _in_grid(window: Window) -> bool:
    return isinstance(window.world.stage, GridStage)


def _painting(letter: str, name: str) -> Action:
    def run(window: Window) -> None:
        if isinstance(stage := window.world.stage, GridStage):
            stage.choose(letter)

    def chosen(window: Window) -> bool:
        return isinstance(stage := window.world.stage, GridStage) and stage.brush == letter

    id_, title = f"paint-{name.replace(' ', '-')}", f"Paint {name.title()}"
    return Action(id_, title, run, _GRID_MENU, enabled=_in_grid, checked=chosen, one_of="brush")


def _resize(window: Window) -> None:
    def resize(size: _GridSize) -> None:
        if isinstance(grid := window.sim.environment, Grid):
            window.sim.environment = grid.resized(size.rows, size.columns)

    if isinstance(grid := window.sim.environment, Grid):
        draft = Draft(_GridSize(rows=grid.shape[0], columns=grid.shape[1]))
        intro = (
            "The grid grows or shrinks at the bottom and the right. Cells are observations, so resize before wiring."
        )
        FormDialog(window, window.session, "Grid Size", draft, "Resize", resize, intro).open()


def actions() -> list[Action]:
    tip = "Show the environment's settings, reward and state in the inspector."
    return [
        *map(_choosing, Environment.kinds.values()),
        Action("environment", "Environment Settings", _inspect, f"|{_MENU}", "tune-variant", tip=tip),
        *(_painting(letter, name) for letter, name in TILES.items()),
        Action("grid-size", "Grid Size…", _resize, f"|{_GRID_MENU}", "grid", enabled=_in_grid),
    ]
