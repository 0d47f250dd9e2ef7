"""Gives a simulation trials, pictures or a text to learn from."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
lazy import charset_normalizer

from simgui.errors import Caution, FileError, InvalidValue
from simgui.formats.disk import read_bytes
from simgui.formats.sheets import read_dataset
from simgui.model.columns import Ids
from simgui.model.dataset import Dataset, spelt
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.roles import ColumnKeys, places_of
from simgui.training_data.parts import TRAINING
from simgui.training_data.sample_files import read_folder
from simgui.training_data.samples import (
    MAX_LETTERS,
    MAX_SAMPLE_NUMBERS,
    MAX_TRIAL_STEPS,
    Images,
    Samples,
    Sequences,
    Singles,
    Text,
    require_room,
)
from simgui.training_data.settings import Training


class _Options(Spec):
    length: int | None = param(None, "The most steps in a trial.", ge=1, le=MAX_TRIAL_STEPS)
    size: int = param(1, "The height or width of a picture.", ge=1, le=1000)


def use_sequences(
    sim: Simulation,
    inputs: Any,
    targets: Any = None,
    *,
    trial: str | int | None = None,
    target: ColumnKeys | None = None,
    ignore: ColumnKeys = (),
    length: int | None = None,
    **settings: Any,
) -> Sequences:
    """Learn from trials, each of which starts with the network at rest. Whole trials are held out.

    Args:
        sim: Gets the trials, as one edit.
        inputs: Trials x time x channels, or a list of trials of unequal lengths. Or else a table with a row for each
            step, in order: a CSV, text or .xlsx file, or `sim.model[TRAINING].dataset()`.
        targets: Trials x time (x outputs), or one for each trial, which is scored at its last step. They are amounts
            or classes. NaN, None or "" is not scored.
        trial: The table's column that names the trial, by heading or by position from 0. None makes it one trial.
        target: The table's columns to predict. Usually the last. An empty cell is not scored.
        ignore: The table's columns to leave out.
        length: Cut longer trials into pieces of so many steps, so that pieces of one long series can be held out.
        **settings: Those of `sim.training`, such as `held_out`.
    """
    if isinstance(inputs, str | os.PathLike | Dataset):
        if targets is not None:
            raise InvalidValue("targets", "a table holds its own; name their columns with target=")
        data = inputs if isinstance(inputs, Dataset) else read_dataset(inputs)
        old = sim.model[TRAINING].samples
        if isinstance(old, Sequences) and sim.link_count:
            trials = _like(old, data, trial, target, ignore)
        else:
            trials = _from_table(data, trial, target, ignore)
    elif trial is not None or target is not None or ignore:
        raise InvalidValue("", "trial, target and ignore name the columns of a table, and not of an array")
    else:
        trials = _from_arrays(inputs, inputs if targets is None and settings.get("autoencoder") else targets)
    if most := _Options.check("length", length):
        trials["lengths"] = np.concatenate([np.diff([*range(0, each, most), each]) for each in trials["lengths"]])
    return _use(sim, Sequences(**trials), settings)


def use_images(
    sim: Simulation,
    images: ArrayLike | os.PathLike[str],
    labels: Iterable[object] | None = None,
    *,
    size: int | tuple[int, int] | None = None,
    colour: bool = False,
    credit: str = "",
    **settings: Any,
) -> Images:
    """Learn from pictures.

    Args:
        sim: Gets the pictures, as one edit.
        images: Pictures x height x width (x colours), which the network takes as they are. Or else a folder with a
            subfolder of pictures for each class, which are read as 0 for black to 1 for white.
        labels: Each picture's class, as a word or a whole number. Without any, the pictures are their own targets.
        size: What a folder's pictures are scaled to: a side, or a height and a width. Usually at most 32.
        colour: Whether a folder's pictures keep their red, green and blue.
        credit: Where the pictures come from.
        **settings: Those of `sim.training`, such as `held_out`.
    """
    if isinstance(images, str | os.PathLike):
        if labels is not None:
            raise InvalidValue("labels", "a folder's pictures take theirs from its subfolders")
        sides = (size, size) if not isinstance(size, Sequence) or len(size) != 2 else size
        shape = None if size is None else (_Options.check("size", sides[0]), _Options.check("size", sides[1]))
        pixels, labels = read_folder(images, shape, colour)
    elif size is not None or colour:
        raise InvalidValue("", "size and colour apply to a folder, and not to an array")
    else:
        pixels = numbers_in("images", images)
        pixels = pixels[..., None] if pixels.ndim == 3 else pixels
    classes, places = _classes("labels", [] if labels is None else labels)
    return _use(sim, Images(pixels, places, classes, credit=credit), settings)


def add_image(sim: Simulation, image: ArrayLike, label: object) -> Images:
    """Add one picture, of height x width (x colours), to those that the network learns from, as one edit."""
    pixels, old = numbers_in("image", image)[None], sim.model[TRAINING].samples
    pixels = pixels[..., None] if pixels.ndim == 3 else pixels
    if not isinstance(old, Images):
        if old or sim.model[TRAINING].table:
            raise InvalidValue("image", "cannot join data that are not pictures; clear those first")
        return use_images(sim, pixels, [label])
    if pixels.shape[1:] != old.shape or not old.classes:
        raise InvalidValue("image", f"should be {old.shape[0]} high and {old.shape[1]} wide, among labelled pictures")
    labels = [*(old.classes[place] for place in old.labels.tolist()), label]
    return use_images(sim, np.concatenate([old.pixels, pixels]), labels, credit=old.credit)


def use_text(
    sim: Simulation,
    text: str | os.PathLike[str],
    *,
    by: Literal["word", "letter"] = "word",
    vocabulary: int = 1000,
    **settings: Any,
) -> Text:
    """Learn to predict the next word or letter. Whole sentences are held out.

    Args:
        sim: Gets the text, as one edit.
        text: The text itself, or a `pathlib.Path` to a file that holds it.
        by: Whether a token is a word or a letter. Capitals do not count.
        vocabulary: The most tokens to tell apart. Rarer ones are all read as "<other>", and are not scored.
        **settings: Those of `sim.training`, such as `held_out`.
    """
    if isinstance(text, str) and text.endswith(".txt") and (" " not in text or Path(text).is_file()):
        text = Path(text)
    if isinstance(text, os.PathLike):
        try:
            data = read_bytes(Path(text), 2 * MAX_LETTERS)
        except FileError as error:
            raise FileError(f"{text}: {error}") from None
        if (found := charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
            raise InvalidValue("text", f"{text} is not a text file")
        text = str(found)
    return _use(sim, Text(text, by, vocabulary), settings)


def keep_scoring(sim: Simulation) -> None:
    """Go on scoring the present examples once others replace them, to show what new learning does to old.

    `sim.training.earlier = None` ends that.
    """
    settings = sim.model[TRAINING]
    if not settings.has_examples:
        raise InvalidValue("", "there are no examples to keep scoring")
    with sim.edit("Keep scoring"):
        kept = {name: getattr(settings, name) for name in ("held_out", "autoencoder")}
        sim.training.earlier = Training(**settings.examples(), **kept)


def numbers_in(name: str, values: ArrayLike) -> Singles:
    """A copy in single precision."""
    require_room(name, values.size if isinstance(values, np.ndarray) else 0)
    try:
        with np.errstate(over="ignore"):
            return np.array(values, np.float32, order="C")
    except TypeError, ValueError:
        raise InvalidValue(name, "should be an array of numbers") from None


def trials_in(inputs: ArrayLike) -> list[Singles]:
    """Each trial as steps x channels."""
    trials = [numbers_in("inputs", each) for each in inputs] if np.iterable(inputs) else []
    if not trials or any(each.ndim not in (1, 2) or not each.size for each in trials):
        raise InvalidValue("inputs", "should be trials x time x channels")
    trials = [each.reshape(len(each), -1) for each in trials]
    if len({each.shape[1] for each in trials}) > 1:
        raise InvalidValue("inputs", "should have the same number of channels in every trial")
    return trials


def _use[Kind: Samples](sim: Simulation, samples: Kind, settings: dict[str, Any]) -> Kind:
    with sim.edit(f"Change {samples.noun}s"):
        sim.training.set(samples=samples, **settings)
    return samples


def _classes(name: str, labels: Iterable[object]) -> tuple[tuple[str, ...], Ids]:
    """The classes in order, and each label's place among them, or -1 if it is missing."""
    if isinstance(labels, str) or not np.iterable(labels):
        raise InvalidValue(name, "should be a list of words or whole numbers")
    words = []
    for label in labels:
        if isinstance(label, float | np.floating) and not label % 1 > 0:
            label = "" if np.isnan(label) else spelt(float(label))
        if not isinstance(label, str | int | np.integer | np.bool_ | None):
            raise InvalidValue(name, "should be words or whole numbers")
        words.append("" if label is None else str(label).strip())
    classes = sorted(set(words) - {""}, key=lambda word: (len(word) if word.isdecimal() else np.inf, word))
    places = {word: place for place, word in enumerate(classes)}
    return tuple(classes), np.array([places.get(word, -1) for word in words], np.int64)


