"""Lowers blocks of spiking neurons.

One loop without branches integrates a whole block and sets a bit for each neuron that fires. A second finds
those bits, and does all that a spike involves. Firing rates are worked out only when read.
For a busy rule the first loop does it all, and spikes are listed only if something needs the list.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.engine.context import SPIKES, Context, Stage
from simgui.engine.delays import SpikeHistory
from simgui.engine.records import Records, constants, parameters, records
from simgui.model.columns import Column, Floats, Ids, distinct
from simgui.rules.kernel_tools import (
    FLUSH_PERIOD,
    STEP,
    WORD,
    aligned,
    bit_if,
    by_value,
    flushed,
    fma,
    lowest_bit,
    normal,
    row_of,
    set_row,
    uniform,
    vector_loop,
)
from simgui.rules.operators import Arithmetic, Call, Kernel, operator
from simgui.rules.spiking import Input, SpikingRule


def _flush(values: Floats) -> None:
    for i in range(len(values)):
        values[i] = flushed(values[i])


@functools.cache
def _integrator(
    integrate: Arithmetic, after_spike: Arithmetic, alike: bool, jumps: bool, draws: bool, busy: bool
) -> Kernel:
    """Each input is a variable that acts by its coupling and then decays. The flags are compiled in.

    With `jumps`, the first input is that of the synapses that act at once.
    """

    def advance(
        place: Any, first: Any, state: Any, inputs: Any, keys: Column, which: Ids, rules: Records, p: Any, step: int
    ) -> Any:
        """Steps neuron `first + place`. If it fires and is not busy, returns the bit for its place."""
        (variables, resting_until, activation, fired, flags), i = state, first + place
        if not alike:
            p = rules[which[i]]
        old = row_of(variables, i)
        current = jump = -0.0  # the compiler drops a sum with this, but not one with 0
        for k in range(len(inputs)):
            value = inputs[k][i]
            if jumps and k == 0:
                jump = p.coupling[k] * value
            else:
                current = fma(p.coupling[k], value, current)
            inputs[k][i] = value * p.lasting[k]
        new, fires = integrate(old, Input(current, jump, uniform(keys[i], step) if draws else 0.0, step), p)
        free = alike or p.held == 0
        awake = (busy or resting_until[i] <= step) & free
        fires = fires & awake
        if busy:
            flags[i] = fires
            new = after_spike(new, p) if fires else new
            activation[i] = activation[i] * p.rate_kept + p.spike_size * fires
            fired[i] = step + 1.0 if fires else fired[i]
        set_row(variables, i, new if free else old)
        variables[0][i] = new[0] if awake else old[0]
        return np.uint64(0) if busy else bit_if(fires, place)

    @operator(writes="variables activation fired inputs", scratch="flags")
    def update(
        variables: tuple[Floats, ...],
        resting_until: Floats,
        activation: Floats,
        fired: Floats,
        inputs: tuple[Floats, ...],
        keys: Column,
        which: Ids,
        rules: Records,
        clock: Ids,
        flags: Column,
    ) -> None:
        """`flags` gets a byte for each neuron if the rule is busy, and otherwise a bit."""
        step, state = clock[STEP], (variables, resting_until, activation, fired, flags)
        if step % FLUSH_PERIOD == 0:
            for k in range(len(inputs)):
                _flush(inputs[k])
            _flush(variables[0])
            _flush(activation[: len(activation) * busy])
        shared = state, inputs, keys, which, rules, by_value(rules[0]), step
        if busy:
            vector_loop(advance, len(which), (np.uint64(0), *shared))
        else:
            whole, rest = divmod(len(which), WORD)
            for w in range(whole):
                flags[w] = vector_loop(advance, WORD, (np.uint64(WORD * w), *shared))
            if rest:
                flags[whole] = vector_loop(advance, rest, (np.uint64(WORD * whole), *shared))

    return update


@functools.cache
def _firer(after_spike: Arithmetic) -> Kernel:
    @operator(writes="variables resting_until rate fired", scratch="rows counts")
    def fire(
        words: Column,
        variables: tuple[Floats, ...],
        resting_until: Floats,
        rate: Floats,
        fired: Floats,
        which: Ids,
        rules: Records,
        first: int,
        rows: Column,
        counts: Ids,
        clock: Ids,
    ) -> None:
        slot, now = clock[STEP] % len(counts), clock[STEP] + 1
        for w in range(len(words)):
            bits = words[w]
            while bits:
                i = WORD * w + lowest_bit(bits)
                bits &= bits - np.uint64(1)
                p = rules[which[i] if len(rules) > 1 else 0]
                set_row(variables, i, after_spike(row_of(variables, i), p))
                resting_until[i] = now + p.pause
                rate[i] = rate[i] * math.exp((fired[i] - now) * p.fading) + p.spike_size
                fired[i] = now
                rows[slot, counts[slot]] = first + i
                counts[slot] += 1

    return fire


@operator(scratch="rows counts")
def list_spikes(flags: Column, first: int, rows: Column, counts: Ids, clock: Ids) -> None:
    slot = clock[STEP] % len(counts)
    listed, count = rows[slot], counts[slot]
    for i in range(len(flags)):
        listed[count] = first + i
        count += flags[i]
    counts[slot] = count


@operator(scratch="own_counts rows counts")
def join_spikes(own: Column, own_counts: Ids, rows: Column, counts: Ids, clock: Ids) -> None:
    if own_counts[0]:
        slot = clock[STEP] % len(counts)
        listed = rows[slot, counts[slot] :]
        for f in range(own_counts[0]):
            listed[f] = own[0, f]
        counts[slot] += own_counts[0]
        own_counts[0] = 0


@operator(adds="jumps")
def add_noise(keys: Column, which: Ids, rules: Records, clock: Ids, jumps: Floats) -> None:
    for i in range(len(jumps)):
        jumps[i] += rules[which[i]].jitter * normal(keys[i], clock[STEP])


@operator(writes="activation")
def read_rates(cells: Records, rate: Floats, fired: Floats, every: int, clock: Ids, activation: Floats) -> None:
    now = clock[STEP] + 1
    if now % every == 0:
        for i in range(len(cells)):
            row = cells[i].row
            since = max(now - fired[row], 0.0)  # a file may claim a spike in the future
            activation[row] = flushed(rate[row] * math.exp(-since * cells[i].fading)) if rate[row] else 0.0


@operator(scratch="output")
def emit_rates(rows: Ids, activation: Floats, output: Floats) -> None:
    for i in range(len(rows)):
        output[rows[i]] = activation[rows[i]]


def spike_bits(size: int) -> Column:
    """Room for a bit for each of so many neurons."""
    return aligned(-(-size // WORD), 0, np.uint64)


def rate_filter(rules: Sequence[SpikingRule], dt: float) -> dict[str, Floats]:
    """By how much each rule's firing rate fades in a step, and by how much a spike raises it."""
    fading = np.array([dt / rule.rate_window for rule in rules])
    full = dt * np.array([rule.reference_rate for rule in rules])
    return {"fading": fading, "spike_size": -np.expm1(-fading) / full}


