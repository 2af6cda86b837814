"""The second half of planning a strike: the ways that lead to the impact and away from it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial

from surefoot._arguments import Array
from surefoot.manipulation._strike_sqp import Optimum, Terms, minimise
from surefoot.manipulation._striking_arm import Aim, StrikingArm

_SAMPLES = np.linspace(0, 1, 11)[:-1]  # shares of a spline at which the limits are checked
_WAYPOINTS = np.linspace(0.2, 0.8, 13)  # likewise of the wind-up, which hardly moves at its ends
_TORQUE_USED = 0.8  # the rest is for feedback
_DURATIONS, _FIRST_DURATION = (0.1, 0.8), 0.3  # s


def _derivatives(coefficients: list[list[int]]) -> list[Array]:
    return [polynomial.polyder(np.transpose(coefficients), order) for order in range(3)]


# Quintics in s that are, at s = 1, a unit value and a unit slope; all else at both ends is zero.
_SWING = _derivatives([[0, 0, 0, 10, -15, 6], [0, 0, 0, -4, 7, -3]])
# The first of those again, and a hump 64 s³(1 − s)³.
_WIND_UP = _derivatives([[0, 0, 0, 10, -15, 6, 0], [0, 0, 0, 64, -192, 192, -64]])


@dataclass(frozen=True, eq=False)
class Spline:
    """From `rest` to `angles`, at `rates`, in `duration` s; if that is negative, the reverse."""

    rest: Array
    angles: Array
    rates: Array
    duration: float

    def at(self, share: Array | float) -> tuple[Array, Array, Array]:
        """Angles, rates and accelerations, at a `share` of the way from rest."""
        ends = np.array([self.angles - self.rest, self.rates * self.duration])
        q, rate, acceleration = _blend(_SWING, share, ends, self.duration)
        return self.rest + q, rate, acceleration


@dataclass(frozen=True, eq=False)
class WindUp:
    """From rest at `start` to rest at `end` in `duration` s, bent by `detour` halfway."""

    start: Array
    end: Array
    detour: Array
    duration: float

    def at(self, share: Array | float) -> tuple[Array, Array, Array]:
        """Angles, rates and accelerations, at a `share` of the time."""
        ends = np.array([self.end - self.start, self.detour])
        q, rate, acceleration = _blend(_WIND_UP, share, ends, self.duration)
        return self.start + q, rate, acceleration


def _blend(basis: list[Array], share: Array | float, ends: Array, duration: float) -> list[Array]:
    """The polynomials of a `basis`, weighted by `ends`, and their two rates."""
    return [
        polynomial.polyval(share, each).T @ ends / duration**order
        for order, each in enumerate(basis)
    ]


def steady_spline(angles: Array, rates: Array, *, after: bool) -> Spline:
    """The first guess, in which each joint only speeds up or only slows down."""
    duration = -_FIRST_DURATION if after else _FIRST_DURATION
    return Spline(angles - rates * duration / 2, angles, rates, duration)


def judge(arm: StrikingArm, aim: Aim, spline: Spline, shares: Array) -> tuple[float, Array]:
    """A spline's ∫|L|² dt, and all that must be at least zero, sampled at `shares` from rest."""
    q, rate, acceleration = spline.at(shares)
    rows = []
    for each in zip(q, rate, acceleration, strict=True):
        kinematics = arm.place(each[0], each[1])
        short = (aim.target - kinematics.position(arm.frame)) @ aim.direction
        found = kinematics.angular_momentum, kinematics.com, short, arm.clearance()
        rows.append((*found, *arm.effort(each[2])))
    L, com, short, gap, torque, momentum_rate = map(np.array, zip(*rows, strict=True))
    fastest = arm.speed_limits * (aim.speed_scale if spline.duration > 0 else 1.0)
    used = np.hstack([rate / fastest, torque / (_TORQUE_USED * arm.torque_limits)]).ravel()
    balance = arm.inside(arm.zmp(com, momentum_rate))
    ranges = np.ravel([q - arm.lower, arm.upper - q])
    # `short` keeps it on its own side of the target's plane, so that it meets the target once.
    room = np.r_[1 - used, 1 + used, ranges, 10 * balance, 10 * gap.ravel(), 10 * short]
    return float(np.sum(L**2) / len(L) * abs(spline.duration)), room


def choose_spline(
    arm: StrikingArm, aim: Aim, angles: Array, rates: Array, *, after: bool
) -> tuple[Spline, bool] | None:
    """The approach or the follow-through with the least ∫|L|² dt, and whether that is shown.

    It is `None` if none keeps all limits.
    """
    first = steady_spline(angles, rates, after=after)
    unit = judge(arm, aim, first, _SAMPLES)[0] or 1.0

    def spline(x: Array) -> Spline:
        return Spline(x[:-1], angles, rates, math.copysign(x[-1], first.duration))

    def terms(x: Array) -> Terms:
        cost, room = judge(arm, aim, spline(x), _SAMPLES)
        return cost / unit, np.zeros(0), room

    bounds = np.vstack([np.column_stack([arm.lower, arm.upper]), _DURATIONS])
    found = minimise(terms, np.r_[first.rest, _FIRST_DURATION], bounds, 25)
    return None if found is None else (spline(found.x), found.converged)


def choose_detour(arm: StrikingArm, aim: Aim, end: Array) -> Optimum | None:
    """The least detour that takes the wind-up round the robot and round the target's stand."""

    def away(angles: Array) -> float:
        """From the half-line that runs on from the target."""
        offset = arm.place(angles).position(arm.frame) - aim.target
        return math.dist(offset, max(float(offset @ aim.direction), 0.0) * aim.direction)

    needed = min(aim.clearance, 0.9 * away(arm.rest), 0.9 * away(end))

    def terms(detour: Array) -> Terms:
        path = WindUp(arm.rest, end, detour, 1.0).at(_WAYPOINTS)[0]
        gaps = [np.r_[away(angles) - needed, arm.clearance()] for angles in path]
        ranges = np.ravel([path - arm.lower, arm.upper - path])
        return float(detour @ detour), np.zeros(0), np.r_[10 * np.ravel(gaps), ranges]

    return minimise(terms, np.zeros_like(end), np.tile((-2.0, 2.0), (len(end), 1)), 25)
