"""A plan's instant, placed in the world."""

import math

from surefoot._arguments import Array
from surefoot._geometry import Turn, Vec, facing, vec_at
from surefoot.body import Biped, Numbers
from surefoot.clips._plan import COM, HOLDS, JOINTS, SHARE, SOLES, SPIN, TIME

_LIGHTEST = 0.2  # of the weight: the least that the feet are taken to bear


class Frame:
    """Points on the ground are complex, and heights are from the plan's floor.

    Attributes:
        speed: The CoM's, as a point mass with the same angular momentum about the ground.
        pressure: The ZMP.
        shares: Of the load, on each foot.
        holds: As in `Plan.knots`.
        joints: (3, joints).
    """

    def __init__(self, biped: Biped, origin: complex, yaw: float) -> None:
        """The plan's origin is at `origin`, and its x axis has the heading `yaw`."""
        self._biped, self.origin, self.axis = biped, origin, facing(yaw)
        self._turn = Turn(math.cos(yaw / 2), Vec(0.0, 0.0, math.sin(yaw / 2)))

    def read(self, values: Array) -> None:
        """From what `Plan.at` gives."""
        biped = self._biped
        self.joints = values[:, JOINTS:]
        self._rows = now, rate, push = values[:, :JOINTS].tolist()
        self.com, self.velocity, self.sway = self.ground_motion(COM)
        self.z, self.climb, self.lift = now[COM + 2], rate[COM + 2], push[COM + 2]
        _, spin, moment = self.ground_motion(SPIN)
        self.speed = self.velocity - 1j * spin / (biped.mass * self.z)
        bearing = max(biped.gravity + self.lift, _LIGHTEST * biped.gravity)
        self.pressure = self.com - (self.z * self.sway - 1j * moment / biped.mass) / bearing
        self.shares, self.holds = (now[SHARE], 1 - now[SHARE]), now[HOLDS : HOLDS + 2]
        self.time: float = now[TIME]

    def ground_motion(self, at: int) -> tuple[complex, complex, complex]:
        now, rate, push = (complex(row[at], row[at + 1]) * self.axis for row in self._rows)
        return self.origin + now, rate, push

    def sole(self, side: int) -> complex:
        now, at = self._rows[0], SOLES + 3 * side
        return self.origin + complex(now[at], now[at + 1]) * self.axis

    def sole_height(self, side: int) -> tuple[float, float, float]:
        now, rate, push = (row[SOLES + 3 * side + 2] for row in self._rows)
        return now, rate, push

    def attitude(self, at: int) -> Numbers:
        """The motion of the quaternion at a column."""
        now, rate, push = (
            self._turn.after(Turn(row[at], vec_at(row, at + 1))) for row in self._rows
        )
        size, back = math.hypot(now.w, now.v.length()), Turn(now.w, now.v.scaled(-1.0))
        v = now.v.scaled(1 / size)
        spin, gain = (each.after(back).v.scaled(2 / size**2) for each in (rate, push))
        return (now.w / size, v.x, v.y, v.z, spin.x, spin.y, spin.z, gain.x, gain.y, gain.z)
