"""When each foot is down, and on what.

A clip's feet float, slide and swivel, so no threshold finds their contacts. Instead each foot's
time is cut into stances and swings at the least cost, by dynamic programming. A stance costs the
error of holding the foot in one place. A swing costs the sway that takes the weight off it. So a
foot that slides or swivels far takes a small step, at the moment when it bears least.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_opening, gaussian_filter1d, label

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.clips._mend.path import Poses
from surefoot.clips._mend.settings import CONTACTS, LEAD

Flags = NDArray[np.bool_]
_FORBIDDEN = 1e6


def spans(flags: Flags) -> list[tuple[int, int]]:
    """The first and last index of each run of true flags."""
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False]))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


def find_swings(biped: Biped, poses: Poses) -> Flags:
    """(knots, 2) whether each foot bears nothing. Never do both.

    A swing's first and last knot are those at which its foot leaves and meets the ground.
    """
    lowest = poses.lowest(biped) / biped.leg
    raised = lowest - lowest.min(axis=1, keepdims=True)
    floating = CONTACTS.floating * np.maximum(raised - CONTACTS.float_allowed, 0) ** 2
    places = np.sqrt(CONTACTS.sliding) / biped.leg * poses.soles[..., :2]
    places = np.dstack([places, np.sqrt(CONTACTS.turning) * poses.yaws])
    beyond = np.linalg.norm(_zmp(biped, poses)[:, None] - poses.soles[:, ::-1, :2], axis=2)
    sway = np.maximum(beyond / biped.leg - CONTACTS.free_reach, 0)
    # At first, the right foot has the knots at which it is the more eager to move.
    moving = np.linalg.norm(np.gradient(places, axis=0), axis=2)
    eager = raised + CONTACTS.shortest_swing * moving - sway / 2
    air = np.zeros((len(places), 2), dtype=bool)
    air[:, 1] = eager[:, 1] > np.maximum(eager[:, 0], CONTACTS.float_allowed)
    for side in (0, 1, 0, 1):
        window = np.ones(2 * CONTACTS.overlap - 1)
        taken = np.convolve(air[:, 1 - side], window)[CONTACTS.overlap - 1 :][: len(air)] > 0
        air[:, side] = _cheapest(places[:, side], floating[:, side], sway[:, side], taken)
    return air


def find_rolls(poses: Poses, air: Flags) -> NDArray[np.int_]:
    """(knots, 2) of each foot that is down: 1 on its toes, −1 on its heel, and 0 flat.

    Only one rolls at a time, and only beside one that is flat.
    """
    pitches = poses.pitches()
    excess = np.maximum(pitches - CONTACTS.toe_pitch, -pitches - CONTACTS.heel_pitch)
    both = ~air.any(axis=1)
    rolls = np.zeros(air.shape, dtype=int)
    for side in range(2):
        may = (excess[:, side] > 0) & ~air[:, 1 - side] & (rolls[:, 1 - side] == 0)
        # Beside a swing of its own a foot bears little, so it has the first claim.
        runs, _ = label(may)
        may &= (excess[:, side] >= excess[:, 1 - side]) | np.isin(runs, runs[air[:, side]])
        for way in (1, -1):
            rolling = may & (way * pitches[:, side] > 0)
            rolling = binary_opening(rolling, np.ones(CONTACTS.shortest_roll))
            rolls[rolling & both, side] = way
    return rolls


def _zmp(biped: Biped, poses: Poses) -> Array:
    """(knots, 2) of a point mass at the clip's CoM."""
    width = CONTACTS.smoothing / LEAD.knot
    com = gaussian_filter1d(poses.com[:, :2], width, axis=0, mode="nearest")
    bend = np.diff(np.pad(com, ((1, 1), (0, 0)), mode="edge"), 2, axis=0)
    return com - bend / LEAD.knot**2


def _cheapest(places: Array, floating: Array, sway: Array, taken: Flags) -> Flags:
    """One foot's swings. The clip may start or end within one."""
    count = len(places)

    def summed(values: Array) -> Array:
        return np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0)])

    sums, squares = summed(places), summed((places**2).sum(axis=1) + floating)
    sways, barred = summed(sway), summed(np.where(taken, _FORBIDDEN, 0.0))
    knots = np.arange(count + 1.0)
    # A ZMP that is off by d for a time T moves the CoM by d (1 − exp(−ωT/2)), for about T + 1/ω.
    lasting = (1 - np.exp(-LEAD.knot * knots / 2)) ** 2 * (knots + 1 / LEAD.knot)
    lasting *= CONTACTS.sway / np.maximum(knots, 1) ** 2
    # The least cost of the knots before each, if they end in a stance or in a swing.
    stood, swung = np.full(count + 1, np.inf), np.full(count + 1, np.inf)
    stood[0] = swung[0] = 0.0
    landed, lifted = np.zeros(count + 1, dtype=int), np.zeros(count + 1, dtype=int)
    for end in range(1, count + 1):
        since = slice(0, end if end == count else max(end - CONTACTS.shortest_stance + 1, 1))
        moved = sums[end] - sums[since]
        spread = np.einsum("ij,ij->i", moved, moved) / (end - knots[since])
        costs = swung[since] + squares[end] - squares[since] - spread
        landed[end], stood[end] = costs.argmin(), costs.min()
        first = max(end - CONTACTS.longest_swing, 0)
        last = end if end == count else max(end - CONTACTS.shortest_swing, 1)
        starts = np.arange(first, last)
        costs = stood[starts] + barred[end] - barred[starts] + CONTACTS.hovering * (end - starts)
        costs += CONTACTS.step + lasting[end - starts] * (sways[end] - sways[starts]) ** 2
        lifted[end], swung[end] = first + costs.argmin(), costs.min()
    air, end, swinging = np.zeros(count, dtype=bool), count, bool(swung[-1] < stood[-1])
    while end:
        start = lifted[end] if swinging else landed[end]
        air[start:end], end, swinging = swinging, start, not swinging
    return air
