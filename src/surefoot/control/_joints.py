"""What the controller derives from a robot's model, once."""

import functools
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.robot import Robot

_FRICTION_BAND = 0.05  # rad/s: below this, dry friction is compensated as if it were viscous
_FRICTION_RATE = 1000.0  # 1/s: the most negative damping that compensation may add to a light joint
_STARTING_RATE = 200.0  # 1/s: likewise for the speed asked of it, which amplifies the tasks
_SERVO_FREQUENCY = 40.0  # rad/s
_BRAKING_RATE = 100.0  # 1/s, for the damping command
_SLOW = 1.0  # rad/s: the speed limit of a leg's joint that a landing's jolt would take it well past
_JOLT = 0.2  # the share of such a limit that is kept in hand


@functools.lru_cache(maxsize=8)
def robot_size(robot: Robot) -> float:
    """A length typical of the robot, in m: about a standing biped's leg, or an arm's reach."""
    model = robot.model
    data = mujoco.MjData(model)
    data.qpos[:] = robot.stance
    mujoco.mj_kinematics(model, data)
    points = np.vstack([data.xanchor, data.xipos[1:], data.site_xpos])
    return max(0.65 * float(np.linalg.norm(np.ptp(points, axis=0))), 0.01)


def _usable_speeds(robot: Robot) -> Array:
    in_legs = np.isin(robot.joint_names, [name for foot in robot.feet for name in foot.joints])
    return robot.velocity_limits * (1 - _JOLT * (in_legs & (robot.velocity_limits < _SLOW)))


class DrivenJoints:
    """The robot's driven joints, in the order of `Robot.joint_names`."""

    def __init__(self, robot: Robot, dt: float) -> None:
        self._arguments = robot, dt
        model = robot.model
        ids = np.array([model.joint(name).id for name in robot.joint_names], dtype=int)
        self.qpos, self.dof = model.jnt_qposadr[ids], model.jnt_dofadr[ids]
        limited = model.jnt_limited[ids].astype(bool)[:, None]
        self.ranges: Array = np.where(limited, model.jnt_range[ids], [-np.inf, np.inf])
        # The inertia that a joint feels when all others are free: the least that it ever does.
        self.inertia = inertia = 1 / model.dof_invweight0[self.dof]
        self.stiffness: Array = inertia * _SERVO_FREQUENCY**2
        self.damping: Array = inertia * _SERVO_FREQUENCY
        # Stable for any coupling between neighbours, though applied once a tick.
        self.braking: Array = inertia * min(_BRAKING_RATE, 0.25 / dt)
        for gains in (self.stiffness, self.damping, self.braking):
            gains.flags.writeable = False
        friction = model.dof_frictionloss[self.dof]
        band, starting_band = (
            np.maximum(_FRICTION_BAND, friction / (inertia * rate))
            for rate in (_FRICTION_RATE, _STARTING_RATE)
        )
        columns = {
            "qpos": self.qpos,
            "dof": self.dof,
            "lower": self.ranges[:, 0],
            "upper": self.ranges[:, 1],
            "torque_limit": robot.torque_limits,
            "velocity_limit": _usable_speeds(robot),
            "stance": robot.stance[self.qpos],
            "friction": friction,
            "friction_band": band,
            "starting_band": starting_band,
        }
        self.native: list[Any] = [
            core.Joint(**{name: column.item(joint) for name, column in columns.items()})
            for joint in range(len(ids))
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return DrivenJoints, self._arguments
