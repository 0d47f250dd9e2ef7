"""The World panel. A `Stage` shows the present environment; what the user has set up in the panel is kept here."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Signal
from PySide6.QtGui import QContextMenuEvent, QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from simgui.editing.handles import Rows
from simgui.environments.smell.parts import CREATURES, OBJECTS, WALLS, WORLD
from simgui.environments.smell.world import Creature, Creatures, Walls, WorldObjects
from simgui.gui.drawing.camera import Camera
from simgui.gui.shell.actions import Actions
from simgui.gui.shell.header import Header
from simgui.gui.shell.panel import Gesture, View
from simgui.gui.shell.session import Session
from simgui.gui.world.following import Following
from simgui.gui.world.gestures import WALL_ENDS, shifted
from simgui.gui.world.responses import ResponseOverlay
from simgui.gui.world.signature_dialog import SignatureDialog
from simgui.gui.world.stage import Overlay, Stage
from simgui.gui.world.trail import Trails
from simgui.model.columns import Floats
from simgui.model.environment import DEFAULT_KIND
from simgui.simulation import Simulation


class WorldView(View):
    title = "World"
    more_tools = ("show-ranges", "show-trail", "show-response", "world-preferences", "environment")
    menu_wanted = Signal(QPoint)
    walk_wanted = Signal(float, float)
    creature_dragged = Signal()
    tools_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.spot: Floats | None = None
        """Where the next object or creature goes, if the user has pointed somewhere."""
        self.drawing_walls: bool = False
        self.trails = Trails(session.sim)
        self._following = Following(session, self)
        self.heat: ResponseOverlay = ResponseOverlay(session, self._following, self)
        self.heat.changed.connect(self.update)
        self.ghost: tuple[float, float, float] | None = None
        """The pose that goes with the dot being pointed at."""
        self.overlays: list[Overlay] = []
        """Painted over the environment in this window alone. Call `update` when one has something new to show."""
        self.further_tools: list[Callable[[], Sequence[str]]] = []
        """Each gives the ids of the actions that a feature adds to the header just now."""
        self._stages: dict[str, Stage] = {}
        self._shown: object = None
        session.replaced.connect(self._start_afresh)
        session.advanced.disconnect(self.refresh)
        session.advanced.connect(self._advanced)

    @property
    def creature(self) -> Creature:
        """The one that the read-out follows."""
        return self._following.creature

    @property
    def wiring_name(self) -> str:
        """What new sensors and motors call their creature."""
        return "" if self.creature == self.session.sim.world.creature else self.creature.name

    @property
    def stage(self) -> Stage:
        """What shows the present environment."""
        if (kind := self.session.sim.environment.kind) not in self._stages:
            self._stages[kind] = Stage.kinds.get(kind, Stage)(self)
        return self._stages[kind]

    @property
    def camera(self) -> Camera:
        return self.stage.camera

    @classmethod
    def in_use(cls, sim: Simulation) -> bool:
        model, neurons = sim.model, sim.model.neurons
        stamp = neurons.stamp("sensor", "motor")
        wired = model.cached("wired", stamp, lambda: any(neurons["sensor"]) or any(neurons["motor"]))
        return wired or model.environment.kind != DEFAULT_KIND or (len(model[OBJECTS]) > 0 and not len(neurons))

    def idle_state(self) -> object:
        sim = self.session.sim
        rows = [len(sim.model[table]) for table in (OBJECTS, WALLS, CREATURES)]
        return None if self.in_use(sim) or not len(sim.model.neurons) else rows

    def header(self, actions: Actions) -> QWidget:
        """Its tools are those of the present stage."""
        header = Header(self.title, actions, self.stage.tools, self.more_tools)
        for signal in (self.session.changed, self.tools_changed):
            signal.connect(lambda: header.offer(self._tools()))
        return header

    def _tools(self) -> tuple[str, ...]:
        return *self.stage.tools, *(id_ for tools in self.further_tools for id_ in tools())

    def inside(self, point: Floats) -> Floats:
        world = self.session.sim.model[WORLD]
        return np.clip(point.round(), 0, (world.width, world.height))

    def refresh(self) -> None:
        self._shown = None
        self.trails.catch_up()
        super().refresh()

    def _advanced(self) -> None:
        """A world at rest costs a big network no frames."""
        if (now := self.stage.appearance()) != self._shown:
            self.refresh()
            self._shown = now

    def _start_afresh(self) -> None:
        self.spot, self.drawing_walls, self.trails = None, False, Trails(self.session.sim)

    def show_ghost(self, pose: tuple[float, float, float] | None) -> None:
        self.ghost = pose
        self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        if not self.window().isVisible():
            self.heat.cancel()

    # Editing

    def add_object(self, kind: str) -> None:
        self.session.select(self.session.sim.world.add_object(kind, self._take_spot()))

    def add_creature(self, look: str) -> None:
        self.session.select(self.session.sim.world.add_creature(at=self._take_spot(), look=look))

    def shift_selection(self, by: Floats) -> None:
        """As far as the edges allow."""
        session, world = self.session, self.session.sim.world
        with session.sim.edit("Move", session.held_key):
            for things in filter(None, map(session.selected, (WorldObjects, Creatures, Walls))):
                names = WALL_ENDS if isinstance(things, Walls) else ("x", "y")
                points = np.column_stack([things.column(name) for name in names]).reshape(-1, 2)
                moved = shifted(points, by, world).reshape(len(things), -1)
                things.set(**dict(zip(names, moved.T, strict=True)))
        if session.selected(Creatures):
            self.creature_dragged.emit()

    def edit_signature(self, thing: Rows) -> None:
        SignatureDialog(self, self.session, thing).open()

    def draw_walls(self, on: bool) -> None:
        self.drawing_walls = on
        self.session.say("Drag in the world to draw a wall. Click to stop drawing." if on else "")
        self.session.changed.emit()

    def _take_spot(self) -> Floats:
        spot, self.spot, self.drawing_walls = self.spot, None, False
        return self.session.sim.world.roomiest_place() if spot is None else spot

    # Mouse and painting

    def begin(self, event: QMouseEvent) -> Gesture | None:
        return self.stage.begin(event)

    def hover(self, point: QPointF) -> None:
        self.setCursor(self.stage.cursor(point))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.stage.point_at(QPointF(event.pos()) if event.reason() == QContextMenuEvent.Reason.Mouse else None)
        self.menu_wanted.emit(event.globalPos())

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        self.stage.draw(painter, exporting=exporting)
