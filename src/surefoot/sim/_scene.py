"""Robots, terrain and scenery, assembled into one MuJoCo model."""

import copy
import functools
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import unknown_name
from surefoot._geometry import euler_quaternion
from surefoot.errors import InputError
from surefoot.robot import Robot, limbs_of
from surefoot.sim._bound import Bound
from surefoot.sim._gears import add_gears, rotor_name
from surefoot.sim._terrain import Terrain

TERRAIN = "surefoot/terrain"
_SENSOR, _OBJECT, _FIELD = mujoco.mjtSensor, mujoco.mjtObj, mujoco.mjtConDataField
_NET_FORCE = 3  # the contact sensor's reduction to one wrench in world axes
_NEVER_MIXED = 100  # a geom priority at which the terrain's friction holds against any other

# Each robot's block of sensor data. `FOOT` repeats for each foot, after the first `FEET` numbers.
# A foot's last number is its count of touches, so those counts follow `TOUCHES` at every `FOOT`.
COM, COM_VELOCITY, ANGULAR_MOMENTUM, TOUCHES, FEET = slice(0, 3), slice(3, 6), slice(6, 9), 9, 10
SOLE, SOLE_QUAT, WRENCH, WRENCH_POINT = slice(0, 3), slice(3, 7), slice(7, 13), slice(13, 16)
FOOT = 17


@dataclass(frozen=True, eq=False)
class Member:
    """A robot in a scene. `mount` is (x, y, yaw) of a fixed base, and `gears` their compliance
    and backlash."""

    robot: Robot
    prefix: str
    mount: tuple[float, float, float]
    gears: tuple[float, float] = (0.0, 0.0)

    def _key(self) -> tuple[object, ...]:
        return id(self.robot), self.prefix, self.mount, self.gears

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Member) and self._key() == other._key()


@dataclass(frozen=True)
class Scene:
    """All that decides the compiled model. Robots come first in every array, in their order."""

    members: tuple[Member, ...]
    terrain: Terrain
    scenery: Callable[[mujoco.MjSpec], object] | None
    feet_collide: bool

    def spec(self, *, visuals: bool = True) -> mujoco.MjSpec:
        spec = mujoco.MjSpec()
        spec.compiler.degree = False
        for member in self.members:
            _attach(spec, member, visuals)
        ground = spec.worldbody.add_body(name=TERRAIN)
        self.terrain.build(spec, ground)
        for geom in ground.geoms:
            geom.condim, geom.priority = 3, _NEVER_MIXED
        if not self.feet_collide:
            for member in self.members:
                for body in _sinking_bodies(member.robot):
                    spec.add_exclude(bodyname1=TERRAIN, bodyname2=_body_name(member, body))
        if self.scenery is not None:
            self.scenery(spec)
        for member in self.members:
            if any(member.gears):
                add_gears(spec, member.robot, member.prefix, *member.gears)
        return spec

    def model(self) -> mujoco.MjModel:
        """A model of the scene without its robots' visual geoms, for the caller to change."""
        shared = self.scenery is None and _hashable(self.terrain)
        return copy.copy(_compile_once(self)) if shared else _compile(self)


def _hashable(value: object) -> bool:
    """A user's terrain that holds an array is not."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _compile(scene: Scene) -> mujoco.MjModel:
    spec = scene.spec(visuals=False)
    for member in scene.members:
        _add_sensors(spec, member)
    return compile_quietly(spec)


def compile_quietly(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Compile a scene's spec, without repeating MuJoCo's remarks on how it was attached."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return spec.compile()
    except ValueError as error:
        raise InputError(f"MuJoCo cannot compile the scene: {error}") from error


_compile_once = functools.lru_cache(maxsize=4)(_compile)


@contextmanager
def caught_warnings(messages: list[str]) -> Iterator[None]:
    """Collect MuJoCo's warnings, which it would otherwise print and write to a log file."""
    previous = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(messages.append)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(previous)


def _attach(spec: mujoco.MjSpec, member: Member, visuals: bool) -> None:
    child = member.robot.spec(visuals=visuals)
    for unused in list(child.sensors):
        child.delete(unused)
    x, y, yaw = member.mount
    frame = spec.worldbody.add_frame(pos=[x, y, 0], quat=euler_quaternion(0.0, 0.0, yaw))
    # MuJoCo warns of an empty prefix, and that the file's physics options give way to the scene's.
    with warnings.catch_warnings(action="ignore"), caught_warnings([]):
        spec.attach(child, prefix=member.prefix, frame=frame)


def _body_name(member: Member, body: int) -> str:
    return member.prefix + member.robot.model.body(body).name


