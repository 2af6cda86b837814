"""95% confidence intervals for shares, means and paired differences."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """A value with its 95% interval, from `n` observations. What cannot be known is NaN."""

    value: float
    low: float
    high: float
    n: int


def share(hits: int, trials: int) -> Estimate:
    """Wilson's score interval, which stays sound at 0% and 100% and for few trials."""
    if not trials:
        return Estimate(math.nan, math.nan, math.nan, 0)
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    low, high = centre - half if hits else 0.0, centre + half if hits < trials else 1.0
    return Estimate(hits / trials, low, high, trials)


def student(degrees: int) -> float:
    """The standard errors on either side of a 95% interval."""
    from scipy import special  # late, so that workers start sooner

    return float(special.stdtrit(degrees, 0.975)) if degrees > 0 else math.nan


def mean(values: ArrayLike) -> Estimate:
    """Student's interval for the mean of the values that are not NaN."""
    known = np.asarray(values, dtype=float)
    known = known[~np.isnan(known)]
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else math.nan, math.nan, math.nan, len(known))
    centre = float(known.mean())
    half = student(len(known) - 1) * float(known.std(ddof=1)) / math.sqrt(len(known))
    return Estimate(centre, centre - half, centre + half, len(known))


def paired_shares(gained: int, lost: int, pairs: int) -> tuple[Estimate, float]:
    """The difference of two shares over the same cases, and McNemar's exact p-value.

    The interval is Bonett and Price's: Wald's, after adding one case of each disagreeing kind.
    """
    from scipy import special

    if not pairs:
        return Estimate(math.nan, math.nan, math.nan, 0), math.nan
    up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
    half = _Z * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    interval = max(up - down - half, -1.0), min(up - down + half, 1.0)
    p = min(1.0, 2 * float(special.bdtr(min(gained, lost), gained + lost, 0.5)))
    return Estimate((gained - lost) / pairs, *interval, pairs), p
