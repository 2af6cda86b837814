"""A supervisor's log, as a recording."""

from typing import Any

import mujoco
import numpy as np

from surefoot.control import FrameReader, Kinematics, State
from surefoot.errors import InputError
from surefoot.hardware import TickLog


def logged_fields(log: TickLog) -> dict[str, Any]:
    """The fields of a `Recording`, but for its outcome. Its time starts at zero."""
    robot, columns = log.robot, log.columns()
    count, feet = len(columns["time"]), len(robot.feet)
    if not count:
        raise InputError("the log is empty: the supervisor has had no reading, or keeps no log")
    kinematics = Kinematics(robot)
    reader, values = FrameReader(kinematics, robot.feet), np.empty((count, 9 + 18 * feet))
    for row, qpos, qvel in zip(values, columns["qpos"], columns["qvel"], strict=True):
        kinematics.update(State(0.0, qpos, qvel))
        row[:] = reader.read()
    soles, turns = values[:, 9:].reshape(count, feet, 18), np.empty((count, feet, 4))
    for turn, sole in zip(turns.reshape(-1, 4), soles.reshape(-1, 18), strict=True):
        mujoco.mju_mat2Quat(turn, sole[9:])
    own = (
        "qpos",
        "qvel",
        "foot_wrenches",
        "torque",
        "commanded_torque",
        "phase",
        "status",
        "tick_time",
    )
    fields: dict[str, Any] = {name: columns.pop(name) for name in own}
    time = columns["time"] - columns["time"][0]
    columns["robot_time"] = columns.pop("time")
    return fields | {
        "robot_name": robot.name,
        "joint_names": robot.joint_names,
        "mass": robot.mass,
        "dt": log.dt,
        "seed": 0,
        "estimated": True,
        "reason": log.reason,
        "end_time": float(time[-1]),
        "torque_limits": robot.torque_limits,
        "time": time,
        "scene_qpos": fields["qpos"],
        "com": values[:, :3],
        "com_velocity": values[:, 3:6],
        "angular_momentum": values[:, 6:9],
        "sole_positions": soles[:, :, :3],
        "sole_quaternions": turns,
        "push_force": np.zeros((count, 3)),
        "extras": columns,
    }
