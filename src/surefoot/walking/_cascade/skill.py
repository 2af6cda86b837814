"""The blocks of the cascade, joined."""

import cmath
import math
from collections.abc import Iterable

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_matrix, facing, wrapped
from surefoot.body import LIMITS, RankTable, Senses, Targets, Tuning
from surefoot.errors import InputError
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.walking._cascade import primitives
from surefoot.walking._cascade.blend import Blend
from surefoot.walking._cascade.correction import Correction
from surefoot.walking._cascade.goals import CascadeGoals, StepGeometry
from surefoot.walking._cascade.legs import FrameState, LegRates, contacts_of
from surefoot.walking._cascade.servo import Servo
from surefoot.walking._cascade.settings import settings_for
from surefoot.walking._cascade.steering import CascadeSteering
from surefoot.walking._cascade.upper_body import UpperBody
from surefoot.walking._gait import primitives as gait
from surefoot.walking._gait.abilities import Abilities
from surefoot.walking._gait.ground import HeightMap
from surefoot.walking._gait.primitive import Primitive, merged
from surefoot.walking._gait.primitive_skill import PrimitiveSkill

_SLOWEST_TICK = 0.12  # in the servo's time constants
_TIDY, _TIDY_TURN = 0.06, 0.05  # in legs, and rad: feet this near to the stance may stay there
_LEAST_LOAD = 0.05  # share of the weight that keeps a supporting foot on the ground
_FOREIGN = (
    gait.WeightTransfer,
    gait.LegBending,
    gait.LegStretching,
    gait.FootContact,
    gait.ForwardInclination,
)


def refusal(ability: str) -> InputError:
    return InputError(f'the cascade cannot {ability}; use the default back_end="whole_body"')


