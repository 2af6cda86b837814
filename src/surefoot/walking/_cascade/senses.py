"""What the cascade reads besides the walker's senses."""

import math

from surefoot._arguments import Array
from surefoot.control import Kinematics
from surefoot.walking._gait.build import Build
from surefoot.walking._gait.senses import Senses


class PressureSenses(Senses):
    """Adds the ZMP on level ground: from the soles' sensors, or else from the CoM's motion."""

    def __init__(self, kinematics: Kinematics, build: Build) -> None:
        super().__init__(kinematics, build)
        self._least_load = 0.1 * build.weight
        self._last: tuple[float, complex] = (math.inf, 0j)

    def read(self, wrenches: Array | None, stance: int | None) -> None:
        super().read(wrenches, stance)
        time, velocity = self._last
        self._last = self._kinematics.time, self.com_velocity
        load, moment = 0.0, 0j
        if wrenches is not None:
            for foot, (_, _, fz, nx, ny, _) in zip(self.feet, wrenches.tolist(), strict=True):
                load += fz
                moment += fz * foot.place + complex(-ny, nx) * foot.axis
        if load > self._least_load and math.isfinite(abs(moment)):
            self.zmp = moment / load
        elif (elapsed := self._kinematics.time - time) > 0:
            self.zmp = self.com - (self.com_velocity - velocity) / (elapsed * self.frequency**2)
        else:
            self.zmp = self.com
