"""Planning a blow, and striking it."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.body import Clock
from surefoot.control import (
    Command,
    Controller,
    FrameLike,
    JointLimits,
    Kinematics,
    PoseTask,
    PostureTask,
    State,
    TorqueLimits,
    joint_addresses,
)
from surefoot.errors import InputError
from surefoot.manipulation._strike_impact import ImpactSearch
from surefoot.manipulation._strike_swing import Spline, WindUp, choose_detour, choose_spline
from surefoot.manipulation._striking_arm import Aim, StrikingArm
from surefoot.robot import Robot

_STIFFNESS = 225.0  # 1/s²; soft enough that feedback adds little to a blow of a few ms
_PATIENCE = 0.02  # s either side of the planned impact, in which the real one is looked for


@dataclass(frozen=True, eq=False, kw_only=True)
class Strike:
    """A planned blow. Make one with `plan_strike`.

    Attributes:
        joints: The names of the joints that move; the order of its joint arrays.
        virtual_mass: At impact, in kg.
        speed: Of the striking frame, in m/s.
        impulse: Predicted, in N s.
        zmp: (2,) predicted during the blow; NaN for a fixed base.
        converged: Whether every search ended at a local optimum. If not, the strike still keeps
            all limits, but a harder or a smoother one may be near.
    """

    joints: tuple[str, ...]
    virtual_mass: float
    speed: float
    impulse: float
    zmp: Array
    converged: bool = True
    _frame: FrameLike = field(repr=False)
    _direction: Array = field(repr=False)
    _detour: Array = field(repr=False)
    _approach: Spline = field(repr=False)
    _follow_through: Spline = field(repr=False)

    @property
    def span(self) -> tuple[float, float]:
        """When it leaves the wind-up and when it is at rest again, in s from the impact."""
        return -self._approach.duration, -self._follow_through.duration

    def at(self, time: float) -> tuple[Array, Array, Array]:
        """The joints' angles, rates and accelerations, `time` seconds after the impact."""
        spline = self._approach if time <= 0 else self._follow_through
        return spline.at(max(1 + time / spline.duration, 0.0))


def plan_strike(
    robot: Robot,
    frame: FrameLike,
    target: ArrayLike,
    *,
    direction: ArrayLike = (0.0, 0.0, -1.0),
    speed_scale: float = 0.2,
    restitution: float = 0.0,
    duration: float = 0.01,
    margin: float = 0.02,
    clearance: float = 0.1,
    optimise_posture: bool = True,
) -> Strike:
    """The hardest square blow on a fixed target, by SQP (our form, after Konno et al. 2011).

    First the posture and velocity at impact are chosen for the most m_v v, then the approach and
    follow-through for the least angular momentum. The legs keep the stance. All of it stays within
    the joints' ranges, speeds and torques, clear of the robot itself, and in balance. The search
    is local and takes a few seconds.

    Args:
        robot: Standing at the origin, or with a fixed base. It must have joint speed limits.
        frame: What strikes, such as a hand.
        target: (3,) where that frame's origin is at impact, in m.
        direction: (3,) of the blow.
        speed_scale: The share of each joint's speed limit that the approach may use. The recoil
            may use all of it.
        restitution: Of the impact.
        duration: Of the impact, in s, over which the feet take their impulse.
        margin: Kept between the ZMP and the support's edges, in m.
        clearance: Kept in the wind-up between the frame and the half-line that runs on from the
            target, where its stand would be, in m.
        optimise_posture: If false, the blow is a plain one: the hardest that can be struck in the
            posture nearest the stance.

    Raises:
        InputError: If the target is out of reach, or no swing keeps within the limits.
    """
    if not isinstance(robot, Robot):
        raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")
    along = finite_array("direction", direction, (3,))
    aim = Aim(
        finite_array("target", target, (3,)),
        along / number("the length of direction", np.linalg.norm(along), above=0),
        number("speed_scale", speed_scale, above=0, at_most=1),
        number("restitution", restitution, at_least=0, at_most=1),
        number("duration", duration, above=0),
        number("clearance", clearance, at_least=0),
    )
    arm = StrikingArm(robot, frame, number("margin", margin, at_least=0))
    search = ImpactSearch(arm, aim)
    for blow, rates, converged in search.optimised() if optimise_posture else search.plain():
        follow_through = choose_spline(arm, aim, blow.angles, blow.after(rates), after=True)
        approach = follow_through and choose_spline(arm, aim, blow.angles, rates, after=False)
        detour = choose_detour(arm, aim, approach[0].rest) if approach else None
        if approach and follow_through and detour:
            return Strike(
                joints=tuple(robot.joint_names[index] for index in arm.indices),
                virtual_mass=blow.mass,
                speed=blow.speed(rates),
                impulse=blow.impulse(rates),
                zmp=blow.zmp(rates),
                converged=converged and approach[1] and follow_through[1] and detour.converged,
                _frame=frame,
                _direction=aim.direction,
                _detour=detour.x,
                _approach=approach[0],
                _follow_through=follow_through[0],
            )
    raise InputError(
        "no wind-up, approach and follow-through keep within the limits and in balance; lower "
        "speed_scale or clearance, or move the target"
    )


