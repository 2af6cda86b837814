"""Choosing among the joint velocities that give the same task velocity."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.spatial import null_basis, null_projector, pseudoinverse

__all__ = [
    "ExtendedSolution",
    "extended_jacobian",
    "gradient_projection",
    "joint_range_cost",
    "self_motion",
    "weighted_inverse",
]

_STEP = 1e-5  # rad: balances truncation against rounding in a central difference


def weighted_inverse(jacobian: ArrayLike, weight: ArrayLike) -> Array:
    """J# = W⁻¹Jᵀ(J W⁻¹Jᵀ)⁻¹, which gives the q̇ of least q̇ᵀW q̇; least squares if J lacks rank."""
    J = _checks.checked_matrix("jacobian", jacobian)
    W = _checks.positive_definite("weight", weight, J.shape[1])
    root = np.linalg.inv(np.linalg.cholesky(W)).T
    return root @ pseudoinverse(J @ root)


def self_motion(
    jacobian: ArrayLike, velocity: ArrayLike, *, weight: ArrayLike | None = None
) -> Array:
    """(I − J#J) a: the part of the joint `velocity` a that leaves the task still."""
    J = _checks.checked_matrix("jacobian", jacobian)
    a = _checks.checked_vector("velocity", velocity, J.shape[1])
    return a - (pseudoinverse(J) if weight is None else weighted_inverse(J, weight)) @ (J @ a)


def joint_range_cost(
    position: ArrayLike, lower: ArrayLike, upper: ArrayLike
) -> tuple[float, Array]:
    """U = Σ((q_i − mid_i)/range_i)² and its gradient, to keep joints away from their stops."""
    q = finite_array("position", position, (None,))
    low, high = (
        _checks.checked_vector("lower", lower, len(q)),
        _checks.checked_vector("upper", upper, len(q)),
    )
    if (high <= low).any():
        raise InputError("upper must be above lower for every joint")
    offset = (q - (low + high) / 2) / (high - low)
    return float(offset @ offset), 2 * offset / (high - low)


def gradient_projection(
    jacobian: ArrayLike, velocity: ArrayLike, gradient: ArrayLike, *, gain: float = 1.0
) -> Array:
    """q̇ = J⁺V − k N(J)∇U: does the task, and lowers the cost U with the freedom left."""
    J = _checks.checked_matrix("jacobian", jacobian)
    descent = -number("gain", gain, at_least=0) * _checks.checked_vector(
        "gradient", gradient, J.shape[1]
    )
    return pseudoinverse(J) @ _checks.checked_vector("velocity", velocity, len(J)) + self_motion(
        J, descent
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtendedSolution:
    """What `extended_jacobian` found.

    Attributes:
        velocity: q̇.
        slope: y = Zᵀ∇U, zero where the cost is stationary along the self-motion.
        curvature: Smallest singular value of (∂y/∂q) Z; infinite without redundancy.
        algorithmic_singularity: J has full rank, yet the extended Jacobian does not.
        kinematic_singularity: J itself lacks rank.
    """

    velocity: Array
    slope: Array
    curvature: float
    algorithmic_singularity: bool
    kinematic_singularity: bool


def extended_jacobian(
    jacobian: Callable[[Array], ArrayLike],
    gradient: Callable[[Array], ArrayLike],
    position: ArrayLike,
    velocity: ArrayLike,
    *,
    gain: float = 1.0,
    tolerance: float = 1e-6,
) -> ExtendedSolution:
    """Solve [J; ∂y/∂q] q̇ = (V; −k y), so that a closed task path closes in joint space too.

    `jacobian(q)` and `gradient(q)` give J and ∇U at any q near `position`. Where the curvature
    is below `tolerance` the singularity is reported, and the task alone is served: q̇ = J⁺V.
    """
    q = finite_array("position", position, (None,))
    J = _checks.checked_matrix("jacobian", jacobian(q), len(q))
    V = _checks.checked_vector("velocity", velocity, len(J))
    Z = null_basis(J)

    def slope(at: Array) -> Array:
        # Projecting one basis onto each nearby null space makes it vary smoothly.
        return (
            Z.T
            @ null_projector(jacobian(at))
            @ _checks.checked_vector("gradient", gradient(at), len(q))
        )

    y, rate = slope(q), pseudoinverse(J) @ V
    dy = np.transpose([slope(q + d) - slope(q - d) for d in _STEP * np.eye(len(q))]) / (2 * _STEP)
    curvature = float(np.linalg.svd(dy @ Z, compute_uv=False).min(initial=np.inf))
    kinematic = Z.shape[1] > len(q) - len(J)
    algorithmic = not kinematic and curvature < number("tolerance", tolerance, at_least=0)
    if not (kinematic or algorithmic):
        rate += Z @ np.linalg.solve(dy @ Z, -number("gain", gain, at_least=0) * y - dy @ rate)
    return ExtendedSolution(
        velocity=rate,
        slope=y,
        curvature=curvature,
        algorithmic_singularity=algorithmic,
        kinematic_singularity=kinematic,
    )
