"""Path planning, the first block of the cascade."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import along, facing, shortened, wrapped
from surefoot.body import biped_of, body_of
from surefoot.control import Command, Kinematics, State
from surefoot.errors import InputError
from surefoot.walking._navigation.edges import route_on_map
from surefoot.walking._navigation.obstacles import Obstacle, as_obstacles, give_way
from surefoot.walking._navigation.route import Polyline, plan_route
from surefoot.walking._status import WalkStatus
from surefoot.walking._steered import Steered

Journey = Literal["idle", "moving", "arrived", "unreachable", "fallen"]


@dataclass(frozen=True)
class _NavigatorSettings:
    """Lengths are in legs, and speeds in sqrt(g z)."""

    period: float = 0.04  # s between decisions, unless something changes
    cruise: float = 0.16
    margin: float = 0.2  # kept from obstacles beyond the robot's radius, where there is room
    preview: float = 0.5  # along the route
    stray: float = 0.5  # from the route, before it plans again
    docking: float = 0.6  # from the goal, within which it steps to it in any direction
    approach: float = 0.45  # share of the distance left that each step covers
    creeping: float = 0.2  # share of the cruise speed below which an obstacle is planned round
    aim: float = 0.5  # share of the tolerances within which it stops stepping


_SETTINGS = _NavigatorSettings()


@dataclass(frozen=True, kw_only=True)
class NavigationStatus(WalkStatus):
    """The walker's status, and how the journey stands.

    Attributes:
        journey: "idle", "moving", "arrived" (it stands at the goal), "unreachable" (it stands, and
            sets off again if a way opens) or "fallen".
        reason: Why the goal is unreachable, in words; otherwise empty.
        remaining: The length of the route still to go, in m.
        pose: (x, y, heading) of the point between the feet; `None` before the first tick.
    """

    journey: Journey = "idle"
    reason: str = ""
    remaining: float = 0.0
    pose: tuple[float, float, float] | None = None


class Navigator:
    """Steers a walker to a pose or along waypoints, round obstacles.

    Call its `step` in place of the walker's. With no goal it leaves the walker to its own setters.
    If the walker has a height map, routes keep off its drops and take its stairs head on.

    Args:
        walker: The `Humanoid`, `Walker` or `manipulation.Carrier` to steer.
        speed: The cruise speed in m/s. By default it suits the robot's size.
        radius: Of the disc that the robot is taken to fill, in m. By default it is measured.
        tolerance: How near to a goal it must stand, in m. By default 3% of the leg's length.
        heading_tolerance: How near to a goal's heading, in rad.
    """

    def __init__(
        self,
        walker: Steered | Any,
        *,
        speed: float | None = None,
        radius: float | None = None,
        tolerance: float | None = None,
        heading_tolerance: float = math.radians(2),
    ) -> None:
        legs = getattr(walker, "legs", walker)
        if not isinstance(legs, Steered):
            kinds = "a Walker or a Humanoid, or a Carrier"
            raise InputError(f"walker must be {kinds}, not {type(walker).__name__}")
        self._legs = legs
        self.walker, self._legs = walker, legs
        self._biped = biped = biped_of(legs.robot)
        self._senses = body_of(legs).senses
        cruise = _SETTINGS.cruise * biped.com_height / biped.time_scale
        self._speed = _positive("speed", speed, cruise)
        self._radius = _positive("radius", radius, _body_radius(Kinematics(legs.robot)))
        self._tolerance = _positive("tolerance", tolerance, 0.03 * biped.leg)
        self._heading_tolerance = number("heading_tolerance", heading_tolerance, above=0)
        self._waypoints: list[complex] = []
        self._forget()

    @property
    def dt(self) -> float:
        """The time between ticks, in s."""
        return self.walker.dt

    @property
    def radius(self) -> float:
        """Of the disc that the robot is taken to fill, in m."""
        return self._radius

    @property
    def route(self) -> Array:
        """(k, 2) the corners of the route as last planned; none while there is no route."""
        points = np.zeros(0, complex) if self._route is None else self._route.points
        return np.column_stack([points.real, points.imag])

    @property
    def status(self) -> NavigationStatus:
        """A snapshot of how the last tick went."""
        walking, place = self.walker.status, self._place
        return NavigationStatus(
            **{each.name: getattr(walking, each.name) for each in fields(WalkStatus)},
            journey="fallen" if walking.fallen else self._journey,
            reason=self._reason,
            remaining=0.0 if self._route is None else self._route.remaining,
            pose=None if self._time is None else (place.real, place.imag, self._heading),
        )

    def go_to(self, x: float, y: float, *, heading: float | None = None) -> None:
        """Walk to (x, y) in the world, and stand there facing `heading` rad from +x, if given."""
        self.follow([(number("x", x), number("y", y))], heading=heading)

    def follow(self, waypoints: ArrayLike, *, heading: float | None = None) -> None:
        """Walk through (k, 2) waypoints without stopping, and stand at the last as in `go_to`.

        A waypoint that an obstacle covers is left out, unless it is the last.
        """
        points = [complex(x, y) for x, y in finite_array("waypoints", waypoints, (None, 2))]
        if not points:
            raise InputError("waypoints must hold at least one (x, y)")
        self._goal_heading = None if heading is None else number("heading", heading)
        self._end("moving")
        self._waypoints, self._stale = points, True

    def set_obstacles(self, obstacles: Iterable[Obstacle | ArrayLike]) -> None:
        """Replace all obstacles, each an `Obstacle` or (x, y, radius), from the next tick on."""
        given = as_obstacles(obstacles)
        self._centres = np.array([complex(each.x, each.y) for each in given], dtype=complex)
        self._velocities = np.array([complex(*each.velocity) for each in given], dtype=complex)
        self._radii = np.array([each.radius + self._radius for each in given])
        self._obstacles_time: float | None = None
        self._stale = True

    def cancel(self) -> None:
        """Give up the goal, if there is one, and come to a stand."""
        if self._waypoints:
            self._halt()
        self._end("idle")

    def reset(self) -> None:
        """Forget the goal and the obstacles, and reset the walker."""
        self.walker.reset()
        self._forget()

    def stop(self) -> None:
        """Emergency stop: only damp the joints from now on, until `reset`."""
        self._end("idle")
        self.walker.stop()

    def step(self, state: State) -> Command:
        """One tick: steer the walker, then return its command."""
        if self._time is not None and self._senses.started:
            due = not 0 <= self._senses.time - self._time < _SETTINGS.period
            if due or (self._stale and self._waypoints):
                self._sense()
                if self._waypoints:
                    self._navigate()
        command = self.walker.step(state)
        if self._time is None and self._senses.started:
            self._sense()
        return command

    def _forget(self) -> None:
        self._time: float | None = None
        self._place, self._heading, self._goal_heading = 0j, 0.0, None
        self._step_time = 2 * self._biped.time_scale
        self._stance: str | None = None
        self._stance_since = 0.0
        self.set_obstacles(())
        self._end("idle")

    def _end(self, journey: Journey) -> None:
        self._waypoints = []
        self._route: Polyline | None = None
        self._journey, self._reason, self._settling = journey, "", False

    def _sense(self) -> None:
        """Take the pose from the walker's last tick, time the steps and move the obstacles on."""
        time, (left, right) = self._senses.time, self._senses.feet
        self._place = (left.place + right.place) / 2
        self._heading = wrapped(self._senses.heading)
        self._time, stance = time, self.walker.status.stance
        if stance != self._stance:
            if stance and self._stance:
                self._step_time = max(time - self._stance_since, self._biped.time_scale)
            self._stance, self._stance_since = stance, time
        if self._obstacles_time is not None:
            self._centres += self._velocities * max(time - self._obstacles_time, 0.0)
        self._obstacles_time = time

    def _navigate(self) -> None:
        leg, speeds = self._biped.leg, np.abs(self._velocities)
        slow = speeds < _SETTINGS.creeping * self._speed
        if self._route is not None:
            strayed = self._route.advance(self._place, _SETTINGS.preview * leg)
            self._stale |= strayed > _SETTINGS.stray * leg
        if self._stale or speeds[slow].any():
            self._plan(slow)
        if self._route is None:
            return
        error = self._waypoints[-1] - self._place
        docking = max(self._route.remaining, abs(error)) < _SETTINGS.docking * leg
        if docking and self._settle(error):
            return
        gain = _SETTINGS.approach / self._step_time
        if docking:
            # The feet may walk closer together than they stand, so one of them sets the line.
            aside = 1j * facing(self._heading)
            error += aside * along(self._place - self._beside("left"), aside)
            velocity = shortened(gain * error, self._speed)
            heading = self._heading if self._goal_heading is None else self._goal_heading
        else:
            way = self._route.direction(self._place, _SETTINGS.preview * leg)
            heading = cmath.phase(way)
            facing_it = max(math.cos(heading - self._heading), 0.0)
            speed = min(self._speed, gain * max(self._route.remaining, abs(error)))
            velocity = way * speed * (0.2 + 0.8 * facing_it**2)
        if not slow.all():
            radii = self._radii + ~slow * 2 * _SETTINGS.margin * leg
            offsets = self._centres - self._place
            velocity = give_way(velocity, self._speed, offsets, self._velocities, radii)
        self._drive(velocity, heading)

    def _plan(self, slow: np.ndarray) -> None:
        if self._route is not None:
            del self._waypoints[: self._route.passed]

        def plan(edges: list[complex], radius: float) -> Polyline | str:
            centres = np.append(self._centres[slow], edges)
            radii = np.append(self._radii[slow], [radius] * len(edges))
            margin = _SETTINGS.margin * self._biped.leg
            return plan_route(self._place, self._waypoints, centres, radii, margin)

        height = self._legs._height_map
        found = plan([], 0.0) if height is None else route_on_map(plan, height, self._biped)
        self._stale = False
        if isinstance(found, Polyline):
            self._route, self._journey, self._reason = found, "moving", ""
        else:
            self._route, self._journey, self._reason = None, "unreachable", found
            self._halt()

    def _settle(self, error: complex) -> bool:
        """Stop stepping once well within the tolerances, then judge where it came to stand."""
        turn = 0.0 if self._goal_heading is None else wrapped(self._goal_heading - self._heading)
        stance = self.walker.status.stance
        if stance is not None:
            error += self._place - self._beside(stance)
        off = max(abs(error) / self._tolerance, abs(turn) / self._heading_tolerance)
        if stance is None:
            self._settling = False
            if off <= 1:
                self._halt()
                self._end("arrived")
                return True
        elif off <= _SETTINGS.aim and not self._settling:
            self._settling = True
            self._drive(0j, self._heading + turn, stepping=False)
        return self._settling

    def _beside(self, side: str) -> complex:
        """Where the robot would stand if it brought its other foot alongside this one."""
        foot, inward = self._senses.feet[side == "right"], 1j if side == "right" else -1j
        return foot.place + inward * foot.axis * self._biped.width / 2

    def _halt(self) -> None:
        self._settling = False
        if self._time is None:
            self.walker.set_velocity()
        else:
            self._drive(0j, self._heading, stepping=False)

    def _drive(self, velocity: complex, heading: float, *, stepping: bool = True) -> None:
        """Ask for a world velocity and heading. The least speed keeps it stepping on the spot."""
        walker, local = self.walker, velocity / facing(self._heading) or 1e-6 * stepping
        walker.set_velocity(forward=local.real, left=local.imag)
        now = self._legs.gait.direction
        self._legs.set_gait(direction=now + wrapped(heading - self._senses.start_heading - now))


def _positive(name: str, value: float | None, default: float) -> float:
    return default if value is None else number(name, value, above=0)


def _body_radius(kinematics: Kinematics) -> float:
    """How far from the middle of its feet the standing robot reaches, seen from above."""
    model, data = kinematics.model, kinematics.data
    signs = np.array(np.meshgrid(*[(-1, 1)] * 3)).reshape(3, -1).T
    corners = model.geom_aabb[:, None, :3] + model.geom_aabb[:, None, 3:] * signs
    points = data.geom_xpos[:, None] + corners @ data.geom_xmat.reshape(-1, 3, 3).mT
    points = np.vstack([points.reshape(-1, 3), data.xanchor])
    return float(np.linalg.norm(points[:, :2], axis=1).max())
