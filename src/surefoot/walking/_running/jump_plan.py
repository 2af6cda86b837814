"""How high and how far a robot can jump, judged from its knees."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.body import Shortfall
from surefoot.walking._gait.abilities import Abilities


@dataclass(frozen=True, kw_only=True)
class JumpSettings:
    """In the units of `GaitSettings`."""

    extension: float = 0.865  # of the legs at take-off: any straighter, the knees are too slow
    deepest: float = 0.24  # the most that the CoM sinks below that
    shallowest: float = 0.06
    thrust: float = 1.0  # the mean acceleration that it likes to push off with
    peak: float = 1.5  # times the mean
    hip_lead: float = 1.15  # the hips move this much further than the CoM, as the legs have mass
    least_height: float = 0.05
    least_ability: float = (
        0.15  # legs that can jump no higher have nothing to spare for the landing
    )
    most_height: float = 0.26
    run_up: float = 1.7  # in sqrt(z/g): the ground gained at each unit of speed, on the feet
    steepest: float = 0.32  # the most speed forward, over that upward
    backward_share: float = 0.5  # of the furthest jump
    still: float = 0.02  # the speed below which it sets off
    sink_time: float = 2.2
    rise_time: float = 2.5
    bow: float = 2.6  # rad of the trunk's pitch, for each leg of depth
    bowing_hip: float = 0.45  # in weights times legs: weaker hips bow less
    back_spin: float = 0.03  # its angular momentum, over the mass, the leg and the speed forward
    tuck: float = 1.35  # the feet's lift, over the CoM's rise
    steepness: float = 0.7
    skew: float = 0.45
    catch: float = 1.15  # in ω: the rate of the pendulum that the landing counts on
    gain: float = 1.5  # with which the capture point then settles
    most_force: float = 2.5  # on each foot
    notice: float = 8.0  # for how long afterwards the status tells of a jump that fell short


JUMPING = JumpSettings()


class JumpPlan(NamedTuple):
    """In m. A `height` of zero is a jump that is refused."""

    height: float
    forward: float
    depth: float  # of the crouch, below the take-off
    bow: float  # rad of the trunk there
    shortfalls: tuple[Shortfall, ...]


def plan_jump(able: Abilities, height: float, forward: float) -> JumpPlan:
    """The nearest jump that the legs can make."""
    biped, settings, g = able.biped, JUMPING, able.biped.gravity
    most, depth, reason = _highest(able)
    if most < settings.least_ability * biped.leg:
        return JumpPlan(0.0, 0.0, 0.0, 0.0, (Shortfall("jump", height, "m", reason),))
    found = [Shortfall("jump", height - most, "m", reason)] if height > most else []
    height = max(min(height, most), settings.least_height * biped.leg)
    climb = math.sqrt(2 * g * height)
    furthest = settings.steepest * climb * (2 * climb / g + settings.run_up * biped.time_scale)
    allowed = max(min(forward, furthest), -settings.backward_share * furthest)
    if allowed != forward:
        reason = "the feet would slip in a longer jump of this height"
        found.append(Shortfall("jump forward", abs(forward - allowed), "m", reason))
    easy = max(height / settings.thrust, height / most * depth, settings.shallowest * biped.leg)
    depth, strength = min(easy, depth), able.hip_torque / (biped.weight * biped.leg)
    bow = settings.bow * depth / biped.leg * min(strength / settings.bowing_hip, 1.0)
    return JumpPlan(height, allowed, depth, bow, tuple(found))


def _highest(able: Abilities) -> tuple[float, float, str]:
    """The most rise, the depth of crouch for it, and what forbids more."""
    biped, settings = able.biped, JUMPING

    def lever(extension: float) -> float:
        """Of a knee: the leg's length for each of its rad."""
        return biped.leg / 2 * math.sqrt(1 - extension**2)

    def by_torque(depth: float) -> float:
        # The force peaks when most of the crouch is still to be undone.
        bent = lever(settings.extension - 0.8 * settings.hip_lead * depth / biped.leg)
        force = 2 * able.settings.torque_used * able.knee_torque / bent
        return depth * (force / biped.weight - 1) / settings.peak

    depths = [share / 8 * settings.deepest * biped.leg for share in range(2, 9)]
    depth = max(reversed(depths), key=by_torque)
    climb = able.settings.speed_used * able.knee_speed * lever(settings.extension)
    most, reason = min(
        (by_torque(depth), "the knees are too weak for a higher jump"),
        (
            (climb / settings.hip_lead) ** 2 / (2 * biped.gravity),
            "the knees are too slow for a higher jump",
        ),
        (settings.most_height * biped.leg, "a higher jump is not safe to land"),
    )
    return most, depth, reason
