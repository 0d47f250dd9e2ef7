"""Fixed points, by Newton's method from many starts at once, and their stability from the Jacobian."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simgui.dynamics.flows import Flow, chosen, flow_of, has_flow
from simgui.editing.handles import Rows
from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats, Ids

MAX_POINTS = 64
Field = Callable[[Floats, Ids], Floats]
"""The rates at some points, given the start from which each came."""
_DELTA, _CONVERGED, _SAME, _NEUTRAL = 1e-5, 1e-8, 1e-4, 1e-7
_ITERATIONS = 40
_SPREADS = (0.3, 1.0, 2.0, 10.0)


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """A state that does not change.

    Attributes
    ----------
    state
        By variable, its value in that variable's unit.
    eigenvalues
        Those of the Jacobian, per second, with the least stable first. For a rule that goes in steps, a step multiplies
        a small deviation by 1 + dt * eigenvalue.
    stable
        Whether every small deviation dies away.
    kind
        "stable node", "stable focus", "unstable node", "unstable focus", "saddle", or "neutral" if the Jacobian cannot
        tell.
    """

    state: dict[str, float]
    eigenvalues: NDArray[np.complex128]
    stable: bool
    kind: str


def fixed_points(*neurons: Rows | Sequence[Rows]) -> list[FixedPoint]:
    """Those of one neuron, or of two graded neurons and their links, in order of the first variable.

    Noise is left out, and all else that is linked to them holds its present output. The search starts from many states
    around the usual ones, so it can miss a point that lies very far out.
    """
    handles = [each for given in neurons for each in (given if isinstance(given, Sequence) else [given])]
    if not handles or not all(getattr(each, "table_name", "") in ("neurons", "groups") for each in handles):
        raise InvalidValue("", "give one neuron, or two graded neurons, as in fixed_points(cells[0])")
    if len(taken := chosen(handles)) != sum(len(Neurons.of(each.sim, each)) for each in handles):
        raise InvalidValue("", "give one neuron, or two graded neurons, as in fixed_points(cells[0])")
    if not all(map(has_flow, taken)):
        raise InvalidValue("", "this has no flow of its own: it is an encoder, is random, or is driven by its group")
    return points_of(flow_of(taken))


def points_of(flow: Flow, held: dict[str, float] | None = None) -> list[FixedPoint]:
    """With some variables `held`, those of the others."""
    return points_along(flow, {}, held, starts=96)[0]


def points_along(
    flow: Flow, varied: dict[str, Floats], held: dict[str, float] | None = None, starts: int = 32
) -> list[list[FixedPoint]]:
    """The fixed points for each value of a parameter."""
    count = max(map(len, varied.values()), default=1)
    names, sizes = list(flow.variables), flow.sizes
    free = np.array([name not in (held or {}) for name in names])
    case = np.repeat(np.arange(count), starts)

    def field(points: Floats, origins: Ids) -> Floats:
        return flow.rates(points, {name: values[case[origins]] for name, values in varied.items()})

    seeds = _seeds(flow, starts)
    seeds[~free] = np.array([(held or {})[name] for name in names if name in (held or {})])[:, None]
    seeds = np.tile(seeds, count)
    # Once the others have settled, the search is nearly one along the first variable, which is far more sure.
    settled = solved(field, seeds, free & (np.arange(len(free)) != free.argmax()), sizes, iterations=4)[0]
    seeds = np.where(np.isfinite(settled).all(axis=0) & (np.arange(len(case)) % 4 != 3), settled, seeds)
    points, converged = solved(field, seeds, free, sizes)
    kept = [at for each in range(count) for at in _different(points, np.flatnonzero(converged & (case == each)), sizes)]
    found: list[list[FixedPoint]] = [[] for _ in range(count)]
    if kept:
        jacobians = _linearised(field, points[:, kept], np.array(kept), free, sizes)[1]
        for at, jacobian in zip(kept, jacobians, strict=True):
            if np.isfinite(jacobian).all():
                state = dict(zip(names, points[:, at].tolist(), strict=True))
                found[case[at]].append(_classified(state, jacobian, flow.step))
    return found


def solved(
    field: Field, seeds: Floats, free: Column, sizes: Floats, iterations: int = _ITERATIONS
) -> tuple[Floats, Column]:
    """Move the `free` variables of each point to where they stand still. Returns the points, and which got there."""
    points, converged = seeds.copy(), np.full(seeds.shape[1], not free.any())
    active, size = np.flatnonzero(~converged), sizes[free, None]
    with np.errstate(all="ignore"):
        for _ in range(iterations):
            if not len(active):
                break
            rates, jacobians = _linearised(field, points[:, active], active, free, sizes)
            scale = np.maximum(np.abs(jacobians).max(axis=2), 1e-100)
            rates, jacobians = rates / scale, jacobians / scale[:, :, None]
            sound = np.isfinite(rates).all(axis=1) & np.isfinite(jacobians).all(axis=(1, 2))
            active, rates, jacobians = active[sound], rates[sound], jacobians[sound]
            # The small diagonal keeps a singular Jacobian solvable.
            moves = -np.linalg.solve(jacobians + 1.1e-12 * np.eye(len(size)), rates[:, :, None])[:, :, 0].T
            here = np.ix_(free, active)
            length = (np.abs(moves) / np.maximum(np.abs(points[here]) / size, 1)).max(axis=0)
            points[here] += moves * size / np.maximum(length, 1)
            converged[active] = length < _CONVERGED
            active = active[~converged[active]]
    return points, converged


def _linearised(field: Field, points: Floats, origins: Ids, free: Column, sizes: Floats) -> tuple[Floats, Floats]:
    """Rates and Jacobians, with each variable counted in its usual size. The points come first in both."""
    deltas = np.diag(sizes * _DELTA)[:, free]
    shifts = np.hstack([np.zeros((len(sizes), 1)), deltas, -deltas])
    shifted = (points[:, None, :] + shifts[:, :, None]).reshape(len(sizes), -1)
    rates = field(shifted, np.tile(origins, shifts.shape[1])).reshape(len(sizes), shifts.shape[1], -1)
    rates = rates[free] / sizes[free, None, None]
    ahead, behind = np.split(rates[:, 1:], 2, axis=1)
    return rates[:, 0].T, np.moveaxis((ahead - behind) / (2 * _DELTA), 2, 0)


def _seeds(flow: Flow, count: int) -> Floats:
    """The start, and points spread evenly around it at several scales, by Roberts's sequence."""
    dimensions, ratio = len(flow.variables), 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    shares = (0.5 + np.outer(ratio ** -np.arange(1.0, dimensions + 1), np.arange(count))) % 1
    spreads = np.array(_SPREADS)[np.arange(count) * len(_SPREADS) // count]
    return flow.start[:, None] + flow.sizes[:, None] * (2 * shares - 1) * spreads


def _different(points: Floats, among: Ids, sizes: Floats) -> list[int]:
    kept: list[int] = []
    while len(among) and len(kept) < MAX_POINTS:
        kept.append(int(among[0]))
        among = among[(np.abs(points[:, among] - points[:, among[:1]]) > _SAME * sizes[:, None]).any(axis=0)]
    return sorted(kept, key=lambda at: points[:, at].tolist())


def _classified(state: dict[str, float], jacobian: Floats, step: float) -> FixedPoint:
    eigenvalues = np.linalg.eigvals(jacobian).astype(complex)
    growth = (np.abs(1 + step * eigenvalues) - 1) / step if step else eigenvalues.real
    order, margin = np.argsort(-growth), _NEUTRAL * max(np.abs(eigenvalues).max(), 1 / step if step else 1.0)
    eigenvalues, growth = eigenvalues[order], growth[order]
    stable, shape = bool(growth[0] < -margin), "focus" if abs(eigenvalues[0].imag) > margin else "node"
    if stable:
        kind = f"stable {shape}"
    elif growth[0] <= margin:
        kind = "neutral"
    else:
        kind = "saddle" if shape == "node" and growth[-1] < -margin else f"unstable {shape}"
    return FixedPoint(state, eigenvalues, stable, kind)
