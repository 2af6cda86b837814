"""Closed chains: the motions left to a robot whose feet, hands or linkages are held."""

import copy
from collections.abc import Mapping

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot.mechanics import _checks
from surefoot.mechanics.contacts import _both_axes, contact_joint
from surefoot.mechanics.rigid_body import _root, center_of_mass_jacobian, drift, jacobian, pose
from surefoot.mechanics.spatial import null_basis, pseudoinverse

__all__ = [
    "admissible_velocity",
    "base_velocity",
    "contact_constraints",
    "joint_velocity",
    "linkage_constraints",
    "mixed_quasivelocity",
    "mobility",
]


def contact_constraints(
    model: mujoco.MjModel, data: mujoco.MjData, contacts: Mapping[str, str]
) -> tuple[Array, Array]:
    """J_c and γ = −J̇_c ν, for `contacts` that map a frame's name to a kind of contact joint.

    Each block of rows is B_cᵀJ in the frame's present axes, which are taken as the surface's.
    """
    rows, targets = [np.zeros((0, model.nv))], [np.zeros(0)]
    for frame, kind in contacts.items():
        held = (_both_axes(pose(model, data, frame)[1]) @ contact_joint(kind)[0]).T
        rows.append(held @ jacobian(model, data, frame))
        targets.append(-held @ drift(model, data, frame))
    return np.vstack(rows), np.concatenate(targets)


def linkage_constraints(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[Array, Array]:
    """The Jacobian (k, nv) and the error (k,) of the model's own loops and coupled joints."""
    return _linkages(model, copy.copy(data) if model.neq else data)


def _linkages(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[Array, Array]:
    """The same, for data whose constraints may be overwritten."""
    if not model.neq:
        return np.zeros((0, model.nv)), np.zeros(0)
    mujoco.mj_makeConstraint(model, data)
    rows = np.zeros((data.ne, model.nv))
    for row, unit in zip(rows, np.eye(data.ne, data.nefc), strict=True):
        mujoco.mj_mulJacTVec(model, data, row, unit)
    return rows, data.efc_pos[: data.ne].copy()


def mobility(constraints: ArrayLike) -> int:
    """dim ν − rank J_c: how many independent motions are left."""
    return null_basis(constraints).shape[1]


def admissible_velocity(constraints: ArrayLike, velocity: ArrayLike) -> Array:
    """N(J_c) a: the motion nearest to `velocity` that keeps the constraints."""
    Z = null_basis(constraints)
    return Z @ (Z.T @ _checks.checked_vector("velocity", velocity, len(Z)))


def joint_velocity(
    constraints: ArrayLike, base: ArrayLike, *, twists: ArrayLike | None = None
) -> Array:
    """Inverse kinematics: the least θ̇ with J_c ν = `twists` (zero by default), given ν[:6].

    Limbs that share no joint are solved each on its own: θ̇_k = J_θk⁺(V_k − J_bk V_b).
    """
    J = _checks.checked_matrix("constraints", constraints)
    wanted = _checks.checked_vector("twists", twists, len(J))
    return pseudoinverse(J[:, 6:]) @ (wanted - J[:, :6] @ _checks.checked_vector("base", base, 6))


def base_velocity(
    constraints: ArrayLike, joints: ArrayLike, *, twists: ArrayLike | None = None
) -> Array:
    """Forward kinematics: the ν[:6] that best gives J_c ν = `twists`, given θ̇."""
    J = _checks.checked_matrix("constraints", constraints)
    moved = J[:, 6:] @ _checks.checked_vector("joints", joints, J.shape[1] - 6)
    return pseudoinverse(J[:, :6]) @ (_checks.checked_vector("twists", twists, len(J)) - moved)


def mixed_quasivelocity(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    """(nv, nv) matrix Q with ν = Q (ċ; ω_b; θ̇), ω_b in world axes.

    J Q is a Jacobian in those coordinates, and QᵀM Q an inertia whose first block is decoupled.
    """
    _checks.floating(model)
    Q = np.eye(model.nv)
    Q[3:6, 3:6] = data.xmat[_root(model)].reshape(3, 3).T
    Q[:3, 3:] = -center_of_mass_jacobian(model, data)[:, 3:] @ Q[3:, 3:]
    return Q
