"""The File and Examples menus."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from simgui.formats import examples
from simgui.gui.actions import Action

if TYPE_CHECKING:
    from simgui.gui.window import Window

Key = QKeySequence.StandardKey
_OPENABLE = "Networks, worlds and workspaces (*.net *.wld *.zip *.xml *.sim);;Simbrain (*.zip *.xml *.sim *.net *.wld)"


def _export(panel: str) -> Action:
    def run(window: "Window") -> None:
        if path := window.files.ask_save("Export Picture", "PNG picture (*.png);;SVG drawing (*.svg)", ".png"):
            window.files.write(path, window.panels[panel].export)

    return Action(f"export-{panel}", f"Export {panel.capitalize()} Picture…", run, "File/Export")


def _open_world(window: "Window") -> None:
    window.files.open(window.files.ask_open("Open World", f"Worlds (*.wld *.xml);;{_OPENABLE}"), world_only=True)


ACTIONS = [
    Action("new", "New", lambda w: w.files.new(), "File", "file-outline", [Key.New]),
    Action(
        "open",
        "Open…",
        lambda w: w.files.open(w.files.ask_open("Open", _OPENABLE)),
        "File",
        "folder-open-outline",
        [Key.Open],
    ),
    Action("save", "Save", lambda w: w.files.save(), "|File", "content-save-outline", [Key.Save]),
    Action("save-as", "Save As…", lambda w: w.files.save_as(), "File", keys=["Ctrl+Shift+S"]),
    Action("open-world", "Open World…", _open_world, "|File", "earth"),
    Action("save-world", "Save World…", lambda w: w.files.save_world(), "File"),
    *map(_export, ("network", "world", "gauge")),
    Action("quit", "Quit", lambda w: w.files.quit(), "|File", keys=["Ctrl+Q"]),
]


def example_actions() -> list[Action]:
    def opening(name: str, menu: str) -> Action:
        return Action(f"example-{name}", name.replace("-", " ").capitalize(), lambda w: w.files.open(name), menu)

    networks = sorted(examples.networks(), key=lambda name: name != "first-steps")
    return [
        *(opening(name, "Examples") for name in networks),
        *(opening(name, "Examples/Worlds") for name in examples.worlds()),
    ]
