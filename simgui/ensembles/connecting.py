"""Makes projections that carry a vector to or from an ensemble or read-out."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simgui import rules
from simgui.editing.connecting import Connector, connectors
from simgui.editing.groups import Dimensions, Group
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neuron, roles_of
from simgui.editing.patterns import Pattern
from simgui.editing.projections import Projections, end_columns
from simgui.ensembles.groups import Ensemble, VectorGroup
from simgui.ensembles.mapping import Mapping
from simgui.ensembles.parts import VECTOR_FIELDS
from simgui.ensembles.projections import VectorProjection, free_dimensions, vector_fields
from simgui.errors import InvalidValue
from simgui.model.edits import insertion
from simgui.model.matrix import Matrix

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

OPTIONS = (*VECTOR_FIELDS, "error")


def carries_vector(source: Rows | Dimensions, target: Rows | Dimensions, fields: dict[str, Any]) -> bool:
    """Ordinary neurons may also reach an ensemble's dimensions in a pattern, as they reach other neurons."""
    if fields.keys() & OPTIONS or isinstance(source, Dimensions) or isinstance(target, Dimensions) or _is_tuned(source):
        return True
    if not represents(target) or fields.keys() & Pattern.model_fields or hasattr(fields.get("weight"), "sample"):
        return False
    return not isinstance(source, Group) or represents(source) or not source.role.size_in(1)


def represents(end: object) -> bool:
    return isinstance(end, VectorGroup)


def connect(sim: Simulation, source: Any, target: Any, fields: dict[str, Any]) -> Any:
    if wrong := fields.keys() & Pattern.model_fields:
        raise InvalidValue(min(wrong), "does not apply to a vector; to link an ensemble's neurons use its .neurons")
    ends = {"source": source, "target": target}
    for name, end in ends.items():
        if isinstance(end, Dimensions):
            ends[name], fields[f"{name}_dimensions"] = end.group, end.places
    source, target, fields = *ends.values(), vector_fields(fields)
    if any(map(_is_tuned, ends.values())):
        fields.setdefault("synapse", rules.Ensemble.usual_synapse)
    if all(isinstance(end, Group | Neuron) for end in (source, target)):
        return _projection(sim, source, target, fields)
    if not any(isinstance(end, Group) for end in (source, target)):
        raise InvalidValue("", "a function, transform or dimension needs a group at one end")
    return _one_for_each_neuron(sim, source, target, fields)


def fitting(sim: Simulation, source: Any, target: Any) -> dict[str, Any]:
    """What makes a link drawn between vectors of different sizes fit: the next free dimensions, or the first."""
    if not (isinstance(source, Rows) and isinstance(target, Rows)):
        return {}
    gives, takes = _width(source), _width(target)
    if gives > takes and isinstance(source, Group):
        formula = ", ".join(f"x[{place}]" for place in range(takes))
        return {"function": formula} if _is_tuned(source) else {"source_dimensions": tuple(range(takes))}
    if gives < takes and represents(target):
        return {"target_dimensions": free_dimensions(target, gives)}
    return {"transform": np.eye(takes, gives)} if 1 < gives < takes else {}


def _projection(sim: Simulation, source: Rows, target: Rows, fields: dict[str, Any]) -> VectorProjection:
    ends = end_columns(source, "source") | end_columns(target, "target")
    empty = Matrix.of_dense(np.zeros((0, 0)))
    through_gain = isinstance(target, Neuron) and any(isinstance(role, rules.Ensemble) for role in roles_of(target))
    own = {"mapped": True, "through_gain": through_gain, "pattern": "given", "links": empty}
    edit = insertion(sim.model, "projections", 1, ends | own)
    sim.history.apply("", edit)
    projection = VectorProjection(sim, edit.rows["id"])
    width, takes = _shape(projection.mapping(), fields)
    # Between two vectors one value is not spread over all dimensions, since more likely one of them was meant.
    if "transform" not in fields and width == 1 < takes and not (represents(source) and represents(target)):
        fields["transform"] = np.ones((takes, 1))
    projection.define({"function": ""} | fields)
    return projection


def _one_for_each_neuron(sim: Simulation, source: Rows, target: Rows, fields: dict[str, Any]) -> Projections:
    """Several separate neurons at one end are the dimensions of a vector. Each gets its part of the transform."""
    gathers = isinstance(target, Group)
    if not len(neurons := source if gathers else target):
        raise InvalidValue("", "there are no neurons at one end; choose some")
    ends = end_columns(source if not gathers else source[0], "source")
    row = {name: field.default for name, field in sim.model.projections.schema.model_fields.items()}
    width, takes = _shape(
        Mapping(sim.model, row | ends | end_columns(target if gathers else target[0], "target")), fields
    )
    width, takes = (len(neurons), takes) if gathers else (width, len(neurons))
    usual = np.ones((takes, 1)) if width == 1 else np.eye(width)
    transform = np.array(fields.pop("transform", usual))
    if transform.shape != (takes, width):
        raise InvalidValue("", f"{width} values do not fit a target of {takes}; give a {takes} by {width} transform")
    made = []
    for place, neuron in enumerate(neurons):
        if gathers:
            made.append(_projection(sim, neuron, target, fields | {"transform": transform[:, [place]]}))
        else:
            made.append(_projection(sim, source, neuron, fields | {"transform": transform[[place]]}))
    return Projections.of(sim, made)


def _shape(blank: Mapping, fields: dict[str, Any]) -> tuple[int, int]:
    """How many values these fields give, and how many the target takes."""
    mapping = blank.changed(fields)
    return mapping.values(mapping.points()[:1], fields.get("function")).shape[1], len(mapping.targets)


def _width(end: Rows) -> int:
    return end.dimensions if represents(end) else len(end)


def _is_tuned(end: object) -> bool:
    return isinstance(end, Ensemble)


connectors.append(Connector(OPTIONS, carries_vector, connect, fitting))
