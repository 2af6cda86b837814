"""What the mending aims at: the clip at knots, with a way in from the stance and a way back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.contacts import Flags, find_rolls, find_swings
from surefoot.clips._mend.path import Path, Poses, about_vertical, heading_of
from surefoot.clips._mend.settings import LEAD


@dataclass(frozen=True, eq=False)
class Reference:
    """It starts in the robot's stance, where that stands.

    Attributes:
        path: With its lowest foot on the floor.
        clip: The knots that are the clip's own.
        times: (knots,) in the clip, in s.
        floating: (knots,) how far above the floor the recording has that foot, in m.
        air: (knots, 2) as `find_swings` gives it.
        rolls: (knots, 2) as `find_rolls` gives it.
    """

    path: Path
    clip: slice
    times: Array
    floating: Array
    air: Flags
    rolls: NDArray[np.int_]


def placed(biped: Biped, rows: Array) -> Array:
    """A clip's rows, moved and turned so that they start where the stance stands and faces."""
    path, stance = Path.of_rows(rows), _stance(biped)
    turn = about_vertical(-heading_of(path.rotation[:1] * stance.rotation.inv())[0])
    position = turn.apply(path.position - path.position[0] * (1, 1, 0))
    return Path(position + stance.position * (1, 1, 0), turn * path.rotation, path.joints).rows()


def sampled(rows: Array, rate: float, times: Array) -> Path:
    """Rows whose quaternions are continuous, at other times."""
    curve = make_interp_spline(np.arange(len(rows)) / rate, rows, k=1)
    return Path.of_rows(curve(times))


def reference_for(biped: Biped, clip: Path, times: Array) -> Reference:
    """`clip` is at the knots, whose `times` in the recording these are."""
    poses = Poses(biped, clip)
    floating = poses.lowest(biped).min(axis=1)
    clip.position[:, 2] -= floating
    air = find_swings(biped, poses)
    rolls = find_rolls(poses, air)
    rows = clip.rows()
    before, lead_in = _way_to_stance(biped, rows[0], air[0])
    after, lead_out = _way_to_stance(biped, rows[-1], air[-1])
    resting = ((0, LEAD.settling), (0, 0))
    rows = np.vstack([before[::-1], rows, np.pad(after, resting, mode="edge")])
    air = np.vstack([lead_in[::-1], air, np.pad(lead_out, resting)])
    around = (LEAD.length, LEAD.length + LEAD.settling)
    return Reference(
        Path.of_rows(rows),
        slice(LEAD.length, LEAD.length + len(clip)),
        np.pad(times, around, mode="edge"),
        np.pad(floating, around),
        air,
        np.pad(rolls, (around, (0, 0))),
    )


def _stance(biped: Biped) -> Path:
    return Path.of_rows(np.r_[biped.robot.stance[:7], biped.posture][None])


def _way_to_stance(biped: Biped, row: Array, air: Flags) -> tuple[Array, Flags]:
    """The rows that lead from one of the clip's to a stance under it, and their swings."""
    start, stance = Path.of_rows(row[None]), _stance(biped)
    turn = about_vertical(heading_of(start.rotation * stance.rotation.inv()))
    end = Path(
        np.c_[start.position[:, :2], stance.position[:, 2]], turn * stance.rotation, stance.joints
    )
    done = np.clip(np.arange(1, LEAD.length + 1) / (LEAD.length - 2), 0, 1)
    done = done**3 * (10 - 15 * done + 6 * done**2)
    rows = row + np.outer(done, end.rows()[0] - row)
    turns = Slerp([0, 1], Rotation.concatenate([start.rotation, end.rotation]))(done.clip(0, 1))
    rows[:, 3:7] = turns.as_quat(scalar_first=True)
    here, there = Poses(biped, start), Poses(biped, end)
    far = np.linalg.norm((here.soles - there.soles)[0, :, :2], axis=1) / biped.leg / LEAD.near
    far = np.maximum(far, abs(np.angle(np.exp(1j * (here.yaws - there.yaws)[0]))) / LEAD.near_turn)
    first = int(air.argmax() if air.any() else far.argmax())
    swings = np.zeros((LEAD.length, 2), dtype=bool)
    if air[first]:
        swings[: LEAD.first_step[1] - LEAD.first_step[0] // 2, first] = True
    elif far[first] > 1:
        swings[slice(*LEAD.first_step), first] = True
    swings[slice(*LEAD.second_step), 1 - first] = far[1 - first] > 1
    return rows, swings
