"""The joint torques that a motion needs, and the rows that keep them within the motors' limits."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.banded import BandedProblem
from surefoot.clips._mend.path import Path, Poses
from surefoot.clips._mend.settings import LEAD, MEND
from surefoot.control import mechanism_of


class Torques:
    """By inverse dynamics. Both feet bear the same wrench about their centres, each in its share.

    Attributes:
        needed: (knots − 2, joints) at every knot but the first and the last, in N m.
    """

    def __init__(self, biped: Biped, path: Path, poses: Poses, share: Array) -> None:
        self._biped, self._poses, model = biped, poses, biped.robot.model
        self._h = h = LEAD.knot * biped.time_scale
        steps = path.steps() / h
        rates = steps[:, 6:] @ mechanism_of(biped.robot).ratios.T
        rates[:, :6] = np.c_[steps[:, :3], path.rotation[1:].inv().apply(steps[:, 3:6])]
        qvel, qacc = (rates[1:] + rates[:-1]) / 2, np.diff(rates, axis=0) / h
        data, forces = mujoco.MjData(model), np.empty(qvel.shape)
        for k, qpos in enumerate(poses.qpos[1:-1]):
            data.qpos[:], data.qvel[:], data.qacc[:] = qpos, qvel[k], qacc[k]
            for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
                stage(model, data)
            mujoco.mj_rne(model, data, 1, forces[k])
        forces += model.dof_armature * qacc + model.dof_damping * qvel
        forces = poses.by_coordinates(forces[:, None], slice(1, -1)).mT
        shares = np.c_[share, 1 - share][1:-1].clip(0, 1)
        J = np.einsum("kf,kfin->kin", shares, poses.sole_jacobians[1:-1])
        self._by_base = np.linalg.solve(J[..., :6], J[..., 6:]).mT
        self.needed: Array = (forces[:, 6:] - self._by_base @ forces[:, :6])[..., 0]

    def add_rows(self, problem: BandedProblem, firmness: float) -> None:
        """Only the accelerations are taken to change the torques."""
        limits = self._biped.robot.torque_limits
        most, cost = MEND.torque_used * limits, firmness * MEND.overload / limits**2
        errors, weights = problem.bound("torque", self.needed, -most, most, cost)
        errors = errors.clip(-MEND.most_relief * limits, MEND.most_relief * limits)
        first = np.flatnonzero(weights.any(axis=1))
        M = self._poses.mass_matrices(first + 1)
        J = (M[:, 6:] - self._by_base[first] @ M[:, :6]) / self._h**2
        problem.add(first, [J, -2 * J, J], errors[first], weights[first])
