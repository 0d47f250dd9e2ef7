"""Carries readings to input neurons, and the levels of output neurons back. Every environment uses it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from simgui.editing import retiming
from simgui.engine.context import Context
from simgui.engine.records import Records, records
from simgui.environments import latency
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids, distinct
from simgui.rules.kernel_tools import STEP, normal, scrambled
from simgui.rules.operators import Call, operator

Owner = Callable[[Any], int | None]
"""For a `Probe` or `Drive`, the number of the body that it belongs to. None if this environment has no use for it."""
_TOTAL = "motor_total"
retiming.sums_over_steps.append(_TOTAL)


@operator(scratch="readings")
def read(probes: Records, gains: Floats, found: Floats, period: int, clock: Ids, readings: Floats) -> None:
    """The first probes, for which there are `gains`, take neighbouring numbers in order, which is vector code."""
    if len(gains):
        numbers, into = found[probes[0].site][probes[0].column :], readings[probes[0].place :]
        for i in range(len(gains)):
            into[i] = gains[i] * numbers[i]
    for p in range(len(gains), len(probes)):
        probe = probes[p]
        value = probe.gain * found[probe.site, probe.column]
        if probe.noise != 0.0:
            value += probe.noise * normal(probe.key, clock[STEP] // period)
        readings[probe.place] = readings[probe.place] + value if probe.further else value


@operator(writes="activation", adds="drive")
def deliver(rows: Ids, sets: Column, in_order: int, readings: Floats, activation: Floats, drive: Floats) -> None:
    """The first `in_order` readings set neighbouring rows."""
    first = activation[rows[0] :]
    for i in range(in_order):
        first[i] = readings[i]
    for s in range(in_order, len(rows)):
        if sets[s]:
            activation[rows[s]] = readings[s]
        else:
            drive[rows[s]] += readings[s]


def _leading_run(fit: Column, *indices: Ids) -> int:
    """For how long, from the start, all are `fit` and each list of indices counts up by one."""
    steady, counting = fit, np.arange(len(fit))
    for each in indices:
        steady = steady & (each - counting == each[:1])
    return len(steady) if steady.all() else int(steady.argmin())


@operator(writes="totals", scratch="levels")
def average(rows: Ids, totals: Floats, period: int, clock: Ids, levels: Floats) -> None:
    """At the end of each period, `levels` become their means over it."""
    due = (clock[STEP] + 1) % period == 0
    for m in range(len(rows)):
        totals[rows[m]] += levels[m]
        if due:
            levels[m], totals[rows[m]] = totals[rows[m]] / period, 0.0


class WiredNeurons:
    """The neurons that have a sensor, or a motor, with a wire for each of its roles that has an owner.

    Many neurons share few roles, so each role is looked at once.
    """

    def __init__(self, model: Model, column: str, owner: Owner) -> None:
        rows = np.flatnonzero(model.neurons.filled(column, model.neurons["id"]))
        self.rows: Ids = rows[np.argsort(model.neurons["id"][rows])]
        """Oldest first."""
        self._wirings, self._wiring_of = distinct(model.neurons[column][self.rows])
        roles = [[role for role in wiring.roles if owner(role) is not None] for wiring in self._wirings]
        self.roles: list[Any] = [role for own in roles for role in own]
        self.owners = np.array([owner(role) for role in self.roles], np.int64)
        counts = np.array([len(own) for own in roles], np.int64)
        self.places = np.repeat(np.arange(len(self.rows)), counts[self._wiring_of])
        """For each wire, its neuron's place among `rows`."""
        self.ranks = np.arange(len(self.places)) - np.searchsorted(self.places, self.places)
        """For each wire, how many of its neuron's come before it."""
        self.role_of = (counts.cumsum() - counts)[self._wiring_of[self.places]] + self.ranks
        waits, initial = self.setting("latency", np.int64), self.setting("initial", float)
        self.lines = records(row=self.rows, place=np.arange(len(waits)), latency=waits, initial=initial)
        self.late: Column = waits > 0
        """Which of the neurons have a latency."""

    def setting(self, name: str, dtype: DTypeLike) -> Column:
        """A field of each neuron's sensor or motor."""
        return np.array([getattr(wiring, name) for wiring in self._wirings], dtype)[self._wiring_of]


