"""Keeping a reaching robot's arms and legs short of straight."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from surefoot._arguments import Array
from surefoot.control import CustomPositionLimit, Frame, Kinematics
from surefoot.robot import Robot, limbs_of

_ARM, _LEG = 0.96, 0.98  # the share of its straight length that each may use


class _Limb(NamedTuple):
    root: Frame | str
    end: Frame | str
    longest: float


def stretch_limit(robot: Robot) -> CustomPositionLimit | None:
    """A bound on the distance from each shoulder to its hand, and from each hip to its ankle.

    A target out of reach would otherwise pull the limbs straight. The wrists chatter there, and a
    knee that passes straight does not come back. A robot without hands needs none.
    """
    if not robot.hands:
        return None
    kinematics, anatomy = Kinematics(robot), limbs_of(robot)
    # An arm turns about its second joint, where the axes of a shoulder about meet.
    limbs = [
        _limb(kinematics, hand.joints[1:], hand.site, _ARM)
        for hand in robot.hands
        if len(hand.joints) > 2
    ]
    limbs += [
        _limb(kinematics, [hip, *knees], _anchor(robot, ankle) if ankle else foot.site, _LEG)
        for foot, hip, knees, ankle in zip(
            robot.feet, anatomy.hips, anatomy.knees, anatomy.ankles, strict=False
        )
        if knees
    ]
    if not limbs:
        return None

    def lengths(at: Kinematics) -> tuple[Array, Array, Array]:
        values, rows, drifts = zip(*(_length(at, limb) for limb in limbs), strict=True)
        return np.array(values), np.array(rows), np.array(drifts)

    longest = [limb.longest for limb in limbs]
    return CustomPositionLimit(lengths, upper=longest, rate=10.0, unit="m", name="limb stretch")


def _anchor(robot: Robot, joint: str) -> Frame | str:
    found = robot.model.joint(joint)
    body = robot.model.body(found.bodyid[0]).name
    return Frame(body, offset=found.pos) if found.pos.any() else body


def _limb(kinematics: Kinematics, joints: Sequence[str], end: Frame | str, share: float) -> _Limb:
    """The limb from the first of `joints`, which is straightest at one of the others."""
    root, *others = (kinematics.data.joint(name).xanchor for name in joints)
    tip = kinematics.position(end)
    straight = max(math.dist(root, joint) + math.dist(joint, tip) for joint in others)
    longest = max(share * straight, math.dist(root, tip))
    return _Limb(_anchor(kinematics.robot, joints[0]), end, longest)


def _length(at: Kinematics, limb: _Limb) -> tuple[float, Array, float]:
    """The length, its Jacobian and its drift."""
    span, velocity = np.subtract(at._frame_state(limb.end), at._frame_state(limb.root))[:6].reshape(
        2, 3
    )
    length = max(math.hypot(*span), 1e-9)
    along = span / length
    row = along @ (at.jacobian(limb.end) - at.jacobian(limb.root))[:3]
    turning = (velocity @ velocity - (along @ velocity) ** 2) / length
    return length, row, along @ (at.drift(limb.end) - at.drift(limb.root))[:3] + turning
