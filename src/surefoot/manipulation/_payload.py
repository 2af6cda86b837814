"""What is held, and where."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import as_quaternion, matrix_of
from surefoot.control import FrameLike, frame_name, locate
from surefoot.errors import InputError
from surefoot.mechanics import positive_definite
from surefoot.mechanics.spatial import wrench_map
from surefoot.robot import Robot


@dataclass(frozen=True, eq=False)
class Payload:
    """A rigid object. Its frame's origin is its mass centre.

    Attributes:
        mass: In kg.
        inertia: (3, 3) in its own axes, in kg m².
    """

    mass: float
    inertia: Array

    def __post_init__(self) -> None:
        number("mass", self.mass, above=0)
        object.__setattr__(self, "inertia", positive_definite("inertia", self.inertia, 3))

    @classmethod
    def box(cls, mass: float, size: ArrayLike) -> "Payload":
        """An even box whose whole edges are `size` (3,), in m."""
        squares = finite_array("size", size, (3,)) ** 2
        return cls(mass, np.diag(number("mass", mass) * (squares.sum() - squares) / 12))

    @classmethod
    def ball(cls, mass: float, radius: float) -> "Payload":
        """An even ball."""
        return cls(mass, 0.4 * number("mass", mass) * number("radius", radius) ** 2 * np.eye(3))


@dataclass(frozen=True, eq=False)
class Grip:
    """Where one hand or fingertip holds an object, in the object's frame.

    Attributes:
        frame: On the robot: a hand, a site's or body's name, or a `Frame`.
        position: (3,) of that frame's origin, in m.
        orientation: Of that frame, as a quaternion or a rotation matrix, for a grip that carries
            moments. Without one it carries force alone, like a ball joint.
        normal: (3,) into the object, for a grip that presses on a surface.
    """

    frame: FrameLike
    position: ArrayLike
    _: KW_ONLY
    orientation: ArrayLike | None = None
    normal: ArrayLike | None = None

    def __post_init__(self) -> None:
        frame_name(self.frame)
        object.__setattr__(self, "position", finite_array("position", self.position, (3,)))
        if self.orientation is not None:
            object.__setattr__(self, "orientation", matrix_of(as_quaternion(self.orientation)))
        if self.normal is not None:
            normal = finite_array("normal", self.normal, (3,))
            length = number("the length of normal", np.linalg.norm(normal), above=0)
            object.__setattr__(self, "normal", normal / length)


def checked(robot: Robot, payload: Payload, grips: Sequence[Grip]) -> tuple[Grip, ...]:
    """The grips, if the three arguments are what they should be."""
    for name, given, kind in (("robot", robot, Robot), ("payload", payload, Payload)):
        if not isinstance(given, kind):
            raise InputError(f"{name} must be a {kind.__name__}, not {type(given).__name__}")
    if isinstance(grips, Grip) or not grips or not all(isinstance(each, Grip) for each in grips):
        raise InputError("grips must be a list of at least one Grip")
    return tuple(grips)


def grip_matrix(positions: Array, rigid: ArrayLike) -> Array:
    """G, (6, 6k), with zero columns for the moments that a grip does not carry."""
    carried = np.ones((len(positions), 6))
    carried[:, 3:] = np.asarray(rigid)[:, None]
    return wrench_map(positions, np.zeros(3)) * carried.ravel()


def hand_indices(robot: Robot, grips: Sequence[Grip]) -> list[int] | None:
    """For each grip the hand whose sensor feels it, if each has one to itself."""
    owners = {body: index for index, hand in enumerate(robot.hands) for body in hand.bodies}
    bodies = [robot.model.body(locate(robot.model, grip.frame)[0]).name for grip in grips]
    found = [owners[body] for body in bodies if body in owners]
    return found if len(set(found)) == len(grips) else None
