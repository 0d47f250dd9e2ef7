"""Our own `.net` and `.wld` files. `docs/formats.md` describes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from simgui import plugins
from simgui.errors import FileError, InvalidValue
from simgui.formats import toml_text
from simgui.formats.document import Document
from simgui.formats.dots import read_gauge, write_gauge
from simgui.formats.migrations import migrate
from simgui.formats.network import WORLD_TABLES, read_network, write_network
from simgui.formats.plots import read_plots, write_plots
from simgui.formats.scores import read_record, write_record
from simgui.formats.sweep import read_results, write_results
from simgui.formats.tables import read_table, require_known, write_table
from simgui.formats.training import read_training, write_training
from simgui.model import Model
from simgui.model.columns import distinct
from simgui.model.edits import creature_insertion
from simgui.model.environment import DEFAULT_KIND
from simgui.model.model import Notes, Run
from simgui.model.needs import Need, missing_in, needs_of, stand_ins_for
from simgui.model.network import REACH, Preferences
from simgui.model.sections import Section
from simgui.model.sweep import Sweep
from simgui.model.world import World
from simgui.spec import Spec, param, stand_ins

FORMAT = 2
_SECTIONS = ("run", "preferences", "world", "gauge", "views", "training", "trained", "sweep", "results", "network")
_MARGIN = 50


class _Needs(Spec):
    needs: tuple[Need, ...] = param((), "The kinds that come from plug-ins.", max_length=200)


def network_text(model: Model, *, with_world: bool = True) -> str:
    return "".join(network_pieces(model, with_world=with_world))


def network_pieces(model: Model, *, with_world: bool = True) -> Iterator[str]:
    # The network comes last and must be complete, so a file that was cut short anywhere is noticed.
    document = {
        "format": FORMAT,
        **Notes(notes=model.notes).plain(),
        **_write_needs(model),
        "run": model.run.plain(),
        "preferences": model.preferences.plain(),
        "world": _write_world(model) if with_world else {},
        "gauge": write_gauge(model),
        "views": write_plots(model),
        "training": write_training(model),
        "trained": write_record(model.trained),
        "sweep": model.sweep.plain(),
        "results": write_results(model.results),
        **{name: each.write(each.of(model)) for name, each in Section.known.items() if each.of(model) != each.default},
        "network": write_network(model),
    }
    return toml_text.pieces(document)


def world_text(model: Model) -> str:
    return toml_text.dumps({"format": FORMAT, **_write_needs(model, "Environment"), **_write_world(model)})


def parse(text: str | list[str]) -> Document:
    plugins.load()
    content = toml_text.loads(text)
    if not content:
        raise FileError(f"is empty, so it is not a simgui file; one starts with format = {FORMAT}")
    version = _take_format(content)
    token = stand_ins.set(stand_ins_for(_take_needs(content)))
    try:
        document = _read(content)
    finally:
        stand_ins.reset(token)
    migrate(document.model, version)
    document.report += missing_in(document.model)
    return document


def _read(content: dict[str, Any]) -> Document:
    model = Model()
    model.notes = _take_notes(content)
    if not content.keys() & set(_SECTIONS):
        if not content.keys() & {"objects", "environment"}:
            require_known(content, [*World.model_fields, *WORLD_TABLES, *_SECTIONS])
            raise FileError("holds neither a [network] nor a list of objects; it may have been cut short")
        _read_world(model, content | {"notes": list(model.notes)})
        return Document(model, has_network=False)

    require_known(content, [*_SECTIONS, *Section.known])
    with _section(content, "run") as section:
        model.run = Run(**section)
    with _section(content, "preferences") as section:
        model.preferences = Preferences(**section)
    with _section(content, "network") as section:
        read_network(model, section)
    with _section(content, "world") as section:
        _read_world(model, section)
    with _section(content, "gauge") as section:
        read_gauge(model, section)
    with _section(content, "views") as section:
        read_plots(model, section)
    with _section(content, "training") as section:
        read_training(model, section)
    with _section(content, "trained") as section:
        model.trained = read_record(section, model.training.seen)
    with _section(content, "sweep") as section:
        model.sweep = Sweep(**section)
    with _section(content, "results") as section:
        model.results = read_results(section)
    for name in content.keys() & Section.known.keys():
        with _section(content, name) as section:
            model.sections[name] = Section.known[name].read(section)
    has_world = "world" in content
    return Document(model, has_world=has_world, report=_unknown_creatures(model) if has_world else [])


def _write_world(model: Model) -> dict[str, Any]:
    # The basics are always written, so that someone who edits the file sees what can be changed.
    basics = {name: getattr(model.world, name) for name in ("width", "height", "near", "far", "increment", "edges")}
    return (
        Notes(notes=model.world_notes).plain()
        | basics
        | model.world.plain()
        | _write_environment(model)
        | {name: write_table(model, name) for name in WORLD_TABLES if len(model.tables[name]) or name == "objects"}
    )


def _read_world(model: Model, content: dict[str, Any]) -> None:
    require_known(content, [*World.model_fields, *WORLD_TABLES, "notes", "environment", "episode"])
    settings = dict(content)
    model.world_notes = _take_notes(settings)
    _read_environment(model, settings.pop("environment", DEFAULT_KIND), settings.pop("episode", {}))
    _name_creatures(model, settings.get("creatures"))
    for name in WORLD_TABLES:
        read_table(model, name, settings.pop(name, []))
    for size, axis in (("width", "x"), ("height", "y")):
        furthest = float(max(table[axis].max(initial=0) for table in (model.objects, model.creatures)))
        usual = World.field(size).default
        needed = usual if furthest <= usual else min(furthest + _MARGIN, REACH)
        settings.setdefault(size, float(max(model.walls[axis + end].max(initial=needed) for end in "12")))
    model.world = World(**settings)
    if not len(model.creatures):
        creature_insertion(model).apply(model)


def _write_environment(model: Model) -> dict[str, Any]:
    (episode,) = write_table(model, "episode") or [{"environment": {"kind": DEFAULT_KIND}}]
    written = {"environment": episode.pop("environment"), "episode": episode}
    return {name: value for name, value in written.items() if value not in ({}, {"kind": DEFAULT_KIND})}


def _read_environment(model: Model, environment: Any, episode: Any) -> None:
    if not isinstance(episode, dict):
        raise InvalidValue("episode", "should be in braces, as in { total = 3 }")
    if episode or environment != DEFAULT_KIND:
        read_table(model, "episode", [episode | {"environment": environment}])


def _write_needs(model: Model, family: str | None = None) -> dict[str, Any]:
    needs = [need.plain() for need in needs_of(model) if family in (None, need.family)]
    return {"needs": needs} if needs else {}


def _take_needs(content: dict[str, Any]) -> tuple[Need, ...]:
    return _Needs(needs=content.pop("needs", ())).needs


def _take_notes(content: dict[str, Any]) -> tuple[str, ...]:
    return Notes(notes=_as_list(content.pop("notes", []))).notes


def _name_creatures(model: Model, rows: Any) -> None:
    """Only the first can have the default name, so the others that were typed without one are numbered."""
    rows = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    given = {str(row.get("name")) for row in rows}
    names = (name for name in model.free_names("creature", 2) if name not in given)
    for row in rows[1:]:
        if "name" not in row:
            row["name"] = next(names)


def _unknown_creatures(model: Model) -> list[str]:
    wirings = (wiring for column in ("sensor", "motor") for wiring in distinct(model.neurons[column])[0] if wiring)
    unknown = {role.creature for wiring in wirings for role in wiring.roles} - {"", *model.creatures["name"]}
    return [
        f"There is no creature '{name}', so the inputs and outputs wired to it are idle." for name in sorted(unknown)
    ]


def _take_format(content: dict[str, Any]) -> float:
    version = content.pop("format", None)
    if isinstance(version, str):
        raise InvalidValue("format", f"should be a number without quotes, as in format = {FORMAT}")
    if not isinstance(version, int | float) or version < 1:
        raise FileError(f"is not a simgui file, or its first line is missing: format = {FORMAT}")
    if version not in range(1, FORMAT + 1):
        raise FileError(f"has format {version}, and this simgui reads up to format {FORMAT}; update simgui")
    return version


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


@contextmanager
def _section(content: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    section = content.get(name, {})
    try:
        if not isinstance(section, dict):
            raise InvalidValue("", f"should be a section, headed [{name}]")
        yield dict(section)
    except InvalidValue as error:
        raise error.within(name) from None
