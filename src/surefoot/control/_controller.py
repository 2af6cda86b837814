"""The whole-body controller."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import finite_array, number, real_array
from surefoot._native import core
from surefoot.control._command import Command, Status, answer_of
from surefoot.control._contacts import Contact, foot_contact
from surefoot.control._drive import Drive
from surefoot.control._frames import HasSite, same_frame
from surefoot.control._joints import DrivenJoints
from surefoot.control._kinematics import Kinematics
from surefoot.control._linkages import model_constraints
from surefoot.control._stack import Options, Stack
from surefoot.control._state import State
from surefoot.control._tasks.force import Load
from surefoot.control._term import Task, Term
from surefoot.control._transition import Transition
from surefoot.errors import InputError
from surefoot.robot import Robot

Levels = Iterable[Task | Iterable[Task]]
Contacts = Iterable[Contact | HasSite]

_STATUSES = {core.OPTIMAL: Status.OK, core.ITERATION_LIMIT: Status.INEXACT}  # by the outcome
_EASING = "A change or the soft start is fading in: the command follows this answer only in part."
_RECOVERY = 1.5  # times the height of a fall, so that a robot near it does not switch to and fro
LATEST_TICK = 5  # a late timestamp counts as at most this many ticks
_UPRIGHT = 0.5  # the least share of gravity along -z for which heights mean anything


class Controller:
    """Finds the joint torques that meet ranked tasks, none at the cost of a higher one.

    The robot's dynamics, its contacts' cones, and the motion that its contacts, loops and coupled
    joints allow rank above every level.

    It can be deep-copied and pickled between ticks. One thread at a time may use it: a second gets
    an `InputError`. Any thread may set its tasks' attributes.

    Args:
        robot: Its base may be fixed or floating.
        levels: Highest first. Each is a task, or a list of tasks that share a rank by weight.
        contacts: Feet or contacts. A floating robot with none is free-floating.
        dt: The time between ticks, in s.
        constraints: Further constraints that the world enforces by forces of its own.
        loads: Known wrenches on the robot.
        gravity: (3,) in m/s². By default, the model's.
        base_driven: The floating base has thrusters: commands then carry a `base_wrench`.
        transition: The time over which a change of levels or contacts is faded in, in s.
        soft_start: The time over which the torques rise from plain damping after a reset, in s.
        max_torque_rate: In N m/s, one number or one for each joint.
        fall_height: A robot whose contacts are all feet has fallen while its centre of mass is
            less than this share of its standing height above the lowest. It then only damps its
            joints, until it is half as high again. Zero turns this off.
        singularity_damping: Larger values give up sooner near a singularity. Zero never does.
        max_iterations: Bound on the solver's steps in a tick.
    """

    __slots__ = (
        "__weakref__",
        "_age",
        "_constraints",
        "_drive",
        "_dt",
        "_fall_height",
        "_fallen",
        "_joints",
        "_kinematics",
        "_options",
        "_soft_start",
        "_stack",
        "_stopped",
        "_time",
        "_torque_range",
        "_transition",
        "_used",
    )

    def __init__(
        self,
        robot: Robot,
        *,
        levels: Levels,
        contacts: Contacts = (),
        dt: float = 0.002,
        constraints: Iterable[Task] = (),
        loads: Iterable[Load] = (),
        gravity: ArrayLike | None = None,
        base_driven: bool = False,
        transition: float = 0.2,
        soft_start: float = 0.0,
        max_torque_rate: ArrayLike = math.inf,
        fall_height: float = 0.4,
        singularity_damping: float = 1.0,
        max_iterations: int = 400,
    ) -> None:
        if not isinstance(robot, Robot):
            raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")
        if base_driven and not robot.floating:
            raise InputError(f"{robot.name} has a fixed base, which cannot be driven")
        self._dt = number("dt", dt, above=0)
        self._joints = DrivenJoints(robot, self._dt)
        own = robot.model.opt.gravity
        gravity = own if gravity is None else finite_array("gravity", gravity, (3,))
        self._options = Options(
            robot,
            self._joints,
            self._dt,
            bool(base_driven),
            number("singularity_damping", singularity_damping, at_least=0),
            int(number("max_iterations", max_iterations, at_least=1, at_most=1e9)),
            tuple((gravity - own).tolist()),
        )
        self._soft_start = number("soft_start", soft_start, at_least=0)
        self._transition = Transition(number("transition", transition, at_least=0))
        self._kinematics = Kinematics(robot)
        self._fall_height = number("fall_height", fall_height, at_least=0, at_most=0.6)
        down = -gravity
        upright = robot.floating and down[2] > _UPRIGHT * np.linalg.norm(down)
        self._fall_height *= float(self._kinematics.com[2]) if upright else 0
        steps = _torque_rates(max_torque_rate, len(robot.joint_names)) * self._dt
        self._torque_range = np.zeros((2, len(steps)))
        self._drive = Drive(self._kinematics, self._joints, steps, self._dt, self._torque_range)
        self._constraints = [*model_constraints(robot), *_terms(constraints), *_terms(loads)]
        self._used: Stack | None = None  # the stack that gave the last command
        self._stack = self._bind(levels, contacts, ())
        self.reset()

    @property
    def robot(self) -> Robot:
        """The robot that it controls."""
        return self._options.robot

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._dt

    @property
    def levels(self) -> tuple[tuple[Task, ...], ...]:
        """The tasks by rank. Assign to it to add, remove or reorder them while running."""
        return self._stack.levels

    @levels.setter
    def levels(self, levels: Levels) -> None:
        self._arrange(levels, self.contacts)

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """The contacts, in the order of `Command.wrenches`. Assign to it to change them."""
        return self._stack.contacts

    @contacts.setter
    def contacts(self, contacts: Contacts) -> None:
        self._arrange(self.levels, contacts)

    def add(self, task: Task, *, rank: int | None = None) -> None:
        """Fade in a task as a level of its own at index `rank`, or below all others."""
        with self._kinematics._claimed():
            levels = list(self.levels)
            levels.insert(len(levels) if rank is None else rank, (task,))
            self.levels = levels

    def remove(self, task: Task) -> None:
        """Fade out a task."""
        if not any(task in level for level in self.levels):
            raise InputError(f"{task!r} is not one of this controller's tasks")
        self.levels = [[each for each in level if each is not task] for level in self.levels]

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._stopped = True

    def reset(self) -> None:
        """Forget all earlier ticks. Tasks that hold what they found will look again."""
        with self._kinematics._claimed():
            self._stopped, self._used, self._time, self._age = False, None, -math.inf, 0.0
            self._fallen = False
            self._transition.fading.clear()
            self._drive.reset()
            self._stack.native.forget()
            for term in self._stack.terms:
                term._reset()

    def observe(self, state: State) -> Kinematics | None:
        """The robot in a state, for choosing targets before `step`; `None` if it is not finite.

        A `step` with the same state does not compute this again. The next state overwrites it.
        """
        return self._kinematics if self._kinematics.update(state) else None

    def step(self, state: State) -> Command:
        """One tick. A state or target that is not finite gives a damping command, and says so."""
        kinematics = self._kinematics
        dynamics = kinematics._core
        dynamics.claim()  # as `_claimed` does, without its microsecond
        try:
            if not (dynamics.observe(state) or kinematics.update(state)):
                return self._brake(Status.INVALID_INPUT)
            return self._solve(self._fall_height if self._stack.on_feet else 0.0)
        finally:
            dynamics.release()

    def _solve(self, fall_height: float = 0.0) -> Command:
        """The rest of a tick, on the state just observed. `fall_height` is in m."""
        if self._stopped:
            return self._brake(Status.STOPPED)
        stack, kinematics = self._stack, self._kinematics
        for update in stack.updates:
            update(kinematics)
        status = _STATUSES.get(stack.native.solve())
        if status is None:
            self._used = None
            command = self._brake(Status.INVALID_INPUT)
            command._tick = (stack.blueprint, stack.fields, stack.record.copy(), "")
            return command
        if fall_height:
            self._fallen = stack.native.height() < fall_height * (_RECOVERY if self._fallen else 1)
            if self._fallen:
                self._used, self._age = None, 0.0
                self._transition.fading.clear()
                return self._brake(Status.FALLEN)
        note = ""
        if self._transition.fading or self._age < self._soft_start:
            self._ease(stack)
            note = _EASING
        self._time, self._used = kinematics._core.time, stack
        stack.native.finish(self._drive)
        return answer_of(stack, status, note)

    def _ease(self, stack: Stack) -> None:
        """Apply transitions and the soft start to a fresh answer."""
        elapsed = self._kinematics.time - self._time
        elapsed = min(elapsed, LATEST_TICK * self._dt) if 0 <= elapsed < math.inf else self._dt
        if self._transition.fading:
            self._transition.mix_into(stack, self._kinematics, elapsed)
        if self._age < self._soft_start:
            self._age += elapsed
            share = min(self._age / self._soft_start, 1.0)
            braking = -self._joints.braking * self._kinematics._qvel[self._joints.dof]
            stack.torque[:] = share * stack.torque + (1 - share) * braking

    def _brake(self, status: Status) -> Command:
        """Damp the joints whose last observed speed is known."""
        joints, kinematics = self._joints, self._kinematics
        position, speed = (
            np.nan_to_num(values, posinf=0.0, neginf=0.0)
            for values in (kinematics._qpos[joints.qpos], kinematics._qvel[joints.dof])
        )
        torque = -joints.braking * np.clip(speed, -1e10, 1e10)
        self._drive.interrupt()  # first, so that no bridge is added to the damping
        self._drive.limit(torque)
        self._drive.interrupt()
        return Command(
            torque,
            status=status,
            position=position,
            velocity=np.zeros_like(torque),
            stiffness=np.zeros_like(torque),
            damping=joints.damping,
            acceleration=np.zeros(kinematics.model.nv),
            wrenches=np.zeros((len(self.contacts), 6)),
            base_wrench=np.zeros(6) if self._options.base_driven else None,
        )

    def _arrange(self, levels: Levels, contacts: Contacts) -> None:
        """Switch to new levels and contacts. If they are refused, nothing changes."""
        with self._kinematics._claimed():
            self._switch(self._prepare(levels, contacts), fade=True)

    def _prepare(self, levels: Levels, contacts: Contacts) -> Stack:
        """A stack to follow the present one."""
        stack = self._bind(levels, contacts, self.contacts)
        for term in set(stack.terms) - set(self._stack.terms):
            term._reset()
        return stack

    def _bind(self, levels: Levels, contacts: Contacts, known: Sequence[Contact]) -> Stack:
        ranked = _ranked(levels)
        resting = tuple(_as_contact(each, known) for each in _listed(contacts))
        _refuse_repeats([*resting, *(task for level in ranked for task in level)])
        return Stack(
            self._options, self._kinematics, self._torque_range, resting, self._constraints, ranked
        )

    def _switch(self, stack: Stack, *, fade: bool) -> None:
        if fade and self._used is self._stack:
            self._transition.retire(self._stack)
        if self._transition.fading:
            self._transition.recall(stack)
        self._stack = stack


def _as_contact(given: Contact | HasSite, known: Sequence[Contact]) -> Contact:
    """A foot keeps the contact that it has."""
    if isinstance(given, Contact):
        return given
    own = (
        contact
        for contact in known
        if type(contact.frame) is type(given) and same_frame(contact.frame, given)
    )
    return next(own, None) or foot_contact(given)


def _listed(given: object) -> list:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _terms(given: Iterable[Term]) -> list[Term]:
    terms = _listed(given)
    for term in terms:
        if not isinstance(term, Term) or isinstance(term, Contact):
            raise InputError(f"{term!r} is neither a constraint nor a load")
    return [
        part for term in terms for part in (term._parts() if isinstance(term, Task) else [term])
    ]


def _ranked(levels: Levels) -> tuple[tuple[Task, ...], ...]:
    ranked = [tuple(_listed(level)) for level in _listed(levels)]
    for rank, level in enumerate(ranked):
        for task in level:
            if not isinstance(task, Task):
                hint = f"; write {task.__name__}(...)" if isinstance(task, type) else ""
                raise InputError(f"level {rank} holds {task!r}, which is not a task{hint}")
    return tuple(level for level in ranked if level)


def _refuse_repeats(terms: Sequence[Term]) -> None:
    for index, term in enumerate(terms):
        if term in terms[:index]:
            raise InputError(f"{term!r} is listed twice")


def _torque_rates(given: ArrayLike, count: int) -> np.ndarray:
    rates = real_array("max_torque_rate", given)
    if rates.shape not in ((), (count,)) or not (rates > 0).all():
        raise InputError(f"max_torque_rate must be one positive number, or {count} of them")
    return np.broadcast_to(rates, count).copy()
