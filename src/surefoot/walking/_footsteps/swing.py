"""Steering the foot in the air to a foothold, which may still move."""

import math

from surefoot._arguments import Array
from surefoot._geometry import facing, smoothstep, wrapped
from surefoot.body import Arch, FootSense, FootTarget, SwingPath
from surefoot.walking._gait.abilities import Abilities

_LIFT = 0.07  # in legs
_ARRIVAL = 0.88  # the share of the swing by which the foot is over its foothold
_LATE_ARRIVAL = 0.96  # for one that may still move: a gentler swing, 2 mm less exact
_HESITATION = 0.15  # the share for which it only rises, when it has to climb as high as it lifts
_PITCH_RATE, _PITCH_PER_TICK = 7.0, 0.2  # of the pitch's follower: in sqrt(g/z), and its bound
_PRESS = 0.02  # share of the lift: how far below the ground it aims, so as to be sure to touch


def pitching_path(able: Abilities, dt: float) -> SwingPath:
    rate = min(_PITCH_RATE / able.biped.time_scale, _PITCH_PER_TICK / dt)
    return SwingPath(able.biped, dt, able.swing_acceleration, rate)


class Swing:
    """One swing that meets the ground at rest: level, or on its heel at a negative `pitch`."""

    def __init__(
        self, able: Abilities, dt: float, foot: FootSense, pitch: float, *, fixed: bool
    ) -> None:
        self._foot, self._lift = foot, _LIFT * able.biped.leg
        self._arrival = _ARRIVAL if fixed else _LATE_ARRIVAL
        self._from, self._floor, self._yaw = foot.place, foot.z, foot.yaw
        self._path, self._arch = pitching_path(able, dt), Arch(0.0)
        self._pitches, self._half = (foot.pitch, pitch), able.biped.foot_length / 2
        self._path.pitch.start(foot.pitch, 0.0)
        self._path.lift_off(foot)
        self.turned = 0.0  # rad, since it left the ground

    def follow(
        self, target: FootTarget, goal: Array, progress: float, pace: float, elapsed: float
    ) -> None:
        """Towards `goal` (x, y, z, heading), at `progress`, which grows at `pace` each second."""
        path, arch, (x, y, z, heading) = self._path, self._arch, goal.tolist()
        first, last = self._pitches
        heel = self._half * (math.cos(last) - 1) * facing(heading)  # it lands where it will lie
        x, y, z = x + heel.real, y + heel.imag, z - self._half * math.sin(last)
        waiting = progress < _HESITATION * min((z - self._floor) / self._lift, 1.0)
        place = self._from if waiting else complex(x, y)
        path.ground.follow(place, (self._arrival - progress) / pace, elapsed)

        rise = z - _PRESS * self._lift - self._floor
        arch.at(self._lift + abs(rise) / 2, progress, pace)
        share, rate, push = _eased(progress, pace)
        height = self._floor + rise * share + arch.lift
        path.z.follow(height, rise * rate + arch.rate, rise * push + arch.acceleration, elapsed)

        turn = wrapped(heading - self._yaw)
        share, rate, push = _eased(progress / self._arrival, pace / self._arrival)
        path.yaw.follow(self._yaw + turn * share, turn * rate, turn * push, elapsed)
        turn = last - first
        path.pitch.follow(first + turn * share, turn * rate, turn * push, elapsed)
        self.turned = path.yaw.position - self._yaw
        path.write_swing(self._foot, target)


def _eased(share: float, pace: float) -> tuple[float, float, float]:
    """The smooth step, and its two rates."""
    if share >= 1:
        return 1.0, 0.0, 0.0
    return smoothstep(share), 6 * share * (1 - share) * pace, 6 * (1 - 2 * share) * pace**2
