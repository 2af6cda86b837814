"""The arithmetic of `Cmp`, the default stabiliser. Points on the ground are complex."""

from typing import Any

from surefoot._geometry import dot, nearest_within

_UNWOUND: float = 0.01  # share of the CoM's height: a swing that moves ξ* by less is over


class CmpLaw:
    """Keeps the direction of a swing.

    Attributes:
        swinging: Whether the last pivot needs the trunk and arms, and so has a `zmp` of its own.
    """

    swinging: bool
    zmp: complex
    _outwards: complex

    def __init__(self) -> None:
        self.swinging, self.zmp, self._outwards = False, 0j, 0j

    def pivot(
        self,
        gains: Any,
        support: list[complex],
        height: float,
        capture: complex,
        borrowed: complex,
        reference: complex,
        lead: complex,
    ) -> complex:
        """`gains` is a `Cmp`, `borrowed` is ξ* − ξ, and `lead` the reference's velocity over w."""
        gain: float = gains.gain
        safe_share: float = gains.safe_share
        wanted = capture - lead + gain * (capture - reference - lead)
        scaled = reference + (capture + borrowed - reference) / safe_share
        outside = safe_share * (scaled - nearest_within(support, scaled))
        excess = abs(outside)
        if excess > 1e-9:
            self._outwards = outside / excess
        swung = dot(borrowed, self._outwards)
        self.swinging = excess > 1e-9 or swung > _UNWOUND * height
        if not self.swinging:
            self._outwards = 0j
            return nearest_within(support, wanted)
        rate: float = gains.swing_rate
        aim: float = gains.swing * excess
        furthest: float = gains.reach * height
        ankles = nearest_within(support, wanted + rate * aim * self._outwards)
        self.zmp = nearest_within(support, ankles + rate * borrowed)
        return ankles + min(rate * max(aim - max(swung, 0.0), -aim), furthest) * self._outwards
