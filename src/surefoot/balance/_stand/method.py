"""What the published methods share that do more than choose a pivot."""

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.body import Anatomy, Senses, Support, Targets
from surefoot.mechanics.rigid_body import rotation_error

_YAW_LEVER = 0.03  # share of the CoM's height: the yaw moment over the weight that friction holds
_LEAST_LOAD = 0.1  # share of the weight that stays on the feet


class Method:
    """Completes the targets of a standing robot, once its stabiliser has chosen a pivot.

    Attributes:
        violation: How far its distributor's last wrenches lay outside their cones.
    """

    def __init__(self, anatomy: Anatomy, support: Support) -> None:
        self.anatomy, self.support, self.violation = anatomy, support, 0.0

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        raise NotImplementedError

    def attitude_error(self, senses: Senses, targets: Targets) -> tuple[Array, Array]:
        """How far, and how fast, the base should turn to follow its target."""
        kinematics, base = senses.kinematics, self.anatomy.base
        wanted = np.array(targets.pelvis)
        error = rotation_error(matrix_of(wanted[:4]), kinematics.rotation(base))
        return error, wanted[4:7] - kinematics.twist(base)[3:]

    def inertia(self) -> Array:
        return self.support.facing @ self.anatomy.inertia @ self.support.facing.T

    def attitude_moment(self, senses: Senses, targets: Targets, rate: float) -> Array:
        """L̇ by PD: a spring on the base's attitude, and a damper on L itself."""
        w = rate * self.anatomy.frequency
        spring = targets.firmness * w**2 * self.inertia() @ self.attitude_error(senses, targets)[0]
        return spring - 2 * w * senses.kinematics.angular_momentum

    def within_support(self, net: Array, com: Array) -> Array:
        """The wrench nearest to `net` that the feet can give. Force counts before moment."""
        height, fz = com[2] - self.support.z, max(net[2], _LEAST_LOAD * self.anatomy.weight)
        place = complex(com[0], com[1])
        pivot = self.support.nearest(place - complex(net[0], net[1]) * height / fz)
        zmp = self.support.nearest(pivot + complex(-net[4], net[3]) / fz)
        force, moment = (place - pivot) * fz / height, 1j * fz * (pivot - zmp)
        yaw = np.clip(net[5], -_YAW_LEVER * height * fz, _YAW_LEVER * height * fz)
        return np.array([force.real, force.imag, fz, moment.real, moment.imag, yaw])


def hand_goals(targets: Targets) -> list[tuple[int, Array]]:
    """Each busy hand's index, and its goal."""
    return [(index, np.array(hand.goal)) for index, hand in enumerate(targets.hands) if hand.goal]
