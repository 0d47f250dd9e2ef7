"""The canvas widget: its camera, where new things go, and which gesture a press starts."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)

from simgui.editing.clusters import Arrangement
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.editing.texts import Texts
from simgui.gui.canvas import gestures
from simgui.gui.canvas.connect_dialog import offer_to_connect
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.image_boxes import Pad
from simgui.gui.canvas.pad import Draw
from simgui.gui.canvas.picture import Picture
from simgui.gui.canvas.pointing import Hit, hit_at
from simgui.gui.canvas.selection import is_selected, link_ends
from simgui.gui.canvas.text_editor import TextEditor
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import draw_hint, pen
from simgui.gui.shell.panel import Gesture, View
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import long_edit
from simgui.model.columns import Floats, Ids
from simgui.model.network import NEURON_SPACING
from simgui.rules import NeuronRule

_KEYS, _CURSORS = Qt.KeyboardModifier, Qt.CursorShape
_TOUCHPAD = QInputDevice.DeviceType.TouchPad
_LEAST_FIGURE = QSize(600, 480)
_FIT_MARGINS = 85, 40
_LIVE_LINE = 30
"""How far a box's words reach below it."""
_ROOM = QRectF(-150, -110, 300, 220)
"""What a new box needs round its centre, with space for arrows."""
_BOXES_ACROSS, _BOX_SPACING = 4, 240
_MOST_PROJECTIONS_AT_ONCE = 20
_EMPTY_HINT = (
    "Double-click to place a neuron, or click a spot and press N for a row.\n\n"
    "To link two, select the source and Shift-click the target."
)


