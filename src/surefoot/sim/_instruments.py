"""A simulated robot's raw sensors, for a controller that does its own estimation."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.control import State, joint_addresses, locate
from surefoot.hardware import Reading
from surefoot.sim._actor import Actor
from surefoot.sim._scene import Place
from surefoot.sim._sensors import Noise

_WORLD = np.eye(3).ravel()


class Instruments:
    """Turns true states into `Reading`s. The IMU gives the mean force since its last sample."""

    def __init__(
        self, actor: Actor, data: mujoco.MjData, place: Place, random: np.random.Generator
    ) -> None:
        robot, sensors = actor.robot, actor.sensors
        self._data, self._random = data, random
        body, self._offset, self._axes = locate(robot.model, actor.controller.imu)
        self._body = place.bodies.start + body - 1
        self._places = np.array(joint_addresses(robot))
        self._dofs = place.dofs - place.qvel.start
        noise = (sensors.noise or Noise()).scaled(sensors.estimated)
        counts = 3, 3, len(self._dofs)
        self._step = noise.encoder_step
        self._spread = np.repeat(
            [noise.gyroscope, noise.accelerometer, noise.joint_velocity], counts
        )
        self._bias = random.normal(
            0, np.repeat([noise.gyroscope_bias, noise.accelerometer_bias, 0], counts)
        )
        self._last: tuple[float, Array] | None = None
        self._acceleration = np.zeros(3)

    def read(self, state: State, torque: Array) -> Reading:
        data, body = self._data, self._body
        turn, twist, quaternion = data.xmat[body].reshape(3, 3), np.empty(6), np.empty(4)
        axes, point = turn @ self._axes, data.xpos[body] + turn @ self._offset
        origin = data.subtree_com[data.model.body_rootid[body]]
        mujoco.mju_transformSpatial(twist, data.cvel[body], 0, point, origin, _WORLD)
        mujoco.mju_mat2Quat(quaternion, axes.reshape(9))
        if self._last is not None and state.time > self._last[0]:
            self._acceleration = (twist[3:] - self._last[1]) / (state.time - self._last[0])
        self._last = state.time, twist[3:]
        errors = self._bias + self._spread * self._random.normal(size=len(self._bias))
        angles = state.qpos[self._places]
        return Reading(
            time=state.time,
            joint_positions=np.rint(angles / self._step) * self._step if self._step else angles,
            joint_velocities=state.qvel[self._dofs] + errors[6:],
            joint_torques=torque.copy(),
            gyroscope=twist[:3] @ axes + errors[:3],
            accelerometer=(self._acceleration - data.model.opt.gravity) @ axes + errors[3:6],
            quaternion=quaternion,
        )
