"""Groups of neurons, and the projections between them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from simgui.model.columns import Floats
from simgui.model.distances import Profile, Space
from simgui.model.matrix import Matrix
from simgui.model.network import (
    NOBODY,
    Name,
    coordinate,
    delay,
    modulator,
    port,
    stage,
    synapse,
    synapse_model,
    unique_name,
)
from simgui.model.slices import MAX_LENGTH, SliceText
from simgui.rules import Distribution, LearningRule, Population, Role, SynapseModel
from simgui.rules.distributions import MAX_VALUES, Places, Rows
from simgui.rules.tuning import Tuning, matrix_in
from simgui.spec import Spec, param

VECTOR_FIELDS = ("function", "source_dimensions", "target_dimensions", "scale", "transform")
"""Those from which the links of a `mapped` projection follow."""


class Group(Spec):
    """Neurons that belong together. They are rows of the neurons' table, which point at it."""

    name: Name = unique_name()
    label: str = param("", "Free text, shown on the canvas.", max_length=1000, cosmetic=True)
    role: Role = param(Population(), "What it does as a whole.", title="Kind")
    damage: float = param(0.0, "The share of its neurons that are switched off. The seed says which.", ge=0, le=1)
    columns: int = param(0, "The width of its grid; 0 makes it square.", ge=0, le=10**6, advanced=True, cosmetic=True)
    x: float = coordinate(0.0, "Its place on the canvas, rightwards.", advanced=True, cosmetic=True)
    y: float = coordinate(0.0, "Its place on the canvas, downwards.", advanced=True, cosmetic=True)
    stage: int = stage()
    tuning: Annotated[Any, PlainValidator(Tuning.of)] = param(
        None, "How an ensemble's neurons answer a vector.", internal=True, bulk=True
    )


@dataclass(frozen=True, eq=False)
class Decoders:
    """Neurons by values: what reads a function from an ensemble."""

    values: Floats
    function: Callable[[Floats], Any] | None = None
    """The Python function that they were solved for. No file holds it, and a plain pickle leaves it out."""

    def __reduce__(self) -> Any:
        return Decoders, (self.values,)

    def __deepcopy__(self, memo: Any) -> Decoders:
        return self

    def plain(self) -> dict[str, Any]:
        return {"size": len(self.values), "values": self.values.ravel()}

    @classmethod
    def of(cls, value: Any) -> Decoders | None:
        if value is None or isinstance(value, Decoders):
            return value
        size = value.get("size") if isinstance(value, dict) else None
        return cls(matrix_in(value, "values", size if type(size) is int and size > 0 else None))


def end_of(row: dict[str, Any], side: str) -> tuple[str, int]:
    """The table and id of a link's or projection's "source" or "target"."""
    if (group := row.get(f"{side}_group", NOBODY)) != NOBODY:
        return "groups", group
    return "neurons", row[side if side in row else f"{side}_neuron"]


def neuron_slice(title: str) -> Any:
    help = "Which of the group's neurons, counted from 0: 0:80 is the first 80."
    return param("", help, title=title, none="all", max_length=MAX_LENGTH)


def in_degree() -> Any:
    return param(10, "How many different sources each target gets, at random.", title="In-degree", ge=0, le=10**6)


def profile(of: str) -> Any:
    help = f"A formula of the distance d, such as exp(-(d/0.1)**2), that multiplies each pair's {of}."
    return param("", help, title=f"{of.capitalize()} by distance", none="the same at any", expression="d")


def space() -> Any:
    return param("ring", "How the neurons of each end lie, in order. Its length or side is 1.", title="Distance on a")


def delay_distribution() -> Any:
    help = "Draws a delay for each link, in seconds."
    return param(None, help, title="Delay of each link", none="One for all")


class Projection(Spec):
    """Many links as one object. Each end is a group or a single neuron."""

    source_group: int = param(NOBODY, "The group it starts at.", refers="groups", internal=True)
    source_neuron: int = param(NOBODY, "Or else the neuron it starts at.", refers="neurons", internal=True)
    target_group: int = param(NOBODY, "The group it ends at.", refers="groups", internal=True)
    target_neuron: int = param(NOBODY, "Or else the neuron it ends at.", refers="neurons", internal=True)
    source_slice: SliceText = neuron_slice("From neurons")
    target_slice: SliceText = neuron_slice("To neurons")
    pattern: Literal["all-to-all", "one-to-one", "random", "fixed in-degree", "given"] = param(
        "all-to-all", "Which pairs are linked."
    )
    probability: float = param(0.1, "The chance that each pair is linked.", ge=0, le=1)
    in_degree: int = in_degree()
    probability_profile: Profile = profile("probability")
    self_links: bool = param(True, "Let a neuron link to itself.", title="Allow self-links", advanced=True)
    distribution: Distribution | None = param(None, "Where new weights come from; None keeps them.", title="Weights")
    weight_profile: Profile = profile("weight")
    space: Space = space()
    mapped: bool = param(False, "It carries a vector, and its links follow from the next five.", internal=True)
    function: str = param(
        "",
        "A formula of x, the source's value, such as x[0]*x[1]. Empty is x itself.",
        expression="x",
        none="x, or x*x",
    )
    source_dimensions: Places = param((), "Which make up x, from 0. Empty is all.", title="From dimensions", none="all")
    target_dimensions: Places = param((), "Which it adds to, from 0. Empty is all.", title="To dimensions", none="all")
    scale: float = param(1.0, "Multiplies all that it carries.", ge=-1e100, le=1e100)
    transform: Rows = param(
        (),
        "A matrix with a row for each dimension of the target.",
        max_length=MAX_VALUES,
        advanced=True,
        none="leaves it as it is",
    )
    through_gain: bool = param(False, "The gain of the ensemble's neuron that it ends at counts.", internal=True)
    synapse: float = synapse()
    delay: float = delay()
    """The longest, if each link has its own."""
    delay_distribution: Distribution | None = delay_distribution()
    synapse_model: SynapseModel | None = synapse_model(stateful=False)
    port: str = port()
    frozen: bool = param(False, "Hold the weights: learning is skipped.")
    lesioned: bool = param(False, "Switch it off: it carries and learns nothing, and keeps its weights.", advanced=True)
    learning: LearningRule | None = param(None, "How the weights change as the network runs.")
    modulator: int = modulator()
    error: int = param(NOBODY, "Its value is the error to learn from.", title="Error from", refers="groups", weak=True)
    decoders: Annotated[Any, PlainValidator(Decoders.of)] = param(
        None, "Solved for the function.", internal=True, bulk=True
    )
    links: Annotated[Any, PlainValidator(Matrix.of)] = param(..., "The links themselves.", internal=True, bulk=True)
