"""The World menu."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QCursor

from simgui.gui.actions import Action
from simgui.gui.forms import FormDialog
from simgui.model.wiring import COMPASS
from simgui.model.world import SIGNATURES
from simgui.simulation.world import WorldObjects

if TYPE_CHECKING:
    from simgui.gui.window import Window

# The letters round S, the keypad's digits, and what the keypad sends without Num Lock.
_KEYS = ("W 8 Up", "E 9 PgUp", "D 6 Right", "C 3 PgDown", "X 2 Down S", "Z 1 End", "A 4 Left", "Q 7 Home")
_ADD_MENU = "World/Add"


def _objects(window: "Window") -> WorldObjects:
    return window.session.selected(WorldObjects)


def _pushing(direction: str, keys: str) -> Action:
    title = f"Push {direction.title()}"
    return Action(
        f"push-{direction}", title, lambda w: w.walker.push(direction), "World/Push", keys=keys.split(), scope="world"
    )


def _adding(kind: str) -> Action:
    title = f"Add {kind.replace('-', ' ').title()}"
    return Action(f"add-{kind}", title, lambda w: w.world.add_object(kind), _ADD_MENU, f"sprite:{kind}")


def _choose_object(window: "Window") -> None:
    window.world.spot = None
    window.menus[_ADD_MENU].popup(QCursor.pos())


def _showing(what: str, title: str, icon: str) -> Action:
    def shown(window: "Window") -> bool:
        return window.sim.world.get(f"show_{what}")

    return Action(
        f"show-{what}", title, lambda w: w.sim.world.set(**{f"show_{what}": not shown(w)}), "World", icon, checked=shown
    )


def _preferences(window: "Window") -> None:
    FormDialog(window, window.session, "World Preferences", window.sim.world).show()


ACTIONS = [
    Action("add-object", "Add Object", _choose_object, icon="plus-circle-outline"),
    *map(_adding, SIGNATURES),
    Action(
        "edit-signature",
        "Edit Signature…",
        lambda w: w.world.edit_signature(_objects(w)[0]),
        "World",
        "scent",
        enabled=lambda w: len(_objects(w)) == 1,
    ),
    *map(_pushing, COMPASS, _KEYS),
    _showing("ranges", "Show Smell Ranges", "radar"),
    _showing("trail", "Show Trail", "map-marker-path"),
    Action("world-preferences", "World Preferences…", _preferences, "|World", "tune-variant"),
]


def context_menu(window: "Window") -> list[str]:
    if _objects(window):
        return ["edit-signature", "delete"]
    return [*(f"add-{kind}" for kind in SIGNATURES), "|", "export-world", "world-preferences"]
