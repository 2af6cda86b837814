"""Users' own limits: a function of the state is kept between bounds."""

import math

import numpy as np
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
from surefoot.control._limits.bounds import Form, checked_form
from surefoot.control._parameters import Number, Values
from surefoot.control._term import Constants, Reading, Setting
from surefoot.errors import InputError


class _CustomLimit(Custom):
    __slots__ = ("_dt", "_repels")
    lower, upper = PerRow(), PerRow()

    def _set_bounds(self, lower: ArrayLike, upper: ArrayLike, form: str = "barrier") -> None:
        self.lower, self.upper, self._repels = lower, upper, checked_form(form) == "repel"
        low, high = self.lower, self.upper
        if low.size != high.size and low.ndim and high.ndim:
            raise InputError(f"lower has {low.size} entries, but upper has {high.size}")
        if not (low <= high).all():
            raise InputError(f"{self.name!r} needs lower <= upper, not {low} and {high}")

    def _bind(self, setting: Setting) -> Constants:
        self._dt = setting.dt
        return super()._bind(setting)

    def _note_excess(self, value: Array) -> None:
        """Keep how far the value is past its bounds, for the report."""
        nearest = np.minimum(np.maximum(value, self._values["lower"]), self._values["upper"])
        self._view("error")[0] = math.dist(value.tolist(), nearest.tolist())

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return Reading(unit=self._value_unit, excess=float(values["error"][0]))


class CustomPositionLimit(_CustomLimit):
    """Keeps f(q, t) between bounds, and brings it back from outside them.

    Args:
        function: As for `CustomPositionTask`.
        lower: One number for each row, or one for all.
        upper: Likewise.
        margin: Kept from each bound; at most a quarter of the range.
        form: A `"barrier"` bounds the acceleration so that the value can still brake in time.
            `"repel"` asks nothing until the value is within the margin, then drives it out.
        rate: How fast the last of the distance is given up, in 1/s.
        braking: The deceleration counted on, in the value's unit per s².
        return_speed: From beyond the margin, in the value's unit per second.
        unit: Of the value, for the report.
        weight: Among the tasks of its level.
        name: For the report. By default, the function's.
    """

    __slots__ = ()
    _quantity_type, _per_time = PositionQuantity, "/s²"
    rate, braking = Number(least=1e-9), Number(least=1e-9)
    return_speed, margin = Number(), Number()

    def __init__(
        self,
        function: Function,
        *,
        lower: ArrayLike = -math.inf,
        upper: ArrayLike = math.inf,
        margin: float = 0.0,
        form: Form = "barrier",
        rate: float = 20.0,
        braking: float = 10.0,
        return_speed: float = 0.5,
        unit: str = "",
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(function, unit, weight, name)
        self._set_bounds(lower, upper, form)
        self.rate, self.braking, self.return_speed = rate, braking, return_speed
        self.margin = margin

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        value, jacobian, drift, time_rate = self._quantity.evaluate(kinematics)
        self._note_excess(value)
        keep = core.Barrier(self.rate, self.braking, self.return_speed).keep_between
        velocity = jacobian @ kinematics._qvel + time_rate
        rows = np.transpose([value, velocity, self._values["lower"], self._values["upper"]])
        bounds = [keep(*row, self.margin, self._repels, self._dt) for row in rows.tolist()]
        least, most = np.transpose(bounds) - drift
        return jacobian, least, most


class CustomVelocityLimit(_CustomLimit):
    """Keeps f(q, q̇, t) between bounds, and brings it back from outside them.

    Args:
        function: As for `CustomVelocityTask`.
        lower: One number for each row, or one for all.
        upper: Likewise.
        margin: Kept from each bound; at most a quarter of the range.
        form: A `"barrier"` lets the distance to the margin shrink no faster than at `gain`.
            `"repel"` asks nothing until the value is within the margin, then drives it out.
        gain: In 1/s.
        unit: Of the value, for the report.
        weight: Among the tasks of its level.
        name: For the report. By default, the function's.
    """

    __slots__ = ()
    _quantity_type, _per_time = VelocityQuantity, "/s"
    gain, margin = Number(least=1e-9), Number()

    def __init__(
        self,
        function: Function,
        *,
        lower: ArrayLike = -math.inf,
        upper: ArrayLike = math.inf,
        margin: float = 0.0,
        form: Form = "barrier",
        gain: float = 50.0,
        unit: str = "",
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(function, unit, weight, name)
        self._set_bounds(lower, upper, form)
        self.gain, self.margin = gain, margin

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        value, jacobian, drift = self._quantity.evaluate(kinematics)
        self._note_excess(value)
        lower, upper = self._values["lower"], self._values["upper"]
        margin = np.minimum(self.margin, (upper - lower) / 4)
        gain = min(self.gain, 0.5 / self._dt)  # or the sampled loop would overshoot
        least, most = gain * (lower + margin - value), gain * (upper - margin - value)
        if self._repels:
            least[least <= 0], most[most >= 0] = -math.inf, math.inf
        return jacobian, least - drift, most - drift


class CustomAccelerationLimit(_CustomLimit):
    """Keeps a quantity that is linear in the accelerations, torques and wrenches between bounds.

    Args:
        function: As for `CustomAccelerationTask`.
        lower: One number for each row, or one for all.
        upper: Likewise.
        unit: Of the value, for the report.
        weight: Among the tasks of its level.
        name: For the report. By default, the function's.
    """

    __slots__ = ()
    _quantity_type, _per_time = AccelerationQuantity, ""

    def __init__(
        self,
        function: Function,
        *,
        lower: ArrayLike = -math.inf,
        upper: ArrayLike = math.inf,
        unit: str = "",
        weight: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(function, unit, weight, name)
        self._set_bounds(lower, upper)

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        rows, offset = self._quantity.evaluate(kinematics)
        return rows, self._values["lower"] - offset, self._values["upper"] - offset
