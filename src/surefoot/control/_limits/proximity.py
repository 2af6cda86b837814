"""The distances between pairs of geoms, for those pairs that are near."""

from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array

_GEOM = mujoco.mjtGeom
_LOOK_BEYOND = 0.5  # m past the reach, so that a far pair need not be measured again for long
# Two flat sides have no single nearest point: it jumps from corner to corner. A jump is a move of
# over 1 cm between calls. The last few corners are kept until they slide 3 cm off each other.
_JUMP, _CORNERS, _SLID = 0.01, 3, 0.03
_TOUCHING = 1e-9  # m: the nearest points then give no direction


class Near(NamedTuple):
    """The pairs within reach.

    Attributes:
        pairs: (k,) their indices. A pair whose flat sides meet comes once for each corner.
        distances: (k,) in m; negative where they overlap.
        points: (k, 6) the nearest point of the first geom, then of the second. For a sphere or
            a capsule it is the point of its centre line.
        normals: (k, 3) the way that the first must move to get clear.
    """

    pairs: NDArray[np.intp]
    distances: Array
    points: Array
    normals: Array


class Proximity:
    """Measures a pair only once its geoms have moved far enough that it may be within reach.

    Write the geoms' poses into `positions` and `rotations`, then call `near`.
    """

    def __init__(self, model: mujoco.MjModel, pairs: NDArray[np.intp]) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self.pairs = pairs
        self._last = self.positions.copy(), self.rotations.copy()
        self._least = np.full(len(pairs), -np.inf)  # a lower bound on each distance
        rounded = np.isin(model.geom_type, [int(_GEOM.mjGEOM_SPHERE), int(_GEOM.mjGEOM_CAPSULE)])
        self._inwards = (rounded * model.geom_size[:, 0])[pairs] * (1, -1)
        self._points = np.zeros((len(pairs), 6))
        self.reset()

    @property
    def positions(self) -> Array:
        """(geoms, 3), to write into."""
        return self._data.geom_xpos

    @property
    def rotations(self) -> Array:
        """(geoms, 9), likewise."""
        return self._data.geom_xmat

    def __getstate__(self) -> tuple[dict[str, Any], Array, Array]:
        """MuJoCo would copy the model a second time with its data."""
        kept = {name: each for name, each in vars(self).items() if name != "_data"}
        return kept, self.positions.copy(), self.rotations.copy()

    def __setstate__(self, saved: tuple[dict[str, Any], Array, Array]) -> None:
        vars(self).update(saved[0])
        self._data = mujoco.MjData(self._model)
        self.positions[:], self.rotations[:] = saved[1:]

    def reset(self) -> None:
        """Forget the corners of earlier calls."""
        self._nearest = np.full((len(self.pairs), 6), np.nan)
        self._corners: dict[int, list[Array]] = {}  # by pair: (2, 3) points in the geoms' frames

    def near(self, reach: float) -> Near:
        """The pairs that are less than `reach` apart."""
        moved = np.linalg.norm(self.positions - self._last[0], axis=1)
        moved += self._model.geom_rbound * np.linalg.norm(self.rotations - self._last[1], axis=1)
        before, self._last = self._last, (self.positions.copy(), self.rotations.copy())
        self._least -= moved[self.pairs].sum(axis=1)
        due = np.flatnonzero(self._least < reach)
        model, data, most = self._model, self._data, reach + _LOOK_BEYOND
        self._least[due] = [
            mujoco.mj_geomDistance(model, data, first, second, most, self._points[index])
            for index, (first, second) in zip(due.tolist(), self.pairs[due].tolist(), strict=True)
        ]
        near = due[self._least[due] < reach]
        distances, points = self._least[near], self._points[near]
        normals = np.sign(distances)[:, None] * (points[:, :3] - points[:, 3:])
        for row in np.flatnonzero(np.abs(distances) < _TOUCHING):
            first, second = self.pairs[near[row]]
            flat = model.geom_type[second] == _GEOM.mjGEOM_PLANE
            apart = self.positions[first] - self.positions[second]
            normals[row] = self.rotations[second, 2::3] if flat else apart
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
        points += (self._inwards[near, :, None] * normals[:, None]).reshape(-1, 6)
        nearest = Near(near, distances, points, normals)
        self._note_corners(nearest, *before)
        return self._with_corners(nearest) if self._corners else nearest

    def _note_corners(self, near: Near, positions: Array, rotations: Array) -> None:
        """Keep the points that were nearest in these earlier poses, where they have jumped."""
        jumped = np.abs(near.points - self._nearest[near.pairs]).max(axis=1, initial=0) > _JUMP
        for pair in near.pairs[jumped].tolist():
            geoms = self.pairs[pair]
            offsets = self._nearest[pair].reshape(2, 3) - positions[geoms]
            local = np.einsum("gij,gi->gj", rotations[geoms].reshape(2, 3, 3), offsets)
            self._corners[pair] = [local, *self._corners.get(pair, ())]
        self._nearest[:] = np.nan
        self._nearest[near.pairs] = near.points

    def _with_corners(self, near: Near) -> Near:
        """Along the normal, no two points are nearer than the nearest, so none asks too much."""
        corners, self._corners = self._corners, {}
        rows, points = [], []
        for row, pair in enumerate(near.pairs.tolist()):
            if pair not in corners:
                continue
            geoms, normal, taken = self.pairs[pair], near.normals[row], [near.points[row]]
            turns, origins = self.rotations[geoms].reshape(2, 3, 3), self.positions[geoms]
            for local in corners[pair]:
                world = origins + np.einsum("gij,gj->gi", turns, local)
                apart = world[0] - world[1]
                opposite = apart @ apart - (apart @ normal) ** 2 < _SLID**2
                distinct = np.abs(world.ravel() - taken).max(axis=1).min() > _JUMP
                if opposite and distinct and len(taken) <= _CORNERS:
                    self._corners.setdefault(pair, []).append(local)
                    taken.append(world.ravel())
                    rows.append(row)
            points += taken[1:]
        if not rows:
            return near
        shifts = points - near.points[rows]
        further = ((shifts[:, :3] - shifts[:, 3:]) * near.normals[rows]).sum(axis=1)
        distances = near.distances[rows] + further
        extra = Near(near.pairs[rows], distances, np.array(points), near.normals[rows])
        return Near._make(np.concatenate(parts) for parts in zip(near, extra, strict=True))
