"""The default back end: the goals become the targets of one whole-body controller."""

import math
from dataclasses import dataclass

from surefoot._geometry import Follower, euler_quaternion, shortened
from surefoot.control import (
    AngularMomentumTask,
    Command,
    Contact,
    Controller,
    JointLimits,
    LineContact,
    OrientationTask,
    PositionTask,
    PostureTask,
    SurfaceContact,
    TorqueLimits,
    ZmpTask,
)
from surefoot.robot import Foot, limbs_of
from surefoot.walking._gait.back_end import BackEnd, Parts
from surefoot.walking._gait.balance import Balance
from surefoot.walking._gait.body_primitives import ArmSwing, ForwardInclination, UprightTrunk
from surefoot.walking._gait.build import Build, rolling_edge, sole_ends
from surefoot.walking._gait.footholds import Reach
from surefoot.walking._gait.leg_primitives import (
    FootContact,
    LegBending,
    LegStretching,
    WeightTransfer,
)
from surefoot.walking._gait.primitive import Primitive
from surefoot.walking._gait.settings import SETTINGS
from surefoot.walking._gait.swing_path import SwingPath
from surefoot.walking._gait.walk import Support, Walk


@dataclass(frozen=True)
class _Tuning:
    """Weights are for lengths in legs; frequencies are in sqrt(g/z)."""

    swing: float = 3.0
    clearance: float = 5.0  # the swing foot's height counts this much more than its place
    swing_frequency: float = 6.0
    ankle: float = 0.3
    ankle_frequency: float = 8.0
    height: float = 10.0
    height_frequency: float = 3.5
    pressure: float = 10.0
    pelvis: float = 0.3
    torso: float = 0.3
    trunk_frequency: float = 3.5
    momentum: float = 0.1
    twist: float = 1.0
    upper_joints: float = 0.01
    leg_joints: float = 1e-4
    posture_frequency: float = 3.0
    sole_length: float = 0.96  # the share that may bear the pressure, so that a sole does not tip
    sole_width: float = 0.9


_TUNING = _Tuning()
_EDGES: dict[Support, int] = {"heel": -1, "toe": 1}


class _Leg:
    """A foot's contacts and tasks, of which each kind of support enables some."""

    def __init__(self, foot: Foot, side: str, build: Build, stiffness: dict[str, float]) -> None:
        x, y = _TUNING.sole_length * build.sole.real, _TUNING.sole_width * build.sole.imag
        friction = SETTINGS.friction
        self.contacts: dict[Support, Contact] = {}
        if build.flat_footed:
            corners = [(x, y), (-x, y), (-x, -y), (x, -y)]
            self.contacts["sole"] = SurfaceContact(
                foot, polygon=corners, friction=friction, name=f"{side} sole"
            )
            for edge, way in _EDGES.items():
                self.contacts[edge] = LineContact(
                    foot, ends=rolling_edge(foot, way), friction=friction, name=f"{side} {edge}"
                )
        else:
            ends = [(end, 0.0) for end in sole_ends(foot)]
            self.contacts["sole"] = LineContact(
                foot, ends=ends, friction=friction, name=f"{side} sole"
            )
        self.position = PositionTask(
            foot,
            axes=(1.0, 1.0, _TUNING.clearance),
            stiffness=stiffness["swing"],
            max_speed=math.inf,
            weight=_TUNING.swing / build.leg**2,
            name=f"{side} foot position",
        )
        self.orientation, self.roll_over = (
            OrientationTask(
                foot,
                axes=axes,
                local=True,
                stiffness=stiffness["ankle"],
                max_speed=math.inf,
                weight=_TUNING.ankle,
                name=f"{side} foot {name}",
            )
            for axes, name in (
                ("xyz" if build.flat_footed else "yz", "orientation"),
                ("y", "pitch"),
            )
        )
        self.pitch = Follower(2 * math.sqrt(stiffness["ankle"]), 20 / build.time_scale**2)
        self.support: Support | None = None

    def rest_on(self, support: Support) -> None:
        self.support, self.forces = support, (0.0, math.inf)
        for name, contact in self.contacts.items():
            contact.enabled, contact.max_force, contact.min_force = name == support, math.inf, 0.0
        self.position.enabled = self.orientation.enabled = support == "air"
        self.roll_over.enabled = support in ("heel", "toe")


