"""Two published ways to rank tasks, in plain NumPy: to read, to run, and to check the solver by.

Both take the dynamics H q̈ + h = τ, and give, of all torques that are best for the tasks in their
order, the one of least τᵀH⁻¹τ. Neither damps near a singularity.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.control._explain.report import Cause
from surefoot.hierarchy import Level, solve
from surefoot.mechanics import checked_matrix, checked_vector, positive_definite
from surefoot.mechanics.momentum import generalized_jacobian, reduced_inertia
from surefoot.mechanics.spatial import pseudoinverse

__all__ = ["Feasibility", "feasibility", "operational_space", "recursion", "saturated_pd"]

_ON_BOUND = 1e-9  # of a row's length


def saturated_pd(
    error: ArrayLike, velocity: ArrayLike, stiffness: float, max_speed: float = math.inf
) -> Array:
    """a = k_d (v − ẋ), where v is k_p e/k_d, shortened to `max_speed`, and k_d = 2√k_p.

    A far target, `error` away, is thus approached along a straight line at a constant speed.
    """
    rate = math.sqrt(number("stiffness", stiffness, above=0))
    v = rate / 2 * finite_array("error", error, (None,))
    v /= max(1.0, math.hypot(*v) / number("max_speed", max_speed, above=0, infinite=True))
    return 2 * rate * (v - checked_vector("velocity", velocity, len(v)))


def recursion(
    inertia: ArrayLike,
    bias: ArrayLike,
    levels: Sequence[Level],
    *,
    constraints: tuple[ArrayLike, ArrayLike] | None = None,
    undriven: Sequence[int] = (),
    torque_limits: ArrayLike | None = None,
    start: ArrayLike | None = None,
) -> Array:
    """The (nv,) torque of Nikolić, Borovac and Raković.

    As in their "Task-Oriented Control for Redundant Robots", an inequality that a task has pressed
    onto its bound is frozen for all lower tasks.

    Args:
        inertia: H, (nv, nv).
        bias: h, (nv,).
        levels: Rows lower <= A q̈ <= upper, highest first.
        constraints: (A₀, b₀) of A₀ q̈ = b₀, holonomic or not, which enter by the equation of
            Udwadia and Kalaba.
        undriven: The degrees of freedom whose torque is zero, such as `range(6)` for a free base.
        torque_limits: (nv,), ranked above all levels.
        start: (nv,) a torque τ₀ to begin from, in place of the paper's zero. The answer is then
            that of least (τ − τ₀)ᵀH⁻¹(τ − τ₀). From zero, the first tasks leave the rest of the
            robot limp, which can by itself put an inequality on its bound and so freeze it.
    """
    H = positive_definite("inertia", inertia)
    n = len(H)
    root = np.linalg.cholesky(H)  # τ = root T
    to_acceleration = np.linalg.inv(root).T
    p = to_acceleration.T @ checked_vector("bias", bias, n)
    A0, b0 = (np.zeros((0, n)), None) if constraints is None else constraints
    B0 = checked_matrix("the constraints' rows", A0, n) @ to_acceleration
    T0 = to_acceleration.T @ checked_vector("start", start, n)
    Tc = pseudoinverse(B0) @ (checked_vector("the constraints' values", b0, len(B0)) + B0 @ p)
    Nc = np.eye(n) - pseudoinverse(B0) @ B0

    # Each level as rows in T, beside the size against which their rank is judged.
    size = float(np.linalg.norm(root))
    stack = [(Level(root[list(undriven)], 0, 0), size)]
    if torque_limits is not None:
        stack.append((Level(root, np.negative(torque_limits), torque_limits), size))
    for level in levels:
        B = checked_matrix("a level's rows", level.A, n) @ to_acceleration
        offset, size = B @ (Tc - p), float(np.linalg.norm(B))
        stack.append((Level(B @ Nc, level.lower - offset, level.upper - offset), size))

    stack = [(_shifted(level, T0), size) for level, size in stack]
    T, N = np.zeros(n), np.eye(n)
    frozen, guards = np.zeros((0, n)), list[Level]()
    for level, size in stack:
        equal = level.lower == level.upper
        if equal.all() and not guards:
            T = T + N @ pseudoinverse(level.A @ N, scale=size) @ (level.lower - level.A @ T)
        else:
            T = solve([Level(frozen, frozen @ T, frozen @ T), *guards, level]).x
        missed = np.abs(level.violation(T)) > _ON_BOUND * size
        for rows in [
            level.A[equal | missed],
            *(_on_bound(each, T) for each in guards if equal.any()),
        ]:
            P = rows @ N
            N = N @ (np.eye(n) - pseudoinverse(P, scale=max(size, float(np.linalg.norm(rows)))) @ P)
            frozen = np.vstack([frozen, rows])
        if not equal.all():
            guards.append(level)
    return root @ (T0 + T)


def _shifted(level: Level, origin: Array) -> Level:
    offset = level.A @ origin
    return Level(level.A, level.lower - offset, level.upper - offset)


def _on_bound(level: Level, T: Array) -> Array:
    room = np.minimum(level.A @ T - level.lower, level.upper - level.A @ T)
    return level.A[room <= _ON_BOUND * np.linalg.norm(level.A, axis=1)]


def operational_space(
    inertia: ArrayLike,
    bias: ArrayLike,
    tasks: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    floating: bool = False,
) -> Array:
    """The torque τ = Σ N_prevᵀ τ_k of Sentis and Khatib (2005).

    Args:
        inertia: H, (nv, nv).
        bias: h, (nv,).
        tasks: Pairs of a Jacobian (rows, nv) and its a − J̇ q̇, highest first.
        floating: The first six velocities are those of an undriven base. The law then works on
            the generalized Jacobians and the reduced inertia, and gives (nv − 6,) torques.
            Otherwise all are driven, as for a fixed or a free-flying base.
    """
    H = positive_definite("inertia", inertia)
    h = checked_vector("bias", bias, len(H))
    Js = [checked_matrix("a task's jacobian", J, len(H)) for J, _ in tasks]
    wanted = [
        checked_vector("a task's acceleration", a, len(J))
        for J, (_, a) in zip(Js, tasks, strict=True)
    ]
    if floating:
        sag = np.linalg.solve(H[:6, :6], h[:6])  # less the base's acceleration, with joints held
        wanted = [a + J[:, :6] @ sag for J, a in zip(Js, wanted, strict=True)]
        Js = [generalized_jacobian(J, H) for J in Js]
        H, h = reduced_inertia(H), h[6:] - H[6:, :6] @ sag
    inverse, torque = np.linalg.inv(H), np.zeros(len(H))
    for J, a, (projected, task_inertia) in zip(Js, wanted, _projections(Js, inverse), strict=True):
        torque = torque + projected.T @ task_inertia @ (a - J @ inverse @ (torque - h))
    return torque


def _projections(jacobians: Sequence[Array], inverse: np.ndarray) -> Iterator[tuple[Array, Array]]:
    """J_k|prev and Λ_k|prev, for each task in turn."""
    N = np.eye(len(inverse))
    for J in jacobians:
        projected = J @ N
        size = float(np.linalg.norm(J @ inverse @ J.T))
        task_inertia = pseudoinverse(projected @ inverse @ projected.T, scale=size)
        yield projected, task_inertia
        N = N - inverse @ projected.T @ task_inertia @ projected


@dataclass(frozen=True, kw_only=True, eq=False)
class Feasibility:
    """What a task can still do.

    Attributes:
        eigenvalue_alone: The least eigenvalue of J H⁻¹ Jᵀ.
        eigenvalue: The least of J_k|prev H⁻¹ J_k|prevᵀ, on the generalized Jacobian if floating.
        lost: (directions, rows) the eigenvectors along which that one is zero.
        cause: Why they are lost; `None` if none is.
    """

    eigenvalue_alone: float
    eigenvalue: float
    lost: Array
    cause: Cause | None


def feasibility(
    inertia: ArrayLike,
    jacobians: Sequence[ArrayLike],
    *,
    floating: bool = False,
    tolerance: float = 1e-8,
) -> list[Feasibility]:
    """The eigenvalue test of Sentis and Khatib, for each task in order of rank.

    Args:
        inertia: H, (nv, nv).
        jacobians: Each (rows, nv), highest first.
        floating: As for `operational_space`.
        tolerance: An eigenvalue is zero below this share of the largest of J H⁻¹ Jᵀ.
    """
    H = positive_definite("inertia", inertia)
    tolerance = number("tolerance", tolerance, above=0)
    whole = [checked_matrix("a task's jacobian", J, len(H)) for J in jacobians]
    driven = [generalized_jacobian(J, H) for J in whole] if floating else whole
    inverse = np.linalg.inv(reduced_inertia(H) if floating else H)
    results = []
    for J, free, (projected, _) in zip(whole, driven, _projections(driven, inverse), strict=True):
        alone = np.linalg.eigvalsh(J @ np.linalg.solve(H, J.T))
        values, directions = np.linalg.eigh(projected @ inverse @ projected.T)
        zero = tolerance * alone[-1]
        least = {
            Cause.KINEMATIC_SINGULARITY: alone[0],
            Cause.DYNAMIC_SINGULARITY: np.linalg.eigvalsh(free @ inverse @ free.T)[0],
            Cause.CONFLICT: values[0],
        }
        results.append(
            Feasibility(
                eigenvalue_alone=max(float(alone[0]), 0.0),
                eigenvalue=max(float(values[0]), 0.0),
                lost=directions[:, values <= zero].T,
                cause=next((cause for cause, value in least.items() if value <= zero), None),
            )
        )
    return results
