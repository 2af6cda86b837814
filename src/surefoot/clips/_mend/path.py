"""A whole motion as knots, and where it puts the feet and the mass.

A knot's coordinates are the base's position, its rotation about the world's axes, and the joints.
"""

from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.banded import Knots
from surefoot.control import mechanism_of

UP = np.array([0.0, 0.0, 1.0])


def heading_of(turns: Rotation) -> Array:
    """(knots,) the part of each rotation that is about the vertical, with no jumps."""
    w, _, _, z = np.atleast_2d(turns.as_quat(scalar_first=True)).T
    return np.unwrap(2 * np.arctan2(z, w))


def about_vertical(angles: Array | float) -> Rotation:
    return Rotation.from_rotvec(np.multiply.outer(angles, UP))


def crossed(vectors: Array, jacobians: Array) -> Array:
    """(..., 3, n) each vector (..., 3) crossed with every column of its Jacobian."""
    return np.cross(np.eye(3), vectors[..., None, :]) @ jacobians


def carried_by(model: mujoco.MjModel) -> Array:
    """(bodies, nv) 1 where a degree of freedom moves a body."""
    moves = np.zeros((model.nbody, model.nv))
    moves[model.dof_bodyid, np.arange(model.nv)] = 1
    for body in range(1, model.nbody):
        moves[body] += moves[model.body_parentid[body]]
    return moves


@dataclass(frozen=True, eq=False)
class Path:
    """The poses of a robot at knots."""

    position: Array  # (knots, 3)
    rotation: Rotation
    joints: Array  # (knots, joints)

    @classmethod
    def of_rows(cls, rows: Array) -> Self:
        """From (knots, 7 + joints), with the quaternions as w, x, y, z."""
        return cls(rows[:, :3], Rotation.from_quat(rows[:, 3:7], scalar_first=True), rows[:, 7:])

    def __len__(self) -> int:
        return len(self.position)

    def rows(self) -> Array:
        """As `of_rows` takes them, and with no quaternion opposite to the one before."""
        return np.hstack([self.position, continuous(self.rotation), self.joints])

    def moved(self, change: Array) -> "Path":
        turn = Rotation.from_rotvec(change[:, 3:6])
        return Path(
            self.position + change[:, :3], turn * self.rotation, self.joints + change[:, 6:]
        )

    def steps(self) -> Array:
        """(knots − 1, coordinates) from each knot to the next."""
        turns = (self.rotation[1:] * self.rotation[:-1].inv()).as_rotvec()
        return np.hstack([np.diff(self.position, axis=0), turns, np.diff(self.joints, axis=0)])

    def qpos(self, biped: Biped) -> Array:
        """(knots, nq). Joints that follow the motors do so as in the stance."""
        robot, model = biped.robot, biped.robot.model
        qpos = np.tile(robot.stance, (len(self), 1))
        changes = (self.joints - biped.posture) @ mechanism_of(robot).ratios.T
        for row, change in zip(qpos, changes, strict=True):
            mujoco.mj_integratePos(model, row, change, 1.0)
        qpos[:, :7] = self.rows()[:, :7]
        return qpos


def continuous(turns: Rotation) -> Array:
    """(knots, 4) quaternions, each on the same side as the one before."""
    quaternions = turns.as_quat(scalar_first=True)
    flips = np.einsum("ij,ij->i", quaternions[1:], quaternions[:-1]) < 0
    quaternions[1:][np.cumsum(flips) % 2 == 1] *= -1
    return quaternions


