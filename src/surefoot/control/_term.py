"""What tasks, limits and contacts share: an array of parameters that the native core reads.

Setting an attribute writes into that array, so a tick makes no Python call for a built-in task.
The offsets mirror the `Parameters` structs in `cpp/control`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, number, real_array
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.control._contacts import Contact
    from surefoot.control._kinematics import Kinematics
    from surefoot.control._limits.shapes import Shape
    from surefoot.robot import Robot


@dataclass(frozen=True)
class Setting:
    """What a term is bound to."""

    kinematics: "Kinematics"
    contacts: Sequence["Contact"]
    dt: float


class Number:
    """A parameter that is one number within a range."""

    def __init__(
        self, index: int, *, least: float = 0.0, most: float = math.inf, infinite: bool = False
    ) -> None:
        self._index, self._least, self._most, self._infinite = index, least, most, infinite

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, term: "Term | None", owner: type) -> float:
        return self if term is None else float(term._parameters[self._index])  # type: ignore[return-value]

    def __set__(self, term: "Term", value: float) -> None:
        if not (type(value) is float and self._least <= value < self._most):
            value = number(
                self._name, value, at_least=self._least, at_most=self._most, infinite=self._infinite
            )
        term._parameters[self._index] = value


class Vector:
    """A parameter of several numbers. It may be set to NaN: the tick then reports a failure.

    Reading gives a read-only copy, so neither a kept value nor an edit in place can mislead.
    """

    def __init__(self, start: int, size: int) -> None:
        self._slice, self._size = slice(start, start + size), size

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name.lstrip("_")

    def __get__(self, term: "Term | Shape | None", owner: type) -> Array:
        return self if term is None else read_only(term._parameters[self._slice])  # type: ignore[return-value]

    def __set__(self, term: "Term | Shape", value: Any) -> None:
        try:
            if len(value) == self._size:
                term._parameters[self._slice] = value
                return
        except (TypeError, ValueError):
            pass
        raise InputError(f"{self._name} must be {self._size} real numbers, not {value!r}")


def read_only(values: Array) -> Array:
    """A copy that cannot be written to."""
    copy = values.copy()
    copy.flags.writeable = False
    return copy


def axis_weights(axes: str | ArrayLike) -> Array:
    """(3,) factors on the rows of x, y and z, from letters or from weights."""
    if isinstance(axes, str):
        if not axes or set(axes) - set("xyz"):
            raise InputError(f"axes must be some of the letters 'xyz', not {axes!r}")
        return np.array([float(letter in axes) for letter in "xyz"])
    weights = real_array("axes", axes)
    if weights.shape != (3,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"axes must be letters or three weights of at least 0, not {axes!r}")
    return np.sqrt(weights)


def axis_labels(factors: Array) -> list[str]:
    """The letters of the axes that count."""
    return [letter for letter, factor in zip("xyz", factors, strict=True) if factor > 0]


class Term:
    """The base of everything that a controller is made of.

    Every subclass has slots, so that setting a misspelt attribute is an error.
    """

    __slots__ = ("__weakref__", "_name", "_parameters")
    _kind: ClassVar[str]
    # Called on each tick by the terms that compute something in Python.
    _update: "Callable[[Kinematics], None] | None" = None

    def __init__(self, name: str, size: int) -> None:
        self._name = str(name)
        self._parameters = np.zeros(size)
        self._parameters[:2] = 1

    @property
    def name(self) -> str:
        """What the report calls it."""
        return self._name

    @property
    def enabled(self) -> bool:
        """Whether it takes part. Switching is immediate, unlike adding and removing."""
        return bool(self._parameters[0])

    @enabled.setter
    def enabled(self, value: bool) -> None:
        self._parameters[0] = bool(value)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def _bind(self, setting: Setting) -> list[float]:
        """Check the term against a robot, size its parameters, and return its constants."""
        return []

    def _reset(self) -> None:
        """Forget what earlier ticks left behind."""

    def _can_constrain(self) -> bool:
        """Whether, once bound, its rows are equalities on the accelerations alone."""
        return False

    def _labels(self, robot: "Robot", parameters: Array) -> Sequence[str]:
        """What the report calls each of its rows, if they have names."""
        return ()

    def _error(self, kinematics: "Kinematics", parameters: Array) -> tuple[float, str] | None:
        """Its distance from its target on a recorded tick, and the unit, if it has one."""
        return None


class Task(Term):
    """The base of all tasks and limits: anything that can be given a rank.

    Do not construct or subclass it: your own tasks are made with the `Custom...` classes.

    Attributes:
        name: What the report calls it.
        weight: Its factor on squared residuals, among the tasks of its level.
        enabled: Whether it takes part.
    """

    __slots__ = ()
    _unit = ""  # of its rows, once the weights are taken off
    _damped = True  # whether its rows can come near a singularity

    weight = Number(1)

    def __init__(self, name: str, size: int, weight: float) -> None:
        super().__init__(name, size)
        self.weight = weight

    def _parts(self) -> tuple["Task", ...]:
        """The tasks that write its rows."""
        return (self,)

    def _regularises(self) -> bool:
        """Whether it has a row for every joint."""
        return False


class FeedbackTask(Task):
    """A task steered by PD feedback.

    Attributes:
        stiffness: In 1/s².
        damping: In 1/s.
        max_speed: A far target is approached at this speed, in m/s or rad/s.
    """

    __slots__ = ()
    stiffness = Number(2)
    damping = Number(3)
    max_speed = Number(4, infinite=True)

    def _set_gains(self, stiffness: float, damping: float | None, max_speed: float) -> None:
        self.stiffness = stiffness
        self.damping = 2 * math.sqrt(self.stiffness) if damping is None else damping
        self.max_speed = max_speed
