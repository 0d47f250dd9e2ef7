"""Training beside PyTorch on one thread, and the tasks' trials beside NeuroGym's.

    python benchmarks/training.py --torch PYTHON --neurogym PYTHON [--only accuracy speed memory trials] [--seeds N]

Each PYTHON is the interpreter of an environment that has that peer. It runs this same file, without simgui.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np

GOAL, UNITS, CHECK_EVERY, TIMED_SEEDS, TRIALS = 0.885, 64, 50, 3, 4000
STREAMED = 5000
FUNCTIONS = "relu", "sigmoid", "linear"  # of a recurrent layer, which usually has tanh
LAYERS = "lstm", "recurrent", *FUNCTIONS, "leaky", "dale", "reservoir"
DOTS = "perceptual-decision"
# NeuroGym's name and settings, and its name for each of our periods. Its context task cues the context only if told.
COUNTERPARTS = {
    DOTS: ("PerceptualDecisionMaking-v0", {}, ("fixation", "stimulus", "decision")),
    "context-decision": (
        "ContextDecisionMaking-v0",
        {"use_expl_context": True},
        ("fixation", "stimulus", "delay", "decision"),
    ),
    "delayed-match": ("DelayMatchSample-v0", {}, ("fixation", "sample", "delay", "test", "decision")),
    "delayed-comparison": ("DelayComparison-v0", {}, ("fixation", "stimulus1", "delay", "stimulus2", "decision")),
    "go-no-go": ("GoNogo-v0", {}, ("stimulus", "delay", "decision")),
}


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def ask(python, job, *arguments):
    command = [python, "-W", "ignore", __file__, "--as-peer", job, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1])


def built(task, seed, kind="lstm", units=None, by_hand=False):
    """A network from `build_network`, or else one joined layer by layer, as with the window's Add menu."""
    import simgui
    from simgui import rules
    from simgui.training.building import task_kinds

    sim = simgui.Simulation(seed=seed)
    layer = (
        rules.Recurrent(function=kind) if kind in FUNCTIONS else rules.Leaky(excitatory=0.8) if kind == "dale" else kind
    )
    if by_hand:
        source = sim.add_group("task", task_kinds()[task]())
        sim.connect(source, sim.add_layer("memory", units or (500 if kind == "reservoir" else UNITS), layer))
        sim.connect(sim["memory"], sim.add_layer("choice", len(source.role.answers), "softmax"))
    else:
        simgui.build_network(sim, task, kind=layer, units=units)
    return sim


def streamed(sim):
    """On trials back to back with no reset: the gap to the ideal observer, and the share of waiting steps right."""
    from simgui.training import Trainer

    task = sim["task"].role
    trials = task.trials(STREAMED, np.random.default_rng(sim.seed))
    given = Trainer(sim).network.forward(trials.joined(trials.inputs)[:, None])[:, 0].argmax(axis=1)
    right, ends = trials.joined(trials.labels), trials.lengths.cumsum() - 1
    waiting = trials.joined(trials.periods) < len(task.periods()) - 1
    gap = np.mean(task.ideal(trials) == right[ends]) - np.mean(given[ends] == right[ends])
    return gap, np.mean(given[waiting] == 0)


def accuracy(options):
    import simgui
    from simgui.training.building import task_kinds

    gaps = "Widest gap (points)", "The same with no reset"
    table("Task", "Layer", "Lowest accuracy", "Mean", "Ideal observer", *gaps, "Waiting steps right", "Seconds")
    for kind, task in product(options.layers, options.tasks):
        if kind == "linear" and not task_kinds()[task].separable:
            row(task, kind, "refused")
            continue
        sims = [built(task, seed, kind, options.units, options.by_hand) for seed in range(options.seeds)]
        results = [simgui.train(sim, trials=options.trials) for sim in sims]
        ours, ideal = np.array([(result.accuracy, result.ideal) for result in results]).T
        stream_gaps, waits = np.array([streamed(sim) for sim in sims]).T
        shares = (f"{share:.3f}" for share in (ours.min(), ours.mean(), ideal.mean()))
        points = (f"{100 * each.max():.1f}" for each in (ideal - ours, stream_gaps))
        seconds = statistics.median(result.seconds for result in results)
        row(task, kind, *shares, *points, f"{waits.min():.3f}", f"{seconds:.2f}")


