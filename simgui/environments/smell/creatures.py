"""Handles on the creatures and the other things in the world."""

import builtins
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.handles import Rows, Single, title_of
from simgui.editing.neurons import Neurons
from simgui.environments.smell.bodies import gone
from simgui.environments.smell.movement import Motion, Signal, compass_heading
from simgui.environments.smell.scene import Scene
from simgui.environments.smell.sensing import placement
from simgui.environments.smell.sight import seen_by, sight_sensors
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats, distinct, mapped, objects
from simgui.model.edits import Update
from simgui.model.network import NOBODY
from simgui.model.wiring import COMPASS, Probe, Site
from simgui.model.world import Eyes

_LEAST_PROGRESS = 0.01
"""A walk ends when a push brings the goal nearer by less than this share of its length."""


class Walls(Rows):
    table_name = "walls"


class Wall(Single, Walls):
    pass


class Bodies(Rows):
    """Objects or creatures."""

    @property
    def present(self) -> Any:
        """False while it is eaten up."""
        return self._as_read(gone(self.table)[self.table.rows(self.ids)] == 0)

    @property
    def bites_taken(self) -> Any:
        return self._as_read(self._state("bitten").astype(int))

    def _state(self, name: str) -> Column:
        return self.table.state(name)[self.table.rows(self.ids)]

    def _as_read(self, values: Column) -> Any:
        return values.item() if isinstance(self, Single) else values


class WorldObjects(Bodies):
    table_name = "objects"

    def unused(self) -> builtins.set[str]:
        return set() if self.column("speed").any() else {"heading"}

    def _sets_start(self) -> bool:
        """Reset does not undo the user's arrangement."""
        return True


class WorldObject(Single, WorldObjects):
    pass


class Creatures(Bodies):
    table_name = "creatures"

    @property
    def bumped(self) -> Any:
        """Whether something was in the way of its last move."""
        return self._as_read(self._state("bump") != 0)

    @property
    def bump_side(self) -> Any:
        """Where that was, in degrees to the left of straight ahead."""
        return self._as_read((self._state("bump_side") + 180) % 360 - 180)

    @property
    def reward(self) -> Any:
        """What its bite in the last move was worth."""
        return self._as_read(self._state("reward"))

    @property
    def neurons(self) -> Neurons:
        """Those that sense or move it."""
        names, neurons = self._names(), self.sim.model.neurons

        def theirs(wiring: Any) -> bool:
            return bool(wiring) and any(role.creature in names for role in wiring.roles)

        wired = mapped(neurons["sensor"], theirs, bool) | mapped(neurons["motor"], theirs, bool)
        return Neurons(self.sim, np.sort(neurons["id"][wired]))

    def unused(self) -> builtins.set[str]:
        return set() if self.column("metabolism").astype(bool).any() else {"energy"}

    def set_fields(self, **changes: Any) -> None:
        old = self.column("name")
        with self.sim.edit(title_of(changes)):
            super().set_fields(**changes)
            if "name" in changes:
                renamed = dict(zip(old, self.column("name"), strict=True))
                self._rewire(lambda name: renamed.get(name, name))

    def delete(self) -> None:
        """Their neurons stay, as plain ones."""
        if len(np.unique(self.ids)) == len(self.table):
            raise InvalidValue("", "the last creature cannot be deleted; switch the interaction off instead")
        names = self._names()
        with self.sim.edit("Delete"):
            self._rewire(lambda name: None if name in names else name)
            super().delete()

    def _names(self) -> builtins.set[str]:
        """All that a sensor or motor may call them."""
        return {*self.column("name"), *([""] if self.table.ids[0] in self.ids else [])}

    def _rewire(self, owner: Callable[[str], str | None]) -> None:
        neurons = self.sim.model.neurons
        for column in ("sensor", "motor"):
            old, codes = distinct(neurons[column])
            if (new := [wiring and wiring.rewired(owner) for wiring in old]) != old:
                rows = np.flatnonzero((objects(new) != objects(old))[codes])
                self.sim.history.apply("", Update("neurons", neurons["id"][rows], {column: objects(new)[codes[rows]]}))


