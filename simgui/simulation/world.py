"""Handles on the world, its objects and its creature."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from simgui import formats
from simgui.engine.movement import Signal, compass_heading
from simgui.errors import FileError, InvalidValue
from simgui.formats import disk, native
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.edits import Assign, Delete, Update, insertion
from simgui.model.wiring import COMPASS, SITES, Sensor
from simgui.model.world import SIGNATURES
from simgui.simulation.handles import Rows, Settings, Single
from simgui.simulation.network import as_point

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation


class WorldObjects(Rows):
    table_name = "objects"


class WorldObject(Single, WorldObjects):
    pass


class Creatures(Rows):
    table_name = "creatures"

    def delete(self) -> None:
        raise InvalidValue("", "the creature cannot be deleted; switch the interaction off instead")


class Creature(Single, Creatures):
    """Each push also steps the network while the world talks to it, unless `step` is false."""

    def smell(self, site: str = "nose") -> Floats:
        """What it senses now at its nose or a whisker, by channel."""
        return self.sim.engine.smelling.now()[SITES.index(Sensor.check("site", site))]

    @property
    def signal(self) -> Signal:
        """What the output neurons ask of it now."""
        return self.sim.engine.moving.signal()

    def push(self, direction: str, *, step: bool = True) -> None:
        """Move one increment in a compass direction."""
        if str(direction).lower() not in COMPASS:
            raise InvalidValue("direction", f"should be one of {', '.join(COMPASS)}, not {direction!r}")
        self._push(compass_heading(COMPASS.index(direction.lower())), self.sim.world.increment, step)

    def push_towards(self, x: float, y: float, *, step: bool = True) -> bool:
        """Move up to one increment towards a point. Returns whether there is further to go."""
        world = self.sim.world
        inset = 1e-6 if world.edges == "wrap" else 0  # the far edge itself would wrap
        east = min(max(self.schema.check("x", x), inset), world.width - inset) - self.x
        south = min(max(self.schema.check("y", y), inset), world.height - inset) - self.y
        distance, before = math.hypot(east, south), (self.x, self.y)
        heading = math.degrees(math.atan2(-south, east)) % 360 if distance > 1e-9 else self.heading
        stride = min(distance, world.increment)
        self._push(heading, stride, step)
        return distance > stride + 1e-9 and math.dist(before, (self.x, self.y)) > stride * (1 - 1e-6)

    def walk_to(self, x: float, y: float) -> None:
        """Push it towards a point until it arrives or an object blocks it."""
        with self.sim.edit("Walk"):
            while self.push_towards(x, y):
                pass

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within this block its motors rest."""
        self.sim.engine.held[0] += 1
        try:
            yield
        finally:
            self.sim.engine.held[0] -= 1

    def _push(self, heading: float, distance: float, step: bool) -> None:
        x, y = self.sim.engine.moving.pushed(heading, distance)
        pose = self.table.check({"x": x, "y": y, "heading": heading}, 1)
        self.sim.history.apply("Push", Update(self.table_name, self.ids, pose))
        if step and self.sim.model.run.senses:
            with self.held():
                self.sim.step()


class World(Settings):
    def __init__(self, sim: "Simulation") -> None:
        super().__init__(sim, "world")

    @property
    def objects(self) -> WorldObjects:
        return WorldObjects(self.sim, self.sim.model.objects.ids)

    @property
    def creature(self) -> Creature:
        return Creature(self.sim, self.sim.model.creatures.ids[0])

    def add_object(self, kind: str, at: Any, signature: Sequence[float] | None = None) -> WorldObject:
        """Without a signature it gets the usual one of its kind."""
        x, y = as_point(at)
        usual = SIGNATURES.get(str(kind).lower(), (1.0,))
        values = {"kind": kind, "x": x, "y": y, "signature": usual if signature is None else signature}
        edit = insertion(self.sim.model, "objects", 1, values)
        self.sim.history.apply("Add object", edit)
        return WorldObject(self.sim, edit.rows["id"])

    def open(self, source: disk.PathLike) -> list[str]:
        """Replace the world with that of a file or example. Returns the import report, if there is one."""
        document = formats.read(source)
        self.adopt(document)
        return document.report

    def adopt(self, document: formats.Document) -> None:
        if not document.has_world:
            raise FileError(f"{document.path or document.title}: holds a network but no world")
        self.replace_with(document.model)
        self.sim.files.protect(document)

    def save(self, path: disk.PathLike) -> None:
        """Write the world alone, as a `.wld` file."""
        self.sim.files.write(path, native.world_text(self.sim.model))

    def replace_with(self, other: Model) -> None:
        model, apply = self.sim.model, self.sim.history.apply
        with self.sim.edit("Open world"):
            apply("", Assign("world", other.world), Delete("objects", model.objects.ids))
            things = {column: other.objects.read(column, other.objects.ids) for column in other.objects.fields}
            apply("", insertion(model, "objects", len(other.objects), things))
            # The creature keeps its id and name, so that handles and recorders stay valid.
            pose = {column: other.creatures[column].copy() for column in other.creatures.fields if column != "name"}
            apply("", Update("creatures", model.creatures.ids, pose))
