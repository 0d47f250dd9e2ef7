"""What neurons do in the long run over a range of one parameter. A copy for each value runs in the engine."""

import functools
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from simgui.dynamics.cells import DRIVES, INPUT, usual_size
from simgui.dynamics.equilibria import FixedPoint, points_along
from simgui.dynamics.flows import Flow
from simgui.dynamics.planes import Range, rounded
from simgui.editing.groups import Group
from simgui.errors import Diverged, InvalidValue
from simgui.model.columns import Floats, objects
from simgui.simulation.simulation import Simulation

MAX_SAMPLES = 30_000_000
"""Steps times values."""
MAX_ENTRIES = 50_000
"""Values times the size of a Jacobian."""
_LASTING, _NOTICEABLE = 0.9, 1e-3


class Branches(NamedTuple):
    values: Floats
    points: list[list[FixedPoint]]
    """For each value."""
    extremes: Floats
    """The lowest and the highest that a lasting oscillation reaches, as two rows. NaN where there is none."""
    diverged: bool


def usual_range(flow: Flow, parameter: str) -> Range:
    """For a drive, from 0 to well past the first change in the fixed points. For others, around the present value."""
    value, unit = flow.parameters[parameter]
    if value and not (parameter.rpartition(".")[2] in DRIVES or unit == "A"):
        span = rounded(*sorted((value / 2, value * 2)))
    else:
        span = _past_first_change(flow.with_value(parameter, 0.0), parameter)
    return _allowed(flow, parameter, span)


def _allowed(flow: Flow, parameter: str, span: Range) -> Range:
    """Without the ends that the rule refuses."""

    def first(values: Floats) -> float:
        for value in values.tolist():
            with suppress(InvalidValue):
                flow.with_value(parameter, value)
                return value
        return values[0]

    return first(values := np.linspace(*span, 41)), first(values[::-1])


@functools.lru_cache(64)
def _past_first_change(flow: Flow, parameter: str) -> Range:
    unit = flow.parameters[parameter][1]
    tried = np.append(0, usual_size(unit) * 1.5 ** np.arange(-12.0, 14))
    found = points_along(flow, {parameter: tried}, starts=16)
    kinds = [[point.stable for point in points] for points in found]
    change = next((at for at, kind in zip(tried, kinds, strict=True) if kind != kinds[0]), usual_size(unit) / 4)
    return rounded(0.0, 3.5 * float(change))


@functools.lru_cache(32)
def branches(flow: Flow, parameter: str, span: Range, count: int, variable: str, seconds: float) -> Branches:
    if count > (most := MAX_ENTRIES // len(flow.variables) ** 2):
        raise InvalidValue("points", f"should be at most {most:,} for {len(flow.variables)} variables")
    values = np.linspace(*span, count)
    sim, groups = _copies(flow, parameter, values, seconds)
    points, extremes = points_along(flow, {parameter: values}), np.full((2, count), np.nan)
    row, third = list(flow.variables).index(variable), max(sim.steps_in(seconds) // 3, 2)
    # A start that happens to be an unstable fixed point must not pass for rest.
    nudged = flow.start[0] + flow.sizes[0] * _NOTICEABLE
    groups[0].neurons.write_variable(next(iter(flow.variables.values())), np.full(count, nudged))
    try:
        sim.timeline.run_unrecorded(third)
        trace = sim.record(groups[flow.owners[variable]].neurons, flow.variables[variable].name)
        sim.timeline.run(2 * third)
    except Diverged:
        return Branches(values, points, extremes, True)
    earlier, later = np.split(trace.values, 2)
    swing, moves = np.ptp(later, axis=0), np.diff(later, axis=0)
    turns = (moves > 0).any(axis=0) & (moves < 0).any(axis=0)
    lasting = turns & (swing > _LASTING * np.ptp(earlier, axis=0)) & (swing > _NOTICEABLE * flow.sizes[row])
    return Branches(values, points, np.where(lasting, [later.min(axis=0), later.max(axis=0)], np.nan), False)


@functools.lru_cache(64)
def firing_rates(flow: Flow, parameter: str, span: Range, count: int, seconds: float) -> tuple[Floats, Floats]:
    """Each value, and the rate in hertz that it keeps up once the first third of the time is over."""
    values = np.linspace(*span, count)
    sim, (cells,) = _copies(flow, parameter, values, seconds)
    third = max(sim.steps_in(seconds) // 3, 1)
    sim.timeline.run_unrecorded(third)
    spikes = sim.record(cells, "spikes")
    sim.timeline.run(2 * third)
    first, last = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(first, spikes.neurons, spikes.times)
    np.maximum.at(last, spikes.neurons, spikes.times)
    # The mean interval is exact for regular firing, where a count is off by up to one. It would overrate a lone burst.
    window, counts = 2 * third * sim.dt, spikes.counts
    by_interval = (counts - 1) / np.where(counts > 1, last - first, np.inf)
    return values, np.where(counts > 1, np.minimum(by_interval, (counts + 1) / window), counts / window)


def _copies(flow: Flow, parameter: str, values: Floats, seconds: float) -> tuple[Simulation, list[Group]]:
    """A population for each of its cells, with a member for each value."""
    sim, flows = Simulation(dt=flow.cells[0].dt), [flow.with_value(parameter, value) for value in values.tolist()]
    if sim.steps_in(seconds) * len(values) > MAX_SAMPLES:
        limit = MAX_SAMPLES // len(values) * sim.dt
        raise InvalidValue("seconds", f"should be at most {limit:g} for {len(values):,} values at this time step")
    groups = [sim.add_population(None, len(values), cell.rule) for cell in flow.cells]
    for at, group in enumerate(groups):
        cells = [each.cells[at] for each in flows]
        group.neurons.set(rule=objects([cell.rule for cell in cells]))
        own = {name: np.array([dict(cell.own)[name] for cell in cells]) for name, _ in cells[0].own}
        if (inputs := own.pop(INPUT)).any():
            sim.connect(sim.add_stimulus(None, inputs), group, 1.0, pattern="one-to-one", synapse=0.0)
        for name, numbers in own.items():
            group.state[name] = numbers
    weights = np.array([each.weights for each in flows])
    for i, j in np.argwhere(weights.any(axis=0)).tolist():
        sim.connect(groups[i], groups[j], np.diag(weights[:, i, j]), synapse=0.0, self_links=True)
    return sim, groups
