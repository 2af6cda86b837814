"""The account of one tick: which tasks were met, and what stood in the way of the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.errors import InputError

_LEAST_PRINTED = 5e-4  # of a distance from a target or past a bound
_MOST_PRINTED = 3  # rows, blockers or directions in a line


class Cause(StrEnum):
    """Why a task is short."""

    CONFLICT = "conflict"
    """Higher tasks, limits or contacts, or tasks of its own rank, stand in its way."""
    KINEMATIC_SINGULARITY = "kinematic singularity"
    """In or near this pose, no motion of the joints serves it."""
    DYNAMIC_SINGULARITY = "dynamic singularity"
    """A motion would serve it, but the undriven base or joints cannot be made to follow."""
    DAMPING = "damping"
    """It asks for more acceleration than `singularity_damping` lets a level have."""
    CONTRADICTION = "contradiction"
    """Its own rows cannot all hold."""
    ITERATION_LIMIT = "iteration limit"
    """The solver stopped early."""
    OUT_OF_REACH = "out of reach"
    """It was sent only as far towards its target as the limb goes."""


@dataclass(frozen=True, kw_only=True)
class Blocker:
    """A task, limit or contact that stands in another's way.

    Attributes:
        name: As in the report.
        rows: For a limit, those of its rows that are on a bound, such as joint names.
        shortfall_without: What the other would be short by without it. Where only removing several
            together helps, it is the figure without them all.
    """

    name: str
    rows: tuple[str, ...]
    shortfall_without: float

    def __str__(self) -> str:
        return f"{self.name} ({_some(self.rows)})" if self.rows else self.name


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskReport:
    """How one task or limit fared.

    Attributes:
        name: The task's.
        rank: The index of its level; `None` for the physics above all levels.
        enabled: Whether it took part. One that did not counts as met.
        met: Whether it got what it asked for on this tick, but for rounding, with a target that
            is not out of reach.
        shortfall: The length of `residual`; zero if it is met.
        unit: Of its rows, such as m/s² for a position.
        rows: A name for each row: an axis, a joint or a number.
        residual: (rows,) what each row got, less what it asked for.
        on_bound: The inequality rows that rest on a bound, or pass it.
        error: How far it is from its target, if it has one. A task that is met is on its way there.
        error_unit: Of that and of the next two, such as m.
        out_of_reach: For a hand that was told to reach, how far its target lies beyond the point
            that it was sent to instead. `error` is measured from the target.
        excess: For a custom limit of position or velocity, how far its value is past its bounds.
        cause: Why it is short; `None` if it is met.
        blockers: What stands in its way, the most telling first.
        lost: (directions, rows) unit vectors along which it has no freedom left, or almost none.
        eigenvalue_alone: The least eigenvalue of J H⁻¹ Jᵀ, which is zero at a singularity of its
            own. `None` for a task on forces, and for a limit that is met.
        eigenvalue: Likewise, within the freedom that physics and higher levels leave.
    """

    name: str
    rank: int | None
    enabled: bool
    met: bool
    shortfall: float
    unit: str
    rows: tuple[str, ...]
    residual: Array
    on_bound: tuple[str, ...]
    error: float | None
    error_unit: str
    cause: Cause | None
    blockers: tuple[Blocker, ...]
    lost: Array
    eigenvalue_alone: float | None
    eigenvalue: float | None
    out_of_reach: float = 0.0
    excess: float = 0.0

    @property
    def summary(self) -> str:
        """One line, such as "short by 3.1 m/s²; 0.2 m from its target"."""
        if not self.enabled:
            return "off"
        parts = ["met"] if self.met else []
        if self.out_of_reach:
            parts.append(f"out of reach by {_amount(self.out_of_reach, self.error_unit)}")
        if not self.met and self.cause is not Cause.OUT_OF_REACH:
            parts.append(f"short by {_amount(self.shortfall, self.unit)}")
        if self.on_bound:
            parts.append(f"at its bound: {_some(self.on_bound)}")
        if self.excess >= _LEAST_PRINTED:
            parts.append(f"{_amount(self.excess, self.error_unit)} past its bound")
        if self.error is not None and self.error >= _LEAST_PRINTED:
            parts.append(f"{_amount(self.error, self.error_unit)} from its target")
        return "; ".join(parts)

    @property
    def explanation(self) -> str:
        """The cause, the blockers and the lost directions in words; empty if it is met."""
        if self.met:
            return ""
        parts, blockers = [str(self.cause)], _some([str(each) for each in self.blockers])
        if blockers:
            parts[0] += (
                " with " + blockers if self.cause is Cause.CONFLICT else "; also " + blockers
            )
            first = self.blockers[0]
            # Blockers that only help together share one figure.
            together = sum(b.shortfall_without == first.shortfall_without for b in self.blockers)
            left = first.shortfall_without
            outcome = f"short by {_amount(left, self.unit)}" if left else "met"
            parts.append(f"{outcome} without {first.name if together == 1 else 'them'}")
        if len(self.lost) > _MOST_PRINTED:
            parts.append(f"{len(self.lost)} of {len(self.rows)} directions lost")
        elif len(self.lost):
            parts.append("lost " + " and ".join(map(self._direction, self.lost)))
        return "; ".join(parts)

    def _direction(self, vector: Array) -> str:
        largest = sorted(np.argsort(-np.abs(vector))[:_MOST_PRINTED])
        terms = [f"{vector[i]:+.2f} {self.rows[i]}" for i in largest if abs(vector[i]) >= 0.05]
        return f"({' '.join(terms)})"

    def __str__(self) -> str:
        return f"{self.name}: {self.summary}" + ("" if self.met else f": {self.explanation}")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Report:
    """The account of one tick. Print it, iterate over its tasks, or look one up by name.

    Attributes:
        status: The command's.
        notes: What concerns the whole tick, such as why the command only damps the joints.
        levels: Each level's tasks, highest first.
        physics: The same for the dynamics, cones, contacts and constraints, which rank above them.
        clipped: The joints whose torque was cut back to its limit after solving.
    """

    status: str
    notes: tuple[str, ...] = ()
    levels: tuple[tuple[TaskReport, ...], ...] = ()
    physics: tuple[TaskReport, ...] = ()
    clipped: tuple[str, ...] = ()

    @property
    def tasks(self) -> tuple[TaskReport, ...]:
        """Those of all levels, highest first."""
        return tuple(task for level in self.levels for task in level)

    def __iter__(self) -> Iterator[TaskReport]:
        return iter(self.tasks)

    def __contains__(self, task: object) -> bool:
        return any(each.name == getattr(task, "name", task) for each in self.tasks + self.physics)

    def __getitem__(self, task: object) -> TaskReport:
        """The entry of a task or a name. Tasks that share a name are told apart by " #2" on."""
        entries = {each.name: each for each in self.physics + self.tasks}
        name = getattr(task, "name", task)
        if name not in entries:
            raise unknown_name("task", name, entries)
        if name is not task and f"{name} #2" in entries:
            raise InputError(f"several tasks are called {name!r}: give each a name of its own")
        return entries[str(name)]

    def __str__(self) -> str:
        lines = [f"status: {self.status}", *self.notes]
        if self.clipped:
            lines.append(f"Torques were clipped, so tasks may fall short: {_some(self.clipped)}.")
        shown = [each for each in self.physics if each.on_bound or not each.met] + list(self.tasks)
        width = max((len(each.name) for each in shown), default=0)
        for each in shown:
            rank = "-" if each.rank is None else each.rank
            lines.append(f"{rank:>2}  {each.name:<{width}}  {each.summary}")
            if not each.met:
                lines.append(f"{'':{width + 8}}{each.explanation}")
        return "\n".join(lines)

    __repr__ = __str__


def _amount(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}".rstrip()


def _some(names: list[str] | tuple[str, ...]) -> str:
    more = len(names) - _MOST_PRINTED
    return ", ".join(names[:_MOST_PRINTED]) + (f" and {more} more" if more > 0 else "")
