"""Scalar geometry for each tick. Points on the ground are complex numbers, x + iy.

Multiplying by `facing(yaw)` turns a point, and dividing takes it into that heading's axes.
"""

import cmath
import functools
import math

facing = functools.partial(cmath.rect, 1.0)  # the unit vector at a yaw


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def wrapped(angle: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle, math.tau)


def shortened(vector: complex, most: float) -> complex:
    length = abs(vector)
    return vector if length <= most else vector * (most / length)


def boxed(point: complex, half: complex) -> complex:
    """The nearest point of the rectangle with corners ±half."""
    x, y, X, Y = point.real, point.imag, half.real, half.imag
    return complex(-X if x < -X else X if x > X else x, -Y if y < -Y else Y if y > Y else y)


def along(vector: complex, axis: complex) -> float:
    """The multiple of `axis` nearest to `vector`."""
    return (vector / axis).real if axis else 0.0


def smoothstep(share: float) -> float:
    """Rises from 0 to 1 over [0, 1], level at both ends."""
    return 0.0 if share <= 0 else 1.0 if share >= 1 else share * share * (3 - 2 * share)


def euler_quaternion(roll: float, pitch: float, yaw: float) -> tuple[float, float, float, float]:
    """Yaw about z, then pitch about the new y, then roll about the new x."""
    a, b = cmath.rect(math.cos(pitch / 2), yaw / 2), 1j * cmath.rect(math.sin(pitch / 2), yaw / 2)
    if roll:
        cosine, sine = math.cos(roll / 2), math.sin(roll / 2)
        a, b = cosine * a - sine * b, cosine * b + sine * a
    return a.real, b.real, b.imag, a.imag
