"""Tasks on the motion of a frame or of the whole body."""

import copy
import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot._geometry import as_quaternion, matrix_of
from surefoot._native import core
from surefoot.control._frames import (
    WORLD,
    FrameLike,
    frame_constants,
    frame_name,
)
from surefoot.control._joints import robot_size
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Number, Values, Vector
from surefoot.control._term import (
    Constants,
    FeedbackTask,
    Reading,
    Setting,
    Task,
    axis_labels,
    axis_weights,
)
from surefoot.mechanics.rigid_body import rotation_error


class _Target(Vector):
    """Where to go. `None` holds the value found on the next tick, which then stands here."""

    def _rule(self) -> dict[str, Any]:
        flags = [self._layout.own[name].start for name in ("hold", "holding")]
        return {**super()._rule(), "cleared": flags}

    def __get__(self, task: Any, owner: type | None = None) -> Array | None:  # type: ignore[override]
        return None if task is not None and task._view("hold")[0] else super().__get__(task)

    def __set__(self, task: Any, value: ArrayLike | None) -> None:
        if value is not None:
            super().__set__(task, value)
        task._view("hold")[:] = task._view("holding")[:] = value is None


class _OrientationTarget(_Target):
    def __set__(self, task: Any, value: ArrayLike | None) -> None:
        super().__set__(task, None if value is None else as_quaternion(value))


class _Tracking(FeedbackTask):
    """Three rows that follow a target, or hold what they find.

    Attributes:
        target: Where to go. `None` holds the value found on the next tick, which then stands here.
    """

    __slots__ = ()
    _constrains = True
    target, velocity, acceleration = _Target(), Vector(), Vector()

    def _set_up(self, target: ArrayLike | None, axes: str | ArrayLike) -> None:
        self._view("axes")[:] = axis_weights(axes)
        self.target = target

    def _aim(self, *numbers: float) -> None:
        """Set the target, its velocity and its acceleration in one quick write, unchecked."""
        core.aim(self, numbers)

    def _reset(self) -> None:
        self._view("hold")[:] = self._view("holding")


def _reading(values: Values, error: Array, unit: str) -> Reading:
    """For an error along the task's three axes, of which only some may count."""
    axes = values["axes"]
    return Reading(axis_labels(axes), float(np.linalg.norm(error[axes > 0])), unit)


class _FrameTask(_Tracking):
    __slots__ = ("_frame", "_local", "_reference")
    _frame: FrameLike
    _reference: FrameLike
    _local: bool

    @property
    def frame(self) -> FrameLike:
        """What it moves."""
        return self._frame

    def _bind(self, setting: Setting) -> Constants:
        model = setting.kinematics.model
        return {
            **frame_constants(model, self.frame),
            **frame_constants(model, self._reference, "reference"),
            "local": self._local,
        }

    def _axes(self, kinematics: Kinematics) -> Array:
        """(3, 3) along which its rows lie."""
        return kinematics.rotation(self._frame if self._local else self._reference)


class PositionTask(_FrameTask):
    """Moves a frame's origin to a point, along a straight line.

    Args:
        frame: A site's or body's name, a foot, a hand, or a `Frame`.
        target: (3,) in m. `None` holds the position found on the first tick.
        relative_to: The frame in which the target and its rates are given.
        axes: The axes that count, as letters or as three weights.
        local: Take `axes` in the moving frame itself, not in `relative_to`.
        stiffness: In 1/s².
        damping: In 1/s; critical by default.
        max_speed: Of the approach, in m/s.
        weight: Among the tasks of its level.
        name: For the report.

    Attributes:
        velocity: (3,) of a moving target, in m/s.
        acceleration: (3,) of a moving target, in m/s².
    """

    __slots__ = ()
    _kind, _unit = "position", "m/s²"

    def __init__(
        self,
        frame: FrameLike,
        *,
        target: ArrayLike | None = None,
        relative_to: FrameLike = WORLD,
        axes: str | ArrayLike = "xyz",
        local: bool = False,
        stiffness: float = 100.0,
        damping: float | None = None,
        max_speed: float = 1.0,
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(name or f"{frame_name(frame)} position", 0, weight)
        self._frame, self._reference, self._local = frame, relative_to, bool(local)
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, axes)

    def _in_world(self, kinematics: Kinematics, point: Array) -> Array:
        return kinematics.position(self._reference) + kinematics.rotation(self._reference) @ point

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        error = self._in_world(kinematics, values["target"]) - kinematics.position(self._frame)
        return _reading(values, error @ self._axes(kinematics), "m")


