"""The five primitives of a step, with the goals of Raković et al. (2019)."""

import math

from surefoot._geometry import along, boxed, facing
from surefoot.walking._cascade.goals import CascadeGoals, StepGeometry, parts_of
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.walk import Walk

_SETTLED = 0.7  # share of the stance sole within which ZMP and CoM must be for the other to lift


class WeightTransfer(Primitive):
    """Takes the pelvis over the new stance foot, a quarter of the way from heel to toe.

    It starts when both soles are down. It ends with the pelvis there, and the ZMP and the CoM
    within that sole.
    """

    name = "weight_transfer"

    def starts(self, walk: Walk) -> bool:
        return walk._skill.may_transfer()

    def steer(self, walk: Walk) -> None:
        goals, step = parts_of(walk)
        step.support[walk.stance] = "sole"
        goals._send_pelvis(self._goal(step), step.settings.transfer_speed)
        _hold_rear_toe(walk, step)

    def ends(self, walk: Walk) -> bool:
        _, step = parts_of(walk)
        there = abs(self._goal(step) - step.pelvis) < step.settings.transfer_error
        safe = all(step.within_sole(p, _SETTLED) for p in (step.gauge.zmp, step.senses.com))
        return (there and safe) or not walk.walking

    def _goal(self, step: StepGeometry) -> complex:
        return step.on_sole(0.5 if step.from_rest else step.settings.transfer_share)


class LegBending(Primitive):
    """Lifts the free heel, straight up at first, and brings it beside the stance leg.

    It starts when the transfer has ended, and ends with the heel near its goal.
    """

    name = "leg_bending"

    def starts(self, walk: Walk) -> bool:
        return walk.walking and walk.ended("weight_transfer")

    def begin(self, walk: Walk) -> None:
        _, step = parts_of(walk)
        step.cycle.lift(step.other)
        step.support[1 - walk.stance], step.lowering = "air", False
        step.foot_error = step.foot_gap = math.inf
        foot = step.other
        self._rising, self._farthest = True, 0.0
        self._start = foot.place + step.half_foot * (1 - math.cos(foot.pitch)) * foot.axis

    def steer(self, walk: Walk) -> None:
        goals, step = parts_of(walk)
        settings, pitch = step.settings, step.heel_rise()
        height = settings.bending_up * step.steering.lift
        clearance = min(settings.clearance, height / 2)
        self._rising &= step.lowest(step.other) < clearance
        ahead = settings.bending_ahead * step.onward
        place = step.place(step.pelvis, ahead, settings.bending_aside)
        # A heel that is still raised from the push-off must be higher, for the toes to clear.
        height = max(height, 2 * step.half_foot * math.sin(pitch) + 2 * clearance)
        _send_foot(goals, self._start if self._rising else place, height, settings.bending_speed)
        step.pitch[1 - walk.stance] = pitch + self._rising * step.slope[1 - walk.stance]
        if self._rising:
            step.foot_error = math.inf
        elif math.isfinite(step.foot_error):
            self._farthest = max(self._farthest, step.foot_error)
            walk.progress = max(walk.progress, 0.5 - 0.5 * step.foot_error / self._farthest)

    def ends(self, walk: Walk) -> bool:
        _, step = parts_of(walk)
        return not self._rising and step.foot_error < step.settings.bending_error


