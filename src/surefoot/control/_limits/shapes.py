"""Obstacles, as the controller is told of them."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import as_quaternion, matrix_of
from surefoot.control._parameters import HasParameters, Layout, Vector
from surefoot.errors import InputError

_GEOM = mujoco.mjtGeom


class Shape(HasParameters):
    """A convex solid in the world. Make one with `sphere`, `capsule`, `box` or `plane`.

    The constructor itself is private.

    Attributes:
        position: (3,) of its centre, in m. Set it to move the shape.
        velocity: (3,) in m/s. Set it too while the shape moves, so that the robot yields in time.
    """

    __slots__ = ("_name", "_rotation", "_size", "_type")
    _layout = Layout({"position": slice(0, 3), "velocity": slice(3, 6)}, {})
    position, velocity = Vector(), Vector()

    def __init__(
        self, kind: mujoco.mjtGeom, size: ArrayLike, position: ArrayLike, turn: Array, name: str
    ) -> None:
        self._type, self._size, self._name = kind, np.array(size, dtype=float), str(name)
        self._parameters = np.zeros(self._layout.size)
        self.position = finite_array("a shape's position", position, (3,))
        self._rotation = matrix_of(turn)

    @classmethod
    def sphere(cls, center: ArrayLike, radius: float, *, name: str = "sphere") -> "Shape":
        """Sizes are in m."""
        size = (number("radius", radius, above=0), 0, 0)
        return cls(_GEOM.mjGEOM_SPHERE, size, center, _along((0, 0, 1)), name)

    @classmethod
    def capsule(
        cls, start: ArrayLike, end: ArrayLike, radius: float, *, name: str = "capsule"
    ) -> "Shape":
        """All within `radius` of the segment from `start` to `end`."""
        a, b = finite_array("start", start, (3,)), finite_array("end", end, (3,))
        if (a == b).all():
            return cls.sphere(a, radius, name=name)
        size = (number("radius", radius, above=0), float(np.linalg.norm(b - a)) / 2, 0)
        return cls(_GEOM.mjGEOM_CAPSULE, size, (a + b) / 2, _along(b - a), name)

    @classmethod
    def box(
        cls,
        center: ArrayLike,
        size: ArrayLike,
        *,
        orientation: ArrayLike = (1.0, 0.0, 0.0, 0.0),
        name: str = "box",
    ) -> "Shape":
        """`size` is the whole length of its three edges; `orientation` a quaternion or a matrix."""
        edges = finite_array("size", size, (3,))
        if not (edges > 0).all():
            raise InputError(f"a box's size must be three lengths above 0, not {edges}")
        return cls(_GEOM.mjGEOM_BOX, edges / 2, center, as_quaternion(orientation), name)

    @classmethod
    def plane(cls, point: ArrayLike, normal: ArrayLike, *, name: str = "plane") -> "Shape":
        """All that lies behind a plane, whose normal points at the robot."""
        direction = finite_array("normal", normal, (3,))
        if not direction.any():
            raise InputError("normal must not be zero")
        return cls(_GEOM.mjGEOM_PLANE, (0, 0, 1), point, _along(direction), name)

    def __repr__(self) -> str:
        return f"<Shape {self._name!r} at {self.position}>"


def _along(direction: ArrayLike) -> Array:
    """The quaternion that turns z onto a direction."""
    turn = np.empty(4)
    mujoco.mju_quatZ2Vec(turn, np.array(direction, dtype=float))
    return turn
