"""Copies neurons, with the links among them, from one model into another."""

import numpy as np

from simgui.model import Model
from simgui.model.columns import Floats, Ids, objects
from simgui.model.edits import Insert, insertion


def copy_of(source: Model, ids: Ids, target: Model, shift: Floats) -> tuple[Insert, Insert]:
    """The edits that add the neurons and then their links to `target`. Names that are taken there are replaced."""
    ids = np.unique(ids)
    values = {name: source.neurons.read(name, ids) for name in source.neurons.schema.model_fields}
    kept = {name for name in values["name"] if name not in target.names}
    fresh = (name for name in target.free_names("n", len(target.neurons) + 1) if name not in kept)
    values["name"] = objects([name if name in kept else next(fresh) for name in values["name"]])
    values["x"] += shift[0]
    values["y"] += shift[1]
    neurons = insertion(target, "neurons", len(ids), values)

    links = source.links
    inner = np.sort(links["id"][np.isin(links["source"], ids) & np.isin(links["target"], ids)])
    values = {name: links.read(name, inner) for name in links.schema.model_fields}
    for end in ("source", "target"):
        values[end] = neurons.rows["id"][np.searchsorted(ids, values[end])]
    return neurons, insertion(target, "links", len(inner), values)
