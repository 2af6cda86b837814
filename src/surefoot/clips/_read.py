"""The files that retargeting tools write, as rows: base position, quaternion w x y z, joints."""

import csv
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

import mujoco
import numpy as np

from surefoot._arguments import Array, number, real_array, unknown_name
from surefoot._text import decode
from surefoot.control import joint_addresses
from surefoot.errors import InputError
from surefoot.robot import Robot

_LARGEST = 2**30  # bytes, unpacked
_ARRAYS = ("fps", "joint_pos", "body_pos_w", "body_quat_w")
_COMPARED = 20  # rows of an NPZ whose bodies are compared with its joints


def read(
    path: Path, robot: Robot, rate: float | None, joints: Sequence[str] | None
) -> tuple[Array, float, str]:
    """The rows, how many there are to a second, and the order of the file's own quaternions."""
    try:
        _require_size(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror or error}") from None
    if content.startswith(b"PK"):
        return *_read_npz(content, robot, rate, joints), "w x y z"
    if content.startswith((b"\x80", b"\x93NUMPY")):
        raise InputError("it is a pickle or a bare NumPy array, and a clip is a CSV or an NPZ file")
    if rate is None:
        raise InputError("a CSV file does not hold its rate, so give the rows a second as `rate`")
    return _read_csv(decode(content), robot, joints), rate, "x y z w"


def _require_size(size: int) -> None:
    if size > _LARGEST:
        raise InputError(f"it holds {size / 2**30:.1f} GiB, and a clip may hold at most 1 GiB")


def _read_csv(text: str, robot: Robot, joints: Sequence[str] | None) -> Array:
    lines = [
        (count, line.strip())
        for count, line in enumerate(text.splitlines(), 1)
        if line.strip(" \t,;") and not line.lstrip().startswith("#")
    ]
    if not lines:
        raise InputError("it is empty")
    separator = next((each for each in ";\t," if each in lines[-1][1]), " ")
    try:
        texts = (line.rstrip(separator) for _, line in lines)
        cells = list(csv.reader(texts, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"it is not a CSV file: {error}") from None
    if not any(_is_number(cell) for cell in cells[0]):
        header, lines = [cell.strip() for cell in cells.pop(0)[7:]], lines[1:]
        joints = header if joints is None and set(header) & set(robot.joint_names) else joints
    count = len(robot.joint_names if joints is None else joints)
    rows = np.empty((len(cells), 7 + count))
    for row, (line, _), values in zip(rows, lines, cells, strict=True):
        if len(values) != len(row):
            raise InputError(
                f"line {line} has {len(values)} columns, and a clip for {robot.name} has "
                f"{len(row)}: 3 for the root's position, 4 for its quaternion, and {count} joints"
            )
        try:
            row[:] = [float(value.replace(",", ".")) for value in values]
        except ValueError:
            column = [_is_number(value) for value in values].index(False)
            raise InputError(
                f"line {line}, column {column + 1} holds {values[column][:40]!r}, not a number"
            ) from None
    return np.hstack([rows[:, [0, 1, 2, 6, 3, 4, 5]], _in_order(rows[:, 7:], robot, joints)])


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def _in_order(angles: Array, robot: Robot, names: Sequence[str] | None) -> Array:
    """Joints that are not among the `names` stay as in the stance."""
    if names is None:
        return angles
    for index, name in enumerate(names):
        if name not in robot.joint_names:
            raise unknown_name("driven joint", name, robot.joint_names)
        if name in names[:index]:
            raise InputError(f"the joint {name!r} is named twice")
    ordered = np.tile(robot.stance[joint_addresses(robot)], (len(angles), 1))
    ordered[:, [robot.joint_names.index(name) for name in names]] = angles
    return ordered


def _read_npz(
    content: bytes, robot: Robot, rate: float | None, joints: Sequence[str] | None
) -> tuple[Array, float]:
    arrays = _unpacked(content)
    if missing := [name for name in _ARRAYS if name not in arrays]:
        raise InputError(f"it lacks {', '.join(missing)}. A clip's NPZ has {', '.join(_ARRAYS)}")
    fps, angles, places, turns = (real_array(name, arrays[name]) for name in _ARRAYS)
    stored = number("fps", fps.item() if fps.size == 1 else fps.tolist(), above=0)
    if rate is not None and abs(rate - stored) > 1e-3 * stored:
        raise InputError(f"its fps is {stored:g}, and the rate given is {rate:g}: leave that out")
    if joints is None and "joint_names" in arrays:
        joints = arrays["joint_names"].astype(str).ravel().tolist()
    count, rows = len(robot.joint_names if joints is None else joints), angles.shape[:1]
    if angles.shape != (*rows, count):
        raise InputError(
            f"joint_pos has shape {angles.shape}, and needs a column for each of {count} joints"
        )
    for name, array, width in (("body_pos_w", places, 3), ("body_quat_w", turns, 4)):
        if array.ndim != 3 or array.shape[::2] != (*rows, width) or not array.shape[1]:
            raise InputError(f"{name} has shape {array.shape}, not ({rows[0]}, bodies, {width})")
    base = np.hstack([places[:, 0], turns[:, 0]])
    if joints is None and len(angles) and places.shape[1] > 1:
        joints = _order_shown(robot, base, angles, places)
    return np.hstack([base, _in_order(angles, robot, joints)]), stored


def _unpacked(content: bytes) -> dict[str, np.ndarray]:
    arrays, name = {}, ""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_size(sum(each.file_size for each in archive.infolist()))
        with np.load(io.BytesIO(content), allow_pickle=False) as file:
            for name in (each for each in (*_ARRAYS, "joint_names") if each in file):
                arrays[name] = file[name]
    except InputError:
        raise
    except Exception as error:  # what zipfile, zlib and NumPy raise has no common base
        if "allow_pickle" not in str(error):
            raise InputError(f"it is a damaged NPZ file: {error}") from None
        if name != "joint_names":  # without which the bodies show the order
            raise InputError(f"its {name} is pickled, and a clip is never unpickled") from None
    return arrays


def _order_shown(robot: Robot, base: Array, angles: Array, places: Array) -> Sequence[str]:
    """Tools list joints limb by limb, or level by level. The bodies' places show which.

    They are compared by their distances from the base, which a wrong quaternion leaves alone.
    """
    model, data = robot.model, mujoco.MjData(robot.model)
    depths = np.zeros(model.nbody)
    for body in range(1, model.nbody):
        depths[body] = depths[model.body_parentid[body]] + model.body_jntnum[body]
    by_level = sorted(robot.joint_names, key=lambda name: depths[model.joint(name).bodyid[0]])
    rows = np.linspace(0, len(angles) - 1, _COMPARED).astype(int)
    theirs = np.linalg.norm(places[rows] - base[rows, None, :3], axis=2)

    def misfit(names: Sequence[str]) -> float:
        gaps = []
        for posture, distances in zip(_in_order(angles[rows], robot, names), theirs, strict=True):
            data.qpos[joint_addresses(robot)] = posture
            mujoco.mj_kinematics(model, data)
            ours = np.linalg.norm(data.xpos[1:] - data.qpos[:3], axis=1)
            gaps.append(np.abs(distances[:, None] - ours).min(axis=1).mean())
        return float(np.mean(gaps))

    return min(robot.joint_names, by_level, key=misfit)
