"""Tracking a capture point and a swing foot with the whole body."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_quaternion, polygons
from surefoot.balance import laws
from surefoot.control import (
    AngularMomentumTask,
    ComTask,
    ContactForceTask,
    Controller,
    JointLimits,
    Kinematics,
    OrientationTask,
    PoseTask,
    PostureTask,
    SurfaceContact,
    TorqueLimits,
    ZmpTask,
)
from surefoot.mechanics import distribution, zmp
from surefoot.robot import Robot
from surefoot.walking._footsteps.swing import Swing
from surefoot.walking._gait.build import Build

_GAIN = 1.2  # multiples of w, at which the capture point's error decays
_MOST_LIFT = 0.4  # share of gravity by which the CoM may be accelerated up or down
_SWING_RATE, _TRUNK_RATE = 7.0, 3.0  # multiples of w
_ANKLE_WEIGHT = 0.02  # light, so that an ankle at its limit tilts the foot and not the body
_UPPER_WEIGHT, _TWIST_WEIGHT = 0.01, 100.0
_UP = (0.0, 0.0, 1.0)


class Body:
    """Owns the controller, and sets its targets."""

    def __init__(self, robot: Robot, build: Build, dt: float, frequency: float) -> None:
        self._robot, self._build, self._w = robot, build, frequency
        swing, trunk = (min(each * frequency, 0.2 / dt) ** 2 for each in (_SWING_RATE, _TRUNK_RATE))
        x, y, per_leg = build.sole.real, build.sole.imag, 10 / build.leg**2
        self._corners = np.array([(x, y), (-x, y), (-x, -y), (x, -y)])
        self._contacts = [
            SurfaceContact(foot, polygon=0.92 * self._corners, normal=_UP) for foot in robot.feet
        ]
        self._feet = [
            PoseTask(foot, stiffness=swing, max_speed=math.inf, weight=per_leg)
            for foot in robot.feet
        ]
        for task in self._feet:
            task.orientation.weight = _ANKLE_WEIGHT
        self._com = ComTask(axes="z", stiffness=0.0, damping=0.0, weight=per_leg)
        self._pressure = ZmpTask(target=(0.0, 0.0, 0.0), weight=per_leg)
        self._trunk = [
            OrientationTask(frame, stiffness=trunk, name=f"{name} orientation")
            for name, frame in (("pelvis", build.pelvis), ("trunk", build.torso))
        ]
        legs = {name for foot in robot.feet for name in foot.joints}
        weights = {name: 1e-4 if name in legs else _UPPER_WEIGHT for name in robot.joint_names}
        posture = PostureTask(joints=weights, stiffness=trunk)
        self._forces = [ContactForceTask(each, moment=(0.0, 0.0, 0.0)) for each in self._contacts]
        # The arms take up the swinging leg's turn, which would otherwise spin the stance foot.
        twist = AngularMomentumTask(gain=frequency, axes="z", weight=_TWIST_WEIGHT, name="twist")
        motion = [*self._feet, self._com, self._pressure, *self._trunk, twist, posture]
        levels: list = [TorqueLimits(), JointLimits(), motion, self._forces]
        self.control = Controller(robot, contacts=self._contacts, levels=levels, dt=dt)

    def capture_point(self, kinematics: Kinematics) -> Array:
        """(3,) of a point mass with the same angular momentum about the ground below it.

        That momentum answers to the ZMP alone, however the leg swings (Gong and Grizzle 2021).
        """
        roll, pitch, _ = kinematics.angular_momentum * self._w**2 / self._build.weight
        velocity = np.add(kinematics.com_velocity, (pitch, -roll, 0.0))
        return zmp.capture_point(kinematics.com, velocity, self._w)

    def feet(self, kinematics: Kinematics) -> Array:
        """(2, 4) each sole's position and heading."""
        states = [kinematics._frame_state(foot) for foot in self._robot.feet]
        return np.array([(*s[:3], math.atan2(s[12], s[9])) for s in states])

    def support(self, feet: Array, used: float) -> Array:
        """The polygon in which some feet (k, 4) can put the VRP, with a share `used` of each."""
        corners = used * self._corners @ (1, 1j)
        points = (feet[:, :2] @ (1, 1j) + np.outer(corners, np.exp(1j * feet[:, 3]))).T.ravel()
        outline = np.column_stack([points.real, points.imag])
        return outline if len(feet) == 1 else polygons.convex_hull(outline)

    def aim_feet(self, side: int | None, swing: Swing | None) -> None:
        """Lift one foot or none."""
        for index, (contact, task) in enumerate(zip(self._contacts, self._feet, strict=True)):
            if task.enabled != (index == side) or contact.enabled == (index == side):
                contact.enabled, task.enabled = index != side, index == side
            self._forces[index].enabled = side is None
        if side is not None and swing is not None:
            move, turn = self._feet[side].position, self._feet[side].orientation
            move.target, move.velocity = swing.pose[:3], swing.velocity[:3]
            move.acceleration = swing.acceleration[:3]
            turn.target = euler_quaternion(0.0, 0.0, swing.pose[3])
            turn.velocity = (0.0, 0.0, swing.velocity[3])

    def aim_trunk(self, heading: float) -> None:
        for task in self._trunk:
            task.target = euler_quaternion(0.0, 0.0, heading)

    def aim_balance(
        self,
        com: Array,
        point: Array,
        reference: tuple[Array, Array],
        feet: Array,
        pivots: Array,
        used: float,
    ) -> None:
        """Steer the capture `point` to a `reference` and its velocity, on the `feet` (k, 4).

        Two feet share the load by where the VRP lies between their `pivots` (2, 3).
        """
        w, mass, gravity = self._w, self._robot.mass, self._build.gravity
        vrp = laws.repellent_point(point, *reference, _GAIN * w, w)
        lift = min(max(w**2 * (com[2] - vrp[2]) / gravity, -_MOST_LIFT), _MOST_LIFT)
        vrp[2] = com[2] - lift * gravity / w**2
        # The force's line through the CoM must meet the ground within the support.
        slant = (com[2] - feet[:, 2].mean()) * w**2 / (gravity * (1 + lift))
        pressure = polygons.clip(self.support(feet, used), com[:2] + slant * (vrp[:2] - com[:2]))
        vrp[:2] = com[:2] + (pressure - com[:2]) / slant
        self._com.acceleration = w**2 * (com - vrp)
        self._pressure.target = (*pressure, feet[:, 2].mean())
        if len(feet) == 2:
            net = np.r_[laws.repellent_force(com, vrp, mass, w, gravity=gravity), 0.0, 0.0, 0.0]
            shares = distribution.lever_shares(pivots, vrp[:2])
            wrenches = distribution.generalized_inverse_wrenches(feet[:, :3], com, net, shares)
            for task, wrench in zip(self._forces, wrenches, strict=True):
                task.force, task.moment = wrench[:3], wrench[3:]
