"""The time between a behaviour's ticks."""

import math

from surefoot.control import LATEST_TICK


class Clock:
    """Turns timestamps, which may come late or twice, into bounded steps of time."""

    def __init__(self, dt: float) -> None:
        self._longest = LATEST_TICK * dt
        self.reset()

    def reset(self) -> None:
        self._time = math.inf

    def elapsed(self, time: float) -> float:
        """Seconds since the last call: none on the first, and none if the time has gone back."""
        gap, self._time = time - self._time, time
        return min(max(gap, 0.0), self._longest)
