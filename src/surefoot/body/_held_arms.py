"""The orders for the upper body as a posture, where balance holds every joint, as in a run.

There the hands' own tasks find no freedom left. A target instead moves the posture in which its arm
is held, by one bounded step of damped least squares, so balance sees no more than an arm that moves
gently. The arm is held no more firmly than a free one: a stiff arm that is stretched out fells a
run. It swings as if free while its target is out of reach, in the fastest run and in a jump.
"""

import math
from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import Turn, clip, turn_at, vec_at
from surefoot.body._anatomy import Anatomy
from surefoot.body._joint_orders import JointOrders
from surefoot.body._senses import Senses
from surefoot.body._shortfall import Shortfall
from surefoot.body._targets import HandTarget, Targets


@dataclass(frozen=True)
class HeldArmSettings:
    """Lengths are in arms, and times in sqrt(z/g)."""

    lever: float = 0.25  # a turn of 1 rad weighs like a miss of this
    damping: float = 0.1
    lead: float = 0.35  # rad, the most by which a joint's posture is ahead of it
    speed: float = 0.7  # rad, the most of a joint
    homing: float = 0.3  # the share of the way to the stance that the spare joints aim for
    yielding: tuple[float, float] = (0.65, 0.75)  # shares of the top speed over which orders fade
    out_of_reach: tuple[float, float] = (1.0, 1.2)  # likewise, of a target from its shoulder
    smoothing: float = 3.0  # of the speed


_HELD = HeldArmSettings()


class HeldArms:
    """Writes the posture of the joints that have orders.

    Attributes:
        active: Whether it has steered since it last rested.
        top_speed: Of a run, in m/s.
        coming_speed: That which the robot is making for. The arms must be ready before then.
    """

    def __init__(
        self, anatomy: Anatomy, senses: Senses, targets: Targets, joints: JointOrders
    ) -> None:
        self._anatomy, self._senses, self._targets, self._joints = anatomy, senses, targets, joints
        self.top_speed = math.inf
        self.rest()

    def rest(self) -> None:
        """While there are no orders, or the table leaves the arms to them."""
        self.active, self._speed, self._yielded, self.coming_speed = False, 0.0, 0.0, 0.0
        self._need = ""

    def steer(self, need: str) -> None:
        """After the skill, the hands and the joints have aimed. The skill's `need` comes first."""
        self._need = need
        if need:
            self.active, self._yielded = True, 1.0
            return
        targets, springs, share = self._targets, self._joints.springs, self._share_kept()
        posture = targets.posture[:2]
        for index, spring in springs.items():
            posture[:, index] += share * (spring.motion() - posture[:, index])
        for index, arm in enumerate(self._anatomy.arms):
            if not (target := targets.hand(index)).position:
                continue
            far = math.dist(target.goal, self._senses.kinematics.position(arm.shoulder))
            if kept := share * (1 - _ramp(far / arm.length, *_HELD.out_of_reach)):
                free = posture[:, arm.joints]
                posture[:, arm.joints] = free + kept * (self._towards(index, target) - free)

    def shortfalls(self) -> list[Shortfall]:
        reason = self._need or "a run this fast needs the arms to swing"
        return [Shortfall("arms", self._yielded, "share", reason)] if self._yielded else []

    def _share_kept(self) -> float:
        """Of the orders, at the speed that it has or is making for."""
        senses = self._senses
        speed, blend = abs(senses.com_velocity), senses.elapsed * self._anatomy.frequency
        if not self.active:
            self.active, self._speed = True, speed
        speed = max(speed, self.coming_speed)
        self._speed += min(blend / _HELD.smoothing, 1.0) * (speed - self._speed)
        self._yielded = _ramp(self._speed / self.top_speed, *_HELD.yielding)
        return 1 - self._yielded

    def _towards(self, index: int, target: HandTarget) -> tuple[Array, Array]:
        """An arm's angles and speeds."""
        anatomy, kinematics = self._anatomy, self._senses.kinematics
        hand, arm = anatomy.robot.hands[index], anatomy.arms[index]
        dofs = anatomy.dofs[arm.joints]
        jacobian, (error, twist) = kinematics.jacobian(hand)[:, dofs], self._wanted(index, target)
        if not target.on_torso:  # the body's own motion carries the hand too
            twist -= kinematics.twist(hand) - jacobian @ kinematics.qvel[dofs]
        turning = bool(target.orientation) and len(dofs) >= 6
        scale = np.repeat([1 / arm.length, _HELD.lever * turning], 3)
        jacobian *= scale[:, None]
        inverse = np.linalg.solve(
            jacobian.T @ jacobian + _HELD.damping**2 * np.eye(len(dofs)), jacobian.T
        )
        angles = kinematics.qpos[anatomy.places[arm.joints]]
        home = _HELD.homing * (anatomy.posture[arm.joints] - angles)
        step = home + inverse @ (scale * error - jacobian @ home)
        speeds = _bounded(inverse @ (scale * twist), _HELD.speed * anatomy.frequency)
        return angles + _bounded(step, _HELD.lead), speeds

    def _wanted(self, index: int, target: HandTarget) -> tuple[Array, Array]:
        """(6,) a hand's error and its target's twist, in the world's axes."""
        robot, kinematics = self._anatomy.robot, self._senses.kinematics
        origin, axes = np.zeros(3), np.eye(3)
        if target.on_torso:
            origin, axes = kinematics.position(robot.torso), kinematics.rotation(robot.torso)
        hand, error, twist = robot.hands[index], np.zeros(6), np.zeros(6)
        error[:3] = origin + axes @ target.position[:3] - kinematics.position(hand)
        twist[:3] = axes @ target.position[3:6]
        if target.orientation:
            now = turn_at((axes.T @ kinematics.rotation(hand)).ravel().tolist(), 0)
            miss = Turn(target.orientation[0], vec_at(list(target.orientation), 1)).since(now)
            error[3:], twist[3:] = axes @ (miss.x, miss.y, miss.z), axes @ target.orientation[4:7]
        return error, twist


def _ramp(value: float, start: float, end: float) -> float:
    return clip((value - start) / (end - start), 0.0, 1.0)


def _bounded(values: Array, most: float) -> Array:
    return values * (most / max(np.abs(values).max(), most))
