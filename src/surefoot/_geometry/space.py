"""Scalar geometry in space, for each tick: on three numbers it is much quicker than NumPy."""

import math


class Vec:
    """A point, a direction or a rotation vector. Its methods give new ones."""

    x: float
    y: float
    z: float

    def __init__(self, x: float, y: float, z: float) -> None:
        self.x, self.y, self.z = x, y, z

    def plus(self, other: "Vec", times: float) -> "Vec":
        return Vec(self.x + times * other.x, self.y + times * other.y, self.z + times * other.z)

    def scaled(self, times: float) -> "Vec":
        return Vec(times * self.x, times * self.y, times * self.z)

    def dot(self, other: "Vec") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vec") -> "Vec":
        x, y, z = other.x, other.y, other.z
        return Vec(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def distance(self, other: "Vec") -> float:
        return math.hypot(math.hypot(self.x - other.x, self.y - other.y), self.z - other.z)


class Turn:
    """A rotation, as a unit quaternion."""

    w: float
    v: Vec

    def __init__(self, w: float, v: Vec) -> None:
        self.w, self.v = w, v

    def after(self, first: "Turn") -> "Turn":
        v = self.v.cross(first.v).plus(first.v, self.w).plus(self.v, first.w)
        return Turn(self.w * first.w - self.v.dot(first.v), v)

    def apply(self, vector: Vec) -> Vec:
        half = self.v.cross(vector)
        return vector.plus(half, 2 * self.w).plus(self.v.cross(half), 2.0)

    def inverse(self) -> "Turn":
        return Turn(-self.w, self.v)

    def since(self, other: "Turn") -> Vec:
        """The shortest rotation vector that takes `other` here."""
        turn = self.after(other.inverse())
        sine = turn.v.length()
        angle = math.copysign(2 * math.atan2(sine, abs(turn.w)), turn.w)
        return turn.v.scaled(angle / sine if sine else 0.0)

    def turned(self, vector: Vec, times: float) -> "Turn":
        """After a further turn by `times` a rotation vector."""
        size = vector.length()
        if not size:
            return self
        half = times * size / 2
        return Turn(math.cos(half), vector.scaled(math.sin(half) / size)).after(self)


def vec_at(values: list[float], at: int) -> Vec:
    return Vec(values[at], values[at + 1], values[at + 2])


def turn_at(values: list[float], at: int) -> Turn:
    """From a rotation matrix by rows, through its largest component (Shepperd 1978)."""
    a, b, c = vec_at(values, at), vec_at(values, at + 3), vec_at(values, at + 6)
    trace = a.x + b.y + c.z
    if trace > 0:
        w, v = 1 + trace, Vec(c.y - b.z, a.z - c.x, b.x - a.y)
    elif a.x > b.y and a.x > c.z:
        w, v = c.y - b.z, Vec(1 + 2 * a.x - trace, a.y + b.x, a.z + c.x)
    elif b.y > c.z:
        w, v = a.z - c.x, Vec(a.y + b.x, 1 + 2 * b.y - trace, b.z + c.y)
    else:
        w, v = b.x - a.y, Vec(a.z + c.x, b.z + c.y, 1 + 2 * c.z - trace)
    size = math.hypot(w, v.length())
    return Turn(w / size, v.scaled(1 / size))


def euler_turn(roll: float, pitch: float, yaw: float) -> Turn:
    """Yaw about z, then pitch about the new y, then roll about the new x."""
    turn = Turn(math.cos(roll / 2), Vec(math.sin(roll / 2), 0.0, 0.0))
    return turn.turned(Vec(0.0, 1.0, 0.0), pitch).turned(Vec(0.0, 0.0, 1.0), yaw)
