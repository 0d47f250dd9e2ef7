"""How the World panel shows one kind of environment, and what features draw over it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from simgui.environments.pictures import Picture, Shape
from simgui.gui.drawing import theme
from simgui.gui.drawing.camera import Camera
from simgui.gui.drawing.painting import pen
from simgui.gui.shell.panel import Gesture
from simgui.gui.shell.session import Session
from simgui.gui.world import readout
from simgui.gui.world.shapes import paint_shapes
from simgui.simulation import Simulation

if TYPE_CHECKING:
    from simgui.gui.world.view import WorldView

PADDING = 10
_LARGEST_UNIT = 130.0
"""In pixels, so that a map of three cells does not fill a screen."""


@dataclass(frozen=True)
class Frame:
    """One painting of the World panel, as an overlay gets it."""

    painter: QPainter
    camera: Camera
    """From the environment's units to pixels. In a grid, cell (r, c) has its middle at x = c + 0.5, y = r + 0.5."""
    area: QRectF
    """The pixels that the environment covers."""
    session: Session
    exporting: bool

    @property
    def sim(self) -> Simulation:
        return self.session.sim

    def paint(self, shapes: Iterable[Shape]) -> None:
        """Paint shapes of `environments.pictures`, which are in the environment's units."""
        paint_shapes(self.painter, self.camera, shapes, vectors=self.exporting)


Overlay = Callable[[Frame], None]
overlays: list[Overlay] = []
"""Painted in every World panel and export, above the ground and below what moves. A view has a list of its own too."""


class Stage:
    """Shows an environment's `picture` beside its numbers. A subclass with a `kind` serves that environment instead."""

    kinds: ClassVar[dict[str, type[Stage]]] = {}
    tools: ClassVar[tuple[str, ...]] = ("environment as Settings",)
    """The ids of the actions in the panel's header."""
    footer: ClassVar[int] = 0
    """The pixels kept free below the picture."""

    def __init_subclass__(cls, kind: str) -> None:
        Stage.kinds[kind] = cls

    def __init__(self, view: WorldView) -> None:
        self.view, self.session = view, view.session

    @property
    def room(self) -> QRectF:
        """The pixels left of the read-out."""
        return QRectF(self.view.rect()).adjusted(PADDING, PADDING, -readout.WIDTH - 2 * PADDING, -PADDING - self.footer)

    @property
    def strip(self) -> QRectF:
        """The pixels of the read-out."""
        view = self.view
        return QRectF(view.width() - readout.WIDTH - PADDING, PADDING, readout.WIDTH, view.height() - 2 * PADDING)

    @property
    def camera(self) -> Camera:
        return self._camera_for(self._picture() or Picture(1, 1))

    def appearance(self) -> object:
        """Differs after any step that changes what is shown."""
        return self.session.sim.steps

    def menu(self) -> list[str]:
        """The entries of the context menu."""
        return ["World/Environment", "environment", "|", "export-world"]

    def point_at(self, point: QPointF | None) -> None:
        """The context menu is about to open, at this pixel or by keyboard."""

    def begin(self, event: QMouseEvent) -> Gesture | None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.session.select(self.session.sim.episode)
        return None

    def cursor(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def draw(self, painter: QPainter, *, exporting: bool) -> None:
        sim, colours = self.session.sim, theme.colours()
        if (picture := self._picture()) is None:
            readout.paint_numbers(painter, self.strip.united(self.room), sim)
            return
        camera = self._camera_for(picture)
        area = QRectF(camera.pixel(0, 0), camera.pixel(picture.width, picture.height))
        frame = Frame(painter, camera, area, self.session, exporting)
        painter.setPen(pen(colours.line, 1.5))
        painter.setBrush(colours.ground)
        painter.drawRoundedRect(area, 6, 6)
        painter.save()
        painter.setClipRect(area)
        frame.paint(picture.scenery)
        self.paint_overlays(frame)
        frame.paint(picture.actors)
        painter.restore()
        readout.paint_numbers(painter, self.strip, sim)

    def paint_overlays(self, frame: Frame) -> None:
        for overlay in (*overlays, *self.view.overlays):
            frame.painter.save()
            overlay(frame)
            frame.painter.restore()

    def _picture(self) -> Picture | None:
        sim = self.session.sim
        return sim.environment.picture_in(sim.engine)

    def _camera_for(self, picture: Picture) -> Camera:
        return Camera.fitting(QRectF(0, 0, picture.width, picture.height), self.room, _LARGEST_UNIT)
