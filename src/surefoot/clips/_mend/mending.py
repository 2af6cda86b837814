"""Mending a clip from end to end."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.optimiser import Optimiser
from surefoot.clips._mend.reference import reference_for, sampled
from surefoot.clips._mend.review import Review
from surefoot.clips._mend.settings import LEAD
from surefoot.clips._mend.tables import plan_of
from surefoot.clips._plan import Plan
from surefoot.clips._report import ClipReport


def mend(biped: Biped, rows: Array, rate: float, start: float) -> tuple[Plan, ClipReport]:
    """`rows` are placed on the stance, and the first is at the time `start`."""
    duration, h = (len(rows) - 1) / rate, LEAD.knot * biped.time_scale
    times = np.linspace(0.0, duration, max(math.ceil(duration / h), 2) + 1)
    mended = Optimiser(biped, reference_for(biped, sampled(rows, rate, times), start + times))
    mended.run()
    return plan_of(mended), Review(mended).report()
