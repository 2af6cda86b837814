"""A rank table: which of the body's tasks a skill uses, how they are tuned, and in what order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from surefoot.control import Contact, LineContact, PointContact, SurfaceContact, Task
from surefoot.robot import Foot

# The body's tasks. Each follows the field of `Targets` that `_task_stack.py` gives it.
Role = Literal[
    "torque limits",
    "joint limits",
    "zmp limits",
    "limb stretch",
    "com",
    "com height",
    "pressure",
    "pelvis height",
    "pelvis",
    "base",
    "trunk",
    "foot position",
    "foot orientation",
    "foot pitch",
    "hands",
    "momentum",
    "twist",
    "spine",
    "free arms",
    "posture",
    "forces",
]
Levels = Sequence[Sequence[Role | Task]]
LIMITS: Levels = (["torque limits"], ["joint limits"])
# Those of a body that takes strangers' tasks.
ALL_LIMITS: Levels = (*LIMITS, ["zmp limits"])


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Of one role, in SI units.

    Attributes:
        weight: Among the tasks of its level.
        frequency: Of its critically damped feedback, or the gain of a momentum. With zero it
            commands the acceleration alone.
        max_speed: At which it approaches a far target.
        axes: That count, as letters or as weights.
        leg_weight: For the posture: of a leg's joint, against `other_weight` of any other.
        softens: Whether `Targets.firmness` acts on it.
        name: For the report. "{side}" stands for a foot's or a hand's.
    """

    weight: float = 1.0
    frequency: float = 0.0
    max_speed: float = math.inf
    axes: str | tuple[float, float, float] = "xyz"
    leg_weight: float = 1.0
    other_weight: float = 1.0
    softens: bool = False
    name: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class RankTable:
    """What `WholeBody` builds a skill's stack from.

    Attributes:
        ranks: By name, highest first. Each has one or more strict levels, whose tasks share by
            weight.
        tuning: Of each role but the limits.
        feet: For each foot, its contacts by what it rests on.
        contacts: Any others.
        joint_limits: Keywords for `JointLimits`.
        least_bend: In rad, how far from straight the knees are kept. One that snaps through
            locks: to bend it again would first lengthen the leg.
        free_planted_ankles: Let them run into their end stops. To stop one takes a jerk of the
            whole body; left alone, it tips the foot.
        arms_alone: Hands go only as far as the arms reach, and leave the body to its own motion.
    """

    ranks: Mapping[str, Levels]
    tuning: Mapping[Role, Tuning]
    feet: Sequence[Mapping[str, Contact]]
    contacts: Sequence[Contact] = ()
    joint_limits: tuple[tuple[str, float], ...] = ()
    least_bend: float = 0.0
    free_planted_ankles: bool = False
    arms_alone: bool = False

    @property
    def all_contacts(self) -> list[Contact]:
        """In the order of `Command.wrenches`."""
        return [*(contact for foot in self.feet for contact in foot.values()), *self.contacts]


def foot_contacts(
    foot: Foot,
    outline: ArrayLike,
    *,
    friction: float,
    edges: Mapping[str, ArrayLike] | None = None,
    level: bool = False,
    side: str = "",
) -> dict[str, Contact]:
    """A foot's contacts: its "sole", and any `edges` on which it may roll.

    Args:
        foot: Whose they are.
        outline: (k, 2) the part of the sole that may bear the pressure.
        friction: The coefficient counted on.
        edges: By name, the two ends of each.
        level: The ground is known to be level, whatever the sole's tilt.
        side: What the report calls the foot, in place of its site's name.
    """
    corners, name = np.asarray(outline, dtype=float), f"{side} sole" if side else None
    sole: Contact
    if len(corners) > 2:
        normal = (0.0, 0.0, 1.0) if level else None
        sole = SurfaceContact(foot, polygon=corners, friction=friction, normal=normal, name=name)
    elif len(corners) == 2:
        sole = LineContact(foot, ends=corners, friction=friction, name=name)
    else:
        sole = PointContact(foot, friction=friction, name=name)
    return {"sole": sole} | {
        edge: LineContact(foot, ends=ends, friction=friction, name=f"{side or foot.site} {edge}")
        for edge, ends in (edges or {}).items()
    }


def rectangle(half: complex) -> list[tuple[float, float]]:
    """The corners of a sole with this half length + i half width."""
    x, y = half.real, half.imag
    return [(x, y), (-x, y), (-x, -y), (x, -y)]
