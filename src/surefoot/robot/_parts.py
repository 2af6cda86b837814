"""The parts of a robot that controllers refer to."""

from dataclasses import dataclass

from surefoot._arguments import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Foot:
    """A foot and its sole.

    Attributes:
        site: Name of the site at the centre of the sole, with z up and x forward.
        bodies: Names of the bodies that make up the foot, the one that bears the site first.
        polygon: (k, 2) corners of the sole in the site's frame, in metres, counter-clockwise.
            A round foot has one and a line foot two; a foot without a collision shape has none.
        joints: The driven joints from the pelvis down to this foot.
    """

    site: str
    bodies: tuple[str, ...]
    polygon: Array
    joints: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Hand:
    """A hand, or the end of an arm that has none.

    Attributes:
        site: Name of the site in the middle of the hand. In the stance its axes are the world's.
        bodies: Names of the bodies that make up the hand, the one that bears the site first.
        joints: The driven joints from the torso out to this hand.
    """

    site: str
    bodies: tuple[str, ...]
    joints: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Limbs:
    """What behaviours need to know of a robot's legs. Each tuple has an entry for each foot.

    Attributes:
        pelvis: The body where the legs meet.
        leg_length: m, from hip to ankle with the knee straight, seen from the side. 0 without legs.
        hip_positions: (feet, 3) in the world in the stance: the anchors of `hips`.
        hips: The joints that swing each leg forward.
        knees: Each leg's knee joints: one, two for a rolling knee, or a slide in its place.
        ankles: The joints that pitch each foot; `None` for a leg without one.
        knees_forward: Whether the first leg's knee points forward in the stance.
        sliding: Whether its knees are slides.
        height: m, from the lowest point of the robot to its highest, in the stance.
        obstacles: Why the robot cannot walk. Empty if nothing is known to stop it.
    """

    pelvis: str
    leg_length: float
    hip_positions: Array
    hips: tuple[str, ...]
    knees: tuple[tuple[str, ...], ...]
    ankles: tuple[str | None, ...]
    knees_forward: bool
    sliding: bool
    height: float
    obstacles: tuple[str, ...]
