"""Reading a height map: where a sole fits, and what a swing foot must clear."""

import math
from collections.abc import Callable

from surefoot._geometry import along
from surefoot.errors import InputError
from surefoot.walking._gait.build import Build

HeightMap = Callable[[float, float], float]

# All in legs.
STAIR = 0.12  # a rise that the arch of an ordinary step would not clear
_EDGE = 0.05  # ground that departs this much from a straight line has an edge
_MARGIN = 0.04  # kept between a sole and an edge
_SEARCH = 0.015  # between the places tried
_FARTHEST = 0.5  # that a foothold is moved
_LEAST_SUPPORT = 0.6  # share of a sole's length that must rest on a tread too short for all of it

_ONWARD = range(round(_FARTHEST / _SEARCH))
_EITHER_WAY = [0, *(way * count for count in _ONWARD[1:] for way in (1, -1))]


class Ground:
    """The ground as a height map tells it. Places are complex."""

    def __init__(self, height: HeightMap, build: Build) -> None:
        self._height, self._leg = height, build.leg
        self._half = build.foot_length / 2

    def z(self, place: complex) -> float:
        value = float(self._height(place.real, place.imag))
        if not math.isfinite(value):
            raise InputError(f"the height map gives {value} at ({place.real:g}, {place.imag:g})")
        return value

    def _even(self, start: complex, end: complex) -> bool:
        bend = self.z(start) + self.z(end) - 2 * self.z((start + end) / 2)
        return abs(bend) < _EDGE * self._leg

    def fits(self, place: complex, axis: complex) -> bool:
        """Whether the whole sole rests on even ground, with a margin."""
        reach = (self._half + _MARGIN * self._leg) * axis
        return self._even(place - reach, place + reach)

    def _overhangs(self, place: complex, axis: complex) -> bool:
        """Whether enough of the sole rests on even ground, and the rest is over a drop."""
        resting = _LEAST_SUPPORT * self._half * axis
        reach = (self._half + _MARGIN * self._leg) * axis
        ends = max(self.z(place - reach), self.z(place + reach))
        even = self._even(place - resting, place + resting)
        return even and ends < self.z(place) + _EDGE * self._leg

    def foothold(self, wanted: complex, axis: complex, *, onward: bool = False) -> complex:
        """The place for a sole nearest to `wanted` along `axis`; with `onward`, not before it."""
        for suits in (self.fits, self._overhangs):
            for shift in _ONWARD if onward else _EITHER_WAY:
                place = wanted + shift * _SEARCH * self._leg * axis
                if suits(place, axis):
                    return place
        return wanted

    def has_edge(self, start: complex, end: complex) -> bool:
        """Whether there is an edge on the line between two places."""
        count = max(math.ceil(abs(end - start) / self._half), 1)
        piece = (end - start) / count
        return not all(self._even(start + i * piece, start + (i + 1) * piece) for i in range(count))

    def highest(self, start: complex, end: complex) -> float:
        """The top of the ground on the line between two places."""
        count = max(math.ceil(abs(end - start) / (_EDGE * self._leg)), 1)
        return max(self.z(start + (end - start) * i / count) for i in range(count + 1))


class FeltEdge(Ground):
    """A step up that a foot has met. Its edge lies somewhere between `before` and `beyond`."""

    def __init__(
        self, before: complex, beyond: complex, axis: complex, rise: float, build: Build
    ) -> None:
        super().__init__(lambda x, y: rise * (along(complex(x, y) - beyond, axis) > 0), build)
        self._beyond, self._axis, self._depth = beyond, axis, along(beyond - before, axis)

    def fits(self, place: complex, axis: complex) -> bool:
        past = along(place - self._beyond, self._axis)
        clear = self._half + _MARGIN * self._leg
        return past > clear or past < -self._depth - self._half
