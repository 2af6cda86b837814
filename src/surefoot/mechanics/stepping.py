"""Reactive stepping: where and when to put the foot down (Khadiv et al. 2016)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError
from surefoot.hierarchy import Level
from surefoot.mechanics._programs import ranked_optimum

__all__ = ["Step", "largest_offset", "reactive_step"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    """One step, seen from above.

    Attributes:
        foothold: u, (2,) in m.
        duration: T, in s from the start of the step.
        offset: b, (2,): the capture point at landing, less the foothold.
    """

    foothold: Array
    duration: float
    offset: Array

    def __post_init__(self) -> None:
        number("duration", self.duration, above=0)
        for name in ("foothold", "offset"):
            object.__setattr__(self, name, finite_array(name, getattr(self, name), (2,)))


def reactive_step(
    point: ArrayLike,
    stance: ArrayLike,
    elapsed: float,
    nominal: Step,
    frequency: float,
    *,
    reach: ArrayLike,
    durations: tuple[float, float],
    weights: ArrayLike = (1.0, 0.2, 1000.0),
) -> Step:
    """The step nearest to `nominal` that obeys u + b = p + (ξ − p) e^(−wt) σ, with σ = e^(wT).

    Args:
        point: ξ, (2,) the capture point now.
        stance: p, (2,) the ZMP for the rest of the step.
        elapsed: t, in s since the step began.
        nominal: The step to keep near.
        frequency: w.
        reach: (2, 2) the least and the greatest u − p.
        durations: The least and the greatest T. The step never ends before now.
        weights: On the squares of the changes in u (m), σ/σ_nominal and b (m).
    """
    w, t = number("frequency", frequency, above=0), number("elapsed", elapsed, at_least=0)
    p, box = finite_array("stance", stance, (2,)), finite_array("reach", reach, (2, 2))
    times, cost = finite_array("durations", durations, (2,)), finite_array("weights", weights, (3,))
    if (box[0] > box[1]).any() or times[0] > times[1] or cost.min() <= 0:
        raise InputError("reach and durations must be (least, greatest), and weights above 0")
    # The unknowns are u, σ/σ_nominal and b.
    travel = (finite_array("point", point, (2,)) - p) * math.exp(w * (nominal.duration - t))
    soonest, latest = np.exp(w * (np.maximum(times, t) - nominal.duration))
    scale = np.sqrt(cost[[0, 0, 1, 2, 2]])
    wanted = scale * np.r_[nominal.foothold, 1.0, nominal.offset]
    x = ranked_optimum(
        "the step",
        [
            Level(np.eye(3, 5), np.r_[p + box[0], soonest], np.r_[p + box[1], latest]),
            Level(np.column_stack([np.eye(2), -travel, np.eye(2)]), p, p),
            Level(np.diag(scale), wanted, wanted),
        ],
    )
    return Step(foothold=x[:2], duration=nominal.duration + math.log(x[2]) / w, offset=x[3:])


def largest_offset(longest_step: float, shortest_time: float, frequency: float) -> float:
    """l_max/(e^(w T_min) − 1): a step that starts with a larger forward offset ends in a fall."""
    wT = number("frequency", frequency, above=0) * number("shortest_time", shortest_time, above=0)
    return number("longest_step", longest_step, above=0) / math.expm1(wT)
