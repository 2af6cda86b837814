"""The four parameters, held to what the cascade can do."""

from dataclasses import replace

from surefoot._geometry import clip, wrapped
from surefoot.body import Shortfall
from surefoot.walking._cascade.settings import settings_for
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.parameters import Gait
from surefoot.walking._gait.steering import Steering


class CascadeSteering(Steering):
    """No step has a set time, so a velocity is met by the length of the steps that were timed.

    Attributes:
        stride: W_length as allowed, in the heading's axes: forward + i left.
        pace: W_speed as allowed.
        lift: W_height as allowed.
    """

    def __init__(self, able: Abilities) -> None:
        super().__init__(able)
        biped = able.biped
        self._settings = settings = settings_for(biped)
        self.base_step = settings.lowering_ahead + settings.toe_share * biped.foot_length
        self.step_time = settings.step_time
        self.stride, self.pace, self.lift = 0j, 1.0, 1.0
        self._asked: float | None = None  # m/s, from `set_velocity`

    def set_velocity(self, velocity: complex, turn: float) -> None:
        super().set_velocity(velocity, turn)
        self._asked, self.speed = abs(velocity), 1.0 if velocity else 0.0
        self._fit_length()

    def set_gait(self, gait: Gait, straight: bool, steady: bool) -> None:
        if straight and self._asked is not None and gait.length == self.length:
            gait = replace(gait, length=1.0)
        if straight or gait.length != self.length:
            self._asked = None
        super().set_gait(gait, straight, steady)

    def advance(self, elapsed: float, heading: float, halting: bool) -> None:
        """It is never one of several skills, so it is never `halting`."""
        settings = self._settings
        self.moving = self.speed > 0 or self.turn != 0
        self._fit_length()
        asked = self.length * self.travel if self.speed else 0j
        ahead = settings.most_length if asked.real > 0 else settings.most_backward
        excess = max(abs(asked.real) / ahead, abs(asked.imag) / settings.most_aside, 1.0)
        self.stride = asked / excess
        self.pace = min(self.speed or 1.0, settings.most_speed)
        self.lift = min(self.height, settings.most_height)
        fastest = (settings.turn_out + settings.turn_in) / (2 * self.step_time)
        if wrapped(self.direction - heading) * self.turn < 2 * settings.turn_out * abs(self.turn):
            self.direction += clip(self.turn, -fastest, fastest) * elapsed
        lost = abs(asked) * self.speed - abs(self.stride) * min(self.speed, self.pace)
        self.lost_speed = lost * self.base_step / (self.pace * self.step_time)
        self.lost_turn = max(abs(self.turn) - fastest, 0.0)
        self.lost_lift = (self.height - self.lift) * settings.bending_up

    def shortfalls(self) -> list[Shortfall]:
        reason = "the cascade keeps its CoM over its feet, which allows no more"
        return [replace(each, reason=reason) for each in super().shortfalls()]

    def _fit_length(self) -> None:
        if not self._asked:
            return
        step = self._asked * self.step_time
        # Beyond the base step, only the heel's distance from the pelvis grows.
        further = 1 + (step - self.base_step) / self._settings.lowering_ahead
        self.length = max(step / self.base_step, further)
