"""Finding the edge about which a sole rolls, and turning the sole back, for `RollingFeet`."""

import math

import numpy as np

from surefoot._arguments import Array
from surefoot.balance._stand.method import Method
from surefoot.balance.stabilisers import RollingFeet
from surefoot.body import Anatomy, Senses, Support, Targets

_FLAT = 0.25  # share of the tilt that counts as rolling, within which a sole is flat again
_LOADED = 0.25  # share of the weight: a foot with less says nothing of the support


class EdgeFinder(Method):
    """Compares each sole with how it lay when the stand began. It needs no force sensor."""

    def __init__(self, anatomy: Anatomy, support: Support, stabiliser: RollingFeet) -> None:
        super().__init__(anatomy, support)
        self._stabiliser = stabiliser

    def complete(self, senses: Senses, targets: Targets, capture: complex, pivot: complex) -> None:
        poses = np.array([senses.sole_pose(index) for index in range(len(senses.feet))])
        centres, normals, commanded = poses[:, :3], poses[:, 5::3], senses.commanded()
        if not self._stabiliser._begun:
            self._stabiliser._begun = True
            self._normals, self._heights = normals, centres[:, 2].copy()
            self._arms: dict[int, Array] = {}  # from the edge to the centre, of each that rolls
        for index, target in enumerate(targets.feet):
            back = np.cross(normals[index], self._normals[index])
            tilt = math.hypot(*back)
            loaded = commanded is not None and commanded[index, 2] > _LOADED * self.anatomy.weight
            if tilt < _FLAT * self._stabiliser.tilt or target.bearing == "air":
                self._heights[index] = centres[index, 2]
                self._arms.pop(index, None)
            elif tilt > self._stabiliser.tilt and loaded and index not in self._arms:
                # A centre that lies d short of the edge has risen by d times the tilt.
                outwards = (normals[index] - self._normals[index])[:2]
                outwards /= math.hypot(*outwards)
                distance = (centres[index, 2] - self._heights[index]) / tilt
                self._stabiliser._bound(outwards, outwards @ centres[index, :2] + distance)
                self._arms[index] = np.append(-distance * outwards, 0.0)
            if index in self._arms:
                spin = self._stabiliser.flatten_rate * self.anatomy.frequency * back
                target.slip = (*np.cross(spin, self._arms[index]), *spin)
