"""Joints of several degrees of freedom, and the rates of a rotation's coordinates.

Angular velocities are in the parent's axes. These forms are our own.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, unknown_name
from surefoot._geometry import matrix_of_turn
from surefoot.errors import InputError
from surefoot.mechanics.spatial import skew

__all__ = [
    "coordinate_rates",
    "euler_map",
    "motion_subspace",
    "quaternion_map",
    "rotation_vector_map",
]

_SINGULAR = 1e-8  # a map's least singular value, below which no rates give every ω
_SMALL_TURN = 1e-4  # rad: below this a series is more exact than the closed form
_KINDS = ("ball", "universal", "planar", "free")


def euler_map(angles: ArrayLike, sequence: str = "zyx") -> Array:
    """E, (3, k), with ω = E φ̇, for turns by `angles` about the successive, moving axes `sequence`.

    Three angles are singular where the first and last axes line up: at a middle angle of ±π/2 if
    all three letters differ, and at 0 or π otherwise.
    """
    if not isinstance(sequence, str) or not sequence or set(sequence) - set("xyz"):
        raise InputError(f'sequence must be letters of "xyz", such as "zyx", not {sequence!r}')
    rotation, columns = np.eye(3), []
    for letter, angle in zip(
        sequence, finite_array("angles", angles, (len(sequence),)), strict=True
    ):
        axis = np.eye(3)["xyz".index(letter)]
        columns.append(rotation @ axis)
        rotation = rotation @ matrix_of_turn(angle * axis)
    return np.transpose(columns)


def rotation_vector_map(vector: ArrayLike) -> Array:
    """E, (3, 3), with ω = E ṙ for the rotation vector r. It is singular at |r| = 2π, 4π, …"""
    r = finite_array("vector", vector, (3,))
    angle, cross = math.hypot(*r), skew(r)
    if angle < _SMALL_TURN:
        return np.eye(3) + cross / 2 + cross @ cross / 6
    first, second = 2 * (math.sin(angle / 2) / angle) ** 2, (angle - math.sin(angle)) / angle**3
    return np.eye(3) + first * cross + second * cross @ cross


def quaternion_map(quaternion: ArrayLike) -> Array:
    """E, (3, 4), with ω = E q̇ for a quaternion (w, x, y, z). It is never singular."""
    q = finite_array("quaternion", quaternion, (4,))
    if not q.any():
        raise InputError("quaternion must not be zero")
    return 2 / (q @ q) * np.column_stack([-q[1:], q[0] * np.eye(3) + skew(q[1:])])


def coordinate_rates(rate_map: ArrayLike, angular_velocity: ArrayLike) -> Array:
    """The rates that give ω through one of these maps. A quaternion's keep its length.

    Raises:
        InputError: At a singularity of the coordinates, such as gimbal lock.
    """
    E = finite_array("rate_map", rate_map, (3, None))
    spin = finite_array("angular_velocity", angular_velocity, (3,))
    rates, _, _, sizes = np.linalg.lstsq(E, spin)
    if len(sizes) < 3 or sizes[-1] < _SINGULAR:
        raise InputError("these coordinates cannot turn about every axis here: use a quaternion")
    return rates.astype(float)


def motion_subspace(kind: str, angles: ArrayLike = (0.0, 0.0)) -> Array:
    """S, (6, d): a joint's relative twist at its centre is S u.

    u is ω for a "ball"; the rates of `angles` about x and then y for a "universal" joint;
    (v_x, v_y, ω_z) for a "planar" one; and the twist itself for a "free" one.
    """
    if kind not in _KINDS:
        raise unknown_name("joint", kind, _KINDS)
    if kind == "universal":
        return np.vstack([np.zeros((3, 2)), euler_map(angles, "xy")])
    return np.eye(6)[:, {"ball": [3, 4, 5], "planar": [0, 1, 5], "free": list(range(6))}[kind]]
