"""The network's section of a `.net` file."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.packing import packed_arrays, unpack, unpacked_arrays
from simgui.formats.sections import unread_within
from simgui.formats.tables import read_table, require_known, row_count, write_table
from simgui.model import Model
from simgui.model.consistency import demote_invalid_groups, require_consistent
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.environment import BEGINNING
from simgui.model.moves import MAX_SAVED_MOVES, Move
from simgui.model.wiring import MAX_CHANNELS
from simgui.progress import through
from simgui.spec import Spec, param

_ALWAYS = ("neurons", "links")
_TRANSIT = ("spike_ages", "spike_neurons", "stages", "neurons", "outputs")


class _Progress(Spec):
    step: int = param(0, "The steps run since the last reset.", ge=0, lt=2**52)
    draws: int = param(0, "The random edits made so far.", ge=0, lt=2**62)


def write_network(model: Model) -> dict[str, Any]:
    """Neurons and links come last and are required, so that a file that was cut short is noticed."""
    content = _Progress(step=model.step, draws=model.draws).plain()
    content |= {
        name: write_table(model, name) for name in _tables(model) if name not in _ALWAYS and len(model.tables[name])
    }
    content |= unread_within(model, "network")
    ids = model.neurons.ids
    named = model.neurons.read("name", ids).astype(bool)
    if not named.all():
        places = packed_arrays({"places": np.flatnonzero(~named)})
        content["cells"] = write_table(model, "neurons", ids[~named], packed=True) | places
    if transit := _write_transit(model):
        content["transit"] = transit
    if model.last_move and model.episode["phase"][0] != BEGINNING and model.episode["moves"][0] <= MAX_SAVED_MOVES:
        content["moves"] = packed_arrays(model.last_move.plain())
    return content | {"neurons": write_table(model, "neurons", ids[named]), "links": write_table(model, "links")}


def read_network(model: Model, content: dict[str, Any]) -> None:
    require_known(content, [*_Progress.model_fields, *_tables(model), "cells", "transit", "moves"])
    for name in _ALWAYS:
        if name not in content:
            raise InvalidValue(name, f"is missing, so the file may have been cut short; for none, write {name} = []")
    for name in through(_tables(model)):
        if name == "neurons" and "cells" in content:
            _read_neurons_and_cells(model, content.pop(name), content.pop("cells"))
        else:
            read_table(model, name, content.pop(name, []))
    demote_invalid_groups(model)
    require_consistent(model)
    if "transit" in content:
        model.transit = _read_transit(model, content.pop("transit"))
    if "moves" in content:
        model.last_move = _read_moves(content.pop("moves"))
    progress = _Progress(**content)
    model.step, model.draws = progress.step, progress.draws


def _tables(model: Model) -> list[str]:
    return [name for name, table in model.tables.items() if not table.in_world]


def _read_neurons_and_cells(model: Model, neurons: Any, cells: Any) -> None:
    """`places` says where the cells stand among all neurons, oldest first. The named ones fill the gaps."""
    count = row_count("cells", cells)
    total = count + row_count("neurons", neurons)
    model.neurons.require_room(total)
    cells = dict(cells) if isinstance(cells, dict) else {}
    places = unpack(cells.pop("places", None), "cells.places")
    if places.dtype.kind != "i" or len(places) != count or not (np.diff(places, prepend=-1, append=total) > 0).all():
        raise InvalidValue("cells.places", "the packed data is damaged")
    read_table(model, "neurons", neurons, np.setdiff1d(np.arange(total), places, assume_unique=True))
    read_table(model, "neurons", cells, places.astype(np.int64))


def _read_moves(content: Any) -> Move:
    match unpacked_arrays(content, "moves"):
        case {
            "seed": int(seed),
            "start": int(start) | float(start),
            "levels": int(levels),
            "actions": np.ndarray() as actions,
            "observation": np.ndarray() as observation,
        } if (
            0 <= seed < 2**31
            and 0 <= start < 2**53
            and 0 <= levels <= MAX_CHANNELS
            and actions.size % max(levels, 1) == 0
            and actions.size <= MAX_SAVED_MOVES * max(levels, 1)
            and all(
                each.ndim == 1 and each.dtype == float and np.isfinite(each).all() for each in (actions, observation)
            )
        ):
            return Move.from_plain(seed, float(start), levels, actions, observation)
    raise InvalidValue("moves", "the packed data is damaged")


def _write_transit(model: Model) -> dict[str, Any]:
    transit, ids = model.transit, model.neurons.ids
    spikes, columns = model.neurons.has(transit.spike_neurons), model.neurons.has(transit.neurons)
    if not spikes.any() and not transit.outputs[:, columns].any():
        return {}
    spike_arrays = transit.spike_ages[spikes], np.searchsorted(ids, transit.spike_neurons[spikes])
    output_arrays = transit.stages[columns], np.searchsorted(ids, transit.neurons[columns]), transit.outputs[:, columns]
    return packed_arrays(dict(zip(_TRANSIT, (*spike_arrays, *output_arrays), strict=True)))


def _read_transit(model: Model, content: Any) -> DelayBuffer:
    content, ids = unpacked_arrays(content, "transit"), model.neurons.ids
    arrays = [content.get(name) if isinstance(content, dict) else None for name in _TRANSIT]
    if all(isinstance(array, np.ndarray) for array in arrays):
        ages, fired, stages, neurons, outputs = (np.asarray(array) for array in arrays)
        whole = all(array.dtype.kind == "i" and array.min(initial=0) >= 0 for array in (ages, fired, stages, neurons))
        known = whole and max(fired.max(initial=-1), neurons.max(initial=-1)) < len(ids) and ages.min(initial=1) > 0
        rows = len(outputs) // max(len(neurons), 1)
        if (
            known
            and (len(ages), len(stages), len(outputs)) == (len(fired), len(neurons), rows * len(neurons))
            and np.isfinite(outputs).all()
        ):
            values = outputs.astype(float).reshape(rows, len(neurons))
            return DelayBuffer(ages.astype(np.int64), ids[fired], stages.astype(np.int64), ids[neurons], values)
    raise InvalidValue("transit", "the packed data is damaged")
