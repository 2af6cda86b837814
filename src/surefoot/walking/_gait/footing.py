"""What the feet have felt of the ground: its slope, and its grip."""

import math

from surefoot._geometry import dot, shortened
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.steering import Steering


class Footing:
    """Learns from each step, and holds the steering back by what it finds.

    Attributes:
        slope: The ground's gradient, as a vector that points uphill.
    """

    slope: complex
    _able: Abilities
    _senses: Senses
    _steering: Steering
    _place: complex  # of the foot that last landed
    _last: list[float]  # the pose of the one before, when it lay flat
    _side: int
    _felt: bool  # whether the last one has lain flat yet
    _slid: complex  # m, by that foot. It is a vector, so that noise and trembling cancel

    def __init__(self, able: Abilities, senses: Senses, steering: Steering) -> None:
        self._able, self._senses, self._steering = able, senses, steering
        self.slope, self._last, self._slid = 0j, [], 0j
        self.count_step(0)

    def rise_to(self, place: complex) -> float:
        """How much higher the ground is there than under the last foot to land."""
        return dot(self.slope, place - self._place)

    def count_step(self, side: int) -> None:
        """The foot at `side` has landed."""
        self._side, self._place, self._felt = side, self._senses.foot(side).place, False
        self._steering.judge_grip(abs(self._slid))
        self._slid = 0j

    def feel(self, flat: bool) -> None:
        """On each tick that the last foot to land bears the robot alone."""
        biped, settings, foot = self._able.biped, self._able.settings, self._senses.foot(self._side)
        self._place = foot.place
        if not flat or abs(foot.pitch_rate) * biped.time_scale > settings.still_sole:
            return
        if not self._senses.supervised:  # whose odometry takes the sole to be still
            self._slid += foot.velocity * self._senses.elapsed
        if not self._felt:
            self._felt = True
            self._learn_slope(self._senses.sole_pose(self._side))

    def _learn_slope(self, pose: list[float]) -> None:
        """A tilted sole tells of a slope only if the step that led to it rose to match."""
        biped, settings, last = self._able.biped, self._able.settings, self._last
        self._last = pose
        if not last:
            return
        tilt = -complex(pose[5], pose[8]) / max(pose[11], 0.5)
        if not biped.flat_footed:
            axis = self._senses.foot(self._side).axis
            tilt = dot(tilt, axis) * axis
        step, rise = complex(pose[0] - last[0], pose[1] - last[1]), pose[2] - last[2]
        agrees = abs(rise - dot(tilt, step)) < settings.even_ground * biped.leg
        steep = abs(tilt) > settings.least_slope
        found = shortened(tilt, math.tan(settings.steepest)) if agrees and steep else 0j
        self.slope += settings.slope_gain * (found - self.slope)
        self._steering.heed_slope(abs(self.slope))
