"""A synapse's equations with what spikes do to it, joined to the neurons at its ends."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from simgui.equations.checking import Typed
from simgui.equations.methods.exact import exact
from simgui.equations.syntax import Statement, parse_assignments
from simgui.equations.system import TIME, System, require_small
from simgui.equations.terms import DT, Term, Terms, constant, draws_in, in_sequence, names_in, variable
from simgui.equations.units import ONE, SECOND, Dimension
from simgui.errors import InvalidValue

PRE, POST = "pre.", "post."
"""They begin the names of the terms that belong to a link's source and to its target."""
PORT = POST + "_port"
"""Where the link would deliver without a synapse model."""
_GIVEN = {
    "w": Typed(variable("w"), None),
    "port_post": Typed(variable(PORT), None),
    "lastupdate": Typed(variable("lastupdate"), SECOND),
    **dict.fromkeys(("i", "i_pre"), Typed(variable(PRE + "i"), ONE)),
    **dict.fromkeys(("j", "i_post"), Typed(variable(POST + "i"), ONE)),
    **{name: Typed(constant(name), ONE) for name in ("N", "N_pre", "N_post")},
    "N_incoming": Typed(variable(POST + "_degree"), ONE),
    "N_outgoing": Typed(variable(PRE + "_degree"), ONE),
}
_FLAGS = {"differential": ["event-driven", "clock-driven"], "subexpression": ["summed"]}


class End(NamedTuple):
    """What the neurons at one end offer: their names, and the terms' names that a spike may set or links sum into."""

    names: tuple[tuple[str, Typed], ...]
    settable: frozenset[str]
    summable: frozenset[str]


class SynapseSystem(System):
    """Without `ends`, any name that is not its own is taken to be a neuron's. Besides what a `System` has:

    Attributes
    ----------
    on_pre, on_post
        As they were typed: tuples of `Assignment`.
    at_pre, at_post, each_step
        What is assigned as a spike arrives, as the target fires, and in every step.
    summed
        By variable of a neuron, what each link adds to it.
    acts
        Whether it changes a neuron. If not, its link carries its signal as any other does.
    """

    def __init__(
        self, texts: Mapping[str, str], constants: Mapping[str, Dimension], ends: tuple[End, End] | None = None
    ) -> None:
        self._ends = ends
        super().__init__(texts["equations"], constants, _GIVEN, _FLAGS, self._of_neuron)
        self.on_pre, self.on_post = (parse_assignments(texts[field], field) for field in ("on_pre", "on_post"))
        event_driven = {name: self.rates.pop(name) for name in self.flagged("event-driven")}
        self.summed = dict(self._summed(each) for each in self.statements if "summed" in each.flags)
        self._require_apart(event_driven)

        def at_spike(field: str) -> Terms:
            if not (assigned := self.scope.assigned(getattr(self, field), self._settable)):
                return {}
            require_small(assigned, field)
            return in_sequence(brought_up_to_date, assigned, {"lastupdate": TIME} if timed else {})

        timed = event_driven or any("lastupdate" in each.expression.names() for each in (*self.on_pre, *self.on_post))
        brought_up_to_date = exact(event_driven, TIME - variable("lastupdate"))
        self.at_pre, self.at_post = at_spike("on_pre"), at_spike("on_post")
        self.acts = bool(self.summed) or any(map(is_of_neuron, self.at_pre))
        self.method = texts["method"]
        if self.method == "auto":
            self.method = "rk4"
            with suppress(InvalidValue):
                exact(self.rates, DT)
                self.method = "exact"
        self.each_step = self.completed(self.stepped(self.method, self.rates))

    def _of_neuron(self, name: str) -> Typed | None:
        """A name without `_pre` or `_post` is the target's."""
        is_pre = name.endswith("_pre")
        own = name.removesuffix("_pre" if is_pre else "_post")
        if self._ends is None:
            return Typed(variable((PRE if is_pre else POST) + own), None)
        return dict(self._ends[not is_pre].names).get(own)

    def _settable(self, name: str) -> bool:
        if is_of_neuron(name):
            return self._ends is None or name == PORT or any(name in end.settable for end in self._ends)
        return name in (*self.stored, "w")

    def _summed(self, statement: Statement) -> tuple[str, Term]:
        name, place = statement.name, statement.place
        if not name.endswith(("_pre", "_post")):
            raise place.error(f"a sum goes into a neuron; name it {name}_post")
        term, dimension = self._of_neuron(name) or (None, None)
        if term is None or not (self._ends is None or any(term.value in end.summable for end in self._ends)):
            remedy = f"declare '{name.rpartition('_')[0]} : {self.dimensions[name]}' there, or sum into input_post"
            raise place.error(f"the neurons have no parameter of this name; {remedy}")
        if dimension not in (None, self.dimensions[name]):
            raise statement.unit.place.error(
                f"the units differ: this is {self.dimensions[name]}, the neuron's {dimension}"
            )
        return term.value, self.subexpressions[name]

    def _require_apart(self, event_driven: Terms) -> None:
        """An event-driven variable is up to date only at a spike, and is then solved for in closed form."""
        for each in self.statements:
            name, expression = each.name, each.expression
            if name in event_driven and expression:
                try:
                    exact(event_driven, TIME)
                except InvalidValue:
                    raise expression.place.error("these are not simple enough to solve; use (clock-driven)") from None
                if changing := [
                    *sorted(self.rates.keys() & names_in(event_driven[name])),
                    *["noise"] * len(draws_in(event_driven[name])),
                ]:
                    raise expression.place.error(f"this uses {changing[0]}, which changes; use (clock-driven)")
            elif expression and (name in self.rates or "summed" in each.flags):
                for stale in event_driven.keys() & names_in(self.rates.get(name) or self.subexpressions[name]):
                    raise expression.place.error(f"{stale} is known only at spikes; make it (clock-driven)")


def is_of_neuron(name: str) -> bool:
    return name.startswith((PRE, POST))
