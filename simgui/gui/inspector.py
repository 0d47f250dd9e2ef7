"""Shows the exact numbers of whatever is selected, and edits them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QScrollArea, QVBoxLayout, QWidget

from simgui.gui.forms import Form
from simgui.gui.panel import Panel
from simgui.gui.session import Session
from simgui.gui.widgets import counted, label
from simgui.simulation.handles import Rows

_HINT = "Click a neuron, a link's disc, an object or the creature to see and change its numbers."
_MOST_AT_ONCE = 500


class Inspector(Panel):
    title = "Inspector"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.forms: dict[str, Form] = {}
        """By the name of the table that each edits. Only those of the selection are visible."""
        self._headings: dict[str, QLabel] = {}
        self._hint = label(_HINT, "muted", wrap=True)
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
        layout.addWidget(scroll)
        self.setMinimumWidth(260)
        # Digits that change at every frame cannot be read, and a big selection is slow to summarise.
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._catch_up)
        session.changed.connect(self._changed)

    def refresh(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def finish_typing(self) -> None:
        for form in self.forms.values():
            form.finish_typing()

    def form_now(self, table_name: str) -> Form:
        self._catch_up()
        return self.forms[table_name]

    def _changed(self) -> None:
        self._stale = True
        if sum(map(len, self.session.selection)) <= _MOST_AT_ONCE:
            self._catch_up()

    def _catch_up(self) -> None:
        selection = {handle.table_name: handle for handle in self.session.selection}
        if not self._stale:
            for name in selection.keys() & self.forms.keys():
                self.forms[name].refresh_live()
            return
        self._stale = False
        self._hint.setVisible(not selection)
        for name, handle in selection.items():
            self._show(name, handle[0] if len(handle) == 1 else handle)
        for name, form in self.forms.items():
            form.setVisible(name in selection)
            self._headings[name].setVisible(name in selection)

    def _show(self, name: str, handle: Rows) -> None:
        if name not in self.forms:
            self.forms[name], self._headings[name] = Form(handle), label(role="heading", wrap=True)
            for widget in (self._headings[name], self.forms[name]):
                self._column.insertWidget(self._column.count() - 1, widget)
        self.forms[name].show_handle(handle)
        self._headings[name].setText(_heading(handle))


def _heading(handle: Rows) -> str:
    if len(handle) > 1:
        return counted(len(handle), handle.table.noun)
    ends = [handle.get(end).name for end in ("source", "target") if end in handle.table.references]
    return f"{handle.table.noun.capitalize()}  {' → '.join(ends)}".strip()
