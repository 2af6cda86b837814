"""The posture and velocity in which a trial starts."""

import copy
import functools
import math

import mujoco
import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.errors import InputError
from surefoot.mechanics import rigid_body
from surefoot.mechanics.postures import CenterOfMassTarget, FrameTarget, find_posture
from surefoot.robot import Robot
from surefoot.studies._spec.conditions import Start

_LIFT = 0.08  # of a raised foot, as a share of the CoM's height
_ONE_FOOT_SAG = 0.04  # how far the CoM may sink to get over one foot, likewise
_SINKING = 0.03  # in each stage of the search, likewise
_MISSED = 1e-3  # m


def foot_names(count: int) -> list[str]:
    return ["left", "right"] if count == 2 else [f"foot{index}" for index in range(count)]


def start_qpos(robot: Robot, start: Start) -> Array:
    """The stance, with the declared joints set, lowered and moved over the declared support."""
    return _posture(robot, start.support, start.crouch, tuple(start.joints.items()))


def start_qvel(robot: Robot, start: Start, seed: int) -> Array:
    """The whole robot sliding at a small velocity that the seed chooses."""
    qvel = np.zeros(robot.model.nv)
    qvel[:2] = start.jitter * np.random.default_rng([seed, 1]).standard_normal(2)
    return qvel


@functools.lru_cache(maxsize=64)
def _posture(
    robot: Robot, support: str, crouch: float, joints: tuple[tuple[str, float], ...]
) -> Array:
    model, qpos = robot.model, np.array(robot.stance)
    for name, angle in joints:
        _set_joint(robot, qpos, name, angle)
    if support == "both" and not crouch:
        return qpos
    if support != "both" and len(robot.feet) != 2:
        raise InputError(f'start.support = "{support}" needs a robot with two feet')
    data = rigid_body.evaluate(model, qpos)
    com = rigid_body.center_of_mass(model, data)
    goal, slack, held, raised = com - (0, 0, crouch), np.zeros(3), [], []
    for name, foot in zip(foot_names(len(robot.feet)), robot.feet, strict=True):
        position, rotation = rigid_body.pose(model, data, foot.site)
        if support in ("both", name):
            held.append(foot.site)
        else:
            position = np.add(position, (0, 0, _LIFT * com[2]))
            raised.append(FrameTarget(foot.site, position, rotation=rotation))
        if support == name:
            goal[:2], slack[2] = position[:2], _ONE_FOOT_SAG * com[2]
    upright = FrameTarget(robot.torso, rotation=rigid_body.pose(model, data, robot.torso)[1])
    model, above = _legs_alone(robot, qpos), com[2] - goal[2]
    # The search is local. Sent all the way at once, it would bow the trunk to get there sooner.
    for left in np.linspace(above, 0, math.ceil(above / (_SINKING * com[2])) + 1):
        centre = CenterOfMassTarget(np.add(goal, (0, 0, left)), within=slack)
        found = find_posture(model, qpos, [[*raised, centre], upright], hold=held)
        qpos = found.qpos
        if found.errors[0] > _MISSED:
            break
    if found.errors[0] > _MISSED:
        raise InputError(
            f'{robot.name} cannot stand with start.support = "{support}" and start.crouch = '
            f"{crouch:g}: the nearest posture is {found.errors[0] + left:.2g} m off"
        )
    return found.qpos


def _legs_alone(robot: Robot, qpos: Array) -> mujoco.MjModel:
    """Its model, with the driven joints outside the legs locked where they are."""
    model = copy.copy(robot.model)
    legs = {int(model.joint(name).bodyid[0]) for foot in robot.feet for name in foot.joints}
    for body in range(1, model.nbody):
        if model.body_parentid[body] in legs:
            legs.add(body)
    for joint in map(model.joint, robot.joint_names):
        if joint.bodyid[0] not in legs:
            joint.limited, joint.range = True, qpos[joint.qposadr[0]]
    return model


def _set_joint(robot: Robot, qpos: Array, name: str, angle: float) -> None:
    legs = {joint for foot in robot.feet for joint in foot.joints}
    if name in legs:
        raise InputError(
            f"start.joints.{name} would move a foot off the ground. "
            "Bend the legs with start.crouch and start.support"
        )
    if name not in robot.joint_names:
        others = (each for each in robot.joint_names if each not in legs)
        raise unknown_name("joint in start.joints", name, others)
    joint = robot.model.joint(name)
    low, high = joint.range
    if joint.limited[0] and not low <= angle <= high:
        raise InputError(f"start.joints.{name} must be from {low:.4g} to {high:.4g}, not {angle:g}")
    qpos[joint.qposadr[0]] = angle
