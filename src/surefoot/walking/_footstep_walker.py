"""Walking on given footholds."""

import math
from collections.abc import Iterable

import numpy as np

from surefoot._arguments import Array, number, unknown_name
from surefoot._geometry import facing, polygons, wrapped
from surefoot.balance import has_fallen
from surefoot.body import Clock
from surefoot.control import Command, Kinematics, State, Status
from surefoot.errors import InputError
from surefoot.mechanics import zmp
from surefoot.robot import Robot
from surefoot.walking._footsteps.body import Body
from surefoot.walking._footsteps.landing import adjusted
from surefoot.walking._footsteps.plan import SIDES, Foothold, Plan, Style
from surefoot.walking._footsteps.swing import Swing
from surefoot.walking._gait.build import measure
from surefoot.walking._walker import WalkStatus

_LANDINGS = ("given", "capture", "timed")
_STEP_TIME = 2.4  # in sqrt(z/g)
_ROLL = 0.35  # share of the sole over which the VRP rolls from heel to toe
_SOLE_USED = 0.75  # share of the sole in which the VRP is kept
_SOFT_SOLE_USED = 0.15  # likewise with landing control: a moment tilts a foot into soft ground
_LIFT = 0.07  # in legs
_FURTHEST = 1.2  # in legs: between the feet
_COMMITTED = 0.8  # share of a swing after which its landing no longer moves
_HURRY = 40.0  # how much faster double support runs, for an error of one leg's length
_IMPACT = 0.1  # in sqrt(z/g): for so long the capture point is outside before it steps


