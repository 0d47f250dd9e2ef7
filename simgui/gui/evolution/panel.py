"""The evolution panel: what varies, what counts, and the fitness of each generation."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent

from simgui.gui.evolution.design import Design
from simgui.gui.plots.view import ChartView
from simgui.gui.sweeps.frame import ExperimentPanel
from simgui.gui.widgets import in_tab_order
from simgui.simulation.charts import Chart, Dots

if TYPE_CHECKING:
    from simgui.gui.evolution.controller import EvolutionController
    from simgui.gui.shell.window import Window

_BUTTONS = {"evolve": "evolve", "stop": "stop-evolving", "continue": "continue-evolving", "play best": "play-champion"}
_HINT = "Press Evolve, and the fitness of each generation appears here."
_NOTCHES = 1000


class EvolutionPanel(ExperimentPanel[Design]):
    title = "Evolution"
    tools = ("show-ghosts", "close-evolution-panel")

    def __init__(self, window: Window, controller: EvolutionController) -> None:
        view = ChartView(window.session)
        super().__init__(Design(window.session), {word: window.registry[id_] for word, id_ in _BUTTONS.items()}, view)
        self.view, self._controller = view, controller
        self._drawn: object = None
        self.bar.setRange(0, _NOTCHES)
        controller.changed.connect(self.catch_up)
        view.figure.clicked.connect(lambda x, _: controller.play(round(x) - 1))
        view.row_chosen.connect(controller.play)

    def refresh(self) -> None:
        super().refresh()
        own = [self.design.vary, *(each for row in self.design.parameter_rows for each in row)]
        in_tab_order([*own, self.design.measure, self.design.fitness, *self.form.tab_stops, *self.buttons.values()])

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._controller.ghosts.refresh()

    def catch_up(self) -> None:
        controller, evolution = self._controller, self._controller.evolution
        if self._drawn != (state := (evolution, controller.generations, controller.shown, controller.busy)):
            self._drawn = state
            self.view.show_chart(self._chart())
        self.bar.setValue(round((controller.progress.share or 0) * _NOTCHES))
        self.bar.setVisible(controller.busy)
        self.buttons["stop"].setVisible(controller.busy)
        self.buttons["continue"].setVisible(not controller.busy)
        cautions = (
            ". ".join(text.removesuffix(".") for text in evolution.cautions)
            if evolution and not controller.busy
            else ""
        )
        self.say(self._progress(), controller.problem or (cautions and f"{evolution} {cautions}"))
        controller.ghosts.refresh()
        if controller.busy:
            self.soon.start()

    def _chart(self) -> Chart:
        controller, evolution, shown = self._controller, self._controller.evolution, self._controller.shown
        if not (evolution and evolution.generations):
            return Chart(hint="Breeding the first generation…" if controller.busy else _HINT)
        chart = replace(evolution.chart(), caption="Click a generation to play its champion.")
        if shown is None:
            return chart
        mark = Dots([shown + 1], [evolution.best[shown]], "Shown", colour=3)
        return replace(chart, series=[*chart.series, mark])

    def _progress(self) -> str:
        controller, evolution = self._controller, self._controller.evolution
        if not (evolution and evolution.generations):
            return "Getting ready…" if controller.busy else ""
        if controller.scoring:
            return "Scoring the best on fresh starts…"
        now, then = self.design.settings.spec, evolution.settings
        same = now.replace(fitness=now.fitness or then.fitness, goal=then.goal, evaluations=then.evaluations) == then
        return repr(evolution) + (
            "" if same else " The settings have changed: Evolve uses them, and Continue does not."
        )
