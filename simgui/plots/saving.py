"""The plots' section of a `.net` file. What they show goes by name, since ids change on loading."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from simgui.errors import InvalidValue, suggest
from simgui.formats.tables import require_known
from simgui.model import Model
from simgui.model.groups import end_of
from simgui.model.needs import missing_in
from simgui.model.sections import Section
from simgui.plots.entries import PlotEntry, PlotKind, Subject, require_room

_SHAPES = 'a name, a list of neurons\' names, { links = [["a", "b"]] } or { projection = ["a", "b"] }'


class _Plots(Section[tuple[PlotEntry, ...]]):
    def specs(self, model: Model) -> list[PlotKind]:
        return [entry.kind for entry in model[self]]

    def write(self, model: Model) -> dict[str, Any]:
        names = _Names(model)
        plots = [_settings(entry.kind, model) | {"of": list(names.written(entry.subjects))} for entry in model[self]]
        return {"plots": plots} if plots else {}

    def read(self, model: Model, content: dict[str, Any]) -> None:
        require_known(content, ["plots"])
        lines, names = content.get("plots", []), _Names(model)
        if not isinstance(lines, list) or not all(isinstance(line, dict) for line in lines):
            raise InvalidValue("plots", 'should be a list of lines such as { kind = "raster", of = ["cells"] }')
        require_room(len(lines))
        entries = []
        for place, line in enumerate(lines):
            settings = dict(line)
            try:
                shown = settings.pop("of", [])
                subjects = tuple(map(names.subject, shown if isinstance(shown, list) else [shown]))
                entries.append(PlotEntry(place, _kind(settings, model), subjects))
            except InvalidValue as error:
                raise error.within(f"plots.{place + 1}") from None
        self.set(model, tuple(entries))


PLOTS = _Plots("views", (), in_jobs=True)


def _settings(kind: PlotKind, model: Model) -> dict[str, Any]:
    return {name: value for name, value in kind.plain().items() if name not in _strays(kind, model)}


def _kind(settings: dict[str, Any], model: Model) -> PlotKind:
    if (kind := PlotKind.named(word := str(settings.pop("kind", "")))) is None:
        raise InvalidValue("kind", f"'{word.lower()}' is not a kind of plot; {suggest(word, PlotKind.kinds)}")
    plot = kind(**settings)
    for name, known in _strays(plot, model).items():
        raise InvalidValue(name, f"'{getattr(plot, name)}' cannot be plotted; {suggest(getattr(plot, name), known)}")
    return plot


def _strays(kind: PlotKind, model: Model) -> dict[str, list[str]]:
    """Only its plug-in knows what variables a missing kind has."""
    strays = kind.strays(model)
    return {} if strays and missing_in(model, to_run=True) else strays


class _Names:
    """A link or projection goes by its two ends and, after the first between them, by its number among those."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def written(self, subjects: tuple[Subject, ...]) -> Iterator[Any]:
        for subject in subjects:
            ids = np.array(subject.ids, np.int64)
            if subject.table == "episode":  # whose row a file may leave out
                yield {"environment": True}
            elif not len(ids := ids[self._model.tables[subject.table].has(ids)]):
                continue
            elif subject.table == "links":
                yield {"links": [self._written_pair("links", id_) for id_ in ids.tolist()]}
            elif subject.table == "projections":
                yield {"projection": self._written_pair("projections", int(ids[0]))}
            else:
                names = self._model.names_of(subject.table, ids)
                yield names[0] if len(names) == 1 else names

    def subject(self, item: Any) -> Subject:
        match item:
            case str():
                table, id_ = self._find(item)
                return Subject(table, (id_,))
            case {"environment": True} if len(item) == 1:
                return Subject("episode", (0,))
            case [_, *_]:
                found = [self._find(name) for name in item]
                if all(table == "neurons" for table, _ in found):
                    return Subject("neurons", tuple(dict.fromkeys(id_ for _, id_ in found)))
            case {"links": [_, *_] as pairs} if len(item) == 1:
                return Subject("links", tuple(dict.fromkeys(self._read_pair("links", pair) for pair in pairs)))
            case {"projection": pair} if len(item) == 1:
                return Subject("projections", (self._read_pair("projections", pair),))
        raise InvalidValue("of", f"each entry should be {_SHAPES}")

    def _find(self, name: object) -> tuple[str, int]:
        if not isinstance(name, str) or not (found := self._model.find(name)):
            raise InvalidValue("of", f"nothing is named '{name}'; {suggest(str(name), self._model.names)}")
        return found

    def _written_pair(self, table: str, id_: int) -> list[Any]:
        row = self._model.tables[table].record(id_)
        ends = [end_of(row, side) for side in ("source", "target")]
        number = self._between(table, *ends).index(id_) + 1
        return [self._model.names_of(end[0], np.array(end[1:]))[0] for end in ends] + [number] * (number > 1)

    def _read_pair(self, table: str, pair: object) -> int:
        match pair:
            case [source, target, *rest] if len(rest) < 2 and type(number := [*rest, 1][0]) is int:
                if 1 <= number <= len(ids := self._between(table, self._find(source), self._find(target))):
                    return ids[number - 1]
                raise InvalidValue("of", f"there is no such {table[:-1]} from '{source}' to '{target}'")
        raise InvalidValue("of", f"each entry should be {_SHAPES}")

    def _between(self, table: str, source: tuple[str, int], target: tuple[str, int]) -> list[int]:
        if table == "projections":
            return self._projections.get((source, target), [])
        keys, ids = self._links
        key = source[1] << 32 | target[1] if source[0] == target[0] == "neurons" else -1
        return ids[np.searchsorted(keys, key) : np.searchsorted(keys, key, "right")].tolist()

    @cached_property
    def _links(self) -> tuple[Any, Any]:
        links = self._model.links
        keys = links["source"].astype(np.int64) << 32 | links["target"]
        order = np.lexsort((links["id"], keys))
        return keys[order], links["id"][order]

    @cached_property
    def _projections(self) -> dict[Any, list[int]]:
        table, found = self._model.projections, dict[Any, list[int]]()
        for id_ in table.ids.tolist():
            row = table.record(id_)
            found.setdefault((end_of(row, "source"), end_of(row, "target")), []).append(id_)
        return found