def _add_sensors(spec: mujoco.MjSpec, member: Member) -> None:
    robot = member.robot
    root = _body_name(member, robot.model.body(robot.torso).rootid[0])

    def touches(subtree: str) -> None:
        spec.add_sensor(
            type=_SENSOR.mjSENS_CONTACT,
            objtype=_OBJECT.mjOBJ_BODY,
            objname=TERRAIN,
            reftype=_OBJECT.mjOBJ_XBODY,
            refname=subtree,
            intprm=[1 << int(_FIELD.mjCONDATA_FOUND), 0, 1],
        )

    first = spec.add_sensor(
        type=_SENSOR.mjSENS_SUBTREECOM, objtype=_OBJECT.mjOBJ_BODY, objname=root
    )
    first.name = member.prefix + "surefoot/com"
    for kind in (_SENSOR.mjSENS_SUBTREELINVEL, _SENSOR.mjSENS_SUBTREEANGMOM):
        spec.add_sensor(type=kind, objtype=_OBJECT.mjOBJ_BODY, objname=root)
    touches(root)
    wrench = (_FIELD.mjCONDATA_FORCE, _FIELD.mjCONDATA_TORQUE, _FIELD.mjCONDATA_POS)
    for foot in robot.feet:
        top = _body_name(member, _top_body(robot.model, foot.bodies))
        for kind in (_SENSOR.mjSENS_FRAMEPOS, _SENSOR.mjSENS_FRAMEQUAT):
            spec.add_sensor(
                type=kind, objtype=_OBJECT.mjOBJ_SITE, objname=member.prefix + foot.site
            )
        spec.add_sensor(
            type=_SENSOR.mjSENS_CONTACT,
            reftype=_OBJECT.mjOBJ_XBODY,
            refname=top,
            intprm=[sum(1 << int(field) for field in wrench), _NET_FORCE, 1],
        )
        touches(top)


def _top_body(model: mujoco.MjModel, names: Sequence[str]) -> int:
    """The rigid link nearest to the named bodies that carries them all."""
    bodies = {model.body(name).id for name in names}
    while len(bodies) > 1:
        deepest = max(bodies)
        bodies = bodies - {deepest} | {int(model.body_parentid[deepest])}
    return int(model.body_weldid[bodies.pop()])


def subtree(model: mujoco.MjModel, top: int) -> slice:
    """The ids of a body and of all below it."""
    end = top + 1
    while end < model.nbody and model.body_parentid[end] >= top:
        end += 1
    return slice(top, end)


def foot_of_bodies(robot: Robot) -> np.ndarray:
    """For each body of `robot.model`, the index of the foot that it is part of, or -1."""
    owner = np.full(robot.model.nbody, -1)
    for index, foot in enumerate(robot.feet):
        owner[subtree(robot.model, _top_body(robot.model, foot.bodies))] = index
    return owner


def _sinking_bodies(robot: Robot) -> list[int]:
    """The feet and the shins: an ankle may be lower than soft ground is deep."""
    sinks = foot_of_bodies(robot) >= 0
    for knees in filter(None, limbs_of(robot).knees):
        sinks[subtree(robot.model, int(robot.model.joint(knees[-1]).bodyid[0]))] = True
    return np.flatnonzero(sinks).tolist()


class Place(Bound):
    """Where one robot lies in the arrays of its scene's model."""

    def __init__(self, scene: Scene, index: int, data: mujoco.MjData) -> None:
        member = scene.members[index]
        self.robot = robot = member.robot
        self.prefix = member.prefix
        self._data = data
        self._bind()
        model = self._model

        def span(size: Callable[[mujoco.MjModel], int], first: int = 0) -> slice:
            start = first + sum(size(other.robot.model) for other in scene.members[:index])
            return slice(start, start + size(robot.model))

        self.qpos = span(lambda own: own.nq)
        self.qvel = span(lambda own: own.nv)
        self.motors = span(lambda own: own.nu)
        self.bodies = span(lambda own: own.nbody - 1, first=1)
        start = model.sensor(self.prefix + "surefoot/com").adr[0]
        self.sensors = slice(start, start + FEET + FOOT * len(robot.feet))
        self.torso = self.body(robot.torso)
        self.root = int(model.body_rootid[self.torso])
        joints = [model.joint(self.prefix + name) for name in robot.joint_names]
        self.dofs = np.array([joint.dofadr[0] for joint in joints], dtype=int)
        geared = robot.joint_names if any(member.gears) else ()
        rotors = [model.joint(rotor_name(self.prefix, name)) for name in geared]
        self.rotor_qpos = np.array([joint.qposadr[0] for joint in rotors], dtype=int)
        self.rotor_dofs = np.array([joint.dofadr[0] for joint in rotors], dtype=int)
        self.soles = [model.site(self.prefix + foot.site).id for foot in robot.feet]
        self.hands = [model.site(self.prefix + hand.site).id for hand in robot.hands]

    def _bind(self) -> None:
        self._model = self._data.model

    def body(self, name: str) -> int:
        """The id of the robot's body of that name, or else of the scene's."""
        for full in (self.prefix + name, name):
            found = mujoco.mj_name2id(self._model, _OBJECT.mjOBJ_BODY, full)
            if found > 0:
                return int(found)
        names = (self._model.body(body).name for body in range(1, self._model.nbody))
        raise unknown_name("body", name, (each.removeprefix(self.prefix) for each in names))
