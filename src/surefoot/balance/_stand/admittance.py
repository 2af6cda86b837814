"""A number that follows its goal like a mass on a critically damped spring."""

import math


class Admittance:
    """ü + 2 ω u̇ + ω² u = ω² goal."""

    amount: float
    rate: float

    def __init__(self, amount: float) -> None:
        self.amount, self.rate = amount, 0.0

    def advance(self, goal: float, frequency: float, elapsed: float) -> None:
        # The exact step, so that no tick is too long.
        gap, decay = self.amount - goal, math.exp(-frequency * elapsed)
        growth = (self.rate + frequency * gap) * elapsed
        self.amount = goal + (gap + growth) * decay
        self.rate = (self.rate - frequency * growth) * decay
