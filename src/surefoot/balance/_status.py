"""How a balancer stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from surefoot.body import Shortfall


@dataclass(frozen=True, kw_only=True)
class BalanceStatus:
    """How a balancer stood after its last tick.

    Attributes:
        phase: "standing", "recovering" (the ankles are at their limit), "yielding" (to an
            impact), "shifting" (onto one foot), "one-leg", "hanging" or "fallen".
        fallen: It has fallen, and only damps its joints until `reset`.
        held_back: A hand has stopped short of its target, which balance or the limits forbid.
        margin: How far the capture point is inside the usable support, in m; negative outside.
        cone_violation: How far the distributor's wrenches lay outside their cones, in N or N m.
        synergies: How far each synergy in use has moved, from −1 to 1.
        shortfalls: Which hands are held back, by how much and why.
        faults: The sensors that it has caught lying and goes on without, in words.
    """

    phase: str = "standing"
    fallen: bool = False
    held_back: bool = False
    margin: float = 0.0
    cone_violation: float = 0.0
    synergies: Mapping[str, float] = field(default_factory=dict)
    shortfalls: tuple[Shortfall, ...] = ()
    faults: tuple[str, ...] = ()
