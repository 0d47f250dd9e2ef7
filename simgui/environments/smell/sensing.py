"""What creatures sense, and how that reaches their input neurons."""

import itertools
import math
from typing import Any, get_args

import numpy as np

from simgui.engine.context import Context, Host
from simgui.engine.records import Records, records, spans
from simgui.environments.smell.bodies import NOWHERE, OF_CREATURES, OF_OBJECTS, Bodies, creature_rows
from simgui.environments.smell.neighbours import END, BodyIndex, cells_near
from simgui.environments.smell.parts import CREATURES, OBJECTS, WALLS
from simgui.environments.smell.scene import Scene, SceneArrays
from simgui.environments.smell.sight import at_rest, look, ray_records
from simgui.environments.wiring import Inputs
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.wiring import INNER, SEEN, Probe
from simgui.model.world import USUAL_CHANNELS, Shape
from simgui.rules.kernel_tools import vector_loop
from simgui.rules.operators import Call, operator

_LINEAR, _STEP, _GAUSSIAN, _QUADRATIC = range(len(get_args(Shape)))
_FELT_WITHIN = 60.0
"""A bump sensor on one side feels what lies within this many degrees of it."""
_FELT = ("bump", "food", *INNER)
_CHUNK_WORK = 200_000_000
_PAIRS_AT_ONCE = 500_000

_Plan = tuple[Records, Records, tuple[Ids, Ids]]
"""The sites and the rays that some sensors need, and each role's row and column in what those find."""


def share(distance: Any, shape: int, near: Any, far: Any, peak: Any, steepness: Any) -> Any:
    """How much of a signature is smelt at a distance. It takes numbers or arrays."""
    faded = np.maximum(np.abs(distance - peak) - near, 0.0) * steepness
    if shape == _LINEAR:
        level = 1.0 - faded
    elif shape == _STEP:
        level = 1.0 * (distance >= peak - near)
    elif shape == _GAUSSIAN:
        level = np.exp(-2.0 * faded**2)
    else:
        level = 1.0 - faded**2
    return np.maximum(level, 0.0) * ((distance < far) | (distance <= near))


def _add_share(channel: Any, part: float, signature: Floats, total: Floats) -> None:
    total[channel] += part * signature[channel]


def _add_smells(
    table: int, own: int, x: float, y: float, body: Bodies, index: BodyIndex, signature: Floats, total: Floats
) -> None:
    """Those of one table, but for its row `own`."""
    (things, xs, ys, gone), grid, firsts, nexts = body, index[0][table], index[1][table], index[2][table]
    left, right, top, bottom = cells_near(grid, x, y, 0.0, 0.0, grid.far)
    for line in range(top, bottom):
        for cell in range(line * grid.columns + left, line * grid.columns + right):
            o = firsts[cell]
            while o != END:
                thing, squared = things[o], (xs[o] - x) ** 2 + (ys[o] - y) ** 2
                if squared <= grid.far**2 and squared <= thing.far**2 and gone[o] == 0.0 and o != own:
                    shape = thing["shape"]  # as an attribute it would be NumPy's own
                    part = share(math.sqrt(squared), shape, thing.near, thing.far, thing.peak, thing.steepness)
                    vector_loop(_add_share, signature.shape[1], (part, signature[o], total))
                o = nexts[o]


