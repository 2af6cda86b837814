"""Walking on given footholds."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from surefoot._arguments import Array, number, unknown_name
from surefoot._geometry import euler_quaternion, facing, polygons, shortened, wrapped
from surefoot.body import SIDES, Senses, Shortfall, Skill, Targets
from surefoot.errors import InputError
from surefoot.mechanics import zmp
from surefoot.walking._footsteps.landing import adjusted
from surefoot.walking._footsteps.plan import Foothold, FootstepPlan, Style
from surefoot.walking._footsteps.rolling import Roller
from surefoot.walking._footsteps.swing import Swing
from surefoot.walking._footsteps.table import footstep_table
from surefoot.walking._footsteps.tracking import Tracker
from surefoot.walking._gait.abilities import Abilities

_LANDINGS = ("given", "capture", "timed")
_STEP_TIME = 2.4  # in sqrt(z/g)
_ROLL = 0.35  # share of the sole over which the VRP rolls from heel to toe
_SOLE_USED = 0.75  # share of the sole in which the VRP is kept
_SOFT_SOLE_USED = 0.15  # likewise with landing control: a moment tilts a foot into soft ground
_SOFT_STAND_USED = 0.3  # and while it then stands
_LATE_SINKAGE = 0.04  # in legs: what a foot may still have to sink when it is due to bear
_REGAINED = 0.4  # share of the way back to the footholds that the step after a landing is to make
_FURTHEST = 1.2  # in legs: between the feet
_COMMITTED = 0.8  # share of a swing after which its landing no longer moves
_HURRY, _MOST_HURRY = 40.0, 4.0  # how much faster double support runs, for an error of one leg
_IMPACT = 0.1  # in sqrt(z/g): for so long the capture point is outside before it steps


class FootstepSkill(Skill):
    """Follows a plan of the capture point over footholds. The options are `FootstepWalker`'s."""

    def __init__(
        self,
        able: Abilities,
        dt: float,
        *,
        strict: bool,
        step_time: float | None = None,
        double_support: float = 0.25,
        crouch: float = 0.06,
        heel_to_toe: bool = True,
        landing: str = "given",
        rolling_soles: bool = False,
    ) -> None:
        if landing not in _LANDINGS:
            raise unknown_name("landing", landing, _LANDINGS)
        self._able, self._dt, self._landing, biped = able, dt, landing, able.biped
        T = _STEP_TIME * biped.time_scale if step_time is None else step_time
        T = number("step_time", T, above=0)
        height = (1 - number("crouch", crouch, at_least=0, at_most=0.3)) * biped.com_height
        self._style = Style(
            T,
            T * number("double_support", double_support, at_least=0.05, at_most=0.8),
            _ROLL * biped.sole.real * bool(heel_to_toe),
            height,
            zmp.natural_frequency(height, gravity=biped.gravity),
        )
        self._tracker = Tracker(biped, self._style.frequency)
        self._soft = landing == "capture"
        self._used = _SOFT_STAND_USED if self._soft else _SOLE_USED
        if rolling_soles and landing != "given":
            raise InputError(f'rolling_soles needs landing="given", not {landing!r}')
        self._roller = Roller(able, dt, self._style) if rolling_soles else None
        self.table = footstep_table(
            able, dt, self._style.frequency, strict=strict, soft=self._soft, rolling=rolling_soles
        )
        self.fall_height, self.fall_tilt = able.settings.fall_height, able.settings.fall_tilt

    def reset(self) -> None:
        self._plan: FootstepPlan | None = None
        self._swing: Swing | None = None
        self.cancel()
        self._outside = 0.0

    def cancel(self) -> None:
        """Forget the footholds that wait."""
        self.waiting: list[Foothold] = []
        self.refused: tuple[Shortfall, ...] = ()

    def add(self, footholds: Iterable[Foothold]) -> None:
        """Queue footholds. If they are refused, nothing changes."""
        steps = list(footholds) if isinstance(footholds, Iterable) else [None]
        if not all(isinstance(each, Foothold) for each in steps):
            raise InputError("footholds must be a list of Foothold")
        if too_far := self._too_far(steps, {}):
            raise InputError(too_far.reason)
        self.waiting, self.refused = self.waiting + steps, ()

    def enter(self, senses: Senses, targets: Targets) -> None:
        self._senses, self._plan, self._swing = senses, None, None
        self._rest: Array | None = None

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        self._feet = feet = np.array(
            [(f.place.real, f.place.imag, f.z, f.yaw) for f in senses.feet]
        )
        self._tracker.read(senses)
        if self._plan is not None and self._clock >= self._plan.gait.duration:
            self._plan = self._rest = None
        if self._plan is None and not leaving:
            self._decide(feet, senses.elapsed)
        if self._plan is None:
            heading = self._stand(targets, feet)
        else:
            heading = self._follow(targets, self._plan, feet, senses.elapsed)
        targets.pelvis = targets.trunk = euler_quaternion(0.0, 0.0, heading) + (0.0,) * 6
        targets.posture[0], targets.posture[1] = self._able.biped.posture, 0.0

    def may_leave(self) -> bool:
        """On both feet, with the capture point between them."""
        if self._plan is None:
            return True
        support = self._tracker.support(self._feet, self._used)
        return self._swing is None and polygons.margin(support, self._tracker.point[:2]) > 0

    def finished(self) -> bool:
        return self._plan is None and not self.waiting

    def phase(self) -> str:
        if self._plan is None:
            return "impact" if self._outside else "standing"
        phases = ("recovery", "stepping") if self._recovering else ("double_support", "swing")
        return phases[self._swing is not None]

    def step_status(self) -> dict[str, Any]:
        """The `stance` and `foothold` of a `WalkStatus`."""
        plan = self._plan
        if plan is None:
            return {}
        step = plan.step_at(self._clock)
        return {
            "stance": SIDES[1 - plan.sides[step]] if step < len(plan.sides) else None,
            "foothold": None if self._swing is None else tuple(self._goal[:3].tolist()),
        }

    def shortfalls(self, reason: str) -> tuple[Shortfall, ...]:
        """`reason` is why any footholds wait."""
        waiting = Shortfall("footholds", len(self.waiting), "steps", reason)
        return (*self.refused, waiting) if self.waiting else self.refused

    def _too_far(self, steps: list[Foothold], feet: dict[str, Any]) -> Shortfall | None:
        """The first foothold that is beyond the span of the legs, from the `feet` by side."""
        biped = self._able.biped
        for index, each in enumerate(steps):
            feet[each.side] = each.position
            apart = math.dist(*feet.values()) if len(feet) == 2 else 0.0
            if apart > (most := _FURTHEST * biped.leg):
                reason = (
                    f"foothold {index} is {apart:.2f} m from the other foot, and "
                    f"{biped.robot.name} can span at most {most:.2f} m"
                )
                return Shortfall("footholds", len(steps), "steps", reason)
        return None

    def _decide(self, feet: Array, elapsed: float) -> None:
        """From a stand, begin the waiting footholds, or a step that a push calls for."""
        biped, point, feet = self._able.biped, self._tracker.point, feet.copy()
        feet[1, 3] = feet[0, 3] + wrapped(feet[1, 3] - feet[0, 3])
        pushed = (
            self._landing != "given"
            and polygons.margin(self._tracker.support(feet, self._used), point[:2]) < 0
        )
        self._outside = self._outside + elapsed if pushed else 0.0
        self._clock, self._rate, self._shift, self._swing = 0.0, 1.0, np.zeros(3), None
        self._recovering = self._outside > _IMPACT * biped.time_scale
        if self._recovering:
            # The foot that is further from the capture point bears less, unless it is in the way.
            across = (complex(*(point[:2] - feet[:, :2].mean(axis=0))) / facing(feet[0, 3])).imag
            side = int((across < 0) == (abs(across) > biped.width / 2))
            self._plan = FootstepPlan(
                feet, self._on_the_spot(feet[1 - side], side), point, self._style
            )
            self._clock, self._outside = self._plan.lifts[0], 0.0
        elif self.waiting and not pushed:
            steps, self.waiting = self.waiting, []
            if too_far := self._too_far(steps, dict(zip(SIDES, feet[:, :3], strict=True))):
                self.refused = (too_far,)
            else:
                self._plan = FootstepPlan(feet, steps, point, self._style)

    def _on_the_spot(self, stance: Array, side: int) -> list[Foothold]:
        """Steps beside a stance foot; the landing control moves them."""
        offset = facing(stance[3]) * 1j * self._able.biped.width * (1 - 2 * side)
        beside = np.add(stance[:3], (offset.real, offset.imag, 0.0))
        steps = (side, beside), (1 - side, stance[:3])
        return [Foothold(SIDES[index], place, heading=stance[3]) for index, place in steps] * 2

    def _stand(self, targets: Targets, feet: Array) -> float:
        """Returns the heading."""
        if self._rest is None or self._landing != "given":
            self._rest = np.add(feet[:, :3].mean(axis=0), (0.0, 0.0, self._style.height))
        for foot in targets.feet:
            foot.bearing = "sole"
        self._tracker.steer(targets, (self._rest, np.zeros(3)), feet, feet[:, :3], self._used)
        if self._roller is not None:
            self._roller.share_by_contact(targets)
        return self._senses.heading

    def _follow(self, targets: Targets, plan: FootstepPlan, feet: Array, elapsed: float) -> float:
        """Returns the heading."""
        self._clock += self._rate * elapsed
        step, point = plan.step_at(self._clock), self._tracker.point
        walking = step < len(plan.sides)
        side = plan.sides[step] if walking else 0
        if self._landing != "given":
            moved = feet - plan.poses[step]
            moved = moved[1 - side] if walking else moved.mean(axis=0)
            self._shift[:2] = moved[:2]
            self._shift[2] += elapsed * self._style.frequency * (moved[2] - self._shift[2])
        reference, velocity, _ = plan.gait.at(self._clock)
        reference = reference + self._shift
        headings, pivots = plan.poses[step, :, 3].copy(), feet[:, :3].copy()
        for foot in targets.feet:
            foot.bearing = "sole"
        if walking and self._clock >= plan.lifts[step]:
            headings[side] += self._swing_foot(targets, plan, step, point - reference, elapsed)
            feet = feet[1 - side : 2 - side]
        else:
            self._swing, self._rate = None, 1.0
            if walking and self._landing == "timed":
                error = math.dist(point[:2], reference[:2]) / self._able.biped.leg
                self._rate += min(_HURRY * error, _MOST_HURRY)
            if walking:
                pivots[side] += plan.toe(feet[side]) * (step > 0)
                pivots[1 - side] -= plan.toe(feet[1 - side])
            if self._roller is not None:
                self._roller.roll(self._senses, targets, plan, self._clock)
        used = _SOFT_SOLE_USED if walking and self._soft else self._used
        self._tracker.steer(targets, (reference, velocity), feet, pivots, used)
        if self._roller is not None:
            self._roller.share_by_contact(targets)
        return float(headings.mean())

    def _swing_foot(
        self, targets: Targets, plan: FootstepPlan, step: int, error: Array, elapsed: float
    ) -> float:
        """Returns how far the foot has turned."""
        side = plan.sides[step]
        if self._swing is None:
            self._goal, self._swung = plan.goal(step).copy(), 0.0
            pitch = 0.0 if self._roller is None else self._roller.heel_strike(plan, step)
            foot, fixed = self._senses.feet[side], self._landing == "given"
            self._swing = Swing(self._able, self._dt, foot, pitch, fixed=fixed)
        self._swung += elapsed
        span, left = plan.lands[step] - plan.lifts[step], plan.lands[step] - self._clock
        if self._landing != "given" and 1 - left / span < _COMMITTED:
            timed, biped = self._landing == "timed", self._able.biped
            away, time = adjusted(plan, step, self._clock, self._swung, error, biped, timed=timed)
            self._goal[:2] = plan.stance(step)[:2] + self._shift[:2] + away
            self._rate = left / time
            if self._soft:
                self._allow_for_soft_ground(plan, step)
        targets.feet[side].bearing = "air"
        self._swing.follow(
            targets.feet[side], self._goal, 1 - left / span, self._rate / span, elapsed
        )
        return self._swing.turned

    def _allow_for_soft_ground(self, plan: FootstepPlan, step: int) -> None:
        """Aim deep enough for the foot to bear on time, and make up for the way lost so far."""
        sunk = plan.stance(step)[2] - self._feet[1 - plan.sides[step], 2]
        self._goal[2] = plan.goal(step)[2] - max(sunk - _LATE_SINKAGE * self._able.biped.leg, 0.0)
        if step < len(plan.sides) - 2 and not self._recovering:
            # A landing that is short by δ lengthens the next step by δ e^(wT).
            growth = math.exp(self._style.frequency * self._style.step_time)
            lost = shortened(complex(*self._shift[:2]), self._able.biped.leg / 2)
            self._goal[:2] += _REGAINED / growth * np.array([lost.real, lost.imag])


def require_flat_feet(able: Abilities) -> None:
    if not able.biped.flat_footed:
        name = able.biped.robot.name
        raise InputError(
            f"{name} cannot keep a sole flat on a foothold; use Walker or set_velocity"
        )
