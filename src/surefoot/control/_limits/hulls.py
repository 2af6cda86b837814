"""A robot's collision shapes as hulls of few points, and the pairs of them that can meet."""

import functools
import itertools
from typing import NamedTuple

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.control._joints import robot_size
from surefoot.control._kinematics import Kinematics
from surefoot.robot import Robot, colliding_pairs

_GEOM = mujoco.mjtGeom
_DIRECTIONS = 500  # along which a hull is compared with its shape
_TOLERANCE = 1e-3  # of the robot's size: how far within its shape a hull may lie
_MOST_POINTS = 96
_FAR = 0.5  # of the robot's size: distances in the stance are measured no further


class Hull(NamedTuple):
    """All within `radius` of the hull of (k, 3) `points`, which are in the frame of `body`."""

    body: int
    geoms: tuple[int, ...]
    points: Array
    radius: float


@functools.lru_cache(maxsize=8)
def hulls_of(robot: Robot) -> tuple[Hull, ...]:
    """One for each collision shape, but one for all those of a foot's body: they are often pegs."""
    model, tolerance = robot.model, _TOLERANCE * robot_size(robot)
    feet = {model.body(name).id for foot in robot.feet for name in foot.bodies}
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    solid &= ~np.isin(model.geom_type, [int(_GEOM.mjGEOM_PLANE), int(_GEOM.mjGEOM_HFIELD)])
    groups: dict[tuple[int, int], list[int]] = {}
    for geom in np.flatnonzero(solid).tolist():
        body = int(model.geom_bodyid[geom])
        groups.setdefault((body, -1 if body in feet else geom), []).append(geom)
    return tuple(_hull(model, body, geoms, tolerance) for (body, _), geoms in groups.items())


@functools.lru_cache(maxsize=8)
def stance_gaps(robot: Robot) -> dict[tuple[int, int], float]:
    """The distance in the stance of each pair of `hulls_of` that are on different bodies."""
    model, data, hulls = robot.model, Kinematics(robot).data, hulls_of(robot)
    far = _FAR * robot_size(robot)
    return {
        (i, j): min(
            mujoco.mj_geomDistance(model, data, *geoms, far, None)
            for geoms in itertools.product(first.geoms, second.geoms)
        )
        for (i, first), (j, second) in itertools.combinations(enumerate(hulls), 2)
        if first.body != second.body
    }


def meeting_hulls(robot: Robot) -> set[tuple[int, int]]:
    """The pairs of `hulls_of` that have shapes which can collide."""
    hull_of = {geom: index for index, hull in enumerate(hulls_of(robot)) for geom in hull.geoms}
    pairs = colliding_pairs(robot.model).tolist()
    return {(hull_of[a], hull_of[b]) for a, b in pairs if a in hull_of and b in hull_of}


def _hull(model: mujoco.MjModel, body: int, geoms: list[int], tolerance: float) -> Hull:
    kind, (radius, half, _) = model.geom_type[geoms[0]], model.geom_size[geoms[0]]
    if len(geoms) == 1 and kind in (_GEOM.mjGEOM_SPHERE, _GEOM.mjGEOM_CAPSULE):
        ends = [-half, half] if kind == _GEOM.mjGEOM_CAPSULE else [0.0]
        line = np.outer(ends, matrix_of(model.geom_quat[geoms[0]])[:, 2])
        return Hull(body, tuple(geoms), model.geom_pos[geoms[0]] + line, float(radius))
    directions = _spread_directions()
    points = np.vstack([_extremes(model, geom, directions) for geom in geoms])
    reach = directions @ points.T
    furthest, covered, kept = reach.max(axis=1), np.full(len(directions), -np.inf), list[int]()
    while len(kept) < _MOST_POINTS and (missing := furthest - covered).max() > tolerance:
        kept.append(int(reach[missing.argmax()].argmax()))
        covered = np.maximum(covered, reach[:, kept[-1]])
    return Hull(body, tuple(geoms), points[kept], 0.0)


@functools.cache
def _spread_directions() -> Array:
    """Evenly over the sphere, on Fibonacci's lattice."""
    count = np.arange(_DIRECTIONS) + 0.5
    z, angle = 1 - 2 * count / _DIRECTIONS, np.pi * (1 + np.sqrt(5)) * count
    across = np.sqrt(1 - z**2)
    return np.column_stack([across * np.cos(angle), across * np.sin(angle), z])


def _extremes(model: mujoco.MjModel, geom: int, directions: Array) -> Array:
    """A geom's furthest points in these directions, in its body's frame."""
    kind, size = model.geom_type[geom], model.geom_size[geom]
    axes = matrix_of(model.geom_quat[geom])
    local = directions @ axes
    end = np.outer(np.sign(local[:, 2]), (0, 0, size[1]))
    if kind == _GEOM.mjGEOM_SPHERE:
        points = size[0] * local
    elif kind == _GEOM.mjGEOM_CAPSULE:
        points = size[0] * local + end
    elif kind == _GEOM.mjGEOM_CYLINDER:
        angle = np.arctan2(local[:, 1], local[:, 0])
        points = size[0] * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) + end
    elif kind == _GEOM.mjGEOM_ELLIPSOID:
        points = size**2 * local / np.linalg.norm(size * local, axis=1, keepdims=True)
    elif kind == _GEOM.mjGEOM_BOX:
        points = size * np.sign(local)
    else:
        corners = _mesh_corners(model, model.geom_dataid[geom])
        points = corners[(local.astype(np.float32) @ corners.T).argmax(axis=1)]
    return model.geom_pos[geom] + points @ axes.T


def _mesh_corners(model: mujoco.MjModel, mesh: int) -> Array:
    """Its vertices, or only those of its hull where MuJoCo has found that."""
    start, graph = model.mesh_vertadr[mesh], model.mesh_graphadr[mesh]
    vertices = model.mesh_vert[start : start + model.mesh_vertnum[mesh]]
    if graph < 0:
        return vertices
    count = model.mesh_graph[graph]
    return vertices[model.mesh_graph[graph + 2 + count : graph + 2 + 2 * count]]
