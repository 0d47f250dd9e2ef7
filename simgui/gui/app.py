"""Starts Qt and opens windows."""

import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from simgui import formats
from simgui.errors import SimguiError
from simgui.gui.shell.faults import reporting_faults
from simgui.gui.shell.files import new_simulation, recent_files
from simgui.gui.shell.jobs import Job
from simgui.gui.shell.recovering import offer_recovery
from simgui.gui.shell.waiting import Waiting
from simgui.gui.shell.window import Window
from simgui.gui.widgets import message_box
from simgui.simulation import Simulation


class _Application(QApplication):
    def event(self, event: QEvent) -> bool:
        """macOS names a file in this way when it is double-clicked, or dropped on the Dock."""
        if isinstance(event, QFileOpenEvent) and event.file():
            QTimer.singleShot(0, self, partial(_open_when_free, event.file()))
            return True
        return super().event(event)


def _open_when_free(path: str) -> None:
    if QApplication.activeModalWidget():  # a question, or work that has the simulation to itself
        QTimer.singleShot(200, partial(_open_when_free, path))
    elif shown := [window for window in Window.opened if window.isVisible()]:
        next((window for window in shown if window.isActiveWindow()), shown[-1]).files.open(path)


def show(sim: Simulation | None = None) -> Window:
    """Open a window on a simulation. Returns at once if a QApplication exists, and otherwise when it is closed."""
    ours = QApplication.instance() is None
    if ours:
        _start_qt()
    window = Window.showing(new_simulation() if sim is None else sim)
    if ours:
        _run_qt()
    return window


def launch(files: Sequence[str]) -> int:
    """The `simgui` command: a window for each network, and each world opened into the network before it."""
    documents = [formats.read(file) for file in files]
    if not documents:
        documents = [] if recent_files() else [formats.read("first-steps")]
    _start_qt()
    if not documents or not documents[0].has_network:
        Window.showing(new_simulation()).asks_before_closing = True
    for document in documents:
        if document.has_network:
            window = Window.showing(Simulation.from_document(document, world_of=new_simulation()))
            window.asks_before_closing = True
            window.files.opened(document)
        else:
            manager = Window.opened[-1].files
            manager.attempt("The file could not be opened.", partial(manager.adopt, document))
    QTimer.singleShot(0, Window.opened[-1], partial(offer_recovery, Window.opened[-1]))
    _run_qt()
    return 0


def explain(error: SimguiError) -> None:
    """Why `launch` failed, for someone who has no terminal to read it in."""
    if QApplication.instance() is None:
        _start_qt()
    message_box(None, "The file could not be opened.", str(error)).exec()


def _start_qt() -> None:
    if sys.platform == "linux" and not os.environ.get("QT_QPA_PLATFORM") and not os.environ.get("WAYLAND_DISPLAY"):
        # Qt would abort the process in either case.
        if not os.environ.get("DISPLAY"):
            raise SimguiError("there is no display to open a window on; 'simgui run' and 'simgui render' need none")
        try:
            ctypes.CDLL("libxcb-cursor.so.0")
        except OSError:
            raise SimguiError("a system library is missing; install it with: sudo apt install libxcb-cursor0") from None
    _Application(["simgui"]).setApplicationName("simgui")


def _quit_all(*_signal: object) -> None:
    """A signal may come in the middle of anything, so work that is waited for is only cancelled."""
    if isinstance(waiting := QApplication.activeModalWidget(), Waiting):
        waiting.reject()
    elif shown := [window for window in Window.opened if window.isVisible()]:
        QTimer.singleShot(0, shown[0], shown[0].files.quit)


def _run_qt() -> None:
    app = QApplication.instance()
    assert app is not None
    # Ctrl+C in the terminal closes the windows as the user would, so unsaved work is asked about.
    usual = signal.signal(signal.SIGINT, _quit_all)
    heartbeat = QTimer(app, interval=250)  # Python handles a signal only when some of its own code runs
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    with reporting_faults(Window.opened):
        app.exec()
    signal.signal(signal.SIGINT, usual)
    Job.abandon_all()
    for window in list(Window.opened):
        window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    app.shutdown()
