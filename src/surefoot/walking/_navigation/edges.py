"""The edges of a height map that a route must not cross. Points on the ground are complex."""

import cmath
import itertools
import math
from collections.abc import Callable, Iterator

from surefoot._geometry import dot
from surefoot.body import Biped
from surefoot.walking._gait.ground import HeightMap, height_at
from surefoot.walking._navigation.route import Polyline

_RING = [cmath.rect(1, math.tau * index / 12) for index in range(12)]
_EDGE, _HIGHEST = 0.1, 0.36  # in legs: the least rise that is an edge, and the most that is a stair
_HEAD_ON = math.cos(math.radians(35))
_MARGIN = 0.05  # in legs, beside the feet
_CLEARANCE = 1.4  # times the feet's half width: how far from an edge a route is kept
_MOST_ROUNDS = 25
_REFUSAL = "no way was found that takes the map's stairs head on and keeps off its drops"

Planner = Callable[[list[complex], float], Polyline | str]


def route_on_map(plan: Planner, height: HeightMap, biped: Biped) -> Polyline | str:
    """A route that takes stairs only head on, and nothing higher at all; or why there is none.

    `plan` finds one round discs of a radius. Each edge that it meets wrongly becomes another disc.
    """
    reach = biped.width / 2 + biped.sole.imag + _MARGIN * biped.leg
    edges: list[complex] = []
    for _ in range(_MOST_ROUNDS):
        route = plan(edges, _CLEARANCE * reach)
        if isinstance(route, str):
            return _REFUSAL if edges else route
        found = list(_barring(route, height, reach, biped.leg))
        if not found:
            return route
        known = len(edges)
        for edge in found:
            if all(abs(edge - other) > reach / 3 for other in edges):
                edges.append(edge)
        if len(edges) == known:  # only those that it stands beside already
            return route
    return _REFUSAL


def _barring(route: Polyline, height: HeightMap, reach: float, leg: float) -> Iterator[complex]:
    for start, end in itertools.pairwise(route.points.tolist()):
        count = math.ceil(2 * abs(end - start) / reach)
        for index in range(1, count + 1):
            centre = start + (end - start) * index / count
            ring = [height_at(height, centre + reach * way) for way in _RING]
            rise, at = max((abs(ring[i] - ring[i - 1]), i) for i in range(len(_RING)))
            if rise < _EDGE * leg:
                continue
            uphill = sum(z * way for z, way in zip(ring, _RING, strict=True))
            square = abs(dot(uphill, end - start)) > _HEAD_ON * abs(uphill * (end - start))
            if rise > _HIGHEST * leg or not square:
                yield centre + reach * (_RING[at] + _RING[at - 1]) / 2
