"""The list of what varies, and the menus of parameters and measures. Sweeps and evolution share them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from simgui import measures
from simgui.editing.handles import Settings
from simgui.errors import SimguiError
from simgui.experiments.plans import Parameter
from simgui.gui.drawing import theme
from simgui.gui.forms.editors import MIXED, TextField, capitalised, finish_all
from simgui.gui.shell.session import Session
from simgui.gui.sweeps.choices import Offer, general_choices, selected_choices
from simgui.gui.widgets import context_menu, having, in_tab_order, label, plain_tip, tool_button
from simgui.plots.kinds import name_of

_MOST_OFFERS = 20
_HALF_LINE = 118
"""The pixels of text that fit into half a line."""


class VaryList(QWidget):
    """Edits the `parameters` of some `settings`. Each change applies at once. Subclasses add rows to `column`."""

    most: ClassVar[int]
    hint: ClassVar[str]
    values_help: ClassVar[str]
    no_values: ClassVar[str] = ""
    """What an empty field of values says."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.vary = menu_button("Vary…", "Add a parameter of what is selected, or of the world", self._list_parameters)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        self.parameter_rows: list[tuple[TextField, TextField, QToolButton]] = []
        self._hint, self._grid = label(self.hint, "muted", wrap=True), QGridLayout()
        self._grid.setSpacing(3)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(4)
        self.column.addWidget(self.vary, alignment=Qt.AlignmentFlag.AlignLeft)
        self.column.addWidget(self._hint)
        self.column.addLayout(self._grid)
        self.column.addWidget(self.error)

    @property
    def settings(self) -> Settings:
        raise NotImplementedError

    def check(self, parameter: Parameter) -> None:
        """Raises `SimguiError` if it cannot be varied so."""
        raise NotImplementedError

    def suited(self, parameter: Parameter) -> Parameter | None:
        """What the menu offers in place of a sweep's usual values, or None to leave it out."""
        return parameter

    def refresh(self) -> None:
        """Rows are kept and reused, so that none is deleted under its own signal."""
        parameters = self.settings.parameters
        while len(self.parameter_rows) < len(parameters):
            self._add_row(len(self.parameter_rows))
        for place, parameter in enumerate(parameters):
            path, values, _ = self.parameter_rows[place]
            self._lay_out_row(place, parameter)
            path.display(parameter.path)
            if not path.hasFocus():
                path.end(False)  # the end of a long path says most
            path.setToolTip(plain_tip(parameter.path[:500]))
            values.display(parameter.values)
        show_rows(self.vary, self._hint, self.parameter_rows, len(parameters), self.most)

    def finish_typing(self) -> bool:
        return finish_all([field for field in self.findChildren(TextField) if not field.isHidden()])

    def remover(self, field: str, place: int) -> QToolButton:
        return tool_button("", "Remove", lambda: self.splice(field, place, ()), "")

    def splice(self, field: str, place: int, new: tuple[object, ...]) -> None:
        """Replace one entry of a list among the settings."""
        old = self.settings.get(field)
        for row in self.parameter_rows if not new else ():
            for each in row[:2]:
                each.setModified(False)
        self.error.hide()
        self.settings.set(**{field: old[:place] + new + old[place + 1 :]})

    def _add_row(self, place: int) -> None:
        path, values = (TextField(partial(self._retype, place, name)) for name in ("path", "values"))
        path.setAccessibleName("What to vary")
        having(values, accessibleName="Its values", toolTip=self.values_help).blank = self.no_values
        self.parameter_rows.append(row := (path, values, self.remover("parameters", place)))
        self._lay_out_row(place, self.settings.parameters[place])
        in_tab_order([self.parameter_rows[place - 1][-1] if place else self.vary, *row])

    def _lay_out_row(self, place: int, parameter: Parameter) -> None:
        """Texts that would be cut short side by side get a line each."""
        path, values, remover = self.parameter_rows[place]
        stacked = max(map(path.fontMetrics().horizontalAdvance, (parameter.path, parameter.values))) > _HALF_LINE
        self._grid.addWidget(path, 2 * place, 0, 1, 1 + stacked)
        self._grid.addWidget(values, 2 * place + stacked, 1 - stacked, 1, 1 + stacked)
        self._grid.addWidget(remover, 2 * place, 2)

    def _retype(self, place: int, name: str, typed: Callable[[], str]) -> bool:
        try:
            if (text := typed()) is not MIXED and place < len(self.settings.parameters):
                self.check(parameter := self.settings.parameters[place].replace(**{name: text}))
                self.splice("parameters", place, (parameter,))
        except SimguiError as error:
            self.error.setText(capitalised(getattr(error, "reason", str(error))))
            self.error.show()
            return False
        self.error.hide()
        return True

    def _list_parameters(self, menu: QMenu) -> None:
        """With several kinds of thing selected, each has a menu of its own, since they share such words as Lesioned."""
        sim = self.session.sim
        found = [(things, list(selected_choices(sim, [things]))) for things in self.session.selection]
        found = [(things, offers) for things, offers in found if offers]
        for things, offers in found:
            self._offer(menu if len(found) == 1 else submenu(menu, capitalised(name_of(things))), offers)
        if menu.isEmpty():
            menu.addAction("Select neurons, links or a group to see theirs").setEnabled(False)
        menu.addSeparator()
        for title, general in general_choices(sim):
            self._offer(inner := submenu(menu, title), general)
            inner.menuAction().setVisible(not inner.isEmpty())

    def _offer(self, menu: QMenu, offers: Iterable[Offer]) -> None:
        present = {each.path for each in self.settings.parameters}
        for title, usual in offers:
            if parameter := self.suited(usual):
                menu.addAction(title, partial(self._add, parameter)).setEnabled(parameter.path not in present)

    def _add(self, parameter: Parameter) -> None:
        """Typing then replaces its values."""
        place = len(self.settings.parameters)
        self.splice("parameters", place, (parameter,))
        self.refresh()
        self.parameter_rows[place][1].setFocus()
        self.parameter_rows[place][1].selectAll()


def show_rows(
    adder: QToolButton, hint: QWidget, rows: Sequence[tuple[*tuple[QWidget, ...], QToolButton]], count: int, most: int
) -> None:
    """The first `count` of them, or the hint if there are none."""
    hint.setVisible(not count)
    for place, row in enumerate(rows):
        row[-1].setIcon(theme.icon("close"))
        for widget in row:
            widget.setVisible(place < count)
    adder.setIcon(theme.icon("plus"))
    adder.setEnabled(count < most)


def list_measures(session: Session, menu: QMenu, choose: Callable[[str], None], present: Iterable[str] = ()) -> None:
    offered = measures.offered(session.sim, session.selection)
    for kind in measures.Measure.kinds.values():
        for text in [text for text in offered if measures.parse(text)[0] is kind][:_MOST_OFFERS]:
            action = menu.addAction(measures.title_of(text).replace("&", "&&"), partial(choose, text))
            action.setToolTip(kind.__doc__ or "")
            action.setEnabled(text not in present)
        menu.addSeparator()
    menu.addAction("Select something to measure that").setEnabled(False)


def submenu(menu: QMenu, title: str) -> QMenu:
    menu.addMenu(inner := QMenu(title.replace("&", "&&"), menu))
    return inner


def menu_button(text: str, tip: str, fill: Callable[[QMenu], None]) -> QToolButton:
    def pop_up() -> None:
        fill(menu := context_menu(button))
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    button = tool_button(text, tip, pop_up)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
