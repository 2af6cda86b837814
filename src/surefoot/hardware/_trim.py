"""Learning the vertical at which the robot really balances."""

import math

from surefoot._geometry import shortened
from surefoot.control import Kinematics, TrimmedEstimator
from surefoot.hardware._predictor import Predictor
from surefoot.mechanics.spatial import GRAVITY

_EVERY = 0.008  # s between looks
_SMOOTHING = 0.04  # s
_FIRST_RATE, _LAST_RATE = 3.0, 0.3  # 1/s at which an error decays
_SETTLING = 2.0  # s on its feet in which the one rate gives way to the other
_LARGEST = 0.06  # rad: an error counts as at most this, so that a push teaches little
_MOST = 0.15  # rad in all
_STANDING = 0.85  # of the weight: with less on the feet, a rope may be pulling


class Trim:
    """A tilted IMU, encoders' offsets and a misplaced mass all have one effect: the robot tips when
    its controller expects it not to. This tilts the estimate until that stops."""

    def __init__(self, estimator: TrimmedEstimator, dt: float) -> None:
        robot = estimator.kinematics.robot
        self._estimator, self._dt = estimator, dt
        self._weight, self._height = robot.mass * GRAVITY, float(Kinematics(robot).com[2])
        self.reset()

    def reset(self) -> None:
        self._age = self._waited = self._load = 0.0
        self._error, self._lift, self._extra_lift = 0j, self._weight, 0.0

    def update(self, predictor: Predictor, ticks: int, load: float) -> None:
        """`load` is the share of the weight on the feet."""
        self._waited += ticks * self._dt
        if self._waited < _EVERY:
            return
        elapsed, self._waited = self._waited, 0.0
        asked, missed = self._estimator.momentum_rates(*predictor.accelerations())
        # Weak motors shorten the ground's force, and do not turn it. Its vertical part shows that.
        share = -math.expm1(-elapsed / _SMOOTHING)
        self._lift += share * (asked[2] + self._weight - self._lift)
        self._extra_lift += share * (missed[2] - self._extra_lift)
        strength = self._extra_lift / max(self._lift, self._weight / 2)
        fx, fy, _, nx, ny, _ = (a - strength * b for a, b in zip(missed, asked, strict=True))
        tipping = (complex(fx, fy) + complex(ny, -nx) / self._height) / self._weight
        self._error += share * (tipping - self._error)
        self._load += share * (load - self._load)
        if self._load > _STANDING:
            self._age += elapsed
            rate = _LAST_RATE + (_FIRST_RATE - _LAST_RATE) * math.exp(-self._age / _SETTLING)
            lean = rate * elapsed * shortened(self._error, _LARGEST)
            self._estimator.trim(-lean.imag, lean.real, _MOST)
