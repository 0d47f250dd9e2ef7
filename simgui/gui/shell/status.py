"""The status bar: the last message, and the size of the network."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from simgui.gui.forms.editors import capitalised
from simgui.gui.shell.session import Session
from simgui.gui.widgets import label, set_role
from simgui.wording import counted


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.message, self._counts = label(), label(role="muted")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.message, 1)
        self.addPermanentWidget(self._counts)
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.message.clear)
        self._failed_at: int | None = None
        """The history's position when the error that is shown was said."""
        session.commanded.connect(self._drop_error)
        session.changed.connect(self._follow_edits)
        session.said.connect(self._say)
        session.changed.connect(self._count)
        session.replaced.connect(self.message.clear)
        self._count()

    def _say(self, text: str, error: bool) -> None:
        self.message.setText(("⚠ " if error else "") + capitalised(text))
        set_role(self.message, "error" if error else "")
        self._expiry.start(60_000 if error else 8000)
        self._failed_at = self._session.sim.history.position if error else None

    def _follow_edits(self) -> None:
        if self._failed_at != self._session.sim.history.position:
            self._drop_error()

    def _drop_error(self) -> None:
        if self._failed_at is not None:
            self._say("", False)

    def _count(self) -> None:
        sim = self._session.sim
        tables, singles = (sim.model.groups, sim.model.texts, sim.model.projections), len(sim.model.links)
        counts = [counted(sim.neuron_count, "neuron")]
        counts += [counted(singles, "link")] * bool(singles or not len(sim.model.projections))
        counts += [counted(len(table), table.noun) for table in tables if len(table)]
        bundled = sim.link_count - singles
        self._counts.setText("  ·  ".join(counts) + f" with {counted(bundled, 'link')}" * bool(bundled))
