"""Commanded motions that follow goals which may jump, with a velocity that never does."""

from surefoot._geometry.plane import clip, shortened


class Follower:
    """One coordinate, critically damped towards a goal."""

    position: float
    velocity: float
    acceleration: float
    most: float  # of that
    frequency: float

    def __init__(self, frequency: float, most_acceleration: float) -> None:
        self.frequency, self.most = frequency, most_acceleration
        self.start(0.0, 0.0)

    def start(self, position: float, velocity: float) -> None:
        self.position, self.velocity, self.acceleration = position, velocity, 0.0

    def follow(self, goal: float, rate: float, acceleration: float, elapsed: float) -> None:
        self.position += elapsed * (self.velocity + elapsed * self.acceleration / 2)
        self.velocity += elapsed * self.acceleration
        w = self.frequency
        pull = acceleration + w * (w * (goal - self.position) + 2 * (rate - self.velocity))
        self.acceleration = clip(pull, -self.most, self.most)


class Arriver:
    """A point on the ground that comes to a goal when the time is up, with least effort."""

    position: complex
    velocity: complex
    acceleration: complex
    arrival: complex  # the velocity that it is to have there
    jerk: float  # the share of the usual rate at which its acceleration may change
    _shortest: float
    _most: float

    def __init__(self, shortest_time: float, most_acceleration: float) -> None:
        self._shortest, self._most = shortest_time, most_acceleration
        self.arrival, self.jerk = 0j, 1.0
        self.start(0j, 0j)

    def start(self, position: complex, velocity: complex) -> None:
        self.position, self.velocity, self.acceleration = position, velocity, 0j

    def follow(self, goal: complex, time_left: float, elapsed: float) -> None:
        self.position += elapsed * (self.velocity + elapsed * self.acceleration / 2)
        self.velocity += elapsed * self.acceleration
        time = max(time_left, self._shortest)
        way = goal + (time - time_left) * self.arrival - self.position
        pull = (6 * way / time - 4 * self.velocity - 2 * self.arrival) / time
        change = shortened(pull, self._most) - self.acceleration
        self.acceleration += shortened(
            change, 2 * self.jerk * self._most * elapsed / self._shortest
        )


class Quintic:
    """One coordinate's way between two given positions, velocities and accelerations."""

    position: float
    velocity: float
    acceleration: float
    _start: float
    _speed: float
    _push: float
    _third: float  # the coefficients of the higher powers of time
    _fourth: float
    _fifth: float

    def start(self, position: float, velocity: float, acceleration: float) -> None:
        self.position, self.velocity, self.acceleration = position, velocity, acceleration
        self._start, self._speed, self._push = position, velocity, acceleration

    def end(self, position: float, velocity: float, acceleration: float, time: float) -> None:
        far = (position - self._start - time * (self._speed + time * self._push / 2)) / time**3
        fast = (velocity - self._speed - time * self._push) / time**2
        hard = (acceleration - self._push) / time
        self._third = 10 * far - 4 * fast + hard / 2
        self._fourth = (7 * fast - 15 * far - hard) / time
        self._fifth = (6 * far - 3 * fast + hard / 2) / time**2

    def at(self, t: float) -> None:
        a, b, c, push = self._third, self._fourth, self._fifth, self._push
        self.position = self._start + t * (self._speed + t * (push / 2 + t * (a + t * (b + t * c))))
        self.velocity = self._speed + t * (push + t * (3 * a + t * (4 * b + 5 * t * c)))
        self.acceleration = push + t * (6 * a + t * (12 * b + 20 * t * c))
