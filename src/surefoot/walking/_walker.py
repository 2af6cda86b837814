"""Walking."""

import math
from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from surefoot._arguments import number, unknown_name
from surefoot.body import Body, biped_of
from surefoot.control import Load, Task
from surefoot.robot import Robot
from surefoot.walking._cascade.skill import CascadeSkill, refusal
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.primitive_skill import PrimitiveSkill
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.skill import GaitSkill
from surefoot.walking._gait.table import weighted_table
from surefoot.walking._steered import Steered

_BACK_ENDS = ("whole_body", "cascade")


class Walker(Steered):
    """Makes a biped stand, walk as it is steered, and step to catch itself.

    Every setter takes effect on the next tick, in the step under way. Its tasks share one level by
    weight; `Humanoid` has the same gait under strict ranks.

    Args:
        robot: A biped.
        dt: The time between ticks, in s.
        back_end: "whole_body", or "cascade" for the slow, published form of the method.
        tasks: Your own tasks. They share a level with the walker's, of which the heaviest has a
            weight of about 20 and the arms' posture 0.01.
        loads: Known wrenches on the robot, such as what it carries, which balance allows for.
        primitives: Each replaces the built-in primitive of its name, or else is added.
        estimate_loads: Feel lasting loads that it is not told about, from the joint torques, and
            lean into them. The cascade does not.
        soft_start: The time over which the torques rise after a reset, in s.
        max_torque_rate: In N m/s, one number or one for each joint.
    """

    def __init__(
        self,
        robot: Robot,
        dt: float = 0.002,
        *,
        back_end: str = "whole_body",
        primitives: Iterable[Primitive] = (),
        tasks: Iterable[Task] = (),
        loads: Iterable[Load] = (),
        estimate_loads: bool = True,
        soft_start: float = 0.0,
        max_torque_rate: ArrayLike = math.inf,
    ) -> None:
        able, dt, tasks = (
            Abilities(biped_of(robot), SETTINGS),
            number("dt", dt, above=0),
            list(tasks),
        )
        if back_end not in _BACK_ENDS:
            raise unknown_name("back end", back_end, _BACK_ENDS)
        gait: PrimitiveSkill
        if back_end == "whole_body":
            gait = GaitSkill(able, weighted_table(able, dt, tasks), dt, primitives)
        elif tasks:
            raise refusal("take tasks")
        else:
            gait = CascadeSkill(able, dt, primitives)
        options: dict[str, Any] = {"soft_start": soft_start, "max_torque_rate": max_torque_rate}
        options["estimate_loads"] = bool(estimate_loads) and back_end == "whole_body"
        super().__init__(Body(able.biped, [gait], dt, loads=list(loads), **options), gait)

    def reach(self, *, left: ArrayLike | None = None, right: ArrayLike | None = None) -> None:
        """Hold hands at world points (3,), as far as the arms reach. One left out is unchanged."""
        if isinstance(self._gait, CascadeSkill):
            raise refusal("hold a hand at a target")
        super().reach(left=left, right=right)
