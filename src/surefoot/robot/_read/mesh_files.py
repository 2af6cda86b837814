"""Mesh files as vertices and faces."""

import contextlib
import functools
import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array
from surefoot.errors import InputError

MAX_MESH_BYTES = 256 * 2**20
_MUJOCO_MAX_STL_FACES = 200_000
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_TO_Z_UP = {
    "X_UP": np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]]),
    "Y_UP": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
}
_GLTF = ("glb", "gltf")
_SHEET_THICKNESS = 1e-3
"""Of a flat mesh's hull, as a fraction of its extent: MuJoCo needs a volume to collide with."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """A file's triangles, in metres where it states a unit.

    Attributes:
        to_z_up: The rotation that a COLLADA or glTF file's up axis calls for, not yet applied.
    """

    vertices: Array
    faces: NDArray[np.int64]
    to_z_up: Array | None = None

    @functools.cached_property
    def is_flat(self) -> bool:
        spread = np.linalg.svd(np.cov(self.vertices.T), compute_uv=False)
        return bool(spread[2] <= 1e-10 * spread[0])

    @functools.cached_property
    def hull(self) -> Array:
        """The corners of the convex hull, which is all that MuJoCo collides with."""
        from scipy.spatial import ConvexHull

        points = self.vertices
        if self.is_flat:
            step = np.eye(3) * np.ptp(points, axis=0).max() * _SHEET_THICKNESS / 2
            points = np.vstack([points + offset for offset in (*step, *-step)])
        return points[np.sort(ConvexHull(points, qhull_options="Qt Q12").vertices)]


def mujoco_reads(path: Path) -> bool:
    """Whether `path` is a binary STL file that MuJoCo accepts as it is."""
    return 4 <= _binary_stl_faces(path) <= _MUJOCO_MAX_STL_FACES


def states_another_up_axis(path: Path) -> bool:
    """Whether `path` is not z-up: glTF never is, and a COLLADA file says so in its header."""
    if path.suffix.lower() != ".dae":
        return path.suffix[1:].lower() in _GLTF
    with contextlib.suppress(OSError), path.open("rb") as file:
        return re.search(rb"<up_axis>\s*[XY]_UP", file.read(2**14)) is not None
    return False


def _binary_stl_faces(path: Path) -> int:
    if path.suffix.lower() != ".stl":
        return 0
    with path.open("rb") as file:
        count = int.from_bytes(file.read(84)[80:], "little")
    return count if path.stat().st_size == 84 + count * _STL_FACE.itemsize else 0


def read_mesh(path: Path) -> Mesh:
    """Raises `InputError` with the reason if the file holds no usable mesh."""
    try:
        status = path.stat()
        if status.st_size > MAX_MESH_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_MESH_BYTES // 2**20} MB")
        return _read(path, status.st_mtime_ns, status.st_size)
    except Exception as error:  # Mesh parsers raise anything at all on a damaged file.
        raise InputError(str(error) or type(error).__name__) from None


@functools.lru_cache(maxsize=256)
def _read(path: Path, *_version: int) -> Mesh:
    mesh = _read_binary_stl(path) if _binary_stl_faces(path) else _read_with_trimesh(path)
    if len(mesh.faces) == 0 or not np.ptp(mesh.vertices, axis=0).any():
        raise ValueError("it holds no triangles")
    if not np.isfinite(mesh.vertices).all():
        raise ValueError("it holds NaN or infinity")
    return mesh


def _read_binary_stl(path: Path) -> Mesh:
    """Most robots use nothing else, and reading them here takes less than importing trimesh."""
    corners = np.fromfile(path, _STL_FACE, offset=84)["corners"].reshape(-1, 3)
    keys = corners.astype(float) @ np.array([1.0, np.pi, np.e**2])
    _, index = np.unique(keys, return_inverse=True)
    vertices = np.empty((index.max() + 1, 3))
    vertices[index] = corners
    return Mesh(vertices, index.reshape(-1, 3))


def _read_with_trimesh(path: Path) -> Mesh:
    import trimesh

    content, kind = path.read_bytes(), path.suffix[1:].lower()
    if content.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; run git lfs pull")
    metres, to_z_up = 1.0, _TO_Z_UP["Y_UP"] if kind in _GLTF else None
    if kind == "dae":
        if b"<!ENTITY" in content:
            raise ValueError("it declares XML entities")
        if unit := re.search(rb"<unit[^>]*\bmeter\s*=\s*[\"']([^\"']+)", content):
            metres = float(unit[1].replace(b",", b"."))
        if up := re.search(rb"<up_axis>\s*(\w+)", content):
            to_z_up = _TO_Z_UP.get(up[1].decode().upper())
        # One broken reference to a texture would make the reader drop the shape that wears it.
        looks = rb"<(bind_material|library_(?:effects|materials|images))\s*>.*?</\1\s*>"
        content = re.sub(looks, b"", content, flags=re.DOTALL)
    buffers = trimesh.resolvers.FilePathResolver(str(path)) if kind in _GLTF else None
    scene = trimesh.load_scene(io.BytesIO(content), kind, buffers, skip_materials=True)
    vertices, faces, count = [np.zeros((0, 3))], [np.zeros((0, 3), dtype=np.int64)], 0
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            vertices.append(trimesh.transform_points(part.vertices, transform) * metres)
            faces.append(part.faces[:, :: -1 if np.linalg.det(transform) < 0 else 1] + count)
            count += len(part.vertices)
    return Mesh(np.vstack(vertices), np.vstack(faces), to_z_up)
