"""Lets each group's role add its own calls."""

from collections.abc import Callable
from typing import Any

from simgui.engine.afferents import afferents
from simgui.engine.bundles import has_inlet
from simgui.engine.context import Context
from simgui.model.columns import Column, Floats
from simgui.rules.kernel_tools import aligned
from simgui.rules.operators import Call
from simgui.rules.variables import Variable


class GroupBlock:
    """The `Block` that `simgui.rules.roles` describes. Its role lowers it once the links have been lowered."""

    def __init__(self, context: Context, group: int, rows: slice) -> None:
        self._context, self._group, self.rows = context, group, rows
        self.role, self.name = self.field("role"), self.field("name")
        self.stage = int(context.stage_of[rows.start])
        self.dt, self.clock = context.dt, context.clock
        self.period, self.learning = context.model.period, context.model.preferences.learning
        self.activation, self.output, self.drive = context.activation[rows], context.output[rows], context.drive[rows]
        self.clamped, self.spikes = context.held[rows], context.flags[rows]
        self.inlet = self.drive
        if has_inlet(context.model, group):
            self.inlet = context.inlets[group] = aligned(self.role.size_in(len(self.drive)))
        self.sense, self.restart = context.sense, context.restart
        self.prepare: list[Call] = []
        self.update: list[Call] = []
        self.learn: list[Call] = []
        context.sensed[rows] |= self.role.sets_members

    @property
    def key(self) -> int:
        return self._context.model.key(self.name)

    def variable(self, variable: Variable) -> Floats:
        return self._context.column(variable.column)[self.rows][: variable.size]

    def state(self, name: str) -> Floats:
        return self._context.state(name)[self.rows]

    def column(self, name: str) -> Column:
        return self._context.model.neurons[name][self.rows]

    def field(self, name: str) -> Any:
        return self._context.model.groups.value(name, self._group)

    def afferents(self) -> list[tuple[Any, ...]]:
        return afferents(self._context, self.rows)

    def before(self, fill: Callable[[int, int], None], capacity: int) -> None:
        self._context.fillers.append((fill, capacity))

    def take_drive(self) -> Floats:
        context, rows = self._context, self.rows
        if context.spiking[rows.start] and not context.driven[rows].any():
            self.drive = context.own_drives[rows.start] = context.scratch[context.lanes.parts(rows)[0][1]][
                : len(self.drive)
            ]
        context.driven[rows] = True
        return self.drive

    def derive(self, variable: Variable, call: Call) -> None:
        context = self._context
        observed = context.observed[variable.column][self.rows].any()
        (context.stages[self.stage].deliver if observed else context.finish).extend(
            context.lanes.placed([call], self.rows)
        )


def group_blocks(context: Context) -> dict[int, GroupBlock]:
    """By their first row."""
    return {rows.start: GroupBlock(context, group, rows) for group, rows in context.layout.groups.items()}
