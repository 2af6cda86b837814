"""A limit on the distances between pairs of frames."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot.control._custom.limits import CustomPositionLimit
from surefoot.control._frames import FrameLike
from surefoot.control._kinematics import Kinematics


class DistanceLimits(CustomPositionLimit):
    """Keeps each pair of frames within its longest distance.

    Args:
        pairs: By the name of its row in the report: two frames, and the distance in m.
        rate: How fast the last of the distance is given up, in 1/s.
        name: For the report.
    """

    __slots__ = ("_pairs",)

    def __init__(
        self, pairs: dict[str, tuple[FrameLike, FrameLike, float]], *, rate: float, name: str
    ) -> None:
        self._pairs: Sequence[tuple[FrameLike, FrameLike, float]] = list(pairs.values())
        upper = [longest for _, _, longest in self._pairs]
        super().__init__(self._lengths, upper=upper, rate=rate, unit="m", name=name)

    def _lengths(self, at: Kinematics) -> tuple[Array, Array, Array]:
        values, rows, drifts = zip(*(_length(at, a, b) for a, b, _ in self._pairs), strict=True)
        return np.array(values), np.array(rows), np.array(drifts)


def _length(at: Kinematics, root: FrameLike, end: FrameLike) -> tuple[float, Array, float]:
    span, velocity = np.subtract(at._frame_state(end), at._frame_state(root))[:6].reshape(2, 3)
    length = max(math.hypot(*span), 1e-9)
    along = span / length
    row = along @ (at.jacobian(end) - at.jacobian(root))[:3]
    turning = (velocity @ velocity - (along @ velocity) ** 2) / length
    return length, row, along @ (at.drift(end) - at.drift(root))[:3] + turning