class Creature(Single, Creatures):
    """Each push also steps the network while the world talks to it, unless `step` is false."""

    def smell(self, site: Site = "nose") -> Floats:
        """What it smells now at its nose or a whisker, by channel."""
        smell = self.sim.world.smell_at(self.place_of(Probe(site=site)), without=self)[0]
        return smell if self.present else np.zeros_like(smell)

    def sight(self) -> Floats:
        """What its eyes see now: a row for each ray from the left, with nearness, distance, red, green and blue."""
        return seen_by(Scene.of(self.sim.engine), self._rank, self.heading, self.eyes)

    def add_retina(self, name: str | None = None, at: ArrayLike | None = None) -> Group:
        """Add a population with an input for each ray of its eyes, or four with colour vision.

        It gets the usual eyes if it has none. A convolution layer takes the population as one row of pixels.
        """
        sim, eyes = self.sim, self.get("eyes") or Eyes()
        sensors = sight_sensors(eyes, self.name if self._rank else "")
        if name is None:
            name = next(sim.model.free_names("retina", 2)) if "retina" in sim else "retina"
        with sim.edit("Add retina"):
            self.set(eyes=eyes)
            retina = sim.add_population(name, len(sensors), rules.Linear(), at, columns=4 if eyes.colour else eyes.rays)
            retina.neurons.sensor = sensors
        return retina

    def place_of(self, probe: Probe) -> tuple[float, float]:
        """Where in the world a sensor of its is now."""
        body = self.table.record(self.ids[0])
        angle, reach = placement(probe, body)
        angle = math.radians(body["heading"] + angle)
        return body["x"] + reach * math.cos(angle), body["y"] - reach * math.sin(angle)

    @property
    def nearest_object(self) -> WorldObject | None:
        """The nearest that is not eaten up, or None."""
        id_ = self.sim.world.nearest_objects()[0][self._rank]
        return None if id_ == NOBODY else WorldObject(self.sim, id_)

    @property
    def signal(self) -> Signal:
        """What the output neurons ask of it now."""
        return Motion.of(self.sim.engine).signal(self._rank)

    def push(self, direction: str, *, step: bool = True) -> None:
        """Move one increment in a compass direction."""
        if str(direction).lower() not in COMPASS:
            raise InvalidValue("direction", f"should be one of {', '.join(COMPASS)}, not {direction!r}")
        self._push(compass_heading(COMPASS.index(direction.lower())), self.sim.world.increment, step)

    def push_towards(self, x: float, y: float, *, step: bool = True) -> bool:
        """Move up to one increment towards a point. Returns whether there is further to go."""
        world = self.sim.world
        inset = 1e-6 if world.edges == "wrap" else 0  # the far edge itself would wrap
        x = min(max(self.schema.check("x", x), inset), world.width - inset)
        y = min(max(self.schema.check("y", y), inset), world.height - inset)
        east, south = x - self.x, y - self.y
        distance = math.hypot(east, south)
        heading = math.degrees(math.atan2(-south, east)) % 360 if distance > 1e-9 else self.heading
        stride = min(distance, world.increment)
        self._push(heading, stride, step)
        return 1e-9 < math.dist((x, y), (self.x, self.y)) < distance - _LEAST_PROGRESS * stride

    def walk_to(self, x: float, y: float) -> None:
        """Push it towards a point until it arrives or gets no nearer."""
        with self.sim.edit("Walk"):
            while self.push_towards(x, y):
                pass

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within this block its motors rest."""
        held = self.sim.engine.held
        before, held[0] = held[0], self.ids[0] + 1
        try:
            yield
        finally:
            held[0] = before

    @property
    def _rank(self) -> int:
        """Its place among the creatures, oldest first, which is its row in the engine."""
        return int(np.searchsorted(self.table.ids, self.table.read("id", self.ids)[0]))

    def _push(self, heading: float, distance: float, step: bool) -> None:
        x, y, bumped, bearing = Motion.of(self.sim.engine).pushed(self._rank, heading, distance)
        pose = self.table.check({"x": x, "y": y, "heading": heading}, 1)
        for name, value in (("bump", 1.0), ("bump_side", bearing - heading)):
            pose[f"state_{name}"] = np.full_like(self._state(name), value if bumped else 0)
        self.sim.history.apply("Push", Update(self.table_name, self.ids, pose))
        if step and self.sim.model.run.senses:
            with self.held():
                self.sim.run(self.sim.model.period)
