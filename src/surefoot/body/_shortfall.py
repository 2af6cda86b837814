"""Saying that the robot does less than it was told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shortfall:
    """One command that is not met in full. Only a status makes one.

    Attributes:
        command: Which: "velocity", "turn", "lift", "left hand", "right hand", "arms",
            "plant_feet" or "footholds".
        amount: By how much, from what was asked.
        unit: Of that, such as "m/s".
        reason: Why, in words.
    """

    command: str
    amount: float
    unit: str
    reason: str

    def __str__(self) -> str:
        return f"{self.command} is short by {self.amount:.3g} {self.unit}: {self.reason}"
