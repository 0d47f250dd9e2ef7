"""Handles on plots. They need no window: a script can add them, read their numbers and save them with the file."""

import dataclasses
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import create_model

from simgui.editing.groups import Dimensions
from simgui.editing.handles import Handle, Rows, title_of
from simgui.editing.levels import as_point
from simgui.editing.links import Links
from simgui.editing.neurons import Neurons
from simgui.engine import AnyTap
from simgui.errors import InvalidValue, NotFound, suggest
from simgui.formats import disk
from simgui.model import Model
from simgui.plots.entries import MAX_ROWS, MAX_SUBJECTS, PlotEntry, PlotKind, Subject, require_room
from simgui.plots.feeds import Feeder
from simgui.plots.kinds import name_of, variable_title
from simgui.plots.saving import PLOTS
from simgui.simulation.charts import Chart, Numbers
from simgui.spec import Spec, param, trait

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

type Plottable = Rows | Dimensions | str | Sequence[Plottable]
"""A handle or a name. Neurons or links in one list are plotted as one thing."""

_POOLED: dict[str, type[Rows]] = {"neurons": Neurons, "links": Links}
_CLOSED = 2
"""So many closed plots keep their data, for an undo."""


class Plot(Handle):
    """One plot. Its settings are attributes."""

    def __init__(self, sim: Simulation, id_: int) -> None:
        self.sim, self._id = sim, id_
        self._feeder = Feeder()
        self._things: list[Rows] = []

    @property
    def entry(self) -> PlotEntry:
        for entry in self.sim.model[PLOTS]:
            if entry.id == self._id:
                return entry
        raise NotFound("that plot has been closed")

    @property
    def spec(self) -> PlotKind:
        return self.entry.kind

    @property
    def schema(self) -> type[Spec]:
        options = self.spec.options(self.things).items()
        kind = _offering(type(self.spec), tuple((name, (*words, self.get(name))) for name, words in options))
        return _measured(kind, tuple(self.spec.units(self.things).items() if self.things else ()))

    @property
    def things(self) -> list[Rows]:
        """What it shows, as far as that is still there and still suits it."""
        self.sim.plots.follow_edits()
        return self._things

    @property
    def title(self) -> str:
        """Its label, or else its kind and what it shows."""
        names = ", ".join(map(name_of, self.things))
        return self.spec.label or self.spec.heading() + (names and f": {names}")

    @property
    def nbytes(self) -> int:
        """The memory that its recordings hold."""
        return sum(recording.nbytes for recording in self._feeder.recordings)

    def get(self, name: str) -> Any:
        return getattr(self.spec, name)

    def set(self, **changes: Any) -> None:
        """Change several of its settings as one edit."""
        if (spec := _changed(self.spec, self.things, changes)) != self.spec:
            _require_options(spec, self.things, changes)
            self._change(title_of(changes), kind=spec)

    def accepts(self, *things: Plottable) -> bool:
        """Whether `include` would add something."""
        shown = self.things
        return self.spec.several and any(
            not np.isin(new.ids, np.concatenate([[], *(old.ids for old in shown if old.table is new.table)])).all()
            for new in suited(self.spec, self.sim, things)
        )

    def include(self, *things: Plottable) -> None:
        """Show these as well."""
        new = _required(self.spec, self.sim, things)
        if not self.spec.several:
            raise InvalidValue("", f"a {self.spec.title().lower()} plot shows one thing; add another plot")
        self._change("Add to plot", subjects=_merged([*self.entry.subjects, *new]))

    def click(self, x: float, y: float) -> None:
        """Do what a click at these values of the axes does. A phase plane starts its trajectory there."""
        if things := self.things:
            self.spec.click(things, *as_point([x, y]).tolist())

    def remove(self) -> None:
        """Close it."""
        closed = self.entry
        self.sim.history.apply("Close plot", PLOTS.assign(tuple(e for e in self.sim.model[PLOTS] if e is not closed)))

    def depends(self) -> Hashable:
        """Equal at two moments when its chart is the same."""
        own = self.spec.depends(things) if (things := self.things) else ()
        return self.entry, (self.sim.steps, self.sim.history.position) if own is None else own

    def draft(self) -> Chart | Callable[[], Chart]:
        """Its chart or, if that takes long, a function that gives it and may run on another thread."""
        if not (things := self.things):
            return Chart(hint="What it showed has been deleted or no longer suits it. Undo brings it back.")
        return self.spec.chart(things, self._feeder.recordings)

    def chart(self) -> Chart:
        """What it shows now, as data."""
        return draft if isinstance(draft := self.draft(), Chart) else draft()

    def numbers(self) -> Numbers:
        """What it shows now, as headings and rows."""
        return self.chart().numbers()

    def save_csv(self, path: disk.PathLike) -> None:
        """Write its numbers as a table."""
        self.chart().save_csv(path)

    def __repr__(self) -> str:
        return f"<plot {self.title}>" if self in self.sim.plots else "<closed plot>"

    def _change(self, title: str, **changes: Any) -> None:
        old = self.entry
        if (new := dataclasses.replace(old, **changes)) != old:
            self.sim.history.apply(title, PLOTS.assign(tuple(new if e is old else e for e in self.sim.model[PLOTS])))

    def _follow(self, entry: PlotEntry) -> list[AnyTap]:
        suiting = list(filter(entry.kind.suits, _things(self.sim, entry.subjects)))
        self._things = suiting if entry.kind.several else suiting[:1]
        self._feeder.supply(entry.kind.feeds(self._things) if self._things else [])
        return [recording.tap for recording in self._feeder.recordings]


