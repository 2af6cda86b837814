"""Balance on one foot: by the pressure, then by the step's time and place."""

import math

from surefoot._geometry import along, boxed, clip, facing
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.course import Course
from surefoot.walking._gait.cycle import FeetGoals, StepCycle, StepPlan
from surefoot.walking._gait.ground import Ground
from surefoot.walking._gait.reach import from_stance, to_stance
from surefoot.walking._gait.steering import Steering


class SingleSupport:
    """Fills in the plan while a foot is in the air."""

    _able: Abilities
    _senses: Senses
    _cycle: StepCycle
    _feet: FeetGoals

    def __init__(self, able: Abilities, senses: Senses, cycle: StepCycle, feet: FeetGoals) -> None:
        self._able, self._senses, self._cycle, self._feet = able, senses, cycle, feet

    def step(self, plan: StepPlan, course: Course, steering: Steering) -> None:
        able, settings, senses, side = (
            self._able,
            self._able.settings,
            self._senses,
            self._cycle.stance,
        )
        stance, omega, leg = senses.foot(side), senses.frequency, able.biped.leg
        changeover = steering.double_support / 2  # after the landing
        due = (1 - self._cycle.progress) * (steering.step_time - 2 * changeover)
        target, growth = course.nominal + course.offset, math.exp(omega * (due + changeover))
        self._press(plan, target, growth)
        self._roll(plan, steering, growth)

        # The growth that best meets the target, weighed against a change of the step's time.
        lean = senses.capture_point - plan.pressure
        tolerance = settings.foothold_tolerance * (
            settings.stair_tolerance if steering.careful else 1.0
        )
        stiffness, pull = (
            (tolerance * leg / (settings.time_tolerance * growth)) ** 2,
            abs(lean) ** 2,
        )
        best = (pull * along(target - plan.pressure, lean) + stiffness * growth) / (
            pull + stiffness
        )
        soonest = min(self._soonest(plan, course, steering), plan.time_left + senses.elapsed)
        left = math.log(max(best, 1.0)) / omega - changeover
        plan.time_left = left = max(clip(left, soonest, settings.longest_delay * due), 0.0)

        miss = plan.pressure + lean * math.exp(omega * (left + changeover)) - target
        plan.error = lean + (plan.pressure - target) / growth
        # The next sole can make up a small miss, and lets the step be where it was asked for.
        small = max(1 - abs(miss) / (settings.small_miss * leg), 0.0)
        miss -= (
            boxed(miss / stance.axis, settings.next_sole * able.usable_sole * small) * stance.axis
        )
        wanted = to_stance(stance, side, course.nominal + miss)
        allowed = course.reach.nearest(wanted, course.yaw - stance.yaw)
        before, plan.foothold = plan.foothold, from_stance(stance, side, allowed)
        plan.excess = (course.nominal + miss - plan.foothold) / growth
        plan.foothold_z, plan.clearance = plan.ground, 0.0
        ground = course.ground
        if ground is None:
            plan.foothold_z += course.footing.rise_to(plan.foothold)
        else:
            if steering.careful:
                self._keep_off_edges(plan, course, ground, before, miss / growth)
            # Only differences count, since an estimated height drifts.
            plan.foothold_z += ground.z(plan.foothold) - ground.z(stance.place)

    def _press(self, plan: StepPlan, target: complex, growth: float) -> None:
        """The pressure within the sole that comes nearest to sending the capture point there."""
        able, stance = self._able, self._senses.foot(self._cycle.stance)
        goal = self._feet.of(self._cycle.stance)
        gain = 1 / (max(growth, math.exp(able.settings.shortest_horizon)) - 1)
        middle = stance.place + able.usable_middle * stance.axis
        wanted = gain * ((self._senses.capture_point - middle) * growth - (target - middle))
        within = boxed(wanted / stance.axis, able.usable_sole)
        if goal.bearing == "toe":
            within = complex(able.biped.sole.real - able.usable_middle, within.imag)
        plan.pressure = middle + within * stance.axis
        plan.ground = goal.floor(stance, able.biped.sole.real)

    def _roll(self, plan: StepPlan, steering: Steering, growth: float) -> None:
        """A pressure that moves forward spares the knee, and acts as its weighted mean."""
        able, stance = self._able, self._senses.foot(self._cycle.stance)
        plan.rolling = 0j
        if steering.careful or self._feet.of(self._cycle.stance).bearing != "sole":
            return
        lead = (1 - math.log(growth) / (growth - 1)) / self._senses.frequency
        back = able.rolling * able.settings.heel_to_toe * steering.velocity.real * lead
        ahead = along(plan.pressure - stance.place, stance.axis) - able.usable_middle
        most = able.usable_sole.real
        plan.rolling = (clip(ahead - back, -most, most) - ahead) * stance.axis

    def _keep_off_edges(
        self, plan: StepPlan, course: Course, ground: Ground, before: complex, error: complex
    ) -> None:
        settings, leg, axis = self._able.settings, self._able.biped.leg, facing(course.yaw)
        place: complex = ground.foothold(plan.foothold, axis)
        # A change of stair is too coarse a remedy for a small error of the capture point.
        committed = self._cycle.progress > settings.committed
        kept = before if committed else course.nominal
        keeps = committed or abs(along(error, axis)) < settings.strayed * leg
        if keeps and abs(ground.z(place) - ground.z(kept)) > settings.stair * leg:
            place = kept + 1j * axis * along(place - kept, 1j * axis)
        start, plan.foothold = self._cycle.lifted_from, place
        plan.clearance = ground.highest(start, place) - max(ground.z(start), ground.z(place))

    def _soonest(self, plan: StepPlan, course: Course, steering: Steering) -> float:
        """The least time in which the swing foot can get to its foothold and come down."""
        able, settings, leg = self._able, self._able.settings, self._able.biped.leg
        foot = self._senses.foot(1 - self._cycle.stance)
        # Unless speed or balance demands it, a foot is not hurried so much that it would skid.
        haste = max(
            abs(plan.foothold - course.nominal) / (settings.hasty_miss * leg),
            settings.hasty_speed * abs(steering.eager_velocity) / able.top_speed,
        )
        most = clip(haste**2, settings.leisure, 1.0) * able.swing_acceleration
        way, fall = plan.foothold - foot.place, self._senses.capture_point - plan.pressure
        # A foot that has gone too far the way of the fall does better to land than to come back.
        way -= min(along(way, fall), 0.0) * fall
        distance, across = abs(way) - settings.near_enough * leg, 0.0
        if distance > 0:
            speed = along(foot.velocity, way) * abs(way)
            across = (2 * math.sqrt(speed * speed / 2 + most * distance) - speed) / most
        climb = math.sqrt(abs(plan.foothold_z - self._cycle.lifted_z) / leg)
        shortest = (settings.quickest_swing + settings.climb_time * climb) * able.biped.time_scale
        return max(across, (1 - self._cycle.progress) * shortest)
