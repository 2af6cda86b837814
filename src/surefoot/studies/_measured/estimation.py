"""Bounded least squares on costly residuals, and its uncertainty when they are correlated."""

from collections.abc import Callable

import numpy as np

from surefoot._arguments import Array

# Parameters here run from 0 to 1. Contacts make the residuals rough, so the differences are wide.
_DIFFERENCE = 2e-3
_TOLERANCE = 1e-4
_MOST_STEPS = 20
_RANK = 1e-6  # of the largest singular value, below which a direction is not determined

Residuals = Callable[[list[Array]], list[Array]]


def minimise(residuals: Residuals, start: Array) -> tuple[Array, Array, Array, bool]:
    """The best parameters, their residuals and Jacobian, and whether the search converged.

    `residuals` takes several points at once, so that it can run them side by side.
    """
    from scipy.optimize import least_squares

    def jacobian(x: Array) -> Array:
        steps = np.where(x + _DIFFERENCE > 1, -_DIFFERENCE, _DIFFERENCE)
        centre, *others = residuals([x, *(x + np.diag(steps))])
        return (np.array(others) - centre).T / steps

    # Moved off the origin, from which SciPy would size its first step and its tolerance.
    found = least_squares(
        lambda y: residuals([y - 1])[0],
        start + 1,
        lambda y: jacobian(y - 1),
        bounds=(1, 2),
        xtol=_TOLERANCE,
        ftol=_TOLERANCE / 100,
        max_nfev=_MOST_STEPS,
    )
    return found.x - 1, found.fun, found.jac, bool(found.success)


def standard_errors(J: Array, r: Array, blocks: np.ndarray) -> Array:
    """By the jackknife: how far the linearised fit moves when each block of rows is left out.

    Unlike the usual σ²(JᵀJ)⁻¹, which it never undercuts, this allows any correlation within a
    block. It is infinite for a parameter that the rows do not determine.
    """
    _, singular, directions = np.linalg.svd(J, full_matrices=False)
    seen = singular > _RANK * singular.max(initial=0.0)
    basis = directions[seen].T
    A, labels = J @ basis, np.unique(blocks)
    moves = [basis @ np.linalg.lstsq(A[blocks != b], r[blocks != b])[0] for b in labels]
    jackknife = (len(labels) - 1) * np.var(moves, axis=0)
    usual = r @ r / max(len(r) - seen.sum(), 1) * np.square(basis / singular[seen]).sum(axis=1)
    free = np.square(basis).sum(axis=1) < 1 - 1e-4
    return np.where(free, np.inf, np.sqrt(np.maximum(jackknife, usual)))
