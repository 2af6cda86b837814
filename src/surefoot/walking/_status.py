"""How a walking robot stands."""

from dataclasses import dataclass

from surefoot.body import Shortfall


@dataclass(frozen=True, kw_only=True)
class WalkStatus:
    """How a walker stood after its last tick.

    Attributes:
        phase: "standing", "weight_transfer", "leg_bending", "leg_stretching", "foot_contact" or
            "fallen".
        stance: "left" or "right": the foot that bears the weight or is taking it. `None` standing.
        fallen: It has fallen, and only damps its joints until `reset`.
        held_back: It is doing less than it was told.
        foothold: (x, y, z) where the foot in the air is to land, if there is one.
        shortfalls: Which commands are held back, by how much and why.
        overdue: The name of a primitive whose measured end did not come by its deadline, until
            that primitive next ends in time.
    """

    phase: str = "standing"
    stance: str | None = None
    fallen: bool = False
    held_back: bool = False
    foothold: tuple[float, float, float] | None = None
    shortfalls: tuple[Shortfall, ...] = ()
    overdue: str | None = None
