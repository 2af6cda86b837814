"""Why a task is short.

Blockers are found by experiment: the problem is solved again without each in turn. Lost directions
come from the eigenvalue test of Sentis and Khatib (2005), taken in stages to name the cause.
"""

import functools

import numpy as np

from surefoot import hierarchy
from surefoot._arguments import Array
from surefoot.control._explain.report import Blocker, Cause, Report, TaskReport
from surefoot.control._explain.rows import PHYSICS_LEVELS, Block, Rows
from surefoot.mechanics.constraints import constrained_inverse_inertia
from surefoot.mechanics.spatial import null_basis

_ROUNDING = 1e-7  # of a row's length times the size of the answer
# A row is met if it lacks less than this acceleration, in rad/s², would give it. The row's own
# length turns that into its own unit. Under a stiffness of 100/s² it stands for 1 µrad.
_NEGLIGIBLE = 1e-4
_RELIEF = 0.05  # the share of a shortfall that must go with a blocker
# Of a task's largest singular value: a direction weaker than the first is gone, and one weaker than
# the second is where damping starts to give up an ordinary demand.
_GONE, _WEAK = 1e-7, 0.06
_CLIPPED = 1e-6  # N m


def explain(problem: Rows) -> Report:
    """The report of a tick."""
    lower, upper = problem._lower, problem._upper
    usable = np.isfinite(problem._A).all(axis=1) & (lower <= upper)
    usable &= (lower < np.inf) & (upper > -np.inf)
    if problem.status == "invalid_input":
        culprits = [block.name for block in problem._blocks if not usable[block.rows].all()]
        who = ", ".join(culprits) or "a load, or an answer too large for floating point"
        note = f"The command only damps the joints. Not finite, or with crossed bounds: {who}."
        return Report(status=problem.status, notes=(note,))
    analysis = _Analysis(problem)
    entries = [analysis.entry(block) for block in problem._blocks]
    ranks = range(len(problem._sizes) - PHYSICS_LEVELS)
    torque = problem.torque()
    excess = np.abs(torque - np.clip(torque, *problem._torque_range))
    return Report(
        status=problem.status,
        notes=tuple(problem._notes),
        levels=tuple(tuple(each for each in entries if each.rank == rank) for rank in ranks),
        physics=tuple(each for each in entries if each.rank is None),
        clipped=tuple(problem.joint_names[i] for i in np.flatnonzero(excess > _CLIPPED)),
    )


