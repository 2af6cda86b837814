"""The robot behind the live page, and all that the page can do to it. It knows nothing of viser."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from surefoot import sim
from surefoot._arguments import Array
from surefoot.body import SIDES, Pose, phase_of
from surefoot.clips import Clip
from surefoot.control import Command, State
from surefoot.errors import InputError
from surefoot.humanoid import Humanoid
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import TERRAIN, named_terrain, play_on, stance_height
from surefoot.views._live.posts import Posts
from surefoot.views._live.track import Track
from surefoot.walking import Navigator, Steered

_SLICE = 0.01  # s between updates of what follows the robot
_HELD_OUT = (0.2, 0.0, 0.2)  # in CoM heights: from a hand to its first target, clear of the body
_LOWEST = 0.3  # of the CoM's standing height: a clip may squat far lower than a walk
_FALL = 1.0, 4.0  # s, the least and the most for which a fall plays out
_STILL = 0.05  # in CoM heights a second: a robot this slow is at rest
_LIMP = 0.3  # rad/s or m/s: likewise for every joint of one that has fallen
_HANDOVER = 4.0  # s that a swap waits for a stand, which a policy may never come to
_CLEAR = 0.55  # in CoM heights: from the robot to the side of a new obstacle


@dataclass
class Fall:
    """When and why the run ended, and whether the robot has come to rest since."""

    time: float
    reason: str
    over: bool = False


class Session:
    """A robot in a simulation without end. It is that simulation's controller, so that the one
    which it defers to can be swapped.

    Args:
        robot: A biped.
        terrain: A name from `sim.terrains_for`.
        controllers: By name, the first of which starts. By default, a `Humanoid`.

    Attributes:
        walker: The controller in use, whose name is `controller`.
        successor: The name of one that takes over once the robot stands.
        navigator: `None` for a learned policy, which takes a velocity and no other order.
        goal: (3,) where the robot was sent, until it arrives or is steered otherwise.
        pushed: The last push's time, and its mean force (3,) as a share of the weight.
        held: Targets (3,) by hand, "left" or "right", in the frame of the track's anchor.
        turned: For those hands that are turned too, their axes (3, 3) in that frame.
    """

    def __init__(
        self, robot: Robot, *, terrain: str = "flat", controllers: Mapping[str, Any] | None = None
    ) -> None:
        self.robot, self.terrain_name = robot, terrain
        self.controllers = dict(controllers or {"Humanoid": Humanoid(robot)})
        self.controller, self.successor = next(iter(self.controllers)), ""
        self.size = stance_height(robot)
        self.posts = Posts(self.size)
        self.reset()

    def reset(self) -> None:
        """Stand the robot at the origin again, with no orders. Obstacles stay, if clear of it."""
        self._take_over(self.successor or self.controller)
        self.simulation = sim.Simulation(
            self.robot,
            self,
            dt=self.walker.dt,
            terrain=self._terrain,
            scenery=self.posts.build,
            fall=sim.FallRule(height=_LOWEST),
            record_every=None,
        )
        self.track = Track(self.robot, self.simulation)
        self.fall: Fall | None = None
        self.pushed = -math.inf, np.zeros(3)
        self.posts.placed = {i: at for i, at in self.posts.placed.items() if self._is_clear(at)}
        self._update_obstacles()
        self.simulation.step()

    def _take_over(self, name: str) -> None:
        self.controller, self.successor, self.walker = name, "", self.controllers[name]
        self.walker.reset()
        self.navigator = None
        if isinstance(self.walker, Steered):
            self.walker.set_height_map(None)
            self.navigator = Navigator(self.walker)
            self.navigator.set_obstacles(self.posts.discs())
        self._terrain = named_terrain(self.terrain_name, self.robot, self.walker)
        self.goal: Array | None = None
        self.held: dict[str, Array] = {}
        self.turned: dict[str, Array] = {}

    def step(self, state: State) -> Command:
        """One tick of the controller in use."""
        return (self.navigator or self.walker).step(state)

    def advance(self) -> float:
        """Simulate a short slice, and return its length in s: zero once a fall is over."""
        simulation, start = self.simulation, self.simulation.time
        if self.fall and self.fall.over:
            return 0.0
        if self.held:
            self.walker.reach(**{side: self._hand_order(side) for side in self.held})
        while simulation.time < start + _SLICE - 1e-9 and simulation.step():
            pass
        self._watch_for_a_fall()
        if simulation.outcome is not sim.Outcome.DIVERGED:
            self.track.advance(simulation.time - start, fallen=self.fall is not None)
        if self.navigator and self.goal is not None and self.navigator.status.journey == "arrived":
            self.goal = None
        if self.successor and not self.fall and self._may_hand_over():
            self._take_over(self.successor)
        return simulation.time - start

    def _watch_for_a_fall(self) -> None:
        simulation, com = self.simulation, self.track.com
        if not self.fall and (simulation.reason or phase_of(self.walker) == "fallen"):
            self.fall = Fall(simulation.time, simulation.reason or "it lost its balance")
            self.goal, self.held, self.turned = None, {}, {}
            (self.navigator or self.walker).stop()
            play_on(simulation)
        if self.fall:
            since = simulation.time - self.fall.time
            # A robot whose file gives only its feet a shape would sink through the ground.
            self.fall.over = bool(
                simulation.reason
                or since > _FALL[1]
                or (since > _FALL[0] and np.abs(simulation.data.qvel).max() < _LIMP)
                or com[2] < simulation.terrain.height(*com[:2])
            )

    def _is_still(self) -> bool:
        return bool(np.linalg.norm(self.track.com_velocity) < _STILL * self.size)

    def swap(self, name: str) -> None:
        """Come to a stand, and hand the robot to another of `controllers` where it is."""
        self.halt()
        for side in list(self.held):
            self.release(side)
        self.successor = "" if name == self.controller else name
        self._asked_at = self.simulation.time

    def _may_hand_over(self) -> bool:
        waited, status = self.simulation.time - self._asked_at, self.walker.status
        if self.navigator and status.phase != "standing":
            return False
        standing = self._is_still() and not self.track.stepping and status.crouch < 0.01
        return standing or waited > _HANDOVER

    def steer(self, forward: float, left: float, turn: float) -> None:
        if self.navigator:
            self.navigator.cancel()
        self.goal = None
        self.walker.set_velocity(forward=forward, left=left, turn=turn)

    def halt(self) -> None:
        """Give up any velocity, goal and clip."""
        self.steer(0.0, 0.0, 0.0)
        if isinstance(self.walker, Humanoid):
            self.walker.play(None)

    def play(self, clip: Clip) -> None:
        self.halt()
        for side in list(self.held):
            self.release(side)
        self.walker.play(clip)

    def hit(self, origin: Array, direction: Array) -> tuple[str, Array]:
        """The name of the body that a ray meets first, if any, and the point (3,) where."""
        model, geom = self.simulation.model, np.zeros(1, dtype=np.int32)
        reach = mujoco.mj_ray(model, self.simulation.data, origin, direction, None, True, -1, geom)
        name = "" if reach < 0 else model.body(model.geom_bodyid[geom[0]]).name
        return name, origin + reach * direction

    def send(self, origin: Array, direction: Array) -> bool:
        """Send the robot to where a ray meets the ground. False if it meets something else."""
        name, point = self.hit(origin, direction)
        if not self.navigator or name != TERRAIN:
            return False
        self.halt()
        self.goal = point
        self.navigator.go_to(point[0], point[1])
        return True

    def place(self, point: Array) -> None:
        """Stand an obstacle on a point of the ground."""
        if not self._is_clear(point):
            raise InputError("an obstacle there would touch the robot")
        self.posts.add(point)
        self._update_obstacles()

    def clear(self, *indices: int) -> None:
        """Take those of `posts.placed` away."""
        for index in indices:
            del self.posts.placed[index]
        self._update_obstacles()

    def _is_clear(self, point: Array) -> bool:
        distance = np.linalg.norm(point[:2] - self.track.com[:2])
        return bool(distance > self.posts.radius + _CLEAR * self.size)

    def _update_obstacles(self) -> None:
        self.posts.move_in(self.simulation)
        if self.navigator:
            self.navigator.set_obstacles(self.posts.discs())

    def push(self, impulse: float, bearing: float) -> None:
        """Push the torso by `impulse` N s, towards `bearing` rad from the robot's heading."""
        angle = self.track.facing + bearing
        push = sim.Push((impulse * math.cos(angle), impulse * math.sin(angle)))
        self.simulation.push(push)
        weight = GRAVITY * self.robot.mass
        self.pushed = self.simulation.time, np.divide(push.impulse, push.duration * weight)

    def hand(self, side: str) -> tuple[Array, Array]:
        """Its position (3,) and axes (3, 3) in the frame of the track's anchor."""
        site, axes = (
            self.simulation.data.site(self.robot.hands[SIDES.index(side)].site),
            self.track.axes,
        )
        return (site.xpos - self.track.anchor) @ axes, axes.T @ site.xmat.reshape(3, 3)

    def hold(self, side: str) -> Array:
        """Give a hand a target a little ahead of it and above, and return it."""
        self.held[side] = self.hand(side)[0] + self.size * np.array(_HELD_OUT)
        return self.held[side]

    def release(self, side: str) -> None:
        self.held.pop(side, None)
        self.turned.pop(side, None)
        self.walker.release(side)

    def _hand_order(self, side: str) -> Pose | Array:
        axes = self.track.axes
        point = self.track.anchor + axes @ self.held[side]
        return Pose(point, axes @ self.turned[side]) if side in self.turned else point
