"""Our own `.net` and `.wld` files. `docs/formats.md` describes them."""

from collections.abc import Iterator
from typing import Any

from simgui import plugins
from simgui.errors import FileError, InvalidValue
from simgui.formats import toml_text
from simgui.formats.document import Document
from simgui.formats.migrations import migrate
from simgui.formats.network import read_network, write_network
from simgui.formats.sections import read_sections, section, take_notes, take_unread, write_sections
from simgui.formats.tables import require_known
from simgui.formats.world import is_world, read_world, world_keys, write_world
from simgui.model import Model
from simgui.model.model import Notes, Run
from simgui.model.needs import PART, Need, missing_in, needs_of, stand_ins_for
from simgui.model.network import Preferences
from simgui.model.parts import Part, declared
from simgui.model.sections import Section
from simgui.spec import Spec, param, stand_ins

FORMAT = 2
_SECTIONS = ("run", "preferences", "world", "network")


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
        "world": write_world(model) if with_world else {},
        **write_sections(model, ""),
        "network": write_network(model),
    }
    return toml_text.pieces(document)


def world_text(model: Model) -> str:
    return toml_text.dumps({"format": FORMAT, **_write_needs(model, of_world=True), **write_world(model)})


def parse(text: str | list[str]) -> Document:
    plugins.load()
    content = toml_text.loads(text)
    if not content:
        raise FileError(f"is empty, so it is not a simgui file; one starts with format = {FORMAT}")
    version = _take_format(content)
    needs = _Needs(needs=content.pop("needs", ())).needs
    token = stand_ins.set(stand_ins_for(needs))
    try:
        document = _read(content, Model(take_unread(content, needs)))
    finally:
        stand_ins.reset(token)
    migrate(document.model, version)
    document.report += missing_in(document.model)
    return document


def _read(content: dict[str, Any], model: Model) -> Document:
    model.notes = take_notes(content)
    sections = declared(Section, model)
    headings = [*_SECTIONS, *(each.name for each in sections if not each.in_world)]
    if not content.keys() & set(headings):
        if not is_world(model, content):
            require_known(content, [*world_keys(model), *headings])
            raise FileError("holds neither a [network] nor a list of objects; it may have been cut short")
        read_world(model, content | {"notes": list(model.notes)})
        return Document(model, has_network=False)

    require_known(content, headings)
    with section(content, "run") as own:
        model.run = Run(**own)
    with section(content, "preferences") as own:
        model.preferences = Preferences(**own)
    with section(content, "network") as own:
        read_network(model, own)
    with section(content, "world") as own:
        read_world(model, own)
    read_sections(model, content, in_world=False)
    has_world = "world" in content
    report = [line for each in sections if has_world or not each.in_world for line in each.report(model)]
    return Document(model, has_world=has_world, report=report)


def _write_needs(model: Model, *, of_world: bool = False) -> dict[str, Any]:
    in_world = {part.name for part in declared(Part, model) if part.in_world}
    in_world |= {each.name for each in model.unread if each.within == "world"}
    needs = [
        need.plain()
        for need in needs_of(model)
        if not of_world or need.family == "Environment" or (need.family == PART and need.kind in in_world)
    ]
    return {"needs": needs} if needs else {}


def _take_format(content: dict[str, Any]) -> float:
    version = content.pop("format", None)
    if isinstance(version, str):
        raise InvalidValue("format", f"should be a number without quotes, as in format = {FORMAT}")
    if not isinstance(version, int | float) or version < 1:
        raise FileError(f"is not a simgui file, or its first line is missing: format = {FORMAT}")
    if version not in range(1, FORMAT + 1):
        raise FileError(f"has format {version}, and this simgui reads up to format {FORMAT}; update simgui")
    return version
