"""The Add palette: a picture of each kind of thing that the Add and Insert menus hold, and a field to search them."""

from collections import defaultdict

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListView,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from simgui.gui.drawing import theme
from simgui.gui.shell.actions import SEPARATOR, Action, Actions
from simgui.gui.widgets import having, label

_SECTIONS = {"Network/Add": "General", "Network/Insert": "Ready-made Network", "World/Add": "World"}
_ID, _ABOUT = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_TILE, _PICTURE, _ACROSS = QSize(112, 92), QSize(36, 36), 5
_STYLE = """
AddPalette {{ border: 1px solid {outline}; }}
QListWidget {{ border: none; background: transparent; outline: none; }}
QListWidget::item {{ border-radius: 8px; padding-top: 5px; }}
QListWidget::item:selected {{ background: {tint}; color: {text}; }}
"""


def _section(record: Action) -> str:
    """Its submenu's name, or nothing for an action that adds no kind of thing."""
    path = "Network/Add" if record.id == "add-neuron" else record.menu.lstrip(SEPARATOR)
    menu = next((menu for menu in _SECTIONS if f"{path}/".startswith(f"{menu}/")), "")
    return menu and (path.removeprefix(menu).strip("/").replace("/", " › ") or _SECTIONS[menu])


def _caption(record: Action, section: str) -> str:
    """Without the words that its heading says."""
    return record.title.removeprefix("Add ").rstrip("…").removesuffix(f" {section.split()[-1]}")


class AddPalette(QDialog):
    def __init__(self, parent: QWidget, actions: Actions, magnification: float = 1.0) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Add")
        self._actions, self._tile = actions, _TILE * magnification
        self.search = having(QLineEdit(), placeholderText="Search for something to add…", accessibleName="Search")
        self.list = having(QListWidget(), accessibleName="Things to add", mouseTracking=True, wordWrap=True)
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setIconSize(_PICTURE * magnification)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.verticalScrollBar().setSingleStep(20)
        self.about = having(label(role="muted", wrap=True), alignment=Qt.AlignmentFlag.AlignTop)
        self.about.setFixedHeight(round(2.2 * self.fontMetrics().lineSpacing() * magnification))
        colours = theme.colours()
        tint = theme.mix(colours.window, colours.accent, 0.22)
        self.setStyleSheet(_STYLE.format(outline=colours.outline.name(), tint=tint.name(), text=colours.text.name()))
        column = QVBoxLayout(self)
        for widget in (self.search, self.list, self.about):
            column.addWidget(widget)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self._add(self.list.currentItem()))
        self.list.itemClicked.connect(self._add)
        self.list.itemEntered.connect(self._point_at)
        self.list.currentItemChanged.connect(lambda item: self.about.setText(item.data(_ABOUT) if item else ""))
        self._filter("")

    def pop_up(self, place: QPoint) -> None:
        """At that place on the screen, or as near as it fits."""
        room = self.screen().availableGeometry()
        area = QRect(place, QSize(_ACROSS * self._tile.width() + 44, 6 * self._tile.height()).boundedTo(room.size()))
        area.translate(min(room.right() - area.right(), 0), min(room.bottom() - area.bottom(), 0))
        self.setGeometry(area)
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrows go through the pictures, while letters go to the search."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        ids = [row for row in range(self.list.count()) if self.list.item(row).data(_ID)]
        if event.key() not in _ARROWS or not ids:
            return False
        here, (across, down) = self.list.visualItemRect(self.list.currentItem()).topLeft(), _ARROWS[event.key()]
        offsets = {row: self.list.visualItemRect(self.list.item(row)).topLeft() - here for row in ids}
        if across:
            self.list.setCurrentRow(ids[(ids.index(self.list.currentRow()) + across) % len(ids)])
        elif ahead := [row for row, offset in offsets.items() if offset.y() * down > 0]:
            self.list.setCurrentRow(min(ahead, key=lambda row: (abs(offsets[row].y()), abs(offsets[row].x()))))
        return True

    def _filter(self, text: str) -> None:
        words, sections = text.lower().replace("iz", "is").split(), defaultdict[str, list[Action]](list)
        for record in self._actions.records.values():
            if (section := _section(record)) and self._actions[record.id].isEnabled():
                known = f"{record.title} {section} {record.id} {record.tip}".lower().replace("iz", "is")
                sections[section] += [record] * all(word in known for word in words)
        self.list.clear()
        self.about.setText("Nothing matches. Try fewer words.")
        tiles = []
        for section in sorted(filter(sections.get, sections), key=lambda name: name == "World"):
            heading = QListWidgetItem(self.list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setSizeHint(QSize(_ACROSS * self._tile.width(), self._tile.height() // 3))
            self.list.setItemWidget(heading, label(section, "heading"))
            tiles += [self._tile_for(record, section) for record in sections[section]]
        if tiles:
            self.list.setCurrentItem(max(tiles, key=lambda tile: _fit(tile, words)))

    def _tile_for(self, record: Action, section: str) -> QListWidgetItem:
        picture = self._actions[record.id].icon()
        if not record.icon.startswith("sprite:"):
            picture = theme.icon(record.icon or "shape-outline", theme.colours().accent)
        still = QIcon(pixmap := picture.pixmap(self.list.iconSize(), self.devicePixelRatioF()))
        still.addPixmap(pixmap, QIcon.Mode.Selected)
        tile = QListWidgetItem(still, _caption(record, section), self.list)
        tile.setSizeHint(self._tile)
        tile.setData(_ID, record.id)
        tile.setData(_ABOUT, " ".join(record.tip.partition("\n\n")[0].split()) or record.title)
        return tile

    def _point_at(self, item: QListWidgetItem) -> None:
        if item.data(_ID):
            self.list.setAutoScroll(False)  # or a tile at the edge would move from under the mouse
            self.list.setCurrentItem(item)
            self.list.setAutoScroll(True)

    def _add(self, item: QListWidgetItem | None) -> None:
        if item and (id_ := item.data(_ID)):
            self.accept()
            self._actions[id_].trigger()


def _fit(tile: QListWidgetItem, words: list[str]) -> tuple[bool, int]:
    """A word in the name counts for more than one in the description."""
    names = tile.text().lower().split(), [tile.data(_ID).partition("-")[2]]
    return words in names, sum(word in tile.text().lower() for word in words)
