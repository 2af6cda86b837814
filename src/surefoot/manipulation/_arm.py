"""The measurements of an arm by which a scene can be laid out for any humanoid."""

import math
from dataclasses import dataclass, field

import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.control import Kinematics
from surefoot.errors import InputError
from surefoot.robot import Robot, solid_geoms, surface_points

_SIDES = ("left", "right")


@dataclass(frozen=True, eq=False, kw_only=True)
class Arm:
    """An arm in the robot's stance. Make one with `measure_arm`.

    Attributes:
        shoulder: (3,) in the world, in m.
        length: From there to the hand's site, in m.
        palm: How far the hand's collision shapes reach from that site towards the body, in m.
        middle: (3,) from that site to the middle of the hand's last link, forward and up. A file
            that gives the hand no collision shape has its site back at the wrist.
    """

    shoulder: Array
    length: float
    palm: float
    middle: Array = field(default_factory=lambda: np.zeros(3))


def measure_arm(robot: Robot, side: str = "left") -> Arm:
    """Measure the "left" or "right" arm of a robot that has two."""
    if not isinstance(robot, Robot):
        raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")
    if side not in _SIDES:
        raise unknown_name("side", side, _SIDES)
    if len(robot.hands) != 2:
        raise InputError(f"this needs a robot with two hands; {robot.name} has {len(robot.hands)}")
    hand, stance = robot.hands[_SIDES.index(side)], Kinematics(robot)
    # The axes of a shoulder about meet at its second joint.
    shoulder = stance.data.joint(hand.joints[:2][-1]).xanchor.copy()
    site, inwards = stance.position(hand), np.array([0.0, -1.0 if side == "left" else 1.0, 0.0])
    geoms = solid_geoms(robot.model, [robot.model.body(name).id for name in hand.bodies])
    reach = (surface_points(robot.model, stance.data, geoms, inwards) - site) @ inwards
    return Arm(
        shoulder=shoulder,
        length=math.dist(shoulder, site),
        palm=float(reach.max(initial=0)),
        middle=(stance.data.body(hand.bodies[-1]).xipos - site) * (1, 0, 1),
    )
