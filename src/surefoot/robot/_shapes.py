"""Points on the surfaces of a model's shapes, in the world frame."""

from collections.abc import Iterable

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array

_Type = mujoco.mjtGeom
_CORNERS = np.array([[x, y, z] for x in (-1.0, 1) for y in (-1.0, 1) for z in (-1.0, 1)])
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_RIM = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_ON_END = np.cos(np.radians(3))


def solid_geoms(model: mujoco.MjModel, bodies: Iterable[int]) -> list[int]:
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    return np.flatnonzero(solid & np.isin(model.geom_bodyid, list(bodies))).tolist()


def colliding_pairs(model: mujoco.MjModel) -> NDArray[np.intp]:
    """(n, 2) geoms that MuJoCo tests against each other: by their masks, or as listed pairs."""
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity)
    pairs = solid[np.transpose(np.triu_indices(len(solid), 1))]
    kinds, affinities = model.geom_contype[pairs], model.geom_conaffinity[pairs]
    bodies = np.sort(model.geom_bodyid[pairs], axis=1)
    upper, lower = np.sort(model.body_weldid[bodies], axis=1).T
    jointed = (upper == model.body_weldid[model.body_parentid[lower]]) & (upper != 0)
    jointed &= not model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_FILTERPARENT
    excluded = np.isin((bodies[:, 0] << 16) + bodies[:, 1], model.exclude_signature)
    masked = (kinds & affinities[:, ::-1]).any(axis=1) & (upper != lower) & ~jointed & ~excluded
    explicit = np.sort(np.column_stack([model.pair_geom1, model.pair_geom2]), axis=1)
    return np.unique(np.vstack([pairs[masked], explicit]), axis=0)


def surface_points(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: Iterable[int], towards: Array | None = None
) -> Array:
    """(n, 3) points that include each shape's extremes along `towards`, or along the axes."""
    directions = _AXES if towards is None else towards[None]
    points = [np.zeros((0, 3))]
    for geom in geoms:
        axes = data.geom_xmat[geom].reshape(3, 3)
        points.append(_local_points(model, geom, directions @ axes) @ axes.T + data.geom_xpos[geom])
    return np.vstack(points)


def _local_points(model: mujoco.MjModel, geom: int, directions: Array) -> Array:
    kind, size = int(model.geom_type[geom]), model.geom_size[geom]
    if kind == _Type.mjGEOM_SPHERE:
        return size[0] * directions
    if kind == _Type.mjGEOM_ELLIPSOID:
        return size**2 * directions / np.linalg.norm(size * directions, axis=1, keepdims=True)
    if kind in (_Type.mjGEOM_CAPSULE, _Type.mjGEOM_CYLINDER):
        angles = _RIM + np.arctan2(directions[0, 1], directions[0, 0])
        rim = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        if len(directions) == 1 and abs(directions[0, 2]) < _ON_END:
            rim = rim[:1]  # On its side or its edge, it touches along a line or at a point.
        end = size[0] * (directions if kind == _Type.mjGEOM_CAPSULE else rim)
        shift = np.array([0, 0, size[1]])
        return np.vstack([end + shift, end - shift])
    if kind in (_Type.mjGEOM_MESH, _Type.mjGEOM_SDF):
        mesh = model.geom_dataid[geom]
        start = model.mesh_vertadr[mesh]
        return model.mesh_vert[start : start + model.mesh_vertnum[mesh]].astype(float)
    return _CORNERS * size
