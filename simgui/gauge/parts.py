"""What the gauge adds to a model. Its settings and its dots share one section of a file."""

import copy
from typing import Any

from simgui.formats.tables import require_known
from simgui.gauge.dots import Dots, Gauge
from simgui.gauge.saving import read_gauge, write_gauge
from simgui.model import Model
from simgui.model.sections import Section


class _Settings(Section[Gauge]):
    def write(self, model: Model) -> dict[str, Any]:
        return write_gauge(model, model[self], model[DOTS])

    def read(self, model: Model, content: dict[str, Any]) -> None:
        gauge, dots = read_gauge(model, content)
        self.set(model, gauge)
        DOTS.set(model, dots)


class _Dots(Section[Dots]):
    """Unlike other sections, the dots grow in place as the network runs."""

    def add_to(self, model: Model) -> None:
        self.set(model, Dots())

    def write(self, model: Model) -> dict[str, Any]:
        return {}

    def read(self, model: Model, content: dict[str, Any]) -> None:
        require_known(content, [])

    def emptied(self, model: Model) -> Dots:
        return Dots(model[self].chosen)

    def held(self, model: Model) -> Dots:
        (dots := model[self]).follow(model.neurons)
        return copy.deepcopy(dots, {id(dots.store): dots.store})  # it only grows


GAUGE = _Settings("gauge", Gauge(), in_jobs=True)
DOTS = _Dots("dots", Dots(), is_result=True)