class OrientationTask(_FrameTask):
    """Turns a frame to an orientation, the shortest way.

    The arguments are those of `PositionTask`, but `target` is a quaternion (w, x, y, z) or a
    rotation matrix, and speeds are in rad/s.

    Attributes:
        velocity: (3,) angular velocity of a moving target, in rad/s.
        acceleration: (3,) its angular acceleration, in rad/s².
    """

    __slots__ = ()
    _kind, _unit = "orientation", "rad/s²"
    target = _OrientationTarget()

    def __init__(
        self,
        frame: FrameLike,
        *,
        target: ArrayLike | None = None,
        relative_to: FrameLike = WORLD,
        axes: str | ArrayLike = "xyz",
        local: bool = False,
        stiffness: float = 100.0,
        damping: float | None = None,
        max_speed: float = 3.0,
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(name or f"{frame_name(frame)} orientation", 0, weight)
        self._frame, self._reference, self._local = frame, relative_to, bool(local)
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, axes)

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        target = kinematics.rotation(self._reference) @ matrix_of(values["target"])
        turn = rotation_error(target, kinematics.rotation(self._frame))
        return _reading(values, turn @ self._axes(kinematics), "rad")


class PoseTask(Task):
    """A position and an orientation of one frame, in the world or relative to another frame.

    Args:
        frame: A site's or body's name, a foot, a hand, or a `Frame`.
        position: (3,) in m. `None` holds the one found on the first tick.
        orientation: A quaternion or a rotation matrix. `None` likewise.
        relative_to: The frame in which both are given, such as the other hand.
        stiffness: In 1/s², critically damped.
        max_speed: Of the approach, in m/s.
        weight: Among the tasks of its level.
        name: For the report.

    Attributes:
        position: The `PositionTask`, for its `target` and other settings.
        orientation: The `OrientationTask`, likewise.
    """

    __slots__ = ("_orientation", "_position")

    def __init__(
        self,
        frame: FrameLike,
        *,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        relative_to: FrameLike = WORLD,
        stiffness: float = 100.0,
        max_speed: float = 1.0,
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        label = name or frame_name(frame)
        self._position = PositionTask(
            frame,
            target=position,
            relative_to=relative_to,
            stiffness=stiffness,
            max_speed=max_speed,
            name=f"{label} position",
        )
        self._orientation = OrientationTask(
            frame,
            target=orientation,
            relative_to=relative_to,
            stiffness=stiffness,
            name=f"{label} orientation",
        )
        super().__init__(name or f"{label} pose", 0, weight)

    @property
    def position(self) -> PositionTask:
        return self._position

    @property
    def orientation(self) -> OrientationTask:
        return self._orientation

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name in ("enabled", "weight"):
            for part in self._parts():
                setattr(part, name, value)

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._position, twin._orientation = copy.copy(self._position), copy.copy(self._orientation)
        return twin

    def _parts(self) -> tuple[Task, ...]:
        return self._position, self._orientation


class ComTask(_Tracking):
    """Moves the centre of mass to a world point. The arguments are those of `PositionTask`.

    With zero `stiffness` and `damping` it commands `acceleration` alone.

    Attributes:
        velocity: (3,) of a moving target, in m/s.
        acceleration: (3,) of a moving target, in m/s².
    """

    __slots__ = ()
    _kind, _unit = "center_of_mass", "m/s²"

    def __init__(
        self,
        *,
        target: ArrayLike | None = None,
        axes: str | ArrayLike = "xyz",
        stiffness: float = 25.0,
        damping: float | None = None,
        max_speed: float = math.inf,
        weight: float = 1.0,
        name: str = "center of mass",
    ) -> None:
        super().__init__(name, 0, weight)
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, axes)

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return _reading(values, values["target"] - kinematics.com, "m")


class AngularMomentumTask(Task):
    """Steers the angular momentum L about the centre of mass: L̇ = rate + gain (target - L).

    Args:
        target: (3,) in N m s, in world axes.
        gain: In 1/s.
        axes: The world axes that count, as letters or as three weights.
        weight: Among the tasks of its level, where its rows count as the angular acceleration of
            a body of about the robot's inertia.
        name: For the report.

    Attributes:
        rate: (3,) fed forward, in N m.
    """

    __slots__ = ()
    _kind, _unit = "angular_momentum", "N m"
    gain, target, rate = Number(), Vector(), Vector()

    def __init__(
        self,
        *,
        target: ArrayLike = (0.0, 0.0, 0.0),
        gain: float = 10.0,
        axes: str | ArrayLike = "xyz",
        weight: float = 1.0,
        name: str = "angular momentum",
    ) -> None:
        super().__init__(name, 0, weight)
        self.target, self.gain = target, gain
        self._view("axes")[:] = axis_weights(axes)

    def _bind(self, setting: Setting) -> Constants:
        robot = setting.kinematics.robot
        return {"inertia": robot.mass * (0.4 * robot_size(robot)) ** 2}

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return _reading(values, values["target"] - kinematics.angular_momentum, "N m s")