class Striker:
    """A controller that winds up from the stance, strikes, and holds the follow-through's end.

    It drives on at full speed until the target has checked the frame, so a blow that lands a few
    milliseconds late loses nothing. Without a target it gives up after 20 ms.

    Args:
        robot: The one for which the strike was planned.
        strike: From `plan_strike`.
        wind_up: The time taken to reach the start of the approach, in s.
        dt: The time between ticks, in s.

    Attributes:
        impact_time: When the blow is due, in s after the first tick.
    """

    def __init__(
        self, robot: Robot, strike: Strike, *, wind_up: float = 1.5, dt: float = 0.002
    ) -> None:
        if not isinstance(strike, Strike) or not set(strike.joints) <= set(robot.joint_names):
            raise InputError(f"strike must come from plan_strike, for {robot.name}")
        self._strike, self._wind_up = strike, number("wind_up", wind_up, above=0)
        self.impact_time = self._wind_up - strike.span[0]
        self._indices = [robot.joint_names.index(name) for name in strike.joints]
        self._places = np.array(joint_addresses(robot))
        self._goal = np.zeros((3, len(robot.joint_names)))
        self._goal[0] = robot.stance[self._places]
        self._posture = PostureTask(stiffness=_STIFFNESS, max_speed=math.inf)
        base = [PoseTask(robot.model.body(1).name, stiffness=_STIFFNESS)] if robot.floating else []
        levels: list = [TorqueLimits(), JointLimits(), base, self._posture]
        self._control = Controller(robot, contacts=robot.feet, levels=levels, dt=dt)
        self._clock = Clock(self.dt)
        self.reset()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._control.dt

    def reset(self) -> None:
        """Start again from the next state."""
        self._control.reset()
        self._lead_in: WindUp | None = None
        self._clock.reset()
        self._age = 0.0
        self._struck: float | None = None  # when, in s after the planned impact

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._control.stop()

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        if (kinematics := self._control.observe(state)) is not None:
            self._age += self._clock.elapsed(state.time, False)
            if self._lead_in is None:
                here = kinematics.qpos[self._places[self._indices]]
                strike = self._strike
                self._lead_in = WindUp(here, strike._approach.rest, strike._detour, self._wind_up)
            if self._age < self._wind_up:
                self._goal[:, self._indices] = self._lead_in.at(self._age / self._wind_up)
            else:
                self._goal[:, self._indices] = self._swing(kinematics, self._age - self.impact_time)
            self._posture.target, self._posture.velocity, self._posture.acceleration = self._goal
        return self._control.step(state)

    def _swing(self, kinematics: Kinematics, time: float) -> tuple[Array, Array, Array]:
        """The joints' goals, `time` seconds after the planned impact."""
        strike = self._strike
        if self._struck is None and time > -_PATIENCE:
            speed = kinematics.twist(strike._frame)[:3] @ strike._direction
            if speed < strike.speed / 2 or time > _PATIENCE:
                self._struck = time - self.dt
        if self._struck is not None:
            return strike.at(max(time - self._struck, self.dt))
        angles, rates, accelerations = strike.at(min(time, 0.0))
        return angles + rates * max(time, 0.0), rates, accelerations
