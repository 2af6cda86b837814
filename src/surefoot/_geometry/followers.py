"""Commanded motions that follow goals which may jump, with a velocity that never does."""

from surefoot._geometry.plane import clip, shortened


class Follower:
    """One coordinate, critically damped towards a goal."""

    position: float
    velocity: float
    acceleration: float
    _frequency: float
    _most: float

    def __init__(self, frequency: float, most_acceleration: float) -> None:
        self._frequency, self._most = frequency, most_acceleration
        self.start(0.0, 0.0)

    def start(self, position: float, velocity: float) -> None:
        self.position, self.velocity, self.acceleration = position, velocity, 0.0

    def follow(self, goal: float, rate: float, acceleration: float, elapsed: float) -> None:
        self.position += elapsed * (self.velocity + elapsed * self.acceleration / 2)
        self.velocity += elapsed * self.acceleration
        w = self._frequency
        pull = acceleration + w * (w * (goal - self.position) + 2 * (rate - self.velocity))
        self.acceleration = clip(pull, -self._most, self._most)


class Arriver:
    """A point on the ground that comes to rest at a goal when the time is up, with least effort."""

    position: complex
    velocity: complex
    acceleration: complex
    _shortest: float
    _most: float

    def __init__(self, shortest_time: float, most_acceleration: float) -> None:
        self._shortest, self._most = shortest_time, most_acceleration
        self.start(0j, 0j)

    def start(self, position: complex, velocity: complex) -> None:
        self.position, self.velocity, self.acceleration = position, velocity, 0j

    def follow(self, goal: complex, time_left: float, elapsed: float) -> None:
        self.position += elapsed * (self.velocity + elapsed * self.acceleration / 2)
        self.velocity += elapsed * self.acceleration
        time = max(time_left, self._shortest)
        pull = (6 * (goal - self.position) / time - 4 * self.velocity) / time
        change = shortened(pull, self._most) - self.acceleration
        self.acceleration += shortened(change, 2 * self._most * elapsed / self._shortest)
