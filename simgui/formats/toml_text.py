"""TOML as people edit it: one thing per line, and mistakes explained."""

import re
import secrets
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import tomli_w

from simgui.errors import FileError
from simgui.formats.disk import PIECE
from simgui.progress import report
from simgui.rules.variables import DECLARED

_PACKED, _LONG = re.compile(r"[a-z]\d:"), 2**21  # longer than any text that a user may write
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|#.*""")
# Each is tried on the faulty line with its strings emptied and its comment removed. The first that fits wins.
_REMEDIES = [
    (r"[“”‘’]", 'use straight quotes (") instead of curly ones'),
    (r"[^\S \t\r]", "replace the special space with an ordinary space"),
    (r"^\s*```", "remove the lines that start with ```"),
    (r"^\s*(//|;|%)", "start a comment with #"),
    (r"""["']""", 'a quote (") is missing'),
    (r"(?<![\w.])\.\d|\d\.(?!\d)", "write a digit on both sides of a decimal point, as in 0.7"),
    (r"[−–]", "write a minus sign as a plain hyphen (-)"),
    (r"=\s*-?\d+,\d", "write decimals with a point, as in 0.5"),
    (r"(?<![\w.+-])-?0\d", "write numbers without a leading 0"),
    (r"=\s*(True|False|TRUE|FALSE)\b", "write true and false in lower case"),
    (r"=\s*(?!true\b|false\b|inf\b)[A-Za-z]", 'put words in quotes, as in kind = "gouda"'),
    (r"\w\s*:", "put '=' between a setting and its value, as in near = 30"),
    (r"=\s*($|[,}])", "a value is missing after '='"),
    (r";", "separate values with commas, not semicolons"),
    (r"^[^\[{]*=[^\[{}]*,\s*$", "remove the comma after the last value"),
    (r"\[[^\]{]*}", "a ] is missing before the }"),
    (r"{[^}]*$", "a } is missing"),
]
_CASED = ("constants", "initial")


@dataclass
class Packed:
    """Bulk data. It is written as a literal string, which parses several times faster."""

    pieces: list[str] = field(repr=False)

    def __str__(self) -> str:
        return "".join(self.pieces)


def loads(source: str | list[str]) -> dict[str, Any]:
    """Parse text, or its pieces, with every key in lower case. A very long packed array stays a `Packed`."""
    text, arrays = _lifted(in_pieces(source) if isinstance(source, str) else source)
    try:
        return _lowered(tomllib.loads(text, parse_float=_number), arrays)
    except tomllib.TOMLDecodeError as error:
        raise FileError(_explain(str(error), text)) from None
    except RecursionError:
        raise FileError("brackets are nested too deeply") from None
    except ValueError:
        raise FileError("a number has too many digits") from None


def in_pieces(text: str) -> list[str]:
    return [text[at : at + PIECE] for at in range(0, len(text), PIECE)]


def dumps(document: dict[str, Any]) -> str:
    return "".join(pieces(document))


def pieces(document: dict[str, Any], section: str = "") -> Iterator[str]:
    """Top-level dicts become sections. A list of dicts gets a line for each."""
    yield f"\n[{section}]\n" if section else ""
    sections = {key: value for key, value in document.items() if isinstance(value, dict) and not section}
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | str):
            yield f"{key} = [\n"
            for item in value:
                yield "  "
                yield from _inline(item) if isinstance(item, dict) else [_scalar(item, multiline=True)]
                yield ",\n"
            yield "]\n"
        elif key not in sections:
            yield from (f"{key} = ", *_inline(value), "\n")
    for key, value in sections.items():
        yield from pieces(value, key) if value else ()


