"""Data to start with: two sets that come with scikit-learn, and a small grammar."""

from collections.abc import Iterable
from typing import Any

import numpy as np
lazy import sklearn.datasets

from simgui.model.dataset import Column, Dataset
from simgui.simulation import Simulation
from simgui.spec import Spec, param
from simgui.training.samples import use_images
from simgui.training.tables import use_dataset
from simgui.training_data.digits import DIGITS, read_digits
from simgui.training_data.samples import Images

IRIS_CREDIT = "Irises measured by Edgar Anderson and published by R. A. Fisher (1936), through scikit-learn."

WORD_CLASSES = {
    "person": ("baker", "sailor", "nurse", "child"),
    "animal": ("fox", "goat", "otter", "heron"),
    "food": ("plum", "rice", "soup", "cheese"),
    "thing": ("kettle", "lamp", "basket", "drum"),
    "resting": ("naps", "yawns", "waits"),
    "eating": ("nibbles", "gulps", "tastes"),
    "noticing": ("spots", "hears", "follows"),
    "handling": ("mends", "lifts", "sells"),
}
"""The grammar's words. The first four classes are nouns, and the others verbs."""
SENTENCE_FRAMES = (
    ("person", "resting"),
    ("animal", "resting"),
    ("person", "eating", "food"),
    ("animal", "eating", "food"),
    ("person", "noticing", "animal"),
    ("animal", "noticing", "person"),
    ("animal", "noticing", "animal"),
    ("person", "handling", "thing"),
    ("person", "handling", "food"),
)


class _Request(Spec):
    sentences: int = param(1, "How many to make.", ge=1, le=500_000)
    seed: int = param(0, "Chooses them.", ge=0)


def use_digits(sim: Simulation, classes: Iterable[object] = DIGITS, **settings: Any) -> Images:
    """Learn from 1,797 handwritten digits of 8 x 8 pixels, from 0 for paper to 1 for ink, or only some `classes`."""
    digits = read_digits(classes)
    return use_images(sim, digits.pixels, np.take(digits.classes, digits.labels), credit=digits.credit, **settings)


def use_iris(sim: Simulation, **settings: Any) -> Dataset:
    """Learn the species of 150 irises from four measurements."""
    iris = sklearn.datasets.load_iris()
    species = Column(name="species", type="category", role="target", words=iris.target_names.tolist())
    columns = *(Column(name=name) for name in iris.feature_names), species
    use_dataset(sim, data := Dataset(columns, np.column_stack((iris.data, iris.target)), (IRIS_CREDIT,)), **settings)
    return data


def grammar_text(sentences: int = 2000, seed: int = 0) -> str:
    """Random sentences, such as "otter nibbles plum.", in which only the order of the words shows their classes."""
    request = _Request(sentences=sentences, seed=seed)
    random = np.random.default_rng(request.seed)
    frames = [SENTENCE_FRAMES[place] for place in random.integers(len(SENTENCE_FRAMES), size=request.sentences)]
    words = [[WORD_CLASSES[kind][random.integers(len(WORD_CLASSES[kind]))] for kind in frame] for frame in frames]
    return "\n".join(" ".join(sentence) + "." for sentence in words)
