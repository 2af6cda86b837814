"""The motors between a command and the joints."""

import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array, number, real_array
from surefoot.errors import InputError
from surefoot.sim._bound import Bound
from surefoot.sim._scene import Place

_FADE = 0.1  # the last share of a joint's speed limit, over which its driving torque fades
_DOUBLE = np.dtype(float)
_UNLIMITED = 1e9  # N m; MuJoCo wants a finite range


@dataclass(frozen=True, kw_only=True)
class Actuators:
    """How the motors fall short of ideal torque sources. They never pass the torque limits.

    Attributes:
        delay: From a command to its arrival at the motors, in s. The first one arrives at once.
        lag: The time constant in s with which they follow it.
        strength: A factor on the torque that they give, and on its limit.
        friction: Dry friction added to each driven joint, in N m.
        damping: Viscous friction added to each driven joint, in N m s/rad.
        speed_limits: Whether a joint's driving torque fades to zero over the last tenth of its
            speed limit.
        compliance: By how much each joint's gears give at its torque limit, in rad. The encoders
            are then on the motors' side of them.
        backlash: Their whole play, in rad. Without `compliance`, they then give 0.02 rad.
        servo: Whether each joint runs `torque + stiffness (position - q) + damping (velocity - v)`
            from the `Command` at every physics step. By default that is done only for a command
            that has position targets and no torque but zeros, such as a learned policy's, and for
            a `hardware.Supervisor`.
    """

    delay: float = 0.0
    lag: float = 0.0
    strength: float = 1.0
    friction: float = 0.0
    damping: float = 0.0
    speed_limits: bool = False
    compliance: float = 0.0
    backlash: float = 0.0
    servo: bool | None = None

    def __post_init__(self) -> None:
        for name in ("delay", "lag", "friction", "damping"):
            number(name, getattr(self, name), at_least=0)
        number("compliance", self.compliance, at_least=0, at_most=1)
        number("backlash", self.backlash, at_least=0, at_most=1)
        number("strength", self.strength, above=0)


@dataclass(slots=True, eq=False)
class Order:
    """A command as the motors take it: their torque is `drive + gains @ (q, v)`."""

    torque: Array
    drive: Array
    gains: Array | None


class NonFiniteCommand(Exception):
    """The controller asked for NaN or infinity."""


class Motors(Bound):
    """One robot's motors in a running simulation. Servo feedback runs inside MuJoCo."""

    def __init__(
        self, settings: Actuators, data: mujoco.MjData, place: Place, offsets: Array | None
    ) -> None:
        """`offsets` are those of the encoders, which the servos go by too."""
        self._settings, self._data, self._place, self._offsets = settings, data, place, offsets
        self._bind()
        model, motors = data.model, place.motors
        self._limits = np.minimum(place.robot.torque_limits * settings.strength, _UNLIMITED)
        self._shape = self._limits.shape
        self._range[:] = np.outer(self._limits, [-1, 1])
        model.actuator_forcelimited[motors] = True
        model.actuator_ctrllimited[motors] = False
        model.actuator_gainprm[motors, 0] = settings.strength
        model.actuator_biastype[motors] = mujoco.mjtBias.mjBIAS_AFFINE
        model.actuator_biasprm[motors] = 0
        model.dof_frictionloss[place.dofs] += settings.friction
        model.dof_damping[place.dofs] += settings.damping
        self._per_limit = 1 / (_FADE * place.robot.velocity_limits)
        self._blend = -math.expm1(-model.opt.timestep / settings.lag) if settings.lag else None
        self._target: Array | None = None
        self._servoing = False
        self.acts_every_step = bool(settings.lag or settings.speed_limits)

    def _bind(self) -> None:
        model, data, motors = self._data.model, self._data, self._place.motors
        self._range = model.actuator_forcerange[motors]
        self._gains = model.actuator_biasprm[motors, 1:3]
        self._control = data.ctrl[motors]
        self._speed = data.actuator_velocity[motors]
        self.torque = data.actuator_force[motors]

    def order(self, command: object) -> Order:
        """Read a `Command` or a bare array of torques."""
        torque = self._per_joint("torque", getattr(command, "torque", command))
        size = math.hypot(*torque.tolist())  # quicker than a call into BLAS, between physics steps
        servo = self._settings.servo
        if servo is None:
            servo = size == 0 and getattr(command, "position", None) is not None
        order = self._servo_order(command, torque) if servo else Order(torque, torque, None)
        if not math.isfinite(order.drive.dot(order.drive) if servo else size * size):
            raise NonFiniteCommand
        return order

    def _servo_order(self, command: object, torque: Array) -> Order:
        def read(name: str, default: float | None = None) -> Array:
            value: Any = getattr(command, name, None)
            if value is None and default is None:
                raise InputError(f"position servos need a Command with `{name}`; this has none")
            value = default if value is None else value
            return self._per_joint(
                name, np.full(self._shape, value) if np.ndim(value) == 0 else value
            )

        stiffness, damping = read("stiffness"), read("damping", 0.0)
        drive = torque + stiffness * read("position") + damping * read("velocity", 0.0)
        if self._offsets is not None:
            drive -= stiffness * self._offsets
        return Order(
            torque, drive, np.column_stack([stiffness, damping]) * -self._settings.strength
        )

    def _per_joint(self, name: str, value: object) -> Array:
        if type(value) is not np.ndarray or value.dtype is not _DOUBLE:
            if value is None:
                raise InputError("the controller's step must return a Command or torques, not None")
            value = real_array(f"the controller's {name}", value)  # type: ignore[arg-type]
        if value.shape != self._shape:
            raise InputError(
                f"the controller's {name} must have shape {self._shape}, one number for each of "
                f"robot.joint_names, not {value.shape}"
            )
        return value.copy()

    def obey(self, order: Order) -> None:
        if order.gains is not None or self._servoing:
            self._servoing = order.gains is not None
            self._gains[:] = 0 if order.gains is None else order.gains
        if self._blend is None or self._target is None:
            self._control[...] = order.drive
        self._target = order.drive

    def apply(self) -> None:
        """Bring lag and speed limits up to date for the next physics step."""
        if self._blend is not None and self._target is not None:
            self._control += self._blend * (self._target - self._control)
        if self._settings.speed_limits:
            used = self._speed * self._per_limit
            self._range[:, 0] = -self._limits * (1 / _FADE + used).clip(0, 1)
            self._range[:, 1] = self._limits * (1 / _FADE - used).clip(0, 1)
