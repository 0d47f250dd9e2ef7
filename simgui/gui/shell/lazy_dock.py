"""The wide panels that share the bottom of the window with the plots."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt

from simgui.gui.shell.actions import Action
from simgui.gui.shell.panel import Panel

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class LazyDock[P: Panel]:
    """Holds one such panel, which is made when it is first wanted."""

    def __init__(self, window: Window, make: Callable[[], P], height: int = 300) -> None:
        self._window, self._make, self._height = window, make, height
        self.panel: P | None = None

    @property
    def shown(self) -> bool:
        return self.panel is not None and not self._dock.isHidden()

    def show(self) -> P:
        window = self._window
        if self.panel is None:
            self.panel = self._make()
            self._dock = window.add_panel(self.panel, Qt.DockWidgetArea.BottomDockWidgetArea)
            self._dock.hide()
        if not self.shown:
            window.docking.make_room()
            window.docking.arrange(coming=self._dock)
            window.features["plots"].admit(self._dock, self._height)
        window.reveal(self.panel)
        window.registry.refresh()
        return self.panel

    def hide(self) -> None:
        if self.shown:
            self._window.docking.maximiser.restore()
            self._dock.hide()
            self._window.docking.arrange()
            self._window.features["plots"].tidy()  # they have been its tabs

    def toggle(self) -> None:
        if self.shown:
            self.hide()
        else:
            self.show().setFocus()


def dock_actions(id_: str, title: str, dock: Callable[[Window], LazyDock], **more: Any) -> list[Action]:
    """The menu's switch, and the cross for the panel's header."""
    return [
        Action(id_, title, lambda w: dock(w).toggle(), checked=lambda w: dock(w).shown, **more),
        Action(
            f"close-{id_}", f"Close {title}", lambda w: dock(w).hide(), icon="close", enabled=lambda w: dock(w).shown
        ),
    ]
