"""A controller on the operational-space hierarchy of Sentis and Khatib, for zero gravity."""

import numpy as np

import surefoot as sf
from surefoot._arguments import Array
from surefoot.control import Cause, Kinematics
from surefoot.control.formulations import feasibility, operational_space, saturated_pd
from surefoot.mechanics import rigid_body
from surefoot.mechanics.spatial import skew

_STIFFNESS = 100.0  # 1/s²
_LOST = 7e-4  # share of the task's largest eigenvalue below which a direction counts as lost

Rows = tuple[Array, Array]


class SpaceHierarchy:
    """Highest first: a driven base's pose, a ceiling on the hand, the hand, posture.

    It knows no joint or torque limits. The law is not damped, so a hand that nears a singularity
    is stopped where it is.

    Args:
        robot: With a floating base and a hand.
        move: (3,) of its first hand, in m.
        speed: Of that hand, in m/s.
        driven: Whether the base has thrusters, which hold it still.
        ceiling: How far the hand may rise, in m. From there a higher task holds its height.
        with_torso: Whether the hand's goal rides on the torso, so that only the arm can reach it.

    Attributes:
        eigenvalue: The hand's least of J_k|prev H⁻¹ J_k|prevᵀ, in 1/kg.
        singular_value: The least of its Jacobian, in m.
        cause: Why it has lost a direction, once it has.
    """

    def __init__(
        self,
        robot: sf.Robot,
        move: Array,
        speed: float,
        *,
        driven: bool = False,
        ceiling: float = np.inf,
        with_torso: bool = False,
    ) -> None:
        self._robot, self._now = robot, Kinematics(robot)
        self._speed, self._driven, self._with_torso = speed, driven, with_torso
        self._joints = rigid_body.selection_matrix(robot.model)
        self._places = [robot.model.joint(name).qposadr[0] for name in robot.joint_names]
        self._base = robot.model.body(1).name
        self._home = self._now.position(self._base), self._now.rotation(self._base)
        start = self._hand()[0]
        self._goal, self._ceiling, self._capped = start + move, start[2] + ceiling, False
        self.eigenvalue = self.singular_value = np.nan
        self.cause: Cause | None = None

    def step(self, state: sf.State) -> sf.Command:
        now = self._now
        now.update(state)
        model, data = now.model, now.data
        H, (position, J, drift) = rigid_body.mass_matrix(model, data), self._hand()
        tasks = [self._hold_base()] if self._driven else []
        self._capped |= position[2] > self._ceiling
        if self._capped:
            held = saturated_pd(self._ceiling - position[2:], J[2:] @ data.qvel, _STIFFNESS)
            tasks.append((J[2:], held - drift[2:]))

        above = [rows for rows, _ in tasks]
        *_, found = feasibility(H, [*above, J], floating=not self._driven, tolerance=_LOST)
        self.eigenvalue = found.eigenvalue
        self.singular_value = np.linalg.svd(J[:, 6:], compute_uv=False)[-1]
        if self.cause is None and found.cause not in (None, Cause.CONFLICT):
            self._goal = position
        self.cause = self.cause or found.cause

        wanted = saturated_pd(self._goal - position, J @ data.qvel, _STIFFNESS, self._speed)
        away = (self._robot.stance - data.qpos)[self._places]
        posture = saturated_pd(away, self._joints @ data.qvel, _STIFFNESS)
        tasks += [(J, wanted - drift), (self._joints, posture)]
        # The shared model has gravity, which adds its weight's generalised force to the bias.
        weight = now.momentum_jacobian[:3].T @ model.opt.gravity
        h = rigid_body.bias_forces(model, data) + weight
        force = operational_space(H, h, tasks, floating=not self._driven)
        if not self._driven:
            return sf.Command(self._joints[:, 6:] @ force)
        wrench = np.concatenate([force[:3], now.rotation(self._base) @ force[3:6]])
        return sf.Command(self._joints @ force, base_wrench=wrench)

    def _hold_base(self) -> Rows:
        now, (position, rotation) = self._now, self._home
        turn = rigid_body.rotation_error(rotation, now.rotation(self._base))
        error = np.concatenate([position - now.position(self._base), turn])
        wanted = saturated_pd(error, now.twist(self._base), _STIFFNESS)
        return now.jacobian(self._base), wanted - now.drift(self._base)

    def _hand(self) -> tuple[Array, Array, Array]:
        """Its position, Jacobian and J̇ q̇: in the world, or as the torso sees them."""
        now, hand, torso = self._now, self._robot.hands[0], self._robot.torso
        position, J, drift = now.position(hand), now.jacobian(hand)[:3], now.drift(hand)[:3]
        if not self._with_torso:
            return position, J, drift
        arm, axes = position - now.position(torso), now.rotation(torso).T
        carried, spin = np.hstack([np.eye(3), -skew(arm)]), skew(now.twist(torso)[3:])
        J = J - carried @ now.jacobian(torso)
        drift = drift - carried @ now.drift(torso) - spin @ (spin @ arm + 2 * J @ now.qvel)
        return axes @ arm, axes @ J, axes @ drift
