"""Markdown as HTML that loads and runs nothing: tags stay text, links are spelt out, and pictures are embedded."""

import base64
import functools
import html
import re
from collections.abc import Callable, Mapping

lazy from markdown_it import MarkdownIt
lazy from mdit_py_plugins.dollarmath import dollarmath_plugin

from simgui.errors import InvalidValue
from simgui.formats.latex import typeset
from simgui.model import Model
from simgui.model.notes import PICTURE, markdown_of, pictures_of

MAX_FORMATTED, MAX_FORMULAS = 100_000, 200
"""A longer text, and any further formulas, are shown as they were typed."""


def formula_tag(latex: str, inline: bool) -> str:
    """Black, in the class `formula`, so that a dark page can invert it."""
    formula = typeset(latex, inline=inline)
    source = "data:image/svg+xml;base64," + base64.b64encode(formula.svg.encode()).decode()
    style = f"height:{formula.height / 16:.2f}em;vertical-align:{-formula.depth / 16:.2f}em"
    return f'<img class="formula" src="{source}" alt="{html.escape(latex)}" style="{style}">'


def picture_tag(data: str, description: str) -> str:
    return f'<img src="{data}" alt="{html.escape(description)}" style="max-width:100%">'


def notes_html(model: Model) -> str:
    """A simulation's notes, plain or formatted, for the body of a page."""
    return to_html(markdown_of(model), pictures_of(model))


def to_html(
    text: str,
    pictures: Mapping[str, str] | None = None,
    formula: Callable[[str, bool], str] = formula_tag,
    picture: Callable[[str, str], str] = picture_tag,
) -> str:
    """CommonMark with tables, and LaTeX between dollar signs.

    Parameters
    ----------
    pictures
        Data URLs, by the names that the text uses. Any other picture is shown as its description.
    formula
        Makes the tag for LaTeX, given whether it is inline.
    picture
        Makes the tag for a data URL and a description. Like `formula`, it may raise `InvalidValue`.
    """
    if len(text) > MAX_FORMATTED:
        return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>'
    parser, formulas, address = _parser(), 0, ""
    tokens = parser.parse(text)
    for token in (each for block in tokens for each in block.children or [block]):
        if token.type.startswith("math_"):
            latex, inline, formulas = token.content.strip(), token.type == "math_inline", formulas + 1
            try:
                tag = formula(latex, inline) if formulas <= MAX_FORMULAS else f"<code>{html.escape(latex)}</code>"
            except InvalidValue as error:
                tag = f"<code>{html.escape(latex)}</code> ({html.escape(str(error))})"
            tag = f'<p align="center">{tag}</p>' if token.block else tag
        elif token.type == "image":
            name = str(token.attrs["src"])
            data, tag = (pictures or {}).get(name, name), html.escape(f"[{token.content or 'picture'}]")
            try:
                tag = picture(data, token.content) if re.fullmatch(PICTURE, data) else tag
            except InvalidValue as error:
                tag += f" ({html.escape(str(error))})"
        elif token.type == "link_open":
            address, tag = str(token.attrs["href"]), ""
        elif token.type == "link_close":
            tag = html.escape(f" ({address})")
        else:
            continue
        token.type, token.content = "html_inline", tag
    return parser.renderer.render(tokens, parser.options, {})


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    parser.disable(["autolink", "code"])  # indented text is not meant as code
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
