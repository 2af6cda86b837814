"""Feeling a push, and softening the robot to take it."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.stance import Stance

_OBSERVER_RATE = 60.0  # 1/s: a 0.1 s push is felt well before it ends
_HOLD = 1.0  # multiples of 1/w for which the robot stays soft after the push has ended


class PushObserver:
    """The wrench about the CoM that the contacts and gravity do not explain, from the momentum."""

    def __init__(self, stance: Stance) -> None:
        self._weight = stance.weight * np.eye(6)[2]
        self.reset()

    def reset(self) -> None:
        self.push = np.zeros(6)
        self._momentum: Array | None = None

    def update(self, elapsed: float, momentum: Array, contact_wrench: Array) -> None:
        if elapsed <= 0:
            return
        if self._momentum is not None:
            unexplained = (momentum - self._momentum) / elapsed + self._weight - contact_wrench
            self.push = self.push - math.expm1(-_OBSERVER_RATE * elapsed) * (
                unexplained - self.push
            )
        self._momentum = momentum


class Accommodation:
    """Drops the gains at once for an impact, and restores them gradually.

    Attributes:
        firmness: The share of the gains in use.
    """

    def __init__(self, stance: Stance, settings: BalanceSettings, detecting: bool) -> None:
        self.detecting, self._softness = detecting, settings.impact_softness
        self._threshold = settings.impact_threshold * stance.weight
        self._hold = _HOLD / stance.frequency
        self._recovery = settings.impact_recovery / stance.frequency
        self.reset()

    def reset(self) -> None:
        self.firmness, self._soft_for = 1.0, 0.0

    def expect(self, seconds: float) -> None:
        self._soft_for = seconds + self._hold

    def update(self, elapsed: float, push: Array) -> None:
        if self.detecting and math.hypot(push[0], push[1]) > self._threshold:
            self._soft_for = max(self._soft_for, self._hold)
        if self._soft_for > 0:
            self._soft_for -= elapsed
            self.firmness = self._softness
        else:
            self.firmness = min(1.0, self.firmness + elapsed / self._recovery)
