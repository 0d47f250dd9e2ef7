"""Bulk arrays as text: a type tag, a colon, and the little-endian bytes in base64."""

import base64
from typing import Any

import numpy as np

from simgui.errors import InvalidValue
from simgui.formats.toml_text import Packed
from simgui.model.columns import Column

_TAGS = ("b1", "u1", "u2", "i4", "i8", "f4", "f8")
_PIECE = 12 * 2**12
"""Whole base64 groups, as bytes and as text. Between pieces, other threads get their turn."""


def pack(array: Column) -> Packed:
    if array.dtype == np.int64 and np.abs(array).max(initial=0) < 2**31:
        array = array.astype(np.int32)
    tag = array.dtype.str[1:]
    data = np.ascontiguousarray(array, "<" + tag).reshape(-1).view(np.uint8).data
    return Packed(
        [f"{tag}:", *(base64.b64encode(data[at : at + _PIECE]).decode() for at in range(0, len(data), _PIECE))]
    )


def unpack(text: Any, field: str) -> Column:
    """A flat, read-only array. The caller checks its length and values."""
    tag, colon, _ = text[:3].partition(":") if isinstance(text, str) else ("", "", "")
    try:
        if tag in _TAGS and colon:
            pieces = (base64.b64decode(text[at : at + _PIECE], validate=True) for at in range(3, len(text), _PIECE))
            return np.frombuffer(b"".join(pieces), "<" + tag)
    except ValueError:
        pass
    raise InvalidValue(field, "the packed data is damaged")


def packed_arrays(content: Any) -> Any:
    """A dict with its arrays packed."""
    if not isinstance(content, dict):
        return content
    return {key: pack(value) if isinstance(value, np.ndarray) else value for key, value in content.items()}


def unpacked_arrays(content: Any, field: str) -> Any:
    if not isinstance(content, dict):
        return content
    return {key: unpack(value, f"{field}.{key}") if isinstance(value, str) else value for key, value in content.items()}