class LegStretching(Primitive):
    """Takes the free heel forward with the toes raised, then lowers it until it finds the ground.

    It starts when the bending has ended. Lowering begins once the pelvis or the CoM has reached
    the stance toe. It ends when the heel touches.
    """

    name = "leg_stretching"

    def starts(self, walk: Walk) -> bool:
        return walk.ended("leg_bending")

    def begin(self, walk: Walk) -> None:
        self._sunk, self._farthest = 0.0, 1e-9

    def steer(self, walk: Walk) -> None:
        goals, step = parts_of(walk)
        settings, senses = step.settings, step.senses
        step.pitch[1 - walk.stance] = -settings.toes_up * max(step.onward, 0.0)
        height = settings.stretching_up * step.steering.lift
        if not step.lowering:
            ahead = settings.stretching_ahead * step.steering.stride.real
            place = step.place(step.pelvis, ahead, settings.stretching_aside)
            _send_foot(goals, place, height, settings.stretching_speed)
            at_toe = abs(step.toe - step.pelvis) < settings.inclination_error
            step.lowering = at_toe or along(senses.com - step.toe, step.onward * step.axis) > 0
        else:
            near = step.foot_gap < settings.bending_error
            self._sunk = self._sunk + settings.search_speed * walk.elapsed if near else 0.0
            height = min(settings.lowering_up + settings.glide * step.foot_gap, height)
            place = step.landing(step.pelvis)
            _send_foot(goals, place, height - self._sunk, settings.lowering_speed, landing=place)
        left = abs(complex(*goals.foothold[:2]) - step.other.place) + step.lowest(step.other)
        self._farthest = max(self._farthest, left)
        walk.progress = min(max(walk.progress, 1 - 0.5 * left / self._farthest), 1.0)

    def ends(self, walk: Walk) -> bool:
        _, step = parts_of(walk)
        if not step.senses.weighs:
            return step.lowest(step.other) <= 0.1 * step.settings.lowering_up
        return step.other.load > step.settings.touchdown_load * step.biped.weight


class ForwardInclination(Primitive):
    """Carries the pelvis over the stance foot: to its middle, to its toe, then towards the heel.

    It starts with the bending, and ends when the heel touches.
    """

    name = "forward_inclination"

    def starts(self, walk: Walk) -> bool:
        return walk.started("leg_bending")

    def steer(self, walk: Walk) -> None:
        goals, step = parts_of(walk)
        settings, stance = step.settings, step.stance
        if walk.active("leg_bending"):
            goals._send_pelvis(stance.place, settings.inclination_speed)
            return
        goal = step.toe
        if step.lowering:
            heel = step.other.place - step.onward * step.half_foot * step.other.axis
            # Only along the foot, and not off it: the heel may yet be told to land later.
            onward = settings.lowering_share * along(heel - goal, stance.axis) * abs(step.onward)
            local = along(goal - stance.place, stance.axis) + onward
            goal = stance.place + boxed(local, settings.sole_used * step.biped.sole) * stance.axis
        goals._send_pelvis(goal, settings.advance_speed)

    def ends(self, walk: Walk) -> bool:
        return walk.ended("leg_stretching")


class FootContact(Primitive):
    """Lays the front sole down about its heel, with the pelvis going between the feet.

    It starts when the heel touches, which makes that foot the stance foot, and ends with the sole
    flat: once it is level, or on rising ground once it will turn no further.
    """

    name = "foot_contact"

    def starts(self, walk: Walk) -> bool:
        return walk.ended("leg_stretching")

    def begin(self, walk: Walk) -> None:
        _, step = parts_of(walk)
        step.cycle.land()
        step.from_rest, self._stalled = False, 0.0
        on_heel = step.stance.pitch < -step.settings.flat
        step.support[walk.stance] = "heel" if on_heel else "sole"

    def steer(self, walk: Walk) -> None:
        goals, step = parts_of(walk)
        goals._send_pelvis((step.stance.place + step.other.place) / 2, step.settings.contact_speed)
        goals.pelvis_height -= step.stance.z - step.other.z  # the raised sole's centre is no floor
        step.pitch[walk.stance] = 2 * step.settings.flat
        turning = step.stance.pitch_rate > step.settings.stall_rate
        self._stalled = 0.0 if turning else self._stalled + walk.elapsed
        _hold_rear_toe(walk, step)

    def ends(self, walk: Walk) -> bool:
        _, step = parts_of(walk)
        return step.stance.pitch > -step.settings.flat or self._stalled > step.settings.stall_time


def _send_foot(
    goals: CascadeGoals, place: complex, lift: float, speed: float, landing: complex | None = None
) -> None:
    step = goals._step
    landing = step.landing(step.toe) if landing is None else landing
    goals.foothold = (landing.real, landing.imag, step.stance.z)
    goals.lift, goals.foot_speed = lift, speed
    step.short_of = place - landing - step.half_foot * facing(step.yaw)


def _hold_rear_toe(walk: Walk, step: StepGeometry) -> None:
    """The rear heel rises once the pelvis has left it far enough behind."""
    rear = 1 - walk.stance
    rise = step.heel_rise()
    step.pitch[rear] = step.slope[rear] + rise
    if rise > 0:
        step.support[rear] = "toe"
