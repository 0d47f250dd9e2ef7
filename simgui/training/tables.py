"""Fills the table: from numbers, from a file, or from what the creature smells."""

import os
import re
import warnings
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.editing.neurons import Neurons
from simgui.errors import Caution, InvalidValue
from simgui.formats.sheets import read_dataset
from simgui.model.columns import Floats
from simgui.model.dataset import Column, Dataset, Role, Type
from simgui.model.network import NOBODY
from simgui.rules.activations import Array
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.circuit import Circuit
from simgui.training.data import ExampleData
from simgui.training.losses import one_hot
from simgui.training.roles import (
    ColumnKeys,
    like,
    matching_order,
    places_of,
    target_candidates,
    with_targets,
    without_ids,
)
from simgui.training.sample_data import TrialData, data_of
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import MAX_NUMBERS, Examples, Training

NOTHING = "nothing"
"""The label of a place where the creature smells no object."""


class _Amount(Spec):
    places: int = param(1, "How many places to smell at.", ge=1, le=MAX_NUMBERS // 100)


def use_table(
    sim: Simulation,
    inputs: Any,
    targets: Any = None,
    *,
    target: ColumnKeys | None = None,
    ignore: ColumnKeys = (),
    types: Mapping[str | int, Type] | None = None,
    roles: Mapping[str | int, Role] | None = None,
    **settings: Any,
) -> Dataset:
    """Learn from a table. Returns its columns, which print as what is used and what is not.

    Args:
        sim: Gets the table, as one edit.
        inputs: A CSV, text or .xlsx file, or else numbers as rows x columns.
        targets: For an array, a class or some numbers for each row. For a file, how many of its last columns they are.
        target: The file's columns to predict, by heading or by position from 0.
        ignore: The file's columns to leave out.
        types: By column, "number", "category", "text" or "date".
        roles: By column, "input", "target", "label" or "ignored".
        **settings: Those of `sim.training`, such as `held_out`.
    """
    if isinstance(inputs, str | os.PathLike):
        data = read_dataset(inputs)
        if targets is not None:
            if not isinstance(targets, int) or targets < 1 or target is not None:
                raise InvalidValue("targets", "with a file, it counts the last columns; name a column with target=")
            target = [place for place in data.having("input") if not data.columns[place].words][-targets:]
        data = with_roles(sim, data, target, ignore, roles or {})
        for key, type_ in (types or {}).items():
            data = data.with_type(data.find(key, "types"), type_)
        use_dataset(sim, data, **settings)
        unused = len(data.having("label", "ignored")) - len(places_of(data, ignore, "ignore"))
        if data.left_out or data.notes or (unused > 0 and not roles):
            warnings.warn(str(data), Caution, stacklevel=2)
        return data
    if target is not None or ignore or types or roles:
        raise InvalidValue("", "target, ignore, types and roles name the columns of a file, and not of an array")
    rows = _columns("inputs", inputs)
    names, labels, count = [f"input {number}" for number in range(1, rows.shape[1] + 1)], None, 1
    if targets is None and settings.get("autoencoder"):
        use_dataset(sim, data := Dataset(tuple(Column(name=name) for name in names), rows), **settings)
        return data
    if np.iterable(targets) and all(isinstance(each, str) for each in targets):
        labels = targets
    else:
        if len(wanted := _columns("targets", targets)) != len(rows):
            raise InvalidValue("targets", f"should have {len(rows):,} rows like the inputs, not {len(wanted):,}")
        rows, count = np.hstack((rows, wanted)), wanted.shape[1]
        names += [f"target {number + 1}" for number in range(count)]
    missing = np.isnan(rows)
    whole = Training(table=Examples(names, np.where(missing, 0, rows), labels), targets=count)
    data = whole.dataset()
    if missing.any():
        values = data.values.copy()
        values[:, : len(names)][missing] = np.nan
        use_dataset(sim, data := Dataset(data.columns, values), **settings)
        warnings.warn(str(data), Caution, stacklevel=2)
    else:
        with sim.edit("Change table"):
            sim.training.set(table=whole.table, targets=count, **settings)
    return data


def with_roles(
    sim: Simulation,
    data: Dataset,
    target: ColumnKeys | None = None,
    ignore: ColumnKeys = (),
    roles: Mapping[str | int, Role] = MappingProxyType({}),
    ask: Callable[[Dataset, list[int]], list[int]] | None = None,
) -> Dataset:
    """The table with a role for each column, by the arguments of `use_table`.

    `ask` chooses the targets where several columns could be meant. Without it, that is an error.
    """
    settings, ignored = sim.model[TRAINING], places_of(data, ignore, "ignore")
    targets = [] if target is None else places_of(data, target, "target")
    if both := sorted(set(targets) & set(ignored)):
        raise InvalidValue("ignore", f"{data.listed(both)} is the target, so it cannot be ignored")
    old = settings.dataset() if settings.table and sim.link_count else None
    given = {data.find(key, "roles"): role for key, role in roles.items()}
    order = matching_order(data, old) if old else None
    if old and order:
        data = like(data, old, order, roles=not (targets or ignored or roles))
    if not data.having("target"):
        data = without_ids(data)
    for place in ignored:
        data = data.with_role(place, "ignored")
    for place, role in given.items():
        data = data.with_role(place, role)
    if not targets and not data.having("target") and len(targets := target_candidates(data)) > 1:
        if not ask:
            names = ", ".join(f"'{data.columns[place].name}'" for place in targets[:20])
            raise InvalidValue("target", f"could be any of {names}; name one with target= or --target")
        targets = ask(data, targets)
    data = with_targets(data, targets)
    if order:
        return Dataset(tuple(data.columns[place] for place in order), data.values[:, order], data.notes)
    return data


def use_dataset(sim: Simulation, data: Dataset, **settings: Any) -> None:
    """Learn from a table whose columns have their roles, as one edit."""
    table, count = Examples.from_dataset(data)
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
    """Put a row's or a picture's numbers on the network's inputs. The next step gives its answer."""
    circuit = Circuit(sim)
    if not isinstance(data := data_of(circuit), ExampleData) or data.timed or not 0 <= row < len(data.inputs):
        raise InvalidValue("row", "is not in the table that the network learns from")
    _show(sim, circuit, data.inputs[row])


def play_trial(sim: Simulation, number: int) -> None:
    """Reset the simulation, and run it through one of the trials or sentences, counted from 0."""
    circuit = Circuit(sim)
    if not isinstance(data := data_of(circuit), TrialData) or not 0 <= number < len(data.lengths):
        raise InvalidValue("number", "is not that of a trial that the network learns from")
    steps = data.take(np.array([number])).inputs[:, 0]
    sim.reset()
    for values in steps if steps.ndim == 2 else one_hot(steps, len(circuit.inputs)):
        _show(sim, circuit, values)
        sim.step()


def _show(sim: Simulation, circuit: Circuit, values: Array) -> None:
    inputs = Neurons(sim, circuit.inputs)
    with sim.edit("Show row"):
        for group in sim.groups:
            if hasattr(group.role, "value") and group.neurons == inputs:
                group.value = values
        inputs.set(activation=values)
        inputs[~inputs.clamped].set(clamped=True)
        if any(inputs.column("sensor")):
            sim.mode = "none"  # or the smells would replace the row


def _record(sim: Simulation, points: Floats) -> list[str]:
    things, old = sim.world.objects, sim.model[TRAINING].table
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
        if old.source:
            use_dataset(sim, _with_rows(old.source, smells, labels))
        else:
            sim.training.table = Examples(old.names, np.vstack((old.values, smells)), [*old.labels, *labels])
    return labels


def _with_rows(data: Dataset, inputs: Floats, classes: list[str]) -> Dataset:
    (target,), rows = data.having("target"), np.full((len(inputs), len(data.columns)), np.nan)
    words = list(dict.fromkeys([*data.columns[target].words, *classes]))
    rows[:, data.having("input")], rows[:, target] = inputs, [words.index(each) for each in classes]
    columns = data.with_column(target, data.columns[target].replace(words=words)).columns
    return Dataset(columns, np.vstack((data.values, rows)), data.notes)


def _columns(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.array(values, float)
    except TypeError, ValueError:
        array = np.zeros(())
    if array.ndim not in (1, 2) or not array.size:
        raise InvalidValue(name, "should be rows of numbers, all equally long")
    return array.reshape(len(array), -1)
