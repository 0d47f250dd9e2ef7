"""Where a bundle's signal goes: straight into its targets' input, or through a synapse that lets it in gradually."""

import math

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.model.columns import Floats
from simgui.rules.kernel_tools import flushed
from simgui.rules.operators import operator


@operator(writes="filtered", adds="drive")
def release(filtered: Floats, kept: float, drive: Floats) -> None:
    for i in range(len(drive)):
        drive[i] += filtered[i]
        filtered[i] = flushed(filtered[i] * kept)


class Inflows:
    """Bundles with one time constant and target share their filter."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._neurons: dict[tuple[int, float], list[slice]] = {}
        self._inlets: set[tuple[int, float]] = set()

    def of(self, bundle: Bundle) -> tuple[Floats, float]:
        """The array to add to, and the gain. Decoded spikes always wait in a filter, since it outlasts the step."""
        context, targets, synapse = self._context, bundle.targets, bundle.synapse
        if bundle.port:
            return bundle.port_values(context), 1.0
        inlet, stage = context.inlets.get(bundle.group), int(context.stage_of[targets.start])
        if inlet is None:
            context.driven[bundle.target_rows] = True
        if not (synapse or bundle.spikes):
            return context.drive[targets] if inlet is None else inlet, 1.0
        if inlet is None:
            self._neurons.setdefault((stage, synapse), []).append(targets)
            return context.state("filter", synapse)[targets], 1 - self._kept(synapse)
        filtered = context.state("inflow", synapse)[targets][: len(inlet)]
        if (bundle.group, synapse) not in self._inlets:
            self._inlets.add((bundle.group, synapse))
            # Before anything is added, so that graded input takes a step as spikes do, and as it does in Nengo.
            call = release, (filtered, self._kept(synapse), inlet)
            context.stages[stage].propagate[:0] = context.lanes.placed([call], targets)
        return filtered, 1 - self._kept(synapse)

    def close(self) -> None:
        context = self._context
        for (stage, synapse), stretches in self._neurons.items():
            rows = slice(min(each.start for each in stretches), max(each.stop for each in stretches))
            arguments = (context.state("filter", synapse)[rows], self._kept(synapse), context.drive[rows])
            context.stages[stage].filter.append((release, arguments))

    def _kept(self, synapse: float) -> float:
        return math.exp(-self._context.dt / synapse) if synapse else 0.0
