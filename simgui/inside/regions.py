"""What a network with two inputs answers at each point of their plane."""

from dataclasses import dataclass, field

import numpy as np

from simgui.editing.neurons import Neurons
from simgui.errors import InvalidValue
from simgui.gauge.geometry import spread
from simgui.gauge.responses import MOVES, SteadyResponse
from simgui.model.columns import Floats, Ids
from simgui.model.copies import deep_copy
from simgui.plots.kinds import labelled
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit, NeuronChoice, names_in_setting, sinks_of
from simgui.training.data import TableData, task_group
from simgui.training.network import Network
from simgui.training.sample_data import data_of
from simgui.training.tiers import Untrainable
from simgui.training_data.parts import TRAINING

_MARGIN, _MOST_ROWS, _WORK = 0.15, 2000, 2_000_000_000
MAX_UNITS = 1000


class _Grid(Spec):
    resolution: int = param(100, "The points along each side.", ge=2, le=300)


@dataclass(frozen=True, eq=False)
class Regions:
    """The answers on a grid.

    Attributes:
        names: Those of the two inputs.
        x, y: Their values at the centres of the columns and rows.
        values: The activations, as rows x columns x units.
        classes: What the units can answer. It is empty for one unit that gives an amount.
        choices: Each point's place in `classes`, as rows x columns.
        points, targets: Up to 2,000 of the table's rows, and the place in `classes` of each, or else -1.
    """

    names: list[str]
    x: Floats
    y: Floats
    values: Floats
    classes: list[str]
    choices: Ids
    points: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    targets: Ids = field(default_factory=lambda: np.zeros(0, np.int64))


def decision_regions(sim: Simulation, layer: NeuronChoice | None = None, *, resolution: int = 100) -> Regions:
    """The answers of the outputs, or of `layer`, over the plane of a network's two inputs. It changes nothing.

    The grid covers the table's rows, or else -1 to 1, with a margin. A network that the trainer cannot take, or that
    has a loop, runs from rest for 20 steps at each point (0.4 s once anything spikes), and the last half is averaged.
    """
    return regions_of(sim, layer, _Grid.check("resolution", resolution))


def regions_of(
    sim: Simulation, layer: NeuronChoice | None, resolution: int, parameters: Array | None = None
) -> Regions:
    """`parameters` are those of a trainer's network, to be used in place of the simulation's."""
    try:
        circuit: Circuit | None = Circuit(sim)
    except Untrainable:
        circuit = None
    ids = Neurons.of(sim, layer).ids if layer is not None else circuit.outputs if circuit else far_end(sim)
    if not 0 < len(ids) <= MAX_UNITS:
        raise InvalidValue("", f"decision regions can be drawn for 1 to {MAX_UNITS:,} neurons, and not {len(ids):,}")
    if circuit and not np.isin(ids, circuit.inner_ids).all():
        circuit = None
    inputs = circuit.inputs if circuit else _inputs_of(sim, ids)
    if len(inputs) != 2:
        remedy = "; choose two with Use as Inputs for Training" * (
            len(inputs) > 2 and not (sim.model[TRAINING].has_examples or task_group(sim))
        )
        raise InvalidValue("", f"decision regions need a network with two inputs, and this has {len(inputs):,}{remedy}")
    table = _table(sim, circuit.outputs if circuit else ids)
    low, high = (table.inputs.min(axis=0), table.inputs.max(axis=0)) if table else (-np.ones(2), np.ones(2))
    margin = _MARGIN * np.where(high > low, high - low, 1)
    x, y = np.linspace(low - margin, high + margin, resolution).T
    grid = np.stack(np.meshgrid(x, y), axis=2).reshape(-1, 2)
    if circuit and not circuit.liquid:
        network = Network(circuit, None if parameters is None else data_of(circuit).scaling)
        if parameters is not None and parameters.shape == network.parameters.shape:
            network.parameters[:] = parameters
        steps = MOVES if network.stateful else 1
        parts = network.responses(np.broadcast_to(grid, (steps, *grid.shape)), ids)
        values = np.concatenate([part[steps // 2 :].mean(axis=0) for part in parts])
    else:
        values = _simulated(sim, inputs, ids, grid)
    values = values.reshape(resolution, resolution, -1)
    names, classes = (labelled(sim, sim.model.names_of("neurons", each)) for each in (inputs, ids))
    classes, choices = classes if len(ids) > 1 else [], values.argmax(axis=2)
    if not table:
        return Regions(names, x, y, values, classes, choices)
    rows = spread(len(table.inputs), _MOST_ROWS)
    targets = np.full(len(rows), -1)
    answering = np.array_equal(ids, circuit.outputs) if circuit else len(ids) == table.targets.shape[1]
    if answering and table.classifies and (table.exclusive or len(ids) == 1):
        classes, choices = table.answers, table.choices(values)[..., 0]
        targets = table.choices(table.targets[rows])[:, 0]
    return Regions(table.input_names, x, y, values, classes, choices, table.inputs[rows].astype(float), targets)


def far_end(sim: Simulation) -> Ids:
    """The neurons at which links end and none begin."""
    if not len(ids := sinks_of(sim.model)):
        raise InvalidValue("", "no neuron is plainly an output; select the one to show")
    return ids


def _inputs_of(sim: Simulation, ids: Ids) -> Ids:
    """Those named in the training settings, or else the neurons upstream that are clamped or have no links in."""
    if names := names_in_setting(sim, "inputs"):
        return Neurons.of(sim, names).ids
    sources, targets = sim.model.links["source"], sim.model.links["target"]
    projections = [(Neurons.of(sim, each.source).ids, Neurons.of(sim, each.target).ids) for each in sim.projections]
    seen, new = np.zeros(0, np.int64), ids
    while len(new):
        seen, free = np.union1d(seen, new), new[~Neurons(sim, new).column("clamped")]
        feeding = [sources[np.isin(targets, free)], *(own for own, into in projections if np.isin(into, free).any())]
        new = np.setdiff1d(np.concatenate(feeding), seen)
    fed = np.isin(seen, np.concatenate([targets, *(into for _, into in projections)]))
    return np.setdiff1d(seen[~fed | Neurons(sim, seen).column("clamped")], ids)


def _table(sim: Simulation, outputs: Ids) -> TableData | None:
    try:
        table = TableData(sim.model[TRAINING], len(outputs), list(Neurons(sim, outputs).column("label")))
    except Untrainable:
        return None
    return table if table.inputs.shape[1] == 2 else None


def _simulated(sim: Simulation, inputs: Ids, ids: Ids, grid: Floats) -> Floats:
    twin = Simulation(model=deep_copy(sim.model))
    Neurons(twin, inputs).set(clamped=True)
    response = SteadyResponse(twin.model, ids, senses=False)
    if response.work * len(grid) > _WORK:
        raise InvalidValue("resolution", "is too high for running so large a network at each point; lower it")
    return response.over(grid, "neurons", inputs, ["activation"] * 2)
