"""Joint ranges, as bounds on a step in velocity coordinates."""

import mujoco
import numpy as np

from surefoot._arguments import Array

_SCALAR = [int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE)]


def joint_room(model: mujoco.MjModel, qpos: Array) -> tuple[Array, Array]:
    """(nv,) how far each hinge or slide can go down and up from `qpos`; infinite for the rest."""
    lower, upper = np.full(model.nv, -np.inf), np.full(model.nv, np.inf)
    limited = model.jnt_limited.astype(bool) & np.isin(model.jnt_type, _SCALAR)
    dofs = model.jnt_dofadr[limited]
    lower[dofs], upper[dofs] = model.jnt_range[limited].T - qpos[model.jnt_qposadr[limited]]
    return lower, upper


def moved(model: mujoco.MjModel, qpos: Array, step: Array) -> Array:
    """`qpos` after the velocity `step` (nv,) has acted for one second."""
    result = qpos.copy()
    mujoco.mj_integratePos(model, result, np.ascontiguousarray(step), 1.0)
    return result
