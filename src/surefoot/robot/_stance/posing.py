"""Moving chosen joints of a model until a pose has wanted properties."""

import copy
from collections.abc import Callable, Iterable

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array

Indices = NDArray[np.intp]
FIRM = 300.0
"""The weight of what must hold, against 1 for what should."""
_MARGIN_SHARE, _MOST_MARGIN = 0.08, 0.1
_RELUCTANCE = 0.01
"""The weight of staying near the starting pose, which settles what nothing else does."""
_LEAST_LEVER = 2e-4
"""Of the model's size."""
_RUNS = 5
"""Of the solver: one that runs out of steps goes on from there, with a fresh trust region."""
_Joint = mujoco.mjtJoint


def _places(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    mujoco.mj_kinematics(model, data)
    return np.vstack([data.xipos[1:], data.xanchor])


class Poser:
    """A pose of a model, whose loops and coupled joints are kept closed."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model = copy.copy(model)
        off = mujoco.mjtDisableBit
        self.model.opt.disableflags = (
            off.mjDSBL_CONTACT | off.mjDSBL_LIMIT | off.mjDSBL_FRICTIONLOSS
        )
        self.model.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
        self.data = mujoco.MjData(self.model)
        self.size = float(np.linalg.norm(np.ptp(_places(self.model, self.data), axis=0)))
        self.held: set[int] = set()
        self.update()

    def update(self) -> None:
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        if self.model.neq:
            mujoco.mj_tendon(self.model, self.data)
            mujoco.mj_makeConstraint(self.model, self.data)

    def equality_errors(self) -> Array:
        return self.data.efc_pos[: self.data.ne].copy()

    def equality_jacobian(self) -> Array:
        rows, columns = self.data.ne, self.model.nv
        return self.data.efc_J[: rows * columns].reshape(rows, columns).copy()

    def loop_rows(self) -> Array:
        """(rank, nv) rows that span the equalities' Jacobian, less those that others repeat.

        Those of a redundant loop are dependent only while it is closed exactly, and makers' numbers
        are rounded. So a row counts if it has a lever of its own.
        """
        _, sizes, rows = np.linalg.svd(self.equality_jacobian(), full_matrices=False)
        return (sizes[:, None] * rows)[sizes > _LEAST_LEVER * self.size]

    def close_loops(self) -> None:
        """Move the joints in loops and couplings as little as closes them all."""
        self.update()
        if np.abs(self.equality_errors()).max(initial=0) > 1e-9:
            involved = np.abs(self.equality_jacobian()).max(axis=0) > 1e-9
            for margin in (1, 0.3, 0):
                joints = set(self.model.dof_jntid[involved]) - {0}
                self.solve(joints, lambda: np.zeros(0), margin=margin)
                if np.abs(self.equality_errors()).max() < 1e-6:
                    break

    def dofs(self, joints: Iterable[int]) -> Indices:
        return np.flatnonzero(np.isin(self.model.dof_jntid, list(joints)))

    def is_scalar(self, joint: int) -> bool:
        return int(self.model.jnt_type[joint]) in (_Joint.mjJNT_HINGE, _Joint.mjJNT_SLIDE)

    def bounds(self, joint: int, margin: float = 1.0) -> tuple[float, float]:
        """A joint's range, less `margin` times the usual clearance at each end."""
        if not (self.is_scalar(joint) and self.model.jnt_limited[joint]):
            return -np.inf, np.inf
        lower, upper = self.model.jnt_range[joint]
        clearance = margin * min(_MARGIN_SHARE * (upper - lower), _MOST_MARGIN)
        return lower + clearance, upper - clearance

    def place(self, joint: int, position: float) -> None:
        """Move a hinge or slide as near to `position` as is comfortable, unless it is held."""
        if self.is_scalar(joint) and joint not in self.held:
            self.data.qpos[self.model.jnt_qposadr[joint]] = np.clip(position, *self.bounds(joint))

    def solve(
        self, joints: Iterable[int], errors: Callable[[], Array], *, margin: float = 1.0
    ) -> float:
        """Minimise the squares of `errors`, which reads `data`. Returns their sum.

        The search is local, and the errors may have no zero: the caller judges the pose.
        """
        from scipy.optimize import least_squares

        dofs = self.dofs(joint for joint in joints if joint not in self.held)
        start, motion = self.data.qpos.copy(), np.zeros(self.model.nv)

        def residuals(step: Array) -> Array:
            motion[dofs], self.data.qpos[:] = step, start
            mujoco.mj_integratePos(self.model, self.data.qpos, motion, 1)
            self.update()
            return np.concatenate([errors(), FIRM * self.equality_errors(), _RELUCTANCE * step])

        step = np.zeros(len(dofs))
        if len(dofs):
            owners = self.model.dof_jntid[dofs]
            room = np.array([self.bounds(joint, margin) for joint in owners])
            room -= start[self.model.jnt_qposadr[owners], None]
            step = np.clip(step, *room.T)
            for _ in range(_RUNS):
                found = least_squares(
                    residuals,
                    step,
                    bounds=room.T,
                    method="dogbox",
                    max_nfev=60,
                    ftol=1e-7,
                    x_scale=0.3,
                )
                step = found.x
                if found.success:
                    break
        return float(np.square(residuals(step)).sum())
