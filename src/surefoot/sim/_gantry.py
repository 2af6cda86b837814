"""A rope from a trolley overhead, as a robot is first tried on."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array, number
from surefoot.mechanics.spatial import GRAVITY
from surefoot.sim._falls import stance_height
from surefoot.sim._scene import Place

# Lengths are shares of the height of the centre of mass.
_HOOK = 0.6  # above the centre of mass
_LENGTH = 1.5
_STRETCH = 0.05  # under the robot's weight
_SLACK = 0.2  # once it is let down
_DAMPING_RATIO = 0.4
_TROLLEY = 1.5  # in sqrt(z/g): the lag with which it follows a taut rope, and so calms the swing
_LEAST_STRETCH = 0.005  # m: the force is found once a tick, and a stiffer rope would ring


@dataclass(frozen=True, kw_only=True)
class Gantry:
    """A rope on the torso. It only pulls. Let down, it follows the robot, and catches a fall.

    `Simulation.hoist` and `Simulation.lower` work it too.

    Attributes:
        height: By how much it lifts the robot from its stance, in m.
        hoisted: Whether the robot starts in the air.
        lower_at: When it starts to let the robot down, in s.
        hoist_at: When it starts to lift it.
        speed: Of the winch, in m/s.
        stretch: Of the rope under the robot's weight, in m. By default a few centimetres: a
            twentieth of the CoM's height.
    """

    height: float = 0.1
    hoisted: bool = True
    lower_at: float | None = None
    hoist_at: float | None = None
    speed: float = 0.1
    stretch: float | None = None

    def __post_init__(self) -> None:
        number("height", self.height, at_least=0)
        number("speed", self.speed, above=0)
        if self.stretch is not None:
            number("stretch", self.stretch, at_least=_LEAST_STRETCH)
        for name in ("lower_at", "hoist_at"):
            if getattr(self, name) is not None:
                number(name, getattr(self, name), at_least=0)


class Rope:
    """A gantry in a running simulation.

    Attributes:
        hoisting: Whether the winch is up, or on its way up.
        force: (3,) on the robot, in N.
    """

    def __init__(self, gantry: Gantry, data: mujoco.MjData, place: Place, ground: float) -> None:
        robot, size = place.robot, stance_height(place.robot)
        stance = mujoco.MjData(robot.model)
        stance.qpos[:] = robot.stance
        mujoco.mj_kinematics(robot.model, stance)
        torso = stance.body(robot.torso)
        hook = np.array([*torso.xipos[:2], (1 + _HOOK) * size])
        self._hook = (hook - torso.xpos) @ torso.xmat.reshape(3, 3)
        self._gantry, self._data, self._torso = gantry, data, place.torso
        stretch = gantry.stretch or _STRETCH * size
        self._stiffness = robot.mass * GRAVITY / stretch
        self._damping = 2 * _DAMPING_RATIO * math.sqrt(self._stiffness * robot.mass)
        self._length, self._lowest = _LENGTH * size, -_SLACK * size - stretch
        self._level = ground + hook[2] + self._length + stretch  # of the trolley, at no lift
        self._lag = _TROLLEY * math.sqrt(size / GRAVITY)
        self._lift = gantry.height if gantry.hoisted else self._lowest
        self._trolley: Array | None = None
        self._last, self.hoisting, self.force = np.zeros(3), gantry.hoisted, np.zeros(3)

    def pull(self, time: float, interval: float) -> Array:
        """Find the force for the coming interval. Returns the point at which it acts."""
        gantry, data = self._gantry, self._data
        for moment, hoisting in ((gantry.lower_at, False), (gantry.hoist_at, True)):
            if moment is not None and -0.5 < (moment - time) / interval <= 0.5:
                self.hoisting = hoisting
        most = gantry.speed * interval
        goal = gantry.height if self.hoisting else self._lowest
        self._lift += min(max(goal - self._lift, -most), most)
        hook = data.xpos[self._torso] + data.xmat[self._torso].reshape(3, 3) @ self._hook
        if self._trolley is None:
            self._trolley, self._last = hook.copy(), hook
        self._trolley += (hook - self._trolley) * (interval / self._lag if self.force[2] else 1.0)
        self._trolley[2] = self._level + self._lift
        span = self._trolley - hook
        distance = math.hypot(*span.tolist())
        sinking = float((self._last - hook) @ span) / (distance * interval)
        tension = self._stiffness * (distance - self._length) + self._damping * sinking
        self.force[:] = span * (max(tension, 0.0) / distance if distance > self._length else 0.0)
        self._last = hook
        return hook
