"""The steps that the command alone would choose, before balance has its say."""

import math

from surefoot._geometry import along, clip, facing, shortened, smoothstep, wrapped
from surefoot.body import Senses
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.cycle import StepCycle
from surefoot.walking._gait.footing import Footing
from surefoot.walking._gait.ground import FeltEdge, Ground
from surefoot.walking._gait.reach import FootReach
from surefoot.walking._gait.steering import Steering


class Course:
    """Chooses the nominal foothold, and keeps count of the ground lost on the way.

    Attributes:
        ground: As a map tells it or a foot has felt it, if either has.
        nominal: The foothold, and `yaw` its heading.
        arrival: The velocity with which the foot is to meet it.
        pivot: Where on the stance foot the pressure belongs in a steady walk.
        offset: Where from the foothold the capture point is due as the weight changes over.
    """

    ground: Ground | None
    footing: Footing
    reach: FootReach
    nominal: complex
    yaw: float
    arrival: complex
    pivot: complex
    offset: complex
    _able: Abilities
    _senses: Senses
    _steering: Steering
    _cycle: StepCycle
    _width: float
    _drift: complex
    _counting: bool
    _middle: complex  # where between the feet the robot should be by now, while counting
    _mapped: tuple[complex, ...]  # a wanted foothold, the one found, and the step after it

    def __init__(
        self, able: Abilities, senses: Senses, steering: Steering, cycle: StepCycle
    ) -> None:
        self._able, self._senses, self._steering, self._cycle = able, senses, steering, cycle
        biped, settings = able.biped, able.settings
        narrow = min(settings.walking_width * biped.width, settings.widest * biped.leg)
        narrow = max(narrow, biped.width - 2 * settings.leg_lean * biped.leg)
        self._width = max(biped.least_width + settings.width_margin * biped.leg, narrow)
        self.ground, self.reach, self._mapped, self._counting = None, FootReach(able), (), False
        self.nominal = self.arrival = self.pivot = self.offset = self._drift = self._middle = 0j
        self.footing, self.yaw = Footing(able, senses, steering), 0.0

    def know(self, ground: Ground | None) -> None:
        self.ground = ground

    def begin(self) -> None:
        """A walk starts."""
        self._drift, self._counting = 0j, False
        self.footing.count_step(self._cycle.stance)
        self._look_ahead()

    def count_step(self) -> None:
        """A foot has landed."""
        senses, steering = self._senses, self._steering
        steering.judge_step(abs(senses.foot(self._cycle.stance).place - self.nominal))
        self.footing.count_step(self._cycle.stance)
        middle = (senses.foot(0).place + senses.foot(1).place) / 2
        # The first step only brings the feet into their stride.
        lost = self._middle - middle if self._counting else 0j
        most = self._able.settings.most_drift * self._able.biped.leg
        self._drift, self._middle, self._counting = (
            shortened(self._drift + lost, most),
            middle,
            True,
        )
        self._look_ahead()
        lagged = steering.wait_for((senses.com_velocity / facing(senses.heading)).real)
        if lagged or not steering.pacing:
            self._drift = 0j
        elif steering.careful:  # the stairs set the pace, so only the line is kept
            ahead = facing(senses.heading)
            self._drift -= along(self._drift, ahead) * ahead

    def feel_edge(self) -> bool:
        """Whether toes that met the ground high up, with a heel that sinks, are on a step's edge.

        If so, the step is known from now on.
        """
        biped, settings, steering = self._able.biped, self._able.settings, self._steering
        front, rear = (
            self._senses.foot(self._cycle.stance),
            self._senses.foot(1 - self._cycle.stance),
        )
        sinking = front.pitch < -settings.sinking_heel and front.pitch_rate < 0
        slow = 0 < steering.velocity.real < settings.feeling_speed * steering.base_speed
        known = self.ground is not None or abs(self.footing.slope) > settings.running_slope
        if known or not (sinking and slow and biped.ankles):
            return False
        half = biped.foot_length / 2
        toes, rear_toes = front.place + half * front.axis, rear.place + half * rear.axis
        ahead = along(toes - rear_toes, front.axis)
        rise = front.z - half * math.sin(front.pitch) - rear.z + half * math.sin(rear.pitch)
        if ahead <= 0 or rise + ahead * min(rear.pitch, 0.0) <= settings.surprise * biped.leg:
            return False
        self.ground = FeltEdge(rear_toes, toes, front.axis, rise, self._able)
        return True

    def aim(self, time_left: float) -> None:
        """Choose this tick's foothold. `time_left` is that of a swing under way."""
        able, settings, senses, steering = (
            self._able,
            self._able.settings,
            self._senses,
            self._steering,
        )
        stance, time = senses.foot(self._cycle.stance), steering.step_time
        self._middle += steering.velocity * facing(senses.heading) * senses.elapsed
        side = 1.0 if self._cycle.stance else -1.0  # of the swing foot
        ahead = steering.turn_rate * (time_left if self._cycle.swinging else time)
        turn, most = (
            senses.start_heading + steering.direction + ahead - stance.yaw,
            steering.turn_limit(),
        )
        turn = side * clip(side * wrapped(turn), -settings.turn_in * most, settings.turn_out * most)
        self.yaw = stance.yaw + turn
        axis, after = (
            facing(stance.yaw + turn / 2),
            facing(self.yaw + steering.turn_rate * time / 2),
        )
        stride = steering.eager_velocity * time
        clear = self.reach.least_width(turn) + settings.turning_margin * able.biped.leg
        width = max(self._width if steering.moving else able.biped.width, clear + abs(stride.imag))
        making_up = settings.drift_gain * self._drift
        self.pivot = stance.place + able.usable_middle * stance.axis
        self.nominal = stance.place + (stride + 1j * side * width) * axis + making_up
        self.arrival = 0j if steering.careful else settings.slide * steering.velocity.real * axis
        onward = steering.velocity * time * after + making_up
        following, eagerness = onward - 1j * side * width * after, 0j
        if self.ground is not None and steering.careful:
            self.nominal, following = self._on_map(self.ground, self.nominal, following, axis)
            eagerness = self._descend(self.ground, axis)
        growth = math.exp(senses.frequency * time)
        later = onward / (growth - 1) + 1j * side * width * after / (growth + 1)
        self.offset = (following + later) / growth + eagerness + able.usable_middle * after

    def _look_ahead(self) -> None:
        settings, steering, careful = self._able.settings, self._steering, False
        self._mapped = ()
        if self.ground is not None:
            leg, here = self._able.biped.leg, self._senses.pelvis
            way = (
                facing(self._senses.heading) * steering.travel * math.copysign(1.0, steering.length)
            )
            far = settings.look_ahead * leg + steering.braking_distance()
            careful = self.ground.has_edge(
                here - settings.look_behind * leg * way, here + far * way
            )
        steering.take_care(careful)
        if not careful and isinstance(self.ground, FeltEdge):
            self.ground = None

    def _descend(self, ground: Ground, axis: complex) -> complex:
        """If the heel must rise for a step down, the body has to get past the toes and keep going.

        Returns how much further the capture point is due.
        """
        biped, settings = self._able.biped, self._able.settings
        stance = self._senses.foot(self._cycle.stance)
        drop: float = ground.z(stance.place) - ground.z(self.nominal)
        if drop <= settings.stair * biped.leg:
            return 0j
        share = 0.0  # from 0 if the ankle bends far enough, to 1 if it falls well short
        if biped.ankles:
            height, step = (
                biped.hip_height - biped.ankle_height,
                along(self.nominal - stance.place, axis),
            )
            needed = self._shank_lean(height - drop, abs(step) / 2) - self._shank_lean(height, 0.0)
            share = smoothstep((needed - biped.ankles[0].room) / settings.ankle_shortfall)
        toward_toes = settings.descent_pivot + (1 - settings.descent_pivot) * share
        self.pivot = stance.place + toward_toes * biped.sole.real * stance.axis
        return settings.descent_eagerness * share * biped.sole.real * axis

    def _shank_lean(self, height: float, ahead: float) -> float:
        fold = math.acos(min(math.hypot(height, ahead) / self._able.biped.leg, 1.0))
        return fold + math.atan2(ahead, height)

    def _on_map(
        self, ground: Ground, wanted: complex, following: complex, axis: complex
    ) -> tuple[complex, ...]:
        """This foothold, and the step after it, moved off the ground's edges."""
        cycle, moved = self._cycle, self._able.settings.replan * self._able.biped.leg
        if not self._mapped or abs(wanted - self._mapped[0]) > moved:
            stance = self._senses.foot(cycle.stance).place
            rear = (
                cycle.lifted_from if cycle.swinging else self._senses.foot(1 - cycle.stance).place
            )
            first = self._tread(ground, wanted, stance, rear, axis)
            second = self._tread(ground, first + following, first, stance, axis)
            self._mapped = (wanted, first, second - first)
        return self._mapped[1:]

    def _tread(
        self, ground: Ground, wanted: complex, stance: complex, rear: complex, axis: complex
    ) -> complex:
        """The nearest foothold, or the next stair once both feet are at the end of this one."""
        settings, length = self._able.settings, self._able.biped.foot_length
        place: complex = ground.foothold(wanted, axis)
        way = math.copysign(1.0, along(wanted - stance, axis)) * axis
        short = along(place - wanted, way) < -settings.stuck_shortfall * length
        if (
            short
            and along(place - rear, way) < settings.stuck_stride * length
            and self._steering.pacing
        ):
            return ground.foothold(wanted, way, onward=True)
        return place
