"""Limits: ordinary ranked inequalities, so that no combination of them is infeasible."""

import functools
from collections.abc import Iterable
from typing import Any, Literal

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot._geometry import convex_hull
from surefoot.control._kinematics import Kinematics
from surefoot.control._linkages import mechanism_of
from surefoot.control._parameters import Number, Values
from surefoot.control._term import (
    Constants,
    Reading,
    Setting,
    Task,
)
from surefoot.errors import InputError

Form = Literal["barrier", "repel"]


def checked_form(form: str) -> str:
    """The name of an inequality's form, if it is one."""
    if form not in ("barrier", "repel"):
        raise unknown_name("form", form, ("barrier", "repel"))
    return form


class TorqueLimits(Task):
    """Keeps the joint torques within the robot's limits, and within the controller's rate limit.

    Without this task the torques are still clipped, but the other tasks do not plan for it.

    Args:
        scale: The share of each limit that may be used.
        weight: Among the tasks of its level.
        name: For the report.
    """

    __slots__ = ()
    _kind, _unit, _damped = "torque_limits", "N m", False
    scale = Number(least=1e-9, most=1.0)

    def __init__(
        self, *, scale: float = 1.0, weight: float = 1.0, name: str = "torque limits"
    ) -> None:
        super().__init__(name, 0, weight)
        self.scale = number("scale", scale, above=0, at_most=1)

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        return Reading(kinematics.robot.joint_names)


class JointLimits(Task):
    """Keeps the driven joints within their ranges and speed limits, and brings them back.

    It also keeps the ranges of tendons, and of joints that follow the motors through a coupling or
    a loop.

    Args:
        margin: Kept from each end of a range, in rad; at most a quarter of the range.
        speed_scale: The share of each speed limit that may be used.
        form: A `"barrier"` bounds the acceleration so that the joint can still brake in time.
            `"repel"` asks nothing until the joint is within the margin, then drives it out.
        rate: How fast the last of the distance is given up, in 1/s.
        braking: The deceleration counted on, in rad/s².
        return_speed: Of a joint that is beyond its margin, in rad/s.
        free: The names of joints that may run into their end stops. Their speeds stay limited.
        weight: Among the tasks of its level.
        name: For the report.
    """

    __slots__ = ("_form", "_free", "_names")
    _kind, _unit, _damped = "joint_limits", "rad/s²", False
    rate, braking = Number(least=1e-9), Number(least=1e-9)
    return_speed, margin, speed_scale = Number(), Number(), Number(least=1e-9)

    def __init__(
        self,
        *,
        margin: float = 0.01,
        speed_scale: float = 1.0,
        form: Form = "barrier",
        rate: float = 30.0,
        braking: float = 100.0,
        return_speed: float = 1.0,
        free: Iterable[str] = (),
        weight: float = 1.0,
        name: str = "joint limits",
    ) -> None:
        super().__init__(name, 0, weight)
        self.margin, self.speed_scale = margin, speed_scale
        self.rate, self.braking, self.return_speed = rate, braking, return_speed
        self._form = checked_form(form)
        self._names: tuple[str, ...] | None = None
        self.free = free

    @property
    def free(self) -> tuple[str, ...]:
        """The joints that may run into their end stops. Assign to it to change them."""
        return self._free

    @free.setter
    def free(self, joints: Iterable[str]) -> None:
        free = (joints,) if isinstance(joints, str) else tuple(joints)
        if self._names is not None:
            self._parameters[self._layout.column("free")] = _flags(free, self._names)
        self._free = free

    def _bind(self, setting: Setting) -> Constants:
        names = tuple(setting.kinematics.robot.joint_names)
        if self._names is None:
            flags = _flags(self._free, names)
            self._parameters = self._layout.resized(self._parameters, len(names))
            self._parameters[self._layout.column("free")] = flags
            self._names = names
        elif self._names != names:
            raise InputError(f"{self.name!r} already serves a robot with other joints")
        model = setting.kinematics.model
        further, tendons = self._further_ranges(setting.kinematics), _limited_tendons(model)
        followers = [joint for joint, _ in further]
        return {
            "repel": self._form == "repel",
            "follower_qpos": model.jnt_qposadr[followers],
            "follower_dof": model.jnt_dofadr[followers],
            "follower_ranges": np.reshape([each for _, each in further], (-1, 2)),
            "tendons": np.array(tendons),
            "tendon_ranges": model.tendon_range[tendons],
        }

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        model = kinematics.model
        others = [model.joint(joint).name for joint, _ in self._further_ranges(kinematics)]
        others += [model.tendon(each).name or f"tendon {each}" for each in _limited_tendons(model)]
        return Reading((*kinematics.robot.joint_names, *others))

    def _further_ranges(self, kinematics: Kinematics) -> list[tuple[int, ArrayLike]]:
        """By joint id: those of the joints that follow the motors."""
        followers = mechanism_of(kinematics.robot).followers
        return [(joint, kinematics.model.jnt_range[joint]) for joint in followers]


class NarrowedJointLimits(JointLimits):
    """Also keeps some hinges within `ranges` of its own, by name."""

    __slots__ = ("_ranges",)

    def __init__(self, ranges: dict[str, tuple[float, float]], **options: Any) -> None:
        super().__init__(**options)
        self._ranges = ranges

    def _further_ranges(self, kinematics: Kinematics) -> list[tuple[int, ArrayLike]]:
        own = [(kinematics.model.joint(name).id, each) for name, each in self._ranges.items()]
        return [*super()._further_ranges(kinematics), *own]


def _limited_tendons(model: mujoco.MjModel) -> list[int]:
    return np.flatnonzero(model.tendon_limited).tolist()


@functools.lru_cache(maxsize=64)  # a walk changes them at every step
def _flags(chosen: tuple[str, ...], names: tuple[str, ...]) -> Array:
    for name in chosen:
        if name not in names:
            raise unknown_name("driven joint", name, names)
    return np.array([name in chosen for name in names], dtype=float)


class ZmpLimits(Task):
    """Keeps the zero-moment point of the ground contacts inside a zone.

    Ground contacts are those that face within 45° of upwards. The point is taken at their mean
    height. Where they span no area and no zone is given, this asks nothing.

    Args:
        margin: Kept from the zone's edges, in m. It never takes the last 5% of the zone.
        zone: (k, 2) corners of a convex zone, in the world. By default, the support polygon.
        weight: Among the tasks of its level.
        name: For the report.
    """

    __slots__ = ("_zone",)
    _kind, _unit, _damped = "zmp_limits", "N m", False
    margin = Number()

    def __init__(
        self,
        *,
        margin: float = 0.0,
        zone: ArrayLike | None = None,
        weight: float = 1.0,
        name: str = "ZMP limits",
    ) -> None:
        super().__init__(name, 0, weight)
        self.margin = margin
        self._zone = np.zeros((0, 2))
        if zone is not None:
            self._zone = convex_hull(finite_array("zone", zone, (None, 2)))
            if len(self._zone) < 3:
                raise InputError("the ZMP's zone must span an area")

    def _bind(self, setting: Setting) -> Constants:
        corners = sum(len(contact._corners) for contact in setting.contacts)
        return {"most_edges": max(corners, len(self._zone)), "zone": self._zone}
