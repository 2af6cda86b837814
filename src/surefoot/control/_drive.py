"""The last stage of a tick, which limits the torques and remembers them."""

from typing import Any

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control._joints import DrivenJoints
from surefoot.control._kinematics import Kinematics


class Drive(core.Drive):
    """The native drive, with what it takes to copy one.

    Args:
        kinematics: Whose state the joint servos' targets start from.
        joints: The driven joints.
        steps: The most that each torque may change in a tick, in N m.
        dt: The time between ticks, in s.
        torque_range: (2, joints) where it keeps the least and most torques of the next tick.
    """

    def __init__(
        self,
        kinematics: Kinematics,
        joints: DrivenJoints,
        steps: Array,
        dt: float,
        torque_range: Array,
    ) -> None:
        super().__init__(kinematics._core, joints.native, steps.tolist(), dt, torque_range)
        self._arguments = kinematics, joints, steps, dt, torque_range

    def __reduce__(self) -> tuple[Any, ...]:
        return Drive, self._arguments, self.memory()

    def __setstate__(self, memory: tuple[Any, ...]) -> None:
        self.recall(*memory)
