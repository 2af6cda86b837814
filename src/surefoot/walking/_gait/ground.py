"""Reading a height map: where a sole fits, and what a swing foot must clear."""

import math
from collections.abc import Callable

from surefoot._geometry import along
from surefoot.errors import InputError
from surefoot.walking._gait.abilities import Abilities

HeightMap = Callable[[float, float], float]


def height_at(height: HeightMap, place: complex) -> float:
    value = float(height(place.real, place.imag))
    if not math.isfinite(value):
        raise InputError(f"the height map gives {value} at ({place.real:g}, {place.imag:g})")
    return value


class Ground:
    """The ground as a height map tells it. Places are complex."""

    def __init__(self, height: HeightMap, able: Abilities) -> None:
        settings, leg = able.settings, able.biped.leg
        self._height, self._half = height, able.biped.foot_length / 2
        self._edge, self._clear = settings.edge * leg, self._half + settings.edge_margin * leg
        self._resting = settings.least_support * self._half
        count = round(settings.furthest_search / settings.search_step)
        self._onward = [index * settings.search_step * leg for index in range(count)]
        self._either_way = [0.0, *(way * each for each in self._onward[1:] for way in (1, -1))]

    def z(self, place: complex) -> float:
        return height_at(self._height, place)

    def _even(self, start: complex, end: complex) -> bool:
        bend = self.z(start) + self.z(end) - 2 * self.z((start + end) / 2)
        return abs(bend) < self._edge

    def fits(self, place: complex, axis: complex) -> bool:
        """Whether the whole sole rests on even ground, with a margin."""
        reach = self._clear * axis
        return self._even(place - reach, place + reach)

    def _overhangs(self, place: complex, axis: complex) -> bool:
        """Whether enough of the sole rests on even ground, and the rest is over a drop."""
        resting = self._resting * axis
        reach = self._clear * axis
        ends = max(self.z(place - reach), self.z(place + reach))
        even = self._even(place - resting, place + resting)
        return even and ends < self.z(place) + self._edge

    def foothold(self, wanted: complex, axis: complex, *, onward: bool = False) -> complex:
        """The place for a sole nearest to `wanted` along `axis`; with `onward`, not before it."""
        for suits in (self.fits, self._overhangs):
            for shift in self._onward if onward else self._either_way:
                place = wanted + shift * axis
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
        count = max(math.ceil(abs(end - start) / self._edge), 1)
        return max(self.z(start + (end - start) * i / count) for i in range(count + 1))


class FeltEdge(Ground):
    """A step up that a foot has met. Its edge lies somewhere between `before` and `beyond`."""

    def __init__(
        self, before: complex, beyond: complex, axis: complex, rise: float, able: Abilities
    ) -> None:
        super().__init__(self._rise_at, able)
        self._rise = rise
        self._beyond, self._axis, self._depth = beyond, axis, along(beyond - before, axis)

    def fits(self, place: complex, axis: complex) -> bool:
        past = along(place - self._beyond, self._axis)
        return past > self._clear or past < -self._depth - self._half

    def _rise_at(self, x: float, y: float) -> float:
        return self._rise * (along(complex(x, y) - self._beyond, self._axis) > 0)
