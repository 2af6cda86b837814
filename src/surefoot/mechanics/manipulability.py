"""How far a Jacobian is from singular, and how to move near one that is."""

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.spatial import _signed, pseudoinverse

__all__ = [
    "damped_velocity",
    "ellipsoid",
    "manipulability",
    "manipulability_gradient",
    "singularity_consistent_velocity",
]


def manipulability(jacobian: ArrayLike) -> float:
    """μ = sqrt(det J Jᵀ) (Yoshikawa 1985): zero at a singularity."""
    J = _checks.checked_matrix("jacobian", jacobian)
    return 0.0 if len(J) > J.shape[1] else float(np.linalg.svd(J, compute_uv=False).prod())


def ellipsoid(jacobian: ArrayLike) -> Array:
    """Semi-axes σ_i u_i, as columns from the longest, of the velocities that |q̇| = 1 gives.

    Each has the sign that makes its largest entry positive.
    """
    J = _checks.checked_matrix("jacobian", jacobian)
    U, s, _ = np.linalg.svd(J)
    return _signed(U) * np.pad(s, (0, len(J) - len(s)))


def manipulability_gradient(jacobian: ArrayLike, derivatives: ArrayLike) -> Array:
    """∂μ/∂q_i = μ tr((∂J/∂q_i) J⁺), for `derivatives` (coordinates, rows, columns) of J."""
    J = _checks.checked_matrix("jacobian", jacobian)
    dJ = finite_array("derivatives", derivatives, (None, *J.shape))
    return manipulability(J) * np.einsum("ijk,kj->i", dJ, pseudoinverse(J))


def damped_velocity(
    jacobian: ArrayLike, velocity: ArrayLike, damping: float, *, threshold: float | None = None
) -> Array:
    """q̇ = Jᵀ(J Jᵀ + λ²I)⁻¹V, which at constant λ = `damping` never exceeds |V|/(2λ).

    With a `threshold` ε, λ² is scaled by max(0, 1 − σ_min²/ε²), so that the answer is exact
    wherever the smallest singular value is above ε.
    """
    J = _checks.checked_matrix("jacobian", jacobian)
    V = _checks.checked_vector("velocity", velocity, len(J))
    U, s, Vt = np.linalg.svd(J, full_matrices=False)
    squared = number("damping", damping, above=0) ** 2
    if threshold is not None:
        squared *= max(0.0, 1 - (s[-1] / number("threshold", threshold, above=0)) ** 2)
    return Vt.T @ (s / (s**2 + squared) * (U.T @ V))


def singularity_consistent_velocity(
    jacobian: ArrayLike, direction: ArrayLike, *, scale: float = 1.0
) -> Array:
    """q̇ = b adj(J) t for a square J: J q̇ = b det(J) t, exact in direction and always finite."""
    J = _checks.checked_matrix("jacobian", jacobian)
    if len(J) != J.shape[1]:
        raise InputError(f"jacobian must be square, not {J.shape}")
    t = _checks.checked_vector("direction", direction, len(J))
    # Cramer's rule, which needs no inverse and so holds at the singularity itself.
    replaced = np.where(np.eye(len(J), dtype=bool)[:, None, :], t[:, None], J)
    return number("scale", scale) * np.linalg.det(replaced)
