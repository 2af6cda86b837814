"""The rows that a controller solved on one tick, and whose they were."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from surefoot import hierarchy
from surefoot._arguments import Array

PHYSICS_LEVELS = 3  # the undriven rows of the dynamics, the cones, and the constraints on motion


@dataclass(frozen=True, kw_only=True)
class Block:
    """The rows that one task, limit, contact or constraint wrote on one level.

    Attributes:
        usual_rank: Of its rows, within what the contacts allow, in an ordinary pose nearby.
    """

    name: str
    role: Literal["dynamics", "cone", "motion", "task"]
    level: int
    first: int
    end: int
    enabled: bool
    unit: str
    labels: list[str]
    error: float | None = None
    error_unit: str = ""
    usual_rank: int = 0
    out_of_reach: float = 0.0
    excess: float = 0.0

    @property
    def rows(self) -> slice:
        return slice(self.first, self.end)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rows:
    """The numbers of a `Problem`, which is all that the analysis needs."""

    status: str
    qpos: Array
    qvel: Array
    joint_names: list[str]
    x: Array
    _notes: list[str]
    _blocks: list[Block]
    _sizes: list[int]  # of the levels
    _pulls: Array
    _leans: Array  # (levels, unknowns) what each level is damped towards
    _A: Array
    _lower: Array
    _upper: Array
    _weights: Array  # what each row was multiplied by
    _center: Array  # the accelerations and contact forces are scale * (center + x)
    _scale: Array
    _force: Array  # the generalized force is force @ those + bias
    _bias: Array
    _driven: list[int]  # degrees of freedom
    _torque_range: Array  # (2, joints)

    @property
    def levels(self) -> list[hierarchy.Level]:
        """For `hierarchy.solve`: three levels of physics, then the controller's own.

        The unknowns are the accelerations and then the contact forces, shifted and scaled so that
        the answer is the optimum of least norm.
        """
        return self._levels(np.ones(len(self._A), dtype=bool))

    def torque(self, x: Array | None = None) -> Array:
        """(joints,) for an answer, by default `x`, before friction, fading and clipping."""
        unknowns = self._scale * (self._center + (self.x if x is None else x))
        return (self._force @ unknowns + self._bias)[self._driven]

    def _levels(self, kept: np.ndarray, *, damped: bool = True) -> list[hierarchy.Level]:
        split = np.split(np.arange(len(kept)), np.cumsum(self._sizes)[:-1])
        chosen = [rows[kept[rows]] for rows in split]
        pulls = self._pulls if damped else np.full(len(chosen), math.inf)
        return [
            hierarchy.Level(
                self._A[rows],
                self._lower[rows],
                self._upper[rows],
                pull=pull,
                center=lean if pull < math.inf else None,
            )
            for rows, pull, lean in zip(chosen, pulls, self._leans, strict=True)
        ]
