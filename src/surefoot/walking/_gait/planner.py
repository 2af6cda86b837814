"""The balance block: from the capture point to the pressure, the foothold and its time.

The capture point ξ runs away from the centre of pressure p as exp(ω t). A steady walk needs it at
a known offset from each new foot as the weight changes over. What is off is corrected first by p
within the sole, then by where and how soon the foot lands, and last by angular momentum. After
Pratt et al. (2006), Englsberger et al. (2015) and Khadiv et al. (2016).
"""

from surefoot._geometry import along, facing, wrapped
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.course import Course
from surefoot.walking._gait.cycle import FeetGoals, StepCycle, StepPlan
from surefoot.walking._gait.double_support import DoubleSupport
from surefoot.walking._gait.single_support import SingleSupport
from surefoot.walking._gait.steering import Steering


class Planner:
    """Fills in the plan on each tick, and decides when to start and stop stepping."""

    plan: StepPlan
    course: Course
    _able: Abilities
    _senses: Senses
    _steering: Steering
    _cycle: StepCycle
    _double: DoubleSupport
    _single: SingleSupport

    def __init__(
        self, able: Abilities, senses: Senses, steering: Steering, cycle: StepCycle, feet: FeetGoals
    ) -> None:
        self._able, self._senses, self._steering, self._cycle = able, senses, steering, cycle
        self.plan, self.course = StepPlan(), Course(able, senses, steering, cycle)
        self._double = DoubleSupport(able, senses, cycle, feet)
        self._single = SingleSupport(able, senses, cycle, feet)

    def start_if_needed(self) -> bool:
        """From a stand, start to walk when asked or when pushed. Returns whether it was asked."""
        able, senses, steering = self._able, self._senses, self._steering
        settings, leg = able.settings, able.biped.leg
        left, right = senses.foot(0), senses.foot(1)
        pushed = abs(self._double.beyond_feet()) > able.step_margin
        if pushed:
            # Pressure on one foot drives the robot towards the other, so that one steps.
            across = along(senses.capture_point - left.place, right.place - left.place)
            # Weak hips do better to stay on that foot, and let the free leg cross over.
            stays = not able.steps_aside and not 0 < across < 1
            self._cycle.begin(0 if (across > 0.5) != stays else 1, settings.pushed_transfer)
        elif steering.moving:
            # The foot on the side to which the robot is going steps first.
            leading = (steering.travel * steering.length).imag if steering.pacing else 0.0
            turn = wrapped(senses.start_heading + steering.direction - senses.heading)
            leading = leading or steering.turn_rate or turn
            stagger = (
                (left.place - right.place) / facing(senses.heading)
            ).real * steering.travel.real
            staggered = abs(stagger) > settings.stagger * leg
            left_first = stagger < 0 if staggered else leading > settings.leading
            self._cycle.begin(1 if left_first else 0, 0.0)
        else:
            return False
        self._double.begin()
        self.course.begin()
        return not pushed

    def count_step(self) -> None:
        """A foot has landed: go on, or stand."""
        self.course.count_step()
        self._double.begin()
        if self._may_stand():
            self._cycle.stand()

    def resume(self, foothold: complex) -> None:
        """Carry on with a swing that a run began."""
        plan, steering = self.plan, self._steering
        plan.time_left = (1 - self._cycle.progress) * (steering.step_time - steering.double_support)
        plan.foothold, plan.error, plan.excess = foothold, 0j, 0j
        self.course.begin()

    def update(self) -> None:
        if not self._cycle.walking:
            self._double.stand(self.plan)
            return
        self.course.aim(self.plan.time_left)
        if self._cycle.swinging:
            self._single.step(self.plan, self.course, self._steering)
        else:
            self._double.transfer(self.plan, self.course, self._steering)

    def _may_stand(self) -> bool:
        if self._steering.moving or abs(self._steering.velocity) > 0:
            return False
        biped, settings = self._able.biped, self._able.settings
        left, right = self._senses.foot(0), self._senses.foot(1)
        apart = (left.place - right.place) / facing(self._senses.heading)
        width = min(biped.width, self._able.reach_aside)  # no step goes further out
        return (
            abs(apart - 1j * width) < settings.tidy * biped.leg
            and abs(wrapped(left.yaw - right.yaw)) < settings.tidy_turn
            and abs(self._double.beyond_feet()) < 1e-9
        )
