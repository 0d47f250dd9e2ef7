"""Trials, pictures and text in batches, and the choice of the data that a circuit learns from."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simgui.editing.neurons import Neurons
from simgui.model.columns import Floats, Ids
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit
from simgui.training.data import Data, ExampleData, TableData, TaskData, is_numbered, scaling_of
from simgui.training.network import Batch, Network
from simgui.training.tiers import Untrainable
from simgui.training_data.parts import TRAINING
from simgui.training_data.rows import NONE_SEEN
from simgui.training_data.samples import END, OTHER, Images, Sequences, Text
from simgui.training_data.settings import Training

_BATCHES_SORTED = 16
"""Trials are sorted by length within so many batches, so that few steps are padding."""


class ImageData(ExampleData):
    noun = Images.noun

    def __init__(self, settings: Training, outputs: int | None = None, labels: Sequence[str] = ()) -> None:
        super().__init__(settings)
        self.images: Images = settings.samples
        self.inputs = self.images.outlines()
        self.input_names = [""] * self.inputs.shape[1]
        if settings.autoencoder or not self.images.classes:
            self._use_inputs_as_targets()
            return
        if len(self.images.classes) < 2 and len(labels) < 2:
            raise Untrainable(f"every picture is of '{self.images.classes[0]}'; add some of another class")
        self._use_classes(self.images.labels, self.images.classes, outputs, labels)
        self._judge_targets(self.targets)

    @cached_property
    def scaling(self) -> tuple[Floats, Floats]:
        """One for all pixels, since a kernel meets them all."""
        return np.zeros(self.inputs.shape[1]), np.full(self.inputs.shape[1], self.images.brightest)


class TrialData(ExampleData):
    """Examples of several steps, whose rows of `inputs` and `targets` lie back to back.

    Attributes:
        known: Which targets are scored: one mark for each step, or for each step and output.
    """

    timed = True
    known: NDArray[np.bool_]

    @cached_property
    def _starts(self) -> Ids:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def _scored_steps(self) -> NDArray[np.bool_]:
        return self.known.reshape(len(self.known), -1).any(axis=1)

    @cached_property
    def _usual_count(self) -> float:
        """Of scored steps in a trial. With it, each counts alike in whatever batch it comes."""
        return max(float(self._scored_steps.sum()), 1) / len(self.lengths)

    def take(self, rows: Ids) -> Batch:
        lengths = self.lengths[rows]
        times = np.arange(lengths.max())[:, None]
        steps, within = self._starts[rows] + np.minimum(times, lengths - 1), times < lengths
        known = self.known[steps]
        known[~within] = False
        weights = known * np.float32(1 / (len(rows) * self._usual_count))
        return Batch(self.inputs[steps], self.targets[steps], weights, self._scored_steps[steps] & within, lengths)

    def parts(self, rows: Ids, network: Network) -> list[Ids]:
        return super().parts(rows[np.argsort(self.lengths[rows], kind="stable")], network)

    def _shuffled(self, batches: int, random: np.random.Generator) -> list[Ids]:
        mixed, alike = super()._shuffled(batches, random), []
        if batches < _BATCHES_SORTED:
            return mixed
        for first in range(0, batches, _BATCHES_SORTED):
            rows = np.concatenate(some := mixed[first : first + _BATCHES_SORTED])
            alike += np.array_split(rows[np.argsort(self.lengths[rows], kind="stable")], len(some))
        return [alike[place] for place in random.permutation(batches)]


class SequenceData(TrialData):
    noun = Sequences.noun

    def __init__(self, settings: Training, outputs: int | None = None, labels: Sequence[str] = ()) -> None:
        super().__init__(settings)
        trials: Sequences = settings.samples
        self.inputs, self.targets, self.lengths = trials.inputs, trials.targets, trials.lengths
        self.input_names, self.output_names, self.answers = list(trials.input_names), list(trials.output_names), []
        if settings.autoencoder:
            self._use_inputs_as_targets()
            self.known = np.ones(len(self.inputs), bool)
            return
        known = ~np.isnan(self.targets)
        scored = known.any(axis=1)
        self.known, self.targets = scored if known[scored].all() else known, self.targets[scored]
        if trials.classes:
            self._use_classes(self.targets[:, 0].astype(int), trials.classes, outputs, labels)
        elif is_numbered(self.targets, outputs):
            self._use_numbered(self.targets[:, 0], outputs, labels)
        self._judge_targets(given := self.targets)
        self.targets = np.zeros((len(scored), given.shape[1]), np.float32)
        self.targets[scored] = np.nan_to_num(given)

    @cached_property
    def scaling(self) -> tuple[Floats, Floats]:
        return scaling_of(self.inputs[np.repeat(np.isin(range(len(self.lengths)), self.learning), self.lengths)])

    def _scored_targets(self) -> Array:
        """Where only some outputs are scored, the others stand at their means."""
        known = self.known.reshape(len(self.known), -1)
        means = self.targets.sum(axis=0, dtype=float) / np.maximum(known.sum(axis=0), 1)
        return np.where(known, self.targets, means)[known.any(axis=1)]


class TextData(TrialData):
    """Its inputs and targets are the numbers of tokens, each of which stands for one active neuron."""

    noun, streams, scaling = Text.noun, True, None

    def __init__(self, settings: Training, outputs: int | None = None, labels: Sequence[str] = ()) -> None:
        super().__init__(settings)
        self.text: Text = settings.samples
        words, stream, self.lengths = self.text.stream
        if settings.autoencoder:
            raise Untrainable("a text's targets are its next words; switch the autoencoder off")
        built_for_text = END in labels and len(set(labels)) == len(labels)
        self.answers = self.input_names = self.output_names = list(labels) if built_for_text else self.text.vocabulary
        tokens = self.numbers(words)[stream]
        self.inputs, self.targets = tokens[:-1], tokens[1:]
        self.known = tokens[1:] != (self.answers.index(OTHER) if OTHER in self.answers else -1)

    def numbers(self, tokens: Sequence[str]) -> NDArray:
        places = {word: place for place, word in enumerate(self.answers)}
        if OTHER not in places and (strange := [token for token in tokens if token not in places]):
            raise Untrainable(f"'{strange[0]}' is not among the {self.text.by}s that this network was built for")
        return np.array([places.get(token, places.get(OTHER)) for token in tokens], np.int64)


_KINDS: dict[type, Callable[[Training, int | None, Sequence[str]], ExampleData]] = {
    type(None): TableData,
    Images: ImageData,
    Sequences: SequenceData,
    Text: TextData,
}


def examples_of(settings: Training, outputs: int | None = None, labels: Sequence[str] = ()) -> ExampleData:
    """The table, trials, pictures or text, for so many `outputs` with these `labels`, if a network is there."""
    return _KINDS[type(settings.samples)](settings, outputs, labels)


def data_of(circuit: Circuit) -> Data:
    """What the circuit learns from. Raises `Untrainable` if the two do not fit."""
    return _fitting(
        circuit, TaskData(circuit.task) if circuit.task else _examples(circuit, circuit.sim.model[TRAINING])
    )


def earlier_data(circuit: Circuit, data: Data) -> ExampleData | None:
    """The set that is still scored, without any examples that `data` is about to teach."""
    settings = circuit.sim.model[TRAINING]
    if settings.earlier is None or not isinstance(data, ExampleData):
        return None
    seen = settings.seen.including(data.keys[data.learning])
    seen = settings.earlier.recognising(seen, settings)
    try:
        return _fitting(circuit, _examples(circuit, settings.earlier.replace(seen=seen)))
    except Untrainable as error:
        raise Untrainable(f"in the earlier set, which is still scored, {error}") from None


def _examples(circuit: Circuit, settings: Training) -> ExampleData:
    return examples_of(settings, len(circuit.outputs), list(Neurons(circuit.sim, circuit.outputs).column("label")))


def _fitting[Kind: Data](circuit: Circuit, data: Kind) -> Kind:
    inputs, outputs, needed = len(circuit.inputs), len(circuit.outputs), len(data.output_names)
    source = "the table" if isinstance(data, TableData) else "the data"
    if len(data.input_names) != inputs:
        columns = f"{len(data.input_names):,} in {source} and {inputs:,} in the network"
        raise Untrainable(f"the inputs number {columns}; make them equal, or name the inputs")
    if needed != outputs:
        named = ", ".join(name[:20] for name in data.output_names[:8]) + ", …" * (needed > 8)
        wanted = f"the task has {needed} answers" if data.task else f"{source} has {needed:,} to predict ({named})"
        remedy = "" if data.task else ", or build a network that fits"
        raise Untrainable(f"{wanted}, but the outputs number {outputs:,}; make them equal{remedy}")
    if outputs == 1 and getattr(circuit.tiers[-1].layer, "probabilities", "") == "together":
        raise Untrainable("a softmax of one unit is always 1; use a dense sigmoid layer")
    return data


def note_learning(sim: Simulation, data: Data) -> None:
    """From now on, the examples that it has learned from are never held out."""
    if isinstance(data, ExampleData):
        now = sim.model[TRAINING]
        then = data.settings.replace(seen=(now.seen | data.settings.seen).including(data.keys[data.learning]))
        sim.training.seen = then.replace(**now.examples()).seen  # they may have been edited since


def note_forgetting(sim: Simulation, circuit: Circuit) -> None:
    """Frozen links and other networks on the canvas keep what they have learned."""
    if circuit.is_all_that_learns:
        sim.training.seen = NONE_SEEN
