"""Users' own tasks: a function of the state is held at a target."""

import math

from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control._custom.base import Custom, PerRow
from surefoot.control._custom.quantities import (
    AccelerationQuantity,
    Function,
    PositionQuantity,
    VelocityQuantity,
)
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Number, Values
from surefoot.control._term import Reading


class CustomPositionTask(Custom):
    """Steers f(q, t) to a target, by PD feedback with a capped speed.

    Among a controller's `constraints` it is a holonomic constraint.

    Args:
        function: Takes `Kinematics`. Returns `(value, jacobian, drift)`, with f̈ = jacobian qacc +
            drift; a function of time adds ∂f/∂t as a fourth. From `(value, jacobian)` or the value
            alone, the rest is found by finite differences.
        target: One number for each row, or one for all.
        stiffness: In 1/s².
        damping: In 1/s; critical by default.
        max_speed: Of the approach, in the value's unit per second.
        unit: Of the value, for the report.
        weight: Among the tasks of its level.
        name: For the report. By default, the function's.

    Attributes:
        velocity: Of a moving target.
        acceleration: Of a moving target.
    """

    __slots__ = ()
    _quantity_type, _per_time = PositionQuantity, "/s²"
    _constrains = True
    stiffness, damping, max_speed = Number(), Number(), Number(infinite=True)
    target, velocity, acceleration = PerRow(), PerRow(), PerRow()

    def __init__(
        self,
        function: Function,
        *,
        target: ArrayLike = 0.0,
        stiffness: float = 100.0,
        damping: float | None = None,
        max_speed: float = math.inf,
        unit: str = "",
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(function, unit, weight, name)
        self.target, self.velocity, self.acceleration = target, 0.0, 0.0
        self.stiffness, self.max_speed = stiffness, max_speed
        self.damping = 2 * math.sqrt(self.stiffness) if damping is None else damping

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        value, jacobian, drift, time_rate = self._quantity.evaluate(kinematics)
        own, gains = self._values, core.Gains(self.stiffness, self.damping, self.max_speed)
        error = own["target"] - value
        self._view("error")[0] = distance = math.hypot(*error)
        lag = own["velocity"] - jacobian @ kinematics._qvel - time_rate
        wanted = own["acceleration"] - drift + self.damping * lag
        wanted += gains.on_error(distance) * error
        return jacobian, wanted, wanted

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return Reading(error=float(values["error"][0]), unit=self._value_unit)


class CustomVelocityTask(Custom):
    """Steers f(q, q̇, t) to a target: ḟ = rate + gain (target - f).

    Among a controller's `constraints` it is a nonholonomic constraint.

    Args:
        function: Takes `Kinematics`. Returns `(value, jacobian, drift)`, with ḟ = jacobian qacc +
            drift. From `(value, jacobian)` or the value alone, the rest is found by finite
            differences.
        target: One number for each row, or one for all.
        gain: In 1/s.
        unit: Of the value, for the report.
        weight: Among the tasks of its level.
        name: For the report. By default, the function's.

    Attributes:
        rate: Of a moving target.
    """

    __slots__ = ()
    _quantity_type, _per_time = VelocityQuantity, "/s"
    _constrains = True
    gain = Number()
    target, rate = PerRow(), PerRow()

    def __init__(
        self,
        function: Function,
        *,
        target: ArrayLike = 0.0,
        gain: float = 20.0,
        unit: str = "",
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(function, unit, weight, name)
        self.target, self.rate, self.gain = target, 0.0, gain

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        value, jacobian, drift = self._quantity.evaluate(kinematics)
        error = self._values["target"] - value
        self._view("error")[0] = math.hypot(*error)
        wanted = self._values["rate"] + self.gain * error - drift
        return jacobian, wanted, wanted

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return Reading(error=float(values["error"][0]), unit=self._value_unit)


class CustomAccelerationTask(Custom):
    """Makes a quantity that is linear in the accelerations, torques and wrenches equal a target.

    Args:
        function: Takes `Kinematics`. Returns `(C, d)` for C qacc + d, or a `Linear`.
        target: One number for each row, or one for all.
        unit: Of the value, for the report.
        weight: Among the tasks of its level.
        name: For the report. By default, the function's.
    """

    __slots__ = ()
    _quantity_type, _per_time = AccelerationQuantity, ""
    target = PerRow()

    def __init__(
        self,
        function: Function,
        *,
        target: ArrayLike = 0.0,
        unit: str = "",
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(function, unit, weight, name)
        self.target = target

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        rows, offset = self._quantity.evaluate(kinematics)
        wanted = self._values["target"] - offset
        return rows, wanted, wanted

    @property
    def _constrains(self) -> bool:  # type: ignore[override]
        return not (self._quantity.has_torques or self._quantity.contacts)
