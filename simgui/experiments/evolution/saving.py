"""The two sections of a `.net` file that hold an evolution: its settings, and what has come of it."""

from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.experiments.evolution.settings import Lineage, Score, Settings
from simgui.formats.packing import pack, unpack
from simgui.model.columns import Column
from simgui.model.sections import Section
from simgui.spec import Spec, param


class _Heading(Spec):
    settings: Settings = param(Settings(), "As they stood.")
    generations: int = param(..., "How many there have been.", ge=1)
    score: Score | None = param(None, "Of the network that was chosen.")


def _write(lineage: Lineage | None) -> dict[str, Any]:
    assert lineage is not None
    heading = _Heading(settings=lineage.settings, generations=len(lineage.fitnesses), score=lineage.score)
    network = np.frombuffer(lineage.network, np.uint8)
    arrays: dict[str, Column] = {"fitnesses": lineage.fitnesses, "champions": lineage.champions, "network": network}
    return heading.plain() | {name: pack(array) for name, array in arrays.items()}


def _read(content: dict[str, Any]) -> Lineage:
    def array(name: str, dtype: type) -> Column:
        if (values := unpack(content.pop(name, None), name)).dtype != dtype or not len(values):
            raise InvalidValue(name, "the packed data is damaged")
        return values

    fitnesses, champions, network = array("fitnesses", float), array("champions", float), array("network", np.uint8)
    heading = _Heading(**content)
    count = heading.generations
    if len(fitnesses) % count or len(champions) % count or (heading.score and heading.score.generation >= count):
        raise InvalidValue("generations", "does not fit the fitnesses, the champions and the score")
    fitnesses, champions = fitnesses.reshape(count, -1), champions.reshape(count, -1)
    if not (np.abs(champions) < 1e30).all() or np.isnan(fitnesses[:, 0]).any():
        raise InvalidValue("champions", "should be finite numbers, with a fitness for each generation")
    return Lineage(heading.settings, network.tobytes(), fitnesses, champions, heading.score)


SETTINGS = Section("evolution", Settings())
LINEAGE: Section[Lineage | None] = Section("evolved", None, _write, _read, is_result=True)
