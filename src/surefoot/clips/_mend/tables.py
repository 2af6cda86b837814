"""Turning the optimiser's answer into a `Plan`."""

import numpy as np
from scipy.spatial.transform import Rotation

from surefoot._arguments import Array
from surefoot._geometry import hull_of, margin_within
from surefoot.clips._mend.banded import Knots
from surefoot.clips._mend.contacts import Flags
from surefoot.clips._mend.optimiser import Optimiser
from surefoot.clips._mend.path import UP, continuous
from surefoot.clips._mend.settings import LEAD
from surefoot.clips._plan import BEARINGS, Plan

_CALM = 0.03  # in legs: how far within the feet the capture point is, at a calm knot
_TALL, _UPRIGHT = 0.8, 0.9  # its least share of the CoM's height, and cosine of the base's tilt


def plan_of(mended: Optimiser) -> Plan:
    biped, poses, reference = mended.biped, mended.poses, mended.reference
    h, count = LEAD.knot * biped.time_scale, len(mended.path)
    stance = Rotation.from_quat(biped.robot.stance[3:7], scalar_first=True)
    down, rolls = mended.feet.down, mended.feet.rolls
    still = down[1:] & down[:-1] & ~(reference.air[1:] & reference.air[:-1])
    bearings = np.where(still, np.where(rolls[1:], rolls[1:], rolls[:-1]), BEARINGS.index("air"))
    shares = np.c_[mended.share, 1 - mended.share]
    columns = (
        poses.com,
        h * np.cumsum(np.vstack([np.zeros(3), mended.support().momentum]), axis=0),
        continuous(mended.path.rotation * stance.inv()),
        poses.soles.reshape(count, 6),
        *(continuous(Rotation.from_matrix(poses.axes[:, side])) for side in range(2)),
        mended.share,
        _holds(shares, still),
        reference.times,
        mended.path.joints,
    )
    knots = np.arange(count - 1)[:, None]
    landings = np.minimum.accumulate(np.where(still, knots, count)[::-1])[::-1]
    calm = np.abs(bearings).max(axis=1) == 0
    calm[calm] = _margins(mended, np.flatnonzero(calm)) > _CALM * biped.leg
    calm &= poses.com[:-1, 2] > _TALL * biped.com_height
    calm &= (mended.path.rotation * stance.inv()).apply(UP)[:-1, 2] > _UPRIGHT
    ends = reference.clip.start, reference.clip.stop - 1
    return Plan(h, np.column_stack(columns), bearings, landings, calm, ends)


def _holds(shares: Array, still: Flags) -> Array:
    """(knots, 2) ∫ α ω exp(−ωt) dt over what is left of each foot's stance.

    A foot that is off its place by d moves the plan's capture point by this share of d.
    """
    holds, kept = shares.copy(), np.exp(-LEAD.knot)
    for k in reversed(range(len(still))):
        holds[k] = still[k] * ((1 - kept) * (shares[k] + shares[k + 1]) / 2 + kept * holds[k + 1])
    return holds


def _margins(mended: Optimiser, knots: Knots) -> Array:
    """Of the capture point within both soles."""
    poses = mended.poses
    points = (poses.com + np.asarray(np.gradient(poses.com, axis=0)) / LEAD.knot) @ (1, 1j, 0)
    corners = (poses.soles[:, :, None] + poses.corners(mended.biped)) @ (1, 1j, 0)
    return np.array(
        [margin_within(hull_of(corners[k].ravel().tolist()), complex(points[k])) for k in knots]
    )
