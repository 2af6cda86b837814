"""Friction cones and contact wrench cones, in face form (C F ≤ 0) and span form (F = R a, a ≥ 0).

Everything here is in the contact's frame, whose z axis is the surface normal.
"""

import functools
import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import polygons
from surefoot.errors import InputError
from surefoot.mechanics.spatial import _rank, wrench_transform

__all__ = [
    "clip_to_support",
    "contact_cone",
    "friction_margin",
    "pyramid_faces",
    "pyramid_rays",
    "rectangle_faces",
    "soft_finger_margin",
    "span_to_faces",
    "support_margin",
    "wrench_rays",
]

_SAME = 1e-9  # unit normals, or vertices in metres, that differ by less are one


def friction_margin(force: ArrayLike, friction: float) -> float:
    """μ f_z − |f_t| in N, for a point contact: at least zero inside the round cone."""
    fx, fy, fz = finite_array("force", force, (3,))
    return number("friction", friction, above=0) * fz - math.hypot(fx, fy)


def soft_finger_margin(wrench: ArrayLike, friction: float, torsional_friction: float) -> float:
    """f_z − sqrt(|f_t|²/μ² + n_z²/μ_n²) in N: at least zero where a soft finger holds.

    `wrench` is (6,), and `torsional_friction` is μ_n in metres.
    """
    fx, fy, fz, _, _, nz = finite_array("wrench", wrench, (6,))
    mu = number("friction", friction, above=0)
    mu_n = number("torsional_friction", torsional_friction, above=0)
    return fz - math.hypot(fx / mu, fy / mu, nz / mu_n)


def pyramid_rays(friction: float, *, sides: int = 4, turn: float = 0.0) -> Array:
    """(3, sides) edges of the pyramid inscribed in the round cone, each with f_z = 1.

    The first edge leans `turn` radians from the x axis. In its worst direction the pyramid has
    friction μ cos(π/sides); divide `friction` by that cosine for the circumscribed one.
    """
    mu = number("friction", friction, at_least=0)
    if not isinstance(sides, int | np.integer) or sides < 3:
        raise InputError(f"sides must be a whole number of at least 3, not {sides!r}")
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    return np.array([mu * np.cos(angles), mu * np.sin(angles), np.ones(sides)])


def pyramid_faces(friction: float, *, sides: int = 4, turn: float = 0.0) -> Array:
    """(sides, 3) faces of the pyramid that `pyramid_rays` spans."""
    faces = pyramid_rays(1.0, sides=sides, turn=turn + np.pi / max(sides, 1)).T
    faces[:, 2] = -number("friction", friction, above=0) * np.cos(np.pi / sides)
    return faces


def rectangle_faces(half_length: float, half_width: float, friction: float) -> Array:
    """(16, 6) faces of a rectangular sole's wrench cone at its centre (Caron et al. 2015).

    `friction` bounds f_x and f_y separately: pass μ/√2 to stay inside the round cone.
    """
    X = number("half_length", half_length, above=0)
    Y = number("half_width", half_width, above=0)
    mu = number("friction", friction, above=0)
    rows: list[list[float]] = []
    for a in (1, -1):
        rows += [[a, 0, -mu, 0, 0, 0], [0, a, -mu, 0, 0, 0]]
        rows += [[0, 0, -Y, a, 0, 0], [0, 0, -X, 0, a, 0]]
    for yaw, a, b in itertools.product((1, -1), repeat=3):
        rows.append([a * Y, b * X, -mu * (X + Y), yaw * a * mu, yaw * b * mu, yaw])
    return np.array(rows, dtype=float)


def wrench_rays(points: ArrayLike, friction: float, *, sides: int = 4) -> Array:
    """(6, k sides) span form: the wrenches at the origin of every pyramid edge at every point.

    `points` (k, 2) lie in the contact plane. The pyramid is inscribed in the round cone, with a
    face across the x axis: four sides give the forces (±μ/√2, ±μ/√2, 1).
    """
    rays = pyramid_rays(friction, sides=sides, turn=np.pi / max(sides, 1))
    return np.hstack([wrench_transform((x, y, 0))[:, :3] @ rays for x, y in _plane_points(points)])


