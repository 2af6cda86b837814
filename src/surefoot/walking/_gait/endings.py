"""When each primitive of a step is over: on what is measured, with time only as a deadline.

A primitive that is past its deadline goes on, and is reported. It is given up only once the
capture point has run on, since the robot would then fall by waiting. That too is measured, so on
a frozen state the walk stays in its phase.
"""

import math

from surefoot._geometry import along, clip
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.cycle import StepCycle
from surefoot.walking._gait.legs import Legs
from surefoot.walking._gait.steering import Steering

_FAINT: float = 0.3  # of the touchdown load: enough, on a foot that will not follow its command
_FIRM: float = 5.0  # likewise: enough, whatever the foot does
_LOW: float = 0.04  # in legs: a foot this near to the level that it left may be on the ground
_SLOWED: float = 0.6  # of its commanded speed: so may a higher one that comes down more slowly
_TOUCHING: float = 0.02  # in legs: likewise for its lowest edge
_HIGH: float = 0.1  # likewise: from this height on, a load must last for all of
_LONG_LOADED: float = 0.2  # in sqrt(z/g)
_LONG_BLOCKED: float = 0.2  # in sqrt(z/g): a low foot that is blocked this long needs no load
_LATE: float = 0.85  # the progress after which a foot that comes down more slowly than
_SINKING: float = 0.05  # this, in legs for each sqrt(z/g), counts as blocked on a real robot


class Endings:
    """Asked on each tick by the primitive that is running.

    Attributes:
        overdue: The name of the last primitive to miss its deadline, until it next ends in time.
    """

    overdue: str
    _able: Abilities
    _senses: Senses
    _steering: Steering
    _cycle: StepCycle
    _legs: Legs
    _age: float  # s for which the running primitive has run
    _waited: float  # s since the running primitive was due to end; negative before then
    _blocked: float  # s for which the swing foot has been low and blocked
    _loaded: float  # s for which it has seemed to bear
    _capture: complex  # the capture point at that time

    def __init__(
        self, able: Abilities, senses: Senses, steering: Steering, cycle: StepCycle, legs: Legs
    ) -> None:
        self._able, self._senses, self._cycle, self._legs = able, senses, cycle, legs
        self._steering, self._blocked, self._loaded = steering, 0.0, 0.0
        self.overdue, self._age, self._waited, self._capture = "", 0.0, -1.0, 0j

    def rear_foot_is_free(self) -> bool:
        """It bears next to nothing. Without force sensors: the body has come over the other."""
        settings, senses, cycle = self._able.settings, self._senses, self._cycle
        front, rear = senses.foot(cycle.stance), senses.foot(1 - cycle.stance)
        if senses.weighs:
            light = rear.load < settings.free_load * self._able.biped.weight
            free = light and cycle.transfer >= settings.earliest_lift
        else:
            behind = along(senses.capture_point - front.place, rear.place - front.place)
            free = behind < settings.come_over and cycle.transfer >= 1
        return self._is_over("weight_transfer", free, cycle.transfer >= 1, True)

    def foot_has_risen(self, lift: float) -> bool:
        """It has left the ground by a good part of its `lift`, and is at the top of its arch."""
        settings, foot = self._able.settings, self._senses.foot(1 - self._cycle.stance)
        due = self._cycle.progress >= settings.top
        risen = foot.z - self._legs.floor >= settings.risen * min(lift, self._able.lift)
        return self._is_over("leg_bending", risen and due, due, True)

    def heel_has_touched(self) -> bool:
        """By its load and its motion together, since either alone can mislead.

        A load that was inferred is off while the leg swings hard, and a foot lags its command
        over a late link.
        """
        touched = (
            self._cycle.progress >= self._able.settings.earliest_landing and self._has_landed()
        )
        # A foot in the air can bear no weight, so this one is never given up.
        return self._is_over("leg_stretching", touched, self._cycle.progress >= 1, False)

    def sole_is_down(self) -> bool:
        """It has stopped turning, or lies level, and takes the weight."""
        biped, settings, foot = (
            self._able.biped,
            self._able.settings,
            self._senses.foot(self._cycle.stance),
        )
        due = self._cycle.rolled >= settings.sole_down
        level = abs(foot.pitch) < settings.least_roll
        # On a slope it is the ground that stops a sole whose command has gone on.
        stopped = due and abs(foot.pitch_rate) * biped.time_scale < settings.still_sole
        bears = foot.load > settings.bearing_load * biped.weight if self._senses.weighs else due
        return self._is_over("foot_contact", (level or stopped) and bears, due, True)

    def _has_landed(self) -> bool:
        biped, settings, senses = self._able.biped, self._able.settings, self._senses
        foot, blocked = senses.foot(1 - self._cycle.stance), self._legs.blocked
        load = foot.load / (settings.touchdown_load * biped.weight)
        low = foot.z - self._legs.floor < _LOW * biped.leg
        if senses.supervised and self._cycle.progress > _LATE:  # it may be skating on the ground
            blocked = blocked or -foot.climb * biped.time_scale < _SINKING * biped.leg
        self._blocked = self._blocked + senses.elapsed if blocked and low else 0.0
        if self._blocked > _LONG_BLOCKED * biped.time_scale:
            return True
        if senses.supervised:
            return self._seems_landed(load)
        if not senses.weighs:
            return blocked and load > _FAINT
        if load <= 1 or low or load > _FIRM:
            return load > 1
        commanded: float = self._legs.swing_velocity()[2]
        return commanded < 0 and foot.climb > _SLOWED * commanded

    def _seems_landed(self, load: float) -> bool:
        """By a `load` that is inferred from weak, noisy motors. In a hard swing its error can be a
        third of the weight, so the higher the foot, the longer the load must last."""
        biped, senses = self._able.biped, self._senses
        foot = senses.foot(1 - self._cycle.stance)
        height = foot.z - biped.foot_length / 2 * abs(math.sin(foot.pitch)) - self._legs.floor
        self._loaded = self._loaded + senses.elapsed if load > 1 else 0.0
        doubt = clip((height / biped.leg - _TOUCHING) / (_HIGH - _TOUCHING), 0.0, 1.0)
        return self._loaded > doubt * _LONG_LOADED * biped.time_scale

    def _is_over(self, name: str, measured: bool, due: bool, may_give_up: bool) -> bool:
        biped, settings, senses = self._able.biped, self._able.settings, self._senses
        if not due:
            self._waited = -1.0
        elif self._waited < 0:
            self._waited, self._capture = 0.0, senses.capture_point
        else:
            self._waited += senses.elapsed
        self._age += senses.elapsed
        # A swing is not due until its foot nears the foothold, which a stuck foot never does.
        stuck = self._cycle.swinging and self._age > self._steering.step_time
        if stuck or self._waited > settings.deadline * biped.time_scale:
            self.overdue = name
        elif measured and self.overdue == name:
            self.overdue = ""
        run_on = due and abs(senses.capture_point - self._capture) > settings.run_on * biped.leg
        over = measured or (run_on and may_give_up)
        if over:
            self._age, self._waited = 0.0, -1.0
            self._blocked = self._loaded = 0.0
        return over
