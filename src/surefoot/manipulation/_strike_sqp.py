"""The search that every stage of planning a strike uses: SciPy's SLSQP, held to its word."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from surefoot._arguments import Array

_SLACK = 1e-3  # by which a solution may miss a constraint, in that constraint's own unit
_TOLERANCE = 1e-4  # of the cost
_DIFFERENCE = 1e-6  # the step that gives slopes
_RUNS = 4
# An inequality can be zero whatever the unknowns are, as when a follow-through runs along the
# target's plane. Its slopes are then rounding noise, which the solver would take for a wall in
# some direction. Eased by far more than that noise, it is never active.
_EASE = 1e-6

Terms = tuple[float, Array, Array]


class Optimum(NamedTuple):
    """The best point met that keeps the constraints, and whether it was shown to be the best."""

    x: Array
    converged: bool


def minimise(
    terms: Callable[[Array], Terms], start: Array, bounds: Array, iterations: int
) -> Optimum | None:
    """By SQP, where `terms` gives the cost, what must be zero and what must be at least zero.

    SLSQP reports success after any one short step, also far from an optimum. So it is run again
    from its best point, for up to `iterations` each time, until a run succeeds and gains nothing.
    The answer is `None` if two runs meet no point that keeps the constraints.
    """
    from scipy.optimize import minimize

    seen: dict[bytes, Terms] = {}

    def term(which: int) -> Callable[[Array], Any]:
        def get(x: Array) -> Any:
            if (key := x.tobytes()) not in seen:
                seen[key] = terms(x)
            return seen[key][which]

        return get

    x, least = start.clip(*bounds.T), np.inf
    constraints = [{"type": "ineq", "fun": lambda x: term(2)(x) + _EASE}]
    if np.size(term(1)(x)):
        independent = _independent(lambda x: terms(x)[1], x)
        constraints.append({"type": "eq", "fun": lambda x: term(1)(x) @ independent})
    options = {"maxiter": iterations, "ftol": _TOLERANCE, "eps": _DIFFERENCE}
    for run in range(_RUNS):
        found = minimize(
            term(0), x, method="SLSQP", bounds=bounds, constraints=constraints, options=options
        )
        kept = {
            key: cost
            for key, (cost, zero, positive) in seen.items()
            if np.abs(zero).max(initial=0.0) < _SLACK and positive.min() > -_SLACK
        }
        if not kept:
            if run:
                return None
            x = found.x
            continue
        best = min(kept, key=kept.__getitem__)
        x, gain, least = np.frombuffer(best).copy(), least - kept[best], kept[best]
        if gain < 10 * _TOLERANCE and found.success:
            return Optimum(x, converged=True)
        if not gain:  # Another run would only repeat this one.
            break
    return Optimum(x, converged=False)


def _independent(equalities: Callable[[Array], Array], start: Array) -> Array:
    """Columns that combine the equalities into independent ones.

    SLSQP gives up on equalities that depend on each other, as those of a planar arm do. They are
    judged a little way from the start, which may be a singular posture.
    """
    from scipy.optimize import approx_fprime

    slopes = approx_fprime(start + 0.1 * np.cos(np.arange(len(start))), equalities, _DIFFERENCE)
    U, sizes, _ = np.linalg.svd(np.atleast_2d(slopes), full_matrices=False)
    return U[:, sizes > 1e-6]
