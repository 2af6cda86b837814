"""The quantities that a log and a simulated trial can have in common."""

import math
import os
from pathlib import Path

import numpy as np

from surefoot._arguments import Array
from surefoot._saving import write_whole
from surefoot.robot import Robot
from surefoot.sim import Recording
from surefoot.studies._run.start import foot_names
from surefoot.studies._store.csv_writer import csv_bytes

SIMULATED = "# Simulated by Surefoot: not a measurement"
_DEGREE = math.pi / 180
# By SI unit: the other units that a log's heading may give, in lower case and without spaces.
UNITS: dict[str, dict[str, float]] = {
    "s": {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9},
    "m": {"m": 1, "cm": 1e-2, "mm": 1e-3},
    "m/s": {"m/s": 1, "cm/s": 1e-2, "mm/s": 1e-3},
    "rad": {"rad": 1, "mrad": 1e-3, "deg": _DEGREE, "°": _DEGREE},
    "rad/s": {"rad/s": 1, "deg/s": _DEGREE, "°/s": _DEGREE, "rpm": 6 * _DEGREE},
    "N": {"n": 1, "kn": 1e3},
    "N m": {"nm": 1, "n·m": 1, "n*m": 1, "n.m": 1},
}
# Finer than sensors resolve. No signal is trusted to agree better than this.
RESOLUTION = {"m": 1e-4, "m/s": 1e-3, "rad": 1e-4, "rad/s": 1e-3, "N": 0.1, "N m": 1e-2}


def units_of(robot: Robot) -> dict[str, str]:
    """Every signal of the robot by name, with its unit."""
    units = {f"{part}_{axis}": "m" for part in ("com", "base") for axis in "xyz"}
    units |= {f"com_v{axis}": "m/s" for axis in "xyz"} | {"cop_x": "m", "cop_y": "m"}
    units |= {f"base_{angle}": "rad" for angle in ("roll", "pitch", "yaw")}
    units |= {f"load_{foot}": "N" for foot in foot_names(len(robot.feet))}
    for kind, unit in (("position", "rad"), ("velocity", "rad/s"), ("torque", "N m")):
        units |= {f"{joint}.{kind}": unit for joint in robot.joint_names}
    return units


def signals_of(robot: Robot, recording: Recording) -> dict[str, Array]:
    """Those signals at each of the recording's times."""
    from scipy.spatial.transform import Rotation

    joints = [robot.model.joint(name) for name in robot.joint_names]
    turn = Rotation.from_quat(recording.qpos[:, 3:7], scalar_first=True)
    columns = [
        recording.com,
        recording.qpos[:, :3],
        recording.com_velocity,
        recording.zmp[:, :2],
        np.unwrap(turn.as_euler("xyz"), axis=0),
        recording.loads,
        recording.qpos[:, [joint.qposadr[0] for joint in joints]],
        recording.qvel[:, [joint.dofadr[0] for joint in joints]],
        recording.torque,
    ]
    return dict(zip(units_of(robot), np.hstack(columns).T, strict=True))


def write_log(
    robot: Robot, recording: Recording, path: str | os.PathLike[str], *, simulated: bool = True
) -> None:
    """Save a run as a CSV log. Its first line says whether it is `simulated`, or a robot's own."""
    signals = signals_of(robot, recording)
    rows = np.column_stack([recording.time.round(9), *signals.values()]).tolist()
    remark = SIMULATED if simulated else "# Logged on a robot by Surefoot"
    content = csv_bytes(["time", *signals], rows, remark=remark)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_whole(Path(path), content)
