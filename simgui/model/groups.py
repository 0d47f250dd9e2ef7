"""Groups of neurons, and the projections between them."""

import functools
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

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
from simgui.spec import Spec, param, trait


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


def link_formula(of: str, example: str) -> Any:
    help = f"Gives each link its {of}, also when the links are drawn again, such as {example}."
    return param("", help, title=f"{of.capitalize()} formula", none="none", max_length=2000, advanced=True)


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
    weight_formula: str = link_formula("weight", "rand() * exp(-abs(i - j)/10)")
    weight_profile: Profile = profile("weight")
    space: Space = space()
    synapse: float = synapse()
    delay: float = delay()
    """The longest, if each link has its own."""
    delay_distribution: Distribution | None = delay_distribution()
    delay_formula: str = link_formula("delay", "(1 + rand())*ms")
    synapse_model: SynapseModel | None = synapse_model(stateful=False)
    port: str = port()
    frozen: bool = param(False, "Hold the weights: learning is skipped.")
    lesioned: bool = param(False, "Switch it off: it carries and learns nothing, and keeps its weights.", advanced=True)
    learning: LearningRule | None = param(None, "How the weights change as the network runs.")
    modulator: int = modulator()
    links: Annotated[Any, PlainValidator(Matrix.of)] = param(..., "The links themselves.", internal=True, bulk=True)


@functools.cache
def deriving_fields(schema: type[Spec]) -> list[str]:
    """The flags that features have added to projections, each to say that the links follow from its own fields."""
    return [name for name, field in schema.model_fields.items() if trait(field, "derives_links")]
