"""Lowers neurons that are typed as equations.

A step goes as in Brian2: integrate, test the threshold, deliver spikes, reset. The loops have no branches, so they run
as vector code.
"""

import functools
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.generated import Generated, engine_array, flushed, places_in_group, timed
from simgui.engine.neurons import lower_block
from simgui.engine.records import records
from simgui.engine.spiking import Spiking, rate_filter, spike_bits
from simgui.equations.checking import MAX_DRAWS
from simgui.equations.codegen import FIRES, Code, in_batches, indented
from simgui.equations.neuron import CLAMPED, FREE, SPIKE, STEP, NeuronSystem
from simgui.equations.terms import (
    DRAWS,
    ZERO,
    Term,
    Terms,
    apply,
    constant,
    in_sequence,
    names_in,
    ordered,
    replaced,
    substituted,
    total,
    variable,
    where,
)
from simgui.model.columns import Column, Floats, Ids, distinct
from simgui.rules import Equations
from simgui.rules.kernel_tools import FLUSH_PERIOD, WORD, aligned, normal
from simgui.rules.operators import Call, copy, operator
from simgui.rules.variables import DECLARED

SUMMED = DECLARED + "_summed_"
_LASTING = ("_refractory", "_activation", "_drive", "_synapse_", "_jump")
"""Those of the engine's own arrays that outlast a step."""


@operator(scratch="draws")
def draw_normal(keys: Column, serial: int, clock: Ids, draws: Floats) -> None:
    for i in range(len(draws)):
        draws[i] = normal(keys[i], clock[0] * MAX_DRAWS + serial)


@operator(writes="were_reached sums values")
def take_sums(reached: Column, were_reached: Floats, sums: Floats, values: Floats) -> None:
    """Also once after the links have gone, so that their last sum does not stay."""
    for i in range(len(sums)):
        values[i] = sums[i] if reached[i] | (were_reached[i] != 0.0) else values[i]
        were_reached[i], sums[i] = reached[i], 0.0


@dataclass(frozen=True)
class _Plan:
    """All that shapes the kernels of a block."""

    system: NeuronSystem
    alike: bool
    """Whether all have the same constants."""
    held: bool
    """Whether any is clamped, lesioned or set by a sensor."""
    driven: bool
    jumps: bool
    synapses: int
    guarded: tuple[str, ...]
    """The variables to which links deliver, and which must not change while a neuron is refractory."""
    carries_state: bool
    """Whether the activation is one of the state variables, and so needs no working out."""

    def code(self) -> Code:
        return Code(lambda name: "0" if name == "reward" else "i", "" if self.alike else "which[i]")

    def generated(self, code: Code, body: list[str], parameters: str = "count", scratch: str = "") -> Generated:
        return Generated.of(code, f"{parameters}, keys, which", body, self.lasts, scratch)

    def lasts(self, name: str) -> bool:
        return name in self.system.dimensions or name.startswith(_LASTING)

    def input(self, drive: str) -> Term:
        currents = (variable(f"_synapse_{k}") * constant(f"_mean_{k}") for k in range(self.synapses))
        return total([variable(drive) if self.driven else ZERO, *currents])

    def outside_the_update(self, terms: Terms) -> Terms:
        """For kernels that run once the drive has been used up."""
        return timed(substituted(terms, {"input": self.input("_input"), "not_refractory": self.system.is_free}))


