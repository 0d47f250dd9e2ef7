"""Puts a frame of the canvas together, and keeps what can be used again for the next."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter

from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.editing.projections import Projections
from simgui.gui.canvas import group_painter
from simgui.gui.canvas.arrow_labels import LABEL_FONT, ArrowLabel, paint_labels, place_labels
from simgui.gui.canvas.box_painter import SMALLEST_WORDS, cell_radius, in_scene, paint_boxes
from simgui.gui.canvas.boxes import MOST_SLIDERS, RADIUS, Box, Framed, legible_size
from simgui.gui.canvas.captions import Captions
from simgui.gui.canvas.geometry import Geometry
from simgui.gui.canvas.layer import Layer
from simgui.gui.canvas.link_painter import paint_links, paint_threads
from simgui.gui.canvas.neuron_painter import SMALLEST_CELL_TEXT, Appearance, paint_bodies, paint_rings
from simgui.gui.canvas.projection_painter import paint_arrow, paint_teaching, paint_thin, sign_of
from simgui.gui.canvas.scene import Arrow, Scene
from simgui.gui.canvas.selection import KINDS
from simgui.gui.drawing import theme
from simgui.gui.forms.numbers import short_text
from simgui.model.columns import Floats, Ids
from simgui.model.matrix import Matrix
from simgui.model.network import NOBODY
from simgui.progress import report

if TYPE_CHECKING:
    from simgui.gui.canvas.view import Canvas

Marks = dict[str, Ids]
"""Ids, by the name of their table."""

_AFTERGLOW_MS = 600
_MOST_THICK_ARROWS = 100
_MOST_UNFOLDED = 3


class Picture:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.layer = Layer()
        self.preview: tuple[Ids, Floats] | None = None
        self._cache: dict[str, tuple[object, Any]] = {}
        self._shown_step = self._earlier_step = canvas.session.sim.steps
        self._afterglow = QTimer(canvas, singleShot=True, interval=_AFTERGLOW_MS)
        self._afterglow.timeout.connect(self._fade)

    def forget(self) -> None:
        self._cache.clear()
        self.preview = None
        self._shown_step = self._earlier_step = self._canvas.session.sim.steps

    def scene(self) -> Scene:
        model = self._canvas.session.sim.model
        return self._cached("scene", Scene.key(model), lambda: Scene(model))

    def geometry(self) -> Geometry:
        scene, canvas = self.scene(), self._canvas
        model = scene.model
        stamps = model.neurons.stamp("sensor", "motor"), model.links.stamp("source", "target")
        few = [_few(canvas.session.selected(kind)) if scene.outlines else () for kind in (Neurons, Links)]
        key = (scene, stamps, model.preferences.show_links, canvas.camera, canvas.size(), few)
        return self._cached("geometry", key, lambda: Geometry(scene, canvas.camera, QRectF(canvas.rect()), *few))

    def captions(self) -> Captions:
        geometry = self.geometry()
        model = geometry.model
        world = [table.structure for table in model.tables.values()]  # they name the channels
        return self._cached("captions", (geometry, model.neurons.stamp("label"), world), lambda: Captions(geometry))

    def arrow_labels(self) -> list[ArrowLabel]:
        geometry = self.geometry()
        arrows = geometry.arrows_in_sight if geometry.scale >= SMALLEST_WORDS else []
        return self._labels_of(arrows, legible_size(LABEL_FONT, geometry.scale))

    def extent(self, neuron_margin: float, margin: float) -> QRectF:
        """The scene's, with the words on its arrows."""
        extent, arrows = self.scene().extent(neuron_margin, margin), self.geometry().arrows
        for label in self._labels_of(arrows) if len(arrows) <= _MOST_THICK_ARROWS else ():
            extent |= label.rect.adjusted(-8, -8, 8, 8)
        return extent

    def _labels_of(self, arrows: list[Arrow], size: int = LABEL_FONT) -> list[ArrowLabel]:
        scene = self.scene()
        ids = [arrow.id for arrow in arrows]
        texts = [projection.caption for projection in Projections(self._canvas.session.sim, ids)]
        return self._cached("labels", (scene, ids, texts, size), lambda: place_labels(scene, arrows, texts, size))

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        session, geometry, nothing = self._canvas.session, self.geometry(), np.zeros(0, np.int64)
        selected = {kind.table_name: nothing if exporting else session.selected(kind).ids for kind in KINDS}
        sources = {"neurons": nothing, "groups": nothing}
        sources |= {} if exporting else {each.table_name: each.ids for each in self._canvas.sources}
        model, preview = geometry.model, None if exporting else self.preview
        lesions = model.neurons.stamp("rule", "lesioned"), model.groups.stamp("damage", "name"), model.run.seed
        looks = self._cached("looks", (lesions, preview and object()), lambda: Appearance(model, preview))
        since = self._flashes_since(exporting)
        self._draw_links(painter, geometry, selected, exporting)
        with in_scene(painter, geometry):
            stamps = (
                model.links.stamp("modulator", "learning", "target"),
                model.projections.stamp("modulator", "learning"),
            )
            for way in self._cached("modulations", (geometry.scene, stamps), geometry.scene.modulations):
                paint_teaching(painter, way)
            self._draw_projections(painter, geometry, set(selected["projections"].tolist()))
        chosen, marked = set(selected["groups"].tolist()), set(sources["groups"].tolist())
        paint_boxes(painter, geometry, looks, since, chosen, marked, vectors=exporting)
        paint_threads(painter, geometry)
        self.captions().paint(painter)
        paint_rings(painter, geometry, selected["neurons"], sources["neurons"])
        rows = geometry.visible
        levels = looks.levels(rows, looks.spans[rows])
        paint_bodies(painter, looks, rows, geometry.centres, geometry.radius, levels, since, vectors=exporting)
        with in_scene(painter, geometry):
            self._draw_words(painter, geometry, chosen, marked, set(selected["texts"].tolist()))

    def _flashes_since(self, exporting: bool) -> int:
        """Spikes after this step flash: all that came since the frame before, however many steps that is."""
        step = self._canvas.session.sim.steps
        if step != self._shown_step and not exporting:
            self._earlier_step, self._shown_step = self._shown_step, step
            self._afterglow.start()
        return self._earlier_step if self._earlier_step < step == self._shown_step else max(step - 1, 0)

    def _fade(self) -> None:
        """Once the run has paused, the flashes of a long last frame would hide all rates."""
        self._earlier_step = self._shown_step
        self._canvas.update()

    def _draw_links(self, painter: QPainter, geometry: Geometry, selected: Marks, exporting: bool) -> None:
        canvas, model = self._canvas, geometry.model

        def backdrop(onto: QPainter) -> Iterator[None]:
            if not exporting:  # a picture has a background of its own, or none
                onto.fillRect(canvas.rect(), theme.colours().surface)
            with in_scene(onto, geometry):
                for outline in geometry.showing(geometry.scene.outlines):
                    group_painter.paint_outline(onto, outline)
            if model.preferences.show_links:
                yield from paint_links(onto, geometry, selected["links"], selected["neurons"], vectors=exporting)

        if exporting:
            for _ in backdrop(painter):
                report()
            return
        edits = model.links.stamp("weight", "frozen", "lesioned", "learning")
        shape = (geometry, theme.colours(), canvas.devicePixelRatioF(), selected["links"].tobytes(), edits)
        # A loose group may teach its links without their having a rule.
        learns = any(model.links.different("learning"))
        values = (learns or bool(geometry.scene.outlines)) and model.step
        if not self.layer.paint(painter, canvas, shape, values, backdrop):
            QTimer.singleShot(0, canvas, canvas.update)

    def _draw_projections(self, painter: QPainter, geometry: Geometry, selected: set[int]) -> None:
        arrows, table = geometry.arrows_in_sight, geometry.model.projections
        ids = np.array([arrow.id for arrow in arrows], np.int64)
        columns = (table.read(name, ids) for name in ("links", "mapped", "scale", "lesioned"))
        signs = list(map(_sign, *columns, strict=True))
        if len(arrows) > _MOST_THICK_ARROWS and geometry.scale < SMALLEST_WORDS:
            paint_thin(painter, arrows, signs, selected)
            return
        for arrow, sign in zip(arrows, signs, strict=True):
            row = table.record(arrow.id)
            badge = "ƒ" if row["function"] and not row["lesioned"] else sign  # a + on a product would read as a sum
            if row["learning"] and row["error"] != NOBODY:
                paint_teaching(painter, geometry.scene.way_to(arrow, row["error"]))
            learns = bool(row["learning"]) and not row["frozen"]
            paint_arrow(painter, arrow, sign, badge, selected=arrow.id in selected, frozen=row["frozen"], learns=learns)

    def _draw_words(
        self, painter: QPainter, geometry: Geometry, groups: set[int], sources: set[int], texts: set[int]
    ) -> None:
        scene = geometry.scene
        outlines = geometry.showing(scene.outlines)
        for outline in outlines:
            group_painter.paint_frame(
                painter, outline.rect, selected=outline.id in groups, source=outline.id in sources
            )
            group_painter.paint_tag(painter, outline, geometry.tags[outline], selected=outline.id in groups)
            group_painter.paint_patterns(painter, outline)
        if geometry.scale >= SMALLEST_WORDS:
            frames = [*geometry.showing(scene.boxes), *outlines]
            for frame, group in zip(frames, Groups(self._canvas.session.sim, [f.id for f in frames]), strict=True):
                warning = group.warning or (f"{group.damage:.0%} damaged" if group.damage else "")
                group_painter.paint_state(painter, frame.rect, group.status or _values(geometry, frame), warning)
        paint_labels(painter, self.arrow_labels())
        for note in geometry.showing(scene.notes):
            group_painter.paint_frame(painter, note.rect.adjusted(-3, 0, 3, 0), selected=note.id in texts, source=False)
            group_painter.paint_note(painter, note)

    def _cached[T](self, name: str, key: object, build: Callable[[], T]) -> T:
        if name not in self._cache or self._cache[name][0] != key:
            self._cache[name] = key, build()
        return self._cache[name][1]


def _few(selected: Rows) -> tuple[int, ...]:
    return tuple(selected.ids.tolist()) if len(selected) <= _MOST_UNFOLDED else ()


def _sign(links: Matrix, mapped: bool, scale: float, lesioned: bool) -> str:
    return "×" if lesioned else sign_of(np.array([scale]) if mapped else links.weights)


def _values(geometry: Geometry, frame: Framed) -> str:
    """The few values of a stimulus or layer, once its cells are too small to hold them."""
    if not (isinstance(frame, Box) and frame.role.sets_members and len(frame.rows) <= MOST_SLIDERS):
        return ""
    values = geometry.model.neurons["activation"][frame.rows]
    legible = cell_radius(geometry, frame) >= SMALLEST_CELL_TEXT * RADIUS
    unfed = frame.role.size_in(1) and not values.any()
    return "" if legible or unfed else "  ".join(map(short_text, values))
