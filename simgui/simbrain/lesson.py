"""Turns a lesson's HTML into plain paragraphs. Nothing in it is loaded or run."""

import re
from html.parser import HTMLParser

from simgui.simbrain.report import Report

MAX_CHARACTERS = 1_000_000
_BLOCKS = {"p", "br", "div", "li", "ul", "ol", "dt", "dd", "tr", "table", "pre", "blockquote", "hr"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_HIDDEN = {"script", "style", "title"}
_MEDIA = {"img", "video", "audio", "iframe", "object", "embed", "applet"}


class _Reader(HTMLParser):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self.paragraphs: list[str] = []
        self._report = report
        self._words: list[str] = []
        self._lists: list[int | None] = []
        self._marker = self._address = ""
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").strip() for name, value in attrs}
        self._hidden = tag in _HIDDEN
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag in ("ul", "ol"):
            self._lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            self._marker = "• "
            if self._lists and (number := self._lists[-1]) is not None:
                self._lists[-1], self._marker = number + 1, f"{number + 1}. "
        elif tag == "a":
            self._address = given.get("href", "") if re.match(r"https?://", given.get("href", "")) else ""
        elif tag in _MEDIA:
            name = given.get("alt") or given.get("src", "").rpartition("/")[2] or tag
            self._report.add("Pictures and other media in the lesson are left out", name[:60])
        self._words.append({"td": " ", "th": " ", "sub": "_", "sup": "^"}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        elif tag == "a" and self._address:
            self._words.append(f" ({self._address})")
            self._address = ""

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._words.append(data)

    def end_paragraph(self) -> None:
        if text := " ".join("".join(self._words).split()):
            self.paragraphs.append((self._marker + text)[:MAX_CHARACTERS])
            self._marker = ""
        self._words.clear()


def paragraphs(content: bytes, report: Report) -> list[str]:
    """The plain text of a document viewer's `content`, a paragraph at a time."""
    if len(content) > MAX_CHARACTERS:
        report.add(f"A lesson is cut off at the limit of {MAX_CHARACTERS:,} characters")
    reader = _Reader(report)
    # Declarations hold no text, and the parser stumbles over faulty ones.
    reader.feed(re.sub(r"<!\[", "<!", content[:MAX_CHARACTERS].decode(errors="replace")))
    reader.feed(" <p>")
    return reader.paragraphs
