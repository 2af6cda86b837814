"""What tasks, limits and contacts share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, real_array
from surefoot.control._frames import FrameLike
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Flag, HasParameters, Number, Values, layout_of
from surefoot.errors import InputError

Constants = dict[str, ArrayLike]  # by the names under which the core asks for them


class Resting(Protocol):
    """What the other terms need of a contact."""

    _corners: Array

    @property
    def frame(self) -> FrameLike: ...


@dataclass(frozen=True)
class Setting:
    """What a term is bound to."""

    kinematics: Kinematics
    contacts: Sequence[Resting]
    dt: float


class Reading(NamedTuple):
    """What the report says of a task beside its rows' residuals. See `TaskReport`."""

    labels: Sequence[str] = ()
    error: float | None = None
    unit: str = ""  # of the three distances
    out_of_reach: float = 0.0
    excess: float = 0.0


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


class Term(HasParameters):
    """The base of everything that a controller is made of.

    Every subclass has slots, so that setting a misspelt attribute is an error.

    Attributes:
        enabled: Whether it takes part. Switching is immediate, unlike adding and removing.
    """

    __slots__ = ("__weakref__", "_name")
    _kind: ClassVar[str] = "common"  # the core's name for its native half
    _layout = layout_of(_kind)
    _unit = ""  # of its rows, once the weights are taken off
    # Called on each tick by the terms that compute something in Python.
    _update: Callable[[Kinematics], None] | None = None

    enabled = Flag()

    def __init_subclass__(cls) -> None:
        cls._layout = layout_of(cls._kind)
        super().__init_subclass__()

    def __init__(self, name: str, size: int = 0) -> None:
        """`size` is the number of its items, if that is known before it meets a robot."""
        self._name = str(name)
        self._parameters = self._layout.resized(np.zeros(self._layout.size), size)
        self._view("enabled")[:] = self._view("weight")[:] = 1

    @property
    def name(self) -> str:
        """What the report calls it."""
        return self._name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def _bind(self, setting: Setting) -> Constants:
        """Check the term against a robot, size its parameters, and return its constants."""
        return {}

    def _reset(self) -> None:
        """Forget what earlier ticks left behind."""


class Task(Term):
    """The base of all tasks and limits: anything that can be given a rank.

    Do not construct or subclass it: your own tasks are made with the `Custom...` classes.

    Attributes:
        name: What the report calls it.
        weight: Its factor on squared residuals, among the tasks of its level.
        enabled: Whether it takes part.
    """

    __slots__ = ()
    _damped = True  # whether its rows can come near a singularity
    _regularises = False  # whether, once bound, it has a row for every joint
    _constrains = False  # whether, once bound, its rows are equalities on the accelerations alone

    weight = Number()

    def __init__(self, name: str, size: int, weight: float) -> None:
        super().__init__(name, size)
        self.weight = weight

    def _parts(self) -> tuple["Task", ...]:
        """The tasks that write its rows."""
        return (self,)

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        """On a recorded tick, with the parameters that it had then."""
        return Reading()


class FeedbackTask(Task):
    """A task steered by PD feedback.

    Attributes:
        stiffness: In 1/s².
        damping: In 1/s.
        max_speed: A far target is approached at this speed, in m/s or rad/s.
    """

    __slots__ = ()
    stiffness = Number()
    damping = Number()
    max_speed = Number(infinite=True)

    def _set_gains(self, stiffness: float, damping: float | None, max_speed: float) -> None:
        self.stiffness = stiffness
        self.damping = 2 * math.sqrt(self.stiffness) if damping is None else damping
        self.max_speed = max_speed
