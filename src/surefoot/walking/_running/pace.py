"""A running step's timing and height, and the footholds that keep a velocity.

Over a stance the CoM falls away from its foot as in a pendulum whose frequency is that of the mean
force, and in flight it keeps its speed. So the speed after a stance is linear in the foothold. As
in the walk, the speed is the one that gives the angular momentum about the foot (Gong and Grizzle
2021).
"""

import math

from surefoot._geometry import facing, shortened
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.steering import Steering
from surefoot.walking._running.settings import RunSettings


class Pace:
    """In m and s.

    Attributes:
        height: Of the CoM above the ground, as a foot meets and leaves it.
    """

    stance_time: float
    flight_time: float
    height: float
    _able: Abilities
    _settings: RunSettings
    _senses: Senses
    _steering: Steering
    _frequency: float
    _bias: complex  # what the legs' own momentum and their impacts take from the speed
    _landings: list[tuple[float, complex]]  # the ages and places of the last ones

    def __init__(
        self, able: Abilities, settings: RunSettings, senses: Senses, steering: Steering
    ) -> None:
        self._able, self._settings, self._senses, self._steering = able, settings, senses, steering
        self.stance_time = settings.stance_time * able.biped.time_scale
        self.flight_time = settings.flight_time * able.biped.time_scale
        self.begin()

    def begin(self) -> None:
        self._bias, self._landings = 0j, []

    def count_step(self, age: float) -> None:
        """A foot has landed, `age` s into the run."""
        biped, settings, speed = self._able.biped, self._settings, abs(self._senses.com_velocity)
        squared = (settings.extension * biped.leg) ** 2 - (speed * self.stance_time / 2) ** 2
        leg = math.sqrt(max(squared, (settings.lowest * biped.leg) ** 2))
        self.height = biped.com_height - biped.hip_height + biped.ankle_height + leg
        self._frequency = math.sqrt(biped.gravity * self.period() / self.stance_time / self.height)
        self._learn(age)

    def error(self) -> complex:
        """Of the speed from that which was asked, in sqrt(g z) and the heading's axes."""
        biped, senses = self._able.biped, self._senses
        error = senses.com_velocity / facing(senses.heading) - self._steering.velocity
        return error * biped.time_scale / biped.com_height

    def period(self) -> float:
        return self.stance_time + self.flight_time

    def wanted(self, side: int, yaw: float) -> complex:
        """The velocity with which to leave the foot at `side`."""
        biped, steering, omega = self._able.biped, self._steering, self._frequency
        width = biped.least_width + self._settings.width_margin * biped.leg
        width += abs(steering.velocity.imag) * self.period()
        sway = width / (self.flight_time + 2 / (omega * math.tanh(omega * self.stance_time / 2)))
        return (steering.eager_velocity + self._bias + (1j if side else -1j) * sway) * facing(yaw)

    def place(self, side: int, velocity: complex, yaw: float) -> complex:
        """Where from the CoM the foot at `side` should land, when that comes at `velocity`."""
        settings, leg, omega = self._settings, self._able.biped.leg, self._frequency
        error = (velocity - self.wanted(1 - side, yaw)) / facing(yaw)
        kept = complex(settings.keep * error.real, settings.keep_aside * error.imag)
        after = self.wanted(side, yaw) + kept * facing(yaw)
        angle = omega * self.stance_time
        local = (velocity * math.cosh(angle) - after) / (omega * math.sinh(angle) * facing(yaw))
        way = -1.0 if side else 1.0
        out = max(way * local.imag, -settings.cross_over * leg)
        reach = settings.reach_ahead if local.real > 0 else settings.reach_back
        excess = math.hypot(local.real / reach, out / settings.reach_aside) / leg
        return complex(local.real, way * out) / max(excess, 1.0) * facing(yaw)

    def after(self, velocity: complex, place: complex) -> complex:
        """The velocity with which the CoM leaves a foot that landed at `place` from it."""
        angle = self._frequency * self.stance_time
        return velocity * math.cosh(angle) - self._frequency * math.sinh(angle) * place

    def _learn(self, age: float) -> None:
        biped, settings, senses = self._able.biped, self._settings, self._senses
        self._landings.append((age, senses.com))
        if len(self._landings) < 3:
            return
        first = self._landings.pop(0)
        time: float = age - first[0]
        start: complex = first[1]
        heading = facing(senses.heading - self._steering.turn_rate * time / 2)
        error = self._steering.velocity - (senses.com - start) / (time * heading)
        scale = biped.com_height / biped.time_scale
        if abs(error) < settings.steady_error * scale:
            bias = self._bias + settings.bias_gain * error
            self._bias = shortened(bias, settings.most_bias * scale)
