"""Simbrain's `.net` of 2003 and 2004: a comma-separated line for each neuron and each link."""

import re
from typing import Any

import numpy as np

from simgui.environments.smell.parts import WORLD
from simgui.errors import InvalidValue, suggest
from simgui.formats.document import Document
from simgui.model import Model
from simgui.rules.base import clip
from simgui.simbrain.classic_rows import LinkRow, NeuronRow
from simgui.simbrain.classic_rules import learning_rule, neuron_rule
from simgui.simbrain.classic_wiring import Wiring
from simgui.simbrain.draft import Fields, insert_rows
from simgui.simbrain.layout import spread
from simgui.simbrain.lines import content_lines, first_line, on_line
from simgui.simbrain.report import BEYOND_BOUNDS, Report

MAX_LINES = 200_000


def recognises(text: str) -> bool:
    """Whether `text` starts like a classic `.net`."""
    line = first_line(text)
    if not line:
        return bool(re.search(r"^# Neurons\s+# Weights", text[:1000], re.MULTILINE))
    return "=" not in line and bool(re.match(r"([^,]*,){5}\s*[A-Za-z][^,]*,\s*[A-Za-z][^,]*,\s*[-\d.]", line))


def parse(text: str) -> Document:
    """The network in a classic `.net`, with its import report. An error names the line."""
    model, report = Model(), Report()
    neurons, links = _rows(text)
    if neurons:
        _add_neurons(model, neurons, {link.target for link in links.values()}, report)
    _add_links(model, links, report)
    _set_increment(model, {row.increment for rows in (neurons, links) for row in rows.values()}, report)
    WORLD.complete(model)
    return report.document(model, has_network=True, has_world=False)


def _rows(text: str) -> tuple[dict[int, NeuronRow], dict[int, LinkRow]]:
    """The neurons and the links, by line number."""
    if text.count("\n") > MAX_LINES:
        raise InvalidValue("", f"has more than the limit of {MAX_LINES:,} lines")
    neurons, links = {}, {}
    for number, line in content_lines(text):
        fields: list[Any] = [field.strip() for field in line.rstrip(", ").split(",")]
        with on_line(number):
            if len(fields) == len(NeuronRow.model_fields):
                neurons[number] = NeuronRow(**dict(zip(NeuronRow.model_fields, fields, strict=True)))
            elif len(fields) == len(LinkRow.model_fields):
                links[number] = LinkRow(**dict(zip(LinkRow.model_fields, fields, strict=True)))
            else:
                raise InvalidValue("", f"has {len(fields)} fields, but a neuron has 16 and a link 8; check its commas")
    return neurons, links


def _add_neurons(model: Model, rows: dict[int, NeuronRow], targets: set[str], report: Report) -> None:
    wiring = Wiring(list(rows.values()), report)
    neurons: dict[str, Fields] = {}
    for number, row in rows.items():
        with on_line(number):
            if row.name in neurons:
                raise InvalidValue("name", f"'{row.name}' is taken; choose another")
            rule, clamped = neuron_rule(row, row.name in targets, report)
            roles = {"sensor": wiring.sensor(row), "motor": wiring.motor(row)}
            neurons[row.name] = {"name": row.name, "activation": row.activation, "rule": rule, "clamped": clamped}
            neurons[row.name] |= roles
    places = zip(neurons.values(), spread(np.array([(row.x, row.y) for row in rows.values()])).tolist(), strict=True)
    insert_rows(model, "neurons", [fields | {"x": x, "y": y} for fields, (x, y) in places])


def _add_links(model: Model, rows: dict[int, LinkRow], report: Report) -> None:
    links = []
    for number, row in rows.items():
        with on_line(number):
            for name in (row.source, row.target):
                if name not in model.names:
                    raise InvalidValue("", f"there is no neuron '{name}'; {suggest(name, model.names)}")
            ends = {"source": model.names[row.source][1], "target": model.names[row.target][1]}
            learning = learning_rule(row, report)
            weight = clip(row.strength, *learning.limits()) if learning else row.strength
            if weight != row.strength:
                report.add(BEYOND_BOUNDS, row.name)
            links.append(ends | {"weight": weight, "learning": learning})
    insert_rows(model, "links", links)


def _set_increment(model: Model, increments: set[float], report: Report) -> None:
    increment = min((size for size in increments if size > 0), default=model.preferences.increment)
    model.preferences = model.preferences.replace(increment=increment)
    if increments - {increment}:
        report.add(f"Up and Down change every activation and weight by {increment:g}, the file's smallest increment")
