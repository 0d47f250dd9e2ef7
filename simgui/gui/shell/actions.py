"""The action registry. Menus, toolbars, context menus, the palette and the shortcut sheet are built from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from simgui.gui.drawing import sprites, theme
from simgui.gui.shell.jobs import edit_when_ready

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

Key = str | QKeySequence.StandardKey
SEPARATOR = "|"


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    run: Callable[[Window], object]
    menu: str = ""
    """Its place in the menu bar, such as "Network/Arrange". A leading "|" puts a separator before it."""
    icon: str = ""
    keys: Sequence[Key] = ()
    scope: str = ""
    """The panel whose view must have the focus for its keys to work; by default they work everywhere."""
    enabled: Callable[[Window], object] | None = None
    checked: Callable[[Window], object] | None = None
    one_of: str = ""
    """Names a set of checked actions that exclude each other."""
    tip: str = ""
    offered: Callable[[Window], object] | None = None
    """Whether it suits the selection so well that the inspector and the context menu should offer it."""
    solves: bool = False
    """It is one edit that may need decoders solved, which then happens in the background."""


def _bindings(key: Key) -> list[QKeySequence]:
    """Without Qt's bindings for keys that keyboards lack, such as "Save" and F14."""
    if isinstance(key, str):
        return [QKeySequence(key)]
    return [each for each in QKeySequence.keyBindings(key) if each[0].key() <= Qt.Key.Key_F12]  # type: ignore[index]


class Actions:
    def __init__(self, window: Window, records: Iterable[Action]) -> None:
        self._window = window
        self.records = {record.id: record for record in records}
        self._sets: dict[str, QActionGroup] = defaultdict(lambda: QActionGroup(window))
        self._actions = {id_: self._build(record) for id_, record in self.records.items()}
        self._soon = QTimer(window, singleShot=True)
        self._soon.timeout.connect(self.refresh)
        self.restyle()

    def __getitem__(self, id_: str) -> QAction:
        return self._actions[id_]

    def fill(self, container: QMenu | QToolBar, ids: Iterable[str]) -> None:
        for id_ in ids:
            if id_ == SEPARATOR:
                container.addSeparator()
            else:
                container.addAction(self[id_])

    def offered(self) -> list[str]:
        return [id_ for id_, record in self.records.items() if record.offered and record.offered(self._window)]

    def refresh(self) -> None:
        for id_, record in self.records.items():
            if record.enabled:
                self[id_].setEnabled(bool(record.enabled(self._window)))
            if record.checked:
                self[id_].setChecked(bool(record.checked(self._window)))

    def restyle(self) -> None:
        for id_, record in self.records.items():
            if record.icon.startswith("sprite:"):
                self[id_].setIcon(sprites.pixmap(record.icon.removeprefix("sprite:"), 48))
            elif record.icon:
                self[id_].setIcon(theme.icon(record.icon))

    def keys_text(self, id_: str, most: int = 1) -> str:
        keys = self[id_].shortcuts()[:most]
        return " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)

    def _build(self, record: Action) -> QAction:
        action = QAction(record.title, self._window)
        action.setObjectName(record.id)
        action.setCheckable(record.checked is not None)
        if record.one_of:
            self._sets[record.one_of].addAction(action)
            action.setIconVisibleInMenu(False)  # it would take the place of the radio mark
        action.setMenuRole(QAction.MenuRole.QuitRole if record.id == "quit" else QAction.MenuRole.NoRole)
        action.setShortcuts(list({each.toString(): each for key in record.keys for each in _bindings(key)}.values()))
        if record.scope:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        else:
            self._window.addAction(action)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(record.title.rstrip("…") + (f" ({key})" if key else "") + (record.tip and f"\n{record.tip}"))
        action.triggered.connect(lambda: self._run(record))
        return action

    def _run(self, record: Action) -> None:
        session, sim = self._window.session, self._window.sim
        position = sim.history.position
        session.commanded.emit()

        def run() -> None:
            if session.sim is sim:
                record.run(self._window)

        with session.reporting():
            if record.solves:
                edit_when_ready(self._window, run, lambda: session.say("Solving…"), session.show_error)
            else:
                run()
        if sim.history.position == position:
            self.refresh()
        else:  # the edit has just had them refreshed, which is slow for a big selection
            self._soon.start()
