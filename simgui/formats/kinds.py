"""Tells networks, worlds, tables and pictures apart, so that one never replaces another."""

import csv
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

Kind = Literal["network", "world", "table", "picture", "page"]

_HEAD_BYTES = 2**16
_LARGEST_WORLD = 20_000_000
_PICTURE = rb"(?s)\x89PNG|GIF8[79]a|RIFF....WEBP|....ftyp|\xff\xd8\xff|(<\?xml[^>]*>\s*)?(<!DOCTYPE svg[^>]*>\s*)?<svg"
_NATIVE = rb"(\xef\xbb\xbf)?(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*format[ \t]*=[ \t]*\d"
_BY_SUFFIX: dict[str, Kind] = {
    ".net": "network",
    ".wld": "world",
    ".csv": "table",
    ".tsv": "table",
    ".png": "picture",
    ".svg": "picture",
    ".gif": "picture",
    ".webp": "picture",
    ".mp4": "picture",
    ".html": "page",
}


def kind_of_content(file: Path) -> Kind | None:
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        if re.match(_NATIVE, head):
            whole = head + stream.read(_LARGEST_WORLD)
            is_network = len(whole) > _LARGEST_WORLD or b"[network]" in whole or b"[network." in whole
            return "network" if is_network else "world"
    if re.match(_PICTURE, head):
        return "picture"
    if head[:14].lower() == b"<!doctype html":
        return "page"
    return "table" if _is_table(head) else None


def kinds_of(file: Path) -> list[Kind | None]:
    """What an existing file passes for, the likeliest first. Its name speaks where its content leaves a doubt."""
    held, named = kind_of_content(file), _BY_SUFFIX.get(file.suffix.lower())
    if held == "world" and named == "network":  # it may be a network that was cut short
        return [held, named]
    if held in ("table", None):  # Simbrain's networks look like tables, and a table of one column like nothing
        return [named, None] if named == "table" else [named or held]
    return [held]


def _is_table(head: bytes) -> bool:
    if b"\0" in head or head.startswith((b"<", b"{")):
        return False
    with suppress(csv.Error):
        widths = [len(row) for row in csv.reader(head.decode(errors="replace").splitlines()[:2])]
        return bool(widths) and widths[0] > 1 and (widths[0] == widths[-1] or len(head) == _HEAD_BYTES)
    return False
