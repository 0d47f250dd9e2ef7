"""How fast a neuron's variables change. A built-in rule is asked through its own step, so nothing is written twice."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from simgui.engine.neurons import rate_updater
from simgui.engine.records import constants, parameters
from simgui.equations.terms import names_in
from simgui.errors import InvalidValue
from simgui.model.columns import Floats
from simgui.rules import Encoder, Equations, NeuronRule, RateRule, SpikingRule
from simgui.rules.base import emit
from simgui.rules.spiking import Input
from simgui.rules.variables import Variable
from simgui.spec import trait

INPUT = "input"
DRIVES = ("I", "P", "bias", INPUT)
"""The usual names of a steady input."""
type Values = float | Floats
"""A number, or one for each point."""
type Changes = Mapping[str, Values]
"""Other values for some parameters."""
_INSTANT = 1e-7
"""In seconds. A step this short gives the derivative."""
_USUAL_SIZES = {"V": 0.05, "mV": 50.0, "A": 1e-9, "pA": 100.0, "S": 1e-8, "F": 1e-10, "Hz": 10.0, "mM": 1e-3, "s": 0.01}
_OF_THE_RATE = ("reference_rate", "rate_window", "noise", "refractory")


def usual_size(unit: str, value: float = 0.0) -> float:
    """The order of magnitude over which a quantity matters."""
    return max(abs(value), _USUAL_SIZES.get(unit, 1.0))


@dataclass(frozen=True)
class Cell:
    """One neuron, apart from its simulation and its state. Points are arrays of variables by points."""

    rule: Any
    dt: float
    own: tuple[tuple[str, float], ...] = ()
    """The parameters that it has apart from its rule, beginning with the steady `input`."""
    stepwise: ClassVar[bool] = False
    """Whether its rule is a map from one step to the next, and no differential equation."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.rule.variables()

    @property
    def parameters(self) -> dict[str, tuple[float, str]]:
        """By name, the value and the unit of all that can be varied. The usual one to vary comes first."""
        fields, hidden = type(self.rule).model_fields, {*self.rule.unused(), *_OF_THE_RATE}
        numbers = {
            name: (value, trait(fields[name], "unit") or "")
            for name, value in sorted(self.rule, key=lambda item: item[0] != "bias")
            if isinstance(value, float) and math.isfinite(value) and name not in hidden
        }
        return numbers | {INPUT: (dict(self.own)[INPUT], "")}

    @property
    def resets(self) -> bool:
        """Whether a spike makes its state jump."""
        return self.rule.spikes

    def with_value(self, name: str, value: float) -> Cell:
        if name in dict(self.own):
            return replace(self, own=tuple((dict(self.own) | {name: value}).items()))
        return replace(self, rule=self.rule.replace(**{self._path(name): value}))

    def rates(self, points: Floats, linked: Values, changes: Changes) -> Floats:
        """Per second, without noise. `linked` adds to its input. NaN marks where it would fire and be reset."""
        raise NotImplementedError

    def output(self, points: Floats, changes: Changes) -> Values:
        """What its links carry, if it is graded."""
        return 0.0

    def _path(self, name: str) -> str:
        return name

    def _each(
        self, count: int, dt: float, linked: Values, changes: Changes
    ) -> tuple[list[SimpleNamespace | None], list[float]]:
        """The `p` and the input of each point. A value that the rule refuses gives None."""
        inputs = np.broadcast_to(changes.get(INPUT, dict(self.own)[INPUT]) + linked, count).tolist()
        for name in changes.keys() - {INPUT}:
            values, which = np.unique(np.broadcast_to(changes[name], count), return_inverse=True)
            each = [_settings(self.rule, dt, name, value) for value in values.tolist()]
            return [each[at] for at in which.tolist()], inputs
        return [_settings(self.rule, dt)] * count, inputs


