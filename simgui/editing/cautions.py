"""Valid settings that may not do what their user expects, gathered from everything in a model."""

import warnings
from collections.abc import Hashable, Iterator

import numpy as np

from simgui.editing.weights import weight_cautions
from simgui.errors import Caution
from simgui.model import Model
from simgui.model.columns import distinct
from simgui.model.groups import end_of
from simgui.model.network import NOBODY
from simgui.spec import Spec, nested_fields

_ONLY_INFORMATIVE = ("sensor", "motor")
"""Their `cautions` describe the wiring, and warn of nothing."""
_MOST_FOR_A_COLUMN = 20


class Cautions:
    """Each column is looked through again only after it, a name or the time step has changed."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._found: dict[tuple[str, str], tuple[Hashable, list[str]]] = {}
        self._raised: set[str] = set()
        self._checked: Hashable = None

    def __reduce__(self) -> tuple[type[Cautions], tuple[Model]]:
        """Stamps mean nothing to a copy."""
        return Cautions, (self._model,)

    def texts(self) -> list[str]:
        model = self._model
        shared = model.run.dt, model.neurons.stamp("name", "group"), model.groups.stamp("name")
        tables = [(name, table) for name, table in model.tables.items() if len(table)]
        columns = [(name, column) for name, table in tables for column in nested_fields(table.schema)]
        texts = [text for table, column in columns for text in self._of_column(table, column, shared)]
        return texts + [
            text for name, table in tables if "port" in table.fields for text in self._of_weights(name, shared)
        ]

    def warn(self) -> None:
        """Raise, as a `Caution` warning, each that has not been raised yet."""
        model = self._model
        if (edition := (model.run.dt, *[table.edition for table in model.tables.values()])) == self._checked:
            return
        for text in self.texts():
            if text not in self._raised:
                self._raised.add(text)
                warnings.warn(text, Caution, stacklevel=3)
        self._checked = edition

    def _of_weights(self, name: str, shared: Hashable) -> list[str]:
        model, table = self._model, self._model.tables[name]
        key = table.edition, model.neurons.stamp("rule"), shared
        if (found := self._found.get((name, "weight"))) is None or found[0] != key:
            texts = [
                f"{_subject(model, name, ids)}, weight: {text}" for ids, text in weight_cautions(model, name, table.ids)
            ]
            found = self._found[name, "weight"] = key, texts
        return found[1]

    def _of_column(self, name: str, column: str, shared: Hashable) -> list[str]:
        model, table = self._model, self._model.tables[name]
        key: tuple[Hashable, ...] = shared, table.stamp(column)
        if column in _ONLY_INFORMATIVE:
            key += tuple(each.structure for each in model.tables.values() if each.in_world)
        if (found := self._found.get((name, column))) is None or found[0] != key:
            found = self._found[name, column] = key, _gathered(model, name, column)
        return found[1]


def _gathered(model: Model, name: str, column: str) -> list[str]:
    """Things that share a caution share its line."""
    table, sharing = model.tables[name], dict[tuple[str, str], list[int]]()
    specs, codes = distinct(table[column])
    if not any(specs):
        return []
    for code, spec in enumerate(specs):
        for caution in _cautions_of(spec, column, model):
            sharing.setdefault(caution, []).append(code)
    texts = [
        f"{_subject(model, name, np.sort(table['id'][np.isin(codes, own)]).tolist())}, {path}: {text}"
        for (path, text), own in list(sharing.items())[:_MOST_FOR_A_COLUMN]
    ]
    if (more := len(sharing) - len(texts)) > 0:
        texts.append(f"{name}, {column}: There are {more:,} more cautions.")
    return sorted(texts)


def _cautions_of(spec: object, path: str, model: Model) -> Iterator[tuple[str, str]]:
    if isinstance(spec, Spec):
        found = ({} if path in _ONLY_INFORMATIVE else spec.cautions(model.run.dt)) | spec.misfits(model)
        yield from ((f"{path}.{field}", text) for field, text in found.items())
        for field in nested_fields(type(spec)):
            yield from _cautions_of(getattr(spec, field), f"{path}.{field}", model)


def _subject(model: Model, table: str, ids: list[int]) -> str:
    group = model.neurons.value("group", ids[0]) if table == "neurons" else NOBODY
    if group != NOBODY and model.members(group).tolist() == ids:
        table, ids = "groups", [group]
    others = f" and {len(ids) - 1:,} more" if len(ids) > 1 else ""
    return _name(model, table, ids[0]) + others


def _name(model: Model, table: str, id_: int) -> str:
    rows = model.tables[table]
    if "name" in rows.fields:
        return model.names_of(table, np.array([id_]))[0]
    if "source" not in rows.fields and "source_group" not in rows.fields:
        return f"the {rows.noun}" if rows.limit == 1 else f"a {rows.noun}"
    row = rows.record(id_)
    ends = (end_of(row, end) if "source_group" in row else ("neurons", row[end]) for end in ("source", "target"))
    return "->".join(_name(model, *end) for end in ends)