def speed(options):
    """Both sides are warm. PyTorch gets our batches ready made, and is charged the time that we take to make them."""
    from simgui.training import Trainer

    Trainer(built(DOTS, 0), steps=5).run()
    figures = []
    for seed in range(min(TIMED_SEEDS, options.seeds)):
        usual, reference = Trainer(built(DOTS, seed)), Trainer(built(DOTS, seed), "reference")
        started = time.perf_counter()
        usual.run()
        seconds, times = time.perf_counter() - started, [time.perf_counter()]
        reference.run(lambda step, times=times: times.append(time.perf_counter()) or step == 300)
        peer = [with_torch(options.torch, trainer, seed) for trainer in (reference, usual)]
        ours = seconds, usual.evaluate().accuracy, np.median(np.diff(times))
        figures.append([*ours, *(each[key] for each in peer for key in ("seconds", "accuracy", "step"))])
    seconds, reached, step, *theirs = np.median(figures, axis=0)
    table("Random dots, medians", "simgui", "PyTorch", "Ratio", "Target")
    for title, (taken, score, _), target in (
        (f"To {GOAL}, PyTorch with the reference recipe until it first gets there", theirs[:3], "8"),
        (f"To {GOAL}, PyTorch with our recipe, data and starting weights", theirs[3:], "2"),
    ):
        row(title, f"{seconds:.2f} s ({reached:.3f})", f"{taken:.2f} s ({score:.3f})", f"{taken / seconds:.1f}", target)
    row(
        "One step on 16 × 100, with data",
        f"{step * 1e3:.2f} ms",
        f"{theirs[2] * 1e3:.2f} ms",
        f"{theirs[2] / step:.2f}",
        "1",
    )


