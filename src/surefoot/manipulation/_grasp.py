"""Holding an object in the fingertips."""

from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array, number
from surefoot.control import Command, Controller, JointLimits, PostureTask, State, TorqueLimits
from surefoot.errors import InputError
from surefoot.manipulation._hold import Hold
from surefoot.manipulation._payload import Grip, Payload, checked
from surefoot.manipulation._route import ObjectMotion
from surefoot.mechanics import grasps
from surefoot.robot import Robot

_STIFFNESS = 1600.0  # 1/s²; fingers and what they hold are light


class _Fingers(Hold):
    """A hold whose forces stay within the friction cones."""

    def __init__(
        self,
        robot: Robot,
        payload: Payload,
        grips: Sequence[Grip],
        fingers: list[grasps.Finger],
        dt: float,
    ) -> None:
        super().__init__(
            robot, payload, grips, stiffness=_STIFFNESS, grip_stiffness=_STIFFNESS, dt=dt
        )
        self._squeezer, self.feasible = grasps.Squeezer(fingers, np.zeros(3)), True
        self._levers = np.array([finger.position for finger in fingers]) - self._places

    def _distribute(self, net: Array) -> Array:
        found = self._squeezer.solve(net, self.squeeze)
        self.feasible, wrenches = found.feasible, found.wrenches
        wrenches[:, 3:] += np.cross(self._levers, wrenches[:, :3])
        return wrenches


class Grasp:
    """A controller for a hand with a fixed base that keeps an object in its fingertips.

    The object follows a PD law, by the least finger forces within their friction cones.

    Args:
        robot: The hand.
        payload: The object.
        grips: For each fingertip, its frame and the surface's `normal`.
        goal: Where the object should be.
        tip_radius: How far each contact lies beyond its frame along the normal, in m.
        friction: The coefficient counted on.
        squeeze: The least force with which each finger presses, in N.
        dt: The time between ticks, in s.

    Attributes:
        goal: As above. Change it to move the object within the hand.
        fingers: The contacts in the object's frame, for `mechanics.grasps`.
    """

    def __init__(
        self,
        robot: Robot,
        payload: Payload,
        grips: Sequence[Grip],
        goal: ObjectMotion,
        *,
        tip_radius: float = 0.0,
        friction: float = 0.5,
        squeeze: float = 1.0,
        dt: float = 0.002,
    ) -> None:
        grips = checked(robot, payload, grips)
        if robot.floating:
            raise InputError(f"a Grasp needs a hand with a fixed base, and {robot.name} floats")
        if any(grip.normal is None or grip.orientation is not None for grip in grips):
            raise InputError("each grip of a Grasp needs a normal, and no orientation")
        radius = number("tip_radius", tip_radius, at_least=0)
        normals = [np.asarray(grip.normal) for grip in grips]
        self.fingers = [
            grasps.Finger(radius * normal + grip.position, normal, friction=friction)
            for grip, normal in zip(grips, normals, strict=True)
        ]
        if not isinstance(goal, ObjectMotion):
            raise InputError(f"goal must be an ObjectMotion, not {type(goal).__name__}")
        self.goal = goal
        self._hold = _Fingers(robot, payload, grips, self.fingers, dt)
        self._hold.squeeze = number("squeeze", squeeze, at_least=0)
        levels: list = [
            TorqueLimits(),
            JointLimits(),
            self._hold.tasks,
            PostureTask(stiffness=0, damping=40),
        ]
        self._control = Controller(robot, levels=levels, loads=self._hold.loads, dt=dt)

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._control.dt

    @property
    def feasible(self) -> bool:
        """Whether on the last tick forces within the cones could give the object's wrench."""
        return self._hold.feasible

    def reset(self) -> None:
        """Forget earlier ticks and a stop."""
        self._control.reset()
        self._hold.release()

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._control.stop()

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        if (kinematics := self._control.observe(state)) is not None:
            self._hold.aim(kinematics, state, self.goal)
        return self._control.step(state)
