"""The time between a behaviour's ticks."""

import math

from surefoot.control import LATEST_TICK

_PATIENCE: int = 3  # ticks for which the time may stand still while the robot moves


class Clock:
    """Turns timestamps, which may come late, twice or not at all, into bounded steps of time.

    Attributes:
        frozen: The robot moves and the time does not, so each tick counts as `dt`.
    """

    frozen: bool
    _dt: float
    _longest: float
    _time: float
    _stalled: int

    def __init__(self, dt: float) -> None:
        self._dt, self._longest = dt, LATEST_TICK * dt
        self.reset()

    def reset(self) -> None:
        self._time, self._stalled, self.frozen = math.inf, 0, False

    def elapsed(self, time: float, moved: bool) -> float:
        """Seconds since the last call: none on the first, and none if the time has gone back.

        `moved` says that the state is not the last one again.
        """
        gap, self._time = time - self._time, time
        if gap > 0:
            if self._stalled:
                gap -= max(self._stalled - _PATIENCE, 0) * self._dt  # that has been counted
                self._stalled, self.frozen = 0, False
            return min(max(gap, 0.0), self._longest)
        self._stalled += moved
        self.frozen = self._stalled > _PATIENCE
        return self._dt if moved and self.frozen else 0.0
