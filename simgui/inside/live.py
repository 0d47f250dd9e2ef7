"""Lets plots show a training run before its weights are handed back."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from simgui.simulation import Simulation
    from simgui.training import Trainer

trainers: WeakKeyDictionary[Simulation, Trainer] = WeakKeyDictionary()


def follow(sim: Simulation, trainer: Trainer | None) -> None:
    """Plots of decision regions show what `trainer` has learned so far, until it is replaced by None."""
    if trainer is None:
        trainers.pop(sim, None)
    else:
        trainers[sim] = trainer
