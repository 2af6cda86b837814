"""The joint controller: feedback linearisation, sliding mode and a disturbance estimator."""

import numpy as np

from surefoot._arguments import Array

_MOST_ERROR = 0.2  # rad: the target runs no further than this from a joint that cannot follow


class Servo:
    """Gives the joint accelerations u that inverse dynamics then turns into torques.

    With e = q − q_d, where q_d integrates the commanded velocity:

        u = q̈_d − K_d ė − K_p e − K_s sat((ė + λ e)/φ) − d̂

    The estimator of d has three poles at −a. It watches e rather than q, which is the same but
    for the known q_d.

    Attributes:
        target: q_d.
        disturbance: d̂, the acceleration that the model does not explain.
    """

    def __init__(
        self, position: Array, *, frequency: float, sliding_gain: float, layer: float, pole: float
    ) -> None:
        """K_p is `frequency` squared, K_d twice it, and λ equal to it."""
        self._frequency, self._pole = frequency, pole
        self._sliding_gain, self._layer = sliding_gain, layer
        self.target = position.copy()
        self.disturbance, self._error, self._error_rate, self._rate, self._feedback, self._ahead = (
            np.zeros((6, len(position)))
        )

    def accelerations(
        self, position: Array, velocity: Array, rate: Array, acceleration: Array, elapsed: float
    ) -> Array:
        """u, for the commanded `rate` and its `acceleration`."""
        w = self._frequency
        self.target += (self._rate + rate) * (elapsed / 2)
        self._rate, self._ahead = rate, acceleration
        error = np.minimum(np.maximum(position - self.target, -_MOST_ERROR), _MOST_ERROR)
        self.target, error_rate = position - error, velocity - rate
        self._estimate(error, elapsed)
        sliding = np.minimum(np.maximum((error_rate + w * error) / self._layer, -1.0), 1.0)
        self._feedback = (
            -2 * w * error_rate - w * w * error - self._sliding_gain * sliding - self.disturbance
        )
        return acceleration + self._feedback

    def applied(self, acceleration: Array) -> None:
        """Tell it what limits and contacts left of u, which it must not take for a disturbance."""
        self._feedback = acceleration - self._ahead

    def _estimate(self, error: Array, elapsed: float) -> None:
        a = self._pole
        self._error_rate += elapsed * (self._feedback + self.disturbance)
        self._error += elapsed * self._error_rate
        surprise = (error - self._error) * elapsed
        self._error += 3 * a * surprise
        self._error_rate += 3 * a**2 * surprise
        self.disturbance += a**3 * surprise
