"""Sharing a net wrench among the contacts, by a distributor."""

from collections.abc import Callable, Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._stand.distributors import Demand, distributor_named, share_out
from surefoot.balance._stand.method import Method
from surefoot.body import Anatomy, Senses, Support, Targets
from surefoot.control import Contact, Kinematics, contact_centre, contact_patch
from surefoot.mechanics import rigid_body
from surefoot.mechanics.spatial import wrench_map, wrench_transform


class Sharing(Method):
    """A method with a distributor. `look` must come first on each tick.

    Attributes:
        contacts: The feet's, then any others.
        active: The indices of those that the robot rests on now.
        patches: Those, as `mechanics` takes them.
    """

    def __init__(
        self, anatomy: Anatomy, support: Support, contacts: Sequence[Contact], distributor: str
    ) -> None:
        super().__init__(anatomy, support)
        self.contacts, self._distributor = list(contacts), distributor_named(distributor)

    def look(self, kinematics: Kinematics, targets: Targets) -> None:
        feet = [foot.bearing != "air" for foot in targets.feet]
        resting = feet + [contact.enabled for contact in self.contacts[len(feet) :]]
        self.active = [index for index, rests in enumerate(resting) if rests]
        self.patches = [contact_patch(self.contacts[index], kinematics) for index in self.active]

    def contact_jacobian(self, kinematics: Kinematics) -> Array:
        """J_c, (6k, nv), at the active patches."""
        blocks = []
        for index, patch in zip(self.active, self.patches, strict=True):
            frame = contact_centre(self.contacts[index])
            offset = patch.position - kinematics.position(frame)
            blocks.append(wrench_transform(offset).T @ kinematics.jacobian(frame))
        return np.vstack(blocks)

    def distribute(
        self,
        com: Array,
        net: Array,
        capture: complex,
        pivot: complex,
        torques: Callable[[], tuple[Array, Array]],
    ) -> Array:
        """(contacts, 6), with zeros for those that are not active."""
        # A contact's least force is set aside first, so that a hand stays pressed to its wall.
        preload = np.zeros((len(self.patches), 6))
        for row, index, patch in zip(preload, self.active, self.patches, strict=True):
            row[:3] = self.contacts[index].min_force * patch.rotation[:, 2]
        if preload.any():
            net = net - wrench_map([p.position for p in self.patches], com) @ preload.ravel()
        demand = Demand(
            patches=self.patches,
            com=com,
            net=net,
            capture_point=np.array([capture.real, capture.imag]),
            pivot=np.array([pivot.real, pivot.imag]),
            torques=torques,
        )
        every = np.zeros((len(self.contacts), 6))
        wrenches, self.violation = share_out(self._distributor, demand)
        every[self.active] = wrenches + preload
        return every


class ForceSharing(Sharing):
    """Asks for the distributor's wrenches, which the solver keeps within cones and limits.

    The motion is ranked above them, so they settle only the internal wrench, and the last tick's
    net wrench serves.
    """

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        kinematics, last, dofs = senses.kinematics, senses.last, self.anatomy.dofs
        self.look(kinematics, targets)
        net, acceleration = self.anatomy.weight * np.eye(6)[2], np.zeros(kinematics.model.nv)
        if last is not None and last.wrenches is not None and last.acceleration is not None:
            G = wrench_map([patch.position for patch in self.patches], kinematics.com)
            net, acceleration = G @ last.wrenches[self.active].ravel(), last.acceleration

        def torques() -> tuple[Array, Array]:
            force = rigid_body.mass_matrix(kinematics.model, kinematics.data) @ acceleration
            force += rigid_body.bias_forces(kinematics.model, kinematics.data)
            return self.contact_jacobian(kinematics)[:, dofs], force[dofs]

        targets.wrenches = self.distribute(kinematics.com, net, capture, pivot, torques)
