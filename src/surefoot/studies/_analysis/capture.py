"""The largest push that the linear inverted pendulum says a standing robot survives."""

from dataclasses import dataclass

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import polygons
from surefoot.mechanics import rigid_body
from surefoot.mechanics.zmp import natural_frequency
from surefoot.robot import Robot


@dataclass(frozen=True)
class Pendulum:
    """A robot in its stance, as one mass over its support polygon (k, 2)."""

    mass: float
    com: Array
    support: Array

    @classmethod
    def of(cls, robot: Robot) -> "Pendulum":
        data, corners = rigid_body.evaluate(robot.model, robot.stance), []
        for foot in robot.feet:
            position, rotation = rigid_body.pose(robot.model, data, foot.site)
            corners.append(position[:2] + foot.polygon @ rotation[:2, :2].T)
        com = rigid_body.center_of_mass(robot.model, data)
        return cls(robot.mass, com, polygons.convex_hull(np.vstack(corners)))

    @property
    def frequency(self) -> float:
        return natural_frequency(self.com[2])

    def reach(self, angle: float) -> float:
        """The distance in m from under the CoM to the support's edge, in that direction."""
        normals, offsets = polygons.half_planes(self.support)
        closing = normals @ (np.cos(angle), np.sin(angle))
        room = offsets - normals @ self.com[:2]
        return float((room[closing > 0] / closing[closing > 0]).min())

    def push_limit(self, angle: float, duration: float = 0.0) -> float:
        """The impulse in N s that carries the capture point to that edge.

        For a blow it is m w d. A constant force of duration T may be greater by wT/(1 − e^(−wT)),
        if the ZMP moves to the edge the moment that it begins.
        """
        wT = self.frequency * duration
        return self.mass * self.frequency * self.reach(angle) * (wT / -np.expm1(-wT) if wT else 1.0)
