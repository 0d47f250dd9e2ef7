"""The three ways in which Simbrain 3 packs the weights of a synapse group. All are big-endian."""

import base64
import re
import struct
from typing import NamedTuple

import numpy as np

from simgui.errors import FileError
from simgui.model.columns import Column, Floats, Ids

_WIDE = re.compile(rb"(?:[^\xff].)*+", re.DOTALL)
_NEW_ROW = b"\xff" * 4


class Weights(NamedTuple):
    """One value for each link. The ends are positions within the source and target groups."""

    sources: Ids
    targets: Ids
    weights: Floats
    delays: Column | None = None
    """In steps, where each link has its own."""


def unpack(text: str, shape: tuple[int, int], *, full: bool = False) -> Weights:
    """The links in base64 `text`, between groups whose sizes are `shape`: (sources, targets).

    `full` says that it is the packing in which each link also has a delay.
    """
    try:
        packed = base64.b64decode(text)
        found = _full(packed) if full else _listed(packed) if packed.startswith(_NEW_ROW) else _rows(packed, shape[0])
        ends = found.sources, found.targets
        if np.isfinite(found.weights).all() and all(
            len(end) == len(found.weights) and ((end >= 0) & (end < size)).all()
            for end, size in zip(ends, shape, strict=True)
        ):
            return found
    except ValueError, struct.error:
        pass
    raise FileError("has packed weights that are damaged")


def _rows(packed: bytes, height: int) -> Weights:
    """A count, each source's targets, then the weights. Only the length tells their precision."""
    (count,) = struct.unpack_from(">I", packed)
    rows, place, left = [np.zeros(0, np.int64)], 4, count
    while left and len(rows) <= height:
        narrow, wide, place = _row(packed, place, left)
        rows.append(np.concatenate((narrow, wide)).astype(np.int64))
        left -= len(rows[-1])
    # Marks for sources without links may stand between the last target and the weights.
    spare = len(packed) - place
    marks = spare - 4 * count
    width = 4 if packed[place : place + marks] == b"\xff" * marks or marks < 4 * count else 8
    if left or spare < width * count:
        raise ValueError
    weights = np.frombuffer(packed, f">f{width}", count, len(packed) - width * count)
    sources = np.repeat(np.arange(-1, len(rows) - 1), [len(row) for row in rows])
    return Weights(sources, np.concatenate(rows), _doubles(weights))


def _row(packed: bytes, place: int, most: int) -> tuple[Column, Column, int]:
    """One source's targets, and where the next starts. They take one byte each until an FF, and then two."""
    end = packed.find(b"\xff", place, place + most)
    narrow = np.frombuffer(packed, np.uint8, most if end < 0 else end - place, place)
    start = place = place + len(narrow)
    if len(narrow) < most and not packed.startswith(_NEW_ROW, place):
        start = place + 1
        place = _WIDE.match(packed, start, start + 2 * (most - len(narrow))).end()  # type: ignore[union-attr]
    wide = np.frombuffer(packed[start:place], ">u2")
    if len(narrow) + len(wide) == most:
        return narrow, wide, place
    if not packed.startswith(_NEW_ROW, place):
        raise ValueError
    return narrow, wide, place + 4


def _listed(packed: bytes) -> Weights:
    """A mark, the precision and two counts; each source with its number of targets and those; the weights."""
    double, count, height = struct.unpack_from(">?II", packed, 4)
    sources, rows, place = [], [], 13
    for _ in range(height):
        source, length = struct.unpack_from(">II", packed, place)
        sources.append(source)
        rows.append(np.frombuffer(packed, ">u4", length, place + 8))
        place += 8 + 4 * length
    weights = np.frombuffer(packed, ">f8" if double else ">f4", count, place)
    targets = np.concatenate([np.zeros(0, np.int64), *rows])
    return Weights(np.repeat(sources, [len(row) for row in rows]).astype(np.int64), targets, _doubles(weights))


def _full(packed: bytes) -> Weights:
    """For each link: delay, weight, response, the values in flight, a pointer, switches, source and target."""
    links, place = [], 0
    while place < len(packed):
        delay, weight = struct.unpack_from(">Id", packed, place)
        place += 33 + 8 * delay
        links.append((*struct.unpack_from(">II", packed, place - 8), weight, delay))
    sources, targets, weights, delays = np.array(links, float).reshape(-1, 4).T
    return Weights(sources.astype(np.int64), targets.astype(np.int64), weights, delays)


def _doubles(weights: Column) -> Floats:
    with np.errstate(invalid="ignore"):
        return weights.astype(np.float64)
