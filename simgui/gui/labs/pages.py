"""The pages of the lab editor: one for the lab as a whole, and one for a step with its checks."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QMenu, QToolButton, QVBoxLayout, QWidget

from simgui import measures
from simgui.editing import paths
from simgui.editing.groups import Groups
from simgui.editing.handles import SpecHandle, names_of
from simgui.editing.neurons import Neurons
from simgui.errors import SimguiError
from simgui.gui.drawing import theme
from simgui.gui.forms.editors import LongText, Options, TableField
from simgui.gui.forms.form import Form
from simgui.gui.labs import pointers
from simgui.gui.shell.notes import insert_picture
from simgui.gui.sweeps.choices import selected_choices
from simgui.gui.sweeps.vary import menu_button
from simgui.gui.widgets import having, label, tool_button
from simgui.labs.conditions import MAX_ROWS, Condition, Count, Measured, TruthTable
from simgui.labs.lab import LAB, MAX_CONDITIONS, Step, set_lab
from simgui.labs.questions import MultipleChoice

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MOST_OFFERS = 8
Route = tuple[str | int, ...]


class Part(SpecHandle):
    """A declaration somewhere in the lab, as in ("steps", 2, "checks", 0). Setting it edits the lab."""

    def __init__(self, window: Window, *route: str | int) -> None:
        self.sim, self._route = window.sim, route

    @property
    def spec(self) -> Any:
        found: Any = self.sim.model[LAB]
        for turn in self._route:
            found = found[turn] if isinstance(turn, int) else getattr(found, turn)
        return found

    def set(self, **changes: Any) -> None:
        set_lab(self.sim, _replaced(self.sim.model[LAB], self._route, self.spec.replace(**changes)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and other._route == self._route

    def __hash__(self) -> int:
        return hash(self._route)


def _replaced(whole: Any, route: Route, part: Any) -> Any:
    if not route:
        return part
    if isinstance(turn := route[0], int):
        return (*whole[:turn], _replaced(whole[turn], route[1:], part), *whole[turn + 1 :])
    return whole.replace(**{turn: _replaced(getattr(whole, turn), route[1:], part)})


def _row(*widgets: QWidget, stretched: QWidget | None = None) -> QWidget:
    row = QHBoxLayout(holder := QWidget())
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget, int(widget is stretched))
    if stretched is None:
        row.addStretch()
    return holder


def _stack(holder: QWidget, *widgets: QWidget) -> QVBoxLayout:
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        column.addWidget(widget)
    return column


def _picture_button(window: Window, field: Callable[[], Any]) -> QToolButton:
    def insert() -> None:
        insert_picture(window, field(), field().finish)

    return tool_button("Insert Picture…", "Embed a PNG or JPEG in the text", insert)


class GeneralPage(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.form, self.locks = Form(Part(window)), Form(Part(window, "locks"))
        self.introduction = having(LongText(self._introduce), accessibleName="Introduction")
        self.introduction.setFixedHeight(130)
        self.picture = _picture_button(window, lambda: self.introduction)
        self.locked = having(QListWidget(), accessibleName="Locked things", maximumHeight=110)
        self.locked.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.lock = tool_button("Lock Selection", "Lock what is selected in the network or the world", self._lock)
        self.unlock = tool_button("Unlock", "Unlock what is chosen in this list", self._unlock)
        self.locked.itemSelectionChanged.connect(lambda: self.unlock.setEnabled(bool(self.locked.selectedItems())))
        advice = "Students can still activate a locked neuron, and link to it. Locks rest while this window is open."
        _stack(
            self,
            self.form,
            label("Introduction, in Markdown, with formulas between $ signs", wrap=True),
            self.introduction,
            _row(self.picture),
            label("Locks", "heading"),
            self.locks,
            self.locked,
            _row(self.lock, self.unlock),
            label(advice, "muted", wrap=True),
        )

    def refresh(self) -> None:
        self.form.refresh()
        self.locks.refresh()
        self.introduction.display(self._window.sim.markdown)
        if (things := list(self._things)) != [self.locked.item(row).text() for row in range(self.locked.count())]:
            self.locked.clear()
            self.locked.addItems(things)
        self.lock.setEnabled(bool(self._window.session.selection))
        self.unlock.setEnabled(bool(self.locked.selectedItems()))

    @property
    def _things(self) -> tuple[str, ...]:
        return self.locks.handle.get("things")

    def _introduce(self, text: Callable[[], str]) -> bool:
        with self._window.session.reporting():
            self._window.sim.markdown = text()
        return True

    def _lock(self) -> None:
        """Each has its own entry, so that it stays locked whatever students add."""
        selection = [things for things in self._window.session.selection if things.table_name != "texts"]
        with self._window.session.reporting():
            self.locks.handle.set(things=list(dict.fromkeys(itertools.chain(self._things, *map(names_of, selection)))))

    def _unlock(self) -> None:
        chosen = {item.text() for item in self.locked.selectedItems()}
        self.locks.handle.set(things=[path for path in self._things if path not in chosen])


class StepPage(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._place = window, 0
        self.form = Form(Part(window, "steps", 0))
        self.picture = _picture_button(window, lambda: self.form.editors["text"])
        self.right = having(Options(self._set_right, [], "choose one"), accessibleName="Right option")
        self._right_row = _row(having(label("Right option"), minimumWidth=92), self.right, stretched=self.right)
        self.pointer = menu_button("Points at", "What Show Me points at", self._offer_pointers)
        self.add = menu_button("Add Check…", "A condition on the student's network", self._offer_checks)
        self.checks: list[CheckForm] = []
        pointing = _row(having(label("Points at"), minimumWidth=92), self.pointer)
        self._column = _stack(self, self.form, self._right_row, pointing, _row(self.add, self.picture))

    @property
    def _step(self) -> Step:
        return self._window.sim.model[LAB].steps[self._place]

    def show_step(self, place: int) -> None:
        self._place = place
        step = self._step
        self.form.handle = Part(self._window, "steps", place)
        self.form.refresh()
        self._right_row.setVisible(isinstance(step.question, MultipleChoice))
        if isinstance(step.question, MultipleChoice):
            self.right.offer([(option, number, "") for number, option in enumerate(step.question.listed, 1)])
            self.right.display(step.question.right)
        self.pointer.setText(pointers.title_of(self._window, step.points_at)[:28].replace("&", "&&") + "…")
        self.add.setEnabled(len(step.checks) < MAX_CONDITIONS)
        for number in range(max(len(step.checks), len(self.checks))):
            part = Part(self._window, "steps", place, "checks", number)
            if number == len(self.checks):  # boxes are reused, so that none is deleted under its own signal
                self.checks.append(CheckForm(self._window, part, partial(self._remove, number)))
                self._column.insertWidget(self._column.count() - 1, self.checks[-1])
            self.checks[number].setVisible(number < len(step.checks))
            if number < len(step.checks):
                self.checks[number].show_check(part)

    def _set_right(self, number: Callable[[], int]) -> bool:
        self.form.handle.set(**{"question.right": number()})
        return True

    def _offer_pointers(self, menu: QMenu) -> None:
        pointers.offer(self._window, menu, lambda target: self.form.handle.set(points_at=target))

    def _offer_checks(self, menu: QMenu) -> None:
        def offer(within: QMenu, title: str, condition: Condition, tip: str | None) -> None:
            action = within.addAction(title.replace("&", "&&"), partial(self._add, condition))
            action.setToolTip(tip or "")

        offer(menu, "Truth Table", TruthTable(), TruthTable.__doc__)
        offer(menu, "Count", Count(at_most=self._window.sim.neuron_count), Count.__doc__)
        menu.addSeparator()
        offered = measures.offered(self._window.sim, self._window.session.selection)
        others = QMenu("Other Measures", menu)
        for kind in measures.Measure.kinds.values():
            own = [text for text in offered if measures.parse(text)[0] is kind][:_MOST_OFFERS]
            for text in own or [kind.kind]:
                offer(menu if own else others, measures.title_of(text), Measured(measure=text), kind.__doc__)
        menu.addMenu(others)
        settings = QMenu("A Setting of the Selection", menu)
        for title, parameter in selected_choices(self._window.sim, self._window.session.selection):
            offer(settings, title, Measured(measure=f"final:{parameter.path}", duration=0), "")
        menu.addMenu(settings).setEnabled(not settings.isEmpty())

    def _add(self, condition: Condition) -> None:
        self.form.handle.set(checks=[*self._step.checks, condition])

    def _remove(self, number: int) -> None:
        for box in self.checks[: len(self._step.checks)]:
            box.form.finish_typing()
        checks = self._step.checks
        self.form.handle.set(checks=checks[:number] + checks[number + 1 :])


class CheckForm(QWidget):
    """One check: its form, what it demands in words, and buttons that fill it in from the selection."""

    def __init__(self, window: Window, part: Part, remove: Callable[[], None]) -> None:
        super().__init__()
        self._window = window
        self.form, self._demand = Form(part), label(role="heading", wrap=True)
        self.remove = tool_button("", "Remove this check", remove, "")
        self.inputs = tool_button("Selection as Inputs", "Use the selected neurons", partial(self._take, "inputs"))
        self.outputs = tool_button("Selection as Outputs", "Use the selected neurons", partial(self._take, "outputs"))
        self.given = menu_button("Set First…", "Fix a setting of the selection for this check", self._offer_settings)
        self._ends = _row(self.inputs, self.outputs)
        heading = _row(self._demand, self.remove, stretched=self._demand)
        _stack(self, heading, self._ends, self.form, _row(self.given)).setContentsMargins(0, 10, 0, 4)

    def show_check(self, part: Part) -> None:
        self.form.handle, check = part, part.spec
        self.form.refresh()
        self._demand.setText(check.demand())
        self.remove.setIcon(theme.icon("close"))
        self._ends.setVisible(isinstance(check, TruthTable))
        self.given.setVisible(isinstance(check, Measured))
        for each in (self.inputs, self.outputs, self.given):
            each.setEnabled(bool(self._window.session.selection))
        if isinstance(check, TruthTable) and isinstance(table := self.form.editors["rows"], TableField):
            table.display(table.values, [*itertools.chain(*check.names)])

    def _take(self, end: str) -> None:
        """The rows become every combination of 0 and 1, unless the table already has the right width."""
        with self._window.session.reporting():
            selection = self._window.session.selection
            names = [name for things in selection if isinstance(things, Neurons | Groups) for name in names_of(things)]
            if not names:
                raise SimguiError("Select neurons or stimuli first.")
            check = self.form.handle.spec.replace(**{end: ", ".join(names)})
            inputs, outputs = map(len, check.names)
            rows = check.rows
            if {len(row) for row in rows} != {inputs + outputs}:
                cases = itertools.islice(itertools.product((0, 1), repeat=inputs), MAX_ROWS)
                rows = [case + (0,) * outputs for case in cases]
            self.form.handle.set(**{end: ", ".join(names)}, rows=rows)

    def _offer_settings(self, menu: QMenu) -> None:
        for title, parameter in selected_choices(self._window.sim, self._window.session.selection):
            menu.addAction(title, partial(self._give, parameter.path))

    def _give(self, path: str) -> None:
        """At its present value, which can then be typed over."""
        with self._window.session.reporting():
            value = np.ravel(paths.read(self._window.sim, path)).tolist()[0]
            given = self.form.handle.get("given")
            self.form.handle.set(given="; ".join(filter(None, (given, f"{path} = {str(value).lower()}"))))
