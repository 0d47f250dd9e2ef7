"""Bulk arrays as text: a type tag, a colon, and the little-endian bytes in base64."""

import base64
from contextlib import suppress
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.toml_text import Packed, in_pieces
from simgui.model.columns import Column
from simgui.progress import report

_TAGS = ("b1", "u1", "u2", "i4", "i8", "f4", "f8")
_PIECE = 12 * 2**12
"""Whole base64 groups. Between pieces, other threads get their turn."""


def pack(array: Column) -> Packed:
    if array.dtype == np.int64 and np.abs(array).max(initial=0) < 2**31:
        array = array.astype(np.int32)
    tag = array.dtype.str[1:]
    data = np.ascontiguousarray(array, "<" + tag).reshape(-1).view(np.uint8).data
    pieces = [f"{tag}:"]
    for at in range(0, len(data), _PIECE):
        report()
        pieces.append(base64.b64encode(data[at : at + _PIECE]).decode())
    return Packed(pieces)


def unpack(text: Any, field: str) -> Column:
    """A flat, read-only array. The caller checks its length and values."""
    pieces = text.pieces if isinstance(text, Packed) else in_pieces(text) if isinstance(text, str) else []
    tag, colon, rest = "".join(pieces[:2]).partition(":")
    with suppress(ValueError):
        if tag in _TAGS and colon:
            data = bytearray()
            for piece in pieces[2:]:
                report()
                whole = len(rest) - len(rest) % 4
                data += base64.b64decode(rest[:whole], validate=True)
                rest = rest[whole:] + piece
            data += base64.b64decode(rest, validate=True)
            return np.frombuffer(memoryview(data).toreadonly(), "<" + tag)
    raise InvalidValue(field, "the packed data is damaged")


def unpacked(value: Any, field: str) -> Any:
    """For a field that may hold packed data or plain numbers."""
    return unpack(value, field) if isinstance(value, str | Packed) else value


def packed_arrays(content: Any) -> Any:
    """A dict with its arrays packed."""
    if not isinstance(content, dict):
        return content
    return {key: pack(value) if isinstance(value, np.ndarray) else value for key, value in content.items()}


def unpacked_arrays(content: Any, field: str) -> Any:
    if not isinstance(content, dict):
        return content
    return {key: unpacked(value, f"{field}.{key}") for key, value in content.items()}
