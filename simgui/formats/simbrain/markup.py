"""XML as Simbrain writes it, read within limits.

Simbrain 2 keeps a field in an attribute and Simbrain 3 in a child; a `Node` finds it in either place.
Simbrain 3 writes an object once, where it is first met, and elsewhere gives the path to it.
"""

import codecs
import functools
import math
import re
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from simgui.errors import FileError

MAX_BYTES = 100_000_000
MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 2000
MAX_CHAIN = 20
_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_STEP = re.compile(r"(.*?)(?:\[(\d{1,9})\])?", re.DOTALL)


class Budget:
    """What one import may use, over all of its files. Whatever is referred to twice is paid for twice."""

    def __init__(self) -> None:
        self._bytes = self._elements = 0

    def spend_bytes(self, count: int) -> None:
        self._bytes += count
        if self._bytes > MAX_BYTES:
            raise FileError(f"holds more than the limit of {MAX_BYTES // 10**6:,} MB for a Simbrain file, unpacked")

    def spend_elements(self, count: int) -> None:
        self._elements += count
        if self._elements > MAX_ELEMENTS:
            raise FileError(f"holds more than the limit of {MAX_ELEMENTS:,} XML elements")


class Node:
    """An element. One that is missing is an empty node, which is false and gives every default."""

    __slots__ = ("_by_tag", "_read", "_target", "attributes", "budget", "children", "content", "parent", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], parent: "Node | None", budget: Budget) -> None:
        self.tag, self.attributes, self.parent, self.budget = tag, attributes, parent, budget
        self.children: list[Node] = []
        self.content = ""
        self._by_tag: dict[str, list[Node]] | None = None
        self._target: Node | None = None
        self._read = False

    def __bool__(self) -> bool:
        return bool(self.tag)

    def __getitem__(self, tag: str) -> "Node":
        found = self._tagged(tag)
        return found[0].followed() if found else Node("", {}, None, self.budget)

    @property
    def title(self) -> str:
        """Its type as Simbrain names it, without the package."""
        full = self.attributes.get("class") or self.attributes.get(_TYPE)
        return (full or self.tag)[-100:].rpartition(".")[2]

    @property
    def kind(self) -> str:
        """Its type in bare letters, so that `naka-rushton-neuron` and `NakaRushtonNeuron` agree."""
        return letters(self.title)

    def all(self, tag: str) -> list["Node"]:
        return [node.followed() for node in self._paid(self._tagged(tag))]

    def items(self) -> list["Node"]:
        """The members of a Java list."""
        if self.children and self.children[0].tag.endswith("CopyOnWriteArrayList"):
            return [node for node in self.children[0].items() if node.tag not in ("default", "int")]
        return [node.followed() for node in self._paid(self.children) if node.tag != "null"]

    def text(self, field: str, default: str = "") -> str:
        if text := self.attributes.get(field, ""):
            self.budget.spend_bytes(len(text))
        elif self._tagged(field):
            text = self[field].value()
        return text.strip() or default

    def value(self) -> str:
        if self._read:
            self.budget.spend_bytes(len(self.content))
        self._read = True
        return self.content

    def flag(self, field: str, default: bool = False) -> bool:
        return self.text(field, str(default)).lower() == "true"

    def number(self, field: str, default: float = 0.0) -> float:
        return as_number(text, field) if (text := self.text(field)) else default

    def numbers(self) -> list[float]:
        """A Java array of numbers, or text with commas between them."""
        texts = [node.value() for node in self.items()] if self.children else self.value().split(",")
        return [as_number(text, self.tag) for text in texts if text.strip()]

    def followed(self) -> "Node":
        node = self
        for _ in range(MAX_CHAIN + 1):
            if "reference" not in node.attributes:
                return node
            node._target = node._target or node._walk(node.attributes["reference"])
            node = node._target
        raise FileError(f"has a chain of references that is circular or longer than the limit of {MAX_CHAIN}")

    def _walk(self, path: str) -> "Node":
        node: Node | None = self
        for step in path.split("/"):
            if node is not None and step != ".":
                node = node.parent if step == ".." else node._child(step)
        if node is None:
            raise FileError(f"is damaged: <{self.tag[:100]}> refers to something that is not there")
        return node

    def _child(self, step: str) -> "Node | None":
        tag, place = _STEP.fullmatch(step).groups("1")  # type: ignore[union-attr]
        found = self._tagged(tag)
        return found[int(place) - 1] if 0 < int(place) <= len(found) else None

    def _tagged(self, tag: str) -> list["Node"]:
        if self._by_tag is None:
            self._by_tag = {}
            for child in self.children:
                self._by_tag.setdefault(child.tag, []).append(child)
        return self._by_tag.get(tag, [])

    def _paid(self, nodes: list["Node"]) -> list["Node"]:
        if self._read:
            self.budget.spend_elements(len(nodes))
        self._read = True
        return nodes


class _Builder:
    def __init__(self, budget: Budget) -> None:
        self._budget, self._open = budget, [Node("", {}, None, budget)]
        self._text: list[str] = []
        self.data = self._text.append

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise FileError(f"is nested deeper than the limit of {MAX_DEPTH:,} levels")
        node = Node(tag, attributes, self._open[-1], self._budget)
        self._open[-1].children.append(node)
        self._open.append(node)
        self._text.clear()

    def end(self, tag: str) -> None:
        node = self._open.pop()
        if not node.children:
            node.content = "".join(self._text)

    def close(self) -> Node:
        return self._open[0].children[0]


def parse(content: bytes, budget: Budget) -> Node:
    budget.spend_elements(content.count(b"<") - content.count(b"</"))
    parser: Any = XMLParser(target=_Builder(budget), forbid_dtd=True)
    try:
        parser.feed(content.removeprefix(codecs.BOM_UTF8).lstrip())
        return parser.close()
    except DefusedXmlException:
        raise FileError(
            "is not a supported kind of file: it is XML with a DOCTYPE, which Simbrain never writes"
        ) from None
    except (ParseError, ValueError, LookupError) as error:  # the last two come from unknown encodings
        raise FileError(f"is damaged XML: {error}") from None


@functools.lru_cache(maxsize=256)
def letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def as_number(text: str, field: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise FileError(f"{field[:100]} should be a finite number, not '{text.strip()[:30]}'")
