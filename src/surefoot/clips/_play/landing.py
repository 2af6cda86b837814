"""Putting a foot down at once, so that the gait can take over on both feet."""

import math

from surefoot._geometry import boxed, facing, shortened, wrapped
from surefoot.body import Senses, Targets
from surefoot.clips._play.settings import PLAY
from surefoot.walking import Abilities, pitching_path

_SINKING = 0.02  # in legs: how far below the floor it aims, so as to be sure to touch
_TOUCHING = 0.006  # in legs above the floor
_BRAKING = 0.5  # the share of a leg's acceleration that is counted on
_LATEST = 2.0  # times the landing's planned length


class Landing:
    """The foot goes to where the capture point will be, as far as the leg reaches."""

    def __init__(self, able: Abilities, dt: float, senses: Senses, side: int, floor: float) -> None:
        self._biped, self._senses, self._side, self._floor = able.biped, senses, side, floor
        foot, self._path = senses.foot(side), pitching_path(able, dt)
        self._path.lift_off(foot)
        self._path.z.velocity = foot.climb
        self._path.pitch.start(foot.pitch, foot.pitch_rate)
        self._time = self._left = PLAY.quickest_landing * able.biped.time_scale
        far = math.hypot(abs(self.goal() - foot.place), foot.z - floor)
        needed = 2 * math.sqrt(far / (_BRAKING * able.swing_acceleration))
        self._time = self._left = max(self._time, needed)
        self._height = foot.z - floor

    def is_over(self) -> bool:
        biped, foot = self._biped, self._senses.foot(self._side)
        lowest = foot.z - biped.foot_length / 2 * abs(math.sin(foot.pitch))
        down = lowest < self._floor + _TOUCHING * biped.leg and self._left < self._time / 4
        return down or self._left < (1 - _LATEST) * self._time

    def update(self, targets: Targets) -> None:
        """The arms and the trunk keep to their last targets, at rest."""
        senses, biped, path, side = self._senses, self._biped, self._path, self._side
        foot, stance, elapsed = senses.foot(side), senses.foot(1 - side), senses.elapsed
        self._left -= elapsed
        path.ground.follow(self.goal(), self._left, elapsed)
        left = max(self._left / self._time, 0.0)
        height = (self._height + 4 * (1 - left) * 2 * _SINKING * biped.leg) * left
        climb = -self._height / self._time * (left > 0)
        path.z.follow(self._floor + height - _SINKING * biped.leg * (1 - left), climb, 0.0, elapsed)
        path.yaw.follow(
            path.yaw.position + wrapped(senses.heading - path.yaw.position), 0, 0, elapsed
        )
        path.pitch.follow(0.0, 0.0, 0.0, elapsed)
        path.write_swing(foot, targets.foot(side))
        pressure = self._pressure()
        targets.pressure = (pressure.real, pressure.imag, stance.z)
        z = min(targets.com[2], self._floor + biped.com_height)
        targets.com = (0.0, 0.0, z, *[0.0] * 6)
        targets.pelvis = (*targets.pelvis[:4], *[0.0] * 6)
        targets.posture[1:] = 0.0

    def _pressure(self) -> complex:
        stance = self._senses.foot(1 - self._side)
        wanted = (1 + PLAY.gain) * (self._senses.capture_point - stance.place) / stance.axis
        return stance.place + boxed(wanted, 0.8 * self._biped.sole) * stance.axis

    def goal(self) -> complex:
        senses, biped, pressure = self._senses, self._biped, self._pressure()
        stance = senses.foot(1 - self._side).place
        growth = math.exp(senses.frequency * max(self._left, 0.0))
        point = pressure + (senses.capture_point - pressure) * growth
        outwards = facing(senses.heading) * (-1j if self._side else 1j)
        goal = (point - stance) / outwards
        goal = complex(max(goal.real + biped.width / 4, 0.8 * biped.width), goal.imag)
        return stance + shortened(goal, PLAY.widest * biped.leg) * outwards
