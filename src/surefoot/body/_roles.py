"""The tasks that play each role of a rank table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from surefoot.body._anatomy import Anatomy
from surefoot.body._ranks import RankTable, Role, Tuning
from surefoot.control import (
    AngularMomentumTask,
    ComTask,
    ContactForceTask,
    DistanceLimits,
    Frame,
    FrameLike,
    JointLimits,
    Kinematics,
    NarrowedJointLimits,
    OrientationTask,
    PositionTask,
    PostureTask,
    ReachTask,
    Task,
    TorqueLimits,
    ZmpLimits,
    ZmpTask,
)
from surefoot.robot import Robot

SIDES = ("left", "right")
_ZMP_MARGIN = 0.001  # share of the CoM's height, within what the contacts' own outlines allow
_ARM_STRETCH, _LEG_STRETCH = 0.96, 0.98  # the share of its straight length that each may use
_STRETCH_RATE = 10.0  # 1/s


def tasks_for(role: Role, table: RankTable, anatomy: Anatomy) -> list[Task]:
    """One task, or one for each foot, hand or contact."""
    robot, tuning = anatomy.robot, table.tuning.get(role, Tuning())
    plain, tracking = _options(tuning, "weight"), _options(tuning, "weight", "axes", "gains")
    match role:
        case "torque limits":
            return [TorqueLimits()]
        case "joint limits":
            options: dict[str, Any] = dict(table.joint_limits)
            knees = _bent_knees(anatomy, table.least_bend) if table.least_bend else {}
            return [NarrowedJointLimits(knees, **options) if knees else JointLimits(**options)]
        case "zmp limits":
            return [ZmpLimits(margin=_ZMP_MARGIN * anatomy.com_height)]
        case "limb stretch":
            return _stretch_limits(anatomy)
        case "com" | "com height":
            return [ComTask(**tracking)]
        case "pressure":
            return [ZmpTask(target=(0.0, 0.0, 0.0), **plain)]
        case "pelvis height":
            return [PositionTask(anatomy.pelvis, **tracking)]
        case "pelvis" | "base" | "trunk":
            frames = {"pelvis": anatomy.pelvis, "base": anatomy.base, "trunk": anatomy.torso}
            return [OrientationTask(frames[role], **tracking)]
        case "foot position":
            return _for_each(PositionTask, robot.feet, tracking)
        case "foot orientation" | "foot pitch":
            return _for_each(OrientationTask, robot.feet, tracking | {"local": True})
        case "hands":
            return _for_each(ReachTask, robot.hands, tracking)
        case "momentum" | "twist":
            return [AngularMomentumTask(gain=tuning.frequency, axes=tuning.axes, **plain)]
        case "spine":
            joints = _spine(robot)
            return [PostureTask(joints=joints, **_options(tuning, "weight", "gains"))] * bool(
                joints
            )
        case "free arms":
            gains = _options(tuning, "weight", "gains")
            return [
                PostureTask(joints=hand.joints, name=f"{side} arm", **gains)
                for hand, side in zip(robot.hands, SIDES, strict=False)
            ]
        case "posture":
            legs = {name for foot in robot.feet for name in foot.joints}
            weights = {
                name: tuning.leg_weight if name in legs else tuning.other_weight
                for name in robot.joint_names
            }
            return [PostureTask(joints=weights, **_options(tuning, "weight", "gains"))]
        case "forces":
            return [ContactForceTask(each, moment=(0.0, 0.0, 0.0)) for each in table.all_contacts]


def _options(tuning: Tuning, *wanted: str) -> dict[str, Any]:
    options: dict[str, Any] = {key: getattr(tuning, key) for key in wanted if key != "gains"}
    if "gains" in wanted:
        options |= {"stiffness": tuning.frequency**2, "max_speed": tuning.max_speed}
    return options | ({"name": tuning.name} if tuning.name else {})


def _for_each(kind: Any, frames: Sequence[FrameLike], options: dict[str, Any]) -> list[Task]:
    sides = SIDES if len(frames) == 2 else range(len(frames))
    return [
        kind(frame, **options | {"name": options.get("name", "").format(side=side)})
        for frame, side in zip(frames, sides, strict=True)
    ]


def _spine(robot: Robot) -> list[str]:
    """The driven joints that are neither in a limb nor beyond one: the waist and the neck."""
    model = robot.model
    limbs = [name for foot in robot.feet for name in foot.joints]
    limbs += [name for hand in robot.hands for name in hand.joints]
    carried = {int(model.joint(name).bodyid[0]) for name in limbs}
    for body in range(model.nbody):
        if model.body_parentid[body] in carried:
            carried.add(body)
    return [name for name in robot.joint_names if model.joint(name).bodyid[0] not in carried]


def _bent_knees(anatomy: Anatomy, least: float) -> dict[str, tuple[float, float]]:
    """The range in which each plain knee is bent by `least`, the way that it is in the stance."""
    robot, limbs, ranges = anatomy.robot, anatomy.limbs, {}
    stance = Kinematics(robot)
    legs = zip(robot.feet, limbs.hips, limbs.knees, limbs.ankles, strict=False)
    for foot, hip, knees, ankle in legs:
        if len(knees) == 1 and not limbs.sliding:
            knee = stance.data.joint(knees[0])
            end = stance.position(_anchor(robot, ankle) if ankle else foot.site)
            links = [knee.xanchor - stance.data.joint(hip).xanchor, end - knee.xanchor]
            thigh, shin = np.cross(knee.xaxis, links)
            bend = math.atan2(np.cross(thigh, shin) @ knee.xaxis, thigh @ shin)
            stop = knee.qpos[0] - math.copysign(max(abs(bend) - least, 0.0), bend)
            ranges[knees[0]] = (stop, stop + math.tau) if bend > 0 else (stop - math.tau, stop)
    return ranges


def _stretch_limits(anatomy: Anatomy) -> list[Task]:
    """A bound on the distance from each shoulder to its hand, and from each hip to its ankle.

    A target out of reach would otherwise pull the limbs straight. The wrists chatter there, and a
    knee that passes straight does not come back.
    """
    robot, limbs = anatomy.robot, anatomy.limbs
    stance = Kinematics(robot)
    # An arm turns about its second joint, where the axes of a shoulder about meet.
    pairs = {
        hand.site: _limb(stance, hand.joints[1:], hand.site, _ARM_STRETCH)
        for hand in robot.hands
        if len(hand.joints) > 2
    }
    legs = zip(robot.feet, limbs.hips, limbs.knees, limbs.ankles, strict=False)
    for foot, hip, knees, ankle in legs:
        if knees and not limbs.sliding:
            end = _anchor(robot, ankle) if ankle else foot.site
            pairs[foot.site] = _limb(stance, [hip, *knees], end, _LEG_STRETCH)
    return [DistanceLimits(pairs, rate=_STRETCH_RATE, name="limb stretch")] if pairs else []


def _anchor(robot: Robot, joint: str) -> Frame | str:
    found = robot.model.joint(joint)
    body = robot.model.body(found.bodyid[0]).name
    return Frame(body, offset=found.pos) if found.pos.any() else body


def _limb(
    stance: Kinematics, joints: Sequence[str], end: FrameLike, share: float
) -> tuple[FrameLike, FrameLike, float]:
    """The limb from the first of `joints`, which is straightest at one of the others."""
    root, *others = (stance.data.joint(name).xanchor for name in joints)
    tip = stance.position(end)
    straight = max(math.dist(root, joint) + math.dist(joint, tip) for joint in others)
    return _anchor(stance.robot, joints[0]), end, max(share * straight, math.dist(root, tip))
