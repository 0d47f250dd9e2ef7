"""The links of a projection, in compressed rows."""

import copy
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats, Ids
from simgui.rules.variables import STATE, Variable

MAX_SYNAPSES = 100_000_000
MAX_LINK_VARIABLES = 64
_LEAST_CODED, _MOST_CODES = 900, 256


class SparseIndex:
    """Which targets each source reaches: those of source i are `targets[starts[i]:starts[i + 1]]`. Never changed."""

    delays: Floats | None = None
    """In seconds, if each link has its own."""

    def __init__(self, starts: Column, targets: Column, width: int) -> None:
        whole = starts.dtype.kind in "iu" and targets.dtype.kind in "iu" and len(starts) > 0
        if not (whole and starts[0] == 0 and starts[-1] == len(targets) and (starts[1:] >= starts[:-1]).all()):
            raise InvalidValue("", "the links' rows are damaged")
        if len(targets) and not 0 <= targets.min() <= targets.max() < width:
            raise InvalidValue("", "a link points at a neuron that is not there")
        self.starts: Ids = np.array(starts, np.int64)
        self.targets: Column = np.array(targets, np.uint32)
        self.shape = (len(starts) - 1, width)
        self._derived: dict[Any, Any] = {}

    def __deepcopy__(self, memo: object) -> SparseIndex:
        return self

    @classmethod
    def of_pairs(cls, sources: Ids, targets: Column, shape: tuple[int, int]) -> SparseIndex:
        """`sources` must be in order."""
        return cls(np.searchsorted(sources, np.arange(shape[0] + 1)), targets, shape[1])

    @staticmethod
    def complete(sources: int, targets: int) -> SparseIndex:
        """Each source reaches every target."""
        if sources == targets == 1:
            return _ONE_LINK
        return SparseIndex(
            np.arange(sources + 1) * targets, np.tile(np.arange(targets, dtype=np.uint32), sources), targets
        )

    @property
    def sources(self) -> Column:
        return np.arange(self.shape[0], dtype=np.uint32).repeat(self.starts[1:] - self.starts[:-1])

    def with_delays(self, delays: Any) -> SparseIndex:
        """The same links with a delay each, in seconds, or with None for their projection's."""
        other = copy.copy(self)
        other._derived, other.delays = {}, None if delays is None else _for_each_link(delays, self, "delay")
        if other.delays is not None and (other.delays < 0).any():
            raise InvalidValue("delay", f"should not be negative, but one is {other.delays.min():g} s")
        return other

    def derived(self, function: Callable[..., Any], *more: Hashable) -> Any:
        """`function(self, *more)`, computed once."""
        if (key := (function, *more)) not in self._derived:
            self._derived[key] = function(self, *more)
        return self._derived[key]


_ONE_LINK = SparseIndex(np.arange(2), np.arange(1), 1)
"""Scripts connect neurons one by one."""


def _for_each_link(values: Any, wires: SparseIndex, field: str) -> Floats:
    count = len(wires.targets)
    try:
        result = np.array(np.broadcast_to(values, count), np.float64)
    except TypeError, ValueError:
        raise InvalidValue(field, f"should be one number, or {count:,} of them") from None
    if not np.isfinite(result).all():
        raise InvalidValue(field, "should be finite")
    return result


