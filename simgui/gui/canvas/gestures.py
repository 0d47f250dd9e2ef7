"""What a press, drag and release does on the canvas."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons, voltage_ranges
from simgui.gui.canvas.boxes import Box, has_sliders
from simgui.gui.canvas.selection import KINDS, Placement, is_selected, link_ends
from simgui.gui.drawing import theme
from simgui.gui.drawing.painting import draw_arrow, pen
from simgui.gui.shell.panel import Gesture
from simgui.model.columns import Ids
from simgui.model.network import NOBODY

if TYPE_CHECKING:
    from simgui.gui.canvas.view import Canvas


class Pan(Gesture):
    def __init__(self, canvas: Canvas, point: QPointF) -> None:
        self.canvas, self.point = canvas, point

    def move(self, point: QPointF) -> None:
        self.canvas.look(self.canvas.camera.panned(point - self.point))
        self.point = point


class Move(Gesture):
    """Drags the selection by one of its neurons, groups or texts. A click selects that thing alone."""

    def __init__(self, canvas: Canvas, thing: Rows, point: QPointF) -> None:
        self.canvas, self.thing, self.start = canvas, thing, canvas.camera.to_scene(point)
        if not is_selected(canvas.session, thing):
            canvas.session.select(thing)
        self.placement = Placement(canvas.session, canvas.picture.scene())

    def move(self, point: QPointF) -> None:
        self.placement.shift(self.canvas.camera.to_scene(point) - self.start, "Move", self)

    def click(self) -> None:
        self.canvas.session.select(self.thing)


class DrawLink(Gesture):
    """Drags from a rim to a target. If the rim's owner is selected, all that is selected are sources."""

    def __init__(self, canvas: Canvas, thing: Rows, point: QPointF) -> None:
        self.canvas, self.thing, self.point, self.has_left = canvas, thing, point, False
        self.sources = canvas.session.selection if is_selected(canvas.session, thing) else [thing]
        geometry = canvas.geometry_now()
        self.origins = [geometry.pixels_of(end)[:200] for end in link_ends(self.sources)]

    def move(self, point: QPointF) -> None:
        self.point = point
        self.has_left |= self.canvas.target_at(point) != self.thing

    def click(self) -> None:
        self.canvas.session.select(self.thing)

    def drop(self, point: QPointF) -> None:
        target = self.canvas.target_at(point)
        if target is not None and self.has_left:
            self.canvas.link(self.sources, target)

    def paint(self, painter: QPainter) -> None:
        for origins in self.origins:
            for x, y in origins:
                draw_arrow(painter, QPointF(x, y), self.point, theme.colours().accent, 2)


class Slide(Gesture):
    """Drags one of a box's sliders."""

    def __init__(self, canvas: Canvas, box: Box, index: int, point: QPointF) -> None:
        self.canvas, self.track, self.index = canvas, box.track(index), index
        self.group = Groups(canvas.session.sim, [box.id])[0]
        self.move(point)

    def move(self, point: QPointF) -> None:
        role, share = self.group.role, (self.canvas.camera.to_scene(point)[0] - self.track.left()) / self.track.width()
        span, values = role.high - role.low, list(role.value)
        value = round(float(role.low + share * span), 2 - math.floor(math.log10(span)))
        values[self.index] = min(max(value, role.low), role.high)
        with self.group.sim.edit("Slide", self):
            self.group.set(**{"role.value": tuple(values)})


class Press(Gesture):
    """Clicks a button on a box, which acts on that box. Among several such boxes, the selection tells which."""

    def __init__(self, canvas: Canvas, group: Rows, action: str) -> None:
        self.canvas, self.group, self.action = canvas, group, action

    def click(self) -> None:
        if sum(bool(getattr(box, "buttons", ())) for box in self.canvas.picture.scene().boxes) > 1:
            self.canvas.session.select(self.group)
        self.canvas.pressed.emit(self.action)


class Brush(Gesture):
    """Makes the neurons and cells that it passes fully active, or when erasing brings them to rest."""

    def __init__(self, canvas: Canvas, point: QPointF, *, erasing: bool) -> None:
        self.canvas, self.point, self.erasing = canvas, point, erasing
        self.done = np.zeros(0, np.int64)
        self.move(point)

    def move(self, point: QPointF) -> None:
        sim = self.canvas.session.sim
        ids = np.setdiff1d(self.canvas.geometry_now().touched(self.point, point), self.done)
        self.point, self.done = point, np.concatenate((self.done, ids))
        owners = sim.model.neurons.read("group", ids)
        with sim.edit("Erase" if self.erasing else "Paint", self):
            for owner in np.unique(owners).tolist():
                if owner != NOBODY and has_sliders(sim.model.groups.value("role", owner)):
                    self._paint_value(Groups(sim, [owner])[0], ids[owners == owner])
                else:
                    self._paint(Neurons(sim, ids[owners == owner]))

    def _paint_value(self, group: Rows, cells: Ids) -> None:
        values = np.array(group.role.value)
        values[np.searchsorted(group.neurons.ids, cells)] = 0 if self.erasing else group.role.high
        group.set(**{"role.value": tuple(values.tolist())})

    def _paint(self, neurons: Neurons) -> None:
        if self.erasing:
            neurons.clear()
            return
        firing = neurons.spiking & ~neurons.column("clamped")
        lower, upper = neurons[~firing].limits()
        neurons[~firing].set(activation=np.clip(1.0, lower, upper))
        # A spiking neuron's activation is its rate, which cannot be set; past its threshold it fires.
        rest, threshold = voltage_ranges(neurons[firing].column("rule"))
        if firing.any():
            neurons[firing].set(voltage=threshold + (threshold - rest) / 2)


class Lasso(Gesture):
    """Selects what lies in a rectangle. A click selects the link under it, or else marks the spot for new neurons."""

    def __init__(self, canvas: Canvas, point: QPointF, link: Rows | None = None, *, adding: bool) -> None:
        self.canvas, self.link, self.adding = canvas, link, adding
        self.area = QRectF(point, point)

    def move(self, point: QPointF) -> None:
        self.area.setBottomRight(point)

    def click(self) -> None:
        if self.link is not None:
            (self.canvas.session.toggle if self.adding else self.canvas.session.select)(self.link)
        elif not self.adding:
            self.canvas.spot = self.canvas.camera.to_scene(self.area.topLeft()).round()
            self.canvas.session.select()

    def drop(self, point: QPointF) -> None:
        session = self.canvas.session
        session.select(*(session.selection if self.adding else ()), *self.caught())

    def caught(self) -> list[Rows]:
        ids = self.canvas.geometry_now().within(self.area.normalized())
        return [kind(self.canvas.session.sim, ids[kind.table_name]) for kind in KINDS]

    def paint(self, painter: QPainter) -> None:
        painter.setPen(pen(theme.colours().accent, 1, Qt.PenStyle.DashLine))
        painter.setBrush(theme.faded(theme.colours().accent, 0.08))
        painter.drawRect(self.area.normalized())


class LassoTargets(Lasso):
    """With Shift: offers to connect the selection to what lies in the rectangle."""

    def drop(self, point: QPointF) -> None:
        self.canvas.offer_to_connect(self.canvas.session.selection, self.caught())
