"""Neurons, links and the network's preferences."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator

from simgui.errors import InvalidValue
from simgui.model.wiring import Motor, Sensor
from simgui.rules import Hebbian, LearningRule, NeuronRule, SynapseModel, Threshold
from simgui.spec import Spec, param

REACH = 1e6
NEURON_SPACING = 60.0
NOBODY = -1
"""In place of an id, where a row refers to nothing."""


def _usable(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable():
        raise InvalidValue("", "should be printable text with no space at either end")
    if name.endswith("]") and re.search(r"\[\d+\]$", name):
        raise InvalidValue("", "should not end like cells[3], which stands for a neuron of a group")
    return name


Name = Annotated[str, AfterValidator(_usable)]


def unique_name(default: Any = ...) -> Any:
    return param(default, "Unique in the simulation. Python and the command line use it.", max_length=200)


def coordinate(default: Any, help: str, **traits: Any) -> Any:
    return param(default, help, ge=-REACH, le=REACH, **traits)


def stage() -> Any:
    return param(0, "A later stage sees an earlier one's outputs within the step.", ge=0, le=1000, advanced=True)


def synapse() -> Any:
    return param(0.0, "The time constant with which its effect fades; 0 acts at once.", unit="s", ge=0, le=1e6)


def delay() -> Any:
    return param(0.0, "How much longer than one step its signal takes.", unit="s", ge=0, le=1e6)


def synapse_model(stateful: bool = True) -> Any:
    """A projection keeps its links' variables in its matrix, and not in its row."""
    return param(None, "Gives each link variables and dynamics of its own.", stateful=stateful)


def modulator() -> Any:
    help = "The neuron whose activation is the reward, or the dopamine, from which it learns."
    return param(NOBODY, help, refers="neurons", weak=True, none="The environment's reward")


def port() -> Any:
    help = "The target's variable to which it adds what it delivers. Empty is the usual input."
    return param("", help, max_length=64, none="usual input")


class Neuron(Spec):
    """One unit of the network."""

    name: Name = unique_name("")
    """Empty for a cell of a group, which goes by its place, as in cells[3]."""
    label: str = param("", "Free text, shown on the canvas.", max_length=1000, cosmetic=True)
    activation: float = param(0.0, "How active it is now.", live=True)
    voltage: float = param(0.0, "A spiking neuron's membrane voltage.", live=True, rare=True)
    clamped: bool = param(False, "Hold the activation: the rule is skipped.")
    lesioned: bool = param(False, "Switch it off: it stays at 0 and sends nothing.", advanced=True)
    rule: NeuronRule = param(Threshold(), "How it answers its input.", stateful=True)
    sensor: Sensor | None = param(None, "Let it sense the world.", title="Input")
    motor: Motor | None = param(None, "Let it act in the world.", title="Output")
    x: float = coordinate(0.0, "Its place on the canvas, rightwards.", advanced=True, cosmetic=True)
    y: float = coordinate(0.0, "Its place on the canvas, downwards.", advanced=True, cosmetic=True)
    stage: int = stage()
    group: int = param(NOBODY, "The group it belongs to.", refers="groups", internal=True)


class Link(Spec):
    """Carries its source's output, times a weight, to its target."""

    source: int = param(..., "The neuron it starts at.", refers="neurons", internal=True)
    target: int = param(..., "The neuron it ends at.", refers="neurons", internal=True)
    weight: float = param(0.5, "Positive excites the target and negative inhibits it.", live=True)
    synapse: float = synapse()
    delay: float = delay()
    synapse_model: SynapseModel | None = synapse_model()
    port: str = port()
    frozen: bool = param(False, "Hold the weight: learning is skipped.")
    lesioned: bool = param(False, "Switch it off: it carries and learns nothing, and keeps its weight.", advanced=True)
    learning: LearningRule | None = param(None, "How the weight changes as the network runs.", stateful=True)
    modulator: int = modulator()


class Preferences(Spec):
    """Switches for the whole network, and the defaults for what is added to it."""

    decay: bool = param(True, "Off: no neuron loses activation by decay or leak.")
    learning: bool = param(True, "Off: no weight changes.")
    increment: float = param(0.1, "How much Up and Down change an activation or weight.", gt=0, cosmetic=True)
    show_links: bool = param(True, "Off: the canvas draws no links. They still carry signals.", cosmetic=True)
    new_rule: NeuronRule = param(Threshold(), "The rule of a new neuron.", title="New neurons", cosmetic=True)
    new_weight: float = param(0.5, "The weight of a new link.", title="New weight", cosmetic=True)
    new_learning: LearningRule | None = param(
        Hebbian(), "How links drawn on the canvas learn.", title="New links", cosmetic=True
    )
