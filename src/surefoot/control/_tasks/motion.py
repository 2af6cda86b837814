"""Tasks on the motion of a frame or of the whole body."""

import math
import struct

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot._geometry import as_quaternion, matrix_of
from surefoot.control._frames import (
    WORLD,
    FrameLike,
    frame_constants,
    frame_name,
)
from surefoot.control._joints import robot_size
from surefoot.control._kinematics import Kinematics
from surefoot.control._term import (
    FeedbackTask,
    Number,
    Setting,
    Task,
    Vector,
    axis_labels,
    axis_weights,
)
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.robot import Robot

_HOLD = 5  # the parameter that makes the next tick take the current value as target


class _Tracking(FeedbackTask):
    """Three rows that follow a target, or hold what they find."""

    __slots__ = ("_holding",)
    _target: Vector
    _aim_layout = struct.Struct("10d")

    def _set_up(self, target: ArrayLike | None, axes: str | ArrayLike) -> None:
        self._parameters[-3:] = axis_weights(axes)
        self.target = target

    @property
    def target(self) -> Array | None:
        """Where to go. `None` holds the value found on the next tick, which then stands here."""
        return None if self._parameters[_HOLD] else self._target

    @target.setter
    def target(self, value: ArrayLike | None) -> None:
        if value is not None:
            self._target = self._converted(value)
        self._parameters[_HOLD] = self._holding = value is None

    def _converted(self, target: ArrayLike) -> ArrayLike:
        return target

    def _aim(self, *numbers: float) -> None:
        """Set the target, its velocity and its acceleration in one quick write, unchecked."""
        self._aim_layout.pack_into(self._parameters, 8 * _HOLD, 0.0, *numbers)  # type: ignore[arg-type]
        self._holding = False

    def _reset(self) -> None:
        self._parameters[_HOLD] = self._holding

    def _can_constrain(self) -> bool:
        return True

    def _labels(self, robot: Robot, parameters: Array) -> list[str]:
        return axis_labels(parameters[-3:])


class _FrameTask(_Tracking):
    __slots__ = ("_frame", "_local", "_reference")
    _frame: FrameLike
    _reference: FrameLike
    _local: bool

    @property
    def frame(self) -> FrameLike:
        """What it moves."""
        return self._frame

    def _bind(self, setting: Setting) -> list[float]:
        model = setting.kinematics.model
        frames = frame_constants(model, self.frame) + frame_constants(model, self._reference)
        return [*frames, self._local]

    def _length(self, kinematics: Kinematics, parameters: Array, error: Array) -> float:
        """Of a world vector, along the axes that count."""
        axes = kinematics.rotation(self._frame if self._local else self._reference)
        return float(np.linalg.norm((error @ axes)[parameters[-3:] > 0]))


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
    _target, velocity, acceleration = Vector(6, 3), Vector(9, 3), Vector(12, 3)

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
        super().__init__(name or f"{frame_name(frame)} position", 18, weight)
        self._frame, self._reference, self._local = frame, relative_to, bool(local)
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, axes)

    def _error(self, kinematics: Kinematics, parameters: Array) -> tuple[float, str]:
        base = self._reference
        target = kinematics.position(base) + kinematics.rotation(base) @ parameters[6:9]
        return self._length(kinematics, parameters, target - kinematics.position(self._frame)), "m"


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
    _target, velocity, acceleration = Vector(6, 4), Vector(10, 3), Vector(13, 3)
    _aim_layout = struct.Struct("11d")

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
        super().__init__(name or f"{frame_name(frame)} orientation", 19, weight)
        self._frame, self._reference, self._local = frame, relative_to, bool(local)
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, axes)

    def _converted(self, target: ArrayLike) -> ArrayLike:
        return target if type(target) is tuple and len(target) == 4 else as_quaternion(target)

    def _error(self, kinematics: Kinematics, parameters: Array) -> tuple[float, str]:
        target = kinematics.rotation(self._reference) @ matrix_of(parameters[6:10])
        turn = rotation_error(target, kinematics.rotation(self._frame))
        return self._length(kinematics, parameters, turn), "rad"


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
        super().__init__(name or f"{label} pose", 2, weight)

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
    _target, velocity, acceleration = Vector(6, 3), Vector(9, 3), Vector(12, 3)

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
        super().__init__(name, 18, weight)
        self._set_gains(stiffness, damping, max_speed)
        self._set_up(target, axes)

    def _error(self, kinematics: Kinematics, parameters: Array) -> tuple[float, str]:
        return float(np.linalg.norm((parameters[6:9] - kinematics.com)[parameters[-3:] > 0])), "m"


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
    gain, target, rate = Number(2), Vector(3, 3), Vector(6, 3)

    def __init__(
        self,
        *,
        target: ArrayLike = (0.0, 0.0, 0.0),
        gain: float = 10.0,
        axes: str | ArrayLike = "xyz",
        weight: float = 1.0,
        name: str = "angular momentum",
    ) -> None:
        super().__init__(name, 12, weight)
        self.target, self.gain = target, gain
        self._parameters[9:] = axis_weights(axes)

    def _bind(self, setting: Setting) -> list[float]:
        robot = setting.kinematics.robot
        return [robot.mass * (0.4 * robot_size(robot)) ** 2]

    def _labels(self, robot: Robot, parameters: Array) -> list[str]:
        return axis_labels(parameters[9:])

    def _error(self, kinematics: Kinematics, parameters: Array) -> tuple[float, str]:
        error = parameters[3:6] - kinematics.angular_momentum
        return float(np.linalg.norm(error[parameters[9:] > 0])), "N m s"
