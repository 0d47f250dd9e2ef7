"""Rebuild the bundled networks: python scripts/examples/build.py [NAME ...]

Every other module in this folder is a topic. Its EXAMPLES maps each example's name to a function that builds it.
"""

import argparse
import runpy
from collections.abc import Callable
from pathlib import Path

import simgui

HERE = Path(__file__).resolve()
NETWORKS = HERE.parents[2] / "networks"


def builders() -> dict[str, Callable[[], simgui.Simulation]]:
    topics = (runpy.run_path(str(path)) for path in sorted(HERE.parent.glob("*.py")) if path != HERE)
    return {name: build for topic in topics for name, build in topic["EXAMPLES"].items()}


def main() -> None:
    known = builders()
    parser = argparse.ArgumentParser(description="Rebuild the bundled networks.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="the examples to build (default: all)")
    parser.add_argument("--into", type=Path, default=NETWORKS, help="the folder to write to (default: networks)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no example is named {', '.join(unknown)}; choose from {', '.join(known)}")
    for name in arguments.names or known:
        path = arguments.into / f"{name}.net"
        known[name]().save(path)
        print(path)


if __name__ == "__main__":
    main()
