"""Turns a draft into an ordinary model."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from simgui import plugins, rules
from simgui.environments.smell.parts import WORLD
from simgui.gauge.dots import Dots
from simgui.gauge.parts import DOTS, GAUGE
from simgui.model import Model
from simgui.model.columns import Column, Ids, objects
from simgui.model.edits import insertion
from simgui.model.matrix import Matrix, SparseIndex
from simgui.model.table import START
from simgui.model.wiring import Drive, Motor, Probe, Sensor
from simgui.plots.entries import MAX_PLOTS, PlotEntry, PlotKind, Subject
from simgui.plots.saving import PLOTS
from simgui.rules.variables import DECLARED
from simgui.simbrain.draft import Body, Cell, Draft, Fields, Named, Reading, Style, Unit, insert_rows
from simgui.simbrain.placing import place_networks, table_places
from simgui.training_data.parts import TRAINING
from simgui.training_data.rows import Seen
from simgui.training_data.settings import Examples

_PLOTTED_STEPS = 200
_MOST_LINES = 100
_TIMED_SPEED = 500.0
_WIDEST_ROW = 5
_EARLY_START = {"x": 100.0, "y": 100.0}


def assemble(draft: Draft, model: Model) -> None:
    """Adds the draft to `model`, which has no creature yet."""
    plugins.load()  # which declares the kinds of plot
    _give_names([*draft.units, *draft.layers, *draft.sources, *draft.bodies], taken := set(model.names))
    if draft.dt:
        model.run = model.run.replace(dt=draft.dt, speed=_TIMED_SPEED)
    if increments := [size for size, _ in draft.increments.most_common() if size > 0]:
        model.preferences = model.preferences.replace(increment=increments[0])
    model.notes += tuple(draft.notes)
    _add_world(draft, model, taken)
    place_networks(draft)
    _join_inputs(draft)
    _choose_outputs(draft)
    neurons = _add_neurons(draft, model)
    links = _add_links(draft, model, neurons)
    _add_stimuli(draft, model, neurons)
    insert_rows(model, "texts", [fields for _, fields in draft.texts])
    _add_plots(draft, model, neurons, links)
    _add_training(draft, model)
    if model.period > 1 and any(unit.actions for unit in draft.units):
        draft.report.add("With spiking neurons the creatures move every 20 ms, not at every step")


def _give_names(things: Sequence[Named], taken: set[str]) -> None:
    """Each keeps its id, behind its component's name only if another component has that id too."""
    owners = Counter(id_ for id_, _ in {(thing.id, thing.component) for thing in things})
    repeats: Counter[str] = Counter()
    for thing in things:
        wanted = f"{thing.component[:80]}/{thing.id}" if owners[thing.id] > 1 else thing.id
        name = wanted = " ".join("".join(c if c.isprintable() else " " for c in wanted[:180]).split()) or "unnamed"
        name = wanted = re.sub(r"\[(\d+)\]$", r"(\1)", name)  # which would stand for a neuron of a group
        while name in taken:
            repeats[wanted] += 1
            name = f"{wanted} ({repeats[wanted] + 1})"
        taken.add(name)
        thing.name = name


def _add_world(draft: Draft, model: Model, taken: set[str]) -> None:
    WORLD.set(model, world := draft.world or model[WORLD])
    insert_rows(model, "objects", draft.objects)
    insert_rows(model, "walls", draft.walls)
    if not draft.bodies:
        start = _EARLY_START if draft.world else {"x": world.width / 2, "y": world.height / 2}
        body = Body("creature", "", {"x": min(start["x"], world.width), "y": min(start["y"], world.height)}, (1, 1))
        _give_names([body], taken)
        draft.bodies.append(body)
    insert_rows(model, "creatures", [body.fields | {"name": body.name} for body in draft.bodies])


def _join_inputs(draft: Draft) -> None:
    for unit in draft.units:
        others = [value for value in unit.inputs if not isinstance(value, Reading)]
        if unit.overwritten and others and not unit.sums:
            draft.report.add("Neurons that a table or coupling sets are linear, and get the value as input", unit.name)
            unit.rule, unit.clamped, unit.overwritten = rules.Linear(), False, False
        for source in others:
            if isinstance(source, Unit):
                draft.report.add("A coupling between neurons is a link of weight 1", f"{source.name} → {unit.name}")
                # A coupling carries the value of the step before, even from a neuron that has updated since.
                style = Style(frozen=True, delay=float(source.stage < unit.stage))
                draft.add_links([source.index], [unit.index], [1.0], style)


