"""Where an object is, and where it should go."""

import math
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot._geometry import as_quaternion, euler_matrix, matrix_of
from surefoot.control import State
from surefoot.errors import InputError


@dataclass(eq=False)
class ObjectMotion:
    """An object's mass centre and axes at one instant, in the world.

    Attributes:
        position: (3,) in m.
        rotation: (3, 3), whose columns are its axes.
        twist: (6,) in m/s and rad/s.
        acceleration: (6,) the twist's rate.
    """

    position: Array
    _: KW_ONLY
    rotation: Array = field(default_factory=lambda: np.eye(3))
    twist: Array = field(default_factory=lambda: np.zeros(6))
    acceleration: Array = field(default_factory=lambda: np.zeros(6))

    def __post_init__(self) -> None:
        self.position = finite_array("position", self.position, (3,))
        self.rotation = finite_array("rotation", self.rotation, (3, 3))
        self.twist = finite_array("twist", self.twist, (6,))
        self.acceleration = finite_array("acceleration", self.acceleration, (6,))


def tracked(state: State) -> ObjectMotion | None:
    """The object that a state tells of, if its measurements are there and usable."""
    pose, twist = state.object_pose, state.object_twist
    if pose is None or twist is None:
        return None
    if not math.isfinite(np.sum(pose) + np.sum(twist)) or not np.any(pose[3:]):
        return None
    return ObjectMotion(pose[:3], rotation=matrix_of(as_quaternion(pose[3:])), twist=twist)


class Route:
    """A smooth path of an upright object through waypoints, at rest before and after them.

    It never overshoots a waypoint, so repeating one makes a pause.

    Args:
        times: (n,) rising, in s on the clock of `State.time`.
        positions: (n, 3) in m.
        headings: (n,) about the vertical, in rad. By default, zero.

    Attributes:
        end: The last of the times.
    """

    def __init__(
        self, times: ArrayLike, positions: ArrayLike, *, headings: ArrayLike | None = None
    ) -> None:
        from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

        t = finite_array("times", times, (None,))
        if len(t) < 2 or np.diff(t).min() <= 0:
            raise InputError("times must hold at least two, each later than the last")
        yaws = np.zeros(len(t)) if headings is None else finite_array("headings", headings, t.shape)
        points = np.column_stack([finite_array("positions", positions, (len(t), 3)), yaws])
        rates = PchipInterpolator(t, points)(t, 1)
        rates[[0, -1]] = 0
        self._spline = CubicHermiteSpline(t, points, rates)
        self._start, self.end = float(t[0]), float(t[-1])

    def at(self, time: float) -> ObjectMotion:
        """Where the object should be at `time`."""
        within = min(max(time, self._start), self.end)
        point, rates = self._spline(within), np.zeros((2, 6))
        if self._start <= time < self.end:
            rates[:, [0, 1, 2, 5]] = self._spline(time, 1), self._spline(time, 2)
        return ObjectMotion(
            point[:3],
            rotation=euler_matrix(0.0, 0.0, point[3]),
            twist=rates[0],
            acceleration=rates[1],
        )
