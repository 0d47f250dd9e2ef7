"""What creatures sense, and how that reaches their input neurons."""

import math
from typing import Any, get_args

import numpy as np

from simgui.engine.context import Context, Host
from simgui.engine.records import Records, records, spans
from simgui.environments.smell.bodies import CREATURES, NOWHERE, Bodies, bodies_in, bodies_key, creature_rows
from simgui.environments.wiring import Inputs
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.wiring import POSE, Probe
from simgui.model.world import USUAL_CHANNELS, Shape
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import Call, operator

_LINEAR, _STEP, _GAUSSIAN, _QUADRATIC = range(len(get_args(Shape)))
_FELT_WITHIN = 60.0
"""A bump sensor on one side feels what lies within this many degrees of it."""
_FELT = ("bump", "food", *POSE)
_CHUNK_WORK = 50_000_000
_PAIRS_AT_ONCE = 500_000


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


@operator(scratch="found")
def survey(sites: Records, bodies: Any, signatures: Any, states: Any, timing: Ids, clock: Ids, found: Floats) -> None:
    """Fill a row of `found` for each site: the smell by channel, then `_FELT`."""
    period, first_step = timing[0], timing[1]
    if period > 1 and clock[STEP] != first_step and (clock[STEP] + 1) % period > 1:
        return  # nothing has moved
    (_, x, y, away), (heading, bump, bump_side, reward, size) = bodies[CREATURES], states
    for s in range(len(sites)):
        site, total = sites[s], found[s]
        creature, channels = site.creature, len(total) - len(_FELT)
        for column in range(len(total)):
            total[column] = 0.0
        if away[creature] != 0.0:
            continue
        here_x, here_y = x[creature], y[creature]
        total[channels], total[channels + 1] = bump[creature], reward[creature]
        if site.posed:
            total[channels + 2], total[channels + 3] = here_x / size[0], here_y / size[1]
            total[channels + 4] = math.cos(math.radians(heading[creature]))
            total[channels + 5] = math.sin(math.radians(heading[creature]))
        if site.reach != 0.0:
            angle = math.radians(heading[creature] + site.angle)
            here_x += site.reach * math.cos(angle)
            here_y -= site.reach * math.sin(angle)
            total[channels] *= abs((bump_side[creature] - site.angle + 180.0) % 360.0 - 180.0) <= _FELT_WITHIN
        for table in range(2):
            (things, xs, ys, gone), signature = bodies[table], signatures[table]
            for o in range(len(things)):
                thing, squared = things[o], (xs[o] - here_x) ** 2 + (ys[o] - here_y) ** 2
                if squared <= thing.far**2 and gone[o] == 0.0 and not (table == CREATURES and o == creature):
                    shape = thing["shape"]  # as an attribute it would be NumPy's own
                    part = share(math.sqrt(squared), shape, thing.near, thing.far, thing.peak, thing.steepness)
                    for channel in range(channels):
                        total[channel] += part * signature[o, channel]


def placement(probe: Probe, creature: dict[str, Any]) -> tuple[float, float]:
    """A probe's angle from straight ahead, and its distance from the creature's centre."""
    angle, length = creature["whisker_angle"], creature["whisker_length"]
    usual = {"nose": (0.0, 0.0), "left whisker": (angle, length), "right whisker": (-angle, length)}
    return usual.get(probe.site, (probe.angle, probe.distance))


class Senses:
    """The world's smells as arrays. It stays valid while things only move or are eaten."""

    def __init__(self, model: Model, bodies: tuple[Bodies, Bodies]) -> None:
        self._model, self._bodies = model, bodies
        rows = creature_rows(model)
        self.inputs = Inputs(model, lambda role: None if role.senses == "observation" else rows.get(role.creature))
        given = model.objects["signature"], model.creatures["signature"]
        lengths = (len(signature) for column in given for signature in column)
        self.channels = max(USUAL_CHANNELS, *lengths, *(role.channel for role in self.inputs.roles))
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
            return model.neurons.stamp("sensor"), bodies_key(model)

        return engine.cached("senses", key, lambda: Senses(model, bodies_in(engine)))

    def at(self, points: Floats, without: int = NOWHERE) -> Floats:
        """The smell at each point, by channel, leaving out that of the creature in row `without`."""
        total = np.zeros((len(points), self.channels))
        for table, (things, x, y, gone) in enumerate(self._bodies):
            things = np.asarray(things)
            smelt = (gone == 0) & (np.arange(len(gone)) != (without if table == CREATURES else NOWHERE))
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
            surveys, read = self._reading(context, chosen, into)
            return [*surveys.values(), read]

        self.inputs.lower(context, reading)

    def late_readings(self, context: Context) -> tuple[dict[int, Call], list[Call]]:
        """For sensors with a latency: by creature the call to make just before it moves, and those for afterwards."""
        inputs = self.inputs
        if not inputs.late.any() or not self._model.run.senses:
            return {}, []
        surveys, reading = self._reading(context, inputs.late, sent := np.zeros(len(inputs.rows)))
        return surveys, [reading, *inputs.sending(context, sent)]

    def _reading(self, context: Context, chosen: Column, into: Floats) -> tuple[dict[int, Call], Call]:
        """By creature the call that surveys the sites of the chosen sensors, and the call that reads these."""
        model, creatures, inputs = self._model, self._model.creatures, self.inputs
        used = np.unique(inputs.role_of[chosen[inputs.places]])
        roles, rows = [inputs.roles[index] for index in used], inputs.owners[used].tolist()
        owners = {row: creatures.record(creatures["id"][row]) for row in set(rows)}
        spots = np.array([(row, *placement(role, owners[row])) for row, role in zip(rows, roles, strict=True)], float)
        spots, sites_of_used = np.unique(spots.reshape(-1, 3), axis=0, return_inverse=True)
        posed = any(role.senses in POSE for role in roles) * 1
        sites = records(creature=spots[:, 0].astype(np.int64), angle=spots[:, 1], reach=spots[:, 2], posed=posed)
        found, timing = np.zeros((len(sites), self.channels + len(_FELT))), np.array([model.period, 0])
        work = len(sites) * (len(model.objects) + len(creatures)) + 1
        context.fillers.append((lambda first_step, _: timing.put(1, first_step), max(1, _CHUNK_WORK // work)))
        size = np.array([model.world.width, model.world.height])
        states = creatures["heading"], *map(creatures.state, ("bump", "bump_side", "reward")), size
        scene = self._bodies, self._signatures, states, timing, context.clock
        surveys: dict[int, Call] = {
            int(sites.creature[span.start]): (survey, (sites[span], *scene, found[span]))
            for span in spans(sites.creature)
        }
        site_of = np.zeros(len(inputs.roles), np.int64)
        site_of[used] = sites_of_used.reshape(-1)
        after_smells = {name: column for column, name in enumerate(_FELT, self.channels)}
        after_smells["reward"] = after_smells["food"]
        columns = np.array([after_smells.get(role.senses, role.channel - 1) for role in inputs.roles], np.int64)
        return surveys, inputs.reading(context, chosen, (site_of, columns), found, into)
