"""Shows the manual, with no need of a network."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QRegularExpression, QSignalBlocker, Qt, QUrl, SignalInstance
from PySide6.QtGui import (
    QAction,
    QDesktopServices,
    QImage,
    QImageReader,
    QKeySequence,
    QShortcut,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QTextBrowser,
    QTextEdit,
    QToolBar,
)

from simgui.gui.drawing import theme
from simgui.gui.help import pages
from simgui.gui.widgets import having

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

Key, _HTML = QKeySequence.StandardKey, QTextDocument.ResourceType.HtmlResource
_MARGIN, _MOST_MARKS = 24, 500
_STYLE = """
h1, h2, h3 {{ font-weight: 600; margin-top: 22px; margin-bottom: 6px; }}
h1 {{ margin-top: 0; }}
p, li {{ line-height: 125%; }}
a {{ color: {accent}; }}
table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 10px; }}
th, td {{ border: 1px solid {line}; padding: 5px 9px; }}
th {{ background: {window}; text-align: left; }}
td.code {{ background: {window}; padding: 10px; }}
pre {{ white-space: pre-wrap; margin: 0; }}
code {{ font-size: 13px; }}
"""


class Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        having(self, openLinks=False, accessibleName="Page", font=theme.font(14))
        self.setStyleSheet("QTextBrowser { border: none; }")
        self.document().setDocumentMargin(_MARGIN)
        self.anchorClicked.connect(self.go)

    def go(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif target.path().lstrip("/") in pages.titles():
            self.setSource(target, _HTML)

    def restyle(self) -> None:
        place, colours = self.verticalScrollBar().value(), vars(theme.colours())
        self.document().setDefaultStyleSheet(_STYLE.format(**{name: each.name() for name, each in colours.items()}))
        self.reload()
        self.verticalScrollBar().setValue(place)

    def mark(self, words: list[str]) -> None:
        marks: list[QTextEdit.ExtraSelection] = []
        pattern = QRegularExpression("|".join(map(QRegularExpression.escape, words)))
        cursor = QTextCursor(self.document())
        while words and len(marks) < _MOST_MARKS and not (cursor := self.document().find(pattern, cursor)).isNull():
            marks.append(QTextEdit.ExtraSelection())
            marks[-1].cursor = cursor
            marks[-1].format.setBackground(theme.faded(theme.colours().spike, 0.35))
        self.setExtraSelections(marks)

    def reveal_mark(self) -> None:
        """Scroll on to the next marked word, if it lies below the page's foot."""
        rects = (self.cursorRect(each.cursor) for each in self.extraSelections())
        below = next((rect.bottom() for rect in rects if rect.top() >= 0), 0)
        if below > self.viewport().height():
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + below - self.viewport().height() // 3)

    def loadResource(self, kind: int, name: QUrl | str) -> str | QImage:
        path = QUrl(name).path().lstrip("/")
        if kind == _HTML.value:
            return re.sub(r"<p>(<img [^>]*>)</p>", r"<div>\1</div>", pages.page(path).html)  # without a line's spacing
        return self._picture(path)

    def _picture(self, path: str) -> QImage:
        """No wider than the page. Qt's own scaling would be coarse."""
        image, ratio = QImageReader(str(pages.folder() / path)).read(), self.devicePixelRatioF()
        if not image.isNull():
            width = min(image.width(), self.width() - 2 * _MARGIN - 16)
            image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setWindowTitle("simgui manual")
        self.reader, self._tools = Reader(), QToolBar()
        self.search = having(QLineEdit(), placeholderText="Search the manual…", accessibleName="Search")
        self.search.setClearButtonEnabled(True)
        self.list = having(QListWidget(), accessibleName="Pages", wordWrap=True, maximumWidth=250)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setStyleSheet("QListWidget { border: none; background: transparent; } ::item { padding: 5px; }")
        self.back = self._tool("Back", Key.Back, self.reader.backward, self.reader.backwardAvailable)
        self.forward = self._tool("Forward", Key.Forward, self.reader.forward, self.reader.forwardAvailable)
        self._tools.addWidget(self.search)
        self._tools.setFixedWidth(250)
        QShortcut(QKeySequence(Key.Find), self).activated.connect(self._find)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 0, 0, 0)
        grid.addWidget(self._tools, 0, 0)
        grid.addWidget(self.list, 1, 0)
        grid.addWidget(self.reader, 0, 1, 2, 1)
        grid.setColumnStretch(1, 1)
        self._tools.setMinimumHeight(44)
        self.resize(min(1080, window.width()), window.height() - 40)
        self.move(window.geometry().center().x() - self.width() // 2, window.frameGeometry().top() + 16)
        grid.activate()
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._next_result)
        self.list.currentItemChanged.connect(self._visit)
        self.list.itemClicked.connect(self._visit)
        self.reader.sourceChanged.connect(self._arrived)
        window.session.restyled.connect(self._restyle)
        self._restyle()
        self._fill()
        self.list.setCurrentRow(0)

    def _tool(
        self, title: str, key: QKeySequence.StandardKey, run: Callable[[], None], available: SignalInstance
    ) -> QAction:
        action = QAction(title, self)
        action.setEnabled(False)
        action.setShortcuts(key)
        action.triggered.connect(run)
        available.connect(action.setEnabled)
        self._tools.addAction(action)
        return action

    def _restyle(self) -> None:
        self.back.setIcon(theme.icon("arrow-left"))
        self.forward.setIcon(theme.icon("arrow-right"))
        self.reader.restyle()

    def _find(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _fill(self) -> None:
        """The pages, or the sections that the search finds."""
        entries = titles = pages.titles()
        if query := self.search.text().strip():
            entries = {
                f"{found.page}#{found.anchor}": " › ".join(dict.fromkeys((titles[found.page], found.heading)))
                for found in pages.search(query)
            }
        with QSignalBlocker(self.list):
            self.list.clear()
        for link, text in entries.items():
            QListWidgetItem(text, self.list).setData(Qt.ItemDataRole.UserRole, link)
        if not entries:
            QListWidgetItem("Nothing found. Try fewer words.", self.list).setFlags(Qt.ItemFlag.NoItemFlags)
        self._arrived(self.reader.source())

    def _next_result(self) -> None:
        self.list.setCurrentRow((self.list.currentRow() + 1) % self.list.count())

    def _visit(self, item: QListWidgetItem | None) -> None:
        if item and (link := item.data(Qt.ItemDataRole.UserRole)):
            self.reader.go(QUrl(f"manual:/{link}"))
            self.reader.reveal_mark()

    def _arrived(self, link: QUrl) -> None:
        self.reader.mark(self.search.text().split())
        name, names = link.fileName(), list(pages.titles())
        if not self.search.text().strip() and name in names:
            with QSignalBlocker(self.list):
                self.list.setCurrentRow(names.index(name))
