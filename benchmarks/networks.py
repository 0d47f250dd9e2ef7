"""Training on pictures, trials and text: accuracy, speed beside PyTorch and ReservoirPy on one thread, and scaling.

    python benchmarks/networks.py [--peer PYTHON] [--only accuracy speed reservoir scaling] [--seeds N]

PYTHON is the interpreter of an environment that has PyTorch and ReservoirPy. It runs this same file, without simgui.
Times are the processor's. `training.py --layers dale --units 128` has the context task under Dale's law.
"""

import os

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

STEPS, WARM_UP, REPEATS = 60, 10, 2
WASHOUT, RIDGE = 50, 1e-10


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def ask(python, job, settings=(), **arrays):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "data.npz"), **arrays)
        command = [python, "-W", "ignore", __file__, "--as-peer", job, path, json.dumps(dict(settings))]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def built(use, *data, seed=0, **network):
    import simgui

    use(sim := simgui.Simulation(seed=seed), *data)
    simgui.build_network(sim, **network)
    return sim


def pictures(count, random):
    """Noise of 28 x 28 bytes, with a bright bar whose place is the class."""
    images, labels = random.integers(128, size=(count, 28, 28), dtype=np.uint8), random.integers(10, size=count)
    images[np.arange(count), 4 + 2 * labels, 4:24] = 255
    return images, labels


def running_sums(count, random, steps=50):
    inputs = random.normal(size=(count, steps, 8))
    return inputs, np.tanh(inputs[..., :3].cumsum(axis=1) / 5) * 0.9 - 0.05


def words(sentences, random, kinds=1000):
    """Sentences of 15 words, each of which depends on the one before."""
    stream = (random.zipf(1.5, (sentences, 15)).clip(max=kinds).cumsum(axis=1) * 7) % (kinds - 1)
    return " ".join(" ".join(f"w{word}" for word in sentence) + "." for sentence in stream.tolist())


def xor_bits(count, random):
    pairs = random.integers(2, size=(count, 10, 2))
    return np.dstack((pairs, pairs.sum(axis=2) % 2)).reshape(count, -1)


def accuracy(options):
    import simgui
    from simgui import training

    def elman(seed):
        random, sim = np.random.default_rng(seed), simgui.Simulation(seed=seed)
        sim.insert("simple-recurrent", inputs=1, outputs=1, hidden=8)
        bits, fresh = xor_bits(500, random), xor_bits(5000, random)
        simgui.use_sequences(sim, bits[:, :-1], bits[:, 1:])
        simgui.train(sim)
        return np.mean((simgui.predict(sim, fresh[:, :-1])[..., 0] > 0.5) == fresh[:, 1:])

    table("Work", "Lowest accuracy", "Mean", "Target")
    for title, score, target in (
        ("Digits, held out", lambda seed: simgui.train(built(training.use_digits, seed=seed)).accuracy, 0.98),
        ("Sequential XOR, 8 hidden neurons", elman, (10 + 19 / 2) / 29 - 0.02),
    ):
        scores = [score(seed) for seed in range(options.seeds)]
        row(title, f"{min(scores):.3f}", f"{np.mean(scores):.3f}", f"{target:.3f}")


def speed(options):
    """Both sides take the same batches. PyTorch gets them ready made, and skips the curves and the validation."""
    import simgui
    from simgui.training import Trainer

    random = np.random.default_rng(0)
    table("One step", "simgui (ms)", "PyTorch (ms)", "Ratio", "Losses at the end")
    for job, sim in (
        ("convolution", built(simgui.use_images, *pictures(2000, random))),
        ("leaky", built(simgui.use_sequences, *running_sums(500, random), kind="leaky", units=128)),
        ("text", built(simgui.use_text, words(3000, random))),
    ):
        ours, theirs = [], []
        for _ in range(REPEATS):
            trainer, times = Trainer(sim), []
            trainer.run(lambda step, times=times: times.append(time.process_time()) or step == WARM_UP + STEPS)
            ours.append((times[-1] - times[WARM_UP - 1]) / STEPS)
            batches = [trainer.data.batch(trainer.recipe, random) for _ in range(WARM_UP + STEPS)]
            arrays = {
                f"{name}{n}": getattr(each, name) for n, each in enumerate(batches) for name in ("inputs", "targets")
            }
            theirs.append(ask(options.peer, job, dict(trainer.recipe, words=len(sim["outputs"])), **arrays))
        step, losses = min(each["step"] for each in theirs), (trainer.curve.points[-1][1], theirs[-1]["loss"])
        figures = f"{min(ours) * 1e3:.2f}", f"{step * 1e3:.2f}", f"{step / min(ours):.1f}"
        row(job, *figures, " and ".join(f"{loss:.3g}" for loss in losses))


