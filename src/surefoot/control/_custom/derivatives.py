"""The derivatives of a user's function of the state, by central differences."""

from collections.abc import Callable

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control._kinematics import Kinematics
from surefoot.control._state import State

# Rounding in a second difference grows as 1 / step², and truncation as step².
_STEP = 1e-4


class Differences:
    """Evaluates a function beside a state, on a model of its own so that the state is kept."""

    def __init__(self, value: Callable[[Kinematics], Array], like: Kinematics) -> None:
        self._value, self._probe = value, Kinematics(like.robot)

    def by_position(self, at: Kinematics) -> Array:
        """(rows, nv) the change for a unit motion of each degree of freedom."""
        return self._columns(lambda step: self._beside(at, step, 0.0, 0.0))

    def by_velocity(self, at: Kinematics) -> Array:
        """(rows, nv) the change for a unit of each entry of `qvel`."""
        return self._columns(lambda step: self._beside(at, 0 * step, step, 0.0))

    def coasting(self, at: Kinematics, value: Array) -> tuple[Array, Array]:
        """The first and second derivatives in time, while `qvel` stays as it is."""
        after, before = (self._beside(at, h * at._qvel, 0.0, h) for h in (_STEP, -_STEP))
        return (after - before) / (2 * _STEP), (after - 2 * value + before) / _STEP**2

    def _columns(self, value_at: Callable[[Array], Array]) -> Array:
        steps = _STEP * np.eye(self._probe.model.nv)
        return np.transpose([value_at(step) - value_at(-step) for step in steps]) / (2 * _STEP)

    def _beside(self, at: Kinematics, motion: Array, speed: Array | float, time: float) -> Array:
        qpos = at.qpos
        mujoco.mj_integratePos(at.model, qpos, motion, 1.0)
        self._probe.update(State(at.time + time, qpos, at._qvel + speed))
        return self._value(self._probe)
