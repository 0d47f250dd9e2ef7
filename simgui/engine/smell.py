"""What the creature smells, and how that reaches its input neurons."""

import math
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.program import Call
from simgui.engine.records import Records, parameters, records
from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.model.wiring import SITES, Sensor
from simgui.model.world import USUAL_CHANNELS

_SET, _ADD = 0, 1


def smell(
    x: Floats, y: Floats, heading: Floats, sites: Records, objects: Records, signatures: Floats, smells: Floats
) -> None:
    """Fill `smells[site, channel]`. An object counts in full within `near` and fades linearly until `far`."""
    for s in range(len(sites)):
        site, total = sites[s], smells[s]
        here_x, here_y = x[site.creature], y[site.creature]
        if site.reach != 0.0:
            angle = math.radians(heading[site.creature] + site.angle)
            here_x += site.reach * math.cos(angle)
            here_y -= site.reach * math.sin(angle)
        for channel in range(len(total)):
            total[channel] = 0.0
        for o in range(len(objects)):
            thing = objects[o]
            distance = math.sqrt((thing.x - here_x) ** 2 + (thing.y - here_y) ** 2)
            if distance <= thing.near or distance < thing.far:
                share = 1.0 if distance <= thing.near else (thing.far - distance) / (thing.far - thing.near)
                for channel in range(len(total)):
                    total[channel] += share * signatures[o, channel]


def sense(sensors: Records, smells: Floats, activation: Floats, drive: Floats) -> None:
    for s in range(len(sensors)):
        sensor = sensors[s]
        value = sensor.gain * smells[sensor.site, sensor.channel - 1]
        if sensor.effect == _SET:
            activation[sensor.row] = value
        else:
            drive[sensor.row] += value


def wired(model: Model, column: str) -> tuple[Ids, list[Any]]:
    """The rows of the neurons that have a sensor, or a motor, oldest first, and those sensors or motors."""
    neurons = model.neurons
    rows = np.flatnonzero(neurons[column].astype(bool))
    rows = rows[np.argsort(neurons["id"][rows])]
    return rows, neurons[column][rows].tolist()


class Smelling:
    """The world's smells as arrays. It stays valid while only the creature moves."""

    def __init__(self, model: Model) -> None:
        self._model = model
        rows, sensors = wired(model, "sensor")
        self._sensors = parameters(Sensor, sensors, row=rows)
        objects, creatures, world = model.objects, model.creatures, model.world
        ids = objects.ids
        given = objects.read("signature", ids)
        channels = max(USUAL_CHANNELS, *map(len, given), *self._sensors.channel.tolist(), 0)
        signatures = np.zeros((len(ids), channels))
        for padded, signature in zip(signatures, given, strict=True):
            padded[: len(signature)] = signature
        angle, reach = creatures["whisker_angle"][0], creatures["whisker_length"][0]
        sites = records(creature=[0] * len(SITES), angle=[0.0, angle, -angle], reach=[0.0, reach, reach])
        places = records(x=objects.read("x", ids), y=objects.read("y", ids), near=world.near, far=world.far)
        self._smells = np.zeros((len(sites), channels))
        self._scene = (sites, places, signatures)

    def now(self) -> Floats:
        """The smell at each of `SITES`, by channel."""
        kernel, args = self._smell_call(len(SITES))
        kernel(*args)
        return self._smells.copy()

    @staticmethod
    def key(model: Model) -> Any:
        """Changes whenever this must be built again."""
        whiskers = model.creatures.stamp("whisker_angle", "whisker_length")
        return model.neurons.stamp("sensor"), model.objects.stamp("x", "y", "signature"), whiskers, model.world

    def lower(self, context: Context) -> None:
        sensors = self._sensors.copy()
        if not len(sensors) or not self._model.run.senses:
            return
        sensors.effect[context.spiking[sensors.row]] = _ADD  # a spiking neuron takes a smell as a current
        context.sensed[sensors.row[sensors.effect == _SET]] = context.driven[sensors.row] = True
        arguments = (sensors, self._smells, context.activation, context.drive)
        context.sense += [self._smell_call(sensors.site.max() + 1), (sense, arguments)]

    def _smell_call(self, site_count: int) -> Call:
        creatures, (sites, *objects) = self._model.creatures, self._scene
        return smell, (creatures["x"], creatures["y"], creatures["heading"], sites[:site_count], *objects, self._smells)
