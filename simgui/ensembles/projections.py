"""The handle on a projection that carries a vector. Its links follow from its function and transform."""

import builtins
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.editing.groups import Group, Groups
from simgui.editing.handles import Rows
from simgui.editing.patterns import Pattern
from simgui.editing.projections import Projection
from simgui.ensembles.groups import Ensemble, VectorGroup
from simgui.ensembles.mapping import Mapping
from simgui.ensembles.parts import VECTOR_FIELDS
from simgui.errors import InvalidValue
from simgui.model.columns import Floats, objects
from simgui.model.network import NOBODY
from simgui.rules import PES, LearningRule

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_LISTS = {"transform", "source_dimensions", "target_dimensions"}
_PATTERNED = {*Pattern.model_fields, "distribution", "weight_formula", "delay_distribution", "delay_formula"}


class VectorProjection(Projection, flag="mapped"):
    """A projection that carries a vector, and from an ensemble any function of one."""

    description, own_fields = "a vector", (*VECTOR_FIELDS, "error")

    @property
    def caption(self) -> str:  # type: ignore[override]
        """Empty if what it computes goes without saying."""
        row = self.table.record(self.ids[0])
        mapping, sources, targets = self.mapping(), row["source_dimensions"], row["target_dimensions"]
        if not row["transform"] and mapping.width < len(mapping.targets):
            targets = mapping.targets[: mapping.width]
        if not (row["transform"] or row["decoders"]) and mapping.width > len(mapping.targets):
            sources = mapping.sources[: len(mapping.targets)]
        source, target = (", ".join(map(str, places)) for places in (sources, targets))
        function = row["function"]
        if (row["transform"] or row["scale"] != 1) and set(function) & set("+-<>=,%"):
            function = f"({function})"
        parts = (
            source and f"[{source}] →",
            "learns" if row["learning"] else function or "f(x)" * bool(row["decoders"]),
            "× matrix" * bool(row["transform"]),
            f"× {row['scale']:g}".replace("-", "−") * (row["scale"] != 1),
            target and f"→ [{target}]",
        )
        return " ".join(filter(None, parts))

    @property
    def decoded(self) -> bool:
        """Whether it reads a function from an ensemble."""
        return isinstance(self.source, Ensemble)

    @property
    def decoders(self) -> Floats:
        """Neurons by the dimensions that it reaches, with the transform and what has been learned."""
        if not self.decoded:
            raise InvalidValue("decoders", "only a connection from an ensemble has them")
        return self.matrix[:, self.mapping().targets]

    @property
    def error(self) -> Group | None:
        """The group whose value it learns from, or None."""
        return None if self.get("error") == NOBODY else Group(self.sim, self.get("error"))

    @error.setter
    def error(self, error: Group | str | None) -> None:
        self.set(error=error)

    def add_error(self, name: str | None = None) -> Any:
        """Make it learn: add an ensemble for the error, fed by its target. Subtract the right answer from that."""
        if not self.decoded:
            raise InvalidValue("", "only a connection from an ensemble learns from an error")
        sim, target, places = self.sim, self.target, self.mapping().targets
        with sim.edit("Learn from an error"):
            name = name or ("error" if "error" not in sim else next(sim.model.free_names("error", 2)))
            x, y = (target if isinstance(target, Group) or not target.cells[0] else self.source).positions[0]
            radius = getattr(target, "radius", 1.0)
            error = sim.add_ensemble(name, 100 * min(len(places), 20), len(places), (x, y + 240), radius=radius)
            sim.connect(target, error, source_dimensions=places if self.target_dimensions else ())
            self.set(learning=self.learning or PES(), error=error)
        return error

    def mapping(self, **changes: Any) -> Mapping:
        return Mapping(self.sim.model, self.table.record(self.ids[0]) | changes)

    def remap(self, *, solve: bool, resized: bool = False) -> None:
        """Follow a change at one of its ends, which is `resized` if it has another number of dimensions."""
        try:
            mapping = self.mapping()
            if solve:
                mapping.row["decoders"] = mapping.solve(mapping.function)
            if resized and (places := self._fitting_dimensions(mapping)) != self.target_dimensions:
                Rows.set_fields(self, target_dimensions=objects([places]))
                mapping = mapping.changed({"target_dimensions": places})
            Rows.set_fields(self, decoders=mapping.row["decoders"], links=mapping.links())
        except InvalidValue as error:
            raise InvalidValue("", f"{self.source.name} → {self.target.name}: {error}") from None

    def define(self, fields: dict[str, Any]) -> None:
        """Give a new one its settings, which must fit exactly."""
        self._change(fields, exactly=True)
        self.require_fitting()

    def _check(self, changes: dict[str, Any]) -> None:
        if "function" in changes:
            mapping = self.mapping(function=(function := changes["function"].strip()))
            mapping.require_fit(mapping.values(mapping.points(), function).shape[1], exactly=False)

    def _require_learning(self, rule: LearningRule) -> None:
        if not (self.decoded and isinstance(rule, PES)):
            raise InvalidValue("learning", "connections from ensembles, and only those, learn from an error (PES)")

    def _unused(self) -> builtins.set[str]:
        hidden = {*_PATTERNED, "port", "synapse_model", "source_slice", "target_slice", *self._foreign_fields()}
        return hidden | {name for name, used in (("function", self.decoded), ("error", self.learning)) if not used}

    def _weights(self) -> float:
        return self.scale

    _given_weights = _weights

    def require_fitting(self) -> None:
        super().require_fitting()
        if self.learning and self.error:
            given = self.error.dimensions if isinstance(self.error, Ensemble) else len(self.error)
            wanted = len(self.mapping().targets)
            if given != wanted:
                raise InvalidValue("error", f"{self.error.name} has {given} dimensions, and the connection {wanted}")

    def _change(self, changes: dict[str, Any], *, exactly: bool = False) -> None:
        if wrong := {path.partition(".")[0] for path in changes} & _PATTERNED:
            raise InvalidValue(min(wrong), "does not apply to a vector")
        changes = vector_fields(changes)
        if "error" in changes:
            changes["error"] = _group_id(self.sim, changes["error"])
        function = changes.get("function", self.mapping().function)
        function = function.strip() if isinstance(function, str) else function
        if "function" in changes:
            function = function or ""
            changes["function"] = "" if callable(function) else function
        own = {name: objects([self.schema.check(name, changes[name])]) for name in changes.keys() & _LISTS}
        Rows.set_fields(self, **changes | own)
        if changes.keys() & VECTOR_FIELDS:
            mapping = self.mapping()
            if changes.keys() & {"function", "source_dimensions"}:
                mapping.row["decoders"] = mapping.solve(function)
            if changes.keys() & {"function", "transform"}:
                mapping.require_fit(mapping.width, exactly=exactly)
            Rows.set_fields(self, decoders=mapping.row["decoders"], links=mapping.links())

    def _refit(self) -> None:
        self.remap(solve=False, resized=True)

    def _fitting_dimensions(self, mapping: Mapping) -> tuple[int, ...]:
        """Where it would end had it been drawn at the present sizes, if the target or its own vector has grown."""
        target, chosen, width, takes = self.target, self.target_dimensions, mapping.width, mapping.shape[1]
        if self.transform or not isinstance(target, VectorGroup):
            return chosen
        if not (width > len(chosen) if chosen else takes > self.links.wires.shape[1]):
            return chosen
        if width >= takes:
            return ()
        return tuple(range(width)) if self.source == target else free_dimensions(target, width, chosen)

    def _reweigh(self, weight: Any) -> None:
        self._change({"scale": weight})


