"""Imperfect sensors on a simulated robot, and the estimator that reads them."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control import Estimator, State
from surefoot.errors import InputError
from surefoot.mechanics.spatial import GRAVITY
from surefoot.sim._actor import Actor
from surefoot.sim._sensors import Noise

_LEVER = 0.02  # m; a wrench sensor's errors in moment are those in force, on this lever
_BLOCK = 256  # samples of noise drawn at a time


class Sensing:
    """Turns true states into what the robot would believe.

    The IMU sits at the base's origin. Like a real one, it gives the mean specific force since its
    last sample. A fixed base needs no estimate, so only its joints and hands are sensed.

    Attributes:
        estimates: Arrays that `note` keeps up to date, for the recording.
    """

    def __init__(
        self, actor: Actor, gravity: float, origin: Array, random: np.random.Generator
    ) -> None:
        robot, noise = actor.robot, actor.sensors.noise or Noise()
        model = robot.model
        self._estimator = None
        self.estimates: dict[str, Array] = {}
        if robot.floating:
            if not gravity:
                raise InputError(
                    "the estimator needs gravity and loaded feet, so gravity cannot be 0"
                )
            self._estimator = Estimator(robot, origin=origin, heading=actor.pose[2])
            self.estimates = {"estimated_pose": np.zeros(7), "estimated_velocity": np.zeros(3)}
        self._first_angle, self._first_speed = (7, 6) if robot.floating else (0, 0)
        self._step = noise.encoder_step
        self._up = np.array([0.0, 0.0, gravity])
        self._last: tuple[float, Array] | None = None
        self._force, self._axes = self._up, np.empty((3, 3))

        wrench = robot.mass * GRAVITY * np.repeat([1.0, _LEVER], 3)
        feet, hands = np.tile(wrench, len(robot.feet)), np.tile(wrench, len(robot.hands))
        channels = [  # each as its scale, noise and bias
            (np.ones(3), noise.gyroscope, noise.gyroscope_bias),
            (np.ones(3), noise.accelerometer, noise.accelerometer_bias),
            (np.ones(model.nv - self._first_speed), noise.joint_velocity, 0.0),
            (feet, noise.force, noise.force_bias),
            (hands, noise.force, noise.force_bias),
        ]
        self._spread = np.concatenate([scale * spread for scale, spread, _ in channels])
        self._bias = random.normal(0, np.concatenate([scale * bias for scale, _, bias in channels]))
        self._cuts = np.cumsum([len(scale) for scale, _, _ in channels])[:-1]
        self._random = random
        self._errors: list[tuple[Array, ...]] = []

    def measure(self, state: State, torque: Array) -> State:
        """Replace the truth in `state` by measurements and estimates."""
        if not self._errors:
            block = self._bias + self._spread * self._random.normal(size=(_BLOCK, len(self._bias)))
            self._errors = list(zip(*np.split(block, self._cuts, axis=1), strict=True))
        gyroscope, accelerometer, speed, feet, hands = self._errors.pop()
        angles, speeds = state.qpos[self._first_angle :], state.qvel[self._first_speed :]
        if self._step:
            angles[:] = np.rint(angles / self._step) * self._step
        speeds += speed
        if state.foot_wrenches is not None:
            state.foot_wrenches += feet.reshape(-1, 6)
        if state.hand_wrenches is not None:
            state.hand_wrenches += hands.reshape(-1, 6)
        if self._estimator is not None:
            estimate = self._estimator.update(
                state.time,
                gyroscope=state.qvel[3:6] + gyroscope,
                accelerometer=self._specific_force(state) + accelerometer,
                joint_positions=angles,
                joint_velocities=speeds,
                foot_wrenches=state.foot_wrenches,
                joint_torques=torque,
            )
            state.qpos, state.qvel = estimate.qpos, estimate.qvel
        return state

    def note(self, state: State) -> None:
        """Keep what the controller is about to be told."""
        if self.estimates:
            self.estimates["estimated_pose"][:] = state.qpos[:7]
            self.estimates["estimated_velocity"][:] = state.qvel[:3]

    def _specific_force(self, state: State) -> Array:
        velocity = state.qvel[:3]
        if self._last is not None and state.time > self._last[0]:
            self._force = (velocity - self._last[1]) / (state.time - self._last[0]) + self._up
        self._last = state.time, velocity
        mujoco.mju_quat2Mat(self._axes.reshape(9), state.qpos[3:7])
        return self._force @ self._axes
