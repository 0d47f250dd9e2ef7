"""Carries a run over to another time step. The time stays, so all that is counted in steps is counted again."""

from dataclasses import dataclass, field, replace

import numpy as np

from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.delay_buffer import DelayBuffer
from simgui.model.edits import Assign, Batch, Edit, Update
from simgui.model.limits import MAX_IN_TRANSIT, longest_delay
from simgui.rules.variables import STATE

step_numbers = ["resting", "fired"]
"""The engine's variables of neurons that hold the number of a step. Features add their own."""
sums_over_steps: list[str] = []
"""Those to which each step adds."""
_MOST_STEPS = 10**15


@dataclass(eq=False)
class Retime:
    """The edit that goes with a change of the time step from `old` to `new`, in seconds."""

    old: float
    new: float
    step: int = -1
    exact: Edit | None = None
    """What to apply instead while the clock stands at `step`, so that rounding loses nothing on undo."""
    left_at: int = field(default=0, init=False)
    """The step at which it was applied, in old steps. The timeline gives up what lay beyond."""

    def apply(self, model: Model) -> Edit:
        edit = self.exact if self.exact and model.step == self.step else _recounted(model, self.old, self.new)
        self.left_at = model.step
        inverse = edit.apply(model)
        return Retime(self.new, self.old, model.step, inverse)

    @property
    def nbytes(self) -> int:
        return self.exact.nbytes if self.exact else 0


def _recounted(model: Model, old: float, new: float) -> Edit:
    factor = old / new
    step, neurons = max(round(model.step * factor), min(model.step, 1)), model.neurons
    if step > _MOST_STEPS:
        raise InvalidValue("dt", "is too short to carry this run on; reset it first")
    present = neurons.state_columns
    columns = {STATE + name: neurons[STATE + name] * factor for name in sums_over_steps if STATE + name in present}
    for column in {STATE + name for name in step_numbers}.intersection(present):
        recounted = step + np.rint((neurons[column] - model.step) * factor)
        columns[column] = np.where(neurons[column] > 0, recounted.clip(0), 0.0)
    transit = _resampled(model.transit, factor, longest_delay(model) / new)
    return Batch([Assign("step", step), Assign("transit", transit), Update("neurons", neurons["id"].copy(), columns)])


def _resampled(transit: DelayBuffer, factor: float, longest: float) -> DelayBuffer:
    """What is on its way along delayed links arrives when it would have.

    `factor` new steps make an old one. Outputs older than the `longest` delay, in new steps, have arrived already.
    """
    held, width = transit.outputs.shape
    count = min(held * factor, longest, MAX_IN_TRANSIT // max(width, 1))  # a delay past that limit is refused
    rows = (np.arange(int(np.ceil(count))) / factor + 1e-9).astype(np.int64).clip(0, held - 1)
    ages = np.rint((transit.spike_ages - 1) * factor).astype(np.int64) + 1
    return replace(transit, spike_ages=ages, outputs=transit.outputs[rows])
