"""The four parameters by which a walk is steered."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Gait:
    """The four parameters of a walk. `Gait()` is the base walk.

    Attributes:
        speed: Multiplies the speed, by quicker and somewhat longer steps. Zero stands.
        height: Multiplies the lift of the swing foot.
        length: Multiplies the step length at the same cadence. Below zero it walks backwards.
        direction: The heading in rad, to the left of the one that the robot started with.
    """

    speed: float = 1.0
    height: float = 1.0
    length: float = 1.0
    direction: float = 0.0
