"""The velocity-blending law."""

import math

import numpy as np

from surefoot._arguments import Array

_JUMP = 0.02  # share of the cruise speed: a sudden change of aim beyond this restarts the blend


class Blend:
    """A velocity that passes from what it was to a cruise towards a goal.

    s = (1 − b) s0 + b min(cruise, rate |e|) e/|e|, where b rises from 0 to 1 over `duration`.

    Attributes:
        velocity: What is commanded now.
        acceleration: Its rate of change.
    """

    def __init__(
        self, size: int, duration: float, rate: float, most_acceleration: float = math.inf
    ) -> None:
        """A blend that would need more than `most_acceleration` takes longer than `duration`."""
        self._shortest, self._rate, self._most = duration, rate, most_acceleration
        self.start(np.zeros(size))

    def start(self, velocity: Array) -> None:
        """Take over a motion that has this velocity."""
        self.velocity, self.acceleration, self._aim = velocity, 0 * velocity, velocity
        self.restart()

    def restart(self) -> None:
        """Blend anew from the commanded velocity, as when a primitive or a parameter changes."""
        self._restarting = True

    def advance(self, error: Array, cruise: float, elapsed: float) -> None:
        """Move on by a tick, with `error` left to the goal."""
        if elapsed <= 0:
            return
        distance = math.sqrt(error @ error)
        aim = error * (min(self._rate, cruise / distance) if distance else 0.0)
        jump, change = aim - self._aim, aim - self.velocity
        if self._restarting or math.sqrt(jump @ jump) > (_JUMP + self._rate * elapsed) * cruise:
            self._from, self._share, self._restarting = self.velocity, 0.0, False
            self._duration = max(self._shortest, math.sqrt(change @ change) / self._most)
        self._share = min(self._share + elapsed / self._duration, 1.0)
        velocity = self._from + self._share * (aim - self._from)
        self.acceleration = (velocity - self.velocity) / elapsed
        self.velocity, self._aim = velocity, aim
