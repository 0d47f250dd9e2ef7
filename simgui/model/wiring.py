"""How neurons are wired to the creature."""

from typing import Literal, get_args

from simgui.spec import Spec, param

MAX_CHANNELS = 1000
Compass = Literal["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
COMPASS: tuple[str, ...] = get_args(Compass)
Site = Literal["nose", "left whisker", "right whisker"]
SITES: tuple[str, ...] = get_args(Site)


class Sensor(Spec):
    """Makes a neuron an input: it smells one channel of the world."""

    channel: int = param(1, "Which number of the objects' signatures it smells, from 1.", ge=1, le=MAX_CHANNELS)
    site: Site = param("nose", "Where on the creature it smells.")
    gain: float = param(1.0, "Multiplies the smell.", advanced=True)
    effect: Literal["set", "add"] = param("set", "Set the activation, or add to the neuron's input.", advanced=True)


class Motor(Spec):
    """Makes a neuron an output: it moves the creature."""

    direction: Literal[Compass, "forward", "left", "right"] = param(
        "north", "The most active compass neuron wins. Forward, left and right act in proportion."
    )
    gain: float = param(1.0, "Multiplies the movement.", advanced=True)
