"""The measurements of a robot from which the walker scales everything."""

import functools
import itertools
import math
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import polygons
from surefoot.control import Frame, Kinematics
from surefoot.robot import Foot, Robot, limbs_of, require_biped
from surefoot.walking._gait.abilities import Abilities, judge
from surefoot.walking._gait.settings import SETTINGS


@dataclass(frozen=True)
class Ankle:
    """The joint that pitches a foot, and the end of its range that raises the toes."""

    qpos: int
    dof: int
    way: float  # the sign of the motion that raises the toes
    limit: float
    room: float  # rad from the stance to that limit


@dataclass(frozen=True, eq=False)
class Build(Abilities):
    """Lengths in m, times in s. Points on the ground are complex, in a foot's axes."""

    gravity: float
    weight: float  # N
    com_height: float
    time_scale: float  # sqrt(z/g)
    leg: float  # hip to ankle, straight
    hip_height: float
    hip_offset: complex  # of the left hip from the middle of both
    ankle_offset: complex  # of the left ankle from its sole's centre
    ankle_height: float
    width: float  # between the feet in the stance
    least_width: float  # at which the legs clear each other
    sole: complex  # half the length and width of a rectangle within the sole
    foot_length: float  # of the whole sole
    flat_footed: bool  # whether the ankles roll, so that a sole can stay flat
    ankles: tuple[Ankle, ...]  # none where the feet cannot roll onto their toes
    pelvis: Frame  # between the hips, upright and facing forward in the stance
    torso: Frame  # likewise upright
    posture: Array  # (joints,) the stance
    arm_swing: Array  # (2, joints) joint motion that takes each hand forward by 1 m


@functools.lru_cache(maxsize=8)
def measure(robot: Robot) -> Build:
    """Measure a biped in its stance."""
    require_biped(robot)
    anatomy, kinematics = limbs_of(robot), Kinematics(robot)
    model, data, foot = robot.model, kinematics.data, robot.feet[0]
    dofs = {name: int(model.joint(name).dofadr[0]) for name in robot.joint_names}
    gravity, com_height = float(np.linalg.norm(model.opt.gravity)), float(kinematics.com[2])
    hips = anatomy.hip_positions
    soles = [kinematics.position(each) for each in robot.feet]
    ankle = data.joint(anatomy.ankles[0]).xanchor - soles[0] if anatomy.ankles[0] else np.zeros(3)
    width = float(soles[0][1] - soles[1][1])
    gap = min(_leg_gap(robot, data), width - np.ptp(foot.polygon[:, 1]))
    leg_jacobian = kinematics.jacobian(foot)[:, [dofs[name] for name in foot.joints]]
    flat_footed = bool(np.linalg.matrix_rank(leg_jacobian, tol=1e-4) == 6)
    sole = _inner_rectangle(foot)
    abilities = judge(
        robot,
        gravity=gravity,
        com_height=com_height,
        sole=(-sole.real, sole.real, sole.imag) if flat_footed else (*sole_ends(foot), 0.0),
        ankle=float(ankle[0]),
        yaw_joint=foot.joints[int(np.abs(leg_jacobian[5]).argmax())],
    )
    return Build(
        **vars(abilities),
        gravity=gravity,
        weight=robot.mass * gravity,
        com_height=com_height,
        time_scale=math.sqrt(com_height / gravity),
        leg=anatomy.leg_length,
        hip_height=float(hips[:, 2].mean()),
        hip_offset=complex(*(hips[0] - hips[1])[:2] / 2),
        ankle_offset=complex(*ankle[:2]),
        ankle_height=float(ankle[2]),
        width=width,
        least_width=min(width - gap + SETTINGS.leg_gap * anatomy.leg_length, width),
        sole=sole,
        foot_length=float(np.ptp(foot.polygon[:, 0])),
        flat_footed=flat_footed,
        ankles=tuple(
            _ankle(kinematics, name)
            for name in anatomy.ankles
            if name and flat_footed and all(anatomy.ankles)
        ),
        pelvis=_upright(kinematics, anatomy.pelvis, hips.mean(axis=0)),
        torso=_upright(kinematics, robot.torso, data.body(robot.torso).xpos),
        posture=robot.stance[[model.joint(name).qposadr[0] for name in robot.joint_names]],
        arm_swing=_arm_swing(robot, kinematics, list(dofs.values())),
    )