def with_torch(python, trainer, seed):
    from simgui.training import Trainer

    random, recipe, started = np.random.default_rng(seed), trainer.recipe, time.perf_counter()
    batches = [trainer.data.batch(recipe, random) for _ in range(recipe.steps)]
    making = (time.perf_counter() - started) / recipe.steps
    test, start = trainer.data.task.trials(50_000, random), Trainer(built(DOTS, seed)).network.nodes
    arrays = {
        name: np.array([getattr(batch, name) for batch in batches]) for name in ("inputs", "targets", "loss_weights")
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.npz")
        np.savez(
            path, **arrays, test=test.inputs, answers=test.labels[-1], lstm=start[0].weights, softmax=start[1].weights
        )
        return ask(python, "torch", path, json.dumps(dict(recipe) | {"making": making, "seed": seed}))


def torch_peer(path, recipe):
    import torch

    recipe, data = json.loads(recipe), {name: torch.tensor(array) for name, array in np.load(path).items()}
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(recipe["seed"])
    lstm, readout, is_ours = torch.nn.LSTM(3, UNITS), torch.nn.Linear(UNITS, 3), not recipe["sequence"]
    parameters, labels = [*lstm.parameters(), *readout.parameters()], data["targets"].argmax(-1).flatten(1)
    shares = data["loss_weights"].flatten(1)
    if is_ours:
        gates = data["lstm"].view(-1, 4, UNITS)[:, [1, 2, 0, 3]].flatten(1)
        own = (
            gates[UNITS + 1 :].T,
            gates[:UNITS].T,
            gates[UNITS],
            0 * gates[UNITS],
            data["softmax"][1:].T,
            data["softmax"][0],
        )
        for parameter, values in zip(parameters, own, strict=True):
            parameter.data.copy_(values)
    optimiser = torch.optim.Adam(parameters, recipe["rate"], fused=True)
    state = None

    def loss(step):
        nonlocal state
        hidden, last = lstm(data["inputs"][step], state)
        if is_ours:  # as we do, it starts three trials in four where an earlier one ended
            kept = torch.rand(hidden.shape[1], 1) >= 0.25
            state = tuple(each.detach() * kept for each in last)
        logits = readout(hidden).flatten(0, 1)
        return torch.nn.functional.cross_entropy(logits, labels[step], reduction="none") @ shares[step]

    @torch.no_grad()
    def score(count):
        chosen = torch.cat([readout(lstm(part)[0][-1]).argmax(1) for part in data["test"][:, :count].split(500, 1)])
        return (chosen == data["answers"][:count]).float().mean().item()

    loss(0).backward()
    times = []
    for step in range(recipe["steps"]):
        started = time.perf_counter()
        if recipe["decay"]:
            optimiser.param_groups[0]["lr"] = recipe["rate"] * min(1, (1 - step / recipe["steps"]) / recipe["decay"])
        optimiser.zero_grad()
        loss(step).backward()
        if recipe["clip"]:
            torch.nn.utils.clip_grad_norm_(parameters, recipe["clip"])
        optimiser.step()
        times.append(time.perf_counter() - started + recipe["making"])
        if not is_ours and (step + 1) % CHECK_EVERY == 0 and score(2000) > GOAL - 0.03 and score(50_000) >= GOAL:
            break
    return {"seconds": sum(times), "accuracy": score(50_000), "step": statistics.median(times)}


def memory(_options):
    from simgui.training import Trainer

    Trainer(built(DOTS, 0), steps=5).run()
    table("Training steps", "Peak memory (MB)")
    for steps in (500, 5000):
        trainer = Trainer(built(DOTS, 0), steps=steps)
        tracemalloc.start()
        trainer.run()
        row(f"{steps:,}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.2f}")
        tracemalloc.stop()


def summary(trials):
    """From each trial's inputs by period and its answer: by period the steps, and each channel's mean and deviation."""
    periods = list(zip(*(inputs for inputs, _ in trials), strict=True))
    return {
        "steps": [float(np.mean([len(each) for each in period])) for period in periods],
        "mean": [np.concatenate(period).mean(axis=0).tolist() for period in periods],
        "deviation": [np.concatenate(period).std(axis=0).tolist() for period in periods],
        "first": float(np.mean([answer == 1 for _, answer in trials])),
    }


def neurogym_peer(task):
    import neurogym

    name, settings, periods = COUNTERPARTS[task]
    env, trials = neurogym.make(name, dt=100, **settings).unwrapped, []
    env.seed(0)
    for _ in range(TRIALS):
        env.new_trial()
        trials.append(([env.ob[env.start_ind[each] : env.end_ind[each]] for each in periods], env.gt[-1]))
    return summary(trials)


def trials(options):
    from simgui.training.building import task_kinds

    table(
        "Task",
        "Steps by period",
        "NeuroGym's",
        "Share of answer 1",
        "NeuroGym's",
        "Input means and deviations more than 0.03 apart",
    )
    for word, kind in task_kinds().items():
        task = kind()
        made, periods = task.trials(TRIALS, np.random.default_rng(0)), range(len(task.periods()))
        parts = [[made.inputs[made.periods[:, i] == period, i] for period in periods] for i in range(TRIALS)]
        ours = summary(list(zip(parts, made.labels[made.lengths - 1, np.arange(TRIALS)], strict=True)))
        theirs = ask(options.neurogym, "neurogym", word)
        gaps = np.maximum(*(np.abs(np.subtract(ours[key], theirs[key])) for key in ("mean", "deviation")))
        apart = [
            f"{task.channels[channel]} in {task.periods()[period]}" for period, channel in np.argwhere(gaps > 0.03)
        ]
        steps = (", ".join(f"{count:.3g}" for count in each["steps"]) for each in (ours, theirs))
        shares = (f"{each['first']:.2f}" for each in (ours, theirs))
        row(word, *steps, *shares, "; ".join(apart) or f"none (at most {gaps.max():.3f})")


def main():
    if sys.argv[1:2] == ["--as-peer"]:
        print(json.dumps({"torch": torch_peer, "neurogym": neurogym_peer}[sys.argv[2]](*sys.argv[3:])))
        return
    parts = {"accuracy": accuracy, "speed": speed, "memory": memory, "trials": trials}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--torch", metavar="PYTHON", help="needed for speed")
    parser.add_argument("--neurogym", metavar="PYTHON", help="needed for trials")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--layers", nargs="+", choices=LAYERS, default=LAYERS, help="for accuracy")
    parser.add_argument("--tasks", nargs="+", choices=COUNTERPARTS, default=list(COUNTERPARTS), help="for accuracy")
    parser.add_argument("--units", type=int, help="for accuracy")
    parser.add_argument("--by-hand", action="store_true", help="for accuracy: add the layers as the window's menu does")
    parser.add_argument("--trials", type=int, default=50_000, help="how many fresh trials accuracy scores")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    for name in options.only:
        if {"speed": options.torch, "trials": options.neurogym}.get(name, True):
            parts[name](options)
        else:
            print(f"\nSkipped {name}: give its peer's interpreter.")


if __name__ == "__main__":
    main()
