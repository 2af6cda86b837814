"""A position with an orientation."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot._geometry import as_quaternion
from surefoot.errors import InputError

_UNIT = 0.1  # how far from 1 a quaternion's length may be


@dataclass(frozen=True, eq=False, init=False)
class Pose:
    """Where a frame is, and how it is turned.

    Attributes:
        position: (3,) in m.
        quaternion: (4,) as w, x, y, z. A rotation matrix (3, 3) may be given in its place.
    """

    position: Array
    quaternion: Array

    def __init__(self, position: ArrayLike, quaternion: ArrayLike = (1.0, 0.0, 0.0, 0.0)) -> None:
        turn = finite_array("quaternion", as_quaternion(quaternion), (4,))
        length = math.hypot(*turn.tolist())
        if abs(length - 1) > _UNIT:
            raise InputError(f"quaternion must have a length of 1, not {length:.3g}")
        for name, value in (
            ("position", finite_array("position", position, (3,))),
            ("quaternion", turn / length),
        ):
            value.flags.writeable = False
            object.__setattr__(self, name, value)
