"""The friction and CoP policies of the DCM generalized inverse, in our own form."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot.hierarchy import Level
from surefoot.mechanics import _checks, _supported
from surefoot.mechanics._programs import ranked_optimum
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.spatial import wrench_map

__all__ = ["policy_wrenches"]

_LEAST_SHARE = 1e-4  # so that a contact with no share can still be loaded, at a high price
_LEAST_SIZE = 1e-3  # m: of a point, or across a line


def policy_wrenches(
    patches: Sequence[Patch], about: ArrayLike, net: ArrayLike, shares: ArrayLike
) -> Array:
    """(k, 6) wrenches that sum to `net`, for feet whose loads should be `shares` of the whole.

    Tangential force is shared by load times friction, so each foot uses an equal part of its own.
    Moments are shared by load times size squared. On a level floor, each CoP then stays in its sole
    if the net ZMP is in the support: the loads leave their shares where nothing else would do.
    Elsewhere the sum is still exact, but the cones are yours to test.
    """
    feet, F = _supported.checked_patches(patches), finite_array("net", net, (6,))
    alpha = _checks.checked_shares(shares, len(feet))
    points = np.array([foot.position for foot in feet])
    # About the floor, tangential forces tip nothing.
    floor = alpha @ points
    F = wrench_map([finite_array("about", about, (3,))], floor) @ F
    sizes = np.array([np.ptp(foot.vertices[:, :2], axis=0) for foot in feet]).clip(_LEAST_SIZE)
    wrenches = np.zeros((len(feet), 6))
    loads = alpha
    if F[2] > 0:
        wrenches[:, 2:5] = F[2] * _pressures(feet, floor, F[2:5] / F[2], alpha, sizes)
        loads = wrenches[:, 2] / F[2]
    else:
        wrenches[:, 2] = alpha * F[2]
    grip = loads * np.array([foot.friction for foot in feet])
    grip = grip if grip.any() else loads
    wrenches[:, :2] = np.outer(grip / grip.sum(), F[:2])
    # What is left is the yaw moment, and any tipping that the soles cannot give.
    ease = np.column_stack([loads[:, None] * sizes[:, ::-1] ** 2, grip * (sizes**2).sum(axis=1)])
    wrenches[:, 3:] += (
        ease / ease.sum(axis=0) * (F - wrench_map(points, floor) @ wrenches.ravel())[3:]
    )
    return wrenches


def _pressures(feet: list[Patch], floor: Array, net: Array, alpha: Array, sizes: Array) -> Array:
    """(k, 3) each foot's f_z, n_x and n_y, from loads on its corners, for a `net` of unit load."""
    corners = np.vstack([foot.vertices for foot in feet])
    owner = np.repeat(np.arange(len(feet)), [len(foot.points) for foot in feet])

    def sums(origin: Array) -> Array:
        x, y, _ = (corners - origin).T
        return np.array([np.ones(len(corners)), y, -x])

    own = np.array([sums(foot.position) * (owner == index) for index, foot in enumerate(feet)])
    ease = np.sqrt(alpha.clip(_LEAST_SHARE))[:, None] * sizes[:, ::-1]
    levels = [
        Level(np.eye(len(corners)), 0, None),
        Level(sums(floor)[:1], 1, 1),
        Level(sums(floor)[1:], net[1:], net[1:]),
        Level(own[:, 0], alpha, alpha),
        Level((own[:, 1:] / ease[:, :, None]).reshape(-1, len(corners)), 0, 0),
    ]
    return own @ ranked_optimum("the sharing of the pressure", levels).clip(0)
