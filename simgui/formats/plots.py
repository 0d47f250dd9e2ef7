"""The plots' section of a `.net` file."""

from typing import Any

from simgui.model import Model


def write_plots(model: Model) -> dict[str, Any]:
    return {}


def read_plots(model: Model, content: dict[str, Any]) -> None:
    pass
