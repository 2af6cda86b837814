"""One of several humanoids that carry an object together."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot._geometry import facing, shortened, wrapped
from surefoot.control import Command, Kinematics, Load, PositionTask, State
from surefoot.errors import InputError
from surefoot.manipulation._bearer import Bearer
from surefoot.manipulation._hold import hand_forces
from surefoot.manipulation._payload import Grip, Payload, checked, grip_matrix, hand_indices
from surefoot.manipulation._route import Route, tracked
from surefoot.mechanics import objects
from surefoot.mechanics.spatial import GRAVITY, pseudoinverse
from surefoot.robot import Robot, limbs_of, require_biped
from surefoot.walking import WalkStatus

_ROLES = ("leader", "follower", "symmetric")
_HAND_STIFFNESS = 400.0  # 1/s²
_HAND_WEIGHT = 2.0  # for lengths in legs
_POSITION_GAIN = 2.0  # 1/s
_FORCE_GAIN = 0.2  # 1/s, over the robot's mass in kg and per second: m/s for each newton
_LEASH = 0.1  # in legs: the furthest that a hand's target gets from the hand
_VIRTUAL_MASS = 0.07  # of a follower's hand, as a share of the robot's mass
_STEP_GAIN = 1.2  # 1/s: the share of the hands' displacement that the feet make up each second
_SETTLED = 0.06  # in legs, and in rad: a displacement for which it takes no step
_CREEP = 0.02  # legs a second: hands slower than this are still


class Cooperator:
    """Makes a humanoid carry its part of an object, knowing only its own sensors.

    Its hands follow targets in the world, so they cancel its body's sway. Its feet go after its
    hands, a step at a time. It starts with both hands on the object, in grips that carry force.

    Args:
        robot: A biped with two hands.
        payload: The whole object.
        grips: Its own two.
        others: (k, 3) where the other robots' hands are, in the object's frame.
        role: A "leader" keeps its hands on the route. A "follower" has no route: its hands give
            way to the horizontal force that they feel. "symmetric" robots share one route, and
            each steers the object's position and its own internal force. The last two need hand
            wrenches in their `State`.
        route: Of the object. Its pose in the `State`, if there is one, corrects the hands' own.
        pull: A symmetric robot's internal force, in N, horizontally away from the object's
            centre. Give the team pulls that cancel.
        damping: D_a of each of a follower's hands in N s/m. By default, a third of the robot's
            mass in kg.
        dt: The time between ticks, in s.
    """

    def __init__(
        self,
        robot: Robot,
        payload: Payload,
        grips: Sequence[Grip],
        *,
        others: ArrayLike,
        role: str = "symmetric",
        route: Route | None = None,
        pull: float = 0.0,
        damping: float | None = None,
        dt: float = 0.002,
    ) -> None:
        self._grips = grips = checked(robot, payload, grips)
        require_biped(robot)
        self._hands = hand_indices(robot, grips)
        _check_role(role, route, pull, damping)
        if len(grips) != 2 or self._hands is None or any(g.orientation is not None for g in grips):
            raise InputError("a Cooperator needs one grip on each hand, without an orientation")
        self._robot, self._payload, self._role, self._route = robot, payload, role, route
        self._leg = limbs_of(robot).leg_length
        self._damping = robot.mass / 3 if damping is None else number("damping", damping, above=0)
        self._places = np.array([grip.position for grip in grips])
        team = np.vstack([self._places, finite_array("others", others, (None, 3))])
        self._share = pseudoinverse(grip_matrix(team, np.zeros(len(team))))[[0, 1, 2, 6, 7, 8]]
        outward = self._places.mean(axis=0) * (1, 1, 0)
        self._pull = number("pull", pull) / 2 * outward / (np.linalg.norm(outward) or 1.0)
        weight = _HAND_WEIGHT / self._leg**2
        self._tasks = [
            PositionTask(g.frame, stiffness=_HAND_STIFFNESS, weight=weight) for g in grips
        ]
        self._loads = [Load(grip.frame) for grip in grips]
        self._bearer = Bearer(robot, dt, self._tasks, self._loads)
        self.reset()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._bearer.walker.dt

    @property
    def status(self) -> WalkStatus:
        """The walker's."""
        return self._bearer.walker.status

    def reset(self) -> None:
        """Forget earlier ticks, a fall and a stop. The next state is the nominal posture."""
        self._bearer.reset()
        self._started, self._stepping = False, False
        self._velocities = np.zeros((2, 3))

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._bearer.walker.stop()

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        if self._role != "leader" and state.hand_wrenches is None:
            raise InputError(
                f"a {self._role} robot needs hand wrenches in its State. In a simulation, give it "
                "sensors=Sensors(hand_wrenches=True)"
            )
        if (kinematics := self._bearer.walker.observe(state)) is not None:
            self._aim(kinematics, state, self._bearer.clock.elapsed(state.time, False))
        return self._bearer.walker.step(state)

    def _aim(self, kinematics: Kinematics, state: State, elapsed: float) -> None:
        hands = np.array([kinematics.position(grip.frame) for grip in self._grips])
        body = self._bearer.body(kinematics)
        if not self._started:
            middle, axis = _bar(hands)
            self._nominal = (complex(*body[:2]) - middle) / axis, body[2] - cmath.phase(axis)
            self._targets, self._started = hands.copy(), True
        felt = hand_forces(kinematics, state, self._hands)
        if self._route is None:
            rates, forces = self._give_way(felt, elapsed)
        else:
            rates, forces = self._steer(self._route, state, hands, felt, elapsed)
        leash = _LEASH * self._leg
        self._targets = (self._targets + elapsed * self._velocities).clip(
            hands - leash, hands + leash
        )
        for i, (task, load) in enumerate(zip(self._tasks, self._loads, strict=True)):
            task.target, task.velocity = self._targets[i], self._velocities[i]
            task.acceleration, load.wrench = rates[i], (*-forces[i], 0.0, 0.0, 0.0)
        self._walk_after(body)

    def _give_way(self, felt: Array | None, elapsed: float) -> tuple[Array, Array]:
        """A follower's hands: M_a ẍ + D_a ẋ = f, horizontally."""
        force = np.zeros((2, 3)) if felt is None else felt * (1, 1, 0)
        mass, damping = _VIRTUAL_MASS * self._robot.mass, self._damping
        self._velocities = objects.admittance_velocity(
            self._velocities, force, elapsed, mass=mass, damping=damping
        )
        drag = damping * self._velocities
        weight = self._share[:, 2].reshape(2, 3) * self._payload.mass * GRAVITY
        return (force - drag) / mass, weight - drag

    def _steer(
        self, route: Route, state: State, hands: Array, felt: Array | None, elapsed: float
    ) -> tuple[Array, Array]:
        """Position control of the object and, if symmetric, force control of what strains it.

        The object's error is a rigid motion, so it drives V_a alone. The hands' errors in force
        sum to the object's, which is none while it keeps to its route, so they drive V_r alone.
        """
        goal, payload = route.at(state.time), self._payload
        R = goal.rotation
        points = goal.position + self._places @ R.T
        twists, rates = objects.hand_motion(points, goal.position, goal.twist, goal.acceleration)
        inertia = R @ payload.inertia @ R.T
        net = objects.object_wrench(payload.mass, inertia, goal.twist, goal.acceleration)
        forces = ((self._share @ (net.reshape(2, 3) @ R).ravel()).reshape(2, 3) + self._pull) @ R.T
        if (now := tracked(state)) is not None:
            hands = now.position + self._places @ now.rotation.T
        self._velocities = twists[:, :3] + _POSITION_GAIN * (points - hands)
        if self._role == "symmetric" and felt is not None:
            self._targets += elapsed * _FORCE_GAIN / self._robot.mass * (forces + felt)
        return rates[:, :3], forces

    def _walk_after(self, body: Array) -> None:
        """Walk so as to bring the body back to its nominal place behind the hands."""
        middle, axis = _bar(self._targets)
        first, second = (complex(x, y) for x, y, _ in self._velocities)
        spin = ((first - second) / complex(*(self._targets[0] - self._targets[1])[:2])).imag
        arm = self._nominal[0] * axis
        velocity = (first + second) / 2 + 1j * spin * arm
        behind = middle + arm - complex(*body[:2])
        turn = wrapped(cmath.phase(axis) + self._nominal[1] - body[2])
        away = max(abs(behind) / self._leg, abs(turn)) / _SETTLED
        speed = abs(velocity) / self._leg / _CREEP
        self._stepping = max(away, speed) > 1 or (self._stepping and max(away, speed) > 0.5)
        if not self._stepping:
            self._bearer.walker.set_velocity()
            return
        local = (velocity + _STEP_GAIN * shortened(behind, self._leg / 3)) / facing(body[2])
        self._bearer.walker.set_velocity(
            forward=local.real, left=local.imag, turn=spin + _STEP_GAIN * turn
        )


def _bar(hands: Array) -> tuple[complex, complex]:
    """The middle of two hands and the direction between them, seen from above."""
    first, second = (complex(x, y) for x, y, _ in hands)
    return (first + second) / 2, facing(math.atan2((first - second).imag, (first - second).real))


def _check_role(role: str, route: Route | None, pull: float, damping: float | None) -> None:
    if role not in _ROLES:
        raise unknown_name("role", role, _ROLES)
    if (route is None) != (role == "follower"):
        raise InputError("a follower takes no route, and every other role needs one")
    if pull and role != "symmetric":
        raise InputError(f"only a symmetric robot controls its pull, not a {role}")
    if damping is not None and role != "follower":
        raise InputError("damping is that of a follower's hands")
