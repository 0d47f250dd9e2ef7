"""Lets each group's role add its own calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simgui.engine.bundles import Bundle
from simgui.engine.context import Context
from simgui.engine.layout import Layout
from simgui.engine.program import Call


class GroupBlock:
    """The `Block` that `simgui.rules.roles` describes."""

    def __init__(self, context: Context, group: int, rows: slice) -> None:
        model = context.model
        self._context, self.rows = context, rows
        self.bundles: list[Bundle] = []
        self.role = model.groups.value("role", group)
        self.stage = int(context.stage_of[rows.start])
        self.dt, self.clock, self.key = context.dt, context.clock, model.key(model.groups.value("name", group))
        self.activation, self.output, self.drive = context.activation[rows], context.output[rows], context.drive[rows]
        self.clamped = model.neurons["clamped"][rows]
        self.inlet = self.drive
        if (inlets := self.role.inlets(len(self.drive))) != len(self.drive):
            self.inlet = context.inlets[group] = np.zeros(inlets)
        self.sense = context.sense
        self.update: list[Call] = []
        self.learn: list[Call] = []
        context.sensed[rows] |= self.role.sets_members

    def state(self, name: str) -> Any:
        return self._context.state(name)[self.rows]

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        self._context.fillers.append((fill, capacity))

    def incoming(self) -> list[Any]:
        bundles = [bundle for bundle in self.bundles if not bundle.spikes and bundle.stage == self.stage]
        self._context.changing += [bundle.weights for bundle in bundles]
        return bundles

    def lower(self, bundles: list[Bundle]) -> None:
        self.bundles = bundles
        self.role.lower(self)
        stage = self._context.stages[self.stage]
        stage.update += self.update
        stage.learn += self.learn


def group_blocks(context: Context, layout: Layout) -> list[GroupBlock]:
    return [GroupBlock(context, group, rows) for group, rows in layout.groups.items()]
