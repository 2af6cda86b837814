"""Putting a foot down at once, where it catches the robot."""

import math

from surefoot._geometry import boxed, facing, shortened, wrapped
from surefoot.body import Biped, FootTarget, Senses
from surefoot.clips._play.settings import RECOVERY
from surefoot.walking import Abilities, pitching_path


def press_flat(biped: Biped, senses: Senses, side: int, floor: float, target: FootTarget) -> None:
    """Steer a foot that has landed askew, or short of the floor, onto it."""
    pose, rate = senses.sole_pose(side), RECOVERY.levelling * biped.frequency
    if target.bearing == "sole":
        above = max(pose[2] - floor, 0.0)
        target.slip = (0.0, 0.0, -rate * above, rate * pose[8], -rate * pose[5], 0.0)
        return
    along = biped.robot.feet[side].polygon[:, 0]
    edge = along.max() if target.bearing == "toe" else along.min()
    above, spin = (
        max(pose[2] + edge * pose[9] - floor, 0.0),
        -rate * pose[10] * senses.foot(side).axis,
    )
    target.slip = (0.0, 0.0, -rate * above, spin.real, spin.imag, 0.0)


def narrowest(biped: Biped, ahead: float) -> float:
    """How far to its own side of the other a foot must land. Well ahead of it, it may cross."""
    clear = max(abs(ahead) - RECOVERY.passing * biped.foot_length, 0.0)
    return RECOVERY.narrowest * biped.least_width - clear


class Landing:
    """The foot goes to where the capture point will be, as far as the leg reaches."""

    def __init__(self, able: Abilities, dt: float, senses: Senses, side: int, floor: float) -> None:
        self._biped, self._senses, self.side, self._floor = able.biped, senses, side, floor
        foot, self._path = senses.foot(side), pitching_path(able, dt)
        self._path.lift_off(foot)
        self._path.z.velocity = foot.climb
        self._path.pitch.start(foot.pitch, foot.pitch_rate)
        self._time = self._left = RECOVERY.quickest * able.biped.time_scale
        far = math.hypot(abs(self.goal() - foot.place), foot.z - floor)
        needed = 2 * math.sqrt(far / (RECOVERY.effort * able.swing_acceleration))
        self._time = self._left = max(self._time, needed)
        self._height = foot.z - floor

    def is_over(self) -> bool:
        biped, foot = self._biped, self._senses.foot(self.side)
        lowest = foot.z - biped.foot_length / 2 * abs(math.sin(foot.pitch))
        down = lowest < self._floor + RECOVERY.touching * biped.leg and self._left < self._time / 4
        return down or self._left < -self._time

    def update(self, target: FootTarget) -> None:
        senses, leg, path = self._senses, self._biped.leg, self._path
        self._left -= senses.elapsed
        path.ground.follow(self.goal(), self._left, senses.elapsed)
        # A parabola from its height to just below the floor.
        left, arch = max(self._left / self._time, 0.0), 4 * RECOVERY.lift * leg
        fall = self._height + RECOVERY.sinking * leg
        z = self._floor - RECOVERY.sinking * leg + left * (fall + arch * (1 - left))
        climb = -(fall + arch * (1 - 2 * left)) / self._time if left else 0.0
        path.z.follow(z, climb, 0.0, senses.elapsed)
        yaw = path.yaw.position + wrapped(senses.heading - path.yaw.position)
        path.yaw.follow(yaw, 0.0, 0.0, senses.elapsed)
        path.pitch.follow(0.0, 0.0, 0.0, senses.elapsed)
        path.write_swing(senses.foot(self.side), target)

    def goal(self) -> complex:
        senses, biped, stance = self._senses, self._biped, self._senses.foot(1 - self.side)
        away = senses.capture_point - stance.place
        pressure = boxed(away / stance.axis, 0.8 * biped.sole) * stance.axis
        point = pressure + (away - pressure) * math.exp(senses.frequency * max(self._left, 0.0))
        outwards = facing(senses.heading) * (-1j if self.side else 1j)
        goal = point * RECOVERY.beyond / outwards + RECOVERY.outwards * biped.leg
        goal = complex(max(goal.real, narrowest(biped, goal.imag)), goal.imag)
        return stance.place + shortened(goal, RECOVERY.widest * biped.leg) * outwards
