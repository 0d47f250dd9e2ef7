"""Anything in a simulation by a path: `a`, `a.rule.decay`, `a->b`, `cells[3].voltage`, `a, b.damage`, `mode`."""

import contextlib
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from simgui.editing.groups import Dimensions, Group, stimulus_fields
from simgui.editing.handles import Handle, Rows, Settings, names_of
from simgui.editing.neurons import Neuron
from simgui.editing.projections import Projections
from simgui.editing.recording import Spikes, Trace
from simgui.editing.state import State
from simgui.errors import InvalidValue, NotFound, suggest
from simgui.formats import toml_text
from simgui.model import Model
from simgui.model.columns import mapped, unique
from simgui.rules import Constant, Stimulus
from simgui.spec import NamedValues, Spec, param

if TYPE_CHECKING:
    from simgui.simulation.simulation import Simulation

_EVERY = ("neurons", "links")
finders: list[Callable[[Simulation, str], Rows | None]] = []
"""Each gives the rows that a word of its feature stands for, or None."""
hints: list[Callable[[Model], Iterable[str]]] = []
"""Each gives words that a finder knows, to suggest in place of a misspelt one."""
settings: dict[str, Callable[[Simulation], Settings]] = {}
"""By their word, the handles on features' settings. A section that bears on a run has a plain one unless it is here."""


class _Damage(Spec):
    damage: float = param(0.0, "The share of them that is lesioned.", ge=0, le=1)


def resolve(sim: Simulation, path: str) -> tuple[Any, str]:
    """What a path starts with, and the dotted field after it. Names may hold dots, so the longest one wins."""
    parts = path.strip().split(".")
    for cut in range(len(parts), 0, -1):
        name, typed = ".".join(parts[:cut]), ".".join(parts[cut:])
        if name in sim and not typed:
            return sim[name], ""
        if (rows := _one(sim, name)) is not None or (rows := _several(sim, name)) is not None:
            return rows, _field_for(rows, typed)
    first, field, run_fields = parts[0].lower(), typed.lower(), sim.settings.schema.model_fields
    if first == "environment":
        own = typed and _field_for(sim.episode, typed)
        return sim.episode, own if own.startswith(
            "state."
        ) or own in sim.episode.table.live else f"{first}.{own}".rstrip(".")
    sections = [name for name in sim.model.settings | settings if name != "run"]
    if first in sections:
        return settings[first](sim) if first in settings else Settings(sim, first), field
    if first in run_fields:
        return sim.settings, path.strip().lower()
    unknown = next((end.strip() for end in re.split("->|,", name) if _one(sim, end.strip()) is None), name)
    known = [*sim.model.names, *sections, "environment", *run_fields]
    known += [word for hint in hints for word in hint(sim.model)]
    raise NotFound(f"nothing is named '{unknown}'; {suggest(unknown, known)}")


def path_of(things: Rows) -> str:
    """The path that leads to these rows."""
    model, table = things.sim.model, things.table_name
    every = getattr(things.sim, table).ids if table in _EVERY and table not in model.names else ()
    if table == "episode":
        return "environment"
    if len(every) > 1 and np.array_equal(np.sort(things.ids), every):
        return table
    return ", ".join(dict.fromkeys(names_of(things)))


def read(sim: Simulation, path: str) -> Any:
    """What a path leads to now. Several things give an array."""
    value, field = resolve(sim, path)
    if not field:
        field = "value" if hasattr(value, "value") else getattr(value, "level", "")
    if not field:
        raise InvalidValue(path, f"add a dot and a setting; {suggest('', value.schema.model_fields)}")
    if _is_damage(value, field):
        return float(np.mean(value.column("lesioned")))
    for name in field.split("."):
        value = _field_of(value, name, path)
    return value


def assign(sim: Simulation, path: str, value: Any) -> None:
    """Set what a path leads to, as one edit. Alone, a name means an activation, weight or stimulus's value."""
    handle, field = resolve(sim, path)
    if not isinstance(handle, Handle):
        raise InvalidValue(path, "is a dimension, which cannot be set; for that neuron, add a dot and a setting")
    if not field and not hasattr(handle, "level"):
        raise InvalidValue(path, f"add a dot and a setting; {suggest('', handle.schema.model_fields)}")
    try:
        value = _from_text(value) if isinstance(value, str) else value
        if not field and isinstance(handle, Group) and isinstance(handle.role, Stimulus):
            _play(handle, value)
        elif _is_damage(handle, field):
            _damage(handle, _Damage.check("damage", value))
        else:
            handle.set(**{field or handle.level: value})
    except InvalidValue as error:
        raise error if handle is sim.settings else error.within(_without(path, field)) from None


