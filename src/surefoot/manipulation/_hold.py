"""Dynamic control of one object by two or more arms."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import matrix_of
from surefoot.body import Clock
from surefoot.control import (
    Kinematics,
    Load,
    OrientationTask,
    PositionTask,
    State,
    Task,
)
from surefoot.manipulation._payload import Grip, Payload, checked, grip_matrix, hand_indices
from surefoot.manipulation._route import ObjectMotion, tracked
from surefoot.mechanics import checked_shares, objects
from surefoot.mechanics.distribution import virtual_linkage
from surefoot.mechanics.rigid_body import rotation_error
from surefoot.mechanics.spatial import pseudoinverse
from surefoot.robot import Robot

_FORCE_RATE = 8.0  # 1/s, at which an error in the squeeze is taken out
_TURN_WEIGHT = 0.02  # m²: a hand's orientation weighs like its position at the root of this


class Hold:
    """Moves an object by a PD law through the hands that hold it, and squeezes it as told.

    Give `tasks` and `loads` to a `Controller` or a `Walker`, and call `aim` before each step.
    The object's pose comes from the `State` if that has one, and otherwise from the hands.

    Args:
        robot: Its base may be fixed or floating.
        payload: The object.
        grips: Where each hand holds it.
        squeeze: The compression of each link of the virtual linkage between the grips, in N. With
            hand wrenches in the `State` it is held by feedback.
        shares: (k,) of the load, summing to one. By default they are even.
        stiffness: Of the object's law, in 1/s², critically damped.
        grip_stiffness: With which each hand keeps its place on the object, likewise.
        max_speed: At which the object closes on a distant goal, and a hand on the object, in m/s.
        weight: Of each hand's position among the tasks of its level.
        dt: The time between ticks, in s.

    Attributes:
        tasks: The hands' positions and orientations.
        loads: What the object does to the hands.
        squeeze: As above. Change it at any time.
        internal: (k − 1, 6) a further internal wrench, as the virtual stick's F_r in the object's
            axes, of which the grips carry what they can. `None` for none.
        wrenches: (k, 6) what the hands were last told to apply to the object, in world axes.
    """

    def __init__(
        self,
        robot: Robot,
        payload: Payload,
        grips: Sequence[Grip],
        *,
        squeeze: float = 0.0,
        shares: ArrayLike | None = None,
        stiffness: float = 200.0,
        grip_stiffness: float = 200.0,
        max_speed: float = 0.5,
        weight: float = 1.0,
        dt: float = 0.002,
    ) -> None:
        self._grips = grips = checked(robot, payload, grips)
        self._robot, self._payload, self._hands = robot, payload, hand_indices(robot, grips)
        self._gravity = float(np.linalg.norm(robot.model.opt.gravity))
        self._stiffness = number("stiffness", stiffness, at_least=0)
        self._pull = 2 * math.sqrt(self._stiffness) * number("max_speed", max_speed, above=0)
        self._clock = Clock(number("dt", dt, above=0))
        self.squeeze = number("squeeze", squeeze)
        self.internal: ArrayLike | None = None
        self._places = np.array([grip.position for grip in grips])
        G = grip_matrix(self._places, [grip.orientation is not None for grip in grips])
        even = np.full(len(grips), 1 / len(grips))
        weighted = G * np.repeat(even if shares is None else checked_shares(shares, len(grips)), 6)
        self._share_out = weighted.T @ pseudoinverse(weighted @ G.T)
        self._fit = pseudoinverse(G.T)
        self._internal_part = np.diag(G.any(axis=0)) - pseudoinverse(G) @ G
        self._linkage = virtual_linkage(self._places)
        self._tensions = pseudoinverse(self._linkage)
        self._positions = [
            PositionTask(grip.frame, stiffness=grip_stiffness, max_speed=max_speed, weight=weight)
            for grip in grips
        ]
        self._turns = {
            index: OrientationTask(
                grip.frame, stiffness=grip_stiffness, weight=weight * _TURN_WEIGHT
            )
            for index, grip in enumerate(grips)
            if grip.orientation is not None
        }
        self.tasks: tuple[Task, ...] = (*self._positions, *self._turns.values())
        self.loads = tuple(Load(grip.frame) for grip in grips)
        self._points = np.full_like(self._places, math.inf)
        self.release()

    def release(self) -> None:
        """Switch the tasks and loads off until the next `aim` or `approach`."""
        self._apply(np.zeros((len(self._grips), 6)))
        self._correction = np.zeros(self._linkage.shape[1])
        self._clock.reset()
        for task in self.tasks:
            task.enabled = False

    def approach(self, where: ObjectMotion, *, clearance: float = 0.0) -> None:
        """Take the hands to an object without force, `clearance` m out along their normals."""
        self.release()
        out = [np.zeros(3) if grip.normal is None else grip.normal for grip in self._grips]
        self._follow(where, self._places - number("clearance", clearance) * np.array(out))

    def aim(
        self, kinematics: Kinematics, state: State, goal: ObjectMotion, *, support: float = 1.0
    ) -> None:
        """Set this tick's targets and loads.

        Args:
            kinematics: From the controller's `observe(state)`.
            state: The same state.
            goal: Where the object should be.
            support: The share of the object's wrench that the hands give. Ramp it to take the
                object's weight off a table.
        """
        now = tracked(state) or self._felt(kinematics, goal)
        R = now.rotation
        error = np.concatenate([goal.position - now.position, rotation_error(goal.rotation, R)])
        spring = self._stiffness * error
        if (strongest := math.hypot(*spring[:3])) > self._pull:
            spring *= self._pull / strongest
        damping = 2 * math.sqrt(self._stiffness) * (goal.twist - now.twist)
        now.acceleration = goal.acceleration + spring + damping
        self._follow(now, self._places)
        mass, inertia = self._payload.mass, R @ self._payload.inertia @ R.T
        net = objects.object_wrench(
            mass, inertia, now.twist, now.acceleration, gravity=self._gravity
        )
        wrenches = self._distribute(support * _rotated(net, R.T))
        self._correct_squeeze(kinematics, state, R, wrenches)
        self._apply(_rotated(wrenches, R))

    def gap(self, kinematics: Kinematics) -> float:
        """The furthest that a hand is from where the last `aim` or `approach` wanted it, in m.

        While the object is held this is small. It grows when the object slips or is lost.
        """
        pairs = zip(self._grips, self._points, strict=True)
        return max(math.dist(kinematics.position(grip.frame), point) for grip, point in pairs)

    def _distribute(self, net: Array) -> Array:
        """(k, 6) F = G#F_o + N(G) F_int, in the object's axes."""
        wrenches = (self._share_out @ net).reshape(-1, 6)
        wrenches[:, :3] -= self.squeeze * self._linkage.sum(axis=1).reshape(-1, 3)
        if self.internal is not None:
            F_r = finite_array("internal", self.internal, (len(self._grips) - 1, 6))
            pairs = objects.stick_hand_wrenches(self._places, np.zeros(3), np.zeros(6), F_r)
            wrenches += (self._internal_part @ pairs.ravel()).reshape(-1, 6)
        return wrenches

    def _correct_squeeze(self, kinematics: Kinematics, state: State, R: Array, F: Array) -> None:
        """Add to `F` the integral of the error in the linkage's tensions."""
        elapsed = self._clock.elapsed(state.time, False)
        felt = hand_forces(kinematics, state, self._hands)
        if felt is not None:
            error = self._tensions @ (F[:, :3] + felt @ R).ravel()
            most = abs(self.squeeze) / 2
            self._correction = (self._correction + _FORCE_RATE * elapsed * error).clip(-most, most)
        F[:, :3] += (self._linkage @ self._correction).reshape(-1, 3)

    def _felt(self, kinematics: Kinematics, near: ObjectMotion) -> ObjectMotion:
        """The rigid motion that best fits the hands', to first order about `near`."""
        R, away = near.rotation, np.zeros((len(self._grips), 6))
        for row, grip, place in zip(away, self._grips, self._places, strict=True):
            row[:3] = kinematics.position(grip.frame) - near.position - R @ place
            if grip.orientation is not None:
                wanted = R @ np.asarray(grip.orientation)
                row[3:] = rotation_error(kinematics.rotation(grip.frame), wanted)
        twists = np.array([kinematics.twist(grip.frame) for grip in self._grips])
        shift, twist = (_rotated(self._fit @ _rotated(x, R.T).ravel(), R) for x in (away, twists))
        turn = matrix_of(np.r_[1.0, shift[3:] / 2])
        return ObjectMotion(near.position + shift[:3], rotation=turn @ R, twist=twist)

    def _follow(self, motion: ObjectMotion, places: Array) -> None:
        self._points = points = motion.position + places @ motion.rotation.T
        twists, rates = objects.hand_motion(
            points, motion.position, motion.twist, motion.acceleration
        )
        for task, point, twist, rate in zip(self._positions, points, twists, rates, strict=True):
            task.target, task.velocity, task.acceleration = point, twist[:3], rate[:3]
        for index, turn in self._turns.items():
            turn.target = motion.rotation @ np.asarray(self._grips[index].orientation)
            turn.velocity, turn.acceleration = motion.twist[3:], motion.acceleration[3:]
        for each in self.tasks:
            each.enabled = True

    def _apply(self, wrenches: Array) -> None:
        self.wrenches = wrenches
        for load, wrench in zip(self.loads, wrenches, strict=True):
            load.wrench = -wrench


def hand_forces(kinematics: Kinematics, state: State, hands: list[int] | None) -> Array | None:
    """(k, 3) the measured forces on some hands, in world axes, if they are there and finite."""
    if hands is None or state.hand_wrenches is None or not np.isfinite(state.hand_wrenches).all():
        return None
    sites = kinematics.robot.hands
    return np.array([kinematics.rotation(sites[i]) @ state.hand_wrenches[i][:3] for i in hands])


def _rotated(pairs: Array, rotation: Array) -> Array:
    """Twists or wrenches (..., 6), with both halves turned."""
    return (pairs.reshape(-1, 3) @ rotation.T).reshape(pairs.shape)
