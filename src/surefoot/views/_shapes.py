"""A scene's visible geoms as triangle meshes, light enough for a browser."""

from dataclasses import dataclass

import mujoco
import numpy as np
import trimesh
from numpy.typing import NDArray

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.sim import TERRAIN, Recording, Scene, recorded_scene

_GEOM = mujoco.mjtGeom
_DRAWN_GROUPS = 3  # MuJoCo shows the geom groups below this one
_SMOOTH = 0.85  # the cosine between a face's normal and its corner's, below which it is a crease
_FLOOR = 150.0  # m, half the side of the square that stands for an endless plane


@dataclass(frozen=True)
class DrawnShape:
    """One geom, in its body's frame. `color` is RGBA from 0 to 1."""

    body: int
    vertices: Array
    faces: NDArray[np.intp]
    color: Array
    is_ground: bool


def scene_of(recording: Recording) -> Scene:
    if (scene := recorded_scene(recording)) is None:
        raise InputError(
            "a recording that was loaded or sent from another process holds no shapes to draw. "
            "Run its simulation again here: it repeats exactly."
        )
    if not len(recording.time):
        raise InputError("the recording is empty, so there is nothing to show")
    return scene


def drawn(model: mujoco.MjModel) -> list[int]:
    """The geoms that are seen."""
    shown = np.flatnonzero(model.geom_group < _DRAWN_GROUPS).tolist()
    return [geom for geom in shown if _color(model, geom)[3] > 0]


def shapes(model: mujoco.MjModel, region: Array, *, triangles: int) -> list[DrawnShape]:
    """The visible geoms.

    Args:
        model: A scene with its visual geoms.
        region: (2, 2) the least and greatest (x, y) that the ground must cover.
        triangles: The meshes of each robot are coarsened to about this many in all.
    """
    terrain = model.body(TERRAIN).id
    result = []
    for geom in drawn(model):
        mesh = _mesh(model, geom, region)
        if mesh is not None:
            axes = np.empty(9)
            mujoco.mju_quat2Mat(axes, model.geom_quat[geom])
            vertices = mesh[0] @ axes.reshape(3, 3).T + model.geom_pos[geom]
            body = int(model.geom_bodyid[geom])
            result.append(DrawnShape(body, vertices, mesh[1], _color(model, geom), body == terrain))
    by_root: dict[int, list[DrawnShape]] = {}
    for shape in result:
        by_root.setdefault(model.body_rootid[shape.body], []).append(shape)
    return [shape for group in by_root.values() for shape in _within(group, triangles)]


