"""What a balancer asks of the whole body on one tick."""

from dataclasses import dataclass
from typing import NamedTuple

from surefoot._arguments import Array
from surefoot.balance._situation import Situation


class Swing(NamedTuple):
    """A lifted foot's index, and its target position, velocity and axes."""

    foot: int
    position: Array
    velocity: Array
    axes: Array


@dataclass(slots=True, eq=False, kw_only=True)
class Reference:
    """The posture to hold, in world axes. Spins are angular velocities."""

    com: Array
    com_velocity: Array
    base: Array
    base_spin: Array
    torso: Array
    torso_spin: Array
    posture: Array
    posture_velocity: Array
    swing: Swing | None = None


@dataclass(slots=True, eq=False, kw_only=True)
class Goal:
    """A reference, and what the stabiliser wants now.

    Attributes:
        pivot: (2,) the desired CMP.
        acceleration: (3,) of the CoM, which has that CMP.
        firmness: The share of the trunk's stiffness to use: below 1 during an impact.
    """

    reference: Reference
    situation: Situation
    pivot: Array
    acceleration: Array
    firmness: float
