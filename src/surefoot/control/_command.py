"""What a controller answers on each tick."""

import math
from enum import StrEnum
from typing import Any

from surefoot._arguments import Array
from surefoot.control._explain.problem import Problem
from surefoot.control._explain.replay import replay
from surefoot.control._explain.report import Report
from surefoot.control._stack import Blueprint, Fields, Stack


class Status(StrEnum):
    """Whether a tick can be trusted. Only `OK` is true in a condition."""

    OK = "ok"
    INEXACT = "inexact"
    """The solver ran out of iterations on some level. The levels above it are solved."""
    INVALID_INPUT = "invalid_input"
    """The state or a target is not finite. The command only damps the joints."""
    FALLEN = "fallen"
    """The robot has fallen. The command only damps the joints."""
    STOPPED = "stopped"
    """The emergency stop is on. The command only damps the joints."""
    HANGING = "hanging"
    """The feet do not bear the robot. The command holds the joints gently in its stance."""

    def __bool__(self) -> bool:
        return self is Status.OK


_UNSOLVED = {
    Status.INVALID_INPUT: "The state is not finite, so the command only damps the joints.",
    Status.FALLEN: "The robot has fallen, so the command only damps the joints.",
    Status.STOPPED: "The emergency stop is on, so the command only damps the joints.",
    Status.HANGING: "The feet do not bear the robot, so the command only holds its stance.",
}


class _Part:
    """An array of a command. Few are ever read, so each is cut from the tick's record only then."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, command: "Command | None", owner: type | None = None) -> Array | None:
        if command is None:
            return self  # type: ignore[return-value]
        parts = command._parts
        if self._name not in parts:
            assert command._tick is not None
            parts[self._name] = self._cut(*command._tick[:3])
        return parts[self._name]

    def __set__(self, command: "Command", value: Array | None) -> None:
        command._parts[self._name] = value

    def _cut(self, blueprint: Blueprint, fields: Fields, record: Array) -> Array | None:
        name, options = self._name, blueprint.options
        if name in ("stiffness", "damping"):
            return getattr(options.joints, name)
        if name == "base_wrench" and not options.base_driven:
            return None
        values = record[getattr(fields, name)]
        return values.reshape(-1, 6) if name == "wrenches" else values


class Command:
    """One tick's answer: a snapshot that later ticks do not alter.

    Per-joint arrays are in the order of `Robot.joint_names`. A controller of your own needs to
    give only `torque`.

    Attributes:
        torque: (joints,) in N m. It is complete in itself, finite, and within the limits.
        status: Whether this tick can be trusted.
        position: (joints,) targets for joint servos, which take `torque` as feed-forward.
        velocity: (joints,) likewise.
        stiffness: (joints,) for those servos, in N m/rad.
        damping: (joints,) for those servos, in N m s/rad.
        acceleration: (nv,) what the controller expects the robot to do, as MuJoCo's `qacc`.
        wrenches: (contacts, 6) the world's expected force and moment on each contact, in world
            axes about its centre.
        base_wrench: (6,) for a driven base: force, and moment about its origin, in world axes.
    """

    __slots__ = ("_parts", "_problem", "_tick", "status", "torque")
    position, velocity, stiffness, damping = _Part(), _Part(), _Part(), _Part()
    acceleration, wrenches, base_wrench = _Part(), _Part(), _Part()

    def __init__(
        self,
        torque: Array,
        *,
        status: Status = Status.OK,
        position: Array | None = None,
        velocity: Array | None = None,
        stiffness: Array | None = None,
        damping: Array | None = None,
        acceleration: Array | None = None,
        wrenches: Array | None = None,
        base_wrench: Array | None = None,
    ) -> None:
        self.torque = torque
        self.status = status
        self._parts = {
            "position": position,
            "velocity": velocity,
            "stiffness": stiffness,
            "damping": damping,
            "acceleration": acceleration,
            "wrenches": wrenches,
            "base_wrench": base_wrench,
        }
        self._tick: tuple[Blueprint, Fields, Array, str] | None = None
        self._problem: Problem | None = None

    @property
    def problem(self) -> Problem | None:
        """The hierarchy behind this command, to save or solve again; `None` if there was none."""
        if self._problem is None and self._tick is not None:
            self._problem = replay(*self._tick, self.status)
        return self._problem

    @property
    def report(self) -> Report:
        """Which tasks were met, and why the others were not. It is worked out when first read."""
        if (problem := self.problem) is not None:
            return problem.report
        note = _UNSOLVED.get(self.status, "No hierarchy of tasks was solved for this command.")
        return Report(status=str(self.status), notes=(note,))

    def __getstate__(self) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        """A copy holds the problem, and so needs neither the controller nor its tasks."""
        names = [name for name, each in vars(Command).items() if isinstance(each, _Part)]
        return getattr(self, "__dict__", None), {
            "torque": self.torque,
            "status": self.status,
            "_parts": {name: getattr(self, name) for name in names},
            "_problem": self.problem,
            "_tick": None,
        }

    def __repr__(self) -> str:
        return f"<Command {self.status} for {len(self.torque)} joints>"


def expected_lift(command: Command, contact: int) -> float:
    """`command.wrenches[contact, 2]` or else infinity, at less cost than making that array."""
    if command._tick is None:
        return math.inf if command.wrenches is None else command.wrenches.item(contact, 2)
    _, fields, record, _ = command._tick
    return record.item(fields.wrenches.start + 6 * contact + 2)


def answer_of(stack: Stack, status: Status, note: str) -> Command:
    """The command that a stack has just found."""
    command = object.__new__(Command)
    command.torque, command.status = stack.torque.copy(), status
    command._parts, command._problem = {}, None
    command._tick = (stack.blueprint, stack.fields, stack.record.copy(), note)
    return command
