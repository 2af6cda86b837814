"""A list of footholds, timed and turned into a path for the capture point."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot.body import SIDES
from surefoot.mechanics import gaits


@dataclass(frozen=True, eq=False)
class Foothold:
    """A level spot on which a foot is to land.

    Attributes:
        side: "left" or "right".
        position: (3,) of the sole's centre, in the world.
        heading: Of the foot, in rad.
    """

    side: str
    position: ArrayLike
    _: KW_ONLY
    heading: float = 0.0

    def __post_init__(self) -> None:
        if self.side not in SIDES:
            raise unknown_name("side", self.side, SIDES)
        object.__setattr__(self, "position", finite_array("position", self.position, (3,)))
        number("heading", self.heading)


@dataclass(frozen=True)
class Style:
    """How the steps are taken. Times are in s and lengths in m."""

    step_time: float
    double_support: float
    roll: float  # from the sole's centre to the heel's and the toe's VRP
    height: float  # of the CoM
    frequency: float


class FootstepPlan:
    """Step i swings from `lifts[i]` to `lands[i]`. A foot's pose is (x, y, z, heading).

    Attributes:
        sides: The foot that each step moves.
        poses: (steps + 1, 2, 4) both feet before each step, and after the last.
    """

    def __init__(
        self, feet: Array, footholds: Sequence[Foothold], capture_point: Array, style: Style
    ) -> None:
        self.style, self.sides = style, [SIDES.index(each.side) for each in footholds]
        self.poses = np.repeat(feet[None], len(footholds) + 1, axis=0)
        for i, (side, foothold) in enumerate(zip(self.sides, footholds, strict=True)):
            other = self.poses[i, 1 - side, 3]
            heading = other + math.remainder(foothold.heading - other, math.tau)
            self.poses[i + 1 :, side] = *np.asarray(foothold.position), heading
        T, both = style.step_time, style.double_support
        self.lifts = [T * (i + 1) + both / 2 for i in range(len(footholds))]
        self.lands = [lift + T - both for lift in self.lifts]
        self.gait = self._gait(capture_point)

    def step_at(self, time: float) -> int:
        """The step under way or next to begin; the count of steps once all have landed."""
        return bisect.bisect_right(self.lands, time)

    def stance(self, step: int) -> Array:
        """(4,) the pose of the foot that stands during a step."""
        return self.poses[step, 1 - self.sides[step]]

    def goal(self, step: int) -> Array:
        """(4,) where that step lands."""
        return self.poses[step + 1, self.sides[step]]

    def toe(self, pose: Array) -> Array:
        """(3,) from a sole's centre to its toe's VRP."""
        return self.style.roll * np.array([math.cos(pose[3]), math.sin(pose[3]), 0.0])

    def _gait(self, capture_point: Array) -> gaits.CapturePointGait:
        style, count = self.style, len(self.sides)
        T, both, up = style.step_time, style.double_support, np.array([0.0, 0.0, style.height])
        soles = np.array([self.stance(i)[:3] for i in range(count)]) + up
        toes = np.array([self.toe(self.stance(i)) for i in range(count)])
        points, held = gaits.heel_to_toe(soles - toes, soles + toes, np.full(count, T))
        points = np.vstack([points, self.poses[-1, :, :3].mean(axis=0) + up])
        # The first VRP is the one that takes the capture point from where it is into the gait.
        entry = gaits.CapturePointGait(points, held, style.frequency).at(0.0)[0]
        first = gaits.point_to_reach(capture_point, entry, style.frequency, T)
        windows = np.r_[both, np.tile([T - both, both], count)]
        return gaits.CapturePointGait(
            np.vstack([first, points]), np.r_[T, held], style.frequency, blend=windows
        )
