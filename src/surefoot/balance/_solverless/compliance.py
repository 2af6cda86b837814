"""Passivity-based compliance: virtual springs and dampers, realised through the contacts."""

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._stand.back_end import BackEnd, Parts
from surefoot.balance._stand.goal import Goal
from surefoot.balance.stabilisers import MultiContact, Passive
from surefoot.control import Command, Kinematics, State
from surefoot.mechanics import rigid_body
from surefoot.mechanics.constraints import constrained_inverse_inertia
from surefoot.mechanics.redundancy import self_motion
from surefoot.mechanics.spatial import wrench_transform

_HAND_PULL = 0.15  # share of the CoM's height: a hand's spring stretches no further


class Compliance(BackEnd):
    """τ = −J̃ᵀF, with F shared out of F_net = (m g e_z; 0) − K e − D (ċ; ω_b)."""

    def __init__(self, parts: Parts, stabiliser: Passive, distributor: str | None) -> None:
        usual = "pyramid" if isinstance(stabiliser, MultiContact) else "proportional"
        super().__init__(parts, distributor or usual)
        self.controller = parts.controller([])
        stance, robot = self.stance, self.stance.robot
        model, data, w = robot.model, stance.data, stance.frequency
        self._fastest = min(stabiliser.bandwidth, 0.25 / self.controller.dt)
        M = rigid_body.mass_matrix(model, data)
        feet = np.vstack([rigid_body.jacobian(model, data, foot.site) for foot in robot.feet])
        mobility = constrained_inverse_inertia(M, feet)
        legs = {dof for foot in robot.feet for dof in stance.dofs_of(foot.joints)}
        self._upper = np.array([dof not in legs for dof in stance.dofs])
        upper = stance.dofs[self._upper]

        rates = np.array([stabiliser.rate, stabiliser.rate, self.settings.height_rate]) * w
        self._com_gains = robot.mass * rates**2, 2 * robot.mass * rates
        rate = stabiliser.attitude_rate * w
        turning = np.diag(stance.base @ mobility[3:6, 3:6] @ stance.base.T)
        stiffness, damping = self._gains(np.diag(stance.inertia), turning, rate)
        # One stiffness for all axes makes the spring's moment the gradient of its energy.
        self._attitude_gains = float(np.median(stiffness)), np.diag(damping)
        self._joint_gains = self._gains(M[upper, upper], mobility[upper, upper], 2 * rate)
        self._hand_gains = []
        for hand in robot.hands:
            J = rigid_body.jacobian(model, data, hand.site)[:3]
            lightest, heaviest = np.linalg.eigvalsh(J @ mobility @ J.T)[[2, 1]]
            self._hand_gains.append(self._gains(2 / heaviest, lightest, stabiliser.hand_rate * w))

    def _gains(self, inertia: Array, mobility: Array, rate: float) -> tuple[Array, Array]:
        """Critical damping at `rate`, as far as the lightest motion, 1/`mobility`, can bear."""
        damping = np.minimum(2 * rate * inertia, self._fastest / mobility.clip(1e-9))
        return np.minimum(rate**2 * inertia, damping * self._fastest / 4), damping

    def step(self, state: State, kinematics: Kinematics, goal: Goal) -> Command:
        stance, com = self.stance, kinematics.com
        patches = self.support.patches(kinematics)
        to_com = kinematics.momentum_jacobian[:3] / stance.robot.mass

        def at_fixed_com(J: Array) -> Array:
            """J̃, with the base's columns zero."""
            return (J - J[:, :3] @ to_com) * (np.arange(J.shape[1]) >= 6)

        net, force = self._body_wrench(kinematics, goal), np.zeros(kinematics.model.nv)
        J = at_fixed_com(self._contact_jacobian(kinematics, patches))
        # The joints' springs must not pull against a hand that is placed or leant on.
        taken = [
            patch.faces()[0].T @ rows
            for patch, rows in zip(patches, J.reshape(len(patches), 6, -1), strict=True)
        ]
        taken = taken[len(self.support.feet) :]
        for index, target in self.hands.targets.items():
            hand, pull = stance.robot.hands[index], self._hand_force(kinematics, index, target)
            taken.append(at_fixed_com(kinematics.jacobian(hand))[:3])
            force += pull @ taken[-1]
            net += wrench_transform(kinematics.position(hand) - com)[:, :3] @ pull
        force[stance.dofs[self._upper]] += self._joint_torques(kinematics, goal, taken)
        if len(patches) == len(self.support.feet):
            net = self._within_support(net, com, goal)
        wrenches = self._distribute(
            kinematics, goal, patches, net, lambda: (J[:, stance.dofs], force[stance.dofs])
        )
        return self._command(kinematics, force - wrenches.ravel() @ J, wrenches, None)

    def _body_wrench(self, kinematics: Kinematics, goal: Goal) -> Array:
        reference, facing = goal.reference, self.support.facing
        stiffness, damping = self._com_gains
        force = stiffness * (reference.com - kinematics.com)
        force += damping * (reference.com_velocity - kinematics.com_velocity)
        force[2] += self.stance.weight
        error, spin = self._attitude_error(kinematics, goal)
        moment = goal.firmness * self._attitude_gains[0] * error
        return np.concatenate([force, moment + facing @ self._attitude_gains[1] @ (spin @ facing)])

    def _hand_force(self, kinematics: Kinematics, index: int, target: Array) -> Array:
        hand, (stiffness, damping) = self.stance.robot.hands[index], self._hand_gains[index]
        stretch, longest = target - kinematics.position(hand), _HAND_PULL * self.stance.height
        stretch *= longest / max(longest, float(np.linalg.norm(stretch)))
        return stiffness * stretch - damping * kinematics.twist(hand)[:3]

    def _joint_torques(self, kinematics: Kinematics, goal: Goal, taken: list[Array]) -> Array:
        """Springs and dampers on the joints above the legs, the springs clear of `taken` rows."""
        data, stance, (stiffness, damping) = kinematics.data, self.stance, self._joint_gains
        away = (goal.reference.posture - data.qpos[stance.places])[self._upper]
        slower = (goal.reference.posture_velocity - data.qvel[stance.dofs])[self._upper]
        if taken:
            rows = np.vstack(taken)[:, stance.dofs[self._upper]]
            away = self_motion(rows, away, weight=np.diag(stiffness))
        return goal.firmness * stiffness * away + damping * slower
