"""Collects a run's rows at little cost to each tick."""

from typing import Any

import numpy as np

from surefoot._arguments import Array


class Recorder:
    """Copies live arrays into a table, a row at a time.

    A row is kept as bytes, which are several times quicker to join than arrays.

    Attributes:
        notes: For each row, its values that are not arrays.
    """

    def __init__(self) -> None:
        self._rows: list[bytes] = []
        self._endings: list[bytes] = []
        self.notes: list[tuple[Any, ...]] = []

    def follow(self, sources: dict[str, Array], ending: Array) -> None:
        """Name the arrays to copy. A copy of the recorder must be told them again.

        Args:
            sources: Arrays by name, which their owners change in place. Each is one-dimensional.
            ending: One more, which is copied when a row is finished, not when it is begun.
        """
        self._sizes = {name: len(source) for name, source in sources.items()}
        self._sources = [source.data for source in sources.values()]
        self._ending = ending

    def begin_row(self, note: tuple[Any, ...]) -> None:
        """Copy the sources now."""
        self._rows.append(b"".join(self._sources))
        self.notes.append(note)

    def finish_row(self) -> None:
        """Copy the ending now, unless the last row has one."""
        if len(self._endings) < len(self._rows):
            self._endings.append(self._ending.tobytes())

    def columns(self) -> tuple[dict[str, Array], Array]:
        """A new (rows, size) array for each source, and one for the ending."""
        count, ends = len(self.notes), np.cumsum(list(self._sizes.values()))
        table = _table(self._rows[:count], ends[-1])
        endings = _table([*self._endings, self._ending.tobytes()][:count], len(self._ending))
        parts = zip(self._sizes, np.split(table, ends[:-1], axis=1), strict=True)
        return {name: part.copy() for name, part in parts}, endings.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("_rows", "_endings", "notes")}


def _table(rows: list[bytes], width: int) -> Array:
    return np.frombuffer(b"".join(rows)).reshape(len(rows), width)