@functools.lru_cache(256)
def _updater(plan: _Plan) -> Generated:
    loops, code = _loops(plan), plan.code()
    passes, needed = list[Terms](), {FIRES, "_resting", "_left", *(f"_before_{name}" for name in plan.guarded)}
    needed |= set(names_in(*loops[1].values())) if len(loops) > 1 else set()
    for loop in reversed(loops):
        kept = {name: term for name, term in loop.items() if name in needed or plan.lasts(name)}
        needed |= set(names_in(*kept.values()))
        kept = {name: term for name, term in timed(_with_draws_made(kept)).items() if term is not variable(name)}
        passes.insert(0, kept)
    decaying = (name for each in passes for name in each if name in plan.system.rates or name.startswith("_synapse_"))
    flushing = code.lines({name: flushed(variable(name)) for name in decaying})
    body = [f"if clock[0] % {FLUSH_PERIOD} == 0:", *indented(_over_all(flushing))]
    if len(passes) > 1:  # each round lists the neurons that need another
        body += _over_all(code.lines(passes[0], "keys[i]"))
        place = "i = busy[np.uint64(low + n)]"
        substep = code.packed(passes[1], place, "keys[i]")
        substep[-1] += ["busy[np.uint64(left)] = i", f"left += {code.item('_left')} > 0.0"]
        body += [*_over_all(["busy[i] = i"]), "left = count", "while left:", "    waiting, left = left, 0"]
        body += indented(in_batches(substep, "waiting"))
    last = code.lines(passes[-1], "keys[i]")
    body += code.in_words(last, WORD) if FIRES in passes[-1] else _over_all(last)
    return plan.generated(code, body, "busy, buffer, words, count", "busy buffer words")


def _loops(plan: _Plan) -> list[Terms]:
    """What each pass over the neurons assigns. Of three, the second is repeated until the step is over."""
    system = plan.system
    first, repeated, last = system.phases(plan.held)
    held = CLAMPED if plan.held else ZERO
    if plan.carries_state:
        del last["_activation"]
    taken = {"input": plan.input("_drive")} | ({"_drive": ZERO} if plan.driven else {})
    taken |= {f"_synapse_{k}": variable(f"_synapse_{k}") * constant(f"_kept_{k}") for k in range(plan.synapses)}
    first = in_sequence(taken, first)
    if plan.jumps:
        voltage = variable(name := system.membrane or "_nothing")
        deaf = held | ~FREE if name in system.held else held
        first = in_sequence(first, {name: where(deaf, voltage, voltage + variable("_jump")), "_jump": ZERO})
    ending = {f"_before_{name}": variable(name) for name in plan.guarded}
    ending |= {"_resting": held | (SPIKE | ~FREE if system.held else ZERO)} if plan.guarded else {}
    last = in_sequence(last, ending | ({FIRES: SPIKE} if system.threshold else {}))
    return [first, repeated, last] if repeated else [in_sequence(first, last)]


def _with_draws_made(terms: Terms) -> Terms:
    """Drawing a normal number branches, so a kernel of its own does it first."""
    draws = (term for term in ordered(terms.values()) if term.op == DRAWS[1])
    return replaced(terms, {term: variable(f"_normal_{term.value}") for term in draws})


def _over_all(lines: list[str]) -> list[str]:
    return ["for i in range(np.uint64(count)):", *indented(lines or ["pass"])]


@functools.lru_cache(256)
def _resetter(plan: _Plan) -> Generated:
    code, body = plan.code(), []
    if plan.guarded:
        undone = {
            name: where(variable("_resting"), variable(f"_before_{name}"), variable(name)) for name in plan.guarded
        }
        body += _over_all(code.lines(undone))
    if not plan.system.after_spike:
        return plan.generated(code, body, "rows, counts, first, count")
    body += [
        "slot = clock[0] % len(counts)",
        "for f in range(counts[slot]):",
        "    place = np.int64(rows[slot, f]) - first",
        "    if 0 <= place < count:",
        "        i = np.uint64(place)",
        *indented(code.lines(plan.outside_the_update(plan.system.after_spike), "keys[i]"), 2),
    ]
    return plan.generated(code, body, "rows, counts, first, count")


@functools.lru_cache(256)
def _deriver(plan: _Plan, names: tuple[str, ...]) -> Generated:
    """Subexpressions are stored only to be looked at, so one that is not finite reads 0 and stops nothing."""
    code, terms = plan.code(), plan.outside_the_update({name: plan.system.subexpressions[name] for name in names})
    terms = replaced(terms, {STEP: STEP + 1})
    finite = {name: where(apply("<", apply("abs", term), math.inf), term, 0) for name, term in terms.items()}
    return plan.generated(code, _over_all(code.lines(finite, "keys[i]")))


