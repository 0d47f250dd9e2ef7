"""The gauge's section of a `.net` file. Neurons are given by their position in the file, counting from 0."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.gauge.dots import Dots, Gauge, Layout, Tags
from simgui.gauge.visits import DOT, HEADING, MAX_REGIONS, MAX_VISITS, NO_BRANCH, STEP, Region, RegionName, X
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.network import REACH
from simgui.spec import Spec, param


class _Facts(Spec):
    headings: tuple[str, ...] = param((), "The columns of patterns that belong to no neurons.")
    error: float = param(0.0, "The stress of the layout.", ge=0)
    iteration: int = param(0, "The moves since the last new state.", ge=0)
    settled: bool = param(False, "Whether the layout is finished.")
    laid_out: Gauge = param(Gauge(), "The settings that the layout was made with.")
    kinds: tuple[str, ...] = param((), "The objects that have been the nearest.")
    circumstances: tuple[tuple[tuple[str, str], ...], ...] = param((), "The conditions that a task has been in.")
    region_names: tuple[str, ...] = param((), "The names of the regions.", max_length=MAX_REGIONS)


_NEEDED = ("neurons", "steps", "states", "coordinates")
_VISITS = ("posed", "poses", "nearest", "conditions", "visit_steps", "visit_dots", "visit_poses")
_ARRAYS = ("chosen", *_NEEDED, *_VISITS, "region_sizes", "region_dots")


def write_gauge(model: Model, gauge: Gauge, dots: Dots) -> dict[str, Any]:
    dots.follow(neurons := model.neurons)
    layout = dots.layout
    arrays: dict[str, Column] = {}
    if dots.chosen is not None:
        arrays["chosen"] = np.searchsorted(neurons.ids, dots.chosen[neurons.has(dots.chosen)])
    if dots.count:
        arrays |= {"neurons": np.searchsorted(neurons.ids, dots.neurons), "steps": dots.steps}
        arrays |= {"states": dots.states, "coordinates": layout.coordinates} | _visit_arrays(dots)
    if dots.regions:
        arrays["region_sizes"] = np.array([len(region.rows) for region in dots.regions])
        arrays["region_dots"] = np.concatenate([region.rows for region in dots.regions])
    facts = _Facts(
        headings=dots.headings,
        error=layout.stress,
        iteration=layout.iteration,
        settled=layout.settled,
        laid_out=layout.settings,
        kinds=tuple(dots.objects.words),
        circumstances=tuple(dots.conditions.words),
        region_names=tuple(region.name for region in dots.regions),
    )
    return gauge.plain() | facts.plain() | {name: pack(array) for name, array in arrays.items()}


def read_gauge(model: Model, content: dict[str, Any]) -> tuple[Gauge, Dots]:
    settings = dict(content)
    arrays = {name: _finite(settings.pop(name), name) for name in _ARRAYS if name in settings}
    facts = _Facts(**{name: settings.pop(name) for name in _Facts.model_fields if name in settings})
    gauge = Gauge(**settings)
    chosen = _neurons(model, arrays.pop("chosen"), "chosen") if "chosen" in arrays else None
    dots = Dots(chosen, facts.headings)
    if not arrays:
        return gauge, dots
    for name in (*_NEEDED, *_VISITS):
        _require(name in arrays, name, "is missing")
    neurons, steps, places = _neurons(model, arrays["neurons"], "neurons"), arrays["steps"], arrays["coordinates"]
    width = len(facts.headings) or len(neurons)
    _require(not (facts.headings and len(neurons)), "headings", "cannot stand beside neurons")
    _require(
        steps.dtype.kind == "i" and np.all((steps >= 0) & (steps < 2**53)), "steps", "should be whole numbers from 0"
    )
    _require(len(arrays["states"]) == len(steps) * width, "states", f"should be {len(steps):,} rows of {width:,}")
    _require(len(places) % 2 == 0 and len(places) <= 2 * len(steps), "coordinates", "do not match the states")
    dots.fill(neurons, arrays["states"].reshape(len(steps), width))
    dots.first[:, STEP] = steps
    _read_visits(dots, arrays, facts)
    dots.regions = _regions(dots.count, arrays, facts)
    dots.layout = Layout(
        places.astype(float).reshape(-1, 2), facts.error, facts.iteration, facts.laid_out, facts.settled
    )
    return gauge, dots


def _visit_arrays(dots: Dots) -> dict[str, Column]:
    """Branches are left out: an opened file has no past to rewind to."""
    poses, visits = dots.first[: dots.count, X:], dots.journey.visits
    posed = ~np.isnan(poses[:, 0])
    tags = dots.objects.codes[: dots.count], dots.conditions.codes[: dots.count]
    journey = visits[:, STEP].astype(np.int64), visits[:, DOT].astype(np.int64), visits[:, X:]
    return dict(zip(_VISITS, (posed, poses[posed], *tags, *journey), strict=True))


def _read_visits(dots: Dots, arrays: dict[str, Column], facts: _Facts) -> None:
    posed, count = arrays["posed"].astype(bool), len(arrays["visit_steps"])
    _require(len(posed) == dots.count, "posed", "does not match the states")
    dots.first[posed, X:] = _poses(arrays, "poses", np.count_nonzero(posed))
    dots.objects, dots.conditions = (
        Tags(words, _whole(arrays, name, dots.count, -1, len(words)))
        for name, words in (("nearest", facts.kinds), ("conditions", facts.circumstances))
    )
    _require(count <= MAX_VISITS, "visit_steps", f"holds more than {MAX_VISITS:,} visits")
    steps, rows = _whole(arrays, "visit_steps", count, 0, 2**53), _whole(arrays, "visit_dots", count, 0, dots.count)
    dots.journey.fill(np.column_stack((steps, np.full(count, NO_BRANCH), rows, _poses(arrays, "visit_poses", count))))


def _regions(count: int, arrays: dict[str, Column], facts: _Facts) -> tuple[Region, ...]:
    names = [RegionName.check("name", name) for name in facts.region_names]
    _require(len(set(names)) == len(names), "region_names", "holds a name twice")
    sizes = _whole(arrays, "region_sizes", len(names), 1, count + 1)
    rows = _whole(arrays, "region_dots", int(sizes.sum()), 0, count)
    return tuple(map(Region, names, np.split(rows, sizes.cumsum()[:-1]), strict=False))


def _poses(arrays: dict[str, Column], field: str, count: Any) -> Floats:
    values = arrays[field].astype(float)
    _require(len(values) == count * (HEADING - X + 1), field, "does not match the states")
    _require(np.all(np.abs(values) <= REACH), field, "lies outside the world")
    return values.reshape(count, HEADING - X + 1)


def _whole(arrays: dict[str, Column], field: str, count: int, least: int, beyond: int) -> Ids:
    values = arrays.get(field, np.zeros(0, np.int64))
    fits = values.dtype.kind == "i" and len(values) == count and np.all((values >= least) & (values < beyond))
    _require(fits, field, "does not match the states")
    return values.astype(np.int64)


def _finite(text: Any, field: str) -> Column:
    values = unpack(text, field)
    _require(np.isfinite(values).all(), field, "holds a value that is not a finite number")
    return values


def _neurons(model: Model, positions: Column, field: str) -> Ids:
    ids = model.neurons.ids
    known = positions.dtype.kind == "i" and np.all((positions >= 0) & (positions < len(ids)))
    _require(known and np.all(np.diff(positions) > 0), field, "refers to neurons that are not in the file")
    return ids[positions]


def _require(condition: Any, field: str, fault: str) -> None:
    if not condition:
        raise InvalidValue(field, f"{fault}; to open the file without its dots, delete its [gauge] section")
