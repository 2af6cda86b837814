"""What the walking manipulators share: a walker whose arms are busy."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import Vec, wrapped
from surefoot.body import Clock, biped_of, body_of
from surefoot.control import Kinematics, Load, Task, joint_addresses, locate
from surefoot.robot import Robot, limbs_of
from surefoot.walking import ArmSwing, Primitive, Walk, Walker

_SLACK = 0.8  # the share of the arms' pull that goes; the rest keeps the elbows down


class _BusyArms(Primitive):
    """In place of the arms' swing: slackens their pull towards the stance while they are at work.

    That pull shares a level with balance and the hands, and would otherwise bias both.
    """

    name = ArmSwing.name

    def __init__(self, robot: Robot, tasks: Sequence[Task]) -> None:
        self._tasks, self._places = tasks, np.array(joint_addresses(robot))
        arms = [name for hand in robot.hands for name in hand.joints]
        self._slack = _SLACK * np.isin(robot.joint_names, arms)

    def starts(self, walk: Walk) -> bool:
        return self._tasks[0].enabled

    def steer(self, walk: Walk) -> None:
        walk.goals.joints += self._slack * (walk.kinematics.qpos[self._places] - walk.goals.joints)

    def ends(self, walk: Walk) -> bool:
        return not self._tasks[0].enabled


class Bearer:
    """A walker with tasks and loads on its hands, and the clock and body frame that they need."""

    def __init__(
        self, robot: Robot, dt: float, tasks: Sequence[Task], loads: Sequence[Load]
    ) -> None:
        self.walker = Walker(
            robot,
            dt,
            primitives=[_BusyArms(robot, tasks)],
            tasks=tasks,
            loads=loads,
            estimate_loads=False,
        )
        self.clock, self._pelvis = Clock(self.walker.dt), limbs_of(robot).pelvis
        _, self._offset, axes = locate(robot.model, biped_of(robot).pelvis)
        self._ahead = axes[:, 0]
        body_of(self.walker).posture.prepare()
        self.reset()

    def reset(self) -> None:
        self.walker.reset()
        self.clock.reset()
        self._heading = 0.0

    def stoop_for(self, points: list[tuple[int, Array]]) -> None:
        """Squat as far as it takes to bring each of these hands to its world point."""
        body, low = body_of(self.walker), []
        for hand, point in points if body.senses.started else ():
            low += body.posture.low_point(body.senses, hand, Vec(*point.tolist()), True)
        body.posture.arms_taken = bool(points)
        body.posture.stoop_for(low)

    def body(self, kinematics: Kinematics) -> Array:
        """(x, y, heading) of the pelvis. The heading does not jump at half a turn."""
        R = kinematics.rotation(self._pelvis)
        x, y, _ = kinematics.position(self._pelvis) + R @ self._offset
        ahead = R @ self._ahead
        self._heading += wrapped(math.atan2(ahead[1], ahead[0]) - self._heading)
        return np.array([x, y, self._heading])
