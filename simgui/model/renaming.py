"""A sweep and the training settings name things by text. That text follows when they are renamed."""

import re
from collections import ChainMap
from collections.abc import Container, Iterable, Mapping
from typing import Any

from simgui.model.model import Model
from simgui.model.sweep import Sweep
from simgui.model.training import Training


class _Renaming:
    """`new` gives the new name for each old one, and `known` holds at least all the old names."""

    def __init__(self, new: Mapping[str, str], known: Container[str]) -> None:
        self._new = {old: name for old, name in new.items() if old and name and name != old}
        self._known = known

    def followed(self, model: Model) -> dict[str, Any]:
        """The model's attributes that mention an old name, as they should now read."""
        ways: dict[str, Any] = {"sweep": self._sweep, "training": self._training, "sections": self._sections}
        values = {attribute: way(getattr(model, attribute)) for attribute, way in ways.items() if self._new}
        return {attribute: value for attribute, value in values.items() if value != getattr(model, attribute)}

    def _sections(self, sections: dict[str, Any]) -> dict[str, Any]:
        """A section's value that holds paths has a method `renamed`, which gets what rewrites one."""
        return {name: own.renamed(self._path) if hasattr(own, "renamed") else own for name, own in sections.items()}

    def _sweep(self, sweep: Sweep) -> Sweep:
        parameters = [each.replace(path=self._path(each.path)) for each in sweep.parameters]
        parts = (measure.partition(":") for measure in sweep.measures)
        return sweep.replace(
            parameters=parameters, measures=[kind + colon + self._path(of) for kind, colon, of in parts]
        )

    def _training(self, training: Training) -> Training:
        """A table's headings may say which neuron each column feeds."""
        if (table := training.table) and not self._new.keys().isdisjoint(table.names):
            table = table.headed([self._new.get(name, name) for name in table.names])
        return training.replace(inputs=self._path(training.inputs), outputs=self._path(training.outputs), table=table)

    def _path(self, path: str) -> str:
        """Such as `a`, `a->b`, `cells[3].voltage` or `a, b.damage`."""
        stem = self._stem(path)
        is_one = stem and not re.search(",|->", path.replace(stem, "", 1))  # a name itself may hold either
        return "".join(map(self._one, [path] if is_one else re.split("(,|->)", path)))

    def _one(self, text: str) -> str:
        stem = self._stem(text)
        return text.replace(stem, self._new[stem], 1) if stem in self._new else text

    def _stem(self, text: str) -> str:
        """The name that it starts with. Names may hold dots, so the longest one wins."""
        text = text.strip()
        ends = [found.start() for found in re.finditer(r"\.|\[\d+\]|$", text[:210])]
        return next((text[:end] for end in reversed(ends) if text[:end] in self._known), "")


def follow_names(model: Model, new: Mapping[str, str], gone: Iterable[str] = ()) -> dict[str, Any]:
    """Call it once the model has the new names. `gone` are any others that it had until then.

    Returns the old attributes that renaming back would not restore, since they already mentioned a new name.
    """
    known = ChainMap[str, Any](model.names, dict.fromkeys([*new, *gone]))
    changes = _Renaming(new, known).followed(model)
    before = {attribute: getattr(model, attribute) for attribute in changes}
    vars(model).update(changes)
    back = _Renaming({name: old for old, name in new.items()}, model.names).followed(model) if changes else {}
    return {attribute: value for attribute, value in before.items() if back.get(attribute) != value}