def _from_arrays(inputs: Any, targets: Any) -> dict[str, Any]:
    trials = trials_in(inputs)
    if not np.iterable(targets) or len(targets := list(targets)) != len(trials):
        raise InvalidValue("targets", f"should have {len(trials):,} trials like the inputs")
    wanted = []
    for number, (steps, own) in enumerate(zip(trials, targets, strict=True)):
        if isinstance(own, str) or not np.iterable(own):
            own = [*[None] * (len(steps) - 1), own]
        if len(own) != len(steps):
            raise InvalidValue("targets", f"trial {number} has {len(steps):,} steps, but {len(own):,} targets")
        wanted.append(own)
    classes: tuple[str, ...] = ()
    unnumbered = (own for own in wanted if not (isinstance(own, np.ndarray) and own.dtype.kind in "biuf"))
    if any(isinstance(each, str) for own in unnumbered for each in own):
        classes, places = _classes("targets", [each for own in wanted for each in own])
        columns = np.where(places < 0, np.nan, places).astype(np.float32)[:, None]
    else:
        parts = [numbers_in("targets", own).reshape(len(own), -1) for own in wanted]
        if len({part.shape[1] for part in parts}) > 1:
            raise InvalidValue("targets", "should have the same number of outputs in every trial")
        columns = np.concatenate(parts)
    return {
        "inputs": np.concatenate(trials),
        "targets": columns,
        "lengths": np.array([len(steps) for steps in trials]),
        "input_names": tuple(f"input {number + 1}" for number in range(trials[0].shape[1])),
        "output_names": tuple(f"target {number + 1}" for number in range(columns.shape[1])),
        "classes": classes,
    }


