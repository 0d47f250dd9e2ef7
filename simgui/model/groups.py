"""Groups of neurons, and the projections between them."""

from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from simgui.model.matrix import Matrix
from simgui.model.network import NOBODY, Name, coordinate, delay, stage, synapse, unique_name
from simgui.rules import Distribution, LearningRule, Population, Role
from simgui.spec import Spec, param


class Group(Spec):
    """Neurons that belong together. They are rows of the neurons' table, which point at it."""

    name: Name = unique_name()
    label: str = param("", "Free text, shown on the canvas.", max_length=1000)
    role: Role = param(Population(), "What it does as a whole.", title="Kind")
    columns: int = param(0, "The width of its grid; 0 makes it square.", ge=0, le=10**6, advanced=True)
    x: float = coordinate(0.0, "Its place on the canvas, rightwards.", advanced=True)
    y: float = coordinate(0.0, "Its place on the canvas, downwards.", advanced=True)
    stage: int = stage()


class Projection(Spec):
    """Many links as one object. Each end is a group or a single neuron."""

    source_group: int = param(NOBODY, "The group it starts at.", refers="groups", internal=True)
    source_neuron: int = param(NOBODY, "Or else the neuron it starts at.", refers="neurons", internal=True)
    target_group: int = param(NOBODY, "The group it ends at.", refers="groups", internal=True)
    target_neuron: int = param(NOBODY, "Or else the neuron it ends at.", refers="neurons", internal=True)
    pattern: Literal["all-to-all", "one-to-one", "random", "given"] = param("all-to-all", "Which pairs are linked.")
    probability: float = param(0.1, "The chance that each pair is linked.", ge=0, le=1)
    self_links: bool = param(True, "Let a neuron link to itself.", title="Allow self-links", advanced=True)
    distribution: Distribution | None = param(None, "Where new weights come from; None keeps them.", title="Weights")
    synapse: float = synapse()
    delay: float = delay()
    frozen: bool = param(False, "Hold the weights: learning is skipped.")
    learning: LearningRule | None = param(None, "How the weights change as the network runs.")
    links: Annotated[Any, PlainValidator(Matrix.of)] = param(..., "The links themselves.", internal=True, bulk=True)
