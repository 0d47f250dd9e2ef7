"""The sections that features add to a file, and those that are kept unread because their plug-in is missing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from simgui.errors import InvalidValue
from simgui.model import Model
from simgui.model.model import Notes
from simgui.model.needs import PART, Need
from simgui.model.parts import FIELDS, Part, Unread, declared
from simgui.model.sections import Section


def write_sections(model: Model, within: str) -> dict[str, Any]:
    """Those within "world", or with empty text those of the file itself. Their order does not depend on imports."""
    own = [each for each in declared(Section, model) if each.in_world == bool(within) and each.name != within]
    return dict(sorted(({each.name: each.write(model) for each in own} | unread_within(model, within)).items()))


def read_sections(model: Model, content: dict[str, Any], *, in_world: bool) -> None:
    for each in declared(Section, model):
        if each.in_world == in_world and each.name in content:
            with section(content, each.name) as own:
                each.read(model, own)


def unread_within(model: Model, within: str) -> dict[str, Any]:
    return {each.name: each.content for each in model.unread if each.within == within}


def take_unread(content: dict[str, Any], needs: Iterable[Need]) -> tuple[Unread, ...]:
    """Take the parts that no installed plug-in declares out of a file's content."""
    holders = {within: own for within in ("network", "world") if isinstance(own := content.get(within), dict)}
    holders["" if "network" in holders else "world"] = content
    unread = []
    for need in needs:
        if need.family == PART and Part.is_free(need.kind):
            unread += [Unread(need.kind, need.package, FIELDS, need.fields)] if need.fields else []
            found = [within for within, own in holders.items() if need.kind in own]
            unread += [Unread(need.kind, need.package, within, holders[within].pop(need.kind)) for within in found]
    return tuple(unread)


def take_notes(content: dict[str, Any]) -> tuple[str, ...]:
    notes = content.pop("notes", [])
    return Notes.check("notes", [notes] if isinstance(notes, str) else notes)


@contextmanager
def section(content: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    """A copy of one, whose name is put before any error."""
    own = content.get(name, {})
    try:
        if not isinstance(own, dict):
            raise InvalidValue("", f"should be a section, headed [{name}]")
        yield dict(own)
    except InvalidValue as error:
        raise error.within(name) from None
