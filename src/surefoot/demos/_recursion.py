"""A controller on the recursion of Nikolić, Borovac and Raković, with their experiment's ranks."""

import numpy as np

import surefoot as sf
from surefoot._arguments import Array
from surefoot.control import Kinematics
from surefoot.control.formulations import recursion, saturated_pd
from surefoot.hierarchy import Level
from surefoot.mechanics import chains, joint_room, rigid_body
from surefoot.mechanics.constraints import constrained_inverse_dynamics
from surefoot.mechanics.spatial import GRAVITY, wrench_transform

_STIFFNESS, _SPEED = 100.0, 3.0  # 1/s² and m/s or rad/s, of all but the hands
_SLIP_DAMPING = 30.0  # 1/s
_THRESHOLD = 0.05  # rad from an end of its range, at which a joint is repelled


class RecursionController:
    """Highest first: torques, the ZMP, joint ranges, the CoM, both hands, posture.

    As in the paper, the feet are constraints, with no friction cones.

    Args:
        robot: A biped with two hands.
        centre: (3,) on the floor: of the ZMP's square zone, and where the CoM should be over.
        zone: Half that square's side, in m.
        torque_share: Of each motor's limit that may be used.
        stiffness: Of the hands, in 1/s².
        speed: Their greatest, in m/s.

    Attributes:
        goals: (2, 3) of the hands.
    """

    def __init__(
        self,
        robot: sf.Robot,
        *,
        centre: Array,
        zone: float,
        torque_share: float,
        stiffness: float,
        speed: float,
    ) -> None:
        self._robot, self._kinematics = robot, Kinematics(robot)
        self._centre, self._zone, self._gains = centre, zone, (stiffness, speed)
        self._joints = rigid_body.selection_matrix(robot.model)
        self._places = [robot.model.joint(name).qposadr[0] for name in robot.joint_names]
        self._dofs = self._joints.argmax(axis=1)
        self._undriven = np.flatnonzero(~self._joints.any(axis=0)).tolist()
        self._limits = np.full(robot.model.nv, np.inf)
        self._limits[self._dofs] = torque_share * robot.torque_limits
        self.goals = np.array([self._kinematics.position(hand) for hand in robot.hands])

    def step(self, state: sf.State) -> Array:
        self._kinematics.update(state)
        model, data = self._kinematics.model, self._kinematics.data
        tasks = [self._ranges(), self._com(), self._hands(), self._posture()]
        H, h = rigid_body.mass_matrix(model, data), rigid_body.bias_forces(model, data)
        feet = self._feet()
        holding = constrained_inverse_dynamics(H, h, self._joints, feet[0], np.zeros(model.nv))
        torque = recursion(
            H,
            h,
            [self._zmp(), *(Level(A, b, b) for A, b in tasks if len(b))],
            constraints=feet,
            undriven=self._undriven,
            torque_limits=self._limits,
            start=holding @ self._joints,
        )
        return torque[self._dofs]

    def _feet(self) -> tuple[Array, Array]:
        model, data = self._kinematics.model, self._kinematics.data
        planted = {foot.site: "flat-foot" for foot in self._robot.feet}
        feet, target = chains.contact_constraints(model, data, planted)
        rows = np.vstack([feet, chains.linkage_constraints(model, data)[0]])
        return rows, np.pad(target, (0, len(rows) - len(feet))) - _SLIP_DAMPING * rows @ data.qvel

    def _zmp(self) -> Level:
        """|n_x|, |n_y| ≤ zone f_z, for the floor's wrench about the zone's centre."""
        now = self._kinematics
        tipping = np.vstack([np.eye(6)[3:5], -np.eye(6)[3:5]]) - self._zone * np.eye(6)[2]
        faces = tipping @ wrench_transform(now.com - self._centre)
        at_rest = now.momentum_drift + self._robot.mass * GRAVITY * np.eye(6)[2]
        return Level(faces @ now.momentum_jacobian, None, -faces @ at_rest)

    def _ranges(self) -> tuple[Array, Array]:
        """Only a joint that is past its threshold has a row, which drives it back."""
        now = self._kinematics
        down, up = (room[self._dofs] for room in joint_room(now.model, now.qpos))
        back = np.maximum(down + _THRESHOLD, 0) + np.minimum(up - _THRESHOLD, 0)
        rows = self._joints[back != 0]
        return rows, saturated_pd(back[back != 0], rows @ now.qvel, _STIFFNESS, _SPEED)

    def _com(self) -> tuple[Array, Array]:
        now, mass = self._kinematics, self._robot.mass
        error = (self._centre - now.com)[:2]
        wanted = saturated_pd(error, now.com_velocity[:2], _STIFFNESS, _SPEED)
        return now.momentum_jacobian[:2] / mass, wanted - now.momentum_drift[:2] / mass

    def _hands(self) -> tuple[Array, Array]:
        now, hands = self._kinematics, self._robot.hands
        wanted = [
            saturated_pd(goal - now.position(hand), now.twist(hand)[:3], *self._gains)
            - now.drift(hand)[:3]
            for hand, goal in zip(hands, self.goals, strict=True)
        ]
        return np.vstack([now.jacobian(hand)[:3] for hand in hands]), np.concatenate(wanted)

    def _posture(self) -> tuple[Array, Array]:
        now = self._kinematics
        error = (self._robot.stance - now.qpos)[self._places]
        return self._joints, saturated_pd(error, now.qvel[self._dofs], _STIFFNESS)
