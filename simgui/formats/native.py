"""Our own `.net` and `.wld` files. `docs/formats.md` describes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from simgui.errors import FileError, InvalidValue, suggest
from simgui.formats import toml_text
from simgui.formats.document import Document
from simgui.formats.dots import read_gauge, write_gauge
from simgui.formats.tables import read_table, write_table
from simgui.model import Model
from simgui.model.edits import creature_insertion
from simgui.model.model import Notes, Run
from simgui.model.network import REACH, Preferences
from simgui.model.world import World
from simgui.spec import Spec, param

FORMAT = 1
_NETWORK_TABLES = ("neurons", "links")
_WORLD_TABLES = ("creatures", "objects")
_SECTIONS = ("run", "preferences", "world", "gauge", "network")
_MARGIN = 50


class _Progress(Spec):
    step: int = param(0, "The steps run since the last reset.", ge=0, lt=2**62)
    draws: int = param(0, "The random edits made so far.", ge=0, lt=2**62)


def network_text(model: Model, *, with_world: bool = True) -> str:
    # The network comes last and must be complete, so a file that was cut short anywhere is noticed.
    network = _Progress(step=model.step, draws=model.draws).plain()
    document = {
        "format": FORMAT,
        **Notes(notes=model.notes).plain(),
        "run": model.run.plain(),
        "preferences": model.preferences.plain(),
        "world": _write_world(model) if with_world else {},
        "gauge": write_gauge(model),
        "network": network | {name: write_table(model, name) for name in _NETWORK_TABLES},
    }
    return toml_text.dumps(document)


def world_text(model: Model) -> str:
    return toml_text.dumps({"format": FORMAT, **_write_world(model)})


def parse(text: str) -> Document:
    content = toml_text.loads(text)
    _require_format(content)
    model = Model()
    model.notes = Notes(notes=_as_list(content.pop("notes", []))).notes
    if not content.keys() & set(_SECTIONS):
        if "objects" not in content:
            _require_known(content, [*World.model_fields, *_WORLD_TABLES, *_SECTIONS])
            raise FileError("holds neither a [network] nor a list of objects; it may have been cut short")
        _read_world(model, content)
        return Document(model, has_network=False)

    _require_known(content, list(_SECTIONS))
    with _section(content, "run") as section:
        model.run = Run(**section)
    with _section(content, "preferences") as section:
        model.preferences = Preferences(**section)
    with _section(content, "network") as section:
        _require_known(section, [*_Progress.model_fields, *_NETWORK_TABLES])
        for name in _NETWORK_TABLES:
            if name not in section:
                raise InvalidValue(
                    name, f"is missing, so the file may have been cut short; for none, write {name} = []"
                )
            read_table(model, name, section.pop(name))
        progress = _Progress(**section)
        model.step, model.draws = progress.step, progress.draws
    with _section(content, "world") as section:
        _read_world(model, section)
    with _section(content, "gauge") as section:
        read_gauge(model, section)
    return Document(model, has_world="world" in content)


def _write_world(model: Model) -> dict[str, Any]:
    # The basics are always written, so that someone who edits the file sees what can be changed.
    basics = {name: getattr(model.world, name) for name in ("width", "height", "near", "far", "increment", "edges")}
    return basics | model.world.plain() | {name: write_table(model, name, may_pack=False) for name in _WORLD_TABLES}


def _read_world(model: Model, content: dict[str, Any]) -> None:
    _require_known(content, [*World.model_fields, *_WORLD_TABLES])
    settings = dict(content)
    for name in _WORLD_TABLES:
        read_table(model, name, settings.pop(name, []))
    for size, axis in (("width", "x"), ("height", "y")):
        furthest = float(model.objects[axis].max(initial=0))
        usual = World.field(size).default
        settings.setdefault(size, usual if furthest <= usual else min(furthest + _MARGIN, REACH))
    model.world = World(**settings)
    if not len(model.creatures):
        creature_insertion(model).apply(model)


def _require_format(content: dict[str, Any]) -> None:
    version = content.pop("format", None)
    if isinstance(version, str):
        raise InvalidValue("format", f"should be a number without quotes, as in format = {FORMAT}")
    if not isinstance(version, int | float) or version < 1:
        raise FileError(f"is not a simgui file, or its first line is missing: format = {FORMAT}")
    if version != FORMAT:
        raise FileError(f"has format {version}, and this simgui reads format {FORMAT}; update simgui")


def _require_known(content: dict[str, Any], keys: list[str]) -> None:
    for key in content:
        if key not in keys:
            raise InvalidValue(key, f"is not a known setting; {suggest(key, keys)}")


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
