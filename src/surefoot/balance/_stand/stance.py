"""What a balancer knows of its robot's stance, and of where its contacts are now."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of_turn, polygons
from surefoot.balance._settings import BalanceSettings
from surefoot.control import Contact, Kinematics, LineContact, PointContact, SurfaceContact
from surefoot.errors import InputError
from surefoot.mechanics import rigid_body
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.momentum import centroidal
from surefoot.robot import Foot, Robot

_LIGHT = 0.05  # share of the weight under which a foot counts as unloaded
_RETURN_RATE = 15.0  # 1/s
_UNMOVED = 4e-4  # m or rad: the support polygon is rebuilt once a foot has moved this far


class Stance:
    """A robot's constants, measured in `Robot.stance`."""

    def __init__(self, robot: Robot) -> None:
        if not isinstance(robot, Robot):
            raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")
        if not robot.floating or not robot.feet:
            raise InputError(f"{robot.name} cannot balance: that takes a floating base and feet")
        if not all(len(foot.polygon) for foot in robot.feet):
            raise InputError(f"{robot.name} cannot balance: its feet have no collision shapes")
        self.robot, model = robot, robot.model
        self.data = data = rigid_body.evaluate(model, robot.stance)
        self.gravity = float(np.linalg.norm(model.opt.gravity))
        self.weight = robot.mass * self.gravity
        self.com = rigid_body.center_of_mass(model, data)
        self.height = float(self.com[2])
        self.frequency = math.sqrt(self.gravity / self.height)
        self.inertia = centroidal(model, data).locked_inertia
        self.base_body = int(model.jnt_bodyid[0])
        self.base = data.xmat[self.base_body].reshape(3, 3).copy()
        self.torso = rigid_body.pose(model, data, robot.torso)[1]
        ids = [model.joint(name).id for name in robot.joint_names]
        self.places, self.dofs = model.jnt_qposadr[ids], model.jnt_dofadr[ids]
        self.posture: Array = np.array(robot.stance)[self.places]
        self.hand_heights = [data.site(hand.site).xpos[2] for hand in robot.hands]

    def dofs_of(self, joints: Sequence[str]) -> list[int]:
        return [int(self.robot.model.joint(name).dofadr[0]) for name in joints]


