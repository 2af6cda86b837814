"""Balance along one axis as a few discrete states, and the ways between them. Our own form."""

import itertools
from typing import NamedTuple

from numpy.typing import ArrayLike

from surefoot._arguments import finite_array, number
from surefoot.errors import InputError
from surefoot.mechanics.zmp import capture_point

__all__ = ["BalanceState", "classify", "transitions"]


class BalanceState(NamedTuple):
    """Where the CoM and ξ lie: −1 behind the support, 0 over it, or +1 beyond it."""

    com: int
    capture_point: int

    @property
    def name(self) -> str:
        """What is to come, if the feet stay.

        "balanced": both are over the support. "returning": the CoM is outside, and can be brought
        to rest within. "doomed": it is over the support, but ξ is not. "falling": both are out on
        one side. "crossing": it will pass over the support, and fall on the far side.
        """
        if not self.capture_point:
            return "returning" if self.com else "balanced"
        return {0: "doomed", 1: "falling", -1: "crossing"}[self.com * self.capture_point]


def classify(
    position: float, velocity: float, support: ArrayLike, frequency: float
) -> BalanceState:
    """The state of a CoM at x with speed ẋ, over a `support` (least, greatest), for w in 1/s."""
    back, front = finite_array("support", support, (2,)).tolist()
    if back > front:
        raise InputError(f"support must be (least, greatest), not ({back:g}, {front:g})")
    x = number("position", position)
    xi = float(capture_point(x, number("velocity", velocity), frequency))
    return BalanceState(*((each > front) - (each < back) for each in (x, xi)))


def transitions(*, pushed: bool = False) -> set[tuple[BalanceState, BalanceState]]:
    """The changes of state that a linear inverted pendulum with its ZMP in the support can make.

    By ẋ = w (ξ − x), the CoM crosses an edge only towards ξ. By ξ̇ = w (ξ − p), ξ can leave the
    support but never come back, unless it is `pushed`, which moves it either way.
    """
    allowed = set()
    for x, xi, step in itertools.product((-1, 0, 1), (-1, 0, 1), (-1, 1)):
        state = BalanceState(x, xi)
        if (xi - x) * step > 0:
            allowed.add((state, BalanceState(x + step, xi)))
        if abs(xi + step) <= 1 and (pushed or not xi):
            allowed.add((state, BalanceState(x, xi + step)))
    return allowed
