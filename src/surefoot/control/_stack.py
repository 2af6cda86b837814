"""One arrangement of contacts and levels, bound to the native core."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control._contacts import Contact
from surefoot.control._frames import frame_name
from surefoot.control._joints import DrivenJoints, robot_size
from surefoot.control._kinematics import Kinematics
from surefoot.control._linkages import mechanism_of
from surefoot.control._term import Setting, Task, Term
from surefoot.errors import InputError
from surefoot.robot import Robot

# The longest multiplier that a task's level may have, times the robot's size squared. A task of
# 10 m/s² is met exactly while its least singular value is above about 4% of the robot's size.
_PULL = 6000.0
_PHYSICS_PULL = 20 * _PULL
_JOINT_DAMPING = 20.0  # 1/s


class Fields(NamedTuple):
    """The parts of a tick's record."""

    torque: slice
    position: slice
    velocity: slice
    acceleration: slice
    base_wrench: slice
    wrenches: slice
    x: slice
    firmness: slice
    qpos: slice
    qvel: slice
    torque_range: slice
    parameters: slice


@dataclass(frozen=True)
class Options:
    """What all the stacks of one controller share."""

    robot: Robot
    joints: DrivenJoints
    dt: float
    base_driven: bool
    singularity_damping: float
    max_iterations: int
    extra_gravity: tuple[float, ...]  # beyond the model's


@dataclass(frozen=True)
class BoundTerm:
    """A term as it was bound, which later changes to the term do not alter."""

    term: Term
    kind: str
    constants: dict[str, list[float]]
    size: int


@dataclass(frozen=True)
class Blueprint:
    """All that is fixed in a stack. With a tick's record, it gives that tick's problem again."""

    options: Options
    contacts: tuple[BoundTerm, ...]
    constraints: tuple[BoundTerm, ...]
    levels: tuple[tuple[BoundTerm, ...], ...]
    damped: tuple[bool, ...]  # by level

    @property
    def terms(self) -> list[BoundTerm]:
        """In the native core's order."""
        return [*self.contacts, *self.constraints, *(t for level in self.levels for t in level)]

    def build(
        self, kinematics: Kinematics, torque_range: Array, parameters: Sequence[Array]
    ) -> Any:
        """The native stack. It reads these very arrays on each tick, and keeps them alive."""
        options, arrays = self.options, iter(parameters)
        size, mechanism = robot_size(options.robot), mechanism_of(options.robot)
        softness = options.singularity_damping * size**2

        def specs(terms: Sequence[BoundTerm]) -> list[Any]:
            return [core.TermSpec(each.kind, each.constants, next(arrays)) for each in terms]

        def pull(value: float, damped: bool) -> float:
            return value / softness if damped and softness else math.inf

        settings = core.StackSettings(
            dt=options.dt,
            length=size,
            joint_damping=_JOINT_DAMPING,
            physics_pull=pull(_PHYSICS_PULL, True),
            max_iterations=options.max_iterations,
            floating=options.robot.floating,
            base_driven=options.base_driven,
            extra_gravity=options.extra_gravity,
            loop_terms=mechanism.terms,
            loop_rank=mechanism.rank,
        )
        contacts, constraints = specs(self.contacts), specs(self.constraints)
        levels = [
            core.LevelSpec(specs(level), pull(_PULL, damped))
            for level, damped in zip(self.levels, self.damped, strict=True)
        ]
        dynamics, joints = kinematics._core, options.joints.native
        return core.Stack(dynamics, joints, settings, torque_range, contacts, constraints, levels)


def _is_damped(tasks: Sequence[Task]) -> bool:
    """A level that weighs every joint is far from singular, whatever else it holds."""
    return any(task._damped for task in tasks) and not any(task._regularises for task in tasks)


def _bound(terms: Sequence[Term], setting: Setting) -> tuple[BoundTerm, ...]:
    def bind(term: Term) -> BoundTerm:
        given = term._bind(setting)
        flat = {name: np.asarray(each, float).ravel().tolist() for name, each in given.items()}
        return BoundTerm(term, term._kind, flat, term._parameters.size)

    return tuple(map(bind, terms))


class Stack:
    """A blueprint, built on the live parameters of its terms.

    Attributes:
        levels: As they were given.
        contacts: Likewise.
        on_feet: Whether all of those are feet.
        record: The last answer and all that went into it, whose parts `fields` picks.
        torque: A view of that part.
    """

    def __init__(
        self,
        options: Options,
        kinematics: Kinematics,
        torque_range: Array,
        contacts: tuple[Contact, ...],
        constraints: Sequence[Term],
        levels: tuple[tuple[Task, ...], ...],
    ) -> None:
        self.levels, self.contacts = levels, contacts
        soles = [foot.site for foot in options.robot.feet]
        self.on_feet = all(frame_name(contact.frame) in soles for contact in contacts)
        setting = Setting(kinematics, contacts, options.dt)
        parts = [[part for task in level for part in task._parts()] for level in levels]
        self.blueprint = Blueprint(
            options,
            _bound(contacts, setting),
            _bound(constraints, setting),
            tuple(_bound(level, setting) for level in parts),
            tuple(map(_is_damped, parts)),
        )
        for term in constraints:
            if isinstance(term, Task) and not term._constrains:
                raise InputError(
                    f"{term!r} cannot be a constraint, which is an equality on the motion alone; "
                    "give it a rank among the levels"
                )
        self.terms = [each.term for each in self.blueprint.terms]
        self.updates = [term._update for term in self.terms if term._update is not None]
        self._built_on = (kinematics, torque_range, [term._parameters for term in self.terms])
        self._build()

    def _build(self) -> None:
        self.native = self.blueprint.build(*self._built_on)
        self.record: Array = self.native.record()
        self.fields = Fields(**self.native.fields())
        self.torque = self.record[self.fields.torque]

    def __getstate__(self) -> tuple[dict[str, Any], Array, list[list[int]]]:
        built = ("native", "record", "fields", "torque")
        kept = {name: each for name, each in vars(self).items() if name not in built}
        return kept, self.record.copy(), self.native.warm_start

    def __setstate__(self, saved: tuple[dict[str, Any], Array, list[list[int]]]) -> None:
        """This looks into no term: one that refers to its controller may not be restored yet."""
        attributes, record, warm_start = saved
        vars(self).update(attributes)
        self._build()
        self.record[:], self.native.warm_start = record, warm_start
