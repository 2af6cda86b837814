"""The flat underside of a foot, from its collision shapes."""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import convex_hull, frame_of, unit
from surefoot.robot._recognise.tree import Tree
from surefoot.robot._shapes import surface_points
from surefoot.robot._ties import first_least

MAX_CORNERS = 8
_FLATNESS = 0.002
"""Of the leg's length: how far above the floor a point may be and count as touching."""
_NARROWEST = 0.02
"""Of the leg's length: a patch narrower than this is a line, or a point."""
_STEEPEST = np.cos(np.radians(65))


@dataclass(frozen=True)
class Sole:
    """A contact patch in the zero pose's world frame.

    Attributes:
        axes: Columns forward, left and up.
        polygon: (k, 2), counter-clockwise about `center`. One point, two, or an area; none where
            the foot has no collision shape.
    """

    center: Array
    axes: Array
    polygon: Array


def find_sole(tree: Tree, foot: int, length: float, forward: Array, up: Array) -> Sole:
    """The largest flat patch that faces roughly down, by preference the one that is level."""
    geoms = tree.geoms(foot)
    if not geoms:
        return lowest_point(tree.points(foot), frame_of(forward, up), solid=False)

    def patch(normal: Array) -> Sole:
        points = surface_points(tree.model, tree.data, geoms, -normal)
        return sole_of_points(points, frame_of(forward, normal), length)

    def merit(sole: Sole) -> float:
        extent = np.ptp(sole.polygon, axis=0).max()
        return float((area(sole.polygon) + 0.01 * length * extent) * (sole.axes[:, 2] @ up) ** 2)

    level = patch(up)
    points = surface_points(tree.model, tree.data, geoms, -up)
    patches = [*map(patch, _downward_faces(points, level.axes))] or [level]
    best = patches[first_least([-merit(each) for each in patches], 1e-9 * length**2)]
    return best if merit(best) > 1.5 * merit(level) else level


def _downward_faces(points: Array, axes: Array) -> list[Array]:
    """Upward normals of the hull's largest faces below, and of its longest edges from the side."""
    from scipy.spatial import ConvexHull, QhullError

    side_view = convex_hull(points @ axes[:, [0, 2]])
    edges = np.roll(side_view, -1, axis=0) - side_view
    edges = edges[_largest_first(np.linalg.norm(edges, axis=1))]
    normals = [unit(axes @ [-dz, 0, dx]) for dx, dz in edges]
    normals = [normal for normal in normals if normal @ axes[:, 2] > _STEEPEST][:3]
    try:
        hull = ConvexHull(points)
    except QhullError:
        return normals
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    faces = -hull.equations[_largest_first(np.linalg.norm(np.cross(b - a, c - a), axis=1)), :3]
    return [*faces[faces @ axes[:, 2] > _STEEPEST][:6], *normals]


def _largest_first(sizes: Array) -> np.ndarray:
    """Indices; sizes that differ only by rounding keep their order."""
    return np.argsort(-sizes.round(12), kind="stable")


def lowest_point(points: Array, axes: Array, *, solid: bool = True) -> Sole:
    return Sole(points[first_least(points @ axes[:, 2])], axes, np.zeros((int(solid), 2)))


def sole_of_points(points: Array, axes: Array, length: float) -> Sole:
    """The patch that `points` make on a floor whose normal is the last of `axes`."""
    local = points @ axes
    floor = local[:, 2].min()
    outline = _simplified(convex_hull(local[local[:, 2] <= floor + _FLATNESS * length, :2]))
    gaps = np.linalg.norm(outline[:, None] - outline, axis=2)
    if gaps.max() < 3 * _NARROWEST * length:
        return lowest_point(points, axes)
    if area(outline) < _NARROWEST * length * gaps.max() / 2:
        outline = _center_line(outline)
    center = _centroid(outline)
    return Sole(axes @ [*center, floor], axes, outline - center)


def _center_line(outline: Array) -> Array:
    middle = outline.mean(axis=0)
    along = np.linalg.svd(outline - middle)[2][0]
    along *= np.sign(along[first_least(-np.abs(along))])
    reach = (outline - middle) @ along
    return middle + np.outer([reach.min(), reach.max()], along)


def _crosses(polygon: Array) -> Array:
    following = np.roll(polygon, -1, axis=0)
    return polygon[:, 0] * following[:, 1] - polygon[:, 1] * following[:, 0]


def area(polygon: Array) -> float:
    return float(_crosses(polygon).sum() / 2)


def _centroid(polygon: Array) -> Array:
    if len(polygon) < 3:
        return polygon.mean(axis=0)
    return _crosses(polygon) @ (polygon + np.roll(polygon, -1, axis=0)) / (6 * area(polygon))


def _simplified(polygon: Array) -> Array:
    """Cut off the corners that matter least, so that the result stays inside the original."""
    negligible = 0.002 * area(polygon)
    while len(polygon) > 3:
        before = np.roll(polygon, 1, axis=0) - polygon
        after = np.roll(polygon, -1, axis=0) - polygon
        losses = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]) / 2
        if len(polygon) <= MAX_CORNERS and losses.min() > negligible:
            break
        polygon = np.delete(polygon, first_least(losses, 1e-6 * negligible), axis=0)
    return polygon
