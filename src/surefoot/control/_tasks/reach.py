"""A position task that follows a path towards a goal, and reports from the goal."""

import numpy as np

from surefoot._arguments import Array
from surefoot.control._kinematics import Kinematics
from surefoot.control._tasks.motion import PositionTask


class ReachTask(PositionTask):
    """Its `target` is a point on the way, or the nearest within reach.

    Attributes:
        goal: (3,) in the world: what the user asked for, from which the report measures.
    """

    __slots__ = ("goal",)
    goal: tuple[float, float, float]

    def _error(self, kinematics: Kinematics, parameters: Array) -> tuple[float, str]:
        return float(np.linalg.norm(self.goal - kinematics.position(self.frame))), "m"
