"""Scalar geometry for each tick. Points on the ground are complex numbers, x + iy.

Multiplying by `facing(yaw)` turns a point, and dividing takes it into that heading's axes.
"""

import math

_FLAT: float = 1e-12  # m²: a corner that spans less area than this lies on its neighbours' edge


def facing(yaw: float) -> complex:
    """The unit vector at a yaw."""
    return complex(math.cos(yaw), math.sin(yaw))


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def wrapped(angle: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle, math.tau)


def shortened(vector: complex, most: float) -> complex:
    length = abs(vector)
    return vector if length <= most else vector * (most / length)


def boxed(point: complex, half: complex) -> complex:
    """The nearest point of the rectangle with corners ±half."""
    return complex(clip(point.real, -half.real, half.real), clip(point.imag, -half.imag, half.imag))


def along(vector: complex, axis: complex) -> float:
    """The multiple of `axis` nearest to `vector`."""
    return (vector / axis).real if axis != 0 else 0.0


def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


def smoothstep(share: float) -> float:
    """Rises from 0 to 1 over [0, 1], level at both ends."""
    return 0.0 if share <= 0 else 1.0 if share >= 1 else share * share * (3 - 2 * share)


def euler_quaternion(roll: float, pitch: float, yaw: float) -> tuple[float, float, float, float]:
    """Yaw about z, then pitch about the new y, then roll about the new x."""
    turn = facing(yaw / 2)
    a, b = math.cos(pitch / 2) * turn, 1j * math.sin(pitch / 2) * turn
    if roll:
        cosine, sine = math.cos(roll / 2), math.sin(roll / 2)
        a, b = cosine * a - sine * b, cosine * b + sine * a
    return a.real, b.real, b.imag, a.imag


def nearest_within(hull: list[complex], point: complex) -> complex:
    """The point of a counter-clockwise convex hull, interior included, nearest to `point`."""
    return point if _depth(hull, point) >= 0 else _nearest_on_boundary(hull, point)


def margin_within(hull: list[complex], point: complex) -> float:
    """Distance from `point` to such a hull's boundary: positive inside, negative outside."""
    depth = _depth(hull, point)
    return depth if depth >= 0 else -abs(_nearest_on_boundary(hull, point) - point)


def _depth(hull: list[complex], point: complex) -> float:
    """The distance to the nearest edge from inside, or -1 from outside."""
    if len(hull) < 3:
        return -1.0
    least = math.inf
    for index in range(len(hull)):
        start: complex = hull[index - 1]
        end: complex = hull[index]
        inward = dot(1j * (end - start), point - start)
        if not inward >= 0:
            return -1.0
        least = min(least, inward / abs(end - start))
    return least


def _nearest_on_boundary(hull: list[complex], point: complex) -> complex:
    best, nearest = math.inf, point
    for index in range(len(hull)):
        start: complex = hull[index - 1]
        end: complex = hull[index]
        foot = start + clip(along(point - start, end - start), 0.0, 1.0) * (end - start)
        if abs(point - foot) < best:
            best, nearest = abs(point - foot), foot
    return nearest


def hull_of(points: list[complex]) -> list[complex]:
    """The convex hull's corners, counter-clockwise; one or two where the points span no area."""
    ordered = [complex(x, y) for x, y in sorted({(each.real, each.imag) for each in points})]
    if len(ordered) < 3:
        return ordered
    return _without_flat_corners(_chain(ordered) + _chain(ordered[::-1]))


def _chain(points: list[complex]) -> list[complex]:
    """Half of the hull, by Andrew's monotone chain."""
    kept: list[complex] = []
    for point in points:
        while len(kept) > 1 and _area(kept[-2], kept[-1], point) <= 0:
            kept.pop()
        kept.append(point)
    return kept[:-1]


def _area(a: complex, b: complex, c: complex) -> float:
    """Twice that of a triangle; positive if its corners run counter-clockwise."""
    return dot(1j * (b - a), c - a)


def _without_flat_corners(hull: list[complex]) -> list[complex]:
    """Drop each corner that lies on the edge between its neighbours, or on one of them.

    The chains cannot do this: along an edge that is nearly parallel to y, rounding decides the
    order of the points, and a tolerance there would drop the edge's ends.
    """
    index = checked = 0
    while len(hull) > 2 and checked < len(hull):
        index %= len(hull)
        a: complex = hull[index - 1]
        b: complex = hull[index]
        c: complex = hull[(index + 1) % len(hull)]
        if _area(a, b, c) <= _FLAT and dot(b - a, c - b) >= -_FLAT:
            del hull[index]
            checked = 0
        else:
            index, checked = index + 1, checked + 1
    return hull
