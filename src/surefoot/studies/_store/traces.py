"""A trial's traces: plain arrays in an .npz file."""

import dataclasses
import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.errors import InputError
from surefoot.sim import Recording
from surefoot.studies._run.start import foot_names

VERSION = 1
_STORED = (
    *("com", "com_velocity", "sole_positions", "push_force"),
    *("commanded_torque", "torque", "qpos", "qvel"),
)
_FOR_THE_COP = ("sole_quaternions", "foot_wrenches")


def trace_file(recording: Recording, rate: float) -> bytes:
    """The rows nearest to that rate, and always the last."""
    count = len(recording.time)
    every = max(1, round(1 / (rate * recording.dt)))
    rows = np.union1d(np.arange(0, count, every), [count - 1])
    columns = {name: getattr(recording, name)[rows] for name in (*_STORED, *_FOR_THE_COP)}
    thinned = dataclasses.replace(recording, **columns)  # so that only those rows are worked out
    reals = {"cop": thinned.zmp, "loads": thinned.loads} | {name: columns[name] for name in _STORED}
    with np.errstate(over="ignore"):
        arrays: dict[str, Any] = {key: each.astype(np.float32) for key, each in reals.items()}
    buffer = io.BytesIO()
    np.savez(
        buffer,
        version=VERSION,
        joint_names=recording.joint_names,
        foot_names=foot_names(recording.loads.shape[1]),
        torque_limits=recording.torque_limits,
        time=recording.time[rows],
        contact=thinned.contact,
        phase=recording.phase[rows],
        **arrays,
    )
    return buffer.getvalue()


def read_trace(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            trace = dict(np.load(file))
        for name in (*_STORED, "cop", "loads", "contact", "phase"):
            if len(trace[name]) != len(trace["time"]):
                raise ValueError(f"{name} and time differ in length")
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path} is missing. A replay gives the trial's whole recording") from None
    except Exception as error:
        raise InputError(f"{path} is damaged: {error}") from None
    return trace


def motion_digest(recording: Recording) -> str:
    """A hash of every bit of every tick's positions, velocities and torques."""
    digest = hashlib.sha256()
    for values in (recording.qpos, recording.qvel, recording.commanded_torque, recording.torque):
        digest.update(values.tobytes())
    return digest.hexdigest()[:32]
