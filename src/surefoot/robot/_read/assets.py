"""Pointing a spec at its meshes and textures, and leaving out the shapes that cannot be built."""

import contextlib
import re
from collections import defaultdict
from pathlib import Path

import mujoco
import numpy as np

from surefoot.errors import InputError
from surefoot.robot._findings import Findings, Severity
from surefoot.robot._read.file_search import locate
from surefoot.robot._read.mesh_files import mujoco_reads, read_mesh, states_another_up_axis
from surefoot.robot._read.ros_packages import Packages
from surefoot.robot._read.source import Source
from surefoot.robot._read.up_axis import up_axis_fits

_Type = mujoco.mjtGeom
_DIMENSIONS = {
    _Type.mjGEOM_SPHERE: 1,
    _Type.mjGEOM_CAPSULE: 2,
    _Type.mjGEOM_CYLINDER: 2,
    _Type.mjGEOM_ELLIPSOID: 3,
    _Type.mjGEOM_BOX: 3,
}
_NO_FACES = np.zeros(0, dtype=int)
_THINNEST = 1e-5
"""m. Half the thickness of a box that the file gives none."""


def collides(geom: mujoco.MjsGeom) -> bool:
    return bool(geom.contype or geom.conaffinity)


def drop_empty_shapes(spec: mujoco.MjSpec, findings: Findings) -> None:
    """Remove shapes of no size. A box that lacks only thickness is a plate, and stays."""
    for geom in list(spec.geoms):
        needed = _DIMENSIONS.get(geom.type, 0)
        if needed == 0 or geom.meshname:
            continue
        size = geom.size[: needed if np.isnan(geom.fromto[0]) else 1]
        if (size > 0).all():
            continue
        if (needed == 3 or size[0] > 0) and len(size) > 1 and _is_plate(size):
            size[size == 0] = _THINNEST
            continue
        message = f"a shape of size {np.round(2 * size, 4).tolist()} is left out. Give it a size."
        severity: Severity = "warning" if collides(geom) else "info"
        findings.add(severity, "empty-shape", geom.parent.name, message)
        spec.delete(geom)


def _is_plate(size: np.ndarray) -> bool:
    return bool((size >= 0).all() and (size == 0).sum() == 1)


