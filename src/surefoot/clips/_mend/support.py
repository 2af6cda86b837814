"""The wrench that a motion needs of the ground, and the rows that keep it within the feet's means.

The left foot bears a share α of the load. The wrench is taken about the point α l + (1 − α) r
between the soles, so that its moment is what the ankles must give. α is the last of a knot's
unknowns, so the optimiser also decides how the weight changes feet.
"""

import itertools

import numpy as np

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.banded import BandedProblem
from surefoot.clips._mend.feet import edge_points
from surefoot.clips._mend.path import UP, Path, Poses, about_vertical, crossed
from surefoot.clips._mend.reference import Reference
from surefoot.clips._mend.settings import LEAD, MEND


class Support:
    """At every knot but the first and the last. Forces are in weights, and moments in weight legs.

    Attributes:
        momentum: (knots − 1, 3) the angular momentum about the CoM between knots, in N m s.
        centre: (knots − 2, 3) the point between the soles, in m.
        force: (knots − 2, 3).
        moment: (knots − 2, 3) about that point, in the axes of the feet's heading.
        most: (knots − 2, 2) the tipping moment that the feet are counted on for.
    """

    def __init__(
        self, biped: Biped, reference: Reference, path: Path, poses: Poses, share: Array
    ) -> None:
        self._biped, self._poses = biped, poses
        h = LEAD.knot * biped.time_scale
        self._scale = 1 / (h * h * biped.gravity)
        self._between = (poses.momentum_matrices[1:] + poses.momentum_matrices[:-1]) / 2
        self.momentum = (self._between @ path.steps()[..., None])[..., 0] / h
        self._shares = shares = np.c_[share, 1 - share][1:-1].clip(0, 1)
        points, jacobians = edge_points(biped, poses, reference.rolls)
        self._points, self._point_jacobians = points[1:-1] * (1, 1, 0), jacobians[1:-1]
        self._point_jacobians[:, :, 2] = 0
        self.centre = np.einsum("kf,kfi->ki", shares, self._points)
        self.force = self._scale * np.diff(poses.com, 2, axis=0) + UP
        self._lever = poses.com[1:-1] - self.centre
        moment = np.cross(self._lever, self.force)
        moment += np.diff(self.momentum, axis=0) / (h * biped.weight)
        heading = np.angle((shares * np.exp(1j * poses.yaws[1:-1])).sum(axis=1))
        self._into = about_vertical(-heading).as_matrix() / biped.leg
        self.moment = (self._into @ moment[..., None])[..., 0]
        flat = (shares * (reference.rolls[1:-1] == 0)).sum(axis=1)
        spread = np.linalg.norm(self._points[:, 0] - self._points[:, 1], axis=1) / biped.leg
        most = (
            np.full(len(flat), MEND.sole_used[1] * biped.sole.imag / biped.leg),
            flat * MEND.sole_used[0] * biped.sole.real / biped.leg,
        )
        load = self.force[:, 2:].clip(MEND.lightest, MEND.heaviest)
        self.most = np.column_stack(most) * load
        self._length = flat * biped.sole.real / biped.leg
        self._couple = MEND.friction / 2 * shares.min(axis=1) * spread * load[:, 0]

    def beyond_soles(self) -> Array:
        """(knots − 2,) how far the ZMP is outside the feet, in legs; negative within."""
        sole = np.array([self._biped.sole.imag, self._biped.sole.real]) / self._biped.leg
        load = np.maximum(self.force[:, 2:], MEND.lightest / 2)
        return (np.abs(self.moment[:, :2]) / load - sole).max(axis=1)

    def add_rows(self, problem: BandedProblem, firmness: float) -> None:
        first, moments = np.arange(len(self.force)), self._moment_jacobians()
        most = np.c_[self.most, np.full(len(first), np.inf)]
        errors, weights = problem.bound("moment", self.moment, -most, most, firmness * MEND.tipping)
        soft = np.array([MEND.centring[1], MEND.centring[0], MEND.centring[0]])
        errors = (weights * errors + soft * self.moment) / (weights + soft)
        problem.add(first, moments, errors, weights + soft)

        sideways = np.linalg.norm(self.force[:, :2], axis=1, keepdims=True)
        outwards = np.c_[self.force[:, :2] / np.maximum(sideways, 1e-9), -MEND.friction + 0 * first]
        faces = np.stack([outwards, np.broadcast_to(UP, outwards.shape)], axis=1)
        errors, weights = problem.bound(
            "force",
            (faces @ self.force[..., None])[..., 0],
            (-np.inf, MEND.lightest),
            (0.0, MEND.heaviest),
            firmness * MEND.slipping,
        )
        forces = self._force_jacobians()
        rows = [np.concatenate([faces @ each, each], axis=1) for each in forces]
        weights = np.c_[weights, np.full((len(first), 3), MEND.bouncing)]
        problem.add(first, rows, np.c_[errors, self.force - UP], weights)
        self._limit_twist(problem, forces, moments, firmness * MEND.twisting)

    def _limit_twist(
        self, problem: BandedProblem, forces: list[Array], moments: list[Array], weight: float
    ) -> None:
        """A sole resists less twist as it is pushed sideways or tipped (Caron et al. 2015)."""
        mu, X = MEND.twist_friction, self._length[:, None]
        Y = self._biped.sole.imag / self._biped.leg
        s, a, b = np.array(list(itertools.product((1.0, -1.0), repeat=3))).T
        columns = a * Y, b * X, -mu * (X + Y), mu * a * s, mu * b * s, s
        faces = np.stack(np.broadcast_arrays(*columns), axis=2)
        by_force, by_moment = faces[..., :3] @ self._into * self._biped.leg, faces[..., 3:]
        values = (by_force @ self.force[..., None] + by_moment @ self.moment[..., None])[..., 0]
        errors, weights = problem.bound("twist", values, -np.inf, self._couple[:, None], weight)
        rows = [by_moment @ each for each in moments]
        for row, force in zip(rows, forces, strict=True):
            row[..., : force.shape[2]] += by_force @ force
        problem.add(np.arange(len(values)), rows, errors, weights)

    def _force_jacobians(self) -> list[Array]:
        J = self._scale * self._poses.com_jacobians
        return [J[:-2], -2 * J[1:-1], J[2:]]

    def _moment_jacobians(self) -> list[Array]:
        """The change of the momentum's matrix with the pose is left out."""
        A = self._scale / self._biped.mass * self._between
        spins = A[:-1], -A[:-1] - A[1:], A[1:]
        before, at, after = (
            crossed(self._lever, force) + spin
            for force, spin in zip(self._force_jacobians(), spins, strict=True)
        )
        centre = np.einsum("kf,kfin->kin", self._shares, self._point_jacobians)
        at -= crossed(self.force, self._poses.com_jacobians[1:-1] - centre)
        by_share = np.cross(self.force, self._points[:, 0] - self._points[:, 1])
        return [self._into @ each for each in (before, np.dstack([at, by_share]), after)]
