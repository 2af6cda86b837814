"""Mending a clip from end to end."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.contacts import Flags
from surefoot.clips._mend.optimiser import Optimiser
from surefoot.clips._mend.reference import reference_for, sampled
from surefoot.clips._mend.review import Review
from surefoot.clips._mend.settings import LEAD, PACE
from surefoot.clips._mend.tables import plan_of
from surefoot.clips._plan import Plan
from surefoot.clips._report import ClipReport


def mend(biped: Biped, rows: Array, rate: float, start: float) -> tuple[Plan, ClipReport]:
    """`rows` are placed on the stance, and the first is at the time `start`."""
    duration, h = (len(rows) - 1) / rate, LEAD.knot * biped.time_scale
    times = np.linspace(0.0, duration, max(math.ceil(duration / h), 2) + 1)
    for _ in range(1 + PACE.retries):
        mended = Optimiser(biped, reference_for(biped, sampled(rows, rate, times), start + times))
        mended.run()
        if not (hard := _too_hard(mended)).any():
            break
        times = _slowed(times, hard)
    return plan_of(mended), Review(mended).report()


def _too_hard(mended: Optimiser) -> Flags:
    """For each of the clip's own knots, whether the motion is still beyond the robot there."""
    load = np.abs(mended.torques().needed / mended.biped.robot.torque_limits).max(axis=1)
    hard = (mended.support().beyond_soles() > -PACE.margin) | (load > 1 + PACE.overload)
    return np.pad(hard, 1)[mended.reference.clip]


def _slowed(times: Array, hard: Flags) -> Array:
    """The times of new knots, which are closer together around the hard ones."""
    near = gaussian_filter1d(maximum_filter1d(1.0 * hard, 2 * PACE.around + 1), PACE.around / 2)
    stretch = 1 + (PACE.slowing - 1) * (near[1:] + near[:-1]) / 2
    knots = np.r_[0.0, np.cumsum(stretch)]
    return np.interp(np.linspace(0.0, knots[-1], round(knots[-1]) + 1), knots, times)
