"""Steering a closed chain's motion and its internal forces apart. These forms are our own."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.constraints import _problem
from surefoot.mechanics.distribution import virtual_linkage
from surefoot.mechanics.inverse_kinematics import prioritised_velocity
from surefoot.mechanics.redundancy import weighted_inverse
from surefoot.mechanics.spatial import null_basis, pseudoinverse, wrench_map

__all__ = ["closed_chain_torque", "tensioned_forces"]


def closed_chain_torque(
    inertia: ArrayLike,
    bias: ArrayLike,
    jacobian: ArrayLike,
    target: ArrayLike,
    tasks: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    internal: ArrayLike | None = None,
    weight: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """τ (nv − 6,) and F (k,) for a floating robot whose hands and feet are in contact.

    The `tasks` fix ν̇, and with it the net wrench. F is the nearest to `internal` that gives that
    wrench, so a change of `internal` moves nothing. It knows no cones and no limits.

    Args:
        inertia: M, (nv, nv).
        bias: h, (nv,).
        jacobian: J_c, (k, nv). The contacts must be able to resist every wrench.
        target: γ = −J̇_c ν, (k,).
        tasks: Pairs of a Jacobian and its a − J̇ν, such as the root's, the most important first.
        internal: (k,) the contact forces wanted. Only their internal part counts.
        weight: W, (k, k), of (F − internal)ᵀW (F − internal). A heavy entry is followed closely.
    """
    M, h, J, gamma = _problem(_checks.floating_inertia(inertia), bias, jacobian, target)
    G = J[:, :6].T
    if null_basis(G.T).size:
        raise InputError("these contacts cannot resist every wrench on the base")
    force = M @ prioritised_velocity([(J, gamma), *tasks]) + h
    F = _checks.checked_vector("internal", internal, len(J))
    F = F + (pseudoinverse(G) if weight is None else weighted_inverse(G, weight)) @ (
        force[:6] - G @ F
    )
    return (force - F @ J)[6:], F


def tensioned_forces(
    points: ArrayLike, about: ArrayLike, net: ArrayLike, tensions: ArrayLike
) -> Array:
    """f = G⁺F_o + E t, (k, 3): the forces of three or more hands on the object that they hold.

    They give it the wrench `net` about the point `about`, and the virtual linkage's `tensions`,
    one for each pair. From five hands on, or four in a plane, not all tensions are independent.
    """
    E = virtual_linkage(points)
    G = wrench_map(points, about).reshape(6, -1, 6)[:, :, :3].reshape(6, -1)
    if null_basis(G.T).size:
        raise InputError("points must hold at least three hands that are not in a line")
    t = finite_array("tensions", tensions, (E.shape[1],))
    return (pseudoinverse(G) @ finite_array("net", net, (6,)) + E @ t).reshape(-1, 3)
