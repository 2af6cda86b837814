"""Operational space (Khatib 1987): the dynamics as an end link feels them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.constraints import maggi
from surefoot.mechanics.redundancy import weighted_inverse
from surefoot.mechanics.spatial import _in_order, null_basis, pseudoinverse

__all__ = [
    "consistent_projector",
    "decoupled_coordinates",
    "operational_space_torque",
    "task_inertia",
]


def _motion_root(M: Array, constraints: Array) -> Array:
    """R with R Rᵀ = M_c⁻¹."""
    Z = null_basis(constraints)
    return Z @ np.linalg.inv(np.linalg.cholesky(Z.T @ M @ Z)).T


def _constraint_rows(constraints: ArrayLike | None, size: int) -> Array:
    if constraints is None:
        return np.zeros((0, size))
    return _checks.checked_matrix("constraints", constraints, size)


def task_inertia(
    jacobian: ArrayLike, inertia: ArrayLike, *, constraints: ArrayLike | None = None
) -> Array:
    """Λ = (J M⁻¹Jᵀ)⁺, with M_c⁻¹ for M⁻¹ under `constraints` J_c.

    A direction in which the end link cannot move gets zero, not infinity.
    """
    M = _checks.positive_definite("inertia", inertia)
    J = _checks.checked_matrix("jacobian", jacobian, len(M))
    R = _motion_root(M, _constraint_rows(constraints, len(M)))
    root = pseudoinverse(J @ R, scale=float(np.linalg.norm(J) * np.linalg.norm(R)))
    return root.T @ root


def consistent_projector(jacobian: ArrayLike, inertia: ArrayLike) -> Array:
    """N = I − M⁻¹JᵀΛ J. No torque Nᵀτ accelerates the task."""
    J = _checks.checked_matrix("jacobian", jacobian)
    M = _checks.positive_definite("inertia", inertia, J.shape[1])
    return np.eye(len(M)) - weighted_inverse(J, M) @ J


def decoupled_coordinates(jacobian: ArrayLike, inertia: ArrayLike) -> tuple[Array, Array]:
    """[J; (ZᵀM Z)⁻¹ZᵀM] and Z: in these velocities the inertia is diag(Λ, ZᵀM Z)."""
    M = _checks.positive_definite("inertia", inertia)
    J = _checks.checked_matrix("jacobian", jacobian, len(M))
    Z = null_basis(J)
    if len(J) + Z.shape[1] != len(M):
        raise InputError("jacobian must have independent rows: this posture is singular")
    return np.vstack([J, np.linalg.solve(Z.T @ M @ Z, Z.T @ M)]), Z


def operational_space_torque(
    inertia: ArrayLike,
    bias: ArrayLike,
    tasks: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    posture_torque: ArrayLike | None = None,
    selection: ArrayLike | None = None,
    constraints: ArrayLike | None = None,
    constraint_target: ArrayLike | None = None,
) -> Array:
    """τ = JᵀΛ(a − J̇ν) + h + Nᵀτ₀ for one task; each further task works through J_k N.

    Args:
        inertia: M, (nv, nv).
        bias: h, (nv,).
        tasks: Pairs of a Jacobian and its a − J̇ν, the most important first.
        posture_torque: τ₀, which acts only where it disturbs no task.
        selection: S, where some velocities are not driven.
        constraints: J_c, for a robot in contact.
        constraint_target: γ = −J̇_c ν.
    """
    M = _checks.positive_definite("inertia", inertia)
    h = _checks.checked_vector("bias", bias, len(M))
    S = (
        np.eye(len(M))
        if selection is None
        else _checks.checked_matrix("selection", selection, len(M))
    )
    Jc = _constraint_rows(constraints, len(M))
    gamma = _checks.checked_vector("constraint_target", constraint_target, len(Jc))
    R = _motion_root(M, Jc)
    # A torque acts through y = RᵀSᵀτ, and adds R y to ν̇. The shortest y is the motion of least
    # acceleration energy, which is what makes the projections dynamically consistent.
    drive = R.T @ S.T
    reachable = null_basis(null_basis(drive.T).T)
    holding = pseudoinverse(drive) @ R.T @ h
    start = holding + _checks.checked_vector("posture_torque", posture_torque, len(S))
    coasting, _ = maggi(M, S.T @ start - h, Jc, gamma)
    levels = []
    for jacobian, acceleration in tasks:
        J = _checks.checked_matrix("a task's jacobian", jacobian, len(M))
        wanted = _checks.checked_vector("a task's acceleration", acceleration, len(J))
        levels.append((J, wanted - J @ coasting))
    y = _in_order(levels, R @ reachable)
    return start + pseudoinverse(drive) @ reachable @ y