class Poses:
    """The kinematics of a path. Each Jacobian is by a knot's coordinates.

    Attributes:
        qpos: (knots, nq).
        soles: (knots, 2, 3) their centres.
        axes: (knots, 2, 3, 3) their rotations.
        yaws: (knots, 2) their headings, with no jumps.
        com: (knots, 3).
        bodies: (knots, bodies, 3) their origins, and `body_axes` their rotations.
        sole_jacobians: (knots, 2, 6, n) of the velocity, then of the angular velocity.
        com_jacobians: (knots, 3, n).
        momentum_matrices: (knots, 3, n) of the angular momentum about the CoM.
        inertias: (knots, joints) that each joint moves.
        motions: (knots, nv, 6) the angular, then the linear velocity at the CoM, that each of
            the model's degrees of freedom gives to what it carries.
    """

    def __init__(self, biped: Biped, path: Path, *, jacobians: bool = False) -> None:
        model, count = biped.robot.model, len(path)
        data, root = mujoco.MjData(model), int(model.jnt_bodyid[0])
        sites = [model.site(foot.site).id for foot in biped.robot.feet]
        self._ratios, self._turns = mechanism_of(biped.robot).ratios, path.rotation.as_matrix()
        self.soles, self.com = np.empty((count, 2, 3)), np.empty((count, 3))
        self.bodies = np.empty((count, model.nbody, 3))
        axes, body_axes = np.empty((count, 2, 9)), np.empty((count, model.nbody, 9))
        rows, self.motions = np.empty((count, 6, 3, model.nv)), np.empty((count, model.nv, 6))
        composites = np.empty((count, model.nbody, 10))
        self._model, self.qpos = model, path.qpos(biped)
        for k, qpos in enumerate(self.qpos):
            data.qpos[:] = qpos
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            self.soles[k], axes[k] = data.site_xpos[sites], data.site_xmat[sites]
            self.com[k], self.bodies[k], body_axes[k] = data.subtree_com[root], data.xpos, data.xmat
            if jacobians:
                mujoco.mj_jacSite(model, data, rows[k, 0], rows[k, 1], sites[0])
                mujoco.mj_jacSite(model, data, rows[k, 2], rows[k, 3], sites[1])
                mujoco.mj_crb(model, data)
                self.motions[k], composites[k] = data.cdof, data.crb
        self.axes, self.body_axes = axes.reshape(-1, 2, 3, 3), body_axes.reshape(count, -1, 3, 3)
        # The sole's y axis stays level as the foot pitches, however far.
        self.yaws = np.unwrap(np.arctan2(-self.axes[..., 0, 1], self.axes[..., 1, 1]), axis=0)
        if jacobians:
            angular, linear = _momenta(composites[:, model.dof_bodyid], self.motions)
            rows[:, 4], rows[:, 5] = linear.mT / biped.mass, angular.mT
            both = self.by_coordinates(rows.reshape(count, 18, -1), slice(None))
            self.sole_jacobians = both[:, :12].reshape(count, 2, 6, -1)
            self.com_jacobians, self.momentum_matrices = both[:, 12:15], both[:, 15:]
            self._momenta = np.concatenate([angular, linear], axis=2)
            own = (self._momenta * self.motions).sum(axis=2) + model.dof_armature
            self.inertias = own[:, biped.dofs]

    def mass_matrices(self, knots: Knots) -> Array:
        """(m, n, n) at some knots."""
        model = self._model
        above = np.triu(carried_by(model)[model.dof_bodyid].T)
        M = above * (self.motions[knots] @ self._momenta[knots].mT)
        M += np.triu(M, 1).mT + np.diag(model.dof_armature)
        return self.by_coordinates(self.by_coordinates(M, knots).mT, knots)

    def by_coordinates(self, jacobians: Array, knots: Knots | slice) -> Array:
        """(m, rows, n) from MuJoCo's Jacobians (m, rows, nv) at some knots."""
        turning = jacobians[..., 3:6] @ self._turns[knots].mT
        return np.concatenate([jacobians[..., :3], turning, jacobians @ self._ratios], axis=2)

    def pitches(self) -> Array:
        """(knots, 2) of the soles, positive with the toes down."""
        return np.arctan2(-self.axes[..., 2, 0], self.axes[..., 2, 2])

    def corners(self, biped: Biped) -> Array:
        """(knots, 2, 4, 3) from each sole's centre to the corners of its outline's box."""
        boxes = []
        for foot in biped.robot.feet:
            (back, right), (front, left) = foot.polygon.min(axis=0), foot.polygon.max(axis=0)
            boxes.append([(x, y, 0.0) for x in (back, front) for y in (right, left)])
        return np.array(boxes) @ self.axes.mT

    def lowest(self, biped: Biped) -> Array:
        """(knots, 2) the height of each foot's lowest corner."""
        return self.soles[..., 2] + self.corners(biped)[..., 2].min(axis=2)


def _momenta(composites: Array, motions: Array) -> tuple[Array, Array]:
    """The angular and linear momenta (..., 3) of MuJoCo's spatial inertias (..., 10) in motion."""
    inertia = composites[..., [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
    moment, mass = composites[..., 6:9], composites[..., 9:]
    spin, velocity = motions[..., :3], motions[..., 3:]
    angular = (inertia @ spin[..., None])[..., 0] + np.cross(moment, velocity)
    return angular, mass * velocity - np.cross(moment, spin)
