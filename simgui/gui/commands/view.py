"""The View and Help menus."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from simgui.gui.shell.actions import Action
from simgui.gui.shell.palette import Palette, ShortcutSheet
from simgui.gui.shell.settings import settings
from simgui.gui.widgets import message_box
lazy from simgui.gui.help.manual import Manual

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

Key = QKeySequence.StandardKey


def _theme(scheme: str) -> Action:
    def choose(window: Window) -> None:
        settings().setValue("theme", scheme)
        for each in window.siblings():
            each.restyle()

    title = f"{scheme.capitalize()} Theme"
    return Action(f"theme-{scheme}", title, choose, "View/Theme", checked=lambda w: w.scheme == scheme, one_of="theme")


def _showing(name: str) -> Action:
    def shown(window: Window) -> bool:
        return not window.docks[name].isHidden()

    menu = "|View" if name == "inspector" else "View"
    return Action(
        f"show-{name}",
        f"Show {name.capitalize()}",
        lambda w: w.docks[name].setVisible(not shown(w)),
        menu,
        checked=shown,
    )


def _manual(window: Window) -> None:
    window.files.wait_for("Opening the manual…", lambda: import_module("simgui.gui.help.pages"))
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()
    manual.activateWindow()


def _about(window: Window) -> None:
    message_box(window, f"simgui {version('simgui')}", "A neural-network sandbox, free under the MIT licence.").open()


ACTIONS = [
    Action("zoom-in", "Zoom In", lambda w: w.canvas.zoom(1.25), "View", "magnify-plus-outline", [Key.ZoomIn, "Ctrl+="]),
    Action("zoom-out", "Zoom Out", lambda w: w.canvas.zoom(0.8), "View", "magnify-minus-outline", [Key.ZoomOut]),
    Action("zoom-fit", "Zoom to Fit", lambda w: w.canvas.fit(), "View", "fit-to-screen-outline", ["Ctrl+0"]),
    *map(_showing, ("inspector", "notes", "world", "gauge")),
    Action("reset-layout", "Reset Layout", lambda w: w.reset_layout(), "View"),
    Action(
        "maximise-panel",
        "Maximise Panel",
        lambda w: w.docking.maximiser.toggle_focused(),
        "|View",
        keys=["Ctrl+Shift+M"],
        checked=lambda w: w.docking.maximiser.part is not None,
        tip="Gives the whole window to the panel in use, as a double-click on its heading does.",
    ),
    Action(
        "present",
        "Presentation Mode",
        lambda w: w.presenter.toggle(),
        "View",
        keys=["F11", "Ctrl+Shift+F"],
        checked=lambda w: w.presenter.on,
        tip="The full screen, with large text and lines for a projector.",
    ),
    *map(_theme, ("system", "light", "dark")),
]

HELP_ACTIONS = [
    Action("manual", "Manual", _manual, "Help", "book-open-outline", ["F1"]),
    Action(
        "palette",
        "Find a Command…",
        lambda w: Palette(w, w.registry).open(),
        "Help",
        "magnify",
        ["Ctrl+K", "Ctrl+Shift+P"],
    ),
    Action(
        "shortcuts", "Shortcuts", lambda w: ShortcutSheet(w, w.registry).show(), "Help", "keyboard-outline", ["Ctrl+/"]
    ),
    Action("about", "About simgui", _about, "|Help"),
]
