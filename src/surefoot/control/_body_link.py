"""What the body needs of the controller beyond its public interface. None of it is public."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot._native import core
from surefoot.control._command import Command, Status
from surefoot.control._contacts import Contact
from surefoot.control._controller import Contacts, Controller, Levels
from surefoot.control._frames import FrameLike
from surefoot.control._joints import DrivenJoints
from surefoot.control._kinematics import Kinematics
from surefoot.control._limits.hulls import Hull, hulls_of, stance_gaps
from surefoot.control._limits.self_collision import LimbAvoidance
from surefoot.control._stack import Stack
from surefoot.control._tasks.motion import ComTask, OrientationTask, PositionTask
from surefoot.control._tasks.posture import PostureTask
from surefoot.mechanics.contacts import Patch
from surefoot.robot import Robot

Arrangement = Stack  # levels and contacts, bound to the core


class BodyController(Controller):
    """A controller whose owner observes the state, judges falls, and changes its levels."""

    __slots__ = ()

    @property
    def kinematics(self) -> Kinematics:
        """The robot in the state last observed."""
        return self._kinematics

    @property
    def joints(self) -> DrivenJoints:
        return self._joints

    def solve(self) -> Command:
        """The rest of a tick, on the state last observed."""
        dynamics = self._kinematics._core
        dynamics.claim()
        try:
            return self._solve()
        finally:
            dynamics.release()

    def pass_on(self, torque: Array) -> None:
        """Limit, in place, torques that were found without the solver."""
        dynamics = self._kinematics._core
        dynamics.claim()
        try:
            self._drive.limit(torque)
        finally:
            dynamics.release()

    def brake(self, status: Status) -> Command:
        """The command that only damps the joints."""
        with self._kinematics._claimed():
            return self._brake(status)

    def bridge(self, seconds: float) -> None:
        """Start the next answer from the last torques, and fade the gap between them out."""
        self._drive.bridge(seconds)

    def forget_guesses(self) -> None:
        """Solve the next tick from a cold start, as after a change of contacts."""
        self._stack.native.forget()

    def prepare(self, levels: Levels, contacts: Contacts) -> Arrangement:
        """Bind levels and contacts ahead of time. It raises if they are refused."""
        with self._kinematics._claimed():
            return self._prepare(levels, contacts)

    def activate(self, arrangement: Arrangement, *, fade: bool = False) -> None:
        """Switch to what was prepared. With `fade`, its answers are mixed in as the old go out."""
        dynamics = self._kinematics._core
        dynamics.claim()
        try:
            self._switch(arrangement, fade=fade)
            arrangement.native.forget()
        finally:
            dynamics.release()


class FrameReader(core.FrameReader):
    """Reads several frames and joints in one native call.

    `read()` gives the CoM, its velocity and the angular momentum (9); for each frame its position,
    twist and rotation by rows (18); then for each joint its position and velocity (2).
    """

    read: Callable[[], list[float]]

    def __init__(
        self, kinematics: Kinematics, frames: Sequence[FrameLike], joints: Sequence[str] = ()
    ) -> None:
        self._arguments = kinematics, tuple(frames), tuple(joints)
        found = [kinematics.model.joint(name) for name in joints]
        addresses = [(int(each.qposadr[0]), int(each.dofadr[0])) for each in found]
        super().__init__(kinematics._core, [kinematics._frame(each) for each in frames], addresses)

    def __reduce__(self) -> tuple[Any, ...]:
        return FrameReader, self._arguments


# Sets a task's target, velocity and acceleration from their 9 or 10 numbers, unchecked.
aim: Callable[[PositionTask | OrientationTask | ComTask, tuple[float, ...]], None] = core.aim
# Likewise, from a contiguous (3, joints).
aim_posture: Callable[[PostureTask, Array], None] = core.aim_posture


def contact_centre(contact: Contact) -> FrameLike:
    """The frame about which a contact's wrench is given."""
    return contact._centre


def contact_patch(contact: Contact, kinematics: Kinematics) -> Patch:
    """A contact as `mechanics` takes it."""
    position, axes = kinematics.position(contact._centre), kinematics.rotation(contact._centre)
    if contact.normal.any():
        up = contact.normal / np.linalg.norm(contact.normal)
        across = np.cross(up, axes[:, 0] if abs(up @ axes[:, 0]) < 0.9 else axes[:, 1])
        across /= np.linalg.norm(across)
        axes = np.column_stack([np.cross(across, up), across, up])
    position -= contact._radius * axes[:, 2]
    return Patch(position, contact._corners, rotation=axes, friction=contact._friction)


def limb_pairs(robot: Robot) -> tuple[tuple[Hull, ...], dict[tuple[int, int], float]]:
    """A robot's hulls, and the pairs that `LimbAvoidance` watches with their gaps in the stance."""
    gaps = stance_gaps(robot)
    return hulls_of(robot), {pair: gaps[pair] for pair in LimbAvoidance()._choose(robot)}