def torch_peer(job, data, recipe):
    import torch
    from torch import nn
    from torch.nn.functional import cross_entropy

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if job == "convolution":
        stages = [(nn.Conv2d(a, b, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)) for a, b in ((1, 8), (8, 16))]
        net = nn.Sequential(*stages[0], *stages[1], nn.Flatten(), nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10))
        net = net.to(memory_format=torch.channels_last)  # which is its faster layout here

        def loss(inputs, targets):
            return cross_entropy(net(inputs.view(-1, 28, 28, 1).permute(0, 3, 1, 2) / 255), targets[0])
    elif job == "leaky":
        net, share = nn.ModuleList([nn.Linear(8, 128), nn.Linear(128, 128, False), nn.Linear(128, 3)]), 1 - np.exp(-0.5)

        def loss(inputs, targets):
            state, rates = torch.zeros(inputs.shape[1], 128), [torch.zeros(inputs.shape[1], 128)]
            for drive in net[0](inputs).unbind():
                state = torch.lerp(state, torch.addmm(drive, rates[-1], net[1].weight.T), share)
                rates.append(state.tanh())
            return ((net[2](torch.stack(rates[1:])) - targets) ** 2).sum(2).mean()
    else:
        net = nn.ModuleList([nn.Embedding(recipe["words"], 32), nn.LSTM(32, 64), nn.Linear(64, recipe["words"])])

        def loss(inputs, targets):
            return cross_entropy(net[2](net[1](net[0](inputs))[0]).flatten(0, 1), targets.flatten())

    optimiser = torch.optim.AdamW(net.parameters(), recipe["rate"], weight_decay=recipe["weight_decay"], fused=True)
    batches = [[torch.tensor(data[f"{name}{n}"]) for name in ("inputs", "targets")] for n in range(WARM_UP + STEPS)]
    times = []
    for batch in batches:
        optimiser.zero_grad()
        (last := loss(*batch)).backward()
        nn.utils.clip_grad_norm_(net.parameters(), recipe["clip"])
        optimiser.step()
        times.append(time.process_time())
    return {"step": (times[-1] - times[WARM_UP - 1]) / STEPS, "loss": last.item()}


def narma(trials, steps, random):
    inputs, targets = random.uniform(0, 0.5, (trials, steps + 1)), np.zeros((trials, steps + 1))
    for t in range(9, steps):
        past = targets[:, t - 9 : t + 1].sum(axis=1)
        targets[:, t + 1] = targets[:, t] * (0.3 + 0.05 * past) + 1.5 * inputs[:, t - 9] * inputs[:, t] + 0.1
    return (inputs[:, :-1], targets[:, 1:]) if targets.max() < 2 else narma(trials, steps, random)  # it can explode