class Assets:
    """The files behind a spec's meshes.

    Attributes:
        lost: For each body, the collision meshes that it had to do without.
        incomplete: The bodies that lost a mesh of any kind.
        hulls: The corners of each collision mesh that has been read.
    """

    def __init__(
        self, spec: mujoco.MjSpec, source: Source, up_axis: str | None, findings: Findings
    ) -> None:
        self.hulls = dict(source.hulls)
        self.incomplete: set[str] = set()
        self.source, self.findings = source, findings
        self.lost: dict[str, list[str]] = defaultdict(list)
        self.paths: dict[str, Path] = {}
        self._packages = Packages(source.folders[0], source.packages) if source.folders else None
        self._stand_ins: dict[str, Path] = {}
        users = _users(spec)
        for mesh in [mesh for mesh in spec.meshes if mesh.file]:
            path = self._locate(mesh.file, mesh.compiler.meshdir or spec.meshdir, mesh.name)
            if path is None and mesh.name in source.hulls:
                continue
            if path is None or not mesh.scale.all():
                self._drop(spec, mesh, users[mesh.name], "has a scale of zero" if path else "")
            else:
                self.paths[mesh.name] = path
        self._report_stand_ins(spec)
        self._find_textures(spec)
        self.turn_upright = self._guess_up_axis(spec) if up_axis is None else up_axis == "apply"
        spec.meshdir = spec.texturedir = ""
        spec.strippath = False

    def _guess_up_axis(self, spec: mujoco.MjSpec) -> bool:
        shapes, users = [], _users(spec)
        for name in (name for name, path in self.paths.items() if states_another_up_axis(path)):
            with contextlib.suppress(InputError):
                data = read_mesh(self.paths[name])
                shapes += [(geom, spec.mesh(name).scale, data) for geom in users[name]]
        fits = up_axis_fits(shapes)
        if shapes:
            what = "applied" if fits else "ignored, as the links' masses show that its maker did"
            message = f"the meshes' up axis is {what}. To change that, set `mesh_up_axis`."
            meshes = dict.fromkeys(geom.meshname for geom, _, _ in shapes)
            self.findings.add("info", "guess", meshes, message)
        return fits

    def _locate(self, file: str, folder: str, mesh: str = "") -> Path | None:
        if not self.source.folders:
            return None
        folders = self.source.homes.get(mesh, self.source.folders)
        inside = [each / folder.replace("\\", "/") for each in folders] if folder else []
        packages = self._packages
        found = (
            locate(file, [*inside, *folders], packages, nearby=False)
            or (locate(f"{folder}/{file}", folders, packages) if folder else None)
            or locate(file, [*folders, *inside], packages)
        )
        if found and found.stand_in_for and mesh:
            self._stand_ins.setdefault(found.stand_in_for, found.path)
        return found.path if found else None

    def _report_stand_ins(self, spec: mujoco.MjSpec) -> None:
        """A robot's only package is often unpacked under another name. A second one is not."""
        addresses = (re.match(r"(?:package|model):/+([^/]+)", mesh.file) for mesh in spec.meshes)
        named = {address[1] for address in addresses if address}
        if self._packages and self._packages.own:
            named.add(self._packages.own)
        for package, path in self._stand_ins.items():
            message = (
                f"no package of this name holds its meshes, so namesakes such as {path} are "
                "used. If those are not the same, set `packages`."
            )
            self.findings.add("warning" if len(named) > 1 else "info", "guess", package, message)

    def _find_textures(self, spec: mujoco.MjSpec) -> None:
        for texture in list(spec.textures):
            path = self._locate(texture.file, spec.texturedir) if texture.file else None
            if path:
                texture.name, texture.file = texture.name or path.stem, str(path)
            elif texture.file or any(texture.cubefiles):
                name = texture.name or Path(texture.file).stem
                for material in spec.materials:
                    material.textures = [each if each != name else "" for each in material.textures]
                message = f"the texture {texture.file} was not found; plain colour is drawn."
                self.findings.add("info", "missing-texture", name, message)
                spec.delete(texture)

    def _drop(
        self, spec: mujoco.MjSpec, mesh: mujoco.MjsMesh, geoms: list[mujoco.MjsGeom], fault: str
    ) -> None:
        file = re.sub(r"^(package|model):/+", r"\1://", mesh.file)  # MuJoCo drops a slash.
        what = f"the mesh {file} {fault or 'was not found'}"
        remedy = "Replace the file." if fault else "Restore it, or set `packages`."
        for geom in geoms:
            body = geom.parent
            weighs = geom.density > 0 if np.isnan(geom.mass) else geom.mass > 0
            if weighs and not (body.explicitinertial or self.source.inertials):
                message = f"{what}, and the link's mass is computed from it. {remedy}"
                self.findings.block("missing-mesh", body.name, message)
            self.incomplete.add(body.name)
            if collides(geom):
                self.lost[body.name].append(file)
        if geoms:
            loss = "collide" if any(map(collides, geoms)) else "show"
            bodies = dict.fromkeys(geom.parent.name for geom in geoms)
            message = f"{what}, so that shape does not {loss}. {remedy}"
            self.findings.add("warning", "missing-mesh", bodies, message)
        for element in (*geoms, mesh):
            spec.delete(element)

    def attach(self, spec: mujoco.MjSpec, *, hulls: bool) -> None:
        """Give each mesh in `spec` its data; with `hulls`, only what collision needs."""
        users = _users(spec)
        for mesh in list(spec.meshes):
            geoms, path = users[mesh.name], self.paths.get(mesh.name)
            if not geoms:
                spec.delete(mesh)
            elif mesh.name in self.hulls and (hulls or path is None):
                _need_no_volume(mesh, geoms)
                _fill(mesh, self.hulls[mesh.name], _NO_FACES)
            elif path is not None:
                try:
                    self._attach(mesh, path, geoms, hulls)
                except InputError as error:
                    mesh.file = str(path)
                    self._drop(spec, mesh, geoms, f"cannot be read ({error})")

    def _attach(
        self, mesh: mujoco.MjsMesh, path: Path, geoms: list[mujoco.MjsGeom], hulls: bool
    ) -> None:
        own_format = self.source.format == "MJCF" and path.suffix.lower() in (".obj", ".msh")
        if own_format and path.suffix.lower() == ".msh":
            mesh.file = str(path)
            return
        data = read_mesh(path)
        solid = any(map(collides, geoms))
        fitted = any(geom.type != _Type.mjGEOM_MESH for geom in geoms)
        _need_no_volume(mesh, geoms)
        turn = data.to_z_up if self.turn_upright and data.to_z_up is not None else np.eye(3)
        if (hulls and not fitted) or (solid and data.is_flat) or len(data.vertices) < 4:
            self.hulls[mesh.name] = data.hull @ turn.T
            _fill(mesh, self.hulls[mesh.name], _NO_FACES)
        elif own_format or mujoco_reads(path):
            mesh.file = str(path)
        else:
            _fill(mesh, data.vertices @ turn.T, data.faces)


def _need_no_volume(mesh: mujoco.MjsMesh, geoms: list[mujoco.MjsGeom]) -> None:
    """MuJoCo refuses an open mesh's volume, which matters only for a mass or a fitted shape."""
    if all(geom.type == _Type.mjGEOM_MESH and geom.parent.explicitinertial for geom in geoms):
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL


def _fill(mesh: mujoco.MjsMesh, vertices: np.ndarray, faces: np.ndarray) -> None:
    mesh.file = mesh.content_type = ""
    mesh.uservert, mesh.userface = vertices.ravel().tolist(), faces.ravel().tolist()


def _users(spec: mujoco.MjSpec) -> dict[str, list[mujoco.MjsGeom]]:
    users = defaultdict(list)
    for geom in spec.geoms:
        users[geom.meshname].append(geom)
    return users
