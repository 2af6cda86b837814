"""The robot as a stabiliser sees it: one mass above a support polygon."""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import polygons


@dataclass(slots=True, eq=False, kw_only=True)
class Situation:
    """What a stabiliser is told on each tick. Points are horizontal, (2,), in world axes.

    Attributes:
        elapsed: Since the last tick, in s.
        frequency: w = sqrt(g/z) at the CoM's present height, in 1/s.
        mass: The robot's, in kg.
        height: Of the CoM above the soles, in m.
        angular_momentum: (3,) about the CoM, in N m s.
        position: Of the CoM.
        velocity: Of the CoM.
        reference: Where the CoM should be.
        reference_velocity: How fast that place moves.
        zmp: As measured by the feet, or as last commanded if they have no sensors.
        support: (k, 2) counter-clockwise corners of the area that the ZMP may use.
    """

    elapsed: float
    frequency: float
    mass: float
    height: float
    angular_momentum: Array
    position: Array
    velocity: Array
    reference: Array
    reference_velocity: Array
    zmp: Array
    support: Array

    @property
    def error(self) -> Array:
        """x − x_d."""
        return self.position - self.reference

    @property
    def velocity_error(self) -> Array:
        """ẋ − ẋ_d."""
        return self.velocity - self.reference_velocity

    @property
    def capture_point(self) -> Array:
        """ξ = x + ẋ/w."""
        return self.position + self.velocity / self.frequency

    def clip(self, point: Array) -> Array:
        """The place in the support that is nearest to `point`."""
        return polygons.clip(self.support, np.asarray(point, dtype=float))
