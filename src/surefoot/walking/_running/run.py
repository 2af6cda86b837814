"""Running: one foot on the ground, then none. It also catches a push that no walk would."""

import math

from surefoot._geometry import (
    Follower,
    along,
    clip,
    dot,
    euler_quaternion,
    facing,
    smoothstep,
    wrapped,
)
from surefoot.body import Senses, SwingPath, Targets
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.cycle import StepCycle, StepPlan
from surefoot.walking._gait.footing import Footing
from surefoot.walking._gait.steering import Steering
from surefoot.walking._running.leg import RunningLeg
from surefoot.walking._running.pace import Pace
from surefoot.walking._running.settings import RunSettings
from surefoot.walking._running.stance import Stance

_PITCH_RATE: float = 16.0  # in sqrt(g/z), with which a foot's pitch follows
_MOST_PER_TICK: float = 0.4


class Run:
    """Takes the gait's steps over, and hands them back as a foot lands.

    Attributes:
        foothold: Of the next foot to land, and `foothold_z` its height.
    """

    settings: RunSettings
    active: bool
    airborne: bool
    foothold: complex
    foothold_z: float
    _able: Abilities
    _senses: Senses
    _steering: Steering
    _footing: Footing
    _cycle: StepCycle
    _pace: Pace
    _stance: Stance
    _legs: list[RunningLeg]
    _heading: Follower
    _catches: bool
    _age: float
    _flown: float  # s of this flight
    _flight: float  # and its planned length

    def __init__(
        self,
        able: Abilities,
        settings: RunSettings,
        senses: Senses,
        steering: Steering,
        footing: Footing,
        cycle: StepCycle,
        dt: float,
        catches: bool,
    ) -> None:
        biped, self.settings, self.active, self.airborne = able.biped, settings, False, False
        self._able, self._senses, self._steering = able, senses, steering
        self._footing, self._cycle, self._catches = footing, cycle, catches
        self._pace = Pace(able, settings, senses, steering)
        self._stance, self._legs = Stance(able, settings, senses, self._pace, footing), []
        rate = min(_PITCH_RATE * biped.frequency, _MOST_PER_TICK / dt)
        for side in range(2):
            path = SwingPath(biped, dt, settings.overdrive * able.swing_acceleration, rate)
            self._legs.append(RunningLeg(able, settings, senses, side, path))
        self._heading = Follower(settings.yaw_frequency * biped.frequency, math.inf)

    def is_ordered(self) -> bool:
        """By the speed."""
        return self._steering.may_fly() and self._steering.outruns_walk and self._is_fast()

    def is_needed(self, plan: StepPlan) -> bool:
        """By a walk in trouble."""
        settings, steering, leg = self.settings, self._steering, self._able.biped.leg
        soon = plan.time_left < settings.landing_first * self._able.biped.time_scale
        if (soon and self._cycle.swinging) or self._senses.pushing or not steering.may_fly():
            return False
        if abs(self._pace.error()) < settings.jolt:
            return False
        # A body that only lags behind its orders is no cause: a shorter step mends that.
        due = steering.velocity * facing(self._senses.heading) * self._able.biped.time_scale
        error = plan.error - clip(along(plan.error, due), -1.0, 0.0) * due
        return abs(error) > settings.alarm * leg or abs(plan.excess) > settings.beyond_reach * leg

    def begin(self) -> None:
        cycle = self._cycle
        if cycle.swinging:
            self._leg(1 - cycle.stance).carry_on(cycle.progress, cycle.lifted_z)
        else:
            self._leg(1 - cycle.stance).lift_off()
            cycle.lift(self._senses.foot(1 - cycle.stance))
        self.active, self._age = True, 0.0
        self._heading.start(self._senses.heading, self._steering.turn_rate)
        self._pace.begin()
        self._land(cycle.stance, 1 - self.settings.first_haste * cycle.progress)

    def advance(self) -> None:
        """Move the phase on. It is no longer `active` if a foot has landed that may walk on."""
        senses, stance = self._senses, self._stance
        self._age += senses.elapsed
        if not self.airborne:
            if not stance.advance():
                self._take_off()
            return
        self._flown += senses.elapsed
        if self._has_landed():
            self.active = not self._may_walk()
            self._steering.judge_step(self._error() * self._pace.flight_time)
            self._cycle.land()
            self._cycle.lift(senses.foot(stance.side))
            self._land(1 - stance.side, 1.0)
            self._footing.count_step(stance.side)

    def is_flat(self) -> bool:
        """Whether the stance foot is pressed flat on the ground."""
        foot, stance = self._senses.foot(self._stance.side), self._stance
        pressed = not self._senses.weighs or foot.load > self._able.biped.weight
        return pressed and 0.5 < stance.age / (self.settings.earliest_toe_off * stance.end) < 1

    def ground(self) -> float:
        """The height under the last foot to land."""
        return self._stance.ground

    def swing_velocity(self) -> tuple[float, ...]:
        path = self._leg(1 - self._stance.side).path
        return path.ground.velocity.real, path.ground.velocity.imag, path.z.velocity

    def write(self, targets: Targets) -> None:
        able, senses, pace, stance = self._able, self._senses, self._pace, self._stance
        side, height = stance.side, max(senses.com_z - stance.ground, able.biped.leg / 2)
        spin = -1j * senses.roll_momentum / (able.biped.mass * height)
        left = self._flight - self._flown if self.airborne else stance.end - stance.age
        left += 0.0 if self.airborne else pace.flight_time
        yaw = self._turned(senses.foot(side).yaw, left + pace.stance_time / 2)
        if self.airborne:
            targets.pressure = targets.com = ()
            velocity = senses.com_velocity + spin
            com = senses.com + senses.com_velocity * max(left, 0.0)
        else:
            stance.write(targets, spin, pace.wanted(side, yaw), self._leg(side).path)
            velocity = stance.velocity
            com = stance.com + (velocity - spin) * pace.flight_time
        place = pace.place(1 - side, velocity, yaw)
        self.foothold = com + place - able.usable_middle * facing(yaw)
        self.foothold_z = stance.ground + self._footing.rise_to(self.foothold)
        self._leg(1 - side).follow(
            targets.foot(1 - side), self.foothold, self.foothold_z, yaw, left
        )
        if self.airborne:
            axis, shortest = facing(yaw), self.settings.shortest_stance * able.biped.time_scale
            time = stance.lasts(
                1 - side, -place / axis, senses.com_velocity / axis, pace.stance_time
            )
            time = max(time, shortest) + pace.flight_time
            velocity, left = pace.after(velocity, place), max(left, 0.0) + time
            yaw = self._turned(yaw, left + pace.stance_time / 2)
            goal = com + (velocity - spin) * time + pace.place(side, velocity, yaw)
            z = stance.ground + self._footing.rise_to(goal)
            self._leg(side).follow(targets.foot(side), goal, z, yaw, left)
        self._rock(targets)

    def _leg(self, side: int) -> RunningLeg:
        return self._legs[side]

    def _land(self, side: int, share: float) -> None:
        self.airborne = False
        self._leg(0).slope = self._leg(1).slope = self._footing.slope
        self._pace.count_step(self._age)
        self._stance.begin(side, share)

    def _take_off(self) -> None:
        settings, senses, pace, side = self.settings, self._senses, self._pace, self._stance.side
        self.airborne, self._flown = True, 0.0
        self._leg(side).lift_off()
        g, foot, footing = self._able.biped.gravity, senses.foot(1 - side), self._footing
        climb = senses.com_climb - dot(footing.slope, senses.com_velocity)
        drop = senses.com_z - self.ground() - footing.rise_to(senses.com) - pace.height
        fall = (climb + math.sqrt(max(climb * climb + 2 * g * drop, 0.0))) / g
        far = abs(self.foothold - foot.place - pace.flight_time / 3 * foot.velocity)
        need = settings.flight_need * 2 * math.sqrt(far / self._able.swing_acceleration)
        self._flight = clip(
            max(fall, need),
            settings.shortest_flight * pace.flight_time,
            settings.longest_flight * pace.flight_time,
        )

    def _has_landed(self) -> bool:
        late = self._flown >= self.settings.earliest_landing * self._flight
        return late and self._leg(1 - self._stance.side).has_landed(self._flight - self._flown)

    def _error(self) -> float:
        """Of the speed in flight."""
        senses = self._senses
        return abs(senses.com_velocity - self._pace.wanted(self._stance.side, senses.heading))

    def _may_walk(self) -> bool:
        settings, senses, biped = self.settings, self._senses, self._able.biped
        calm = self._error() < settings.calm * biped.com_height / biped.time_scale
        slow = abs(senses.com_velocity) < settings.breaking_speed * self._able.top_speed
        if self._is_fast():
            return calm and self._catches
        return calm and slow and senses.uprightness > settings.level

    def _is_fast(self) -> bool:
        return self._steering.velocity.real > self.settings.breaking_speed * self._able.top_speed

    def _turned(self, yaw: float, ahead: float) -> float:
        """The heading of a foot that follows one at `yaw`, and is to be right in `ahead` s."""
        steering = self._steering
        wanted = self._senses.start_heading + steering.direction + steering.turn_rate * ahead
        most = self.settings.turn_out * steering.turn_limit()
        return yaw + clip(wrapped(wanted - yaw), -most, most)

    def _rock(self, targets: Targets) -> None:
        """In flight the trunk must take up the legs' changes of momentum, so it is let rock."""
        biped, settings, senses, pace = self._able.biped, self.settings, self._senses, self._pace
        stance, heading = self._stance, self._heading
        time = pace.stance_time * min(stance.age / stance.end, 1.0)
        time += min(self._flown, pace.flight_time) if self.airborne else 0.0
        steady = 1 - smoothstep(abs(pace.error()) / settings.upset)
        speed = dot(senses.com_velocity, facing(senses.heading)) * steady * biped.time_scale
        speed, rate = speed / biped.com_height, math.tau / pace.period()
        nod = settings.nod * speed * facing(rate * time - settings.nod_phase)
        twirl = (-1 if stance.side else 1) * settings.twirl * speed * facing(rate * time / 2)
        heading.follow(senses.heading, self._steering.turn_rate, 0.0, senses.elapsed)
        across = 1j * facing(heading.position)
        spin, push = -rate * nod.imag * across, -rate * rate * nod.real * across
        targets.pelvis = (
            *euler_quaternion(0.0, nod.real, heading.position + twirl.real),
            *(spin.real, spin.imag, heading.velocity - rate / 2 * twirl.imag),
            *(push.real, push.imag, -rate * rate / 4 * twirl.real),
        )
        targets.trunk = targets.pelvis_height = targets.momentum = ()