class _Spiking(Cell):
    def rates(self, points: Floats, linked: Values, changes: Changes) -> Floats:
        integrate, lost = self.rule.integrate, (math.nan,) * len(points)

        def step(state: list[float], p: Any, drive: float) -> tuple[float, ...]:
            after, fired = integrate(tuple(state), Input(drive * p.coupling, 0.0, 0.0, 0), p) if p else (lost, True)
            return lost if fired else after

        after = list(map(step, points.T.tolist(), *self._each(points.shape[1], _INSTANT, linked, changes), strict=True))
        return (np.reshape(after, points.T.shape).T - points) / _INSTANT


class _Graded(Cell):
    stepwise = True

    @property
    def variables(self) -> tuple[Variable, ...]:
        return Variable("activation", column="activation"), *self.rule.variables()

    def rates(self, points: Floats, linked: Values, changes: Changes) -> Floats:
        settings, drive = self._each(count := points.shape[1], self.dt, linked, changes)
        after, refused = points.tolist(), [p is None for p in settings]
        rate_updater(self.rule)(after[0], after[1:], drive, refused, range(count), settings)
        return np.where(refused, np.nan, (np.array(after) - points) / self.dt)

    def output(self, points: Floats, changes: Changes) -> Values:
        settings = self._each(points.shape[1], self.dt, 0.0, changes)[0]
        return np.array([emit(x, p) if p else math.nan for x, p in zip(points[0].tolist(), settings, strict=True)])


class _Typed(Cell):
    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(each for each in self.rule.variables() if each.name in self.rule.system.rates)

    @property
    def parameters(self) -> dict[str, tuple[float, str]]:
        system = self.rule.system
        units = {name: dimension.symbol for name, dimension in system.dimensions.items()}
        found = {name: (each.value, each.dimension.symbol) for name, each in self.rule.quantities.items()}
        used = names_in(*system.completed(system.rates).values())
        found |= {name: (value, units.get(name, "")) for name, value in self.own if name in used}
        drives = [name for name in found if name in DRIVES[:2] or found[name][1] == "A"]
        return {
            name: found[name]
            for name in (*sorted(drives, key=lambda name: name not in DRIVES), *{INPUT} & found.keys(), *found)
        }

    @property
    def resets(self) -> bool:
        return bool(self.rule.system.after_spike)

    def rates(self, points: Floats, linked: Values, changes: Changes) -> Floats:
        system, values = self.rule.system, self._values(points, changes)
        values[INPUT] = values[INPUT] + linked
        resets = {"": system.fires} if system.membrane in system.after_spike else {}
        found = self.rule.evaluate(system.rates | resets, values)
        return np.where(found.get("", 0.0), np.nan, [found[each.name] for each in self.variables])

    def output(self, points: Floats, changes: Changes) -> Values:
        return self.rule.evaluate({"": self.rule.system.carried}, self._values(points, changes))[""]

    def _values(self, points: Floats, changes: Changes) -> dict[str, Values]:
        state = {each.name: row for each, row in zip(self.variables, points, strict=True)}
        return {"dt": self.dt, **dict(self.own), **changes, **state}

    def _path(self, name: str) -> str:
        return f"constants.{name}"


def cell_type(rule: NeuronRule) -> type[Cell] | None:
    """None for a rule that has no flow, such as an encoder or one that is all chance."""
    if isinstance(rule, Equations):
        return _Typed if rule.system.rates else None
    if isinstance(rule, Encoder) or getattr(rule, "draws", False) or getattr(rule, "busy", False):
        return None
    return _Spiking if isinstance(rule, SpikingRule) else _Graded if isinstance(rule, RateRule) else None


@functools.lru_cache(4096)
def _settings(rule: RateRule | SpikingRule, dt: float, name: str = "", value: float = 0.0) -> SimpleNamespace | None:
    """What a kernel gets as `p`, in a form that is quick in plain Python."""
    try:
        rule = rule.replace(**{name: value}) if name else rule
    except InvalidValue:
        return None
    coupling = {"coupling": rule.coupling(dt, None)} if isinstance(rule, SpikingRule) else {}
    record = parameters(type(rule), [rule], **constants([rule], dt))
    return SimpleNamespace(**dict(zip(record.dtype.names, record[0].item(), strict=True)) | coupling)
