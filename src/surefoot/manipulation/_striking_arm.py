"""A robot in its stance, moved only by the joints between its base and one hand."""

import copy
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import polygons
from surefoot.control import FrameLike, Kinematics, State
from surefoot.errors import InputError
from surefoot.mechanics import rigid_body, zmp
from surefoot.mechanics.chains import linkage_constraints
from surefoot.robot import Robot

_SENSED, _KEPT = 0.04, 0.005  # m: gaps between the robot's own parts that are seen, and kept


@dataclass(frozen=True, eq=False)
class Aim:
    """What `plan_strike` was asked for."""

    target: Array
    direction: Array
    speed_scale: float
    restitution: float
    duration: float
    clearance: float


class StrikingArm:
    """The model on which strikes are planned. Joint arrays hold the moving joints alone.

    Attributes:
        indices: Of those joints among the driven ones.
        rest: Their angles in the stance.
        lower, upper: Their ranges.
        soles: (feet, 3) where the robot stands.
        weight: In N.
    """

    def __init__(self, robot: Robot, frame: FrameLike, margin: float) -> None:
        self.robot, self.frame, self.kinematics = robot, frame, Kinematics(robot)
        kinematics, model = self.kinematics, robot.model
        moves = np.abs(kinematics.jacobian(frame)).max(axis=0) > 0
        for foot in robot.feet:
            moves &= ~kinematics.jacobian(foot).any(axis=0)
        joints = [model.joint(name) for name in robot.joint_names]
        self.indices = [i for i, joint in enumerate(joints) if moves[joint.dofadr[0]]]
        if len(self.indices) < 3:
            raise InputError("a strike needs a frame that at least three joints move")
        ids = [joints[i].id for i in self.indices]
        self._places, self.dofs = model.jnt_qposadr[ids], model.jnt_dofadr[ids]
        self.rest = robot.stance[self._places]
        ranges = np.where(model.jnt_limited[ids, None], model.jnt_range[ids], (-np.pi, np.pi))
        self.lower, self.upper = ranges.T
        self.speed_limits = robot.velocity_limits[self.indices]
        self.torque_limits = robot.torque_limits[self.indices]
        if not np.isfinite(self.speed_limits).all():
            raise InputError(f"{robot.name} has no joint speed limits; give them as overrides")
        self._gravity = float(np.linalg.norm(model.opt.gravity))
        self.weight = robot.mass * self._gravity
        self.soles = np.array([kinematics.position(foot) for foot in robot.feet]).reshape(-1, 3)
        self._normals, self._offsets = np.zeros((0, 2)), np.zeros(0)
        if robot.floating:
            self._set_support(margin)
        self._padded = copy.copy(model)
        self._padded.geom_margin[:] = _SENSED / 2
        self._touches, self._links = mujoco.MjData(self._padded), np.unique(model.jnt_bodyid[ids])
        self._least_gaps = np.zeros(len(self._links))
        self.place(self.rest)
        self._least_gaps = np.minimum(_KEPT, self.clearance())

    def _set_support(self, margin: float) -> None:
        corners = [
            sole[:2] + foot.polygon @ self.kinematics.rotation(foot)[:2, :2].T
            for sole, foot in zip(self.soles, self.robot.feet, strict=True)
        ]
        hull = polygons.convex_hull(np.vstack([np.zeros((0, 2)), *corners]))
        if len(hull) < 3:
            raise InputError(f"{self.robot.name} has no support to strike from")
        self._normals, offsets = polygons.half_planes(hull)
        self._offsets = offsets - margin

    def place(self, angles: Array, rates: Array | float = 0.0) -> Kinematics:
        qpos, qvel = self.robot.stance.copy(), np.zeros(self.robot.model.nv)
        qpos[self._places], qvel[self.dofs] = angles, rates
        self.kinematics.update(State(0.0, qpos, qvel))
        return self.kinematics

    def held(self) -> Array:
        """J_c of the feet, then of the robot's own linkages."""
        kinematics = self.kinematics
        linkages = linkage_constraints(kinematics.model, kinematics.data)[0]
        return np.vstack([*map(kinematics.jacobian, self.robot.feet), linkages])

    def clearance(self) -> Array:
        """How much further each moving link is from the rest of the robot than it need be, in m.

        One number for them all would have a kink wherever the nearest pair changes.
        """
        model, data = self._padded, self._touches
        data.qpos[:] = self.kinematics.data.qpos
        mujoco.mj_kinematics(self._padded, data)
        mujoco.mj_collision(self._padded, data)
        gaps, pairs = np.full(model.nbody, _SENSED), model.geom_bodyid[data.contact.geom]
        np.minimum.at(gaps, model.body_weldid[pairs], data.contact.dist[:, None])
        return gaps[self._links] - self._least_gaps

    def inside(self, points: Array) -> Array:
        """How far ZMPs (..., 2) are within each edge of the usable support, in m."""
        return np.nan_to_num(self._offsets - points @ self._normals.T, nan=-1.0).ravel()

    def effort(self, accelerations: Array) -> tuple[Array, Array]:
        """The joints' torques, and the rate of the momentum (6,), in the present state."""
        kinematics = self.kinematics
        model, data = kinematics.model, kinematics.data
        inertia = rigid_body.mass_matrix(model, data)[self.dofs][:, self.dofs]
        torque = inertia @ accelerations + rigid_body.bias_forces(model, data)[self.dofs]
        rate = kinematics.momentum_jacobian[:, self.dofs] @ accelerations
        return torque, rate + kinematics.momentum_drift

    def zmp(self, com: Array, rate: Array) -> Array:
        return zmp.zmp_from_momentum(com, rate, self.robot.mass, gravity=self._gravity)