def _choose_outputs(draft: Draft) -> None:
    """In Simbrain an IAC neuron ignores sources below 0. Here it is the source that holds its signal back."""
    is_iac = np.array([isinstance(unit.rule, rules.IAC) for unit in draft.units])
    if not (is_iac.any() and draft.link_count):
        return
    sources, targets = (np.concatenate([batch[end] for batch in draft.link_batches]) for end in (0, 1))
    feed_iac, feed_others = set(sources[is_iac[targets]].tolist()), set(sources[~is_iac[targets]].tolist())
    for unit in draft.units:
        if isinstance(unit.rule, rules.RateRule) and (unit.index in feed_iac or unit.index in feed_others):
            unit.rule = unit.rule.replace(output="rectified" if unit.index in feed_iac else "activation")
            if unit.index in feed_iac and unit.index in feed_others:
                draft.report.add(
                    "Neurons that feed IAC neurons send nothing below 0 to other neurons either", unit.name
                )


def _add_neurons(draft: Draft, model: Model) -> Ids:
    layers = [
        {"name": layer.name, "label": layer.label[:1000], "role": layer.role}
        | {"stage": first.stage, "x": first.x, "y": first.y}
        for layer in draft.layers
        for first in layer.units[:1]
    ]
    rows = [_neuron(unit, draft, model) for unit in draft.units]
    for layer, id_ in zip(draft.layers, insert_rows(model, "groups", layers).tolist(), strict=True):
        for unit in layer.units:
            rows[unit.index]["group"] = id_
    ids = insert_rows(model, "neurons", rows)
    for unit, row in zip(draft.units, model.neurons.rows(ids).tolist(), strict=True):
        for variable in model.neurons["rule"][row].variables() if unit.state else ():
            if variable.name in unit.state:
                for column in (variable.column, START + variable.column):
                    model.neurons[column][row] = unit.state[variable.name]
    return ids


def _neuron(unit: Unit, draft: Draft, model: Model) -> Fields:
    level = "voltage" if unit.rule.spikes else "activation"
    row = {"name": unit.name, "label": unit.label[:1000], level: unit.activation, "clamped": unit.clamped}
    row |= {"rule": unit.rule, "x": round(unit.x, 6), "y": round(unit.y, 6), "stage": unit.stage}
    return row | {"sensor": _sensor(unit, draft), "motor": _motor(unit, draft, model)}


def _creature(body: Body | None, draft: Draft) -> str:
    return body.name if body and len(draft.bodies) > 1 else ""


def _sensor(unit: Unit, draft: Draft) -> Sensor | None:
    if not (readings := [value for value in unit.inputs if isinstance(value, Reading)]):
        return None
    probes: list[Fields] = [
        probe | {"creature": _creature(body, draft), "noise": draft.smell_noise} for body, probe, _ in readings
    ]
    return Sensor(
        **probes[0],
        also=tuple(Probe(**probe) for probe in probes[1:]),
        effect="set" if unit.overwritten else "add",
        latency=draft.latency,
        initial=sum(reading.saved for reading in readings),
    )


def _motor(unit: Unit, draft: Draft, model: Model) -> Motor | None:
    drives: list[Fields] = []
    for body, direction, gain in unit.actions:
        turns = direction in ("left", "right")
        share = body.speeds[turns] / (model[WORLD].increment, model[WORLD].turn)[turns] if body else 1.0
        if not draft.world:
            draft.report.add("Outputs act at the speeds of the open world; Simbrain 2 went 2 and turned 1°", unit.name)
        drives.append({"creature": _creature(body, draft), "direction": direction, "gain": gain * share})
    if not drives:
        return None
    timing: Fields = {"latency": draft.latency, "initial": unit.activation if draft.latency else 0.0}
    return Motor(**drives[0], also=tuple(Drive(**drive) for drive in drives[1:]), **timing)


