"""Trials, pictures and text in a `.net` file, and pictures in a folder."""

import math
import os
import warnings
from dataclasses import fields
from pathlib import Path
from typing import Any, get_origin

import numpy as np
lazy from PIL import Image, ImageOps

from simgui.errors import Caution, FileError, InvalidValue, suggest
from simgui.formats.packing import pack, unpack
from simgui.formats.tables import require_known
from simgui.model.columns import Column, Ids
from simgui.progress import report
from simgui.training_data.digits import are_digits, read_digits
from simgui.training_data.samples import Images, Samples, Sequences, Singles, Text, require_room
from simgui.wording import counted

_KINDS = {kind.kind: kind for kind in (Sequences, Images, Text)}
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP", ".gif": "GIF", ".webp": "WEBP"}
_FORMATS |= {".tif": "TIFF", ".tiff": "TIFF", ".pgm": "PPM", ".ppm": "PPM", ".jfif": "JPEG", ".avif": "AVIF"}
_WHITE = np.float32(255)
_DEPTHS = (8, 10, 12, 16)
"""The bits that may be in use where a picture is stored in 16."""
_USUAL_SIDE = 32
_MOST_PIXELS = 50_000_000


def write_samples(samples: Samples) -> dict[str, Any]:
    if isinstance(samples, Images) and are_digits(samples):
        return {"kind": "digits", "classes": list(samples.classes)}
    content: dict[str, Any] = {"kind": samples.kind}
    for each in fields(samples):
        if isinstance(value := getattr(samples, each.name), np.ndarray):
            content[each.name] = _written(value)
        elif value != each.default:
            content[each.name] = list(value) if isinstance(value, tuple) else value
    return content


def read_samples(content: object) -> Samples:
    if isinstance(content, dict) and content.get("kind") == "digits":
        require_known(content, ["kind", "classes"])
        return read_digits(content.get("classes", ()))
    if not isinstance(content, dict) or (word := str(content.get("kind"))) not in _KINDS:
        raise InvalidValue("kind", f"is not known; {suggest('', _KINDS)}")
    types = {each.name: each.type for each in fields(_KINDS[word])}
    require_known(content, ["kind", *types])
    values = {name: _read(name, types[name], value) for name, value in content.items() if name != "kind"}
    try:
        return _KINDS[word](**values)
    except TypeError:
        raise InvalidValue("", f"should hold {', '.join(types)}") from None


def _written(array: Column) -> dict[str, Any]:
    """Pictures mostly fit into a byte for each pixel, exactly."""
    content: dict[str, Any] = {"shape": list(array.shape)}
    if array.dtype == np.float32 and array.min() >= 0:
        for scale in (1, 16, 255):
            if array.max() * scale <= _WHITE:
                parts = np.array_split(array.ravel(), 1 + array.size // 10**6)
                small = [np.rint(part * scale).astype(np.uint8) for part in parts]
                if all(np.array_equal(each / np.float32(scale), part) for each, part in zip(small, parts, strict=True)):
                    return content | {"scale": scale, "values": pack(np.concatenate(small))}
    return content | {"values": pack(array)}


def _read(name: str, kind: Any, value: Any) -> Any:
    if kind in (Singles, Ids):
        try:
            array = unpack(value["values"], name).reshape(value["shape"])
            require_room(name, array.size)
            with np.errstate(all="ignore"):
                if kind == Singles:
                    return np.divide(array, np.float32(float(value.get("scale", 1))), dtype=np.float32)
                return array.astype(np.int64, casting="safe").reshape(array.size)
        except TypeError, ValueError, KeyError, OverflowError:
            raise InvalidValue(name, "should hold a shape, and as many values") from None
    if get_origin(kind) is tuple:
        if not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
            raise InvalidValue(name, "should be a list of names")
        return tuple(value)
    if kind is str and not isinstance(value, str):
        raise InvalidValue(name, "should be text")
    return value


def read_folder(
    folder: str | os.PathLike[str], size: tuple[int, int] | None, colour: bool
) -> tuple[Singles, list[str]]:
    """The pictures in each subfolder, from 0 to 1, and the subfolder's name for each.

    `size` is a height and a width. It is otherwise the first picture's, scaled down to at most 32.
    """
    try:
        classes = sorted(each for each in Path(folder).iterdir() if each.is_dir() and not each.name.startswith("."))
    except OSError as error:
        raise FileError(f"{folder}: cannot be read as a folder: {error.strerror}") from None
    found = [(path, each.name) for each in classes for path in sorted(each.rglob("[!.]*")) if path.is_file()]
    files = [(path, label) for path, label in found if path.suffix.lower() in _FORMATS]
    if not files:
        raise FileError(f"{folder}: should hold a folder of PNG or JPEG pictures for each class")
    if size is None:
        first = _picture(files[0][0], colour)
        shrink = min(1, _USUAL_SIDE / max(first.size))
        size = max(round(first.height * shrink), 1), max(round(first.width * shrink), 1)
    shape = len(files), *size, 3 if colour else 1
    require_room("images", math.prod(shape))
    pixels, deep, peak = np.empty(shape, np.float32), np.zeros(len(files), bool), 0
    for place, (path, _) in enumerate(files):
        report(place / len(files))
        picture = _picture(path, colour)
        if picture.mode == "I":
            deep[place], peak, picture = True, max(peak, np.asarray(picture).max()), picture.convert("F")
        levels = np.atleast_3d(np.asarray(picture.resize((size[1], size[0]), Image.Resampling.BOX)))
        pixels[place] = levels if picture.mode == "F" else levels / _WHITE
    # Cameras store fewer bits in 16 without saying so. One scale for all keeps a dark picture darker than the rest.
    bits = next((bits for bits in _DEPTHS if 0 < peak < 2**bits), 16)
    pixels[deep] /= 2**bits - 1
    if bits < 16:
        warnings.warn(f"No 16-bit picture has a level above {2**bits - 1:,}, so that is read as white.", Caution, 3)
    if others := [path.name for path, _ in found if path.suffix.lower() not in _FORMATS]:
        left = f"Left out: {counted(len(others), 'file')} of a kind that is not read as a picture, such as {others[0]}."
        warnings.warn(left, Caution, stacklevel=3)
    return pixels, [label for _, label in files]


def _picture(path: Path, colour: bool) -> Image.Image:
    """Upright, and on white wherever it is transparent. Deep greys keep their levels, in the mode I or F."""
    try:
        with Image.open(path, formats=sorted(set(_FORMATS.values()))) as file:
            if file.width * file.height > _MOST_PIXELS:
                raise FileError(f"{path}: has more than the limit of {_MOST_PIXELS:,} pixels")
            picture = ImageOps.exif_transpose(file)
            if picture.mode[0] in "IF":
                levels, white = np.asarray(picture), 1 if picture.mode == "F" else 2**16 - 1
                if not 0 <= levels.min() <= levels.max() <= white:
                    raise FileError(
                        f"{path}: has levels outside 0 to {white:,}; save it with 8 or 16 bits for each pixel"
                    )
                return picture.convert(picture.mode[0])
            if picture.has_transparency_data:
                picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
            return picture.convert("RGB" if colour else "L")
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise FileError(f"{path}: is damaged, or is no picture; remove it from the folder") from None
