"""One humanoid that picks an object up between its hands and walks with it."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from surefoot._arguments import Array, number
from surefoot._geometry import euler_matrix, smoothstep
from surefoot.control import Command, Kinematics, State
from surefoot.errors import InputError
from surefoot.manipulation._bearer import Bearer
from surefoot.manipulation._hold import Hold
from surefoot.manipulation._payload import Grip, Payload, checked, hand_indices
from surefoot.manipulation._route import ObjectMotion, Route, tracked
from surefoot.robot import Robot, limbs_of, require_biped
from surefoot.walking import Walker, WalkStatus

_CLEARANCE = 0.06  # in legs: how far out the hands start to close, and how far they may slip
_CLOSING, _SQUEEZING, _TAKING = 0.6, 0.3, 0.3  # s
_HAND_WEIGHT = 2.0  # for lengths in legs
# 1/s: how closely the object follows the body forwards, sideways and in heading.
_FOLLOWING = np.array([6.0, 3.0, 6.0])


class Carrier:
    """Makes a humanoid squeeze an object between its hands, move it, and walk with it.

    The walker is told of the hands' forces, so the load enters its torques and its balance. It
    squats and leans for an object that is low or far. A `Navigator` can steer it.

    Args:
        robot: A biped with arms that can reach the grips.
        payload: The object.
        grips: For each hand, its frame, its pose on the object and the surface's normal.
        squeeze: Between the hands, in N. It is held by feedback if the hands have force sensors.
        dt: The time between ticks, in s.
    """

    def __init__(
        self,
        robot: Robot,
        payload: Payload,
        grips: Sequence[Grip],
        *,
        squeeze: float,
        dt: float = 0.002,
    ) -> None:
        self._grips = grips = checked(robot, payload, grips)
        if len(grips) < 2 or any(grip.normal is None for grip in grips):
            raise InputError("a Carrier needs two or more grips, each with a normal")
        require_biped(robot)
        leg = limbs_of(robot).leg_length
        self._squeeze, self._clearance = number("squeeze", squeeze, at_least=0), _CLEARANCE * leg
        self._hold = Hold(robot, payload, grips, weight=_HAND_WEIGHT / leg**2, dt=dt)
        self._bearer = Bearer(robot, dt, self._hold.tasks, self._hold.loads)
        self._hands = hand_indices(robot, grips)
        self.reset()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._bearer.walker.dt

    @property
    def legs(self) -> Walker:
        """The walker beneath it, for its gait and its height map. Step and steer the carrier."""
        return self._bearer.walker

    @property
    def status(self) -> WalkStatus:
        """The walker's. `held_back` is also true while the hands have not reached the object."""
        status = self._bearer.walker.status
        return dataclasses.replace(status, held_back=True) if self._stage == "reaching" else status

    @property
    def stage(self) -> str:
        """What the hands are doing: "idle", "reaching", "closing", "holding" or "opening".

        It is "dropped" once the object has slipped from them. They then hang, as when idle.
        """
        return self._stage

    @property
    def goal(self) -> ObjectMotion | None:
        """Where the object should be now, once there is one."""
        return self._goal

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop, the object and all commands."""
        self._bearer.reset()
        self._hold.release()
        self._stage, self._age, self._command = "idle", 0.0, np.zeros(3)
        self._goal: ObjectMotion | None = None
        self._route: Route | None = None
        self._escort: _Escort | None = None

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._bearer.walker.stop()

    def pick_up(self, where: ObjectMotion | None = None) -> None:
        """Close the hands on the object and take its weight.

        It is `where` given, or else where the next `State` that has an object's pose puts it.
        """
        if where is not None and not isinstance(where, ObjectMotion):
            raise InputError(f"where must be an ObjectMotion, not {type(where).__name__}")
        self._hold.release()
        self._stage, self._age, self._goal = "reaching", 0.0, where
        self._route = self._escort = None

    def follow(self, route: Route) -> None:
        """Move the held object along a route in the world. The feet step only to keep balance."""
        if not isinstance(route, Route):
            raise InputError(f"route must be a Route, not {type(route).__name__}")
        self._route, self._escort = route, None

    def let_go(self) -> None:
        """Open the hands. The object should be resting on something."""
        if self._goal is None:
            self._release("idle")
        else:
            self._stage, self._age, self._route, self._escort = "opening", 0.0, None, None

    def set_velocity(self, *, forward: float = 0.0, left: float = 0.0, turn: float = 0.0) -> None:
        """As `Walker.set_velocity`. A held object then keeps its place in front of the body."""
        self._bearer.walker.set_velocity(forward=forward, left=left, turn=turn)
        self._command = np.array([forward, left, turn], dtype=float)
        if self._command.any():
            self._route = None

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        walker = self._bearer.walker
        if (kinematics := walker.observe(state)) is not None:
            elapsed = self._bearer.clock.elapsed(state.time, False)
            self._age += elapsed
            if self._goal is None and self._stage == "reaching" and (found := tracked(state)):
                self._goal = ObjectMotion(found.position, rotation=found.rotation)
            if self._goal is not None and self._stage == "holding":
                self._goal = self._advance(kinematics, self._goal, elapsed)
                self._squeeze_it(kinematics, state, self._goal, support=1.0)
            elif self._goal is not None:
                self._handle(kinematics, state, self._goal)
            self._bearer.stoop_for(self._grip_points())
        return walker.step(state)

    def _grip_points(self) -> list[tuple[int, Array]]:
        """Each hand's index, and where it is to be."""
        if self._goal is None or self._hands is None:
            return []
        position, axes = self._goal.position, self._goal.rotation
        return [
            (hand, position + axes @ np.asarray(grip.position))
            for hand, grip in zip(self._hands, self._grips, strict=True)
        ]

    def _handle(self, kinematics: Kinematics, state: State, where: ObjectMotion) -> None:
        """Reach, close or open."""
        hold, age = self._hold, self._age
        if self._stage == "reaching":
            hold.approach(where, clearance=self._clearance)
            if hold.gap(kinematics) < self._clearance / 3:
                self._stage, self._age = "closing", 0.0
        elif self._stage == "opening":
            where = ObjectMotion(where.position, rotation=where.rotation)
            hold.approach(where, clearance=self._clearance * smoothstep(age / _CLOSING))
            if age > 1.5 * _CLOSING:
                self._release("idle")
        elif age < _CLOSING:
            hold.approach(where, clearance=self._clearance * (1 - smoothstep(age / _CLOSING)))
        else:
            hold.squeeze = self._squeeze * smoothstep((age - _CLOSING) / _SQUEEZING)
            taken = (age - _CLOSING - _SQUEEZING) / _TAKING
            if taken >= 1:
                self._stage = "holding"
            self._squeeze_it(kinematics, state, where, support=smoothstep(taken))

    def _squeeze_it(
        self, kinematics: Kinematics, state: State, goal: ObjectMotion, *, support: float
    ) -> None:
        self._hold.aim(kinematics, state, goal, support=support)
        if self._hold.gap(kinematics) > self._clearance:
            self._release("dropped")

    def _release(self, stage: str) -> None:
        self._stage, self._goal, self._route, self._escort = stage, None, None, None
        self._hold.release()

    def _advance(self, kinematics: Kinematics, goal: ObjectMotion, elapsed: float) -> ObjectMotion:
        if self._route is not None:
            return self._route.at(kinematics.time)
        body = self._bearer.body(kinematics)
        if self._escort is None:
            self._escort = _Escort(body, goal)
        return self._escort.follow(body, self._command, elapsed)


