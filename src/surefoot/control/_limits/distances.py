"""A limit on the distances between pairs of frames."""

import numpy as np

from surefoot._arguments import number
from surefoot.control._frames import FrameLike, frame_constants
from surefoot.control._kinematics import Kinematics
from surefoot.control._parameters import Number, Values
from surefoot.control._term import Constants, Reading, Setting, Task


class DistanceLimits(Task):
    """Keeps each pair of frames within its longest distance, by `CustomPositionLimit`'s barrier.

    Args:
        pairs: By the name of its row in the report: two frames, and the distance in m.
        rate: How fast the last of the distance is given up, in 1/s.
        name: For the report.

    Attributes:
        braking: The deceleration counted on, in m/s².
        return_speed: From beyond the distance, in m/s.
    """

    __slots__ = ("_pairs",)
    _kind, _unit = "distances", "m/s²"
    rate, braking, return_speed = Number(least=1e-9), Number(least=1e-9), Number()

    def __init__(
        self, pairs: dict[str, tuple[FrameLike, FrameLike, float]], *, rate: float, name: str
    ) -> None:
        super().__init__(name, 0, 1.0)
        self._pairs = {
            label: (root, end, number(label, longest, at_least=0, infinite=True))
            for label, (root, end, longest) in pairs.items()
        }
        self.rate, self.braking, self.return_speed = rate, 10.0, 0.5

    def _bind(self, setting: Setting) -> Constants:
        constants: Constants = {"longest": [longest for *_, longest in self._pairs.values()]}
        frames = [frame for root, end, _ in self._pairs.values() for frame in (root, end)]
        for index, frame in enumerate(frames):
            constants |= frame_constants(setting.kinematics.model, frame, f"frame{index}")
        return constants

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        beyond = [
            max(np.linalg.norm(kinematics.position(end) - kinematics.position(root)) - longest, 0.0)
            for root, end, longest in self._pairs.values()
        ]
        return Reading(list(self._pairs), unit="m", excess=float(np.linalg.norm(beyond)))