@operator(scratch="found")
def survey(
    sites: Records,
    scene: SceneArrays,
    signatures: tuple[Floats, Floats],
    states: tuple[Floats, ...],
    timing: Ids,
    clock: Ids,
    found: Floats,
) -> None:
    """Fill a row of `found` for each site: the smell by channel, then `_FELT`."""
    if at_rest(timing, clock):
        return
    (_, x, y, away), world, (heading, bump, bump_side, reward, energy) = scene[0][OF_CREATURES], scene[3][0], states
    for s in range(len(sites)):
        site, total = sites[s], found[s]
        creature, felt = site.creature, total[len(total) - len(_FELT) :]
        for column in range(len(total)):
            total[column] = 0.0
        if away[creature] != 0.0:
            continue
        here_x, here_y = x[creature], y[creature]
        felt[0], felt[1] = bump[creature], reward[creature]
        if site.inner:
            felt[2], felt[3] = here_x / world.width, here_y / world.height
            felt[4], felt[5] = math.cos(math.radians(heading[creature])), math.sin(math.radians(heading[creature]))
            felt[6], felt[7] = energy[creature], 1.0 - energy[creature]
        if site.reach != 0.0:
            angle = math.radians(heading[creature] + site.angle)
            here_x += site.reach * math.cos(angle)
            here_y -= site.reach * math.sin(angle)
            felt[0] *= abs((bump_side[creature] - site.angle + 180.0) % 360.0 - 180.0) <= _FELT_WITHIN
        _add_smells(OF_OBJECTS, NOWHERE, here_x, here_y, scene[0][0], scene[1], signatures[0], total)
        if len(x) > 1:
            _add_smells(OF_CREATURES, creature, here_x, here_y, scene[0][1], scene[1], signatures[1], total)


def placement(probe: Probe, creature: dict[str, Any]) -> tuple[float, float]:
    """A probe's angle from straight ahead, and its distance from the creature's centre."""
    angle, length = creature["whisker_angle"], creature["whisker_length"]
    usual = {"nose": (0.0, 0.0), "left whisker": (angle, length), "right whisker": (-angle, length)}
    return usual.get(probe.site, (probe.angle, probe.distance))


