"""The training panel: what to learn and the buttons at the left, and pages of charts and settings beside them."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QProgressBar, QTabWidget, QVBoxLayout, QWidget

from simgui.editing.save_snapshot import SaveSnapshot
from simgui.errors import SimguiError
from simgui.gui.forms.editors import capitalised
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.panel import Panel
from simgui.gui.training.commands import choose_task
from simgui.gui.training.controller import TrainingController, edition
from simgui.gui.training.pages import LearningPage, ResultsPage, SettingsPage, TrialPage, row_of
from simgui.gui.training.sample_pages import PicturesPage, SequencesPage, TextPage
from simgui.gui.training.table_page import TablePage
from simgui.gui.widgets import action_button, having, label, set_role
from simgui.model.copies import shallow_copy
from simgui.rules import Task
from simgui.simulation import Simulation
from simgui.training.building import task_kinds
from simgui.training.circuit import Circuit
from simgui.training.data import ExampleData, task_group
from simgui.training.fingerprint import fingerprint
from simgui.training.sample_data import data_of, examples_of
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import Text
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_EXAMPLES = {
    "sequences": ("Sequences", "Sequences"),
    "images": ("Pictures", "Pictures"),
    "text": ("Text", "Text"),
    "table": ("Table of examples", "Table"),
}
"""By kind, its entry in the list and its page."""
_MOST_AT_ONCE = 100_000
_WELCOME = "Choose a task, and a fitting network appears on the canvas. Or choose a kind of data, and bring your own."


class TrainingPanel(Panel):
    title = "Training"
    tools = ("close-training-panel",)

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window.session)
        self._window, self.controller = window, controller
        self._edition: object = None
        self._task: Task | None = None
        self._wanted = self._held = self._summary = self._obstacle = ""
        """`_wanted` is the kind of examples whose page shows, and `_held` the kind that the simulation has."""
        self.source = having(QComboBox(), accessibleName="What to learn", placeholderText="Choose what to learn…")
        self.source.setToolTip("A cognitive task, or examples of your own")
        for word, kind in task_kinds().items():
            self.source.addItem(kind.title(), word)
            self.source.setItemData(self.source.count() - 1, kind.__doc__, Qt.ItemDataRole.ToolTipRole)
        for word, (title, _) in _EXAMPLES.items():
            self.source.addItem(title, word)
        self.source.activated.connect(self._choose)
        self.status, self.summary = label(wrap=True), label(role="muted", wrap=True)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = having(QProgressBar(), accessibleName="Progress", textVisible=False, maximumHeight=6, maximum=1000)
        self._settings = SettingsPage(window, controller)
        self.pages = {
            "Learning": LearningPage(window, controller),
            "Results": ResultsPage(window, controller),
            "Trial": TrialPage(window, controller),
            "Table": TablePage(window, controller),
            "Sequences": SequencesPage(window, controller),
            "Pictures": PicturesPage(window, controller),
            "Text": TextPage(window, controller),
            "Settings": self._settings,
        }
        self.tabs = having(QTabWidget(), documentMode=True, accessibleName="Training pages")
        self.tabs.tabBar().setDrawBase(False)
        for name, page in self.pages.items():
            self.tabs.addTab(page, name)
        self._lay_out()
        self.setFocusProxy(self.source)
        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self.catch_up)
        self._pause = QTimer(self, singleShot=True, interval=300)  # a large network is copied once the edits pause
        self._pause.timeout.connect(self._survey_copy)
        self.tabs.currentChanged.connect(self.refresh)
        controller.changed.connect(self.catch_up)
        window.session.replaced.connect(self._opened)

    def sizeHint(self) -> QSize:
        return QSize(900, 270)

    def refresh(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # a window may be restored in the middle of a long edit
            self.catch_up()

    def turn_to(self, name: str) -> None:
        """From the settings, which show nothing of what they have started."""
        if self._settings is self.tabs.currentWidget() and self._settings.finish_typing():
            self.tabs.setCurrentWidget(self.pages[name])

    @property
    def shows_examples(self) -> bool:
        return bool(self._wanted)

    def show_examples(self) -> None:
        """Turn to those that have just been chosen."""
        self._survey()
        self._want(self._held)

    def catch_up(self) -> None:
        if not self.isVisible():
            return
        controller = self.controller
        if self._edition != (now := edition(self.session.sim.model)):
            self._edition = now
            self._survey()
        self.source.setEnabled(not controller.busy)
        self.bar.setVisible(controller.busy)
        self.bar.setValue(1000 * controller.done[0] // controller.total if controller.busy else 0)
        problem = "" if controller.busy else controller.problem or self._obstacle
        self.status.setText(_sentence(problem) if problem else self._progress())
        set_role(self.status, "warning" if problem else "")
        self.tabs.currentWidget().catch_up()  # type: ignore[attr-defined]
        if controller.busy:
            self.refresh()

    def _progress(self) -> str:
        controller, trainer = self.controller, self.controller.trainer
        if controller.busy:
            count = f"{controller.done[0]:,} of {controller.total:,}"
            if controller.doing == "Training" and trainer and (epochs := trainer.recipe.epochs):
                count = f"epoch {min(controller.done[0] * epochs // controller.total + 1, epochs):,} of {epochs:,}"
            return f"{controller.doing}: {count}" if controller.done[0] else f"{controller.doing}: getting ready…"
        if controller.score:
            return controller.ending + _sentence(str(controller.score))
        if controller.record.score and self._summary and controller.known[0] == self._edition:
            return f"It has changed since it scored {str(controller.record.score).partition(';')[0]}. Press Test."
        return "Press Train, or Test to score it as it stands." if self._summary else _WELCOME

    def _survey(self) -> None:
        sim = self.session.sim
        group = task_group(sim)
        if self._task != (task := group.role if group else None):
            self._task, self._wanted = task, "" if task else self._wanted
        table, samples = sim.model[TRAINING].table, sim.model[TRAINING].samples
        if self._held != (held := samples.kind if samples else "table" if table else ""):
            self._held, self._wanted = held, held if held and not task else self._wanted
        size = len(samples.text) if isinstance(samples, Text) else samples.nbytes // 8 if samples else 0
        if sim.link_count + (table.values.size if table else size) <= _MOST_AT_ONCE:
            self._show_findings(self._edition, _findings(sim))
        else:
            self._summary, self._obstacle = self._summary or "Looking at the network…", ""
            self._pause.start()
        self._show_source()

    def _survey_copy(self) -> None:
        snapshot, asked = SaveSnapshot(shallow_copy(self.session.sim.model)), self._edition

        def failed(error: Exception) -> None:
            if not snapshot.spoilt:  # or else another survey follows
                raise error

        Job(self, lambda: _findings(Simulation(model=snapshot.model())), partial(self._show_findings, asked), failed)

    def _show_findings(self, asked: object, found: tuple[str, str, str]) -> None:
        if asked == self._edition:
            self._summary, self._obstacle, print_ = found
            self.controller.known = asked, print_
            self.summary.setText(self._summary)
            self.refresh()

    def _show_source(self) -> None:
        wanted = self._wanted = self._wanted or ("" if self._task else self._held)  # its page outlasts Clear
        self.source.setCurrentIndex(self.source.findData(wanted or (self._task and self._task.kind)))
        pages = {page: word == wanted for word, (_, page) in _EXAMPLES.items()} | {"Trial": self._task is not None}
        for name, visible in pages.items():
            self.tabs.setTabVisible(self.tabs.indexOf(self.pages[name]), visible)

    def _choose(self, index: int) -> None:
        word = self.source.itemData(index)
        if word not in _EXAMPLES and not (self._task and self._task.kind == word and self._summary):
            with self.session.reporting():
                choose_task(word, self._window)
        self._survey()
        self._want(word if word in _EXAMPLES else "")

    def _want(self, kind: str) -> None:
        self._wanted = kind
        self._show_source()
        self.tabs.setCurrentWidget(self.pages[_EXAMPLES[kind][1] if kind else "Learning"])
        self.catch_up()

    def _opened(self) -> None:
        self._wanted, self._held, self._edition = "", "", None
        self.tabs.setCurrentIndex(0)

    def _lay_out(self) -> None:
        buttons = [action_button(self._window.registry[id_]) for id_ in ("train", "stop-training", "continue-training")]
        buttons[0].setObjectName("primary")
        side = self._side = QWidget()
        self._fit_side()
        self.session.restyled.connect(self._fit_side)
        column = QVBoxLayout(side)
        column.setContentsMargins(10, 8, 4, 6)
        column.addWidget(self.source)
        column.addLayout(row_of(*buttons))
        for widget in (self.bar, self.status, self.summary):
            column.addWidget(widget)
        column.addStretch()
        self._window.registry["design-network"].setIconText("Design…")
        others = ("test-network", "forget-training", "design-network")
        column.addLayout(row_of(*(action_button(self._window.registry[id_]) for id_ in others)))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(side)
        layout.addWidget(self.tabs, 1)

    def _fit_side(self) -> None:
        self._side.setMinimumWidth(round(230 * self.session.magnification))
        self._side.setMaximumWidth(round(250 * self.session.magnification))


def _findings(sim: Simulation) -> tuple[str, str, str]:
    """What the network would learn from, or else why it cannot, and its fingerprint."""
    try:
        data = data_of(circuit := Circuit(sim))
    except SimguiError as error:
        if not sim.model[TRAINING].has_examples:
            return "", str(error) if len(sim.model.neurons) else "", ""
        with suppress(SimguiError):
            examples_of(sim.model[TRAINING])  # so the fault is the network's
            return "", f"{error}. Design builds a new network", ""
        return "", str(error), ""
    biases = sum(tier.layer.size_in(len(tier.ids)) if tier.layer else len(tier.ids) for tier in circuit.tiers[1:])
    size = f"{len(circuit.links) + biases:,} weights and biases lead to {circuit.name(circuit.outputs[0])}."
    if not isinstance(data, ExampleData):
        return f"{type(data.task).__doc__} {size}", "", fingerprint(circuit)
    held = f", {len(data.validating):,} to validate on" if len(data.validating) else ""
    held += f", and {len(data.held_out):,} to test on" if len(data.held_out) else ""
    return f"{counted(len(data.fitting), data.noun)} to learn from{held}. {size}", "", fingerprint(circuit)


def _sentence(text: str) -> str:
    return f"{capitalised(text)}."
