"""A box for text in the notation of equations, which colours it and marks the place of a mistake."""

import functools
import re

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontDatabase, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from simgui.equations.checking import FUNCTIONS
from simgui.equations.units import UNITS
from simgui.gui.drawing import theme
from simgui.gui.plots.colours import palette_colour

_TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<defined>^\s*(?:d\w+\s*/\s*dt|\w+)(?=\s*(?:[-+*/]?=(?!=)|:)))"
    r"|(?P<flag>(?<=[\w)] )\([a-z][a-z ,-]*\)(?=\s*(?:#|$)))"
    r"|(?P<number>(?<!\w)(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)|(?P<name>\w+)"
)
_PLACES = {"function": 0, "flag": 0, "number": 1, "unit": 2}
"""In the plots' palette."""


def _units_in(text: str) -> int:
    """Qt counts text in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@functools.cache
def _style(kind: str, colours: theme.Colours) -> QTextCharFormat:
    """Kept, since making a Qt object lets go of the interpreter's lock, which a busy worker then holds for 5 ms."""
    style = QTextCharFormat()
    if kind == "defined":
        style.setFontWeight(QFont.Weight.Bold)
    else:
        style.setForeground(palette_colour(_PLACES[kind]) if kind in _PLACES else colours.muted)
    return style


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            kind = str(token.lastgroup)
            if kind == "name":
                kind = "function" if token[0] in FUNCTIONS else "unit" if token[0] in UNITS else ""
            if kind:
                self.setFormat(_units_in(text[: token.start()]), _units_in(token[0]), _style(kind, theme.colours()))


class CodeBox(QPlainTextEdit):
    """It is as tall as its text, from `least` to `most` lines."""

    def __init__(self, least: int = 1, most: int = 4) -> None:
        super().__init__(tabChangesFocus=True)
        self._least, self._most = least, most
        self.highlighter = _Highlighter(self.document())
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setAcceptDrops(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.blockCountChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        lines = min(max(self.blockCount(), self._least), self._most)
        return QSize(200, lines * self.fontMetrics().lineSpacing() + 13)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self._least * self.fontMetrics().lineSpacing() + 13)

    def mark(self, start: int, length: int) -> None:
        """Underline these characters, or the last one if the mistake is that something is missing at the end."""
        text, colour = self.toPlainText(), theme.colours().positive
        start = max(min(start, len(text) - 1), 0)
        cursor, style = self.textCursor(), QTextCharFormat()
        cursor.setPosition(_units_in(text[:start]))
        cursor.setPosition(_units_in(text[: start + length]), QTextCursor.MoveMode.KeepAnchor)
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        style.setUnderlineColor(colour)
        style.setBackground(theme.faded(colour, 0.15))
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = cursor, style
        self.setExtraSelections([selection])
