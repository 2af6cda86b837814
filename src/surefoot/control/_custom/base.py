"""What users' own tasks and limits share: rows that Python computes on each tick."""

import math
from typing import Any, ClassVar, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, number, real_array
from surefoot.control._custom.quantities import Function, Quantity, StateQuantity
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import read_only
from surefoot.control._state import State
from surefoot.control._tasks.force import contact_index
from surefoot.control._term import Constants, Setting, Task
from surefoot.errors import InputError
from surefoot.robot import Robot

_CHECKED_STATES = 4
_CHECK_SPREAD = 0.3  # rad or m, about the stance


class PerRow:
    """An attribute with one number for each row, or one for all."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, task: "Custom | None", owner: type) -> Array:
        return self if task is None else read_only(task._values[self._name])  # type: ignore[return-value]

    def __set__(self, task: "Custom", value: ArrayLike) -> None:
        task._values[self._name] = task._per_row(self._name, value)


class Custom(Task):
    """A task whose rows come from a function."""

    __slots__ = ("_columns", "_function", "_quantity", "_robot", "_value_unit", "_values")
    _kind = "rows"
    _quantity_type: ClassVar[type[Quantity]]
    _per_time: ClassVar[str]  # turns the value's unit into that of its rows

    def __init__(self, function: Function, unit: str, weight: float, name: str | None) -> None:
        if not callable(function):
            raise InputError(f"a custom task takes a function of Kinematics, not {function!r}")
        super().__init__(name or getattr(function, "__name__", "custom"), 0, weight)
        self._function, self._value_unit = function, str(unit)
        self._quantity: Any = None
        self._values: dict[str, Array] = {}

    @property
    def _unit(self) -> str:  # type: ignore[override]
        unit = self._value_unit or "1" * bool(self._per_time)
        return (
            unit + "²" if unit.endswith("/s") and self._per_time == "/s" else unit + self._per_time
        )

    def _per_row(self, name: str, value: ArrayLike) -> Array:
        array = real_array(name, value)
        if self._quantity is None and array.ndim < 2:
            return array.copy()
        rows = "some" if self._quantity is None else self._quantity.rows
        if array.shape not in ((), (rows,)):
            raise InputError(f"{name} has shape {array.shape}, but {self.name!r} has {rows} rows")
        return np.full(self._quantity.rows, array)

    def _bind(self, setting: Setting) -> Constants:
        if self._quantity is None:
            self._meet(setting.kinematics)
        elif self._robot is not setting.kinematics.robot:
            raise InputError(f"{self.name!r} already serves another robot")
        quantity = self._quantity
        contacts = [contact_index(setting, contact, self) for contact in quantity.contacts]
        return {"rows": quantity.rows, "has_torques": quantity.has_torques, "contacts": contacts}

    def __copy__(self) -> Self:
        """The copy meets its robot afresh, so it shares no scratch space either."""
        twin = super().__copy__()
        twin._values, twin._quantity = dict(self._values), None
        return twin

    def _meet(self, kinematics: Kinematics) -> None:
        """Call the function once, to learn its size."""
        self._quantity = quantity = self._quantity_type(self._function, self.name, kinematics)
        try:
            self._values = {name: self._per_row(name, each) for name, each in self._values.items()}
        except InputError:
            self._quantity = None
            raise
        self._robot = robot = kinematics.robot
        torques = quantity.has_torques * len(robot.joint_names)
        self._columns = robot.model.nv + torques + 6 * len(quantity.contacts)
        self._parameters = self._layout.resized(
            self._parameters, quantity.rows, extra=self._columns
        )

    def _update(self, kinematics: Kinematics) -> None:
        if self.enabled:
            layout, (rows, lower, upper) = self._layout, self._compute(kinematics)
            table = layout.table(self._parameters, extra=self._columns)
            table[:, layout.item_size :] = rows
            table[:, layout.item["lower"].start] = lower
            table[:, layout.item["upper"].start] = upper

    def _compute(self, kinematics: Kinematics) -> tuple[Array, Array, Array]:
        """Its rows, their lower bounds and their upper bounds."""
        raise NotImplementedError


def check_derivatives(
    task: Task, robot: Robot, *, state: State | None = None, tolerance: float = 1e-5
) -> dict[str, float]:
    """Compare the derivatives that a custom task's function states with finite differences.

    Args:
        task: A custom task or limit, of position or of velocity.
        robot: The robot that it is for.
        state: Where to check. By default, a few seeded states around the stance.
        tolerance: On each entry, relative to the largest entry or to 1, whichever is more.

    Returns:
        The largest such error, for each part that the function states.

    Raises:
        InputError: A derivative is wrong. The message says which entry, and what it should be.
    """
    if not isinstance(task, Custom) or not issubclass(task._quantity_type, StateQuantity):
        raise InputError(f"{task!r} is not a custom task or limit of position or velocity")
    tolerance = number("tolerance", tolerance, above=0)
    kinematics, errors = Kinematics(robot), dict[str, float]()
    quantity = task._quantity_type(task._function, task.name, kinematics)
    for each in _sample_states(robot) if state is None else [state]:
        if not kinematics.update(each):
            raise InputError("the state is not finite")
        given = [part.copy() for part in quantity.given(kinematics)]
        stated = quantity.completed(kinematics, given)
        found = quantity.completed(kinematics, given[:1])
        for part, own, true in list(zip(quantity.parts, stated, found, strict=True))[1:]:
            error = np.nan_to_num(np.abs(own - true) / max(1, np.abs(true).max()), nan=math.inf)
            if error.max() > tolerance:
                where = tuple(map(int, np.unravel_index(error.argmax(), error.shape)))
                raise InputError(
                    f"the {part} of {task.name!r} is wrong: entry {list(where)} is "
                    f"{own[where]:.6g}, but finite differences give {true[where]:.6g}"
                )
            if part in quantity.parts[: len(given)]:
                errors[part] = max(errors.get(part, 0.0), float(error.max()))
    return errors


def _sample_states(robot: Robot) -> list[State]:
    random, model, states = np.random.default_rng(0), robot.model, []
    for _ in range(_CHECKED_STATES):
        qpos = robot.stance.copy()
        mujoco.mj_integratePos(model, qpos, random.uniform(-1, 1, model.nv), _CHECK_SPREAD)
        states.append(State(random.uniform(0, 2), qpos, random.uniform(-1, 1, model.nv)))
    return states
