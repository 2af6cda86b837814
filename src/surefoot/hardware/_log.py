"""Every tick of a supervisor."""

import math
from collections import deque

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.robot import Robot

_BLOCK = 512  # rows


class TickLog:
    """What a supervisor read, estimated and sent. Only a supervisor makes one.

    `sim.Recording.from_log` turns it into what the reports and `studies.write_log` take.

    Attributes:
        robot: Whose it is.
        dt: The time between ticks, in s.
        dropped: How many of the oldest ticks have made room for newer ones.
        reason: Why the supervisor last tripped, or "".
    """

    def __init__(self, robot: Robot, dt: float, seconds: float) -> None:
        self.robot, self.dt, self.dropped, self.reason = robot, dt, 0, ""
        joints, model = len(robot.joint_names), robot.model
        self._widths = {
            "qpos": model.nq,
            "qvel": model.nv,
            "foot_wrenches": 6 * len(robot.feet),
            "gyroscope": 3,
            "accelerometer": 3,
            **dict.fromkeys(("torque", "commanded_torque", "commanded_position"), joints),
            **dict.fromkeys(("commanded_velocity", "stiffness", "damping"), joints),
        }
        self._most = math.ceil(seconds / dt / _BLOCK) + 1 if seconds else 0
        self._blocks: deque[tuple[np.ndarray, list[tuple]]] = deque()

    def __len__(self) -> int:
        return sum(len(notes) for _, notes in self._blocks)

    def columns(self) -> dict[str, np.ndarray]:
        """Arrays with a row for each tick, by name.

        "time", "tick_time" and "delay" are in s, and "mode", "phase" and "status" are text. "qpos",
        "qvel" and "foot_wrenches" are the estimate; its joints are as read, as are "gyroscope",
        "accelerometer" and "torque". The command is "commanded_torque", "commanded_position",
        "commanded_velocity", "stiffness" and "damping".
        """
        widths = list(self._widths.values())
        rows = [np.empty((0, sum(widths))), *(rows[: len(notes)] for rows, notes in self._blocks)]
        parts = np.split(np.concatenate(rows), np.cumsum(widths)[:-1], axis=1)
        found = dict(zip(self._widths, parts, strict=True))
        found["foot_wrenches"] = found["foot_wrenches"].reshape(-1, len(self.robot.feet), 6)
        notes = [note for _, block in self._blocks for note in block]
        for index, name in enumerate(("time", "tick_time", "delay", "mode", "phase", "status")):
            found[name] = np.array([note[index] for note in notes], float if index < 3 else str)
        return found

    def _add(self, arrays: tuple[Array, ...], note: tuple) -> None:
        """Both are in the order of `columns`."""
        if not self._most:
            return
        if not self._blocks or len(self._blocks[-1][1]) == _BLOCK:
            if len(self._blocks) == self._most:
                self.dropped += len(self._blocks.popleft()[1])
            self._blocks.append((np.zeros((_BLOCK, sum(self._widths.values())), np.float32), []))
        rows, notes = self._blocks[-1]
        core.narrow(arrays, rows, len(notes))
        notes.append(note)
