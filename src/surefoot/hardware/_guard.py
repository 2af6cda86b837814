"""The conditions on which a supervisor trips."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from surefoot._arguments import Array, number
from surefoot._geometry import matrix_of
from surefoot._native import core
from surefoot.control import DrivenJoints
from surefoot.robot import Robot

_FASTEST = 40.0  # rad/s, for a joint whose file has no limit
_ABSURD_ANGLE = 0.5  # rad beyond a joint's range
_ABSURD = 5.0  # times a limit of speed or torque
_ABSURD_TURN, _ABSURD_FORCE = 70.0, 500.0  # rad/s and m/s², beyond any IMU's scale
_HUGE = 1e9
_QUATERNION_NORM = 0.1  # how far from 1 its square may be
_NOTICED = 0.02  # share of its limit by which no torque can change without every sensor's stirring
_TREMBLE = 0.005  # s: what a joint's speed does faster than this is its trembling,
_TREMBLE_MEMORY = 0.15  # which is averaged over this
_JOLT = 2.0  # times the limit on that: the most that one impact or glitch counts for
_STRAINING = 0.9  # of a torque limit


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Beyond any of these, a supervisor trips.

    Attributes:
        stale: The longest gap between readings, and the longest that the clock, the encoders or
            the IMU may repeat themselves, in s.
        joint_speed: As a share of each joint's limit, on two readings in a row.
        oscillation: The RMS of what any joint's speed does above about 30 Hz, in rad/s.
        stall: The longest that a joint may strain at its torque limit for the ready pose, in s.
        tilt: Of the base, from its stance, in rad.
        temperature: Of a motor's casing, in °C.
        winding_temperature: In °C.
    """

    stale: float = 0.1
    joint_speed: float = 1.2
    oscillation: float = 2.0
    stall: float = 0.5
    tilt: float = 1.0
    temperature: float = 85.0
    winding_temperature: float = 120.0

    def __post_init__(self) -> None:
        for each in fields(self):
            number(each.name, getattr(self, each.name), above=0)


class _Repeats:
    """Notices a group of sensors that says just the same while the torques change."""

    def __init__(self) -> None:
        self._said, self._since, self._torque = b"", 0.0, np.zeros(0)

    def stuck_for(self, said: bytes, time: float, torque: Array, noticed: Array) -> float:
        if said != self._said:
            self._said, self._since, self._torque = said, time, torque
            return 0.0
        return time - self._since if (np.abs(torque - self._torque) > noticed).any() else 0.0