class Inputs(WiredNeurons):
    """The neurons with a sensor. An environment fills an array of sites by columns, which their wires read."""

    def __init__(self, model: Model, owner: Owner) -> None:
        super().__init__(model, "sensor", owner)

    def lower(self, context: Context, reading: Callable[[Column, Floats], list[Call]]) -> None:
        """`reading(chosen, into)` gives the calls that put the present readings of the chosen neurons `into`."""
        if not len(self.rows) or not context.model.run.senses:
            return
        # A spiking neuron takes a reading as a current.
        sets = (self.setting("effect", str) == "set") & ~context.spiking[self.rows]
        context.sensed[self.rows[sets]] = context.driven[self.rows] = True
        readings = np.zeros(len(self.rows))
        if not self.late.all():
            context.sense += reading(~self.late, readings)
        if self.late.any():
            context.sense.append(latency.arriving(context, "sensed", self.lines[self.late], readings))
        in_order = _leading_run(sets, self.rows)
        context.sense.append((deliver, (self.rows, sets, in_order, readings, context.activation, context.drive)))

    def reading(self, context: Context, chosen: Column, spots: tuple[Ids, Ids], found: Floats, into: Floats) -> Call:
        """The call by which the chosen neurons read `found`. `spots` are the site and the column of each role."""
        model, wires = context.model, chosen[self.places]
        places, ranks, roles = self.places[wires], self.ranks[wires], self.role_of[wires]
        gain, noise = (np.array([getattr(role, name) for role in self.roles], float) for name in ("gain", "noise"))
        sites, columns = (each[roles] for each in spots)
        probes = records(
            place=places,
            further=ranks,
            site=sites,
            column=columns,
            gain=gain[roles],
            noise=noise[roles],
            key=np.uint64(0),
        )
        if noise.any():  # scrambled, so that it differs from the neuron's own noise
            ids = model.neurons["id"][self.rows[places]]
            context.from_seed(lambda: scrambled(model.keys(ids) + ranks.astype(np.uint64)), into=probes.key)
        in_order = _leading_run((ranks == 0) & (noise[roles] == 0) & (sites == sites[:1]), places, columns)
        return read, (probes, gain[roles][:in_order], found, model.period, context.clock, into)

    def sending(self, context: Context, sent: Floats) -> list[Call]:
        """The calls that send the readings of sensors with a latency on their way."""
        return latency.sending(context, "sensed", self.lines, sent)


class Outputs(WiredNeurons):
    """The neurons with a motor."""

    def __init__(self, model: Model, owner: Owner) -> None:
        super().__init__(model, "motor", owner)

    def levels(self, context: Context) -> tuple[Floats, Ids]:
        """The array that holds their levels once delayed and averaged over a move, and each one's place in it."""
        context.observed["activation"][self.rows] = True
        lines, period = self.lines, context.model.period
        if period == 1 and not self.late.any():
            return context.activation, self.rows
        now = lines.copy()
        now.latency = 0
        levels, sent = np.zeros(len(lines)), np.zeros(len(lines))
        context.close.append((latency.arrive, (now, context.activation, context.clock, levels)))
        if self.late.any():
            context.close.append((latency.arrive, (now, context.activation, context.clock, sent)))
            context.close.append(latency.arriving(context, "driven", lines[self.late], levels))
            context.close += latency.sending(context, "driven", lines, sent)
        if period > 1:
            context.close.append((average, (self.rows, context.state(_TOTAL), period, context.clock, levels)))
        return levels, np.arange(len(lines))


def action_outputs(model: Model, count: int) -> Outputs:
    """The neurons that drive one of an environment's `count` actions. Each wire's owner is its action, from 0."""
    return Outputs(
        model, lambda role: role.channel - 1 if role.direction == "action" and role.channel <= count else None
    )


def action_levels(model: Model) -> list[float]:
    """What the output neurons ask of each action now."""
    count = len(model.environment.channel_labels(model, "action"))
    outputs = action_outputs(model, count)
    gains = np.array([role.gain for role in outputs.roles], float)[outputs.role_of]
    levels = gains * model.neurons["activation"][outputs.rows[outputs.places]]
    return np.bincount(outputs.owners[outputs.role_of], levels, count).tolist()
