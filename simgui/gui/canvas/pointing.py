"""What is under the mouse."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF

from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Link
from simgui.editing.neurons import Neuron
from simgui.editing.projections import Projections
from simgui.editing.texts import Text
from simgui.gui.canvas.boxes import Box
from simgui.gui.canvas.geometry import Geometry
from simgui.simulation import Simulation

_RIM = 0.72
_BOX_RIM = 5


@dataclass
class Hit:
    thing: Rows | None = None
    on_rim: bool = False
    box: Box | None = None
    cell: Neuron | None = None
    slider: int | None = None


def hit_at(sim: Simulation, geometry: Geometry, point: QPointF) -> Hit:
    """Small things come before the large ones that they may lie on."""
    scene, place = geometry.scene, QPointF(*geometry.camera.to_scene(point))
    neuron, disc = geometry.neuron_at(point, slack=4), geometry.disc_at(point)
    if neuron and (disc is None or neuron[1] < 0.9):
        return Hit(Neuron(sim, neuron[0]), neuron[1] > _RIM and geometry.radius > 7)
    if disc is not None:
        return Hit(Link(sim, disc))
    for outline, tag in reversed(geometry.tags.items()):
        if tag.contains(place):
            return Hit(Groups(sim, [outline.id])[0])
    for note in reversed(scene.notes):
        if note.rect.contains(place):
            return Hit(Text(sim, note.id))
    rim = min(_BOX_RIM / geometry.scale, 9)
    for box in reversed(scene.boxes):
        if box.rect.adjusted(-rim, -rim, rim, rim).contains(place):
            cell, on_rim = box.cell_at(place), not box.rect.adjusted(rim, rim, -rim, -rim).contains(place)
            group = Groups(sim, [box.id])[0]
            return Hit(group, on_rim, box, None if cell is None else Neuron(sim, cell), box.slider_at(place))
    if (arrow := geometry.arrow_at(point)) is not None:
        return Hit(Projections(sim, [arrow])[0])
    return Hit(None if (line := geometry.line_at(point)) is None else Link(sim, line))
