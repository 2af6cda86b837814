"""A route through waypoints, and the law that follows it. Points on the ground are complex."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import facing
from surefoot.walking._navigation.obstacles import Points
from surefoot.walking._navigation.planner import shortest_way

_OUTSIDE = 1e-4  # m: the ends of a way keep this far out of a disc
_CORNER = 0.01  # m each side of a waypoint, over which its angle is measured
_MARGIN_SHARES = (1.0, 0.5, 0.0)  # the margin is given up where there is no way with it


class Polyline:
    """A polyline, and how far along it the robot has come.

    Attributes:
        points: Its corners.
        travelled: Along it, to the point nearest to the robot, in m.
    """

    def __init__(self, ways: Sequence[Sequence[complex]]) -> None:
        """`ways` lead from the start to each waypoint in turn."""
        self.points: Points = np.concatenate([np.array(way, dtype=complex) for way in ways])
        self._lengths = np.concatenate([[0.0], np.abs(np.diff(self.points)).cumsum()])
        self._waypoints = self._lengths[np.cumsum([len(way) for way in ways]) - 1]
        self.travelled = 0.0
        before, at, after = (
            np.interp(self._waypoints + shift, self._lengths, self.points)
            for shift in (-_CORNER, 0.0, _CORNER)
        )
        # Looking past a corner at which the route doubles back would cut it short.
        sharp = ((at - before) * (after - at).conj()).real < -0.1 * _CORNER**2
        self._horizons = [*self._waypoints[sharp].tolist(), float(self._lengths[-1])]

    @property
    def remaining(self) -> float:
        return float(self._lengths[-1] - self.travelled)

    @property
    def passed(self) -> int:
        """How many waypoints lie behind. The last one never does."""
        return int(np.searchsorted(self._waypoints[:-1], self.travelled, side="right"))

    def at(self, length: float) -> complex:
        return complex(np.interp(length, self._lengths, self.points))

    def advance(self, place: complex, window: float) -> float:
        """Move on to the point nearest to `place` within `window`. Returns the distance to it."""
        lengths = np.minimum(self.travelled + window * np.linspace(0, 1, 33), self._horizons[0])
        distances = np.abs(np.interp(lengths, self._lengths, self.points) - place)
        self.travelled = float(lengths[distances.argmin()])
        if len(self._horizons) > 1 and self._horizons[0] - self.travelled < window / 4:
            self.travelled = self._horizons.pop(0)
        return float(distances.min())

    def direction(self, place: complex, preview: float) -> complex:
        """The path's tangent, turned towards it by atan(cross-track error / preview).

        This is the law of Raković et al. (2019), with the tangent taken a little ahead.
        """
        here = self.at(self.travelled)
        chord = self.at(min(self.travelled + preview / 2, self._horizons[0])) - here
        if abs(chord) < 1e-6:
            return facing(cmath.phase(self.at(self.travelled + preview) - place))
        tangent = chord / abs(chord)
        return tangent * facing(math.atan(((here - place) / tangent).imag / preview))


def plan_route(
    start: complex, waypoints: Sequence[complex], centres: Points, radii: Array, margin: float
) -> Polyline | str:
    """The shortest route through the waypoints that keeps out of the discs, or why there is none.

    A waypoint within a disc is left out, unless it is the last.
    """
    ways = []
    for index, point in enumerate(waypoints):
        last = index == len(waypoints) - 1
        name = f"{'the goal' if last else 'the waypoint'} ({point.real:g}, {point.imag:g})"
        if (np.abs(centres - point) < radii + (0.0 if last else margin)).any():
            if last:
                return f"an obstacle leaves no room to stand at {name}"
            ways.append([start])
            continue
        found = (_way(start, point, centres, radii + share * margin) for share in _MARGIN_SHARES)
        way = next(filter(None, found), None)
        if way is None:
            return f"obstacles close every way to {name}"
        ways.append(way)
        start = point
    return Polyline(ways)


def _way(start: complex, goal: complex, centres: Points, radii: Array) -> list[complex] | None:
    """As `shortest_way`, for ends that may lie within the discs."""
    radii = np.minimum(radii, np.abs(centres - goal) - _OUTSIDE)
    depths = radii - np.abs(centres - start)
    if (depths > 0).any():
        # Starting from the rim makes the law that follows the route lead the robot out.
        disc = depths.argmax()
        rim = centres[disc] + (radii[disc] + _OUTSIDE) * facing(cmath.phase(start - centres[disc]))
        if (np.abs(centres - rim) > radii).all():
            start = complex(rim)
    radii = np.minimum(radii, np.abs(centres - start) - _OUTSIDE / 2)
    return shortest_way(start, goal, centres[radii > 0], radii[radii > 0])
