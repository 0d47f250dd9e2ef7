"""The world's section of a `.net` file, which is also all of a `.wld` file.

It holds the environment and the parts that are `in_world`. The fields of the section named "world" stand at its top.
"""

from typing import Any

from simgui.errors import InvalidValue
from simgui.formats.sections import read_sections, take_notes, write_sections
from simgui.formats.tables import read_table, require_known, write_table
from simgui.model import Model
from simgui.model.environment import DEFAULT_KIND
from simgui.model.model import Notes
from simgui.model.parts import Part, TablePart, declared
from simgui.model.sections import Section


def write_world(model: Model) -> dict[str, Any]:
    tables = [part for part in _tables(model) if part.always_saved or part.is_used(model)]
    tables.sort(key=lambda part: part.always_saved)  # last, so that a file that was cut short is noticed
    return (
        Notes(notes=model.world_notes).plain()
        | _settings(model).write(model)
        | _write_environment(model)
        | write_sections(model, "world")
        | {part.name: write_table(model, part.name) for part in tables}
    )


def read_world(model: Model, content: dict[str, Any]) -> None:
    require_known(content, [*world_keys(model), "notes", "environment", "episode"])
    content, settings = dict(content), _settings(model)
    model.world_notes = take_notes(content)
    _read_environment(model, content.get("environment", DEFAULT_KIND), content.get("episode", {}))
    for part in _tables(model):
        read_table(model, part.name, content.get(part.name, []))
    settings.read(
        model, {name: value for name, value in content.items() if name in type(settings.default).model_fields}
    )
    read_sections(model, content, in_world=True)


def is_world(model: Model, content: dict[str, Any]) -> bool:
    """Whether it holds what every saved world does."""
    return bool(content.keys() & {"environment", *(part.name for part in _tables(model) if part.always_saved)})


def world_keys(model: Model) -> list[str]:
    settings = _settings(model)
    parts = [part.name for part in declared(Part, model) if part.in_world and part is not settings]
    return [*type(settings.default).model_fields, *parts]


def _settings(model: Model) -> Section[Any]:
    return next(each for each in declared(Section, model) if each.name == "world")


def _tables(model: Model) -> list[TablePart]:
    return [part for part in declared(TablePart, model) if part.in_world]


def _write_environment(model: Model) -> dict[str, Any]:
    (episode,) = write_table(model, "episode") or [{"environment": {"kind": DEFAULT_KIND}}]
    written = {"environment": episode.pop("environment"), "episode": episode}
    return {name: value for name, value in written.items() if value not in ({}, {"kind": DEFAULT_KIND})}


def _read_environment(model: Model, environment: Any, episode: Any) -> None:
    if not isinstance(episode, dict):
        raise InvalidValue("episode", "should be in braces, as in { total = 3 }")
    if episode or environment != DEFAULT_KIND:
        read_table(model, "episode", [episode | {"environment": environment}])
