"""Dynamics under the constraints J_c ν̇ = γ: four ways forward, and the inverse.

The four eliminations take the same arguments, and agree:

    inertia: M, (nv, nv).
    force: u = Sᵀτ − h, (nv,).
    jacobian: J_c, (k, nv); its rows may repeat.
    target: γ = −J̇_c ν, (k,).

Each returns ν̇ (nv,) and the reaction F (k,), the least one where rows repeat.
"""

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot.mechanics import _checks
from surefoot.mechanics.spatial import null_basis, null_projector, pseudoinverse

__all__ = [
    "constrained_inverse_dynamics",
    "constrained_inverse_inertia",
    "direct",
    "gauss",
    "impact_velocity",
    "maggi",
    "projection",
]


def _problem(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, target: ArrayLike
) -> tuple[Array, Array, Array, Array]:
    M = _checks.positive_definite("inertia", inertia)
    J = _checks.checked_matrix("jacobian", jacobian, len(M))
    return (
        M,
        _checks.checked_vector("force", force, len(M)),
        J,
        _checks.checked_vector("target", target, len(J)),
    )


def _with_reaction(M: Array, u: Array, J: Array, acceleration: Array) -> tuple[Array, Array]:
    return acceleration, pseudoinverse(J.T) @ (M @ acceleration - u)


def gauss(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, target: ArrayLike
) -> tuple[Array, Array]:
    """Udwadia and Kalaba's ν̇ = a + R (J_c R)⁺(γ − J_c a), with a = M⁻¹u and R Rᵀ = M⁻¹."""
    M, u, J, gamma = _problem(inertia, force, jacobian, target)
    R = np.linalg.inv(np.linalg.cholesky(M)).T
    free = R @ (R.T @ u)
    return _with_reaction(M, u, J, free + R @ pseudoinverse(J @ R) @ (gamma - J @ free))


def direct(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, target: ArrayLike
) -> tuple[Array, Array]:
    """The reaction first: F = (J_c M⁻¹J_cᵀ)⁺(γ − J_c a), then ν̇ = a + M⁻¹J_cᵀF."""
    M, u, J, gamma = _problem(inertia, force, jacobian, target)
    free, response = np.linalg.solve(M, u), np.linalg.solve(M, J.T)
    reaction = pseudoinverse(J @ response) @ (gamma - J @ free)
    return free + response @ reaction, reaction


def maggi(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, target: ArrayLike
) -> tuple[Array, Array]:
    """In a null basis Z of J_c: ν̇ = J_c⁺γ + Z (ZᵀM Z)⁻¹Zᵀ(u − M J_c⁺γ)."""
    M, u, J, gamma = _problem(inertia, force, jacobian, target)
    forced = pseudoinverse(J) @ gamma
    return _with_reaction(M, u, J, forced + constrained_inverse_inertia(M, J) @ (u - M @ forced))


def projection(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, target: ArrayLike
) -> tuple[Array, Array]:
    """With P = N(J_c), solve (P M + I − P) ν̇ = P u + J_c⁺γ. This form is our own."""
    M, u, J, gamma = _problem(inertia, force, jacobian, target)
    P = null_projector(J)
    acceleration = np.linalg.solve(P @ M + np.eye(len(M)) - P, P @ u + pseudoinverse(J) @ gamma)
    return _with_reaction(M, u, J, acceleration.astype(float))


def constrained_inverse_inertia(inertia: ArrayLike, jacobian: ArrayLike) -> Array:
    """M_c⁻¹ = Z (ZᵀM Z)⁻¹Zᵀ, (nv, nv), which stands for M⁻¹ while the constraints hold."""
    M = _checks.positive_definite("inertia", inertia)
    Z = null_basis(_checks.checked_matrix("jacobian", jacobian, len(M)))
    return Z @ np.linalg.solve(Z.T @ M @ Z, Z.T)


def impact_velocity(
    inertia: ArrayLike, jacobian: ArrayLike, struck: ArrayLike, impulse: ArrayLike
) -> Array:
    """Δν = M_c⁻¹Jᵀι, (nv,), when the frame with Jacobian `struck` takes `impulse` (N s)."""
    inverse = constrained_inverse_inertia(inertia, jacobian)
    J = _checks.checked_matrix("struck", struck, len(inverse))
    return inverse @ J.T @ _checks.checked_vector("impulse", impulse, len(J))


def constrained_inverse_dynamics(
    inertia: ArrayLike,
    bias: ArrayLike,
    selection: ArrayLike,
    jacobian: ArrayLike,
    acceleration: ArrayLike,
) -> Array:
    """τ = (P Sᵀ)⁺P (M ν̇ + h): the least torque for an admissible ν̇, with no force measured.

    It knows nothing of friction or of contacts that can only push.
    """
    M = _checks.positive_definite("inertia", inertia)
    S = _checks.checked_matrix("selection", selection, len(M))
    Z = null_basis(_checks.checked_matrix("jacobian", jacobian, len(M)))
    needed = M @ _checks.checked_vector("acceleration", acceleration, len(M))
    return pseudoinverse(Z.T @ S.T) @ Z.T @ (needed + _checks.checked_vector("bias", bias, len(M)))
