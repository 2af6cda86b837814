"""Balance on both feet: by the pressure, and by how soon the rear foot is let go."""

import math

from surefoot._geometry import along, boxed, clip, smoothstep
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.course import Course
from surefoot.walking._gait.cycle import FeetGoals, StepCycle, StepPlan
from surefoot.walking._gait.steering import Steering


class DoubleSupport:
    """Fills in the plan while the robot stands, or shifts its weight."""

    _able: Abilities
    _senses: Senses
    _cycle: StepCycle
    _feet: FeetGoals
    _waited: float  # s for which this transfer has waited for the body
    _rear_share: float  # of the load, in the pressure last found

    def __init__(self, able: Abilities, senses: Senses, cycle: StepCycle, feet: FeetGoals) -> None:
        self._able, self._senses, self._cycle, self._feet = able, senses, cycle, feet
        self._waited = self._rear_share = 0.0

    def begin(self) -> None:
        self._waited = 0.0

    def beyond_feet(self) -> complex:
        """How far the capture point lies from any pressure that the feet can give."""
        return self._senses.capture_point - self._nearest(self._senses.capture_point, 0, 1.0)

    def stand(self, plan: StepPlan) -> None:
        """Bring the capture point to the middle of the feet."""
        settings, capture = self._able.settings, self._senses.capture_point
        left, right = self._senses.foot(0), self._senses.foot(1)
        middle = left.place + right.place + self._able.usable_middle * (left.axis + right.axis)
        plan.error = self.beyond_feet()
        plan.excess = settings.standing_excess * plan.error
        self._press(plan, capture + settings.standing_gain * (capture - middle / 2), 0, 1.0)

    def transfer(self, plan: StepPlan, course: Course, steering: Steering) -> None:
        """Lead the pressure from the rear foot to the front one."""
        settings, leg, senses = self._able.settings, self._able.biped.leg, self._senses
        time, double, omega = steering.step_time, steering.double_support, senses.frequency
        front, left = course.pivot, 1 - self._cycle.transfer
        span = senses.foot(1 - self._cycle.stance).place - front
        at_lift = (course.nominal + course.offset - front) * math.exp(-omega * (time - double / 2))
        slope, pressure = -span / (double * omega), front + left * span
        reference = pressure + slope + (at_lift - slope) * math.exp(-omega * double * left)
        error = senses.capture_point - reference
        most_rear = min(left, 1 - settings.least_force)  # the front foot keeps the rest
        wanted = pressure + (1 + settings.standing_gain) * error
        self._press(plan, wanted, self._cycle.stance, most_rear)
        # While the rear foot can still push a lagging body on, the transfer waits. Anything else
        # that is amiss takes a step to mend, so it hurries.
        lag, patience = along(error, span), 1.0
        can_push = along(senses.capture_point - front, span) < left - settings.push_room
        if lag > 0 and can_push and self._waited < settings.longest_wait * time:
            error -= lag * span
            behind = lag * abs(span) / (settings.patience * leg)
            patience = 1 - smoothstep(behind - settings.patience_start)
            self._waited += senses.elapsed
        hurry = min((abs(error) / (settings.hurry * leg)) ** 2, settings.most_hurry)
        plan.transfer_rate, plan.error, plan.excess = (patience + hurry) / double, error, 0j
        plan.foothold, plan.time_left = course.nominal, time - double

    def _press(self, plan: StepPlan, wanted: complex, front: int, most_rear: float) -> None:
        plan.pressure, plan.rolling = self._nearest(wanted, front, most_rear), 0j
        share = self._rear_share
        plan.ground = (1 - share) * self._floor(front) + share * self._floor(1 - front)

    def _floor(self, side: int) -> float:
        return self._feet.of(side).floor(self._senses.foot(side), self._able.biped.sole.real)

    def _nearest(self, wanted: complex, front: int, most_rear: float) -> complex:
        """The pressure nearest to `wanted` with at most `most_rear` of it on the other foot."""
        start, half, axis = self._middle(front), self._half(front), self._senses.foot(front).axis
        span, growth = self._middle(1 - front) - start, self._half(1 - front) - half
        share, within = clip(along(wanted - start, span), 0.0, most_rear), 0j
        for _ in range(2):  # alternate between the load's share and the place within the soles
            within = boxed((wanted - start - share * span) / axis, half + share * growth) * axis
            share = clip(along(wanted - within - start, span), 0.0, most_rear)
        self._rear_share = share
        return start + share * span + within

    def _further(self) -> float:
        return 0.0 if self._cycle.walking else self._able.standing_reach / 2

    def _middle(self, side: int) -> complex:
        """Of the part of a foot that may bear the pressure."""
        foot, bearing = self._senses.foot(side), self._feet.of(side).bearing
        if bearing == "sole":
            return foot.place + (self._able.usable_middle + self._further()) * foot.axis
        return foot.place + (1 if bearing == "toe" else -1) * self._able.biped.sole.real * foot.axis

    def _half(self, side: int) -> complex:
        """Half the size of that part."""
        sole = self._able.usable_sole
        sole *= 1.0 if self._cycle.walking else self._able.settings.standing_sole
        return sole + self._further() if self._feet.of(side).bearing == "sole" else 1j * sole.imag
