"""The canvas widget: its camera, its frame, and which gesture a press starts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from simgui.gui import theme
from simgui.gui.camera import Camera
from simgui.gui.canvas import gestures
from simgui.gui.canvas.captions import Captions
from simgui.gui.canvas.connect_dialog import offer_to_connect
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.layer import Layer
from simgui.gui.canvas.link_painter import paint_links
from simgui.gui.canvas.neuron_painter import paint_neurons
from simgui.gui.painting import draw_hint, pen
from simgui.gui.panel import Gesture, View
from simgui.gui.session import Session
from simgui.model.columns import Floats, mapped
from simgui.model.network import NEURON_SPACING
from simgui.simulation.handles import Rows
from simgui.simulation.network import Link, Links, Neuron, Neurons

_RIM = 0.72
_FIT_MARGIN = 85
_EMPTY_HINT = (
    "Double-click to place a neuron, or click a spot and press Add Neuron.\n\n"
    "To link two, select the source and Shift-click the target."
)


class Canvas(View):
    title = "Network"
    tools = (
        *("add-neuron", "connect", "delete", "|", "toggle-input", "toggle-output", "clamp", "freeze", "|"),
        *("randomise-activations", "clear-activations", "randomise-weights", "clear-weights", "|"),
        *("zoom-fit", "network-preferences"),
    )
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.camera = Camera()
        self.spot: Floats | None = None
        """Where the next neuron goes."""
        self._sources = np.zeros(0, np.int64)
        self._fitted = True
        self.layer = Layer()
        self._cache: dict[str, tuple[Any, Any]] = {}
        session.replaced.connect(self._start_afresh)

    @property
    def sources(self) -> Neurons:
        """The neurons that have been marked as the sources of a connection."""
        return Neurons(self.session.sim, self._sources[self.session.sim.model.neurons.has(self._sources)])

    @sources.setter
    def sources(self, neurons: Neurons) -> None:
        self._sources = neurons.ids
        self.update()

    # Camera

    def look(self, camera: Camera) -> None:
        self.camera, self._fitted = camera, False
        self.update()

    def zoom(self, factor: float) -> None:
        self.look(self.camera.zoomed(factor, QRectF(self.rect()).center()))

    def fit(self) -> None:
        """Show everything, and go on doing so as the window is resized until the user takes over."""
        neurons, camera = self.session.sim.model.neurons, Camera()
        if len(neurons):
            corners = (QPointF(end(neurons["x"]), end(neurons["y"])) for end in (np.min, np.max))
            extent = QRectF(*corners).adjusted(-_FIT_MARGIN, -_FIT_MARGIN, _FIT_MARGIN, _FIT_MARGIN)
            camera = Camera.fitting(extent, QRectF(self.rect()), largest=1.35)
        self.look(camera)
        self._fitted = True

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, or with Ctrl zoom."""
        if (
            event.phase() != Qt.ScrollPhase.NoScrollPhase
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.look(self.camera.panned(QPointF(event.pixelDelta())))
        else:
            self.look(self.camera.zoomed(1.0015 ** event.angleDelta().y(), event.position()))

    def _start_afresh(self) -> None:
        self.spot, self._sources, self._cache = None, self._sources[:0], {}
        self.fit()

    # Editing

    def add_neuron(self, rule: Any = None) -> None:
        """Place a neuron at the spot, or the first free place to its right, and move the spot on."""
        sim = self.session.sim
        spot = self.next_spot()
        taken = sim.neurons.positions
        taken = taken[np.abs(taken[:, 1] - spot[1]) < NEURON_SPACING / 2, 0]
        while (np.abs(taken - spot[0]) < NEURON_SPACING / 2).any():
            spot[0] += NEURON_SPACING
        self.session.select(sim.add_neuron(rule=rule, at=spot))
        self.spot = spot + np.array([NEURON_SPACING, 0])
        overshoot = self.camera.pixel(*self.spot).x() - self.width()
        self.look(self.camera.panned(QPointF(-max(overshoot, 0), 0)))

    def next_spot(self) -> Floats:
        in_sight = self.spot is not None and self.rect().adjusted(-2, -2, 2, 2).contains(
            self.camera.pixel(*self.spot).toPoint()
        )
        if self.spot is not None and in_sight:
            return self.spot.copy()
        return self.camera.to_scene(QPointF(self.width() / 4, self.height() / 2)).round()

    def link(self, sources: Neurons, target: Neuron) -> None:
        sim = self.session.sim
        sim.connect(sources, target, learning=sim.preferences.new_learning)

    def offer_to_connect(self, sources: Neurons, targets: Neurons) -> None:
        offer_to_connect(self, self.session, sources, targets)

    # Mouse

    def neuron_at(self, point: QPointF, slack: float = 0) -> Neuron | None:
        found = self.geometry_now().neuron_at(point, slack)
        return Neuron(self.session.sim, found[0]) if found else None

    def thing_at(self, point: QPointF) -> tuple[Rows | None, bool]:
        """What is there, and whether the point is on a neuron's rim."""
        geometry, sim = self.geometry_now(), self.session.sim
        neuron, disc = geometry.neuron_at(point, slack=4), geometry.disc_at(point)
        if neuron and (disc is None or neuron[1] < 0.9):
            return Neuron(sim, neuron[0]), neuron[1] > _RIM and geometry.radius > 7
        link = geometry.line_at(point) if disc is None else disc
        return None if link is None else Link(sim, link), False

    def begin(self, event: QMouseEvent) -> Gesture | None:
        point, keys, session = event.position(), event.modifiers(), self.session
        self._fitted = False
        if event.button() == Qt.MouseButton.MiddleButton or keys & Qt.KeyboardModifier.AltModifier:
            return gestures.Pan(self, point)
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        thing, on_rim = self.thing_at(point)
        linking = bool(keys & Qt.KeyboardModifier.ShiftModifier) and len(session.selected(Neurons)) > 0
        adding = bool(keys & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier))
        if linking and isinstance(thing, Neuron):
            self.link(session.selected(Neurons), thing)
        elif linking:
            return gestures.LassoTargets(self, point, adding=True)
        elif isinstance(thing, Neuron) and not adding:
            return (gestures.DrawLink if on_rim else gestures.Move)(self, thing, point)
        elif isinstance(thing, Neuron):
            session.toggle(thing)
        else:
            return gestures.Lasso(self, point, thing, adding=adding)
        return None

    def hover(self, point: QPointF) -> None:
        thing, on_rim = self.thing_at(point)
        cursor = Qt.CursorShape
        self.setCursor(
            cursor.CrossCursor if on_rim else cursor.ArrowCursor if thing is None else cursor.PointingHandCursor
        )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and event.modifiers() == Qt.KeyboardModifier.NoModifier
        if plain and self.thing_at(event.position())[0] is None:
            self.spot = self.camera.to_scene(event.position()).round()
            with self.session.reporting():
                self.session.select(self.session.sim.add_neuron(at=self.spot))
            self.spot[0] += NEURON_SPACING
            self._fitted = False
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            thing = self.thing_at(QPointF(event.pos()))[0]
            if thing is None:
                self.spot = self.camera.to_scene(QPointF(event.pos())).round()
                self.session.select()
            elif thing.ids[0] not in self.session.selected(thing.plural).ids:
                self.session.select(thing)
        self.menu_wanted.emit(event.globalPos())

    # Painting

    def geometry_now(self) -> Geometry:
        model = self.session.sim.model
        key = (
            model.neurons.stamp("x", "y", "sensor", "motor"),
            model.links.stamp("source", "target"),
            self.camera,
            self.size(),
        )
        return self._cached("geometry", key, lambda: Geometry(model, self.camera, QRectF(self.rect())))

    def captions_now(self) -> Captions:
        geometry = self.geometry_now()
        return self._cached("captions", (geometry, geometry.model.neurons.stamp("label")), lambda: Captions(geometry))

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        model, geometry, nothing = self.session.sim.model, self.geometry_now(), self._sources[:0]
        neurons, links = (nothing if exporting else self.session.selected(kind).ids for kind in (Neurons, Links))

        def backdrop(onto: QPainter) -> Iterator[None]:
            onto.fillRect(self.rect(), theme.colours().surface)
            yield from paint_links(onto, geometry, links, neurons, vectors=exporting)

        if exporting:
            list(backdrop(painter))
        else:
            edits = model.links.stamp("weight", "frozen")
            shape = (geometry, theme.colours(), self.devicePixelRatioF(), links.tobytes(), edits)
            values = self._learning() and model.step
            if not self.layer.paint(painter, self, shape, values, backdrop):
                QTimer.singleShot(0, self, self.update)
        self.captions_now().paint(painter)
        spans = self._cached("spans", model.neurons.stamp("rule"), lambda: mapped(model.neurons["rule"], _span, float))
        paint_neurons(painter, geometry, spans, neurons, nothing if exporting else self._sources, vectors=exporting)
        if not exporting:
            self._draw_guides(painter)

    def _draw_guides(self, painter: QPainter) -> None:
        if self.spot is not None:
            centre = self.camera.pixel(*self.spot)
            painter.setPen(pen(theme.faded(theme.colours().accent, 0.7), 1.5))
            for arm in (QPointF(5, 0), QPointF(0, 5)):
                painter.drawLine(centre - arm, centre + arm)
        if not len(self.session.sim.model.neurons):
            draw_hint(painter, QRectF(self.rect()), _EMPTY_HINT)

    def _learning(self) -> bool:
        links = self.session.sim.model.links
        return self._cached("learning", links.stamp("learning"), lambda: any(links["learning"]))

    def _cached(self, name: str, key: Any, build: Any) -> Any:
        if name not in self._cache or self._cache[name][0] != key:
            self._cache[name] = key, build()
        return self._cache[name][1]


def _span(rule: Any) -> float:
    """The activation that gets the fullest colour: the larger finite bound, or else 1."""
    return max((abs(bound) for bound in rule.limits() if np.isfinite(bound)), default=1.0) or 1.0