class _Analysis:
    def __init__(self, problem: Rows) -> None:
        self.problem = p = problem
        self._values = p._A @ p.x
        size = max(1.0, np.abs(p.x).max(), np.abs(p._center).max())
        self._lengths = np.linalg.norm(p._A, axis=1)
        slack = _ROUNDING * size * self._lengths + 1e-12
        self._equal = p._lower == p._upper
        lack = np.maximum(p._lower - self._values, self._values - p._upper)
        self._tolerance = slack + _NEGLIGIBLE * self._lengths
        self._violated = lack > self._tolerance
        self._active = (self._values <= p._lower + slack) | (self._values >= p._upper - slack)
        self._level = np.repeat(np.arange(len(p._sizes)), p._sizes)
        self._answer = functools.cache(self._solve_without)
        self._freedom = functools.cache(self._freedom_within)

    def entry(self, block: Block) -> TaskReport:
        met = not self._violated[block.rows].any()
        residual = self._residual(block, self.problem.x)
        shortfall = 0.0 if met else float(np.linalg.norm(residual))
        blockers = () if met else self._blockers(block, shortfall)
        # The rows that ask for something: a limit that is kept asks nothing.
        asking = np.flatnonzero((self._equal | self._violated)[block.rows])
        rows = block.first + asking
        lost = np.zeros((0, len(residual)))
        eigenvalues: tuple[float | None, float | None] = (None, None)
        if len(rows) and (block.role == "task" or not met):
            above = tuple(range(block.level))
            directions = self._lost(rows, above, _GONE if met else _WEAK)
            lost = _oriented(directions @ np.eye(len(residual))[asking], residual)
            eigenvalues = (self._eigenvalue(rows, ()), self._eigenvalue(rows, above))
        cause = None if met else self._cause(block, rows, residual[asking], bool(blockers))
        if met and block.out_of_reach:
            met, cause = False, Cause.OUT_OF_REACH
        return TaskReport(
            name=block.name,
            rank=block.level - PHYSICS_LEVELS if block.role == "task" else None,
            enabled=block.enabled,
            met=met,
            shortfall=shortfall,
            unit=block.unit,
            rows=tuple(block.labels),
            residual=residual,
            on_bound=self._on_bound(block),
            error=block.error,
            error_unit=block.error_unit,
            out_of_reach=block.out_of_reach,
            excess=block.excess,
            cause=cause,
            blockers=blockers,
            lost=lost,
            eigenvalue_alone=eigenvalues[0],
            eigenvalue=eigenvalues[1],
        )

    def _residual(self, block: Block, x: Array) -> Array:
        p, rows = self.problem, block.rows
        values = p._A[rows] @ x
        return (values - np.clip(values, p._lower[rows], p._upper[rows])) / p._weights[rows]

    def _on_bound(self, block: Block) -> tuple[str, ...]:
        rows = np.flatnonzero((self._active & ~self._equal)[block.rows])
        return tuple(dict.fromkeys(block.labels[row] for row in rows))

    def _solve_without(self, names: frozenset[str], *, damped: bool = True) -> Array:
        kept = np.ones(len(self._values), dtype=bool)
        for block in self.problem._blocks:
            kept[block.rows] = block.name not in names
        return hierarchy.solve(self.problem._levels(kept, damped=damped)).x

    def _shortfall_without(self, block: Block, others: list[Block], damped: bool = True) -> float:
        x = self._answer(frozenset(each.name for each in others), damped=damped)
        residual, rows = self._residual(block, x), block.rows
        met = (np.abs(residual) * self.problem._weights[rows] <= self._tolerance[rows]).all()
        return 0.0 if met else float(np.linalg.norm(residual))

    def _blockers(self, block: Block, shortfall: float) -> tuple[Blocker, ...]:
        """That the contacts keep still is blamed only where nothing else explains it."""
        before = [b for b in self.problem._blocks if b.level <= block.level and b is not block]
        for roles in (("cone", "task"), ("motion",), ("cone", "task", "motion")):
            suspects = [each for each in before if each.role in roles]
            if found := self._culprits(block, suspects, (1 - _RELIEF) * shortfall):
                return tuple(
                    Blocker(name=each.name, rows=self._on_bound(each), shortfall_without=left)
                    for left, each in sorted(found, key=lambda pair: pair[0])
                )
        return ()

    def _culprits(
        self, block: Block, suspects: list[Block], enough: float
    ) -> list[tuple[float, Block]]:
        active = [each for each in suspects if self._active[each.rows].any()]
        alone = [(self._shortfall_without(block, [each]), each) for each in active]
        if found := [(left, each) for left, each in alone if left < enough]:
            return found
        if self._shortfall_without(block, suspects) >= enough:
            return []
        # Several block it independently. Put back all those that can be without blocking it again.
        needed = suspects
        for each in suspects:
            fewer = [other for other in needed if other is not each]
            if self._shortfall_without(block, fewer) < enough:
                needed = fewer
        return [(self._shortfall_without(block, needed), each) for each in needed]

    def _freedom_within(self, levels: tuple[int, ...]) -> Array:
        """An orthonormal basis of what the active rows of these levels leave."""
        rows = self._active & np.isin(self._level, levels) & (self._lengths > 0)
        return null_basis(self.problem._A[rows] / self._lengths[rows, None])

    def _lost(self, rows: np.ndarray, levels: tuple[int, ...], weak: float) -> Array:
        """(directions, rows) in which these rows can hardly move within those levels."""
        J = self.problem._A[rows] / self.problem._weights[rows, None]
        free, nv = self._freedom(levels), len(self.problem.qvel)
        if not J[:, nv:].any():  # what a motion costs in force does not make it singular
            J, free = J[:, :nv], null_basis(null_basis(free[:nv].T).T)
        within = J @ free
        squares, directions = np.linalg.eigh(within @ within.T)
        return directions[:, squares <= weak**2 * max(np.linalg.norm(J, 2) ** 2, 1e-20)].T

    def _eigenvalue(self, rows: np.ndarray, levels: tuple[int, ...]) -> float | None:
        p, nv = self.problem, len(self.problem.qvel)
        if p._A[rows, nv:].any():
            return None
        J = p._A[rows, :nv] / p._scale[:nv] / p._weights[rows, None]
        held = null_basis((p._scale[:nv, None] * self._freedom(levels)[:nv]).T).T
        inverse = constrained_inverse_inertia(p._force[:, :nv], held)
        return max(float(np.linalg.eigvalsh(J @ inverse @ J.T)[0]), 0.0)

    def _cause(self, block: Block, rows: np.ndarray, residual: Array, blocked: bool) -> Cause:
        def lost_within(*levels: int) -> int:
            """How many directions are lost, if most of the residual lies along them."""
            lost = self._lost(rows, tuple(each for each in levels if each < block.level), _WEAK)
            return len(lost) * int(np.sum((lost @ residual) ** 2) > 0.5 * residual @ residual)

        if lost_within():
            opposed = len(rows) > 1 and not self._equal[rows].any()
            return Cause.CONTRADICTION if opposed else Cause.KINEMATIC_SINGULARITY
        if count := lost_within(2):
            # What the contacts take away in any pose is a conflict with them.
            usual = count <= len(rows) - block.usual_rank
            return Cause.CONFLICT if usual else Cause.KINEMATIC_SINGULARITY
        if lost_within(0, 2):
            return Cause.DYNAMIC_SINGULARITY
        if blocked:
            return Cause.CONFLICT
        if self.problem.status == "inexact":
            return Cause.ITERATION_LIMIT
        undamped = self._shortfall_without(block, [], damped=False)
        eased = undamped < (1 - _RELIEF) * np.linalg.norm(residual)
        return Cause.DAMPING if eased else Cause.CONTRADICTION


def _oriented(directions: Array, residual: Array) -> Array:
    """Each pointing the way that the task wanted to go."""
    return directions * np.where(directions @ residual > 0, -1.0, 1.0)[:, None]
