"""The declared forces from outside a robot: pushes, a rope, and the wrench on a driven base."""

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.sim._gantry import Rope
from surefoot.sim._push import Push, delivered
from surefoot.sim._scene import Place


class Loads:
    """One robot's pushes and base wrench.

    Attributes:
        push_force: (3,) the sum of the pushes under way.
        base_wrench: (6,) in world axes about the base's origin; `None` unless the base is driven.
    """

    def __init__(
        self, data: mujoco.MjData, place: Place, rope: Rope | None, *, driven_base: bool
    ) -> None:
        self._data, self._place, self.rope = data, place, rope
        self._pushes: list[tuple[float, int, Push]] = []
        self._applied: list[int] = []
        self.push_force = np.zeros(3)
        self.base_wrench = np.zeros(6) if driven_base else None

    def add(self, push: Push, now: float) -> None:
        body = self._place.torso if push.body is None else self._place.body(push.body)
        self._pushes.append((now if push.start is None else push.start, body, push))
        self._pushes.sort(key=lambda entry: entry[0])

    def clear(self) -> None:
        """Take away the forces of the last interval."""
        if self._applied:
            self._data.xfrc_applied[self._applied] = 0
            self._applied.clear()
            self.push_force[:] = 0

    def push(self, time: float, interval: float) -> None:
        """Apply each push's mean force over the coming interval, and the rope's."""
        if self.rope is not None:
            hook = self.rope.pull(time, interval)
            self._apply(self._place.torso, self.rope.force, np.zeros(3), hook)
        if not self._pushes or self._pushes[0][0] >= time + interval:
            return
        data = self._data
        for start, body, push in self._pushes:
            share = delivered(push, time + interval - start) - delivered(push, time - start)
            if share > 1e-12:
                force = np.multiply(push.impulse, share / interval)
                point = data.xipos[body]
                if push.point is not None:
                    point = data.xpos[body] + data.xmat[body].reshape(3, 3) @ push.point
                self._apply(body, force, np.zeros(3), point)
                self.push_force += force
        self._pushes = [
            entry for entry in self._pushes if entry[0] + entry[2].duration > time + interval
        ]

    def drive_base(self) -> None:
        if self.base_wrench is not None:
            root = self._place.root
            self._apply(root, self.base_wrench[:3], self.base_wrench[3:], self._data.xpos[root])

    def _apply(self, body: int, force: Array, moment: Array, point: Array) -> None:
        about_com = np.empty(3)
        mujoco.mju_cross(about_com, point - self._data.xipos[body], force)
        self._data.xfrc_applied[body] += np.concatenate([force, about_com + moment])
        self._applied.append(body)
