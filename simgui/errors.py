"""Every error a user can cause. The message names the cause and, where there is one, the remedy."""

import difflib
from collections.abc import Iterable
from itertools import islice


class SimguiError(Exception):
    """The root of our errors: always fit to show to a user as it is."""


class InvalidValue(SimguiError, ValueError):
    """A value was refused. `field` is its dotted path, so that a form can show the reason beside it."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.field, self.reason = field, reason

    def __str__(self) -> str:
        return f"{self.field}: {self.reason}" if self.field else self.reason

    def within(self, parent: str) -> InvalidValue:
        return InvalidValue(".".join(filter(None, (parent, self.field))), self.reason)


class NotFound(SimguiError, LookupError):
    """Nothing has that name, or the object was deleted."""


class FileError(SimguiError):
    """A file could not be read or written."""


class Diverged(SimguiError, ArithmeticError):
    """A value stopped being finite. The simulation stands at the last finite step."""


class Caution(UserWarning):
    """A setting is valid, but may not do what its user expects. `Simulation.cautions` lists them all."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """The remedy for a misspelt word: its near match, or else the first few choices."""
    known = {choice.lower(): choice for choice in islice(choices, 5000)}
    if close := difflib.get_close_matches(str(word).lower()[:100], known, n=1):
        return f"did you mean '{known[close[0]]}'?"
    listed = ", ".join(islice(known.values(), 12)) + (", …" if len(known) > 12 else "")
    return f"choose from {listed}" if known else "there are none"
