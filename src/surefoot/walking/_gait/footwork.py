"""What the four primitives of a step do with the feet."""

import math
from typing import Any

from surefoot._geometry import along, smoothstep
from surefoot.body import Ankle, Arch, Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.cycle import FeetGoals, StepCycle, StepPlan
from surefoot.walking._gait.footing import Footing
from surefoot.walking._gait.steering import Steering


class Footwork:
    """Moves the step cycle on, and writes the feet's goals.

    Attributes:
        arch: The swing foot's lift, for its rates.
        rear_load: The share of the weight that is left to the rear foot.
    """

    arch: Arch
    rear_load: float
    _able: Abilities
    _senses: Senses
    _steering: Steering
    _cycle: StepCycle
    _feet: FeetGoals
    _plan: StepPlan
    _footing: Footing
    _pitch: float  # of the foot that the running primitive turns, as that began

    def __init__(
        self,
        able: Abilities,
        senses: Senses,
        steering: Steering,
        cycle: StepCycle,
        feet: FeetGoals,
        plan: StepPlan,
        footing: Footing,
    ) -> None:
        self._able, self._senses, self._steering = able, senses, steering
        self._cycle, self._feet, self._plan, self._footing = cycle, feet, plan, footing
        self.arch, self.rear_load, self._pitch = Arch(able.settings.steepness), 1.0, 0.0

    def rest(self) -> None:
        """What holds unless a primitive asks for something else."""
        self._feet.left.pitch_rate = self._feet.right.pitch_rate = 0.0
        if not self._cycle.walking:
            self._feet.left.bearing = self._feet.right.bearing = "sole"

    def transfer_weight(self) -> None:
        self._feet.of(self._cycle.stance).bearing = "sole"
        self._unload_rear_foot()

    def lift_off(self) -> None:
        swing = 1 - self._cycle.stance
        self._cycle.lift(self._senses.foot(swing))
        self._feet.of(swing).bearing, self._pitch = "air", self._senses.foot(swing).pitch

    def resume(self) -> None:
        """Carry on with a swing that a run began."""
        self._feet.of(self._cycle.stance).bearing = "sole"
        self.lift_off()
        self._cycle.swing_to(self._able.settings.resumed)

    def bend(self, goals: Any) -> None:
        self._swing(goals, self._able.settings.top)
        # The toes keep dropping for a moment, as they were, before they come up.
        share = smoothstep(self._cycle.progress / self._able.settings.top)
        self._turn_swing_foot(self._pitch * (1 - share / 2))

    def begin_stretching(self) -> None:
        self._pitch = self._feet.of(1 - self._cycle.stance).pitch

    def stretch(self, goals: Any) -> None:
        self._swing(goals, 1.0)
        settings = self._able.settings
        # The toes rise no further than they can come down gently while both feet support.
        time = settings.sole_down * self._steering.double_support / self._able.biped.time_scale
        wanted = settings.heel_strike * self._rolling_step(self._plan.foothold)
        raised = self._footing.incline(1 - self._cycle.stance)
        raised -= min(wanted, settings.roll_speed * time)
        share = smoothstep(
            (self._cycle.progress - settings.top) / (settings.toes_up_by - settings.top)
        )
        self._turn_swing_foot(self._pitch + share * (raised - self._pitch))

    def touch_down(self) -> None:
        self._cycle.land()
        goal = self._feet.of(self._cycle.stance)
        self._pitch = self._senses.foot(self._cycle.stance).pitch
        raised = self._footing.incline(self._cycle.stance) - max(goal.pitch, self._pitch)
        on_heel = raised > self._able.settings.least_roll
        goal.bearing = "heel" if on_heel and self._able.biped.ankles else "sole"

    def lower_sole(self) -> None:
        settings, goal = self._able.settings, self._feet.of(self._cycle.stance)
        time = settings.sole_down * self._steering.double_support
        turn = self._footing.incline(self._cycle.stance) - self._pitch
        goal.pitch = self._pitch + turn * min(self._cycle.rolled / settings.sole_down, 1.0)
        goal.pitch_rate = settings.roll_feed * turn / time
        self._unload_rear_foot()

    def step_back(self) -> None:
        """Toes that have met the edge of a step give the weight back, to step again, further."""
        goal = self._feet.of(self._cycle.stance)
        goal.bearing, goal.pitch = "toe", 0.0
        self._cycle.step_back()

    def spare_stance_ankle(self) -> None:
        """Let the stance heel rise, once the robot can go on with its pressure at the toes."""
        able, side = self._able, self._cycle.stance
        stance = self._senses.foot(side)
        past = along(self._senses.capture_point - stance.place, stance.axis) > able.biped.sole.real
        strong = able.tiptoe_load >= able.settings.tiptoe_load
        goal = self._feet.of(side)
        down = stance.pitch - self._footing.incline(side) < able.settings.least_roll
        if (goal.bearing == "toe" or (past and strong)) and not self._spare_ankle(side) and down:
            goal.bearing = "sole"

    def _spare_ankle(self, side: int) -> bool:
        """Raise a supporting foot's heel if its ankle can bend no further. Returns whether so."""
        least = self._least_pitch(side)
        if least <= self._senses.foot(side).pitch:
            return False
        self._feet.of(side).bearing, self._feet.of(side).pitch = "toe", least
        return True

    def _turn_swing_foot(self, pitch: float) -> None:
        side = 1 - self._cycle.stance
        self._feet.of(side).pitch = max(pitch, self._least_pitch(side))

    def _least_pitch(self, side: int) -> float:
        """That the ankle's range will soon allow a foot."""
        biped, settings, foot = self._able.biped, self._able.settings, self._senses.foot(side)
        if not biped.ankles:
            return -math.inf
        ankle: Ankle = biped.ankles[side]
        angle = foot.ankle + settings.ankle_lookahead * biped.time_scale * foot.ankle_rate
        return foot.pitch + ankle.way * (angle - ankle.limit) + settings.ankle_margin

    def _rolling_step(self, other: complex) -> float:
        """How far, in legs, `other` is ahead of the stance foot, if that calls for heel and toe."""
        biped, stance = self._able.biped, self._senses.foot(self._cycle.stance)
        if not biped.ankles or self._steering.velocity.real <= 0 or self._steering.careful:
            return 0.0
        ahead = ((other - stance.place) / stance.axis).real / biped.leg
        if ahead <= 0 and self._cycle.swinging:
            return 0.0
        share = smoothstep(abs(ahead) / self._able.settings.shortest_roll - 1)
        return ahead * share * self._able.rolling

    def _unload_rear_foot(self) -> None:
        cycle, settings, elapsed = self._cycle, self._able.settings, self._senses.elapsed
        rear, goal = self._senses.foot(1 - cycle.stance), self._feet.of(1 - cycle.stance)
        rolled = elapsed / self._steering.double_support
        cycle.shift_weight(self._plan.transfer_rate * elapsed, rolled)
        self.rear_load = 1 - cycle.transfer
        raised = min(settings.toe_off * -self._rolling_step(rear.place), settings.most_toe_off)
        if self._spare_ankle(1 - cycle.stance):
            return
        if goal.bearing == "sole":
            goal.pitch = rear.pitch
            in_time = cycle.transfer < settings.latest_toe_off
            propped = self._footing.incline(1 - cycle.stance) - rear.pitch > settings.propped
            holds = self.rear_load <= self._able.tiptoe_load and not propped
            if raised > settings.least_roll and in_time and holds and not self._edges_in_line():
                goal.bearing = "toe"
        elif cycle.rolled < settings.longest_toe_off:
            goal.pitch += max(raised, 0.0) * rolled

    def _edges_in_line(self) -> bool:
        """Whether the rear toes and a front heel, on their own, would leave no area of support."""
        biped, side = self._able.biped, self._cycle.stance
        front, rear = self._senses.foot(side), self._senses.foot(1 - side)
        gap = along(front.place - rear.place, front.axis) - biped.foot_length
        near = abs(gap) < self._able.settings.least_gap * biped.leg
        return near and self._feet.of(side).bearing == "heel"

    def _landing(self) -> float:
        """The steepness of the way down: gentle, unless speed or balance needs the foot soon."""
        able, settings = self._able, self._able.settings
        brisk = abs(self._steering.velocity) / (settings.brisk * able.top_speed)
        haste = smoothstep(max(brisk, abs(self._plan.error) / (settings.hurry * able.biped.leg)))
        return settings.soft_landing + haste * (settings.landing_steepness - settings.soft_landing)

    def _swing(self, goals: Any, last: float) -> None:
        """Aim at the foothold, along an arch whose pace follows the time that balance leaves.

        The progress waits at `last` until the next primitive starts.
        """
        able, plan, cycle, elapsed = self._able, self._plan, self._cycle, self._senses.elapsed
        goals.foothold = (plan.foothold.real, plan.foothold.imag, plan.foothold_z)
        if cycle.progress >= 1:
            speed = able.settings.search_speed * able.biped.com_height / able.biped.time_scale
            speed += able.settings.search_gain * abs(self._steering.velocity)
            gained = able.settings.search_acceleration * able.biped.gravity * elapsed
            self.arch.sink(min(speed, max(-self.arch.rate, 0.0) + gained))
            goals.lift += self.arch.rate * elapsed
            return
        pace = (1 - cycle.progress) / max(plan.time_left, elapsed, 1e-9)
        cycle.swing_to(min(cycle.progress + pace * elapsed, max(last, cycle.progress)))
        self.arch.landing = self._landing()
        # A hurried step has no time to lift the foot high.
        room = able.settings.lift_room * able.swing_acceleration / max(pace, 1e-9) ** 2
        self.arch.at(min(self._steering.foot_lift, room) + plan.clearance, cycle.progress, pace)
        goals.lift = self.arch.lift
