"""Where the robot rests on the world."""

import math

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import convex_hull
from surefoot.control._frames import Frame, FrameLike, frame_constants, frame_name
from surefoot.control._parameters import Number, Vector
from surefoot.control._term import (
    Constants,
    Setting,
    Term,
)
from surefoot.errors import InputError
from surefoot.mechanics.cones import contact_cone

_FRICTION = 0.7
_FORCE_SCALE = 3.0  # m/s²: a force that gives the robot this much weighs like 1 rad/s² at a joint
# The wrench's entries that a point, a line along x, and a surface can carry.
_CARRIED = {1: [0, 1, 2], 2: [0, 1, 2, 4, 5], 3: [0, 1, 2, 3, 4, 5]}


class Contact(Term):
    """The base of the three kinds of contact. Each keeps still, and its wrench within its cone.

    Make a `SurfaceContact`, a `LineContact` or a `PointContact`: this constructor is private.

    Attributes:
        name: What the report calls it.
        enabled: Whether the robot rests on it now.
        min_force: The least normal force, in N.
        max_force: The most. Ramp it to load or unload the contact.
        damping: The rate at which any slip is stopped, in 1/s.
        normal: (3,) of the world's surface, pointing at the robot. Zeros mean the frame's z axis.
        velocity: (6,) twist of a moving surface, in world axes.
    """

    __slots__ = ("_centre", "_corners", "_frame", "_friction", "_radius")
    _kind, _unit = "contact", "m/s²"
    damping, min_force, max_force = Number(), Number(), Number(infinite=True)
    normal, velocity = Vector(), Vector()

    def __init__(
        self,
        frame: FrameLike,
        corners: Array,
        friction: float,
        normal: ArrayLike | None,
        name: str | None,
    ) -> None:
        super().__init__(name or f"{frame_name(frame)} contact")
        self._frame = self._centre = frame
        self._corners, self._radius = corners, 0.0
        self._friction = number("friction", friction, above=0)
        self.damping, self.max_force = 30.0, math.inf
        if normal is not None:
            self.normal = finite_array("normal", normal, (3,))
            if not self.normal.any():
                raise InputError("normal must not be zero")

    @property
    def frame(self) -> FrameLike:
        """Where it is."""
        return self._frame

    def _faces(self) -> Array:
        """(faces, 6) of its cone."""
        basis, faces = contact_cone(self._corners, self._friction)
        return faces @ basis.T

    def _cone_labels(self) -> list[str]:
        """What crossing each face of its cone would mean, then the bound on its normal force."""
        uses = np.abs(self._faces()) > 1e-9
        kinds = ["twisting" if f[5] else "tipping" if f[3:].any() else "slipping" for f in uses]
        return [*kinds, "normal force"]

    def _bind(self, setting: Setting) -> Constants:
        carried = _CARRIED[min(len(self._corners), 3)]
        faces = self._faces()[:, carried]
        # Moments are dear, so that load shifts between contacts before it shifts within one.
        half_length, half_width = np.ptp(self._corners, axis=0) / 2
        levers = np.array([1, 1, 1, half_width, half_length, 0.5 * max(half_length, half_width)])
        return {
            **frame_constants(setting.kinematics.model, self._centre),
            "radius": self._radius,
            "unknowns": len(carried),
            "basis": np.eye(6)[:, carried],
            "scale": _FORCE_SCALE * setting.kinematics.robot.mass * levers[carried],
            "faces": faces,
            "corners": self._corners,
        }


class SurfaceContact(Contact):
    """A flat patch, such as a sole or a palm, that neither slips nor tips.

    Args:
        frame: Its z axis points from the surface into the robot.
        polygon: (k, 2) corners in the frame's xy plane, in m. By default, a foot's own.
        friction: The coefficient counted on.
        normal: (3,) of the world's surface. By default, the frame's z axis.
        name: For the report.
    """

    __slots__ = ()

    def __init__(
        self,
        frame: FrameLike,
        *,
        polygon: ArrayLike | None = None,
        friction: float = _FRICTION,
        normal: ArrayLike | None = None,
        name: str | None = None,
    ) -> None:
        polygon = getattr(frame, "polygon", None) if polygon is None else polygon
        if polygon is None:
            raise InputError(f"{frame_name(frame)!r} is not a foot, so give its contact a polygon")
        corners = convex_hull(finite_array("polygon", polygon, (None, 2)))
        if len(corners) < 3:
            raise InputError("polygon spans no area; use a LineContact or a PointContact")
        super().__init__(frame, corners, friction, normal, name)


class LineContact(Contact):
    """An edge, such as a heel or a toe, about which the body may roll.

    Args:
        frame: A site's or body's name, a foot, a hand, or a `Frame`.
        ends: (2, 2) the edge's ends in the frame's xy plane, in m.
        friction: The coefficient counted on.
        normal: (3,) of the world's surface.
        name: For the report.
    """

    __slots__ = ()

    def __init__(
        self,
        frame: FrameLike,
        *,
        ends: ArrayLike,
        friction: float = _FRICTION,
        normal: ArrayLike = (0.0, 0.0, 1.0),
        name: str | None = None,
    ) -> None:
        start, end = finite_array("ends", ends, (2, 2))
        half = float(np.linalg.norm(end - start)) / 2
        if half == 0:
            raise InputError("the ends coincide; use a PointContact")
        super().__init__(frame, np.array([[-half, 0], [half, 0]]), friction, normal, name)
        turn = math.atan2(end[1] - start[1], end[0] - start[0]) / 2
        self._centre = Frame(
            frame,
            offset=(*(start + end) / 2, 0.0),
            orientation=(math.cos(turn), 0.0, 0.0, math.sin(turn)),
        )


class PointContact(Contact):
    """A point or a ball, such as a knee, a fist or a quadruped's foot, that may turn freely.

    Args:
        frame: At the point, or at the ball's centre.
        radius: Of the ball, in m.
        friction: The coefficient counted on.
        normal: (3,) of the world's surface.
        name: For the report.
    """

    __slots__ = ()

    def __init__(
        self,
        frame: FrameLike,
        *,
        radius: float = 0.0,
        friction: float = _FRICTION,
        normal: ArrayLike = (0.0, 0.0, 1.0),
        name: str | None = None,
    ) -> None:
        super().__init__(frame, np.zeros((1, 2)), friction, normal, name)
        self._radius = number("radius", radius, at_least=0)


def foot_contact(foot: FrameLike) -> Contact:
    """The contact that a foot makes with its whole sole."""
    polygon = getattr(foot, "polygon", None)
    if polygon is None:
        raise InputError(
            f"a contact is a foot, a SurfaceContact, a LineContact or a PointContact, not {foot!r}"
        )
    corners = convex_hull(np.asarray(polygon, dtype=float))
    if len(corners) > 2:
        return SurfaceContact(foot)
    return LineContact(foot, ends=corners) if len(corners) == 2 else PointContact(foot)
