"""Whether constraints on velocity, A(q) ν = 0, are constraints on position in disguise."""

from collections.abc import Callable

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics._joints import moved
from surefoot.mechanics.spatial import null_basis, null_projector

__all__ = ["escaping_brackets", "is_holonomic"]

_STEP = 1e-5  # balances truncation against rounding in a central difference
# Where a joint's angular velocity, in its own axes, starts among its velocities.
_SPIN = {int(mujoco.mjtJoint.mjJNT_FREE): 3, int(mujoco.mjtJoint.mjJNT_BALL): 0}


def escaping_brackets(
    constraints: Callable[[Array], ArrayLike],
    position: ArrayLike,
    *,
    model: mujoco.MjModel | None = None,
) -> tuple[Array, Array]:
    """A null basis Z (n, d), and the part (d, d, n) of each Lie bracket [z_i, z_j] outside it.

    A small loop of side ε, along z_i, z_j and back, ends ε² times that part away in directions
    that the constraints forbid at every instant.

    Args:
        constraints: Gives A, (k, n), at any position near this one. Its rank must not change.
        position: q.
        model: If q and ν are its `qpos` and `qvel`. Without one, ν is q̇.
    """
    q = finite_array("position", position, (None if model is None else model.nq,))
    size = len(q) if model is None else model.nv
    Z = null_basis(_checks.checked_matrix("the constraints' rows", constraints(q), size))

    def fields(step: Array) -> Array:
        projector = null_projector(
            constraints(q + step if model is None else moved(model, q, step))
        )
        if round(np.trace(projector)) != Z.shape[1]:
            raise InputError("the constraints change their rank here: test at a regular position")
        return (projector @ Z).T

    rates = [(fields(_STEP * z) - fields(-_STEP * z)) / (2 * _STEP) for z in Z.T]
    along = np.reshape(rates, (Z.shape[1], Z.shape[1], size))
    brackets = along - along.swapaxes(0, 1)
    # Turns about a body's own axes do not commute, even at constant rates.
    for kind, dof in zip(model.jnt_type, model.jnt_dofadr, strict=True) if model else ():
        if kind in _SPIN:
            spin = slice(dof + _SPIN[kind], dof + _SPIN[kind] + 3)
            brackets[:, :, spin] += np.cross(Z.T[:, None, spin], Z.T[None, :, spin])
    return Z, brackets - brackets @ Z @ Z.T


def is_holonomic(
    constraints: Callable[[Array], ArrayLike],
    position: ArrayLike,
    *,
    model: mujoco.MjModel | None = None,
    tolerance: float = 1e-6,
) -> bool:
    """Frobenius's test at one position: whether no entry of `escaping_brackets` passes `tolerance`.

    A failure is proof. A pass must hold at every position, so try a few that are not symmetric.
    """
    _, escaping = escaping_brackets(constraints, position, model=model)
    return bool(np.abs(escaping).max(initial=0.0) <= number("tolerance", tolerance, above=0))