class _Escort:
    """Keeps an object at its place on a frame that follows the body, but not the body's sway."""

    def __init__(self, body: Array, goal: ObjectMotion) -> None:
        self._pose, self._last, self._rate = body.copy(), body, np.zeros(3)
        axes = euler_matrix(0.0, 0.0, body[2])
        self._place = (goal.position - (body[0], body[1], 0.0)) @ axes
        self._rotation = axes.T @ goal.rotation

    def follow(self, body: Array, command: Array, elapsed: float) -> ObjectMotion:
        axes = euler_matrix(0.0, 0.0, self._pose[2])
        wanted = (body - self._last) @ axes / elapsed if elapsed else self._rate @ axes
        wanted[1], self._last = command[1], body
        pull = _FOLLOWING * ((body - self._pose) @ axes) + 2 * (wanted - self._rate @ axes)
        push = axes @ (_FOLLOWING * pull)
        self._rate += elapsed * push
        self._pose += elapsed * self._rate
        arm = axes @ self._place
        across, spin = np.array([-arm[1], arm[0], 0.0]), self._rate[2]
        velocity = np.r_[self._rate[:2], 0.0] + spin * across
        acceleration = np.r_[push[:2] - spin**2 * arm[:2], 0.0] + push[2] * across
        return ObjectMotion(
            np.r_[self._pose[:2], 0.0] + arm,
            rotation=axes @ self._rotation,
            twist=np.r_[velocity, 0.0, 0.0, spin],
            acceleration=np.r_[acceleration, 0.0, 0.0, push[2]],
        )