class Guard:
    """Each method gives the reason to trip, or "". Readings are as `Shapes` leaves them."""

    def __init__(self, robot: Robot, joints: DrivenJoints, limits: Limits, dt: float) -> None:
        self._names, self._limits, self._dt = robot.joint_names, limits, dt
        speeds = np.where(np.isfinite(robot.velocity_limits), robot.velocity_limits, _FASTEST)
        self._fastest, self._noticed = limits.joint_speed * speeds, _NOTICED * robot.torque_limits
        self._straining = _STRAINING * robot.torque_limits
        low, high = np.clip(joints.ranges, -_HUGE, _HUGE).T
        torques = np.minimum(robot.torque_limits, _HUGE)
        most = np.r_[_ABSURD * np.r_[speeds, torques], np.repeat([_ABSURD_TURN, _ABSURD_FORCE], 3)]
        self._sane = np.r_[low - _ABSURD_ANGLE, -most], np.r_[high + _ABSURD_ANGLE, most]
        hottest = (0.0, limits.temperature, limits.winding_temperature)
        self._healthy = np.zeros(3 * len(low)), np.repeat(np.array(hottest, float), len(low))
        self._labels = [
            *(f"{name}'s {what}" for what in ("angle", "speed", "torque") for name in self._names),
            *(f"the {what}'s {axis}" for what in ("gyroscope", "accelerometer") for axis in "xyz"),
        ]
        self._up = matrix_of(robot.stance[3:7])[2].tolist()
        self.reset()

    def reset(self) -> None:
        self._time, self._stalled, self._was_fast = math.nan, 0, False
        self._encoders, self._imu = _Repeats(), _Repeats()
        self._smooth: Array | None = None
        self._tremble, self._strained = np.zeros((2, len(self._names)))

    def absurd(self, reading: Any) -> str:
        joints = reading.joint_positions, reading.joint_velocities, reading.joint_torques
        parts = (*joints, reading.gyroscope, reading.accelerometer)
        if (index := core.first_outside(parts, *self._sane)) >= 0:
            return f"an absurd reading: {self._labels[index]} is {np.concatenate(parts)[index]:g}"
        if not math.isfinite(reading.time):
            return f"an absurd reading: the time is {reading.time}"
        quaternion = reading.quaternion
        norm = 1.0 if quaternion is None else math.hypot(*quaternion.tolist())
        if not abs(norm * norm - 1) < _QUATERNION_NORM:
            return f"an absurd reading: the quaternion is {quaternion.tolist()}"
        return ""

    def motors(self, reading: Any) -> str:
        limits, codes = self._limits, reading.motor_faults
        casing, winding = reading.temperatures, reading.winding_temperatures
        whole = codes is not None and casing is not None and winding is not None
        if whole and core.first_outside((codes, casing, winding), *self._healthy) < 0:
            return ""
        if codes is not None and np.count_nonzero(codes):
            index = int(np.flatnonzero(codes)[0])
            return f"a motor fault: {self._names[index]} reports code {codes[index]:.0f}"
        for part, values, limit in (
            ("casing", casing, limits.temperature),
            ("winding", winding, limits.winding_temperature),
        ):
            if values is not None and not values[index := int(values.argmax())] <= limit:
                where = f"{self._names[index]}'s {part}"
                return f"temperature: {where} is at {values[index]:.0f} °C, above {limit:g}"
        return ""

    def stale(self, reading: Any, torque: Array) -> str:
        """`torque` is what was last commanded."""
        time, longest = reading.time, self._limits.stale
        gap, self._time = time - self._time, time
        self._stalled = self._stalled + 1 if gap <= 0 else 0
        if abs(gap) > longest:
            return f"stale readings: the clock jumped by {gap:.3g} s"
        if self._stalled * self._dt > longest:
            return "stale readings: the clock has stopped"
        imu = reading.gyroscope.tobytes() + reading.accelerometer.tobytes()
        for name, repeats, said in (
            ("the encoders repeat themselves", self._encoders, reading.joint_positions.tobytes()),
            ("the IMU repeats itself", self._imu, imu),
        ):
            if repeats.stuck_for(said, time, torque, self._noticed) > longest:
                return f"stale readings: {name}"
        return ""

    def stall(self, torques: Array, elapsed: float) -> str:
        self._strained = (self._strained + elapsed) * (np.abs(torques) > self._straining)
        if self._strained[index := int(self._strained.argmax())] > self._limits.stall:
            return f"a stall: something keeps {self._names[index]} from the ready pose"
        return ""

    def motion(self, speeds: Array, quaternion: Array, elapsed: float) -> str:
        if self._smooth is None:
            self._smooth = speeds.copy()
        limits, kept = self._limits, math.exp(-elapsed / _TREMBLE)
        most, share = (_JOLT * limits.oscillation) ** 2, min(elapsed / _TREMBLE_MEMORY, 1.0)
        fast, shakiest, tremble = core.watch_speeds(
            speeds, self._fastest, self._smooth, self._tremble, kept, most, share
        )
        was, self._was_fast = self._was_fast, fast >= 0
        if was and self._was_fast:
            return f"joint speed: {self._names[fast]} turns at {speeds[fast]:.1f} rad/s"
        if tremble > limits.oscillation**2:
            return f"oscillation: {self._names[shakiest]} trembles"
        (w, x, y, z), (a, b, c) = quaternion.tolist(), self._up
        upright = 2 * (a * (x * z - w * y) + b * (y * z + w * x) + c * (0.5 - x * x - y * y))
        if (tilt := math.acos(max(min(upright, 1.0), -1.0))) > limits.tilt:
            return f"tilt: the base leans by {math.degrees(tilt):.0f}°"
        return ""
