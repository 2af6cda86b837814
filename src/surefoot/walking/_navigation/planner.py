"""The shortest way round discs: A* over their common tangents and the arcs between those.

Points on the ground are complex. Each disc gives two *circles*, one for each way round it, whose
signed radius is positive with the centre on the traveller's left.
"""

import cmath
import functools
import heapq
import itertools
import math

import numpy as np

from surefoot._arguments import Array
from surefoot.walking._navigation.obstacles import Points

_GRAZE = 1e-7  # m: touching a disc this lightly is not entering it
_ARC_PIECE = 0.15  # rad between the points returned for an arc


def shortest_way(
    start: complex, goal: complex, centres: Points, radii: Array
) -> list[complex] | None:
    """Points from `start` to `goal`, both outside every disc; `None` if there is no way."""
    # Most discs are nowhere near the way. So it is found among a few, and again among twice as
    # many for as long as it crosses one that was left out.
    way: list[complex] | None = [start, goal]
    counted = np.zeros(len(centres), dtype=bool)
    while way is not None:
        points = np.array(way)
        gaps = np.where(counted, np.inf, _gaps(points[:-1], points[1:], centres, radii).min(axis=0))
        if not (crossed := np.count_nonzero(gaps < -_GRAZE)):
            break
        counted[gaps.argsort()[: max(crossed, counted.sum())]] = True
        way = _Search(start, goal, centres[counted], radii[counted]).run()
    return way


def _gaps(starts: Points, ends: Points, centres: Points, radii: Array) -> Array:
    """(lines, discs) how far each straight line stays out of each disc."""
    lines, offsets = (ends - starts)[:, None], centres - starts[:, None]
    share = ((offsets * lines.conj()).real / (np.abs(lines) ** 2 + 1e-30)).clip(0, 1)
    return np.abs(offsets - share * lines) - radii


class _Search:
    """A node is an arrival on a circle. Circle 0 is the start and circle 1 the goal."""

    def __init__(self, start: complex, goal: complex, centres: Points, radii: Array) -> None:
        self._discs, self._goal = (centres, radii), goal
        self._centres = np.concatenate([[start, goal], centres, centres])
        self._radii = np.concatenate([[0.0, 0.0], radii, -radii])
        self._tangents = functools.cache(self._find_tangents)

    def run(self) -> list[complex] | None:
        order, seen = itertools.count(), set()
        queue: list[tuple] = [(0.0, next(order), 0.0, 0, 0, 1 + 0j, ())]
        while queue:
            _, _, length, source, circle, arrival, history = heapq.heappop(queue)
            if circle == 1:
                return [point for arc in history for point in self._arc(*arc)] + [self._goal]
            if (source, circle) in seen:
                continue
            seen.add((source, circle))
            radius, room = float(self._radii[circle]), self._room(circle, arrival)
            for target, direction, straight, remaining in self._tangents(circle):
                turn = (math.copysign(1, radius) * cmath.phase(direction / arrival)) % math.tau
                turn = turn if turn < math.tau - _GRAZE and radius else 0.0
                if turn <= room and (circle, target) not in seen:
                    total = length + abs(radius) * turn + straight
                    node = (total, circle, target, direction, (*history, (circle, arrival, turn)))
                    heapq.heappush(queue, (total + remaining, next(order), *node))
        return None

    def _find_tangents(self, circle: int) -> list[tuple[int, complex, float, float]]:
        """Each free line from a circle: its target, direction, length, and distance to the goal."""
        spans, gaps = self._centres - self._centres[circle], self._radii - self._radii[circle]
        squares = np.abs(spans) ** 2 - gaps**2
        targets = 1 + np.flatnonzero(squares[1:] > 0)
        lengths = np.sqrt(squares[targets])
        directions = spans[targets] / (lengths + 1j * gaps[targets])
        starts = self._centres[circle] - 1j * directions * self._radii[circle]
        ends = starts + lengths * directions
        free = (_gaps(starts, ends, *self._discs) >= -_GRAZE).all(axis=1)
        columns = (targets, directions, lengths, np.abs(ends - self._goal))
        return list(zip(*(column[free].tolist() for column in columns), strict=True))

    def _room(self, circle: int, direction: complex) -> float:
        """The angle that can be travelled round a circle before it enters another disc."""
        (centres, radii), signed = self._discs, self._radii[circle]
        offsets, own = centres - self._centres[circle], abs(signed)
        apart = np.abs(offsets)
        crossing = (apart < own + radii - _GRAZE) & (apart > np.abs(own - radii) + _GRAZE)
        if not crossing.any():
            return math.inf
        apart, radii = apart[crossing], radii[crossing]
        half = np.arccos((own**2 + apart**2 - radii**2) / (2 * own * apart))
        middle = np.sign(signed) * np.angle(offsets[crossing] / (-1j * direction * signed))
        return float(((middle - half + _GRAZE) % math.tau).min())

    def _arc(self, circle: int, arrival: complex, turn: float) -> list[complex]:
        radius = self._radii[circle]
        angles = np.sign(radius) * np.linspace(0, turn, 1 + math.ceil(turn / _ARC_PIECE))
        return list((self._centres[circle] - 1j * arrival * np.exp(1j * angles) * radius).tolist())
