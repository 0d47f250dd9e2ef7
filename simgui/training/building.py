"""Builds a network that fits a task or the table."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from simgui import rules
from simgui.editing.groups import Group
from simgui.editing.levels import as_point
from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue, suggest
from simgui.layers import add_layer, layer_kinds, layer_named
from simgui.model.columns import objects
from simgui.model.wiring import Sensor
from simgui.rules.trials import Task
from simgui.simulation import Simulation
from simgui.training.circuit import Circuit
from simgui.training.data import Data, ExampleData, TableData, TaskData, task_group
from simgui.training.network import Network
from simgui.training.recipes import require_nonlinearity
from simgui.training.sample_data import ImageData, SequenceData, TextData, data_of, examples_of, note_forgetting
from simgui.training.tables import smelt_channel
from simgui.training.tiers import Untrainable
from simgui.training.writing import write
from simgui.training_data.parts import TRAINED, TRAINING
from simgui.training_data.samples import Images

_SPACING = 240.0
_UNITS, _TABLE_UNITS, _RESERVOIR_UNITS, _EMBEDDING_UNITS = 64, 16, 300, 32
_MIXING_UNITS = 500
"""A reservoir needs more where the answer hangs on a product of inputs, which it has only by chance."""
_SMALL_PICTURE = 16
_Places = Iterator[tuple[float, float]]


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
    spiking: bool = False,
    **settings: Any,
) -> Group:
    """Add inputs, hidden layers and outputs for a task or, without one, for the examples. Returns the outputs.

    Args:
        sim: Gets the network, as one edit.
        task: A task or its name, such as "perceptual-decision".
        kind: The hidden layer or its name: "dense", "recurrent", "lstm", "leaky", "reservoir" or "convolutional",
            which is two convolutions with pooling and then a dense layer. Usually "lstm" for a task, trials or a text,
            "convolutional" for pictures, and "dense" for a table or an autoencoder.
        units: The hidden layer's size. Usually 64, but 16 for a table and 300 to 500 for a reservoir.
        at: The inputs' x and y on the canvas. Usually below all that is there.
        spiking: Make a reservoir of leaky integrate-and-fire neurons, for trials of your own.
        **settings: Fields of the hidden layer, such as `excitatory=0.8` or `maps=4`.
    """
    x, y = _free_row(sim) if at is None else as_point(at)
    places = ((x + column * _SPACING, y) for column in itertools.count())
    alone = not len(sim.model.links) and not len(sim.model.projections)
    task = None if task is None else _task(task)
    data: TaskData | ExampleData = TaskData(task) if task else examples_of(sim.model[TRAINING])
    layer = layer_named(kind or _usual_kind(data))
    if task:
        layer = layer.for_task(sim.dt if len(sim.model.neurons) else task.step)
    layer = layer.replace(**settings)
    units = _usual_units(data, layer) if units is None else units
    if spiking and (layer != rules.Reservoir() or not isinstance(data, SequenceData)):
        raise InvalidValue("spiking", 'needs kind="reservoir" with no other settings, and trials from use_sequences')
    with sim.edit("Build network"):
        if isinstance(data, TaskData):
            outputs = _for_task(sim, data.task, layer, units, places)
        else:
            outputs = _for_examples(sim, data, layer, units, places, spiking=spiking)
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
    with sim.edit("Forget training"):
        if isinstance(data := data_of(circuit := Circuit(sim)), ExampleData) and _refit_slopes(circuit, data):
            circuit = Circuit(sim)
        network = Network(circuit, data.scaling, np.float64)
        network.initialise(sim.random())
        if isinstance(data, ExampleData):
            network.centre_outputs(data.target_scaling[0])
        write(sim, network, "")
        sim.history.apply("", TRAINED.assign(None))
        note_forgetting(sim, circuit)


def _refit_slopes(circuit: Circuit, data: ExampleData) -> bool:
    """Linear outputs that were built for targets of quite another size get that of these. Returns whether any did."""
    outputs, spreads = Neurons(circuit.sim, circuit.outputs), data.target_scaling[1].tolist()
    old = outputs.column("rule").tolist()
    new = [
        rule.replace(slope=spread)
        if rule.kind == "linear" and rule.slope > 0 and rule.slope != 1 and not 0.1 < rule.slope / spread < 10
        else rule
        for rule, spread in zip(old, spreads, strict=False)
    ]
    if refits := len(old) == len(new) and new != old:
        outputs.set(rule=objects(new))
    return refits


def _task(task: Task | str) -> Task:
    if isinstance(task, Task):
        return task
    if (word := str(task).lower()) not in task_kinds():
        raise InvalidValue("task", f"'{task}' is not known; {suggest(word, task_kinds())}")
    return task_kinds()[word]()


def _usual_kind(data: Data) -> str:
    return "lstm" if data.timed else "convolutional" if isinstance(data, ImageData) and data.classifies else "dense"


def _usual_units(data: Data, layer: rules.Layer) -> int:
    units = _TABLE_UNITS if isinstance(data, TableData) else _UNITS if layer.learns else _RESERVOIR_UNITS
    if data.task and not data.task.separable and not layer.learns:
        return _MIXING_UNITS
    if data.output_names is data.input_names and not data.timed:  # an autoencoder needs a bottleneck
        return max(min(units, len(data.input_names) // 2), 1)
    return units


def _for_task(sim: Simulation, task: Task, kind: rules.Layer, units: int, places: _Places) -> Group:
    if not kind.loops:
        looping = " or ".join(word for word, each in layer_kinds().items() if each.loops)
        raise InvalidValue("kind", f"a {kind.kind} layer has no memory, so it cannot learn a task; choose {looping}")
    require_nonlinearity(task, [kind.linear])
    first = next(places)
    if fresh := not len(sim.model.neurons):
        sim.settings.set(dt=task.step, mode="none")
    if (source := task_group(sim)) is None:
        source = sim.add_group(_name(sim, "task"), task, at=first, columns=1)
    source.role = task
    hidden = add_layer(sim, _name(sim, "memory"), units, kind, next(places), {})
    last = rules.Softmax() if kind.learns else rules.Dense(function="linear")
    outputs = add_layer(sim, _name(sim, "choice"), len(task.answers), last, next(places), {"columns": 1})
    _label(outputs, task.answers)
    sim.connect(source, hidden)
    sim.connect(hidden, outputs)
    if fresh:
        sim.gauge.neurons = hidden
        sim.gauge.set(method="pca", colour="condition", condition="answer", trajectory=True)
    return outputs


def _for_examples(
    sim: Simulation, data: ExampleData, kind: rules.Layer, units: int, places: _Places, *, spiking: bool
) -> Group:
    samples, names, size = sim.model[TRAINING].samples, data.input_names, len(data.output_names)
    inputs = sim.add_population(_name(sim, "inputs"), len(names), rules.Linear(), next(places), clamped=True)
    inputs.columns = math.prod(samples.shape[1:]) if isinstance(samples, Images) else int(len(names) <= 10)
    _label(inputs, names)
    if all(map(smelt_channel, names)):
        inputs.neurons.set(sensor=objects([Sensor(channel=smelt_channel(name)) for name in names]))
    hidden = _add_liquid(sim, inputs, data, units, next(places)) if spiking else inputs
    for name, layer, count in () if spiking else _hidden_layers(data, kind, units):
        hidden, source = add_layer(sim, _name(sim, name), count, layer, next(places), {}), hidden
        sim.connect(source, hidden)
    name, fields = _name(sim, "outputs"), {"columns": int(size <= 10)}
    if data.shares and (kind.learns or isinstance(data, TextData)):
        last = rules.Softmax() if data.exclusive else rules.Dense(function="sigmoid")
        outputs = add_layer(sim, name, size, last, next(places), fields)
    else:  # a slope for each lets small weights reach targets of any size
        outputs = sim.add_population(name, size, rules.Linear(), next(places), stage=hidden.stage + 1, **fields)
        outputs.neurons.set(rule=objects([rules.Linear(slope=spread) for spread in data.target_scaling[1].tolist()]))
    _label(outputs, data.output_names)
    if isinstance(samples, Images) and not data.classifies:
        outputs.columns = inputs.columns
    sim.connect(hidden, outputs, rules.Dense().usual_weights(units))
    return outputs


def _add_liquid(sim: Simulation, inputs: Group, data: ExampleData, units: int, at: Sequence[float]) -> Group:
    """Its time constants are one step, and its biases differ, so that its neurons do not fire together."""
    dt, reach = sim.dt, math.sqrt(float((data.inputs**2).sum(axis=1).mean())) or 1.0
    cell = rules.LIF(tau=dt, refractory=0, rate_window=dt, reference_rate=1 / dt)
    cells = sim.add_population(_name(sim, "hidden"), units, cell, at, stage=inputs.stage + 1)
    kinds = [cell.replace(bias=bias) for bias in (0.0, 0.5, 1.0, 1.5, 2.0)]
    cells.neurons.set(rule=objects([kinds[place % len(kinds)] for place in range(units)]))
    sim.connect(inputs, cells, rules.Normal(0, 2 / reach))
    sim.connect(cells, cells, rules.Normal(0, 2 / math.sqrt(min(units, 30))), probability=min(30 / units, 1))
    return cells


def _hidden_layers(data: Data, kind: rules.Layer, units: int) -> list[tuple[str, rules.Layer, int]]:
    """The name, kind and size of each."""
    if isinstance(kind, rules.Pooling):
        raise InvalidValue("kind", "pooling learns nothing by itself; choose convolutional")
    if isinstance(data, TextData):
        return [("embedding", rules.Embedding(), _EMBEDDING_UNITS), ("hidden", kind, units)]
    if not isinstance(kind, rules.Convolutional):
        return [("hidden", kind, units)]
    shape = data.images.shape if isinstance(data, ImageData) else (0, 0)
    small = min(shape[:2]) < _SMALL_PICTURE  # which can spare less detail
    return [
        ("convolution", kind, 1),
        *([] if small else [("pooling", rules.Pooling(), 1)]),
        ("convolution", kind.replace(maps=2 * kind.maps), 1),
        ("pooling", rules.Pooling(), 1),
        ("hidden", rules.Dense(function="relu"), units),
    ]


def _label(group: Group, labels: Iterable[str]) -> None:
    group.neurons.set(label=objects([label[:1000] for label in labels]))


def _name(sim: Simulation, name: str) -> str:
    return next(sim.model.free_names(name, 2)) if name in sim else name


def _free_row(sim: Simulation) -> tuple[float, float]:
    lowest = np.concatenate([sim.model.groups["y"], sim.model.neurons["y"]])
    return 0.0, float(lowest.max()) + 1.25 * _SPACING if len(lowest) else 0.0
