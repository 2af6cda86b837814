"""What stands between a controller and a real robot."""

import math
import sys
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot._geometry import smoothstep
from surefoot._native import core
from surefoot.body import Suspension, phase_of
from surefoot.control import (
    Command,
    DrivenJoints,
    FrameLike,
    State,
    Status,
    TrimmedEstimator,
    imu_frame,
)
from surefoot.errors import InputError
from surefoot.hardware._delay import DelayMeter
from surefoot.hardware._drives import OUTPUTS, Drives, Order, command_of
from surefoot.hardware._guard import Guard, Limits
from surefoot.hardware._log import TickLog
from surefoot.hardware._pilot import Pilot
from surefoot.hardware._reading import Reading, ReadingController, Shapes
from surefoot.hardware._ready import Ramp
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot

_DEFAULT_TICK = 0.002  # s
_LONGEST_DELAY = 0.06  # s
_HAND_OVER = 0.05  # s in which the torques pass from the ready pose's to the controller's
_GIVEN_UP = {
    Status.FALLEN: "the controller says that the robot has fallen",
    Status.STOPPED: "the controller's emergency stop is on",
    Status.INVALID_INPUT: "the controller was given a target that is not finite",
}


class Supervisor(ReadingController):
    """Takes a robot from limp to balancing and back, and stops it when anything is wrong.

    It estimates the state from raw readings, measures the link's delay and predicts over it, and
    gives commands for the joints' own servos. Each has all five arrays that a drive needs.

    Args:
        controller: Anything with `step(state)`, such as a `Humanoid` or a `Policy`.
        robot: By default, the controller's. Every joint must be driven.
        dt: The time between readings, in s. By default the controller's, or 2 ms.
        output: What the drives take. "servo": all five arrays. "position": `torque` and `velocity`
            are zero. "torque": the gains are zero, so no drive damps a compliant joint. Once the
            readings have been stale or absurd, every output is as from `damping`.
        servo_period: How often the drives work out their torques anew, in s. Slower drives are
            given lower gains.
        imu: The IMU's frame: the name of any body or site, or a `Frame`. By default, the base's.
        imu_position: (3,) where the IMU sits in that frame, in m.
        ready_pose: (joints,) in rad. By default the controller's `ready_pose`, or else the stance.
        delay: From a reading to the effect of its answer, in s, up to 0.06. By default it is
            measured.
        limits: At which it trips.
        log_seconds: How much of the past `log` keeps. G1's takes 0.7 MB a second.

    Attributes:
        log: Every tick.
    """

    def __init__(
        self,
        controller: Any,
        *,
        robot: Robot | None = None,
        dt: float | None = None,
        output: str = "servo",
        servo_period: float = 0.001,
        imu: FrameLike | None = None,
        imu_position: ArrayLike = (0.0, 0.0, 0.0),
        ready_pose: ArrayLike | None = None,
        delay: float | None = None,
        limits: Limits | None = None,
        log_seconds: float = 300.0,
    ) -> None:
        if not callable(getattr(controller, "step", None)):
            kind = type(controller).__name__
            raise InputError(f"a controller needs a method step(state), and {kind} has none")
        if output not in OUTPUTS:
            raise unknown_name("output", output, OUTPUTS)
        self.controller = controller
        self.robot = robot = supervisable(controller, robot)
        dt = getattr(controller, "dt", _DEFAULT_TICK) if dt is None else dt
        self.dt = dt = number("dt", dt, above=0, at_most=_LONGEST_DELAY)
        self.imu = imu_frame(robot, imu, imu_position)
        self._estimator = TrimmedEstimator(robot, imu=self.imu)
        joints, longest = DrivenJoints(robot, dt), round(_LONGEST_DELAY / dt)
        if ready_pose is None:
            ready_pose = getattr(controller, "ready_pose", robot.stance[joints.qpos])
        pose = finite_array("ready_pose", ready_pose, joints.qpos.shape)
        self._delay = None
        if delay is not None:
            self._delay = round(number("delay", delay, at_least=0, at_most=_LONGEST_DELAY) / dt)
        self._shapes, order = Shapes(len(pose)), np.argsort(joints.dof)
        self._in_model_order = order if (np.diff(joints.dof) < 0).any() else slice(None)
        largest = np.full(len(Order._fields) * len(pose), sys.float_info.max)
        self._finite = -largest, largest
        self._guard = Guard(robot, joints, limits or Limits(), dt)
        period = number("servo_period", servo_period, above=0, at_most=_LONGEST_DELAY)
        self._drives = Drives(robot, joints, output, period)
        self._meter = DelayMeter(longest, self._drives.scales, robot.torque_limits, dt)
        self._ramp = Ramp(robot, self._drives, pose)
        self._pilot = Pilot(controller, self._estimator, joints, self._drives, longest, dt)
        self._suspension, self._weight = Suspension(), robot.mass * GRAVITY
        self.log = TickLog(robot, dt, number("log_seconds", log_seconds, at_least=0))
        self._mode, self._reason, self._entered, self._age = "damping", "", False, 0.0
        self._time, self._asked, self._load = math.nan, np.zeros(len(pose)), 0.0
        self._position, self._velocity = pose, np.zeros(len(pose))
        self._state: State | None = None
        self._blind = False  # the readings have been stale or absurd

    @property
    def mode(self) -> str:
        """One of "damping", "ready", "balancing" and "tripped"."""
        return self._mode

    @property
    def reason(self) -> str:
        """Why it has tripped, or ""."""
        return self._reason

    @property
    def state(self) -> State | None:
        """The last estimate, with the feet's inferred wrenches."""
        return self._state

    @property
    def load(self) -> float:
        """The share of the robot's weight that its feet bear."""
        return self._load

    @property
    def delay(self) -> float:
        """Over which it predicts, in s: the round trip, less the tick that any loop takes."""
        return self._delay_ticks() * self.dt

    def start(self) -> None:
        """Ramp to the ready pose, and hand over to the controller whenever the feet bear the robot.

        Hoisted, it goes back to the ready pose. This does nothing unless it is damping.
        """
        if self._mode == "damping":
            self._guard.reset()
            self._suspension.reset(True)
            self._enter("ready")

    def stop(self) -> None:
        """Only damp the joints, until `start`. A robot that nothing holds up then sinks down."""
        if self._mode != "tripped":
            self._enter("damping")

    def trip(self, reason: str) -> None:
        """Only damp the joints, until `reset`. The first reason stays."""
        if self._mode != "tripped":
            self._reason = self.log.reason = reason
            self._enter("tripped")

    def reset(self) -> None:
        """Go to damping, clear any trip, and reset the controller and the estimate."""
        self._pilot.reset()
        self._estimator.reset()
        self._reason, self._blind = "", False
        self._enter("damping")

    def damping(self) -> Command:
        """The command for when there is no reading to answer: no torque, and the drives' own
        damping. It has that gain whatever the output."""
        return command_of(self._drives.damp_unseen(self._position), Status.STOPPED)

    def step(self, reading: Reading) -> Command:
        """One tick. It raises only for an array of the wrong shape, and then trips too."""
        started = perf_counter()
        try:
            given: Any = self._shapes.checked(reading)
        except InputError as error:
            self.trip(f"a malformed reading: {error}")
            raise
        if reason := self._guard.absurd(given):
            self.trip(reason)
            self._blind = True
            order, status = self._drives.damp_unseen(self._position), Status.INVALID_INPUT
        else:
            order, status = self._answer(given)
        self._meter.sent(order.law())
        self._record(given, order, status, perf_counter() - started)
        return command_of(order, status)

    def _enter(self, mode: str) -> None:
        self._mode, self._entered, self._age = mode, False, 0.0

    def _delay_ticks(self) -> int:
        return self._meter.ticks if self._delay is None else self._delay

    def _answer(self, reading: Any) -> tuple[Order, Status]:
        gap, self._time = reading.time - self._time, reading.time
        elapsed = min(gap, _LONGEST_DELAY) if gap > 0 else 0.0
        ticks = max(round(elapsed / self.dt), 1)
        self._position, self._velocity = reading.joint_positions.copy(), reading.joint_velocities
        self._meter.observe(ticks, self._position, self._velocity, reading.joint_torques)
        self._state = state = self._estimate(reading)
        reason = self._guard.motors(reading)
        if not reason and self._mode in ("ready", "balancing"):
            reason = self._guard.stale(reading, self._asked)
            self._blind = bool(reason)
            reason = reason or self._guard.motion(self._velocity, state.qpos[3:7], elapsed)
            if self._mode == "ready":
                reason = reason or self._guard.stall(reading.joint_torques, elapsed)
            self._follow_the_feet(elapsed)
        if reason:
            self.trip(reason)
        if self._blind:  # a torque against a speed that is not the joint's would drive it
            return self._drives.damp_unseen(self._position), Status.STOPPED
        order, status = self._order(state, reading.joint_torques, elapsed, ticks)
        self._asked = order.torque
        return self._drives.fitted(order, self._position, self._velocity), status

    def _estimate(self, reading: Any) -> State:
        state = self._estimator.update(
            reading.time,
            gyroscope=reading.gyroscope,
            accelerometer=reading.accelerometer,
            joint_positions=reading.joint_positions[self._in_model_order],
            joint_velocities=reading.joint_velocities[self._in_model_order],
            joint_torques=reading.joint_torques,
            quaternion=reading.quaternion,
        )
        state.foot_wrenches = wrenches = self._estimator.foot_wrenches
        self._load = sum([load for load in wrenches[:, 2].tolist() if load > 0]) / self._weight
        return state

    def _follow_the_feet(self, elapsed: float) -> None:
        support, flying = self._estimator.support, self._pilot.means_to_fly()
        hangs = self._suspension.update(elapsed, support, self._load, flying)
        self._pilot.allow_for_rope(self._suspension.pull())
        if self._mode == "balancing" and hangs:
            self._enter("ready")
        elif self._mode == "ready" and self._entered and not hangs and self._ramp.is_near():
            self._enter("balancing")

    def _order(
        self, state: State, torque: Array, elapsed: float, ticks: int
    ) -> tuple[Order, Status]:
        entering, self._entered = not self._entered, True
        self._age += elapsed
        if self._mode == "ready":
            if entering:
                self._ramp.begin(self._position, torque)
            self._ramp.levelling.follow(state.qpos[3:7], elapsed, self._load)
            hangs = self._suspension.hanging
            return self._ramp.order(elapsed), Status.HANGING if hangs else Status.OK
        if self._mode == "balancing":
            try:
                if entering:
                    self._pilot.take_over()
                order, status = self._balance(state, elapsed, ticks)
            except Exception as error:
                self.trip(f"the controller raised {type(error).__name__}: {error}")
            if self._mode == "balancing":
                return order, status
        return self._drives.damp(self._position), Status.STOPPED

    def _balance(self, state: State, elapsed: float, ticks: int) -> tuple[Order, Status]:
        order, status = self._pilot.step(state, ticks, self._delay_ticks(), self._load)
        if status in _GIVEN_UP:
            self.trip(_GIVEN_UP[status])
        elif core.first_outside(order, *self._finite) >= 0:
            self.trip("the controller's command is not finite")
        elif self._age < _HAND_OVER:
            order = self._ramp.order(elapsed).mixed(order, smoothstep(self._age / _HAND_OVER))
        return order, status

    def _record(self, reading: Any, order: Order, status: Status, seconds: float) -> None:
        state = self._state
        if state is not None and state.foot_wrenches is not None:
            phase = (self._mode == "balancing" and phase_of(self.controller)) or self._mode
            sensed = reading.gyroscope, reading.accelerometer, reading.joint_torques
            self.log._add(
                (state.qpos, state.qvel, state.foot_wrenches, *sensed, *order),
                (state.time, seconds, self.delay, self._mode, phase, str(status)),
            )


def supervisable(controller: Any, robot: Robot | None) -> Robot:
    """The robot that is given, or else the controller's."""
    robot = robot or getattr(controller, "robot", None)
    if not isinstance(robot, Robot):
        raise InputError("the controller has no attribute `robot`, so give the supervisor `robot=`")
    passive = robot.model.nv - 6 - len(robot.joint_names)
    if robot.floating and passive:
        raise InputError(
            f"a reading has only the driven joints, and {robot.name} has {passive} others. Give "
            "their angles to control.Estimator in a loop of your own"
        )
    return robot
