"""A robot's constants, measured in its stance. Everything that a skill does scales with them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array
from surefoot.control import Frame
from surefoot.robot import Limbs, Robot

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False, repr=False)
class ArmReach:
    """How far an arm reaches, and which joints move it."""

    shoulder: Frame  # on the torso, where the axes of the shoulder about meet
    length: float  # m, from there to the hand at its straightest
    hand_height: float  # m, in the stance
    joints: Indices  # its places among the driven joints


@dataclass(frozen=True, eq=False, repr=False)
class Ankle:
    """The joint that pitches a foot, and the end of its range that raises the toes."""

    joint: str
    way: float  # the sign of the motion that raises the toes
    limit: float
    room: float  # rad from the stance to that limit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Anatomy:
    """Of any robot that stands on feet. Lengths are in m, and times in s."""

    robot: Robot
    limbs: Limbs
    mass: float
    gravity: float
    weight: float  # N
    com_height: float  # z
    time_scale: float  # sqrt(z/g)
    frequency: float  # its inverse, w
    inertia: Array  # (3, 3) about the CoM, with the joints locked
    sole_radius: float  # from a sole's centre to its furthest corner
    # These frames are upright and face forward in the stance.
    base: Frame
    pelvis: Frame  # between the hips
    torso: Frame
    places: Indices  # (joints,) of the driven joints in qpos
    dofs: Indices  # likewise in qvel
    posture: Array  # (joints,) the stance
    arms: tuple[ArmReach, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Biped(Anatomy):
    """Of a robot that can walk. Points on the ground are complex, in a foot's axes."""

    leg: float  # hip to ankle, straight
    hip_height: float
    hip_offset: complex  # of the left hip from the middle of both
    ankle_offset: complex  # of the left ankle from its sole's centre
    ankle_height: float
    width: float  # between the feet in the stance
    leg_gap: float  # to be kept between the legs
    least_width: float  # at which the legs keep that gap
    sole: complex  # half the length and width of a rectangle within the sole
    foot_length: float  # of the whole sole
    flat_footed: bool  # whether the ankles roll, so that a sole can stay flat
    ankles: tuple[Ankle, ...]  # none where the feet cannot roll onto their toes
    yaw_joint: str  # that turns the left leg
    roll_joint: str | None  # that swings it sideways
    arm_swing: Array  # (2, joints) joint motion that takes each hand forward by 1 m
