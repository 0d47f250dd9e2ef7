"""Two workers against one: python benchmarks/sweep.py [--scale 1]

Each time is that of a whole fresh program, from its start to its exit, so starting the workers counts.
"""

import argparse
import subprocess
import sys
import time

JOBS = {
    "Forager, 28 runs": ("sweep-a-forager", "--steps", 2_000_000, "--seeds 4"),
    "CUBA with damage, 12 runs": ("cuba", "--steps", 100_000, "--seeds 4 --vary inhibitory.damage=0,0.1,0.2"),
    "Ensemble sizes, 24 runs": (
        "lesion-an-ensemble",
        "--steps",
        500_000,
        "--seeds 8 --vary cells.size=100,300,1000 --random tuning",
    ),
}


def timed(job: tuple[str, str, int, str], scale: float, workers: int) -> tuple[float, bytes]:
    name, unit, length, rest = job
    options = [name, unit, str(max(1, round(length * scale))), *rest.split(), "--workers", str(workers), "--csv", "-"]
    start = time.perf_counter()
    table = subprocess.run([sys.executable, "-m", "simgui", "sweep", *options], check=True, capture_output=True).stdout
    return time.perf_counter() - start, table


def main() -> None:
    parser = argparse.ArgumentParser(description="Time sweeps with two workers and with one.")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the length of every run")
    scale = parser.parse_args().scale
    print("| Sweep | One worker (s) | Two workers (s) | Ratio | Same table |\n|---|---|---|---|---|")
    for title, job in JOBS.items():
        timed(job, 0, 1)  # so that no kernel is left to compile
        (one, first), (two, second) = (timed(job, scale, workers) for workers in (1, 2))
        print(
            f"| {title} | {one:.1f} | {two:.1f} | {one / two:.2f} | {'yes' if first == second else 'NO'} |", flush=True
        )


if __name__ == "__main__":
    main()
