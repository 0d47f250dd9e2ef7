"""Shows the exact numbers of whatever is selected, and edits them."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QScrollArea, QVBoxLayout, QWidget

from simgui.editing.groups import Group
from simgui.editing.handles import Handle, Rows
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projections
from simgui.gui.drawing import theme
from simgui.gui.forms import Form
from simgui.gui.forms.editors import capitalised
from simgui.gui.forms.rows import weight_unit
from simgui.gui.forms.state import StateFields
from simgui.gui.shell.actions import Actions
from simgui.gui.shell.panel import Panel
from simgui.gui.shell.session import Session
from simgui.gui.widgets import having, in_tab_order, label, window_of
from simgui.model.columns import mapped
from simgui.wording import counted, prefix_for

_HINT = "Click a neuron, a link's disc, a group or a thing in the world to see and change its numbers."
_FOOTER = "#footer {{ border-top: 1px solid {line}; }} QPushButton {{ padding: 3px 8px; text-align: left; }}"
_MOST_AT_ONCE = 500
_MOST_WEIGHED = 200_000


class Inspector(Panel):
    title = "Inspector"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.forms: dict[str, Form] = {}
        """By the name of the table that each edits. Only those of the selection are visible."""
        self.states: dict[str, Form] = {}
        """Beside each of `forms`, the one for the state variables."""
        self._headings: dict[str, QLabel] = {}
        self._state_headings: dict[str, QLabel] = {}
        self.summaries: dict[str, QLabel] = {}
        self.buttons: dict[str, QPushButton] = {}
        """By id, for the actions that have been offered."""
        self._actions: Actions | None = None
        self.plot = having(QPushButton("Plot"), toolTip="The plots that suit the selection", visible=False)
        self.plot.setMenu(having(QMenu(self.plot), toolTipsVisible=True))
        # Qt never tells the button that the mouse has left it for the menu.
        self.plot.menu().aboutToHide.connect(lambda: self.plot.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
        self.plot.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        # Outside the scrolling part, so that a long form never hides them.
        self._footer = having(QWidget(), visible=False, objectName="footer")
        self._offers = QVBoxLayout(self._footer)
        self._offers.setContentsMargins(10, 6, 10, 6)
        self._offers.setSpacing(3)
        self._offers.addWidget(self.plot)
        self._hint = label(_HINT, "muted", wrap=True)
        self._anchor = having(QWidget(self), focusPolicy=Qt.FocusPolicy.TabFocus, visible=False)
        """Keeps the inspector's place in the window's tab order."""
        self._plots: list[str] = []
        self._stale = False
        content, scroll = QWidget(), QScrollArea(widgetResizable=True)
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(10, 8, 10, 8)
        self._column.addWidget(self._hint)
        self._column.addStretch()
        scroll.setWidget(content)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(scroll, 1)
        layout.addWidget(self._footer)
        self.setMinimumWidth(260)
        # Digits that change at every frame cannot be read, and a big selection is slow to summarise.
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._catch_up)
        session.changed.connect(self._changed)
        session.restyled.connect(self._restyle)
        self._restyle()

    def header(self, actions: Actions) -> QWidget:
        self._actions = actions
        self._plots = [id_ for id_, record in actions.records.items() if record.menu == "Plot"]
        for id_ in self._plots:
            actions[id_].enabledChanged.connect(self._list_plots)
        self._list_plots()
        return super().header(actions)

    def refresh(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def finish_typing(self) -> None:
        for form in (*self.forms.values(), *self.states.values()):
            form.finish_typing()

    def form_now(self, table_name: str) -> Form:
        self._catch_up()
        return self.forms[table_name]

    def _restyle(self) -> None:
        self._footer.setStyleSheet(_FOOTER.format(line=theme.colours().line.name()))
        self.plot.setIcon(theme.icon("chart-line"))
        self._changed()

    def _changed(self) -> None:
        self._stale = True
        if sum(map(len, self.session.selection)) <= _MOST_AT_ONCE:
            self._catch_up()

    def _catch_up(self) -> None:
        selection = {handle.table_name: handle for handle in self.session.selection}
        if not self._stale:
            for name in selection.keys() & self.forms.keys():
                self.forms[name].refresh_live()
                self.states[name].refresh_live()
                self._summarise(name)
            return
        self._stale, had_focus = False, self._holds_focus()
        self._hint.setVisible(not selection)
        for name, handle in selection.items():
            self._show(name, handle[0] if len(handle) == 1 else handle)
        for name, form in self.forms.items():
            form.setVisible(name in selection)
            for widget in (self._state_headings[name], self.states[name]):
                widget.setVisible(name in selection and bool(self.states[name].editors))
            self._headings[name].setVisible(name in selection)
            self.summaries[name].setVisible(name in selection and bool(self.summaries[name].text()))
        if self._actions:
            self._offer(self._actions, bool(selection))
        shown = [each[name] for name in self.forms if name in selection for each in (self.forms, self.states)]
        fields = [stop for form in shown for stop in form.tab_stops]
        in_tab_order([self._anchor, *fields, *sorted(self.buttons.values(), key=self._offers.indexOf), self.plot])
        if had_focus and not self._holds_focus():  # Qt would pass the keys on to the notes
            window_of(self).canvas.setFocus()

    def _holds_focus(self) -> bool:
        return (focus := self.window().focusWidget()) is not None and self.isAncestorOf(focus)

    def _offer(self, actions: Actions, selected: bool) -> None:
        ids = [id_ for id_ in actions.offered() if id_ not in self._plots] if selected else []
        self._footer.setVisible(selected)
        for id_ in ids:
            if id_ not in self.buttons:
                button = self.buttons[id_] = QPushButton()
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the canvas's keys still work
                button.clicked.connect(lambda _checked=False, id_=id_: self._press(actions[id_]))
                actions[id_].enabledChanged.connect(button.setEnabled)
            button, action = self.buttons[id_], actions[id_]
            self._offers.removeWidget(button)
            self._offers.insertWidget(self._offers.indexOf(self.plot), button)
            button.setText(action.text())
            button.setIcon(action.icon())
            button.setToolTip(action.toolTip())
            button.setEnabled(action.isEnabled())
        for id_, button in self.buttons.items():
            button.setVisible(id_ in ids)

    def _list_plots(self) -> None:
        assert self._actions
        menu = self.plot.menu()
        menu.clear()
        ids, records = [id_ for id_ in self._plots if self._actions[id_].isEnabled()], self._actions.records
        self._actions.fill(menu, sorted(ids, key=lambda id_: not records[id_].offered))
        self.plot.setVisible(not menu.isEmpty())

    def _press(self, action: QAction) -> None:
        self.finish_typing()
        action.trigger()

    def _summarise(self, name: str) -> None:
        self.summaries[name].setText(text := _summary(self.forms[name].handle))
        self.summaries[name].setVisible(bool(text))

    def _show(self, name: str, handle: Rows) -> None:
        if name not in self.forms:
            self.forms[name], self._headings[name] = Form(handle), label(role="heading", wrap=True)
            self.summaries[name] = label(role="muted", wrap=True)
            self.states[name], state = Form(StateFields(handle)), label("State", "heading")
            self._state_headings[name] = state
            order = sorted(self.forms, key=list(handle.sim.model.tables).index)  # neurons before their links
            parts = self._headings[name], self.summaries[name], self.forms[name], state, self.states[name]
            for offset, widget in enumerate(parts):
                self._column.insertWidget(1 + len(parts) * order.index(name) + offset, widget)
            self.forms = {each: self.forms[each] for each in order}
        self.forms[name].show_handle(handle)
        self.states[name].show_handle(StateFields(handle))
        self.states[name].line_up_with(self.forms[name])
        self._headings[name].setText(_heading(handle))
        self._summarise(name)


def _heading(handle: Rows) -> str:
    nouns = {role.noun for role in handle.column("role")} if "role" in handle.table.fields else set()
    noun = nouns.pop() if len(nouns) == 1 else handle.table.noun
    if isinstance(handle, Projections) and np.all(handle.derived):
        noun = "connection"
    if len(handle.ids) > 1:
        return counted(len(handle.ids), noun)
    if hasattr(handle, "source"):
        return f"{capitalised(noun)}  {_called(handle.source)} → {_called(handle.target)}"
    nameless = "name" in handle.table.fields and "name" in handle.unused()
    return f"{capitalised(noun)}  {handle.name if nameless else ''}".strip()


def _called(end: Rows) -> str:
    """As on the canvas."""
    return getattr(end, "label", "") or end.name


def _firing(neurons: Neurons) -> str:
    if len(neurons) > _MOST_WEIGHED or not neurons.spiking.all():
        return ""
    rates = neurons.column("activation") * mapped(neurons.column("rule"), lambda rule: rule.reference_rate, float)
    return f"Firing at {rates.mean():,.1f} Hz" + " on average" * (len(neurons) > 1)


def _summary(handle: Handle) -> str:
    """What is worth knowing about them, and is no field of theirs."""
    if isinstance(handle, Neurons):
        return _firing(handle)
    if not isinstance(handle, Projections):
        return "  ·  ".join(filter(None, (handle.status, handle.warning))) if isinstance(handle, Group) else ""
    weights = [links.weights for links in handle.column("links")]
    size = counted(count := sum(map(len, weights)), "link")
    if not count:
        return size
    if np.any(handle.derived):
        return f"Carries a vector, through {counted(count, 'weight')}"
    stride = count // _MOST_WEIGHED + 1
    sample = np.concatenate([each[::stride] for each in weights])
    unit, scale = prefix_for(weight_unit(handle), np.abs(sample).max())
    sample = sample / scale
    low, high, about = sample.min(), sample.max(), "about " if stride > 1 else ""
    if low == high:
        return f"{size} of weight {low:.4g} {unit}".strip()
    return f"{size} with weights from {about}{low:.3g} to {high:.3g}, mean {sample.mean():.3g} {unit}".strip()
