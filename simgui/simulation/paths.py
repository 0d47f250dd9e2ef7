"""Anything in a simulation by a path of text: `a`, `a.rule.decay`, `a->b`, `creature.x`, `world.far`, `mode`."""

import re
from typing import Any

from simgui.errors import InvalidValue, NotFound, suggest
from simgui.formats import toml_text
from simgui.simulation.handles import Handle, Rows
from simgui.simulation.network import Levelled
from simgui.simulation.recording import Trace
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
    """Set what a path leads to, as one edit. A neuron alone means its activation, and a link its weight."""
    handle, field = resolve(sim, path)
    if not field and not isinstance(handle, Levelled):
        raise InvalidValue(path, f"add a dot and a setting; {suggest('', handle.schema.model_fields)}")
    try:
        handle.set(**{field or handle.level: _from_text(value) if isinstance(value, str) else value})
    except InvalidValue as error:
        raise error if handle is sim.settings else error.within(_without(path, field)) from None


def record(sim: Simulation, path: str) -> Trace:
    handle, field = resolve(sim, path)
    if not isinstance(handle, Rows):
        raise InvalidValue(path, "cannot be recorded; name a neuron, a link such as a->b, or the creature")
    return sim.record(handle, field or None)


def _from_text(text: str) -> Any:
    """The field's own validation reads words and numbers. Braces hold several settings, as in a file."""
    text = text.strip()
    if text.startswith("{"):
        return toml_text.loads(f"value = {text}")["value"]
    is_decimal_comma = re.fullmatch(r"[-+]?(0,\d+|\d+,(?!\d{3}$)\d+)", text)  # 1,000 could be either
    return text.replace(",", ".") if is_decimal_comma else text


def _without(path: str, field: str) -> str:
    return path.strip()[: -len(field) - 1] if field else path
