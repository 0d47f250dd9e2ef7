"""The gauge's section of a `.net` file."""

from typing import Any

from simgui.model import Model
from simgui.model.gauge import Gauge


def write_gauge(model: Model) -> dict[str, Any]:
    return model.gauge.plain()


def read_gauge(model: Model, content: dict[str, Any]) -> None:
    model.gauge = Gauge(**content)
