"""The training section of a `.net` file."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.formats.tables import require_known
from simgui.formats.toml_text import Packed
from simgui.model import Model
from simgui.model.dataset import Column, Dataset
from simgui.model.rows import NONE_SEEN, Seen
from simgui.model.training import Examples, Training
from simgui.spec import Spec, param

_MOST_READABLE = 200
_MISSING = -1e300


class _Source(Spec):
    columns: tuple[Column, ...] = param((), "The heading, type and role of each.", min_length=1)
    notes: tuple[str, ...] = param((), "What else the file held.")


def write_training(model: Model) -> dict[str, Any]:
    table, seen = model.training.table, model.training.seen
    content = model.training.replace(table=None, seen=NONE_SEEN).plain()
    if table is not None and (data := table.source):
        cells = np.nan_to_num(data.values, nan=_MISSING).ravel()
        content["dataset"] = _Source(columns=data.columns, notes=data.notes).plain() | {"rows": pack(cells)}
    elif table is not None:
        rows = table.values.tolist() if table.values.size <= _MOST_READABLE else pack(table.values.ravel())
        content["table"] = {"columns": list(table.names), "rows": rows}
        content["table"] |= {} if table.labels is None else {"labels": list(table.labels)}
    if seen.unknown:
        content["seen_unknown"] = True
    if table is not None or len(seen.keys):
        content["seen"] = pack(seen.keys) if len(seen.keys) else []
    return content


def read_training(model: Model, content: dict[str, Any]) -> None:
    settings = dict(content)
    # Without a record, the weights may have been trained on any of the rows.
    unknown = bool(settings.pop("seen_unknown", "table" in content and "seen" not in content))
    keys = NONE_SEEN.keys if (packed := settings.pop("seen", [])) == [] else unpack(packed, "seen")
    if keys.dtype.kind != "i":
        raise InvalidValue("seen", "should be whole numbers")
    settings["seen"] = Seen(np.unique(keys).astype(np.int64), unknown) if len(keys) or unknown else NONE_SEEN
    try:
        if "dataset" in settings:
            settings["table"], settings["targets"] = Examples.from_dataset(_dataset(settings.pop("dataset")))
        elif "table" in settings:
            settings["table"] = _examples(settings["table"])
    except InvalidValue as error:
        raise error.within("dataset" if "dataset" in content else "table") from None
    model.training = Training(**settings)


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
