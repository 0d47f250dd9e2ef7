"""Whether the notes are formatted, and the pictures that they show."""

import itertools
import re
from typing import Annotated

from pydantic import Field

from simgui.model.model import Model
from simgui.model.sections import Section
from simgui.spec import Spec, param

MAX_PICTURE_TEXT = 4_000_000
PICTURE = r"^data:image/(png|jpeg);base64,[A-Za-z0-9+/]+=*$"
_MARKUP = re.compile(r"[\\`*_\[$|~&]|^[#>+=-]", re.MULTILINE)


class Picture(Spec):
    name: str = param(..., "What the text calls it, as in ![a cell](picture-1).", max_length=200)
    data: Annotated[str, Field(pattern=PICTURE)] = param(
        ..., "A PNG or JPEG as a data URL.", max_length=MAX_PICTURE_TEXT
    )


class Formatting(Spec):
    markdown: bool = param(False, "Whether the notes are Markdown rather than plain text.")
    pictures: tuple[Picture, ...] = param((), "For the notes and the steps of a lab.", max_length=100)


FORMATTING = Section("formatting", Formatting())


def escaped(text: str) -> str:
    """The Markdown that reads as this plain text."""
    return re.sub(r"^( *\d+)([.)])", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text), flags=re.MULTILINE)


def markdown_of(model: Model) -> str:
    """The notes as one Markdown text."""
    text = "\n\n".join(model.notes)
    return text if model[FORMATTING].markdown else escaped(text)


def pictures_of(model: Model) -> dict[str, str]:
    """Data URLs by name."""
    return {picture.name: picture.data for picture in model[FORMATTING].pictures}


def used_pictures(model: Model, *texts: str) -> Formatting:
    """Its formatting, with only the pictures that the notes or these texts show."""
    formatting, whole = model[FORMATTING], "".join((*model.notes, *texts))
    kept = [each for each in formatting.pictures if re.search(rf"{re.escape(each.name)}(?![\w-])", whole)]
    return formatting.replace(pictures=kept)


def with_picture(formatting: Formatting, data: str) -> tuple[Formatting, str]:
    """The formatting with one more picture, and the Markdown that shows it."""
    taken = {picture.name for picture in formatting.pictures}
    name = next(name for number in itertools.count(1) if (name := f"picture-{number}") not in taken)
    return formatting.replace(pictures=[*formatting.pictures, Picture(name=name, data=data)]), f"![picture]({name})"
