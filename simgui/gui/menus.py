"""The menu bar and the context menus, built from the action registry."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from simgui.gui.actions import SEPARATOR
from simgui.gui.files import recent_files
from simgui.gui.widgets import having

if TYPE_CHECKING:
    from simgui.gui.window import Window

_LAST = ("View", "Examples", "Help")
"""The menus that end the bar, whichever action names them first."""


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        for record in window.registry.records.values():
            if record.menu:
                menu = self[record.menu.lstrip(SEPARATOR)]
                window.registry.fill(menu, [SEPARATOR, record.id] if record.menu[0] == SEPARATOR else [record.id])
            if record.id == "open":
                self["File/Open Recent"].aboutToShow.connect(self._list_recent)
        for path in sorted(self._menus, key=lambda path: _LAST.index(path) if path in _LAST else -1):
            if "/" not in path:
                window.menuBar().addMenu(self._menus[path])

    def __contains__(self, path: str) -> bool:
        return path in self._menus

    def __getitem__(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            menu = self._menus[path] = QMenu(title if parent else f"&{title}".replace("&Ex", "E&x"), self._window)
            menu.setToolTipsVisible(True)
            if parent:
                self[parent].addMenu(menu)
        return self._menus[path]

    def pop_up(self, entries: Iterable[str], position: QPoint) -> None:
        """Each entry is an action's id, a separator, or the path of a menu."""
        menu = having(QMenu(self._window), objectName="context-menu")
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for entry in entries:
            menu.addMenu(self._menus[entry]) if entry in self._menus else self._window.registry.fill(menu, [entry])
        menu.popup(position)

    def _list_recent(self) -> None:
        menu = self["File/Open Recent"]
        menu.clear()
        for path in map(Path, recent_files()):
            action = menu.addAction(f"{path.name}  ({path.parent})".replace("&", "&&"))
            action.setToolTip("Open this file")
            action.triggered.connect(lambda _checked=False, path=path: self._window.files.open(path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)
