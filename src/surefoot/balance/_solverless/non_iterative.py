"""Motion and force control with no solver: pseudoinverses for ν̇, a distributor for F."""

from collections.abc import Sequence

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.method import hand_goals
from surefoot.balance._stand.sharing import Sharing
from surefoot.balance._stand.table import hand_tuning
from surefoot.balance.stabilisers import NonIterative
from surefoot.body import Anatomy, Senses, Support, Targets, Torques
from surefoot.control import Contact, Kinematics, contact_centre
from surefoot.mechanics import loose_motions, rigid_body
from surefoot.mechanics.chains import linkage_constraints
from surefoot.mechanics.inverse_kinematics import prioritised_velocity
from surefoot.mechanics.manipulability import damped_velocity
from surefoot.mechanics.momentum import coupling_drift

_LINKAGE_DAMPING = 20.0  # 1/s
_SINGULAR = 0.15  # share of the CoM's height: an arm with less leverage than this is damped

Rows = tuple[Array, Array]


class Pseudoinverses(Sharing):
    """Ranks contacts, the momentum's rate, the hands, the damping of H θ̇, and the posture."""

    def __init__(
        self,
        anatomy: Anatomy,
        support: Support,
        contacts: Sequence[Contact],
        distributor: str | None,
        stabiliser: NonIterative,
        settings: BalanceSettings,
    ) -> None:
        super().__init__(anatomy, support, contacts, distributor or "vrp-inverse")
        self._stabiliser, self._settings = stabiliser, settings
        self._hand, robot = hand_tuning(anatomy, settings), anatomy.robot
        data = rigid_body.evaluate(robot.model, robot.stance)
        self._scratch = mujoco.MjData(robot.model)
        self._loose = loose_motions(robot.model, data, [f.site for f in robot.feet])
        self.tasks: list[Rows] = []

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        kinematics = senses.kinematics
        model, data, anatomy = kinematics.model, kinematics.data, self.anatomy
        self.look(kinematics, targets)
        J = self.contact_jacobian(kinematics)
        weight = anatomy.weight * np.eye(6)[2]
        moment = self.attitude_moment(senses, targets, self._stabiliser.attitude_rate)
        net = weight + np.concatenate([anatomy.robot.mass * np.array(targets.com[6:]), moment])
        net = self.within_support(net, kinematics.com)
        self.tasks = [
            self._held(kinematics, targets, J),
            (kinematics.momentum_jacobian, net - weight - kinematics.momentum_drift),
            *self._hands(kinematics, targets),
            *self._settling(kinematics, targets),
        ]
        acceleration = prioritised_velocity(self.tasks)
        force = rigid_body.mass_matrix(model, data) @ acceleration
        force += rigid_body.bias_forces(model, data)
        wrenches = self.distribute(
            kinematics.com, net, capture, pivot, lambda: (J[:, anatomy.dofs], force[anatomy.dofs])
        )
        force -= J.T @ wrenches[self.active].ravel()
        targets.torques = Torques(force, wrenches, acceleration)

    def _held(self, kinematics: Kinematics, targets: Targets, J: Array) -> Rows:
        velocity = kinematics.data.qvel
        linkage = linkage_constraints(kinematics.model, kinematics.data)[0]
        linkage = np.vstack([linkage, self._loose])
        rows, wanted = [linkage], [-_LINKAGE_DAMPING * linkage @ velocity]
        blocks = J.reshape(len(self.patches), 6, -1)
        for index, patch, block in zip(self.active, self.patches, blocks, strict=True):
            contact, loaded = self.contacts[index], patch.faces()[0].T
            steered = targets.feet[index].slip if index < len(targets.feet) else contact.velocity
            slip = block @ velocity - (steered if len(steered) else 0.0)
            drift = kinematics.drift(contact_centre(contact))
            rows.append(loaded @ block)
            wanted.append(-loaded @ (drift + contact.damping * slip))
        return np.vstack(rows), np.concatenate(wanted)

    def _hands(self, kinematics: Kinematics, targets: Targets) -> list[Rows]:
        anatomy, rows, values = self.anatomy, [], []
        rate, fastest = self._hand.frequency, self._hand.max_speed
        for index, target in hand_goals(targets):
            hand = anatomy.robot.hands[index]
            J = kinematics.jacobian(hand)[:3]
            approach = rate / 2 * (target - kinematics.position(hand))
            approach *= fastest / max(fastest, float(np.linalg.norm(approach)))
            # Nothing here bounds the joints, so ask only for what the arm gives readily.
            arm, least = (
                J[:, anatomy.dofs[anatomy.arms[index].joints]],
                _SINGULAR * anatomy.com_height,
            )
            approach = arm @ damped_velocity(arm, approach, 2 * least, threshold=least)
            rows.append(J)
            wanted = 2 * rate * (approach - kinematics.twist(hand)[:3])
            values.append(wanted - kinematics.drift(hand)[:3])
        return [(np.vstack(rows), np.concatenate(values))] if rows else []

    def _settling(self, kinematics: Kinematics, targets: Targets) -> list[Rows]:
        """H θ̈ + Ḣ θ̇ = −k H θ̇, with a slow return to the posture; then the posture itself."""
        model, data, anatomy = kinematics.model, kinematics.data, self.anatomy
        joints = np.eye(model.nv)[anatomy.dofs]
        away = targets.firmness * (targets.posture[0] - data.qpos[anatomy.places])
        slower = targets.posture[1] - data.qvel[anatomy.dofs]
        H = kinematics.momentum_jacobian[3:] * (np.arange(model.nv) >= 6)
        k = self._stabiliser.relative_rate * anatomy.frequency
        damping = H @ joints.T @ (k * slower + k**2 / 4 * away)
        rate = self._settings.posture_rate * anatomy.frequency
        return [
            (H, damping - coupling_drift(model, data, scratch=self._scratch)),
            (joints, rate**2 * away + 2 * rate * slower),
        ]
