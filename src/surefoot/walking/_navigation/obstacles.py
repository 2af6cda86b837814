"""Obstacles, and giving way to those that move. Points on the ground are complex."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError

Points = NDArray[np.complex128]

MOST_OBSTACLES = 500
_HORIZON = 4.0  # s: how far ahead a moving obstacle counts
_FAN = np.outer([0.33, 0.67, 1.0], np.exp(2j * np.pi * np.arange(24) / 24)).ravel()
_INTRUSION_COST = 20.0  # of an obstacle's whole radius, against a change by the cruise speed


@dataclass(frozen=True)
class Obstacle:
    """A disc on the ground to keep away from.

    Attributes:
        x: Of its centre in the world, in m.
        y: Likewise.
        radius: In m. The navigator adds the robot's own.
        velocity: (vx, vy) in m/s. It is taken to keep this velocity until it is set again.
    """

    x: float
    y: float
    radius: float
    _: KW_ONLY
    velocity: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        checked = {
            "x": number("an obstacle's x", self.x),
            "y": number("an obstacle's y", self.y),
            "radius": number("an obstacle's radius", self.radius, at_least=0),
            "velocity": tuple(finite_array("an obstacle's velocity", self.velocity, (2,)).tolist()),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def as_obstacles(given: Iterable[Obstacle | ArrayLike]) -> tuple[Obstacle, ...]:
    """Obstacles from any mix of `Obstacle` and (x, y, radius)."""
    if not isinstance(given, Iterable):
        raise InputError(f"obstacles must be a list of Obstacle or (x, y, radius), not {given!r}")
    obstacles = tuple(
        each
        if isinstance(each, Obstacle)
        else Obstacle(*finite_array(f"obstacle {index} (x, y, radius)", each, (3,)))
        for index, each in enumerate(given)
    )
    if len(obstacles) > MOST_OBSTACLES:
        raise InputError(f"at most {MOST_OBSTACLES} obstacles are allowed, not {len(obstacles)}")
    return obstacles


def give_way(
    wanted: complex, cruise: float, offsets: Points, velocities: Points, radii: Array
) -> complex:
    """The velocity nearest to `wanted` that stays out of every disc for the next few seconds.

    `offsets` lead from the robot to the discs. Where none stays out, it is the one that goes least
    deep. After the velocity obstacles of Fiorini and Shiller (1998).
    """
    options = np.concatenate([wanted * np.array([1, 0.66, 0.33, 0]), cruise * _FAN])
    closing = options[:, None] - velocities
    when = (offsets * closing.conj()).real / (np.abs(closing) ** 2 + 1e-12)
    # Looking no sooner than this rewards leaving a disc that the robot is in already.
    when = when.clip(0.1 * _HORIZON, _HORIZON)
    depth = (1 - np.abs(offsets - closing * when) / radii).clip(0)
    cost = np.abs(options - wanted) / cruise + _INTRUSION_COST * depth.sum(axis=1)
    return complex(options[cost.argmin()])
