"""The statics of closed chains: what each wrench and torque is for, and what a stance can do.

J_c stacks the contacts' rows, and its first six columns are the free base's. These forms are ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, real_array
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.contacts import _both_axes, contact_joint
from surefoot.mechanics.operational_space import consistent_projector
from surefoot.mechanics.redundancy import self_motion
from surefoot.mechanics.spatial import null_basis, wrench_map

__all__ = [
    "Character",
    "characterise",
    "ranked_torque",
    "split_contact_wrench",
    "split_root_wrenches",
    "split_torque",
]

Kind = Literal["redundant", "determinate", "defective"]


def split_contact_wrench(
    kind: str, wrench: ArrayLike, *, rotation: ArrayLike | None = None
) -> tuple[Array, Array]:
    """The part (6,) of an end link's wrench that a contact joint reacts, and the mobile part.

    `kind` is as for `contacts.contact_joint`, and `rotation` (3, 3) holds the contact's axes.
    """
    F = finite_array("wrench", wrench, (6,))
    axes = np.eye(3) if rotation is None else finite_array("rotation", rotation, (3, 3))
    reacted, mobile = (_both_axes(axes) @ basis for basis in contact_joint(kind))
    return reacted @ (F @ reacted), mobile @ (F @ mobile)


def split_root_wrenches(
    points: ArrayLike, wrenches: ArrayLike, *, weight: ArrayLike | None = None
) -> tuple[Array, Array]:
    """The part (k, 6) of the limbs' wrenches that gives the root its net wrench, and the internal.

    They are orthogonal in `weight` (6k, 6k), by default the identity.
    """
    G = wrench_map(points, np.zeros(3))
    F = finite_array("wrenches", wrenches, (G.shape[1] // 6, 6))
    internal = self_motion(G, F.ravel(), weight=weight).reshape(-1, 6)
    return F - internal, internal


def split_torque(jacobian: ArrayLike, inertia: ArrayLike, torque: ArrayLike) -> tuple[Array, Array]:
    """The part JᵀF of a limb's torque that balances a wrench at its end, and the null part Nᵀτ.

    They are orthogonal in M⁻¹, so the second neither accelerates the end nor presses with it.
    """
    N = consistent_projector(jacobian, inertia)
    whole = _checks.checked_vector("torque", torque, len(N))
    return whole - whole @ N, whole @ N


def ranked_torque(parts: ArrayLike, limits: ArrayLike) -> tuple[Array, Array]:
    """A sum of `parts` (k, joints) within ±`limits`, and the share (k,) that is kept of each.

    The last parts are cut first. Each is scaled as a whole, and so keeps its direction: clipping
    joint by joint would turn a part in the null space into a wrench.
    """
    ranked, most = _checks.checked_matrix("parts", parts), real_array("limits", limits)
    if most.shape not in ((), ranked.shape[1:]) or not (most > 0).all():
        raise InputError(f"limits must be one or {ranked.shape[1]} numbers above 0, or inf")
    total, shares = np.zeros(ranked.shape[1]), []
    for part in ranked:
        room = (most - np.sign(part) * total)[part != 0] / np.abs(part[part != 0])
        shares.append(max(room.min(initial=1.0), 0.0))
        total = total + shares[-1] * part
    return total, np.array(shares)


@dataclass(frozen=True, kw_only=True)
class Character:
    """What the ranks of J_c = [J_b, J_θ] say of a stance. Only the joints that it holds count.

    Attributes:
        motion: "defective" if the joints cannot move the contacts in every direction held.
            Otherwise "redundant" if they have self-motions, and "determinate" if not.
        force: "defective" if the contacts cannot resist every wrench on the base. Otherwise
            "redundant" if they can press against each other, and "determinate" if not.
        limbs: As `motion`, for each limb alone.
        mobility: dim ν − rank J_c.
        self_motions: The motions that leave the base still: the nullity of J_θ.
        internal_forces: The contact forces with no net wrench: the nullity of J_bᵀ.
        structural_forces: Those that need no torque: the nullity of J_θᵀ.
        indeterminate_forces: Those that are both, which no motor can set: the nullity of J_cᵀ.
    """

    motion: Kind
    force: Kind
    limbs: tuple[Kind, ...]
    mobility: int
    self_motions: int
    internal_forces: int
    structural_forces: int
    indeterminate_forces: int


def characterise(limbs: Sequence[ArrayLike]) -> Character:
    """Name a stance, from each limb's rows (k, nv) of J_c. A rank is judged to 1e-10."""
    blocks = [_checks.checked_matrix("a limb's rows", rows) for rows in limbs]
    if len({rows.shape[1] for rows in blocks}) != 1 or blocks[0].shape[1] < 6:
        raise InputError(
            "limbs must hold rows of one width, whose first six columns are the base's"
        )
    base, joints = np.vstack(blocks)[:, :6], _joint_columns(np.vstack(blocks))
    whole = np.hstack([base, joints])
    return Character(
        motion=_kind(joints),
        force=_kind(base.T),
        limbs=tuple(_kind(_joint_columns(rows)) for rows in blocks),
        mobility=_nullity(whole),
        self_motions=_nullity(joints),
        internal_forces=_nullity(base.T),
        structural_forces=_nullity(joints.T),
        indeterminate_forces=_nullity(whole.T),
    )


def _joint_columns(rows: Array) -> Array:
    return rows[:, 6:][:, rows[:, 6:].any(axis=0)]


def _nullity(matrix: Array) -> int:
    return null_basis(matrix).shape[1]


def _kind(matrix: Array) -> Kind:
    return "defective" if _nullity(matrix.T) else "redundant" if _nullity(matrix) else "determinate"
