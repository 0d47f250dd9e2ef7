"""The manual's Markdown pages: as HTML, and searched."""

import functools
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from markdown_it import MarkdownIt

HOME = "README.md"
_MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass
class Section:
    page: str
    anchor: str
    heading: str
    text: str = ""


@dataclass
class Page:
    html: str
    sections: list[Section]

    @property
    def title(self) -> str:
        return self.sections[0].heading


def folder() -> Path:
    return Path(str(files("simgui.docs")))


@functools.cache
def page(name: str) -> Page:
    tokens = _MARKDOWN.parse((folder() / name).read_text(encoding="utf-8"))
    sections: list[Section] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = "".join(child.content or " " * ("break" in child.type) for child in token.children or [token])
        if before and before.type == "heading_open":
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")  # as code hosts make them
            repeats = sum(section.heading == text for section in sections)
            sections.append(Section(name, f"{anchor}-{repeats}" if repeats else anchor, text))
            before.attrSet("id", sections[-1].anchor)
        elif sections and text and token.type != "html_block":
            sections[-1].text += f"{text} "
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    # Qt pads only the cells of tables.
    html = html.replace("<pre>", '<table width="100%"><tr><td class="code"><pre>')
    return Page(html.replace("\n</code></pre>", "</code></pre></td></tr></table>"), sections)


def titles() -> dict[str, str]:
    """Of all pages, in the order in which the home page lists them."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(folder().glob("*.md"))}
    order = [HOME, *re.findall(r"\]\(([\w-]+\.md)", texts.get(HOME, "")), *texts]
    return {name: texts[name].partition("\n")[0].lstrip("# ") for name in order if name in texts}


def search(query: str) -> list[Section]:
    """The sections that hold every word, best first."""
    words, found = query.lower().split(), []
    for name in titles():
        for section in page(name).sections:
            heading, text = section.heading.lower(), section.text.lower()
            if all(word in heading or word in text for word in words):
                found.append((sum(20 * (word in heading) + min(text.count(word), 10) for word in words), section))
    return [section for _, section in sorted(found, key=lambda each: -each[0])]
