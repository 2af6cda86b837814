"""What the feet have felt of the ground: its slope, and its grip."""

import math

from surefoot._geometry import clip, dot, shortened
from surefoot.body import FootSense, Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.steering import Steering


def incline(foot: FootSense, slope: complex) -> float:
    """The pitch of a foot, were it to lie on ground of that gradient."""
    return -math.atan2(dot(slope, foot.axis), 1.0)


def floor_under(foot: FootSense, slope: complex, length: float) -> float:
    """The height of such ground under the middle of a foot that touches it at either end."""
    return foot.z - length / 2 * abs(math.sin(foot.pitch - incline(foot, slope)))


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
    _pose: list[float]  # and that of the last, once it has
    _pitch: float  # likewise
    _before: complex  # the slope as that foot landed
    _slid: complex  # m, by that foot. It is a vector, so that noise and trembling cancel

    def __init__(self, able: Abilities, senses: Senses, steering: Steering) -> None:
        self._able, self._senses, self._steering = able, senses, steering
        self.slope, self._last, self._pose, self._slid = 0j, [], [], 0j
        self.count_step(0)

    def rise_to(self, place: complex) -> float:
        """How much higher the ground is there than under the last foot to land."""
        return dot(self.slope, place - self._place)

    def incline(self, side: int) -> float:
        return incline(self._senses.foot(side), self.slope)

    def count_step(self, side: int) -> None:
        """The foot at `side` has landed."""
        self._side, self._place, self._before = side, self._senses.foot(side).place, self.slope
        self._last, self._pose = self._pose or self._last, []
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
        if not self._pose or abs(foot.pitch - self._pitch) > settings.least_roll:
            self._pose, self._pitch = self._senses.sole_pose(self._side), foot.pitch
            self._learn_slope(self._pose)

    def _learn_slope(self, pose: list[float]) -> None:
        """A tilted sole tells of a slope only if the step to it rose to match, at least in part."""
        biped, settings, last = self._able.biped, self._able.settings, self._last
        if not last:
            return
        tilt = -complex(pose[5], pose[8]) / max(pose[11], 0.5)
        if not biped.flat_footed:
            axis = self._senses.foot(self._side).axis
            tilt = dot(tilt, axis) * axis
        step, rise = complex(pose[0] - last[0], pose[1] - last[1]), pose[2] - last[2]
        now, before = dot(tilt, step), dot(self._before, step)
        nearest = clip(rise, min(now, before), max(now, before))
        agrees = abs(rise - nearest) < settings.even_ground * biped.leg
        steep = abs(tilt) > settings.least_slope
        found = shortened(tilt, math.tan(settings.steepest)) if agrees and steep else 0j
        self.slope = self._before + settings.slope_gain * (found - self._before)
        self._steering.heed_slope(abs(self.slope))
