"""What happened to one robot in one run, and its file."""

import functools
import json
import os
import zipfile
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array, number
from surefoot._saving import whole_file
from surefoot.errors import InputError
from surefoot.hardware import TickLog
from surefoot.mechanics.spatial import GRAVITY
from surefoot.mechanics.zmp import zmp_from_wrench
from surefoot.sim._logged import logged_fields
from surefoot.sim._scene import Member, Scene
from surefoot.sim._terrain import Flat

FORMAT, VERSION = "surefoot-recording", 1
LOADED = 0.02  # the share of the robot's weight above which a foot counts as in contact
_STEP_SECONDS = 0.06  # the least time in the air that makes a step rather than a bounce
_AT_LIMIT = 0.995  # the share of a torque limit that counts as saturated


class Outcome(StrEnum):
    """How a run stands."""

    COMPLETED = "completed"
    """It ran for as long as was asked."""
    STOPPED = "stopped"
    """Its `until` condition came true."""
    FELL = "fell"
    DIVERGED = "diverged"
    """The physics blew up. It is never reset."""
    INVALID_COMMAND = "invalid_command"
    """A controller asked for NaN or infinity."""
    TRIPPED = "tripped"
    """Of a supervisor's log: it stopped the robot."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Recording:
    """One row for each tick of the controller. Every value is the truth, not an estimate.

    Attributes:
        robot_name: The robot's name.
        joint_names: The order of the per-joint columns.
        mass: Of the simulated robot, in kg.
        dt: Seconds between rows.
        seed: The simulation's seed.
        estimated: Whether the controller had an estimated state rather than the true one.
        outcome: How the run ended.
        reason: Why, in words, if it failed.
        end_time: When, in s.
        torque_limits: (joints,) of the simulated motors, in N m.
        time: (n,) in s.
        qpos: (n, nq) of the robot.
        qvel: (n, nv) of the robot.
        scene_qpos: (n, nq of the scene) with any other robots and free objects.
        commanded_torque: (n, joints) in N m; for servos, the feed-forward part.
        torque: (n, joints) what the motors gave at the end of the tick, in N m.
        com: (n, 3) the centre of mass, in m.
        com_velocity: (n, 3) in m/s.
        angular_momentum: (n, 3) about the centre of mass, in N m s.
        sole_positions: (n, feet, 3) in m.
        sole_quaternions: (n, feet, 4).
        foot_wrenches: (n, feet, 6) of all contacts on each foot, in its sole's frame.
        push_force: (n, 3) the sum of the pushes under way, in N.
        phase: (n,) the controller's `status.phase`, or "".
        status: (n,) each `Command.status`, "missed" for a skipped tick, or "".
        tick_time: (n,) wall-clock seconds in the controller's `step`; NaN for a skipped tick.
            It alone differs between repeats of a run.
        extras: Arrays of n rows by name: those of `watch`, and where the run had them
            "hand_wrenches", "object_pose", "base_wrench", "rope_force", and the base's
            "estimated_pose" (7) and "estimated_velocity" (3) as the controller was told them.
    """

    robot_name: str
    joint_names: tuple[str, ...]
    mass: float
    dt: float
    seed: int
    estimated: bool
    outcome: Outcome
    reason: str
    end_time: float
    torque_limits: Array
    time: Array
    qpos: Array
    qvel: Array
    scene_qpos: Array
    commanded_torque: Array
    torque: Array
    com: Array
    com_velocity: Array
    angular_momentum: Array
    sole_positions: Array
    sole_quaternions: Array
    foot_wrenches: Array
    push_force: Array
    phase: NDArray[np.str_]
    status: NDArray[np.str_]
    tick_time: Array
    extras: dict[str, Array]
    # What replays and videos are drawn from. Files and pickles leave it out.
    _scene: Scene | None = field(default=None)

    def __repr__(self) -> str:
        return f"<Recording of {self.robot_name}: {self.outcome} at {self.end_time:g} s>"

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)} | {"_scene": None}

    @property
    def fell(self) -> bool:
        return self.outcome is Outcome.FELL

    @property
    def failed(self) -> bool:
        """Whether it ended in a fall, a divergence, an invalid command or a trip."""
        return self.outcome not in (Outcome.COMPLETED, Outcome.STOPPED)

    @functools.cached_property
    def sole_rotations(self) -> Array:
        """(n, feet, 3, 3) each sole's axes, as columns in the world."""
        w, x, y, z = np.moveaxis(self.sole_quaternions, -1, 0)
        rows = [
            [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
            [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
            [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
        ]
        return 2 * np.moveaxis(np.array(rows), (0, 1), (2, 3))

    @property
    def heading(self) -> Array:
        """(n,) the mean direction of the feet in rad, without jumps of 2π."""
        forward = self.sole_rotations[..., 0].sum(axis=1)
        return np.unwrap(np.arctan2(forward[:, 1], forward[:, 0]))

    @property
    def loads(self) -> Array:
        """(n, feet) the force normal to each sole, in N."""
        return self.foot_wrenches[:, :, 2]

    @property
    def contact(self) -> NDArray[np.bool_]:
        """(n, feet) whether each foot carries more than 2% of the robot's weight."""
        return self.loads > LOADED * GRAVITY * self.mass

    @functools.cached_property
    def zmp(self) -> Array:
        """(n, 3) the zero-moment point of the feet's forces; NaN while they carry nothing.

        It lies in the level plane at the mean height of the feet's centres of pressure.
        """
        forces, moments = np.einsum(
            "nfij,nfkj->knfi",
            self.sole_rotations,
            self.foot_wrenches.reshape(*self.foot_wrenches.shape[:2], 2, 3),
        )
        force = forces.sum(axis=1)
        moment = (moments + np.cross(self.sole_positions, forces)).sum(axis=1)
        rise, wrenches = self.sole_rotations[:, :, 2], self.foot_wrenches
        tilt = rise[..., 1] * wrenches[..., 3] - rise[..., 0] * wrenches[..., 4]
        load = np.where(self.contact.any(axis=1), self.loads.sum(axis=1), np.nan)
        z = (self.loads * self.sole_positions[..., 2] + tilt).sum(axis=1) / load
        about_plane = moment - np.cross(np.outer(z, [0, 0, 1]), force)
        return np.column_stack([zmp_from_wrench(np.hstack([force, about_plane])), z])

    @functools.cached_property
    def steps(self) -> NDArray[np.intp]:
        """(steps, 3) the foot, the row of lift-off and the row of touchdown, by touchdown.

        A foot that is unloaded for under 60 ms has not stepped.
        """
        found = []
        for foot, loaded in enumerate(self.contact.T):
            rows = np.flatnonzero(loaded)
            gaps = np.flatnonzero((np.diff(rows) - 1) * self.dt >= _STEP_SECONDS)
            found += [(foot, rows[gap] + 1, rows[gap + 1]) for gap in gaps]
        return np.array(sorted(found, key=lambda step: step[2]), dtype=np.intp).reshape(-1, 3)

    @property
    def saturated(self) -> NDArray[np.bool_]:
        """(n, joints) whether each motor is at its torque limit."""
        return np.abs(self.torque) >= _AT_LIMIT * self.torque_limits

    def save(self, path: str | os.PathLike[str], *, compress: bool = False) -> None:
        """Write an .npz file that NumPy alone can open. It appears whole or not at all."""
        arrays = {f"extras/{name}": value for name, value in self.extras.items()}
        arrays["zmp"] = self.zmp
        header: dict[str, Any] = {"format": FORMAT, "version": VERSION}
        for name, value in self.__getstate__().items():
            if name not in ("extras", "_scene"):
                (arrays if isinstance(value, np.ndarray) else header)[name] = value
        write: Any = np.savez_compressed if compress else np.savez
        with whole_file(Path(path)) as file:
            write(file, header=json.dumps(header), **arrays)

    @classmethod
    def from_log(cls, log: TickLog) -> "Recording":
        """What a supervisor has logged, with its estimates in place of the truth.

        Its time starts at zero. After any trip, its outcome is "tripped". The log's other columns
        are among the `extras`, with its own time as "robot_time".
        """
        fields: Any = logged_fields(log) | {
            "outcome": Outcome.TRIPPED if log.reason else Outcome.COMPLETED
        }
        return cls(**fields, _scene=Scene((Member(log.robot, "", (0, 0, 0)),), Flat(), None, True))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recording":
        """Read a file that `save` wrote."""
        try:
            with Path(path).open("rb") as stream, np.load(stream) as file:
                arrays = dict(file)
            header = json.loads(str(arrays.pop("header")))
            kind, version = header.pop("format"), int(header.pop("version"))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from None
        except (KeyError, TypeError, AttributeError):
            kind = None
        except Exception as error:  # what zipfile, zlib and NumPy raise has no common base
            if not zipfile.is_zipfile(path):
                raise InputError(f"{path} is not a Surefoot recording, or is cut short") from None
            raise InputError(f"{path} is a damaged recording: {error}") from None
        if kind != FORMAT:
            raise InputError(f"{path} is not a Surefoot recording, or is cut short")
        if version > VERSION:
            raise InputError(
                f"{path} is a recording of format {version}, and this Surefoot reads up to "
                f"{VERSION}. Upgrade Surefoot to open it."
            )
        arrays.pop("zmp", None)  # it is stored for other readers, and follows from the rest
        extras = {
            name.removeprefix("extras/"): arrays.pop(name)
            for name in list(arrays)
            if name.startswith("extras/")
        }
        try:
            header["outcome"] = Outcome(header["outcome"])
            header["joint_names"] = tuple(header["joint_names"])
            for name in ("mass", "dt", "end_time"):
                number(name, header[name], at_least=0)
            for name, each in (arrays | extras).items():
                rows = header["joint_names"] if name == "torque_limits" else arrays["time"]
                if len(each) != len(rows):
                    raise ValueError(f"{name} has {len(each)} rows, not {len(rows)}")
            return cls(**header, **arrays, extras=extras)
        except KeyError as error:
            raise InputError(f"{path} is a damaged recording: it lacks {error}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"{path} is a damaged recording: {error}") from None


def recorded_scene(recording: Recording) -> Scene | None:
    """What a run is drawn from; `None` if it came from a file or from another process."""
    return recording._scene


def with_scene(recording: Recording, scene: Scene) -> Recording:
    """The same run, to be drawn from `scene`."""
    return replace(recording, _scene=scene)
