"""What a network can learn from besides a table: trials, pictures and text. Never changed."""

import hashlib
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from simgui.errors import InvalidValue
from simgui.model.columns import Ids
from simgui.model.dataset import MAX_CLASSES
from simgui.rules.kernel_tools import scrambled
from simgui.training_data.rows import Keys, row_keys
from simgui.training_data.traces import Trace
from simgui.wording import counted

Singles = NDArray[np.float32]
MAX_SAMPLE_NUMBERS = 100_000_000
MAX_TRIAL_STEPS = 100_000
MAX_LETTERS = 20_000_000
MAX_VOCABULARY = 10_000
END, OTHER = ".", "<other>"
"""The token that stands between sentences, and the one for all that are not in the vocabulary."""

_OUTLINE_BINS = 32
_SENTENCE_END = re.compile(r"(?<![.!?])[.!?]+(?=[\s\"'”)]|$)[\"'”)]*|[。\n]")
_WORD = re.compile(r" ?(?:\w{1,30}(?:'\w{1,10})?|[^\w ])")
_LONG_SENTENCE, _USUAL_PIECE = 80, 24


@dataclass(frozen=True, eq=False)
class Samples:
    """Examples that are held out whole. Its fields are what a file holds."""

    kind: ClassVar[str]
    noun: ClassVar[str]
    """What one example is called."""
    credit: str = field(default="", kw_only=True)
    """Where the data come from."""

    @property
    def keys(self) -> Keys:
        """One for each example, which is equal for equal inputs."""
        raise NotImplementedError

    def subset(self, numbers: Ids) -> Self:
        """Only these examples, whose numbers are in rising order."""
        raise NotImplementedError

    def outlines(self) -> Singles | None:
        """A row of numbers for each example, by which a rounded copy of it is recognised."""
        return None

    def overlapping(self, learned: Keys) -> Keys:
        """The keys of those examples that hold a `learned` row of a table."""
        return learned[:0]

    @property
    def trace(self) -> Trace | None:
        """What is kept of its steps, if it has any, to know them again."""
        return None

    @property
    def nbytes(self) -> int:
        return sum(getattr(getattr(self, each.name), "nbytes", 0) for each in fields(self))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @classmethod
    def of(cls, value: object) -> Samples | None:
        if value is None or isinstance(value, Samples):
            return value
        raise InvalidValue("", "should be set with simgui.use_sequences, use_images or use_text")


@dataclass(frozen=True, eq=False)
class Sequences(Samples):
    """Trials, back to back.

    Attributes:
        inputs: Steps x channels.
        targets: Steps x outputs, with NaN wherever nothing is scored.
        lengths: The steps in each trial.
        input_names: One for each channel.
        output_names: One for each column of `targets`.
        classes: If there are any, the one column of `targets` holds places in this list.
    """

    kind, noun = "sequences", "trial"
    inputs: Singles
    targets: Singles
    lengths: Ids
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (len(self.lengths) and self.lengths.min() >= 1 and self.lengths.max() <= MAX_TRIAL_STEPS):
            raise InvalidValue("inputs", f"each trial should have from 1 to {MAX_TRIAL_STEPS:,} steps")
        steps, known = int(self.lengths.sum()), self.targets[~np.isnan(self.targets)]
        if (self.inputs.shape, self.targets.shape) != ((steps, len(self.input_names)), (steps, len(self.output_names))):
            raise InvalidValue("targets", "should have as many trials and steps as the inputs")
        _require_numbers("inputs", self.inputs)
        if not known.size:
            raise InvalidValue("targets", "are all NaN, so no step would be scored")
        _require_numbers("targets", known)
        if self.classes:
            _require_places("targets", known, self.classes)
            if self.targets.shape[1] != 1:
                raise InvalidValue("targets", "should have one class for each step")

    @cached_property
    def starts(self) -> Ids:
        return self.lengths.cumsum() - self.lengths

    def trial(self, number: int) -> tuple[Singles, Singles]:
        """The inputs and targets of one trial, counted from 0."""
        steps = slice(self.starts[number], self.starts[number] + self.lengths[number])
        return self.inputs[steps], self.targets[steps]

    def subset(self, numbers: Ids) -> Self:
        steps = np.repeat(np.isin(range(len(self.lengths)), numbers), self.lengths)
        return replace(self, inputs=self.inputs[steps], targets=self.targets[steps], lengths=self.lengths[numbers])

    @property
    def _times(self) -> Ids:
        return np.arange(len(self.inputs)) - np.repeat(self.starts, self.lengths)

    @cached_property
    def keys(self) -> Keys:
        steps = scrambled(scrambled(row_keys(self.inputs).view(np.uint64)) + self._times.view(np.uint64))
        return (np.add.reduceat(steps, self.starts) >> np.uint64(1)).astype(np.int64)

    def overlapping(self, learned: Keys) -> Keys:
        return self.keys[np.logical_or.reduceat(np.isin(row_keys(self.inputs), learned), self.starts)]

    @cached_property
    def trace(self) -> Trace:
        rises = np.diff(self.inputs, axis=0, prepend=self.inputs[:1]) > 0
        values, turns = row_keys(self.inputs), row_keys(rises.astype(np.float32))
        return Trace(self.keys, self.lengths, values.astype(np.int32), turns.astype(np.uint8))

    def outlines(self) -> Singles:
        """The inputs, summed over equal parts of the trial."""
        bins = min(_OUTLINE_BINS, int(self.lengths.max()))
        edges = self.starts[:, None] + self.lengths[:, None] * np.arange(bins) // bins
        return np.add.reduceat(self.inputs, edges.ravel()).reshape(len(self.lengths), -1)

    def __str__(self) -> str:
        shortest, longest = self.lengths.min(), self.lengths.max()
        steps = f"{shortest:,} to " * bool(shortest < longest) + counted(int(longest), "step")
        return f"{counted(len(self.lengths), 'trial')} of {steps}, with {counted(len(self.input_names), 'input')}."


