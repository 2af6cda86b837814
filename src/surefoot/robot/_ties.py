"""Choices among equals, which a symmetric robot is full of, made the same on every processor."""

import numpy as np
from numpy.typing import ArrayLike


def first_least(values: ArrayLike, tolerance: float = 1e-9) -> int:
    """The index of the first value within `tolerance` of the least, so rounding cannot choose."""
    array = np.asarray(values, dtype=float)
    return int(np.argmax(array <= array.min() + tolerance))
