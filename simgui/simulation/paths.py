"""Anything in a simulation by a path of text: `a`, `a.rule.decay`, `a->b`, `cells[3].voltage`, `mode`."""

import contextlib
import re
from typing import Any

from simgui.errors import InvalidValue, NotFound, suggest
from simgui.formats import toml_text
from simgui.rules import Constant, Stimulus
from simgui.simulation.groups import Group, stimulus_fields
from simgui.simulation.handles import Handle, Rows
from simgui.simulation.simulation import Simulation

_GROUPS = ("world", "preferences", "gauge")


def resolve(sim: Simulation, path: str) -> tuple[Handle, str]:
    """What a path starts with, and the dotted field after it. Names may hold dots, so the longest one wins."""
    parts = path.strip().split(".")
    for cut in range(len(parts), 0, -1):
        name, field = ".".join(parts[:cut]), ".".join(parts[cut:]).lower()
        source, arrow, target = name.partition("->")
        if name in sim or (arrow and source.strip() in sim and target.strip() in sim):
            return sim[name], field
    first, run_fields = parts[0].lower(), sim.settings.schema.model_fields
    if first in _GROUPS:
        return getattr(sim, first), field
    if first in run_fields:
        return sim.settings, path.strip().lower()
    unknown = next((end.strip() for end in name.split("->") if end.strip() not in sim), name)
    raise NotFound(f"nothing is named '{unknown}'; {suggest(unknown, [*sim.model.names, *_GROUPS, *run_fields])}")


def assign(sim: Simulation, path: str, value: Any) -> None:
    """Set what a path leads to, as one edit. Alone, a name means an activation, weight or stimulus's value."""
    handle, field = resolve(sim, path)
    if not field and not hasattr(handle, "level"):
        raise InvalidValue(path, f"add a dot and a setting; {suggest('', handle.schema.model_fields)}")
    try:
        value = _from_text(value) if isinstance(value, str) else value
        if not field and isinstance(handle, Group) and isinstance(handle.role, Stimulus):
            _play(handle, value)
        else:
            handle.set(**{field or handle.level: value})
    except InvalidValue as error:
        raise error if handle is sim.settings else error.within(_without(path, field)) from None


def record(sim: Simulation, path: str) -> Any:
    handle, field = resolve(sim, path)
    if not isinstance(handle, Rows):
        raise InvalidValue(path, "cannot be recorded; name a neuron, a group, a link such as a->b, or a creature")
    return sim.record(handle, field or None)


def _play(stimulus: Group, value: Any) -> None:
    """Numbers make it a constant, and other text a formula."""
    with contextlib.suppress(TypeError, ValueError):
        value = float(value)
    if isinstance(value, dict):
        stimulus.role = value
    elif isinstance(stimulus.role, Constant) and not isinstance(value, str):
        stimulus.value = value
    else:
        stimulus.set(**stimulus_fields(value))


def _from_text(text: str) -> Any:
    """The field's own validation reads words and numbers. Braces hold settings and brackets numbers, as in a file."""
    text = text.strip()
    if text.startswith("{") or re.fullmatch(r"\[[-+.,eE\d\s\[\]]*\]", text):
        return toml_text.loads(f"value = {text}")["value"]
    is_decimal_comma = re.fullmatch(r"[-+]?(0,\d+|\d+,(?!\d{3}$)\d+)", text)  # 1,000 could be either
    return text.replace(",", ".") if is_decimal_comma else text


def _without(path: str, field: str) -> str:
    return path.strip()[: -len(field) - 1] if field else path
