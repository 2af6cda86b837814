"""Argument checks that several subjects share."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot.errors import InputError


def checked_matrix(name: str, value: ArrayLike, columns: int | None = None) -> Array:
    return finite_array(name, value, (None, columns))


def checked_vector(name: str, value: ArrayLike | None, size: int) -> Array:
    """A vector of `size` entries; zeros for `None`."""
    return np.zeros(size) if value is None else finite_array(name, value, (size,))


def positive_definite(name: str, value: ArrayLike, size: int | None = None) -> Array:
    array = finite_array(name, value, (size, size))
    if array.shape[0] != array.shape[1] or not array.size:
        raise InputError(f"{name} must be square, not {array.shape}")
    if np.abs(array - array.T).max() > 1e-8 * np.abs(array).max():
        raise InputError(f"{name} must be symmetric")
    try:
        np.linalg.cholesky(array)
    except np.linalg.LinAlgError:
        raise InputError(f"{name} must be positive definite") from None
    return array


def floating_inertia(value: ArrayLike) -> Array:
    inertia = positive_definite("inertia", value)
    if len(inertia) < 6:
        raise InputError("inertia must start with the six rows of a free base")
    return inertia


def floating(model: mujoco.MjModel) -> None:
    if not model.njnt or model.jnt_type[0] != mujoco.mjtJoint.mjJNT_FREE:
        raise InputError("this needs a floating base: the model's first joint must be free")


def checked_shares(shares: ArrayLike, count: int) -> Array:
    alpha = finite_array("shares", shares, (count,))
    if alpha.min() < 0 or abs(alpha.sum() - 1) > 1e-9:
        raise InputError(f"shares must be at least 0 and sum to 1, not {alpha}")
    return alpha
