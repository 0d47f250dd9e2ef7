"""XML as Simbrain writes it, read within limits.

Simbrain 2 keeps a field in an attribute and Simbrain 3 in a child; a `Node` finds it in either place.
Simbrain 3 writes an object once, where it is first met, and elsewhere gives the path to it.
"""

import codecs
import functools
import math
import re
from collections.abc import Hashable
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from simgui import progress
from simgui.errors import FileError

MAX_BYTES = 100_000_000
MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 2000
MAX_CHAIN = 20
_TYPE = "http://www.w3.org/2001/XMLSchema-instance}type"
_STEP = re.compile(r"(.*?)(?:\[(\d{1,9})\])?", re.DOTALL)
_NOTHING = Element("")
_PIECE = 2**16
_SMALL = 100
"""Going through so many characters or fields again costs too little to count."""
type _Place = tuple[Element, _Place | None]
"""An element, and the place of its parent or None."""


class Budget:
    """What one import may use, over all of its files. Whatever is referred to twice is paid for twice."""

    def __init__(self) -> None:
        self._bytes = self._elements = 0

    def spend_bytes(self, count: int) -> None:
        """Count so many bytes, and raise FileError past the limit."""
        self._bytes += count
        if self._bytes > MAX_BYTES:
            raise FileError(f"holds more than the limit of {MAX_BYTES // 10**6:,} MB for a Simbrain file, unpacked")

    def spend_elements(self, count: int) -> None:
        """Count so many XML elements, and raise FileError past the limit."""
        self._elements += count
        if self._elements > MAX_ELEMENTS:
            raise FileError(f"holds more than the limit of {MAX_ELEMENTS:,} XML elements")


