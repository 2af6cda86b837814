"""Telling the time in a simulator whose messages have no clock."""

import numpy as np

from surefoot._arguments import Array

_MOST = 4  # steps between two states


class StepCounter:
    """The maker's Python simulator publishes on a timer of its own, so it repeats some steps and
    leaves others out. In each, the joints move by their speed times the step."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self._angles: Array | None = None

    def since_last(self, angles: Array, speeds: Array) -> int:
        """How many steps have passed since the last call. It is 1 where nothing tells."""
        last, self._angles = self._angles, angles
        if last is None:
            return 1
        if np.array_equal(angles, last):
            return 0
        travel, stride = float((angles - last) @ speeds), self._dt * float(speeds @ speeds)
        return round(min(travel / stride, _MOST)) if travel > stride > 0 else 1
