"""The static stability region (Bretl and Lall 2008): where the CoM can rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot._geometry import polygons
from surefoot.mechanics import _checks, _supported, rigid_body
from surefoot.mechanics._programs import linear_program
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.spatial import wrench_map

__all__ = ["Region", "stability_region", "torque_limited_region"]

_Rows = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class Region:
    """A convex set of horizontal CoM positions.

    Attributes:
        vertices: (n, 2), counter-clockwise, all within the true region; none if it is empty.
        bounded: False if the region reaches the edge of the searched square, where it is cut.
    """

    vertices: Array
    bounded: bool

    @property
    def empty(self) -> bool:
        """The contacts cannot hold the robot still anywhere."""
        return not len(self.vertices)

    @property
    def area(self) -> float:
        """In m²."""
        x, y = self.vertices.T
        return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2

    def margin(self, point: ArrayLike) -> float:
        """Distance in m from `point` (2,) to the region's edge; negative outside."""
        place = finite_array("point", point, (2,))
        return -np.inf if self.empty else polygons.margin(self.vertices, place)


def stability_region(
    patches: Sequence[Patch], *, sides: int = 16, tolerance: float = 1e-4, extent: float = 10.0
) -> Region:
    """Where the contacts can carry the robot's weight within their friction cones.

    Args:
        patches: The contacts. The region does not depend on the robot's mass.
        sides: Of the pyramid inscribed in each cone.
        tolerance: The true edge is nowhere more than this many metres beyond the one returned.
        extent: The search stays this many metres from the contacts' centre on each axis.
    """
    contacts = _supported.checked_patches(patches)
    unlimited = np.zeros((0, 6 * len(contacts))), np.zeros(0), np.zeros(0)
    return _project(contacts, unlimited, sides, tolerance, extent)


def torque_limited_region(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    patches: Sequence[Patch],
    torque_limits: ArrayLike,
    *,
    sides: int = 16,
    tolerance: float = 1e-4,
    extent: float = 10.0,
) -> Region:
    """The part of `stability_region` in which τ = h_θ − J_cθᵀF is within `torque_limits` too.

    The Jacobians are those of the posture in `data`, which should be at rest. So the region is
    exact at that posture's own CoM and an estimate away from it.
    """
    _checks.floating(model)
    contacts = _supported.checked_patches(patches)
    limits = _supported.checked_limits(model, torque_limits)
    to_torque, undriven = _supported.torque_map(model, data)
    J = _supported.patch_jacobian(model, data, contacts)
    undriven = _supported.split_undriven(undriven, J)[0]
    # The base's own rows are left to the CoM, which is the unknown; passive joints carry nothing.
    _, spread, passive = np.linalg.svd(undriven[:, 6:], full_matrices=False)
    passive = np.pad(passive[spread > 0.5], ((0, 0), (6, 0)))
    bounded = np.isfinite(limits)
    rows = np.vstack([to_torque[bounded], passive])
    room = np.concatenate([limits[bounded], np.zeros(len(passive))])
    weight = model.body_subtreemass[rigid_body._root(model)] * np.linalg.norm(model.opt.gravity)
    load = weight * rows @ J.T
    own = rows @ rigid_body.bias_forces(model, data)
    return _project(contacts, (load, own - room, own + room), sides, tolerance, extent)


def _project(
    patches: list[Patch], limits: _Rows, sides: int, tolerance: float, extent: float
) -> Region:
    """The CoM positions for which unit weight has wrenches within the cones and `limits`."""
    from scipy.linalg import block_diag

    near, far = number("tolerance", tolerance, at_least=1e-8), number("extent", extent, above=0)
    places = np.array([patch.position for patch in patches])
    centre = places.mean(axis=0)
    rays = block_diag(*[patch.rays(sides=sides) for patch in patches])
    net = wrench_map(places, centre) @ rays
    com = np.array([-net[4], net[3]])
    load = limits[0] @ rays
    rows = np.vstack([com, -com, load, -load])
    bounds = np.concatenate([np.full(4, far), limits[2], -limits[1]])

    def furthest(direction: Array) -> Array | None:
        found = linear_program(
            "the stability region",
            -direction @ com,
            A_ub=rows,
            b_ub=bounds,
            A_eq=net[[0, 1, 2, 5]],
            b_eq=(0, 0, 1, 0),
        )
        return None if found is None else com @ found.x

    vertices = _outline(furthest, near)
    bounded = bool(np.abs(vertices).max(initial=0.0) < far * (1 - 1e-6))
    return Region(vertices=vertices + centre[:2], bounded=bounded)


def _outline(furthest: Callable[[Array], Array | None], tolerance: float) -> Array:
    """Push each edge of the inner polygon outwards until the outer one is within `tolerance`."""
    found = [point for way in (*np.eye(2), *-np.eye(2)) if (point := furthest(way)) is not None]
    if not found:
        return np.zeros((0, 2))
    hull = polygons.convex_hull(np.round(found, 12))
    edges = list(zip(hull, np.roll(hull, -1, axis=0), strict=True)) if len(hull) > 1 else []
    while edges:
        start, end = edges.pop()
        normal = polygons.half_planes(np.array([start, end]))[0][0]
        point = furthest(normal)
        if point is not None and normal @ (point - start) > tolerance:
            found.append(point)
            edges += [(start, point), (point, end)]
    return polygons.convex_hull(np.round(found, 12))
