"""Motion and force control with no solver: pseudoinverses for ν̇, a distributor for F."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.balance._stand.back_end import BackEnd, Parts
from surefoot.balance._stand.goal import Goal
from surefoot.balance.stabilisers import NonIterative
from surefoot.control import Command, Kinematics, State
from surefoot.mechanics import loose_motions, rigid_body
from surefoot.mechanics.chains import linkage_constraints
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.inverse_kinematics import prioritised_velocity
from surefoot.mechanics.manipulability import damped_velocity
from surefoot.mechanics.momentum import coupling_drift

_LINKAGE_DAMPING = 20.0  # 1/s
_SINGULAR = 0.15  # share of the CoM's height: an arm with less leverage than this is damped

Rows = tuple[Array, Array]


class Pseudoinverses(BackEnd):
    """Ranks contacts, the momentum's rate, the hands, the damping of H θ̇, and the posture."""

    def __init__(self, parts: Parts, stabiliser: NonIterative, distributor: str | None) -> None:
        super().__init__(parts, distributor or "vrp-inverse")
        self._stabiliser = stabiliser
        self.controller = parts.controller([])
        robot = self.stance.robot
        self._scratch = mujoco.MjData(robot.model)
        self._loose = loose_motions(robot.model, self.stance.data, [f.site for f in robot.feet])
        self.tasks: list[Rows] = []

    def step(self, state: State, kinematics: Kinematics, goal: Goal) -> Command:
        model, data, stance = kinematics.model, kinematics.data, self.stance
        patches = self.support.patches(kinematics)
        J = self._contact_jacobian(kinematics, patches)
        weight = stance.weight * np.eye(6)[2]
        moment = self._attitude_moment(kinematics, goal, self._stabiliser.attitude_rate)
        net = weight + np.concatenate([stance.robot.mass * goal.acceleration, moment])
        net = self._within_support(net, kinematics.com, goal)
        self.tasks = [
            self._held(kinematics, patches, J),
            (kinematics.momentum_jacobian, net - weight - kinematics.momentum_drift),
            *self._hands(kinematics),
            *self._settling(kinematics, goal),
        ]
        acceleration = prioritised_velocity(self.tasks)
        force = rigid_body.mass_matrix(model, data) @ acceleration
        force += rigid_body.bias_forces(model, data)
        wrenches = self._distribute(
            kinematics, goal, patches, net, lambda: (J[:, stance.dofs], force[stance.dofs])
        )
        return self._command(kinematics, force - J.T @ wrenches.ravel(), wrenches, acceleration)

    def _held(self, kinematics: Kinematics, patches: list[Patch], J: Array) -> Rows:
        velocity = kinematics.data.qvel
        linkage = linkage_constraints(kinematics.model, kinematics.data)[0]
        linkage = np.vstack([linkage, self._loose])
        rows, targets = [linkage], [-_LINKAGE_DAMPING * linkage @ velocity]
        blocks = J.reshape(len(patches), 6, -1)
        for index, patch, block in zip(self.support.active(), patches, blocks, strict=True):
            contact, loaded = self.support.contacts[index], patch.faces()[0].T
            slip = block @ velocity - contact.velocity
            rows.append(loaded @ block)
            targets.append(-loaded @ (kinematics.drift(contact._centre) + contact.damping * slip))
        return np.vstack(rows), np.concatenate(targets)

    def _hands(self, kinematics: Kinematics) -> list[Rows]:
        stance, rows, targets = self.stance, [], []
        rate, fastest = self.hands.rate, self.hands.speed
        for index, target in self.hands.targets.items():
            hand = stance.robot.hands[index]
            J = kinematics.jacobian(hand)[:3]
            approach = rate / 2 * (target - kinematics.position(hand))
            approach *= fastest / max(fastest, float(np.linalg.norm(approach)))
            # Nothing here bounds the joints, so ask only for what the arm gives readily.
            arm, least = J[:, stance.dofs_of(hand.joints)], _SINGULAR * stance.height
            approach = arm @ damped_velocity(arm, approach, 2 * least, threshold=least)
            rows.append(J)
            wanted = 2 * rate * (approach - kinematics.twist(hand)[:3])
            targets.append(wanted - kinematics.drift(hand)[:3])
        return [(np.vstack(rows), np.concatenate(targets))] if rows else []

    def _settling(self, kinematics: Kinematics, goal: Goal) -> list[Rows]:
        """H θ̈ + Ḣ θ̇ = −k H θ̇, with a slow return to the posture; then the posture itself."""
        model, data, stance = kinematics.model, kinematics.data, self.stance
        joints = np.eye(model.nv)[stance.dofs]
        away = goal.firmness * (goal.reference.posture - data.qpos[stance.places])
        slower = goal.reference.posture_velocity - data.qvel[stance.dofs]
        H = kinematics.momentum_jacobian[3:] * (np.arange(model.nv) >= 6)
        k = self._stabiliser.relative_rate * stance.frequency
        damping = H @ joints.T @ (k * slower + k**2 / 4 * away)
        rate = self.settings.posture_rate * stance.frequency
        return [
            (H, damping - coupling_drift(model, data, scratch=self._scratch)),
            (joints, rate**2 * away + 2 * rate * slower),
        ]
