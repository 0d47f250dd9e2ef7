"""Two ways to find an action: the command palette and the shortcut sheet."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from simgui.gui.drawing import theme
from simgui.gui.shell.actions import SEPARATOR, Action, Actions
from simgui.gui.widgets import having

GESTURES: dict[str, tuple[tuple[str, str], ...]] = {
    "Mouse on the network": (
        ("Place a neuron", "Double-click"),
        ("Mark the spot for Add Neuron and Paste", "Click on empty space"),
        ("Select several", "Drag on empty space, or Ctrl-click"),
        ("Link the selected neurons to a target", "Shift-click the target"),
        ("Link one neuron to another", "Drag from its rim"),
        ("Connect the selected neurons to several", "Shift-drag round the targets"),
        ("Zoom", "Wheel, or pinch"),
        ("Pan", "Middle-drag, Alt-drag or two fingers"),
        ("Cancel a drag", "Escape"),
    ),
}
"""By heading, what the mouse does. Features add theirs."""


def _place(record: Action) -> str:
    return record.menu.lstrip(SEPARATOR).replace("/", " › ")


def _fit(title: str, words: list[str]) -> tuple[bool, int]:
    return title.rstrip("…").split() == words, sum(word in title for word in words)


class _Listing(QDialog):
    def __init__(self, parent: QWidget, title: str, columns: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = having(
            QTreeWidget(), columnCount=columns, headerHidden=True, rootIsDecorated=False, accessibleName=title
        )
        self.list.setStyleSheet("QTreeWidget { border: none; } QTreeWidget::item { padding: 3px 6px; }")
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.column = QVBoxLayout(self)
        self.column.addWidget(self.list)
        self.resize(620, 460)

    def add(self, parent: QTreeWidget | QTreeWidgetItem, *texts: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, list(texts))
        for column in range(1, len(texts)):
            item.setForeground(column, theme.colours().muted)
        return item


class Palette(_Listing):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Commands", 3)
        self._actions = actions
        self.search = having(QLineEdit(), placeholderText="Type a command…", accessibleName="Command")
        self.column.insertWidget(0, self.search)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self._run(self.list.currentItem()))
        self.list.itemClicked.connect(self._run)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._filter("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            return QApplication.sendEvent(self.list, event)
        return False

    def _filter(self, text: str) -> None:
        self.list.clear()
        words = text.lower().replace("ize", "ise").split()
        found = [
            record
            for record in self._actions.records.values()
            if (words or self._actions[record.id].isEnabled())
            and all(word in f"{record.title} {_place(record)} {record.tip}".lower() for word in words)
        ]
        found.sort(key=lambda each: (self._actions[each.id].isEnabled(), _fit(each.title.lower(), words)), reverse=True)
        for record in found:
            item = self.add(self.list, record.title, _place(record), self._actions.keys_text(record.id))
            item.setData(0, Qt.ItemDataRole.UserRole, record.id)
            item.setDisabled(not self._actions[record.id].isEnabled())
        if not found:
            self.add(self.list, "No command matches. Try fewer words.").setDisabled(True)
        if (first := self.list.topLevelItem(0)) and not first.isDisabled():
            self.list.setCurrentItem(first)

    def _run(self, item: QTreeWidgetItem | None) -> None:
        if item and not item.isDisabled():
            action = self._actions[item.data(0, Qt.ItemDataRole.UserRole)]
            self.accept()
            action.trigger()


class ShortcutSheet(_Listing):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Shortcuts", 2)
        sections = {title: list(rows) for title, rows in GESTURES.items()}
        for record in actions.records.values():
            if record.keys:
                title = f"Keys after clicking in the {record.scope}" if record.scope else "Keys everywhere"
                sections.setdefault(title, []).append((record.title.rstrip("…"), actions.keys_text(record.id, 2)))
        for title, rows in sections.items():
            section = self.add(self.list, title)
            section.setFont(0, theme.font(13, bold=True))
            for row in rows:
                self.add(section, *row)
        self.list.expandAll()
