"""The strip above a panel: its title, a few labelled tools, and a menu with the rest."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolBar, QToolButton, QWidget

from simgui.gui.shell.actions import Actions
from simgui.gui.widgets import having, label

_STYLES = Qt.ToolButtonStyle


class Header(QWidget):
    def __init__(self, title: str, actions: Actions, tools: Sequence[str], more: Sequence[str]) -> None:
        super().__init__()
        self.setObjectName("header")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._title = having(label(title, "heading"), toolTip="Double-click to fill the window, and again to go back")
        self._toolbar = having(QToolBar(), accessibleName=f"{title} tools", iconSize=QSize(16, 16))
        self._labelled: list[QToolButton] = []
        self._actions = actions
        self._tools: Sequence[str] = ()
        self.offer(tools)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 2, 4, 3)
        layout.setSpacing(1)
        layout.addWidget(self._title)
        layout.addStretch()
        layout.addWidget(self._toolbar)
        if more:
            button = having(QToolButton(), text="More", objectName="more-tools", accessibleName=f"More {title} tools")
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setMenu(having(QMenu(button), toolTipsVisible=True))
            actions.fill(button.menu(), more)
            layout.addWidget(button)

    def offer(self, tools: Sequence[str]) -> None:
        """Show these tools in place of the present ones."""
        if tools == self._tools:
            return
        actions, self._tools, self._labelled = self._actions, tools, []
        self._toolbar.clear()
        for id_, _, word in (tool.partition(" as ") for tool in tools):
            actions.fill(self._toolbar, [id_])
            if word and isinstance(button := self._toolbar.widgetForAction(actions[id_]), QToolButton):
                actions[id_].setIconText(word)
                self._labelled.append(button)
        self._fit()

    def sizeHint(self) -> QSize:
        """A dock goes by this alone. Headers are equally high, with tools or without."""
        return QSize(self.minimumSizeHint().width(), max(33, self.fontMetrics().height() + 18))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        """Where room is short the icons go, since the words say more."""
        icons = len(self._labelled) * (self._toolbar.iconSize().width() + 4)
        shown = any(button.toolButtonStyle() != _STYLES.ToolButtonTextOnly for button in self._labelled)
        roomy = super().sizeHint().width() + (0 if shown else icons + 12) <= self.width()
        for button in self._labelled:
            button.setToolButtonStyle(_STYLES.ToolButtonTextBesideIcon if roomy else _STYLES.ToolButtonTextOnly)
