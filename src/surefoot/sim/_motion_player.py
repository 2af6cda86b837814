"""Playing a designed motion on the body."""

import math

import numpy as np

from surefoot._arguments import number
from surefoot._geometry import convex_hull
from surefoot.body import (
    LIMITS,
    Anatomy,
    Behaviour,
    Body,
    RankTable,
    Senses,
    Skill,
    Support,
    Targets,
    Tuning,
    anatomy_of,
    foot_contacts,
)
from surefoot.errors import InputError
from surefoot.sim._motion import Motion

_COM_RATE, _POSTURE_RATE = 1.5, 4.0  # multiples of sqrt(g/z)
_POSTURE_SPEED = 3.0  # rad/s
_FRICTION = 0.7
_FALL_HEIGHT = 0.4  # share of the CoM's standing height


class MotionPlayer(Behaviour):
    """A controller that follows a `Motion`: its CoM first, then its joints.

    The motion's clock reads zero at the first state, and it is played wherever the feet are then.

    Args:
        motion: What to play.
        dt: The time between ticks, in s.
        allow_tipping: Play it although its ZMP leaves the support. The controller then gives up
            some of the motion, or the robot falls.
    """

    def __init__(self, motion: Motion, *, dt: float = 0.002, allow_tipping: bool = False) -> None:
        if motion.tips_at is not None and not allow_tipping:
            raise InputError(
                f"this motion would tip {motion.robot.name} at {motion.tips_at:.2f} s. "
                "Slow it down, keep the CoM over the feet, or pass allow_tipping=True"
            )
        self.motion, anatomy = motion, anatomy_of(motion.robot)
        super().__init__(Body(anatomy, [_Playing(anatomy, motion)], number("dt", dt, above=0)))


class _Playing(Skill):
    """Follows the motion from its beginning, on planted feet."""

    def __init__(self, anatomy: Anatomy, motion: Motion) -> None:
        self._anatomy, self._motion, w = anatomy, motion, anatomy.frequency
        feet = anatomy.robot.feet
        outlines = [convex_hull(foot.polygon) for foot in feet]
        self._support = Support(outlines)
        self.fall_height, self.fall_tilt = _FALL_HEIGHT, math.pi
        self.table = RankTable(
            ranks={"limits": LIMITS, "balance": [["com"]], "posture": [["posture"]]},
            tuning={
                "com": Tuning(frequency=_COM_RATE * w),
                "posture": Tuning(frequency=_POSTURE_RATE * w, max_speed=_POSTURE_SPEED),
            },
            feet=[
                foot_contacts(*each, friction=_FRICTION)
                for each in zip(feet, outlines, strict=True)
            ],
        )

    def enter(self, senses: Senses, targets: Targets) -> None:
        self._start = senses.time
        self._support.reset()

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        support = self._support
        support.update(senses, targets)
        path, com = self._motion._sample(senses.time - self._start)
        com = com @ support.facing.T
        com[0] += support.centre.real, support.centre.imag, support.z
        targets.com = tuple(np.ravel(com).tolist())
        targets.posture[:] = path[:, self._anatomy.dofs]
        targets.posture[0] += self._anatomy.posture
