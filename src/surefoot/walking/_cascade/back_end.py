"""The blocks of the cascade, joined."""

import cmath
import math

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_matrix, facing, wrapped
from surefoot.control import Command, Controller, JointLimits, PostureTask, TorqueLimits
from surefoot.errors import InputError
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.walking._cascade import primitives as _primitives
from surefoot.walking._cascade.blend import Blend
from surefoot.walking._cascade.correction import Correction
from surefoot.walking._cascade.goals import CascadeGoals, Step
from surefoot.walking._cascade.legs import Leg, Pose, foot_contacts
from surefoot.walking._cascade.senses import PressureSenses
from surefoot.walking._cascade.servo import Servo
from surefoot.walking._cascade.settings import settings_for
from surefoot.walking._cascade.steering import CascadeSteering
from surefoot.walking._cascade.upper_body import UpperBody
from surefoot.walking._gait import body_primitives, leg_primitives
from surefoot.walking._gait.back_end import BackEnd, Parts
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.walk import Walk

_SLOWEST_TICK = 0.12  # in the servo's time constants
_TIDY = 0.06  # in legs: feet this near to their places in the stance may stay there
_FOREIGN = (
    leg_primitives.WeightTransfer,
    leg_primitives.LegBending,
    leg_primitives.LegStretching,
    leg_primitives.FootContact,
    body_primitives.ForwardInclination,
)


