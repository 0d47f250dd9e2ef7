"""The network's answers to inputs of one's own."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue
from simgui.model.columns import Column, Floats
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, NeuronChoice
from simgui.training.data import ExampleData
from simgui.training.network import Network
from simgui.training.sample_data import TextData, data_of
from simgui.training.samples import trials_in
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import Sequences, Text


def predict(sim: Simulation, inputs: ArrayLike | None = None, *, layer: NeuronChoice | None = None) -> Any:
    """The outputs for many rows, pictures or trials. Each starts with the network at rest, and has no noise.

    It changes nothing in the simulation.

    Args:
        sim: Holds the network.
        inputs: Rows x inputs, pictures x height x width, trials x time x channels, a list of trials of unequal
            lengths, or a text. None takes all the examples that it learns from, held-out ones included.
        layer: A group or some neurons on the way to the outputs, or their name, to read instead of the outputs.

    Returns:
        Rows x outputs, trials x time x outputs, or a list of time x outputs if the trials are unequal. A text gives a
        row for each of its tokens, with the probability of each token to follow it.
    """
    circuit = Circuit(sim)
    network, samples = Network(circuit), sim.model[TRAINING].samples
    wanted = None if layer is None else Neurons.of(sim, layer).ids
    if wanted is not None and not np.isin(wanted, circuit.inner_ids).all():
        raise InvalidValue("layer", "should lie between the inputs and the outputs")

    def run(batch: Column) -> Floats:
        """Takes and gives trials x steps x units."""
        return np.concatenate([part.swapaxes(0, 1) for part in network.responses(batch.swapaxes(0, 1), wanted)])

    if isinstance(inputs, str):
        if not isinstance(samples, Text):
            raise InvalidValue("inputs", "should be numbers, not a text or a file's name; use_table reads a file")
        data = _text_data(circuit)
        return run(data.numbers(data.text.tokens_of_start(inputs))[None])[0, 1:]
    if inputs is None:
        if not isinstance(examples := data_of(circuit), ExampleData):
            raise InvalidValue("inputs", "are needed, since a task has no fixed trials")
        if not examples.timed:
            return run(examples.inputs[:, None])[:, 0]
        trials = np.split(examples.inputs, examples.lengths.cumsum()[:-1].tolist())
    else:
        timed = bool(circuit.task or isinstance(samples, Sequences | Text) or network.stateful)
        if (rows := _rows(inputs, len(circuit.inputs), timed)) is not None:
            return run(rows[:, None])[:, 0]
        trials = trials_in(inputs)
        if trials[0].shape[1] != len(circuit.inputs):
            shape = "trials x time x" if timed else "rows x"
            raise InvalidValue("inputs", f"should be {shape} {len(circuit.inputs):,}, one for each input neuron")
        _require_finite(np.concatenate(trials))
    lengths, answers = np.array([len(each) for each in trials]), dict[int, Floats]()
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length).tolist()
        answers |= zip(alike, run(np.stack([trials[number] for number in alike])), strict=True)
    ordered = [answers[number] for number in range(len(trials))]
    return ordered if np.ptp(lengths) else np.stack(ordered)


def continuations(sim: Simulation, start: str = "", count: int = 5) -> list[tuple[str, float]]:
    """The `count` likeliest words or letters to follow `start`, with their probabilities. "." ends the sentence."""
    data = _text_data(circuit := Circuit(sim))
    chances = Network(circuit).forward(data.numbers(data.text.tokens_of_start(start))[:, None])[-1, 0]
    return [(data.answers[place], float(chances[place])) for place in np.argsort(-chances)[: max(count, 0)]]


def _text_data(circuit: Circuit) -> TextData:
    if not isinstance(data := data_of(circuit), TextData):
        raise InvalidValue("", "this network does not learn from a text; give it one with simgui.use_text")
    return data


def _rows(inputs: ArrayLike, size: int, timed: bool) -> Column | None:
    """The inputs as rows, unless they are trials."""
    try:
        array = np.asarray(inputs)
    except ValueError:
        return None
    if timed or array.dtype.kind not in "biuf" or not array.ndim or math.prod(array.shape[1:]) != size:
        if not timed and array.ndim < 3:
            raise InvalidValue("inputs", f"should be rows of {size:,} numbers, one for each input neuron")
        return None
    _require_finite(array)
    return array.reshape(len(array), size)


def _require_finite(values: Column) -> None:
    if not (values.size and np.isfinite(values).all()):
        raise InvalidValue("inputs", "should be finite numbers, with none missing")
