"""Deciding that a robot has fallen."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import number
from surefoot.robot import Robot
from surefoot.sim import _scene
from surefoot.sim._bound import Bound
from surefoot.sim._scene import Place
from surefoot.sim._terrain import Terrain


@dataclass(frozen=True, kw_only=True)
class FallRule:
    """A robot has fallen once it is too low, or touches the terrain with more than its feet.

    Attributes:
        height: The least height of the centre of mass over the terrain, as a share of that in
            the robot's stance, less the `status.crouch` of a controller that has one.
        may_touch: Names of further bodies that may touch the terrain, such as knees or hands.
            Any body may touch the scenery.
    """

    height: float = 0.6
    may_touch: Sequence[str] = ()

    def __post_init__(self) -> None:
        number("height", self.height, at_least=0, at_most=1)
        names = (self.may_touch,) if isinstance(self.may_touch, str) else tuple(self.may_touch)
        object.__setattr__(self, "may_touch", names)


class FallDetector(Bound):
    """Applies a `FallRule` to one robot."""

    def __init__(
        self,
        rule: FallRule,
        terrain: Terrain,
        data: mujoco.MjData,
        place: Place,
        controller: object,
    ) -> None:
        self._controller, self._share = controller, rule.height
        self._data, self._place, self._height = data, place, terrain.height
        self._bind()
        model = self._model
        self._terrain = model.body(_scene.TERRAIN).id
        self._least = rule.height * stance_height(place.robot)
        self._barred = np.zeros(model.nbody, dtype=bool)
        self._barred[place.bodies] = _scene.foot_of_bodies(place.robot)[1:] < 0
        for name in rule.may_touch:
            self._barred[model.body_weldid == model.body_weldid[place.body(name)]] = False

    def _bind(self) -> None:
        self._model = self._data.model
        sensors = self._data.sensordata[self._place.sensors]
        self._com, self._touches = sensors[_scene.COM], sensors[_scene.TOUCHES :: _scene.FOOT]

    def reason(self) -> str | None:
        """Why the robot counts as fallen, if it does."""
        x, y, z = self._com.tolist()
        if (height := z - self._height(x, y)) < self._least:
            crouch = getattr(getattr(self._controller, "status", None), "crouch", 0.0)
            if height < (least := self._least - self._share * crouch):
                return f"its centre of mass sank below {least:.2f} m"
        touches = self._touches.tolist()  # of the whole robot, and then of each foot
        return self._barred_touch() if touches.pop(0) > sum(touches) else None

    def _barred_touch(self) -> str | None:
        contact = self._data.contact
        pairs = self._model.geom_bodyid[contact.geom[contact.dist < 0]]
        bodies = pairs[(pairs == self._terrain).any(axis=1)].ravel()
        barred = bodies[self._barred[bodies]]
        return f"{self._model.body(barred[0]).name} touched the ground" if len(barred) else None


def stance_height(robot: Robot) -> float:
    """The height of the centre of mass in the robot's stance, in m."""
    model = robot.model
    data = mujoco.MjData(model)
    data.qpos[:] = robot.stance
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    return float(data.subtree_com[model.body(robot.torso).rootid[0], 2])
