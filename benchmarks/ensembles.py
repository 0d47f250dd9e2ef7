"""Ensembles beside Nengo: error, steps per second and build time.

python benchmarks/ensembles.py --nengo PYTHON [--seeds 20] [MODEL ...]

Both sides build the same descriptions, run for the same time and record the output through a 10 ms filter.
The error is the RMSE against the exact function of the exact input, passed through the same filters.
Our default spreads the neurons' tuning evenly, so the error is also given with tuning drawn at random, as Nengo's is.
"""

import argparse
import json
import os
import subprocess
import sys
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from scipy.signal import lfilter

DT, SYNAPSE, PROBE = 0.001, 0.005, 0.01


def filtered(values, tau=SYNAPSE):
    kept = np.exp(-DT / tau)
    return lfilter([0, 1 - kept], [1, -kept], values, axis=0)


class Ours:
    layout = "spread"

    def __init__(self, seed):
        import simgui

        simgui.set_threads(1)
        self.rules, self.sim = simgui.rules, simgui.Simulation(seed=seed, dt=DT)

    def stimulus(self, values):
        return self.sim.add_stimulus(None, values)

    def ensemble(self, size, dimensions=1, radius=1, rates=(200, 400)):
        rates = self.rules.Uniform(*rates)
        return self.sim.add_ensemble(None, size, dimensions, radius=radius, max_rates=rates, layout=self.layout)

    def readout(self, dimensions=1):
        return self.sim.add_readout(None, dimensions)

    def connect(self, source, target, function=None):
        self.sim.connect(source, target, function=function)

    def finish(self, output):
        self.trace = self.sim.record(output, synapse=PROBE)
        self.sim.run(0)

    def run(self, seconds):
        self.sim.run(seconds=seconds)
        return self.trace.values


class OursDrawnAtRandom(Ours):
    layout = "random"


class Nengo:
    def __init__(self, seed):
        import nengo

        nengo.rc["decoder_cache"]["enabled"] = "False"
        self.nengo, self.network = nengo, nengo.Network(seed=seed)
        self.network.__enter__()

    def stimulus(self, values):
        if isinstance(values, str):
            return self.nengo.Node(python_function(values, "t"))
        return self.nengo.Node(self.nengo.processes.Piecewise(dict(values)) if isinstance(values, dict) else values)

    def ensemble(self, size, dimensions=1, radius=1, rates=(200, 400)):
        return self.nengo.Ensemble(size, dimensions, radius=radius, max_rates=self.nengo.dists.Uniform(*rates))

    def readout(self, dimensions=1):
        return self.nengo.Node(size_in=dimensions)

    def connect(self, source, target, function=None):
        self.nengo.Connection(source, target, function=function and python_function(function, "x"))

    def finish(self, output):
        self.probe = self.nengo.Probe(output, synapse=PROBE)
        self.network.__exit__(None, None, None)
        self.sim = self.nengo.Simulator(self.network, dt=DT, progress_bar=False)

    def run(self, seconds):
        with self.sim:
            self.sim.run(seconds)
        return self.sim.data[self.probe]


def python_function(formula, variable):
    return eval(f"lambda {variable}: ({formula})", vars(np).copy())


def signal(values, times):
    if isinstance(values, str):
        return np.atleast_2d(python_function(values, "t")(times)).T
    steps = values if isinstance(values, dict) else {0: values}
    return np.array(list(steps.values()), float)[np.searchsorted(list(steps), times + DT / 2) - 1, None]


# Each model builds itself on a side, and returns its output, its duration and its ideal answer at given times.


def addition(side):
    total = side.ensemble(100)
    for value in (-0.5, 0.3):
        side.connect(side.stimulus(value), term := side.ensemble(100))
        side.connect(term, total)
    return total, 1.0, lambda times: filtered(filtered(signal(-0.2, times)))


def chain(count, size, formula="sin(2*pi*t)", dimensions=1, seconds=2.0):
    def ideal(times):
        values = signal(formula, times)
        for _ in range(count):
            values = filtered(values)
        return values

    def build(side):
        last = side.stimulus(formula)
        for _ in range(count):
            side.connect(last, last := side.ensemble(size, dimensions))
        return last, seconds, ideal

    return build


