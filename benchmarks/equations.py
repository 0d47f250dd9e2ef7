"""Typed networks beside Brian2's C++, on one thread: python benchmarks/equations.py BRIAN2_PYTHON [MODEL...]

Each side runs in a process of its own, with nothing compiled yet, and records every spike.
"""

import json
import os
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import simgui
from simgui import rules

HERE = Path(__file__).parent
MODELS = runpy.run_path(str(HERE / "typed_models.py"))["MODELS"]


def built(name):
    model, sim = MODELS[name], simgui.Simulation(seed=1)
    sim.dt, sim.gauge.on, split = 1e-4, False, model["size"] * 4 // 5
    cells = sim.add_population("cells", model["size"], rules.Equations(model["equations"], **model["neuron"]))
    cells.set(**{f"state.{name}": text for name, text in model["state"].items()})
    for sources, own in zip((cells[:split], cells[split:]), model["links"], strict=True):
        synapse = rules.Synapse(**{field: text for field, text in own.items() if field != "state"})
        links = sim.connect(sources, cells, probability=model["probability"], synapse=synapse, delay=model["delay"])
        for variable, text in own.get("state", {}).items():
            links.state[variable] = text
    if noise := model["poisson"]:
        synapse = rules.PoissonInput(sources=noise["sources"])
        sim.connect(sim.add_stimulus("rate", noise["rate"]), cells, noise["weight"], synapse=synapse, port="v")
    return sim


def built_in_lif():
    sim = runpy.run_path(str(HERE.parent / "scripts" / "examples" / "cuba.py"))["network"](4000)
    sim.gauge.on = False
    for plot in list(sim.plots):
        plot.remove()
    return sim


def measured(name):
    simgui.set_threads(1)
    simgui.Simulation()
    began, seconds = time.perf_counter(), MODELS.get(name, MODELS["cuba"])["seconds"]
    sim = built(name) if name in MODELS else built_in_lif()
    spikes = sim.record(sim.neurons[sim.neurons.spiking], "spikes")
    sim.run(seconds=seconds)
    first, rate, loops = time.perf_counter() - began, len(spikes) / sim.neurons.spiking.sum() / seconds, []
    for _ in range(5):
        sim.reset()
        sim.run(1)
        began = time.process_time()
        sim.run(seconds=seconds)
        loops.append(time.process_time() - began)
    return {"first": first, "loop": min(loops), "rate": rate, "MB": resource.getrusage(0).ru_maxrss / 1000}


def apart(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def main(peer, *names):
    print("| Work | Brian2 | simgui | Times as fast | First result | Rates | Memory |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as cache:
        lif = apart(sys.executable, __file__, "--one", "lif", NUMBA_CACHE_DIR=cache)  # and what any spiking run needs
        for name in names or MODELS:
            theirs = apart(peer, HERE / "brian2_equations.py", name)
            ours = apart(sys.executable, __file__, "--one", name, NUMBA_CACHE_DIR=cache)
            cells = (
                MODELS[name]["title"],
                *(f"{each['loop']:.3g} s" for each in (theirs, ours)),
                f"{theirs['loop'] / ours['loop']:.1f}",
                f"{theirs['first']:.1f} s and {ours['first']:.1f} s",
                f"{theirs['rate']:.1f} and {ours['rate']:.1f} Hz",
                f"{ours['MB']:.0f} MB",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nCUBA with the built-in LIF: {lif['loop']:.3g} s")


if __name__ == "__main__":
    print(json.dumps(measured(sys.argv[2]))) if sys.argv[1] == "--one" else main(*sys.argv[1:])
