"""What the feet tell the estimator: how far the body has moved, and which of them bear it."""

import math
import operator
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot

_BEARING = 0.1  # the share of the weight beyond which a foot is trusted to stand still
_SETTLING = 0.1  # s after touchdown in which a foot still sinks and slides, and is trusted less
_SMOOTHING = 0.01  # s, the time constant of the wrenches inferred from torques
_RIDGE = 1e-4  # keeps that inference bounded where a leg is straight or has few joints


class LegOdometry:
    """Follows the soles in `data`, whose kinematics the caller updates."""

    def __init__(self, robot: Robot, data: mujoco.MjData) -> None:
        self._sites = [robot.model.site(foot.site).id for foot in robot.feet]
        self.follow(data)
        self._bounds = [
            (*np.min(foot.polygon, axis=0).tolist(), *np.max(foot.polygon, axis=0).tolist())
            for foot in robot.feet
        ]
        self._grips_in_yaw = all(len(foot.polygon) > 1 for foot in robot.feet)
        self._least_load = _BEARING * robot.mass * GRAVITY
        self._trust = [1.0] * len(self._sites)
        self._before: list[list[float]] = []

    def follow(self, data: mujoco.MjData) -> None:
        """A copy must be told its data again."""
        self._frames = [(data.site_xpos[site], data.site_xmat[site]) for site in self._sites]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_frames": []}

    def lowest_sole(self) -> float:
        return min(float(position[2]) for position, _ in self._frames)

    def update(self, dt: float, wrenches: Array) -> tuple[Array | None, float]:
        """Since the last call: the body's travel, and the apparent yaw of its loaded feet.

        The travel is `None` while no foot is loaded. This runs on floats, which are several times
        quicker than arrays of three.
        """
        now = [position.tolist() + axes.tolist() for position, axes in self._frames]
        before, self._before = self._before or now, now
        total = x = y = z = twist = 0.0
        for foot, wrench in enumerate(wrenches.tolist()):
            load = wrench[2]
            if load <= self._least_load:
                self._trust[foot] = 0.0
                continue
            self._trust[foot] = min(self._trust[foot] + dt / _SETTLING, 1.0)
            weight = (load - self._least_load) ** 2 * self._trust[foot] ** 4
            least_u, least_v, most_u, most_v = self._bounds[foot]
            u = min(max(-wrench[4] / load, least_u), most_u)
            v = min(max(wrench[3] / load, least_v), most_v)
            old = before[foot]
            d = list(map(operator.sub, now[foot], old))
            total += weight
            x -= weight * (d[0] + u * d[3] + v * d[4])
            y -= weight * (d[1] + u * d[6] + v * d[7])
            z -= weight * (d[2] + u * d[9] + v * d[10])
            twist += weight * (old[3] * d[6] - old[6] * d[3])
        if not total:
            return None, 0.0
        return np.array([x / total, y / total, z / total]), self._grips_in_yaw * twist / total


class WrenchObserver:
    """Infers the feet's wrenches from the equation of motion, for a robot without force sensors."""

    def __init__(self, robot: Robot) -> None:
        self._robot, model = robot, robot.model
        self._sites = [model.site(foot.site).id for foot in robot.feet]
        self._driven = np.array([model.joint(name).dofadr[0] for name in robot.joint_names])
        self._jacobians = np.zeros((len(self._sites), 2, 3, model.nv))
        self._ridge = _RIDGE * np.eye(6 * len(self._sites))
        self._unexplained = np.zeros(model.nv)
        self._wrenches = np.zeros((len(self._sites), 6))

    def update(
        self,
        data: mujoco.MjData,
        dt: float,
        acceleration: Array,
        rate: Array,
        speeds: Array,
        torques: Array,
    ) -> Array:
        """(feet, 6) in the soles' frames, given the base's motion and the joints'."""
        model, force = self._robot.model, self._unexplained
        velocity = np.concatenate([data.qvel[:3], rate, speeds])
        if dt:
            data.qacc[:] = (velocity - data.qvel) / dt
            data.qacc[:3] = acceleration
        data.qvel[:] = velocity
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_rne(model, data, 1, force)
        force += model.dof_armature * data.qacc + model.dof_damping * velocity
        force[self._driven] -= torques
        for (linear, angular), site in zip(self._jacobians, self._sites, strict=True):
            mujoco.mj_jacSite(model, data, linear, angular, site)
        J = self._jacobians.reshape(-1, model.nv)
        gram, world = J @ J.T + self._ridge, np.empty(len(J))
        mujoco.mju_cholFactor(gram, 0)
        mujoco.mju_cholSolve(world, gram, J @ force)
        local = world.reshape(-1, 2, 3) @ data.site_xmat[self._sites].reshape(-1, 3, 3)
        self._wrenches -= math.expm1(-dt / _SMOOTHING) * (local.reshape(-1, 6) - self._wrenches)
        return self._wrenches
