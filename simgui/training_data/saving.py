"""The training section of a `.net` file."""

from contextlib import suppress
from dataclasses import fields
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.formats.tables import require_known
from simgui.formats.toml_text import Packed
from simgui.model.dataset import Column, Dataset
from simgui.spec import Spec, param
from simgui.training_data.rows import MAX_SKETCHES, NONE_SEEN, Seen, Sketch
from simgui.training_data.sample_files import read_samples, write_samples
from simgui.training_data.settings import Examples, Training
from simgui.training_data.traces import Trace

_MOST_READABLE = 200
_MISSING = -1e300


class _Source(Spec):
    columns: tuple[Column, ...] = param((), "The heading, type and role of each.", min_length=1)
    notes: tuple[str, ...] = param((), "What else the file held.")


def write_training(settings: Training) -> dict[str, Any]:
    content, seen = _written(settings), settings.seen
    if settings.earlier:
        content["earlier"] = _written(settings.earlier)
    if seen.unknown:
        content["seen_unknown"] = True
    if settings.table is not None or len(seen.keys):
        content["seen"] = pack(seen.keys) if len(seen.keys) else []
    if seen.sketches and (sketches := seen.without_sketches_of(settings.input_rows()).sketches):
        content["sketches"] = [{name: pack(array) for name, array in vars(each).items()} for each in sketches]
    if seen.traces and (traces := seen.traces_beside(settings.samples.trace if settings.samples else None)):
        content["traces"] = [{name: pack(array) for name, array in vars(each).items()} for each in traces]
    return content


def _written(settings: Training) -> dict[str, Any]:
    table = settings.table
    content = Spec.replace(settings, table=None, samples=None, earlier=None, seen=NONE_SEEN).plain()
    if settings.samples:
        content["samples"] = write_samples(settings.samples)
    if table is not None and (data := table.source):
        cells = np.nan_to_num(data.values, nan=_MISSING).ravel()
        content["dataset"] = _Source(columns=data.columns, notes=data.notes).plain() | {"rows": pack(cells)}
    elif table is not None:
        rows = table.values.tolist() if table.values.size <= _MOST_READABLE else pack(table.values.ravel())
        content["table"] = {"columns": list(table.names), "rows": rows}
        content["table"] |= {} if table.labels is None else {"labels": list(table.labels)}
    return content


def read_training(content: dict[str, Any]) -> Training:
    settings = dict(content)
    # Without a record, the weights may have been trained on any of the rows.
    unknown = bool(settings.pop("seen_unknown", "table" in content and "seen" not in content))
    keys = NONE_SEEN.keys if (packed := settings.pop("seen", [])) == [] else unpack(packed, "seen")
    if keys.dtype.kind != "i":
        raise InvalidValue("seen", "should be whole numbers")
    sketches, traces = map(_sketch, _popped(settings, "sketches")), map(_trace, _popped(settings, "traces"))
    seen = Seen(np.unique(keys).astype(np.int64), unknown, tuple(sketches), tuple(traces))
    if isinstance(earlier := settings.get("earlier"), dict):
        try:
            settings["earlier"] = _read(earlier)
        except InvalidValue as error:
            raise error.within("earlier") from None
    return _read(settings | {"seen": seen if len(keys) or unknown else NONE_SEEN})


def _read(content: dict[str, Any]) -> Training:
    settings = dict(content)
    if len(given := [name for name in ("dataset", "table", "samples") if name in content]) > 1:
        raise InvalidValue(given[1], f"cannot stand beside {given[0]}")
    try:
        if "dataset" in settings:
            settings["table"], settings["targets"] = Examples.from_dataset(_dataset(settings.pop("dataset")))
        elif "table" in settings:
            settings["table"] = _examples(settings["table"])
        elif "samples" in settings:
            settings["samples"] = read_samples(settings["samples"])
    except InvalidValue as error:
        raise error.within(given[0]) from None
    return Training(**settings)


def _popped(settings: dict[str, Any], name: str) -> list[Any]:
    if not isinstance(records := settings.pop(name, []), list) or len(records) > MAX_SKETCHES:
        raise InvalidValue(name, f"should be a list of at most {MAX_SKETCHES}")
    return records


def _trace(content: Any) -> Trace:
    with suppress(TypeError, KeyError, ValueError):
        keys, lengths, values, turns = (
            unpack(content[each.name], "traces").ravel().astype(np.int64, casting="safe") for each in fields(Trace)
        )
        fits = len(keys) == len(lengths) and lengths.sum() == len(values) == len(turns)
        if fits and 1 <= lengths.min() <= lengths.max() <= len(values):
            return Trace(keys, lengths, values.astype(np.int32), turns.astype(np.uint8))
    raise InvalidValue("traces", "should each hold keys, lengths, values and turns that fit together")


def _sketch(content: Any) -> Sketch:
    with suppress(TypeError, KeyError, ValueError):
        keys, axes, points = (unpack(content[name], "sketches") for name in ("keys", "axes", "points"))
        points = points.astype(float).reshape(len(keys), -1)
        if keys.dtype.kind == "i" and all((np.abs(each) < 1e100).all() for each in (axes, points)):
            return Sketch(keys.astype(np.int64), axes.astype(float).reshape(-1, points.shape[1]), points)
    raise InvalidValue("sketches", "should each hold keys, axes and points that fit together")


def _dataset(content: Any) -> Dataset:
    if not isinstance(content, dict) or not {"columns", "rows"} <= content.keys():
        raise InvalidValue("", "should hold columns and rows")
    source = _Source(**{key: value for key, value in content.items() if key != "rows"})
    cells = unpack(content["rows"], "rows").astype(float)
    if len(cells) % len(source.columns) or any(each.words and each.type == "number" for each in source.columns):
        raise InvalidValue("rows", "do not match the columns")
    return Dataset(
        source.columns, np.where(cells == _MISSING, np.nan, cells).reshape(-1, len(source.columns)), source.notes
    )


def _examples(content: Any) -> Examples:
    if not isinstance(content, dict) or not all(
        isinstance(content.get(key, []), list) for key in ("columns", "labels")
    ):
        raise InvalidValue("", "should hold lists of columns, rows and perhaps labels")
    require_known(content, ["columns", "rows", "labels"])
    names, rows = content.get("columns", []), content.get("rows", [])
    if isinstance(rows, str | Packed):
        rows = unpack(rows, "rows")
        rows = rows.reshape(-1, len(names)) if names and not len(rows) % len(names) else rows
    return Examples(
        names, np.zeros((0, len(names))) if isinstance(rows, list) and not rows else rows, content.get("labels")
    )
