"""Telling a robot that hangs from one that stands, or flies."""

import math

# Forces are in weights, and times in s.
_HELD: float = 0.5  # with less than this holding it up, it is falling
_LIFTED: float = 0.5  # feet that bear less than this share of what holds it up are being lifted
_CLEAR: float = 0.15  # and with less than this they are off the ground
_LANDED: float = 0.25  # feet that bear this have been put down
_SETTLED: float = 0.7  # and until they have borne this, a rope may still be letting it down
_LIFTED_FOR: float = 0.1
_CLEAR_FOR: float = 0.04
_NEVER_DOWN_FOR: float = 0.006  # likewise, for feet that have yet to bear anything
_FALLING_FOR: float = 0.3  # unasked
_LANDED_FOR: float = 0.04
_SLACK: float = 0.9  # a rope is taken to be slack once the feet have borne this
_SLACK_FOR: float = 2.0
_ROPE_SMOOTHING: float = 0.05
_ROPE_ERROR: float = 0.06  # a pull that seems less than this may be the model's error
_SHORTEST: float = 0.5  # of a spell of hanging that began with weight on the feet


class Suspension:
    """Compares what holds the robot up with what its feet bear. The rest is a rope's.

    In flight nothing holds it up, so a flight that was asked for is never taken for hanging.
    """

    hanging: bool
    _evidence: float  # from 0 to 1, for a change
    _falling: float
    _wait: float
    _settled: bool
    _stood: bool
    _rope: float  # its pull, smoothed
    _taut: float  # for how much longer the feet must bear the robot

    def __init__(self) -> None:
        self._rope = 0.0
        self.reset(False)

    def reset(self, hanging: bool) -> None:
        self.hanging, self._settled = hanging, not hanging
        self._stood = False
        self._evidence = self._falling = self._wait = self._taut = 0.0

    def may_be_taut(self) -> bool:
        """Whether the rope that put it down may still be holding it in place."""
        return self._taut > 0

    def pull(self) -> float:
        """The share of the weight that this rope still bears."""
        if self.hanging or self._taut <= 0:
            return 0.0
        return min(max(self._rope - _ROPE_ERROR, 0.0), 1 - _CLEAR)

    def update(self, elapsed: float, support: float, load: float, flying: bool) -> bool:
        """Returns whether it hangs. `flying` says that no foot is meant to be on the ground."""
        rate = 0.0
        self._rope -= math.expm1(-elapsed / _ROPE_SMOOTHING) * (support - load - self._rope)
        if self.hanging:
            self._wait -= elapsed
            if load > _LANDED and self._wait <= 0:
                rate = 1 / _LANDED_FOR
        else:
            self._settled = self._settled or min(load, 1 - self._rope) > _SETTLED
            if load > _SLACK:
                self._taut -= elapsed
            self._stood = self._stood or load > _LANDED
            self._falling = self._falling + elapsed if load < _CLEAR and not flying else 0.0
            if load < _CLEAR and (support > _HELD or self._falling > _FALLING_FOR):
                rate = 1 / (_CLEAR_FOR if self._stood else _NEVER_DOWN_FOR)
            elif self._settled and support > _HELD and load < _LIFTED * min(support, 1.0):
                rate = 1 / _LIFTED_FOR
        self._evidence = self._evidence + rate * elapsed if rate else 0.0
        if self._evidence >= 1:
            self.reset(not self.hanging)
            self._settled, self._taut = False, _SLACK_FOR
            self._wait = _SHORTEST if load > _CLEAR else 0.0
        return self.hanging
