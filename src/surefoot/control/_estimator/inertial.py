"""The base's pose and velocity from an IMU, joint encoders and contact.

The IMU is integrated, and pulled towards leg odometry: under each loaded foot, the point of the
sole at the centre of pressure is taken to be at rest, which also holds while a foot rolls over its
heel or toe. The gap between the two corrects position and velocity quickly, then tilt, then the
IMU's biases. It is an inertial navigator with position aiding, with gains set by its poles.
"""

import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, real_array
from surefoot.control._estimator.feet import LegOdometry, WrenchObserver
from surefoot.control._state import State
from surefoot.errors import InputError
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot

_LONGEST_GAP = 0.05  # s; a longer one between samples is integrated as this


@dataclass(frozen=True)
class _Poles:
    """How fast each error decays, in 1/s. Faster trusts the legs more and the IMU less."""

    motion: float = 12.0
    tilt: float = 0.6
    heading: float = 0.5
    bias: float = 0.15


class Estimator:
    """Turns the raw sensors of a robot with a floating base into a `State`.

    The robot should be at rest at the first update, whose accelerometer reading gives its tilt.
    Position and heading are odometry, so they drift as the feet slip.

    Args:
        robot: The robot.
        origin: (3,) the point on the ground where it starts, in m: where its stance has the origin.
        heading: The direction that it faces at the start, in rad.
        imu_position: (3,) where the IMU sits in the base's frame, in m. Its readings must be given
            in the base's axes.
    """

    def __init__(
        self,
        robot: Robot,
        *,
        origin: ArrayLike = (0.0, 0.0, 0.0),
        heading: float = 0.0,
        imu_position: ArrayLike = (0.0, 0.0, 0.0),
    ) -> None:
        if (
            not robot.floating
            or not robot.feet
            or not all(len(foot.polygon) for foot in robot.feet)
        ):
            raise InputError(
                f"state estimation needs a floating base and soles: {robot.name} lacks them"
            )
        self._robot = robot
        self._origin = finite_array("origin", origin, (3,))
        self._heading = number("heading", heading)
        self._imu = finite_array("imu_position", imu_position, (3,))
        self._offset_imu = bool(self._imu.any())
        self._poles = _Poles()
        self.reset()

    def reset(self) -> None:
        """Forget everything, and start again from the origin."""
        # The kinematics run with the IMU at the origin, so that they give positions relative to it.
        self._make_data()
        self._axes = np.eye(3)
        self._odometry = LegOdometry(self._robot, self._data)
        self._observer = WrenchObserver(self._robot)
        self._time: float | None = None
        self._position, self._velocity, self._gap = np.zeros((3, 3))
        self._gravity = np.array([0.0, 0.0, -GRAVITY])  # it takes up the vertical bias too
        self._bias, self._rate, self._correction = np.zeros((3, 3))
        self._twist = 0.0

    def _make_data(self) -> None:
        self._model = self._robot.model
        self._data = mujoco.MjData(self._model)
        self._qpos = self._data.qpos
        self._quaternion = self._qpos[3:7]

    def __getstate__(self) -> tuple[dict[str, Any], list[Array]]:
        made = ("_model", "_data", "_qpos", "_quaternion")
        kept = {name: each for name, each in vars(self).items() if name not in made}
        return kept, [self._qpos.copy(), self._data.qvel.copy(), self._data.qacc.copy()]

    def __setstate__(self, saved: tuple[dict[str, Any], list[Array]]) -> None:
        vars(self).update(saved[0])
        self._make_data()
        self._qpos[:], self._data.qvel[:], self._data.qacc[:] = saved[1]
        self._odometry.follow(self._data)

    def update(
        self,
        time: float,
        *,
        gyroscope: ArrayLike,
        accelerometer: ArrayLike,
        joint_positions: ArrayLike,
        joint_velocities: ArrayLike,
        foot_wrenches: ArrayLike | None = None,
        joint_torques: ArrayLike | None = None,
    ) -> State:
        """The state after one more sample of every sensor.

        A sample that is not finite leaves the estimate as it was, and gives a state of NaN, which
        a controller answers with damping.

        Args:
            time: In s.
            gyroscope: (3,) the base's angular velocity in its own axes, in rad/s.
            accelerometer: (3,) the specific force in those axes, in m/s²: 9.81 upwards at rest.
            joint_positions: (nq - 7,) in the order of `qpos`, passive joints included.
            joint_velocities: (nv - 6,) likewise.
            foot_wrenches: (feet, 6) as in `State`, if the feet have force sensors.
            joint_torques: (joints,) what the motors give, in N m. It is needed without
                `foot_wrenches`, to tell which feet bear the weight.
        """
        model = self._model
        rate = _reading("gyroscope", gyroscope, (3,))
        force = _reading("accelerometer", accelerometer, (3,))
        angles = _reading("joint_positions", joint_positions, (model.nq - 7,))
        speeds = _reading("joint_velocities", joint_velocities, (model.nv - 6,))
        wrenches = None
        if foot_wrenches is not None:
            loads = wrenches = _reading("foot_wrenches", foot_wrenches, (len(self._robot.feet), 6))
        elif joint_torques is not None:
            loads = _reading("joint_torques", joint_torques, (model.nu,))
        else:
            raise InputError("the estimator needs foot_wrenches or joint_torques to sense contact")
        if not math.isfinite(
            time + np.concatenate([rate, force, angles, speeds, loads.ravel()]).sum()
        ):
            return State(time, np.full(model.nq, np.nan), np.full(model.nv, np.nan), wrenches)

        rate = rate - self._bias
        self._qpos[7:] = angles
        if self._time is None:
            self._start(force)
        dt = 0.0 if self._time is None else min(max(time - self._time, 0.0), _LONGEST_GAP)
        self._time = time
        mujoco.mju_quatIntegrate(self._quaternion, self._rate + rate + self._correction, dt / 2)
        self._rate = rate
        self._place()
        acceleration = self._axes @ force + self._gravity
        if wrenches is None:
            loads = self._observer.update(self._data, dt, acceleration, rate, speeds, loads)
        self._correct(dt, acceleration, *self._odometry.update(dt, loads))

        qpos, qvel = self._qpos.copy(), np.concatenate([self._velocity, rate, speeds])
        qpos[:3] += self._position
        if self._offset_imu:
            qvel[:3] -= self._axes @ np.cross(rate, self._imu)
        return State(time, qpos, qvel, wrenches)

    def _place(self) -> None:
        mujoco.mju_quat2Mat(self._axes.reshape(9), self._quaternion)
        if self._offset_imu:
            self._qpos[:3] = -self._axes @ self._imu
        mujoco.mj_kinematics(self._model, self._data)

    def _start(self, force: Array) -> None:
        turn, lean, up = np.empty(4), np.empty(4), np.empty(3)
        mujoco.mju_axisAngle2Quat(turn, np.array([0.0, 0.0, 1.0]), self._heading)
        base = np.empty(3)
        mujoco.mju_rotVecQuat(base, self._robot.stance[:3] * [1, 1, 0], turn)
        mujoco.mju_mulQuat(turn, turn.copy(), np.array(self._robot.stance[3:7]))
        mujoco.mju_rotVecQuat(up, force, turn)
        mujoco.mju_quatZ2Vec(lean, up)
        mujoco.mju_negQuat(lean, lean.copy())
        mujoco.mju_mulQuat(self._quaternion, lean, turn)
        self._qpos[:3] = 0
        self._place()
        self._position[:] = self._origin + base - [*self._qpos[:2], self._odometry.lowest_sole()]

    def _correct(self, dt: float, acceleration: Array, travel: Array | None, twist: float) -> None:
        """Integrate, and pull towards the legs' `travel` and against their feet's `twist`."""
        poles = self._poles
        step = (self._velocity + acceleration * (dt / 2)) * dt
        self._velocity += acceleration * dt
        self._position += step
        if travel is None:
            self._correction[:] = 0
            return
        gap = self._gap
        gap += travel - step
        x, y, z = gap.tolist()
        pull = poles.motion**2
        closed = -math.expm1(-2 * poles.motion * dt) * gap
        self._velocity += (pull * dt) * gap
        self._position += closed
        gap -= closed
        self._gravity[2] += pull * poles.tilt * z * dt
        self._twist += twist
        lean = pull * poles.tilt / GRAVITY
        correction = np.array([-lean * y, lean * x, -poles.heading * self._twist]) @ self._axes
        self._correction = 2 * correction
        self._bias -= (poles.bias * dt) * correction


def _reading(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = (
        value if type(value) is np.ndarray and value.dtype.char == "d" else real_array(name, value)
    )
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return array
