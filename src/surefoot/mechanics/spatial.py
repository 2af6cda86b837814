"""Moving wrenches and twists between points, and the null spaces that every subject uses."""

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array

__all__ = [
    "GRAVITY",
    "null_basis",
    "null_projector",
    "pseudoinverse",
    "skew",
    "wrench_map",
    "wrench_transform",
]

GRAVITY = 9.81
"""m/s², wherever no model supplies its own."""

# Singular values below this share of the scale count as zero: far above the rounding error of
# a Jacobian (1e-15), far below any leverage that a robot can use.
_RANK_TOLERANCE = 1e-10


def skew(r: ArrayLike) -> Array:
    """The (3, 3) matrix [r]× for which `skew(r) @ f` is r × f."""
    x, y, z = np.asarray(r, dtype=float)
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def wrench_transform(offset: ArrayLike) -> Array:
    """T(r), (6, 6): moves a wrench applied at `offset` (m) to the reference point.

    Its transpose moves a twist from the reference point to `offset`.
    """
    transform = np.eye(6)
    transform[3:, :3] = skew(offset)
    return transform


def wrench_map(points: ArrayLike, about: ArrayLike) -> Array:
    """G, (6, 6k): sums the stacked wrenches applied at `points` (k, 3) about the point `about`."""
    offsets = finite_array("points", points, (None, 3)) - finite_array("about", about, (3,))
    return np.hstack([np.zeros((6, 0)), *map(wrench_transform, offsets)])


def _rank(singular_values: Array, scale: float | None = None) -> int:
    reference = singular_values.max(initial=0.0) if scale is None else scale
    return int(np.count_nonzero(singular_values > _RANK_TOLERANCE * reference))


def pseudoinverse(matrix: ArrayLike, *, scale: float | None = None) -> Array:
    """A⁺. Singular values below 1e-10 of `scale` (by default the largest) count as zero."""
    U, s, Vt = np.linalg.svd(finite_array("matrix", matrix, (None, None)), full_matrices=False)
    rank = _rank(s, scale)
    return (Vt[:rank].T / s[:rank]) @ U[:, :rank].T


def null_basis(matrix: ArrayLike) -> Array:
    """Z, (columns, nullity): an orthonormal basis of the vectors that `matrix` maps to zero."""
    _, s, Vt = np.linalg.svd(finite_array("matrix", matrix, (None, None)))
    return Vt[_rank(s) :].T


def null_projector(matrix: ArrayLike) -> Array:
    """N(A) = I − A⁺A, the orthogonal projector onto the null space of `matrix`."""
    basis = null_basis(matrix)
    return basis @ basis.T


def _in_order(levels: list[tuple[Array, Array]], basis: Array) -> Array:
    """The shortest y that best gives A `basis` y = b for each (A, b), the first ones first."""
    y, free = np.zeros(basis.shape[1]), np.eye(basis.shape[1])
    size = np.linalg.norm(basis, axis=0).max(initial=0.0)
    for A, b in levels:
        rows = A @ basis
        U, s, Vt = np.linalg.svd(rows @ free)
        # Against A's own size: after a conflict, all that is left of the product is rounding.
        rank = _rank(s, float(np.linalg.norm(A) * size))
        y = y + free @ (Vt[:rank].T @ (U[:, :rank].T @ (b - rows @ y) / s[:rank]))
        free = free @ Vt[rank:].T
    return y


def _signed(axes: Array) -> Array:
    """Columns whose signs were arbitrary, each turned so that its largest entry is positive."""
    sizes = np.abs(axes)
    leading = (sizes >= (1 - 1e-9) * sizes.max(axis=0, initial=0.0)).argmax(axis=0)
    return axes * np.where(axes[leading, np.arange(axes.shape[1])] < 0, -1.0, 1.0)