class Support:
    """The contacts, feet first, and the ground that the planted feet cover.

    Attributes:
        soles: (feet, 3) the soles' centres.
        axes: (feet, 3, 3) their axes.
        polygon: (k, 2) the usable support.
        centre: (3,) the middle of all the feet, where they were last planted.
        heading: Their mean heading, and `facing` its rotation matrix.
    """

    def __init__(self, robot: Robot, settings: BalanceSettings, others: Sequence[Contact]) -> None:
        self._feet = robot.feet
        self._light = _LIGHT * robot.mass * float(np.linalg.norm(robot.model.opt.gravity))
        self._outlines = [_shrunk(foot.polygon, settings.sole_share) for foot in robot.feet]
        self.feet: list[Contact] = [
            _foot_contact(foot, outline, settings.friction)
            for foot, outline in zip(robot.feet, self._outlines, strict=True)
        ]
        for contact in others:
            if not isinstance(contact, Contact):
                raise InputError(f"contacts must hold such as PointContact, not {contact!r}")
        self.contacts = [*self.feet, *others]
        self.reset()

    def reset(self) -> None:
        self._built: list[list[float]] = []
        for foot in self.feet:
            foot.enabled, foot.velocity, foot.max_force = True, np.zeros(6), math.inf
        self._anchors: dict[int, tuple[Array, Array]] = {}

    def plant(self, index: int, planted: bool) -> None:
        self.feet[index].enabled = planted
        self._built = []

    def update(self, kinematics: Kinematics) -> None:
        states = [kinematics._frame_state(foot) for foot in self._feet]
        poses = [state[:3] + state[9:] for state in states]
        array = np.array(poses)
        self.soles, self.axes = array[:, :3], array[:, 3:].reshape(-1, 3, 3)
        planted = [index for index, foot in enumerate(self.feet) if foot.enabled]
        if self._built and all(math.dist(poses[i], self._built[i]) < _UNMOVED for i in planted):
            return
        self._built = poses
        corners = [self.soles[i, :2] + self._outlines[i] @ self.axes[i, :2, :2].T for i in planted]
        self.polygon = polygons.convex_hull(np.concatenate(corners))
        if len(planted) == len(self.feet):
            self.centre: Array = self.soles.mean(axis=0)
            forward = self.axes[:, :2, 0].sum(axis=0)
            self.heading = math.atan2(forward[1], forward[0])
            self.facing = matrix_of_turn((0.0, 0.0, self.heading))

    def keep_in_place(self, commanded: Array | None) -> None:
        """Steer each unloaded foot back to where it last bore weight: no friction holds it."""
        if commanded is None:
            return
        for index, foot in enumerate(self.feet):
            if commanded[index, 2] > self._light or not foot.enabled:
                if self._anchors.pop(index, None) is not None:
                    foot.velocity = np.zeros(6)
                continue
            here = self.soles[index], self.axes[index]
            position, axes = self._anchors.setdefault(index, here)
            away = np.concatenate([position - here[0], rigid_body.rotation_error(axes, here[1])])
            foot.velocity = _RETURN_RATE * away

    def ground_wrench(self, measured: Array | None, commanded: Array | None, about: Array) -> Array:
        """The feet's total wrench: as measured, or else as last commanded. Zero if neither."""
        count = len(self.feet)
        if measured is not None and np.shape(measured) != (count, 6):
            raise InputError(
                f"foot_wrenches must have shape ({count}, 6), not {np.shape(measured)}"
            )
        if measured is not None:
            turned = np.asarray(measured).reshape(count, 2, 3) @ self.axes.mT
            total = _total(self.soles - about, turned.reshape(count, 6))
            if math.isfinite(sum(total.tolist())):
                return total
        return np.zeros(6) if commanded is None else _total(self.soles - about, commanded[:count])

    def other_wrench(self, kinematics: Kinematics, commanded: Array | None, about: Array) -> Array:
        """The total wrench last commanded of the contacts that are not feet."""
        count = len(self.feet)
        if commanded is None or len(commanded) == count:
            return np.zeros(6)
        points = [kinematics.position(contact._centre) for contact in self.contacts[count:]]
        return _total(np.array(points) - about, commanded[count:])

    def active(self) -> list[int]:
        """Indices of the contacts that the robot rests on now."""
        return [index for index, contact in enumerate(self.contacts) if contact.enabled]

    def patches(self, kinematics: Kinematics) -> list[Patch]:
        """The active contacts, as `mechanics` takes them."""
        return [_patch(self.contacts[index], kinematics) for index in self.active()]


def _total(arms: Array, wrenches: Array) -> Array:
    Fx = Fy = Fz = Nx = Ny = Nz = 0.0
    for (x, y, z), (fx, fy, fz, nx, ny, nz) in zip(arms.tolist(), wrenches.tolist(), strict=True):
        Fx, Fy, Fz = Fx + fx, Fy + fy, Fz + fz
        Nx, Ny, Nz = Nx + nx + y * fz - z * fy, Ny + ny + z * fx - x * fz, Nz + nz + x * fy - y * fx
    return np.array([Fx, Fy, Fz, Nx, Ny, Nz])


def _shrunk(polygon: Array, share: float) -> Array:
    return share * polygons.convex_hull(np.asarray(polygon, dtype=float))


def _foot_contact(foot: Foot, outline: Array, friction: float) -> Contact:
    if len(outline) > 2:
        return SurfaceContact(foot, polygon=outline, friction=friction)
    if len(outline) == 2:
        return LineContact(foot, ends=outline, friction=friction)
    return PointContact(foot, friction=friction)


def _patch(contact: Contact, kinematics: Kinematics) -> Patch:
    position, axes = kinematics.position(contact._centre), kinematics.rotation(contact._centre)
    if contact.normal.any():
        up = contact.normal / np.linalg.norm(contact.normal)
        across = np.cross(up, axes[:, 0] if abs(up @ axes[:, 0]) < 0.9 else axes[:, 1])
        across /= np.linalg.norm(across)
        axes = np.column_stack([np.cross(across, up), across, up])
    position -= contact._radius * axes[:, 2]
    return Patch(position, contact._corners, rotation=axes, friction=contact._friction)
