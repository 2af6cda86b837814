"""From what the user asks for to the steps that would give it."""

import math
from dataclasses import astuple, dataclass

from surefoot._geometry import clip, shortened, wrapped
from surefoot.walking._gait.build import Build
from surefoot.walking._gait.settings import SETTINGS

_LEAD = 0.12  # in sqrt(g z): how far the step under way may run ahead of the body's speed
_STAIR_SLOWNESS = 1.6  # a step on stairs takes this many times as long
_ASTRAY = 0.2  # in legs: a step that misses by this much lowers the speed that is allowed
_CONFIDENCE = 0.02  # share of the top speed that each good step wins back
_FAST_LIFT = 2.0  # times the base lift: the most from half of the top speed on
_HEADING_LEAD = 0.6  # rad: a turn that the feet cannot follow winds up no further than this


@dataclass(frozen=True, kw_only=True)
class Gait:
    """The four parameters of a walk. `Gait()` is the base walk.

    Attributes:
        speed: Multiplies the speed, by quicker and somewhat longer steps. Zero stands.
        height: Multiplies the lift of the swing foot.
        length: Multiplies the step length at the same cadence. Below zero it walks backwards.
        direction: The heading in rad, to the left of the one that the robot started with.
    """

    speed: float = 1.0
    height: float = 1.0
    length: float = 1.0
    direction: float = 0.0


class Steering:
    """Keeps the parameters, and holds them to what the robot can do.

    Velocities are complex, in the heading's axes: forward + i left.
    """

    def __init__(self, build: Build) -> None:
        self._build = build
        self._speed_scale = build.com_height / build.time_scale
        self.base_speed = SETTINGS.base_speed * self._speed_scale
        strength = build.top_speed / (SETTINGS.top_speed * self._speed_scale)
        self._acceleration = SETTINGS.acceleration * strength * build.gravity
        self._lead = _LEAD * strength * self._speed_scale
        self._ceiling = build.top_speed  # lowered while the steps go astray
        self.speed, self.height, self.length, self.direction = 0.0, 1.0, 1.0, 0.0
        self.travel = 1 + 0j  # the way that the steps go
        self.turn = 0.0  # rad/s
        self.velocity = 0j  # what the body should be doing by now
        self.eager_velocity = 0j  # what the step under way aims for
        self.step_time = build.step_time
        self.double_support = SETTINGS.double_support * self.step_time  # s
        self.held_back = self._slowed = False
        self.careful = False  # there are stairs or edges near
        self._slowness = 1.0
        self.foot_lift, self._highest = build.lift, build.highest_lift  # m
        self._settled: tuple | None = None  # the orders that the velocity and the pace now meet

    def set_velocity(self, velocity: complex, turn: float) -> None:
        self.turn, self.length = turn, 1.0
        self.speed = abs(velocity) / self.base_speed
        self.travel = velocity / abs(velocity) if velocity else 1 + 0j

    def set_gait(self, gait: Gait, *, straight: bool, steady: bool) -> None:
        """`straight` ends any side step or turn from `set_velocity`; `steady`, only the turn."""
        self.speed, self.height, self.length, self.direction = astuple(gait)
        if straight:
            self.travel = 1 + 0j
        if straight or steady:
            self.turn = 0.0

    @property
    def moving(self) -> bool:
        """Whether the user asks for steps."""
        return self.speed > 0 or self.turn != 0

    def advance(self, elapsed: float, heading: float) -> None:
        """Move on by a tick. `heading` is that of the feet, from the starting one."""
        orders = (self.speed, self.length, self.travel, self.turn, self.careful, self._ceiling)
        if orders != self._settled:
            self._settled = orders if self._approach(elapsed) else None
        self.foot_lift = min(self.height * self._build.lift, self._highest)
        self.held_back = self._slowed or self.foot_lift < self.height * self._build.lift
        if self.turn:
            self._turn(elapsed, heading)

    def _approach(self, elapsed: float) -> bool:
        """Move the velocity and the pace towards the orders. Returns whether they have arrived."""
        build, settings = self._build, SETTINGS
        asked = self.base_speed * self.speed * self.length * self.travel
        allowed = self._allowed(asked)
        self._slowed = allowed != asked
        arrived = self.velocity == allowed
        # Near the top speed there is little to spare for getting faster still.
        effort = min(abs(self.velocity) / build.top_speed, 1.0)
        change = self._acceleration * (1 - 0.6 * effort) * elapsed
        self.velocity += shortened(allowed - self.velocity, change)
        lead = shortened(allowed - self.velocity, self._lead * (1 - effort))
        self.eager_velocity = self.velocity + lead
        speed = abs(self.eager_velocity)
        pace = speed / (self.base_speed * max(abs(self.length), 0.5))
        time = build.step_time * max(pace, 0.7) ** -settings.cadence_power
        # Quick steps strain the hips as the square of the top speed's; long ones, the reach.
        longest = build.longest_step
        time = max(time, speed * longest / build.swing_limited_speed**2)
        wanted = _STAIR_SLOWNESS if self.careful else 1.0
        self._slowness += clip(wanted - self._slowness, -elapsed / time, elapsed / time)
        time *= self._slowness
        self.step_time = min(time, longest / speed) if speed else time
        share = settings.double_support + effort * (
            settings.fast_double_support - settings.double_support
        )
        self.double_support = share * self.step_time
        spare = max(build.highest_lift - _FAST_LIFT * build.lift, 0.0)
        self._highest = build.highest_lift - spare * min(2 * effort, 1.0) ** 2
        return arrived and self._slowness == wanted

    def _allowed(self, asked: complex) -> complex:
        """The nearest velocity in the same direction that is safe."""
        build = self._build
        ahead = (
            min(build.top_speed, self.base_speed / _STAIR_SLOWNESS)
            if self.careful
            else self._ceiling
        )
        if asked.real < 0:
            ahead *= SETTINGS.backward_share
        aside = min(SETTINGS.side_step * build.leg / (1.5 * build.time_scale), ahead)
        # A turn at speed leans on the same margin as a step aside.
        swerve = abs(self.turn * asked.real) / (0.12 * build.gravity)
        excess = max(math.hypot(asked.real / ahead, asked.imag / aside), min(swerve, 2.0))
        return asked / excess if excess > 1 else asked

    def judge_step(self, miss: float) -> None:
        """Slow down after a foot has landed `miss` m from where the command would have put it."""
        top = self._build.top_speed
        miss -= abs(self.eager_velocity - self.velocity) * self.step_time
        if miss > _ASTRAY * self._build.leg and abs(self.velocity) > 0.4 * top:
            self._ceiling = max(min(self._ceiling, 0.9 * abs(self.velocity)), 0.4 * top)
        else:
            self._ceiling = min(self._ceiling + _CONFIDENCE * top, top)

    def braking_distance(self) -> float:
        """In m, generously."""
        speed = abs(self.velocity)
        return speed * (self.step_time + speed / self._acceleration)

    def turn_limit(self) -> float:
        """rad a step: less at speed."""
        most = 0.12 * self._build.gravity * self.step_time / max(abs(self.velocity), 1e-9)
        return min(self._build.turn_step, most)

    def _turn(self, elapsed: float, heading: float) -> None:
        fastest = self.turn_limit() / self.step_time
        lead = wrapped(self.direction - heading) * math.copysign(1, self.turn)
        self.held_back |= abs(self.turn) > fastest
        if lead < _HEADING_LEAD:
            self.direction += clip(self.turn, -fastest, fastest) * elapsed
