"""The handle on the world."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simgui import formats
from simgui.editing import paths
from simgui.editing.copying import replaced
from simgui.editing.handles import Rows, Settings, Things, add_row
from simgui.editing.levels import as_point, as_points
from simgui.environments.smell.bodies import NOWHERE, gone
from simgui.environments.smell.creatures import Creature, Creatures, Wall, Walls, WorldObject, WorldObjects
from simgui.environments.smell.parts import CREATURES, OBJECTS, WALLS, WORLD
from simgui.environments.smell.sensing import Senses
from simgui.errors import FileError
from simgui.formats import disk, native
from simgui.model import Model
from simgui.model.columns import Columns, Floats, Ids, objects
from simgui.model.edits import Assign, Delete, Insert, Update
from simgui.model.environment import DEFAULT_KIND
from simgui.model.network import NOBODY
from simgui.model.parts import TablePart, declared
from simgui.model.sections import Section
from simgui.model.world import LOOKS, SIGNATURES

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

__all__ = ["Creature", "Creatures", "Wall", "Walls", "World", "WorldObject", "WorldObjects"]


class World(Settings):
    """The smell world: its settings as attributes, and its creatures, objects and walls."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim, "world")

    @property
    def objects(self) -> WorldObjects:
        """All of them, oldest first."""
        return WorldObjects(self.sim, self.sim.model[OBJECTS].ids)

    @property
    def walls(self) -> Walls:
        """All of them, oldest first."""
        return Walls(self.sim, self.sim.model[WALLS].ids)

    @property
    def creatures(self) -> Creatures:
        """All of them, oldest first."""
        return Creatures(self.sim, self.sim.model[CREATURES].ids)

    @property
    def creature(self) -> Creature:
        """The first."""
        return Creature(self.sim, self.sim.model[CREATURES].ids[0])

    def add_object(
        self, kind: str, at: ArrayLike, signature: Sequence[float] | None = None, **fields: Any
    ) -> WorldObject:
        """Without a signature it gets the usual one of its kind. `fields` may set range, food, speed and the rest."""
        x, y = as_point(at)
        usual = SIGNATURES.get(str(kind).lower(), (1.0,))
        values = {"kind": kind, "x": x, "y": y, "signature": usual if signature is None else signature}
        return add_row(self.sim, OBJECTS, **values | fields)

    def add_wall(self, start: ArrayLike, end: ArrayLike) -> Wall:
        """Add a straight barrier from one (x, y) to another."""
        ends = dict(zip(("x1", "y1", "x2", "y2"), (*as_point(start), *as_point(end)), strict=True))
        return add_row(self.sim, WALLS, **ends)

    def add_creature(
        self, name: str | None = None, at: ArrayLike | None = None, look: str = "mouse", **fields: Any
    ) -> Creature:
        """It gets the usual smell of its look, and so does a creature that has been alone and has none."""
        model, look = self.sim.model, self.creatures.schema.check("look", look)
        x, y = self.roomiest_place() if at is None else as_point(at)
        if name is None:
            name = look if look and look not in model.names else next(model.free_names(look, 2))
        values = {"name": name, "look": look, "x": x, "y": y, "signature": LOOKS.get(look, ())}
        with self.sim.edit("Add creature"):
            if len(model[CREATURES]) == 1 and not self.creature.signature:
                self.creature.signature = LOOKS.get(self.creature.look, ())
            return add_row(self.sim, CREATURES, **values | fields)

    def roomiest_place(self) -> Floats:
        """A place far from all objects and creatures."""
        model, shares = self.sim.model, np.linspace(0.15, 0.85, 15)
        places = np.stack(np.meshgrid(shares * model[WORLD].width, shares * model[WORLD].height), -1).reshape(-1, 2)
        taken = np.concatenate([np.column_stack((each["x"], each["y"])) for each in (model[OBJECTS], model[CREATURES])])
        return places[np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1).argmax()].round()

    def smell_at(self, points: ArrayLike, without: Things | None = None) -> Floats:
        """A row of channels for each (x, y). `without` is a creature whose own smell is left out."""
        senses, creatures = Senses.of(self.sim.engine), self.sim.model[CREATURES]
        row = NOWHERE if without is None else creatures.rows(Creatures.of(self.sim, without).ids)[0]
        return senses.at(as_points(points), row)

    def nearest_objects(self) -> tuple[Ids, Floats]:
        """For each creature, the id of the nearest object that is there and its distance; -1 and inf for none."""
        things, creatures = self.sim.model[OBJECTS], self.creatures
        ids = things.ids[gone(things)[things.rows(things.ids)] == 0]
        gaps = np.hypot(*(things.read(axis, ids) - creatures.column(axis)[:, None] for axis in "xy"))
        gaps = np.column_stack((gaps, np.full(len(creatures), np.inf)))
        return np.append(ids, NOBODY)[gaps.argmin(axis=1)], gaps.min(axis=1)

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

    def save(self, path: disk.PathLike, *, overwrite: bool = False) -> None:
        """Write the world alone, as a `.wld` file."""
        self.sim.files.write(path, native.world_text(self.sim.model), overwrite=overwrite)

    def replace_with(self, other: Model) -> None:
        model, apply = self.sim.model, self.sim.history.apply
        with self.sim.edit("Open world"):
            unread = [each for each in model.unread if each.within != "world"]
            unread += [each for each in other.unread if each.within == "world"]
            apply("", Assign("world_notes", other.world_notes), Assign("unread", tuple(unread)))
            apply("", *(each.assign(other[each]) for each in declared(Section, model) if each.in_world))
            self._replace_tables(other)
            self._adopt_creatures(other)
            if len(other.episode):
                apply("", Update("episode", model.episode.ids, self._rows_of(other, "episode", other.episode.ids)))
            else:
                self.sim.environment = DEFAULT_KIND

    def _replace_tables(self, other: Model) -> None:
        """Those of the world, but for the creatures. References among them follow the rows to their new ids."""
        model, fresh = self.sim.model, dict[str, Ids]()
        for part in declared(TablePart, model):
            if part.in_world and part is not CREATURES:
                table, ids = model[part], other[part].ids
                self.sim.history.apply("", Delete(part.name, table.ids))
                rows = self._rows_of(other, part.name, ids) | {
                    "id": fresh.setdefault(part.name, table.fresh_ids(len(ids)))
                }
                for column, referred in table.references.items():
                    new = fresh.get(referred, np.zeros(0, np.int64))
                    rows[column] = replaced(rows[column], other.tables[referred].ids[: len(new)], new)
                self.sim.history.apply("", Insert(part.name, rows))

    def _adopt_creatures(self, other: Model) -> None:
        """Ours keep their ids and names, so that wiring, handles and recorders stay valid.

        They take on those of the same name, and the rest in order. One left over goes, unless it has neurons.
        """
        model, apply = self.sim.model, self.sim.history.apply
        ours, theirs = ({m[CREATURES].value("name", id_): id_ for id_ in m[CREATURES].ids} for m in (model, other))
        spare = [id_ for name, id_ in ours.items() if name not in theirs]
        for name, id_ in theirs.items():
            row = self._rows_of(other, "creatures", np.array([id_]))
            if name in ours or spare:
                del row["name"]
                apply("", Update("creatures", np.array([ours[name] if name in ours else spare.pop(0)]), row))
            else:
                row["name"] = objects([next(model.free_names(name, 2)) if name in model.names else name])
                apply("", Insert("creatures", row | {"id": model[CREATURES].fresh_ids(1)}))
        for creature in Creatures(self.sim, spare if theirs else []):
            if not len(creature.neurons):
                creature.delete()

    def _rows_of(self, other: Model, name: str, ids: Ids) -> Columns:
        """Rows of another model's table, with the state columns of both."""
        source, target = other.tables[name], self.sim.model.tables[name]
        rest = {column: np.zeros(len(ids)) for column in target.extra_columns}
        return rest | {column: source.read(column, ids) for column in (*source.fields, *source.extra_columns)}


paths.settings["world"] = World
paths.hints.append(lambda model: model[OBJECTS]["kind"])


@paths.finders.append
def _find(sim: Simulation, name: str) -> Rows | None:
    """The objects of a kind, or `object3` or `wall3`, which count from 1."""
    things = sim.world.objects
    if len(alike := things[things.kind == name.lower()]):
        return alike
    if numbered := re.fullmatch(r"(object|wall)([1-9]\d{0,8})", name.lower()):
        rows = getattr(sim.world, numbered[1] + "s")
        return rows[int(numbered[2]) - 1] if int(numbered[2]) <= len(rows) else None
    return None
