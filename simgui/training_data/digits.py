"""The handwritten digits that come with scikit-learn. A file names them, and holds no copy."""

import functools
from collections.abc import Iterable

import numpy as np
lazy import sklearn.datasets

from simgui.errors import InvalidValue
from simgui.training_data.samples import Images, Samples

DIGITS_CREDIT = "Handwritten digits by E. Alpaydin and C. Kaynak (1998), from the UCI repository through scikit-learn."
DIGITS = tuple("0123456789")


def read_digits(classes: Iterable[object] = DIGITS) -> Images:
    """All pictures of these digits, 8 x 8, from 0 for paper to 1 for ink."""
    wanted = set(map(str, classes)) if np.iterable(classes) else set()
    if not wanted or not wanted <= set(DIGITS):
        raise InvalidValue("classes", "should be a list of digits from 0 to 9")
    return _digits(tuple(sorted(wanted)))


def are_digits(samples: Samples) -> bool:
    """Whether `read_digits` gives exactly these."""
    if not (isinstance(samples, Images) and samples.credit == DIGITS_CREDIT and set(samples.classes) & set(DIGITS)):
        return False
    known = read_digits(set(samples.classes) & set(DIGITS))
    return all(np.array_equal(getattr(known, name), getattr(samples, name)) for name in ("classes", "labels", "pixels"))


@functools.lru_cache(maxsize=4)
def _digits(classes: tuple[str, ...]) -> Images:
    digits, numbers = sklearn.datasets.load_digits(), list(map(int, classes))
    kept = np.isin(digits.target, numbers)
    pixels = (digits.images[kept, ..., None] / 16).astype(np.float32)
    pixels.flags.writeable = False
    return Images(pixels, np.searchsorted(numbers, digits.target[kept]), classes, credit=DIGITS_CREDIT)
