"""The foot in the air on its way to a foothold, which may still move."""

import numpy as np

from surefoot._arguments import Array

_ARRIVAL = 0.88  # the share of the swing by which the foot is over its foothold
_HESITATION = 0.15  # the share for which it only rises, when it has to climb as high as it lifts
_PRESS = 0.02  # share of the lift: how far below the ground it aims, so as to be sure to touch


class Swing:
    """A commanded pose (x, y, z, heading) and its rates."""

    def __init__(self, pose: Array, lift: float) -> None:
        self.pose, self.velocity, self.acceleration = pose.copy(), np.zeros(4), np.zeros(4)
        self._floor, self._lift = float(pose[2]), lift

    def follow(self, goal: Array, progress: float, rate: float, elapsed: float) -> None:
        """Advance to `progress`, from 0 to 1, which now grows at `rate` each second."""
        # Over the ground it moves with least jerk, planned afresh on every tick.
        T = max((_ARRIVAL - progress) / rate, 0.08, 8 * elapsed)
        climb = min((goal[2] - self._floor) / self._lift, 1.0)
        away = (goal - self.pose) * (progress >= _HESITATION * climb)
        jerk = ((60 * away / T - 36 * self.velocity) / T - 9 * self.acceleration) / T
        self.acceleration += elapsed * jerk
        self.velocity += elapsed * self.acceleration
        self.pose += elapsed * self.velocity
        s, rise = progress, goal[2] - _PRESS * self._lift - self._floor
        arch = 16 * (self._lift + abs(rise) / 2)
        a, b, c = 3 * rise + arch, -2 * rise - 2 * arch, arch  # of s², s³ and s⁴
        self.pose[2] = self._floor + s * s * (a + s * (b + s * c))
        self.velocity[2] = rate * s * (2 * a + s * (3 * b + 4 * s * c))
        self.acceleration[2] = rate**2 * (2 * a + s * (6 * b + 12 * s * c))
