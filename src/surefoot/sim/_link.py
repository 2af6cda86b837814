"""A network between a robot and its controller."""

from typing import Any

import numpy as np


class Link:
    """One direction. The receiver sees only the newest packet to arrive, and none out of order."""

    def __init__(self, jitter: int, loss: float, random: np.random.Generator) -> None:
        """`jitter` is in ticks."""
        self._jitter, self._loss, self._random = jitter, loss, random
        self._flying: list[tuple[int, Any]] = []
        self._tick = 0

    def carry(self, packet: Any) -> Any:
        """Send this tick's packet, if there is one. Returns what arrives, or `None`."""
        if packet is not None and self._tick == 0:
            self._flying.append((0, packet))
        elif packet is not None and self._random.random() >= self._loss:
            self._flying.append((self._tick + int(self._random.integers(self._jitter + 1)), packet))
        due = [index for index, (tick, _) in enumerate(self._flying) if tick <= self._tick]
        self._tick += 1
        if not due:
            return None
        arrived = self._flying[due[-1]][1]
        del self._flying[: due[-1] + 1]
        return arrived
