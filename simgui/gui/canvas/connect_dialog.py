"""Asks how to connect two sets of neurons and groups."""

import itertools
from typing import Any, Literal

import numpy as np
from PySide6.QtWidgets import QWidget

from simgui import rules
from simgui.editing.connecting import usual_learning
from simgui.editing.groups import Groups
from simgui.editing.handles import Rows
from simgui.editing.links import Links, require_spiking_ends
from simgui.editing.neurons import Neurons
from simgui.editing.patterns import Pattern, unused_of_pattern
from simgui.editing.projections import Projections, sliceable
from simgui.errors import InvalidValue
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.shell.session import Session
from simgui.gui.shell.waiting import long_edit
from simgui.model.distances import Profile, Space
from simgui.model.groups import delay_distribution, in_degree, neuron_slice, profile, space
from simgui.model.slices import SliceText, places_in
from simgui.rules import Distribution, LearningRule, Same
from simgui.spec import Spec, param
from simgui.wording import counted

_MOST_BLANKS = 10_000
_SLICES = ("source_slice", "target_slice")
vector_roles: list[type[rules.Role]] = []
"""Those of groups whose connections carry a vector, rather than a link for each pair of neurons."""


class _Connection(Spec):
    source_slice: SliceText = neuron_slice("From neurons")
    target_slice: SliceText = neuron_slice("To neurons")
    pattern: Literal["usual", "all-to-all", "one-to-one", "random", "fixed in-degree", "matrix"] = param(
        "all-to-all", "Which pairs are linked. Usual is what Shift-click makes."
    )
    probability: float = param(0.25, "The chance that each pair is linked.", ge=0, le=1)
    in_degree: int = in_degree()
    probability_profile: Profile = profile("probability")
    matrix: tuple[tuple[float, ...], ...] = param(
        (), "A row for each source and a column for each target; 0 is no link."
    )
    self_links: bool = param(False, "Let a neuron that is in both sets link to itself.", title="Allow self-links")
    weights: Distribution | None = param(None, "Usual weights let an active source drive its target.", none="Usual")
    weight_profile: Profile = profile("weight")
    space: Space = space()
    synapse: float | None = param(None, "The time over which a link's effect fades.", unit="s", ge=0, none="Usual")
    delay: float = param(0.0, "How much longer than one step a signal takes.", unit="s", ge=0)
    delay_distribution: Distribution | None = delay_distribution()
    learning: LearningRule | None = param(None, "How the new links learn.")
    whole: tuple[str, ...] = param((), "The slices that these ends cannot have.", internal=True)

    def unused(self) -> set[str]:
        hidden = unused_of_pattern(self) | {*self.whole} | ({"matrix"} - {self.pattern})
        hidden |= {"weights", "self_links", "weight_profile", "space"} if self.pattern in ("usual", "matrix") else set()
        hidden |= {"learning", "delay_distribution", *_SLICES} if self.pattern == "usual" else set()
        return hidden | ({"delay"} if self.delay_distribution and self.pattern != "usual" else set())

    def connect(self, source: Rows, target: Rows) -> Links | Projections:
        sim, used = source.sim, {name: value for name, value in self if name not in self.unused()}
        timing = {"synapse": self.synapse, "delay": used.get("delay_distribution") or self.delay or None}
        if self.pattern == "usual":
            made = sim.draw_link(source, target)
            made.set(**{name: value for name, value in timing.items() if value is not None})
            return made
        boxed = all(len(end.ids) == 1 for end in (source, target)) and not (
            isinstance(source, Neurons) and isinstance(target, Neurons)
        )
        source, target = (
            _sliced(end, name, used.get(name)) for end, name in zip((source, target), _SLICES, strict=True)
        )
        how: dict[str, Any] = {"learning": self.learning, **timing}
        if self.pattern != "matrix":
            how |= {name: used[name] for name in Pattern.model_fields if name in used}
            return sim.connect(source, target, self.weights, **how)
        if np.shape(self.matrix) != (shape := _shape(source, target)):
            raise InvalidValue("matrix", f"should have {counted(shape[0], 'row')} and {counted(shape[1], 'column')}")
        if not np.any(self.matrix):
            raise InvalidValue("matrix", "holds only zeros; type, paste or open the weights")
        if boxed:
            return sim.connect(source, target, np.array(self.matrix), pattern="given", **how)
        links = sim.connect(source, target, np.array(self.matrix), **how)
        absent = links.column("weight") == 0
        links[absent].delete()
        return links[~absent]


class _Between(Draft):
    def __init__(self, spec: _Connection, pairs: list[tuple[Rows, Rows]]) -> None:
        super().__init__(spec)
        self._pairs = pairs

    def require_suited(self, name: str, choice: LearningRule) -> None:
        for source, target in self._pairs if name == "learning" else ():
            choice.require_plain()  # derived links take the usual pattern, which offers no learning
            if choice.on_spikes:
                require_spiking_ends(source, target)


def offer_to_connect(parent: QWidget, session: Session, sources: list[Rows], targets: list[Rows]) -> None:
    """Each end is a box, or a set of neurons."""
    sim = session.sim
    pairs = list(itertools.product(map(_in_reading_order, sources), map(_in_reading_order, targets)))

    def connect(how: _Connection) -> None:
        made = long_edit(parent, sim, "Connect", lambda: [how.connect(*pair) for pair in pairs])
        session.select(*made)
        if all(not isinstance(each, Links) and each.derived for each in made):
            session.say(f"Added {counted(len(made), 'connection')}.")
        else:
            count = sum(len(each) if isinstance(each, Links) else each.size for each in made)
            session.say(f"Added {counted(count, 'link')}.")

    shape = _shape(*pairs[0])
    plain = all(isinstance(end, Neurons) and not end.spiking.any() for end in (*sources, *targets))
    # A stimulus or a vector is passed on dimension by dimension.
    special = any(
        isinstance(end, Groups) and (isinstance(end.role, tuple(vector_roles)) or not end.role.size_in(1))
        for end in pairs[0]
    )
    usual = _Connection(
        pattern="usual" if special else "all-to-all",
        matrix=((0.0,) * shape[1],) * shape[0] if shape[0] * shape[1] <= _MOST_BLANKS else (),
        weights=Same(value=sim.preferences.new_weight) if plain else None,
        learning=usual_learning(sim, sources, targets),
        whole=tuple(
            name for name, ends in zip(_SLICES, (sources, targets), strict=True) if not all(map(sliceable, ends))
        ),
    )
    intro = f"From {_described(sources)} to {_described(targets)}."
    FormDialog(parent, session, "Connect", _Between(usual, pairs), "Connect", connect, intro).open()


def _sliced(end: Rows, name: str, text: str | None) -> Rows:
    if text and not len(places := places_in(text, len(end))):
        raise InvalidValue(name, f"holds none of the group's {len(end):,} neurons")
    return end[places] if text else end


def _shape(source: Rows, target: Rows) -> tuple[int, int]:
    return len(source), target.role.size_in(len(target)) if isinstance(target, Groups) else len(target)


def _described(ends: list[Rows]) -> str:
    words = [f"{end.name} ({len(end):,})" if isinstance(end, Groups) else counted(len(end), "neuron") for end in ends]
    return ", ".join(words[:4]) + (" and more" if len(words) > 4 else "")


def _in_reading_order(end: Rows) -> Rows:
    """Along the longer side of a set of neurons, so that one-to-one links do not cross."""
    if not isinstance(end, Neurons) or len(end) == 1:
        return end
    points = end.positions
    return end[points[:, np.ptp(points, axis=0).argmax()].argsort(kind="stable")]
