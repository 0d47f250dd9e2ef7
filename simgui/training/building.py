"""Builds a network that fits a task or the table."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.layers import add_layer, layer_kinds
from simgui.editing.network import as_point
from simgui.errors import InvalidValue, suggest
from simgui.model.columns import objects
from simgui.model.edits import Assign
from simgui.model.samples import Images
from simgui.model.wiring import Sensor
from simgui.rules.trials import Task
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit, Untrainable
from simgui.training.data import scaling_of, task_group
from simgui.training.network import Network
from simgui.training.sample_data import data_of, examples_of, note_forgetting
from simgui.training.tables import smelt_channel
from simgui.training.writing import write

_SPACING = 240.0
_TASK_UNITS, _TABLE_UNITS = 64, 16
_Point = tuple[float, float]


def task_kinds() -> dict[str, type[Task]]:
    """Every declared task's class, by its name."""
    return {word: kind for word, kind in rules.Role.kinds.items() if issubclass(kind, Task)}


def build_network(
    sim: Simulation,
    task: Task | str | None = None,
    *,
    kind: rules.Layer | str | None = None,
    units: int | None = None,
    at: Sequence[float] | None = None,
) -> Group:
    """Add inputs, a hidden layer and outputs for a task or, without one, for the table. Returns the outputs.

    Args:
        sim: Gets the network, as one edit.
        task: A task or its name, such as "perceptual-decision".
        kind: The hidden layer or its name. Usually "lstm" for a task, and "dense" for a table.
        units: The hidden layer's size. Usually 64 for a task, and 16 for a table.
        at: The inputs' x and y on the canvas. Usually below all that is there.
    """
    x, y = _free_row(sim) if at is None else as_point(at)
    places = [(x + column * _SPACING, y) for column in range(3)]
    alone = not len(sim.model.links) and not len(sim.model.projections)
    with sim.edit("Build network"):
        if task is None:
            outputs = _for_examples(sim, kind, units, places)
        else:
            outputs = _for_task(sim, _task(task), kind or "lstm", _TASK_UNITS if units is None else units, places)
        sim.training.set(inputs="", outputs="" if alone else outputs.name)
        start_afresh(sim)
    return outputs


def use_task(sim: Simulation, task: Task | str) -> None:
    """Give the network another task, or build one if it has none."""
    try:
        circuit = Circuit(sim)
    except Untrainable:
        circuit = None
    with sim.edit("Choose task"):
        if not (circuit and circuit.task_group):
            build_network(sim, task)
            return
        circuit.task_group.role = task = _task(task)
        if circuit.tiers[-1].layer:
            Group(sim, circuit.tiers[-1].group).size = len(task.answers)
            _label(Group(sim, circuit.tiers[-1].group), task.answers)
        start_afresh(sim)


def start_afresh(sim: Simulation) -> None:
    """Initialise all that can be trained again, with random weights and the initial biases, as one edit."""
    circuit = Circuit(sim)
    network = Network(circuit, data_of(circuit).scaling, np.float64)
    with sim.edit("Forget training"):
        network.initialise(sim.random())
        write(sim, network, "")
        sim.history.apply("", Assign("trained", None))
        note_forgetting(sim, circuit)


def _task(task: Task | str) -> Task:
    if isinstance(task, Task):
        return task
    if (word := str(task).lower()) not in task_kinds():
        raise InvalidValue("task", f"'{task}' is not known; {suggest(word, task_kinds())}")
    return task_kinds()[word]()


def _for_task(sim: Simulation, task: Task, kind: rules.Layer | str, units: int, places: list[_Point]) -> Group:
    _require_memory(kind)
    if fresh := not len(sim.model.neurons):
        sim.settings.set(dt=task.step, mode="none")
    if (source := task_group(sim)) is None:
        source = sim.add_group(_name(sim, "task"), task, at=places[0], columns=1)
    source.role = task
    hidden = add_layer(sim, _name(sim, "memory"), units, kind, places[1], {})
    outputs = add_layer(sim, _name(sim, "choice"), len(task.answers), "softmax", places[2], {"columns": 1})
    _label(outputs, task.answers)
    sim.connect(source, hidden)
    sim.connect(hidden, outputs)
    if fresh:
        sim.gauge.neurons = hidden
        sim.gauge.set(method="pca", colour="condition", condition="answer", trajectory=True)
    return outputs


def _require_memory(kind: rules.Layer | str) -> None:
    layer = kind if isinstance(kind, rules.Layer) else layer_kinds().get(str(kind).lower())
    if layer and not layer.loops:
        looping = " or ".join(word for word, each in layer_kinds().items() if each.loops)
        raise InvalidValue("kind", f"a {layer.kind} layer has no memory, so it cannot learn a task; choose {looping}")


def _for_examples(sim: Simulation, kind: rules.Layer | str | None, units: int | None, places: list[_Point]) -> Group:
    data, samples = examples_of(sim.model.training), sim.model.training.samples
    kind = kind or ("lstm" if data.timed else "dense")
    units = (_TASK_UNITS if samples else _TABLE_UNITS) if units is None else units
    names, size = data.input_names, len(data.output_names)
    inputs = sim.add_population(_name(sim, "inputs"), len(names), rules.Linear(), places[0], clamped=True)
    inputs.columns = math.prod(samples.shape[1:]) if isinstance(samples, Images) else int(len(names) <= 10)
    _label(inputs, names)
    if all(map(smelt_channel, names)):
        inputs.neurons.set(sensor=objects([Sensor(channel=smelt_channel(name)) for name in names]))
    hidden = add_layer(sim, _name(sim, "hidden"), units, kind, places[1], {})
    sim.connect(inputs, hidden)
    name, fields = _name(sim, "outputs"), {"columns": int(size <= 10)}
    if data.shares:
        last = rules.Softmax() if data.exclusive else rules.Dense(function="sigmoid")
        outputs = add_layer(sim, name, size, last, places[2], fields)
    else:  # a slope for each lets small weights reach targets of any size
        outputs = sim.add_population(name, size, rules.Linear(), places[2], stage=hidden.stage + 1, **fields)
        slopes = np.abs(scaling_of(data.targets)).max(axis=0).tolist()
        outputs.neurons.set(rule=objects([rules.Linear(slope=slope) for slope in slopes]))
    _label(outputs, data.output_names)
    sim.connect(hidden, outputs, hidden.role.usual_weights(units))
    return outputs


def _label(group: Group, labels: Iterable[str]) -> None:
    group.neurons.set(label=objects([label[:1000] for label in labels]))


def _name(sim: Simulation, name: str) -> str:
    return next(sim.model.free_names(name, 2)) if name in sim else name


def _free_row(sim: Simulation) -> tuple[float, float]:
    lowest = np.concatenate([sim.model.groups["y"], sim.model.neurons["y"]])
    return 0.0, float(lowest.max()) + 1.25 * _SPACING if len(lowest) else 0.0
