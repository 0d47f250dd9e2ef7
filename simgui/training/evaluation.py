"""Scores a network on trials or rows that it has not learned from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simgui.model.scores import Evaluation, Psychometric
from simgui.model.training import Recipe
from simgui.progress import report
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit
from simgui.training.data import TESTING, TableData, TaskData, data_of
from simgui.training.network import Network

TRIALS = 50_000
_VALUES_AT_ONCE = 1_000_000
_STEPS_DRAWN = 100_000


class _Amount(Spec):
    trials: int = param(TRIALS, "How many fresh trials to score.", ge=1, le=10**9)


def evaluate(sim: Simulation, trials: int = TRIALS, progress: Callable[[int], Any] = lambda done: None) -> Evaluation:
    """Score the network as it stands. One seed always gives the same trials, and lesions and clamps count."""
    circuit = Circuit(sim)
    data = data_of(circuit)
    return scored(Network(circuit, data.scaling), data, sim.seed, trials, progress)


def scored(
    network: Network,
    data: TaskData | TableData,
    seed: int,
    trials: int = TRIALS,
    progress: Callable[[int], Any] = lambda done: None,
) -> Evaluation:
    """`progress` hears how many trials are done, and ends the scoring early by returning something true."""
    trials = _Amount.check("trials", trials)
    with np.errstate(all="ignore"):
        if isinstance(data, TableData):
            return _on_rows(network, data)
        return _on_trials(network, data, seed, trials, progress)


def _on_trials(network: Network, data: TaskData, seed: int, count: int, progress: Callable[[int], Any]) -> Evaluation:
    task, random, longest = data.task, np.random.default_rng([seed, TESTING]), data.longest(Recipe())
    drawn, at_once = max(1, _STEPS_DRAWN // longest), max(8, _VALUES_AT_ONCE // (longest * network.footprint))
    cases, size = task.case_list(), len(data.answers)
    counts = np.zeros((2, len(cases), size), np.int64)  # the network's answers to each case, and the ideal ones
    for done in range(0, count, drawn):
        trials = task.trials(min(drawn, count - done), random)
        order = np.argsort(trials.lengths, kind="stable")
        for part in np.array_split(order, -(-len(order) // at_once)):
            report(done / count)
            ends = trials.lengths[part]
            outputs = network.forward(trials.inputs[: ends[-1], part])
            np.add.at(counts[0], (trials.cases[part], outputs[ends - 1, np.arange(len(part))].argmax(axis=1)), 1)
        np.add.at(counts[1], (trials.cases, task.ideal(trials)), 1)
        if progress(done + len(order)):
            break
    confusion, ideal = np.eye(size, dtype=np.int64)[[case.answer for case in cases]].T @ counts
    levels, level_of = np.unique([case.evidence for case in cases], return_inverse=True)
    by_level = np.eye(len(levels), dtype=np.int64)[level_of].T @ counts
    met, total = by_level[0].sum(axis=1), int(confusion.sum())
    curve = Psychometric(task.evidence, data.answers[1], levels + 0.0, met, *(by_level[..., 1] / met))
    shares = float(np.trace(confusion) / total), float(np.trace(ideal) / total)
    return Evaluation(shares[0], total, "fresh trials", data.answers, confusion, shares[1], curve)


def _on_rows(network: Network, data: TableData) -> Evaluation:
    rows, on = data.scored_rows()
    parts = np.array_split(rows, min(len(rows), 1 + len(rows) * network.footprint // _VALUES_AT_ONCE))
    outputs = np.concatenate([network.forward(data.inputs[None, part])[0].astype(float) for part in parts])
    fit = data.targets[rows], outputs
    error = float(np.sqrt(np.mean((outputs - fit[0]) ** 2)))
    if not data.classifies:
        return Evaluation(None, len(rows), on, [], error=error, fit=fit, left_out=data.left_out)
    right, given = map(data.choices, fit)
    confusion = np.zeros((max(len(data.answers), 2),) * 2, np.int64)
    np.add.at(confusion, (right, given), 1)
    accuracy = float((right == given).all(axis=1).mean())
    return Evaluation(accuracy, len(rows), on, data.answers, confusion, error=error, fit=fit, left_out=data.left_out)
