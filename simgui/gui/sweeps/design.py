"""The lists of what a sweep varies and measures. Each change applies at once, as an undoable edit."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from simgui import measures
from simgui.errors import SimguiError
from simgui.experiments.parameters import values_for
from simgui.experiments.values import HELP
from simgui.gui.drawing import theme
from simgui.gui.forms.editors import MIXED, TextField, capitalised
from simgui.gui.shell.session import Session
from simgui.gui.sweeps.choices import choices, selected_choices
from simgui.gui.widgets import having, in_tab_order, label, plain_tip
from simgui.model.sweep import MAX_MEASURES, MAX_PARAMETERS, Parameter

_MOST_OFFERS = 20


class Design(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.vary = _menu_button("Vary…", "Add a parameter of what is selected, or of the world", self._list_parameters)
        self.measure = _menu_button("Measure…", "Add something to measure in each run", self._list_measures)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        self.parameter_rows: list[tuple[TextField, TextField, QToolButton]] = []
        self.measure_rows: list[tuple[Any, QToolButton]] = []
        self._hints = (
            label("Select something, then choose what to vary.", "muted", wrap=True),
            label("With none, it measures what suits the network.", "muted", wrap=True),
        )
        self._grids = QGridLayout(), QGridLayout()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for button, hint, grid in zip((self.vary, self.measure), self._hints, self._grids, strict=True):
            column.addWidget(button, alignment=Qt.AlignmentFlag.AlignLeft)
            column.addWidget(hint)
            column.addLayout(grid)
            grid.setColumnStretch(0, 1)
            grid.setSpacing(3)
        self._grids[0].setColumnStretch(1, 1)
        column.insertWidget(3, self.error)
        column.addStretch()

    @property
    def last_stop(self) -> QWidget:
        return self.measure_rows[-1][-1] if self.measure_rows else self.measure

    def refresh(self) -> None:
        """Rows are kept and reused, so that none is deleted under its own signal."""
        sweep = self._session.sim.model.sweep
        while len(self.parameter_rows) < len(sweep.parameters):
            self._add_parameter_row(len(self.parameter_rows))
        while len(self.measure_rows) < len(sweep.measures):
            self._add_measure_row(len(self.measure_rows))
        for (path, values, _), parameter in zip(self.parameter_rows, sweep.parameters, strict=False):
            path.display(parameter.path)
            if not path.hasFocus():
                path.end(False)  # the end of a long path says most
            path.setToolTip(plain_tip(parameter.path[:500]))
            values.display(parameter.values)
        for (title, _), text in zip(self.measure_rows, sweep.measures, strict=False):
            title.setText(measures.title_of(text))
        lists: Any = (self.parameter_rows, sweep.parameters), (self.measure_rows, sweep.measures)
        for hint, (rows, entries) in zip(self._hints, lists, strict=True):
            hint.setVisible(not entries)
            for place, row in enumerate(rows):
                row[-1].setIcon(theme.icon("close"))
                for widget in row:
                    widget.setVisible(place < len(entries))
        for button, full in (
            (self.vary, len(sweep.parameters) >= MAX_PARAMETERS),
            (self.measure, len(sweep.measures) >= MAX_MEASURES),
        ):
            button.setIcon(theme.icon("plus"))
            button.setEnabled(not full)

    def finish_typing(self) -> bool:
        fields = [field for row in self.parameter_rows for field in row[:2] if not field.isHidden()]
        for field in fields:
            field.finish()
        return not any(field.isModified() for field in fields)

    def _add_parameter_row(self, place: int) -> None:
        path, values = (TextField(partial(self._retype, place, name)) for name in ("path", "values"))
        path.setAccessibleName("What to vary")
        having(values, accessibleName="Its values", toolTip=HELP)
        self.parameter_rows.append(row := (path, values, self._remover("parameters", place)))
        for column, widget in enumerate(row):
            self._grids[0].addWidget(widget, place, column)
        in_tab_order([self.parameter_rows[place - 1][-1] if place else self.vary, *row])

    def _add_measure_row(self, place: int) -> None:
        self.measure_rows.append(row := (having(label(wrap=True), indent=5), self._remover("measures", place)))
        for column, widget in enumerate(row):
            self._grids[1].addWidget(widget, place, column)
        in_tab_order([self.measure_rows[place - 1][-1] if place else self.measure, row[-1]])

    def _remover(self, field: str, place: int) -> QToolButton:
        button = having(QToolButton(), toolTip="Remove", accessibleName="Remove")
        button.clicked.connect(lambda: self._splice(field, place, ()))
        return button

    def _retype(self, place: int, name: str, typed: Callable[[], Any]) -> bool:
        sim = self._session.sim
        try:
            if (text := typed()) is not MIXED and place < len(sim.model.sweep.parameters):
                parameter = sim.model.sweep.parameters[place].replace(**{name: text})
                values_for(sim, parameter.path, parameter.values)
                self._splice("parameters", place, (parameter,))
        except SimguiError as error:
            self.error.setText(capitalised(getattr(error, "reason", str(error))))
            self.error.show()
            return False
        self.error.hide()
        return True

    def _splice(self, field: str, place: int, new: tuple[Any, ...]) -> None:
        sim = self._session.sim
        old = getattr(sim.model.sweep, field)
        for row in self.parameter_rows if not new else ():
            for each in row[:2]:
                each.setModified(False)
        self.error.hide()
        sim.sweep.set(**{field: old[:place] + new + old[place + 1 :]})

    def _list_parameters(self, menu: QMenu) -> None:
        sim, selection = self._session.sim, self._session.selection
        self._offer(menu, selected_choices(sim, selection))
        if menu.isEmpty():
            menu.addAction("Select neurons, links or a group to see theirs").setEnabled(False)
        menu.addSeparator()
        creature = sim.world.creature
        for title, handle, stem in (
            ("World", sim.world, "world"),
            ("Creature", creature, creature.name),
            ("Network", sim.preferences, "preferences"),
            ("Run", sim.settings, ""),
        ):
            menu.addMenu(inner := QMenu(title, menu))
            self._offer(inner, choices(sim, handle, stem))

    def _offer(self, menu: QMenu, offers: Iterable[tuple[str, Parameter]]) -> None:
        present = self._session.sim.model.sweep.parameters
        for title, parameter in offers:
            action = menu.addAction(title, partial(self._add_parameter, parameter))
            action.setEnabled(all(each.path != parameter.path for each in present))

    def _add_parameter(self, parameter: Parameter) -> None:
        """Typing then replaces its values."""
        place = len(self._session.sim.model.sweep.parameters)
        self._splice("parameters", place, (parameter,))
        self.refresh()
        self.parameter_rows[place][1].setFocus()
        self.parameter_rows[place][1].selectAll()

    def _list_measures(self, menu: QMenu) -> None:
        sim = self._session.sim
        present, offered = sim.model.sweep.measures, measures.offered(sim, self._session.selection)
        for kind in measures.Measure.kinds.values():
            for text in [text for text in offered if measures.parse(text)[0] is kind][:_MOST_OFFERS]:
                title = measures.title_of(text).replace("&", "&&")
                action = menu.addAction(title, partial(self._splice, "measures", len(present), (text,)))
                action.setToolTip(kind.__doc__ or "")
                action.setEnabled(text not in present)
            menu.addSeparator()
        menu.addAction("Select something to measure that").setEnabled(False)


def _menu_button(text: str, tip: str, fill: Callable[[QMenu], None]) -> QToolButton:
    button = having(QToolButton(), text=text, toolTip=tip, accessibleName=text.rstrip("…"), objectName="outlined")
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def pop_up() -> None:
        menu = having(QMenu(button), objectName="context-menu", toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill(menu)
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    button.clicked.connect(pop_up)
    return button
