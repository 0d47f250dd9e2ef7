"""Everything that a `.net` file holds."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from simgui.model.gauge import Dots, Gauge
from simgui.model.network import Link, Neuron, Preferences
from simgui.model.table import Table
from simgui.model.world import Creature, World, WorldObject
from simgui.spec import Spec, param

Mode = Literal["none", "world-to-network", "network-to-world", "both"]


class Run(Spec):
    """How the simulation runs."""

    seed: int = param(0, "The same seed gives the same random choices.", ge=0, lt=2**63)
    dt: float = param(0.001, "The length of a step.", unit="s", title="Time step", ge=1e-9, le=1e6)
    mode: Mode = param("both", "Which way network and world talk.", title="Interaction")
    speed: float = param(30.0, "How fast Play runs; inf is flat out.", unit="steps/s", gt=0, allow_inf_nan=True)

    @property
    def senses(self) -> bool:
        return self.mode in ("world-to-network", "both")

    @property
    def acts(self) -> bool:
        return self.mode in ("network-to-world", "both")


class Notes(Spec):
    notes: tuple[Annotated[str, Field(max_length=1_000_000)], ...] = param(
        (), "Paragraphs of plain text that travel with the file."
    )


class Model:
    """Plain data. Edits change it, and the engine advances its clock and its live columns."""

    def __init__(self) -> None:
        self.neurons = Table("neuron", Neuron, limit=1_000_000)
        self.links = Table("link", Link, limit=10_000_000)
        self.objects = Table("object", WorldObject, limit=10_000)
        self.creatures = Table("creature", Creature, limit=1)
        self.run = Run()
        self.preferences = Preferences()
        self.world = World()
        self.gauge = Gauge()
        self.dots = Dots()
        self.notes: tuple[str, ...] = ()
        self.step = 0
        self.draws = 0
        """How many random edits there have been; each draws from its own stream."""
        self.names: dict[str, tuple[str, int]] = {}
        """The table and id of everything that has a name."""

    @property
    def tables(self) -> dict[str, Table]:
        """In an order in which a table refers only to earlier ones."""
        return {"neurons": self.neurons, "links": self.links, "objects": self.objects, "creatures": self.creatures}

    def free_names(self, stem: str, first: int = 1) -> Iterator[str]:
        return (name for number in itertools.count(first) if (name := f"{stem}{number}") not in self.names)
