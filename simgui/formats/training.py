"""The training section of a `.net` file."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.formats.tables import require_known
from simgui.formats.toml_text import Packed
from simgui.model import Model
from simgui.model.training import Examples, Training

_MOST_READABLE = 200


def write_training(model: Model) -> dict[str, Any]:
    content, table = model.training.replace(table=None).plain(), model.training.table
    if table is not None:
        rows = table.values.tolist() if table.values.size <= _MOST_READABLE else pack(table.values.ravel())
        content["table"] = {"columns": list(table.names), "rows": rows}
        content["table"] |= {} if table.labels is None else {"labels": list(table.labels)}
    return content


def read_training(model: Model, content: dict[str, Any]) -> None:
    try:
        table = _examples(content["table"]) if "table" in content else None
    except InvalidValue as error:
        raise error.within("table") from None
    model.training = Training(**{key: value for key, value in content.items() if key != "table"}, table=table)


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
