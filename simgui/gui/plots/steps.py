"""A plot's settings for a network that knows nothing of seconds."""

import functools
from typing import Any

from pydantic import create_model

from simgui.editing.clock import counts_seconds
from simgui.editing.handles import Handle
from simgui.plots.handles import Plot
from simgui.spec import Spec, param, trait


def settings_of(plot: Plot) -> Handle:
    """In the unit of its time axis."""
    return plot if counts_seconds(plot.sim.model) else _InSteps(plot)


class _InSteps(Handle):
    def __init__(self, plot: Plot) -> None:
        self.sim, self._plot = plot.sim, plot

    @property
    def spec(self) -> Spec:
        return self._plot.spec

    @property
    def schema(self) -> type[Spec]:
        return _counting_steps(self._plot.schema)

    def get(self, name: str) -> Any:
        value = self._plot.get(name)
        return round(value / self.sim.dt, 6) if name in _durations(type(self.spec)) else value

    def set(self, **changes: Any) -> None:
        timed = changes.keys() & _durations(type(self.spec))
        self._plot.set(**changes | {name: self.schema.check(name, changes[name]) * self.sim.dt for name in timed})


def _durations(kind: type[Spec]) -> list[str]:
    return [name for name, field in kind.model_fields.items() if trait(field, "unit") == "s"]


@functools.lru_cache(256)
def _counting_steps(kind: type[Spec]) -> type[Spec]:
    fields: dict[str, Any] = {}
    for name in _durations(kind):
        field = kind.field(name)
        fields[name] = float, param(0.0, field.description or "", title=field.title, unit="steps", ge=0)
    return create_model(kind.__name__, __base__=kind, **fields)
