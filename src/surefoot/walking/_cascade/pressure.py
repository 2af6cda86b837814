"""The measured ZMP, which the cascade's balance block feeds back."""

import math

from surefoot.body import Senses

_LEAST_LOAD = 0.1  # share of the weight


class PressureGauge:
    """The ZMP on level ground: from the soles' sensors, or else from the CoM's motion."""

    def __init__(self, senses: Senses, weight: float) -> None:
        self._senses, self._least_load = senses, _LEAST_LOAD * weight
        self._velocity, self.zmp = senses.com_velocity, senses.com

    def read(self) -> None:
        senses, load, moment = self._senses, 0.0, 0j
        change, self._velocity = senses.com_velocity - self._velocity, senses.com_velocity
        if senses.wrenches is not None:
            for foot, (_, _, fz, nx, ny, _) in zip(
                senses.feet, senses.wrenches.tolist(), strict=True
            ):
                load += fz
                moment += fz * foot.place + complex(-ny, nx) * foot.axis
        if load > self._least_load and math.isfinite(abs(moment)):
            self.zmp = moment / load
        elif senses.elapsed > 0:
            self.zmp = senses.com - change / (senses.elapsed * senses.frequency**2)
        else:
            self.zmp = senses.com
