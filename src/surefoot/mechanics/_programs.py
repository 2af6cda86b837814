"""Solvers whose answer is either an optimum or an error, never a point on the way."""

from typing import Any

from surefoot import hierarchy
from surefoot._arguments import Array
from surefoot.errors import SurefootError

_INFEASIBLE, _NUMERICAL_TROUBLE = 2, 4  # statuses of `linprog`


def linear_program(sought: str, cost: Array, **constraints: Any) -> Any:
    """SciPy's `linprog` result, or `None` if nothing meets the constraints.

    Raises:
        SurefootError: If neither was shown. The message names what was `sought`.
    """
    from scipy.optimize import linprog

    found = linprog(cost, **constraints)
    if found.status == _NUMERICAL_TROUBLE:  # The simplex method meets it on two flat feet.
        found = linprog(cost, **constraints, method="highs-ipm")
    if not found.success and found.status != _INFEASIBLE:
        raise SurefootError(f"{sought} was not found: {found.message}")
    return found if found.success else None


def ranked_optimum(sought: str, levels: list[hierarchy.Level]) -> Array:
    """The x of `hierarchy.solve`, which must be the optimum."""
    solution = hierarchy.solve(levels)
    if not solution.status:
        raise SurefootError(f"{sought} was not solved: {solution.status}")
    return solution.x
