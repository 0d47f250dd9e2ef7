"""The types of what kernels and the arithmetic of rules are given."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
Floats = NDArray[np.float64]
Ids = NDArray[np.int64]
Flags = NDArray[np.bool_]
Key = np.uint64
"""64 random bits, from which `uniform` and `normal` draw."""


class Parameters(Protocol):
    """A record of numbers, such as the `p` of a rule, with its fields and constants as attributes."""

    def __getattr__(self, name: str) -> float: ...
