"""The steps that the command alone would choose, before balance has its say."""

import math

from surefoot._geometry import along, clip, facing, shortened, smoothstep, wrapped
from surefoot.walking._gait.footholds import Reach
from surefoot.walking._gait.ground import STAIR, FeltEdge, Ground
from surefoot.walking._gait.walk import Walk

_DRIFT_GAIN = 0.3  # share of the lost ground that each step makes up
_MOST_DRIFT = 0.25  # in legs: ground lost beyond this, as to a push, is written off
_ANKLE_SHORTFALL = 0.25  # rad: with this much too little ankle, a step down is taken on the toes
_WIDEST = 0.3  # in legs, between the feet of a walk
_REPLAN = 0.1  # in legs: how far the wanted foothold moves before the map is read again


class Course:
    """Sets a plan's nominal foothold, and keeps count of the ground lost on the way."""

    def __init__(self, walk: Walk, reach: Reach) -> None:
        self._walk, self._reach = walk, reach
        build = walk._build
        # Steps as wide as wide hips would throw the body from side to side.
        narrow = min(0.8 * build.width, _WIDEST * build.leg)
        self._width = max(build.least_width + 0.07 * build.leg, narrow)
        self.begin()

    def begin(self) -> None:
        """A walk starts."""
        self._drift = 0j
        self._middle: complex | None = None  # where between the feet the robot should be by now
        self._look_ahead()

    def count_step(self) -> None:
        """A foot has landed."""
        walk = self._walk
        left, right = walk._senses.feet
        walk._steering.judge_step(abs(walk._senses.feet[walk.stance].place - walk._plan.nominal))
        middle = (left.place + right.place) / 2
        # The first step only brings the feet into their stride.
        lost = 0j if self._middle is None else self._middle - middle
        self._drift = shortened(self._drift + lost, _MOST_DRIFT * walk._build.leg)
        self._middle = middle
        self._look_ahead()
        if not walk._steering.speed:
            self._drift = 0j
        elif walk._steering.careful:  # the stairs set the pace, so only the line is kept
            ahead = facing(walk._heading)
            self._drift -= along(self._drift, ahead) * ahead

    def _look_ahead(self) -> None:
        walk, steering = self._walk, self._walk._steering
        self._mapped: tuple[complex, complex, complex] | None = None
        steering.careful = False
        if walk._ground is not None:
            leg, here = walk._build.leg, walk._senses.pelvis
            way = facing(walk._heading) * steering.travel * math.copysign(1, steering.length)
            far = 0.8 * leg + steering.braking_distance()
            steering.careful = walk._ground.has_edge(here - 0.5 * leg * way, here + far * way)
        if not steering.careful and isinstance(walk._ground, FeltEdge):
            walk._ground = None

    def aim(self) -> complex:
        """Choose the nominal foothold. Returns where from it the capture point is due."""
        walk, build = self._walk, self._walk._build
        steering, plan = walk._steering, walk._plan
        stance = walk._senses.feet[walk.stance]
        if self._middle is not None:
            self._middle += steering.velocity * facing(walk._heading) * walk.elapsed
        side = 1 if walk.stance else -1  # of the swing foot
        time, most = steering.step_time, steering.turn_limit()
        ahead = steering.turn * (plan.time_left if walk._swinging else time)
        turn = wrapped(walk._start_yaw + steering.direction + ahead - stance.yaw)
        turn = side * clip(side * turn, -0.6 * most, 1.4 * most)  # a foot turns out more easily
        plan.foothold_yaw = stance.yaw + turn
        axis = facing(stance.yaw + turn / 2)
        after = facing(plan.foothold_yaw + steering.turn * time / 2)
        stride = steering.eager_velocity * time
        width = self._width if steering.moving else build.width
        width = max(width, self._reach.least_width(turn) + 0.04 * build.leg + abs(stride.imag))
        making_up = _DRIFT_GAIN * self._drift
        plan.pivot = stance.place + build.usable_middle * stance.axis
        plan.nominal = stance.place + (stride + 1j * side * width) * axis + making_up
        onward = steering.velocity * time * after + making_up
        following = onward - 1j * side * width * after
        eagerness = 0j
        if walk._ground is not None and steering.careful:
            plan.nominal, following = self._on_map(walk._ground, plan.nominal, following, axis)
            drop = walk._ground.z(stance.place) - walk._ground.z(plan.nominal)
            if drop > STAIR * build.leg:
                # If the heel must rise, the body has to get past the toes, and keep going.
                share = self._heel_must_rise(drop, abs(along(plan.nominal - stance.place, axis)))
                plan.pivot = stance.place + (0.4 + 0.6 * share) * build.sole.real * stance.axis
                eagerness = 0.5 * share * build.sole.real * axis
        growth = math.exp(walk._senses.frequency * time)
        later = onward / (growth - 1) + 1j * side * width * after / (growth + 1)
        return (following + later) / growth + eagerness + build.usable_middle * after

    def _heel_must_rise(self, drop: float, step: float) -> float:
        """From 0 if the ankle bends far enough for this step down, to 1 if it falls well short."""
        build = self._walk._build
        if not build.ankles:
            return 0.0

        def shank_lean(height: float, ahead: float) -> float:
            fold = math.acos(min(math.hypot(height, ahead) / build.leg, 1.0))
            return fold + math.atan2(ahead, height)

        height = build.hip_height - build.ankle_height
        needed = shank_lean(height - drop, step / 2) - shank_lean(height, 0.0)
        return smoothstep((needed - build.ankles[0].room) / _ANKLE_SHORTFALL)

    def _on_map(
        self, ground: Ground, wanted: complex, following: complex, axis: complex
    ) -> tuple[complex, complex]:
        """This foothold, and the step after it, moved off the ground's edges."""
        walk = self._walk
        if self._mapped is None or abs(wanted - self._mapped[0]) > _REPLAN * walk._build.leg:
            stance = walk._senses.feet[walk.stance].place
            rear = walk._lifted_from if walk._swinging else walk._senses.feet[1 - walk.stance].place
            first = self._tread(ground, wanted, stance, rear, axis)
            second = self._tread(ground, first + following, first, stance, axis)
            self._mapped = (wanted, first, second - first)
        return self._mapped[1:]

    def _tread(
        self, ground: Ground, wanted: complex, stance: complex, rear: complex, axis: complex
    ) -> complex:
        """The nearest foothold, or the next stair once both feet are at the end of this one."""
        place, length = ground.foothold(wanted, axis), self._walk._build.foot_length
        way = math.copysign(1, along(wanted - stance, axis)) * axis
        stuck = (
            along(place - rear, way) < 0.5 * length and along(place - wanted, way) < -0.1 * length
        )
        return (
            ground.foothold(wanted, way, onward=True)
            if stuck and self._walk._steering.speed
            else place
        )