class Spiking:
    """Lower the links and the wiring first: they say which inputs each block has, and who reads it."""

    def __init__(self, context: Context, history: SpikeHistory) -> None:
        self._context, self.history = context, history
        self._fading = np.zeros(len(context.drive))
        self._lazy = np.zeros(len(context.drive), bool)

    def lower(self, block: slice) -> None:
        context, neurons = self._context, self._context.model.neurons
        rules, which = distinct(neurons["rule"][block])
        held = np.zeros(len(rules), np.int64)
        if (clamped := context.held[block]).any():
            rules, which, held = rules * 2, which + len(rules) * clamped, np.repeat([0, 1], len(rules))
        rule, derived = rules[0], {"pause": np.zeros(len(rules))} | constants(rules, context.dt)
        noisy = derived.setdefault("jitter", np.zeros(len(rules))).any()
        reached = {tau for tau, targets in context.synapses.items() if targets[block].any()}
        synapses: list[float | None] = [*sorted(reached | {0.0} if noisy else reached)]
        synapses += [None] if context.driven[block].any() or not synapses else []
        drive = context.own_drives.get(block.start, context.drive[block])
        inputs = tuple(drive if tau is None else context.state("synapse", tau)[block] for tau in synapses)

        table = self._table(rules, derived, synapses, held)
        keys = context.keys(block) if noisy or rule.draws else np.zeros(0, np.uint64)
        variables = tuple(context.column(each.column)[block] for each in rule.variables())
        resting, fired = context.state("resting")[block], context.state("fired")[block]
        stage = context.stages[int(context.stage_of[block.start])]
        kernel = _integrator(rule.integrate, rule.after_spike, len(rules) == 1, synapses[0] == 0, rule.draws, rule.busy)
        listed = not rule.busy or context.observed[SPIKES][block].any() or len(self.history.counts) > 1
        for part, lane in context.lanes.parts(block):
            size, own = part.stop - part.start, (keys[part], which[part], table, context.clock)
            flags = context.flags[block][part] if rule.busy else spike_bits(size)
            state = tuple(values[part] for values in variables), resting[part]
            sums, activation = tuple(values[part] for values in inputs), context.activation[block][part]
            calls: list[Call] = [(add_noise, (*own, sums[0]))] if noisy else []
            calls.append((kernel, (*state, activation, fired[part], sums, *own, flags)))
            first = block.start + part.start
            if not rule.busy:
                calls.append(self.firing(first, flags, which[part], table, rule.after_spike, state[0]))
            elif listed:
                calls.append((list_spikes, (flags, first, *self._spike_list(stage, size))))
            stage.update += context.lanes.in_lane(calls, lane)
        self.lower_rates(block)

    def firing(
        self,
        first: int,
        bits: Column,
        which: Ids,
        table: Records,
        after_spike: Arithmetic = SpikingRule.after_spike,
        variables: tuple[Floats, ...] = (),
    ) -> Call:
        """The call that lists and counts the spikes in `bits`, of the neurons from row `first` on."""
        context, rows = self._context, slice(first, first + len(which))
        self._lazy[rows], self._fading[rows] = True, table.fading[which]
        state = (context.state(name)[rows] for name in ("resting", "rate", "fired"))
        listing = self._spike_list(context.stages[int(context.stage_of[first])], len(which))
        return _firer(after_spike), (bits, variables, *state, which, table, first, *listing)

    def lower_rates(self, block: slice) -> None:
        """Call it once the block's `firing` is known."""
        context, rows = self._context, np.arange(block.start, block.stop)
        stage = context.stages[int(context.stage_of[block.start])]
        context.finish += self.reading(rows)
        if len(watched := rows[context.observed["activation"][block]]):
            stage.collect += self.reading(watched)
            stage.emit.append((emit_rates, (watched, context.activation, context.output)))

    def _spike_list(self, stage: Stage, size: int) -> tuple[Column, Ids, Ids]:
        """Where so many neurons list their spikes. Threads keep lists of their own, which are then joined in order."""
        if self._context.lanes.count == 1:
            return self.history.arguments
        listed = aligned(size + 3, 0, np.uint32)  # the count and the first spikes reach another core together
        own = listed[None, 2:], listed[:2].view(np.int64)
        stage.collect.append((join_spikes, (*own, *self.history.arguments)))
        return *own, self._context.clock

    def reading(self, rows: Ids, every: int = 1) -> list[Call]:
        """The call that brings the activations of the spiking neurons among these rows up to date."""
        context = self._context
        rows = rows[self._lazy[rows] & ~context.held[rows]]
        if not len(rows):
            return []
        cells = records(row=rows, fading=self._fading[rows])
        return [
            (
                read_rates,
                (cells, context.state("rate"), context.state("fired"), every, context.clock, context.activation),
            )
        ]

    def _table(
        self, rules: list[SpikingRule], derived: dict[str, Floats], synapses: list[float | None], held: Ids
    ) -> Records:
        """A synapse of None is a steady current, and one of 0 a jump of the voltage."""
        dt = self._context.dt
        rates = rate_filter(rules, dt)
        return parameters(
            type(rules[0]),
            rules,
            **derived,
            held=held,
            **rates,
            rate_kept=np.where(held, 1.0, np.exp(-rates["fading"])),
            coupling=np.array(
                [[rule.jump(dt) if tau == 0 else rule.coupling(dt, tau) for tau in synapses] for rule in rules]
            ),
            lasting=np.array([[rule.lasting(dt, tau) for tau in synapses] for rule in rules]),
        )
