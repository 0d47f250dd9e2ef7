"""The work of evolution.py in neat-python and Gymnasium: python evolution_peers.py pole|xor|steps"""

import math
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import neat
import numpy as np

BALANCED, FALLEN = 100_000, math.radians(36)
XOR = [(0, 0), (0, 1), (1, 0), (1, 1)]


def configured(inputs, activation, bias, **changes):
    """Near the settings of neat-python's XOR example. A `bias` of 0 leaves biases out."""
    genome = {"num_inputs": inputs, "num_hidden": 0, "num_outputs": 1, "feed_forward": True}
    genome |= {"initial_connection": "full_direct", "enabled_default": True, "enabled_mutate_rate": 0.01}
    genome |= {"enabled_rate_to_true_add": 0, "enabled_rate_to_false_add": 0}
    genome |= {"compatibility_disjoint_coefficient": 1, "compatibility_weight_coefficient": 0.5}
    genome |= {"conn_add_prob": 0.5, "conn_delete_prob": 0.5, "node_add_prob": 0.2, "node_delete_prob": 0.2}
    genome |= {"single_structural_mutation": False, "structural_mutation_surer": "default"}
    for gene, only in (("activation", activation), ("aggregation", "sum")):
        genome |= {f"{gene}_default": only, f"{gene}_options": only, f"{gene}_mutate_rate": 0}
    for gene, mean, size, rate in (("weight", 0, 1, 0.8), ("bias", 0, bias, 0.7), ("response", 1, 0, 0)):
        own = {"init_mean": mean, "init_stdev": size, "init_type": "gaussian", "min_value": -30, "max_value": 30}
        own |= {"mutate_power": size / 2, "mutate_rate": rate * size, "replace_rate": size / 10}
        genome |= {f"{gene}_{key}": value for key, value in own.items()}
    search = {"fitness_criterion": "max", "fitness_threshold": 1e9, "no_fitness_termination": False}
    sections = {
        "NEAT": search | {"pop_size": 150, "reset_on_extinction": True},
        "DefaultGenome": genome | changes,
        "DefaultSpeciesSet": {"compatibility_threshold": 3},
        "DefaultStagnation": {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2},
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
    }
    lines = (line for name, own in sections.items() for line in (f"[{name}]", *(f"{k} = {v}" for k, v in own.items())))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "neat.ini")).write_text("\n".join(lines))
        parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(*parts, str(path))


def search(config, fitness, goal, generations):
    """Whether it is solved, the evaluations and the seconds. It stops at the first network that reaches the goal."""
    scores, began = [], time.process_time()

    def evaluate(genomes, config):
        for _, genome in genomes:
            genome.fitness = fitness(neat.nn.FeedForwardNetwork.create(genome, config).activate)
            scores.append(genome.fitness)
            if genome.fitness >= goal:
                raise StopIteration

    try:
        neat.Population(config).run(evaluate, generations)
    except StopIteration:
        return True, len(scores), time.process_time() - began
    return False, len(scores), time.process_time() - began


def searches(seeds, config, *given):
    rows = []
    for seed in range(seeds):
        random.seed(seed)
        rows.append(search(config(), *given))
    solved, evaluations, seconds = zip(*rows, strict=True)
    medians = f"{statistics.median(evaluations):,.0f} evaluations and {statistics.median(seconds):.3f} s"
    print(f"  neat-python: solved {sum(solved)} of {seeds}, in a median of {medians}")


def slopes(state, force):
    """Wieland's equations, with the constants of simgui.environments.Pole."""
    _, velocity, long, long_spin, short, short_spin = state
    sin1, cos1, sin2, cos2 = math.sin(long), math.cos(long), math.sin(short), math.cos(short)
    pull1, pull2 = 4e-5 * long_spin - 9.8 * sin1, 4e-3 * short_spin - 9.8 * sin2
    force += 0.05 * long_spin**2 * sin1 + 0.075 * cos1 * pull1 + 5e-4 * short_spin**2 * sin2 + 0.0075 * cos2 * pull2
    cart = force / (1.11 - 0.075 * cos1 * cos1 - 0.0075 * cos2 * cos2)
    return velocity, cart, long_spin, -1.5 * (cart * cos1 + pull1), short_spin, -15 * (cart * cos2 + pull2)


def balanced(activate):
    def plus(h, slope):
        return [value + h * change for value, change in zip(state, slope, strict=False)]

    state = [0, 0, math.radians(4.5), 0, 0, 0]
    for move in range(BALANCED):
        force = 10 * activate([a / b for a, b in zip(state, (4.8, 2, 0.52, 2, 0.52, 2), strict=False)])[0]
        for _ in range(2):
            a = slopes(state, force)
            b = slopes(plus(0.005, a), force)
            c = slopes(plus(0.005, b), force)
            d = slopes(plus(0.01, c), force)
            state = plus(0.01 / 6, [p + 2 * (q + r) + s for p, q, r, s in zip(a, b, c, d, strict=False)])
        if abs(state[0]) > 2.4 or abs(state[2]) > FALLEN or abs(state[4]) > FALLEN:
            return move
    return BALANCED


def pole():
    growth = {"conn_add_prob": 0.2, "conn_delete_prob": 0.1, "node_add_prob": 0.05, "node_delete_prob": 0.05}
    searches(9, lambda: configured(6, "tanh", 0, **growth), balanced, BALANCED, 200)


def xor():
    def fitness(activate):
        return 4 - sum((activate(pair)[0] - (pair[0] ^ pair[1])) ** 2 for pair in XOR)

    searches(30, lambda: configured(2, "sigmoid", 1), fitness, 3.9, 300)


def steps(copies=1000, rounds=1000):
    """Gymnasium's CartPole takes one Euler step for each move, where simgui takes two Runge-Kutta steps."""
    world, made = gymnasium.make("CartPole-v1"), []

    def fitness(activate):
        seen, moves, over = world.reset(seed=len(made))[0], 0, False
        while not over:
            seen, _, fallen, late, _ = world.step(int(activate(seen.tolist())[0] > 0))
            moves, over = moves + 1, fallen or late
        made.append(moves)
        return moves

    random.seed(1)
    fixed = dict.fromkeys(("conn_add_prob", "conn_delete_prob", "node_add_prob", "node_delete_prob"), 0)
    config = configured(4, "tanh", 1, num_hidden=8, initial_connection="full_nodirect", **fixed)
    config.species_set_config.compatibility_threshold = math.inf  # or each network would be a species of its own
    seconds = search(config, fitness, math.inf, 12)[2]
    print(f"  neat-python: {sum(made) / seconds:,.0f} steps/s")

    worlds, draw = gymnasium.make_vec("CartPole-v1", copies, "vector_entry_point"), np.random.default_rng(1).normal
    inner, outer, seen = draw(size=(copies, 8, 4)), draw(size=(copies, 8)), worlds.reset(seed=1)[0]
    began = time.process_time()
    for _ in range(rounds):
        hidden = np.tanh(np.einsum("nhi,ni->nh", inner, seen))
        seen = worlds.step(((outer * hidden).sum(axis=1) > 0).astype(int))[0]
    print(f"  vectorised Gymnasium, with no search: {copies * rounds / (time.process_time() - began):,.0f} steps/s")


if __name__ == "__main__":
    {"pole": pole, "xor": xor, "steps": steps}[sys.argv[1]]()
