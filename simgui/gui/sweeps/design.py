"""The lists of what a sweep varies and measures. Each change applies at once, as an undoable edit."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QMenu, QToolButton, QWidget

from simgui import measures
from simgui.editing.handles import Settings
from simgui.experiments.parameters import values_for
from simgui.experiments.plans import MAX_MEASURES, MAX_PARAMETERS, Parameter
from simgui.experiments.values import HELP
from simgui.gui.shell.session import Session
from simgui.gui.sweeps.vary import VaryList, list_measures, menu_button, show_rows
from simgui.gui.widgets import having, in_tab_order, label


class Design(VaryList):
    most, hint, values_help = MAX_PARAMETERS, "Select something, then choose what to vary.", HELP

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure = menu_button("Measure…", "Add something to measure in each run", self._list_measures)
        self.measure_rows: list[tuple[QLabel, QToolButton]] = []
        self._no_measures = label("With none, it measures what suits the network.", "muted", wrap=True)
        self._measures = QGridLayout()
        self._measures.setColumnStretch(0, 1)
        self._measures.setSpacing(3)
        self.column.addWidget(self.measure, alignment=Qt.AlignmentFlag.AlignLeft)
        self.column.addWidget(self._no_measures)
        self.column.addLayout(self._measures)
        self.column.addStretch()

    @property
    def settings(self) -> Settings:
        return self.session.sim.sweep

    @property
    def last_stop(self) -> QWidget:
        return self.measure_rows[-1][-1] if self.measure_rows else self.measure

    def check(self, parameter: Parameter) -> None:
        values_for(self.session.sim, parameter.path, parameter.values)

    def refresh(self) -> None:
        super().refresh()
        texts = self.settings.measures
        while len(self.measure_rows) < len(texts):
            self._add_measure_row(len(self.measure_rows))
        for (title, _), text in zip(self.measure_rows, texts, strict=False):
            title.setText(measures.title_of(text))
        show_rows(self.measure, self._no_measures, self.measure_rows, len(texts), MAX_MEASURES)

    def _add_measure_row(self, place: int) -> None:
        self.measure_rows.append(row := (having(label(wrap=True), indent=5), self.remover("measures", place)))
        for column, widget in enumerate(row):
            self._measures.addWidget(widget, place, column)
        in_tab_order([self.measure_rows[place - 1][-1] if place else self.measure, row[-1]])

    def _list_measures(self, menu: QMenu) -> None:
        present = self.settings.measures
        list_measures(self.session, menu, lambda text: self.splice("measures", len(present), (text,)), present)
