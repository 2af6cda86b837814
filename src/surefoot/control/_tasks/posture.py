"""The task on the joints themselves."""

import copy
from collections.abc import Mapping, Sequence
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, real_array, unknown_name
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Values, layout_of, read_only
from surefoot.control._term import Constants, FeedbackTask, Reading, Setting
from surefoot.errors import InputError
from surefoot.robot import Robot

ByJoint: TypeAlias = ArrayLike | Mapping[str, float]

_COLUMNS = {name: layout_of("posture").column(name) for name in layout_of("posture").item}


class PostureTask(FeedbackTask):
    """Draws the driven joints towards a posture. As the last level it settles all that is free.

    Per-joint values are arrays in the order of `Robot.joint_names`, one number for all, or a
    mapping by name that leaves the other joints as they are.

    Args:
        target: In rad or m. By default, the robot's stance.
        joints: The names of the joints that count, or a weight for each by name. By default, all.
        stiffness: In 1/s².
        damping: In 1/s; critical by default.
        max_speed: Of each joint's approach, in rad/s.
        weight: Among the tasks of its level.
        name: For the report.
    """

    __slots__ = ("_names", "_waiting")
    _kind, _unit, _damped = "posture", "rad/s²", False
    _constrains = True

    def __init__(
        self,
        *,
        target: ByJoint | None = None,
        joints: Sequence[str] | Mapping[str, float] | None = None,
        stiffness: float = 100.0,
        damping: float | None = None,
        max_speed: float = 3.0,
        weight: float = 1.0,
        name: str = "posture",
    ) -> None:
        super().__init__(name, 0, weight)
        self._set_gains(stiffness, damping, max_speed)
        if isinstance(joints, str):
            joints = [joints]
        if joints is not None and not isinstance(joints, Mapping):
            joints = dict.fromkeys(joints, 1.0)
        self._names: tuple[str, ...] | None = None
        # What was set before the task met a robot.
        self._waiting: list[tuple[str, ByJoint]] = [("weights", 1.0 if joints is None else joints)]
        if target is not None:
            self.target = target

    @property
    def target(self) -> Array:
        """(joints,) in rad or m."""
        return self._get("target")

    @target.setter
    def target(self, value: ByJoint) -> None:
        self._set("target", value)

    @property
    def velocity(self) -> Array:
        """(joints,) of a moving target."""
        return self._get("velocity")

    @velocity.setter
    def velocity(self, value: ByJoint) -> None:
        self._set("velocity", value)

    @property
    def acceleration(self) -> Array:
        """(joints,) of a moving target."""
        return self._get("acceleration")

    @acceleration.setter
    def acceleration(self, value: ByJoint) -> None:
        self._set("acceleration", value)

    def _get(self, which: str) -> Array:
        if self._names is None:
            raise InputError(f"the {which} of {self.name!r} is known once it is in a Controller")
        return read_only(self._parameters[_COLUMNS[which]])

    def _set(self, which: str, value: ByJoint) -> None:
        if self._names is None:
            self._waiting.append((which, copy.copy(value)))
            return
        array = self._parameters[_COLUMNS[which]]
        if type(value) is not np.ndarray and isinstance(value, Mapping):
            for name in value:
                if name not in self._names:
                    raise unknown_name("driven joint", name, self._names)
            indices = [self._names.index(name) for name in value]
            array[indices] = real_array(which, list(value.values()))
            return
        given = real_array(which, value)
        if given.shape not in ((), array.shape):
            raise InputError(
                f"{which} has shape {given.shape}, but the robot has {len(array)} driven joints"
            )
        array[:] = given

    def _bind(self, setting: Setting) -> Constants:
        robot = setting.kinematics.robot
        names = tuple(robot.joint_names)
        if self._names is None:
            self._parameters = self._layout.resized(self._parameters, len(names))
            self._arrays["target"][:] = robot.stance[joint_addresses(robot)]
            self._names = names
            self._apply_waiting()
        elif self._names != names:
            raise InputError(f"{self.name!r} already serves a robot with other joints")
        return {}

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._waiting = list(self._waiting)
        return twin

    @property
    def _arrays(self) -> Values:
        return {name: self._parameters[column] for name, column in _COLUMNS.items()}

    @property
    def _regularises(self) -> bool:  # type: ignore[override]
        return bool(self._arrays["weights"].all())

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        robot, counted = kinematics.robot, values["weights"] > 0
        error = values["target"] - kinematics.qpos[joint_addresses(robot)]
        names = [name for name, counts in zip(robot.joint_names, counted, strict=True) if counts]
        return Reading(names, float(np.linalg.norm(error[counted])), "rad")

    def _apply_waiting(self) -> None:
        try:
            for which, value in self._waiting:
                self._set(which, value)
            weights = self._arrays["weights"]
            if not (np.isfinite(weights) & (weights >= 0)).all():
                raise InputError("the weights in `joints` must be finite and at least 0")
        except InputError:
            self._names = None
            raise
        np.sqrt(weights, out=weights)
        self._waiting = []


class JointAccelerations(PostureTask):
    """Asks for the accelerations of chosen joints. Its owner writes them on each tick."""

    __slots__ = ()

    def __init__(self, name: str) -> None:
        super().__init__(joints=(), stiffness=0.0, name=name)
        self.enabled = False

    def choose(self, joints: list[int]) -> None:
        weights = self._arrays["weights"]
        weights[:] = 0
        weights[joints], self.enabled = 1, bool(joints)

    def accelerations(self) -> Array:
        """(joints,) to write into."""
        return self._parameters[_COLUMNS["acceleration"]]

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return Reading(super()._read(kinematics, values).labels)


def joint_addresses(robot: Robot) -> list[int]:
    return [robot.model.joint(name).qposadr[0] for name in robot.joint_names]
