"""A mended clip, as the tables that each tick reads.

The knots are the control points of a cubic B-spline. Its accelerations are their second
differences, which are what the mending kept within the feet's means.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array

# The columns of `Plan.knots`. Quaternions are w, x, y, z.
COM, SPIN, BASE, SOLES, ATTITUDES, SHARE, HOLDS, TIME, JOINTS = 0, 3, 6, 10, 16, 24, 25, 27, 28
_BASIS = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


@dataclass(frozen=True, eq=False)
class Plan:
    """It starts in the robot's stance, where that stands, and ends in a stance.

    Attributes:
        step: The time between knots, in s.
        knots: By column: the CoM; the integral of the angular momentum about it; the base's turn
            from the stance; each sole's centre; its attitude; the left foot's share of the load;
            how far each foot's present place counts in the capture point; the time in the clip;
            and the joints.
        bearings: (knots, 2) from each knot to the next, as `BEARINGS` names them.
        landings: (knots, 2) the knot at which each foot is next down.
        calm: (knots,) whether the robot could stop there, on two flat feet.
        clip: The first and the last knot of the clip itself.
    """

    step: float
    knots: Array
    bearings: NDArray[np.int_]
    landings: NDArray[np.int_]
    calm: NDArray[np.bool_]
    clip: tuple[int, int]

    def __deepcopy__(self, memo: object) -> "Plan":
        return self  # it never changes

    @property
    def last(self) -> int:
        """The furthest knot that `at` takes."""
        return len(self.knots) - 3

    def at(self, knot: float) -> Array:
        """(3, columns) values, rates and accelerations, from knot 1 to `last`."""
        index, h = int(knot), self.step
        s = knot - index
        powers = (
            (1.0, s, s * s, s**3),
            (0.0, 1 / h, 2 * s / h, 3 * s * s / h),
            (0.0, 0.0, 2 / h**2, 6 * s / h**2),
        )
        return np.dot(powers, _BASIS) @ self.knots[index - 1 : index + 3]


BEARINGS = ("sole", "toe", "air", "heel")  # by a foot's roll, or 2 for none
