"""From poses that come at any rate, and with jitter, to a motion on every tick."""

import math

from surefoot._geometry import Turn, Vec

_BANDWIDTH: float = 30.0  # 1/s, of the filter, for samples that come often
_SLOWEST: float = 0.3  # s between samples: slower ones are separate orders
_AVERAGING: float = 0.2  # the share of a new interval in their mean
_OVERDUE: float = 1.5  # intervals, and three times their scatter, after which it stops
_BROKEN: float = 4.0  # intervals after which the next sample starts afresh
_GRACE: float = 0.06  # s on top of those
_JUMP: float = 0.15  # in the robot's sizes: a sample this far off starts afresh too
_FASTEST: float = 3.0  # in those sizes a second, or times `_TURN` in rad: more is a jump
_TURN: float = 4.0


class Stream:
    """A critically damped alpha-beta-gamma filter, which does not lag behind a smooth motion.

    Three samples in a row make a stream. Before that, and once they stop, it rests at the last.
    A sample that repeats the last is no news, so a slow source may be passed on at every tick.

    Attributes:
        goal: The last sample, with its `goal_turn` if it had one.
        position: Where the target is now, with its `velocity`, `acceleration`, `turn` and `spin`.
    """

    goal: Vec
    goal_turn: Turn | None
    position: Vec
    velocity: Vec
    acceleration: Vec
    turn: Turn | None
    spin: Vec
    _size: float
    _rest: Vec
    _fresh: bool
    _count: int
    _age: float  # of the last sample
    _interval: float
    _scatter: float
    _position: Vec  # the filter's own
    _velocity: Vec
    _acceleration: Vec
    _turn: Turn | None
    _spin: Vec

    def __init__(self, goal: Vec, turn: Turn | None, size: float) -> None:
        self.goal, self.goal_turn, self._size = goal, turn, size
        self._rest, self._fresh = Vec(0.0, 0.0, 0.0), False
        self._age = self._interval = self._scatter = 0.0
        self._start(1)
        self.advance(0.0)

    def give(self, goal: Vec, turn: Turn | None) -> None:
        last = self.goal_turn
        if turn is None or last is None:
            same = turn is last
            if not same:
                self._count = 0
        else:
            same = turn.w == last.w and not turn.v.distance(last.v)
        if not same or goal.distance(self.goal):
            self.goal, self.goal_turn, self._fresh = goal, turn, True

    def advance(self, elapsed: float) -> None:
        self._age += elapsed
        if self._count > 2:
            self._position = self._position.plus(self._velocity, elapsed)
            self._velocity = self._velocity.plus(self._acceleration, elapsed)
            if self._turn is not None:
                self._turn = self._turn.turned(self._spin, elapsed)
        if self._fresh:
            self._absorb()
            self._fresh, self._age = False, 0.0
        if self._count > 2 and self._age <= _OVERDUE * self._interval + 3 * self._scatter:
            self.position, self.velocity = self._position, self._velocity
            self.acceleration, self.turn, self.spin = self._acceleration, self._turn, self._spin
        else:
            self.position, self.turn = self.goal, self.goal_turn
            self.velocity = self.acceleration = self.spin = self._rest

    def _start(self, count: int) -> None:
        self._position, self._turn, self._count = self.goal, self.goal_turn, count
        self._velocity = self._acceleration = self._spin = self._rest

    def _absorb(self) -> None:
        gap, turn, wanted = self._age, self._turn, self.goal_turn
        miss = self.goal.plus(self._position, -1.0)
        twist = self._rest if turn is None or wanted is None else wanted.since(turn)
        late = self._count > 1 and gap > _BROKEN * self._interval + _GRACE
        far = max(miss.length() / self._size, twist.length() / _TURN) > _JUMP + _FASTEST * gap
        if late or far or not (self._count and 0 < gap < _SLOWEST):
            self._start(1)
            return
        if self._count == 1:
            self._interval, self._scatter = gap, 0.0
            self._start(2)
            return
        self._scatter += _AVERAGING * (abs(gap - self._interval) - self._scatter)
        self._interval += _AVERAGING * (gap - self._interval)
        self._count = 3
        # The poles lie here. It is kept from zero, where jitter would pass straight to the rates.
        pole = 0.3 + 0.7 * math.exp(-_BANDWIDTH * self._interval / 0.7)
        alpha, beta = 1 - pole * pole, (1 - pole) ** 2 / self._interval
        slower = pole ** (2 / 3)  # the three of the position trust a sample as far as two would
        rate = (1 - slower) / self._interval
        self._position = self._position.plus(miss, alpha)
        self._velocity = self._velocity.plus(miss, 1.5 * rate * (1 - slower * slower))
        self._acceleration = self._acceleration.plus(miss, rate * rate * (1 - slower))
        if turn is not None:
            self._turn, self._spin = turn.turned(twist, alpha), self._spin.plus(twist, beta)
