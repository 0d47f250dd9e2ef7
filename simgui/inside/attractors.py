"""Fixed points of a recurrent network under a steady input, after Sussillo and Barak (2013).

One step maps the state z to F(z). From states that the network visits, the Levenberg-Marquardt method minimises
|F(z) - z|, which finds saddles as well as attractors. The eigenvalues of the Jacobian of F give the stability.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from simgui.errors import InvalidValue
from simgui.inside.probe import Probe
from simgui.model.columns import Floats
from simgui.progress import report
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import NeuronChoice
from simgui.training.data import TaskData
from simgui.training.network import State
from simgui.training.nodes import HiddenState
from simgui.training.samples import numbers_in

MAX_VARIABLES = 1024
_DELTA = 3e-3  # about the cube root of single precision
_ITERATIONS, _SETTLING, _SAME, _EXACT = 40, 300, 0.02, 2e-7


class _Search(Spec):
    starts: int = param(100, "How many states to search from.", ge=1, le=10_000)
    tolerance: float = param(1e-5, "The fastest that a fixed point may move.", gt=0, le=1e6)


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """A state that a step leaves as it is.

    Attributes:
        activation: That of each unit in the layer.
        inputs, outputs: The steady input, and the network's answer there.
        eigenvalues: Those of one step's Jacobian, largest in size first. A nudge along one above 1 in size grows.
        speed: The root mean square of what a step still changes.
    """

    activation: Floats
    inputs: Floats
    outputs: Floats
    eigenvalues: NDArray[np.inexact]
    speed: float

    @property
    def unstable_directions(self) -> int:
        return int((np.abs(self.eigenvalues) >= 1).sum())

    @property
    def stable(self) -> bool:
        return not self.unstable_directions

    @property
    def kind(self) -> str:
        """One of "stable"; "saddle", which repels along one direction; and "unstable", which repels along several."""
        return ("stable", "saddle", "unstable")[min(self.unstable_directions, 2)]

    def __repr__(self) -> str:
        return f"<{self.kind} fixed point, largest eigenvalue {abs(self.eigenvalues[0]):.3g} in size>"


def fixed_points(
    sim: Simulation,
    layer: NeuronChoice | None = None,
    *,
    inputs: ArrayLike | None = None,
    starts: int = 100,
    tolerance: float = 1e-5,
) -> list[FixedPoint]:
    """Search for the fixed points of a recurrent network, without noise. The most stable come first.

    Args:
        sim: Holds the network and its examples. It is not changed.
        layer: The units whose activations are reported. Usually the recurrent layer.
        inputs: A steady value for each input, or several such rows. Usually what a task gives in its first period,
            or else each input's median.
        starts: How many states to search from, for each row of inputs.
        tolerance: The highest `speed` that counts. A larger one also gives slow points.
    """
    search, probe = _Search(starts=starts, tolerance=tolerance), Probe(sim, layer)
    step = _Step(probe)
    rows = _usual_inputs(probe) if inputs is None else np.atleast_2d(numbers_in("inputs", inputs))
    if rows.shape[1:] != (size := len(probe.circuit.inputs),) or not np.isfinite(rows).all():
        raise InvalidValue("inputs", f"should be {size:,} finite numbers, one for each input neuron")
    found: list[FixedPoint] = []
    with np.errstate(all="ignore"), threadpool_limits(1):  # threads only slow such small matrices down
        for number, step.inputs in enumerate(rows):
            known: list[Floats] = []
            for done, start in enumerate(step.starts(search.starts)):
                report((number + done / search.starts) / len(rows))
                state, speed = _descend(step, start, known)
                if speed <= search.tolerance and not _is_among(state, known):
                    known.append(state)
                    found.append(step.describe(state, speed))
    return sorted(found, key=lambda point: (point.unstable_directions, abs(point.eigenvalues[0])))


def _usual_inputs(probe: Probe) -> Floats:
    size = len(probe.circuit.inputs)
    if isinstance(probe.data, TaskData):
        first = probe.data.task.periods()[0]
        return np.unique([case.signals.get(first, (0.0,) * size) for case in probe.data.task.case_list()], axis=0)
    if probe.inputs.ndim == 2:  # no word
        return np.zeros((1, size))
    return np.median(probe.inputs[probe.steps, probe.examples], axis=0)[None]


class _Step:
    """One step of the network, as a function of rows that hold all of its activations and cells that carry over."""

    inputs: Floats

    def __init__(self, probe: Probe) -> None:
        self._probe, self._network = probe, probe.network
        nodes = {place: node for place, node in enumerate(probe.network.nodes) if node.stateful}
        if probe.circuit.liquid or not nodes:
            raise InvalidValue("", "only a graded network with a loop has fixed points; add a recurrent layer")
        self._parts = [
            (place, part, node.size)
            for place, node in nodes.items()
            for part in range(2 if node.tier.layer and node.tier.layer.has_cells else 1)
        ]
        self._edges = np.cumsum([size for *_, size in self._parts])
        if self._edges[-1] > MAX_VARIABLES:
            limit = f"the limit for fixed points is {MAX_VARIABLES:,}"
            raise InvalidValue("", f"the network has {self._edges[-1]:,} activations and cells in loops; {limit}")

    def __call__(self, states: Floats) -> Floats:
        self._forward(states)
        return self._joined(self._network.state_after(np.zeros(len(states), np.int64), np.arange(len(states))))

    def jacobian(self, state: Floats) -> Floats:
        deltas = _DELTA * np.eye(len(state))
        above, below = np.split(self(state + np.concatenate((deltas, -deltas))), 2)
        return (above - below).T / (2 * _DELTA)

    def starts(self, count: int) -> Floats:
        """Visited states that have settled, and blends of them, between which the saddles lie."""
        probe, network = self._probe, self._network
        trials = min(network.trials_at_once(len(probe.inputs)), len(probe.lengths))
        network.forward(probe.inputs[:, :trials])
        rows = probe.random.choice(np.flatnonzero(probe.examples < trials), count)
        visited = self._joined(network.state_after(probe.steps[rows], probe.examples[rows]))
        visited[::2] += probe.random.normal(size=visited[::2].shape) * visited.std(axis=0)  # off the beaten track
        settled = visited
        for _ in range(_SETTLING):
            settled = self(settled)
        settled = np.where(np.isfinite(settled), settled, visited)
        blends = (settled + np.roll(settled, 1, axis=0)) / 2
        turn = np.arange(count)[:, None] % 5
        return np.where(turn < 2, settled, np.where(turn < 4, blends, visited))

    def describe(self, state: Floats, speed: float) -> FixedPoint:
        eigenvalues = np.linalg.eigvals(self.jacobian(state))
        outputs = self._forward(state[None])[0, 0].astype(float)
        activation = self._network.activations(self._probe.ids)[0, 0].astype(float)
        ordered = eigenvalues[np.argsort(-np.abs(eigenvalues))]
        return FixedPoint(activation, self.inputs.astype(float), outputs, ordered, speed)

    def _forward(self, states: Floats) -> Array:
        parts: dict[int, list[Floats]] = {}
        for (place, *_), values in zip(self._parts, np.split(states, self._edges[:-1], axis=1), strict=True):
            parts.setdefault(place, []).append(values)
        state = {place: HiddenState(own[0], own[-1]) for place, own in parts.items()}
        return self._network.forward(np.tile(self.inputs.astype(np.float32), (1, len(states), 1)), state)

    def _joined(self, state: State) -> Floats:
        return np.concatenate([state[place][part] for place, part, _ in self._parts], axis=1, dtype=float)


def _descend(step: _Step, state: Floats, known: list[Floats]) -> tuple[Floats, float]:
    """The slowest state downhill from this one, and its speed. It gives up once it nears a known one."""
    change, damping, identity = step(state[None])[0] - state, 1e-2, np.eye(len(state))
    for _ in range(_ITERATIONS):
        if not _size(change) > _EXACT or _is_among(state, known):
            break
        slopes = step.jacobian(state) - identity
        curvature, gradient = slopes.T @ slopes, slopes.T @ change
        while damping < 1e3:
            tried = state - np.linalg.solve(curvature + damping * identity, gradient)
            if _size(left := step(tried[None])[0] - tried) < _size(change):
                break
            damping *= 10
        else:
            break
        stalled = _size(left) > 0.99 * _size(change)
        state, change, damping = tried, left, max(damping / 10, 1e-9)
        if stalled:
            break
    return state, _size(change)


def _size(values: Floats) -> float:
    return float(np.sqrt(values @ values / len(values)))


def _is_among(state: Floats, known: list[Floats]) -> bool:
    return any(_size(state - other) < _SAME for other in known)
