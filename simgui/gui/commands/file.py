"""The File and Examples menus."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from simgui.formats import examples
from simgui.gui.shell.actions import Action
from simgui.gui.shell.recovering import offer_recovery
lazy from simgui.gui.help.gallery import Gallery

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

Key = QKeySequence.StandardKey
_OPENABLE = "Networks, worlds and workspaces (*.net *.wld *.zip *.xml *.sim);;Simbrain (*.zip *.xml *.sim *.net *.wld)"


def _export(panel: str) -> Action:
    title = f"Export {panel.capitalize()} Picture…"
    return Action(f"export-{panel}", title, lambda w: w.files.export(w.panels[panel]), "File/Export")


def _recover(window: Window) -> None:
    if not offer_recovery(window):
        window.session.say("There is no unsaved work to recover.")


def _gallery(window: Window) -> None:
    Gallery(window, lambda name: window.registry[f"example-{name}"].trigger()).open()


def _open_world(window: Window) -> None:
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
    Action("recover", "Recover Unsaved Work…", _recover, "File", tip="Bring back what a crash left unsaved."),
    Action("save", "Save", lambda w: w.files.save(), "|File", "content-save-outline", [Key.Save]),
    Action("save-as", "Save As…", lambda w: w.files.save_as(), "File", keys=["Ctrl+Shift+S"]),
    Action("open-world", "Open World…", _open_world, "|File", "earth"),
    Action("save-world", "Save World…", lambda w: w.files.save_world(), "File"),
    *map(_export, ("network", "world", "gauge")),
    Action("close", "Close Window", lambda w: w.files.close(), "|File", keys=["Ctrl+W"]),
    Action("quit", "Quit", lambda w: w.files.quit(), "File", keys=["Ctrl+Q"]),
]


def example_actions() -> list[Action]:
    def opening(name: str, topic: str) -> Action:
        return Action(f"example-{name}", examples.title(name), lambda w: w.files.open(name), f"Examples/{topic}")

    tip = "Browse all examples, with a picture of each."
    return [
        Action("gallery", "Gallery…", _gallery, "Examples", "view-grid-outline", ["Ctrl+Shift+E"], tip=tip),
        *(opening(name, topic) for topic, names in examples.by_topic().items() for name in names),
    ]