class WholeBody(BackEnd):
    """Owns the controller, and sets its targets from a walk's goals and plan."""

    def __init__(self, parts: Parts) -> None:
        robot, build, dt = parts.robot, parts.build, parts.dt
        self._build, self._dt = build, dt
        stiffness = {
            name: min(getattr(_TUNING, f"{name}_frequency") / build.time_scale, 0.2 / dt) ** 2
            for name in ("swing", "ankle", "height", "trunk", "posture")
        }
        self._legs = [
            _Leg(foot, side, build, stiffness)
            for foot, side in zip(robot.feet, ("left", "right"), strict=True)
        ]
        per_leg = 1 / build.leg**2
        self._height = PositionTask(
            build.pelvis,
            axes="z",
            stiffness=stiffness["height"],
            weight=_TUNING.height * per_leg,
            name="pelvis height",
        )
        self._pelvis = OrientationTask(
            build.pelvis,
            stiffness=stiffness["trunk"],
            weight=_TUNING.pelvis,
            name="pelvis orientation",
        )
        self._torso = OrientationTask(
            build.torso,
            stiffness=stiffness["trunk"],
            weight=_TUNING.torso,
            name="trunk orientation",
        )
        self._pressure = ZmpTask(
            target=(0, 0, 0), weight=_TUNING.pressure * per_leg, name="centre of pressure"
        )
        self._momentum = AngularMomentumTask(gain=0.0, axes="xy", weight=_TUNING.momentum)
        twist = AngularMomentumTask(
            gain=1 / build.time_scale, axes="z", weight=_TUNING.twist, name="twist"
        )
        legs = {name for foot in robot.feet for name in foot.joints}
        weights = {
            name: _TUNING.leg_joints if name in legs else _TUNING.upper_joints
            for name in robot.joint_names
        }
        self._posture = PostureTask(
            joints=weights, stiffness=stiffness["posture"], max_speed=2 / build.time_scale
        )
        feet = [
            task for leg in self._legs for task in (leg.position, leg.orientation, leg.roll_over)
        ]
        body = [self._pressure, self._height, self._pelvis, self._torso, self._momentum, twist]
        self._joint_limits = JointLimits(
            braking=15 / build.time_scale**2, rate=12 / build.time_scale
        )
        self._ankles = [
            foot.joints[foot.joints.index(knees[-1]) + 1 :] if knees[-1] in foot.joints else ()
            for foot, knees in zip(robot.feet, limbs_of(robot).knees, strict=True)
        ]
        self.control = Controller(
            robot,
            contacts=[contact for leg in self._legs for contact in leg.contacts.values()],
            levels=[
                TorqueLimits(),
                self._joint_limits,
                [*feet, *body, *parts.hands, *parts.tasks, self._posture],
            ],
            dt=dt,
            loads=parts.loads,
            **parts.options,
        )
        self._pelvis_z = Follower(2.5 / build.time_scale, 0.4 * build.gravity)
        self._pelvis_yaw = Follower(4 / build.time_scale, 5 / build.time_scale**2)

    def primitives(self) -> list[Primitive]:
        legs = [FootContact(), WeightTransfer(), LegBending(), LegStretching()]
        return [*legs, ForwardInclination(), UprightTrunk(), ArmSwing()]

    def start(self, walk: Walk) -> None:
        self._walk = walk
        reach = Reach(self._build)
        self._balance, self.swing = Balance(walk, reach), SwingPath(walk, reach, self._dt)
        self._pelvis_z.start(walk._senses.pelvis_z)
        self._pelvis_yaw.start(walk._heading)
        for leg in self._legs:
            leg.rest_on("sole")
        self._free_planted_ankles()

    def _free_planted_ankles(self) -> None:
        """To stop a planted ankle takes a jerk of the whole body; left alone, it tips the foot."""
        self._joint_limits.free = [
            joint
            for leg, ankle in zip(self._legs, self._ankles, strict=True)
            if leg.support != "air"
            for joint in ankle
        ]

    def decide(self) -> None:
        self._balance.decide()

    def plan(self) -> None:
        self._balance.plan()

    def drive(self) -> Command:
        walk = self._walk
        goals, plan = walk.goals, walk._plan
        for side, leg in enumerate(self._legs):
            self._aim_leg(side, leg)
        self._pressure.target = (plan.pressure.real, plan.pressure.imag, plan.ground)
        z, yaw = self._pelvis_z, self._pelvis_yaw
        z.follow(goals.pelvis_height, 0.0, walk.elapsed)
        self._height._aim(0, 0, z.position, 0, 0, z.velocity, 0, 0, z.acceleration)
        yaw.follow(walk._heading, 0.0, walk.elapsed)
        turning = (0, 0, yaw.velocity, 0, 0, yaw.acceleration)
        roll, pitch, heading = goals.trunk
        self._pelvis._aim(*euler_quaternion(0.0, 0.0, yaw.position), *turning)
        self._torso._aim(
            *euler_quaternion(roll, pitch, heading - walk._heading + yaw.position), *turning
        )
        self._aim_momentum(plan.excess)
        self._posture._arrays["target"][:] = goals.joints
        self._posture._arrays["velocity"][:] = goals._joint_rates
        return self.control._solve()

    def _aim_momentum(self, excess: complex) -> None:
        """Turn the upper body the way of the fall, which acts like pressure beyond the sole."""
        most = 0.15 * self._build.leg
        share = min(abs(excess) / (0.2 * most), 1.0)
        self._momentum.weight = _TUNING.momentum * share
        if share:
            moment = 1j * shortened(excess, most) * self._build.weight
            self._momentum.rate = (moment.real, moment.imag, 0.0)

    def _aim_leg(self, side: int, leg: _Leg) -> None:
        walk = self._walk
        goals, foot = walk.goals, walk._senses.feet[side]
        support = goals._support[side]
        if support != leg.support:
            if leg.support == "sole":
                leg.pitch.start(foot.pitch)
            if support == "air":
                self.swing.start()
            leg.rest_on(support)
            self._free_planted_ankles()
            self.control._stack.native.forget()  # its guesses are of rows that have moved
        if support != "air":
            leaving = walk.walking and side != walk.stance
            most = 1.5 * goals._trailing_load * self._build.weight if leaving else math.inf
            forces = (0.02 if leaving else 0.08) * self._build.weight, most
            if forces != leg.forces:
                contact = leg.contacts[support]
                contact.min_force, contact.max_force = leg.forces = forces
        if support == "sole":
            return
        pitch = leg.pitch
        pitch.follow(goals._pitch[side], goals._pitch_rate[side], walk.elapsed)
        across = 1j * foot.axis
        spin, push = across * pitch.velocity, across * pitch.acceleration
        if support != "air":
            turned = euler_quaternion(0.0, pitch.position, foot.yaw)
            leg.roll_over._aim(*turned, spin.real, spin.imag, 0, push.real, push.imag, 0)
            return
        self.swing.follow(pitch)
        ground, z, yaw = self.swing.ground, self.swing.z, self.swing.yaw
        leg.position._aim(
            *(ground.position.real, ground.position.imag, z.position),
            *(ground.velocity.real, ground.velocity.imag, z.velocity),
            *(ground.acceleration.real, ground.acceleration.imag, z.acceleration),
        )
        leg.orientation._aim(
            *euler_quaternion(0.0, pitch.position, yaw.position),
            *(spin.real, spin.imag, yaw.velocity),
            *(push.real, push.imag, yaw.acceleration),
        )
