"""Fills the table: from numbers, from a file, or from what the creature smells."""

import os
import re
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.sheets import Sheet, read_sheet
from simgui.model.network import NOBODY
from simgui.model.training import MAX_NUMBERS, Examples
from simgui.simulation import Simulation
from simgui.simulation.network import Neurons
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit
from simgui.training.data import TableData, data_of

NOTHING = "nothing"
"""The label of a place where the creature smells no object."""
_MOST_LONE_CLASSES = 100
"""If more rows than this each have a text of their own, the texts are names and not classes."""


class _Amount(Spec):
    places: int = param(1, "How many places to smell at.", ge=1, le=MAX_NUMBERS // 100)


def use_table(sim: Simulation, inputs: Any, targets: Any = None, **settings: Any) -> None:
    """Learn from rows of numbers with their targets or labels, or from a CSV file that holds both.

    A file's text is the class of each row. Without text, or given a number of `targets`, its last columns are targets.
    """
    if isinstance(inputs, str | os.PathLike):
        inputs = read_sheet(inputs)
    if isinstance(inputs, Sheet):
        names_rows = inputs.labels and _MOST_LONE_CLASSES < len(inputs.labels) == len(set(inputs.labels))
        table = Examples(inputs.names, inputs.values, None if targets or names_rows else inputs.labels)
        count = targets or 1
    else:
        rows = _columns("inputs", inputs)
        names = [f"input {number}" for number in range(1, rows.shape[1] + 1)]
        if np.iterable(targets) and all(isinstance(target, str) for target in targets):
            table, count = Examples(names, rows, targets), 1
        else:
            if len(wanted := _columns("targets", targets)) != len(rows):
                raise InvalidValue("targets", f"should have {len(rows):,} rows like the inputs, not {len(wanted):,}")
            count = wanted.shape[1]
            names += [f"target {number + 1}" for number in range(count)]
            table = Examples(names, np.hstack((rows, wanted)))
    with sim.edit("Change table"):
        sim.training.set(table=table, targets=count, **settings)


def record_smell(sim: Simulation) -> str:
    """Add a row for where the creature stands. Returns its label."""
    creature = sim.world.creature
    return _record(sim, np.array([[creature.x, creature.y]]))[0]


def record_smells(sim: Simulation, places: int = 500) -> None:
    """Add a row for each of so many random places in the world."""
    size = (_Amount.check("places", places), 2)
    with sim.edit("Record smells"):
        _record(sim, sim.random().uniform(0, (sim.world.width, sim.world.height), size))


def smelt_channel(heading: str) -> int:
    """The channel that a recorded column holds, or 0."""
    return int(match[1]) if (match := re.fullmatch(r"smell ([1-9]\d{0,2})", heading)) else 0


def show_row(sim: Simulation, row: int) -> None:
    """Put a row's numbers on the network's inputs. The next step gives its answer."""
    circuit = Circuit(sim)
    if not isinstance(data := data_of(circuit), TableData) or not 0 <= row < len(data.inputs):
        raise InvalidValue("row", "is not in the table that the network learns from")
    inputs = Neurons(sim, circuit.inputs)
    with sim.edit("Show row"):
        for group in sim.groups:
            if hasattr(group.role, "value") and group.neurons == inputs:
                group.value = data.inputs[row]
        inputs.set(activation=data.inputs[row])
        inputs[~inputs.clamped].set(clamped=True)
        if any(inputs.column("sensor")):
            sim.mode = "none"  # or the smells would replace the row


def _record(sim: Simulation, points: Any) -> list[str]:
    things, old = sim.world.objects, sim.model.training.table
    if not len(things):
        raise InvalidValue("", "the world has no objects to smell; add some first")
    smells = sim.world.smell_at(points, without=sim.world.creature)
    nearest, least = np.full(len(points), NOBODY), np.full(len(points), np.inf)
    for index, place in enumerate(zip(things.x, things.y, strict=True)):
        distances = np.hypot(*(points - place).T)
        nearest[distances < least], least = index, np.minimum(least, distances)
    labels = np.where(smells.any(axis=1), things.kind[nearest], NOTHING).tolist()
    if old is None or not len(old.values):
        wired = [sensor.channel for sensor in sim.neurons.column("sensor") if sensor]
        names = [f"smell {channel}" for channel in wired or range(1, smells.shape[1] + 1)]
        old = Examples(names, np.zeros((0, len(names))), [])
    if old.labels is None or not all(channels := [smelt_channel(name) for name in old.names]):
        raise InvalidValue("", "the table holds other things than smells; clear it first")
    smells = np.pad(smells, ((0, 0), (1, max(channels))))[:, channels]
    with sim.edit("Record smell"):
        sim.training.table = Examples(old.names, np.vstack((old.values, smells)), [*old.labels, *labels])
    return labels


def _columns(name: str, values: Any) -> Any:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        array = np.zeros(())
    if array.ndim not in (1, 2) or not array.size:
        raise InvalidValue(name, "should be rows of numbers, all equally long")
    return array.reshape(len(array), -1)
