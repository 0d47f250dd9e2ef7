"""Simbrain's `.wld` of 2003: a line `Type&x&y&|v1|v2|…` for each object."""

import re
from typing import Any

from simgui.environments.smell.parts import OBJECTS, WORLD
from simgui.errors import InvalidValue
from simgui.formats.document import Document
from simgui.model import Model
from simgui.model.columns import objects
from simgui.model.edits import insertion
from simgui.model.world import SIGNATURES, World, WorldObject
from simgui.simbrain.lines import content_lines, first_line, on_line
from simgui.simbrain.report import Report

_SIZE = 300
_KINDS = {kind.replace("-", ""): kind for kind in SIGNATURES}


def recognises(text: str) -> bool:
    """Whether `text` starts like a classic `.wld`."""
    return bool(re.match(r"[^=&]*&", first_line(text)))


def parse(text: str) -> Document:
    """The world in a classic `.wld`, with its import report. An error names the line."""
    model, report, things = Model(), Report(), []
    for number, line in content_lines(text):
        with on_line(number):
            things.append(_object(line, report))
            model[OBJECTS].require_room(len(things))
    columns = {name: objects([getattr(thing, name) for thing in things]) for name in ("kind", "signature")}
    xs, ys = [thing.x for thing in things], [thing.y for thing in things]
    insertion(model, "objects", len(things), columns | {"x": xs, "y": ys}).apply(model)
    WORLD.set(model, World(width=max(_SIZE, *xs), height=max(_SIZE, *ys), near=30, far=100, increment=5))
    if max(*xs, *ys) > _SIZE:
        report.add(f"The world is larger than {_SIZE} by {_SIZE}, so that it holds every object")
    insertion(model, "creatures", 1, {"x": 100, "y": 100}).apply(model)
    return report.document(model, has_network=False, has_world=True)


def _object(line: str, report: Report) -> WorldObject:
    fields = [field.strip() for field in line.split("&")]
    if len(fields) != 4:
        raise InvalidValue("", "should give type, x, y and smell, as in Gouda&60&70&|9|3|0")
    name, x, y, smell = fields
    kind = _KINDS.get(re.sub(r"\.gif$|[-_ ]", "", name.lower()))
    if kind is None:
        report.add("Objects that have no drawing here get a plain one", name)
    signature = smell.strip("|").split("|") if smell.strip("|") else ()
    values: dict[str, Any] = {"kind": kind or name, "x": x, "y": y, "signature": signature}
    return WorldObject(**values)
