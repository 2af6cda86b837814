"""The gaps between the limbs, and between them and the floor, along a whole motion."""

from typing import NamedTuple

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.body import Biped
from surefoot.clips._mend.banded import Knots
from surefoot.clips._mend.path import Poses, carried_by
from surefoot.clips._mend.settings import MEND
from surefoot.control import limb_pairs

_LOOK = 8.0  # in gaps: how far a distance is measured, so that a far pair is left alone for long


class Gaps(NamedTuple):
    """The pairs that are nearer than they should be, or not much further."""

    knots: Knots
    pairs: Knots
    room: Array  # m, beyond the gap that they are to keep
    jacobians: Array  # (m, n) of that


class Clearance:
    """Measures the hulls that the controller keeps apart, so that it need not step in.

    Attributes:
        bodies: (pairs, 2) their ids. The floor is the world's, and comes second.
        gaps: (pairs,) that they are to keep, in m.
    """

    def __init__(self, biped: Biped, knots: int) -> None:
        hulls, apart = limb_pairs(biped.robot)
        robot, floor = biped.robot.model, len(hulls)
        feet = {robot.body(name).id for foot in biped.robot.feet for name in foot.bodies}
        standing = mujoco.MjData(robot)
        standing.qpos[:] = biped.robot.stance
        mujoco.mj_kinematics(robot, standing)
        for index, hull in enumerate(hulls):
            heights = hull.points @ standing.xmat[hull.body, 6:] + standing.xpos[hull.body, 2]
            if hull.body not in feet and heights.min() > hull.radius:
                apart[index, floor] = heights.min() - hull.radius
        self._pairs = np.array(list(apart), dtype=np.intp).reshape(-1, 2)
        self._gap = MEND.gap * biped.leg
        self.gaps = np.minimum(self._gap, np.array(list(apart.values())) * 0.6)
        self._carriers = np.array([*(hull.body for hull in hulls), 0], dtype=np.intp)
        self.bodies = self._carriers[self._pairs]
        spec = mujoco.MjSpec()
        for index, hull in enumerate(hulls):
            _add_geom(spec, str(index), hull.points, hull.radius)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self._axes = np.array([matrix_of(each) for each in model.geom_quat]).reshape(-1, 3, 3)
        self._least = np.full((knots, len(self._pairs)), -np.inf)  # a bound on each distance
        self._last = np.zeros((knots, floor + 1, 3)), np.zeros((knots, floor + 1, 9))
        self._moved_by = carried_by(robot)

    def measure(self, poses: Poses) -> Gaps:
        model, data, turns = self._model, self._data, poses.body_axes[:, self._carriers]
        places = poses.bodies[:, self._carriers] + (turns @ model.geom_pos[..., None])[..., 0]
        axes = (turns @ self._axes).reshape(len(turns), -1, 9)
        knots, pairs = np.nonzero(self._bounds(places, axes) < self.gaps + self._gap / 2)
        points, distances, posed = np.zeros((len(knots), 6)), np.empty(len(knots)), -1
        geoms = self._pairs[pairs].tolist()
        for row, knot in enumerate(knots.tolist()):
            if knot != posed:
                data.geom_xpos[:], data.geom_xmat[:], posed = places[knot], axes[knot], knot
            distances[row] = mujoco.mj_geomDistance(
                model, data, *geoms[row], _LOOK * self._gap, points[row]
            )
        self._least[knots, pairs] = distances
        near = distances < self.gaps[pairs] + self._gap / 2
        knots, pairs, distances, points = knots[near], pairs[near], distances[near], points[near]
        normals = (points[:, :3] - points[:, 3:]) / np.where(distances, distances, 1)[:, None]
        force = np.hstack([np.cross(points[:, :3] - poses.com[knots], normals), normals])
        first, second = self._moved_by[self.bodies[pairs].T]
        rows = (poses.motions[knots] @ force[..., None])[..., 0] * (first - second)
        rows = poses.by_coordinates(rows[:, None], knots)[:, 0]
        return Gaps(knots, pairs, distances - self.gaps[pairs], rows)

    def _bounds(self, places: Array, axes: Array) -> Array:
        """(knots, pairs) no distance is less, given how far the hulls have moved."""
        radii, (first, second) = self._model.geom_rbound, self._pairs.T
        moved = np.linalg.norm(places - self._last[0], axis=2)
        moved += radii * np.linalg.norm(axes - self._last[1], axis=2) / np.sqrt(2)
        self._last = places, axes
        spheres = np.linalg.norm(places[:, first] - places[:, second], axis=2)
        spheres = np.where(self.bodies[:, 1] == 0, places[:, first, 2], spheres)
        self._least = np.maximum(
            self._least - moved[:, first] - moved[:, second], spheres - radii[first] - radii[second]
        )
        return self._least


def _add_geom(spec: mujoco.MjSpec, name: str, points: Array, radius: float) -> None:
    geom = spec.worldbody.add_geom()
    if not radius:
        spec.add_mesh(name=name, uservert=points.ravel())
        geom.type, geom.meshname = mujoco.mjtGeom.mjGEOM_MESH, name
    elif len(points) == 2:
        geom.type, geom.size[0], geom.fromto = mujoco.mjtGeom.mjGEOM_CAPSULE, radius, points.ravel()
    else:
        geom.size[0], geom.pos = radius, points[0]
