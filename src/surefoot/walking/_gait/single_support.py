"""Balance on one foot: by the pressure, then by the step's time and place."""

import math

from surefoot._geometry import along, boxed, clip, facing
from surefoot.walking._gait.footholds import Reach, from_stance, to_stance
from surefoot.walking._gait.ground import STAIR
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.walk import Walk

_SHORTEST_HORIZON = 0.35  # in 1/ω: nearer its deadline than this, the pressure tries no harder
_COMMITTED = 0.3  # the progress after which a foot keeps to the stair that it set out for
_STRAYED = 0.1  # in legs: the error of the capture point that may change that stair
_ON_STAIRS = 0.3  # share of the foothold's tolerance that is left, so that timing does more
_LEISURE = 0.35  # share of a foot's acceleration that an unhurried step counts on


class SingleSupport:
    """Fills in a walk's plan while a foot is in the air."""

    def __init__(self, walk: Walk, reach: Reach) -> None:
        self._walk, self._build, self._reach = walk, walk._build, reach

    def plan(self, offset: complex) -> None:
        """`offset` is where from the nominal foothold the capture point is due."""
        walk, build = self._walk, self._build
        senses, plan, time = walk._senses, walk._plan, walk._steering.step_time
        stance, omega, capture = senses.feet[walk.stance], senses.frequency, senses.capture_point
        changeover = walk._steering.double_support / 2  # after the landing
        due = (1 - walk.progress) * (time - 2 * changeover)
        target = plan.nominal + offset

        growth = math.exp(omega * (due + changeover))
        gain = 1 / (max(growth, math.exp(_SHORTEST_HORIZON)) - 1)
        middle = stance.place + build.usable_middle * stance.axis
        wanted = gain * ((capture - middle) * growth - (target - middle))
        within = boxed(wanted / stance.axis, build.usable_sole)
        if walk.goals._support[walk.stance] == "toe":
            within = complex(build.sole.real - build.usable_middle, within.imag)
        plan.pressure = middle + within * stance.axis
        plan.ground = walk._floor(walk.stance)

        # The growth that best meets the target, weighed against a change of the step's time.
        lean = capture - plan.pressure
        tolerance = SETTINGS.foothold_tolerance * (_ON_STAIRS if walk._steering.careful else 1.0)
        stiffness = (tolerance * build.leg / (0.3 * growth)) ** 2
        best = (abs(lean) ** 2 * along(target - plan.pressure, lean) + stiffness * growth) / (
            abs(lean) ** 2 + stiffness
        )
        left = math.log(max(best, 1.0)) / omega - changeover
        left = clip(left, min(self._soonest(), plan.time_left + walk.elapsed), 1.3 * due)
        plan.time_left = left = max(left, 0.0)

        miss = plan.pressure + lean * math.exp(omega * (left + changeover)) - target
        # The next sole can make up a small miss, and lets the step be where it was asked for.
        spare = 0.4 * build.usable_sole * max(1 - abs(miss) / (0.4 * build.leg), 0.0)
        miss -= boxed(miss / stance.axis, spare) * stance.axis
        wanted = to_stance(walk, plan.nominal + miss)
        allowed = self._reach.nearest(wanted, plan.foothold_yaw - stance.yaw)
        before, plan.foothold = plan.foothold, from_stance(walk, allowed)
        plan.excess = (plan.nominal + miss - plan.foothold) / growth
        self._settle(before, miss / growth)

    def _settle(self, before: complex, error: complex) -> None:
        """Put the foothold on the ground: level with the stance foot, unless a map knows better."""
        walk = self._walk
        plan, ground, stance = walk._plan, walk._ground, walk._senses.feet[walk.stance]
        plan.foothold_z, plan.clearance = walk._floor(walk.stance), 0.0
        if ground is None:
            return
        if walk._steering.careful:
            axis = facing(plan.foothold_yaw)
            place = ground.foothold(plan.foothold, axis)
            # A change of stair is too coarse a remedy for a small error of the capture point.
            committed, leg = walk.progress > _COMMITTED, self._build.leg
            kept = before if committed else plan.nominal
            keeps = committed or abs(along(error, axis)) < _STRAYED * leg
            if keeps and abs(ground.z(place) - ground.z(kept)) > STAIR * leg:
                place = kept + 1j * axis * along(place - kept, 1j * axis)
            plan.foothold = place
            ends = max(ground.z(walk._lifted_from), ground.z(plan.foothold))
            plan.clearance = ground.highest(walk._lifted_from, plan.foothold) - ends
        # Only differences count, since an estimated height drifts.
        plan.foothold_z += ground.z(plan.foothold) - ground.z(stance.place)

    def _soonest(self) -> float:
        """The least time in which the swing foot can get to its foothold and come down."""
        walk, build = self._walk, self._build
        foot, plan = walk._senses.feet[1 - walk.stance], walk._plan
        # Unless speed or balance demands it, a foot is not hurried so much that it would skid.
        haste = max(
            abs(plan.foothold - plan.nominal) / (0.15 * build.leg),
            1.5 * abs(walk._steering.eager_velocity) / build.top_speed,
        )
        most = clip(haste**2, _LEISURE, 1.0) * build.swing_acceleration
        way, fall = plan.foothold - foot.place, walk._senses.capture_point - plan.pressure
        # A foot that has gone too far the way of the fall does better to land than to come back.
        way -= min(along(way, fall), 0.0) * fall
        distance = max(abs(way) - 0.03 * build.leg, 0.0)
        speed = along(foot.velocity, way) * abs(way)
        across = (
            (2 * math.sqrt(speed * speed / 2 + most * distance) - speed) / most if distance else 0.0
        )
        climb = math.sqrt(abs(plan.foothold_z - walk._lifted_z) / build.leg)
        shortest = (1 - walk.progress) * (0.55 + 2.5 * climb) * build.time_scale
        return max(across, shortest)