@dataclass(frozen=True, eq=False)
class Images(Samples):
    """Pictures of one size.

    Attributes:
        pixels: Pictures x height x width x channels. The input neurons are in that order too.
        labels: Each picture's place in `classes`. Both are empty for pictures that are their own targets.
    """

    kind, noun = "images", "picture"
    pixels: Singles
    labels: Ids
    classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.pixels.ndim != 4:
            raise InvalidValue("images", "should be pictures x height x width, and perhaps x colours")
        _require_numbers("images", self.pixels)
        if self.labels.shape != (len(self.pixels) * bool(self.classes),):
            raise InvalidValue(
                "labels", f"should number {len(self.pixels):,} like the images, not {self.labels.size:,}"
            )
        _require_places("labels", self.labels, self.classes)

    @property
    def shape(self) -> tuple[int, ...]:
        """The height, width and channels of a picture."""
        return self.pixels.shape[1:]

    @cached_property
    def brightest(self) -> float:
        """The largest size of any pixel, or 1 if all are 0."""
        return float(max(self.pixels.max(), -self.pixels.min())) or 1.0

    @cached_property
    def keys(self) -> Keys:
        return row_keys(self.outlines())

    def subset(self, numbers: Ids) -> Self:
        return replace(self, pixels=self.pixels[numbers], labels=self.labels[numbers] if self.classes else self.labels)

    def outlines(self) -> Singles:
        return self.pixels.reshape(len(self.pixels), -1)

    def __str__(self) -> str:
        classes = f", in {len(self.classes):,} classes" if len(self.classes) > 1 else ""
        return f"{counted(len(self.pixels), 'picture')} of {self.shape[1]} × {self.shape[0]}{classes}."


