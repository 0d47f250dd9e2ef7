"""Puts a step together from its parts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle, projection_bundles
from simgui.engine.context import Context
from simgui.engine.decoding import lower_decoded
from simgui.engine.delays import OutputHistory, SpikeHistory
from simgui.engine.events import lower_events
from simgui.engine.graded import lower_graded
from simgui.engine.groups import group_blocks
from simgui.engine.inflows import Inflows
from simgui.engine.layout import Layout
from simgui.engine.lesions import lower_lesions
from simgui.engine.neurons import lower_rate_block
from simgui.engine.program import DIVERGED, Program
from simgui.engine.records import spans
from simgui.engine.spiking import Spiking
from simgui.engine.taps import AnyTap, SpikeTap
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.model.table import STATE
from simgui.model.transit import Transit
from simgui.rules.kernel_tools import HALT

_CHUNK_WORK = 200_000_000  # neurons and links times steps: Ctrl+C answers within a fraction of a second
_CHUNK_STEPS = 100_000


def guard(values: Floats, clock: Ids) -> None:
    finite = True
    for i in range(len(values)):
        finite &= abs(values[i]) < math.inf
    if not finite:
        clock[HALT] |= DIVERGED


class Lowered:
    """A model as a program, with what is needed to feed it, drain it and take its steps back."""

    def __init__(self, model: Model, layout: Layout, links: list[Bundle], world: Any, taps: Sequence[AnyTap]) -> None:
        """`world(context)` adds the calls that sense and act."""
        self._model = model
        context = Context(model, np.zeros(2, np.int64), layout.stage_of, layout.spiking)
        groups = group_blocks(context, layout)
        bundles = links + projection_bundles(model, layout)
        self._histories = spikes, outputs = SpikeHistory(context, bundles), OutputHistory(context, bundles)
        inflows = Inflows(context)
        read = any(group.role.loose for group in groups.values()) or any(
            not isinstance(tap, SpikeTap) and tap.table in ("links", "projections") for tap in taps
        )
        context.may_learn_late = model.preferences.learning and not read
        lower_graded(context, bundles, outputs, inflows)
        lower_decoded(context, layout, bundles, spikes, inflows)
        inflows.close()
        lower_events(context, bundles, spikes)
        # A spiking neuron's voltage is checked after each chunk instead: once it is not finite, it stays so.
        graded = [span for span in spans(layout.spiking) if not layout.spiking[span.start]]
        context.close += [(guard, (context.activation[span], context.clock)) for span in graded]
        world(context)
        for tap in taps:
            if isinstance(tap, SpikeTap) or (tap.table == "neurons" and STATE + "value" in tap.columns):
                wanted = context.listed if isinstance(tap, SpikeTap) else context.decoded
                wanted[model.neurons.rows(tap.ids[model.neurons.has(tap.ids)])] = True
        spiking = Spiking(context, spikes)
        for group in groups.values():
            group.lower()
        for block in layout.blocks:
            if block.start in groups:  # just before its neurons, while their input is in the cache
                context.stages[groups[block.start].stage].update += groups[block.start].prepare
            spiking.lower(block) if layout.spiking[block.start] else lower_rate_block(context, block)
        for group in groups.values():
            context.stages[group.stage].update += group.update
            context.stages[group.stage].learn += group.learn

        last = lower_lesions(context)
        self.taps = [tap.bind(context, spiking, spikes) for tap in taps]
        self.program = Program(
            context.calls() + [call for tap in self.taps for call in tap.calls] + last, context.clock, context.finish
        )
        self.spent = context.spent()
        self.fillers = [fill for fill, _ in context.fillers]
        busy = sum(len(bundle.weights) // (100 if bundle.spikes else 1) for bundle in bundles)
        self.work = len(model.neurons) + busy + len(model.objects) + 1
        limits = [*(tap.capacity for tap in self.taps), *(capacity for _, capacity in context.fillers)]
        self.chunk = max(1, min(_CHUNK_STEPS, _CHUNK_WORK // self.work, *limits))
        self.neuron_state = [model.neurons[column] for column in model.neurons.changing]
        others = [table[column] for table in (model.creatures, model.objects) for column in table.changing]
        self.state = self.neuron_state + others + context.changing
        """Every array of the model that a run changes."""
        self.saved = [np.empty_like(array) for array in self.state]
        """Room for them as they stood before a chunk."""
        self.transient = context.drive, context.scratch
        """These hold 0 between steps, unless one has diverged."""
        self.sticky = self.neuron_state if layout.spiking.any() else []
        self.delayed = len(spikes.counts) > 1 or len(outputs.ring) > 1

    def load_transit(self) -> None:
        for history in self._histories:
            history.load(self._model.transit, self._model.step)

    def transit(self) -> Transit:
        spikes, outputs = (history.content(self._model.step) for history in self._histories)
        return Transit(**spikes, **outputs)