def _coded(name: str, values: Floats) -> dict[str, Any]:
    """Many links with few different values are saved as those values and a byte for each link."""
    few = len(values) >= _LEAST_CODED and len(np.unique(values[:: len(values) // _LEAST_CODED])) <= _MOST_CODES
    if few and len(table := np.unique(values)) <= _MOST_CODES:
        return {name: table, f"{name}_codes": table.searchsorted(values).astype(np.uint8)}
    return {name: values}


def _decoded(name: str, content: dict[str, Any]) -> Floats:
    table, codes = content.get(name), content[f"{name}_codes"]
    if not (isinstance(table, np.ndarray) and getattr(codes, "dtype", None) == "u1" and (codes < len(table)).all()):
        raise InvalidValue("", f"the links' {name} are damaged")
    return table[codes]


class Matrix:
    """SparseIndex with a weight each. A run changes `weights` and `state` in place; an edit makes a new matrix."""

    def __init__(
        self, wires: SparseIndex, weights: ArrayLike, start: Any = None, state: Any = (), state_start: Any = ()
    ) -> None:
        self.wires = wires
        self.weights: Floats = self._checked(weights)
        if start is not None:
            self.start = self._checked(start)
        self.state = {column: self._checked(values) for column, values in dict(state).items()}
        """By column, each link's value of the variables that its synapse model has used so far."""
        given = dict(state_start)
        self.state_start = {column: self._checked(given.get(column, own)) for column, own in self.state.items()}
        """What Reset returns those to."""

    def variable(self, variable: Variable) -> Floats:
        """The array that holds a variable of each link. It appears when first needed."""
        if variable.column == "weight":
            return self.weights
        if variable.column not in self.state:
            self.state[variable.column], self.state_start[variable.column] = (
                self._checked(variable.start) for _ in range(2)
            )
        return self.state[variable.column]

    def values_of(self, variable: Variable) -> Floats:
        """As `variable`, for reading only: it adds nothing to the matrix."""
        known = self.weights if variable.column == "weight" else self.state.get(variable.column)
        return self._checked(variable.start) if known is None else known

    def with_state(self, state: dict[str, Any], start: dict[str, Any]) -> Matrix:
        """A copy with other values, and other starting values, for some variables."""
        return Matrix(self.wires, self.weights, self.learned_from, self.state | state, self.state_start | start)

    def with_delays(self, delays: Any) -> Matrix:
        """A copy whose links have these delays, as `SparseIndex.with_delays` takes them."""
        return Matrix(self.wires.with_delays(delays), self.weights, self.learned_from, self.state, self.state_start)

    @cached_property
    def start(self) -> Floats:
        """The weights before learning. Most never learn, so the engine takes this copy only for those that do."""
        return self.weights.copy()

    @property
    def learns(self) -> bool:
        """Whether learning may have changed its weights."""
        return "start" in vars(self)

    @property
    def learned_from(self) -> Floats | None:
        """Its `start`, if it has learned."""
        return self.start if self.learns else None

    @classmethod
    def of_dense(cls, weights: Floats, present: Column | None = None) -> Matrix:
        """Every entry becomes a link, or only those marked `present`."""
        if present is None or present.all():
            return cls(SparseIndex.complete(*weights.shape), weights.ravel())
        sources, targets = np.nonzero(present)
        return cls(SparseIndex.of_pairs(sources, targets, weights.shape), weights[sources, targets])

    def dense(self) -> Floats:
        result = np.zeros(self.wires.shape)
        result[self.wires.sources, self.wires.targets] = self.weights
        return result

    def resized(self, shape: tuple[int, int]) -> Matrix:
        """With the links that still fit."""
        sources, targets = self.wires.sources, self.wires.targets
        kept = (sources < shape[0]) & (targets < shape[1])
        wires, delays = SparseIndex.of_pairs(sources[kept], targets[kept], shape), self.wires.delays
        wires = wires if delays is None else wires.with_delays(delays[kept])
        states = ({column: values[kept] for column, values in each.items()} for each in (self.state, self.state_start))
        return Matrix(wires, self.weights[kept], self.start[kept] if self.learns else None, *states)

    @property
    def nbytes(self) -> int:
        arrays = 1 + 2 * len(self.state) + (self.wires.delays is not None)
        return self.weights.nbytes * arrays + self.wires.targets.nbytes

    def plain(self) -> dict[str, Any]:
        wires, weights = self.wires, self.weights
        targets = wires.targets.astype(np.uint16) if wires.shape[1] <= 2**16 else wires.targets.view(np.int32)
        content: dict[str, Any] = {"width": wires.shape[1], "starts": wires.starts, "targets": targets}
        content |= {"weights": weights[:1]} if (weights == weights[:1]).all() else _coded("weights", weights)
        learned = self.learns and not np.array_equal(self.start, weights)
        content |= {"start": self.start} if learned else {}
        content |= {} if wires.delays is None else _coded("delays", wires.delays)
        return content | self.state | {f"start_{column}": values for column, values in self.state_start.items()}

    @classmethod
    def of(cls, value: Any) -> Matrix:
        """A matrix itself, or one from what `plain` gave."""
        if isinstance(value, Matrix):
            return value
        arrays = ("starts", "targets", "weights")
        if not (
            isinstance(value, dict)
            and type(value.get("width")) is int
            and all(isinstance(value.get(key), np.ndarray) for key in arrays)
        ):
            raise InvalidValue("", "the packed links are damaged")
        value = value | {name: _decoded(name, value) for name in ("weights", "delays") if f"{name}_codes" in value}
        state = {column: values for column, values in value.items() if column.startswith(STATE)}
        if len(state) > MAX_LINK_VARIABLES:
            raise InvalidValue("", f"the links have more than the limit of {MAX_LINK_VARIABLES} variables")
        starts = {column: value.get(f"start_{column}", values) for column, values in state.items()}
        wires = SparseIndex(value["starts"], value["targets"], value["width"]).with_delays(value.get("delays"))
        return cls(wires, value["weights"], value.get("start"), state, starts)

    def _checked(self, weights: ArrayLike) -> Floats:
        return _for_each_link(weights, self.wires, "weight")
