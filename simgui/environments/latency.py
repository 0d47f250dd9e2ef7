"""Values on their way from a sensor or to a motor. They wait in state columns of their neurons."""

from simgui.engine.context import Context
from simgui.engine.records import Records
from simgui.model.columns import Floats, Ids
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import Call, operator


@operator(scratch="values")
def arrive(lines: Records, source: Floats, clock: Ids, values: Floats) -> None:
    for i in range(len(lines)):
        line = lines[i]
        values[line.place] = line.initial if clock[STEP] < line.latency else source[line.row]


@operator(writes="waiting", scratch="values")
def pass_on(lines: Records, waiting: Floats, forwarded: float, values: Floats) -> None:
    for i in range(len(lines)):
        line = lines[i]
        waiting[line.row], values[line.place] = values[line.place], waiting[line.row] * forwarded


def arriving(context: Context, name: str, lines: Records, values: Floats) -> Call:
    """Puts what arrives in this step into `values`. It must run before `sending`."""
    return arrive, (lines, context.state(name, 0), context.clock, values)


def sending(context: Context, name: str, lines: Records, values: Floats) -> list[Call]:
    """Sends `values` off, and leaves zeros. Column k holds what arrives in k steps from the next."""
    waits = reversed(range(lines.latency.max(initial=0)))
    return [(pass_on, (lines[lines.latency > k], context.state(name, k), float(k > 0), values)) for k in waits]
