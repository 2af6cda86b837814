"""Keeping the soles level and under the centre of mass, on a robot that hangs aslant."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.control import DrivenJoints, Kinematics
from surefoot.robot import Robot

_SMOOTHING = 0.2  # s
_MOST_TILT = 0.25  # rad that is made up for, about each axis
_TOUCHING = 0.1  # of the weight: feet that bear more are left as they are
_RIDGE = 0.01  # bounds the answer for legs that are straight, or lack a joint


class Levelling:
    """A hook is never just above the centre of mass. Unless the legs make up for the slant, the
    robot is put down on its toes or heels, and has to step at once."""

    def __init__(self, robot: Robot) -> None:
        stance, dofs = Kinematics(robot), DrivenJoints(robot, 1.0).dof
        legs = np.isin(robot.joint_names, [name for foot in robot.feet for name in foot.joints])
        centre = np.vstack(
            [stance.momentum_jacobian[:3] / robot.mass, np.zeros((3, robot.model.nv))]
        )
        axes = np.eye(3)[:2]
        J = np.vstack([stance.jacobian(foot) - centre for foot in robot.feet])[:, dofs] * legs
        turns = np.hstack(
            [np.c_[np.cross(axes, stance.position(foot) - stance.com), axes] for foot in robot.feet]
        )
        self._gain = np.linalg.solve(J.T @ J + _RIDGE**2 * np.eye(len(dofs)), J.T @ turns.T)
        self._upright, self._turn = matrix_of(robot.stance[3:7]), np.zeros(2)

    def reset(self) -> None:
        self._turn = np.zeros(2)

    def follow(self, quaternion: Array, elapsed: float, load: float) -> None:
        """Take in the base's attitude, and the share of the weight on the feet."""
        if load > _TOUCHING:
            return
        x, y, _ = self._upright @ matrix_of(quaternion)[2]
        wanted = np.clip([-y, x], -_MOST_TILT, _MOST_TILT)
        self._turn -= math.expm1(-elapsed / _SMOOTHING) * (wanted - self._turn)

    def offset(self) -> Array:
        """(joints,) to add to the stance."""
        return self._gain @ self._turn
