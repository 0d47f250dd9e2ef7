import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_lists_every_package():
    """Discovery cannot find the data folders, which are mapped into the package, so the list is written out."""
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    code = {".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "simgui").rglob("*.py")}
    assert set(setuptools["packages"]) == code | set(setuptools["package-dir"])
