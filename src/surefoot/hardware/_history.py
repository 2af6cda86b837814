"""The last few ticks' values."""

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core


class History:
    """A ring of rows. Each is kept twice, so that the latest are always one slice."""

    def __init__(self, length: int, row: Array) -> None:
        """It starts as if `row` had always held."""
        self._length, self._newest = length, 0
        self._rows = np.repeat(row[None], 2 * length, axis=0)

    def add(self, row: Array) -> None:
        self._newest = at = (self._newest - 1) % self._length
        core.put_row(self._rows, at, 1.0, row)
        core.put_row(self._rows, at + self._length, 1.0, row)

    def hold(self, ticks: int) -> None:
        """Repeat the newest row, for ticks that were missed."""
        for _ in range(min(ticks, self._length)) if ticks else ():
            self.add(self._rows[self._newest])

    def latest(self) -> Array:
        """A view of all rows, the newest first."""
        return self._rows[self._newest : self._newest + self._length]
