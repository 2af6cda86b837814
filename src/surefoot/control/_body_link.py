"""What the body needs of the controller beyond its public interface. None of it is public."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import smoothstep
from surefoot.control._command import Command, Status
from surefoot.control._contacts import Contact
from surefoot.control._controller import Contacts, Controller, Levels
from surefoot.control._frames import FrameLike
from surefoot.control._kinematics import Kinematics
from surefoot.control._stack import Stack
from surefoot.control._tasks.motion import ComTask, OrientationTask, PositionTask
from surefoot.control._tasks.posture import PostureTask
from surefoot.mechanics.contacts import Patch

Arrangement = Any  # levels and contacts, bound to the core


class BodyController(Controller):
    """A controller whose owner observes the state, judges falls, and changes its levels."""

    __slots__ = ("_bridge", "_bridged", "_gap", "_torque")

    def reset(self) -> None:
        super().reset()
        self._torque: Array | None = None
        self._gap: Array | None = None
        self._bridge = self._bridged = 0.0

    @property
    def kinematics(self) -> Kinematics:
        """The robot in the state last observed."""
        return self._kinematics

    def solve(self) -> Command:
        """The rest of a tick, on the state last observed."""
        command = self._solve()
        if self._bridge:
            self._cross(command.torque)
        self._torque = command.torque
        return command

    def pass_on(self, torque: Array) -> None:
        """Limit, in place, torques that were found without the solver."""
        self._drive.limit(torque)
        if self._bridge:
            self._cross(torque)
        self._torque = torque

    def brake(self, status: Status) -> Command:
        """The command that only damps the joints."""
        self._torque, self._bridge = None, 0.0
        return self._brake(status)

    def bridge(self, seconds: float) -> None:
        """Start the next answer from the last torques, and fade the gap between them out."""
        if self._torque is not None:
            self._bridge, self._bridged, self._gap = seconds, 0.0, None

    def _cross(self, torque: Array) -> None:
        if self._gap is None:
            self._gap = self._torque - torque
        self._bridged += self._dt
        torque += (1 - smoothstep(self._bridged / self._bridge)) * self._gap
        np.clip(torque, -self.robot.torque_limits, self.robot.torque_limits, out=torque)
        if self._bridged >= self._bridge:
            self._bridge = 0.0

    def forget_guesses(self) -> None:
        """Solve the next tick from a cold start, as after a change of contacts."""
        self._stack.native.forget()

    def prepare(self, levels: Levels, contacts: Contacts) -> Arrangement:
        """Bind levels and contacts ahead of time. It raises if they are refused."""
        before = self._stack, self._levels, self._contacts, self._used
        self._used = None
        try:
            self._arrange(levels, contacts)
            return self._stack, self._levels, self._contacts
        finally:
            self._stack, self._levels, self._contacts, self._used = before

    def activate(self, arrangement: Arrangement, *, fade: bool = False) -> None:
        """Switch to what was prepared. With `fade`, its answers are mixed in as the old go out."""
        stack: Stack = arrangement[0]
        if fade and self._used is self._stack:
            self._transition.retire(self._stack)
        self._stack, self._levels, self._contacts = arrangement
        stack.native.forget()


class FrameReader:
    """Reads several frames and joints in one call."""

    def __init__(
        self, kinematics: Kinematics, frames: Sequence[FrameLike], joints: Sequence[str] = ()
    ) -> None:
        self._kinematics, self._frames = kinematics, list(frames)
        found = [kinematics.model.joint(name) for name in joints]
        self._joints = [(int(each.qposadr[0]), int(each.dofadr[0])) for each in found]

    def read(self) -> list[float]:
        """The CoM, its velocity and the angular momentum (9); for each frame its position, twist
        and rotation by rows (18); then for each joint its position and velocity (2)."""
        at = self._kinematics
        values = at._core.centroid()
        for frame in self._frames:
            values += at._frame_state(frame)
        for qpos, dof in self._joints:
            values += at._qpos.item(qpos), at._qvel.item(dof)
        return values


def aim(task: PositionTask | OrientationTask | ComTask, motion: tuple[float, ...]) -> None:
    """Set a task's target, velocity and acceleration from their 9 or 10 numbers, unchecked."""
    task._aim(*motion)


def aim_posture(task: PostureTask, motion: Array) -> None:
    """Likewise, from (3, joints)."""
    task._parameters[5 : 5 + motion.size] = motion.ravel()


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
