"""What the three ways of turning a balancer's goal into torques share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.distributors import Demand, distributor_named, share_out
from surefoot.balance._stand.goal import Goal
from surefoot.balance._stand.hands import Hands
from surefoot.balance._stand.stance import Stance, Support
from surefoot.control import Command, Controller, Kinematics, State
from surefoot.mechanics import torque_map
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.mechanics.spatial import wrench_map, wrench_transform

_YAW_LEVER = 0.03  # share of the CoM's height: the yaw moment over the weight that friction holds


@dataclass(frozen=True, eq=False)
class Parts:
    """What a back end is built from. `controller(levels)` makes one with the user's options."""

    stance: Stance
    support: Support
    hands: Hands
    settings: BalanceSettings
    controller: Callable[[list], Controller]


class BackEnd:
    """The base of the back ends.

    Attributes:
        controller: Observes the state, limits the torques and brakes, whether or not it solves.
        violation: How far the distributor's last wrenches lay outside their cones.
    """

    controller: Controller

    def __init__(self, parts: Parts, distributor: str) -> None:
        self.stance, self.support, self.settings = parts.stance, parts.support, parts.settings
        self.hands = parts.hands
        self._distributor = distributor_named(distributor)
        self.violation = 0.0

    def reset(self) -> None:
        self.controller.reset()
        self.violation = 0.0

    def step(self, state: State, kinematics: Kinematics, goal: Goal) -> Command:
        raise NotImplementedError

    def _attitude_error(self, kinematics: Kinematics, goal: Goal) -> tuple[Array, Array]:
        """How far, and how fast, the base should turn to follow its reference."""
        axes = kinematics.data.xmat[self.stance.base_body].reshape(3, 3)
        spin = goal.reference.base_spin - axes @ kinematics.data.qvel[3:6]
        return rotation_error(goal.reference.base, axes), spin

    def _inertia(self) -> Array:
        return self.support.facing @ self.stance.inertia @ self.support.facing.T

    def _attitude_moment(self, kinematics: Kinematics, goal: Goal, rate: float) -> Array:
        """L̇ by PD: a spring on the base's attitude, and a damper on L itself."""
        w = rate * self.stance.frequency
        spring = goal.firmness * w**2 * self._inertia() @ self._attitude_error(kinematics, goal)[0]
        return spring - 2 * w * kinematics.angular_momentum

    def _within_support(self, net: Array, com: Array, goal: Goal) -> Array:
        """The wrench nearest to `net` that the feet can give. Force counts before moment."""
        height, fz = com[2] - self.support.centre[2], max(net[2], 0.1 * self.stance.weight)
        pivot = goal.situation.clip(com[:2] - net[:2] * height / fz)
        zmp = goal.situation.clip(pivot + np.array([-net[4], net[3]]) / fz)
        dx, dy = fz * (pivot - zmp)
        yaw = _YAW_LEVER * height * fz
        return np.array([*(com[:2] - pivot) * fz / height, fz, -dy, dx, np.clip(net[5], -yaw, yaw)])

    def _contact_jacobian(self, kinematics: Kinematics, patches: list[Patch]) -> Array:
        """J_c, (6k, nv), at the active patches."""
        blocks = []
        for index, patch in zip(self.support.active(), patches, strict=True):
            frame = self.support.contacts[index]._centre
            offset = patch.position - kinematics.position(frame)
            blocks.append(wrench_transform(offset).T @ kinematics.jacobian(frame))
        return np.vstack(blocks)

    def _distribute(
        self,
        kinematics: Kinematics,
        goal: Goal,
        patches: list[Patch],
        net: Array,
        torques: Callable[[], tuple[Array, Array]],
    ) -> Array:
        # A contact's least force is set aside first, so that a hand stays pressed to its wall.
        preload = np.zeros((len(patches), 6))
        for row, index, patch in zip(preload, self.support.active(), patches, strict=True):
            row[:3] = self.support.contacts[index].min_force * patch.rotation[:, 2]
        if preload.any():
            net = net - wrench_map([p.position for p in patches], kinematics.com) @ preload.ravel()
        demand = Demand(
            patches=patches,
            com=kinematics.com,
            net=net,
            capture_point=goal.situation.capture_point,
            pivot=goal.pivot,
            torques=torques,
        )
        wrenches, self.violation = share_out(self._distributor, demand)
        return wrenches + preload

    def _command(
        self, kinematics: Kinematics, force: Array, wrenches: Array, acceleration: Array | None
    ) -> Command:
        """The command for a generalised force (nv,) that was found without the solver."""
        model, data, dofs = kinematics.model, kinematics.data, self.stance.dofs
        torque = torque_map(model, data)[0] @ force if model.neq else force[dofs]
        self.controller._drive.limit(torque)
        every = np.zeros((len(self.support.contacts), 6))
        every[self.support.active()] = wrenches
        # With no stiffness or damping of their own, joint servos pass the torque on as it is.
        return Command(
            torque,
            position=data.qpos[self.stance.places],
            velocity=data.qvel[dofs],
            stiffness=np.zeros(len(dofs)),
            damping=np.zeros(len(dofs)),
            acceleration=acceleration,
            wrenches=every,
        )
