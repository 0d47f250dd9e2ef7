"""The networks and worlds that come with the program."""

from importlib.resources import files
from pathlib import Path


def _bundled(package: str, suffix: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files(package))).glob(f"*{suffix}"))}


def networks() -> dict[str, Path]:
    return _bundled("simgui.networks", ".net")


def worlds() -> dict[str, Path]:
    return _bundled("simgui.worlds", ".wld")
