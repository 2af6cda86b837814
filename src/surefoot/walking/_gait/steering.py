"""From what the user asks for to the steps that would give it."""

import math

from surefoot._geometry import clip, shortened, wrapped
from surefoot.body import Shortfall
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.parameters import Gait


class Steering:
    """Keeps the parameters, and holds them to what the robot can do.

    Velocities are complex, in the heading's axes: forward + i left.
    """

    # What was asked
    speed: float
    height: float
    length: float
    direction: float
    travel: complex  # the way that the steps go
    turn: float  # rad/s
    # What comes of it
    base_speed: float
    pacing: bool  # the orders ask for a speed, and are followed
    moving: bool  # likewise for any steps
    careful: bool  # there are stairs or edges near
    outruns_walk: bool  # the speed that is allowed takes a run
    velocity: complex  # what the body should be doing by now
    eager_velocity: complex  # what the step under way aims for
    turn_rate: float
    step_time: float
    double_support: float  # s
    foot_lift: float  # m
    lost_speed: float  # of what was asked, in m/s
    lost_turn: float
    lost_lift: float
    _able: Abilities
    _acceleration: float
    _lead: float
    _flies: bool
    _top: float  # the top speed
    _ceiling: float  # lowered while the steps go astray
    _grip: float  # likewise while the feet slip
    _slope: float
    _slowness: float

    def __init__(self, able: Abilities, flies: bool = False) -> None:
        """With `flies` it may leave the ground, if its legs are up to that."""
        biped, settings, self._able = able.biped, able.settings, able
        scale = biped.com_height / biped.time_scale
        strength = able.top_speed / (settings.top_speed * scale)
        self.base_speed = settings.base_speed * scale
        self._acceleration = settings.acceleration * strength * biped.gravity
        self._lead, self._flies = settings.lead * strength * scale, flies and able.running_speed > 0
        self._top = max(able.top_speed, able.running_speed if flies else 0.0)
        self._ceiling, self._grip, self._slope = self._top, self._top, 0.0
        self.speed, self.height, self.length, self.direction = 0.0, 1.0, 1.0, 0.0
        self.travel, self.turn = 1 + 0j, 0.0
        self.pacing = self.moving = self.careful = self.outruns_walk = False
        self.velocity = self.eager_velocity = 0j
        self.step_time, self._slowness = able.step_time, 1.0
        self.double_support, self.foot_lift = settings.double_support * self.step_time, able.lift
        self.turn_rate = self.lost_speed = self.lost_turn = self.lost_lift = 0.0

    def gait(self) -> Gait:
        return Gait(
            speed=self.speed, height=self.height, length=self.length, direction=self.direction
        )

    def asked(self) -> complex:
        """The velocity that the orders come to."""
        return self.base_speed * self.speed * self.length * self.travel

    def set_velocity(self, velocity: complex, turn: float) -> None:
        self.turn, self.length = turn, 1.0
        self.speed = abs(velocity) / self.base_speed
        self.travel = velocity / abs(velocity) if velocity != 0 else 1 + 0j

    def set_gait(self, gait: Gait, straight: bool, steady: bool) -> None:
        """`straight` ends any side step or turn from `set_velocity`; `steady`, only the turn."""
        self.speed, self.height = gait.speed, gait.height
        self.length, self.direction = gait.length, gait.direction
        if straight:
            self.travel = 1 + 0j
        if straight or steady:
            self.turn = 0.0

    def take_care(self, careful: bool) -> None:
        self.careful = careful

    def heed_slope(self, slope: float) -> None:
        self._slope = slope

    def may_fly(self) -> bool:
        return self._flies and not self.careful

    def turned_by(self, angle: float) -> None:
        """Another skill has turned the robot, and it is not to turn back."""
        self.direction += angle

    def advance(self, elapsed: float, heading: float, halting: bool) -> None:
        """Move on by a tick. `heading` is that of the feet, from the starting one.

        While `halting` it comes to a stand, and keeps the orders for later.
        """
        self.pacing = self.speed > 0 and not halting
        self.turn_rate = 0.0 if halting else self.turn
        self.moving = self.pacing or self.turn_rate != 0
        effort = self._approach(self.asked() if self.pacing else 0j, elapsed)
        self._set_pace(effort, elapsed)
        able, wanted = self._able, self.height * self._able.lift
        wanted *= 1 - able.settings.brisk_lift * effort
        spare = max(able.highest_lift - able.settings.fast_lift * able.lift, 0.0)
        self.foot_lift = min(wanted, able.highest_lift - spare * min(2 * effort, 1.0) ** 2)
        self.lost_lift, self.lost_turn = wanted - self.foot_lift, 0.0
        if self.turn_rate:
            self._turn(elapsed, heading)

    def shortfalls(self) -> list[Shortfall]:
        """What the last tick left out of the orders that it followed."""
        if self.careful:
            slowed = "it slows down for stairs or an edge"
        elif self._grip < self._top:
            slowed = "its feet have slipped at a higher speed"
        elif self._slope > self._able.settings.least_slope:
            slowed = "it slows down on a slope"
        elif self._ceiling < self._top:
            slowed = "its steps have gone astray at a higher speed"
        else:
            slowed = "more is not safe for this robot's legs"
            slowed += ", with the turn that is asked" if self.turn else ""
        found = [
            Shortfall("velocity", self.lost_speed, "m/s", slowed),
            Shortfall("turn", self.lost_turn, "rad/s", "the feet turn no faster at this speed"),
            Shortfall("lift", self.lost_lift, "m", "the knees lift no higher at this speed"),
        ]
        return [each for each in found if each.amount > 0]

    def judge_step(self, miss: float) -> None:
        """Slow down after a foot has landed `miss` m from where the command would have put it."""
        settings, top, speed = self._able.settings, self._top, abs(self.velocity)
        miss -= abs(self.eager_velocity - self.velocity) * self.step_time
        least = settings.least_ceiling * self._able.top_speed
        if miss > settings.astray * self._able.biped.leg and speed > least:
            self._ceiling = max(min(self._ceiling, settings.caution * speed), least)
        else:
            self._ceiling = min(self._ceiling + settings.confidence * top, top)

    def wait_for(self, speed: float) -> bool:
        """A body that lands at `speed`, well behind its orders, speeds up from there gently.

        Returns whether it was.
        """
        most = max(speed, 0.0) + self._able.settings.most_lag * self.base_speed
        if self.velocity.real <= most:
            return False
        self.velocity = complex(most, self.velocity.imag)
        return True

    def judge_grip(self, slid: float) -> None:
        """Slow down after a sole has slid by `slid` m in one step."""
        settings = self._able.settings
        landing = max((abs(self.velocity) / self._able.top_speed) ** 2, 1.0)  # a running foot skids
        if slid > settings.slip * landing * self._able.biped.leg:
            slower = settings.slip_caution * min(self._grip, abs(self.velocity))
            self._grip = max(slower, self.base_speed)
        else:
            self._grip = min(self._grip + settings.slip_recovery * self._able.top_speed, self._top)

    def braking_distance(self) -> float:
        """In m, generously."""
        speed = abs(self.velocity)
        return speed * (self.step_time + speed / self._acceleration)

    def turn_limit(self) -> float:
        """rad a step: less at speed."""
        swerve = self._able.settings.swerve * self._able.biped.gravity
        return min(self._able.turn_step, swerve * self.step_time / max(abs(self.velocity), 1e-9))

    def _approach(self, asked: complex, elapsed: float) -> float:
        """Move the velocity towards the orders. Returns its share of the top speed."""
        allowed = self._allowed(asked)
        self.lost_speed = abs(asked - allowed)
        self.outruns_walk = allowed.real > self._able.top_speed
        # Near the top speed there is little to spare for getting faster still.
        top = self._top if self.outruns_walk else self._able.top_speed
        fade = self._able.settings.acceleration_fade * min(abs(self.velocity) / top, 1.0)
        if abs(self.velocity) > max(abs(allowed), self._able.top_speed):
            fade = 0.0  # a run has plenty for slowing down
        fade = 1 - (1 - fade) / (1 + self._able.settings.slope_effort * self._slope)
        self.velocity += shortened(
            allowed - self.velocity, self._acceleration * (1 - fade) * elapsed
        )
        effort = min(abs(self.velocity) / self._able.top_speed, 1.0)
        lead = shortened(allowed - self.velocity, self._lead * (1 - effort))
        self.eager_velocity = self.velocity + lead
        return effort

    def _set_pace(self, effort: float, elapsed: float) -> None:
        able, settings, speed = self._able, self._able.settings, abs(self.eager_velocity)
        speed = min(speed, able.top_speed)
        pace = speed / (self.base_speed * max(abs(self.length), settings.shortest_length))
        time = able.step_time * max(pace, settings.slowest_pace) ** -settings.cadence_power
        time /= 1 + settings.slope_haste * effort * self._slope
        # Quick steps strain the hips as the square of the top speed's; long ones, the reach.
        time = max(time, speed * able.longest_step / able.swing_limited_speed**2)
        wanted = settings.stair_slowness if self.careful else 1.0
        self._slowness += clip(wanted - self._slowness, -elapsed / time, elapsed / time)
        time *= self._slowness
        self.step_time = min(time, able.longest_step / speed) if speed else time
        change = settings.fast_double_support - settings.double_support
        self.double_support = (settings.double_support + effort * change) * self.step_time

    def _allowed(self, asked: complex) -> complex:
        """The nearest velocity in the same direction that is safe."""
        biped, settings, walking = self._able.biped, self._able.settings, self._able.top_speed
        ahead = walking if self._slope > settings.running_slope else self._top
        ahead /= 1 + settings.slope_caution * max(self._slope - settings.least_slope, 0.0)
        ahead = min(ahead, self._ceiling, self._grip)
        if self.careful:
            ahead = min(self._able.top_speed, self.base_speed / settings.stair_slowness)
        if asked.real < 0:
            ahead = settings.backward_share * min(ahead, walking)
        aside = min(settings.side_speed * biped.leg / biped.time_scale, ahead)
        asked /= max(math.hypot(asked.real / ahead, asked.imag / aside), 1.0)
        # A turn at speed leans on the same margin as a step aside.
        swerve = abs(self.turn_rate * asked.real) / (settings.swerve * biped.gravity)
        if min(asked.real, self._top) > walking:  # and a run has none left at its top speed
            used = math.hypot(asked.real / self._top, settings.running_swerve * swerve)
            swerve = max(swerve, used)
        return asked / clip(swerve, 1.0, settings.most_swerve_excess)

    def _turn(self, elapsed: float, heading: float) -> None:
        fastest = self.turn_limit() / self.step_time
        lead = wrapped(self.direction - heading) * math.copysign(1.0, self.turn_rate)
        self.lost_turn = max(abs(self.turn_rate) - fastest, 0.0)
        self.turn_rate = clip(self.turn_rate, -fastest, fastest)
        if lead < self._able.settings.heading_lead:
            self.direction += self.turn_rate * elapsed
