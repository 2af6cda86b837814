"""Convex polygons in the plane, small enough to handle on every tick without SciPy."""

import math

import numpy as np

from surefoot._arguments import Array

_FLAT = 1e-12  # m²: a corner that spans less area than this lies on its neighbours' edge


def convex_hull(points: Array) -> Array:
    """The hull's vertices, counter-clockwise; one or two where the points span no area."""
    ordered = sorted(set(map(tuple, points.tolist())))
    if len(ordered) < 3:
        return np.array(ordered)

    def chain(sequence: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
        kept: list[tuple[float, ...]] = []
        for x, y in sequence:
            while len(kept) > 1:
                (ax, ay), (bx, by) = kept[-2:]
                if (bx - ax) * (y - ay) - (by - ay) * (x - ax) > 0:
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    return np.array(_without_flat_corners(chain(ordered) + chain(ordered[::-1])))


def _without_flat_corners(hull: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """Drop each corner that lies on the edge between its neighbours, or on one of them.

    The chains cannot do this: along an edge that is nearly parallel to y, rounding decides the
    order of the points, and a tolerance there would drop the edge's ends.
    """
    index = checked = 0
    while len(hull) > 2 and checked < len(hull):
        index %= len(hull)
        (ax, ay), (bx, by), (cx, cy) = hull[index - 1], hull[index], hull[(index + 1) % len(hull)]
        area = (bx - ax) * (cy - by) - (by - ay) * (cx - bx)
        if area <= _FLAT and (bx - ax) * (cx - bx) + (by - ay) * (cy - by) >= -_FLAT:
            del hull[index]
            checked = 0
        else:
            index, checked = index + 1, checked + 1
    return hull


def _nearest_on_boundary(hull: Array, point: Array) -> Array:
    px, py = point.tolist()
    vertices = hull.tolist()
    best, nearest = np.inf, (px, py)
    for (ax, ay), (bx, by) in zip(vertices, vertices[1:] + vertices[:1], strict=True):
        ex, ey, dx, dy = bx - ax, by - ay, px - ax, py - ay
        along = min(1.0, max(0.0, (ex * dx + ey * dy) / (ex * ex + ey * ey or 1.0)))
        distance = (dx - along * ex) ** 2 + (dy - along * ey) ** 2
        if distance < best:
            best, nearest = distance, (ax + along * ex, ay + along * ey)
    return np.array(nearest)


def clip(hull: Array, point: Array) -> Array:
    """The point of a convex hull, interior included, nearest to `point`."""
    (px, py), vertices = point.tolist(), hull.tolist()
    ax, ay = vertices[-1]
    for bx, by in vertices:
        if not (bx - ax) * (py - ay) - (by - ay) * (px - ax) >= 0 or len(vertices) < 3:
            return _nearest_on_boundary(hull, point)
        ax, ay = bx, by
    return point.copy()


def margin(hull: Array, point: Array) -> float:
    """Distance from `point` to a convex hull's boundary: positive inside, negative outside."""
    (px, py), vertices, least = point.tolist(), hull.tolist(), math.inf
    ax, ay = vertices[-1]
    for bx, by in vertices:
        ex, ey = bx - ax, by - ay
        depth = ex * (py - ay) - ey * (px - ax)
        if not depth >= 0 or len(vertices) < 3:
            return -math.dist(_nearest_on_boundary(hull, point), (px, py))
        depth /= math.hypot(ex, ey)
        least, ax, ay = depth if depth < least else least, bx, by
    return least


def half_planes(hull: Array) -> tuple[Array, Array]:
    """Unit outward normals and offsets, for which the hull is `normals @ p <= offsets`."""
    edges = np.roll(hull, -1, axis=0) - hull
    normals = edges[:, ::-1] * [1.0, -1.0] / np.linalg.norm(edges, axis=1, keepdims=True)
    return normals, np.einsum("ij,ij->i", normals, hull)
