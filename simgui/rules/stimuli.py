"""Groups whose activations are a function of time."""

import functools
import itertools
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from simgui import expressions
from simgui.errors import InvalidValue
from simgui.rules.arrays import Floats, Ids
from simgui.rules.distributions import MAX_VALUES, Rows, Vector
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator
from simgui.rules.roles import Block, Role
from simgui.rules.spiking import duration
from simgui.rules.time_step import refuse_steps, shorter_step
from simgui.spec import param

_BUFFER_VALUES = 100_000
_OVERSAMPLING = 64
_EDGE = 1e-9  # 0.3 / 0.1 is a little under 3


@operator(writes="activation")
def play(buffer: Floats, clock: Ids, activation: Floats) -> None:
    values = buffer[clock[STEP] % len(buffer)]
    for i in range(len(activation)):
        activation[i] = values[i]


class Stimulus(Role):
    """Subclasses give `at`. During a step a stimulus has its value for the time at the step's end."""

    noun = "stimulus"
    sets_members, damageable = True, False
    steady: ClassVar[bool] = False

    def at(self, times: Floats, key: int) -> Floats:
        """Times by dimensions, for a column of times in seconds."""
        raise NotImplementedError

    def fixed_size(self) -> int:
        return self.at(np.zeros((1, 1)), 0).shape[1]

    def finest(self, dt: float) -> tuple[str, float]:
        """The field that sets its finest detail, and a time step that plays it: shorter than `dt` if that won't."""
        return "", np.inf

    def cycle(self) -> tuple[float, float]:
        """In seconds, the time after which it repeats, or 0, and when its first cycle begins."""
        return getattr(self, "period", 0.0), 0.0

    def cautions(self, dt: float) -> dict[str, str]:
        return self._missed(dt)

    def _missed(self, dt: float) -> dict[str, str]:
        field, longest = self.finest(dt)
        if dt <= longest * (1 + 1e-6):
            return {}
        return {field: f"It changes faster than the steps can follow. {shorter_step(longest)}, or slow it down."}

    def fault_at(self, step: int, dt: float, key: int) -> str:
        if np.isfinite(self.at(np.full((1, 1), step * dt), key)).all():
            return ""
        return f"has no finite value at t = {step * dt:.9g} s"

    def size_in(self, size: int) -> int:
        return 0

    def activation_at(self, step: int, dt: float, key: int) -> Floats | None:
        return np.nan_to_num(self.at(np.full((1, 1), step * dt), key)[0], posinf=0, neginf=0)

    def lower(self, block: Block) -> None:
        for reason in self._missed(block.dt).values():
            refuse_steps(block, self.noun, reason)
        size = len(block.activation)
        buffer = np.zeros((1 if self.steady else max(1, min(_BUFFER_VALUES // size, 5000)), size))

        @functools.lru_cache(1)  # rollouts ask for the same steps again and again
        def fill_for(first: int, count: int, key: int) -> None:
            steps = np.arange(first, first + count)
            buffer[steps % len(buffer)] = self.at((steps[:, None] + 1).astype(float) * block.dt, key)

        def fill(first: int, count: int) -> None:
            fill_for(first, count, block.key)

        fill(0, 1) if self.steady else block.before(fill, len(buffer))
        block.sense.append((play, (buffer, block.clock, block.activation)))


class Constant(Stimulus):
    """A steady value or vector, with a slider on the canvas."""

    kind = "constant"
    steady = True
    value: Vector = param((1.0,), "A number for each dimension.", min_length=1, max_length=MAX_VALUES)
    low: float = param(-1.0, "The left end of the slider.", title="Slider from")
    high: float = param(1.0, "The right end of the slider.", title="Slider to")

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if not 0 < self.high - self.low < np.inf:
            raise InvalidValue("high", f"should be above the slider's left end ({self.low:g})")
        return self

    @classmethod
    def around(cls, value: Any) -> Self:
        """With a slider that reaches the value comfortably."""
        value = cls.check("value", value)
        largest = min(max(map(abs, value)), 1e300)
        reach = 1.0 if largest <= 1 else 10 ** np.ceil(np.log10(largest))
        return cls(value=value, low=-reach if reach == 1 or min(value) < 0 else 0, high=reach)

    def at(self, times: Floats, key: int) -> Floats:
        return np.broadcast_to(self.value, (len(times), len(self.value)))


class _Tabular(Stimulus):
    values: Rows = param(((0.0,), (1.0,)), "A row of numbers for each.", min_length=1, max_length=MAX_VALUES)

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        if len(set(map(len, self.values))) > 1 or not self.values[0]:
            raise InvalidValue("values", "each row should have the same number of values")
        if len(self.values) * len(self.values[0]) > MAX_VALUES:
            raise InvalidValue("values", f"should hold at most {MAX_VALUES:,} numbers")
        return self

    @functools.cached_property
    def _rows_at(self) -> Any:
        """A function, since an array kept here would upset the comparison of two tables."""
        return np.array(self.values).__getitem__


class Piecewise(_Tabular, title="Piecewise steps"):
    """Jumps to each value at its time, and is 0 before the first."""

    kind = "piecewise"
    times: Vector = param((0.0, 0.5), "When each value begins.", unit="s", min_length=1, max_length=MAX_VALUES)

    @model_validator(mode="after")
    def _times_rise(self) -> Self:
        if any(later <= earlier for earlier, later in itertools.pairwise(self.times)):
            raise InvalidValue("times", "should rise from each to the next")
        return self

    @property
    def row_titles(self) -> list[str]:
        """For the rows of its table in a form."""
        return [f"from {time:g} s" for time in self.times[:1000]]

    def cautions(self, dt: float) -> dict[str, str]:
        times, values = len(self.times), len(self.values)
        unused = {"times": f"There are {times} times but {values} values; the rest are unused."}
        return ({} if times == values else unused) | super().cautions(dt)

    def finest(self, dt: float) -> tuple[str, float]:
        """Times may lie closer than a step, as long as a step ends within each value's turn."""
        times = np.array(self.times[: len(self.values)])
        with np.errstate(over="ignore", invalid="ignore"):  # a time that is too far to count skips nothing
            skipped = (np.diff(np.ceil((times - _EDGE) / dt)) == 0) & (times[:-1] > 0)
        return "times", np.diff(times).min() if skipped.any() else np.inf

    def at(self, times: Floats, key: int) -> Floats:
        begun = np.searchsorted(self.times[: len(self.values)], times[:, 0] + _EDGE, side="right")
        return np.where(begun[:, None] > 0, self._rows_at(begun - 1), 0.0)


class Table(_Tabular):
    """Shows the rows of a table one after another."""

    kind = "table"
    hold: float = duration(0.1, "How long each row is shown.", ge=1e-9, title="Each row")
    repeat: bool = param(True, "Start again after the last row, instead of staying at it.")
    first: int = param(1, "The row that it starts at, counting from 1.", ge=1, le=MAX_VALUES, title="First row")

    def cycle(self) -> tuple[float, float]:
        return self.hold * len(self.values), 0.0

    def finest(self, dt: float) -> tuple[str, float]:
        return "hold", self.hold if len(self.values) > 1 else np.inf

    def at(self, times: Floats, key: int) -> Floats:
        # A step that ends exactly with a row still belongs to it, so every row lasts equally long.
        rows = np.maximum(np.ceil(times[:, 0] / self.hold - 1e-6) - 1, 0) + self.first - 1
        return self._rows_at(
            (rows % len(self.values) if self.repeat else np.minimum(rows, len(self.values) - 1)).astype(int)
        )


class Pulses(Stimulus):
    """A train of rectangular pulses."""

    kind = "pulses"
    amplitude: float = param(1.0, "The value during a pulse.")
    width: float = duration(0.05, "How long a pulse lasts.")
    period: float = duration(0.2, "The time from the start of one pulse to the next.")
    start: float = duration(0.0, "When the first pulse begins.", ge=0)
    baseline: float = param(0.0, "The value between pulses.")

    def cycle(self) -> tuple[float, float]:
        return self.period, self.start

    def finest(self, dt: float) -> tuple[str, float]:
        gap = self.period - self.width
        return "width", min(self.width, gap) if gap > _EDGE else np.inf

    def at(self, times: Floats, key: int) -> Floats:
        since = times - self.start - _EDGE
        return np.where((since >= 0) & (since % self.period < self.width), self.amplitude, self.baseline)


class Sine(Stimulus):
    """A sine wave."""

    kind = "sine"
    amplitude: float = param(1.0, "How far it swings each way.")
    frequency: float = param(1.0, "Cycles per second.", unit="Hz", ge=0, le=1e9)
    phase: float = param(0.0, "Where in its cycle it starts.", unit="°")
    offset: float = param(0.0, "The value it swings around.")

    def cycle(self) -> tuple[float, float]:
        return 1 / self.frequency if self.frequency else 0.0, 0.0

    def finest(self, dt: float) -> tuple[str, float]:
        return "frequency", _step_for_wave(self.frequency, dt)

    def at(self, times: Floats, key: int) -> Floats:
        return self.offset + self.amplitude * np.sin(2 * np.pi * self.frequency * times + np.radians(self.phase))


class Noise(Stimulus, title="Band-limited noise"):
    """A smooth random signal, with equal power at all frequencies up to a limit."""

    kind = "noise"
    high: float = param(5.0, "The highest frequency in it.", unit="Hz", gt=0, le=1e6, title="Up to")
    rms: float = param(0.5, "Its root mean square.", ge=0, title="RMS")
    offset: float = param(0.0, "Its mean.")
    period: float = duration(10.0, "It repeats after this long.")
    dimensions: int = param(1, "How many independent signals.", ge=1, le=1000)
    seed: int = param(0, "Another number gives another signal.", ge=0, lt=2**63, advanced=True)

    @model_validator(mode="after")
    def _has_frequencies(self) -> Self:
        most = 100_000 // self.dimensions
        if not 1 <= self.high * self.period + _EDGE <= most + 1:
            raise InvalidValue(
                "high", f"should be from {1 / self.period:g} to {most / self.period:g} Hz for this period"
            )
        return self

    def fixed_size(self) -> int:
        return self.dimensions

    def finest(self, dt: float) -> tuple[str, float]:
        return "high", 0.5 / self.high

    def made_ahead(self) -> int:
        return _OVERSAMPLING * int(self.high * self.period) * self.dimensions

    def at(self, times: Floats, key: int) -> Floats:
        cycle = _noise_cycle(int(self.high * self.period + _EDGE), self.dimensions, self.seed, key)
        place = times / self.period % 1 * len(cycle)
        left = place[:, 0].astype(int)
        part = place - left[:, None]
        return self.offset + self.rms * (cycle[left % len(cycle)] * (1 - part) + cycle[(left + 1) % len(cycle)] * part)


@functools.lru_cache(maxsize=16)
def _noise_cycle(harmonics: int, dimensions: int, seed: int, key: int) -> Floats:
    """One period at unit RMS, sampled so finely that straight lines between the samples are as good as the curve."""
    spectrum = np.random.default_rng([key, seed]).normal(size=(harmonics + 1, dimensions, 2)) @ [1, 1j]
    spectrum[0] = 0
    cycle = np.fft.irfft(spectrum, _OVERSAMPLING * harmonics, axis=0)
    return cycle / cycle.std(axis=0)


class Expression(Stimulus):
    """A formula of the time t in seconds, such as sin(2*pi*t). Commas separate dimensions."""

    kind = "expression"
    formula: str = param("sin(2*pi*t)", "Arithmetic on t, the time in seconds.", expression="t")

    @model_validator(mode="after")
    def _can_be_evaluated(self) -> Self:
        try:
            self.fixed_size()
        except InvalidValue as error:
            raise error.within("formula") from None
        return self

    def at(self, times: Floats, key: int) -> Floats:
        return expressions.evaluate(self.formula, t=times)

    def fixed_size(self) -> int:
        return _size_of(self.formula)

    def finest(self, dt: float) -> tuple[str, float]:
        return "formula", _step_for_wave(expressions.highest_frequency(self.formula, dt), dt)

    def fault_at(self, step: int, dt: float, key: int) -> str:
        fault = super().fault_at(step, dt, key)
        return fault and f"{fault}; change its formula, {self.formula}"


def _step_for_wave(frequency: float, dt: float) -> float:
    """With two steps a cycle a sine is 0 at every one. A few more would barely show it, so it then asks for ten."""
    return dt if frequency * dt < 0.5 - _EDGE else 0.1 / frequency


@functools.lru_cache(maxsize=256)
def _size_of(formula: str) -> int:
    return expressions.evaluate(formula, t=np.zeros((1, 1))).shape[1]
