"""Balance on both feet: by the pressure, and by how soon the rear foot is let go."""

import math

from surefoot._geometry import along, boxed, clip, smoothstep
from surefoot.walking._gait.walk import Walk

_STANDING_GAIN = 1.5  # the capture point settles at this many times ω
_PATIENCE = 0.05  # in legs: how far the capture point may lag before the transfer waits for it


class DoubleSupport:
    """Fills in a walk's plan while it stands, or shifts its weight."""

    def __init__(self, walk: Walk) -> None:
        self._walk, self._build = walk, walk._build
        self.waited = 0.0  # s for which this transfer has waited for the body

    def _nearest(self, wanted: complex, front: int, rear_share: float) -> complex:
        """The pressure nearest to `wanted` with at most `rear_share` of it on the other foot."""
        walk = self._walk
        feet, support, sole = walk._senses.feet, walk.goals._support, self._build.usable_sole
        further = 0.0 if walk.walking else self._build.standing_reach / 2
        ends, halves = [], []
        for side in (front, 1 - front):
            edge = {"heel": -1, "toe": 1}.get(support[side], 0)
            ahead = edge * self._build.sole.real or self._build.usable_middle + further
            ends.append(feet[side].place + ahead * feet[side].axis)
            halves.append(1j * sole.imag if edge else sole + further)
        span = ends[1] - ends[0]
        axis = feet[front].axis
        share = clip(along(wanted - ends[0], span), 0.0, rear_share)
        for _ in range(2):  # alternate between the load's share and the place within the soles
            within = (
                boxed(
                    (wanted - ends[0] - share * span) / axis,
                    halves[0] + share * (halves[1] - halves[0]),
                )
                * axis
            )
            share = clip(along(wanted - within - ends[0], span), 0.0, rear_share)
        walk._plan.ground = (1 - share) * walk._floor(front) + share * walk._floor(1 - front)
        return ends[0] + share * span + within

    def beyond_feet(self) -> complex:
        """How far the capture point lies from any pressure that the feet can give."""
        capture = self._walk._senses.capture_point
        return capture - self._nearest(capture, 0, 1.0)

    def stand(self) -> None:
        """Bring the capture point to the middle of the feet."""
        walk = self._walk
        senses, plan = walk._senses, walk._plan
        left, right = senses.feet
        capture = senses.capture_point
        middle = left.place + right.place + self._build.usable_middle * (left.axis + right.axis)
        wanted = capture + _STANDING_GAIN * (capture - middle / 2)
        plan.excess = 2 * self.beyond_feet()
        plan.pressure = self._nearest(wanted, 0, 1.0)

    def transfer(self, offset: complex) -> None:
        """Lead the pressure from the rear foot to the front one."""
        walk, leg = self._walk, self._build.leg
        senses, plan, time = walk._senses, walk._plan, walk._steering.step_time
        front, rear = plan.pivot, senses.feet[1 - walk.stance].place
        omega, span, left = senses.frequency, rear - front, 1 - walk._transfer
        double = walk._steering.double_support
        at_lift = (plan.nominal + offset - front) * math.exp(-omega * (time - double / 2))
        slope = -span / (double * omega)
        pressure = front + left * span
        reference = pressure + slope + (at_lift - slope) * math.exp(-omega * double * left)
        error = senses.capture_point - reference
        wanted = pressure + (1 + _STANDING_GAIN) * error
        # While the rear foot can still push a lagging body on, the transfer waits. Anything else
        # that is amiss takes a step to mend, so it hurries.
        lag = along(error, span)
        can_push = (
            along(senses.capture_point - front, span) < left - 0.15 and self.waited < 2 * time
        )
        if lag > 0 and can_push:
            error -= lag * span
            patience = 1 - smoothstep(lag * abs(span) / (_PATIENCE * leg) - 0.3)
            self.waited += walk.elapsed
        else:
            patience = 1.0
        plan.transfer_rate = (patience + min((abs(error) / (0.15 * leg)) ** 2, 3.0)) / double
        plan.pressure, plan.excess = self._nearest(wanted, walk.stance, left), 0j
        plan.foothold, plan.time_left = plan.nominal, time - double