def _ankle(kinematics: Kinematics, name: str) -> Ankle:
    joint = kinematics.model.joint(name)
    way = -math.copysign(1, kinematics.data.joint(name).xaxis[1])
    limit = joint.range[int(way > 0)] if joint.limited[0] else way * math.inf
    room = way * (limit - kinematics.data.joint(name).qpos[0])
    return Ankle(int(joint.qposadr[0]), int(joint.dofadr[0]), way, float(limit), float(room))


def _upright(kinematics: Kinematics, body: str, origin: Array) -> Frame:
    pose = kinematics.data.body(body)
    rotation = pose.xmat.reshape(3, 3)
    return Frame(body, offset=(origin - pose.xpos) @ rotation, orientation=rotation.T.copy())


def _inner_rectangle(foot: Foot) -> complex:
    """Nearly the sole's full length, and as wide as then fits; for a pointed sole, a compromise."""
    normals, offsets = polygons.half_planes(foot.polygon)
    half = np.minimum(foot.polygon.max(axis=0), -foot.polygon.min(axis=0))
    fitting = []
    for length in half[0] * np.linspace(0.6, 1, 9):
        room = offsets - np.abs(normals[:, 0]) * length
        fitting.append(complex(length, np.min((room + 1e-9) / (np.abs(normals[:, 1]) + 1e-9))))
    best = max(fitting, key=lambda size: size.real**2 * min(size.imag, half[1]))
    return complex(best.real, min(max(best.imag, 0.0), half[1]))


def sole_ends(foot: Foot) -> tuple[float, float]:
    """The x of the heel and of the toes."""
    return float(foot.polygon[:, 0].min()), float(foot.polygon[:, 0].max())


def rolling_edge(foot: Foot, way: int) -> list[tuple[float, float]]:
    """Most of the line on which a sole tips forward (1) or back (-1). A round sole's is short."""
    x, y = (way * foot.polygon[:, 0]), foot.polygon[:, 1]
    tip = y[x > x.max() - 0.02 * np.ptp(x)]
    middle, half = (tip.max() + tip.min()) / 2, 0.4 * max(np.ptp(tip), 0.1 * np.ptp(y))
    return [(way * x.max(), middle - half), (way * x.max(), middle + half)]


def _leg_gap(robot: Robot, data: mujoco.MjData) -> float:
    """The least distance between the two legs, from the knees down."""
    model, legs = robot.model, []
    for knees in limbs_of(robot).knees:
        below = {int(model.joint(knees[0]).bodyid[0])}
        for body in range(model.nbody):
            if model.body_parentid[body] in below:
                below.add(body)
        legs.append([geom for geom in range(model.ngeom) if model.geom_bodyid[geom] in below])
    far = limbs_of(robot).leg_length
    pairs = itertools.product(*legs)
    return min(
        (mujoco.mj_geomDistance(model, data, *pair, far, None) for pair in pairs), default=far
    )


def _arm_swing(robot: Robot, kinematics: Kinematics, dofs: list[int]) -> Array:
    swing = np.zeros((2, len(dofs)))
    if len(robot.hands) != 2:
        return swing
    for side, hand in enumerate(robot.hands):
        in_arm = np.isin(robot.joint_names, hand.joints)
        jacobian = kinematics.jacobian(hand)[:, dofs] * in_arm
        # Only joints that pitch the arm, and mostly the shoulder, whose lever is the longest.
        lever = jacobian[0] * (np.abs(jacobian[4]) > 0.7)
        if np.abs(lever).max() > 0.1 * limbs_of(robot).leg_length:
            swing[side] = lever**3 / np.sum(lever**4)
    return swing
