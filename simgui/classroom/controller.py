"""A ready-made network that wires itself to the present environment, and the inputs that such networks share."""

import itertools

from simgui import rules
from simgui.classroom.ready_made import MAX_LAYER, Builder, ReadyMade
from simgui.editing.groups import Group
from simgui.errors import InvalidValue
from simgui.spec import param

_LONGEST_LINE = 16


def sensor_layer(builder: Builder) -> Group:
    """Add the layer "input", with a linear neuron for each of the environment's sensors."""
    sim = builder.sim
    sensors, shape = list(sim.environment.sensors(sim.model).values()), sim.environment.sensor_shape(sim.model)
    if not (sensors and sim.environment.motors(sim.model)):
        raise InvalidValue("", "this environment offers nothing to sense, or nothing to do; choose another")
    columns = shape[-1] if len(shape) > 1 else _LONGEST_LINE
    layer = builder.layer("input", len(sensors), rules.Linear(), layout="grid", columns=columns)
    layer.neurons.sensor = sensors
    return layer


class Controller(ReadyMade):
    """Has an input for all that the environment lets it sense, and an output for each action. It acts at each step."""

    kind, stem = "controller", "controller"
    advice = "Press Play to watch it act."
    hidden: int = param(8, "How many hidden neurons it has; 0 links the inputs to the outputs.", ge=0, le=MAX_LAYER)
    recurrent: bool = param(False, "Link the hidden neurons, or else the outputs, to each other, which gives a memory.")
    linked: bool = param(True, "Off: it has no links, so that you or evolution can add them.", advanced=True)
    rule: rules.NeuronRule = param(rules.Tanh(), "The rule of the hidden and output neurons.")

    def build(self, builder: Builder) -> None:
        layers = [sensor_layer(builder)]
        if self.hidden:
            layers.append(builder.layer("hidden", self.hidden, self.rule, None, "grid", columns=_LONGEST_LINE, stage=1))
        motors = list(builder.sim.environment.motors(builder.sim.model).values())
        last = builder.layer("output", len(motors), self.rule, None, "grid", columns=_LONGEST_LINE, stage=len(layers))
        last.neurons.motor = motors
        layers.append(last)
        if self.linked:
            for source, target in [*itertools.pairwise(layers), *[(layers[1], layers[1])] * self.recurrent]:
                builder.link_at_random(source, target)
