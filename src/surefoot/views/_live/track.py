"""Where the live robot is and has been, as measured in the simulator."""

import math
from collections import deque

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import euler_matrix, facing, wrapped
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot import Robot
from surefoot.sim import LOADED, Simulation

_FOLLOW = 0.35  # s, the time constant with which the anchor follows the feet
_STRIDES = 0.4, 1.6  # s, the least and the most over which rates are averaged
_STEPPING = 0.7  # s after a foot was last off the ground for which it still counts as stepping
_LIFTED = 0.06  # s without load that make a step, and not a bounce of the contact
_FOOTPRINTS = 60


def loop(points: Array) -> Array:
    """(k, 2, 3) the sides of a polygon."""
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


class Track:
    """Follows one robot through one simulation.

    Attributes:
        soles: The feet's sites in the simulation's data.
        com: (3,) a view of the centre of mass; `com_velocity` likewise.
        anchor: (3,) a point on the ground between the feet, smoothed. The view and the hands'
            targets ride on it.
        facing: The feet's heading in rad, smoothed likewise.
        footprints: The latest, oldest first, each as the sides (k, 2, 3) of a sole.
    """

    def __init__(self, robot: Robot, simulation: Simulation) -> None:
        self._robot, self._simulation = robot, simulation
        self.soles = [simulation.data.site(foot.site) for foot in robot.feet]
        base = simulation.data.body(simulation.model.body(robot.torso).rootid[0])
        self.com, self.com_velocity = base.subtree_com, base.subtree_linvel
        self.anchor, self.facing, self._drift = np.zeros(3), 0.0, np.zeros(3)
        self.footprints: deque[Array] = deque(maxlen=_FOOTPRINTS)
        self._stepped = -math.inf
        self._loaded_at = [0.0] * len(self.soles)
        self._heaviest: list[tuple[float, Array] | None] = [None] * len(self.soles)
        self._lifts: deque[float] = deque(maxlen=3)
        self._totals = deque([np.zeros(4)])  # time, and the travel forward, left and round

    @property
    def stepping(self) -> bool:
        return self._simulation.time < self._stepped + _STEPPING

    @property
    def axes(self) -> Array:
        """(3, 3) of the heading."""
        return euler_matrix(0.0, 0.0, self.facing)

    def outline(self, foot: int) -> Array:
        """(k, 3) the corners of a sole."""
        sole = self.soles[foot]
        return sole.xpos + self._robot.feet[foot].polygon @ sole.xmat.reshape(3, 3)[:, :2].T

    def rates(self) -> tuple[float, float, float]:
        """Forward and left in m/s, and the turn in rad/s: means over a stride, so with no sway."""
        stride = self._lifts[-1] - self._lifts[0] if len(self._lifts) == 3 else math.inf
        last = self._totals[-1]
        since = last[0] - np.clip(stride, *_STRIDES)
        span, *travel = last - next(each for each in self._totals if each[0] >= since)
        forward, left, turn = np.divide(travel, span or 1.0).tolist()
        return forward, left, turn

    def advance(self, elapsed: float, *, fallen: bool) -> None:
        """Catch up with the simulation. A fallen robot is followed by its centre of mass."""
        blend = -math.expm1(-elapsed / _FOLLOW)
        feet = sum(sole.xpos for sole in self.soles) / len(self.soles)
        middle = np.array(self.com if fallen else feet)
        middle[2] = self._simulation.terrain.height(*middle[:2])
        self._drift[:2] += blend * (self.com_velocity[:2] - self._drift[:2])
        self.anchor = self.anchor + elapsed * self._drift + blend * (middle - self.anchor)
        if fallen:
            return
        forward = np.sum([sole.xmat for sole in self.soles], axis=0)
        heading = math.atan2(forward[3], forward[0])
        turn = blend * wrapped(heading - self.facing)
        self.facing += turn
        travel = elapsed * complex(*self.com_velocity[:2]) / facing(heading)
        self._totals.append(self._totals[-1] + (elapsed, travel.real, travel.imag, turn))
        while self._totals[0][0] < self._totals[-1][0] - _STRIDES[1]:
            self._totals.popleft()
        self._watch_feet()

    def _watch_feet(self) -> None:
        """A foot that lifts leaves a print where it bore the most."""
        state, now = self._simulation.state, self._simulation.time
        if state is None or state.foot_wrenches is None:
            return
        for foot, load in enumerate(np.asarray(state.foot_wrenches)[:, 2].tolist()):
            best = self._heaviest[foot]
            if load > LOADED * GRAVITY * self._robot.mass:
                self._loaded_at[foot] = now
                if best is None or load > best[0]:
                    self._heaviest[foot] = load, self.outline(foot)
            elif now > self._loaded_at[foot] + _LIFTED:
                self._stepped = now
                if best is not None:
                    self.footprints.append(loop(best[1]))
                    self._lifts.append(now)
                    self._heaviest[foot] = None
