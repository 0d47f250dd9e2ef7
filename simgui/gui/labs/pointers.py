"""What a step points at: a thing by its path, `control:` and an action's id, or `panel:` and a panel's name."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from simgui import measures
from simgui.editing import paths
from simgui.editing.handles import Rows
from simgui.errors import NotFound
from simgui.gui.drawing import theme

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_PANELS = ("network", "inspector", "world", "gauge")
_MILLISECONDS = 2500


class Ring(QWidget):
    """Lies over a widget for a moment, and lets the mouse through."""

    def __init__(self, target: QWidget) -> None:
        super().__init__(target.window())
        self.target = target
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        place = target.rect().translated(target.mapTo(target.window(), QPoint()))
        self.setGeometry(place.adjusted(-4, -4, 4, 4) & target.window().rect())
        self.show()
        QTimer.singleShot(_MILLISECONDS, self, self.deleteLater)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colours().spike, 4))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(2, 2, -2, -2), 8, 8)


def point(window: Window, target: str) -> None:
    """Select the thing, or ring the control. One that is only in a menu is shown there, and not triggered."""
    kind, _, name = target.partition(":")
    if kind == "control" and name in window.registry.records:
        _point_at_control(window, name)
    elif kind == "panel" and name in window.panels:
        if name in window.docks:
            window.reveal(window.panels[name])
        QTimer.singleShot(0, window, lambda: Ring(window.panels[name]))
    elif kind in ("control", "panel"):
        raise NotFound(f"this version of simgui has no {kind} '{name}'")
    elif isinstance(things := paths.resolve(window.sim, target)[0], Rows):
        window.session.select(things)
    else:
        raise NotFound(f"'{target}' is nothing that can be pointed at")


def title_of(window: Window, target: str) -> str:
    kind, _, name = target.partition(":")
    if kind == "control" and name in window.registry.records:
        return window.registry.records[name].title.rstrip("…")
    return f"{name.capitalize()} panel" if kind == "panel" else measures.shortened(target) or "Nothing"


def offer(window: Window, menu: QMenu, choose: Callable[[str], object]) -> None:
    """Fill a menu with all that can be pointed at. The controls are arranged as in the menu bar."""
    menu.addAction("Nothing", partial(choose, ""))
    selected = [paths.path_of(things) for things in window.session.selection if things.table_name != "texts"]
    for path in selected:
        menu.addAction(f"Selected: {measures.shortened(path)}".replace("&", "&&"), partial(choose, path))
    if not selected:
        menu.addAction("Select something to point at that").setEnabled(False)
    menu.addSeparator()
    menus = {"": menu}

    def within(path: str) -> QMenu:
        if path not in menus:
            parent, _, title = path.rpartition("/")
            within(parent).addMenu(menus.setdefault(path, QMenu(title, menu)))
        return menus[path]

    for name in _PANELS:
        within("Panel").addAction(name.capitalize(), partial(choose, f"panel:{name}"))
    for id_, record in window.registry.records.items():
        if record.menu and not record.menu.startswith("Examples"):
            within(record.menu.lstrip("|")).addAction(record.title, partial(choose, f"control:{id_}"))


def _point_at_control(window: Window, id_: str) -> None:
    action, record = window.registry[id_], window.registry.records[id_]
    path = record.menu.lstrip("|")
    for button in window.findChildren(QToolButton):
        if button.defaultAction() is action and not button.visibleRegion().isEmpty():
            Ring(button)
            return
    window.session.say(" > ".join([*filter(None, path.split("/")), record.title]))
    if path:
        bar, top = window.menuBar(), window.menus[path.partition("/")[0]]
        window.menus[path].popup(bar.mapToGlobal(bar.actionGeometry(top.menuAction()).bottomLeft()))
        window.menus[path].setActiveAction(action)
