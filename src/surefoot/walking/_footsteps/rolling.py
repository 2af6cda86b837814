"""Soles that land on their heels and leave from their toes, in a planned walk."""

import numpy as np

from surefoot._geometry import along, clip, facing
from surefoot.body import Senses, Targets
from surefoot.walking._footsteps.plan import FootstepPlan, Style
from surefoot.walking._footsteps.swing import pitching_path
from surefoot.walking._gait.abilities import Abilities

_FLAT_STEP, _FULL_STEP = 0.3, 0.8  # in legs: a step rolls not at all, and by the whole angles
_HEEL_STRIKE, _TOE_OFF = 0.2, 0.5  # rad
_LAYING = 0.6  # share of double support in which the front sole is laid down
_FLAT = 0.01  # rad
_CONTACTS = 3  # of each foot: its sole, heel and toe


class Roller:
    """Turns both feet on their edges, while both are down."""

    def __init__(self, able: Abilities, dt: float, style: Style) -> None:
        self._leg, self._style = able.biped.leg, style
        self._paths = [pitching_path(able, dt) for _ in range(2)]

    def heel_strike(self, plan: FootstepPlan, step: int) -> float:
        """The pitch at which that step lands."""
        return -_HEEL_STRIKE * self._share(plan, step)

    def roll(self, senses: Senses, targets: Targets, plan: FootstepPlan, clock: float) -> None:
        """In the double support that follows a landing."""
        landed = plan.step_at(clock) - 1
        if landed < 0:
            return
        front, time = plan.sides[landed], clock - plan.lands[landed]
        share, span = self._share(plan, landed), self._style.double_support
        if time < span and senses.feet[front].pitch < -_FLAT:
            rate = _HEEL_STRIKE * share / (_LAYING * span)
            targets.feet[front].bearing = "heel"
            self._turn(senses, targets, front, rate * (time - _LAYING * span), rate)
        if share and plan.sides[landed + 1 : landed + 2] == [1 - front]:
            rate = _TOE_OFF * share / span
            targets.feet[1 - front].bearing = "toe"
            self._turn(senses, targets, 1 - front, rate * time, rate)

    def share_by_contact(self, targets: Targets) -> None:
        """Give each foot's wrench to whichever of its contacts bears."""
        if targets.wrenches is not None:
            targets.wrenches = np.repeat(targets.wrenches, _CONTACTS, axis=0)

    def _share(self, plan: FootstepPlan, step: int) -> float:
        x, y, _, _ = plan.goal(step) - plan.stance(step)
        ahead = along(complex(x, y), facing(plan.goal(step)[3])) / self._leg
        return clip((ahead - _FLAT_STEP) / (_FULL_STEP - _FLAT_STEP), 0.0, 1.0)

    def _turn(self, senses: Senses, targets: Targets, side: int, pitch: float, rate: float) -> None:
        path = self._paths[side]
        path.pitch.start(pitch, rate)
        path.write_roll(senses.feet[side], targets.feet[side])
