"""The main window. It only puts the parts together."""

from typing import Any, ClassVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow

from simgui.gui.canvas import Canvas
from simgui.gui.commands import network as network_commands
from simgui.gui.drawing import theme
from simgui.gui.drawing.sprites import app_icon
from simgui.gui.features import FEATURES, all_actions
from simgui.gui.gauge import GaugePanel
from simgui.gui.shell.actions import Actions
from simgui.gui.shell.docking import Docking
from simgui.gui.shell.files import FileManager
from simgui.gui.shell.focus import ButtonKeys, EscapeFromFields, KeysByFocus
from simgui.gui.shell.inspector import Inspector
from simgui.gui.shell.menus import Menus
from simgui.gui.shell.notes import NotesPanel
from simgui.gui.shell.overrides import guard_overrides
from simgui.gui.shell.panel import Panel, View
from simgui.gui.shell.player import Player
from simgui.gui.shell.presenting import Presenter
from simgui.gui.shell.session import Session
from simgui.gui.shell.settings import settings
from simgui.gui.shell.status import StatusBar
from simgui.gui.shell.timeline import TimelineBar
from simgui.gui.shell.transport import Transport
from simgui.gui.world import WorldView
from simgui.simulation import Simulation

_CASCADE = 28


class Window(QMainWindow):
    opened: ClassVar[list[Window]] = []
    """Those that `showing` has made. The list keeps them alive."""

    def __init__(self, sim: Simulation) -> None:
        guard_overrides()
        super().__init__()
        self.asks_before_closing = False
        """Whether `close()` asks about unsaved work, as the close button does. A script keeps its simulation anyway."""
        self.scheme: str = str(settings().value("theme", "system"))
        theme.apply(self.scheme)
        session = Session(sim, self)
        self.session: Session = session
        self.player: Player = Player(session, self)
        self.files: FileManager = FileManager(self)
        self.canvas: Canvas = Canvas(session)
        self.world: WorldView = WorldView(session)
        self.inspector: Inspector = Inspector(session)
        self.notes: NotesPanel = NotesPanel(session)
        self.gauge: GaugePanel = GaugePanel(session)
        panels = (self.canvas, self.inspector, self.notes, self.world, self.gauge)
        self.panels: dict[str, Panel] = {panel.title.lower(): panel for panel in panels}
        self.registry: Actions = Actions(self, all_actions())
        self.menus: Menus = Menus(self)
        self.transport = Transport(session, self.player, self.registry)
        self.addToolBar(self.transport)
        self.addToolBarBreak()
        self.timeline = TimelineBar(session, self.player, self.registry)
        self.addToolBar(self.timeline)
        self.setStatusBar(StatusBar(session))
        self.docking: Docking = Docking(self)
        self.docks = self.docking.docks
        self.presenter: Presenter = Presenter(self)
        self.features: dict[str, Any] = {}
        for name, install in FEATURES.items():
            self.features[name] = install(self)
        self._wire()
        self._refresh()
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.canvas.setFocus()

    @classmethod
    def showing(cls, sim: Simulation) -> Window:
        """The window that shows this simulation, which is opened if there is none."""
        shown = [each for each in cls.opened if each.isVisible()]
        for window in shown:
            if window.sim is sim:  # a second one would run and draw it while this one's long edits change it
                window.activateWindow()
                return window
        window = cls(sim)
        if shown:  # it must not pass for the one that it covers
            under = shown[-1].geometry()
            window.setWindowState(Qt.WindowState.WindowNoState)
            window.setGeometry(under.adjusted(_CASCADE, _CASCADE, 0, 0))
        cls.opened.append(window)
        window.destroyed.connect(lambda: cls.opened.remove(window))
        window.show()
        return window

    @property
    def sim(self) -> Simulation:
        return self.session.sim

    @property
    def views(self) -> list[View]:
        return [panel for panel in self.panels.values() if isinstance(panel, View)]

    def siblings(self) -> list[Window]:
        """All of the program's windows, this one included."""
        return [each for each in QApplication.topLevelWidgets() if isinstance(each, Window)]

    def add_panel(self, panel: Panel, area: Qt.DockWidgetArea) -> QDockWidget:
        """A further dock, made when it is first wanted."""
        self.panels[panel.title.lower()] = panel
        return self.docking.add(panel.title.lower(), area)

    def reveal(self, panel: Panel) -> None:
        dock = self.docks[panel.title.lower()]
        dock.show()
        dock.raise_()

    def restyle(self) -> None:
        if not self.updatesEnabled():  # long work has the simulation to itself
            QTimer.singleShot(50, self, self.restyle)
            return
        self.scheme = str(settings().value("theme", "system"))
        theme.apply(self.scheme)
        self.registry.restyle()
        self.registry.refresh()
        self.session.restyled.emit()

    def reset_layout(self) -> None:
        self.docking.reset()

    def halt(self) -> None:
        """Stop all that runs steps by itself."""
        self.player.stop()
        self.session.interrupted.emit()

    def _wire(self) -> None:
        for record in self.registry.records.values():
            if record.scope:
                self.panels[record.scope].addAction(self.registry[record.id])
        self.canvas.menu_wanted.connect(lambda at: self.menus.pop_up(network_commands.context_menu(self), at))
        ButtonKeys(self)
        KeysByFocus(self, map(self.registry.__getitem__, self.registry.records))
        EscapeFromFields(self, self.canvas)
        self.session.replaced.connect(self.canvas.setFocus)
        self.session.changed.connect(self._refresh)
        self.docking.maximiser.changed.connect(self._refresh)
        self.session.advanced.connect(lambda: self.setWindowModified(self.sim.files.modified))
        QApplication.styleHints().colorSchemeChanged.connect(self.restyle)

    def _refresh(self) -> None:
        self.setWindowTitle(f"{self.sim.files.title.replace('[*]', '[*][*]')}[*] — simgui")
        self.setWindowModified(self.sim.files.modified)
        self.registry.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, so that the program that the files came from is not held up by our questions.
        QTimer.singleShot(0, self, lambda: self.files.open_all(paths))
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # first, so that a fault while saving leaves the window open
        if (event.spontaneous() or self.asks_before_closing) and not self.files.may_discard():
            return
        event.accept()
        self.halt()
        self.session.select()
        self.files.autosave.close()
        self.session.close()
        geometry = self.presenter.usual_geometry()
        self.presenter.stop()
        self.docking.remember(geometry)
