"""A user's function of the state, turned into rows on the unknowns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, real_array
from surefoot.control._custom.derivatives import Differences
from surefoot.control._kinematics import Kinematics
from surefoot.errors import InputError

Function = Callable[[Kinematics], Any]


@dataclass(kw_only=True, eq=False, slots=True)
class Linear:
    """A quantity that is linear in a tick's unknowns: the sum of these parts.

    A single row may be given as a vector.

    Attributes:
        acceleration: (rows, nv) times the accelerations, which are as MuJoCo's `qacc`.
        torque: (rows, joints) times the joint torques.
        wrenches: By contact or foot, (rows, 6) times the world's force and moment on it, in world
            axes about its centre.
        offset: (rows,) added.
    """

    acceleration: ArrayLike | None = None
    torque: ArrayLike | None = None
    wrenches: Mapping[Any, ArrayLike] = field(default_factory=dict)
    offset: ArrayLike = 0.0


class Quantity:
    """What a function returns, checked against the shapes of its first answer.

    Attributes:
        rows: How many numbers it has.
        has_torques: Whether it depends on the torques.
        contacts: Those on whose wrenches it depends.
    """

    parts: ClassVar[tuple[str, ...]] = ()
    rows: int
    has_torques = False
    contacts: tuple[Any, ...] = ()

    def __init__(self, function: Function, name: str, kinematics: Kinematics) -> None:
        self._function, self._name, self._nv = function, name, kinematics.model.nv

    def _shaped(self, part: str, given: ArrayLike, *columns: int) -> Array:
        shape = (self.rows, *columns)
        if type(given) is np.ndarray and given.shape == shape:
            return given
        array = real_array(f"the {part} of {self._name!r}", given)
        if array.shape == shape or (self.rows == 1 and array.shape == columns):
            return array.reshape(shape)
        if array.ndim == 0 and not columns:
            return np.full(shape, array)
        raise InputError(f"the {part} of {self._name!r} must have shape {shape}, not {array.shape}")


class StateQuantity(Quantity):
    """A function that returns its value, or a tuple of its value and some derivatives."""

    def __init__(self, function: Function, name: str, kinematics: Kinematics) -> None:
        super().__init__(function, name, kinematics)
        self.rows = real_array(f"the value of {name!r}", self._call(kinematics)[0]).size
        self.given(kinematics)
        self.differences = Differences(self._value, kinematics)

    def _value(self, kinematics: Kinematics) -> Array:
        return self.given(kinematics)[0].copy()

    def given(self, kinematics: Kinematics) -> list[Array]:
        """The first few of `parts`: as many as the function states."""
        return [
            self._shaped(part, each, self._nv) if part == "jacobian" else self._shaped(part, each)
            for part, each in zip(self.parts, self._call(kinematics), strict=False)
        ]

    def completed(self, kinematics: Kinematics, known: list[Array]) -> list[Array]:
        """All of `parts`, with those after the known ones found by differences."""
        raise NotImplementedError

    def evaluate(self, kinematics: Kinematics) -> list[Array]:
        """All of `parts`."""
        return self.completed(kinematics, self.given(kinematics))

    def _call(self, kinematics: Kinematics) -> tuple[Any, ...]:
        answer = self._function(kinematics)
        parts = answer if isinstance(answer, tuple) else (answer,)
        if answer is None or not 1 <= len(parts) <= len(self.parts):
            raise InputError(
                f"the function of {self._name!r} must return its value, "
                f"or a tuple that starts ({', '.join(self.parts)})"
            )
        return parts


class PositionQuantity(StateQuantity):
    """f(q, t), with ḟ = jacobian qvel + time rate, and f̈ = jacobian qacc + drift."""

    parts = ("value", "jacobian", "drift", "time rate")

    def completed(self, kinematics: Kinematics, known: list[Array]) -> list[Array]:
        if len(known) > 2:
            return [*known, np.zeros(self.rows)][:4]
        value = known[0].copy()
        jacobian = known[1].copy() if len(known) > 1 else self.differences.by_position(kinematics)
        rate, drift = self.differences.coasting(kinematics, value)
        return [value, jacobian, drift, rate - jacobian @ kinematics._qvel]


class VelocityQuantity(StateQuantity):
    """f(q, q̇, t), with ḟ = jacobian qacc + drift."""

    parts = ("value", "jacobian", "drift")

    def completed(self, kinematics: Kinematics, known: list[Array]) -> list[Array]:
        if len(known) > 2:
            return known
        value = known[0].copy()
        jacobian = known[1].copy() if len(known) > 1 else self.differences.by_velocity(kinematics)
        return [value, jacobian, self.differences.coasting(kinematics, value)[0]]


class AccelerationQuantity(Quantity):
    """A function that returns (C, d) of C qacc + d, or a `Linear`."""

    def __init__(self, function: Function, name: str, kinematics: Kinematics) -> None:
        super().__init__(function, name, kinematics)
        self._joints = len(kinematics.robot.joint_names)
        first = self._call(kinematics)
        blocks = [first.acceleration, first.torque, *first.wrenches.values()]
        stated = next((block for block in blocks if block is not None), None)
        if stated is None:
            raise InputError(f"{name!r} depends on no acceleration, torque or wrench")
        self.rows = len(np.atleast_2d(real_array(f"the rows of {name!r}", stated)))
        self.has_torques, self.contacts = first.torque is not None, tuple(first.wrenches)
        self.evaluate(kinematics)

    def evaluate(self, kinematics: Kinematics) -> tuple[Array, Array]:
        """Its coefficients on the accelerations, torques and wrenches together, and its offset."""
        linear = self._call(kinematics)
        if (linear.torque is not None, tuple(linear.wrenches)) != (self.has_torques, self.contacts):
            raise InputError(f"{self._name!r} must name the same unknowns on every tick")
        blocks = [
            np.zeros((self.rows, self._nv))
            if linear.acceleration is None
            else self._shaped("acceleration rows", linear.acceleration, self._nv)
        ]
        if linear.torque is not None:
            blocks.append(self._shaped("torque rows", linear.torque, self._joints))
        blocks += [self._shaped("wrench rows", rows, 6) for rows in linear.wrenches.values()]
        joined = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
        return joined, self._shaped("offset", linear.offset)

    def _call(self, kinematics: Kinematics) -> Linear:
        answer = self._function(kinematics)
        if isinstance(answer, Linear):
            return answer
        if isinstance(answer, tuple) and len(answer) == 2:
            return Linear(acceleration=answer[0], offset=answer[1])
        raise InputError(f"the function of {self._name!r} must return (C, d) or a Linear")
