"""Puts a step together from its parts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle, projection_bundles
from simgui.engine.checkpoint import Checkpoint
from simgui.engine.context import Context, Host
from simgui.engine.groups import group_blocks
from simgui.engine.lanes import Lanes, flattened
from simgui.engine.layout import Layout
from simgui.engine.lesions import lower_lesions
from simgui.engine.links import LinkContext
from simgui.engine.neurons import lower_block, lower_input_current
from simgui.engine.program import DIVERGED, Program
from simgui.engine.records import spans
from simgui.engine.spiking import Spiking
from simgui.engine.taps import AnyTap
from simgui.engine.threads import thread_count
from simgui.model.columns import Floats, Ids
from simgui.model.delay_buffer import DelayBuffer
from simgui.rules.kernel_tools import HALT, vector_loop
from simgui.rules.operators import operator
from simgui.rules.variables import DECLARED

_CHUNK_WORK = 200_000_000  # neurons and links times steps: Ctrl+C answers within a fraction of a second
_CHUNK_STEPS = 100_000


def _not_finite(i: Any, values: Floats) -> Any:
    return np.uint64(not abs(values[i]) < math.inf)


@operator(scratch="clock")
def guard(values: Floats, clock: Ids) -> None:
    if vector_loop(_not_finite, len(values), (values,)):
        clock[HALT] |= DIVERGED


def _graded_links_into(count: int, bundles: list[Bundle]) -> Floats:
    """For each row, as if each bundle's were spread evenly."""
    links = np.zeros(count)
    for bundle in bundles:
        if not bundle.spikes:
            links[bundle.targets] += len(bundle.weights) / (bundle.targets.stop - bundle.targets.start)
    return links


class Lowered:
    """A model as a program, with what is needed to feed it, drain it and take its steps back."""

    def __init__(self, engine: Host, layout: Layout, single_links: list[Bundle], taps: Sequence[AnyTap]) -> None:
        self._model = model = engine.model
        seed_uses, context = model.seed_uses, Context(engine, layout)
        groups = group_blocks(context)
        bundles = single_links + projection_bundles(model, layout)
        context.lanes = Lanes(model, layout, _graded_links_into(len(model.neurons), bundles), thread_count())
        for tap in taps:
            tap.announce(context)
        links = LinkContext(context, bundles)
        links.lower()
        # Other variables are checked after each chunk instead: once one is not finite, it stays so.
        graded = [span for span in spans(layout.spiking) if not layout.spiking[span.start]]
        context.close += [(guard, (context.activation[span], context.clock)) for span in graded]
        for environment in model.episode["environment"]:
            environment.lower(context)
        spiking = Spiking(context, links.spikes)
        for group in groups.values():
            group.role.lower(group)
        for block in layout.blocks:
            if block.start in groups:  # just before its neurons, while their input is in the cache
                context.stages[groups[block.start].stage].update += context.lanes.placed(
                    groups[block.start].prepare, block
                )
            lower_block(model.neurons["rule"][block.start], context, block, spiking)
        for group in groups.values():
            context.stages[group.stage].update += group.update
            context.stages[group.stage].learn += group.learn
        lower_input_current(context)
        last = lower_lesions(context)
        self.taps = [tap.bind(context, spiking, links.spikes) for tap in taps]

        calls = context.calls() + [call for tap in self.taps for call in tap.calls] + last
        self.program = Program(calls, context.clock, context.finish)
        self.changing = flattened(calls) + context.finish
        """The calls whose declarations say what a run changes."""
        self.checkpoint = Checkpoint(self.changing)
        self.biases = context.biases
        self.unused = context.unused_columns()
        self.fillers = [fill for fill, _ in context.fillers]
        busy = sum(len(bundle.weights) // (100 if bundle.spikes else 1) for bundle in bundles)
        others = sum(len(table) for table in model.tables.values() if table.live and table is not model.links)
        self.work = others + busy + 1
        """Roughly how many things a step visits."""
        limits = [*(tap.capacity for tap in self.taps), *(capacity for _, capacity in context.fillers)]
        self.chunk = max(1, min(_CHUNK_STEPS, _CHUNK_WORK // self.work, *limits))
        self.checked = (
            [
                table[column]
                for table in model.tables.values()
                for column in table.changing
                if column.startswith(DECLARED) or (table is model.neurons and layout.spiking.any())
            ]
            + [values for matrix in model.projections["links"] for values in matrix.state.values()]
            + context.checked
        )
        """The arrays that must be finite after each chunk."""
        self._histories = links.spikes, links.outputs
        self.delayed = len(links.spikes.counts) > 1 or len(links.outputs.ring) > 1
        self.seed, self._seeded = model.run.seed, context.seeded
        self.bound_to_seed = model.seed_uses - seed_uses > context.seed_uses
        self.by_chance = model.seed_uses > seed_uses or bool(self.fillers)
        """Whether the seed may bear on a run."""

    def follow_seed(self) -> bool:
        """Take on the model's seed in place. Returns False if the program must be lowered again for it instead."""
        if self.seed != self._model.run.seed and not self.bound_to_seed:
            self.seed = self._model.run.seed
            for values, work in self._seeded:
                values[:] = work()
        return self.seed == self._model.run.seed

    def finite(self) -> bool:
        return not self.checked or all(np.isfinite(array).all() for array in self.checked)

    def load_transit(self) -> None:
        for history in self._histories:
            history.load(self._model.transit, self._model.step)

    def transit(self) -> DelayBuffer:
        spikes, outputs = (history.content(self._model.step) for history in self._histories)
        return DelayBuffer(**spikes, **outputs)
