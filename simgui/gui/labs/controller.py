"""Shows a lab when there is one, holds its locks, and starts the lecturer's commands."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from simgui.errors import FileError
from simgui.formats import native
from simgui.formats.disk import same_file
from simgui.gui.shell.files import NETWORKS
from simgui.gui.shell.waiting import Waiting, run_exclusively
from simgui.gui.widgets import ask, message_box
from simgui.labs.lab import LAB, Lab, Step, set_lab
from simgui.simulation import Simulation
lazy from simgui.gui.labs.editor import LabEditor
lazy from simgui.gui.labs.marks import MarksDialog
lazy from simgui.gui.labs.steps import StepsView
lazy from simgui.labs.handout import given_away, student_copy
lazy from simgui.labs.locks import Guard
lazy from simgui.labs.marking import Scheme

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


class LabController(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.steps: StepsView | None = None
        self.editor: LabEditor | None = None
        self._guard: Guard | None = None
        self._session.replaced.connect(self._opened)
        self._session.changed.connect(self._follow)
        self._session.closing.connect(self._release)
        self._follow()

    @property
    def lab(self) -> Lab:
        return self._session.sim.model[LAB]

    def edit(self) -> None:
        sim = self._session.sim
        if not self.lab.steps:
            with sim.edit("Write lab"):
                sim.markdown = sim.markdown
                set_lab(sim, Lab(steps=(Step(),)))
        if self.editor is None:
            self.editor = LabEditor(self._window)
            self.editor.finished.connect(self._edited)
            self.editor.turned.connect(self._turn)
        self._follow()
        self.editor.show()
        self.editor.activateWindow()

    def try_out(self) -> None:
        self._finish_typing()
        self._window.files.attempt("The lab is not ready.", lambda: self.open_beside(student_copy(self._session.sim)))

    def open_beside(self, sim: Simulation) -> None:
        self._window.showing(sim).asks_before_closing = self._window.asks_before_closing

    def export(self) -> None:
        self._finish_typing()
        self._window.files.attempt("The student's copy could not be made.", self._export)

    def mark(self, *, folder: bool) -> None:
        self._finish_typing()
        self._window.files.attempt("The hand-ins could not be marked.", lambda: self._mark(folder))

    def _export(self) -> None:
        window, sim = self._window, self._session.sim
        if solved := run_exclusively(window, "Trying the checks…", lambda: given_away(sim)):
            steps = f"step{'s' * (len(solved) > 1)} {', '.join(map(str, solved))}"
            detail = "Students get the network as it stands, so take your solution out first."
            box = message_box(window, f"A student would get the marks for {steps} without doing anything.", detail)
            if ask(box, {"Cancel": "Go Back", "Ok": "Export Anyway"}) != "Ok":
                return
        twin = student_copy(sim)
        if path := window.files.ask_save("Export Student's Copy", NETWORKS, ".net", twin.files.title):
            window.files.write(path, lambda path: _write_copy(sim, twin, path))

    def _mark(self, folder: bool) -> None:
        window = self._window
        scheme = Scheme.of(self._session.sim)
        if folder:
            source = window.files.ask_folder("Mark a Folder")
        else:
            source = window.files.ask_open("Mark Hand-Ins", "Hand-ins (*.zip *.net)")
        if source:
            with Waiting(window, "Marking…") as waiting:
                marks = waiting.result_of(lambda: scheme.mark([source]), abandon=False)
            MarksDialog(window, marks, self.open_beside).show()

    def _finish_typing(self) -> None:
        if self.editor:
            self.editor.finish_typing()

    def _turn(self, page: int) -> None:
        if self.steps:
            self.steps.turn_to(page)

    def _edited(self) -> None:
        self.editor = None
        self._follow()

    def _opened(self) -> None:
        if self.steps:
            self.steps.start_afresh()

    def _release(self) -> None:
        if self.editor:
            self.editor.reject()
        if self._guard:
            self._guard.close()
        self._guard = None

    def _follow(self) -> None:
        """Locks hold in the lecturer's copy too, except while the editor is open."""
        has_steps = bool(self.lab.steps)
        if has_steps and self.steps is None:
            self.steps = StepsView(self._window)
        if has_steps and self._guard is None:
            self._guard = Guard(self._session.sim)
        if self._guard:
            self._guard.on = self.editor is None
        if self.steps:
            self._window.notes.give_way(self.steps, has_steps)


def _write_copy(sim: Simulation, twin: Simulation, path: Path) -> None:
    if sim.files.path and same_file(path, sim.files.path):
        raise FileError(f"{path}: is your own copy, with the answers; choose another name")
    sim.files.write(path, native.network_text(twin.model), overwrite=True)
