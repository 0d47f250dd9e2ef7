"""Values on their way from a sensor or to a motor. They wait in state columns of their neurons."""

import numpy as np

from simgui.engine.bodies import Harness
from simgui.engine.context import Context
from simgui.engine.program import Call
from simgui.engine.records import Records, records
from simgui.model.columns import Floats, Ids
from simgui.rules.kernel_tools import STEP


def arrive(lines: Records, source: Floats, clock: Ids, values: Floats) -> None:
    for i in range(len(lines)):
        line = lines[i]
        values[line.place] = line.initial if clock[STEP] < line.latency else source[line.row]


def pass_on(lines: Records, waiting: Floats, onwards: float, values: Floats) -> None:
    for i in range(len(lines)):
        line = lines[i]
        waiting[line.row], values[line.place] = values[line.place], waiting[line.row] * onwards


def lines_of(harness: Harness) -> Records:
    latency, initial = harness.setting("latency", np.int64), harness.setting("initial", float)
    return records(row=harness.rows, place=np.arange(len(latency)), latency=latency, initial=initial)


def arriving(context: Context, name: str, lines: Records, values: Floats) -> Call:
    """Puts what arrives in this step into `values`. It must run before `sending`."""
    return arrive, (lines, context.state(name, 0), context.clock, values)


def sending(context: Context, name: str, lines: Records, values: Floats) -> list[Call]:
    """Sends `values` off, and leaves zeros. Column k holds what arrives in k steps from the next."""
    waits = reversed(range(lines.latency.max(initial=0)))
    return [(pass_on, (lines[lines.latency > k], context.state(name, k), float(k > 0), values)) for k in waits]
