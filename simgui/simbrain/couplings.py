"""Simbrain 3's couplings. Each carries a value, or a vector, from a producer in one component to a consumer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from simgui.model.wiring import MAX_CHANNELS
from simgui.simbrain.draft import Action, Cell, Draft, Fields, Plot, Reading, Source, Unit
from simgui.simbrain.markup import Node
from simgui.simbrain.network3 import Network
from simgui.simbrain.odor_worlds import Agent

_INPUTS = ("setInputValue", "setInputValues", "addInputValue", "addInputValues")
_OVERWRITES = ("setActivation", "setActivations", "forceSetActivation", "forceSetActivations")
_OUTPUTS = ("getActivation", "getActivations", "getExternalActivations", "getSpikeIndexes")
_COMMANDS = {"goStraight": "forward", "turnLeft": "left", "turnRight": "right"}
_USUAL_CHANNELS = 8
_LAST_COUNTS = "Where several couplings set one value, only the last counts, as in Simbrain"


class Scene(NamedTuple):
    """A world's creatures, by the names that couplings use."""

    agents: dict[str, Agent]


Component = Network | Scene | Source | Plot | None
Value = Unit | Cell | Reading | int
"""What a coupling carries. A number is the index of a link, whose weight it carries."""


class End(NamedTuple):
    """A producer or a consumer."""

    component: Component
    key: str
    method: str
    place: int | None


class Couplings:
    """`components` has, by its place in the archive, the Network, Scene, Source or Plot that each one became."""

    def __init__(self, components: dict[str, Component], draft: Draft) -> None:
        self._components, self._draft = components, draft
        self._drivers: dict[Node | tuple[Node, str], list[tuple[Unit, Action]]] = {}

    def add_all(self, couplings: list[Node]) -> None:
        """Turn couplings into inputs, outputs and plots, and report those that have no counterpart."""
        for coupling in couplings:
            nodes = coupling["archivedProducer"], coupling["archivedConsumer"]
            producer, consumer = map(self._end, nodes)
            values = self._produced(producer)
            self._draft.budget.spend_elements(len(values))
            if not (values and self._consumed(consumer, values)):
                ends = " → ".join(
                    f"{node.text('baseObjectKey')} {node.text('methodBaseName')}".strip() for node in nodes
                )
                self._draft.report.add("Couplings that have no counterpart are left out", ends[:120])
        for drivers in self._drivers.values():
            for unit, action in drivers:
                unit.actions.append(action)
        for scene in self._components.values():
            for agent in scene.agents.values() if isinstance(scene, Scene) else ():
                if any(part.number("amount") and part not in self._drivers for part in agent.parts.values()):
                    self._draft.report.add("Effectors that no neuron drives do not move their creature", agent.body.id)

    def _end(self, node: Node) -> End:
        place = node["argumentValues"].text("int")
        return End(
            self._components.get(node.text("parentComponentRef")),
            node.text("baseObjectKey"),
            node.text("methodBaseName"),
            int(place) if place.isdecimal() and len(place) < 9 else None,
        )

    def _produced(self, end: End) -> Sequence[Value]:
        match end.component:
            case Network() as network if end.method in _OUTPUTS:
                return _units(network, end.key)
            case Network() as network if end.method == "getStrength" and end.key in network.links:
                return [network.links[end.key]]
            case Source() as table:
                cells = [Cell(table, column) for column in range(table.role.fixed_size() or 0)]
                self._draft.budget.spend_elements(len(cells))
                column = end.key.rpartition(":")[2][:9]
                if end.method == "getValue" and column.isdecimal():
                    return cells[int(column) : int(column) + 1]
                return cells if end.method == "getVectorCurrentRow" else []
            case Scene() as scene:
                agent, sensor = _part(scene, end.key)
                return _readings(agent, sensor, end.place) if agent and sensor else []
        return []

    def _consumed(self, end: End, values: Sequence[Value]) -> bool:
        first = values[0]
        match end.component:
            case Network() as network if end.method in _INPUTS + _OVERWRITES and not isinstance(first, int):
                units = _units(network, end.key)
                for unit, value in zip(units, values, strict=False):
                    if not isinstance(value, int):
                        self._feed(unit, value, end.method)
                return bool(units)
            case Scene() as scene if isinstance(first, Unit):
                return self._drive(scene, end, first)
            case Plot() as plot if isinstance(first, Unit | int):
                plot.units.extend(value for value in values if isinstance(value, Unit))
                plot.links.extend(value for value in values if isinstance(value, int))
                return True
        return False

    def _feed(self, unit: Unit, value: Reading | Cell | Unit, method: str) -> None:
        if unit.inputs and not method.startswith("add"):
            self._draft.report.add(_LAST_COUNTS, unit.id)
            unit.inputs.clear()
        unit.inputs.append(value)
        unit.overwritten = method in _OVERWRITES

    def _drive(self, scene: Scene, end: End, unit: Unit) -> bool:
        agent, effector = _part(scene, end.key)
        if agent and not effector and end.method in _COMMANDS:
            self._drivers.setdefault((agent.node, end.method), []).append(
                (unit, Action(agent.body, _COMMANDS[end.method]))
            )
            return True
        if not (agent and effector and end.method in ("setAmount", "addAmount")):
            return False
        if effector.kind == "straightmovement":
            action = Action(agent.body, "forward", effector.number("scalingFactor", 1.0))
        elif effector.kind == "turning":
            turn = effector.number("direction", 1.0)
            action = Action(agent.body, "left" if turn >= 0 else "right", abs(turn))
        else:
            return False
        drivers = self._drivers.setdefault(effector, [])
        if drivers and end.method == "setAmount":
            self._draft.report.add(_LAST_COUNTS, end.key)
            drivers.clear()
        drivers.append((unit, action._replace(gain=action.gain * agent.node.flag("effectorsEnabled", True))))
        return True


def _units(network: Network, key: str) -> list[Unit]:
    return [network.neurons[key]] if key in network.neurons else network.groups.get(key.partition(":")[2], [])


def _part(scene: Scene, key: str) -> tuple[Agent | None, Node | None]:
    """The creature and the sensor or effector of a key such as Agent_1:sensor:Sensor_2."""
    if key in scene.agents:
        return scene.agents[key], None
    name, *part = key.rsplit(":", 2)
    agent = scene.agents.get(name)
    return agent, agent.parts.get(":".join(part)) if agent else None


def _readings(agent: Agent, sensor: Node, place: int | None) -> list[Reading]:
    if sensor.kind == "bumpsensor":
        return [Reading(agent.body, {"senses": "bump", "gain": sensor.number("bumpValue", 1.0)})]
    if sensor.kind != "smellsensor":
        return []
    saved = sensor["currentValue"].numbers()
    site = _site(agent.body.fields, sensor) | ({} if agent.node.flag("sensorsEnabled", True) else {"gain": 0.0})
    return [
        Reading(agent.body, site | {"channel": channel + 1}, saved[channel] if channel < len(saved) else 0.0)
        for channel in (range(max(len(saved), _USUAL_CHANNELS)) if place is None else [place])
        if channel < MAX_CHANNELS
    ]


def _site(creature: Fields, sensor: Node) -> Fields:
    angle, distance = math.degrees(sensor.number("theta")), sensor.number("radius")
    if distance == 0:
        return {}
    if (abs(angle), distance) == (creature.get("whisker_angle"), creature.get("whisker_length")):
        return {"site": "left whisker" if angle > 0 else "right whisker"}
    return {"angle": math.remainder(angle + 180 * (distance < 0), 360), "distance": abs(distance)}