def _inline(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for place, (key, item) in enumerate(value.items()):
            yield f"{', ' if place else '{ '}{key} = "
            yield from _inline(item)
        yield " }" if value else "{}"
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield ", " if place else "["
            yield from _inline(item)
        yield "]" if value else "[]"
    elif isinstance(value, Packed):
        yield from ("'", *value.pieces, "'")
    elif isinstance(value, float):
        yield repr(value).removesuffix(".0") if value else "0"
    else:
        yield _scalar(value)


def _lifted(pieces: list[str]) -> tuple[str, dict[str, Packed]]:
    """The text with a token for each very long packed array, which tomllib would check letter by letter."""
    kept, arrays = [], {}
    for quoting, parts in groupby(filter(None, _cut_at_quotes(pieces)), lambda part: "'" in part):
        run = list(parts)
        packed = not quoting and sum(map(len, run)) > _LONG and _PACKED.match("".join(run[:2]))
        if packed and not any("\n" in part for part in run):
            arrays[token := secrets.token_hex()] = Packed(run)
            run = [token]
        kept += run
    return "".join(kept), arrays


def _cut_at_quotes(pieces: list[str]) -> Iterator[str]:
    """Of each piece, what comes before its first quote, all from there to its last one, and the rest."""
    for piece in pieces:
        first, end = max(piece.find("'"), 0), piece.rfind("'") + 1
        yield from (piece[:first], piece[first:end], piece[end:])


def _number(text: str) -> float:
    report()  # the only moment at which tomllib can be stopped
    return float(text)


def _scalar(value: Any, multiline: bool = False) -> str:
    return tomli_w.dumps({"v": value}, multiline_strings=multiline)[len("v = ") : -1]


def _folded(key: str, cased: bool) -> str:
    """Letter case counts only in the names that a model gives its own variables and constants."""
    return key if cased or DECLARED in key else key.lower()


def _lowered(value: Any, arrays: dict[str, Packed], cased: bool = False) -> Any:
    if isinstance(value, list):
        return [_lowered(item, arrays) for item in value]
    if not isinstance(value, dict):
        return arrays.get(value, value) if isinstance(value, str) else value
    lowered = {_folded(key, cased): _lowered(item, arrays, key.lower() in _CASED) for key, item in value.items()}
    if len(lowered) < len(value):
        keys = [_folded(key, cased) for key in value]
        twice = next(key for key, folded in zip(value, keys, strict=True) if key != folded and keys.count(folded) > 1)
        raise FileError(f"{twice}: is given twice; remove one")
    return lowered


def _explain(message: str, text: str) -> str:
    if not re.search(r"(?m)^[^#=\n]*=", text):
        return "is not a supported kind of file: it is not a simgui file, nor one from Simbrain"
    found = re.search(r"\(at line (\d+), column (\d+)\)", message)
    if not found:
        return "the file ends too early: it was cut short, or a closing bracket or quote is missing"
    number, column = map(int, found.groups())
    *earlier, line = text.split("\n", number)[:number]
    if re.search("overwrite|Duplicate|twice", message):
        return f"line {number}: a setting is given twice; remove one"
    last = max((index for index, before in enumerate(earlier, 1) if _code(before).strip()), default=0)
    if (
        last
        and not line[: column - 1].strip()
        and _code(earlier[last - 1]).count("{") > _code(earlier[last - 1]).count("}")
    ):
        return f"line {last}: cannot be read; a }} is missing"  # braces may span lines, so it shows only later
    if last and not line[: column - 1].strip() and "Unclosed array" in message:
        return f"line {last}: a comma is missing at the end of this line, or else the ] that closes the list"
    return f"line {number}: cannot be read; {_remedy(message, line, column)}"


def _remedy(message: str, line: str, column: int) -> str:
    if re.search("Unescaped|hex value", message):
        return "write a backslash in text twice, as in \\\\"
    code, rest = _code(line), line[column - 1 :].strip()
    for pattern, remedy in _REMEDIES:
        if re.search(pattern, code):
            return remedy
    if "Unclosed" in message and rest:
        return f"a comma is missing before {rest[:12]!r}"
    return f"check for a missing comma, bracket or '=' near column {column}"


def _code(line: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: "" if found[0].startswith("#") else "…", line[:2000])
