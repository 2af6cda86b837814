"""The feet's wrenches without force sensors, from the torques and the motion."""

from collections.abc import Callable
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control._joints import DrivenJoints, robot_size
from surefoot.control._kinematics import Kinematics

WRENCH_SMOOTHING = 0.01  # s, the time constant of what is inferred
# Levers, as shares of the robot's size, at which a force weighs as much as a joint's torque does.
_BASE_FORCE = 0.012  # one that is missing from the whole robot's balance
_ANY_FORCE = 0.001  # one on a foot: it keeps the answer bounded
_BASE_MOMENT, _ANY_MOMENT = 0.012, 0.02  # likewise for moments


class WrenchObserver(core.WrenchObserver):
    """Solves the equation of motion for the feet's wrenches, in the state of a `Kinematics`.

    It goes by the legs' joints, so a rope or a hand on the trunk does not count as the ground.
    The whole robot's balance settles only what they leave open, as along a straight leg.

    Attributes:
        by_legs: False for legs with closed loops, whose inner forces are unknown. Their answer is
            from the whole robot's balance, as if nothing but the feet held it.
    """

    # Each foot's normal force, given the time since the last call and the torques during it.
    # `None` on the first call after `restart()`.
    loads: Callable[[float, Array], list[float] | None]

    def __init__(self, kinematics: Kinematics) -> None:
        robot, model = kinematics.robot, kinematics.model
        size, weights = robot_size(robot), np.zeros(model.nv)
        for foot in robot.feet:
            weights[6:][kinematics.jacobian(foot)[:, 6:].any(axis=0)] = 1
        joints = DrivenJoints(robot, 1.0)
        self.by_legs = bool(weights[joints.dof].sum() == weights.sum())
        weights[:6] = np.repeat([_BASE_FORCE * size, _BASE_MOMENT], 3)
        if not self.by_legs:
            weights[:6] /= _BASE_FORCE
            weights[6:] *= _BASE_FORCE
        soles = [kinematics._frame(foot) for foot in robot.feet]
        ridge = _ANY_FORCE * size, _ANY_MOMENT
        rows = weights.tolist()
        super().__init__(kinematics._core, joints.native, soles, rows, ridge, WRENCH_SMOOTHING)
        self._kinematics = kinematics

    def __reduce__(self) -> tuple[Any, ...]:
        return WrenchObserver, (self._kinematics,), self.memory()

    def __setstate__(self, memory: tuple[Any, ...]) -> None:
        self.recall(*memory)
