"""A position task that follows a path towards a goal, and reports from the goal."""

import math
from typing import Any

import numpy as np

from surefoot.control._frames import FrameLike
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Values, Vector
from surefoot.control._tasks.motion import PositionTask
from surefoot.control._term import Reading

# A target is on its way to the goal if it would arrive within this time, in s. A smooth path has
# hardly any speed on its first ticks, so its acceleration counts too.
_ARRIVAL = 5.0
_ARRIVED = 1e-3  # m


class _Goal(Vector):
    def __get__(self, task: Any, owner: type | None = None) -> Any:
        return self if task is None else tuple(task._parameters[self._place].tolist())


class ReachTask(PositionTask):
    """Its `target` is a point on the way, or the nearest within reach.

    A target that is neither at the goal nor heading there has been held back, and the report then
    calls the goal out of reach by the distance between them.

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
        way = goal - self._in_world(kinematics, values["target"])
        gap = math.hypot(*way)
        ahead = _ARRIVAL * values["velocity"] + _ARRIVAL**2 / 2 * values["acceleration"]
        axes = kinematics.rotation(self._reference)
        closing = max(way @ axes @ ahead, _ARRIVAL * way @ axes @ values["velocity"])
        held_back = gap > _ARRIVED and closing < gap * gap
        return reading._replace(
            error=math.dist(goal, kinematics.position(self.frame)),
            out_of_reach=gap if held_back else 0.0,
        )
