"""A position task whose target may be held back from its goal, and that reports from the goal."""

import math
from typing import Any

import numpy as np

from surefoot.control._frames import FrameLike
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Values, Vector
from surefoot.control._tasks.motion import PositionTask
from surefoot.control._term import Reading

_AT_GOAL = 1e-6  # m


class _Goal(Vector):
    def __get__(self, task: Any, owner: type | None = None) -> Any:
        return self if task is None else tuple(task._parameters[self._place].tolist())


class ReachTask(PositionTask):
    """Its `target` is the goal, or the nearest point to it that is within reach.

    Where the two differ, the report calls the goal out of reach by the distance between them.

    Attributes:
        goal: (3,) in the world: what the user asked for, from which the report measures. While it
            is NaN, as at first, the report measures from the target.
    """

    __slots__ = ()
    _kind = "reach"
    goal = _Goal()

    def __init__(self, frame: FrameLike, **options: Any) -> None:
        super().__init__(frame, **options)
        self.goal = (math.nan,) * 3

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        reading, goal = super()._read(kinematics, values), values["goal"]
        if np.isnan(goal).any():
            return reading
        gap = math.dist(goal, self._in_world(kinematics, values["target"]))
        return reading._replace(
            error=math.dist(goal, kinematics.position(self.frame)),
            out_of_reach=gap if gap > _AT_GOAL else 0.0,
        )
