"""The ground that the planted feet cover."""

import math

from surefoot._arguments import Array
from surefoot._geometry import (
    euler_matrix,
    facing,
    hull_of,
    margin_within,
    nearest_within,
    polygons,
)
from surefoot.body._anatomy import Biped
from surefoot.body._senses import Senses
from surefoot.body._targets import Targets

_UNMOVED: float = 4e-4  # m or rad: the polygon is rebuilt once a foot has moved this far
_STRAIGHTEST: float = 0.97  # share of its length to which a standing leg is stretched


def stride_drop(biped: Biped, senses: Senses) -> float:
    """How far below their standing height the hips must be, for both legs to reach their feet."""
    upright = biped.hip_height - biped.ankle_height
    offset = biped.ankle_offset - biped.hip_offset
    longest = max(math.hypot(upright, abs(offset + 0.5j * biped.width)), _STRAIGHTEST * biped.leg)
    half = (senses.foot(0).place - senses.foot(1).place) / (2 * facing(senses.heading))
    spread = abs(complex(abs(half.real) + abs(offset.real), half.imag + offset.imag))
    return max(upright - math.sqrt(max(longest**2 - spread**2, 0.0)), 0.0)


class Support:
    """The support polygon, for a skill that rests on whole soles.

    Attributes:
        corners: Counter-clockwise.
        centre: The middle of all the feet, where they were last planted; `z` is its height.
        heading: Their mean heading, and `facing` its rotation matrix.
    """

    centre: complex
    z: float
    heading: float
    facing: Array
    _outlines: list[list[complex]]
    corners: list[complex]
    _built: list[list[float]]  # each sole's pose when the polygon was; empty for one in the air

    def __init__(self, outlines: list[Array]) -> None:
        """`outlines` are the usable parts of the soles, each (k, 2) in its own axes."""
        self._outlines = [polygons.corners(each) for each in outlines]
        self.reset()

    def reset(self) -> None:
        self._built = []

    def update(self, senses: Senses, targets: Targets) -> None:
        if not self._built or self._moved(senses, targets):
            self._rebuild(senses, targets)

    def place_centre(self, centre: complex, z: float) -> None:
        """Say where the middle was, for a robot that starts on one foot."""
        self.centre, self.z = centre, z

    def nearest(self, point: complex) -> complex:
        return nearest_within(self.corners, point)

    def margin(self, point: complex) -> float:
        """How far inside it a point is, in m; negative outside."""
        return margin_within(self.corners, point)

    def _moved(self, senses: Senses, targets: Targets) -> bool:
        for index in range(len(self._built)):
            built: list[float] = self._built[index]
            if (targets.foot(index).bearing == "air") == bool(built):
                return True
            pose, squares = senses.sole_pose(index), 0.0
            for entry in range(len(built)):
                now: float = pose[entry]
                then: float = built[entry]
                squares += (now - then) ** 2
            if not squares < _UNMOVED**2:
                return True
        return False

    def _rebuild(self, senses: Senses, targets: Targets) -> None:
        self._built = [
            [] if foot.bearing == "air" else senses.sole_pose(index)
            for index, foot in enumerate(targets.feet)
        ]
        points, planted = [], 0
        centre, z, ahead = 0j, 0.0, 0j
        for index in range(len(self._built)):
            pose: list[float] = self._built[index]
            if not pose:
                continue
            place, along, across = (
                complex(pose[0], pose[1]),
                complex(pose[3], pose[6]),
                complex(pose[4], pose[7]),
            )
            corner: complex
            for corner in self._outlines[index]:
                points.append(place + corner.real * along + corner.imag * across)
            planted, centre, z, ahead = planted + 1, centre + place, z + pose[2], ahead + along
        self.corners = hull_of(points)
        if planted == len(self._built):
            self.centre, self.z = centre / planted, z / planted
            self.heading = math.atan2(ahead.imag, ahead.real)
            self.facing = euler_matrix(0.0, 0.0, self.heading)
