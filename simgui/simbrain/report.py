"""What an import could not carry over exactly."""

from simgui.formats.document import Document
from simgui.model import Model

BEYOND_BOUNDS = "Learning links beyond their bounds start at the bound, where Simbrain's first step puts them"
LOOSE_END = "Links that lack a neuron at one end are left out"
FURTHER_WORLD = "There is one world here, so further ones are left out"
UPDATE_ACTION = "Update actions and scripts are left out"
_MOST_NAMES = 8


class Report:
    """The differences from Simbrain, as sentences with the names of what they apply to."""

    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, sentence: str, subject: str = "") -> None:
        """Each sentence appears once, followed by the things it applies to."""
        self._subjects.setdefault(sentence, {})[subject[:200]] = None

    def document(self, model: Model, *, has_network: bool, has_world: bool) -> Document:
        """The report also goes into the notes, so that it stays with the file once that is saved."""
        lines = [f"{sentence}{_listed([*filter(None, names)])}." for sentence, names in self._subjects.items()]
        if lines:
            model.notes += ("Imported from Simbrain, with these differences:", *lines)
        return Document(model, has_network, has_world, imported=True, report=lines)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return f" ({', '.join(names[:_MOST_NAMES])}{more})" if names else ""
