"""The training section of a `.net` file."""

from typing import Any

from simgui.model import Model


def write_training(model: Model) -> dict[str, Any]:
    return {}


def read_training(model: Model, content: dict[str, Any]) -> None:
    pass
