"""Learning from pictures, a noisy table and a series, and what can go wrong."""

import numpy as np

from simgui import Simulation, training

DRAWING = [
    "A small convolutional network learns to read the digits that you draw.",
    "Press Train. It learns from handwritten digits of 8 × 8 pixels, and then reads more than 95% of those that were "
    "held out.",
    "Draw a digit on the pad at the left, from its top edge to its bottom edge. The line under the outputs gives the "
    "answer as you draw. Shift erases, and Wipe starts again.",
    "In the convolution layers, each small square is a kernel, and the picture beside it shows where that kernel finds "
    "what it looks for. Draw an upright stroke and then a level one, and see which maps answer.",
    "When it misreads your hand, press Add Example, name the digit, and train again. One drawing among so many counts "
    "for little, so add several.",
]
OVERFITTING = [
    "A network that is too large for its data learns the noise by heart.",
    "The answer is yes when a + b is above 0, but about one label in seven is wrong, and the other eight columns mean "
    "nothing. The best to hope for on new rows is about 85%.",
    "Press Train. The training loss falls almost to 0, while the loss on the validation rows, which it does not learn "
    "from, turns and climbs. That gap is overfitting.",
    "Press Forget, set Early stopping to 5 on the Settings page, and train. It ends on the weights that did best on "
    "the validation rows, and gets more of the held-out rows right.",
    "Set Early stopping to 0 and Weight decay, under More, to 1. Forget and train again: the two curves stay close.",
]
CHAOS = [
    "A fixed random network predicts a chaotic series.",
    "The series follows the Mackey-Glass equation, and never repeats. The target is its value ten steps ahead. The "
    "first 30 steps of each trial are not scored, while the reservoir settles.",
    "Press Train. Only the weights into the output are fitted, at one go, by ridge regression. The error on held-out "
    "trials is under a tenth of the series' standard deviation, which is 0.23.",
    "Open Sequences and click a row. Once the reservoir has settled, the outputs lie on the targets.",
    "Click the reservoir, set its spectral radius to 0.01, and press Forget and Train. With so faint an echo of the "
    "past, the error is more than ten times as large.",
]
INTERFERENCE = [
    "Learning something new can wipe out what a network knew.",
    "Press Train. It learns the handwritten digits 0 to 4, and gets more than 95% of the held-out ones right.",
    "Choose Train > Keep Scoring This Set, and then Train > Data > Digits 5 to 9. Open Learning and press Train.",
    "As it learns the new digits, its accuracy on the earlier set falls to almost nothing. The same weights "
    "serve both sets, and nothing now holds them in place. This is catastrophic interference.",
    "Choose Train > Data > Digits, which mixes all ten, and train once more. Interleaved, both sets are learned.",
]


def _started(notes: list[str]) -> Simulation:
    sim = Simulation(seed=1)
    sim.notes, sim.mode = notes, "none"
    return sim


def draw_a_digit() -> Simulation:
    sim = _started(DRAWING)
    training.use_digits(sim)
    training.build_network(sim, units=24, maps=4)
    return sim


def overfitting() -> Simulation:
    sim, random = _started(OVERFITTING), np.random.default_rng(0)
    inputs = random.uniform(-1, 1, (500, 10)).round(2)
    answers = (inputs[:, 0] + inputs[:, 1] > 0) ^ (random.random(len(inputs)) < 0.15)
    training.use_table(sim, inputs, np.where(answers, "yes", "no").tolist(), held_out=0.4, validation=0.3)
    sim.training.table = sim.training.table.headed(list("abcdefghij"))
    training.build_network(sim, units=64)
    return sim


def _mackey_glass(steps: int, delay: int = 17, parts: int = 10) -> np.ndarray:
    """By Euler's method, in `parts` to a step, once the start has died away."""
    series = [1.2] * (delay * parts + 1)
    for _ in range((steps + 200) * parts):
        past = series[-delay * parts - 1]
        series.append(series[-1] + (0.2 * past / (1 + past**10) - 0.1 * series[-1]) / parts)
    return np.array(series[::parts][-steps:]).round(4)


def chaotic_series() -> Simulation:
    sim, series = _started(CHAOS), _mackey_glass(3010)
    inputs, targets = series[:-10].reshape(20, -1), series[10:].reshape(20, -1).copy()
    targets[:, :30] = np.nan
    training.use_sequences(sim, inputs, targets, validation=0.2)
    training.build_network(sim, kind="reservoir", units=100, input_scale=1)
    sim["hidden"].name = "reservoir"
    return sim


def interference() -> Simulation:
    sim = _started(INTERFERENCE)
    training.use_digits(sim)
    training.build_network(sim, kind="dense", units=32)
    training.use_digits(sim, range(5))
    return sim


EXAMPLES = {
    "draw-a-digit": draw_a_digit,
    "overfitting": overfitting,
    "chaotic-series": chaotic_series,
    "catastrophic-interference": interference,
}