class _Tree:
    """What has been found out about one file's elements. It holds no node, so nothing waits for the collector."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._read: set[Hashable] = set()
        self._by_tag: dict[Element, dict[str, list[Element]]] = {}
        self._targets: dict[Hashable, _Place] = {}

    def read_before(self, what: Hashable) -> bool:
        known = what in self._read
        self._read.add(what)
        return known

    def by_tag(self, element: Element) -> dict[str, list[Element]]:
        if element not in self._by_tag:
            found = self._by_tag[element] = dict[str, list[Element]]()
            for child in element:
                found.setdefault(child.tag, []).append(child)
        return self._by_tag[element]

    def followed(self, place: _Place) -> _Place:
        for _ in range(MAX_CHAIN + 1):
            if (path := place[0].get("reference")) is None:
                return place
            if place[0] not in self._targets:
                # Many lead from one list to the same neuron, so the way on from that list is walked only once.
                key = place[1] and place[1][1] and path.startswith("../../") and (place[1][1][0], path)
                target = self._targets.get(key) or self._walk(place, path)
                self._targets[place[0]] = self._targets[key or place[0]] = target
            place = self._targets[place[0]]
        raise FileError(f"has a chain of references that is circular or longer than the limit of {MAX_CHAIN}")

    def _walk(self, start: _Place, path: str) -> _Place:
        place: Any = start
        for step in path.split("/"):
            if step == "..":
                place = place[1]
            elif step != ".":
                tag, number = _STEP.fullmatch(step).groups("1")  # type: ignore[union-attr]
                found = self.by_tag(place[0]).get(tag, [])
                place = (found[int(number) - 1], place) if 0 < int(number) <= len(found) else None
            if place is None:
                raise FileError(f"is damaged: <{start[0].tag[:100]}> refers to something that is not there")
        return place


class Node:
    """A view of an element. One that is missing is an empty node, which is false and gives every default."""

    __slots__ = ("_element", "_fields", "_place", "_tree", "tag")

    def __init__(self, place: _Place, tree: _Tree) -> None:
        self._place, self._tree, self._element, self.tag = place, tree, place[0], place[0].tag
        self._fields: dict[str, Element] | None = None

    def __bool__(self) -> bool:
        return bool(self.tag)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and other._element is self._element

    def __hash__(self) -> int:
        return id(self._element)

    def __getitem__(self, tag: str) -> Node:
        return self._followed((self._fields or self._find_fields()).get(tag, _NOTHING))

    @property
    def children(self) -> list[Node]:
        """Its child elements, without following references."""
        return [Node((child, self._place), self._tree) for child in self._element]

    @property
    def title(self) -> str:
        """Its type as Simbrain names it, without the package."""
        full = self._element.get("class") or self._element.get(_TYPE)
        return (full or self.tag)[-100:].rpartition(".")[2]

    @property
    def kind(self) -> str:
        """Its type in bare letters, so that `naka-rushton-neuron` and `NakaRushtonNeuron` agree."""
        return letters(self.title)

    def all(self, tag: str) -> list[Node]:
        """Its children with this tag, with references followed."""
        return self._each(self._tree.by_tag(self._element).get(tag, []))

    def items(self) -> list[Node]:
        """The members of a Java list."""
        if len(self._element) and self._element[0].tag.endswith("CopyOnWriteArrayList"):
            inner = Node((self._element[0], self._place), self._tree)
            return [node for node in inner._each(inner._element) if node.tag not in ("null", "default", "int")]
        return [node for node in self._each(self._element) if node.tag != "null"]

    def text(self, field: str, default: str = "") -> str:
        """The attribute or child named `field`, or `default` if that is missing or empty."""
        if text := self._element.get(field, ""):
            self._tree.budget.spend_bytes(len(text))
        elif (child := (self._fields or self._find_fields()).get(field)) is not None:
            text = child.text or ""
            if len(child) or len(text) > _SMALL or child.get("reference") is not None:
                text = self._followed(child).value()
        return text.strip() or default

    def value(self) -> str:
        """The element's own text."""
        text = "" if len(self._element) else self._element.text or ""
        if self._tree.read_before(self._element):
            self._tree.budget.spend_bytes(len(text))
        return text

    def flag(self, field: str, default: bool = False) -> bool:
        """A field as true or false."""
        return text.lower() == "true" if (text := self.text(field)) else default

    def number(self, field: str, default: float = 0.0) -> float:
        """A field as a finite number. Anything else raises FileError."""
        return as_number(text, field) if (text := self.text(field)) else default

    def numbers(self) -> list[float]:
        """A Java array of numbers, or text with commas between them."""
        texts = [node.value() for node in self.items()] if len(self._element) else self.value().split(",")
        return [as_number(text, self.tag) for text in texts if text.strip()]

    def _followed(self, child: Element) -> Node:
        return Node(self._tree.followed((child, self._place)), self._tree)

    def _each(self, children: Element | list[Element]) -> list[Node]:
        if self._tree.read_before(self._element):
            self._tree.budget.spend_elements(len(children))
        return list(map(self._followed, children))

    def _find_fields(self) -> dict[str, Element]:
        """The first child with each tag."""
        if len(self._element) > _SMALL and self._tree.read_before((self._element, "fields")):
            self._tree.budget.spend_elements(len(self._element))
        self._fields = {child.tag: child for child in reversed(self._element)}
        return self._fields


def parse(content: bytes, budget: Budget) -> Node:
    """The root of the XML in `content`, whose elements count against `budget`."""
    budget.spend_elements(content.count(b"<") - content.count(b"</"))
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    builder, parser = TreeBuilder(), expat.ParserCreate(namespace_separator="}")
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        with progress.part(0, 0.3):
            for start in progress.through(range(0, len(content), _PIECE)):
                parser.Parse(content[start : start + _PIECE])
        parser.Parse(b"", True)
    except (expat.ExpatError, ValueError, LookupError) as error:  # the last two come from unknown encodings
        raise FileError(f"is damaged XML: {error}") from None
    finally:
        _require_shallow(root := builder.close())
    return Node((root, None), _Tree(budget))


def _require_shallow(root: Element | None) -> None:
    level = [] if root is None else [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for each in level if len(each) for child in each[:]]):
            return
    raise FileError(f"is nested deeper than the limit of {MAX_DEPTH:,} levels")


def _refuse_doctype(*_: object) -> NoReturn:
    """Only there can entities be declared, which could swell without bound or point at other files."""
    raise FileError("is not a supported kind of file: it is XML with a DOCTYPE, which Simbrain never writes")


@functools.lru_cache(maxsize=256)
def letters(text: str) -> str:
    """Only the letters of `text`, in lower case."""
    return re.sub(r"[^a-z]", "", text.lower())


def as_number(text: str, field: str) -> float:
    """`text` as a finite number. Anything else raises a FileError that names `field`."""
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise FileError(f"{field[:100]} should be a finite number, not '{text.strip()[:30]}'")
