"""Synapses and learning rules that are typed as equations."""

import functools
from collections.abc import Mapping, Sequence
from typing import Literal

from simgui.equations.checking import Typed as TypedTerm
from simgui.equations.quantities import Constants, Definitions, unit_of
from simgui.equations.synapse import PORT, POST, PRE, End, SynapseSystem
from simgui.equations.terms import DT, names_in, ordered, replaced, substituted, variable
from simgui.equations.units import ONE, Dimension
from simgui.errors import InvalidValue
from simgui.rules.base import NeuronRule
from simgui.rules.equations import Equations
from simgui.rules.synapses import SynapseModel
from simgui.rules.typed import TypedModel, constants_field, initial_field, typed_text
from simgui.rules.variables import Variable, find_variable
from simgui.spec import param

CONSTANT = "constant."
"""After `PRE` or `POST`, it begins the name of a neuron's constant. Other such names are columns, or the engine's."""
_TEXTS = ("equations", "on_pre", "on_post", "method")


class Synapse(TypedModel, SynapseModel, title="Equations"):
    """Any synapse or learning rule, typed as equations with units. `w` is the weight.

    Parameters
    ----------
    equations
        In Brian2's notation. A name that ends in `_pre` or `_post` belongs to the link's source or target.
    on_pre, on_post
        Assignments that are made as a spike arrives, and as the target fires.
    constants, initial
        By name, text such as "10*nS", or a plain number.
    """

    kind = "equations"

    equations: str = typed_text("", "The variables of each link, with units. w is the weight.")
    on_pre: str = typed_text("", "What an arriving spike changes, as in ge_post += w.")
    on_post: str = typed_text("", "What a spike of the target changes.")
    method: Literal["auto", "exact", "exponential_euler", "euler", "heun", "rk2", "rk4"] = param(
        "auto", "How clock-driven equations are integrated. Auto is exact if it can be, or else rk4.", advanced=True
    )
    constants: Constants = constants_field()
    initial: Definitions = initial_field()

    @property
    def system(self) -> SynapseSystem:
        """The checked equations, as far as they can be without the neurons."""
        return _system(tuple(getattr(self, name) for name in _TEXTS), self.constant_dimensions(), None)

    def joined(self, sources: Sequence[NeuronRule], targets: Sequence[NeuronRule]) -> SynapseSystem:
        """The checked equations, between neurons with these rules."""
        ends = _end(sources, PRE), _end(targets, POST)
        return _system(tuple(getattr(self, name) for name in _TEXTS), self.constant_dimensions(), ends)

    @property
    def takes_spikes(self) -> bool:  # type: ignore[override]
        return bool(self.system.on_pre)

    def usual_weight(self) -> float | None:
        return self.starts().get("w")

    def weight_unit(self, of_targets: Mapping[str, Variable]) -> str:
        """As it is declared, or else that of the variable to which a spike adds it."""
        if "w" in self.system.stored:
            return self.system.dimensions["w"].symbol or "1"
        changed = (name for name, term in self.system.at_pre.items() if "w" in names_in(term))
        found = (find_variable(of_targets, name.removeprefix(POST)) for name in changed if name.startswith(POST))
        return next((each.unit or "1" for each in found if each), "")

    def variables(self) -> tuple[Variable, ...]:
        system, starts = self.system, self.starts()
        stored = {each.name: each for each in system.statements if each.name in system.stored}
        undeclared = () if "w" in stored else (Variable("w", unit="any", help="The weight.", column="weight"),)
        return undeclared + tuple(
            Variable(
                name,
                starts[name],
                system.dimensions[name].symbol,
                each.comment,
                column="weight" * (name == "w"),
                parameter=each.kind == "parameter" and name not in {"w", *system.at_pre, *system.at_post},
            )
            for name, each in stored.items()
        )

    def require_ends(self, sources: Sequence[NeuronRule], targets: Sequence[NeuronRule], port: str) -> None:
        if not (sources and targets):
            return
        system = self.joined(sources, targets)
        for field, rules, end in (("on_pre", sources, "sources"), ("on_post", targets, "targets")):
            if getattr(system, field) and not all(rule.spikes for rule in rules):
                raise InvalidValue(field, f"needs spiking {end}")
        if PORT in system.at_pre | system.at_post or (system.on_pre and not system.acts):
            super().require_ends(sources, targets, port)


@functools.lru_cache(256)
def _system(
    texts: tuple[str, ...], constants: tuple[tuple[str, Dimension], ...], ends: tuple[End, End] | None
) -> SynapseSystem:
    return SynapseSystem(dict(zip(_TEXTS, texts, strict=True)), dict(constants), ends)


def _end(rules: Sequence[NeuronRule], side: str) -> End:
    """What all these rules offer."""
    first, *others = (_offer(rule, side) for rule in {rule.kernel_key(): rule for rule in rules}.values())
    return End(
        tuple(each for each in first.names if all(each in other.names for other in others)),
        first.settable.intersection(*(other.settable for other in others)),
        first.summable.intersection(*(other.summable for other in others)),
    )


def _offer(rule: NeuronRule, side: str) -> End:
    names = {name: TypedTerm(variable(f"{side}_{name}"), ONE) for name in ("activation", "output", "input")}
    stored = {each.name: each for each in rule.variables() if not each.derived}
    for name, each in stored.items():
        scale, dimension = unit_of(each.unit) or (1.0, ONE)
        names[name] = TypedTerm(variable(side + each.column), dimension if scale == 1 else ONE)
    settable = frozenset(side + each.column for each in stored.values() if each.port)
    if not isinstance(rule, Equations):
        if voltage := find_variable(stored, "v"):
            names["v"] = names[voltage.name]
        return End(tuple(names.items()), settable | {POST + "voltage"}, frozenset({side + "_input"}))
    system = rule.system
    own = {name: each for name, each in system.scope.names.items() if name not in (*names, "t", "dt", "reward", "i")}
    terms = substituted({name: each.term for name, each in own.items()}, {"not_refractory": system.is_free})
    theirs = {
        leaf: names[leaf.value].term if leaf.value in names else variable(side + CONSTANT * leaf.fixed + leaf.value)
        for leaf in ordered(terms.values())
        if leaf.op in ("variable", "constant") and leaf is not DT and leaf.value not in ("t", "reward", "_step")
    }
    names |= {name: TypedTerm(term, own[name].dimension) for name, term in replaced(terms, theirs).items()}
    parameters = (side + stored[each.name].column for each in system.of_kind("parameter"))
    return End(tuple(names.items()), settable, frozenset({side + "_input", *parameters}))
