"""A jump from both feet: sink, push off, fly, absorb the landing, and rise."""

import dataclasses
import math

from surefoot._geometry import Quintic, along, boxed, clip, euler_quaternion, facing
from surefoot.body import RankTable, Senses, Shortfall, Skill, SwingPath, Targets
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._running.foresight import Foresight
from surefoot.walking._running.jump_plan import JUMPING, JumpPlan, plan_jump
from surefoot.walking._running.leg import RunningLeg
from surefoot.walking._running.settings import RUNNING

_PHASES = ("sinking", "push_off", "flight", "landing", "rising", "standing")
_SINKING, _PUSH_OFF, _FLIGHT, _LANDING, _RISING, _DONE = range(6)
_PIECES = 6


class JumpSkill(Skill):
    """Does the jump that waits, from a stand, and ends on both feet."""

    def __init__(self, able: Abilities, table: RankTable, dt: float) -> None:
        self._able, self.table, self._dt = able, table, dt
        self.fall_height, self.fall_tilt = able.settings.fall_height, able.settings.fall_tilt
        self._height, self._thrust, self._pitch = Quintic(), Quintic(), Quintic()
        self._foresight = Foresight(able.biped.gravity, able.biped.leg / 2)

    def reset(self) -> None:
        self.waiting: JumpPlan | None = None
        self._shortfalls: tuple[Shortfall, ...] = ()
        self._ended: float | None = None
        self._stage = _DONE

    def ask(self, height: float, forward: float, now: float | None) -> tuple[Shortfall, ...]:
        """Returns how it will fall short. `now` is the time of the last tick, if there was one."""
        plan = plan_jump(self._able, height, forward)
        self.waiting, self._shortfalls = plan if plan.height else None, plan.shortfalls
        self._ended = now
        return plan.shortfalls

    def shortfalls(self, now: float) -> tuple[Shortfall, ...]:
        busy = self.waiting is not None or self._stage != _DONE
        self._ended = now if self._ended is None else self._ended
        recent = now < self._ended + JUMPING.notice * self._able.biped.time_scale
        return self._shortfalls if busy or recent else ()

    def phase(self) -> str:
        return _PHASES[self._stage]

    def may_enter(self, senses: Senses) -> bool:
        """Nothing in a jump can mend a drift, so it waits for a still body."""
        biped = self._able.biped
        return abs(senses.com_velocity) < JUMPING.still * biped.com_height / biped.time_scale

    def may_leave(self) -> bool:
        return self._stage == _DONE

    def finished(self) -> bool:
        return self._stage == _DONE and self.waiting is None

    def heeds_loads(self) -> bool:
        return False

    def need_of_arms(self) -> str:
        return "a jump needs the arms at its sides"

    def enter(self, senses: Senses, targets: Targets) -> None:
        self._senses, self._stage, self._age, self._duration = senses, _DONE, 0.0, 0.0
        self._heading = senses.heading

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        self._age += senses.elapsed
        self._advance(leaving)
        targets.posture[0], targets.posture[1] = self._able.biped.posture, 0.0
        if self._stage == _FLIGHT:
            self._fly(targets)
        else:
            self._bear(targets)

    def _advance(self, leaving: bool) -> None:
        senses, stage, over = self._senses, self._stage, self._age >= self._duration
        if stage == _DONE and self.waiting is not None and not leaving:
            self._plan, self.waiting = self.waiting, None
            self._sink()
        elif stage == _SINKING and self._needs_a_step():
            reason = "it lost its balance as it set off"
            self._shortfalls = (Shortfall("jump", self._plan.height, "m", reason),)
            self._stage, self._ended = _DONE, senses.time
        elif stage == _SINKING and over:
            self._push_off()
        elif stage == _PUSH_OFF and (over or senses.com_z >= self._top):
            self._take_off()
        elif stage == _FLIGHT and self._has_landed():
            self._land()
        elif stage == _LANDING and over:
            self._rise()
        elif stage == _RISING and (over or self._needs_a_step()):
            self._stage, self._ended = _DONE, senses.time

    def _begin(self, stage: int, duration: float, pitch: float) -> None:
        """The trunk goes on from where it is commanded to this `pitch`."""
        self._pitch.start(self._pitch.position, self._pitch.velocity, 0.0)
        self._pitch.end(pitch, 0.0, 0.0, duration)
        self._stage, self._age, self._duration = stage, 0.0, duration

    def _sink(self) -> None:
        biped, senses, plan = self._able.biped, self._senses, self._plan
        self._ground, self._heading = (senses.foot(0).z + senses.foot(1).z) / 2, senses.heading
        straight = biped.hip_height - biped.ankle_height
        self._top = self._ground + biped.com_height
        self._top += (JUMPING.extension * biped.leg - straight) / JUMPING.hip_lead
        climb = math.sqrt(2 * biped.gravity * plan.height)
        flight = 2 * climb / biped.gravity
        self._speed = plan.forward / (flight + JUMPING.run_up * biped.time_scale)
        self._goal = self._middle() + plan.forward * facing(self._heading)
        self._thrust_time, time = 2 * plan.depth / climb, JUMPING.sink_time * biped.time_scale
        self._thrust.start(self._top - plan.depth, 0.0, 0.0)
        self._thrust.end(self._top, climb, 0.0, self._thrust_time)
        self._height.start(senses.com_z, senses.com_climb, 0.0)
        self._height.end(self._top - plan.depth, 0.0, 0.0, time)
        self._pitch.start(0.0, 0.0, 0.0)
        self._begin(_SINKING, time, plan.bow)

    def _push_off(self) -> None:
        self._height, self._thrust = self._thrust, self._height
        self._stage, self._age, self._duration = _PUSH_OFF, 0.0, self._thrust_time

    def _take_off(self) -> None:
        able, biped, senses = self._able, self._able.biped, self._senses
        climb = max(senses.com_climb, biped.gravity * self._dt)
        settings = dataclasses.replace(
            RUNNING,
            lift=JUMPING.tuck * climb**2 / (2 * biped.gravity * biped.leg),
            steepness=JUMPING.steepness,
            **dict.fromkeys(["lift_gain", "slide", "loose_until"], 0.0),
            skew=JUMPING.skew,
            level_by=0.5,
            jerk=1.0,
        )
        self._legs = []
        for side in range(2):
            path = SwingPath(biped, self._dt, able.swing_acceleration, 8 * biped.frequency)
            self._legs.append(RunningLeg(able, settings, senses, side, path))
            self._legs[side].lift_off()
        self._apart = senses.foot(0).place - senses.foot(1).place
        self._stage, self._age, self._duration = _FLIGHT, 0.0, 2 * climb / biped.gravity

    def _has_landed(self) -> bool:
        late = self._age > self._duration / 2
        return late and any(leg.has_landed(self._duration - self._age) for leg in self._legs)

    def _land(self) -> None:
        biped, senses = self._able.biped, self._senses
        self._ground = min(senses.foot(0).z, senses.foot(1).z)
        fall = max(-senses.com_climb, 0.1 * biped.com_height * biped.frequency)
        depth = self._plan.depth
        self._height.start(senses.com_z, senses.com_climb, 0.0)
        self._height.end(senses.com_z - depth, 0.0, 0.0, 2 * depth / fall)
        self._pitch.start(senses.pelvis_pitch(), 0.0, 0.0)
        self._begin(_LANDING, 2 * depth / fall, self._plan.bow)

    def _rise(self) -> None:
        biped = self._able.biped
        time = JUMPING.rise_time * biped.time_scale
        self._height.start(self._height.position, 0.0, 0.0)
        self._height.end(self._ground + biped.com_height, 0.0, 0.0, time)
        self._begin(_RISING, time, 0.0)

    def _needs_a_step(self) -> bool:
        beyond = self._senses.capture_point - self._within_feet(self._senses.capture_point)
        return abs(beyond) > self._able.settings.step_margin * self._able.biped.leg

    def _middle(self) -> complex:
        senses = self._senses
        middle = (senses.foot(0).place + senses.foot(1).place) / 2
        return middle + self._able.usable_middle * facing(self._heading)

    def _within_feet(self, point: complex) -> complex:
        left, right = self._senses.foot(0), self._senses.foot(1)
        span, axis = left.place - right.place, facing(self._heading)
        middle = self._middle()
        middle += clip(along(point - middle, span), -0.4, 0.4) * span
        return middle + boxed((point - middle) / axis, self._able.usable_sole) * axis

    def _spin(self) -> complex:
        return -1j * self._senses.roll_momentum / (self._able.biped.mass * self._senses.height)

    def _pressure(self) -> complex:
        senses, middle, foresight = self._senses, self._middle(), self._foresight
        if self._stage > _FLIGHT:
            rate = senses.frequency * (JUMPING.catch if self._stage == _LANDING else 1.0)
            capture = senses.com + (senses.com_velocity + self._spin()) / rate
            return capture + JUMPING.gain * (capture - middle)
        foresight.start(senses.com - middle, senses.com_velocity, self._spin())
        foresight.follow(self._height, self._ground, self._age, self._duration, _PIECES)
        if self._stage == _SINKING:
            foresight.follow(self._thrust, self._ground, 0.0, self._thrust_time, _PIECES)
        sway = max(-foresight.velocity_slope, senses.frequency)
        return middle + (foresight.velocity - self._speed * facing(self._heading)) / sway

    def _bear(self, targets: Targets) -> None:
        biped, height, pitch = self._able.biped, self._height, self._pitch
        pressure, age = self._within_feet(self._pressure()), min(self._age, self._duration)
        targets.pressure = (pressure.real, pressure.imag, self._ground)
        height.at(age)
        z, climb, push = height.position, height.velocity, height.acceleration
        targets.com = (0.0, 0.0, z, 0.0, 0.0, climb, 0.0, 0.0, push)
        pitch.at(age)
        across = 1j * facing(self._heading)
        spin, turn = across * pitch.velocity, across * pitch.acceleration
        attitude = euler_quaternion(0.0, pitch.position, self._heading)
        targets.pelvis = (*attitude, spin.real, spin.imag, 0.0, turn.real, turn.imag, 0.0)
        targets.momentum, targets.momentum_effort = (), 1.0
        if self._stage == _PUSH_OFF:
            # No turn can be mended in flight, but for what the legs' swing forward takes up.
            # The twist is held too, or a task below balance would take it.
            spin = -JUMPING.back_spin * biped.mass * biped.leg * self._speed * across
            targets.pelvis, targets.momentum = (), (spin.real, spin.imag, 0.0, 0.0, 0.0, 0.0)
        for foot in targets.feet:
            foot.bearing, foot.most_force = "sole", JUMPING.most_force * biped.weight
            foot.least_force = self._able.settings.least_force * biped.weight

    def _fly(self, targets: Targets) -> None:
        """The feet go where they were told, as far as their soles can then stop the body."""
        able, senses, left = self._able, self._senses, self._duration - self._age
        axis = facing(self._heading)
        capture = senses.com + senses.com_velocity * max(left, 0.0)
        capture += (senses.com_velocity + self._spin()) / (JUMPING.catch * able.biped.frequency)
        middle = capture + boxed((self._goal - capture) / axis, able.usable_sole / 3) * axis
        middle -= able.usable_middle * axis
        for side, leg in enumerate(self._legs):
            goal = middle + (0.5 - side) * self._apart
            leg.follow(targets.foot(side), goal, self._ground, self._heading, left)
        targets.pressure = targets.com = targets.pelvis = targets.momentum = ()
