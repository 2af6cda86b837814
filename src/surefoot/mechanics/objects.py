"""One object in several hands: sharing its load, and parting what moves it from what strains it.

Hands are at `points` (k, 3). Wrenches act on the object, whose mass centre is `about`. The
virtual linkage, and the distribution F = G#F_o + N(G) F_int, are in `distribution`.
"""

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics._checks import checked_shares
from surefoot.mechanics.spatial import GRAVITY, skew

__all__ = [
    "admittance_velocity",
    "hand_motion",
    "hybrid_velocity",
    "object_wrench",
    "share_load",
    "stick_hand_wrenches",
    "stick_twists",
    "stick_wrenches",
]


def _arms(points: ArrayLike, about: ArrayLike) -> Array:
    arms = finite_array("points", points, (None, 3)) - finite_array("about", about, (3,))
    if not len(arms):
        raise InputError("points must hold at least one hand")
    return arms


def _moved(wrenches: Array, arms: Array) -> Array:
    """Wrenches applied at `arms`, about the origin."""
    return np.hstack([wrenches[:, :3], wrenches[:, 3:] + np.cross(arms, wrenches[:, :3])])


def _stick(count: int) -> Array:
    """(k, k): from the hands' twists to their mean, then their successive differences."""
    differences = np.eye(count - 1, count) - np.eye(count - 1, count, 1)
    return np.vstack([np.full(count, 1 / count), differences])


def share_load(points: ArrayLike, about: ArrayLike, net: ArrayLike, shares: ArrayLike) -> Array:
    """(k, 6) F_k = T(r_k − c)⁻¹α_k F_o: each hand takes its share of `net`. Our form."""
    arms = _arms(points, about)
    return _moved(
        np.outer(checked_shares(shares, len(arms)), finite_array("net", net, (6,))), -arms
    )


def stick_twists(points: ArrayLike, about: ArrayLike, twists: ArrayLike) -> tuple[Array, Array]:
    """The virtual stick's V_a (6,) and V_r (k − 1, 6), from the hands' `twists` (k, 6).

    Each twist is moved to the object's centre. V_a is their mean, and row i of V_r is
    V_i − V_(i+1) (Uchiyama and Dauchez 1988; the form for more than two hands is ours).
    """
    arms = _arms(points, about)
    V = finite_array("twists", twists, (len(arms), 6))
    V[:, :3] -= np.cross(V[:, 3:], arms)
    parts = _stick(len(arms)) @ V
    return parts[0], parts[1:]


def stick_wrenches(points: ArrayLike, about: ArrayLike, wrenches: ArrayLike) -> tuple[Array, Array]:
    """The external F_a (6,) and internal F_r (k − 1, 6) that do work on `stick_twists`.

    F_a is the sum of the `wrenches` (k, 6) at the object's centre. Two hands have
    F_r = (F₁ − F₂)/2.
    """
    arms = _arms(points, about)
    centred = _moved(finite_array("wrenches", wrenches, (len(arms), 6)), arms)
    parts = np.linalg.solve(_stick(len(arms)).T, centred).astype(float)
    return parts[0], parts[1:]


def stick_hand_wrenches(
    points: ArrayLike, about: ArrayLike, external: ArrayLike, internal: ArrayLike
) -> Array:
    """(k, 6) the hands' wrenches for a given F_a and F_r: the inverse of `stick_wrenches`."""
    arms = _arms(points, about)
    net = finite_array("external", external, (6,))
    parts = np.vstack([net, finite_array("internal", internal, (len(arms) - 1, 6))])
    return _moved(_stick(len(arms)).T @ parts, -arms)


def hybrid_velocity(
    selection: ArrayLike,
    velocity: ArrayLike,
    position_error: ArrayLike,
    force_error: ArrayLike,
    *,
    position_gain: float,
    force_gain: float,
) -> Array:
    """V = (I − Σ)(V_d + K e) + Σ K_f (F_d − F): position-based hybrid control, in our form.

    `selection` is Σ: an (n, n) projector onto the directions of force control, or its diagonal
    (n,). Errors are the target less the measurement. K is in 1/s, and K_f in m/(N s).
    """
    moving = finite_array("velocity", velocity, (None,))
    size = len(moving)
    given = np.diag(np.asarray(selection)) if np.ndim(selection) == 1 else selection
    S = finite_array("selection", given, (size, size))
    error = _checks.checked_vector("position_error", position_error, size)
    moving += number("position_gain", position_gain, at_least=0) * error
    gain = number("force_gain", force_gain, at_least=0)
    return moving + S @ (gain * _checks.checked_vector("force_error", force_error, size) - moving)


def admittance_velocity(
    velocity: ArrayLike, force: ArrayLike, elapsed: float, *, mass: float, damping: float
) -> Array:
    """The velocity of M_a ẍ + D_a ẋ = f after `elapsed` seconds of a constant `force`."""
    D = number("damping", damping, above=0)
    steady = np.asarray(force, dtype=float) / D
    decay = np.exp(-D * number("elapsed", elapsed, at_least=0) / number("mass", mass, above=0))
    return steady + (np.asarray(velocity, dtype=float) - steady) * decay


def object_wrench(
    mass: float,
    inertia: ArrayLike,
    twist: ArrayLike,
    acceleration: ArrayLike,
    *,
    gravity: float = GRAVITY,
) -> Array:
    """F_o = (m (a + g e_z); I α + ω × I ω), (6,), with `inertia` (3, 3) in world axes."""
    I, spin = finite_array("inertia", inertia, (3, 3)), finite_array("twist", twist, (6,))[3:]
    rate = finite_array("acceleration", acceleration, (6,))
    force = number("mass", mass, above=0) * np.add(rate[:3], (0.0, 0.0, gravity))
    return np.concatenate([force, I @ rate[3:] + skew(spin) @ I @ spin])


def hand_motion(
    points: ArrayLike, about: ArrayLike, twist: ArrayLike, acceleration: ArrayLike
) -> tuple[Array, Array]:
    """The twists (k, 6), and their rates, of hands that move with the object."""
    arms = _arms(points, about)
    V, rate = finite_array("twist", twist, (6,)), finite_array("acceleration", acceleration, (6,))
    spin = skew(V[3:])
    twists, rates = np.empty((2, len(arms), 6))
    twists[:], rates[:] = V, rate
    twists[:, :3] += arms @ spin.T
    rates[:, :3] += arms @ (skew(rate[3:]) + spin @ spin).T
    return twists, rates
