"""Models of the ground that take the place of MuJoCo's contacts under the feet."""

from collections.abc import Callable
from typing import Protocol

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.sim._bound import Bound
from surefoot.sim._scene import Place
from surefoot.sim._terrain import Flat, Terrain

ForceLaw = Callable[..., Array]
_PROBE = 1e-4  # m between the heights that give a slope
_POINT_AREA = 1e-4  # m², of a foot that is a point or a line


class GroundModel(Protocol):
    """Gives the ground's forces on the corners of a robot's soles.

    Feet and shins then pass through the terrain's geoms. All other bodies still collide with them.
    """

    def start(self, areas: Array, timestep: float, /) -> ForceLaw:
        """A law with a fresh memory, for one robot and one run.

        Args:
            areas: (n,) the share of its sole that each point stands for, in m².
            timestep: Seconds between calls of the law.

        Returns:
            `law(positions, velocities, depths)`, which gives the (n, 3) forces on the points in N.
            All are in world axes; `depths` is (n,), in m below the terrain's surface. If the model
            has a true attribute `takes_normals`, the surface's (n, 3) unit normals follow them.
            A copy of the simulation copies the law's memory only if the law is an object, not a
            closure.
        """


class SoleForces(Bound):
    """Applies a ground model to one robot's soles."""

    def __init__(
        self,
        ground: GroundModel,
        terrain: Terrain,
        data: mujoco.MjData,
        place: Place,
    ) -> None:
        self._data, self._place, self._height = data, place, terrain.height
        self._bind()
        polygons = [np.asarray(foot.polygon) for foot in place.robot.feet]
        if not all(map(len, polygons)):
            raise InputError(f"a ground model needs soles, and {place.robot.name} has none")
        corners = np.concatenate(polygons)
        self._corners = np.column_stack([corners, np.zeros(len(corners))])[:, :, None]
        self._foot = np.repeat(np.arange(len(polygons)), [len(each) for each in polygons])
        self._sites = np.array(place.soles)[self._foot]
        self._sum = (self._foot == np.arange(len(polygons))[:, None]).astype(float)
        areas = np.array([max(_area(each), _POINT_AREA) / len(each) for each in polygons])
        self._law = ground.start(areas[self._foot], self._model.opt.timestep)
        self._takes_normals = getattr(ground, "takes_normals", False)
        self._level = (
            np.tile([0.0, 0.0, 1.0], (len(corners), 1)) if isinstance(terrain, Flat) else None
        )
        self._twists = np.zeros((len(polygons), 6))
        self._forces = np.zeros((len(polygons), 3))
        self._moments = np.zeros((len(polygons), 3))

    def _bind(self) -> None:
        self._model = self._data.model

    def apply(self) -> None:
        """Set the forces for the next physics step."""
        model, data, soles = self._model, self._data, self._place.soles
        for twist, site in zip(self._twists, soles, strict=True):
            mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_SITE, site, twist, 0)
        arms = (data.site_xmat[self._sites].reshape(-1, 3, 3) @ self._corners)[:, :, 0]
        positions = data.site_xpos[self._sites] + arms
        twists = self._twists[self._foot]
        depths = np.array([self._height(x, y) - z for x, y, z in positions.tolist()])
        normals = [self._normals(positions)] if self._takes_normals else []
        forces = self._law(positions, twists[:, 3:] + _cross(twists[:, :3], arms), depths, *normals)
        self._forces, self._moments = self._sum @ forces, self._sum @ _cross(arms, forces)
        data.qfrc_applied[self._place.qvel] = 0
        for force, moment, site in zip(self._forces, self._moments, soles, strict=True):
            point, body = data.site_xpos[site], model.site_bodyid[site]
            mujoco.mj_applyFT(model, data, force, moment, point, body, data.qfrc_applied)

    def _normals(self, positions: Array) -> Array:
        """The gentler of the slopes on either side counts, so that a step's edge is not one."""
        if self._level is not None:
            return self._level
        height, rows = self._height, []
        for x, y, _ in positions.tolist():
            z = height(x, y)
            along_x = min(height(x + _PROBE, y) - z, z - height(x - _PROBE, y), key=abs)
            along_y = min(height(x, y + _PROBE) - z, z - height(x, y - _PROBE), key=abs)
            rows.append((-along_x, -along_y, _PROBE))
        return np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)

    def wrenches(self) -> Array:
        """(feet, 6) the last wrenches applied, in the soles' frames."""
        axes = self._data.site_xmat[self._place.soles].reshape(-1, 3, 3)
        return (np.stack([self._forces, self._moments], axis=1) @ axes).reshape(-1, 6)


def _cross(a: Array, b: Array) -> Array:
    """Row by row; several times quicker than `np.cross` on a few rows."""
    return (a * b[:, [1, 2, 0]] - a[:, [1, 2, 0]] * b)[:, [1, 2, 0]]


def _area(polygon: Array) -> float:
    x, y = polygon.T
    return float(abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)
