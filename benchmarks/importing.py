"""Opening Simbrain's files, beside merely parsing their XML with the standard library.

`python benchmarks/importing.py FOLDER` takes the five largest files under a folder of Simbrain's own.
With or without one, it also makes networks of growing size, to show that the time grows no faster than the file.
"""

import argparse
import io
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import simgui

ROUNDS = 5
NEURON = """<Neuron><updateRule class="LinearRule"><slope>1.0</slope><bias>0.0</bias><clipping>true</clipping>
<upperBound>1.0</upperBound><lowerBound>-1.0</lowerBound></updateRule><id>Neuron_{0}</id><activation>0.5</activation>
<x>{1}</x><y>{2}</y><clamped>false</clamped></Neuron>"""
SYNAPSE = """<Synapse><source reference="../../../neuronList/Neuron[{1}]"/>
<target reference="../../../neuronList/Neuron[{2}]"/><learningRule class="HebbianRule"><learningRate>0.1</learningRate>
</learningRule><id>Synapse_{0}</id><strength>0.1</strength><delay>0</delay><frozen>false</frozen></Synapse>"""


def made_network(folder, size):
    neurons = "".join(NEURON.format(n, n % 50 * 40, n // 50 * 40) for n in range(size))
    synapses = "".join(SYNAPSE.format(n, n // 10 + 1, n * 7 % size + 1) for n in range(10 * size))
    path, tag = folder / f"made-{size}.xml", "org.simbrain.network.core.Network"
    path.write_text(f"<{tag}><neuronList>{neurons}</neuronList><synapseList>{synapses}</synapseList></{tag}>")
    return path


def parts(path):
    if not zipfile.is_zipfile(path):
        return [path.read_bytes()]
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist()]


def parse_only(path):
    for part in parts(path):
        with suppress(ElementTree.ParseError):  # lessons are HTML
            ElementTree.parse(io.BytesIO(part))


def best_time(work, path):
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work(path)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    found = [path for path in folder.rglob("*") if path.suffix in (".zip", ".xml", ".net")] if folder else []
    largest = sorted(found, key=lambda path: -sum(map(len, parts(path))))[:5]
    print("| File | XML (MB) | Neurons | Links | Opening (s) | Times parsing alone |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for path in largest + [made_network(Path(scratch), size) for size in (200, 2000)]:
            sim, seconds = simgui.load(path), best_time(simgui.load, path)
            size, ratio = sum(map(len, parts(path))) / 1e6, seconds / best_time(parse_only, path)
            counts = f"{len(sim.neurons):,} | {sim.link_count:,}"
            print(f"| {path.name} | {size:.1f} | {counts} | {seconds:.3f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
