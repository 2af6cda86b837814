"""What a trial asked of the motors and of the ground, and what its travel cost."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.spatial import GRAVITY
from surefoot.sim import Recording, Simulation

if TYPE_CHECKING:
    from surefoot.robot import Robot

_RATE_WINDOW = 0.02  # s over which torques are averaged, so that any tick rate is judged alike
_STRIDE = 1.0  # s over which the path is smoothed, so that sway is not taken for travel
_LEAST_TRAVEL = 0.05  # m
IMPACT = 0.1  # s after touchdown in which the peak load is sought


class ServoWatch:
    """Follows a run as its `until`, and keeps the targets and gains that its servos were given."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._servo = simulation, simulation.actors[0].actuators.servo
        self._time = -math.inf
        self._times: list[float] = []
        self._orders: list[Array] = []

    def __call__(self, time: float) -> None:
        command, state = self._simulation.command, self._simulation.state
        if self._servo is False or state is None or state.time == self._time:
            return
        self._time, torque = state.time, getattr(command, "torque", command)
        servo = self._servo or (
            not np.count_nonzero(torque) and getattr(command, "position", None) is not None
        )
        if servo or self._times:
            order = np.zeros((5, len(torque)))
            order[0] = torque
            for row, name in enumerate(("stiffness", "position", "damping", "velocity"), 1):
                value = getattr(command, name, None) if servo else None
                order[row] = 0.0 if value is None else value
            self._times.append(state.time)
            self._orders.append(order)

    def commanded(self, robot: "Robot", recording: Recording) -> Array:
        """(n, joints) the torque that each command asked for in the true state, unlimited."""
        asked = recording.commanded_torque.copy()
        last = np.searchsorted(self._times, recording.time + 1e-9) - 1
        if (rows := last >= 0).any():
            torque, kp, position, kd, velocity = np.array(self._orders)[last[rows]].swapaxes(0, 1)
            angles, speeds = (each[rows] for each in joint_motion(robot, recording))
            asked[rows] = torque + kp * (position - angles) + kd * (velocity - speeds)
        return asked


def joint_motion(robot: "Robot", recording: Recording) -> tuple[Array, Array]:
    joints = [robot.model.joint(name) for name in robot.joint_names]
    return (
        recording.qpos[:, [joint.qposadr[0] for joint in joints]],
        recording.qvel[:, [joint.dofadr[0] for joint in joints]],
    )


def effort(recording: Recording) -> dict[str, Any]:
    values = {
        "saturation_s": recording.saturated.any(axis=1).sum() * recording.dt,
        "commanded_effort_nm": _rms(recording.commanded_torque),
        "effort_nm": _rms(recording.torque),
        "peak_torque_nm": np.abs(recording.torque).max(),
        "untrusted_s": (~np.isin(recording.status, ("", "ok", "missed"))).sum() * recording.dt,
    }
    rows = max(1, round(_RATE_WINDOW / recording.dt))
    if (windows := len(recording.time) // rows) > 1:
        means = recording.torque[: windows * rows].reshape(windows, rows, -1).mean(axis=1)
        values["torque_rate_nm_s"] = _rms(np.diff(means, axis=0)) / (rows * recording.dt)
    return values


def impact(recording: Recording, steps: list[tuple[int, int, int]]) -> dict[str, Any]:
    rows = max(1, round(IMPACT / recording.dt))
    peaks = [recording.loads[land : land + rows, foot].max() for foot, _, land in steps]
    return {"impact_force_n": np.mean(peaks)} if peaks else {}


def transport(robot: "Robot", recording: Recording, start: float, stop: float) -> dict[str, Any]:
    """Over the second half of the time for which it was told to move, when the gait is steady."""
    stop = min(stop, recording.end_time)
    rows = np.flatnonzero((recording.time >= (start + stop) / 2) & (recording.time < stop))
    if len(rows) < 2:
        return {}
    legs = max(1, round(len(rows) * recording.dt / _STRIDE))
    marks = rows[np.linspace(0, len(rows) - 1, legs + 1).round().astype(int)]
    travel = np.linalg.norm(np.diff(recording.com[marks, :2], axis=0), axis=1).sum()
    if not travel > _LEAST_TRAVEL:
        return {}
    speeds = joint_motion(robot, recording)[1]
    # A row's torque is that at the end of its tick, where the next row's speed is.
    work = np.maximum(recording.torque[rows[:-1]] * speeds[rows[1:]], 0).sum() * recording.dt
    return {"cost_of_transport": work / (recording.mass * GRAVITY * travel)}


def _rms(values: Array) -> float:
    return math.sqrt(np.square(values).mean())
