"""Measuring a robot's anatomy."""

import dataclasses
import functools
import itertools
import math

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import polygons
from surefoot.body._anatomy import Anatomy, Ankle, ArmReach, Biped
from surefoot.control import Frame, Kinematics, mechanism_of
from surefoot.errors import InputError
from surefoot.mechanics import rigid_body
from surefoot.mechanics.momentum import centroidal
from surefoot.robot import Foot, Hand, Robot, limbs_of, require_biped

_LEG_GAP = 0.03  # in legs
_ALONG = 0.7  # the cosine within which a joint turns about the forward axis


def anatomy_of(robot: Robot) -> Anatomy:
    """Of a robot that can stand. Any other is refused, with the reason."""
    _require_robot(robot)
    if not robot.floating or not robot.feet:
        raise InputError(f"{robot.name} cannot balance: that takes a floating base and feet")
    if not all(len(foot.polygon) for foot in robot.feet):
        raise InputError(f"{robot.name} cannot balance: its feet have no collision shapes")
    return _standing(robot)


def biped_of(robot: Robot) -> Biped:
    """Of a robot that can walk. Any other is refused, with the reason."""
    _require_robot(robot)
    require_biped(robot)
    return _walking(robot)


def _require_robot(robot: object) -> None:
    if not isinstance(robot, Robot):
        raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")


@functools.lru_cache(maxsize=8)
def _standing(robot: Robot) -> Anatomy:
    model, limbs, kinematics = robot.model, limbs_of(robot), Kinematics(robot)
    gravity, height = float(np.linalg.norm(model.opt.gravity)), float(kinematics.com[2])
    ids = [model.joint(name).id for name in robot.joint_names]
    base, data = model.body(model.jnt_bodyid[0]).name, kinematics.data
    return Anatomy(
        robot=robot,
        limbs=limbs,
        mass=robot.mass,
        gravity=gravity,
        weight=robot.mass * gravity,
        com_height=height,
        time_scale=math.sqrt(height / gravity),
        frequency=math.sqrt(gravity / height),
        inertia=centroidal(model, rigid_body.evaluate(model, robot.stance)).locked_inertia,
        sole_radius=max(float(np.linalg.norm(foot.polygon, axis=1).max()) for foot in robot.feet),
        base=_upright(kinematics, base, data.body(base).xpos),
        pelvis=_upright(kinematics, limbs.pelvis, limbs.hip_positions.mean(axis=0)),
        torso=_upright(kinematics, robot.torso, data.body(robot.torso).xpos),
        places=model.jnt_qposadr[ids],
        dofs=model.jnt_dofadr[ids],
        posture=robot.stance[model.jnt_qposadr[ids]],
        arms=tuple(_arm(kinematics, hand) for hand in robot.hands),
    )


@functools.lru_cache(maxsize=8)
def _walking(robot: Robot) -> Biped:
    standing, kinematics, foot = _standing(robot), Kinematics(robot), robot.feet[0]
    limbs, data = standing.limbs, kinematics.data
    hips, soles = limbs.hip_positions, [kinematics.position(each) for each in robot.feet]
    ankle = data.joint(limbs.ankles[0]).xanchor - soles[0] if limbs.ankles[0] else np.zeros(3)
    width, kept = float(soles[0][1] - soles[1][1]), _LEG_GAP * limbs.leg_length
    gap = min(_leg_gap(robot, data), width - float(np.ptp(foot.polygon[:, 1])))
    leg = _by_motor(kinematics, foot)[:, [robot.joint_names.index(n) for n in foot.joints]]
    flat_footed = bool(np.linalg.matrix_rank(leg, tol=1e-4) == 6 and len(foot.polygon) > 2)
    rolls = flat_footed and all(limbs.ankles)
    return Biped(
        **{each.name: getattr(standing, each.name) for each in dataclasses.fields(standing)},
        leg=float(limbs.leg_length),
        hip_height=float(hips[:, 2].mean()),
        hip_offset=complex(*(hips[0] - hips[1])[:2] / 2),
        ankle_offset=complex(*ankle[:2]),
        ankle_height=float(ankle[2]),
        width=width,
        leg_gap=kept,
        least_width=min(width - gap + kept, width),
        sole=_inner_rectangle(foot),
        foot_length=float(np.ptp(foot.polygon[:, 0])),
        flat_footed=flat_footed,
        ankles=tuple(_ankle(kinematics, name) for name in limbs.ankles if name and rolls),
        yaw_joint=foot.joints[int(np.abs(leg[5]).argmax())],
        roll_joint=next(iter(np.compress(np.abs(leg[3]) > _ALONG, foot.joints).tolist()), None),
        arm_swing=_arm_swing(robot, kinematics),
    )


