"""Find a posture that meets ranked targets."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot import hierarchy
from surefoot._arguments import Array, finite_array, number, real_array
from surefoot.errors import InputError
from surefoot.hierarchy import Level
from surefoot.mechanics import _joints, rigid_body
from surefoot.mechanics.chains import linkage_constraints

__all__ = ["CenterOfMassTarget", "FoundPosture", "FrameTarget", "find_posture"]

_LONGEST_STEP = 0.2  # rad or m in one iteration: the linearisation holds about this far
_SHRINK, _GROW = 0.5, 1.3  # of a coordinate's step bound, when it turns back and when it does not
_SETTLED = 1e-7  # rad or m

_Rows = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class FrameTarget:
    """Where a site or body should be.

    Attributes:
        frame: Its name.
        position: (3,) in the world; `None` leaves it free.
        rotation: (3, 3) matrix or (4,) quaternion (w, x, y, z); `None` leaves it free.
        within: (3,) or one number: any position this near on each axis will do; `inf` frees it.
    """

    frame: str
    position: ArrayLike | None = None
    _: KW_ONLY
    rotation: ArrayLike | None = None
    within: ArrayLike = 0.0

    def _rows(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[_Rows]:
        if self.position is None and self.rotation is None:
            raise InputError(f"the target for {self.frame!r} needs a position or a rotation")
        position, rotation = rigid_body.pose(model, data, self.frame)
        J, rows = rigid_body.jacobian(model, data, self.frame), []
        if self.position is not None:
            error = finite_array("position", self.position, (3,)) - position
            rows.append(_near(J[:3], error, self.within))
        if self.rotation is not None:
            rows.append(_near(J[3:], rigid_body.rotation_error(_matrix(self.rotation), rotation)))
        return rows


@dataclass(frozen=True, eq=False)
class CenterOfMassTarget:
    """Where the CoM should be: `position` is (3,), or (2,) to leave its height free.

    Any place `within` this distance on each axis will do.
    """

    position: ArrayLike
    _: KW_ONLY
    within: ArrayLike = 0.0

    def _rows(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[_Rows]:
        axes = 2 if np.shape(self.position) == (2,) else 3
        error = finite_array("position", self.position, (axes,))
        error -= rigid_body.center_of_mass(model, data)[:axes]
        return [_near(rigid_body.center_of_mass_jacobian(model, data)[:axes], error, self.within)]


_Target = FrameTarget | CenterOfMassTarget


@dataclass(frozen=True, eq=False, kw_only=True)
class FoundPosture:
    """What `find_posture` found.

    Attributes:
        qpos: (nq,) the best posture, within the joints' ranges.
        errors: The size of what is left of each rank's error, in metres and radians.
        reached: Every error is within the tolerance, and the held frames have not moved.
    """

    qpos: Array
    errors: tuple[float, ...]
    reached: bool


def find_posture(
    model: mujoco.MjModel,
    start: ArrayLike,
    targets: Sequence[_Target | Sequence[_Target]],
    *,
    hold: Sequence[str] = (),
    tolerance: float = 1e-5,
    max_iterations: int = 300,
) -> FoundPosture:
    """A posture near `start` that meets the `targets`, the most important first.

    A list within `targets` shares one rank. Joint ranges, the model's linkages and the frames to
    `hold` where they start rank above them all. The search is local, and ignores collisions.
    """
    data = rigid_body.evaluate(model, start)
    held: list[_Target] = []
    for frame in [hold] if isinstance(hold, str) else hold:
        position, rotation = rigid_body.pose(model, data, frame)
        held.append(FrameTarget(frame, position, rotation=rotation))
    ranks = [held, *map(_rank, [targets] if isinstance(targets, _Target) else targets)]
    enough = number("tolerance", tolerance, above=0)
    reach, last, solution = np.full(model.nv, _LONGEST_STEP), np.zeros(model.nv), None
    levels = _levels(model, data, ranks)
    for _ in range(int(number("max_iterations", max_iterations, at_least=1))):
        low, high = _joints.joint_room(model, data.qpos)
        bounds = Level(np.eye(model.nv), np.clip(-reach, low, high), np.clip(reach, low, high))
        solution = hierarchy.solve([bounds, *levels], solution)
        rigid_body.evaluate(model, _joints.moved(model, data.qpos, solution.x), out=data)
        levels = _levels(model, data, ranks)
        if max(map(_error, levels)) < enough or np.abs(solution.x).max() < _SETTLED:
            break
        # A coordinate that oscillates is near a singularity, where only short steps converge.
        reach = (reach * np.where(solution.x * last < 0, _SHRINK, _GROW)).clip(max=_LONGEST_STEP)
        last = solution.x
    errors = list(map(_error, levels))
    return FoundPosture(
        qpos=data.qpos.copy(), errors=tuple(errors[2:]), reached=max(errors) < enough
    )


def _rank(entry: _Target | Sequence[_Target]) -> list[_Target]:
    group = list(entry) if isinstance(entry, list | tuple) else [entry]
    targets = [each for each in group if isinstance(each, _Target)]
    if len(targets) < len(group):
        raise InputError(f"a target must be a FrameTarget or CenterOfMassTarget, not {entry!r}")
    return targets


def _levels(model: mujoco.MjModel, data: mujoco.MjData, ranks: list[list[_Target]]) -> list[Level]:
    linkage, gap = linkage_constraints(model, data)
    levels = [Level(linkage, -gap, -gap)]
    for rank in ranks:
        rows = [_near(np.zeros((0, model.nv)), np.zeros(0))]
        rows += [block for target in rank for block in target._rows(model, data)]
        levels.append(Level(*map(np.concatenate, zip(*rows, strict=True))))
    return levels


def _error(level: Level) -> float:
    return float(np.linalg.norm(level.violation(np.zeros(level.A.shape[1]))))


def _near(jacobian: Array, error: Array, within: ArrayLike = 0.0) -> _Rows:
    slack = real_array("within", within)
    if slack.shape not in ((), error.shape) or not (slack >= 0).all():
        raise InputError(f"within must be one or {len(error)} distances of at least 0: {slack}")
    return jacobian, error - slack, error + slack


def _matrix(rotation: ArrayLike) -> Array:
    if np.shape(rotation) != (4,):
        return finite_array("rotation", rotation, (3, 3))
    quaternion, matrix = finite_array("rotation", rotation, (4,)), np.empty(9)
    length = number("the length of a quaternion", np.linalg.norm(quaternion), above=0)
    mujoco.mju_quat2Mat(matrix, quaternion / length)
    return matrix.reshape(3, 3)
