"""Small helpers for directions and orientations."""

import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, real_array
from surefoot.errors import InputError


def matrix_of(quaternion: Array) -> Array:
    """(3, 3) from a quaternion of any length."""
    if not norm(quaternion) > 0:
        raise InputError(f"{quaternion} is not an orientation")
    matrix = np.zeros(9)
    mujoco.mju_quat2Mat(matrix, unit(quaternion))
    return matrix.reshape(3, 3)


def quaternion_of(matrix: Array) -> Array:
    quaternion = np.zeros(4)
    mujoco.mju_mat2Quat(quaternion, np.ravel(matrix))
    return quaternion


def as_quaternion(orientation: ArrayLike) -> Array:
    """(4,) from a quaternion or a rotation matrix."""
    given = real_array("an orientation", orientation)
    if given.shape == (4,):
        return given
    if given.shape != (3, 3):
        raise InputError(
            f"an orientation is a quaternion (4,) or a rotation matrix (3, 3), not {given.shape}"
        )
    return quaternion_of(given)


def matrix_of_turn(vector: ArrayLike) -> Array:
    """(3, 3) from a rotation vector."""
    quaternion = np.array([1.0, 0.0, 0.0, 0.0])
    mujoco.mju_quatIntegrate(quaternion, np.asarray(vector, dtype=float), 1.0)
    return matrix_of(quaternion)


def euler_matrix(roll: float, pitch: float, yaw: float) -> Array:
    """(3, 3): yaw about z, then pitch about the new y, then roll about the new x."""
    (cr, sr), (cp, sp), (cy, sy) = ((math.cos(a), math.sin(a)) for a in (roll, pitch, yaw))
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def norm(vector: Array) -> float:
    return float(np.linalg.norm(vector))


def unit(vector: Array) -> Array:
    """`vector` scaled to length 1. Zero stays zero."""
    return np.asarray(vector, dtype=float) / max(norm(vector), 1e-300)


def across(vector: Array, axis: Array) -> Array:
    """The part of `vector` at right angles to the unit vector `axis`."""
    return vector - axis * (vector @ axis)


def frame_of(forward: Array, up: Array) -> Array:
    """Columns x, y, z of the frame whose z is `up` and whose x is nearest to `forward`."""
    x = unit(across(forward, up))
    return np.column_stack([x, np.cross(up, x), up])
