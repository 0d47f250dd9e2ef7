"""What a step of each graded rule costs, beside a linear neuron and a Hebbian link.

Run it on an idle machine with `python benchmarks/rules.py`.
"""

import time

import numpy as np

import simgui
from simgui import rules

SIZES = (20, 1000, 50_000)
LINKED = (10, 300)
ROUNDS = 9
WORK = 2_000_000


def neurons(rule, count):
    """Each has one link, from a source with a level of its own, so that the rule's branches cannot be foreseen."""
    sim = simgui.Simulation(seed=1)
    levels = sim.add_stimulus("levels", np.random.default_rng(1).uniform(-1, 1, count))
    sim.connect(levels, sim.add_population("cells", count, rule))
    return sim, count


def links(rule, count):
    sim = simgui.Simulation(seed=1)
    cells = sim.add_neurons(count, rules.Linear(), clamped=True)
    cells.randomise()
    sim.connect(cells, cells, learning=rule).randomise()
    return sim, count**2


def ratio(build, rule, yardstick, size):
    """The best of several rounds, which alternate between the two."""
    (one, work), (other, _) = build(rule, size), build(yardstick, size)
    times = np.zeros((ROUNDS, 2))
    for round_ in range(ROUNDS):
        for place, sim in enumerate((one, other)):
            start = time.process_time()
            sim.run(WORK // work)
            times[round_, place] = time.process_time() - start
    return np.divide(*times.min(axis=0))


def table(heading, noun, build, candidates, yardstick, sizes):
    print(f"| {heading} | " + " | ".join(f"{size:,} {noun}" for size in sizes) + " |")
    print("|---" * (len(sizes) + 1) + "|")
    for rule in candidates:
        print(f"| `{rule!r}` | " + " | ".join(f"{ratio(build, rule, yardstick, size):.2f}" for size in sizes) + " |")
    print()


def main():
    graded = [rule() for rule in rules.NeuronRule.kinds.values() if issubclass(rule, rules.RateRule)]
    options = [
        rules.Sigmoid(curve="arctan"),
        rules.NakaRushton(steepness=3),
        rules.NakaRushton(adaptation=0.7),
        rules.Linear(noise=0.1),
        rules.Linear(noise=0.1, noise_shape="uniform"),
    ]
    table("Cost over a linear neuron's", "neurons", neurons, graded + options, rules.Linear(), SIZES)
    learning = [rule() for rule in rules.LearningRule.kinds.values() if not (rule.on_spikes or rule.only_for)]
    table("Cost over a Hebbian link's", "linked neurons", links, learning, rules.Hebbian(), LINKED)


if __name__ == "__main__":
    main()
