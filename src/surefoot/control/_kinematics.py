"""The controller's own model, put in the state that it was last told."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array, real_array
from surefoot._native import core
from surefoot.control._frames import Frame, FrameLike, frame_constants
from surefoot.control._state import State
from surefoot.errors import InputError
from surefoot.robot import Robot

_STAGES = (mujoco.mj_fwdKinematics, mujoco.mj_makeM, mujoco.mj_fwdVelocity)
_DERIVED = ("model", "data", "_qpos", "_qvel", "_core", "_frames", "_offset_frames")


class Kinematics:
    """Poses, velocities and Jacobians of a robot in one state, all in world axes.

    Twists and Jacobian rows are (linear; angular) at the frame's origin. Results are copies.

    Attributes:
        robot: Whose they are.
        model: Its MuJoCo model, which is shared: do not change it.
        data: MuJoCo's data for this state, with positions, velocities, inertia and bias computed.
    """

    def __init__(self, robot: Robot) -> None:
        """Start at rest in the robot's stance."""
        self.robot = robot
        self._make_data()
        self.update(State(0.0, robot.stance, np.zeros(self.model.nv)))

    def _make_data(self) -> None:
        self.model: mujoco.MjModel = self.robot.model
        self.data = mujoco.MjData(self.model)
        self._qpos, self._qvel = self.data.qpos, self.data.qvel
        self._core = core.Dynamics(self.model, self.data, _STAGES, self.robot.floating)
        self._frames: dict[str, Any] = {}
        self._offset_frames: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()

    def __getstate__(self) -> tuple[dict[str, Any], list[State]]:
        """The results are of the last state that was valid, so a copy goes through that too."""
        with self._claimed():
            states = [State(0.0, *self._core.last_valid()), State(self.time, self.qpos, self.qvel)]
        return {name: each for name, each in vars(self).items() if name not in _DERIVED}, states

    def __setstate__(self, saved: tuple[dict[str, Any], list[State]]) -> None:
        attributes, states = saved
        vars(self).update(attributes)
        self._make_data()
        for state in states:
            self._core.observe(state)

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        """Refuse other threads the state, and the controller that is built on it."""
        self._core.claim()
        try:
            yield
        finally:
            self._core.release()

    def update(self, state: State) -> bool:
        """Move to a state. Returns whether it is usable: finite, with a base orientation."""
        usable: bool | None = self._core.observe(state)
        return self._core.observe(self._converted(state)) if usable is None else usable

    def _converted(self, state: State) -> State:
        """With plain arrays of the right shapes."""
        arrays = []
        for name, own in (("qpos", self._qpos), ("qvel", self._qvel)):
            if not hasattr(state, name):
                raise InputError(f"expected a State, not {type(state).__name__}")
            given = real_array(name, getattr(state, name))
            if given.shape != own.shape:
                raise InputError(
                    f"{name} has shape {given.shape}, but {self.robot.name} needs {own.shape}"
                )
            arrays.append(given.copy())
        return State(state.time, *arrays)

    @property
    def time(self) -> float:
        """Of this state, in s."""
        return self._core.time

    @time.setter
    def time(self, value: float) -> None:
        self._core.time = value

    @property
    def qpos(self) -> Array:
        """(nq,) positions."""
        return self._qpos.copy()

    @property
    def qvel(self) -> Array:
        """(nv,) velocities."""
        return self._qvel.copy()

    @property
    def com(self) -> Array:
        """(3,) centre of mass, in m."""
        return np.array(self._core.centroid()[:3])

    @property
    def com_velocity(self) -> Array:
        """(3,) in m/s."""
        return np.array(self._core.centroid()[3:6])

    @property
    def angular_momentum(self) -> Array:
        """(3,) about the centre of mass, in N m s."""
        return np.array(self._core.centroid()[6:])

    @property
    def momentum_jacobian(self) -> Array:
        """(6, nv) maps `qvel` to linear momentum, then angular about the centre of mass."""
        return self._core.momentum_jacobian()

    @property
    def momentum_drift(self) -> Array:
        """(6,) the rate of that momentum when all accelerations are zero."""
        return self._core.momentum_drift()

    def position(self, frame: FrameLike) -> Array:
        """(3,) in m."""
        return np.array(self._frame_state(frame)[:3])

    def rotation(self, frame: FrameLike) -> Array:
        """(3, 3), whose columns are the frame's axes."""
        return np.array(self._frame_state(frame)[9:]).reshape(3, 3)

    def twist(self, frame: FrameLike) -> Array:
        """(6,) in m/s and rad/s."""
        return np.array(self._frame_state(frame)[3:9])

    def jacobian(self, frame: FrameLike) -> Array:
        """(6, nv) maps `qvel` to the frame's twist."""
        return self._core.jacobian(self._frame(frame))

    def drift(self, frame: FrameLike) -> Array:
        """(6,) the frame's acceleration when all of `qacc` is zero: J̇ q̇."""
        return self._core.drift(self._frame(frame))[:, 0]

    def _frame_state(self, frame: FrameLike) -> list[float]:
        """Position, twist, then the rotation by rows, as plain floats."""
        return self._core.frame_state(self._frame(frame))

    def _frame(self, frame: FrameLike) -> Any:
        name = getattr(frame, "site", frame)
        known: Any = self._offset_frames if isinstance(name, Frame) else self._frames
        if not isinstance(name, str | Frame):
            return core.Frame(self._core, frame_constants(self.model, frame))
        if name not in known:
            known[name] = core.Frame(self._core, frame_constants(self.model, name))
        return known[name]
