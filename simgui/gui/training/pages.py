"""The training panel's pages of charts and settings. Only the one in front catches up."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QScrollArea, QToolButton, QVBoxLayout, QWidget

from simgui.editing.handles import Settings, SpecHandle
from simgui.errors import SimguiError
from simgui.experiments.tables import cell_text
from simgui.gui.forms import Form
from simgui.gui.plots.view import ChartView
from simgui.gui.shell.jobs import Job
from simgui.gui.training.controller import TrainingController, edition, later_copy
from simgui.gui.widgets import action_button, having, label, tool_button
from simgui.model.columns import Column, Floats
from simgui.simulation import Simulation
from simgui.simulation.charts import Chart
from simgui.training import charts
from simgui.training.circuit import Circuit
from simgui.training.data import moment, task_group
from simgui.training.network import Network
from simgui.training.recipes import choose_recipe
from simgui.training.sample_data import data_of
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import REFERENCE, Recipe

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_RECIPES = {"Usual recipe": None, "Reference recipe (2,000 × 16 × 100)": REFERENCE}


def row_of(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    row.addStretch()
    return row


class Page(QWidget):
    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__()
        self.session, self.controller = window.session, controller
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 2, 4, 2)
        self.column.setSpacing(2)
        self._shown: object = None

    def catch_up(self) -> None:
        raise NotImplementedError

    def catch_up_if_shown(self) -> None:
        if self.isVisible():
            self.catch_up()

    def is_new(self, *facts: object) -> bool:
        new, self._shown = facts != self._shown, facts
        return new

    def add_button(self, text: str, tip: str, run: Callable[[], object]) -> QToolButton:
        def clicked() -> None:
            with self.session.reporting():
                run()

        return tool_button(text, tip, clicked)


class _ChartPage(Page):
    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self.views: list[ChartView] = []

    def show_charts(self, *pair: Chart) -> None:
        if not self.views:
            self.views, row = [ChartView(self.session) for _ in pair], QHBoxLayout()
            for view in self.views:
                row.addWidget(view, 1)
            self.column.addLayout(row, 1)
        for view, chart in zip(self.views, pair, strict=True):
            view.show_chart(chart)


class LearningPage(_ChartPage):
    def catch_up(self) -> None:
        (points, earlier), score = self.controller.curves, self.controller.score
        if self.is_new(
            self.controller.record, self.controller.trainer, points[-1][0] if len(points) else 0, score, len(earlier)
        ):
            ideal, checks = score.ideal if score else None, self.controller.checks
            self.show_charts(
                charts.loss_chart(points, earlier, checks), charts.accuracy_chart(points, earlier, ideal, checks)
            )


class ResultsPage(_ChartPage):
    def catch_up(self) -> None:
        if self.is_new(score := self.controller.score):
            self.show_charts(charts.response_chart(score), charts.confusion_chart(score))


class TrialPage(_ChartPage):
    """The trial that is on the canvas, with the network's answer to the whole of it."""

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self.caption = label(role="muted")
        having(self.caption, minimumWidth=1, indent=10)
        timing = self.add_button("Timing and Noise…", "Show the task's settings in the inspector", self._inspect)
        row = row_of(action_button(window.registry["play-trial"]), timing)
        row.insertWidget(2, self.caption, 1)
        self.column.addLayout(row)
        self._network: tuple[object, Network | None] = None, None
        self._answer: tuple[object, Column | None] = None, None
        self._asking = False

    def catch_up(self) -> None:
        sim = self.session.sim
        if (group := task_group(sim)) is None:
            return
        now, version = moment(sim), edition(sim.model)
        if self._answer[0] != (question := (version, now.number)):
            self._ask(question, now.trial.inputs)
        outputs = self._answer[1] if self._answer[0] == question else None
        # While the answer is on its way, the last picture stays, so that playing does not flicker.
        if (self._answer[0] == question or not self.views) and self.is_new(question, now.done, outputs is None):
            facts = ", ".join(f"{name} {cell_text(value)}" for name, value in now.condition.items())
            self.caption.setText(f"Trial {now.number:,}: {facts}. The correct answer is “{now.answer}”.")
            self.show_charts(*charts.trial_charts(group.role, now, outputs))

    def _inspect(self) -> None:
        if group := task_group(self.session.sim):
            self.session.select(group)

    def _ask(self, question: tuple[object, int], inputs: Floats) -> None:
        if self._asking:
            return
        version, known = self._network
        copy = None if version == question[0] else later_copy(self.session.sim)

        def answer() -> tuple[Network | None, Column | None]:
            network = _task_network(copy()) if copy else known
            return network, network.forward(inputs)[:, 0].copy() if network else None

        def answered(found: tuple[Network | None, Column | None]) -> None:
            self._network, self._answer, self._asking = (question[0], found[0]), (question, found[1]), False
            self.catch_up_if_shown()

        self._asking = True
        Job(self, answer, answered)


def _task_network(sim: Simulation) -> Network | None:
    with suppress(SimguiError):
        if data_of(circuit := Circuit(sim)).task:
            return Network(circuit)
    return None


class _RecipeInUse(SpecHandle):
    """Reads the usual recipe until something is changed, and then keeps one of its own."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim

    @property
    def spec(self) -> Recipe:
        group = task_group(self.sim)
        return choose_recipe(None, self.sim.model, group.role if group else None)

    def unused(self) -> set[str]:
        return self.spec.unused() | ({"epochs"} if task_group(self.sim) else {"emphasis", "sequence"})

    def set(self, **changes: Any) -> None:
        if (recipe := self.spec.replace(**changes)) != self.spec:
            self.sim.training.recipe = recipe


class _Ends(Settings):
    def unused(self) -> set[str]:
        return {"recipe", "targets"} | (set() if self.spec.has_examples else {"held_out", "validation", "autoencoder"})


class SettingsPage(Page):
    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window, controller)
        self._sim = sim = self.session.sim
        self.recipe, self.ends = Form(_RecipeInUse(sim)), Form(_Ends(sim, "training"), unfolded=True)
        self.presets = having(QComboBox(), accessibleName="Recipe", placeholderText="Your own recipe")
        self.presets.setToolTip(
            "The usual recipe suits the task or the examples. The reference one is what tutorials do"
        )
        self.presets.addItems(list(_RECIPES))
        self.presets.activated.connect(lambda index: self._sim.training.set(recipe=list(_RECIPES.values())[index]))
        content, scroll = QWidget(), QScrollArea(widgetResizable=True)
        row = QHBoxLayout(content)
        row.setSpacing(24)
        for widgets in ((self.presets, self.recipe), (label("What is trained", "heading"), self.ends)):
            column = QVBoxLayout()
            for widget in widgets:
                column.addWidget(widget)
            column.addStretch()
            row.addLayout(column, 1)
        scroll.setWidget(content)
        self.column.addWidget(scroll)

    def finish_typing(self) -> bool:
        return self.recipe.finish_typing() and self.ends.finish_typing()

    def catch_up(self) -> None:
        if (sim := self.session.sim) is not self._sim:
            self._sim = sim
            self.recipe.show_handle(_RecipeInUse(sim))
            self.ends.show_handle(_Ends(sim, "training"))
        self.recipe.refresh()
        self.ends.refresh()
        known, recipe = list(_RECIPES.values()), sim.model[TRAINING].recipe
        self.presets.setCurrentIndex(known.index(recipe) if recipe in known else -1)
