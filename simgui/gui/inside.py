"""Puts examples and fixed points into the gauge, and lets plots follow a training run."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from simgui import inside
from simgui.editing.neurons import Neurons
from simgui.gui.shell.actions import Action
from simgui.gui.shell.waiting import long_edit
from simgui.model.columns import Floats
from simgui.training.circuit import Circuit
from simgui.wording import counted
lazy from simgui.inside.plots import DecisionRegions  # or its kinds would come first in the Plot menu

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MENU = "Gauge/Look Inside"
_FRAME_MS = 60


class TrainingFollower(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._controller = window, window.features["training"].controller
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._refresh)
        self._controller.changed.connect(self._follow)

    def _follow(self) -> None:
        trainer = self._controller.trainer if self._controller.doing == "Training" else None
        inside.follow(self._window.sim, trainer)
        if trainer:
            self._timer.start()
            for plot, dock in self._window.features["plots"].docks.items():
                if isinstance(plot.spec, DecisionRegions):  # it may be a tab behind the Train button
                    dock.raise_()
        else:
            self._timer.stop()
        self._refresh()

    def _refresh(self) -> None:
        if self._window.updatesEnabled():  # or else a long edit has the simulation to itself
            for dock in self._window.features["plots"].docks.values():
                dock.view.refresh()


def _gauge_examples(window: Window) -> None:
    sim, selected = window.sim, [each for each in window.session.selection if each.table_name in ("neurons", "groups")]
    layer = Neurons.of(sim, selected) if selected else None
    long_edit(window, sim, "Gauge examples", lambda: inside.gauge_examples(sim, layer))
    window.reveal(window.gauge)


def _find_fixed_points(window: Window, inputs: Floats | None = None) -> None:
    sim = window.sim
    points = long_edit(window, sim, "Find fixed points", lambda: inside.gauge_fixed_points(sim, inputs=inputs))
    window.reveal(window.gauge)
    stable = sum(point.stable for point in points)
    news = f"Found {counted(len(points), 'fixed point')}, {stable:,} of them stable."
    window.session.say(news if points else "Found no fixed point: under this input the state keeps moving.")


def _find_for_present_input(window: Window) -> None:
    _find_fixed_points(window, inputs=Neurons(window.sim, Circuit(window.sim).inputs).activation)


def actions() -> list[Action]:
    return [
        Action(
            "gauge-examples",
            "Gauge the Examples",
            _gauge_examples,
            f"|{_MENU}",
            "image-text",
            tip="A dot for the state of the selected or the last hidden layer after each word, picture, row or step.",
        ),
        Action(
            "find-fixed-points",
            "Find Fixed Points",
            _find_fixed_points,
            _MENU,
            "target",
            tip="Mark the states in which a recurrent network can stand still while it waits, and their stability.",
        ),
        Action(
            "find-present-fixed-points",
            "Find Fixed Points for the Present Input",
            _find_for_present_input,
            _MENU,
            tip="The same, with the inputs held as they are now.",
        ),
    ]
