"""What a dot can be marked with: a word, a small picture, or its being a fixed point."""

import math
import re

import numpy as np

from simgui.model import Model
from simgui.model.columns import Floats, Ids
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import END, Images, Text

WORD, PICTURE, FIXED_POINT = "word", "picture", "fixed point"
"""The names of those facts."""
_SIDE = 16
_ROWS = re.compile(rf"[0-9a-f]{{1,{_SIDE}}}(/[0-9a-f]{{1,{_SIDE}}}){{0,{_SIDE - 1}}}")


def condition_text(value: str | float) -> str:
    """A task's condition as a fact."""
    return value if isinstance(value, str) else f"{value:g}"


def thumbnail(picture: Floats) -> str:
    """Height x width from 0 to 1 as text, at most 16 pixels a side: a hexadecimal digit each, and "/" between rows."""
    factor = math.ceil(max(picture.shape) / _SIDE)
    for _ in range(2):
        picture = np.array([picture[row : row + factor].mean(axis=0) for row in range(0, len(picture), factor)]).T
    levels = np.rint(15 * np.clip(picture, 0, 1)).astype(int).tolist()
    return "/".join("".join(f"{level:x}" for level in row) for row in levels)


def pixels_of(text: str) -> Floats | None:
    """The picture in a `thumbnail`, or None if the text is not one."""
    rows = text.split("/")
    if not _ROWS.fullmatch(text) or len(set(map(len, rows))) > 1:
        return None
    return np.array([[int(digit, 16) for digit in row] for row in rows]) / 15


def labelling_inputs(model: Model) -> Ids:
    """The clamped group that takes the pictures or words which the network learns from, if there is one."""
    samples = model[TRAINING].samples
    for group in model.groups.ids.tolist() if isinstance(samples, Images | Text) else ():
        ids = model.members(group)
        if len(ids) and model.neurons.read("clamped", ids).all():
            pictured = isinstance(samples, Images) and len(ids) == math.prod(samples.shape)
            if pictured or (isinstance(samples, Text) and END in model.neurons.read("label", ids)):
                return ids
    return np.zeros(0, np.int64)


def label_of(model: Model, ids: Ids, activations: Floats) -> tuple[tuple[str, str], ...] | None:
    """The facts of a dot that is first seen while the `labelling_inputs` have these activations."""
    if not activations.any():
        return None
    if isinstance(samples := model[TRAINING].samples, Images):
        return ((PICTURE, thumbnail(activations.reshape(samples.shape).mean(axis=2) / samples.brightest)),)
    return ((WORD, model.neurons.value("label", ids[activations.argmax()])),)
