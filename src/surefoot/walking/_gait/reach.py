"""Where a foot may go: within reach, and clear of the other leg."""

import math

from surefoot._geometry import clip
from surefoot.body import FootSense
from surefoot.walking._gait.abilities import Abilities


def to_stance(stance: FootSense, side: int, point: complex) -> complex:
    """A world point in the axes of the foot at `side`, mirrored so that +y is the other's side."""
    local = (point - stance.place) / stance.axis
    return local if side else local.conjugate()


def from_stance(stance: FootSense, side: int, local: complex) -> complex:
    return stance.place + (local if side else local.conjugate()) * stance.axis


class FootReach:
    """The room for the swing foot, in the axes of `to_stance`."""

    _able: Abilities
    _ahead: float
    _aside: float
    _across: float
    _past: float
    _slope: float

    def __init__(self, able: Abilities) -> None:
        biped, settings, self._able = able.biped, able.settings, able
        self._ahead, self._aside = able.reach_ahead, able.reach_aside
        self._across = able.cross_over
        self._past = biped.foot_length + 2 * biped.leg_gap
        self._slope = (biped.least_width + self._across) / (settings.crossing_run * biped.leg)

    def least_width(self, turn: float) -> float:
        """With the feet at an angle, heels or toes come closer."""
        closer = self._able.settings.turned_room * self._able.biped.foot_length
        return self._able.biped.least_width + closer * abs(math.sin(turn))

    def nearest(self, wanted: complex, turn: float) -> complex:
        """The allowed foothold nearest to `wanted`."""
        least = self.least_width(turn)
        x, y = wanted.real, wanted.imag
        if y < self._inner_edge(x, least):
            crossed = max(y, -self._across)
            further = max(self._past + (least - crossed) / self._slope, abs(x))
            beside = complex(x, self._inner_edge(x, least))
            beyond = complex(math.copysign(further, x), crossed)
            wanted = beside if abs(beside - wanted) <= abs(beyond - wanted) else beyond
            x, y = wanted.real, wanted.imag
        excess = math.hypot(x / self._ahead, max(y - least, 0.0) / (self._aside - least))
        if excess > 1:
            return complex(x / excess, min(y, least + (y - least) / excess))
        return wanted

    def waypoint(self, foot: complex, velocity: complex, goal: complex) -> complex:
        """Where to steer for now, so that the foot goes round the other leg and not through it."""
        settings, least = self._able.settings, self._able.biped.least_width
        if foot.imag >= least and goal.imag >= least:
            return goal
        way = math.copysign(1.0, goal.real - foot.real)
        soon = foot.real + settings.passing_time * self._able.biped.time_scale * velocity.real
        if way * soon > 0:  # past the other foot
            return complex(goal.real, max(goal.imag, self._inner_edge(soon, least)))
        if way * goal.real < -self._past:  # it stays on this side of the other foot
            return goal
        edge = least - settings.passing_slope * max(abs(soon) - self._past, 0.0)
        blocked = clip((edge - foot.imag) / least - settings.passing_tolerance, 0.0, 1.0)
        held = -way * max(self._past, -way * foot.real)
        wide = max(goal.imag, settings.passing_room * least)
        return complex(goal.real + blocked * (held - goal.real), wide)

    def _inner_edge(self, x: float, least_width: float) -> float:
        """Beside the other foot the legs need room; well before or behind it they may cross."""
        return max(least_width - self._slope * max(abs(x) - self._past, 0.0), -self._across)
