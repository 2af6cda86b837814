"""This tick's wishes. A skill writes them, and `WholeBody` turns them into torques.

A motion is a tuple in world axes: a position (3) or a quaternion (4), then a velocity (3) and an
acceleration (3). An empty one asks for nothing.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from surefoot._arguments import Array
from surefoot.body._anatomy import Anatomy

Bearing = Literal["sole", "heel", "toe", "air"]
Numbers = tuple[float, ...]


class Torques(NamedTuple):
    """An answer that a skill has found without the solver."""

    force: Array  # (nv,) the generalised force that the joints are to give
    wrenches: Array  # (contacts, 6)
    acceleration: Array | None


class FootTarget:
    """What a foot rests on, and how it moves where it is free to."""

    bearing: Bearing
    least_force: float  # N
    most_force: float
    slip: Numbers  # a twist with which it is steered while on the ground; empty for none
    position: Numbers  # in the air
    orientation: Numbers  # in the air, or on an edge

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.bearing, self.least_force, self.most_force = "sole", 0.0, math.inf
        self.slip = self.position = self.orientation = ()


class HandTarget:
    """Only its `Hand` writes these."""

    goal: Numbers  # (3,) the user's point, in the world; empty for a free hand
    position: Numbers  # the motions that it follows now
    orientation: Numbers
    on_torso: bool  # they are in the torso's frame, and not in the world's
    effort: float  # the share of its weight to use

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.goal = self.position = self.orientation = ()
        self.on_torso, self.effort = False, 1.0


class Targets:
    """A skill sets those that its rank table has tasks for.

    Attributes:
        pressure: (3,) the centre of pressure.
        com: The motion of the centre of mass.
        pelvis_height: A motion of the pelvis, of which only z counts.
        pelvis: The attitude of `Anatomy.pelvis` or `Anatomy.base`.
        trunk: That of `Anatomy.torso`.
        momentum: The angular momentum about the CoM (3), then its rate (3).
        momentum_effort: The share of that task's weight to use.
        posture: (3, joints) their positions, velocities and accelerations.
        firmness: The share of the stiffness to use, in the tasks that can go soft.
        wrenches: (contacts, 6) to settle the forces between the contacts; `None` leaves them free.
        torques: Set by a method that does without the solver.
        abrupt: They have jumped on this tick, and the torques need not follow at once.
    """

    feet: list[FootTarget]
    hands: list[HandTarget]
    pressure: Numbers
    com: Numbers
    pelvis_height: Numbers
    pelvis: Numbers
    trunk: Numbers
    momentum: Numbers
    momentum_effort: float
    posture: Array
    firmness: float
    wrenches: Array | None
    torques: Torques | None
    abrupt: bool
    _stance: Array

    def __init__(self, anatomy: Anatomy) -> None:
        self.feet = [FootTarget() for _ in anatomy.robot.feet]
        self.hands = [HandTarget() for _ in anatomy.arms]
        self._stance = anatomy.posture
        self.clear()

    def clear(self) -> None:
        """Before a skill takes over: flat feet, the stance's posture, and no other wish."""
        for foot in self.feet:
            foot.clear()
        self.pressure = self.com = self.pelvis_height = self.pelvis = self.trunk = ()
        self.momentum, self.momentum_effort, self.firmness = (0.0,) * 6, 1.0, 1.0
        self.posture = np.zeros((3, len(self._stance)))
        self.posture[0] = self._stance
        self.wrenches = self.torques = None
        self.abrupt = False

    def foot(self, index: int) -> FootTarget:
        return self.feet[index]

    def hand(self, index: int) -> HandTarget:
        return self.hands[index]

    def lone_foot(self) -> int:
        """The index of a biped's foot that bears it alone, or -1."""
        if len(self.feet) != 2:
            return -1
        return 1 if self.foot(0).bearing == "air" else 0 if self.foot(1).bearing == "air" else -1
