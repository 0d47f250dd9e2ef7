"""Shows a copy of the network a sample of its examples, and notes the hidden states with what caused each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue, suggest
from simgui.gauge.labels import condition_text
from simgui.model.columns import Floats, Ids
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, NeuronChoice
from simgui.training.data import TESTING, ExampleData, TaskData
from simgui.training.network import Network
from simgui.training.sample_data import ImageData, TextData, data_of
from simgui.training_data.settings import Recipe

USUAL = "usual"
MAX_STATES, MAX_VALUES, MAX_STEPS = 4000, 5_000_000, 200
"""What a sample holds at most: states, numbers in them, and steps from the start of each trial."""
MAX_GROUPS = 100
_MOST_PATTERNS, _FEW_ROWS, _CONTEXT = 32, 20, 3


@dataclass(frozen=True, eq=False)
class HiddenStates:
    """The activations of some units, for each row, picture, word or step of a trial.

    Attributes:
        values: States x units.
        facts: By name, a word for each state, or "" where it is unknown. All have "example". They may have "word",
            the right "answer", and a task's "period" and conditions.
        usual: The facts by which the states are usually grouped, with commas between.
    """

    values: Floats
    facts: dict[str, list[str]]
    usual: str

    def means(self, by: str = USUAL) -> tuple[list[str], Floats]:
        """The names of the groups of states that share the facts `by`, and each one's mean, as groups x units.

        Of more than 100 groups it takes the largest.
        """
        names = [name.strip() for name in (self.usual if by == USUAL else str(by)).split(",")]
        for name in names:
            if name not in self.facts:
                raise InvalidValue("by", f"'{name}' is not known of these states; {suggest(name, self.facts)}")
        labels = np.array([", ".join(filter(None, each)) for each in zip(*map(self.facts.get, names), strict=True)])
        groups, counts = np.unique(labels[labels != ""], return_counts=True)
        groups = groups[np.sort(np.argsort(-counts, kind="stable")[:MAX_GROUPS])]
        means = [self.values[labels == name].mean(axis=0) for name in groups]
        return groups.tolist(), np.reshape(means, (len(groups), self.values.shape[1]))


def hidden_states(sim: Simulation, layer: NeuronChoice | None = None) -> HiddenStates:
    """The states of `layer`, or else of the last hidden layer, over up to 4,000 rows, pictures, words or steps.

    Each example starts with the network at rest, and has no noise. It changes nothing in the simulation.
    """
    return Probe(sim, layer).states


def hidden_ids(circuit: Circuit) -> Ids:
    """The last tier that has a memory, or else the last before the outputs."""
    looping = [tier for tier in circuit.tiers if len(tier.stages) or (tier.layer and tier.layer.loops)]
    return (looping or circuit.tiers[1:-1] or circuit.tiers)[-1].ids


class Probe:
    """A copy of the network, the units to read, and a sample of examples that only the seed decides.

    Attributes:
        inputs: Steps x examples x inputs, or steps x examples of the numbers of tokens.
        lengths: The steps in each example.
        examples, steps: For each state, the place of its example in the sample, and its step.
    """

    def __init__(self, sim: Simulation, layer: NeuronChoice | None = None, most: int = MAX_STATES) -> None:
        self.circuit = circuit = Circuit(sim)
        self.ids = hidden_ids(circuit) if layer is None else Neurons.of(sim, layer).ids
        if not len(self.ids) or not np.isin(self.ids, circuit.inner_ids).all():
            raise InvalidValue("layer", "should be hidden units or outputs of the network that is trained")
        self.data, self.network = data_of(circuit), Network(circuit)
        self.random = np.random.default_rng([sim.seed, TESTING])
        most = max(1, min(most, MAX_VALUES // len(self.ids)))
        if isinstance(data := self.data, TaskData):
            self._trials = data.task.trials(max(1, most // min(data.longest(Recipe()), MAX_STEPS)), self.random)
            inputs, lengths, self.numbers = self._trials.inputs, self._trials.lengths, range(len(self._trials.lengths))
        else:
            assert isinstance(data, ExampleData)
            every = data.lengths
            count = np.clip(min(most // np.minimum(every, MAX_STEPS).mean(), MAX_VALUES // every.max()), 1, len(every))
            rows = np.sort(self.random.choice(len(every), int(count), replace=False))
            self._batch, self.numbers = data.take(rows), rows.tolist()
            inputs, lengths = self._batch.inputs, every[rows]
        self.inputs, self.lengths = inputs[:MAX_STEPS], np.minimum(lengths, MAX_STEPS)
        self.examples, self.steps = np.nonzero(np.arange(len(self.inputs)) < self.lengths[:, None])

    @property
    def pictures(self) -> Array | None:
        """Examples x height x width, in grey from 0 to 1, if the inputs are pictures."""
        if not isinstance(self.data, ImageData):
            return None
        return self.inputs[0].reshape(-1, *self.data.images.shape).mean(axis=3) / self.data.images.brightest

    def read(self, inputs: Array) -> Floats:
        """The units' activations, as steps x trials x units, for `inputs` laid out like its own."""
        if not np.isfinite(values := np.concatenate(list(self.network.responses(inputs, self.ids)), axis=1)).all():
            raise InvalidValue("", "the network's activity grows without bound; make its weights smaller")
        return values

    @cached_property
    def states(self) -> HiddenStates:
        return HiddenStates(self.read(self.inputs)[self.steps, self.examples], *self._facts())

    def _facts(self) -> tuple[dict[str, list[str]], str]:
        data, places = self.data, list(zip(self.examples.tolist(), self.steps.tolist(), strict=True))
        if isinstance(data, TextData):
            words = np.array(data.answers)[self.inputs]
            heard = [" ".join(words[max(min(step, 1), step + 1 - _CONTEXT) : step + 1, own]) for own, step in places]
            return {"word": words[self.steps, self.examples].tolist(), "example": heard}, "word"
        names = [f"{data.noun} {self.numbers[own] + 1}" + f", step {step + 1}" * data.timed for own, step in places]
        if isinstance(data, TaskData):
            cases, periods = [data.task.case_list()[case] for case in self._trials.cases], data.task.periods()
            facts = {
                "answer": [data.answers[cases[own].answer] for own, _ in places],
                "period": [periods[place] for place in self._trials.periods[self.steps, self.examples]],
                **{
                    name: [condition_text(cases[own].condition[name]) for own, _ in places]
                    for name in cases[0].condition
                },
            }
            return facts | {"example": names}, "period, answer"
        if not data.timed and self.inputs.shape[2] <= _CONTEXT:
            names = [f"({pattern(row)})" for row in self.inputs[0]]
        if (answers := self._answers()) is None:
            return {"example": names}, "example"
        return {"answer": answers, "example": names}, "answer" if len(names) > _FEW_ROWS else "example"

    def _answers(self) -> list[str] | None:
        """Classes, or the targets themselves where there are only a few different ones."""
        batch, data = self._batch, self.data
        targets = batch.targets[self.steps, self.examples]
        if data.classifies and (data.exclusive or targets.shape[1] == 1):
            words, places = data.answers, data.choices(targets)[:, 0]
        else:
            patterns, places = np.unique(targets, axis=0, return_inverse=True)
            if len(patterns) > _MOST_PATTERNS or targets.shape[1] > _MOST_PATTERNS:
                return None
            words = list(map(pattern, patterns))
        scored = batch.scored[self.steps, self.examples] if isinstance(batch.scored, np.ndarray) else True
        return np.where(scored, np.array(words)[places], "").tolist()


def pattern(values: Array) -> str:
    return ", ".join(f"{value + 0:.3g}" for value in values.tolist())
