"""What the panels of sweeps and evolution share: settings, a status and buttons at the left, and results beside."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from simgui.gui.forms.editors import capitalised
from simgui.gui.forms.form import Form
from simgui.gui.shell.panel import Panel
from simgui.gui.sweeps.vary import VaryList
from simgui.gui.widgets import action_button, having, label, set_role

_NARROW, _BROAD, _CHART = 320, 540, 420


class ExperimentPanel[D: VaryList](Panel):
    """`actions` become buttons with those words, of which the first starts the work."""

    def __init__(self, design: D, actions: dict[str, QAction], results: QWidget) -> None:
        super().__init__(design.session)
        self.design, self.form, self._results = design, Form(design.settings), results
        self.status = having(label(wrap=True), maximumWidth=_NARROW - 10)
        self.bar = having(QProgressBar(), accessibleName="Progress", textVisible=False, maximumHeight=6)
        for word, action in actions.items():
            action.setIconText(word.capitalize())
        self.buttons = {word: action_button(action) for word, action in actions.items()}
        next(iter(self.buttons.values())).setObjectName("primary")
        self._lay_out()
        self.setFocusProxy(design.vary)
        self.soon = QTimer(self, singleShot=True, interval=200)
        self.soon.timeout.connect(self.catch_up)
        self.session.advanced.disconnect(self.refresh)

    def catch_up(self) -> None:
        """Show how far the work has come."""
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible():
            self.design.refresh()
            self.form.show_handle(self.design.settings)
            self.catch_up()

    def say(self, text: str, warning: str = "") -> None:
        """A `warning` stands in place of the text."""
        self.status.setText(f"{capitalised(warning)[:300].removesuffix('.')}." if warning else text)
        set_role(self.status, "warning" if warning else "muted")

    def finish_typing(self) -> bool:
        """Once all is accepted, the field lets go of the keys, or the next one would replace its text."""
        accepted = self.design.finish_typing() and self.form.finish_typing()
        if accepted and isinstance(field := self.focusWidget(), QLineEdit) and field.hasFocus():
            self._results.setFocus()
        return accepted

    def sizeHint(self) -> QSize:
        return QSize(900, 270)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint() - QSize(self._settings.minimumWidth() - _NARROW, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the settings share one column, and leave the rest to the chart."""
        roomy, ways = self.width() >= _BROAD + _CHART, QBoxLayout.Direction
        self._columns.setDirection(ways.LeftToRight if roomy else ways.TopToBottom)
        self._settings.setFixedWidth(_BROAD if roomy else _NARROW)
        self.status.setMaximumWidth(self._settings.maximumWidth() - 10)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # a window may be restored in the middle of a long edit
            self.refresh()

    def _lay_out(self) -> None:
        row, left, layout = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        for button in self.buttons.values():
            row.addWidget(button)
        row.addWidget(self.bar, 1)
        row.addStretch()
        self._columns = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        for part in (self.design, self.form):
            self._columns.addWidget(part, alignment=Qt.AlignmentFlag.AlignTop)
        self.design.setMinimumWidth(_NARROW - 20)
        self._settings = _scrolling(self._columns, _NARROW)
        left.addWidget(self._settings, 1)
        left.addWidget(self.status)
        left.addLayout(row)
        layout.setContentsMargins(10, 6, 0, 6)
        layout.addLayout(left)
        layout.addWidget(self._results, 1)


def _scrolling(content: QBoxLayout, width: int) -> QScrollArea:
    holder, area = QWidget(), QScrollArea(widgetResizable=True)
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 6, 0)
    column.addLayout(content)
    column.addStretch()
    area.setWidget(holder)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFixedWidth(width)
    return area
