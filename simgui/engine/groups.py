"""Lets each group's role add its own calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simgui.engine.afferents import afferents
from simgui.engine.bundles import has_inlet
from simgui.engine.context import Context
from simgui.engine.decoding import decoding
from simgui.engine.layout import Layout
from simgui.engine.program import Call


class GroupBlock:
    """The `Block` that `simgui.rules.roles` describes."""

    def __init__(self, context: Context, group: int, rows: slice) -> None:
        model = context.model
        self._context, self.rows = context, rows
        self.role = model.groups.value("role", group)
        self.stage = int(context.stage_of[rows.start])
        self.name = model.groups.value("name", group)
        self.dt, self.clock, self.key = context.dt, context.clock, model.key(self.name)
        self.activation, self.output, self.drive = context.activation[rows], context.output[rows], context.drive[rows]
        self.clamped = context.held[rows]
        self.inlet = self.drive
        if has_inlet(model, group):
            self.inlet = context.inlets[group] = np.zeros(self.role.inlets(len(self.drive)))
        self.tuning = model.groups.value("tuning", group)
        self.sense, self.restart = context.sense, context.restart
        self.prepare: list[Call] = []
        self.update: list[Call] = []
        self.learn: list[Call] = []
        context.sensed[rows] |= self.role.sets_members

    def state(self, name: str) -> Any:
        return self._context.state(name)[self.rows]

    def column(self, name: str) -> Any:
        return self._context.model.neurons[name][self.rows]

    def afferents(self) -> list[tuple[Any, ...]]:
        return afferents(self._context, self.rows)

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        self._context.fillers.append((fill, capacity))

    def decode(self, decoders: Any, into: Any) -> None:
        context = self._context
        calls = context.stages[self.stage].deliver if context.decoded[self.rows].any() else context.finish
        calls.append(decoding(context, self.rows, decoders, 0.0, 1.0, into))

    def lower(self) -> None:
        """Call it once the links have been lowered."""
        context, rows = self._context, self.rows
        if self.role.tuned:
            if context.spiking[rows.start] and not context.driven[rows].any():
                self.drive = context.own_drives[rows.start] = context.scratch[: len(self.drive)]
            context.driven[rows] = True
        self.role.lower(self)


def group_blocks(context: Context, layout: Layout) -> dict[int, GroupBlock]:
    """By their first row."""
    return {rows.start: GroupBlock(context, group, rows) for group, rows in layout.groups.items()}
