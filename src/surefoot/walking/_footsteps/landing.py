"""Moving a planned landing, in place and in time, to answer an error in the capture point."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot.body import Biped
from surefoot.mechanics import gaits, stepping
from surefoot.walking._footsteps.plan import FootstepPlan

_REACH = 0.7  # in legs, from the stance foot
_QUICKEST = 0.8  # of a swing, in sqrt(z/g)
_LAST_MOMENT = 0.15  # in sqrt(z/g): a landing is never brought nearer than this


def adjusted(
    plan: FootstepPlan,
    step: int,
    clock: float,
    swung: float,
    error: Array,
    biped: Biped,
    *,
    timed: bool,
) -> tuple[Array, float]:
    """Where to land, (2,) from the stance foot in world axes, and the seconds left until then.

    Args:
        plan: The steps.
        step: The one under way.
        clock: The plan's time.
        swung: The seconds for which the foot has been in the air.
        error: (3,) of the capture point, from a plan that has been moved onto the stance foot.
        biped: The robot.
        timed: Whether the time may change too.
    """
    stance, w, left = plan.stance(step), plan.style.frequency, plan.lands[step] - clock
    c, s = math.cos(stance[3]), math.sin(stance[3])
    axes = np.array([[c, -s], [s, c]])
    # All in the stance foot's frame, on the plain gait that would end this step in the same state.
    foothold = (plan.goal(step) - stance)[:2] @ axes
    ending = (plan.gait.at(plan.lands[step])[0] - stance[:3])[:2] @ axes
    point = ending * math.exp(-w * left) + error[:2] @ axes
    far = _REACH * biped.leg
    across = (-far, -biped.least_width) if plan.sides[step] else (biped.least_width, far)
    reach = np.column_stack([(-far, far), across])
    reach = np.array([np.minimum(reach[0], foothold), np.maximum(reach[1], foothold)])
    if not timed:
        landing = gaits.landing_point(point, (0.0, 0.0), ending - foothold, w, left)
        return axes @ landing.clip(*reach), left
    half = 0.7 * np.array([biped.sole.real, biped.sole.imag])
    pressure = gaits.point_to_reach(point, ending, w, left).clip(-half, half)
    planned = swung + left
    soonest = min(
        max(_QUICKEST * biped.time_scale, swung + _LAST_MOMENT * biped.time_scale), planned
    )
    found = stepping.reactive_step(
        point,
        pressure,
        swung,
        stepping.Step(foothold=foothold, duration=planned, offset=ending - foothold),
        w,
        reach=reach - pressure,
        durations=(soonest, planned),
        weights=(1.0, 0.3 * biped.leg**2, 1000.0),
    )
    return axes @ found.foothold, found.duration - swung
