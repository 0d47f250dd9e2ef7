"""Opens the training panel when it is first wanted, and plays single trials."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QSizePolicy, QToolButton

from simgui.gui.shell.lazy_dock import LazyDock
from simgui.gui.training.controller import TrainingController
from simgui.gui.widgets import having
from simgui.training.data import moment, task_group
from simgui.training_data.parts import TRAINING
lazy from simgui.gui.training.panel import TrainingPanel

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class TrainingFeature(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.controller = TrainingController(window.session, window)
        self.dock = LazyDock(window, lambda: TrainingPanel(window, self.controller))
        self._pace = QTimer(self)
        self._pace.timeout.connect(self._step)
        self.controller.changed.connect(window.registry.refresh)
        # The panel's own button may be behind a plot's tab.
        self.stop_button = having(QToolButton(), text="Stop Training", objectName="primary")
        self.stop_button.setStyleSheet("padding: 0 8px; border: none")
        self.stop_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)  # the bar stays as low
        self.stop_button.clicked.connect(self.controller.stop)
        window.statusBar().insertPermanentWidget(1, self.stop_button)
        self.stop_button.hide()
        self.controller.changed.connect(self._offer_stop)
        window.session.replaced.connect(self._opened)
        window.canvas.drawn.connect(self._answer)
        window.canvas.pressed.connect(lambda id_: window.registry[id_].trigger())
        window.player.toggled.connect(self._pace.stop)
        window.files.risks.append(lambda: "Training is still running." if self.controller.doing == "Training" else "")
        window.session.closing.connect(self.controller.stop)
        QTimer.singleShot(0, self, self._opened)

    @property
    def panel(self) -> TrainingPanel | None:
        return self.dock.panel

    def present(self, *, fit: bool = True) -> None:
        """Show the panel, and perhaps the whole network."""
        self.dock.show()
        if fit:
            self._window.docking.make_room()
            self._window.registry["zoom-fit"].trigger()

    def play_trial(self) -> None:
        """Run at the usual speed to the end of this trial or, from there, through the next."""
        sim = self._window.sim
        self._window.player.stop()
        ahead = moment(sim, sim.steps + 1)
        self._last_step = sim.steps + 1 + int(ahead.trial.lengths[0]) - ahead.done
        self._pace.start(round(1000 / max(sim.speed, 0.1)))

    @property
    def playing(self) -> bool:
        return self._pace.isActive()

    def _offer_stop(self) -> None:
        self.stop_button.setVisible(self.controller.doing == "Training")

    def _answer(self) -> None:
        if not self._window.player.running:
            self._window.player.step()

    def _opened(self) -> None:
        sim = self._window.sim
        self._pace.stop()
        self._offer_stop()
        self.dock.hide()
        # Another program's file carries its table along, but mostly comes trained.
        if not sim.files.imported and (task_group(sim) is not None or sim.model[TRAINING].has_examples):
            self.dock.show()

    def _step(self) -> None:
        session = self._window.session
        if self._window.player.ready():
            expected = session.sim.steps + 1
            with session.reporting():
                session.sim.step()
            if session.sim.steps != expected or expected >= self._last_step:
                self._pace.stop()
            session.advanced.emit()
