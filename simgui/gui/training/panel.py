"""The training panel: what to learn and the buttons at the left, and pages of charts and settings beside them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QProgressBar, QTabWidget, QVBoxLayout, QWidget

from simgui.editing.save_snapshot import SaveSnapshot
from simgui.errors import SimguiError
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.panel import Panel
from simgui.gui.training.commands import choose_task
from simgui.gui.training.controller import TrainingController, edition
from simgui.gui.training.pages import LearningPage, ResultsPage, SettingsPage, TrialPage, button, row_of
from simgui.gui.training.table_page import TablePage
from simgui.gui.widgets import having, label
from simgui.model.copies import shallow_copy
from simgui.rules import Task
from simgui.simulation import Simulation
from simgui.training.building import task_kinds
from simgui.training.circuit import Circuit
from simgui.training.data import ExampleData, task_group
from simgui.training.fingerprint import fingerprint
from simgui.training.sample_data import data_of
from simgui.wording import counted

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_TABLE = "table"
_MOST_AT_ONCE = 100_000
_WELCOME = "Choose a task, and a fitting network appears on the canvas. Or choose the table, and fill it."


class TrainingPanel(Panel):
    title = "Training"
    tools = ("close-training-panel",)

    def __init__(self, window: Window, controller: TrainingController) -> None:
        super().__init__(window.session)
        self._window, self.controller, self._edition = window, controller, None
        self._task: Task | None = None
        self._wants_table, self._summary, self._obstacle = False, "", ""
        self.source = having(QComboBox(), accessibleName="What to learn", placeholderText="Choose what to learn…")
        self.source.setToolTip("A cognitive task, or a table of your own")
        for word, kind in task_kinds().items():
            self.source.addItem(kind.title(), word)
            self.source.setItemData(self.source.count() - 1, kind.__doc__, Qt.ItemDataRole.ToolTipRole)
        self.source.addItem("Table of examples", _TABLE)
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
        if self.status.objectName() != (role := "warning" if problem else ""):
            self.status.setObjectName(role)
            self.status.style().polish(self.status)
        self.tabs.currentWidget().catch_up()  # type: ignore[attr-defined]
        if controller.busy:
            self.refresh()

    def _progress(self) -> str:
        controller, trainer = self.controller, self.controller.trainer
        if controller.busy:
            count = f"{controller.done[0]:,} of {controller.total:,}"
            return f"{controller.doing}: {count}" if controller.done[0] else f"{controller.doing}: getting ready…"
        stopped = f"Stopped at step {trainer.step:,}. " if trainer and controller.stopped else ""
        if controller.score:
            return stopped + _sentence(str(controller.score))
        if controller.record.score and self._summary and controller.known[0] == self._edition:
            return f"It has changed since it scored {str(controller.record.score).partition(';')[0]}. Press Test."
        return "Press Train, or Test to score it as it stands." if self._summary else _WELCOME

    def _survey(self) -> None:
        sim = self.session.sim
        group = task_group(sim)
        if self._task != (task := group.role if group else None):
            self._task, self._wants_table = task, self._wants_table and task is None
        table = sim.model.training.table
        if sim.link_count + (table.values.size if table else 0) <= _MOST_AT_ONCE:
            self._show_findings(self._edition, _findings(sim))
        else:
            self._summary, self._obstacle = self._summary or "Looking at the network…", ""
            self._pause.start()
        self._show_source()

    def _survey_copy(self) -> None:
        still, asked = SaveSnapshot(shallow_copy(self.session.sim.model)), self._edition

        def failed(error: Exception) -> None:
            if not still.spoilt:  # or else another survey follows
                raise error

        Job(self, lambda: _findings(Simulation(model=still.model())), partial(self._show_findings, asked), failed)

    def _show_findings(self, asked: object, found: tuple[str, str, str]) -> None:
        if asked == self._edition:
            self._summary, self._obstacle, print_ = found
            self.controller.known = asked, print_
            self.summary.setText(self._summary)
            self.refresh()

    def _show_source(self) -> None:
        tabular = self._wants_table or (self._task is None and self.session.sim.model.training.table is not None)
        self._wants_table = tabular  # so that its page outlasts Clear Table
        self.source.setCurrentIndex(self.source.findData(_TABLE if tabular else self._task and self._task.kind))
        for name, visible in (("Trial", self._task is not None), ("Table", tabular)):
            self.tabs.setTabVisible(self.tabs.indexOf(self.pages[name]), visible)

    def _choose(self, index: int) -> None:
        word = self.source.itemData(index)
        self._wants_table = word == _TABLE
        if word != _TABLE and not (self._task and self._task.kind == word and self._summary):
            with self.session.reporting():
                choose_task(word, self._window)
        self._survey()
        self.tabs.setCurrentWidget(self.pages["Table" if self._wants_table else "Learning"])
        self.catch_up()

    def _opened(self) -> None:
        self._wants_table, self._edition = False, None
        self.tabs.setCurrentIndex(0)

    def _lay_out(self) -> None:
        buttons = [button(self._window, id_) for id_ in ("train", "stop-training", "continue-training")]
        buttons[0].setObjectName("primary")
        side = having(QWidget(), minimumWidth=230, maximumWidth=250)
        column = QVBoxLayout(side)
        column.setContentsMargins(10, 8, 4, 6)
        column.addWidget(self.source)
        column.addLayout(row_of(*buttons))
        for widget in (self.bar, self.status, self.summary):
            column.addWidget(widget)
        column.addStretch()
        column.addLayout(row_of(button(self._window, "test-network"), button(self._window, "forget-training")))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(side)
        layout.addWidget(self.tabs, 1)


def _findings(sim: Simulation) -> tuple[str, str, str]:
    """What the network would learn from, or else why it cannot, and its fingerprint."""
    try:
        data = data_of(circuit := Circuit(sim))
    except SimguiError as error:
        return "", str(error) if len(sim.model.neurons) or sim.model.training.table else "", ""
    biases = sum(tier.layer.size_in(len(tier.ids)) if tier.layer else len(tier.ids) for tier in circuit.tiers[1:])
    size = f"{len(circuit.links) + biases:,} weights and biases lead to {circuit.name(circuit.outputs[0])}."
    if not isinstance(data, ExampleData):
        return f"{type(data.task).__doc__} {size}", "", fingerprint(circuit)
    held = f", and {len(data.held_out):,} to test on" if len(data.held_out) else ""
    return f"{counted(len(data.learning), data.noun)} to learn from{held}. {size}", "", fingerprint(circuit)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
