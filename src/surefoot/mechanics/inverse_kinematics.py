"""Prioritised inverse kinematics: velocities for ranked tasks, and changing the ranks smoothly."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.errors import InputError
from surefoot.hierarchy import Level
from surefoot.mechanics import _checks
from surefoot.mechanics._programs import ranked_optimum
from surefoot.mechanics.chains import mixed_quasivelocity
from surefoot.mechanics.momentum import centroidal
from surefoot.mechanics.spatial import _in_order

__all__ = [
    "bounded_velocity",
    "prioritised_velocity",
    "relative_momentum_velocity",
    "reordered_velocity",
    "resolved_momentum",
]

_MAX_FADING = 10  # each task in transition doubles the solves


def prioritised_velocity(
    tasks: Sequence[tuple[ArrayLike, ArrayLike]], *, preferred: ArrayLike | None = None
) -> Array:
    """Siciliano and Slotine's (1991) recursion, for pairs (J_k, V_k), the most important first.

    It needs no iteration and takes no inequalities. Of the best velocities it returns the one
    nearest to `preferred`, zero by default. With a − J̇ν for V_k, it gives accelerations.
    """
    if not len(tasks):
        raise InputError("tasks must hold at least one pair of a Jacobian and a velocity")
    size = _checks.checked_matrix("task 0's jacobian", tasks[0][0]).shape[1]
    start = _checks.checked_vector("preferred", preferred, size)
    levels = []
    for index, (jacobian, velocity) in enumerate(tasks):
        J = _checks.checked_matrix(f"task {index}'s jacobian", jacobian, size)
        levels.append(
            (J, _checks.checked_vector(f"task {index}'s velocity", velocity, len(J)) - J @ start)
        )
    return start + _in_order(levels, np.eye(size))


def bounded_velocity(levels: Sequence[Level], *, activations: ArrayLike | None = None) -> Array:
    """The same with inequalities, `lower <= J q̇ <= upper`, at any rank.

    `activations` gives each level a share a from 0 (absent) to 1. A level in between asks for
    a V + (1 − a) J q̇_without, so ramping a inserts or removes it with no jump in q̇. At most
    ten levels may be in between at once.
    """
    if activations is None:
        return _solve(list(levels))
    shares = finite_array("activations", activations, (len(levels),))
    if ((shares < 0) | (shares > 1)).any():
        raise InputError(f"activations must be from 0 to 1, not {shares}")
    if np.count_nonzero(shares % 1) > _MAX_FADING:
        raise InputError(f"at most {_MAX_FADING} levels may be fading at once")
    known: dict[frozenset[int], Array] = {frozenset(): np.zeros_like(_solve(list(levels)))}

    def velocity(present: frozenset[int]) -> Array:
        if present not in known:
            known[present] = _solve([faded(index, present) for index in sorted(present)])
        return known[present]

    def faded(index: int, present: frozenset[int]) -> Level:
        level = levels[index]
        if shares[index] == 1:
            return level
        slack = (1 - shares[index]) * level.violation(velocity(present - {index}))
        return Level(level.A, level.lower + slack, level.upper + slack, pull=level.pull)

    return velocity(frozenset(np.flatnonzero(shares).tolist()))


def reordered_velocity(
    levels: Sequence[Level], source: int, destination: int, progress: float
) -> Array:
    """The velocity while level `source` moves to rank `destination`, as `progress` goes 0 to 1.

    The level fades out of its old rank over the first half, and into its new one over the second.
    """
    stack, shares = list(levels), np.ones(len(levels))
    if not (0 <= source < len(stack) and 0 <= destination < len(stack)):
        raise InputError(f"source and destination must be from 0 to {len(stack) - 1}")
    done = number("progress", progress, at_least=0, at_most=1)
    if done > 0.5:
        stack.insert(destination, stack.pop(source))
    shares[destination if done > 0.5 else source] = abs(2 * done - 1)
    return bounded_velocity(stack, activations=shares)


def resolved_momentum(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    momentum: ArrayLike,
    limbs: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    axes: Sequence[int] = (0, 1, 2, 3, 4, 5),
    preferred: ArrayLike | None = None,
) -> Array:
    """ν that serves the `limbs` first, then the momentum (m ċ; L) (Kajita et al. 2003).

    `limbs` are ranked pairs (J, V): the contacts with V = 0, then any free limbs. Only the listed
    `axes` of `momentum` (6,) are commanded.
    """
    rows = list(axes)
    if not set(rows) <= set(range(6)):
        raise InputError(f"axes must be from 0 to 5, not {axes}")
    goal = (
        centroidal(model, data).matrix[rows],
        _checks.checked_vector("momentum", momentum, 6)[rows],
    )
    return prioritised_velocity([*limbs, goal], preferred=preferred)


def relative_momentum_velocity(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    com_velocity: ArrayLike,
    base_spin: ArrayLike,
    limbs: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    relative_spin: ArrayLike | None = None,
    preferred: ArrayLike | None = None,
) -> Array:
    """ν for a commanded ċ and ω_b, in which arm motion emerges unplanned (Nenchev 2018).

    Then come the ranked `limbs`, then Δω = `relative_spin`, then `preferred` (nv,), such as a
    move away from the joints' limits. Δω = 0, the default, is the angular reaction null space;
    Δω = −ω_b gives L = 0. All are in world axes.
    """
    terms, Q = centroidal(model, data), mixed_quasivelocity(model, data)
    commanded = [
        _checks.checked_vector("com_velocity", com_velocity, 3),
        _checks.checked_vector("base_spin", base_spin, 3),
    ]
    relative = terms.locked_inertia @ _checks.checked_vector("relative_spin", relative_spin, 3)
    tasks = [(np.linalg.inv(Q)[:6], np.concatenate(commanded)), *limbs]
    tasks.append((np.pad(terms.coupling, ((0, 0), (6, 0))), relative))
    return prioritised_velocity(tasks, preferred=preferred)


def _solve(levels: list[Level]) -> Array:
    return ranked_optimum("the inverse kinematics", levels)
