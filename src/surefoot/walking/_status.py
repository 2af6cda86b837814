"""How a walking robot stands."""

from dataclasses import dataclass

from surefoot.body import Shortfall


@dataclass(frozen=True, kw_only=True)
class WalkStatus:
    """How a walker stood after its last tick.

    Attributes:
        phase: "standing", "weight_transfer", "leg_bending", "leg_stretching", "foot_contact",
            "hanging" (its feet do not bear it) or "fallen".
        stance: "left" or "right": the foot that bears the weight or is taking it. `None` standing.
        fallen: It has fallen, and only damps its joints until `reset`.
        held_back: It is doing less than it was told.
        foothold: (x, y, z) where the foot in the air is to land, if there is one.
        shortfalls: Which commands are held back, by how much and why.
        overdue: The name of a primitive whose measured end did not come by its deadline, until
            that primitive next ends in time.
        crouch: How far below their standing height it holds its hips by order, in m.
        body_force: (3,) that it feels and has lasted, other than on its feet and its busy hands, in
            N in world axes.
        hand_forces: (hands, 3) that it feels on each hand, likewise.
        faults: The sensors that it has caught lying and goes on without, in words.
    """

    phase: str = "standing"
    stance: str | None = None
    fallen: bool = False
    held_back: bool = False
    foothold: tuple[float, float, float] | None = None
    shortfalls: tuple[Shortfall, ...] = ()
    overdue: str | None = None
    crouch: float = 0.0
    body_force: tuple[float, ...] = (0.0, 0.0, 0.0)
    hand_forces: tuple[tuple[float, ...], ...] = ()
    faults: tuple[str, ...] = ()