@dataclass(frozen=True, eq=False)
class Text(Samples):
    """A text in sentences, which end at a full stop, a question or exclamation mark, or a blank line.

    Attributes:
        by: Whether a token is a word or a letter. Capitals do not count.
        most: The size of the vocabulary, at most.
    """

    kind, noun = "text", "sentence"
    text: str
    by: Literal["word", "letter"] = "word"
    most: int = 1000

    def __post_init__(self) -> None:
        if self.by not in ("word", "letter"):
            raise InvalidValue("by", "should be 'word' or 'letter'")
        if not (isinstance(self.most, int) and 3 <= self.most <= MAX_VOCABULARY):
            raise InvalidValue("vocabulary", f"should be a whole number from 3 to {MAX_VOCABULARY:,}")
        if not isinstance(self.text, str) or not re.search(r"\w", self.text):
            raise InvalidValue("text", "should hold some words")
        if len(self.text) > MAX_LETTERS:
            raise InvalidValue("text", f"is longer than the limit of {MAX_LETTERS:,} letters")

    @cached_property
    def sentences(self) -> list[str]:
        """In small letters, without their full stops."""
        return [piece for sentence in _sentences(self.text) for piece in _pieces(sentence)]

    def subset(self, numbers: Ids) -> Self:
        """If that loses tokens, its vocabulary gets `OTHER`, so that a network built for it can read the whole."""
        part = replace(self, text="\n\n".join(self.sentences[number] for number in numbers.tolist()))
        count = len(part.stream[0])
        return part if count == len(self.stream[0]) else replace(part, most=max(min(self.most, count - 1), 3))

    def tokens(self, sentence: str) -> list[str]:
        return list(sentence) if self.by == "letter" else [word.strip() for word in _WORD.findall(sentence)]

    def tokens_of_start(self, start: str) -> list[str]:
        """The tokens of a text that may break off within a sentence, beginning with `END`."""
        *whole, last = _SENTENCE_END.split(_tidied(start))
        tokens = [END]
        for sentence in filter(None, map(str.strip, whole)):
            tokens += [*self.tokens(sentence), END]
        return tokens + self.tokens(last.lstrip())

    @cached_property
    def stream(self) -> tuple[list[str], Ids, Ids]:
        """The different tokens, commonest first; the text as places among them; and each sentence's steps.

        `END` stands before each sentence, and after the last.
        """
        parts = [[END, *self.tokens(sentence)] for sentence in self.sentences]
        counts = Counter(chain.from_iterable(parts))
        words = sorted(counts, key=lambda word: (word != END, -counts[word], word))
        places = {word: place for place, word in enumerate(words)}
        stream = np.fromiter(map(places.__getitem__, chain(*parts, [END])), np.int64)
        return words, stream, np.fromiter(map(len, parts), np.int64)

    @property
    def vocabulary(self) -> list[str]:
        words = self.stream[0]
        return words if len(words) <= self.most else [*words[: self.most - 1], OTHER]

    @cached_property
    def keys(self) -> Keys:
        digests = b"".join(hashlib.sha256(each.encode(errors="replace")).digest()[:8] for each in self.sentences)
        return (np.frombuffer(digests, "<u8") >> np.uint64(1)).astype(np.int64)

    def __str__(self) -> str:
        words, stream, lengths = self.stream
        tokens = counted(len(stream) - len(lengths) - 1, self.by)
        return f"{counted(len(lengths), 'sentence')}, with {tokens} of {len(words) - 1:,} kinds."


def _tidied(text: str) -> str:
    paragraphs = re.split(r"\n[^\S\n]*\n", unicodedata.normalize("NFC", text.lower()).replace("’", "'"))
    return "\n".join(re.sub(r"\s+", " ", paragraph) for paragraph in paragraphs)


def _sentences(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, _SENTENCE_END.split(_tidied(text))))


def _pieces(sentence: str) -> list[str]:
    """The words themselves say where a long sentence is cut, so that an edit elsewhere moves no cut."""
    if len(sentence) <= _LONG_SENTENCE or len(words := _WORD.findall(sentence)) <= _LONG_SENTENCE:
        return [sentence]
    sums = (zlib.crc32("".join(words[end - 3 : end]).encode(errors="replace")) for end in range(3, len(words)))
    edges = [0, *(end for end, total in enumerate(sums, 3) if not total % _USUAL_PIECE), len(words)]
    return [
        "".join(words[at : min(at + _LONG_SENTENCE, stop)]).strip()
        for start, stop in pairwise(edges)
        for at in range(start, stop, _LONG_SENTENCE)
    ]


def require_room(name: str, numbers: int) -> None:
    if numbers > MAX_SAMPLE_NUMBERS:
        raise InvalidValue(name, f"hold more than the limit of {MAX_SAMPLE_NUMBERS:,} numbers")


def _require_numbers(name: str, values: Singles) -> None:
    require_room(name, values.size)
    if not (values.size and -1e15 < values.min() <= values.max() < 1e15):
        raise InvalidValue(name, "should hold numbers between -1e15 and 1e15, with none missing")


def _require_places(name: str, places: Singles | Ids, classes: Sequence[str]) -> None:
    if len(classes) > MAX_CLASSES:
        raise InvalidValue(name, f"name {len(classes):,} classes, but the limit is {MAX_CLASSES:,}")
    if len(set(classes)) < len(classes) or not all(classes) or not np.isin(places, range(len(classes))).all():
        raise InvalidValue(name, "should each name a class")
