"""The bar that runs the simulation: play, step, reset, speed, time and the interaction mode."""

import bisect
import math

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QToolBar, QToolButton, QWidget

from simgui.editing.clock import counts_seconds
from simgui.gui.commands.run import MODES
from simgui.gui.drawing import theme
from simgui.gui.shell.actions import Actions
from simgui.gui.shell.player import Player
from simgui.gui.shell.session import Session
from simgui.gui.widgets import having, label

_FILE_TOOLS = "open", "save", "palette"
SPEEDS = (0.5, 1, 2, 5, 10, 20, 30, 60, 100, 200, 500, 1000, 2000, 5000, 10_000, 100_000, math.inf)


class Transport(QToolBar):
    def __init__(self, session: Session, player: Player, actions: Actions) -> None:
        super().__init__("Transport", movable=False, iconSize=QSize(20, 20))
        self.setObjectName("transport")
        # A toolbar reads its margins only when its style changes, so the application's sheet would come too early.
        self.setStyleSheet("QToolBar { padding: 4px 8px 0 8px; spacing: 3px; }")
        self._session, self._player, self._actions = session, player, actions
        self.toggleViewAction().setVisible(False)

        self.play = self._button("play", "primary")
        self.play.setMinimumWidth(84)
        actions["play"].changed.connect(self._colour_play)
        for id_ in ("step", "reset"):
            self._button(id_)
        self.addSeparator()
        self.addWidget(label(" Speed ", "muted"))
        self.speed = having(
            QSlider(Qt.Orientation.Horizontal), maximum=len(SPEEDS) - 1, pageStep=1, accessibleName="Speed"
        )
        self.speed.setFixedWidth(110)
        self.speed.setToolTip("From slow motion to flat out")
        self.speed.valueChanged.connect(self._set_speed)
        self.addWidget(self.speed)
        self._speed_text = label()
        self._speed_text.setMinimumWidth(90)
        self.addWidget(self._speed_text)
        self.addSeparator()
        self.addWidget(label(" Network"))
        self.mode = self._button("next-mode")
        self.mode.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.addWidget(label("World "))
        self.addSeparator()
        self.clock = label(role="muted")
        self.clock.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.clock.setMinimumWidth(40)
        self.addWidget(self.clock)
        actions.fill(self, ("undo", "redo", "|", *_FILE_TOOLS))

        session.restyled.connect(self._make_room_for_clock)
        for signal in (session.changed, session.restyled, player.toggled):
            signal.connect(self._refresh)
        session.advanced.connect(self._show_time)
        self._refresh()

    def _button(self, id_: str, role: str = "") -> QToolButton:
        self.addAction(self._actions[id_])
        button: QWidget = self.widgetForAction(self._actions[id_])
        assert isinstance(button, QToolButton)
        button.setObjectName(role)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def _make_room_for_clock(self) -> None:
        """In a presentation, the tools at the end give way to the larger text."""
        tools = [self._actions[id_] for id_ in _FILE_TOOLS]
        for tool in tools:
            self.removeAction(tool)
        if self._session.magnification == 1:
            self.addActions(tools)

    def _colour_play(self) -> None:
        """The button's icon lies on the accent colour, and the menu's does not."""
        self.play.setIcon(theme.icon("stop" if self._player.running else "play", theme.colours().surface))

    def _set_speed(self, notch: int) -> None:
        with self._session.sim.edit("Change speed", self):
            self._session.sim.speed = SPEEDS[notch]

    def _refresh(self) -> None:
        sim, running, play = self._session.sim, self._player.running, self._actions["play"]
        play.setChecked(running)
        play.setText("Stop" if running else "Play")
        play.setIcon(theme.icon("stop" if running else "play"))
        title, icon, meaning = MODES[sim.mode]
        self._actions["next-mode"].setIcon(theme.icon(icon, theme.colours().accent))
        self._actions["next-mode"].setToolTip(f"Interaction: {title}\n{meaning}\nClick for the next mode (M)")
        with QSignalBlocker(self.speed):
            self.speed.setValue(bisect.bisect_left(SPEEDS, sim.speed))
        self._speed_text.setText(" flat out" if math.isinf(sim.speed) else f" {sim.speed:,g} steps/s")
        self._show_time()

    def _show_time(self) -> None:
        sim, player = self._session.sim, self._player
        parts = [f" Step {sim.steps:,}", *[f"{sim.time:,.3f} s"] * counts_seconds(sim.model)]
        if player.preparing:
            parts.append("preparing the engine…")
        elif player.running and math.isfinite(player.remaining):
            parts.append(f"{player.remaining:,} to go")
        elif player.running and sim.speed > 100:
            parts.append(f"{float(f'{player.rate:.2g}'):,.0f} steps/s")
        self.clock.setText("  ·  ".join(parts))
