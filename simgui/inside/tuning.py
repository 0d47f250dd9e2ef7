"""What each unit responds to: its receptive field, and the examples that excite it most."""

from dataclasses import dataclass

import numpy as np

from simgui import progress
from simgui.errors import InvalidValue
from simgui.gauge.geometry import spread
from simgui.inside.probe import MAX_VALUES, Probe
from simgui.model.columns import Floats
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import NeuronChoice
from simgui.training.sample_data import ImageData, TextData

MAX_INPUTS, MAX_LAGS = 10_000, 20
_MOST_EXAMPLES, _PERTURBED_STEPS, _DELTA = 64, 50_000, 0.02


class _Request(Spec):
    count: int = param(5, "How many inputs for each unit.", ge=1, le=100)


@dataclass(frozen=True)
class Preference:
    """An input that excites a unit.

    Attributes:
        example: The number of its row, picture, sentence or trial, from 0.
        step: Its step in that sentence or trial, from 0.
        name: It in words.
        activation: The unit's answer to it.
    """

    example: int
    step: int
    name: str
    activation: float


def receptive_fields(sim: Simulation, layer: NeuronChoice | None = None) -> Floats:
    """The slope of each unit's activation against each input, averaged over some examples.

    For a unit that hears the inputs directly, that is its weights times a factor.

    Returns:
        Units x inputs for a table, and units x height x width x colours for pictures. For trials it is
        units x inputs x the last 20 steps, oldest first. A word cannot be changed a little, so a text gives
        units x words: the mean activation after each word, less the unit's mean after all.
    """
    return fields_of(Probe(sim, layer))


def preferred_inputs(sim: Simulation, layer: NeuronChoice | None = None, count: int = 5) -> list[list[Preference]]:
    """For each unit, the `count` different inputs that excite it most, the strongest first."""
    return preferences_of(Probe(sim, layer), _Request.check("count", count))


def fields_of(probe: Probe) -> Floats:
    data, values = probe.data, probe.states.values
    if isinstance(data, TextData):
        tokens, sums = probe.inputs[probe.steps, probe.examples], np.zeros((len(data.answers), len(probe.ids)))
        np.add.at(sums, tokens, values - values.mean(axis=0))
        counts = np.bincount(tokens, minlength=len(sums))
        return sums.T / np.where(counts, counts, np.nan)
    lags, size = min(MAX_LAGS, int(probe.lengths.max())), probe.inputs.shape[2]
    if size * lags > MAX_INPUTS or size * lags * len(probe.ids) > 10 * MAX_VALUES:
        limit = f"{MAX_INPUTS:,} numbers, and all together {10 * MAX_VALUES:,}"
        raise InvalidValue("", f"a receptive field may hold {limit}; choose fewer units or inputs")
    count = int(np.clip(_PERTURBED_STEPS // (size * lags * len(probe.inputs)), 2, _MOST_EXAMPLES))
    usable = np.flatnonzero(probe.lengths >= lags)
    # A ReLU has no slope where it is silent, so the examples that excite the units come first.
    chosen = [*np.intersect1d(probe.examples[values.argmax(axis=0)], usable)[: count // 2]]
    chosen += [*usable[spread(len(usable), count - len(chosen))]]
    deviations = probe.inputs.std(axis=(0, 1), dtype=float)
    deviations = np.full(size, deviations.max()) if isinstance(data, ImageData) else deviations
    deltas, total = _DELTA * np.where(deviations > 0, deviations, 1), np.zeros((size * lags, len(probe.ids)))
    for done, example in enumerate(chosen):
        with progress.part(done / len(chosen), (done + 1) / len(chosen)):
            total += _slopes(probe, probe.inputs[: probe.lengths[example], example], deltas, lags)
    shape = data.images.shape if isinstance(data, ImageData) else (size, lags) if data.timed else (size,)
    return total.T.reshape(-1, *shape) / len(chosen)


def _slopes(probe: Probe, trial: Floats, deltas: Floats, lags: int) -> Floats:
    """Central differences at the trial's last step, with a row for each input and lag."""
    rows, count = [], len(deltas) * lags
    for part in np.array_split(np.arange(count), -(-count * trial.size // MAX_VALUES)):
        channels, steps = np.divmod(part, lags)
        change = np.zeros((len(trial), len(part), len(deltas)), np.float32)
        change[len(trial) - lags + steps, np.arange(len(part)), channels] = deltas[channels]
        above, below = (probe.read(trial[:, None] + sign * change)[-1] for sign in (1, -1))
        rows.append((above - below) / (2 * deltas[channels, None]))
    return np.concatenate(rows)


def preferences_of(probe: Probe, count: int) -> list[list[Preference]]:
    states, found = probe.states, []
    names, answers = states.facts["example"], states.facts.get("answer")
    for column in states.values.T:
        best: dict[str, Preference] = {}
        for row in np.argsort(-column, kind="stable").tolist():
            name = names[row] + (f": {answers[row]}" if answers and answers[row] else "")
            place = probe.numbers[probe.examples[row]], int(probe.steps[row])
            best.setdefault(name, Preference(*place, name, float(column[row])))
            if len(best) == count:
                break
        found.append(list(best.values()))
    return found
