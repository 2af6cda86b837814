"""The rows that hold a planted foot still on the floor, and lift a swinging one clear of it."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.banded import BandedProblem
from surefoot.clips._mend.contacts import spans
from surefoot.clips._mend.path import Poses, crossed
from surefoot.clips._mend.reference import Reference
from surefoot.clips._mend.settings import LEAD, MEND

_FULL_SWING = 10  # knots: a shorter one is lower


def edge_points(
    biped: Biped, poses: Poses, rolls: NDArray[np.int_], knots: slice = slice(None)
) -> tuple[Array, Array]:
    """The middle (k, 2, 3) of what each foot rests on, and its Jacobian (k, 2, 3, n)."""
    along = biped.robot.feet[0].polygon[:, 0]
    arms = np.array([0.0, along.max(), along.min()])[rolls][..., None] * poses.axes[knots, ..., 0]
    J = poses.sole_jacobians[knots]
    return poses.soles[knots] + arms, J[:, :, :3] - crossed(arms, J[:, :, 3:])


class Feet:
    """What the contacts ask of the feet.

    Attributes:
        down: (knots, 2) whether each touches the floor, which it also does at a swing's ends.
        rolls: (knots, 2) as `Reference.rolls`, at those ends too.
    """

    def __init__(self, biped: Biped, reference: Reference) -> None:
        self._biped, air = biped, reference.air
        self.down, self.rolls, self._lift = ~air, reference.rolls.copy(), np.zeros(air.shape)
        for side in range(2):
            for first, last in spans(air[:, side]):
                ends = [first, first + 1, last]  # the spline starts to move a knot early
                self.down[ends, side] = True
                self.rolls[ends, side] = self.rolls[[first - 1, first - 1, last + 1], side]
                first += 1
                edge = np.minimum(np.arange(last - first + 1), np.arange(last - first, -1, -1))
                rise = np.sin(np.pi * np.minimum(edge / _FULL_SWING, 0.5)) ** 1.5
                self._lift[first : last + 1, side] = MEND.clearance * biped.leg * rise
        self._still = self.down[1:] & self.down[:-1]

    def add_rows(self, problem: BandedProblem, poses: Poses, firmness: float) -> None:
        self._hold(problem, poses, firmness * MEND.planted)
        self._level(problem, poses, firmness * MEND.planted / 100)
        self._clear(problem, poses, firmness * MEND.bound)
        self._ease(problem, poses)
        self._limit(problem, poses, firmness * MEND.jerking)

    def _hold(self, problem: BandedProblem, poses: Poses, weight: float) -> None:
        """From knot to knot, what a foot rests on neither slides nor turns."""
        rolls, leg = np.where(self.rolls[1:], self.rolls[1:], self.rolls[:-1]), self._biped.leg
        ends = []
        for knots in (slice(None, -1), slice(1, None)):
            points, J = edge_points(self._biped, poses, rolls, knots)
            values = np.dstack([points[..., :2] / leg, poses.yaws[knots]])
            rows = np.concatenate([J[:, :, :2] / leg, poses.sole_jacobians[knots, :, 5:]], axis=2)
            ends.append((values.reshape(-1, 6), rows.reshape(len(rows), 6, -1)))
        (before, from_), (after, to) = ends
        weights = weight * np.repeat(self._still, 3, axis=1)
        problem.add(np.arange(len(before)), [-from_, to], after - before, weights)

    def _level(self, problem: BandedProblem, poses: Poses, weight: float) -> None:
        """It lies on the floor, and pitches only as it rolls."""
        points, J = edge_points(self._biped, poses, self.rolls)
        tilts = poses.axes[..., 2, :2]  # the heights of the sole's x and y axes
        turning = np.cross(poses.axes.mT[:, :, :2], (0, 0, 1)) @ poses.sole_jacobians[:, :, 3:]
        low, high = np.where(self.rolls > 0, -1.0, 0.0), np.where(self.rolls < 0, 1.0, 0.0)
        pitch, pitch_weight = problem.bound("pitch", tilts[..., 0], low, high, 1.0)
        errors = np.dstack([points[..., 2] / self._biped.leg, pitch, tilts[..., 1]])
        weights = np.dstack([self.down, self.down * pitch_weight, self.down]) * weight
        weights[..., 1] = np.where(self.rolls, weights[..., 1] / 10, self.down * weight)
        rows = np.concatenate([J[:, :, 2:] / self._biped.leg, turning], axis=2)
        _add_by_foot(problem, [rows], errors, weights)

    def _clear(self, problem: BandedProblem, poses: Poses, weight: float) -> None:
        arms, J, leg = poses.corners(self._biped), poses.sole_jacobians, self._biped.leg
        heights = (poses.soles[..., 2:] + arms[..., 2] - self._lift[..., None]) / leg
        rows = (J[:, :, 2:3] + np.cross(arms, (0, 0, 1)) @ J[:, :, 3:]) / leg
        errors, weights = problem.bound("floor", heights, 0.0, np.inf, weight)
        _add_by_foot(problem, [rows], errors, weights * ~self.down[..., None])

    def _ease(self, problem: BandedProblem, poses: Poses) -> None:
        """It leaves and meets the floor slowly, and rolls flat slowly."""
        leg, J = self._biped.leg, poses.sole_jacobians
        turns = poses.axes[1:] @ poses.axes[:-1].mT
        turns = Rotation.from_matrix(turns.reshape(-1, 3, 3)).as_rotvec().reshape(-1, 2, 3)
        moves = np.dstack([np.diff(poses.soles, axis=0), turns])
        costs = np.repeat(
            [MEND.scuffing / leg**2, MEND.stamping / leg**2, MEND.slapping], (2, 1, 3)
        )
        changing = (self.down[1:] != self.down[:-1]) | (self.rolls[1:] != self.rolls[:-1])
        _add_by_foot(problem, [-J[:-1], J[1:]], moves, changing[..., None] * costs / LEAD.knot**2)

    def _limit(self, problem: BandedProblem, poses: Poses, weight: float) -> None:
        """Its acceleration is bounded, so that it is followed closely."""
        scale, most = 1 / (LEAD.knot**2 * self._biped.com_height), MEND.foot_acceleration
        pushes, J = scale * np.diff(poses.soles, 2, axis=0), scale * poses.sole_jacobians[:, :, :3]
        rows = problem.bound("foot acceleration", pushes, -most, most, weight)
        _add_by_foot(problem, [J[:-2], -2 * J[1:-1], J[2:]], *rows)


def _add_by_foot(problem: BandedProblem, rows: list[Array], errors: Array, weights: Array) -> None:
    """The second axis of each array is that of the feet."""
    count = len(errors)
    rows = [each.reshape(count, -1, each.shape[-1]) for each in rows]
    problem.add(np.arange(count), rows, errors.reshape(count, -1), weights.reshape(count, -1))