def function_of(formula, function, size, dimensions=1, outputs=1, rates=(200, 400), seconds=1.0):
    def build(side):
        side.connect(side.stimulus(formula), ensemble := side.ensemble(size, dimensions, rates=rates))
        side.connect(ensemble, output := side.readout(outputs), function)

        def ideal(times):
            values = np.array(python_function(function, "x")(filtered(signal(formula, times)).T))
            return filtered(values.reshape(outputs, -1).T)

        return output, seconds, ideal

    return build


def two_inputs(function, scale, both_radius, output_radius):
    inputs = {0: 0, 2.5: scale, 4: -scale}, {0: scale, 1.5: 0.2 * scale, 3: 0, 4.5: 0.2 * scale}

    def ideal(times):
        pair = [filtered(filtered(signal(steps, times))) for steps in inputs]
        return filtered(python_function(function, "x")(pair))

    def build(side):
        both, output = side.ensemble(220, 2, both_radius), side.ensemble(100, 1, output_radius)
        for place, steps in enumerate(inputs):
            side.connect(side.stimulus(steps), factor := side.ensemble(100, 1, scale))
            side.connect(factor, both[place])
        side.connect(both, output, function)
        return output, 5.0, ideal

    return build


def waves(count, amplitude, hertz=lambda place: 1):
    return ", ".join(f"{amplitude}*sin(2*pi*{hertz(place)}*t + {place})" for place in range(count))


# Five harmonics at an RMS of 0.5, like white noise up to 5 Hz, that stay within the radius.
NOISE = " + ".join(f"0.316*sin(2*pi*{k}*t + {np.pi * k * k / 5:.3f})" for k in range(1, 6))
MODELS = {
    "addition": addition,
    "channel": chain(2, 100),
    "squaring": function_of(NOISE, "x*x", 30, rates=(80, 100)),
    "multiplication": two_inputs("x[0]*x[1]", 1, 1, 1),
    "multiplication-radius-10": two_inputs("x[0]*x[1]", 10, 15, 20),
    "square-plus-y": two_inputs("x[0]**2 + x[1]", 1, 1.5, 1.5),
    "chain-50x200": chain(50, 200),
    "single-2000x8": chain(1, 2000, waves(8, 0.3), 8, 1.0),
    # No default was chosen by looking at these.
    "sine-of-x": function_of("0.9*sin(2*pi*t)", "sin(3*x)", 60),
    "3-D-products": function_of(waves(3, 0.5, lambda k: k + 1), "x[0]*x[1], abs(x[2])", 450, 3, 2),
    "5-D-length": function_of(waves(5, 0.4, lambda k: 0.7 + k / 2), "sqrt(x[0]**2 + x[3]**2)", 600, 5),
}


def measure(side_type, name, seeds):
    """Medians of build time and speed, and the mean error. The first trial only warms up."""
    rows = []
    for seed in [0, *range(seeds)]:
        start = time.perf_counter()
        side = side_type(seed)
        output, seconds, ideal = MODELS[name](side)
        side.finish(output)
        built = time.perf_counter()
        values = side.run(seconds)
        speed = len(values) / (time.perf_counter() - built)
        wanted = filtered(ideal(np.arange(1, len(values) + 1) * DT), PROBE)
        rows.append((built - start, speed, np.sqrt(np.mean((values - wanted) ** 2))))
    builds, speeds, errors = np.array(rows[1:]).T
    return np.median(builds), np.median(speeds), errors.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS))
    parser.add_argument("--nengo", metavar="PYTHON", help="an interpreter that has Nengo and SciPy")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_peer:
        return print(json.dumps(measure(Nengo, options.models[0], options.seeds)))
    print("| Model | RMSE | of Nengo's | Like for like | Steps/s | times Nengo | Build (ms) | of Nengo's |")
    print("|---" * 8 + "|")
    for name in options.models:
        ours, theirs = measure(Ours, name, options.seeds), [np.nan] * 3
        if options.nengo:
            command = [options.nengo, __file__, name, "--as-peer", "--seeds", str(options.seeds)]
            theirs = json.loads(subprocess.check_output(command))
        (build, speed, error), ratios = ours, np.divide(ours, theirs)
        alike = measure(OursDrawnAtRandom, name, options.seeds)[2] / theirs[2]
        errors = f"{error:.3g} | {ratios[2]:.2f} | {alike:.2f}"
        cells = f"{errors} | {speed:,.0f} | {ratios[1]:.0f} | {build * 1000:.1f} | {ratios[0]:.2f}"
        print(f"| {name} | {cells} |", flush=True)
    return None


if __name__ == "__main__":
    sys.exit(main())
