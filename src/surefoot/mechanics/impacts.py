"""Striking a fixed target: the mass that it feels, and what the blow does to the feet.

`inertia` is M (nv, nv), `jacobian` the (3, nv) linear Jacobian of the point that strikes, and
`contacts` J_c (k, nv), the constraints that hold throughout. The jump in velocity is
`constraints.impact_velocity`.
"""

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, real_array
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.constraints import constrained_inverse_inertia, direct
from surefoot.mechanics.spatial import wrench_map
from surefoot.mechanics.zmp import zmp_from_wrench

__all__ = [
    "contact_impulse",
    "fastest_velocity",
    "impact_zmp",
    "strike_impulse",
    "virtual_mass",
    "with_rotors",
]


def _along(jacobian: ArrayLike, direction: ArrayLike, size: int | None = None) -> Array:
    """Jᵀn, for a unit n."""
    n = finite_array("direction", direction, (3,))
    n /= number("the length of direction", np.linalg.norm(n), above=0)
    return n @ finite_array("jacobian", jacobian, (3, size))


def with_rotors(inertia: ArrayLike, rotor_inertia: ArrayLike, gear_ratio: ArrayLike) -> Array:
    """M with rotor inertia × gear ratio² on the diagonal of its last joints, one for each rotor.

    `rigid_body.mass_matrix` includes the model's rotors already, as MuJoCo's armature.
    """
    M = _checks.positive_definite("inertia", inertia)
    rotors = finite_array("rotor_inertia", rotor_inertia, (None,))
    ratios = real_array("gear_ratio", gear_ratio)
    if len(rotors) > len(M) or (rotors < 0).any() or ratios.shape not in ((), rotors.shape):
        raise InputError(
            f"give at most {len(M)} rotor inertias of at least 0, and one gear ratio or one each"
        )
    return M + np.diag(np.r_[np.zeros(len(M) - len(rotors)), rotors * ratios**2])


def virtual_mass(
    inertia: ArrayLike,
    jacobian: ArrayLike,
    direction: ArrayLike,
    *,
    contacts: ArrayLike | None = None,
) -> float:
    """m_v = 1/(nᵀJ M_c⁻¹Jᵀn) in kg; infinite if the point cannot move along `direction`."""
    M = _checks.positive_definite("inertia", inertia)
    row = _along(jacobian, direction, len(M))
    inverse = constrained_inverse_inertia(
        M, np.zeros((0, len(M))) if contacts is None else contacts
    )
    mobility = float(row @ inverse @ row)
    return 1 / mobility if mobility > 0 else np.inf


def strike_impulse(mass: float, speed: float, *, restitution: float = 0.0) -> float:
    """|ι| = (1 + e) m_v v in N s, for a virtual `mass` that arrives at `speed`."""
    e = number("restitution", restitution, at_least=0, at_most=1)
    return (1 + e) * number("mass", mass, above=0) * number("speed", speed)


def contact_impulse(
    inertia: ArrayLike, contacts: ArrayLike, jacobian: ArrayLike, impulse: ArrayLike
) -> Array:
    """(k,) −(J_c M⁻¹J_cᵀ)⁺J_c M⁻¹Jᵀι: what the contacts add when the point takes `impulse` (3,)."""
    held = _checks.checked_matrix("contacts", contacts)
    J = finite_array("jacobian", jacobian, (3, held.shape[1]))
    blow = finite_array("impulse", impulse, (3,)) @ J
    return direct(inertia, blow, held, np.zeros(len(held)))[1]


def impact_zmp(
    points: ArrayLike,
    impulses: ArrayLike,
    duration: float,
    prior: ArrayLike,
    *,
    height: float = 0.0,
) -> Array:
    """(2,) the ZMP while feet at `points` (k, 3) take `impulses` (k, 6) over `duration` seconds.

    `prior` (6,) is the ground's wrench about the origin just before. The result is NaN if the
    blow lifts the robot. This form is our own.
    """
    G = wrench_map(points, np.zeros(3))
    added = G @ finite_array("impulses", impulses, (G.shape[1] // 6, 6)).ravel()
    total = finite_array("prior", prior, (6,)) + added / number("duration", duration, above=0)
    return zmp_from_wrench(total, height=height)


def fastest_velocity(jacobian: ArrayLike, direction: ArrayLike, speed_limits: ArrayLike) -> Array:
    """θ̇_i = θ̇_max,i sign((Jᵀn)_i): the fastest strike of a fixed base under speed limits alone."""
    row = _along(jacobian, direction)
    return np.sign(row) * finite_array("speed_limits", speed_limits, row.shape)