def _by_motor(kinematics: Kinematics, limb: Foot | Hand) -> Array:
    """(6, driven joints): its Jacobian, with what the motors move through loops and gears."""
    return kinematics.jacobian(limb) @ mechanism_of(kinematics.robot).ratios


def _arm(kinematics: Kinematics, hand: Hand) -> ArmReach:
    robot, torso = kinematics.robot, kinematics.data.body(kinematics.robot.torso)
    # The arm turns about its second joint.
    chain = [kinematics.data.joint(name).xanchor for name in hand.joints]
    chain = [*chain[min(1, len(chain) - 1) :], kinematics.position(hand)]
    return ArmReach(
        shoulder=Frame(robot.torso, offset=(chain[0] - torso.xpos) @ torso.xmat.reshape(3, 3)),
        length=max(math.dist(chain[0], joint) + math.dist(joint, chain[-1]) for joint in chain),
        hand_height=float(chain[-1][2]),
        joints=np.array([robot.joint_names.index(name) for name in hand.joints], dtype=int),
    )


def _ankle(kinematics: Kinematics, name: str) -> Ankle:
    joint = kinematics.model.joint(name)
    way = -math.copysign(1, kinematics.data.joint(name).xaxis[1])
    limit = joint.range[int(way > 0)] if joint.limited[0] else way * math.inf
    room = way * (limit - kinematics.data.joint(name).qpos[0])
    return Ankle(name, way, float(limit), float(room))


def _upright(kinematics: Kinematics, body: str, origin: Array) -> Frame:
    pose = kinematics.data.body(body)
    rotation = pose.xmat.reshape(3, 3)
    return Frame(body, offset=(origin - pose.xpos) @ rotation, orientation=rotation.T.copy())


def _inner_rectangle(foot: Foot) -> complex:
    """Nearly the sole's full length, and as wide as then fits; for a pointed sole, a compromise."""
    if len(foot.polygon) == 2:
        return complex(np.ptp(foot.polygon[:, 0]) / 2)
    normals, offsets = polygons.half_planes(foot.polygon)
    half = np.minimum(foot.polygon.max(axis=0), -foot.polygon.min(axis=0))
    fitting = []
    for length in half[0] * np.linspace(0.6, 1, 9):
        room = offsets - np.abs(normals[:, 0]) * length
        fitting.append(complex(length, np.min((room + 1e-9) / (np.abs(normals[:, 1]) + 1e-9))))
    best = max(fitting, key=lambda size: size.real**2 * min(size.imag, half[1]))
    return complex(best.real, min(max(best.imag, 0.0), half[1]))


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


def _arm_swing(robot: Robot, kinematics: Kinematics) -> Array:
    swing = np.zeros((2, len(robot.joint_names)))
    if len(robot.hands) != 2:
        return swing
    for side, hand in enumerate(robot.hands):
        in_arm = np.isin(robot.joint_names, hand.joints)
        jacobian = _by_motor(kinematics, hand) * in_arm
        # Only joints that pitch the arm, and mostly the shoulder, whose lever is the longest.
        lever = jacobian[0] * (np.abs(jacobian[4]) > 0.7)
        if np.abs(lever).max() > 0.1 * limbs_of(robot).leg_length:
            swing[side] = lever**3 / np.sum(lever**4)
    return swing
