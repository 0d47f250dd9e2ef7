"""The menu bar and the context menus, built from the action registry."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from simgui.gui.help import thumbnails
from simgui.gui.shell.actions import SEPARATOR
from simgui.gui.shell.files import recent_files
from simgui.gui.widgets import context_menu

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_LAST = ("View", "Examples", "Help")
"""The menus that end the bar, whichever action names them first."""


def _with_letters(titles: list[str]) -> Iterator[tuple[str, str]]:
    """Gives each menu a letter of its own for Alt: its first, if no earlier menu begins so."""
    initials, taken = {title[0].lower() for title in titles}, set[str]()
    for title in titles:
        free = [at for at, letter in enumerate(title.lower()) if letter not in (taken | initials if at else taken)]
        taken.add(title[free[0]].lower())
        yield title, f"{title[: free[0]]}&{title[free[0] :]}"


class _KeysStayInMenus(QObject):
    """While the bar has the focus, Qt takes it for the panel of every action, and arrows would edit the network."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(not event.modifiers() & Qt.KeyboardModifier.AltModifier)
            return True
        return False


class Menus:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self._guard = _KeysStayInMenus(window)
        window.menuBar().installEventFilter(self._guard)
        for record in window.registry.records.values():
            if record.menu:
                menu = self[record.menu.lstrip(SEPARATOR)]
                window.registry.fill(menu, [SEPARATOR, record.id] if record.menu[0] == SEPARATOR else [record.id])
            if record.id == "open":
                self["File/Open Recent"].aboutToShow.connect(self._list_recent)
        self["Examples"].insertSeparator(self["Examples"].actions()[1])
        self["Examples"].aboutToShow.connect(self._illustrate_examples)
        bar = [path for path in self._menus if "/" not in path]
        for path, title in _with_letters(sorted(bar, key=lambda path: _LAST.index(path) if path in _LAST else -1)):
            self._menus[path].setTitle(title)
            window.menuBar().addMenu(self._menus[path])

    def __getitem__(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            menu = self._menus[path] = QMenu(title, self._window)
            menu.setToolTipsVisible(True)
            if parent:
                self[parent].addMenu(menu)
        return self._menus[path]

    def pop_up(self, entries: Iterable[str], position: QPoint) -> None:
        """Each entry is an action's id, a separator, or the path of a menu, which "PATH as TITLE" renames."""
        menu = context_menu(self._window)
        for entry in entries:
            path, _, title = entry.partition(" as ")
            if title:
                menu.addMenu(title).addActions(self._menus[path].actions())
            elif path in self._menus:
                menu.addMenu(self._menus[path])
            else:
                self._window.registry.fill(menu, [entry])
        menu.popup(position)

    def _illustrate_examples(self) -> None:
        for id_ in self._window.registry.records:
            if id_.startswith("example-"):
                self._window.registry[id_].setToolTip(thumbnails.tip(id_.removeprefix("example-")))

    def _list_recent(self) -> None:
        menu = self["File/Open Recent"]
        menu.clear()
        for path in map(Path, recent_files()):
            action = menu.addAction(f"{path.name}  ({path.parent})".replace("&", "&&"))
            action.setToolTip("Open this file")
            action.triggered.connect(lambda _checked=False, path=path: self._window.files.open(path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)
