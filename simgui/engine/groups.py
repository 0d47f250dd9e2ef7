"""Lets each group's role add its own calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simgui.engine.afferents import afferents
from simgui.engine.bundles import has_inlet
from simgui.engine.context import Context
from simgui.engine.decoding import decoding
from simgui.engine.delays import SpikeHistory
from simgui.engine.layout import Layout
from simgui.engine.program import Call


class GroupBlock:
    """The `Block` that `simgui.rules.roles` describes."""

    def __init__(self, context: Context, group: int, rows: slice) -> None:
        model = context.model
        self._context, self.rows = context, rows
        self.role = model.groups.value("role", group)
        self.stage = int(context.stage_of[rows.start])
        self.dt, self.clock, self.key = context.dt, context.clock, model.key(model.groups.value("name", group))
        self.activation, self.output, self.drive = context.activation[rows], context.output[rows], context.drive[rows]
        self.clamped = model.neurons["clamped"][rows]
        self.inlet = self.drive
        if has_inlet(model, group):
            self.inlet = context.inlets[group] = np.zeros(self.role.inlets(len(self.drive)))
        self.tuning = model.groups.value("tuning", group)
        self.sense, self.restart = context.sense, context.restart
        self.prepare: list[Call] = []
        self.update: list[Call] = []
        self.learn: list[Call] = []
        context.sensed[rows] |= self.role.sets_members
        context.driven[rows] |= self.role.tuned

    def state(self, name: str) -> Any:
        return self._context.state(name)[self.rows]

    def column(self, name: str) -> Any:
        return self._context.model.neurons[name][self.rows]

    def afferents(self) -> list[tuple[Any, ...]]:
        return afferents(self._context, self.rows)

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        self._context.fillers.append((fill, capacity))

    def decode(self, decoders: Any, into: Any) -> None:
        self._context.stages[self.stage].deliver += decoding(self._context, self._spikes, self.rows, decoders, into)

    def lower(self, spikes: SpikeHistory) -> None:
        self._spikes = spikes
        self.role.lower(self)
        stage = self._context.stages[self.stage]
        stage.filter += self.prepare
        stage.update += self.update
        stage.learn += self.learn


def group_blocks(context: Context, layout: Layout) -> list[GroupBlock]:
    return [GroupBlock(context, group, rows) for group, rows in layout.groups.items()]
