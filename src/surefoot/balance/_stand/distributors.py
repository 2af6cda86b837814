"""The wrench distributors of `Balancer`, by name."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surefoot import hierarchy
from surefoot._arguments import Array, unknown_name
from surefoot.mechanics import distribution, exact_cones, load_policies
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.spatial import wrench_map
from surefoot.mechanics.zmp import zmp_from_wrench

# Moments are dear, so that load shifts between contacts before it shifts within one.
_LEVER = 0.05  # share of the CoM's height: the arm at which a moment costs as much as its force


@dataclass(slots=True, eq=False, kw_only=True)
class Demand:
    """A net wrench about the CoM, and all that any distributor needs to share it.

    `torques` gives J_cθ and the torque that the joints would need with no contact wrench.
    """

    patches: list[Patch]
    com: Array
    net: Array
    capture_point: Array
    pivot: Array
    torques: Callable[[], tuple[Array, Array]]

    @property
    def points(self) -> Array:
        return np.array([patch.position for patch in self.patches])

    @property
    def problem(self) -> tuple[Array, Array, Array]:
        return self.points, self.com, self.net

    @property
    def zmp(self) -> Array:
        below = self.points[:, 2].min() - self.com[2]
        offset = zmp_from_wrench(self.net, height=below)
        return self.com[:2] + np.nan_to_num(offset)

    @property
    def weights(self) -> Array:
        height = max(abs(self.com[2] - self.points[:, 2].min()), 1e-3)
        return np.repeat([1.0, 1 / (_LEVER * height)], 3)


def _pyramid(demand: Demand) -> Array:
    """The least wrenches within the inscribed pyramids, as the whole-body solver finds them."""
    cones = [patch.faces() for patch in demand.patches]
    sizes = np.cumsum([0, *(basis.shape[1] for basis, _ in cones)])
    blocks = np.split(np.eye(sizes[-1]), sizes[1:-1])
    to_wrenches = np.vstack([basis @ own for (basis, _), own in zip(cones, blocks, strict=True)])
    faces = np.vstack([faces @ own for (_, faces), own in zip(cones, blocks, strict=True)])
    net = wrench_map(demand.points, demand.com) @ to_wrenches
    cost = np.tile(demand.weights, len(cones))[:, None] * to_wrenches
    force, moment = demand.net[:3], demand.net[3:]
    levels = [
        hierarchy.Level(faces, None, 0),
        hierarchy.Level(net[:3], force, force),
        hierarchy.Level(net[3:], moment, moment),
        hierarchy.Level(cost, 0, 0),
    ]
    found = hierarchy.solve(levels)
    return (to_wrenches @ found.x).reshape(-1, 6)


def _exact_cone(demand: Demand) -> Array:
    patches, com, net = demand.patches, demand.com, demand.net
    return exact_cones.optimal_wrenches(patches, com, net, weights=demand.weights).wrenches


def _pseudoinverse(demand: Demand) -> Array:
    return distribution.distribute(*demand.problem)


def _zmp(demand: Demand) -> Array:
    soles = [patch.vertices[:, :2] for patch in demand.patches]
    shares = distribution.distance_shares(soles, demand.zmp)
    return distribution.shared_wrenches(*demand.problem, shares)


def _proportional(demand: Demand) -> Array:
    shares = distribution.lever_shares(demand.points, demand.zmp)
    return distribution.shared_wrenches(*demand.problem, shares)


def _dcm_inverse(demand: Demand) -> Array:
    shares = distribution.lever_shares(demand.points, demand.capture_point)
    return distribution.generalized_inverse_wrenches(*demand.problem, shares)


def _dcm_policies(demand: Demand) -> Array:
    shares = distribution.lever_shares(demand.points, demand.capture_point)
    return load_policies.policy_wrenches(demand.patches, demand.com, demand.net, shares)


def _vrp_inverse(demand: Demand) -> Array:
    shares = distribution.lever_shares(demand.points, demand.pivot)
    return distribution.generalized_inverse_wrenches(*demand.problem, shares)


def _torque(demand: Demand) -> Array:
    return distribution.least_torque_wrenches(*demand.problem, *demand.torques())


Distributor = Callable[[Demand], Array]

_BY_NAME: dict[str, Distributor] = {
    "pyramid": _pyramid,
    "exact-cone": _exact_cone,
    "pseudoinverse": _pseudoinverse,
    "zmp": _zmp,
    "proportional": _proportional,
    "dcm-inverse": _dcm_inverse,
    "vrp-inverse": _vrp_inverse,
    "torque": _torque,
    "dcm-policies": _dcm_policies,
}

DISTRIBUTORS = tuple(_BY_NAME)
"""The distributors' names, as `Balancer` and study files know them."""


def distributor_named(name: str) -> Distributor:
    if name not in DISTRIBUTORS:
        raise unknown_name("distributor", name, DISTRIBUTORS)
    return _BY_NAME[name]


def share_out(distributor: Distributor, demand: Demand) -> tuple[Array, float]:
    """The (k, 6) wrenches, and how far the worst of them lies outside its cone."""
    wrenches = distributor(demand)
    return wrenches, max(map(Patch.violation, demand.patches, wrenches))