class CascadeSkill(PrimitiveSkill):
    """Walks by joint velocities and a joint servo, with the CoM over its support at all times.

    Its table has no task but the servo's accelerations: it is the inverse dynamics under the
    current contacts, within the robot's limits.
    """

    steering: CascadeSteering

    def __init__(self, able: Abilities, dt: float, own: Iterable[Primitive]) -> None:
        biped, self._settings = able.biped, settings_for(able.biped)
        if not biped.flat_footed:
            raise refusal(f"balance {biped.robot.name} on one foot, as its ankles do not roll")
        if dt > (slowest := _SLOWEST_TICK / self._settings.servo_frequency):
            raise refusal(f"run {biped.robot.name} with a dt above {slowest:.2g} s")
        built_in = [
            primitives.FootContact(),
            primitives.WeightTransfer(),
            primitives.LegBending(),
            primitives.LegStretching(),
            primitives.ForwardInclination(),
            gait.UprightTrunk(),
            gait.ArmSwing(),
        ]
        chosen = merged(built_in, own)
        for primitive in chosen:
            if isinstance(primitive, _FOREIGN):
                raise InputError(
                    f"{type(primitive).__name__} is a primitive of the default back end; for the "
                    "cascade, derive it from its namesake in surefoot.walking.cascade"
                )
        super().__init__(able, chosen)
        self.table = RankTable(
            ranks={"limits": LIMITS, "posture": [["posture"]]},
            tuning={"posture": Tuning(name="servo")},
            feet=[contacts_of(foot, able) for foot in biped.robot.feet],
        )

    def new_steering(self) -> CascadeSteering:
        return CascadeSteering(self.able)

    def set_height_map(self, height: HeightMap | None) -> None:
        if height is not None:
            raise refusal("use a height map")

    def swing_velocity(self) -> tuple[float, ...]:
        return tuple(self._legs[1 - self.cycle.stance].linear.velocity)

    def enter(self, senses: Senses, targets: Targets) -> None:
        super().enter(senses, targets)
        biped, settings, kinematics = self.able.biped, self._settings, senses.kinematics
        self._step = StepGeometry(self.able, senses, self.steering, self.cycle, settings)
        self.walk.goals = CascadeGoals(joints=self.walk.goals.joints, _step=self._step)
        self._legs = [LegRates(kinematics, foot, biped, settings) for foot in biped.robot.feet]
        self._upper_body = UpperBody(biped, settings)
        self._pelvis = FrameState(kinematics, biped.pelvis)
        most = settings.pelvis_acceleration * biped.gravity
        self._linear = Blend(3, settings.blend_time, settings.pelvis_rate, most)
        self._angular = Blend(3, settings.blend_time, settings.pelvis_rate)
        self._correction = Correction(settings, senses.pelvis - senses.com)
        self._servo = Servo(
            kinematics.data.qpos[biped.places],
            frequency=settings.servo_frequency,
            sliding_gain=settings.sliding_gain,
            layer=settings.boundary_layer,
            pole=settings.estimator_pole,
        )
        self._gait, self._landed_at = self.steering.gait(), math.nan
        for foot in targets.feet:
            foot.least_force = _LEAST_LOAD * biped.weight

    def decide(self) -> None:
        cycle, steering, step = self.cycle, self.steering, self._step
        step.gauge.read()
        if not cycle.walking and steering.moving:
            # The left leg supports first, unless the robot is to go or turn that way.
            cycle.begin(int((steering.stride.imag or steering.turn) > 0), 0.0)
            step.from_rest, self._landed_at = True, math.nan
        elif "foot_contact" in self.started:
            if (time := self.senses.time - self._landed_at) > 0:
                steering.step_time = time
            self._landed_at = self.senses.time
        elif "weight_transfer" in self.active and not steering.moving and self._tidy():
            cycle.stand()
            step.support = ["sole", "sole"]
        self.plan()

    def plan(self) -> None:
        senses, goals = self.senses, self.walk.goals
        self._step.update(senses.pelvis - self._correction.shift)
        if not self.cycle.walking:
            middle = sum(foot.place for foot in senses.feet) / 2
            goals.pelvis, goals.pelvis_speed = (
                (middle.real, middle.imag),
                self._settings.advance_speed,
            )
            goals.pelvis_height = senses.ground + self.able.biped.hip_height

    def write(self, targets: Targets) -> None:
        senses, goals, biped = self.senses, self.walk.goals, self.able.biped
        if senses.last is not None and senses.last.acceleration is not None:
            self._servo.applied(senses.last.acceleration[biped.dofs])
        self._restart_blends()
        roll, pitch, yaw = goals.trunk
        tilt = np.array([roll, pitch, yaw - senses.heading])
        twist, acceleration = self._steer_pelvis(self._upper_body.left_to_pelvis(tilt))
        data = senses.kinematics.data
        position, velocity = data.qpos[biped.places], data.qvel[biped.dofs]
        rates = np.zeros((2, len(position)))
        self._upper_body.fill(
            rates, goals.joints - position, tilt, self.steering.pace, senses.elapsed
        )
        for side, leg in enumerate(self._legs):
            targets.feet[side].bearing = self._step.support[side]
            self._steer_foot(side, leg)
            rates[:, leg.joints] = leg.rates(self._pelvis, twist, acceleration)
        targets.posture[2] = self._servo.accelerations(
            position, velocity, rates[0], rates[1], senses.elapsed
        )

    def _tidy(self) -> bool:
        (left, right), biped = self.senses.feet, self.able.biped
        apart = (left.place - right.place) / facing(self.senses.heading) - 1j * biped.width
        return abs(apart) < _TIDY * biped.leg and abs(wrapped(left.yaw - right.yaw)) < _TIDY_TURN

    def _restart_blends(self) -> None:
        if self.started or self.steering.gait() != self._gait:
            self._gait = self.steering.gait()
            feet = [blend for leg in self._legs for blend in (leg.linear, leg.angular)]
            for blend in (self._linear, self._angular, *feet, *self._upper_body.blends):
                blend.restart()

    def _steer_pelvis(self, tilt: Array) -> tuple[Array, Array]:
        """Its commanded twist, corrected for balance, and the rate of that."""
        senses, step, goals, pelvis = self.senses, self._step, self.walk.goals, self._pelvis
        pace, correction = self.steering.pace, self._correction
        pelvis.read()
        error = complex(*goals.pelvis) - step.pelvis
        errors = np.array([error.real, error.imag, goals.pelvis_height - senses.pelvis_z])
        self._linear.advance(errors, pace * goals.pelvis_speed, senses.elapsed)
        heading = cmath.phase(step.axis) if self.cycle.swinging else senses.heading
        turn = rotation_error(euler_matrix(tilt[0], tilt[1], tilt[2] + heading), pelvis.rotation)
        self._angular.advance(turn, pace * self._settings.pelvis_spin, senses.elapsed)
        correction.advance(step.pelvis, senses.com, step.gauge.zmp, senses.elapsed)
        twist = np.concatenate([self._linear.velocity, self._angular.velocity])
        rate = np.concatenate([self._linear.acceleration, self._angular.acceleration])
        twist[:2] += correction.velocity.real, correction.velocity.imag
        rate[:2] += correction.acceleration.real, correction.acceleration.imag
        return twist, rate

    def _steer_foot(self, side: int, leg: LegRates) -> None:
        step, goals, elapsed = self._step, self.walk.goals, self.senses.elapsed
        pace, support = self.steering.pace, step.support[side]
        leg.read(support)
        if support == "sole":
            return
        yaw = step.yaw if support == "air" else self.senses.feet[side].yaw
        leg.turn(step.pitch[side], yaw, pace * self._settings.foot_spin, elapsed)
        if support == "air":
            x, y, z = goals.foothold
            heel = step.within_reach(complex(x, y) + step.short_of, z + goals.lift)
            error = (heel.real, heel.imag, z + goals.lift) - leg.pose.position
            step.foot_gap, step.foot_error = math.hypot(*error[:2]), math.hypot(*error)
            leg.linear.advance(error, pace * goals.foot_speed, elapsed)
