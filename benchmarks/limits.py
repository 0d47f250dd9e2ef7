"""Tries the limits of docs/limits.md, each in a process whose time and memory are capped. Linux and macOS only.

At a limit the thing is made, run and saved. Just past it, it must be refused. Name words to try only some rows.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

import simgui
from simgui import rules
from simgui.formats import sheets

SECONDS, BYTES = 90, 8 * 2**30
FOLDER = tempfile.TemporaryDirectory()
FILE = Path(FOLDER.name) / "trial.net"


def opened(text):
    FILE.write_text(text, encoding="utf-8")
    return simgui.load(FILE)


def lines(key, line, count):
    return f"{key} = [\n" + "".join(f"{{ {line.replace('#', str(n))} }},\n" for n in range(count)) + "]\n"


def world(key, line):
    return lambda count: opened("format = 1\n" + "objects = []\n" * (key != "objects") + lines(key, line, count))


def network(content):
    return opened(f"format = 1\n[network]\nneurons = []\nlinks = []\n{content}")


def built(build):
    def make(amount):
        build(sim := simgui.Simulation(), amount)
        return sim

    return make


def pair(sim, sources, targets, rule=None, **how):
    return sim.connect(sim.add_population("a", sources, rule), sim.add_population("b", targets, rule), 0.001, **how)


def time_constants(sim, count):
    sources, target = sim.add_neurons(count, rules.LIF(bias=2)), sim.add_neuron("b", rules.LIF())
    sim.connect(sources, target).synapse = 0.001 * np.arange(1, count + 1)


def projections(sim, count):
    cells = sim.add_population("cells", 2)
    for _ in range(count):
        sim.connect(cells, cells, 0.001)


def noises(sim, count):
    for _ in range(count):
        sim.add_stimulus(None, rules.Noise(high=10_000))


def table(sim, count):
    simgui.use_table(sim, np.zeros((count // 10, 9)), np.zeros(count // 10))


def sparse_file(size):
    with FILE.open("w") as stream:
        stream.write("format = 1\n" * 100)
        stream.truncate(size)
    return simgui.load(FILE)


def archive(size):
    with zipfile.ZipFile(FILE, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("contents.xml", "<a>" + " " * size + "</a>")
    return simgui.load(FILE)


def markup(inside):
    root = "org.simbrain.network.core.Network"
    return opened(f"<{root}><neuronList/><synapseList/><groupList/>{inside}</{root}>")


# The title, what makes so many, an amount at the limit if there is a meaningful one, and an amount past it.
TRIALS = [
    ("Neurons", built(lambda sim, n: sim.add_population("a", n)), 10**6, 10**6 + 1),
    ("Single links", built(lambda sim, n: sim.connect(sim.add_neurons(n), sim.add_neurons(5000))), 2000, 2001),
    ("Links in a projection", built(lambda sim, n: pair(sim, n, 10_000)), 10_000, 10_001),
    ("Groups", built(lambda sim, n: [sim.add_population(None, 1) for _ in range(n)]), 10_000, 10_001),
    ("Projections", built(projections), 10_000, 10_001),
    ("Delay in steps", built(lambda sim, n: pair(sim, 250, 250, delay=n / 1000)), 100_000, 100_001),
    ("Delay times neurons", built(lambda sim, n: pair(sim, 9999, 1, rules.Linear(), delay=n / 1000)), 5000, 5001),
    ("Time constants", built(time_constants), 64, 65),
    ("Signals made ahead", built(noises), 7, 8),
    ("Ensemble", built(lambda sim, n: sim.add_ensemble("a", n, 512)), 10_000, 10_001),
    ("Stimulus", built(lambda sim, n: sim.add_stimulus("a", np.zeros(n))), 10**6, 10**6 + 1),
    ("Formula", built(lambda sim, n: sim.add_stimulus("a", "t," * n)), 1000, 1001),
    ("Trial", built(lambda sim, n: sim.add_group("a", rules.Role.kinds["go-no-go"](delay=n))), 490, 500),
    ("Training table", built(table), 10**7, 10**7 + 10),
    ("Plots", built(lambda sim, n: [sim.plots.add("time-series", sim.add_neurons(100)) for _ in range(n)]), 32, 33),
    ("Note", built(lambda sim, n: setattr(sim, "notes", "é\n" * (n // 2))), 10**6, 10**6 + 2),
    ("Texts", lambda n: network(lines("texts", "x = #", n)), 10_000, 10_001),
    ("Objects", world("objects", 'kind = "fish", x = #, y = 9, speed = 1, signature = [1]'), 10_000, 10_001),
    ("Walls", world("walls", "x1 = #, y1 = 0, x2 = #, y2 = 9"), 10_000, 10_001),
    ("Creatures", world("creatures", 'name = "c#", x = #'), 1000, 1001),
    ("Brackets", lambda n: network("step = " + "[" * n + "]" * n), None, 100_000),
    ("File", sparse_file, None, 10**9 + 1),
    ("CSV columns", lambda n: sheets.parse_sheet(("0.5," * n)[:-1] + "\n" + ("1.5," * n)[:-1]), 10**5, 10**5 + 1),
    ("CSV numbers", lambda n: sheets.parse_sheet(("1," * 999 + "2\n") * (n // 1000)), 5 * 10**7, 5 * 10**7 + 1000),
    ("Archive", archive, None, 10**8 + 1),
    ("XML elements", lambda n: markup("<a/>" * n), 1_999_990, 2_000_001),
    ("XML nesting", lambda n: markup("<a>" * n + "</a>" * n), 1990, 2001),
]


def attempt(make, amount, results):
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    try:
        if isinstance(sim := make(amount), simgui.Simulation):
            sim.run(2)
            sim.save(FILE.with_stem("saved"))
        outcome = "Works"
    except simgui.SimguiError:
        outcome = "Refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    results.put(f"{outcome}, {time.process_time():.1f} s, {peak:,.0f} MB")


def capped(make, amount):
    if amount is None:
        return ""
    context = multiprocessing.get_context("fork")
    process = context.Process(target=attempt, args=(make, amount, results := context.SimpleQueue()))
    process.start()
    process.join()
    return "FAILED" if results.empty() else results.get()


if __name__ == "__main__":
    simgui.load("lif-neuron").run(1)  # so that no trial pays for the imports
    print("| Limit | At it | Past it |\n|---|---|---|", flush=True)
    for title, make, *amounts in TRIALS:
        if any(word.lower() in title.lower() for word in sys.argv[1:] or [""]):
            print(f"| {title} | {' | '.join(capped(make, amount) for amount in amounts)} |", flush=True)
