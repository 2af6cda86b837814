"""Least squares over a whole motion, in which each row spans at most three knots in a row."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import solveh_banded

from surefoot._arguments import Array

Knots = NDArray[np.intp]
_SPAN = 3
_FADED = 1e-3  # the share of its weight below which a bound is forgotten


class BandedProblem:
    """Minimises Σ w (r + J x)², for x of shape (knots, size), again and again.

    A bound is a row that counts while it is passed. Once it is met it keeps a share `memory` of
    its stiffness from one solve to the next, so that it does not chatter.
    """

    def __init__(self, knots: int, size: int, memory: float) -> None:
        self._blocks = np.zeros((knots, size, _SPAN + 1, size))  # the upper band, by rows
        self._gradient = np.zeros((knots, size))
        self._memory, self._stiffness = memory, dict[str, Array]()

    def add(self, first: Knots, jacobians: list[Array], errors: Array, weights: ArrayLike) -> None:
        """Rows (m, r) that start at the distinct knots `first` (m,).

        Each Jacobian (m, r, k) is by the first k unknowns of one knot, from `first` on.
        """
        weights = np.broadcast_to(weights, errors.shape)
        used = weights.any(axis=1)
        first, errors, weights = first[used], errors[used], weights[used]
        parts = [each[used] for each in jacobians]
        for i, part in enumerate(parts):
            weighted, k = (part * weights[..., None]).mT, part.shape[2]
            self._gradient[first + i, :k] += (weighted @ errors[..., None])[..., 0]
            for j in range(i, len(parts)):
                self._blocks[first + i, :k, j - i, : parts[j].shape[2]] += weighted @ parts[j]

    def add_each(
        self, columns: slice, stencil: tuple[float, ...], errors: Array, weights: ArrayLike
    ) -> None:
        """A row for each knot and each of some unknowns: its sum over a stencil of knots."""
        count, each = len(errors), np.arange(self._gradient.shape[1])[columns]
        weights = np.broadcast_to(weights, errors.shape)
        for i, factor in enumerate(stencil):
            self._gradient[i : i + count, columns] += factor * weights * errors
            for j in range(i, len(stencil)):
                self._blocks[i : i + count, each, j - i, each] += factor * stencil[j] * weights

    def bound(
        self, name: str, values: Array, lower: ArrayLike, upper: ArrayLike, weight: ArrayLike
    ) -> tuple[Array, Array]:
        """The errors and weights of rows that keep `values` between two bounds."""
        errors = values - np.clip(values, lower, upper)
        kept = np.maximum(errors != 0, self._memory * self._stiffness.get(name, np.zeros(1)))
        self._stiffness[name] = kept = np.where(kept < _FADED, 0.0, kept)
        return errors, kept * np.asarray(weight, dtype=float)

    def solve(self) -> Array:
        """The best x. The rows are then forgotten."""
        knots, size = self._gradient.shape
        rows = self._blocks.reshape(knots, size, -1)
        band = np.empty((knots, size, _SPAN * size))
        for i in range(size):
            band[:, i] = rows[:, i, i : i + _SPAN * size]
        found = solveh_banded(
            band.reshape(knots * size, -1).T,
            -self._gradient.ravel(),
            lower=True,
            overwrite_ab=True,
            check_finite=False,
        )
        self._blocks[:], self._gradient[:] = 0.0, 0.0
        return found.reshape(knots, size)
