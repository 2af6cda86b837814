"""The motion that is nearest to a clip, among those that the robot can make.

It is one nonlinear least-squares problem over all the knots, solved by Gauss–Newton. So every
pose looks ahead as far as it needs to, and the footholds are among the unknowns.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.banded import BandedProblem
from surefoot.clips._mend.clearance import Clearance
from surefoot.clips._mend.contacts import Flags
from surefoot.clips._mend.feet import Feet
from surefoot.clips._mend.path import UP, Path, Poses, heading_of
from surefoot.clips._mend.reference import Reference
from surefoot.clips._mend.settings import LEAD, MEND
from surefoot.clips._mend.support import Support
from surefoot.clips._mend.torques import Torques
from surefoot.mechanics import joint_room

_POSE, _JOINTS, _SHARE = slice(0, -1), slice(6, -1), slice(-1, None)
_FIRMING = (0.003, 0.03, 0.2)  # the share of their weights that the bounds have at first
_NEARBY = 9  # knots over which a long change is shortened alike
_UNDONE, _TINY = 0.2, 1e-5  # the share of a change, and rad², from which undoing it counts
_RANGE_SAMPLES = 200


def joint_ranges(biped: Biped) -> tuple[Array, Array]:
    """(joints,) the lower and the upper ends."""
    lower, upper = joint_room(biped.robot.model, biped.robot.stance)
    return biped.posture + lower[biped.dofs], biped.posture + upper[biped.dofs]


def leg_joints(biped: Biped) -> Flags:
    """(joints,) whether each is in a leg."""
    robot = biped.robot
    return np.isin(robot.joint_names, [name for foot in robot.feet for name in foot.joints])


class Optimiser:
    """Mends a reference.

    Attributes:
        path: The motion so far, and `poses` its kinematics.
        share: (knots,) of the load, on the left foot.
    """

    def __init__(self, biped: Biped, reference: Reference) -> None:
        self.biped, self.reference, self.path = biped, reference, reference.path
        count, air = len(self.path), reference.air
        self._problem = BandedProblem(count, 7 + len(biped.posture), MEND.memory)
        self.feet, self.clearance = Feet(biped, reference), Clearance(biped, count)
        self._ranges = _used_ranges(biped)
        most = np.where(air, 0.0, np.where(reference.rolls, MEND.rolling_share, 1.0))
        self._shares = 1 - most[:, 1:], most[:, :1]
        self.share = np.clip(0.5, *self._shares)[:, 0]
        self.poses = Poses(biped, self.path, jacobians=True)
        base = [MEND.place, MEND.place, MEND.height, MEND.tilt, MEND.tilt, MEND.heading]
        self._costs = np.r_[base, np.where(leg_joints(biped), 1.0, MEND.upper_joints)]
        self._units = np.r_[np.full(3, biped.leg**-2), np.ones(len(self._costs) - 3)]
        self._damping, self._last = np.ones((count, 1)), np.zeros((count, len(self._units)))
        self._care = np.full((count, 1), LEAD.looseness)
        self._care[reference.clip] = 1.0
        self._care[:2], self._care[-LEAD.settling :] = MEND.pinned, MEND.homing

    def run(self) -> None:
        for iteration in range(MEND.iterations):
            self._improve(_FIRMING[iteration] if iteration < len(_FIRMING) else 1.0, iteration)
        self.share = np.clip(self.share[:, None], *self._shares)[:, 0]

    def support(self) -> Support:
        return Support(self.biped, self.reference, self.path, self.poses, self.share)

    def torques(self) -> Torques:
        return Torques(self.biped, self.path, self.poses, self.share)

    def _improve(self, firmness: float, iteration: int) -> None:
        problem, steps = self._problem, self.path.steps()
        self._follow(steps)
        self._limit_joints(steps, firmness)
        self._share_load()
        self._part_limbs(firmness)
        self.feet.add_rows(problem, self.poses, firmness**2)
        self.support().add_rows(problem, firmness)
        if iteration >= MEND.torques_from:
            self.torques().add_rows(problem, firmness)
        self._damp(iteration)
        change = problem.solve()
        longest = np.maximum(np.abs(change[:, _POSE]).max(axis=1) / MEND.longest_change, 1.0)
        change /= gaussian_filter1d(maximum_filter1d(longest, 2 * _NEARBY), _NEARBY / 2)[:, None]
        self._heed(change[:, _POSE])
        self.path, self.share = self.path.moved(change[:, _POSE]), self.share + change[:, -1]
        self.poses = Poses(self.biped, self.path, jacobians=True)

    def _damp(self, iteration: int) -> None:
        """Keep each change small and smooth, since the rows hold only for such changes.

        The last iterations only close what the curvature of the others left open.
        """
        damping = self._damping * MEND.damping * 3.0 ** max(iteration + 4 - MEND.iterations, 0)
        still = np.zeros((len(self.path), len(self._units)))
        self._problem.add_each(_POSE, (1.0,), still, damping * self._units)
        self._problem.add_each(_SHARE, (1.0,), still[:, :1], damping * MEND.share_damping)
        bending = damping[1:-1] * self._units / (MEND.damping_frequency * LEAD.knot) ** 4
        self._problem.add_each(_POSE, (1.0, -2.0, 1.0), still[1:-1], bending)

    def _heed(self, change: Array) -> None:
        """Damp more where a change has undone much of the last one."""
        undone = gaussian_filter1d(-(change * self._last).sum(axis=1), _NEARBY / 4)
        size = gaussian_filter1d((self._last**2).sum(axis=1), _NEARBY / 4)
        rocking = maximum_filter1d(undone > _UNDONE * size + _TINY, _NEARBY)[:, None]
        self._damping = np.where(rocking, 3 * self._damping, np.maximum(self._damping / 1.5, 1.0))
        self._last = change

    def _follow(self, steps: Array) -> None:
        """Keep near to the clip, and change it smoothly."""
        path, wanted, problem = self.path, self.reference.path, self._problem
        turn = path.rotation * wanted.rotation.inv()
        tilt = np.cross(UP, turn.apply(UP))[:, :2]
        errors = np.c_[
            path.position - wanted.position, tilt, heading_of(turn), path.joints - wanted.joints
        ]
        errors[:, 5] -= np.round(errors[0, 5] / (2 * np.pi)) * 2 * np.pi
        weights = self._care * self._costs * self._units
        ending = slice(-LEAD.settling, None), [0, 1, 5]  # it may end anywhere
        weights[ending] *= LEAD.looseness / MEND.homing
        problem.add_each(_POSE, (1.0,), errors, weights)
        bend, weights = np.diff(steps, axis=0), self._costs * self._units
        correcting = np.where(self._care[1:-1] == 1, 1.0, 0.0) * weights
        correcting[:, :6] = 0
        correcting /= (MEND.correction_frequency * LEAD.knot) ** 4
        problem.add_each(_POSE, (1.0, -2.0, 1.0), np.diff(errors, 2, axis=0), correcting)
        frequency = np.where(
            self._care[1:-1] == 1, MEND.motion_frequency, MEND.correction_frequency
        )
        problem.add_each(_POSE, (1.0, -2.0, 1.0), bend, weights / (frequency * LEAD.knot) ** 4)
        resting = np.zeros((len(steps), 1))
        resting[-LEAD.settling // 3 :] = MEND.pinned
        problem.add_each(_POSE, (-1.0, 1.0), steps, resting * self._units)

    def _limit_joints(self, steps: Array, firmness: float) -> None:
        problem, robot, h = self._problem, self.biped.robot, LEAD.knot * self.biped.time_scale
        rows = problem.bound("range", self.path.joints, *self._ranges, firmness * MEND.bound)
        problem.add_each(_JOINTS, (1.0,), *rows)
        # These two also iron out a recording's glitches, for which no linear model would hold.
        steps, cost = steps[:, 6:], MEND.overspeed
        most = MEND.swing_torque * robot.torque_limits / self.poses.inertias[1:-1] * h * h
        most = np.minimum(most, MEND.acceleration * LEAD.knot**2)
        rows = problem.bound("acceleration", np.diff(steps, axis=0), -most, most, cost / most**2)
        problem.add_each(_JOINTS, (1.0, -2.0, 1.0), *rows)
        most = np.minimum(MEND.speed_used * robot.velocity_limits * h, MEND.speed * LEAD.knot)
        problem.add_each(
            _JOINTS, (-1.0, 1.0), *problem.bound("speed", steps, -most, most, cost / most**2)
        )

    def _share_load(self) -> None:
        problem, share = self._problem, self.share[:, None]
        errors, weights = problem.bound("share", share, *self._shares, MEND.bound)
        weights[self._shares[0] == self._shares[1]] = MEND.bound
        problem.add_each(_SHARE, (1.0,), errors, weights)
        problem.add_each(_SHARE, (1.0,), share - 0.5, MEND.shifting)
        problem.add_each(_SHARE, (-1.0, 1.0), np.diff(share, axis=0), MEND.shifting / LEAD.knot)

    def _part_limbs(self, firmness: float) -> None:
        gaps, leg = self.clearance.measure(self.poses), self.biped.leg
        room = np.full((len(self.path), len(self.clearance.gaps)), leg)
        room[gaps.knots, gaps.pairs] = gaps.room
        errors, weights = self._problem.bound(
            "gap", room / leg, 0.0, np.inf, firmness * MEND.bound / 3
        )
        knots, firsts, counts = np.unique(gaps.knots, return_index=True, return_counts=True)
        for rank in range(counts.max(initial=0)):  # so that no knot comes twice in one go
            rows = firsts[counts > rank] + rank
            at = gaps.knots[rows, None], gaps.pairs[rows, None]
            jacobians = [gaps.jacobians[rows, None] / leg]
            self._problem.add(knots[counts > rank], jacobians, errors[at], weights[at])


def _used_ranges(biped: Biped) -> tuple[Array, Array]:
    """The joints' ranges, less a margin, and with no knee straight. The stance is within them."""
    lower, upper = joint_ranges(biped)
    margin = np.minimum(MEND.joint_margin, (upper - lower) / 4)
    lower, upper, robot = lower + margin, upper - margin, biped.robot
    for side, knees in enumerate(() if biped.limbs.sliding else biped.limbs.knees):
        knee = robot.joint_names.index(knees[0])
        rows = np.tile(np.r_[robot.stance[:7], biped.posture], (_RANGE_SAMPLES, 1))
        rows[:, 7 + knee] += np.linspace(-np.pi / 2, np.pi / 2, _RANGE_SAMPLES)
        ends = (biped.limbs.hips[side], biped.limbs.ankles[side])
        hip, ankle = (robot.model.joint(name).bodyid[0] for name in ends)
        bodies = Poses(biped, Path.of_rows(rows)).bodies
        straight = rows[
            np.linalg.norm(bodies[:, hip] - bodies[:, ankle], axis=1).argmax(), 7 + knee
        ]
        if straight < biped.posture[knee]:
            lower[knee] = max(lower[knee], straight + MEND.knee_bend)
        else:
            upper[knee] = min(upper[knee], straight - MEND.knee_bend)
    return np.minimum(lower, biped.posture), np.maximum(upper, biped.posture)
