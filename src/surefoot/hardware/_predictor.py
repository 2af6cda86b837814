"""The state in which the next command will find the robot."""

import math

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control import State
from surefoot.hardware._history import History
from surefoot.robot import Robot

_BANDWIDTH = 60.0  # rad/s, up to which the measured velocities are believed over the expected
_ROLL_OFF = 200.0  # rad/s, beyond which their effect falls twice as steeply
_LOAD_LAG = 0.01  # s by which inferred loads are late


class Predictor:
    """An observer on the accelerations that the controller expects, run on over the delay.

    The measured velocities correct it only up to a bandwidth. That rolls the controller's feedback
    off below the resonance of a rotor on its gears, and costs no lag in the motion that the
    controller itself causes. The commands that are still on their way are then integrated, as in
    Smith's predictor (1957).
    """

    def __init__(self, robot: Robot, longest: int, dt: float) -> None:
        """`longest` is the greatest delay, in ticks."""
        self._robot, self._dt, self._nv = robot, dt, robot.model.nv
        self._load_lag = round(_LOAD_LAG / dt)
        self._length = 2 * longest + self._load_lag + 2
        self.reset()

    def reset(self) -> None:
        self._accelerations = History(self._length, np.zeros(self._nv))
        self._expected, self._surprise, self._travel = np.zeros((3, self._nv))
        self._loads: History | None = None
        self._velocity: Array | None = None

    def accelerations(self) -> tuple[Array, Array]:
        """(nv,) those expected at the last estimate, and how far they have lately been exceeded."""
        return self._expected, self._surprise * (-math.expm1(-_BANDWIDTH * self._dt) / self._dt)

    def expect(self, acceleration: Array, loads: Array | None) -> None:
        """Note what this tick's command should bring about."""
        self._accelerations.add(acceleration)
        if loads is not None:
            self._loads = self._loads or History(self._length, loads)
            self._loads.add(loads)

    def predict(self, state: State, ticks: int, delay: int) -> State:
        """From an estimate that comes `ticks` after the last one, to `delay` ticks later."""
        dt, wrenches = self._dt, state.foot_wrenches
        self._accelerations.hold(ticks - 1)
        expected = self._accelerations.latest()
        if self._velocity is None:
            self._velocity = state.qvel.copy()
        self._expected = expected[delay]
        qpos, qvel, travel = state.qpos.copy(), np.empty(self._nv), self._travel
        kept, gain = math.exp(-_ROLL_OFF * dt * ticks), -math.expm1(-_BANDWIDTH * dt * ticks)
        known = expected, state.qvel, self._velocity, self._surprise
        core.predict(*known, qvel, travel, dt, ticks, delay, kept, gain)
        if delay:
            mujoco.mj_integratePos(self._robot.model, qpos, travel, 1.0)
        if self._loads is not None and wrenches is not None:
            self._loads.hold(ticks - 1)
            wrenches = self._predict_loads(wrenches, self._loads.latest(), delay)
        return State(state.time, qpos, qvel, wrenches)

    def _predict_loads(self, inferred: Array, expected: Array, delay: int) -> Array:
        """A foot in the air bears what is inferred. One on the ground bears no more than it is
        made to, which is the better guess where its leg is straight."""
        wrenches, then = inferred.copy(), expected[delay + self._load_lag].tolist()
        for foot, now in enumerate(expected[0].tolist()):
            load = inferred.item(foot, 2) + now - then[foot]
            wrenches[foot, 2] = min(load, now) if now else load
        return wrenches
