"""Grasps: what a set of fingers can do to an object, and the forces that do it.

Wrenches act on the object. λ stacks what each contact transmits, in that contact's own axes and
in the order of `contacts.contact_joint`.
"""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot import hierarchy
from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot.errors import InputError
from surefoot.mechanics import cones
from surefoot.mechanics._programs import linear_program
from surefoot.mechanics.contacts import _both_axes, contact_joint
from surefoot.mechanics.spatial import null_basis, wrench_transform

__all__ = [
    "Finger",
    "FingerForces",
    "finger_forces",
    "force_closure",
    "form_closure",
    "grasp_matrix",
    "grasp_quality",
    "hand_jacobian",
]

_UNILATERAL = ("frictionless-point", "hard-finger", "soft-finger")
_PLANE = [0, 1, 5]  # f_x, f_y and n_z
_SIDES = 8  # of the pyramids in which forces are chosen


@dataclass(frozen=True, eq=False)
class Finger:
    """A contact on an object.

    Attributes:
        position: (3,) in m.
        normal: (3,) into the object; the contact frame's z axis.
        kind: Any name that `contacts.contact_joint` knows. Closure, quality and forces need
            "frictionless-point", "hard-finger" or "soft-finger".
        friction: Coulomb coefficient.
        torsional_friction: Of a soft finger: the moment about its normal for each newton, in m.
        tangent: (3,) the contact frame's x axis, along which a line contact lies.
    """

    position: Array
    normal: Array
    _: KW_ONLY
    kind: str = "hard-finger"
    friction: float = 0.5
    torsional_friction: float = 0.005
    tangent: ArrayLike | None = None

    def __post_init__(self) -> None:
        contact_joint(self.kind)
        number("friction", self.friction, above=0)
        number("torsional_friction", self.torsional_friction, above=0)
        object.__setattr__(self, "position", finite_array("position", self.position, (3,)))
        object.__setattr__(self, "normal", _unit("normal", self.normal))
        if self.tangent is not None:
            across = np.cross(self.normal, finite_array("tangent", self.tangent, (3,)))
            along = np.cross(_unit("tangent × normal", across), self.normal)
            object.__setattr__(self, "tangent", along)

    @property
    def rotation(self) -> Array:
        """(3, 3) the contact frame's axes."""
        if self.tangent is not None:
            tangent = np.asarray(self.tangent)
            return np.column_stack([tangent, np.cross(self.normal, tangent), self.normal])
        turn, matrix = np.empty(4), np.empty(9)
        mujoco.mju_quatZ2Vec(turn, self.normal)
        mujoco.mju_quat2Mat(matrix, turn)
        return matrix.reshape(3, 3)

    @property
    def directions(self) -> Array:
        """B_c, (6, c): the wrenches that it transmits, at its position in world axes."""
        return _both_axes(self.rotation) @ contact_joint(self.kind)[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class FingerForces:
    """`wrenches` (k, 6) at the fingers, within their cones; `feasible` if they give the net one."""

    wrenches: Array
    feasible: bool


def grasp_matrix(fingers: Sequence[Finger], about: ArrayLike = (0.0, 0.0, 0.0)) -> Array:
    """G, (6, Σc): the object's wrench about the point `about` is G λ."""
    centre = finite_array("about", about, (3,))
    return np.hstack([wrench_transform(f.position - centre) @ f.directions for f in _some(fingers)])


def hand_jacobian(fingers: Sequence[Finger], jacobians: ArrayLike) -> Array:
    """J_h, (Σc, n), for which J_h θ̇ = GᵀV_o and τ = J_hᵀλ.

    `jacobians` (k, 6, n) give each finger's twist at its contact point, in world axes.
    """
    blocks = finite_array("jacobians", jacobians, (len(_some(fingers)), 6, None))
    return np.vstack([f.directions.T @ J for f, J in zip(fingers, blocks, strict=True)])


def form_closure(fingers: Sequence[Finger], *, planar: bool = False) -> bool:
    """Whether the fingers' normals alone, without friction, forbid every motion, to first order.

    A `planar` object moves only in the xy plane.
    """
    normals = [np.r_[f.normal, np.cross(f.position, f.normal)] for f in _some(fingers)]
    return _positively_span(np.transpose(normals)[_PLANE if planar else slice(None)])


def force_closure(fingers: Sequence[Finger], *, planar: bool = False, sides: int = 16) -> bool:
    """Whether forces within the friction cones can resist every wrench.

    The test is exact in the plane. In space each cone is an inscribed pyramid of `sides` sides,
    so a grasp that passes has closure.
    """
    return _positively_span(_rays(fingers, np.zeros(3), planar, sides))


def grasp_quality(
    fingers: Sequence[Finger],
    about: ArrayLike = (0.0, 0.0, 0.0),
    *,
    length: float | None = None,
    planar: bool = False,
    sides: int = 8,
) -> float:
    """The wrench resisted in the worst direction, when the normal forces sum to one.

    This is Ferrari and Canny's (1992) largest ball; it is zero without force closure. Moments
    are taken `about` a point and divided by `length` in m, by default the furthest finger's arm.
    """
    from scipy.spatial import ConvexHull

    centre = finite_array("about", about, (3,))
    rays = _rays(fingers, centre, planar, sides)
    if not _positively_span(rays):
        return 0.0
    if length is None:
        length = max(math.dist(finger.position, centre) for finger in fingers) or 1.0
    rays[2 if planar else 3 :] /= number("length", length, above=0)
    return float(-ConvexHull(rays.T, qhull_options="QJ").equations[:, -1].max())


def finger_forces(
    fingers: Sequence[Finger], about: ArrayLike, net: ArrayLike, *, least: float = 0.0
) -> FingerForces:
    """The smallest finger wrenches within their cones that give the wrench `net` (6,).

    Each finger presses with at least `least` newtons, where the net wrench leaves room for that.
    If no forces give `net`, they come as near as they can.
    """
    wanted = finite_array("net", net, (6,))
    return Squeezer(fingers, about).solve(wanted, number("least", least, at_least=0))


class Squeezer:
    """`finger_forces` for a grasp that stays the same, warm-started from the last answer."""

    def __init__(self, fingers: Sequence[Finger], about: ArrayLike) -> None:
        from scipy.linalg import block_diag

        self._G = grasp_matrix(fingers, about)
        self._to_wrenches = block_diag(*(finger.directions for finger in fingers))
        local = [contact_joint(finger.kind)[0] for finger in fingers]
        self._normals = block_diag(*(B[2] for B in local))
        faces = [_faces(finger) @ B for finger, B in zip(fingers, local, strict=True)]
        self._cones = hierarchy.Level(block_diag(*faces), None, 0)
        self._last: hierarchy.Solution | None = None

    def solve(self, net: Array, least: float) -> FingerForces:
        levels = [hierarchy.Level(self._G, net, net), hierarchy.Level(self._normals, least, None)]
        self._last = found = hierarchy.solve([self._cones, *levels], self._last)
        missed = np.abs(self._G @ found.x - net).max()
        return FingerForces(
            wrenches=(self._to_wrenches @ found.x).reshape(-1, 6),
            feasible=bool(found.status and missed <= 1e-7 * (1 + np.abs(net).max())),
        )


def _unit(name: str, vector: ArrayLike) -> Array:
    array = finite_array(name, vector, (3,))
    return array / number(f"the length of {name}", np.linalg.norm(array), above=0)


def _some(fingers: Sequence[Finger]) -> Sequence[Finger]:
    if isinstance(fingers, Finger) or not fingers or any(type(f) is not Finger for f in fingers):
        raise InputError("fingers must be a list of at least one Finger")
    return fingers


def _edges(finger: Finger, sides: int) -> Array:
    """(6, m) the edges of a finger's cone in its own axes, each with a unit normal force."""
    if finger.kind not in _UNILATERAL:
        raise unknown_name("kind of finger with a friction cone", finger.kind, _UNILATERAL)
    if finger.kind == "frictionless-point":
        return np.eye(6)[:, 2:3]
    edges = np.vstack([cones.pyramid_rays(finger.friction, sides=sides), np.zeros((3, sides))])
    if finger.kind == "soft-finger":
        twists = [[0, 0, 1, 0, 0, sign * finger.torsional_friction] for sign in (1, -1)]
        edges = np.hstack([edges, np.transpose(twists)])
    return edges


def _faces(finger: Finger) -> Array:
    basis, faces = cones.span_to_faces(_edges(finger, _SIDES), np.eye(6)[2])
    return faces @ basis.T


def _rays(fingers: Sequence[Finger], about: Array, planar: bool, sides: int) -> Array:
    blocks = []
    for finger in _some(fingers):
        axes = finger.rotation
        if planar:
            if abs(finger.normal[2]) > 1e-9:
                raise InputError("in a planar grasp every normal must lie in the xy plane")
            axes = Finger(finger.position, finger.normal, tangent=(0, 0, 1)).rotation
        edges = _both_axes(axes) @ _edges(finger, 4 if planar else sides)
        blocks.append(wrench_transform((finger.position - about) * [1, 1, not planar]) @ edges)
    return np.hstack(blocks)[_PLANE if planar else slice(None)]


def _positively_span(rays: Array) -> bool:
    """Full row rank, and a λ ≥ 1 with G λ = 0."""
    if null_basis(rays.T).size:
        return False
    rows = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    ones, zeros = np.ones(rows.shape[1]), np.zeros(len(rows))
    return linear_program("closure", ones, A_eq=rows, b_eq=zeros, bounds=(1, 1e6)) is not None