def record(sim: Simulation, path: str, synapse: float = 0.0) -> Any:
    """`synapse` smooths what is decoded from spikes, which is too noisy to read step by step."""
    handle, field = resolve(sim, path)
    if isinstance(handle, Settings):
        raise InvalidValue(
            path, "cannot be recorded; name a neuron, a group, a link such as a->b, or a body in the world"
        )
    group = handle.group if isinstance(handle, Dimensions) else handle
    decoded = isinstance(group, Group) and group.role.usual_smoothing and group.rule.spikes and field in ("", "value")
    return sim.record(handle, field.removeprefix("state.") or None, synapse=synapse if decoded else 0.0)


def record_each(sim: Simulation, path: str, synapse: float = 0.0) -> list[Spikes | Trace]:
    """Several groups get a recording each, since what is recorded of a group depends on its kind."""
    handle, field = resolve(sim, path)
    is_several = isinstance(handle, Rows) and handle.table_name == "groups" and len(handle.ids) > 1
    parts = [f"{name}.{field}".removesuffix(".") for name in names_of(handle)] if is_several else [path]
    return [record(sim, part, synapse) for part in parts]


def _one(sim: Simulation, name: str) -> Any:
    """A name, a link, all `neurons` or `links`, the objects of a kind, or `object3`, which counts from 1."""
    source, arrow, target = name.partition("->")
    if (found := sim.model.find(name)) and found[0] == "neurons":
        return Neuron(sim, found[1])
    if found or (arrow and source.strip() in sim and target.strip() in sim):
        return sim[name]
    if name.lower() in _EVERY:
        return getattr(sim, name.lower())
    return next((rows for find in finders if (rows := find(sim, name)) is not None), None)


def _field_for(rows: Rows, typed: str) -> str:
    """Settings count in any letter case, but the names of variables and constants as they are.

    "state." may be left out.
    """
    first, _, rest = typed.partition(".")
    if first.lower() == "state":
        return f"state.{rest}"
    is_variable = (
        typed and typed not in ("voltage", "value") and typed not in rows.schema.model_fields and typed in rows.state
    )
    own = re.search(r"(?i)(?:^|\.)(?:constants|initial)\.", typed)
    cut = own.end() if own else len(typed)
    return f"state.{typed}" if is_variable else typed[:cut].lower() + typed[cut:]


def _several(sim: Simulation, names: str) -> Any:
    """Things of one kind, with commas between."""
    if _one(sim, names.rpartition(",")[2].strip()) is None:  # as when a field still clings to it
        return None
    found = [_one(sim, name.strip()) for name in names.split(",")]
    if any(each is None for each in found):
        return None
    if len({each.plural for each in found}) > 1:
        raise InvalidValue(names, "should be things of one kind, such as only neurons or only links")
    return found[0].plural(sim, unique(np.concatenate([each.ids for each in found])))


def _field_of(owner: object, name: str, path: str) -> Any:
    if isinstance(owner, np.ndarray) and owner.dtype == object:
        return mapped(owner, lambda each: _field_of(each, name, path))
    if isinstance(owner, Projections) and name == "weight":
        return np.concatenate([each.weight for each in owner])
    if isinstance(owner, State):
        return owner[name]
    if isinstance(owner, NamedValues):
        return owner.setting(name)
    if name.startswith("_") or not isinstance(owner, Handle | Spec):
        raise InvalidValue(path, f"has no setting '{name}' here")
    try:
        return getattr(owner, name)
    except AttributeError:
        known = (owner.schema if isinstance(owner, Handle) else type(owner)).model_fields
        raise InvalidValue(path, f"is not a known setting; {suggest(name, known)}") from None


def _is_damage(handle: Handle, field: str) -> bool:
    """A group has a damage of its own. Any other choice of things that can be lesioned is given one here."""
    fields = handle.schema.model_fields if field == "damage" else {}
    return "lesioned" in fields and "damage" not in fields


def _damage(things: Any, share: float) -> None:
    """The seed puts them in an order, so more damage takes the same ones and others."""
    ranks = np.random.default_rng(things.sim.model.key("damage")).permutation(len(things.ids))
    things.set(lesioned=ranks < round(share * len(ranks)))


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
    typed = path.strip()
    tail = next(
        (end for end in (field, field.partition(".")[2]) if end and typed.lower().endswith(f".{end.lower()}")), ""
    )
    return typed[: -len(tail) - 1] if tail else path
