"""Where a foot may go: within reach, and clear of the other leg."""

import math

from surefoot._geometry import clip
from surefoot.walking._gait.build import Build
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.walk import Walk

_CROSSING_RUN = 0.2  # in legs: the distance past the other foot over which crossing opens up


def to_stance(walk: Walk, point: complex) -> complex:
    """A world point in the stance foot's axes, mirrored so that +y is the swing foot's side."""
    stance = walk._senses.feet[walk.stance]
    local = (point - stance.place) / stance.axis
    return local if walk.stance else local.conjugate()


def from_stance(walk: Walk, local: complex) -> complex:
    stance = walk._senses.feet[walk.stance]
    return stance.place + (local if walk.stance else local.conjugate()) * stance.axis


class Reach:
    """The room for the swing foot, in the axes of `to_stance`."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._ahead = SETTINGS.reach_ahead * build.leg
        self._aside = SETTINGS.reach_aside * build.leg
        self._past = build.foot_length + 2 * SETTINGS.leg_gap * build.leg
        self._slope = (build.least_width + SETTINGS.cross_over * build.leg) / (
            _CROSSING_RUN * build.leg
        )

    def _inner_edge(self, x: float, least_width: float) -> float:
        """Beside the other foot the legs need room; well before or behind it they may cross."""
        edge = least_width - self._slope * max(abs(x) - self._past, 0.0)
        return max(edge, -SETTINGS.cross_over * self._build.leg)

    def least_width(self, turn: float) -> float:
        """With the feet at an angle, heels or toes come closer."""
        return self._build.least_width + 0.4 * self._build.foot_length * abs(math.sin(turn))

    def nearest(self, wanted: complex, turn: float) -> complex:
        """The allowed foothold nearest to `wanted`."""
        least = self.least_width(turn)
        x, y = wanted.real, wanted.imag
        if y < self._inner_edge(x, least):
            crossed = max(y, -SETTINGS.cross_over * self._build.leg)
            further = max(self._past + (least - crossed) / self._slope, abs(x))
            options = (
                complex(x, self._inner_edge(x, least)),
                complex(math.copysign(further, x), crossed),
            )
            wanted = min(options, key=lambda option: abs(option - wanted))
            x, y = wanted.real, wanted.imag
        excess = math.hypot(x / self._ahead, max(y - least, 0.0) / (self._aside - least))
        if excess > 1:
            return complex(x / excess, min(y, least + (y - least) / excess))
        return wanted

    def waypoint(self, foot: complex, velocity: complex, goal: complex) -> complex:
        """Where to steer for now, so that the foot goes round the other leg and not through it."""
        least = self._build.least_width
        if foot.imag >= least and goal.imag >= least:
            return goal
        way = math.copysign(1.0, goal.real - foot.real)
        soon = foot.real + 0.25 * self._build.time_scale * velocity.real
        if way * soon > 0:  # past the other foot
            return complex(goal.real, max(goal.imag, self._inner_edge(soon, least)))
        if way * goal.real < -self._past:  # it stays on this side of the other foot
            return goal
        blocked = clip((least - foot.imag) / least - 0.25, 0.0, 1.0)
        held = -way * max(self._past, -way * foot.real)
        return complex(goal.real + blocked * (held - goal.real), max(goal.imag, 1.1 * least))
