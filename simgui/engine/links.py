"""Lowers all links. How a bundle transmits follows from the type of its `model`, so a feature can register its own."""

import functools
from collections.abc import Callable
from dataclasses import replace

from simgui.engine import events, graded, poisson, spike_timing
from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.delays import OutputHistory, SpikeHistory
from simgui.engine.inflows import Inflows
from simgui.rules import PoissonInput, SynapseModel

learners: list[Callable[[Context, list[Bundle]], list[Bundle]]] = []
"""Each lowers a feature's own learning rules, and returns the bundles as spike timing should see them."""


class LinkContext:
    """What the bundles share: the recent spikes and outputs, and the synaptic filters of graded signals."""

    def __init__(self, context: Context, bundles: list[Bundle]) -> None:
        self.context, self.bundles = context, bundles
        self.spikes, self.outputs = SpikeHistory(context, bundles), OutputHistory(context, bundles)
        self.inflows = Inflows(context)

    def lower(self) -> None:
        for bundle in self.bundles:
            transmit(bundle.model, bundle, self)
        self.inflows.close()
        bundles = self.bundles
        for lower_learning in learners:
            bundles = lower_learning(self.context, bundles)
        spike_timing.lower(self.context, bundles, self.spikes)


@functools.singledispatch
def transmit(model: object, bundle: Bundle, links: LinkContext) -> None:
    """Add the calls by which a bundle carries its signal and, unless it is from spike timing, learns."""
    if bundle.spikes:
        events.lower_delivery(links.context, bundle, links.spikes)
    graded.lower(links.context, bundle, links.outputs, links.inflows)


@transmit.register
def _through_synapse_model(model: SynapseModel, bundle: Bundle, links: LinkContext) -> None:
    events.lower_synapse_model(links.context, bundle, model, links.spikes)
    graded.lower(links.context, bundle, links.outputs, links.inflows)


@transmit.register
def _as_poisson_input(model: PoissonInput, bundle: Bundle, links: LinkContext) -> None:
    poisson.lower(links.context, bundle, model, links.outputs, links.bundles)
    graded.lower(links.context, replace(bundle, spikes=True), links.outputs, links.inflows)  # only its learning