class Plots(Sequence[Plot]):
    """A simulation's plots, as a sequence."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        self._handles: dict[int, Plot] = {}
        self._open: list[Plot] = []
        self._taps: list[AnyTap] = []
        self._followed: object = None
        self._next_id = 0

    def add(self, kind: str | PlotKind, *things: Plottable, **settings: Any) -> Plot:
        """Plot these handles or names from the next step on.

        The kinds include time-series, raster, bars, histogram, matrix, xy and coding.
        """
        if not isinstance(kind, PlotKind):
            if (word := str(kind).lower()) not in PlotKind.kinds:
                raise InvalidValue("kind", f"'{kind}' is not a kind of plot; {suggest(word, PlotKind.kinds)}")
            kind = PlotKind.kinds[word]()
        subjects, entries = _merged(_required(kind, self.sim, things)), self.sim.model[PLOTS]
        shown = _things(self.sim, subjects)
        spec = _changed(kind, shown, settings)
        if len(subjects) > 1 and not spec.several:
            raise InvalidValue("", f"a {spec.title().lower()} plot shows one thing; add a plot for each")
        _require_options(spec, shown, dict(spec))
        require_room(len(entries) + 1)
        self.follow_edits()
        self.sim.history.apply("Add plot", PLOTS.assign((*entries, PlotEntry(self._next_id, spec, subjects))))
        return self[-1]

    def __len__(self) -> int:
        return len(self.sim.model[PLOTS])

    def __getitem__(self, index: Any) -> Any:
        self.follow_edits()
        return self._open[index]

    def __iter__(self) -> Iterator[Plot]:
        return iter(self[:])

    def __repr__(self) -> str:
        return repr(self[:])

    def __reduce__(self) -> tuple[type[Plots], tuple[Simulation]]:
        """A copy of a simulation starts its plots afresh."""
        return Plots, (self.sim,)

    def taps(self) -> list[AnyTap]:
        """What the engine must copy out for them. The same objects while nothing changes."""
        self.follow_edits()
        return self._taps

    def follow_edits(self) -> None:
        model = self.sim.model
        if not model[PLOTS] and not self._open:
            return
        stamps = model.neurons.stamp("rule"), model.groups.stamp("role"), model.links.structure, model.episode.structure
        state = (
            model[PLOTS],
            model.run.dt,
            stamps,
            [model.tables[name].stamp() for name in _apart(model)],
            model.projections.stamp(*model.projections.fields),
        )
        if state == self._followed:
            return
        self._followed = state
        ids = [entry.id for entry in model[PLOTS]]
        self._next_id = max(self._next_id, max(ids, default=-1) + 1)
        self._open = [self._handles.pop(id_) if id_ in self._handles else Plot(self.sim, id_) for id_ in ids]
        for closed in list(self._handles.values())[:-_CLOSED]:
            closed._feeder = Feeder()
        self._handles |= zip(ids, self._open, strict=True)
        self._taps = list(itertools.chain.from_iterable(map(Plot._follow, self._open, model[PLOTS], strict=True)))


def suited(spec: PlotKind, sim: Simulation, things: Iterable[Plottable]) -> list[Rows]:
    """Those of some handles or names that this kind of plot can show."""
    return [thing for thing in itertools.islice(_handles(sim, things), MAX_SUBJECTS + 1) if spec.suits(thing)]


def offers(spec: PlotKind, sim: Simulation, things: Iterable[Plottable]) -> list[Rows]:
    """What a new plot with these settings would show of a selection: nothing, unless all of its settings apply."""
    able = suited(spec, sim, things)[: None if spec.several else 1]
    return able if able and _applies(spec, able) else []


def is_offered(spec: PlotKind, sim: Simulation, things: Iterable[Plottable]) -> bool:
    """Whether `offers` gives anything. Menus ask often, and the first thing that suits mostly settles it."""
    first = next(filter(spec.suits, itertools.islice(_handles(sim, things), MAX_SUBJECTS + 1)), None)
    return first is not None and (_applies(spec, [first]) or bool(offers(spec, sim, things)))


def _applies(spec: PlotKind, things: list[Rows]) -> bool:
    return all(getattr(spec, name) in words for name, words in spec.options(things).items())


def _required(spec: PlotKind, sim: Simulation, things: Iterable[Plottable]) -> list[Subject]:
    if not (handles := list(_handles(sim, things or spec.usual(sim)))):
        raise InvalidValue("", "say what to plot: neurons, links, groups, projections or the creature")
    for thing in handles:
        thing.table.rows(thing.ids)  # refuses what has been deleted
        if not spec.suits(thing):
            others = ", ".join(word for word, other in PlotKind.kinds.items() if other.suits(thing))
            raise InvalidValue("", f"a {spec.kind} plot cannot show '{name_of(thing)}'; try {others}")
    return [Subject(thing.table_name, tuple(thing.ids[: MAX_ROWS + 1].tolist())) for thing in handles]


def _changed(spec: PlotKind, things: Sequence[Rows], changes: dict[str, Any]) -> PlotKind:
    """Text such as "-80*mV" is read last, since the other settings decide its unit."""
    texts = {name for name in (spec.units(things) if things else ()) if isinstance(changes.get(name), str)}
    spec = spec.replace(**{name: value for name, value in changes.items() if name not in texts})
    kind = _measured(type(spec), tuple(spec.units(things).items() if texts else ()))
    return spec.replace(**{name: kind.check(name, changes[name]) for name in texts})


def _require_options(spec: PlotKind, things: Sequence[Rows], changed: Container[str]) -> None:
    for name, words in spec.options(things).items():
        if name in changed and (word := getattr(spec, name)) not in words:
            raise InvalidValue(name, f"'{word}' cannot be plotted here; {suggest(word, words)}")


def _apart(model: Model) -> list[str]:
    """The tables whose rows are plotted one by one. A file must be able to name them."""
    named = [name for name, table in model.tables.items() if "name" in table.fields and name not in _POOLED]
    return [*named, "projections", "episode"]


def _handles(sim: Simulation, things: Iterable[Plottable]) -> Iterator[Rows]:
    """Neurons or links given together are one thing. Each group or projection is one of its own."""
    for thing in things:
        thing = sim[thing] if isinstance(thing, str) else thing
        thing = thing.group if isinstance(thing, Dimensions) else thing
        if isinstance(thing, list | tuple):
            parts = list(_handles(sim, thing))
            yield from (part for part in parts if part.table_name in _apart(sim.model))
            yield from _handles(
                sim, [kind.of(sim, [p for p in parts if isinstance(p, kind)]) for kind in _POOLED.values()]
            )
        elif not isinstance(thing, Rows):
            raise InvalidValue("", f"expected something to plot or its name, not {thing!r}")
        elif thing.sim is not sim:
            raise NotFound(f"{thing!r} belongs to another simulation")
        elif len(thing.ids) and thing.table_name in (*_POOLED, *_apart(sim.model)):
            rows = thing.plural(sim, thing.ids)
            yield from [rows] if thing.table_name in _POOLED else rows


def _merged(subjects: Sequence[Subject]) -> tuple[Subject, ...]:
    """Without repeats."""
    seen: dict[str, set[int]] = defaultdict(set)
    merged = []
    for subject in subjects:
        if ids := tuple(id_ for id_ in dict.fromkeys(subject.ids) if id_ not in seen[subject.table]):
            seen[subject.table].update(ids)
            merged.append(Subject(subject.table, ids))
    return tuple(merged)


def _things(sim: Simulation, subjects: Sequence[Subject]) -> list[Rows]:
    """Handles on what is left of each."""
    found = []
    for subject in subjects:
        ids = np.array(subject.ids, np.int64)
        if len(ids := ids[sim.model.tables[subject.table].has(ids)]):
            rows = Rows.of_table[subject.table](sim, ids)
            found.append(rows if subject.table in _POOLED else rows[0])
    return found


@functools.lru_cache(256)
def _offering(kind: type[PlotKind], options: tuple[tuple[str, tuple[str, ...]], ...]) -> type[PlotKind]:
    """The declaration with some text fields narrowed to lists of words, which is how forms know to offer them."""
    fields: dict[str, Any] = {
        name: (Literal[words], param(words[0], kind.field(name).description or "", titles=_as_written(words)))
        for name, words in options
    }
    return create_model(kind.__name__, __base__=kind, **fields) if fields else kind


@functools.lru_cache(256)
def _measured(kind: type[PlotKind], units: tuple[tuple[str, str], ...]) -> type[Spec]:
    """The declaration with these units for some of its number fields."""
    fields: dict[str, Any] = {}
    for name, unit in units:
        field = kind.field(name)
        traits = {"title": field.title, "none": trait(field, "none"), "unit": unit}
        fields[name] = field.annotation, param(field.default, field.description or "", **traits)
    return create_model(kind.__name__, __base__=kind, **fields) if fields else kind


def _as_written(words: Sequence[str]) -> dict[str, str]:
    return {word: variable_title(word) for word in words}
