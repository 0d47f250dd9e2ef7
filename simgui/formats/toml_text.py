"""TOML as people edit it: one thing per line, and mistakes explained."""

import re
import tomllib
from typing import Any

import tomli_w

from simgui.errors import FileError

_REMEDIES = [
    (r"[“”‘’]", 'use straight quotes (") instead of curly ones'),
    (r"(?<![\w.])\.\d|\d\.(?!\d)", "write a digit on both sides of a decimal point, as in 0.7"),
    (r'^[^"]*("[^"]*"[^"]*)*"[^"]*$', 'a quote (") is missing'),
    (r"=\s*(?!true\b|false\b|inf\b)[A-Za-z]", 'put words in quotes, as in kind = "gouda"'),
    (r"=\s*-?\d+,\d", "write decimals with a point, as in 0.5"),
    (r";", "separate values with commas, not semicolons"),
]


class Packed(str):
    """Bulk data. It is written as a literal string, which parses several times faster."""


def loads(text: str) -> dict[str, Any]:
    """Parse, with every key in lower case."""
    try:
        return _lowered(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise FileError(_explain(str(error), text)) from None
    except RecursionError:
        raise FileError("brackets are nested too deeply") from None
    except ValueError:
        raise FileError("a number has too many digits") from None


def dumps(document: dict[str, Any], section: str = "") -> str:
    """Top-level dicts become sections. A list of dicts gets a line for each."""
    lines = [f"\n[{section}]\n"] if section else []
    sections = {key: value for key, value in document.items() if isinstance(value, dict) and not section}
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | str):
            items = (_inline(item) if isinstance(item, dict) else _scalar(item, multiline=True) for item in value)
            lines += [f"{key} = [\n", *(f"  {item},\n" for item in items), "]\n"]
        elif key not in sections:
            lines.append(f"{key} = {_inline(value)}\n")
    return "".join(lines + [dumps(value, key) for key, value in sections.items() if value])


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(item)}" for key, item in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if value else "0"
    return f"'{value}'" if isinstance(value, Packed) else _scalar(value)


def _scalar(value: Any, multiline: bool = False) -> str:
    return tomli_w.dumps({"v": value}, multiline_strings=multiline)[len("v = ") : -1]


def _lowered(value: Any) -> Any:
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {key.lower(): _lowered(item) for key, item in value.items()}
    if len(lowered) < len(value):
        twice = next(key for key in value if key != key.lower() and sum(k.lower() == key.lower() for k in value) > 1)
        raise FileError(f"{twice}: is given twice; remove one")
    return lowered


def _explain(message: str, text: str) -> str:
    found = re.search(r"\(at line (\d+), column (\d+)\)", message)
    if not found:
        return "the file ends too early: it was cut short, or a closing bracket or quote is missing"
    number, column = map(int, found.groups())
    line = text.split("\n", number)[number - 1][:2000]
    if re.search("overwrite|Duplicate|twice", message):
        return f"line {number}: a setting is given twice; remove one"
    if line[: column - 1].isspace() and "Unclosed array" in message:
        return f"line {number}: a comma or closing bracket is missing at the end of the entry before this line; add it"
    code = re.sub(r'#[^"]*$', "", line)
    usual = f"check for a missing comma, bracket or '=' near column {column}"
    remedy = next((remedy for pattern, remedy in _REMEDIES if re.search(pattern, code)), usual)
    return f"line {number}: cannot be read; {remedy}"
