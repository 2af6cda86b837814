"""The best contact wrenches within the exact, round friction cones, as second-order cone programs.

Clarabel solves them, to about 1e-6 of their size.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot.errors import SurefootError
from surefoot.mechanics import _checks, _supported, cones, rigid_body
from surefoot.mechanics.chains import linkage_constraints
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.spatial import wrench_map, wrench_transform

__all__ = ["Distribution", "WholeBodyOptimum", "optimal_wrenches", "whole_body_optimum"]

_KEPT = 1e-5  # how far a lower rank may move a higher one: interior points need some room
_RIDGE = 1e-9  # on |x|², which a task of few rows would otherwise leave unbounded
_NEARLY = 1e-8  # an answer not proved optimal is still taken if its constraints hold this well
_MET = 1e-4  # of the net wrench: a shortfall that is only the price of `_MISS_WEIGHT`
_MISS_WEIGHT = 1e3  # of the net wrench's shortfall against the wrenches, where it cannot be met


@dataclass(frozen=True, eq=False, kw_only=True)
class Distribution:
    """`wrenches` (k, 6) within the cones; `feasible` says whether they sum to the net wrench."""

    wrenches: Array
    feasible: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class WholeBodyOptimum:
    """ν̇ (nv,), the patches' wrenches (k, 6), τ, and the size of each rank's error.

    `converged` is false if the solver stalled on some rank. That rank then has the answer of the
    one above it, which keeps every limit.
    """

    acceleration: Array
    wrenches: Array
    torque: Array
    errors: tuple[float, ...]
    converged: bool = True


def optimal_wrenches(
    patches: Sequence[Patch],
    about: ArrayLike,
    net: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    sides: int | None = None,
) -> Distribution:
    """Minimise |W F| subject to G F = F_net and |f_t| ≤ μ f_z at every contact point.

    Where the cones cannot give `net`, the answer comes nearest to it and is marked infeasible.

    Args:
        patches: The contacts.
        about: (3,) the point that `net` is about.
        net: (6,) wrench.
        weights: (6,) diagonal of W for each wrench; ones by default.
        sides: Use inscribed pyramids with this many sides in place of the round cones.
    """
    contacts = _supported.checked_patches(patches)
    F = finite_array("net", net, (6,))
    size = float(np.linalg.norm(F)) or 1.0
    forces = _PointForces(contacts, sides)
    G = wrench_map([patch.position for patch in contacts], about) @ forces.to_wrenches
    W = np.ones(6) if weights is None else _checks.checked_vector("weights", weights, 6)
    cost = np.tile(W, len(contacts))[:, None] * forces.to_wrenches
    try:
        x, stalled = forces.minimise(cost, np.zeros(len(cost)), equal=(G, F / size)), False
    except _Stalled:  # As it may at the very edge of the cones. The nearest answer then decides.
        x, stalled = None, True
    feasible = x is not None
    if x is None:
        goal = np.concatenate([np.zeros(len(cost)), F / size])
        x = _required(forces.minimise(np.vstack([cost / _MISS_WEIGHT, G]), goal))
        feasible = stalled and bool(np.linalg.norm(G @ x - F / size) < _MET)
    return Distribution(wrenches=size * (forces.to_wrenches @ x).reshape(-1, 6), feasible=feasible)


def whole_body_optimum(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    patches: Sequence[Patch],
    tasks: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    torque_limits: ArrayLike = np.inf,
) -> WholeBodyOptimum:
    """The best ν̇ for ranked `tasks` under the dynamics, exact cones and torque limits.

    A task is a pair (A, b) for A ν̇ = b. To weight tasks instead of ranking them, scale their
    rows and stack them in one pair. Last of all, ν̇ and F are kept small. The patches stay still.
    The model's linkages are taken as linear: their curvature is left out.

    Raises:
        SurefootError: No motion at all keeps the contacts within these limits.
    """
    contacts, nv = _supported.checked_patches(patches), model.nv
    limits = _supported.checked_limits(model, torque_limits)
    forces = _PointForces(contacts, None)
    weight = 10.0 * model.body_mass.sum()  # N: the unit of the force unknowns
    J = _supported.patch_jacobian(model, data, contacts)
    u = np.hstack([-weight * J.T @ forces.to_wrenches, rigid_body.mass_matrix(model, data)])
    h = rigid_body.bias_forces(model, data)
    to_torque, undriven = _supported.torque_map(model, data)
    motion = np.eye(u.shape[1])[-nv:]
    still, gamma = _held_still(model, data, contacts, J)
    equal = (
        np.vstack([undriven @ u / weight, still @ motion]),
        np.concatenate([-undriven @ h / weight, gamma]),
    )
    bounded = np.isfinite(limits)
    share = to_torque[bounded] / limits[bounded, None]
    rows, bounds = [share @ u, -share @ u], [1 - share @ h, 1 + share @ h]
    ranks = [
        (
            _checks.checked_matrix("a task's A", A, nv) @ motion,
            _checks.checked_vector("its b", b, np.shape(A)[0]),
        )
        for A, b in tasks
    ]
    x, errors, converged = None, [], True
    for A, b in [*ranks, (np.eye(u.shape[1]), np.zeros(u.shape[1]))]:
        try:
            found = forces.minimise(
                A, b, equal=equal, below=(np.vstack(rows), np.concatenate(bounds))
            )
        except _Stalled:
            if x is None:
                raise
            found = None
        converged = converged and found is not None
        x = _required(x if found is None else found)
        rows += [A, -A]
        bounds += [A @ x + _KEPT, _KEPT - A @ x]
        errors.append(float(np.linalg.norm(A @ x - b)))
    x = _required(x)
    return WholeBodyOptimum(
        acceleration=x[-nv:],
        wrenches=weight * (forces.to_wrenches @ x[:-nv]).reshape(-1, 6),
        torque=to_torque @ (u @ x + h),
        errors=tuple(errors[:-1]),
        converged=converged,
    )


def _held_still(
    model: mujoco.MjModel, data: mujoco.MjData, patches: list[Patch], J: Array
) -> tuple[Array, Array]:
    """Rows and targets that stop each patch in the directions in which it carries load."""
    linkage = linkage_constraints(model, data)[0]
    rows, targets = [linkage], [np.zeros(len(linkage))]
    for patch, block in zip(patches, J.reshape(len(patches), 6, -1), strict=True):
        frame = _supported.frame_of(patch)
        offset, spin = (
            patch.position - rigid_body.pose(model, data, frame)[0],
            block[3:] @ data.qvel,
        )
        drift = wrench_transform(offset).T @ rigid_body.drift(model, data, frame)
        drift[:3] += np.cross(spin, np.cross(spin, offset))
        loaded = patch.faces()[0].T
        rows.append(loaded @ block)
        targets.append(-loaded @ drift)
    return np.vstack(rows), np.concatenate(targets)


def _required(x: Array | None) -> Array:
    if x is None:
        raise SurefootError("no motion keeps the contacts within their cones and the torque limits")
    return x


class _Stalled(SurefootError):
    """The solver ended with neither an optimum nor a proof that there is none."""


class _PointForces:
    """A force at every contact point, in its patch's axes: the first unknowns of a program."""

    def __init__(self, patches: list[Patch], sides: int | None) -> None:
        from scipy.linalg import block_diag

        blocks, faces = [], []
        for patch in patches:
            arms = patch.vertices - patch.position
            blocks.append(np.hstack([wrench_transform(r)[:, :3] @ patch.rotation for r in arms]))
            if sides is None:
                cone = -np.array([[0.0, 0.0, patch.friction], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
            else:
                cone = cones.pyramid_faces(patch.friction, sides=sides, turn=np.pi / max(sides, 1))
            faces += [cone] * len(arms)
        self.to_wrenches: Array = block_diag(*blocks)
        self._faces, self._round = block_diag(*faces), sides is None
        self._pushing = -np.eye(3 * len(faces))[2::3]  # the round cone says so only if μ > 0

    def minimise(
        self,
        A: Array,
        b: Array,
        *,
        equal: tuple[Array, Array] | None = None,
        below: tuple[Array, Array] | None = None,
    ) -> Array | None:
        """The x of least |A x − b| within the cones and the given rows; None if there is none.

        Raises:
            _Stalled: If the solver showed neither.
        """
        import clarabel
        from scipy import sparse

        nothing = np.zeros((0, A.shape[1])), np.zeros(0)
        (E, e), (C, d) = equal or nothing, below or nothing
        own = np.vstack([self._pushing, self._faces])
        own = np.pad(own, ((0, 0), (0, A.shape[1] - own.shape[1])))
        round_cones = len(self._pushing) if self._round else 0
        kinds = [
            clarabel.ZeroConeT(len(E) + len(A)),
            clarabel.NonnegativeConeT(len(C) + len(own) - 3 * round_cones),
            *[clarabel.SecondOrderConeT(3)] * round_cones,
        ]
        # The error A x − b is an unknown too, so that the solver's gap is relative to it.
        rows = np.vstack([A, E, C, own])
        rows = np.hstack([rows, -np.eye(len(rows), len(A))])
        cost = sparse.diags_array(np.repeat([_RIDGE, 1.0], A.shape[::-1]), format="csc")
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads = False, 1
        settings.tol_gap_abs, settings.static_regularization_constant = 1e-10, 1e-7
        bounds = np.concatenate([b, e, d, np.zeros(len(own))])
        solution = clarabel.DefaultSolver(
            cost, np.zeros(rows.shape[1]), sparse.csc_array(rows), bounds, kinds, settings
        ).solve()
        nearly = str(solution.status) == "AlmostSolved" and solution.r_prim < _NEARLY
        solved = nearly or str(solution.status) == "Solved"
        if not solved and "PrimalInfeasible" not in str(solution.status):
            raise _Stalled(f"the cone program was not solved: {solution.status}")
        return np.array(solution.x[: A.shape[1]]) if solved else None
