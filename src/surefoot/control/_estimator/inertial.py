"""The base's pose and velocity from an IMU, joint encoders and contact.

The IMU is integrated, and pulled towards leg odometry: under each loaded foot, the point of the
sole at the centre of pressure is taken to be at rest, which also holds while a foot rolls over its
heel or toe. The gap between the two corrects position and velocity quickly, then tilt, then the
IMU's biases. It is an inertial navigator with position aiding, with gains set by its poles. The
arithmetic is in cpp/estimation.
"""

from dataclasses import asdict, dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, real_array
from surefoot._geometry import euler_quaternion
from surefoot._native import core
from surefoot.control._estimator.wrenches import WrenchObserver
from surefoot.control._frames import BodyIndex, Frame, FrameLike
from surefoot.control._kinematics import Kinematics
from surefoot.control._state import State
from surefoot.errors import InputError
from surefoot.robot import Robot


@dataclass(frozen=True)
class _Settings:
    """The first six are how fast each error decays, in 1/s. Faster trusts the IMU less."""

    motion: float = 12.0
    tilt: float = 0.6
    heading: float = 0.5
    bias: float = 0.15
    attitude: float = 5.0  # the tilt's, towards the IMU's own quaternion
    hanging: float = 1.0  # the motion's, towards rest, while it hangs
    alignment: float = 0.25  # s of later samples that the first tilt is worth
    bearing: float = 0.1  # the share of the weight beyond which a foot is trusted to stand still
    settling: float = 0.1  # s after touchdown in which a foot still sinks, and is trusted less
    longest_gap: float = 0.05  # s; a longer one between samples is integrated as this
    longest_flight: float = 0.7  # s off the ground, after which a robot that is held up hangs
    level_soles: float = 0.2  # rad: soles this near to level by the first sample may be level
    at_rest: float = 0.002  # the share by which a first sample at rest may differ from g
    lie: float = 0.6  # force sensors that miss this share of the weight are dropped,
    patience: float = 0.04  # after this many s


