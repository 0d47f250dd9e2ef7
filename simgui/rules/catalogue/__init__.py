"""Well-known models as equations, to pick from and then edit."""

from typing import Any

from simgui.errors import NotFound, suggest
from simgui.rules.catalogue import neurons, synapses
from simgui.rules.catalogue.entry import Entry

LIBRARY: dict[str, Entry] = neurons.ENTRIES | synapses.ENTRIES


def library(name: str, /, **constants: Any) -> Any:
    """The `Equations` or `Synapse` of that name in `LIBRARY`, with other values for any of its constants.

    A value is text such as "10*nS", or a number in SI units.
    """
    if (entry := LIBRARY.get(str(name).lower())) is None:
        raise NotFound(f"the library has no '{name}'; {suggest(name, LIBRARY)}")
    return entry.build().replace(**{f"constants.{each}": value for each, value in constants.items()})
