"""Lowers synapses that are typed as equations.

A step goes as in Brian2: sums, the neurons' update, clock-driven equations, `on_pre`, `on_post`, and then resets.
"""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from simgui.engine import events, graded
from simgui.engine.bundles import Bundle
from simgui.engine.context import SPIKES
from simgui.engine.delays import Arriving
from simgui.engine.generated import Generated, engine_array, flushed, places_in_group, timed
from simgui.engine.links import LinkContext, transmit
from simgui.engine.poisson import link_keys
from simgui.engine.spike_timing import by_target
from simgui.equations.link_code import increment, link_loop
from simgui.equations.synapse import PORT, POST, PRE, is_of_neuron
from simgui.equations.terms import (
    ZERO,
    Term,
    Terms,
    draws_in,
    evaluate,
    in_sequence,
    linear_form,
    names_in,
    variable,
    where,
)
from simgui.errors import InvalidValue, SimguiError
from simgui.model.columns import Column, Floats, Ids, distinct, mapped
from simgui.model.matrix import SparseIndex
from simgui.model.network import NOBODY
from simgui.rules import Equations, Synapse
from simgui.rules.kernel_tools import STEP, aligned
from simgui.rules.operators import Call, operator
from simgui.rules.typed_synapses import CONSTANT

_JUMP, _SUM = POST + "_jump", "_sum_"


@operator(scratch="listed count")
def list_links(
    spikes: Arriving, first: int, starts: Ids, stops: Ids, places: Column, listed: Column, count: Ids
) -> None:
    """Those of each neuron that fired. `places` says where they are, unless they are in order."""
    (rows, counts, clock, age), found = spikes, 0
    slot = (clock[STEP] - age) % len(counts)
    for f in range(counts[slot]):
        own = np.int64(rows[slot, f]) - first
        if 0 <= own < len(starts):
            start, size = starts[own], stops[own] - starts[own]
            into, where = listed[found:], places[start:]
            if len(places):
                for k in range(size):
                    into[k] = where[k]
            else:
                for k in range(size):
                    into[k] = start + k
            found += size
    count[0] = found


@functools.lru_cache(256)
def _kernel(assignments: tuple[tuple[str, Term], ...], listed: bool) -> Generated:
    code, body = link_loop(timed(dict(assignments)), listed)
    return Generated.of(code, "listed, count, buffer, sources, targets, keys", body, lambda name: True, "buffer")


def _sources(wires: SparseIndex) -> Column:
    return wires.sources


@transmit.register
def _lower(model: Synapse, bundle: Bundle, links: LinkContext) -> None:
    if len(bundle.weights):
        _Lowering(model, bundle, links).lower()