def _add_links(draft: Draft, model: Model, neurons: Ids) -> Ids:
    if not draft.link_count:
        return np.zeros(0, np.int64)
    *arrays, styles = zip(*draft.link_batches, strict=True)
    sources, targets, weights = map(np.concatenate, arrays)
    counts, dt = [len(batch) for batch in arrays[0]], model.run.dt

    def each(field: str) -> Column:
        return np.repeat([getattr(style, field) for style in styles], counts)

    with np.errstate(over="ignore", invalid="ignore"):
        columns = {
            "source": neurons[sources],
            "target": neurons[targets],
            "weight": weights * each("height"),
            "delay": np.concatenate([np.full(n, s.delay) for n, s in zip(counts, styles, strict=True)]) * dt,
            "synapse_model": objects([style.model for style in styles]).repeat(counts),
            "frozen": each("frozen"),
            "learning": objects([style.learning for style in styles]).repeat(counts),
        }
    edit = insertion(model, "links", len(weights), columns)
    edit.apply(model)
    if (responses := each("response")).any():
        model.links.ensure(DECLARED + "response")[model.links.rows(edit.rows["id"])] = responses
    return edit.rows["id"]


def _add_stimuli(draft: Draft, model: Model, neurons: Ids) -> None:
    groups = {}
    for source, (x, y) in table_places(draft).items():
        role = source.role.replace(hold=model.run.dt) if source.plays else source.role
        values = np.asarray(role.activation_at(0, model.run.dt, 0))
        columns = len(values) if len(values) <= _WIDEST_ROW else len({round(unit.x) for unit in source.meant_for})
        row = {"name": source.name, "role": role, "x": x, "y": y, "columns": columns}
        (id_,) = insert_rows(model, "groups", [row]).tolist()
        cells = {"group": id_, "rule": rules.Linear(), "activation": values}
        insertion(model, "neurons", len(values), cells).apply(model)
        groups[source] = id_, len(values)
    projections = []
    for unit in draft.units:
        for cell in unit.inputs:
            if isinstance(cell, Cell):
                id_, size = groups[cell.source]
                draft.budget.spend_elements(size // 10)
                wires = SparseIndex.of_pairs(np.array([cell.column]), np.zeros(1, np.int64), (size, 1))
                ends = {"source_group": id_, "target_neuron": int(neurons[unit.index])}
                projections.append(ends | {"pattern": "given", "frozen": True, "links": Matrix(wires, 1.0)})
    insert_rows(model, "projections", projections)


def _add_plots(draft: Draft, model: Model, neurons: Ids, links: Ids) -> None:
    for plot in draft.plots:
        units = list(dict.fromkeys(plot.units))
        ids = neurons[[unit.index for unit in units]]
        if plot.kind == "gauge":
            if model[GAUGE].on:
                draft.report.add("There is one gauge here, so further projections are left out", plot.label)
            else:
                GAUGE.set(model, model[GAUGE].replace(on=True))
                DOTS.set(model, Dots(ids if len(ids) else None))
            continue
        spiking = np.array([unit.rule.spikes for unit in units], bool)
        subjects = [Subject("neurons", tuple(ids[some].tolist())) for some in (spiking, ~spiking)]
        subjects.append(Subject("links", tuple(links[plot.links].tolist())))
        if not (shown := tuple(subject for subject in subjects if subject.ids)) or len(model[PLOTS]) == MAX_PLOTS:
            draft.report.add(
                f"Plots that show nothing here, or come after the first {MAX_PLOTS}, are left out", plot.label
            )
            continue
        kind = PlotKind.kinds[plot.kind]
        wishes = {"label": plot.label[:200], "most": min(max(len(units), len(plot.links)), _MOST_LINES)}
        wishes["seconds"] = _PLOTTED_STEPS * model.run.dt * (10 if draft.dt else 1)
        if spiking.any():
            wishes["variable"] = "voltage"
        settings = {name: value for name, value in wishes.items() if name in kind.model_fields}
        PLOTS.set(model, (*model[PLOTS], PlotEntry(len(model[PLOTS]), kind(**settings), shown)))


def _add_training(draft: Draft, model: Model) -> None:
    if draft.training:
        inputs, outputs, rows = draft.training
        table = Examples([unit.name for unit in inputs.units + outputs.units], rows)
        ends = {"inputs": inputs.name, "outputs": outputs.name, "seen": Seen(unknown=True)}
        TRAINING.set(model, model[TRAINING].replace(table=table, targets=len(outputs.units), held_out=0, **ends))
