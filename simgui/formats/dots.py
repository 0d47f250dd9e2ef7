"""The gauge's section of a `.net` file. Neurons are given by their position in the file, counting from 0."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.packing import pack, unpack
from simgui.model import Model
from simgui.model.columns import Column, Ids
from simgui.model.gauge import Dots, Gauge, Layout
from simgui.spec import Spec, param


class _Facts(Spec):
    headings: tuple[str, ...] = param((), "The columns of patterns that belong to no neurons.")
    error: float = param(0.0, "The stress of the layout.", ge=0)
    iteration: int = param(0, "The moves since the last new state.", ge=0)
    settled: bool = param(False, "Whether the layout is finished.")
    laid_out: Gauge = param(Gauge(), "The settings that the layout was made with.")


_ARRAYS = ("chosen", "neurons", "steps", "states", "coordinates")


def write_gauge(model: Model) -> dict[str, Any]:
    dots, neurons = model.dots, model.neurons
    dots.follow(neurons)
    layout = dots.layout
    arrays: dict[str, Column] = {}
    if dots.chosen is not None:
        arrays["chosen"] = np.searchsorted(neurons.ids, dots.chosen[neurons.has(dots.chosen)])
    if dots.count:
        arrays |= {"neurons": np.searchsorted(neurons.ids, dots.neurons), "steps": dots.steps}
        arrays |= {"states": dots.states, "coordinates": layout.coordinates}
    facts = _Facts(
        headings=dots.headings,
        error=layout.stress,
        iteration=layout.iteration,
        settled=layout.settled,
        laid_out=layout.settings,
    )
    return model.gauge.plain() | facts.plain() | {name: pack(array) for name, array in arrays.items()}


def read_gauge(model: Model, content: dict[str, Any]) -> None:
    settings = dict(content)
    arrays = {name: _finite(settings.pop(name), name) for name in _ARRAYS if name in settings}
    facts = _Facts(**{name: settings.pop(name) for name in _Facts.model_fields if name in settings})
    model.gauge = Gauge(**settings)
    chosen = _neurons(model, arrays.pop("chosen"), "chosen") if "chosen" in arrays else None
    model.dots = dots = Dots(chosen, facts.headings)
    if not arrays:
        return
    for name in _ARRAYS[1:]:
        _require(name in arrays, name, "is missing")
    neurons, steps, places = _neurons(model, arrays["neurons"], "neurons"), arrays["steps"], arrays["coordinates"]
    width = len(facts.headings) or len(neurons)
    _require(not (facts.headings and len(neurons)), "headings", "cannot stand beside neurons")
    _require(steps.dtype.kind == "i" and steps.min(initial=0) >= 0, "steps", "should be whole numbers from 0")
    _require(len(arrays["states"]) == len(steps) * width, "states", f"should be {len(steps):,} rows of {width:,}")
    _require(len(places) % 2 == 0 and len(places) <= 2 * len(steps), "coordinates", "do not match the states")
    dots.fill(neurons, arrays["states"].reshape(len(steps), width), steps)
    dots.layout = Layout(
        places.astype(float).reshape(-1, 2), facts.error, facts.iteration, facts.laid_out, facts.settled
    )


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
