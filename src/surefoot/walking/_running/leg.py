"""One leg's way through the air in a run."""

import math

from surefoot._geometry import facing, smoothstep, wrapped
from surefoot.body import Ankle, Arch, FootSense, FootTarget, Senses, SwingPath
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.footing import floor_under, incline
from surefoot.walking._running.settings import RunSettings

_PITCH_ACCELERATION: float = 60.0  # in rad g/z


class RunningLeg:
    """It trails with a hanging foot, folds, and meets the ground level and still moving."""

    path: SwingPath
    slope: complex  # of the ground
    _able: Abilities
    _settings: RunSettings
    _senses: Senses
    _side: int
    _foot: FootSense
    _arch: Arch
    _progress: float
    _floor: float
    _ground: float  # where it is to land
    _yaw: float

    def __init__(
        self, able: Abilities, settings: RunSettings, senses: Senses, side: int, path: SwingPath
    ) -> None:
        self._able, self._settings, self._senses, self._side = able, settings, senses, side
        self.path, self._foot, self._arch = path, senses.foot(side), Arch(settings.steepness)
        path.ground.jerk, self.slope = settings.jerk, 0j
        path.pitch.most = _PITCH_ACCELERATION / able.biped.time_scale**2

    def lift_off(self) -> None:
        self.carry_on(0.0, floor_under(self._foot, self.slope, self._able.biped.foot_length))

    def carry_on(self, progress: float, floor: float) -> None:
        """Take over a swing that left the ground at the height `floor`."""
        self._progress, self._floor, self._yaw = progress, floor, self._foot.yaw
        self.path.lift_off(self._foot)
        self.path.pitch.start(self._foot.pitch, self._foot.pitch_rate)

    def follow(self, target: FootTarget, goal: complex, z: float, yaw: float, left: float) -> None:
        """Towards a foothold, which it is to meet in `left` s."""
        settings, senses, path = self._settings, self._senses, self.path
        elapsed, self._ground = senses.elapsed, z
        pace = (1 - self._progress) / max(left, elapsed, 1e-9)
        self._progress = min(self._progress + pace * elapsed, 1.0)
        path.ground.arrival = settings.slide * senses.com_velocity
        path.ground.follow(goal, left, elapsed)
        self._pitch()
        if left > 0:
            self._rise(z, pace)
        else:
            sink = settings.search_speed * self._able.biped.com_height * self._able.biped.frequency
            sink += settings.search_share * max(-senses.com_climb, 0.0)
            path.z.follow(path.z.position, -sink, 0.0, elapsed)
        turn, share = wrapped(yaw - self._yaw), min(self._progress / settings.level_by, 1.0)
        rate = turn * pace / settings.level_by if share < 1 else 0.0
        path.yaw.follow(self._yaw + turn * share, rate, 0.0, elapsed)
        target.bearing = "air"
        path.write_swing(self._foot, target)

    def has_landed(self, left: float) -> bool:
        """It bears weight. Without force sensors: it is due, and low or held up."""
        biped, settings, foot = self._able.biped, self._able.settings, self._foot
        if self._senses.weighs:
            return foot.load > settings.touchdown_load * biped.weight
        lowest = floor_under(self._foot, self.slope, self._able.biped.foot_length)
        return left <= 0 and (
            lowest < self._ground + settings.blocked_gap * biped.leg
            or foot.climb > settings.blocked_speed * self.path.z.velocity
        )

    def _pitch(self) -> None:
        settings, foot, way = self._settings, self._foot, 0.0
        if self._able.biped.ankles:
            ankle: Ankle = self._able.biped.ankles[self._side]
            way = ankle.way
        turning = settings.level_by - settings.loose_until
        loose = 1 - smoothstep((self._progress - settings.loose_until) / turning)
        if not way:
            loose = 0.0
        level = incline(self._foot, self.slope)
        self.path.pitch.follow(
            level + loose * (foot.pitch + way * foot.ankle - settings.ankle_bend - level),
            loose * (foot.pitch_rate + way * foot.ankle_rate),
            0.0,
            self._senses.elapsed,
        )

    def _rise(self, ground: float, pace: float) -> None:
        biped, settings, senses, path = self._able.biped, self._settings, self._senses, self.path
        arch, progress = self._arch, self._progress
        speed = abs(senses.com_velocity) * biped.time_scale / biped.com_height
        arch.at(
            (settings.lift + settings.lift_gain * speed) * biped.leg,
            progress + settings.skew * progress * (1 - progress),
            pace * (1 + settings.skew * (1 - 2 * progress)),
        )
        raised = path.pitch.position - incline(self._foot, self.slope)
        z = self._floor + progress * (ground - self._floor) + arch.lift
        z += biped.foot_length / 2 * abs(math.sin(raised))
        rate, push = arch.rate, arch.acceleration
        least = self._lowest_in_reach() if progress < settings.trailing else -math.inf
        if least > z:
            z, rate, push = least, max(rate, senses.pelvis_climb), max(push, 0.0)
        path.z.follow(z, rate, push, senses.elapsed)

    def _lowest_in_reach(self) -> float:
        biped, senses, ground = self._able.biped, self._senses, self.path.ground
        soon = self._settings.foresight * biped.time_scale
        hip = biped.hip_offset.conjugate() if self._side else biped.hip_offset
        hip = senses.pelvis + hip * facing(senses.heading) + soon * senses.com_velocity
        ankle = ground.position + soon * ground.velocity + biped.ankle_offset.real * self._foot.axis
        squared = (self._settings.straightest * biped.leg) ** 2 - abs(ankle - hip) ** 2
        drop = math.sqrt(max(squared, biped.leg**2 / 4))
        return senses.pelvis_z + soon * senses.pelvis_climb - biped.ankle_height - drop