class Canvas(View):
    title = "Network"
    tools = ("add-neuron as Neuron", "add-menu as Add…", "toggle-input as Input", "toggle-output as Output")
    more_tools = (
        *("connect", "|", "brush", "randomise-activations", "clear-activations", "|"),
        *(
            "randomise-weights",
            "clear-weights",
            "|",
            "clamp",
            "freeze",
            "delete",
            "|",
            "zoom-fit",
            "network-preferences",
        ),
    )
    menu_wanted = Signal(QPoint)
    drawn = Signal()
    """The picture on a pad has changed."""
    pressed = Signal(str)
    """A button on a box, by the id of its action."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.camera = Camera()
        self.spot: Floats | None = None
        """Where the next neuron goes."""
        self.brushing = False
        self.picture = Picture(self)
        self.text_editor = TextEditor(self)
        self._sources: list[Rows] = []
        self._fitted = True
        session.replaced.connect(self._start_afresh)

    @property
    def sources(self) -> list[Rows]:
        """The neurons and groups that have been marked as the sources of a connection."""
        return [left for marked in self._sources if (left := marked[marked.table.has(marked.ids)])]

    @sources.setter
    def sources(self, things: Sequence[Rows]) -> None:
        self._sources = [each.plural(each.sim, each.ids) for each in things if isinstance(each, Neurons | Groups)]
        self.update()

    def preview(self, ids: Ids | None = None, activations: Floats | None = None) -> None:
        """Show these activations without changing anything, or with no arguments the real ones again."""
        self.picture.preview = None if ids is None else (np.asarray(ids), np.asarray(activations))
        self.update()

    # Camera

    def look(self, camera: Camera) -> None:
        self.text_editor.finish()
        self.camera, self._fitted = camera, False
        self.update()

    def zoom(self, factor: float) -> None:
        self.look(self.camera.zoomed(factor, QRectF(self.rect()).center()))

    def fit(self) -> None:
        """Show everything, and go on doing so as the window is resized until the user takes over."""
        extent = self.picture.extent(*_FIT_MARGINS)
        self.look(Camera() if extent.isNull() else Camera.fitting(extent, QRectF(self.rect()), largest=1.35))
        self._fitted = True

    def usual_figure_size(self) -> QSize:
        return self.size().expandedTo(_LEAST_FIGURE)

    @contextmanager
    def laid_out(self, size: QSize) -> Iterator[Canvas]:
        """A picture shows the whole network, whatever is in sight."""
        camera, fitted = self.camera, self._fitted
        try:
            with self.measuring(size):
                self.fit()
                yield self
        finally:
            self.look(camera)
            self._fitted = fitted

    @contextmanager
    def keeping_all_in_sight(self) -> Iterator[None]:
        """If everything is in sight, so is what the block adds."""
        sight = self.geometry_now().in_scene(QRectF(self.rect()))
        whole = sight.contains(self.picture.scene().extent(1, 1))
        yield
        if whole and not sight.contains(self.picture.scene().extent(1, 1)):
            self.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """When a panel takes room, a network that was wholly in sight stays so."""
        geometry = self.geometry_now()
        before, now = (geometry.in_scene(QRectF(QPointF(), size)) for size in (event.oldSize(), event.size()))
        extents = (geometry.scene.extent(margin, margin) for margin in (1, _LIVE_LINE))
        if self._fitted or any(before.contains(extent) and not now.contains(extent) for extent in extents):
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, or with Ctrl zoom."""
        fingers = event.phase() != Qt.ScrollPhase.NoScrollPhase or event.deviceType() == _TOUCHPAD
        if (fingers or event.angleDelta().x()) and not event.modifiers() & _KEYS.ControlModifier:
            by = QPointF(event.angleDelta()) / 2 if event.pixelDelta().isNull() else QPointF(event.pixelDelta())
            self.look(self.camera.panned(by / self.magnification))
        else:
            self.look(self.camera.zoomed(1.0015 ** event.angleDelta().y(), event.position() / self.magnification))

    def event(self, event: QEvent) -> bool:
        """A pinch zooms, and a double tap with two fingers shows everything."""
        if not isinstance(event, QNativeGestureEvent):
            return super().event(event)
        if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.look(self.camera.zoomed(1 + event.value(), event.position() / self.magnification))
        elif event.gestureType() == Qt.NativeGestureType.SmartZoomNativeGesture:
            self.fit()
        return True

    def _start_afresh(self) -> None:
        self.spot, self._sources, self.brushing = None, [], False
        self.picture.forget()
        self.fit()

    # Editing

    def add_neuron(self, rule: NeuronRule | None = None) -> None:
        """Place a neuron at the spot, or the first free place to its right, and move the spot on."""
        sim = self.session.sim
        spot, scene = self.marked_spot(), self.picture.scene()
        taken = scene.free_points[np.abs(scene.free_points[:, 1] - spot[1]) < NEURON_SPACING / 2, 0]
        boxes = [box.rect.adjusted(-20, -20, 20, 20) for box in scene.boxes]
        while (np.abs(taken - spot[0]) < NEURON_SPACING / 2).any() or any(box.contains(*spot) for box in boxes):
            spot[0] += NEURON_SPACING
        self.session.select(sim.add_neuron(rule=rule, at=spot))
        self.spot = spot + np.array([NEURON_SPACING, 0])
        overshoot = self.camera.pixel(*self.spot).x() - self.width()
        self.look(self.camera.panned(QPointF(-max(overshoot, 0), 0)))

    def marked_spot(self) -> Floats:
        """Where the user last clicked, if that is in sight, and else a place on the left."""
        in_sight = self.spot is not None and self.rect().adjusted(-2, -2, 2, 2).contains(
            self.camera.pixel(*self.spot).toPoint()
        )
        if self.spot is not None and in_sight:
            return self.spot.copy()
        return self.camera.to_scene(QPointF(self.width() / 4, self.height() / 2)).round()

    def next_spot(self) -> Floats:
        """A free place for the centre of a new box: the marked spot, or else the next in rows from left to right."""
        start, geometry = self.marked_spot(), self.geometry_now()
        scene = geometry.scene
        if self.spot is not None:
            if scene.is_vacant(QRectF(_ROOM.topLeft() / 2, _ROOM.size() / 2).translated(*start)):
                return start
        elif boxes := geometry.showing(scene.boxes):
            start = np.array(boxes[0].rect.center().toTuple()).round()
        for place in start + Arrangement(columns=_BOXES_ACROSS, spacing=_BOX_SPACING).points(_BOXES_ACROSS**2):
            if scene.is_vacant(_ROOM.translated(*place)):
                return place
        return np.array([scene.extent(0, 0).right() + _ROOM.right(), start[1]]).round()

    def present(self, *things: Rows) -> None:
        """Select what has just been added, and bring it into view."""
        self.session.select(*things)
        geometry, self.spot = self.geometry_now(), None
        new = {(thing.table_name, id_) for thing in things for id_ in thing.ids[:1000].tolist()}
        scene, sight = geometry.scene, geometry.in_scene(geometry.view)
        rects = [each.rect for each in (*scene.boxes, *scene.outlines) if ("groups", each.id) in new]
        rects += [note.rect for note in scene.notes if ("texts", note.id) in new]
        self._fitted = False
        if not all(map(sight.contains, rects)):
            self.fit()

    def link(self, sources: Sequence[Rows], target: Rows) -> None:
        """From any mixture of neurons and groups. A few neurons reach a box by a projection each."""
        sim, starts, ends = self.session.sim, link_ends(sources), link_ends([target])

        def connect() -> None:
            for source, end in itertools.product(starts, ends):
                apart = isinstance(end, Groups) and 1 < len(source.ids) <= _MOST_PROJECTIONS_AT_ONCE
                for each in source if apart else [source]:
                    sim.draw_link(each, end)

        with self.keeping_all_in_sight():  # a loop rises above its box
            long_edit(self, sim, "Connect", connect)

    def offer_to_connect(self, sources: Sequence[Rows], targets: Sequence[Rows]) -> None:
        if (starts := link_ends(sources)) and (ends := link_ends(targets)):
            offer_to_connect(self, self.session, starts, ends)

    # Mouse

    def hit(self, point: QPointF) -> Hit:
        return hit_at(self.session.sim, self.geometry_now(), point)

    def target_at(self, point: QPointF) -> Rows | None:
        """What a link would end at. With Ctrl held, that is a box's cell and not the box."""
        hit = self.hit(point)
        if hit.cell is not None and self.keys & _KEYS.ControlModifier:
            return hit.cell
        if isinstance(hit.thing, Neurons | Groups):
            return hit.thing
        near = self.geometry_now().neuron_at(point, slack=6)
        return Neurons(self.session.sim, [near[0]])[0] if near else None

    def begin(self, event: QMouseEvent) -> Gesture | None:
        point, keys, session = event.position(), event.modifiers(), self.session
        self._fitted = False
        if event.button() == Qt.MouseButton.MiddleButton or keys & _KEYS.AltModifier:
            return gestures.Pan(self, point)
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        adding = bool(keys & (_KEYS.ControlModifier | _KEYS.ShiftModifier))
        hit, place = self.hit(point), QPointF(*self.camera.to_scene(point))
        if isinstance(pad := hit.box, Pad) and hit.thing and not keys & _KEYS.ControlModifier:
            if (tile := pad.tile_at(place)) is not None:
                return Draw(self, pad, tile, point, erasing=adding)
            if action := pad.button_at(place):
                return gestures.Press(self, hit.thing, action)
        if self.brushing:
            return gestures.Brush(self, point, erasing=adding)
        if hit.thing is None and (stored := self._pattern_at(point)):
            with session.sim.edit("Show pattern"):
                stored[0].activation = stored[1]
            return None
        if keys & _KEYS.ShiftModifier and (session.selected(Neurons) or session.selected(Groups)):
            if not isinstance(hit.thing, Neurons | Groups):
                return gestures.LassoTargets(self, point, adding=True)
            self.link(session.selection, self.target_at(point) or hit.thing)
            return None
        thing = self._meant(hit, adding=adding)
        if not isinstance(thing, Neurons | Groups | Texts):
            return gestures.Lasso(self, point, thing, adding=adding)
        if adding:
            session.toggle(thing)
            return None
        if hit.box and hit.slider is not None:
            return gestures.Slide(self, hit.box, hit.slider, point)
        return (gestures.DrawLink if hit.on_rim or thing is hit.cell else gestures.Move)(self, thing, point)

    def _pattern_at(self, point: QPointF) -> tuple[Neurons, Floats] | None:
        """The members, and the activations, of the thumbnail there."""
        place = QPointF(*self.camera.to_scene(point))
        for outline in self.picture.scene().outlines:
            for rect, levels in outline.patterns:
                if rect.contains(place):
                    return Neurons(self.session.sim, outline.members), levels
        return None

    def _meant(self, hit: Hit, *, adding: bool = False) -> Rows | None:
        """A cell counts for itself once it is selected, or when it is added to others; otherwise for its box."""
        if hit.cell is None:
            return hit.thing
        selected = self.session.selected(Neurons)
        return hit.cell if hit.cell.ids[0] in selected.ids or (adding and selected.cells.any()) else hit.thing

    def hover(self, point: QPointF) -> None:
        hit = self.hit(point)
        if self.brushing or hit.on_rim or (isinstance(hit.box, Pad) and hit.cell is not None):
            self.setCursor(_CURSORS.CrossCursor)
        elif hit.slider is not None:
            self.setCursor(_CURSORS.SizeHorCursor)
        else:
            idle = hit.thing is None and not self._pattern_at(point)
            self.setCursor(_CURSORS.ArrowCursor if idle else _CURSORS.PointingHandCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and event.modifiers() == _KEYS.NoModifier
        plain, hit = plain and not self.brushing, self.hit(event.position())
        if plain and hit.thing is None and not self._pattern_at(event.position()):
            self.spot = self.camera.to_scene(event.position()).round()
            with self.session.reporting():
                self.session.select(self.session.sim.add_neuron(at=self.spot))
            self.spot[0] += NEURON_SPACING
            self._fitted = False
        elif plain and hit.cell is not None and not isinstance(hit.box, Pad):
            self.session.select(hit.cell)
        elif plain and isinstance(hit.thing, Texts):
            self.text_editor.edit(hit.thing)
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            thing = self._meant(self.hit(QPointF(event.pos())))
            if thing is None:
                self.spot = self.camera.to_scene(QPointF(event.pos())).round()
                self.session.select()
            elif not is_selected(self.session, thing):
                self.session.select(thing)
        self.menu_wanted.emit(event.globalPos())

    # Painting

    def geometry_now(self) -> Geometry:
        return self.picture.geometry()

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        self.picture.draw(painter, exporting=exporting)
        if not exporting:
            self._draw_guides(painter)

    def _draw_guides(self, painter: QPainter) -> None:
        if self.spot is not None:
            centre = self.camera.pixel(*self.spot)
            painter.setPen(pen(theme.faded(theme.colours().accent, 0.7), 1.5))
            for arm in (QPointF(5, 0), QPointF(0, 5)):
                painter.drawLine(centre - arm, centre + arm)
        model = self.session.sim.model
        if not len(model.neurons) and not len(model.texts):
            draw_hint(painter, QRectF(self.rect()), _EMPTY_HINT)