def reservoir(options):
    """Both sides have the same weights, made beforehand. The time is for fitting, and then predicting fresh series."""
    import simgui
    from simgui.training import Trainer

    table("NARMA-10, 500 units", "NRMSE", "ReservoirPy's", "Seconds", "ReservoirPy's", "Ratio")
    for trials, steps in ((1, 10_000), (32, 500)):
        random = np.random.default_rng(0)
        (inputs, targets), (fresh, wanted) = narma(trials, steps, random), narma(trials, steps // 2, random)
        sim, times = simgui.Simulation(), []
        simgui.use_sequences(sim, inputs, np.where(np.arange(steps) < WASHOUT, np.nan, targets), held_out=0)
        simgui.build_network(sim, kind="reservoir", units=500)
        for _ in range(REPEATS + 1):
            started = time.process_time()
            trainer = Trainer(sim, ridge=RIDGE)
            trainer.run()
            trainer.apply(sim)
            outputs = simgui.predict(sim, fresh)[..., 0]
            times.append(time.process_time() - started)
        weights = {"loop": sim["hidden->hidden"].matrix.T, "into": sim["inputs->hidden"].matrix.T}
        bias = sim["hidden"].role.biases(500)
        theirs = ask(options.peer, "reservoirpy", inputs=inputs, targets=targets, fresh=fresh, bias=bias, **weights)
        errors = ((each - wanted)[:, WASHOUT:] for each in (outputs, np.array(theirs["outputs"])))
        errors = (f"{np.sqrt(np.mean(each**2)) / wanted[:, WASHOUT:].std():.3f}" for each in errors)
        seconds = min(times), theirs["seconds"]
        row(f"{trials} series of {steps:,}", *errors, *(f"{s:.3f}" for s in seconds), f"{seconds[1] / seconds[0]:.1f}")


def reservoirpy_peer(_job, data, _settings):
    from reservoirpy.nodes import Reservoir, Ridge
    from scipy import sparse

    inputs, targets, fresh = (data[name][..., None] for name in ("inputs", "targets", "fresh"))
    weights, times = {"W": sparse.csr_array(data["loop"]), "Win": data["into"], "bias": data["bias"]}, []
    for _ in range(REPEATS):
        model = Reservoir(**weights) >> Ridge(ridge=RIDGE * inputs[:, WASHOUT:].size)
        started = time.process_time()
        outputs = model.fit(inputs, targets, warmup=WASHOUT).run(fresh)
        times.append(time.process_time() - started)
    return {"seconds": min(times), "outputs": np.asarray(outputs)[..., 0].tolist()}


def scaling(_options):
    import simgui

    def once(use, data):
        sim = built(use, *data)
        simgui.train(sim, epochs=1, patience=0)

    random = np.random.default_rng(0)
    table("Load, build, one epoch and score", "Seconds", "For ten times as many", "Peak MB", "For ten times as many")
    for title, use, make in (
        ("2,000 pictures", simgui.use_images, lambda times: pictures(2000 * times, random)),
        ("1,000 trials", simgui.use_sequences, lambda times: running_sums(1000 * times, random)),
        ("30,000 words", simgui.use_text, lambda times: [words(2000 * times, random)]),
        (
            "10,000 rows",
            simgui.use_table,
            lambda times: [each[:, 0] for each in running_sums(10_000 * times, random, 1)],
        ),
    ):
        once(use, make(1))
        seconds, peaks = [], []
        for data in (make(1), make(10)):
            started = time.process_time()
            tracemalloc.start()
            once(use, data)
            seconds.append(f"{time.process_time() - started:.2f}")
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}")
            tracemalloc.stop()
        row(title, *seconds, *peaks)
    found = ask(sys.executable, "large")
    print(f"\n60,000 pictures, one epoch, saved and opened: {found['seconds']:.0f} s, at most {found['gb']:.2f} GB.")


def large(_job, _data, _settings):
    import simgui

    sim = built(simgui.use_images, *pictures(60_000, np.random.default_rng(0)))
    simgui.train(sim, epochs=1)
    with tempfile.TemporaryDirectory() as folder:
        sim.save(Path(folder, "large.net"))
        simgui.load(Path(folder, "large.net"))
    return {"seconds": time.process_time(), "gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def main():
    if sys.argv[1:2] == ["--as-peer"]:
        job, path, settings = sys.argv[2:]
        peer = {"reservoirpy": reservoirpy_peer, "large": large}.get(job, torch_peer)
        print(json.dumps(peer(job, np.load(path), json.loads(settings))))
        return
    parts = {"accuracy": accuracy, "speed": speed, "reservoir": reservoir, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", metavar="PYTHON", help="needed for speed and reservoir")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    for name in options.only:
        if options.peer or name not in ("speed", "reservoir"):
            parts[name](options)
        else:
            print(f"\nSkipped {name}: give the peers' interpreter.")


if __name__ == "__main__":
    main()
