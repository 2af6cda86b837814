"""Convex polygons in the plane, small enough to handle on every tick without SciPy."""

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry.plane import hull_of, margin_within, nearest_within


def convex_hull(points: Array) -> Array:
    """The hull's vertices, counter-clockwise; one or two where the points span no area."""
    return as_array(hull_of(corners(points)))


def as_array(points: list[complex]) -> Array:
    """(k, 2) of points on the ground."""
    return np.array([(point.real, point.imag) for point in points])


def corners(hull: Array) -> list[complex]:
    """The same hull as points on the ground."""
    return [complex(x, y) for x, y in hull.tolist()]


def clip(hull: Array, point: Array) -> Array:
    """The point of a convex hull, interior included, nearest to `point`."""
    nearest = nearest_within(corners(hull), complex(*point.tolist()))
    return np.array([nearest.real, nearest.imag])


def margin(hull: Array, point: Array) -> float:
    """Distance from `point` to a convex hull's boundary: positive inside, negative outside."""
    return margin_within(corners(hull), complex(*point.tolist()))


def half_planes(hull: Array) -> tuple[Array, Array]:
    """Unit outward normals and offsets, for which the hull is `normals @ p <= offsets`."""
    edges = np.roll(hull, -1, axis=0) - hull
    normals = edges[:, ::-1] * [1.0, -1.0] / np.linalg.norm(edges, axis=1, keepdims=True)
    return normals, np.einsum("ij,ij->i", normals, hull)
