"""Where the hands are told to go."""

import math

from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, unknown_name
from surefoot.control import Kinematics, PositionTask
from surefoot.errors import InputError
from surefoot.robot import Robot

_SIDES = ("left", "right")
_RATE = 2.5  # multiples of w = sqrt(g/z)
_REACHED = 0.02  # share of z within which a hand is at its target
_STALLED = 0.1  # share of its speed below which a hand has stopped


class Hands:
    """World targets for a robot's hands, and the tasks that take them there.

    Args:
        robot: It may have no hands.
        height: z, of its CoM.
        frequency: w.
        speed: Of a reaching hand, as a share of z w.

    Attributes:
        targets: By the hand's index.
        tasks: One for each hand, enabled while it has a target.
    """

    def __init__(self, robot: Robot, height: float, frequency: float, speed: float) -> None:
        self._robot, self._near = robot, _REACHED * height
        self.rate, self.speed = _RATE * frequency, speed * height * frequency
        self.tasks = [
            PositionTask(hand, stiffness=self.rate**2, max_speed=self.speed) for hand in robot.hands
        ]
        self.release()

    def reach(self, left: ArrayLike | None, right: ArrayLike | None) -> None:
        self._aim(
            self.targets
            | {
                self._index(side): finite_array(side, target, (3,))
                for side, target in zip(_SIDES, (left, right), strict=True)
                if target is not None
            }
        )

    def release(self, *sides: str) -> None:
        freed = [self._index(side) for side in sides]
        self._aim({i: at for i, at in self.targets.items() if i not in freed} if sides else {})

    def held_back(self, kinematics: Kinematics) -> bool:
        """Whether a hand is short of its target, and coming no nearer."""
        for index, target in self.targets.items():
            hand = self._robot.hands[index]
            gap = target - kinematics.position(hand)
            distance, closing = math.hypot(*gap), gap @ kinematics.twist(hand)[:3]
            if distance > self._near and closing < _STALLED * self.speed * distance:
                return True
        return False

    def _aim(self, targets: dict[int, Array]) -> None:
        self.targets: dict[int, Array] = targets
        for index, task in enumerate(self.tasks):
            task.enabled = index in targets
            if task.enabled:
                task.target = targets[index]

    def _index(self, side: str) -> int:
        if side not in _SIDES:
            raise unknown_name("hand", side, _SIDES)
        if len(self._robot.hands) != 2:
            raise InputError(f"{self._robot.name} has no {side} hand")
        return _SIDES.index(side)
