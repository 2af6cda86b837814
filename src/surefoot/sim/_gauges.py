"""The true wrenches on a robot's feet and hands, and the pose of the object that it handles."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.sim import _scene
from surefoot.sim._bound import Bound
from surefoot.sim._ground import SoleForces
from surefoot.sim._scene import Place


class Gauges(Bound):
    """Arrays that follow the simulation. Their readers copy them.

    Attributes:
        feet: (feet, 6) the wrench of all contacts on each foot, in its sole's frame.
        hands: (hands, 6) likewise, including grips and pushes; `None` unless asked for.
    """

    def __init__(
        self,
        data: mujoco.MjData,
        place: Place,
        *,
        ground: SoleForces | None,
        hands: bool,
        tracked: str | None,
    ) -> None:
        self._data, self._place, self._ground = data, place, ground
        self.feet = np.zeros((len(place.soles), 6))
        self.hands = np.zeros((len(place.hands), 6)) if hands else None
        self._object = None if tracked is None else place.body(tracked)
        model = data.model
        self._hand_bodies = [
            _scene.subtree(model, model.body_weldid[model.site_bodyid[site]] or place.root)
            for site in place.hands
        ]
        self._bind()

    def _bind(self) -> None:
        self._model, data, place = self._data.model, self._data, self._place
        blocks = data.sensordata[place.sensors][_scene.FEET :].reshape(-1, _scene.FOOT)
        # A wrench (f; n) changes frame by the same rule as MuJoCo's motion vector (w; v).
        self._foot_transforms = [
            (
                out,
                block[_scene.WRENCH],
                0,
                data.site_xpos[site],
                block[_scene.WRENCH_POINT],
                data.site_xmat[site],
            )
            for out, block, site in zip(self.feet, blocks, place.soles, strict=True)
        ]

    def measure(self) -> None:
        """Update the wrenches. Call it while `data` holds the forces of the last step."""
        for arguments in self._foot_transforms:
            mujoco.mju_transformSpatial(*arguments)
        if self._ground is not None:
            self.feet += self._ground.wrenches()
        if self.hands is not None:
            self._measure_hands(self.hands)

    def _measure_hands(self, hands: Array) -> None:
        data, origin = self._data, self._data.subtree_com[self._place.root]
        mujoco.mj_rnePostConstraint(self._model, data)
        for out, site, bodies in zip(hands, self._place.hands, self._hand_bodies, strict=True):
            wrench = data.cfrc_ext[bodies].sum(axis=0)[[3, 4, 5, 0, 1, 2]]
            position, axes = data.site_xpos[site], data.site_xmat[site]
            mujoco.mju_transformSpatial(out, wrench, 0, position, origin, axes)

    def object_motion(self) -> tuple[Array, Array] | tuple[None, None]:
        """The tracked body's pose (7,) and the twist (6,) of its origin, as new arrays."""
        body, data = self._object, self._data
        if body is None:
            return None, None
        twist = np.empty(6)
        mujoco.mj_objectVelocity(self._model, data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, 0)
        return np.concatenate([data.xpos[body], data.xquat[body]]), twist[[3, 4, 5, 0, 1, 2]]
