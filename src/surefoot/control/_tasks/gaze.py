"""The task that points an axis of a frame at a point."""

import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import finite_array
from surefoot.control._frames import Frame, FrameLike, frame_constants, frame_name
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Values
from surefoot.control._tasks.motion import _Tracking
from surefoot.control._term import Constants, Reading, Setting
from surefoot.errors import InputError


class GazeTask(_Tracking):
    """Points an axis of a frame at a world point, and leaves the roll about that axis free.

    Args:
        frame: A site's or body's name, a hand, or a `Frame`.
        target: (3,) in m. `None` holds a point 1 m along the axis, as found on the first tick.
        axis: (3,) the line of sight, in the frame's axes.
        stiffness: In 1/s².
        damping: In 1/s; critical by default.
        max_speed: Of the turn, in rad/s.
        weight: Among the tasks of its level.
        name: For the report.

    Attributes:
        velocity: (3,) of a moving target, in m/s.
        acceleration: (3,) of a moving target, in m/s².
    """

    __slots__ = ("_eye",)
    _kind, _unit = "gaze", "rad/s²"

    def __init__(
        self,
        frame: FrameLike,
        *,
        target: ArrayLike | None = None,
        axis: ArrayLike = (1.0, 0.0, 0.0),
        stiffness: float = 100.0,
        damping: float | None = None,
        max_speed: float = 3.0,
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(name or f"{frame_name(frame)} gaze", 0, weight)
        sight, turn = finite_array("axis", axis, (3,)), np.empty(4)
        if not sight.any():
            raise InputError("axis must not be zero")
        mujoco.mju_quatZ2Vec(turn, sight)
        self._eye = Frame(frame, orientation=turn)  # it looks along its z axis
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, "xy")

    def _bind(self, setting: Setting) -> Constants:
        return frame_constants(setting.kinematics.model, self._eye)

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        sight = values["target"] - kinematics.position(self._eye)
        x, y, z = sight @ kinematics.rotation(self._eye)
        return Reading(["first turn", "second turn"], math.atan2(math.hypot(x, y), z), "rad")
