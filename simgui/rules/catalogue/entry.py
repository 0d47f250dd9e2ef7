"""One model of the library."""

import inspect
from typing import Any


class Entry:
    """`family` is `Equations` or `Synapse`, and `source` the paper. It is parsed only when it is built."""

    def __init__(self, family: type, title: str, source: str, equations: str, **settings: Any) -> None:
        self.family, self.title, self.source = family, title, source
        self.equations, self._settings = f"# {title}: {source}\n{inspect.cleandoc(equations)}".strip(), settings

    def build(self) -> Any:
        return self.family(self.equations, **self._settings)


def named(text: str) -> dict[str, str]:
    """From "a = 1, b = 2*mV"."""
    return {name.strip(): value.strip() for name, value in (each.split("=") for each in text.split(","))}
