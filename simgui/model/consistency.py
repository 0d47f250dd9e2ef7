"""What must hold across tables. Handles keep to it; a file must be checked, since kernels check no bounds."""

from typing import Any

from simgui.errors import InvalidValue
from simgui.model.columns import Ids, distinct
from simgui.model.limits import MAX_MAPPED, require_within_limits
from simgui.model.model import Model
from simgui.model.network import NOBODY


def require_consistent(model: Model) -> None:
    neurons = model.neurons
    if not neurons["name"][neurons["group"] == NOBODY].astype(bool).all():
        raise InvalidValue("neurons", "one has neither a name nor a group")
    for id_ in model.groups.ids.tolist():
        group, members = model.groups.record(id_), model.members(id_)
        role, named = group["role"], neurons.read("name", members).astype(bool)
        if (
            (named != role.loose).any()
            or not (role.loose or len(members))
            or role.fixed_size() not in (None, len(members))
            or not _fits_role(model, group, members)
        ):
            raise InvalidValue("groups", f"'{group['name']}' does not have the neurons that its kind needs")
    for number, id_ in enumerate(model.projections.ids.tolist(), 1):
        row = model.projections.record(id_)
        for end in ("source", "target"):
            group, neuron = row[f"{end}_group"], row[f"{end}_neuron"]
            if (group == NOBODY) == (neuron == NOBODY) or (group != NOBODY and model.groups.value("role", group).loose):
                raise InvalidValue("projections", f"number {number} needs one group or one neuron as its {end}")
        shape = model.projection_shape(row)
        if row["links"].wires.shape != shape or (row["decoders"] and len(row["decoders"].values) != shape[0]):
            raise InvalidValue("projections", f"number {number} does not fit the groups at its ends")
        if row["mapped"] and shape[0] * shape[1] > MAX_MAPPED:
            raise InvalidValue("projections", f"number {number} carries a vector by more than {MAX_MAPPED:,} weights")
        if len(set(map(len, row["transform"]))) > 1 or not all(row["transform"]):
            raise InvalidValue("projections", f"number {number} has a transform whose rows differ in length")
    require_within_limits(model)


def _fits_role(model: Model, group: dict[str, Any], members: Ids) -> bool:
    role, tuning = group["role"], group["tuning"]
    role.require_size(len(members))
    if (rule := role.member_rule()) and distinct(model.neurons.read("rule", members))[0] != [rule]:
        return False
    if not role.tuned:
        return tuning is None
    return tuning is not None and tuning.encoders.shape == tuning.decoders.shape == (len(members), role.dimensions)
