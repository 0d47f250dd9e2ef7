"""Scores a network on trials or rows that it has not learned from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simgui.progress import report
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit
from simgui.training.data import NOISE, TESTING, Data, ExampleData, TaskData
from simgui.training.losses import CROSS_ENTROPIES, one_hot
from simgui.training.network import Network
from simgui.training.sample_data import data_of, earlier_data
from simgui.training.tiers import Untrainable
from simgui.training_data.scores import Evaluation, Psychometric
from simgui.training_data.settings import Recipe

TRIALS = 50_000
_MOST_TOKENS_CONFUSED = 100
_MOST_KEPT = 5_000_000
_STEPS_DRAWN = 100_000


class _Amount(Spec):
    trials: int = param(TRIALS, "How many fresh trials to score.", ge=1, le=10**9)


def evaluate(
    sim: Simulation,
    trials: int = TRIALS,
    progress: Callable[[int], object] = lambda done: None,
    *,
    held_out: bool = True,
) -> Evaluation:
    """Score the network as it stands. One seed always gives the same trials, and lesions and clamps count.

    Args:
        sim: Holds the network, and its task or examples. It is not changed.
        trials: How many fresh trials of a task to score. Of examples, all the held-out ones are.
        progress: Gets how many trials are done, and ends the scoring by returning true.
        held_out: Off: the examples that it may learn from are scored instead.
    """
    circuit = Circuit(sim)
    data = data_of(circuit)
    if not held_out and isinstance(data, ExampleData):
        data.held_out = data.held_out[:0]
    return scored(Network(circuit, data.scaling), data, sim.seed, trials, progress, earlier_data(circuit, data))


def scored(
    network: Network,
    data: Data,
    seed: int,
    trials: int = TRIALS,
    progress: Callable[[int], object] = lambda done: None,
    earlier: ExampleData | None = None,
) -> Evaluation:
    """`progress` hears how many trials are done, and ends the scoring early by returning something true."""
    trials = _Amount.check("trials", trials)
    with np.errstate(all="ignore"):
        if isinstance(data, TaskData):
            return _on_trials(network, data, seed, trials, progress)
        assert isinstance(data, ExampleData)
        return replace(
            _on_examples(network, data, seed), earlier=_on_examples(network, earlier, seed) if earlier else None
        )


def _on_trials(
    network: Network, data: TaskData, seed: int, count: int, progress: Callable[[int], object]
) -> Evaluation:
    task, random, longest = data.task, np.random.default_rng([seed, TESTING]), data.longest(Recipe())
    drawn, at_once = max(1, _STEPS_DRAWN // longest), network.trials_at_once(longest)
    noise = np.random.default_rng([seed, NOISE])
    cases, size = task.case_list(), len(data.answers)
    counts = np.zeros((2, len(cases), size), np.int64)  # the network's answers to each case, and the ideal ones
    for done in range(0, count, drawn):
        trials = task.trials(min(drawn, count - done), random)
        order = np.argsort(trials.lengths, kind="stable")
        for part in np.array_split(order, -(-len(order) // at_once)):
            report(done / count)
            ends = trials.lengths[part]
            outputs = network.forward(trials.inputs[: ends[-1], part], noise=noise)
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


def _on_examples(network: Network, data: ExampleData, seed: int) -> Evaluation:
    """Each scored step of each example counts alike."""
    (rows, on), noise = data.scored_rows(), np.random.default_rng([seed, NOISE])
    size = max(len(data.answers), 2)
    tokens = data.targets.ndim == 1
    tabulated = data.classifies and not (tokens and size > _MOST_TOKENS_CONFUSED)
    confusion = np.zeros((size, size), np.int64) if tabulated else None
    fits, (hits, steps, squares, values, surprise) = list[tuple[Array, Array]](), np.zeros(5)
    for done, part in enumerate(parts := data.parts(rows, network)):
        report(done / len(parts))
        batch = data.take(part)
        outputs = network.forward(batch.inputs, noise=noise)
        if data.classifies:
            right, given = data.marks(batch, outputs)
            hits += (right == given).all(axis=1).sum()
            if confusion is not None:
                np.add.at(confusion, (right[right >= 0], given[right >= 0]), 1)
        targets, outputs = batch.targets[batch.scored], outputs[batch.scored].astype(float)
        if tokens:
            surprise += CROSS_ENTROPIES["together"](outputs[None], targets[None], np.ones((1, len(targets), 1)))[0]
            targets = one_hot(targets, outputs.shape[1])
        steps += len(targets)
        if batch.loss_weights.ndim == 3:
            known = batch.loss_weights[batch.scored] > 0
            targets, outputs = targets[known][:, None], outputs[known][:, None]
        squares, values = squares + ((outputs - targets) ** 2).sum(), values + targets.size
        if not fits or values <= _MOST_KEPT:
            fits.append((targets, outputs))
    if not steps:
        raise Untrainable(f"none of the {on} has a target; give more of them one")
    return Evaluation(
        float(hits / steps) if data.classifies else None,
        len(rows),
        on,
        data.answers if confusion is not None else [],
        confusion,
        error=float(np.sqrt(squares / values)),
        fit=tuple(map(np.concatenate, zip(*fits, strict=True))),
        left_out=data.left_out,
        perplexity=float(np.exp(surprise / steps))
        if tokens and network.nodes[-1].probabilities == "together"
        else None,
    )