def with_creases(shape: DrawnShape) -> tuple[Array, np.ndarray]:
    """Vertices and faces, with corners at sharp edges doubled so that smooth shading keeps them."""
    corners = shape.vertices[shape.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    smooth = np.zeros_like(shape.vertices)
    np.add.at(smooth, shape.faces, normals[:, None])
    agreement = np.einsum(
        "fcx,fx->fc", trimesh.unitize(smooth)[shape.faces], trimesh.unitize(normals)
    )
    sharp, faces = agreement < _SMOOTH, shape.faces.copy()
    faces[sharp] = len(shape.vertices) + np.arange(sharp.sum())
    return np.concatenate([shape.vertices, corners[sharp]]), faces


def _color(model: mujoco.MjModel, geom: int) -> Array:
    own, material = model.geom_rgba[geom], model.geom_matid[geom]
    inherits = material >= 0 and (own == [0.5, 0.5, 0.5, 1]).all()
    return np.array(model.mat_rgba[material] if inherits else own, dtype=float)


def _mesh(model: mujoco.MjModel, geom: int, region: Array) -> tuple[Array, np.ndarray] | None:
    size, data = model.geom_size[geom], model.geom_dataid[geom]
    match _GEOM(model.geom_type[geom]):
        case _GEOM.mjGEOM_MESH | _GEOM.mjGEOM_SDF:
            vertices = model.mesh_vert[model.mesh_vertadr[data] :][: model.mesh_vertnum[data]]
            faces = model.mesh_face[model.mesh_faceadr[data] :][: model.mesh_facenum[data]]
            return vertices.astype(float), faces.astype(np.intp)
        case _GEOM.mjGEOM_PLANE:
            low, high = region + np.array([[-_FLOOR], [_FLOOR]])
            if size[:2].all():
                low, high = -size[:2], size[:2]
            x, y = np.transpose([low, high])
            return _sheet(x, y, np.zeros((2, 2)))
        case _GEOM.mjGEOM_HFIELD:
            return _height_field(model, data, region - model.geom_pos[geom, :2])
        case _GEOM.mjGEOM_BOX:
            made = trimesh.creation.box(2 * size)
        case _GEOM.mjGEOM_CYLINDER:
            made = trimesh.creation.cylinder(size[0], 2 * size[1], sections=28)
        case _GEOM.mjGEOM_CAPSULE:
            made = trimesh.creation.capsule(2 * size[1], size[0], count=[16, 12])
        case _GEOM.mjGEOM_SPHERE:
            made = trimesh.creation.icosphere(2, size[0])
        case _GEOM.mjGEOM_ELLIPSOID:
            made = trimesh.creation.icosphere(3).apply_scale(size)
        case _:
            return None
    return np.array(made.vertices), np.array(made.faces)


def _height_field(model: mujoco.MjModel, field: int, region: Array) -> tuple[Array, np.ndarray]:
    rows, columns = model.hfield_nrow[field], model.hfield_ncol[field]
    half_x, half_y, top, _ = model.hfield_size[field]
    z = model.hfield_data[model.hfield_adr[field] :][: rows * columns].reshape(rows, columns) * top
    x, y = np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows)
    keep_x = (x >= region[0, 0]) & (x <= region[1, 0])
    keep_y = (y >= region[0, 1]) & (y <= region[1, 1])
    return _sheet(x[keep_x], y[keep_y], z[np.ix_(keep_y, keep_x)])


def _sheet(x: Array, y: Array, z: Array) -> tuple[Array, np.ndarray]:
    """A grid of heights, cut into triangles as MuJoCo cuts it."""
    index = np.arange(z.size).reshape(z.shape)
    near, right, far, left = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([near, right, far, near, far, left], axis=-1).reshape(-1, 3)
    return np.stack([*np.meshgrid(x, y), z], axis=-1).reshape(-1, 3), faces


def _within(group: list[DrawnShape], budget: int) -> list[DrawnShape]:
    """The shapes, coarsened by one cell size until their triangles fit the budget."""
    if group[0].is_ground or sum(len(shape.faces) for shape in group) <= budget:
        return [shape for shape in group if len(shape.faces)]
    area = sum(trimesh.triangles.area(shape.vertices[shape.faces]).sum() for shape in group)
    cell = np.sqrt(area / budget)
    while True:
        coarse = [_clustered(shape, cell) for shape in group]
        excess = sum(len(shape.faces) for shape in coarse) / budget
        if excess <= 1:
            return [shape for shape in coarse if len(shape.faces)]
        cell *= max(1.1, excess**0.6)


def _clustered(shape: DrawnShape, cell: float) -> DrawnShape:
    """Merge the vertices in each cell of a grid (Rossignac and Borrel 1993)."""
    cells = np.floor((shape.vertices - shape.vertices.min(axis=0)) / cell).astype(np.int64)
    keys = np.ravel_multi_index(cells.T, cells.max(axis=0) + 1)
    _, cluster, counts = np.unique(keys, return_inverse=True, return_counts=True)
    vertices = np.column_stack([np.bincount(cluster, axis) / counts for axis in shape.vertices.T])
    faces = cluster[shape.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return DrawnShape(shape.body, vertices, faces, shape.color, shape.is_ground)