class FootstepWalker:
    """Walks a biped over chosen footholds, on a planned path of its 3D capture point.

    The plan has continuous double support. The VRP stabiliser tracks it, and the VRP generalized
    inverse shares the load between the feet. Use `Walker` where the feet may land anywhere.

    Args:
        robot: A biped with flat soles and six joints in each leg.
        dt: The time between ticks, in s.
        step_time: In s. By default 2.4 sqrt(z/g), about 0.7 s for an adult.
        double_support: The share of each step on both feet.
        crouch: The share of its height in the stance by which the CoM is lowered. More lets the
            legs reach further, and asks more of the knees.
        heel_to_toe: Roll the pressure along each sole. The sole stays flat.
        landing: "given" lands on the footholds. "capture" is landing control for ground that
            gives way. It measures the stance foot afresh and keeps the pressure near its middle,
            so that it sinks level, and moves each landing to cancel the capture point's error.
            The rest of the footholds move with it. "timed" is reactive stepping on firm ground:
            it moves the landings too, may land sooner, and steps from a stand when it is pushed.
    """

    def __init__(
        self,
        robot: Robot,
        dt: float = 0.002,
        *,
        step_time: float | None = None,
        double_support: float = 0.25,
        crouch: float = 0.06,
        heel_to_toe: bool = True,
        landing: str = "given",
    ) -> None:
        if not isinstance(robot, Robot):
            raise InputError(f"robot must be a Robot, from Robot.load, not {type(robot).__name__}")
        if landing not in _LANDINGS:
            raise unknown_name("landing", landing, _LANDINGS)
        self.robot, self._landing = robot, landing
        self._build = build = measure(robot)
        if not build.flat_footed:
            raise InputError(f"{robot.name} cannot keep a sole flat on a foothold; use Walker")
        T = _STEP_TIME * build.time_scale if step_time is None else step_time
        T = number("step_time", T, above=0)
        height = (1 - number("crouch", crouch, at_least=0, at_most=0.3)) * build.com_height
        self._style = Style(
            T,
            T * number("double_support", double_support, at_least=0.05, at_most=0.8),
            _ROLL * build.sole.real * bool(heel_to_toe),
            height,
            zmp.natural_frequency(height, gravity=build.gravity),
        )
        dt = number("dt", dt, above=0)
        self._body = Body(robot, build, dt, self._style.frequency)
        self._ticks = Clock(self.dt)
        self.reset()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self._body.control.dt

    @property
    def status(self) -> WalkStatus:
        """How the last tick went.

        The phases are "standing", "double_support", "swing" and "fallen", and in answer to a push
        "impact", "stepping" and "recovery". `held_back` means that footholds wait their turn.
        """
        plan = self._plan
        if self._fallen or plan is None:
            phase = "fallen" if self._fallen else "impact" if self._outside else "standing"
            return WalkStatus(phase=phase, fallen=self._fallen, held_back=bool(self._waiting))
        step, swinging = plan.step_at(self._clock), self._swing is not None
        phases = ("recovery", "stepping") if self._recovering else ("double_support", "swing")
        return WalkStatus(
            phase=phases[swinging],
            stance=SIDES[1 - plan.sides[step]] if step < len(plan.sides) else None,
            held_back=bool(self._waiting),
            foothold=tuple(self._goal[:3].tolist()) if swinging else None,
        )

    def reset(self) -> None:
        """Forget earlier ticks, a fall, a stop and all footholds."""
        self._body.control.reset()
        self._plan: Plan | None = None
        self._swing: Swing | None = None
        self._rest: Array | None = None
        self._waiting: list[Foothold] = []
        self._ticks.reset()
        self._outside, self._fallen = 0.0, False

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._body.control.stop()

    def walk(self, footholds: Iterable[Foothold]) -> None:
        """Step on `footholds` in order, then stand. A walk under way comes to its end first."""
        steps = list(footholds)
        if not all(isinstance(each, Foothold) for each in steps):
            raise InputError("footholds must be a list of Foothold")
        last: dict[str, Array] = {}
        for index, each in enumerate(steps):
            last[each.side] = np.asarray(each.position)
            apart = math.dist(*last.values()) if len(last) == 2 else 0.0
            if apart > (most := _FURTHEST * self._build.leg):
                raise InputError(
                    f"foothold {index} is {apart:.2f} m from the other foot, and {self.robot.name} "
                    f"can span at most {most:.2f} m"
                )
        self._waiting += steps

    def step(self, state: State) -> Command:
        """One tick. A state that is not finite gives a damping command, and says so."""
        body, control = self._body, self._body.control
        if (kinematics := control.observe(state)) is None:
            return control._brake(Status.INVALID_INPUT)
        elapsed, feet = self._ticks.elapsed(state.time), body.feet(kinematics)
        limit = 0.55 * self._style.height
        self._fallen |= has_fallen(kinematics.com, feet[:, 2].min(), feet[:1, :2], limit) and (
            has_fallen(kinematics.com, feet[:, 2].min(), feet[1:, :2], limit)
        )
        if self._fallen:
            return control._brake(Status.FALLEN)
        point = body.capture_point(kinematics)
        if self._plan is not None and self._clock >= self._plan.gait.duration:
            self._plan = self._rest = None
        if self._plan is None:
            self._decide(feet, point, elapsed)
        if self._plan is None:
            self._stand(kinematics, feet, point)
        else:
            self._follow(self._plan, kinematics, feet, point, elapsed)
        return control.step(state)

    def _decide(self, feet: Array, point: Array, elapsed: float) -> None:
        """From a stand, begin the waiting footholds, or a step that a push calls for."""
        feet = feet.copy()
        feet[1, 3] = feet[0, 3] + wrapped(feet[1, 3] - feet[0, 3])
        pushed = (
            self._landing == "timed"
            and polygons.margin(self._body.support(feet, _SOLE_USED), point[:2]) < 0
        )
        self._outside = self._outside + elapsed if pushed else 0.0
        self._clock, self._rate, self._shift, self._swing = 0.0, 1.0, np.zeros(3), None
        self._recovering = self._outside > _IMPACT * self._build.time_scale
        if self._recovering:
            # The foot that is further from the capture point bears less, unless it is in the way.
            across = (complex(*(point[:2] - feet[:, :2].mean(axis=0))) / facing(feet[0, 3])).imag
            side = int((across < 0) == (abs(across) > self._build.width / 2))
            steps = [
                Foothold(SIDES[i], pose[:3], heading=pose[3])
                for i, pose in self._beside(feet[1 - side], side)
            ]
            self._plan = Plan(feet, steps, point, self._style)
            self._clock, self._outside = self._plan.lifts[0], 0.0
        elif self._waiting and not pushed:
            self._plan, self._waiting = Plan(feet, self._waiting, point, self._style), []

    def _beside(self, stance: Array, side: int) -> list[tuple[int, Array]]:
        """Steps on the spot, by a stance foot; the landing control moves them."""
        offset = facing(stance[3]) * 1j * self._build.width * (1 - 2 * side)
        beside = np.add(stance, (offset.real, offset.imag, 0.0, 0.0))
        return [(side, beside), (1 - side, stance)] * 2

    def _stand(self, kinematics: Kinematics, feet: Array, point: Array) -> None:
        if self._rest is None or self._landing != "given":
            self._rest = np.add(feet[:, :3].mean(axis=0), (0.0, 0.0, self._style.height))
        self._body.aim_feet(None, None)
        self._body.aim_trunk(feet[0, 3] + wrapped(feet[1, 3] - feet[0, 3]) / 2)
        self._body.aim_balance(
            kinematics.com, point, (self._rest, np.zeros(3)), feet, feet[:, :3], _SOLE_USED
        )

    def _follow(
        self, plan: Plan, kinematics: Kinematics, feet: Array, point: Array, elapsed: float
    ) -> None:
        self._clock += self._rate * elapsed
        step = plan.step_at(self._clock)
        walking = step < len(plan.sides)
        side = plan.sides[step] if walking else 0
        if self._landing != "given":
            moved = feet - plan.poses[step]
            moved = moved[1 - side] if walking else moved.mean(axis=0)
            self._shift[:2] = moved[:2]
            self._shift[2] += elapsed * self._style.frequency * (moved[2] - self._shift[2])
        reference, velocity, _ = plan.gait.at(self._clock)
        reference = reference + self._shift
        headings, pivots = plan.poses[step, :, 3].copy(), feet[:, :3].copy()
        if walking and self._clock >= plan.lifts[step]:
            swing = self._swing_foot(plan, step, feet[side], point - reference, elapsed)
            headings[side], feet = swing.pose[3], feet[1 - side : 2 - side]
        else:
            self._swing, self._rate = None, 1.0
            if walking and self._landing == "timed":
                self._rate += min(_HURRY * math.dist(point[:2], reference[:2]) / self._build.leg, 4)
            if walking:
                pivots[side] += plan.toe(feet[side]) * (step > 0)
                pivots[1 - side] -= plan.toe(feet[1 - side])
        self._body.aim_feet(None if self._swing is None else side, self._swing)
        self._body.aim_trunk(headings.mean())
        used = _SOFT_SOLE_USED if walking and self._landing == "capture" else _SOLE_USED
        self._body.aim_balance(kinematics.com, point, (reference, velocity), feet, pivots, used)

    def _swing_foot(
        self, plan: Plan, step: int, foot: Array, error: Array, elapsed: float
    ) -> Swing:
        if self._swing is None:
            self._goal, self._swung = plan.goal(step).copy(), 0.0
            start = np.r_[foot[:3], plan.poses[step, plan.sides[step], 3]]
            self._swing = Swing(start, _LIFT * self._build.leg)
        self._swung += elapsed
        span, left = plan.lands[step] - plan.lifts[step], plan.lands[step] - self._clock
        if self._landing != "given" and 1 - left / span < _COMMITTED:
            timed = self._landing == "timed"
            away, time = adjusted(
                plan, step, self._clock, self._swung, error, self._build, timed=timed
            )
            self._goal[:2] = plan.stance(step)[:2] + self._shift[:2] + away
            self._rate = left / time
        self._swing.follow(self._goal, 1 - left / span, self._rate / span, elapsed)
        return self._swing
