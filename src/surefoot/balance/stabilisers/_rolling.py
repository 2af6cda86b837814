"""The stabiliser for feet that roll."""

from dataclasses import dataclass, replace

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._situation import Situation
from surefoot.balance.stabilisers._momentum import Cmp, RelativeMomentum

_LEAST_ROOM = 0.01  # share of the CoM's height that an edge always leaves beyond the reference


@dataclass(kw_only=True)
class RollingFeet(RelativeMomentum):
    """`RelativeMomentum`, until a loaded sole rolls about an edge: its own, or the ground's.

    That edge then bounds the support, until the next reset. The sole is turned back about it, while
    the base keeps its attitude and the limbs above it take up the angular momentum, as in `Cmp`.
    The ground must be still.

    Attributes:
        tilt: From which a sole counts as rolling, in rad.
        flatten_rate: At which its tilt is driven to zero.
        margin: Kept from the edge, as a share of the CoM's height.
    """

    tilt: float = 0.02
    flatten_rate: float = 3.0
    margin: float = 0.008

    def reset(self, situation: Situation) -> None:
        self._edges: list[tuple[Array, float]] = []
        self._swing, self._begun = Cmp(), False  # by what watches the soles
        self._swing.reset(situation)

    def _bound(self, outwards: Array, offset: float) -> None:
        """The ground bears only where `outwards` · p ≤ `offset`."""
        self._edges.append((outwards, offset))

    def pivot(self, situation: Situation) -> Array:
        if not self._edges:
            return super().pivot(situation)
        support, z = situation.support, situation.height
        for outwards, offset in self._edges:
            least = float(outwards @ situation.reference) + _LEAST_ROOM * z
            support = _cut(support, outwards, max(offset - self.margin * z, least))
        return self._swing.pivot(replace(situation, support=support))

    def zmp(self) -> Array | None:
        return self._swing.zmp()


def _cut(polygon: Array, outwards: Array, offset: float) -> Array:
    """What a half-plane leaves of a convex polygon; all of it, if that would be nothing."""
    beyond, kept = polygon @ outwards - offset, []
    for here, there in zip(range(-1, len(polygon) - 1), range(len(polygon)), strict=True):
        if beyond[here] * beyond[there] < 0:
            share = beyond[here] / (beyond[here] - beyond[there])
            kept.append(polygon[here] + share * (polygon[there] - polygon[here]))
        if beyond[there] <= 0:
            kept.append(polygon[there])
    return np.array(kept) if kept else polygon