def free_dimensions(target: Any, count: int, kept: tuple[int, ...] = ()) -> tuple[int, ...]:
    """So many of a group's dimensions: those `kept`, and then those that the fewest connections have chosen."""
    uses, projections = np.zeros(target.dimensions), target.sim.projections
    for places in projections.target_dimensions[projections.target_group == target.ids[0]]:
        uses[[place for place in places if place < len(uses)]] += 1
    uses[list(kept)] = np.inf
    return (*kept, *np.sort(uses.argsort(kind="stable")[: count - len(kept)]).tolist())


def vector_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """A weight is a transform the other way round, and either is a scale if it is one number."""
    for name in ("weight", "transform"):
        if (value := fields.pop(name, None)) is not None:
            try:
                matrix = np.asarray(value, float)
            except TypeError, ValueError:
                raise InvalidValue(name, "should be a number, or a matrix with rows of equal length") from None
            matrix = np.diag(matrix) if matrix.ndim == 1 else matrix.T if name == "weight" else matrix
            fields |= {"transform": matrix.tolist()} if matrix.ndim else {"scale": float(matrix)}
    return fields


def _group_id(sim: Simulation, group: Any) -> int:
    if group is None or isinstance(group, int | np.integer):
        return NOBODY if group is None else int(group)
    if len(ids := Groups.of(sim, group).ids) != 1:
        raise InvalidValue("error", f"should be one group, not {len(ids)}")
    return int(ids[0])