class _Lowering:
    def __init__(self, model: Synapse, bundle: Bundle, links: LinkContext) -> None:
        self._model, self._bundle, self._links = model, bundle, links
        self._context = context = links.context
        self._spans = {PRE: bundle.sources, POST: bundle.targets}
        self._rows = {PRE: bundle.source_rows, POST: bundle.target_rows}
        sources, self._targets = (distinct(context.model.neurons["rule"][rows])[0] for rows in self._rows.values())
        try:
            model.require_ends(sources, self._targets, bundle.port)
        except InvalidValue as error:
            (name,) = context.model.names_of("neurons", context.model.neurons["id"][bundle.target_rows][:1])
            raise SimguiError(f"a synapse into '{name}' no longer fits its neurons; {error}") from None
        self._system = model.joined(sources, self._targets)
        self._stored = {each.name: each for each in model.variables()} | {"lastupdate": events.LAST_SPIKE}
        self._constants = model.constant_values() | {"dt": context.dt, "N": len(bundle.weights)}
        for name, span in (("N_pre", bundle.sources), ("N_post", bundle.targets)):
            self._constants.setdefault(name, places_in_group(context, span)[1])
        self._frozen = bundle.frozen or not context.model.preferences.learning
        self._learns = not self._frozen and "w" in self._system.at_pre | self._system.at_post | self._system.each_step

    @functools.cached_property
    def _keys(self) -> Column:
        return link_keys(self._context, self._bundle, self._links.bundles)

    def lower(self) -> None:
        context, bundle, system = self._context, self._bundle, self._system
        if self._learns:
            context.checked.append(bundle.weights)
            if bundle.projection is not None:
                bundle.projection.start  # noqa: B018 (it remembers the weights before they learn)
        context.weights_observed |= bool(bundle.rules)
        for name in self._stored.keys() - {"lastupdate"}:
            self._array(name)  # so that a variable that no statement uses is kept
        self._lower_each_step()
        at_pre = system.at_pre
        if bundle.spikes and not system.acts:
            at_pre = in_sequence({PORT: variable(PORT) + variable("w")}, at_pre)
        if at_pre := self._allowed(at_pre):
            self._lower_arrivals(at_pre)
        if at_post := self._allowed(system.at_post):
            context.observed[SPIKES][bundle.targets] = True
            starts, _, places = bundle.wires.derived(by_target)
            spikes = *self._links.spikes.arguments, 0
            context.reset += self._on_links(at_post, (spikes, bundle.targets.start, starts[:-1], starts[1:], places))
        silent = replace(bundle, spikes=True) if system.acts else bundle  # which leaves only its learning rule
        graded.lower(context, silent, self._links.outputs, self._links.inflows)

    def _allowed(self, assignments: Terms) -> Terms:
        """Without learning if that is off, and with a built-in neuron's voltage changed in its own way."""
        kept = {name: term for name, term in assignments.items() if not (name == "w" and self._frozen)}
        if (voltage := POST + "voltage") in kept and not all(isinstance(rule, Equations) for rule in self._targets):
            if (amount := increment(voltage, kept.pop(voltage))) is None:
                raise InvalidValue("on_pre", "can only add to the voltage of a neuron that is not typed as equations")
            kept[_JUMP] = variable(_JUMP) + amount
        self._context.ports |= {name.partition(".")[2] for name in kept if is_of_neuron(name)}
        return kept

    def _lower_each_step(self) -> None:
        context, system = self._context, self._system
        stepped = {name: flushed(term) for name, term in self._allowed(system.each_step).items()}
        for side, rows in self._rows.items():
            if not (sums := {name: term for name, term in system.summed.items() if name.startswith(side)}):
                continue
            assignments = {}
            for name, term in sums.items():
                column = name.removeprefix(side)
                (context.driven if column == "_input" else context.summed[column])[rows] = True
                name = side + ("_drive" if column == "_input" else _SUM + column)
                other = POST if side == PRE else PRE
                if context.lesioned[self._rows[other]].any():  # its voltage would still reach through a gap junction
                    term = where(variable(other + "_lesioned"), ZERO, term)
                assignments[name] = Term("+", (variable(name), term))
            if len(sums) == len(system.summed) and not any(map(is_of_neuron, names_in(*stepped.values()))):
                assignments, stepped = assignments | stepped, {}  # one pass does both
            context.stages[int(context.stage_of[rows].min())].propagate += self._on_links(assignments)
        if stepped:
            context.stages[self._bundle.stage].collect += self._on_links(stepped)

    def _lower_arrivals(self, assignments: Terms) -> None:
        context, bundle = self._context, self._bundle
        context.observed[SPIKES][bundle.sources] = True
        spikes, axons = self._links.spikes.arriving(bundle)
        first, calls = axons.sources.start, context.stages[bundle.stage].deliver
        if plain := self._as_plain_delivery(assignments):
            own = axons.wires.targets, *plain
            calls += events.by_lane(context, axons, lambda *reach: [(events.deliver, (*spikes, first, *reach, *own))])
            return

        def listed(starts: Ids, stops: Ids) -> list[Call]:
            return self._on_links(assignments, (spikes, first, starts, stops, bundle.wires.targets[:0]))

        if any(name.startswith(PRE) for name in (*assignments, *names_in(*assignments.values()))):
            calls += listed(axons.wires.starts[:-1], axons.wires.starts[1:])  # a source may be another lane's target
        else:
            calls += events.by_lane(context, axons, listed)

    def _as_plain_delivery(self, assignments: Terms) -> tuple[Floats, float, Floats] | None:
        """Weights, gain and destination, if a spike only adds a constant or a multiple of w to its target."""
        (name, term), *others = assignments.items()
        amount = increment(name, term) if name.startswith(POST) and not others else None
        form = linear_form(amount, ["w"]) if amount else None
        if not form or not all(each.fixed for each in form.values()) or ("w" in form and form[""] is not ZERO):
            return None
        bundle, weights = self._bundle, self._bundle.weights if "w" in form else np.ones(1)
        if bundle.group != NOBODY and not (bundle.rules or self._learns) and (weights == weights[0]).all():
            weights = weights[:1]
        return weights, float(evaluate([form.get("w", form[""])], self._constants)[0]), self._array(name)

    def _on_links(self, assignments: Terms, chosen: tuple[Any, ...] = ()) -> list[Call]:
        """The calls that make assignments for all links, or for those that `list_links` finds with these arguments."""
        generated, wires = _kernel(tuple(assignments.items()), bool(chosen)), self._bundle.wires
        listed, count = (
            np.zeros(len(wires.targets) if chosen else 0, np.uint32),
            aligned(1, len(wires.targets), np.int64),
        )
        by_source = any(name.startswith(PRE) for name in generated.code.arrays)
        index = wires.derived(_sources) if by_source else wires.targets[:0], wires.targets
        keys = self._keys if draws_in(*assignments.values()) else np.zeros(0, np.uint64)
        own = listed, count, aligned(generated.code.buffer_size), *index, keys
        listing: list[Call] = [(list_links, (*chosen, listed, count))] if chosen else []
        return [*listing, generated.call(own, self._context.clock, self._constants, self._array)]

    def _array(self, name: str) -> Column:
        context, bundle = self._context, self._bundle
        if name == "reward":
            return context.model.episode["reward"]
        if not is_of_neuron(name):
            return bundle.variable(context, self._stored[name])
        side = PRE if name.startswith(PRE) else POST
        span, own = self._spans[side], name.removeprefix(side)
        match own:
            case "_port" | "_jump":
                return events.destination(context, bundle if own == "_port" else replace(bundle, port="", synapse=0.0))
            case "i":
                return places_in_group(context, span)[0]
            case "_degree":
                ends = bundle.wires.sources if side == PRE else bundle.wires.targets
                return np.bincount(ends, minlength=span.stop - span.start).astype(float)
            case "_lesioned":
                return context.lesioned[span].astype(float)
            case "_drive":
                return context.drive[span]
            case "_activation" | "_output":
                context.observed["activation"][self._rows[side]] = True
                return (context.activation if own == "_activation" else context.output)[span]
            case _ if own.startswith(_SUM):
                return context.sums[own.removeprefix(_SUM)][span]
            case _ if own.startswith("_"):
                return engine_array(context, own, span)
            case _ if own.startswith(CONSTANT):
                key, size = own.removeprefix(CONSTANT), places_in_group(context, span)[1]
                return mapped(context.model.neurons["rule"][span], functools.partial(_constant, key, size), float)
        return context.column(own)[span]


def _constant(name: str, size: int, rule: Any) -> float:
    """A stretch of rows may hold other neurons than those that are linked."""
    return ({"N": size} | (rule.constant_values() if isinstance(rule, Equations) else {})).get(name, 0.0)
