"""The dynamic balance controller. Points on the ground are complex."""

import math

from surefoot.walking._cascade.settings import CascadeSettings


class Correction:
    """Δv = k_c (c_goal − c) + k_z (p − c), for the pelvis, from the ZMP p and the CoM c.

    The primitives steer the pelvis as it would be without this correction, so that they do not
    undo it. That point is also c_goal: the pelvis's goal, slewed by the blending law.

    Attributes:
        shift: The integral of Δv.
        velocity: Δv.
        acceleration: Its rate of change.
    """

    def __init__(self, settings: CascadeSettings, shift: complex) -> None:
        self._settings = settings
        self.shift, self.velocity, self.acceleration, self._lean = shift, 0j, 0j, 0j

    def advance(self, goal: complex, com: complex, zmp: complex, elapsed: float) -> None:
        if elapsed <= 0:
            return
        settings = self._settings
        self._lean += (zmp - com - self._lean) * -math.expm1(-elapsed / settings.zmp_filter)
        velocity = settings.com_gain * (goal - com) + settings.zmp_gain * self._lean
        self.acceleration, self.velocity = (velocity - self.velocity) / elapsed, velocity
        self.shift += velocity * elapsed
