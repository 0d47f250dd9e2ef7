"""Some sections name things by text, as a path. That text follows when they are renamed."""

import re
from collections import ChainMap
from collections.abc import Container, Iterable, Mapping
from typing import Any

from simgui.model.model import Model


class Renaming:
    """A section's value that holds paths gets one in its method `renamed`, and calls it on each.

    `new` gives the new name for each old one, and `known` holds at least all the old names.
    """

    def __init__(self, new: Mapping[str, str], known: Container[str]) -> None:
        self.new = {old: name for old, name in new.items() if old and name and name != old}
        self._known = known

    def followed(self, model: Model) -> dict[str, Any]:
        """The model's sections that mention an old name, as they should now read."""
        values = {name: own for name, own in vars(model).items() if self.new and hasattr(own, "renamed")}
        return {name: renamed for name, own in values.items() if (renamed := own.renamed(self)) != own}

    def __call__(self, path: str) -> str:
        """Such as `a`, `a->b`, `cells[3].voltage` or `a, b.damage`."""
        stem = self._stem(path)
        is_one = stem and not re.search(",|->", path.replace(stem, "", 1))  # a name itself may hold either
        return "".join(map(self._one, [path] if is_one else re.split("(,|->)", path)))

    def _one(self, text: str) -> str:
        stem = self._stem(text)
        return text.replace(stem, self.new[stem], 1) if stem in self.new else text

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
    changes = Renaming(new, known).followed(model)
    before = {attribute: getattr(model, attribute) for attribute in changes}
    vars(model).update(changes)
    back = Renaming({name: old for old, name in new.items()}, model.names).followed(model) if changes else {}
    return {attribute: value for attribute, value in before.items() if back.get(attribute) != value}