class Cascade(BackEnd):
    """Walks by joint velocities and a joint servo, with the CoM over its support at all times.

    Its controller has no task but the servo's accelerations: it is the inverse dynamics under the
    current contacts, within the robot's limits.
    """

    steering = CascadeSteering

    def __init__(self, parts: Parts) -> None:
        self._robot, self._build = robot, build = parts.robot, parts.build
        self._settings = settings_for(build)
        if parts.tasks:
            self.require("take tasks")
        if not build.flat_footed:
            self.require(f"balance {robot.name} on one foot, as its ankles do not roll")
        if parts.dt > (slowest := _SLOWEST_TICK / self._settings.servo_frequency):
            self.require(f"run {robot.name} with a dt above {slowest:.2g} s")
        self._contacts = [foot_contacts(foot, build) for foot in robot.feet]
        self._accelerations = PostureTask(stiffness=0.0, damping=0.0, name="servo")
        self.control = Controller(
            robot,
            contacts=[contact for foot in self._contacts for contact in foot.values()],
            levels=[TorqueLimits(), JointLimits(), self._accelerations],
            dt=parts.dt,
            loads=parts.loads,
            **parts.options,
        )

    def require(self, ability: str) -> None:
        raise InputError(f'the cascade cannot {ability}; use the default back_end="whole_body"')

    def check(self, primitive: Primitive) -> None:
        if isinstance(primitive, _FOREIGN):
            raise InputError(
                f"{type(primitive).__name__} is a primitive of the default back end; for the "
                "cascade, derive it from its namesake in surefoot.walking.cascade"
            )

    def primitives(self) -> list[Primitive]:
        return [
            _primitives.FootContact(),
            _primitives.WeightTransfer(),
            _primitives.LegBending(),
            _primitives.LegStretching(),
            _primitives.ForwardInclination(),
            body_primitives.UprightTrunk(),
            body_primitives.ArmSwing(),
        ]

    def start(self, walk: Walk) -> None:
        robot, build, settings = self._robot, self._build, self._settings
        kinematics, steering = walk.kinematics, walk._steering
        assert isinstance(steering, CascadeSteering)
        walk._senses = senses = PressureSenses(kinematics, build)
        senses.read(None, None)
        self._walk, self._step = walk, Step(walk, senses, steering, settings)
        walk.goals = self._goals = CascadeGoals(joints=walk.goals.joints, _step=self._step)
        self.legs = [
            Leg(kinematics, foot, contacts, build, settings)
            for foot, contacts in zip(robot.feet, self._contacts, strict=True)
        ]
        self._upper_body = UpperBody(robot, build, settings)
        self._pelvis = Pose(kinematics, build.pelvis)
        most = settings.pelvis_acceleration * build.gravity
        self.linear = Blend(3, settings.blend_time, settings.pelvis_rate, most)
        self.angular = Blend(3, settings.blend_time, settings.pelvis_rate)
        self._correction = Correction(settings, senses.pelvis - senses.com)
        self._servo = Servo(
            kinematics._qpos[self.control._joints.qpos],
            frequency=settings.servo_frequency,
            sliding_gain=settings.sliding_gain,
            layer=settings.boundary_layer,
            pole=settings.estimator_pole,
        )
        self._gait, self._landed_at = walk.gait, math.nan

    def decide(self) -> None:
        walk, step = self._walk, self._step
        steering = step.steering
        if not walk.walking and steering.moving:
            # The left leg supports first, unless the robot is to go or turn that way.
            leftward = steering.stride.imag or steering.turn
            walk.walking, walk.stance, step.from_rest = True, int(leftward > 0), True
            self._landed_at = math.nan
        elif walk.started("foot_contact"):
            if (time := walk.time - self._landed_at) > 0:
                steering.step_time = time
            self._landed_at = walk.time
        elif walk.active("weight_transfer") and not steering.moving and self._tidy():
            walk.walking, step.support = False, ["sole", "sole"]
        self.plan()

    def _tidy(self) -> bool:
        left, right = self._step.senses.feet
        apart = (left.place - right.place) / facing(self._walk._heading) - 1j * self._build.width
        return abs(apart) < _TIDY * self._build.leg and abs(wrapped(left.yaw - right.yaw)) < 0.05

    def plan(self) -> None:
        step, goals = self._step, self._goals
        step.update(step.senses.pelvis - self._correction.shift)
        if not self._walk.walking:
            middle = sum(foot.place for foot in step.senses.feet) / 2
            goals.pelvis = (middle.real, middle.imag)
            goals.pelvis_speed = self._settings.advance_speed

    def drive(self) -> Command:
        walk, goals, joints = self._walk, self._goals, self.control._joints
        self._restart_blends()
        roll, pitch, yaw = goals.trunk
        tilt = np.array([roll, pitch, yaw - walk._heading])
        twist, acceleration = self._steer_pelvis(self._upper_body.left_to_pelvis(tilt))
        position, velocity = walk.kinematics._qpos[joints.qpos], walk.kinematics._qvel[joints.dof]
        rates = np.zeros((2, len(position)))
        pace = self._step.steering.pace
        self._upper_body.fill(rates, goals.joints - position, tilt, pace, walk.elapsed)
        for side, leg in enumerate(self.legs):
            self._steer_foot(side, leg)
            rates[:, leg.joints] = leg.rates(self._pelvis, twist, acceleration)
        wanted = self._servo.accelerations(position, velocity, rates[0], rates[1], walk.elapsed)
        self._accelerations._arrays["acceleration"][:] = wanted
        command = self.control._solve()
        if command.acceleration is not None:
            self._servo.applied(command.acceleration[joints.dof])
        return command

    def _restart_blends(self) -> None:
        walk = self._walk
        if walk._started or walk.gait != self._gait:
            self._gait = walk.gait
            feet = [blend for leg in self.legs for blend in (leg.linear, leg.angular)]
            for blend in (self.linear, self.angular, *feet, *self._upper_body.blends):
                blend.restart()

    def _steer_pelvis(self, tilt: Array) -> tuple[Array, Array]:
        """Its commanded twist, corrected for balance, and the rate of that."""
        walk, step, goals, pelvis = self._walk, self._step, self._goals, self._pelvis
        senses, pace, correction = step.senses, step.steering.pace, self._correction
        pelvis.read()
        error = complex(*goals.pelvis) - step.pelvis
        errors = np.array([error.real, error.imag, goals.pelvis_height - senses.pelvis_z])
        self.linear.advance(errors, pace * goals.pelvis_speed, walk.elapsed)
        heading = cmath.phase(step.axis) if walk._swinging else walk._heading
        turn = rotation_error(euler_matrix(tilt[0], tilt[1], tilt[2] + heading), pelvis.rotation)
        self.angular.advance(turn, pace * self._settings.pelvis_spin, walk.elapsed)
        correction.advance(step.pelvis, senses.com, senses.zmp, walk.elapsed)
        twist = np.concatenate([self.linear.velocity, self.angular.velocity])
        rate = np.concatenate([self.linear.acceleration, self.angular.acceleration])
        twist[:2] += correction.velocity.real, correction.velocity.imag
        rate[:2] += correction.acceleration.real, correction.acceleration.imag
        return twist, rate

    def _steer_foot(self, side: int, leg: Leg) -> None:
        step, goals, elapsed = self._step, self._goals, self._walk.elapsed
        pace, support = step.steering.pace, step.support[side]
        leg.read(support)
        if support == "sole":
            return
        yaw = step.yaw if support == "air" else step.senses.feet[side].yaw
        leg.turn(step.pitch[side], yaw, pace * self._settings.foot_spin, elapsed)
        if support == "air":
            x, y, z = goals.foothold
            heel = step.within_reach(complex(x, y) + step.short_of, z + goals.lift)
            error = (heel.real, heel.imag, z + goals.lift) - leg.pose.position
            step.foot_gap, step.foot_error = math.hypot(*error[:2]), math.hypot(*error)
            leg.linear.advance(error, pace * goals.foot_speed, elapsed)
