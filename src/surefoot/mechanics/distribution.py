"""Sharing a net wrench among contacts without iteration, and the internal wrenches left over.

Contacts are at `points` (k, 3). The net wrench (6,) is about the point `about`, usually the CoM.
Every distributor returns (k, 6) wrenches that sum to it exactly. None of them knows the cones:
test the answer with `Patch.violation`, or use `exact_cones`.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot import hierarchy
from surefoot._arguments import Array, finite_array
from surefoot._geometry import polygons
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics._checks import checked_shares
from surefoot.mechanics._programs import ranked_optimum
from surefoot.mechanics.cones import support_margin
from surefoot.mechanics.redundancy import weighted_inverse
from surefoot.mechanics.spatial import _in_order, null_basis, pseudoinverse, wrench_map

__all__ = [
    "distance_shares",
    "distribute",
    "generalized_inverse_wrenches",
    "internal_variables",
    "internal_wrenches",
    "least_torque_wrenches",
    "lever_shares",
    "shared_wrenches",
    "virtual_linkage",
]


def _problem(points: ArrayLike, about: ArrayLike, net: ArrayLike) -> tuple[Array, Array]:
    G = wrench_map(points, about)
    if not G.size:
        raise InputError("points must hold at least one contact")
    return G, finite_array("net", net, (6,))


def distribute(
    points: ArrayLike,
    about: ArrayLike,
    net: ArrayLike,
    *,
    weight: ArrayLike | None = None,
    internal: ArrayLike | None = None,
) -> Array:
    """F = G#F_net + N(G) a: the least FᵀW F, plus the internal part of `internal` (k, 6).

    With no `weight` (6k, 6k) this is the pseudoinverse distributor.
    """
    G, F = _problem(points, about, net)
    wrenches = (pseudoinverse(G) if weight is None else weighted_inverse(G, weight)) @ F
    if internal is not None:
        Z = null_basis(G)
        wrenches += Z @ Z.T @ finite_array("internal", internal, (G.shape[1] // 6, 6)).ravel()
    return wrenches.reshape(-1, 6)


def internal_wrenches(points: ArrayLike) -> Array:
    """(6k, 6(k − 1)) orthonormal basis of the contact wrenches that cancel each other."""
    return null_basis(wrench_map(points, np.zeros(3)))


def distance_shares(soles: Sequence[ArrayLike], point: ArrayLike) -> Array:
    """Shares inverse to the distance from `point` (2,) to each of `soles`, polygons (n, 2).

    A point inside one sole unloads the others. Our form, after Kajita et al. (2010).
    """
    if not len(soles):
        raise InputError("soles must hold at least one polygon")
    distances = np.array([max(0.0, -support_margin(sole, point)) for sole in soles])
    nearness = 1 / distances if distances.min() > 1e-12 else 1.0 * (distances <= 1e-12)
    return nearness / nearness.sum()


def lever_shares(points: ArrayLike, point: ArrayLike) -> Array:
    """Shares by the lever rule, seen from above, for a load at `point` (2,).

    They are barycentric for three contacts, and the most even such shares for more. A point
    outside the contacts' hull counts as the nearest point on it. This clipping is our own.
    """
    places = _checks.checked_matrix("points", points)[:, :2]
    if places.shape[1] < 2 or not len(places):
        raise InputError(f"points must have shape (k, 2) or (k, 3), not {np.shape(points)}")
    load = polygons.clip(polygons.convex_hull(places), finite_array("point", point, (2,)))
    balance = np.vstack([(places - load).T, np.ones(len(places))])
    if len(places) > 3:
        levels = [hierarchy.Level(np.eye(len(places)), 0, None)]
        levels.append(hierarchy.Level(balance, (0, 0, 1), (0, 0, 1)))
        shares = ranked_optimum("the sharing of the load", levels)
    else:
        shares = pseudoinverse(balance)[:, 2]
    return shares.clip(0) / shares.clip(0).sum()


def shared_wrenches(
    points: ArrayLike, about: ArrayLike, net: ArrayLike, shares: ArrayLike
) -> Array:
    """f_k = α_k f, with the moment that remains shared by α_k too.

    With `distance_shares` at the ZMP it is the ZMP distributor; with `lever_shares`, the
    proportional one.
    """
    G, F = _problem(points, about, net)
    alpha = checked_shares(shares, G.shape[1] // 6)
    wrenches = np.outer(alpha, [*F[:3], 0.0, 0.0, 0.0])
    return wrenches + np.outer(alpha, F - G @ wrenches.ravel())


def generalized_inverse_wrenches(
    points: ArrayLike, about: ArrayLike, net: ArrayLike, shares: ArrayLike
) -> Array:
    """F = D Gᵀ(G D Gᵀ)⁻¹F_net with D = diag(α_k I₆), which stays regular at α_k = 0.

    With `lever_shares` at the DCM it is the DCM generalized inverse (Hosokawa et al. 2018),
    to which `load_policies` adds friction and CoP policies; at the commanded VRP, it is the VRP
    generalized inverse.
    """
    G, F = _problem(points, about, net)
    weighted = G * np.repeat(checked_shares(shares, G.shape[1] // 6), 6)
    return (np.linalg.solve(weighted @ G.T, F) @ weighted).reshape(-1, 6)


def least_torque_wrenches(
    points: ArrayLike,
    about: ArrayLike,
    net: ArrayLike,
    joint_jacobian: ArrayLike,
    unloaded_torque: ArrayLike,
) -> Array:
    """The wrenches that minimise |τ|, where τ = `unloaded_torque` − `joint_jacobian`ᵀF.

    `joint_jacobian` is J_cθ, (6k, joints). At rest `unloaded_torque` is h_θ.
    """
    G, F = _problem(points, about, net)
    J = finite_array("joint_jacobian", joint_jacobian, (G.shape[1], None))
    torque = _checks.checked_vector("unloaded_torque", unloaded_torque, J.shape[1])
    return _in_order([(G, F), (J.T, torque)], np.eye(len(J))).reshape(-1, 6)


def virtual_linkage(points: ArrayLike) -> Array:
    """E, (3k, pairs): the contact forces of a unit tension between each pair of `points`.

    Pairs run (0, 1), (0, 2), …, (1, 2), …. Tension pulls the body apart, so a squeeze is
    negative (Williams and Khatib 1993).
    """
    places = finite_array("points", points, (None, 3))
    pairs = list(itertools.combinations(range(len(places)), 2))
    E = np.zeros((len(places), 3, len(pairs)))
    for column, (i, j) in enumerate(pairs):
        length = np.linalg.norm(places[i] - places[j])
        if length == 0:
            raise InputError(f"points {i} and {j} coincide")
        E[i, :, column] = (places[i] - places[j]) / length
        E[j, :, column] = -E[i, :, column]
    return E.reshape(3 * len(places), len(pairs))


def internal_variables(points: ArrayLike, wrenches: ArrayLike) -> tuple[Array, Array]:
    """The virtual linkage's tensions t = E⁺f (pairs,), and its internal moments (k, 3).

    Rigid grasps' moments are all internal, but for two contacts: their summed moment about the
    line between them turns the body, and is taken out, which leaves five independent ones.
    """
    places = finite_array("points", points, (None, 3))
    F = finite_array("wrenches", wrenches, (len(places), 6))
    E, moments = virtual_linkage(places), F[:, 3:]
    if len(places) == 2:
        moments = moments - E[:3, 0] * (moments.mean(axis=0) @ E[:3, 0])
    return pseudoinverse(E) @ F[:, :3].ravel(), moments
