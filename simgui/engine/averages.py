"""What a learning rule sees of its links' targets, which may depend on how active they have been of late."""

import functools
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.records import Records, parameters
from simgui.model.columns import Column, Floats
from simgui.rules.kernel_tools import flushed
from simgui.rules.operators import Kernel, operator


@operator(writes="average")
def average_squares(activation: Floats, wanted: Column, share: float, average: Floats) -> None:
    for i in range(len(activation)):
        if wanted[i]:
            average[i] = flushed(average[i] + share * (activation[i] * activation[i] - average[i]))


@functools.cache
def _post_kernel(sees: Any) -> Kernel:
    @operator(scratch="seen")
    def see(activation: Floats, average: Floats, rules: Records, seen: Floats) -> None:
        for i in range(len(activation)):
            seen[i] = sees(activation[i], average[i], rules[0])

    return see


def seen_targets(context: Context, bundle: Bundle) -> Floats:
    """The `post` of the bundle's rule, for each of its targets. Call it before adding the learning itself."""
    rule, activation = bundle.rules[0], context.activation[bundle.targets]
    if not rule.averages:
        return activation
    average = context.state("learned_average", rule.window) if rule.window else np.zeros(len(context.activation))
    if rule.window and context.model.preferences.learning:
        _wanted(context, 1 / rule.window, average)[bundle.target_rows] = True
    seen = np.zeros(len(activation))
    arguments = (activation, average[bundle.targets], parameters(type(rule), [rule], dt=context.dt), seen)
    context.stages[bundle.stage].learn.append((_post_kernel(rule.sees), arguments))
    return seen


def _wanted(context: Context, share: float, average: Floats) -> Column:
    """Bundles share an average, which must move only once a step."""
    for kernel, arguments in context.close:
        if kernel is average_squares and np.shares_memory(arguments[-1], average):
            return arguments[1]
    wanted = np.zeros(len(average), bool)
    context.close.append((average_squares, (context.activation, wanted, share, average)))
    return wanted
