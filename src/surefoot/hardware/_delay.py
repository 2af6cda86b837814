"""Measuring the time from a reading to the effect of its answer."""

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.hardware._history import History

_MEMORY = 2.0  # s
_MARGIN = 0.9  # another delay must fit this much better before it is believed
_EVERY = 4  # ticks between looks, once it has settled
_SETTLED = 200  # looks


class DelayMeter:
    """Finds which of the last commands the drives are running.

    Each command is a law, torque = drive - stiffness q - damping dq. The one that best explains
    the measured torques, at the measured q and dq, is as old as the round trip. No clocks need to
    agree, and any lag in the drives' own torque readings counts too.

    Attributes:
        ticks: The round trip, beyond the one tick that any loop takes.
    """

    def __init__(self, longest: int, scales: Array, limits: Array, dt: float) -> None:
        """`longest` is in ticks. `scales` are torques typical of each joint."""
        self._longest, self._joints = longest, np.column_stack((limits, scales**-2.0))
        self._kept = 1 - _EVERY * dt / _MEMORY
        self._laws: History | None = None
        self._misfit, self._looks, self._wait = np.zeros(longest + 1), 0, 0
        self.ticks = 0

    def sent(self, law: Array) -> None:
        """(3, joints) the drive, stiffness and damping of this tick's command."""
        if self._laws is not None:
            self._laws.add(law)

    def observe(self, ticks: int, position: Array, velocity: Array, torque: Array) -> None:
        """Take in a reading, `ticks` after the last."""
        if self._laws is None:
            self._laws = History(self._longest + 1, np.outer([1.0, 0.0, 0.0], torque))
        self._laws.hold(ticks - 1)
        self._wait -= 1
        if self._wait > 0:
            return
        self._looks += 1
        self._wait = _EVERY if self._looks > _SETTLED else 1
        sensed = position, velocity, torque
        best = core.fit_laws(self._laws.latest(), *sensed, self._joints, self._misfit, self._kept)
        if self._misfit[best] < _MARGIN * self._misfit[self.ticks]:
            self.ticks = best