def span_to_faces(rays: ArrayLike, axis: ArrayLike) -> tuple[Array, Array]:
    """Face form of the cone spanned by the columns of `rays` (n, k).

    `axis` (n,) is any direction that has a positive product with every ray, such as f_z.

    Returns:
        An orthonormal `basis` (n, d) of the cone's span, the identity where d = n, and unit
        `faces` (m, d). The cone is the set of `basis @ y` with `faces @ y <= 0`.
    """
    spanning = finite_array("rays", rays, (None, None))
    up = finite_array("axis", axis, (len(spanning),))
    if not spanning.size or (up @ spanning).min() <= 0:
        raise InputError("axis must have a positive product with each of one or more rays")
    U, s, _ = np.linalg.svd(spanning, full_matrices=False)
    rank = _rank(s)
    basis = np.eye(rank) if rank == len(spanning) else U[:, :rank]
    section = (basis.T @ spanning / (up @ spanning)).T
    if rank == 1:
        return basis, -np.sign(section[:1])
    centre = section.mean(axis=0)
    # Whitened, since forces and moments differ in scale and qhull's tolerance is absolute.
    coordinates, spread, directions = np.linalg.svd(section - centre, full_matrices=False)
    normals, offsets = _facets(coordinates[:, : rank - 1])
    normals = normals / spread[: rank - 1] @ directions[: rank - 1]
    faces = normals + np.outer(offsets - normals @ centre, up @ basis)
    return basis, _distinct(faces / np.linalg.norm(faces, axis=1, keepdims=True))


def contact_cone(points: ArrayLike, friction: float) -> tuple[Array, Array]:
    """The wrenches, at the frame's origin, that a point, a line or a convex polygon can carry.

    Exact for the four-sided pyramid inscribed in the round cone of `friction` at every one of
    `points` (k, 2). The answer is cached, so its arrays are read-only.

    Returns:
        An orthonormal `basis` (6, d), with d = 3 for a point, 5 for a line and 6 (the identity)
        for a polygon, and unit `faces` (m, d). `basis @ y` is admissible if `faces @ y <= 0`.
    """
    return _cached_cone(_plane_points(points).tobytes(), number("friction", friction, at_least=0))


def support_margin(points: ArrayLike, point: ArrayLike) -> float:
    """Distance in m from `point` (2,) to the edge of the hull of `points`; negative outside."""
    hull = polygons.convex_hull(_plane_points(points))
    return polygons.margin(hull, finite_array("point", point, (2,)))


def clip_to_support(points: ArrayLike, point: ArrayLike) -> Array:
    """The place in the hull of `points` (k, 2) that is nearest to `point` (2,)."""
    hull = polygons.convex_hull(_plane_points(points))
    return polygons.clip(hull, finite_array("point", point, (2,)))


def _plane_points(points: ArrayLike) -> Array:
    array = finite_array("points", points, (None, 2))
    if not len(array):
        raise InputError("points must hold at least one point")
    return array


@functools.lru_cache(maxsize=256)
def _cached_cone(vertices: bytes, friction: float) -> tuple[Array, Array]:
    hull = polygons.convex_hull(np.frombuffer(vertices).reshape(-1, 2))
    centre = hull.mean(axis=0)
    corners = np.abs(hull - centre)
    if friction > 0 and len(hull) == 4 and np.ptp(corners, axis=0).max() < _SAME:
        faces = rectangle_faces(corners[0, 0], corners[0, 1], friction / math.sqrt(2))
        faces = faces @ wrench_transform((-centre[0], -centre[1], 0))
        basis, faces = np.eye(6), faces / np.linalg.norm(faces, axis=1, keepdims=True)
    else:
        basis, faces = span_to_faces(wrench_rays(hull, friction), np.eye(6)[2])
    basis.flags.writeable = faces.flags.writeable = False
    return basis, faces


def _facets(points: Array) -> tuple[Array, Array]:
    """The hull of `points` as `normals @ p + offsets <= 0`."""
    if points.shape[1] == 1:
        return np.array([[1.0], [-1.0]]), np.array([-points.max(), points.min()])
    from scipy.spatial import ConvexHull

    equations = ConvexHull(points, qhull_options="Qx Q12 C-1e-11").equations
    return equations[:, :-1], equations[:, -1]


def _distinct(faces: Array) -> Array:
    """`faces` without repeats: qhull splits each facet into simplices."""
    kept = faces[:1]
    for face in faces[1:]:
        if np.abs(kept - face).max(axis=1).min() > _SAME:
            kept = np.vstack([kept, face])
    return kept