@lower_block.register
def _lower(rule: Equations, context: Context, block: slice, spiking: Spiking) -> None:
    rules, which = distinct(context.model.neurons["rule"][block])
    system, dt = rule.system, context.dt
    stage = context.stages[int(context.stage_of[block.start])]
    columns = {each.name: each.column for each in rule.variables()}
    arrays: dict[str, Column] = {name: context.column(column)[block] for name, column in columns.items()}
    reached = sorted(tau for tau, targets in context.synapses.items() if targets[block].any())
    synapses, held = [tau for tau in reached if tau], context.held[block] | context.sensed[block]
    protected = system.held or ([system.clamped] if held.any() and system.clamped else [])
    guarded = tuple(name for name in protected if columns[name] in context.ports)
    driven = bool(context.driven[block].any()) or not system.threshold
    carries = "activation" in columns.values()
    plan = _Plan(system, len(rules) == 1, bool(held.any()), driven, 0.0 in reached, len(synapses), guarded, carries)

    places, size = places_in_group(context, block)
    constants = {"N": size} | _constant_columns(rules) | {"dt": dt}
    for k, tau in enumerate(synapses):
        arrays[f"_synapse_{k}"] = context.state("synapse", tau)[block]
        constants |= {f"_kept_{k}": math.exp(-dt / tau), f"_mean_{k}": -math.expm1(-dt / tau) * tau / dt}
    arrays |= {
        "i": places,
        "_held": held.astype(float),
        "_drive": context.own_drives.get(block.start, context.drive[block]),
    }
    keys = context.keys(block) if system.scope.draws else np.zeros(0, np.uint64)

    def call(generated: Generated, *own: Any, part: slice = slice(None)) -> Call:
        for name in generated.code.arrays.keys() - arrays.keys():
            arrays[name] = engine_array(context, name, block)
        given = {"reward": context.model.episode["reward"]}
        own = (*own, len(which[part]), keys[part], which[part])
        return generated.call(own, context.clock, constants, lambda name: given.get(name, arrays[name][part]))

    for name in system.stored:
        if columns[name] in context.summed or SUMMED + name in context.model.neurons.state_columns:
            marks = context.summed[columns[name]][block], context.column(SUMMED + name)[block]
            stage.filter.append((take_sums, (*marks, context.sums[columns[name]][block], arrays[name])))
    updater, rates = _updater(plan), records(**rate_filter(rules, dt), pause=0.0)
    for part, lane in context.lanes.parts(block):
        bits, busy = spike_bits(count := part.stop - part.start), np.zeros(count + 1, np.uint32)
        update = call(updater, busy, aligned(updater.code.buffer_size), bits, part=part)
        calls: list[Call] = [
            (draw_normal, (keys[part], int(name.rpartition("_")[2]), context.clock, arrays[name][part]))
            for name in updater.code.arrays
            if name.startswith("_normal_")
        ]
        calls.append(update)
        calls += [spiking.firing(block.start + part.start, bits, which[part], rates)] if system.threshold else []
        stage.update += context.lanes.in_lane(calls, lane)
    if system.threshold:
        spiking.lower_rates(block)
    else:
        stage.emit.append((copy, (context.activation[block], context.output[block])))
    if system.after_spike or guarded:
        context.reset.append(call(_resetter(plan), spiking.history.rows, spiking.history.counts, block.start))
    if watched := tuple(name for name in system.subexpressions if context.observed[columns[name]][block].any()):
        context.reset.append(call(_deriver(plan, watched)))
    if len(watched) < len(system.subexpressions):
        context.finish.append(call(_deriver(plan, tuple(system.subexpressions))))


def _constant_columns(rules: Collection[Equations]) -> dict[str, Any]:
    """By name, each rule's value."""
    values = [rule.constant_values() for rule in rules]
    return {name: np.array([own[name] for own in values]) for name in values[0]}
