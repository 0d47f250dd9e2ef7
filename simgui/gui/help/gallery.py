"""All examples at a glance: a card for each, with its picture and its first sentence."""

from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QDialog, QGridLayout, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from simgui.formats import examples
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import pen
from simgui.gui.help import thumbnails
from simgui.gui.help.thumbnails import HEIGHT, WIDTH
from simgui.gui.widgets import having, label, plain_tip

_GAP, _TEXT_HEIGHT = 12, 104


class Card(QAbstractButton):
    def __init__(self, name: str, topic: str) -> None:
        super().__init__()
        self.name, self.summary = name, examples.summary(name)
        self.words = f"{name} {examples.title(name)} {topic} {self.summary}".lower()
        having(self, objectName=name, text=examples.title(name), accessibleDescription=self.summary)
        self.setToolTip(plain_tip(self.summary))
        self.setFixedSize(WIDTH, HEIGHT + _TEXT_HEIGHT)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @cached_property
    def picture(self) -> QPixmap:
        """Read once the card comes into view."""
        ratio = self.devicePixelRatioF()
        whole = QPixmap(str(thumbnails.path(self.name)))
        return whole and whole.scaledToWidth(round(WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.click() if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) else super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, outline, lit = theme.colours(), QPainterPath(), self.hasFocus() or self.underMouse()
        outline.addRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 8, 8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, colours.field)
            painter.setClipPath(outline)
            painter.drawPixmap(0, 0, WIDTH, HEIGHT, self.picture)
            painter.fillRect(0, HEIGHT, WIDTH, 1, colours.line)
            painter.setClipping(False)
            painter.strokePath(outline, pen(colours.accent if lit else colours.line, 2 if lit else 1))
            painter.setPen(colours.text)
            painter.setFont(theme.font(13, bold=True))
            painter.drawText(10, HEIGHT + 22, self.text())
            painter.setPen(colours.muted)
            painter.setFont(theme.font(12))
            room = QRectF(10, HEIGHT + 30, WIDTH - 20, _TEXT_HEIGHT - 32)
            painter.drawText(room, Qt.TextFlag.TextWordWrap, self.summary)


class Gallery(QDialog):
    def __init__(self, parent: QWidget, choose: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choose = choose
        self.search = having(QLineEdit(), placeholderText="Search the examples…", accessibleName="Search")
        self.search.setClearButtonEnabled(True)
        self._columns = max(2, min(5, (parent.width() - 60) // (WIDTH + _GAP)))
        self._nothing = label("No example matches. Try fewer words.", "muted")
        sheet, self._grid = QWidget(), QGridLayout()
        self._grid.setSpacing(_GAP)
        self._grid.setColumnStretch(self._columns, 1)
        stack = QVBoxLayout(sheet)
        stack.setContentsMargins(0, 4, 0, 4)
        stack.addLayout(self._grid)
        stack.addWidget(self._nothing)
        stack.addStretch()
        self._topics = [
            (having(label(topic), font=theme.font(16, bold=True)), [Card(name, topic) for name in names])
            for topic, names in examples.by_topic().items()
        ]
        self.cards = [card for _, cards in self._topics for card in cards]
        for card in self.cards:
            card.clicked.connect(partial(self._open, card.name))
        for heading, cards in self._topics:
            for part in (heading, *cards):
                part.setParent(sheet)
        area = having(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        area.setWidget(sheet)
        column = QVBoxLayout(self)
        column.addWidget(self.search)
        column.addWidget(area)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._open_first)
        self._filter("")
        self.resize(self._columns * (WIDTH + _GAP) + 40, max(400, parent.height() - 60))

    def _filter(self, text: str) -> None:
        while self._grid.takeAt(0):
            pass
        row = 0
        for heading, cards in self._topics:
            found = [card for card in cards if all(word in card.words for word in text.lower().split())]
            for card in cards:
                card.setVisible(card in found)
            heading.setVisible(bool(found))
            if found:
                self._grid.addWidget(heading, row, 0, 1, self._columns)
                for place, card in enumerate(found):
                    self._grid.addWidget(card, row + 1 + place // self._columns, place % self._columns)
                row += 2 + (len(found) - 1) // self._columns
        self._nothing.setVisible(not row)

    def _open_first(self) -> None:
        if card := next((card for card in self.cards if not card.isHidden()), None):
            card.click()

    def _open(self, name: str, _checked: bool = False) -> None:
        self.accept()
        self._choose(name)
