"""The way to the ready pose, and holding it."""

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import smoothstep
from surefoot.body import Levelling
from surefoot.hardware._drives import Drives, Order
from surefoot.robot import Robot

_SPEED = 0.6  # rad/s: the mean of the joint that has furthest to go
_SHORTEST = 0.3  # s
_NEAR = 0.15  # rad: with every joint this near to the pose, a controller may take over


class Ramp:
    """Starts from the joints' angles and torques as they are, so that nothing jerks."""

    def __init__(self, robot: Robot, drives: Drives, pose: Array) -> None:
        self._drives, self._pose, self.levelling = drives, pose, Levelling(robot)
        self.begin(pose, np.zeros(len(pose)))

    def begin(self, position: Array, torque: Array) -> None:
        self._way, self._torque, self._age = position - self._pose, torque.copy(), 0.0
        self._furthest = float(np.abs(self._way).max())
        self._duration, self._left = max(self._furthest / _SPEED, _SHORTEST), 1.0
        self.levelling.reset()

    def is_near(self) -> bool:
        return self._left * self._furthest < _NEAR

    def order(self, elapsed: float) -> Order:
        self._age += elapsed
        done = min(self._age / self._duration, 1.0)
        self._left = left = 1 - smoothstep(done)
        position = self._pose + self.levelling.offset() + left * self._way
        velocity = -6 * done * (1 - done) / self._duration * self._way
        return self._drives.hold(position, velocity, left * self._torque)