class Senses:
    """The world's smells as arrays. It stays valid while things only move or are eaten."""

    def __init__(self, model: Model, scene: Scene) -> None:
        self._model, self._scene = model, scene
        rows, eyes = creature_rows(model), model[CREATURES]["eyes"]

        def owner(role: Probe) -> int | None:
            row = None if role.senses == "observation" else rows.get(role.creature)
            blind = role.senses == "sight" and row is not None and not (eyes[row] and role.channel <= eyes[row].rays)
            return None if blind else row

        self.inputs = Inputs(model, owner)
        self._plans: dict[bytes, _Plan] = {}
        given = model[OBJECTS]["signature"], model[CREATURES]["signature"]
        lengths = (len(signature) for column in given for signature in column)
        self.channels = max(
            USUAL_CHANNELS, *lengths, *(role.channel for role in self.inputs.roles if role.senses == "smell")
        )
        self._signatures = tuple(np.zeros((len(column), self.channels)) for column in given)
        for padded, column in zip(self._signatures, given, strict=True):
            for row, signature in enumerate(column):
                padded[row, : len(signature)] = signature
        self.strongest = max(float(np.abs(padded).max(initial=0)) for padded in self._signatures)

    @staticmethod
    def of(engine: Host) -> Senses:
        """Those of the engine's model as it stands."""
        model = engine.model

        def key() -> object:
            return model.neurons.stamp("sensor"), Scene.key(model)

        return engine.cached("senses", key, lambda: Senses(model, Scene.of(engine)))

    def at(self, points: Floats, without: int = NOWHERE) -> Floats:
        """The smell at each point, by channel, leaving out that of the creature in row `without`."""
        total = np.zeros((len(points), self.channels))
        for table, (things, x, y, gone) in enumerate(self._scene.bodies):
            things = np.asarray(things)
            smelt = (gone == 0) & (np.arange(len(gone)) != (without if table == OF_CREATURES else NOWHERE))
            for shape in set(things["shape"][smelt].tolist()):
                rows = np.flatnonzero(smelt & (things["shape"] == shape))
                ranges = [things[name][rows] for name in ("near", "far", "peak", "steepness")]
                for start in range(0, len(points), batch := _PAIRS_AT_ONCE // len(rows)):
                    some = slice(start, start + batch)
                    distances = np.hypot(points[some, :1] - x[rows], points[some, 1:] - y[rows])
                    total[some] += share(distances, shape, *ranges) @ self._signatures[table][rows]
        return total

    def lower(self, context: Context) -> None:
        def reading(chosen: Column, into: Floats) -> list[Call]:
            surveys, read = self._reading(context, chosen, into, by_creature=False)
            return [*itertools.chain(*surveys.values()), read]

        self.inputs.lower(context, reading)

    def late_readings(self, context: Context) -> tuple[dict[int, list[Call]], list[Call]]:
        """For sensors with a latency: by creature the calls to make just before it moves, and those for afterwards."""
        inputs = self.inputs
        if not inputs.late.any() or not self._model.run.senses:
            return {}, []
        surveys, reading = self._reading(context, inputs.late, sent := np.zeros(len(inputs.rows)), by_creature=True)
        return surveys, [reading, *inputs.sending(context, sent)]

    def _reading(
        self, context: Context, chosen: Column, into: Floats, *, by_creature: bool
    ) -> tuple[dict[int, list[Call]], Call]:
        """By their first creature, the calls that serve the chosen sensors, and the call that reads what they find."""
        model, creatures, inputs = self._model, self._model[CREATURES], self.inputs
        if (key := chosen.tobytes()) not in self._plans:
            self._plans[key] = self._plan(chosen)
        sites, rays, spots = self._plans[key]
        found, timing = np.zeros((len(sites) + len(rays), self.channels + len(_FELT))), np.array([model.period, 0])
        work = len(found) * (len(model[OBJECTS]) + len(creatures) + len(model[WALLS]) * bool(len(rays))) + 1
        context.fillers.append((lambda first_step, _: timing.put(1, first_step), max(1, _CHUNK_WORK // work)))
        states = creatures["heading"], *map(creatures.state, ("bump", "bump_side", "reward")), creatures["energy"]
        calls: dict[int, list[Call]] = {}
        for kernel, places, given, results in (
            (survey, sites, (self._scene.arrays, self._signatures, states), found),
            (look, rays, (creatures["heading"], self._scene.arrays), found[len(sites) :]),
        ):
            for span in spans(places.creature * by_creature):
                arguments = places[span], *given, timing, context.clock, results[span]
                calls.setdefault(int(places.creature[span.start]), []).append((kernel, arguments))
        return calls, inputs.reading(context, chosen, spots, found, into)

    def _plan(self, chosen: Column) -> _Plan:
        creatures, inputs = self._model[CREATURES], self.inputs
        used = np.unique(inputs.role_of[chosen[inputs.places]]).tolist()
        wanted = {each: (int(inputs.owners[each]), inputs.roles[each]) for each in used}
        owners = {row: creatures.record(creatures["id"][row]) for row in {row for row, _ in wanted.values()}}
        ray_of = {each: (row, role.channel) for each, (row, role) in wanted.items() if role.senses == "sight"}
        spot_of = {
            each: (row, *placement(role, owners[row])) for each, (row, role) in wanted.items() if each not in ray_of
        }
        spots, rays = sorted(set(spot_of.values())), sorted(set(ray_of.values()))
        rows, angles, reaches = np.array(spots, float).reshape(-1, 3).T
        inner = int(any(role.senses in INNER for _, role in wanted.values()))
        sites = records(creature=rows.astype(np.int64), angle=angles, reach=reaches, inner=inner)
        row_of, site_of = {place: row for row, place in enumerate([*spots, *rays])}, np.zeros(len(inputs.roles), int)
        for each, place in (*spot_of.items(), *ray_of.items()):
            site_of[each] = row_of[place]
        columns = np.array(list(map(self._column, inputs.roles)), np.int64)
        return sites, ray_records(rays, creatures["eyes"]), (site_of, columns)

    def _column(self, role: Probe) -> int:
        """Where a sensor's value is in the row of its site or ray."""
        if role.senses in ("smell", "sight"):
            return role.channel - 1 if role.senses == "smell" else SEEN.index(role.sees)
        return self.channels + _FELT.index("food" if role.senses == "reward" else role.senses)