class Estimator:
    """Turns the raw sensors of a robot with a floating base into a `State`.

    The robot should be about at rest at the first update, standing or hanging. While it hangs,
    the ground is taken to be just under its feet. Position and heading are odometry, so they drift
    as the feet slip.

    Args:
        robot: The robot.
        origin: (3,) the point on the ground where it starts, in m: where its stance has the origin.
        heading: The direction that it faces at the start, in rad.
        imu: The IMU's frame: the name of any body or site, or a `Frame`. By default, the base's.
        imu_position: (3,) where the IMU sits in that frame, in m.
    """

    def __init__(
        self,
        robot: Robot,
        *,
        origin: ArrayLike = (0.0, 0.0, 0.0),
        heading: float = 0.0,
        imu: FrameLike | None = None,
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
        turn = np.array(euler_quaternion(0.0, 0.0, number("heading", heading)))
        self._start = np.empty(7)
        mujoco.mju_rotVecQuat(self._start[:3], robot.stance[:3] * [1, 1, 0], turn)
        mujoco.mju_mulQuat(self._start[3:], turn, np.array(robot.stance[3:7]))
        self._start[:3] += finite_array("origin", origin, (3,))
        self._imu = imu_frame(robot, imu, imu_position)
        self._kinematics = Kinematics(robot)
        self._observer = WrenchObserver(self._kinematics)
        model = robot.model
        self._shapes = {
            "gyroscope": (3,),
            "accelerometer": (3,),
            "joint_positions": (model.nq - 7,),
            "joint_velocities": (model.nv - 6,),
            "quaternion": (4,),
            "foot_wrenches": (len(robot.feet), 6),
            "joint_torques": (model.nu,),
        }
        self._sizes = model.nq, model.nv
        self.reset()

    def reset(self) -> None:
        """Forget everything, and start again from the origin."""
        self._observer.restart()
        self._wrenches = np.zeros(self._shapes["foot_wrenches"])
        self._build()

    def _build(self) -> None:
        kinematics, feet = self._kinematics, self._kinematics.robot.feet
        self._native = core.Navigator(
            kinematics._core,
            self._observer,
            kinematics._frame(self._imu),
            [kinematics._frame(foot) for foot in feet],
            [[*foot.polygon.min(axis=0), *foot.polygon.max(axis=0)] for foot in feet],
            all(len(foot.polygon) > 1 for foot in feet),
            self._start.tolist(),
            core.NavigatorSettings(**asdict(_Settings())),
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.memory()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._build()
        self._native.recall(saved["_native"])

    @property
    def foot_wrenches(self) -> Array:
        """(feet, 6) that the last update went by, as in `State`: measured, or else inferred."""
        return self._wrenches.copy()

    @property
    def foot_loads(self) -> Array:
        """(feet,) their forces normal to the soles, in N."""
        return self._wrenches[:, 2].copy()

    @property
    def support(self) -> float:
        """The share of the weight that anything holds up, by the accelerometer: 0 in flight."""
        return self._native.support()

    @property
    def doubts_force_sensors(self) -> bool:
        """They missed a load that both torques and IMU showed, and are ignored until `reset`."""
        return self._native.doubts_sensors()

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
        quaternion: ArrayLike | None = None,
    ) -> State:
        """The state after one more sample of every sensor.

        A sample that is not finite leaves the estimate as it was, and gives a state of NaN, which
        a controller answers with damping.

        Args:
            time: In s.
            gyroscope: (3,) the IMU's angular velocity in its own axes, in rad/s.
            accelerometer: (3,) the specific force in those axes, in m/s²: 9.81 upwards at rest.
            joint_positions: (nq - 7,) in the order of `qpos`, passive joints included.
            joint_velocities: (nv - 6,) likewise.
            foot_wrenches: (feet, 6) as in `State`, if the feet have force sensors.
            joint_torques: (joints,) what the motors give, in N m. It is needed without
                `foot_wrenches`, to tell which feet bear the weight. With them, it checks them.
            quaternion: (4,) the IMU's own attitude (w, x, y, z), if it has one. Only its tilt
                counts, so its heading may be anything.
        """
        if foot_wrenches is not None:
            foot_wrenches = self._checked("foot_wrenches", foot_wrenches)
        elif joint_torques is None:
            raise InputError("the estimator needs foot_wrenches or joint_torques to sense contact")
        joints = joint_positions, joint_velocities
        sample: Any = (gyroscope, accelerometer, *joints, quaternion, foot_wrenches, joint_torques)
        qpos, qvel = np.empty(self._sizes[0]), np.empty(self._sizes[1])
        usable = self._native.update(time, sample, qpos, qvel, self._wrenches)
        if usable is None:
            sample = tuple(
                None if each is None and index >= 4 else self._checked(name, each)
                for index, (name, each) in enumerate(zip(self._shapes, sample, strict=True))
            )
            usable = self._native.update(time, sample, qpos, qvel, self._wrenches)
        if not usable:
            qpos[:] = qvel[:] = np.nan
        return State(time, qpos, qvel, foot_wrenches)

    def _checked(self, name: str, value: ArrayLike) -> Array:
        array = np.ascontiguousarray(real_array(name, value))
        if array.shape != self._shapes[name]:
            raise InputError(f"{name} must have shape {self._shapes[name]}, not {array.shape}")
        return array


class TrimmedEstimator(Estimator):
    """An estimator whose vertical can be corrected. It is not public."""

    @property
    def kinematics(self) -> Kinematics:
        """The robot as last estimated, with its base at the origin."""
        return self._kinematics

    def momentum_rates(self, expected: Array, excess: Array) -> tuple[list[float], list[float]]:
        """(6,) the momentum's rate under the `expected` accelerations, and what `excess` adds."""
        rate = self._kinematics._core.momentum_rate
        return rate(expected, True), rate(excess, False)

    def trim(self, x: float, y: float, most: float) -> None:
        """From now on, tilt the base further about these world axes, by `most` rad in all."""
        self._native.trim(x, y, most)


def imu_frame(robot: Robot, imu: FrameLike | None, position: ArrayLike = (0.0, 0.0, 0.0)) -> Frame:
    """An IMU at `position` in the frame `imu`, which by default is the base's."""
    parent = BodyIndex(int(robot.model.jnt_bodyid[0])) if imu is None else imu
    return Frame(parent, offset=finite_array("imu_position", position, (3,)))
