"""Tracking a planned capture point by the VRP stabiliser of Englsberger et al. (2015)."""

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import convex_hull, polygons
from surefoot.balance import laws
from surefoot.body import Biped, Senses, Targets, rectangle
from surefoot.mechanics import distribution, zmp

_GAIN = 1.2  # multiples of w, at which the capture point's error decays
_MOST_LIFT = 0.4  # share of gravity by which the CoM may be accelerated up or down


class Tracker:
    """Steers the 3D capture point of a pendulum with a fixed frequency w.

    Attributes:
        com: (3,) on this tick.
        point: (3,) the capture point.
    """

    def __init__(self, biped: Biped, frequency: float) -> None:
        self._biped, self._w = biped, frequency
        self._corners = np.array(rectangle(biped.sole)) @ (1, 1j)

    def read(self, senses: Senses) -> None:
        """It is that of a point mass with the same angular momentum about the ground below it.

        That momentum answers to the ZMP alone, however the leg swings (Gong and Grizzle 2021).
        """
        speed = senses.com_velocity - 1j * senses.roll_momentum * self._w**2 / self._biped.weight
        self.com = np.array([senses.com.real, senses.com.imag, senses.com_z])
        self.point = zmp.capture_point(
            self.com, (speed.real, speed.imag, senses.com_climb), self._w
        )

    def support(self, feet: Array, used: float) -> Array:
        """The polygon in which some feet (k, 4) can put the VRP, with a share `used` of each."""
        turned = np.outer(used * self._corners, np.exp(1j * feet[:, 3]))
        points = (feet[:, :2] @ (1, 1j) + turned).T.ravel()
        outline = np.column_stack([points.real, points.imag])
        return outline if len(feet) == 1 else convex_hull(outline)

    def steer(
        self,
        targets: Targets,
        reference: tuple[Array, Array],
        feet: Array,
        pivots: Array,
        used: float,
    ) -> None:
        """Steer to a `reference` and its velocity, on the `feet` (k, 4).

        Two feet share the load by where the VRP lies between their `pivots` (2, 3).
        """
        w, mass, gravity, com = self._w, self._biped.mass, self._biped.gravity, self.com
        vrp = laws.repellent_point(self.point, *reference, _GAIN * w, w)
        lift = min(max(w**2 * (com[2] - vrp[2]) / gravity, -_MOST_LIFT), _MOST_LIFT)
        vrp[2] = com[2] - lift * gravity / w**2
        # The force's line through the CoM must meet the ground within the support.
        slant = (com[2] - feet[:, 2].mean()) * w**2 / (gravity * (1 + lift))
        pressure = polygons.clip(self.support(feet, used), com[:2] + slant * (vrp[:2] - com[:2]))
        vrp[:2] = com[:2] + (pressure - com[:2]) / slant
        targets.com = (0.0,) * 6 + tuple((w**2 * (com - vrp)).tolist())
        targets.pressure, targets.wrenches = (*pressure, feet[:, 2].mean()), None
        if len(feet) == 2:
            net = np.r_[laws.repellent_force(com, vrp, mass, w, gravity=gravity), 0.0, 0.0, 0.0]
            shares = distribution.lever_shares(pivots, vrp[:2])
            targets.wrenches = distribution.generalized_inverse_wrenches(
                feet[:, :3], com, net, shares
            )
