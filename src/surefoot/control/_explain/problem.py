"""One tick's problem, as numbers that need neither the robot nor the controller."""

import functools
import json
import math
import os
import zipfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from surefoot import hierarchy
from surefoot._arguments import Array
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.control._explain.report import Report

FORMAT, VERSION = "surefoot-tick", 1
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

    @property
    def rows(self) -> slice:
        return slice(self.first, self.end)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Problem:
    """The hierarchy that a controller solved on one tick. Get it from `Command.problem`.

    Attributes:
        status: The command's.
        qpos: (nq,) the state's positions.
        qvel: (nv,) its velocities.
        joint_names: The order of the torques.
        x: (unknowns,) the answer that the controller found for `levels`.
    """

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

    @functools.cached_property
    def report(self) -> "Report":
        """Which tasks were met, and why the others were not."""
        from surefoot.control._explain.analysis import explain

        return explain(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write it as a NumPy archive, under exactly this name."""
        values = {each.name.lstrip("_"): getattr(self, each.name) for each in fields(self)}
        arrays = {name: each for name, each in values.items() if isinstance(each, np.ndarray)}
        header = {name: each for name, each in values.items() if name not in arrays}
        text = json.dumps({"format": FORMAT, "version": VERSION, **header}, default=asdict)
        with Path(path).open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, header=np.array(text), **arrays)
        return Path(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Problem":
        """Read what `save` wrote, in this release or an earlier one."""
        try:
            with np.load(path, allow_pickle=False) as archive:
                values = {**json.loads(str(archive["header"])), **archive}
            if values["format"] != FORMAT:
                raise KeyError("format")
            if values["version"] <= VERSION:
                values["blocks"] = [Block(**each) for each in values["blocks"]]
                return cls(**{each.name: values[each.name.lstrip("_")] for each in fields(cls)})
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from None
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
            raise InputError(f"{path} is not a tick's problem that Surefoot saved") from None
        raise InputError(f"{path} has format version {values['version']}: upgrade Surefoot")

    def __repr__(self) -> str:
        return f"<Problem of {len(self._A)} rows in {len(self._sizes)} levels>"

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
