"""Playing a clip, as a skill of the one body."""

import math
from typing import Any

from surefoot._geometry import facing, wrapped
from surefoot.body import SIDES, Body, Senses, Shortfall, Skill, Targets
from surefoot.clips._plan import TIME, Plan
from surefoot.clips._play.recovery import Recovery
from surefoot.clips._play.settings import PLAY
from surefoot.clips._play.table import clip_table
from surefoot.clips._play.tracker import Tracker
from surefoot.walking import Abilities, Foothold, FootstepSkill


class ClipSkill(Skill):
    """Follows a plan to its end, or until it is told to leave, or until it loses its balance.

    A plan starts from the stance, so `footsteps` first sets feet that are astray side by side.

    Attributes:
        waiting: The plan that it starts when it is next entered.
    """

    def __init__(self, able: Abilities, dt: float, footsteps: FootstepSkill) -> None:
        self._able, self._dt, self._footsteps = able, dt, footsteps
        self.table = self._own_table = clip_table(able, dt)
        self.fall_height, self.fall_tilt = PLAY.fall_height, PLAY.fall_tilt

    def reset(self) -> None:
        self.waiting: Plan | None = None
        self._tracker: Tracker | None = None
        self._recovery: Recovery | None = None
        self._given_up: tuple[Shortfall, ...] = ()
        self._over = False
        self._ending: float | None = None  # s since it was told to end

    def ask(self, plan: Plan | None) -> None:
        """End any clip under way, and let this one follow."""
        self.waiting, self._given_up, self._ending = plan, (), self._ending or 0.0

    def take_turn(self, body: Body, gait: Skill) -> None:
        """Ask for the body, once it stands still in the gait with nothing else to do."""
        if body.ticked and body.skill is body.wanted is gait and gait.may_leave():
            biped, senses = self._able.biped, body.senses
            speed = math.hypot(abs(senses.com_velocity), senses.com_climb)
            if speed * biped.time_scale < PLAY.still * biped.leg:
                body.wanted = self

    def enter(self, senses: Senses, targets: Targets) -> None:
        self._tracker = self._recovery = self._ending = None
        self._over = False
        self._footsteps.enter(senses, targets)
        self.table = self._footsteps.table
        if self.waiting is not None:
            self._footsteps.add(self._tidying(senses))

    def update(self, senses: Senses, targets: Targets, leaving: bool) -> None:
        if leaving or self._ending is not None:
            self._ending = (self._ending or 0.0) + senses.elapsed
        if self._tracker is None:
            self._get_ready(senses, targets)
        if self._tracker is not None:
            self._follow(self._tracker, senses, targets)

    def may_leave(self) -> bool:
        return self._over

    def finished(self) -> bool:
        return self._over

    def phase(self) -> str:
        if self._tracker is None:
            return self._footsteps.phase()
        swinging = self._tracker.swinging >= 0
        return "recovery" if self._recovery else "swing" if swinging else "double_support"

    def step_status(self) -> dict[str, Any]:
        """The `clip_time`, `stance` and `foothold` of a status."""
        tracker = self._tracker
        if tracker is None:
            return self._footsteps.step_status()
        first, last = tracker.plan.clip
        if self._recovery is not None:
            landing = self._recovery.landing
            return {} if landing is None else _step(landing.side, landing.goal(), tracker.floor)
        playing = first <= tracker.knot <= last
        fields: dict[str, Any] = {"clip_time": tracker.frame.time if playing else None}
        if tracker.swinging >= 0:
            fields |= _step(tracker.swinging, tracker.foothold(), tracker.floor)
        return fields

    def shortfalls(self, reason: str) -> tuple[Shortfall, ...]:
        """`reason` is why any clip waits."""
        if self.waiting is None:
            return self._given_up
        return (Shortfall("play", _left_of(self.waiting, 0), "s", reason),)

    def _tidying(self, senses: Senses) -> list[Foothold]:
        """The steps that set the feet side by side, about their middle."""
        biped, feet = self._able.biped, senses.feet
        middle, across = (feet[0].place + feet[1].place) / 2, 1j * facing(senses.heading)
        places = [middle + way * biped.width / 2 * across for way in (1, -1)]
        if abs(places[0] - feet[0].place) < PLAY.tidy * biped.leg and (
            abs(wrapped(feet[0].yaw - senses.heading)) < PLAY.tidy_turn
        ):
            return []
        return [
            Foothold(side, (place.real, place.imag, foot.z), heading=senses.heading)
            for side, place, foot in zip(SIDES, places, feet, strict=True)
        ]

    def _get_ready(self, senses: Senses, targets: Targets) -> None:
        footsteps, ending = self._footsteps, self._ending is not None or self.waiting is None
        if self.waiting is None or ending or not footsteps.finished():
            footsteps.update(senses, targets, ending)
            self._over = ending and footsteps.may_leave()
            return
        self._tracker, self.waiting = Tracker(self._able, self.waiting, senses), None
        self.table = self._own_table
        targets.clear()
        targets.abrupt = True

    def _follow(self, tracker: Tracker, senses: Senses, targets: Targets) -> None:
        if self._recovery is None:
            targets.abrupt = targets.abrupt and tracker.knot == 1
            tracker.update(targets)
            self._over = tracker.is_over() or self._may_end(tracker)
            if tracker.is_lost():
                self._give_up(tracker, senses)
        if self._recovery is not None:
            self._recovery.update(targets)
            self._over = self._recovery.over

    def _may_end(self, tracker: Tracker) -> bool:
        """At a calm moment or, if none comes, on any two flat feet."""
        if self._ending is None:
            return False
        plan, knot = tracker.plan, int(tracker.knot)
        late = self._ending > PLAY.patience * self._able.biped.time_scale
        return bool(plan.calm[knot] or (late and not plan.bearings[knot].any()))

    def _give_up(self, tracker: Tracker, senses: Senses) -> None:
        self._recovery = Recovery(
            self._able, self._dt, senses, tracker.support, tracker.swinging, tracker.floor
        )
        if left := _left_of(tracker.plan, int(tracker.knot)):
            reason = f"it gave the clip up at {tracker.frame.time:.2f} s, to keep its balance"
            self._given_up = (Shortfall("play", left, "s", reason),)


def _step(side: int, place: complex, z: float) -> dict[str, Any]:
    return {"stance": SIDES[1 - side], "foothold": (place.real, place.imag, z)}


def _left_of(plan: Plan, knot: int) -> float:
    """The seconds of the clip that come after a knot."""
    return plan.knots.item(-1, TIME) - plan.knots.item(knot, TIME)
