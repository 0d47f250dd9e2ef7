"""How long `simgui mark` takes over a zip file of 200 different hand-ins: python benchmarks/marking.py [LAB ...]

One is cut short, and one has 100,000 extra neurons. The whole command is timed, with compiled code on disk.
"""

import csv
import io
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import simgui
from simgui import labs
from simgui.formats import native

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.labs.solutions import solve

COUNT = 200


def write_handins(name, path):
    sim = labs.student_copy(simgui.load(name))
    solve(name, sim)
    labs.check(sim, max(place for place, step in enumerate(labs.lab_of(sim).steps, 1) if step.checks))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(COUNT):
            sim.seed = number
            if number == COUNT - 1:
                crowd = sim.add_population("crowd", 100_000)
                crowd.set(**{"rule.bias": 2, "rule.noise": 0.1})
            text = native.network_text(sim.model)
            archive.writestr(
                f"Student {number}_{number}_assignsubmission_file/lab.net", text[: None if number else 500]
            )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["lab-logic-gates", "lab-forager", "lab-spiking", "lab-ensembles"]:
        with tempfile.TemporaryDirectory() as folder:
            write_handins(name, path := Path(folder, "all.zip"))
            began = time.perf_counter()
            command = [sys.executable, "-m", "simgui", "mark", name, str(path), "--csv", "-"]
            output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
            seconds, rows = time.perf_counter() - began, list(csv.DictReader(io.StringIO(output)))
        full, troubled = sum(row["score"] == row["out_of"] for row in rows), sum(bool(row["problem"]) for row in rows)
        print(f"{name}: {len(rows)} hand-ins in {seconds:.1f} s; {full} with full marks, {troubled} with a problem")
