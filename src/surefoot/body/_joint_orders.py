"""Joints that the user drives one by one, each as a spring to its goal."""

import math
from typing import Any

from surefoot._geometry import Follower, clip
from surefoot.body._anatomy import Anatomy
from surefoot.body._loads import FeltLoads
from surefoot.body._senses import Senses
from surefoot.body._shortfall import Shortfall
from surefoot.control import JointAccelerations

_GIVE: float = 0.1  # rad by which a joint yields to its most torque, unless told its stiffness
_FOLLOWING: float = 8.0  # in sqrt(g/z): of the spring's end after its goal, and the most of a joint
_MOST_PER_TICK: float = 0.1  # bounds that, times the tick
_LEAST_DAMPING: float = 1.0  # in sqrt(g/z)
_LIGHTEST: float = 0.1  # share of the inertia that a joint acts with
_FASTEST: float = 1.0  # in rad for each sqrt(z/g)
_SPEED_USED: float = 0.8  # share of a joint's limit
_REACHED: float = 0.05  # rad
_STALLED: float = 0.1  # rad/s


class Spring:
    """One joint. It comes to rest where k (goal − q), held to its most torque, meets its load.

    Its task asks for the acceleration that their sum would give it. The load is made up for, so
    that this holds whatever the other joints do, and through friction.
    """

    index: int
    goal: float
    stiffness: float
    most: float  # N m
    _place: int
    _dof: int
    _inertia: float
    _lower: float
    _upper: float
    _speed: float
    _frequency: float
    _damping: float
    _lead: float  # on its way to the goal, at a bounded speed
    _end: Follower

    def __init__(self, anatomy: Anatomy, index: int, dt: float) -> None:
        robot = anatomy.robot
        joint = robot.model.joint(robot.joint_names[index])
        self.index, self._place, self._dof = index, anatomy.places[index], anatomy.dofs[index]
        self._inertia = robot.model.dof_M0[self._dof]
        self._lower, self._upper = joint.range if joint.limited[0] else (-math.inf, math.inf)
        self._speed = min(_FASTEST * anatomy.frequency, _SPEED_USED * robot.velocity_limits[index])
        self._frequency = min(_FOLLOWING * anatomy.frequency, _MOST_PER_TICK / dt)
        self._damping = _LEAST_DAMPING * anatomy.frequency
        self._end, self._lead = Follower(self._frequency, math.inf), math.nan
        self.goal, self.stiffness, self.most = 0.0, 0.0, robot.torque_limits[index]

    def acceleration(self, qpos: Any, qvel: Any, load: float, elapsed: float) -> float:
        angle: float = qpos.item(self._place)
        rate: float = qvel.item(self._dof)
        end, step = self._end, self._speed * elapsed
        if math.isnan(self._lead):
            self._lead = angle
            end.start(angle, rate)
        self._lead += clip(clip(self.goal, self._lower, self._upper) - self._lead, -step, step)
        end.follow(self._lead, 0.0, 0.0, elapsed)
        stiffness = self.stiffness or self.most / _GIVE
        # A light joint acts as if heavier, or its spring would be too quick for the ticks.
        inertia = max(self._inertia, stiffness / self._frequency**2)
        pull = stiffness * (end.position - angle)
        damping = 2 * max(math.sqrt(stiffness / inertia), self._damping)
        if abs(pull) > self.most:  # it is blocked, and a lighter one builds its torque sooner
            inertia = max(self._inertia, inertia * max((self.most / pull) ** 2, _LIGHTEST))
            return (math.copysign(self.most, pull) + load) / inertia - damping * rate
        return end.acceleration + (pull + load) / inertia + damping * (end.velocity - rate)

    def motion(self) -> tuple[float, float]:
        """The angle and the speed of the spring's end."""
        return self._end.position, self._end.velocity

    def shortfall(self, name: str, qpos: Any, qvel: Any) -> list[Shortfall]:
        gap: float = abs(self.goal - qpos.item(self._place))
        if not self._lower <= self.goal <= self._upper:
            return [Shortfall(name, gap, "rad", "the target is beyond the joint's range")]
        settled = self._lead == self.goal and abs(qvel.item(self._dof)) < _STALLED
        reason = "a load, a contact or a limit holds the joint back"
        return [Shortfall(name, gap, "rad", reason)] if settled and gap > _REACHED else []


class JointOrders:
    """Keeps the springs, and sets the one task that serves them in every skill."""

    task: Any
    springs: dict[int, Spring]
    _anatomy: Anatomy
    _felt: FeltLoads
    _dt: float

    def __init__(self, anatomy: Anatomy, felt: FeltLoads, dt: float) -> None:
        self._anatomy, self._felt, self._dt = anatomy, felt, dt
        self.task, self.springs = JointAccelerations("joints"), {}

    def spring(self, index: int) -> Spring:
        """That of a joint, which is driven from now on."""
        if index not in self.springs:
            self.springs[index] = Spring(self._anatomy, index, self._dt)
            self._choose()
        return self.springs[index]

    def release(self, joints: list[int]) -> bool:
        """Returns whether any of them was driven."""
        freed = [self.springs.pop(index) for index in joints if index in self.springs]
        if freed:
            self._choose()
        return bool(freed)

    def aim(self, senses: Senses) -> None:
        data, wanted = senses.kinematics.data, self.task.accelerations()
        qpos, qvel = data.qpos, data.qvel
        spring: Spring
        for spring in self.springs.values():
            load = self._felt.joint_load(spring.index)
            wanted[spring.index] = spring.acceleration(qpos, qvel, load, senses.elapsed)

    def shortfalls(self, senses: Senses, excused: set[int]) -> list[Shortfall]:
        names, data, found = self._anatomy.robot.joint_names, senses.kinematics.data, []
        for index, spring in self.springs.items():
            if index not in excused:
                found += spring.shortfall(names[index], data.qpos, data.qvel)
        return found

    def _choose(self) -> None:
        self.task.choose(list(self.springs))
        self._felt.drive(list(self.springs))
