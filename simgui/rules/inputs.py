"""Spikes from outside the network: Poisson input, and spikes at given times."""

import functools
import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from simgui.errors import InvalidValue
from simgui.rules.arrays import Floats, Ids
from simgui.rules.base import NeuronRule
from simgui.rules.distributions import MAX_VALUES, Rows
from simgui.rules.encoders import BernoulliEncoder
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator
from simgui.rules.roles import Block
from simgui.rules.spiking import duration
from simgui.rules.stimuli import Stimulus
from simgui.rules.synapses import SynapseModel
from simgui.rules.time_step import shorter_step
from simgui.spec import param


class PoissonInput(SynapseModel, title="Poisson input"):
    """Takes its source's value as a rate in hertz. Each link gets random spikes of its own, any number in a step."""

    kind = "poisson-input"
    sources: int = param(1, "How many independent sources, each at that rate, a link stands for.", ge=1, le=10**9)

    def require_ends(self, sources: Sequence[NeuronRule], targets: Sequence[NeuronRule], port: str) -> None:
        if any(rule.spikes for rule in sources):
            raise InvalidValue("synapse_model", "takes its rate from a stimulus or a graded neuron, not a spiking one")
        if not (port or all(rule.spikes for rule in targets)):
            raise InvalidValue("synapse_model", "needs spiking targets or a port")


@operator(adds="drive")
def play_spikes(times: Floats, neurons: Ids, period: float, dt: float, clock: Ids, drive: Floats) -> None:
    """Drive the neurons of the rising `times` that lie nearest to this step's end."""
    step = clock[STEP]
    early, late = (step + 0.5) * dt if step else 0.0, (step + 1.5) * dt
    first = max(math.floor(early / period) - 1, 0) if period else 0
    for cycle in range(first, first + 4 if period else 1):
        low, high = 0, len(times)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if times[middle] + cycle * period < early else (low, middle)
        while low < len(times) and times[low] + cycle * period < late:
            drive[neurons[low]] += 1.0
            low += 1


class SpikeTimes(Stimulus, title="Spike times"):
    """Neurons that fire at given times."""

    kind, noun = "spike-times", "spike source"
    sets_members = False
    times: Rows = param(
        ((0.01, 0), (0.03, 0), (0.05, 0)),
        "A row for each spike: its time in seconds and then, if there are several, its neuron from 0.",
        max_length=MAX_VALUES,
        title="Time (s) and neuron",
    )
    period: float = duration(0.0, "The spikes repeat after this time; 0 plays them once.", ge=0)

    @classmethod
    def of(cls, trains: Sequence[Sequence[float]], period: float = 0.0) -> Self:
        """From a list of times in seconds for each neuron."""
        return cls(times=tuple((time, neuron) for neuron, own in enumerate(trains) for time in own), period=period)

    @model_validator(mode="after")
    def _are_spikes(self) -> Self:
        if not all(1 <= len(row) <= 2 for row in self.times):
            raise InvalidValue("times", "should have a row for each spike, with its time and perhaps its neuron")
        times, neurons = np.array([(*row, 0)[:2] for row in self.times]).reshape(-1, 2).T
        if (times < 0).any():
            raise InvalidValue("times", f"should not be negative, but one is {times.min():g} s")
        if len(wrong := neurons[(neurons % 1 != 0) | (neurons < 0) | (neurons >= MAX_VALUES)]):
            raise InvalidValue(
                "times", f"has {wrong[0]:g} for a neuron; use whole numbers from 0 to {MAX_VALUES - 1:,}"
            )
        if self.period and self.period < times.max(initial=1e-9):
            raise InvalidValue("period", f"should be 0, or reach the last spike at {times.max(initial=1e-9):g} s")
        return self

    @functools.cached_property
    def _spikes(self) -> tuple[tuple[float, ...], tuple[int, ...]]:
        """Times in rising order, and their neurons."""
        rows = sorted((*row, 0)[:2] for row in self.times)
        return tuple(row[0] for row in rows), tuple(int(row[1]) for row in rows)

    def fixed_size(self) -> int:
        return max(self._spikes[1], default=0) + 1

    def member_rule(self) -> NeuronRule:
        return BernoulliEncoder(reference_rate=100)

    def at(self, times: Floats, key: int) -> Floats:
        return np.zeros((len(times), self.fixed_size()))

    def activation_at(self, step: int, dt: float, key: int) -> None:
        return None

    def cautions(self, dt: float) -> dict[str, str]:
        times, neurons = map(np.array, self._spikes)
        if self.period:
            times, neurons = np.append(times, times + self.period), np.tile(neurons, 2)
        order = np.lexsort((times, neurons))
        times, steps = times[order], np.floor(times[order] / dt + 0.5).clip(1)
        if not (merged := (np.diff(steps) == 0) & (np.diff(neurons[order]) == 0)).any():
            return {}
        gap = np.diff(times)[merged].min()
        remedy = f" {shorter_step(gap / 2)}." if gap > 1e-9 else ""
        return {
            "times": f"Spikes of one neuron fall into one step near {times[1:][merged][0]:g} s, and count once.{remedy}"
        }

    def lower(self, block: Block) -> None:
        spikes = np.array(self._spikes[0], float), np.array(self._spikes[1], np.int64)
        block.prepare.append((play_spikes, (*spikes, self.period, block.dt, block.clock, block.take_drive())))
