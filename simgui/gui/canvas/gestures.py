"""What a press, drag and release does on the canvas."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from simgui.gui import theme
from simgui.gui.painting import draw_arrow, pen
from simgui.gui.panel import Gesture
from simgui.simulation.handles import Rows
from simgui.simulation.network import Links, Neuron, Neurons

if TYPE_CHECKING:
    from simgui.gui.canvas.view import Canvas


class Pan(Gesture):
    def __init__(self, canvas: "Canvas", point: QPointF) -> None:
        self.canvas, self.point = canvas, point

    def move(self, point: QPointF) -> None:
        self.canvas.look(self.canvas.camera.panned(point - self.point))
        self.point = point


class Move(Gesture):
    """Drags the selection by one of its neurons. A click selects that neuron alone."""

    def __init__(self, canvas: "Canvas", neuron: Neuron, point: QPointF) -> None:
        self.canvas, self.neuron = canvas, neuron
        if neuron.ids[0] not in canvas.session.selected(Neurons).ids:
            canvas.session.select(neuron)
        self.neurons = canvas.session.selected(Neurons)
        self.offsets = self.neurons.positions - canvas.camera.to_scene(point)

    def move(self, point: QPointF) -> None:
        with self.neurons.sim.edit("Move", self):
            self.neurons.move_to((self.offsets + self.canvas.camera.to_scene(point)).round(1))

    def click(self) -> None:
        self.canvas.session.select(self.neuron)


class DrawLink(Gesture):
    """Drags from a neuron's rim to a target. If that neuron is selected, all selected neurons are sources."""

    def __init__(self, canvas: "Canvas", neuron: Neuron, point: QPointF) -> None:
        self.canvas, self.neuron, self.point = canvas, neuron, point
        selected = canvas.session.selected(Neurons)
        self.sources = selected if neuron.ids[0] in selected.ids else neuron
        self.origins = self.sources.positions[:200]
        self.has_left = False

    def move(self, point: QPointF) -> None:
        self.point = point
        self.has_left |= self.canvas.neuron_at(point, slack=6) != self.neuron

    def click(self) -> None:
        self.canvas.session.select(self.neuron)

    def drop(self, point: QPointF) -> None:
        target = self.canvas.neuron_at(point, slack=6)
        if target is not None and self.has_left:
            self.canvas.link(self.sources, target)

    def paint(self, painter: QPainter) -> None:
        for x, y in self.origins:
            draw_arrow(painter, self.canvas.camera.pixel(x, y), self.point, theme.colours().accent, 2)


class Lasso(Gesture):
    """Selects what lies in a rectangle. A click selects the link under it, or else marks the spot for new neurons."""

    def __init__(self, canvas: "Canvas", point: QPointF, link: Rows | None = None, *, adding: bool) -> None:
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
        caught = zip((Neurons, Links), self.canvas.geometry_now().within(self.area.normalized()), strict=True)
        session.select(
            *(kind(session.sim, [*ids, *(session.selected(kind).ids if self.adding else ())]) for kind, ids in caught)
        )

    def paint(self, painter: QPainter) -> None:
        painter.setPen(pen(theme.colours().accent, 1, Qt.PenStyle.DashLine))
        painter.setBrush(theme.faded(theme.colours().accent, 0.08))
        painter.drawRect(self.area.normalized())


class LassoTargets(Lasso):
    """With Shift: offers to connect the selected neurons to those in the rectangle."""

    def drop(self, point: QPointF) -> None:
        session = self.canvas.session
        targets = Neurons(session.sim, sorted(self.canvas.geometry_now().within(self.area.normalized())[0]))
        if len(targets):
            self.canvas.offer_to_connect(session.selected(Neurons), targets)
