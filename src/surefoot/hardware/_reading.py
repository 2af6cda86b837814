"""What a real robot says of itself."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import real_array
from surefoot._native import core
from surefoot.control import Command, Frame
from surefoot.errors import InputError


@dataclass(slots=True, eq=False, kw_only=True)
class Reading:
    """One sample of every sensor. Per-joint arrays are in the order of `Robot.joint_names`.

    Attributes:
        time: When it was taken, in s, by the robot's clock if it has one.
        joint_positions: (joints,) in rad.
        joint_velocities: (joints,) in rad/s.
        joint_torques: (joints,) what the motors give, in N m, as from their currents.
        gyroscope: (3,) in the IMU's axes, in rad/s.
        accelerometer: (3,) the specific force in those axes, in m/s²: 9.81 upwards at rest.
        quaternion: (4,) the IMU's attitude (w, x, y, z), if it gives one. Its heading is arbitrary.
        temperatures: (joints,) of the motors' casings, in °C, if they are known.
        winding_temperatures: (joints,) likewise.
        motor_faults: (joints,) the maker's codes, of which 0 means none.
    """

    time: float
    joint_positions: ArrayLike
    joint_velocities: ArrayLike
    joint_torques: ArrayLike
    gyroscope: ArrayLike
    accelerometer: ArrayLike
    quaternion: ArrayLike | None = None
    temperatures: ArrayLike | None = None
    winding_temperatures: ArrayLike | None = None
    motor_faults: ArrayLike | None = None


class ReadingController:
    """Something that takes `Reading`s in place of `State`s. A simulation gives it those.

    Attributes:
        imu: The frame of its IMU.
    """

    imu: Frame

    def step(self, reading: Reading) -> Command:
        raise NotImplementedError


class Shapes:
    """Makes sure that a reading holds plain arrays of the right sizes."""

    def __init__(self, joints: int) -> None:
        self._required = {
            **dict.fromkeys(("joint_positions", "joint_velocities", "joint_torques"), (joints,)),
            **dict.fromkeys(("gyroscope", "accelerometer"), (3,)),
        }
        self._all = self._required | {"quaternion": (4,)}
        self._all |= dict.fromkeys(
            ("temperatures", "winding_temperatures", "motor_faults"), (joints,)
        )
        self._parts = attrgetter(*self._all)
        self._sizes = tuple(size for (size,) in self._all.values())

    def checked(self, reading: Reading) -> Reading:
        if not isinstance(reading, Reading):
            raise InputError(f"a supervisor takes a hardware.Reading, not {type(reading).__name__}")
        if core.are_vectors(self._parts(reading), np.ndarray, self._sizes):
            return reading
        for name, shape in self._all.items():
            value = getattr(reading, name)
            needed = value is not None or name in self._required
            if needed and not core.are_vectors((value,), np.ndarray, shape):
                array = real_array(name, value)
                if array.shape != shape:
                    raise InputError(f"{name} must have shape {shape}, not {array.shape}")
                reading = replace(reading, **{name: array.copy()})  # type: ignore[arg-type]
        return reading
