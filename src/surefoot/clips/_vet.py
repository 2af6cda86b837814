"""Refusing rows that cannot be what they are said to be, with the likely mistake by name."""

import numpy as np
from scipy.spatial.transform import Rotation

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.optimiser import joint_ranges
from surefoot.clips._mend.path import UP, Path, Poses
from surefoot.errors import InputError

_UNIT_LENGTH = 0.02  # by which a quaternion's may differ from 1
_FAR_BEYOND = 0.5  # rad past a joint's range
_OFTEN = 0.25  # the share of the rows for which that makes a clip another robot's
_TOO_HIGH = 4.0  # times the base's standing height
_TILTED, _ON_ITS_SIDE = 0.3, 1.2  # rad, of the base on average
_SLIDING = 0.1  # legs/s, of the slower foot on average
_SAMPLES = 200


def vet(biped: Biped, rows: Array, rate: float, order: str) -> None:
    """`order` is that in which the quaternions were given: "x y z w" or "w x y z"."""
    if len(bad := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
        raise InputError(f"row {bad[0] + 1} holds a value that is not finite")
    lengths = np.linalg.norm(rows[:, 3:7], axis=1)
    if len(bad := np.flatnonzero(abs(lengths - 1) > _UNIT_LENGTH)):
        raise InputError(
            f"the quaternion of row {bad[0] + 1} has length {lengths[bad[0]]:.3g}, not 1. "
            f"It follows the root's position, as {order}"
        )
    _vet_height(biped, rows)
    _vet_joints(biped, rows[:, 7:])
    _vet_attitude(biped, rows, rate, order)


def _vet_height(biped: Biped, rows: Array) -> None:
    height, standing = float(np.median(rows[:, 2])), biped.robot.stance[2]
    if height > _TOO_HIGH * standing:
        units = {"centimetres": 100.0, "millimetres": 1000.0, "inches": 39.37}
        unit = min(units, key=lambda name: abs(np.log(height / standing / units[name])))
        raise InputError(
            f"the root is {height:.4g} high, and that of {biped.robot.name} stands at "
            f"{standing:.2f} m: positions must be in metres, and these look like {unit}"
        )


def _vet_joints(biped: Biped, joints: Array) -> None:
    lower, upper = joint_ranges(biped)

    def beyond(angles: Array) -> Array:
        return ((angles < lower - _FAR_BEYOND) | (angles > upper + _FAR_BEYOND)).mean(axis=0)

    if beyond(joints).max() < _OFTEN:
        return
    worst = int(beyond(joints).argmax())
    furthest = joints[np.abs(joints[:, worst] - biped.posture[worst]).argmax(), worst]
    degrees = abs(joints).max() > 2 * np.pi and beyond(np.radians(joints)).max() < _OFTEN
    raise InputError(
        f"{biped.robot.joint_names[worst]} goes to {furthest:.4g}, and its range is "
        f"{lower[worst]:.2f} to {upper[worst]:.2f} rad: "
        + (
            "angles must be in radians, and these look like degrees"
            if degrees
            else "the clip is for another robot, or has its joints in another order. "
            "Name them in `joints`"
        )
    )


def _vet_attitude(biped: Biped, rows: Array, rate: float, order: str) -> None:
    """The right order of a quaternion keeps the base upright, and a foot still."""
    firsts = np.linspace(0, len(rows) - 2, _SAMPLES).astype(int)
    given = rows[np.c_[firsts, firsts + 1].ravel()]
    swapped, other = given.copy(), "w x y z" if order == "x y z w" else "x y z w"
    swapped[:, 3:7] = np.roll(given[:, 3:7], -1 if order == "x y z w" else 1, axis=1)
    (tilt, slide), (its_tilt, its_slide) = (_signs(biped, each, rate) for each in (given, swapped))
    if (tilt > _TILTED and its_tilt < tilt / 2) or (
        slide > _SLIDING and its_slide < slide / 2 and its_tilt < max(tilt, _TILTED)
    ):
        raise InputError(f"the root's quaternion must be {order}, and this one looks like {other}")
    if tilt > _ON_ITS_SIDE:
        raise InputError(
            f"the root is tilted by {np.degrees(tilt):.0f}° on average. A clip has z up, "
            f"a quaternion as {order}, and a robot on its feet"
        )


def _signs(biped: Biped, pairs: Array, rate: float) -> tuple[float, float]:
    """The base's mean tilt and the slower foot's mean speed, from pairs of successive rows."""
    path = Path.of_rows(pairs)
    turns = path.rotation * Rotation.from_quat(biped.robot.stance[3:7], scalar_first=True).inv()
    soles = Poses(biped, path).soles
    speeds = np.linalg.norm(soles[1::2] - soles[::2], axis=2).min(axis=1) * rate / biped.leg
    return float(np.arccos(turns.apply(UP)[:, 2].clip(-1, 1)).mean()), float(speeds.mean())
