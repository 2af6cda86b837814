"""Passivity-based compliance: virtual springs and dampers, realised through the contacts."""

from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.method import hand_goals
from surefoot.balance._stand.sharing import Sharing
from surefoot.balance.stabilisers import MultiContact, Passive
from surefoot.body import Anatomy, Senses, Support, Targets, Torques
from surefoot.control import Contact, Kinematics
from surefoot.mechanics import rigid_body
from surefoot.mechanics.constraints import constrained_inverse_inertia
from surefoot.mechanics.redundancy import self_motion
from surefoot.mechanics.spatial import wrench_transform

_HAND_PULL = 0.15  # share of the CoM's height: a hand's spring stretches no further


class Compliance(Sharing):
    """τ = −J̃ᵀF, with F shared out of F_net = (m g e_z; 0) − K e − D (ċ; ω_b)."""

    def __init__(
        self,
        anatomy: Anatomy,
        support: Support,
        contacts: Sequence[Contact],
        distributor: str | None,
        stabiliser: Passive,
        settings: BalanceSettings,
        dt: float,
    ) -> None:
        usual = "pyramid" if isinstance(stabiliser, MultiContact) else "proportional"
        super().__init__(anatomy, support, contacts, distributor or usual)
        robot, model, w = anatomy.robot, anatomy.robot.model, anatomy.frequency
        data = rigid_body.evaluate(model, robot.stance)
        base = data.xmat[model.jnt_bodyid[0]].reshape(3, 3)
        self._fastest = min(stabiliser.bandwidth, 0.25 / dt)
        M = rigid_body.mass_matrix(model, data)
        feet = np.vstack([rigid_body.jacobian(model, data, foot.site) for foot in robot.feet])
        mobility = constrained_inverse_inertia(M, feet)
        legs = [name for foot in robot.feet for name in foot.joints]
        self._upper = ~np.isin(robot.joint_names, legs)
        upper = anatomy.dofs[self._upper]

        rates = np.array([stabiliser.rate, stabiliser.rate, settings.height_rate]) * w
        self._com_gains = robot.mass * rates**2, 2 * robot.mass * rates
        rate = stabiliser.attitude_rate * w
        turning = np.diag(base @ mobility[3:6, 3:6] @ base.T)
        stiffness, damping = self._gains(np.diag(anatomy.inertia), turning, rate)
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

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        anatomy, kinematics, com = self.anatomy, senses.kinematics, senses.kinematics.com
        self.look(kinematics, targets)
        patches, feet = self.patches, len(targets.feet)
        to_com = kinematics.momentum_jacobian[:3] / anatomy.robot.mass

        def at_fixed_com(J: Array) -> Array:
            """J̃, with the base's columns zero."""
            return (J - J[:, :3] @ to_com) * (np.arange(J.shape[1]) >= 6)

        net, force = self._body_wrench(senses, targets), np.zeros(kinematics.model.nv)
        J = at_fixed_com(self.contact_jacobian(kinematics))
        # The joints' springs must not pull against a hand that is placed or leant on.
        taken = [
            patch.faces()[0].T @ rows
            for patch, rows in zip(patches, J.reshape(len(patches), 6, -1), strict=True)
        ]
        taken = taken[feet:]
        for index, target in hand_goals(targets):
            hand, pull = anatomy.robot.hands[index], self._hand_force(kinematics, index, target)
            taken.append(at_fixed_com(kinematics.jacobian(hand))[:3])
            force += pull @ taken[-1]
            net += wrench_transform(kinematics.position(hand) - com)[:, :3] @ pull
        force[anatomy.dofs[self._upper]] += self._joint_torques(kinematics, targets, taken)
        if len(patches) == feet:
            net = self.within_support(net, com)
        wrenches = self.distribute(
            com, net, capture, pivot, lambda: (J[:, anatomy.dofs], force[anatomy.dofs])
        )
        targets.torques = Torques(force - wrenches[self.active].ravel() @ J, wrenches, None)

    def _body_wrench(self, senses: Senses, targets: Targets) -> Array:
        kinematics, facing = senses.kinematics, self.support.facing
        stiffness, damping = self._com_gains
        force = stiffness * (targets.com[:3] - kinematics.com)
        force += damping * (targets.com[3:6] - kinematics.com_velocity)
        force[2] += self.anatomy.weight
        error, spin = self.attitude_error(senses, targets)
        moment = targets.firmness * self._attitude_gains[0] * error
        return np.concatenate([force, moment + facing @ self._attitude_gains[1] @ (spin @ facing)])

    def _hand_force(self, kinematics: Kinematics, index: int, target: Array) -> Array:
        hand, (stiffness, damping) = self.anatomy.robot.hands[index], self._hand_gains[index]
        stretch, longest = target - kinematics.position(hand), _HAND_PULL * self.anatomy.com_height
        stretch *= longest / max(longest, float(np.linalg.norm(stretch)))
        return stiffness * stretch - damping * kinematics.twist(hand)[:3]

    def _joint_torques(self, kinematics: Kinematics, targets: Targets, taken: list[Array]) -> Array:
        """Springs and dampers on the joints above the legs, the springs clear of `taken` rows."""
        data, anatomy, (stiffness, damping) = kinematics.data, self.anatomy, self._joint_gains
        away = (targets.posture[0] - data.qpos[anatomy.places])[self._upper]
        slower = (targets.posture[1] - data.qvel[anatomy.dofs])[self._upper]
        if taken:
            rows = np.vstack(taken)[:, anatomy.dofs[self._upper]]
            away = self_motion(rows, away, weight=np.diag(stiffness))
        return targets.firmness * stiffness * away + damping * slower