def _like(
    old: Sequences, data: Dataset, trial: str | int | None, target: ColumnKeys | None, ignore: ColumnKeys
) -> dict[str, Any]:
    """As `_from_table`. Columns with the old headings keep their roles and order, so that the network still fits."""
    ignored = places_of(data, ignore, "ignore")
    usable = {column.name for place, column in enumerate(data.columns) if place not in ignored}
    if target is None and not data.having("target") and usable.issuperset(old.output_names):
        target = list(old.output_names)
    trials = _from_table(data, trial, target, ignore)
    for values, names in (("inputs", "input_names"), ("targets", "output_names")):
        places, wanted = {name: place for place, name in enumerate(trials[names])}, getattr(old, names)
        if sorted(places) == sorted(trials[names]) == sorted(wanted):
            trials |= {values: trials[values].take([places[name] for name in wanted], axis=1), names: wanted}
    return trials


def _usual_targets(data: Dataset, unused: list[int]) -> list[int]:
    """The last column that is no id, date or remark. A target that is rarely scored has been taken for an empty one."""
    if targets := data.having("target"):
        return targets
    usable = [
        place
        for place in sorted(data.having("input", "ignored"))
        if place not in unused and len(data.columns[place].words) != 1 and not np.isnan(data.values[:, place]).all()
    ]
    rare = [place for place in usable if data.columns[place].role == "ignored"]
    if rare and rare != usable[-1:]:
        candidates = data.listed(sorted({*rare, usable[-1]}))
        raise InvalidValue("target", f"could be any of {candidates}; name the column that is to be predicted")
    return usable[-1:]


def _from_table(
    data: Dataset, trial: str | int | None, target: ColumnKeys | None, ignore: ColumnKeys
) -> dict[str, Any]:
    naming = [] if trial is None else [data.find(trial, "trial")]
    unused = [*naming, *places_of(data, ignore, "ignore")]
    for place in unused:
        data = data.with_role(place, "label")
    targets = places_of(data, target, "target") if target is not None else _usual_targets(data, unused)
    if not targets or set(targets) & set(unused):
        raise InvalidValue("target", "should be a column that neither names the trial nor is ignored")
    for place in data.having("target"):
        data = data.with_role(place, "input")
    for place in targets:
        data = data.with_role(place, "target")
    sources, classes = data.having("input"), data.columns[targets[0]].words
    for row, column in np.argwhere(np.isnan(data.values[:, [*naming, *sources]]))[:1].tolist():
        name = data.columns[[*naming, *sources][column]].name
        raise InvalidValue("inputs", f"row {row + 1:,} has no '{name}', and a trial cannot skip a step; fill it in")
    if not sources or (len(targets) > 1 and any(data.columns[place].words for place in targets)):
        raise InvalidValue("target", "should leave some inputs, and be one column of classes or several of numbers")
    left = [place for place in data.having("label", "ignored") if place not in unused]
    for note in (*data.notes, *[f"Not used: {data.listed(left)}."] * bool(left)):
        warnings.warn(note, Caution, stacklevel=3)
    inputs_alone = Dataset(tuple(data.columns[place] for place in sources), data.values[:, sources])
    names, inputs = inputs_alone.encoded(range(len(sources)), MAX_SAMPLE_NUMBERS)
    ids = data.values[:, naming[0]] if naming else np.zeros(len(inputs))
    _, first, which, lengths = np.unique(ids, return_index=True, return_inverse=True, return_counts=True)
    order = np.argsort(first[which], kind="stable")
    return {
        "inputs": numbers_in("inputs", inputs[order]),
        "targets": numbers_in("targets", data.values[np.ix_(order, targets)]),
        "lengths": lengths[np.argsort(first)],
        "input_names": tuple(names),
        "output_names": tuple(data.columns[place].name for place in targets),
        "classes": classes,
    }
