"""The robot behind the live page, and all that the page can do to it. It knows nothing of viser."""

import math
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from surefoot import sim
from surefoot._arguments import Array
from surefoot.humanoid import Humanoid
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import TERRAIN, named_terrain, stance_height
from surefoot.walking import Navigator, Steered

_SLICE = 0.01  # s between updates of what follows the robot
_HELD_OUT = (0.2, 0.0, 0.2)  # in CoM heights: from a hand to its first target, clear of the body
_FOLLOW = 0.35  # s, the time constant with which the anchor follows the feet


class Session:
    """A walker in a simulation without end.

    Attributes:
        navigator: `None` for a learned policy, which takes a velocity and no other order.
        anchor: (3,) a point between the feet, smoothed. The view and the hands' targets ride on it.
        velocity: (2,) of the centre of mass, smoothed likewise.
        facing: The feet's heading in rad, smoothed likewise.
        goal: (3,) where the robot was sent, until it arrives or is steered otherwise.
        pushed: The last push's time, and its mean force (3,) as a share of the weight.
        held: Targets by hand, "left" or "right", in the frame of `anchor` and `facing`.
    """

    def __init__(
        self, robot: Robot, *, terrain: str = "flat", body: Callable[[Robot], Any] = Humanoid
    ) -> None:
        self._kind = body
        self.robot, self.terrain_name = robot, terrain
        self.size = stance_height(robot)
        self.reset()

    def reset(self) -> None:
        """Stand the robot at the origin again, with no orders."""
        self.walker = self._kind(self.robot)
        self.navigator = Navigator(self.walker) if isinstance(self.walker, Steered) else None
        self.simulation = sim.Simulation(
            self.robot,
            self.navigator or self.walker,
            terrain=named_terrain(self.terrain_name, self.robot, self.walker),
            record_every=None,
        )
        self.soles = [self.simulation.data.site(foot.site) for foot in self.robot.feet]
        base = self.simulation.data.body(self.simulation.model.body(self.robot.torso).rootid[0])
        self.com, self.com_velocity = base.subtree_com, base.subtree_linvel
        self.anchor, self.facing = np.zeros(3), 0.0
        self.velocity = np.zeros(2)
        self.goal: Array | None = None
        self.pushed = -math.inf, np.zeros(3)
        self.held: dict[str, Array] = {}
        self.simulation.step()

    def advance(self) -> float:
        """Simulate a short slice, and return its length in s: zero once the run has failed."""
        simulation, start = self.simulation, self.simulation.time
        if self.held:
            turn = self._turn()
            self.walker.reach(**{side: self.anchor + turn @ at for side, at in self.held.items()})
        while simulation.time < start + _SLICE - 1e-9 and simulation.step():
            pass
        if self.navigator and self.navigator.status.journey == "arrived":
            self.goal = None
        elapsed = simulation.time - start
        if simulation.outcome is not sim.Outcome.DIVERGED:
            self._follow(-math.expm1(-elapsed / _FOLLOW))
        return elapsed

    def _follow(self, blend: float) -> None:
        middle = np.mean([sole.xpos for sole in self.soles], axis=0)
        middle[2] = min(sole.xpos[2] for sole in self.soles)
        forward = np.sum([sole.xmat for sole in self.soles], axis=0)
        self.anchor = self.anchor + blend * (middle - self.anchor)
        self.velocity += blend * (self.com_velocity[:2] - self.velocity)
        turn = math.remainder(math.atan2(forward[3], forward[0]) - self.facing, math.tau)
        self.facing += blend * turn

    def _turn(self) -> Array:
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])

    def steer(self, forward: float, left: float, turn: float) -> None:
        if self.navigator and self.goal is not None:
            self.navigator.cancel()
        self.goal = None
        self.walker.set_velocity(forward=forward, left=left, turn=turn)

    def send(self, origin: Array, direction: Array) -> bool:
        """Send the robot to where a ray meets the ground. False if it meets something else."""
        model, hit = self.simulation.model, np.zeros(1, dtype=np.int32)
        reach = mujoco.mj_ray(model, self.simulation.data, origin, direction, None, True, -1, hit)
        if not self.navigator or reach < 0 or model.geom_bodyid[hit[0]] != model.body(TERRAIN).id:
            return False
        self.goal = goal = origin + reach * direction
        self.navigator.go_to(goal[0], goal[1])
        return True

    def push(self, impulse: float, bearing: float) -> None:
        """Push the torso by `impulse` N s, towards `bearing` rad from the robot's heading."""
        angle = self.facing + bearing
        push = sim.Push((impulse * math.cos(angle), impulse * math.sin(angle)))
        self.simulation.push(push)
        weight = GRAVITY * self.robot.mass
        self.pushed = self.simulation.time, np.divide(push.impulse, push.duration * weight)

    def hold(self, side: str) -> Array:
        """Give a hand a target a little ahead of it and above, and return it."""
        hand = self.robot.hands[("left", "right").index(side)]
        here = (self.simulation.data.site(hand.site).xpos - self.anchor) @ self._turn()
        self.held[side] = here + self.size * np.array(_HELD_OUT)
        return self.held[side]

    def release(self, side: str) -> None:
        self.held.pop(side, None)
        self.walker.release(side)
