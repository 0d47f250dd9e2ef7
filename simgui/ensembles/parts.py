"""The fields that ensembles add to groups and projections."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainValidator

from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.columns import Floats
from simgui.model.network import NOBODY
from simgui.model.parts import Fields
from simgui.rules import Ensemble
from simgui.rules.distributions import MAX_VALUES, Places, Rows
from simgui.rules.tuning import Tuning, matrix_in
from simgui.spec import Spec, param

MAX_MAPPED = 20_000_000
"""Sources times targets of a projection that carries a vector."""
VECTOR_FIELDS = ("function", "source_dimensions", "target_dimensions", "scale", "transform")
"""Those from which the links of a `mapped` projection follow."""


@dataclass(frozen=True, eq=False)
class Decoders:
    """Neurons by values: what reads a function from an ensemble."""

    values: Floats
    function: Callable[[Floats], Any] | None = None
    """The Python function that they were solved for. No file holds it, and a plain pickle leaves it out."""

    def __reduce__(self) -> Any:
        return Decoders, (self.values,)

    def __deepcopy__(self, memo: Any) -> Decoders:
        return self

    def plain(self) -> dict[str, Any]:
        return {"size": len(self.values), "values": self.values.ravel()}

    @classmethod
    def of(cls, value: Any) -> Decoders | None:
        if value is None or isinstance(value, Decoders):
            return value
        size = value.get("size") if isinstance(value, dict) else None
        return cls(matrix_in(value, "values", size if type(size) is int and size > 0 else None))


class Tuned(Spec):
    tuning: Annotated[Any, PlainValidator(Tuning.of)] = param(
        None, "How an ensemble's neurons answer a vector.", internal=True, bulk=True
    )


class Mapped(Spec):
    mapped: bool = param(
        False, "It carries a vector, and its links follow from the next five.", internal=True, derives_links=True
    )
    function: str = param(
        "",
        "A formula of x, the source's value, such as x[0]*x[1]. Empty is x itself.",
        expression="x",
        none="x, or x*x",
    )
    source_dimensions: Places = param((), "Which make up x, from 0. Empty is all.", title="From dimensions", none="all")
    target_dimensions: Places = param((), "Which it adds to, from 0. Empty is all.", title="To dimensions", none="all")
    scale: float = param(1.0, "Multiplies all that it carries.", ge=-1e100, le=1e100)
    transform: Rows = param(
        (),
        "A matrix with a row for each dimension of the target.",
        max_length=MAX_VALUES,
        advanced=True,
        none="leaves it as it is",
    )
    through_gain: bool = param(False, "The gain of the ensemble's neuron that it ends at counts.", internal=True)


class Solved(Spec):
    error: int = param(NOBODY, "Its value is the error to learn from.", title="Error from", refers="groups", weak=True)
    decoders: Annotated[Any, PlainValidator(Decoders.of)] = param(
        None, "Solved for the function.", internal=True, bulk=True
    )


def source_width(model: Model, row: dict[str, Any], neurons: int) -> int:
    """How many values a projection's source gives: an ensemble's dimensions, or else one for each of its `neurons`."""
    role = None if row["source_group"] == NOBODY else model.groups.value("role", row["source_group"])
    return role.dimensions if isinstance(role, Ensemble) else neurons


def chosen_dimensions(row: dict[str, Any], sources: int, targets: int) -> tuple[list[int], list[int]]:
    """Those that a projection reads and those that it adds to, where its ends have so many."""
    return _places(row, "source_dimensions", sources), _places(row, "target_dimensions", targets)


def _places(row: dict[str, Any], field: str, width: int) -> list[int]:
    places = list(row[field] or range(width))
    if max(places, default=0) >= width:
        raise InvalidValue(field, f"{max(places, default=0)} is too high; that end has {width}, counted from 0")
    if len(set(places)) < len(places):
        raise InvalidValue(field, "should name each dimension once")
    return places


class _TuningFields(Fields):
    def fault(self, model: Model, row: dict[str, Any]) -> str:
        role, tuning = row["role"], row["tuning"]
        if isinstance(role, Ensemble):
            shape = len(model.members(row["id"])), role.dimensions
            fits = tuning is not None and tuning.encoders.shape == tuning.decoders.shape == shape
        else:
            fits = tuning is None
        return "" if fits else "does not have the neurons that its kind needs"


class _VectorFields(Fields):
    def fault(self, model: Model, row: dict[str, Any]) -> str:
        wires = row["links"].wires
        if row["decoders"] and len(row["decoders"].values) != wires.shape[0]:
            return "does not fit the groups at its ends"
        if row["mapped"] and wires.delays is not None:
            return "carries a vector, so its links cannot have delays of their own"
        if row["mapped"] and wires.shape[0] * wires.shape[1] > MAX_MAPPED:
            return f"carries a vector by more than {MAX_MAPPED:,} weights"
        if len(set(map(len, row["transform"]))) > 1 or not all(row["transform"]):
            return "has a transform whose rows differ in length"
        if row["mapped"]:
            try:
                chosen_dimensions(row, source_width(model, row, wires.shape[0]), wires.shape[1])
            except InvalidValue:
                return "names a dimension twice, or one that its end does not have"
        return ""


_TuningFields("tuning", "groups", Tuned)
_VectorFields("vectors", "projections", Mapped, after="space")
Fields("decoders", "projections", Solved, after="modulator")
