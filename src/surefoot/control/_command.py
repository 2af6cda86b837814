"""What a controller answers on each tick."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any

from surefoot._arguments import Array
from surefoot.control._explain.report import Report

if TYPE_CHECKING:
    from surefoot.control._explain.problem import Problem
    from surefoot.control._stack import Blueprint, Fields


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

    def __bool__(self) -> bool:
        return self is Status.OK


_UNSOLVED = {
    Status.INVALID_INPUT: "The state is not finite, so the command only damps the joints.",
    Status.FALLEN: "The robot has fallen, so the command only damps the joints.",
    Status.STOPPED: "The emergency stop is on, so the command only damps the joints.",
}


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

    __slots__ = (
        "_problem",
        "_tick",
        "acceleration",
        "base_wrench",
        "damping",
        "position",
        "status",
        "stiffness",
        "torque",
        "velocity",
        "wrenches",
    )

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
        self.position = position
        self.velocity = velocity
        self.stiffness = stiffness
        self.damping = damping
        self.acceleration = acceleration
        self.wrenches = wrenches
        self.base_wrench = base_wrench
        self._tick: tuple[Blueprint, Fields, Array, str] | None = None
        self._problem: Problem | None = None

    @property
    def problem(self) -> "Problem | None":
        """The hierarchy behind this command, to save or solve again; `None` if there was none."""
        if self._problem is None and self._tick is not None:
            from surefoot.control._explain.replay import replay

            self._problem = replay(*self._tick, self.status)
        return self._problem

    @property
    def report(self) -> Report:
        """Which tasks were met, and why the others were not. It is worked out when first read."""
        if (problem := self.problem) is not None:
            return problem.report
        note = _UNSOLVED.get(self.status, "No hierarchy of tasks was solved for this command.")
        return Report(status=str(self.status), notes=(note,))

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        slots = {name: getattr(self, name) for name in Command.__slots__}
        return None, {**slots, "_problem": self.problem, "_tick": None}

    def __repr__(self) -> str:
        return f"<Command {self.status} for {len(self.torque)} joints>"
