"""What creatures sense, and how that reaches their input neurons."""

import math
from typing import Any, get_args

import numpy as np

from simgui.engine import latency
from simgui.engine.bodies import CREATURES, NOWHERE, Bodies, Harness, bodies_key
from simgui.engine.context import Context
from simgui.engine.program import Call
from simgui.engine.records import Records, records, spans
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.wiring import Probe
from simgui.model.world import USUAL_CHANNELS, Shape
from simgui.rules.kernel_tools import STEP, normal, scrambled

_LINEAR, _STEP, _GAUSSIAN, _QUADRATIC = range(len(get_args(Shape)))
_FELT_WITHIN = 60.0
"""A bump sensor on one side feels what lies within this many degrees of it."""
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


def survey(sites: Records, bodies: Any, signatures: Any, states: Any, timing: Ids, clock: Ids, found: Floats) -> None:
    """Fill a row of `found` for each site: the smell by channel, then bump, then food."""
    period, first_step = timing[0], timing[1]
    if period > 1 and clock[STEP] != first_step and (clock[STEP] + 1) % period > 1:
        return  # nothing has moved
    (_, x, y, away), (heading, bump, bump_side, reward) = bodies[CREATURES], states
    for s in range(len(sites)):
        site, total = sites[s], found[s]
        creature, channels = site.creature, len(total) - 2
        for column in range(len(total)):
            total[column] = 0.0
        if away[creature] != 0.0:
            continue
        here_x, here_y = x[creature], y[creature]
        total[channels], total[channels + 1] = bump[creature], reward[creature]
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


def read(probes: Records, found: Floats, timing: Ids, clock: Ids, readings: Floats) -> None:
    for p in range(len(probes)):
        probe = probes[p]
        value = probe.gain * found[probe.site, probe.column]
        if probe.noise != 0.0:
            value += probe.noise * normal(probe.key, clock[STEP] // timing[0])
        readings[probe.place] = readings[probe.place] + value if probe.further else value


def deliver(rows: Ids, sets: Column, readings: Floats, activation: Floats, drive: Floats) -> None:
    for s in range(len(rows)):
        if sets[s]:
            activation[rows[s]] = readings[s]
        else:
            drive[rows[s]] += readings[s]


def placement(probe: Probe, creature: dict[str, Any]) -> tuple[float, float]:
    """A probe's angle from straight ahead, and its distance from the creature's centre."""
    angle, length = creature["whisker_angle"], creature["whisker_length"]
    usual = {"nose": (0.0, 0.0), "left whisker": (angle, length), "right whisker": (-angle, length)}
    return usual.get(probe.site, (probe.angle, probe.distance))


class Smelling:
    """The world's smells as arrays. It stays valid while things only move or are eaten."""

    def __init__(self, model: Model, bodies: tuple[Bodies, Bodies]) -> None:
        self._model, self._bodies = model, bodies
        self.harness = Harness(model, "sensor")
        self._rows, self._lines = self.harness.rows, latency.lines_of(self.harness)
        self._late = self._lines.latency > 0
        given = model.objects["signature"], model.creatures["signature"]
        lengths = (len(signature) for column in given for signature in column)
        self.channels = max(USUAL_CHANNELS, *lengths, *(role.channel for role in self.harness.roles))
        self._signatures = tuple(np.zeros((len(column), self.channels)) for column in given)
        for padded, column in zip(self._signatures, given, strict=True):
            for row, signature in enumerate(column):
                padded[row, : len(signature)] = signature
        self.strongest = max(float(np.abs(padded).max(initial=0)) for padded in self._signatures)

    @staticmethod
    def key(model: Model) -> Any:
        """Changes whenever this must be built again."""
        return model.neurons.stamp("sensor"), bodies_key(model)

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
        if not len(self._rows) or not self._model.run.senses:
            return
        # A spiking neuron takes a reading as a current.
        sets = (self.harness.setting("effect", str) == "set") & ~context.spiking[self._rows]
        context.sensed[self._rows[sets]] = context.driven[self._rows] = True
        readings = np.zeros(len(self._rows))
        if not self._late.all():
            surveys, reading = self._reading(context, ~self._late, readings)
            context.sense += [*surveys.values(), reading]
        if self._late.any():
            context.sense.append(latency.arriving(context, "sensed", self._lines[self._late], readings))
        context.sense.append((deliver, (self._rows, sets, readings, context.activation, context.drive)))

    def late_readings(self, context: Context) -> tuple[dict[int, Call], list[Call]]:
        """For sensors with a latency: by creature the call to make just before it moves, and those for afterwards."""
        if not self._late.any() or not self._model.run.senses:
            return {}, []
        surveys, reading = self._reading(context, self._late, sent := np.zeros(len(self._rows)))
        return surveys, [reading, *latency.sending(context, "sensed", self._lines, sent)]

    def _reading(self, context: Context, chosen: Column, into: Floats) -> tuple[dict[int, Call], Call]:
        """By creature the call that surveys the sites of the chosen sensors, and the call that reads these."""
        model, creatures, harness = self._model, self._model.creatures, self.harness
        wires = chosen[harness.places]
        used, role_of = np.unique(harness.role_of[wires], return_inverse=True)
        roles, rows = [harness.roles[index] for index in used], harness.creatures[used].tolist()
        owners = {row: creatures.record(creatures["id"][row]) for row in set(rows)}
        spots = np.array([(row, *placement(role, owners[row])) for row, role in zip(rows, roles, strict=True)], float)
        spots, site_of = np.unique(spots.reshape(-1, 3), axis=0, return_inverse=True)
        sites = records(creature=spots[:, 0].astype(np.int64), angle=spots[:, 1], reach=spots[:, 2])
        found, timing = np.zeros((len(sites), self.channels + 2)), np.array([model.period, 0])
        work = len(sites) * (len(model.objects) + len(creatures)) + 1
        context.fillers.append((lambda first_step, _: timing.put(1, first_step), max(1, _CHUNK_WORK // work)))
        states = creatures["heading"], *map(creatures.state, ("bump", "bump_side", "reward"))
        scene = self._bodies, self._signatures, states, timing, context.clock
        surveys: dict[int, Call] = {
            int(sites.creature[span.start]): (survey, (sites[span], *scene, found[span]))
            for span in spans(sites.creature)
        }

        places, ranks = harness.places[wires], harness.ranks[wires]
        columns = {"bump": self.channels, "food": self.channels + 1}
        probes = records(
            place=places,
            further=ranks,
            site=site_of.reshape(-1).astype(np.int64)[role_of],
            column=np.array([columns.get(role.senses, role.channel - 1) for role in roles], np.int64)[role_of],
            gain=np.array([role.gain for role in roles], float)[role_of],
            noise=np.array([role.noise for role in roles], float)[role_of],
            # Scrambled, so that it differs from the neuron's own noise.
            key=scrambled(model.keys(model.neurons["id"][self._rows[places]]) + ranks.astype(np.uint64)),
        )
        return surveys, (read, (probes, found, timing, context.clock, into))
