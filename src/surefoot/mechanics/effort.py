"""The torques that hold a posture, and the posture that needs least."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number
from surefoot.mechanics import _checks, _joints, _supported, rigid_body
from surefoot.mechanics.chains import _linkages
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.spatial import _rank, null_basis, pseudoinverse

__all__ = ["Stance", "least_effort_posture", "static_torque"]

_STEP = 1e-7  # of a forward difference: near the square root of the rounding error
_HELD = 1e-5  # m, rad, or share of the weight by which a constraint may be missed


@dataclass(frozen=True, eq=False, kw_only=True)
class Stance:
    """A posture at rest.

    Attributes:
        qpos: (nq,).
        wrenches: (k, 6) on the patches.
        torque: The driven joints' torques.
        effort: Σ(τ_i/τ_max,i)².
        feasible: It is in equilibrium, on its contacts, and within the cones and limits.
        converged: The search ended at a local minimum, not at its bound on iterations.
    """

    qpos: Array
    wrenches: Array
    torque: Array
    effort: float
    feasible: bool
    converged: bool


def static_torque(
    model: mujoco.MjModel, data: mujoco.MjData, patches: Sequence[Patch], wrenches: ArrayLike
) -> Array:
    """τ = h_θ − J_cθᵀF: what holds the posture in `data` under the patches' `wrenches` (k, 6)."""
    F = finite_array("wrenches", wrenches, (len(patches), 6)).ravel()
    load = _supported.patch_jacobian(model, data, patches).T @ F
    return _supported.torque_map(model, data)[0] @ (rigid_body.bias_forces(model, data) - load)


def least_effort_posture(
    model: mujoco.MjModel,
    start: ArrayLike,
    patches: Sequence[Patch],
    torque_limits: ArrayLike,
    *,
    max_iterations: int = 300,
) -> Stance:
    """Minimise Σ(τ_i/τ_max,i)² over posture and contact wrenches. This form is our own.

    The patches' frames keep the pose that they have at `start`. Equilibrium, the cones, joint
    ranges and torque limits hold. A joint with no torque limit is weighed like the strongest.
    The search is local (SciPy's SLSQP), and ignores collisions.
    """
    from scipy.optimize import Bounds, minimize

    _checks.floating(model)
    problem = _PostureProgram(model, start, _supported.checked_patches(patches), torque_limits)
    low, high = _joints.joint_room(model, problem.start)
    unbounded = np.full(len(problem.guess) - model.nv, np.inf)
    found = minimize(
        lambda x: problem.terms(x)[0] @ problem.terms(x)[0],
        problem.guess,
        jac=lambda x: 2 * problem.terms(x)[0] @ problem.slopes(x)[0],
        method="SLSQP",
        bounds=Bounds(np.append(low, -unbounded), np.append(high, unbounded)),
        constraints=[
            {
                "type": kind,
                "fun": lambda x, part=part: problem.terms(x)[part],
                "jac": lambda x, part=part: problem.slopes(x)[part],
            }
            for part, kind in ((1, "eq"), (2, "ineq"))
        ],
        options={
            "maxiter": int(number("max_iterations", max_iterations, at_least=1)),
            "ftol": 1e-9,
        },
    )
    share, equal, room = problem.terms(found.x)
    return Stance(
        qpos=_joints.moved(model, problem.start, found.x[: model.nv]),
        wrenches=problem.wrenches(found.x).reshape(-1, 6),
        torque=share * problem.strength,
        effort=float(share @ share),
        feasible=bool(np.abs(equal).max() < _HELD and room.min() > -_HELD),
        converged=bool(found.success),
    )


class _PostureProgram:
    """Unknowns: a step from the start (nv,), then each wrench in its cone's basis, over weight."""

    def __init__(
        self, model: mujoco.MjModel, start: ArrayLike, patches: list[Patch], limits: ArrayLike
    ) -> None:
        from scipy.linalg import block_diag

        self._model, self._patches = model, patches
        self._data = data = rigid_body.evaluate(model, start)
        self.start = data.qpos.copy()
        self._poses = [rigid_body.pose(model, data, _supported.frame_of(p)) for p in patches]
        bounds = _supported.checked_limits(model, limits)
        self._bounded = np.isfinite(bounds)
        strongest = bounds[self._bounded].max() if self._bounded.any() else 1.0
        self.strength = np.where(self._bounded, bounds, strongest)
        self._weight = 10.0 * model.body_mass.sum()
        bases, faces = zip(*(patch.faces() for patch in patches), strict=True)
        self._basis, self._faces = block_diag(*bases), block_diag(*faces)
        # SLSQP needs independent equalities, and a planar loop's three rows are not.
        U, s, _ = np.linalg.svd(_linkages(model, data)[0], full_matrices=False)
        self._loops = U[:, : _rank(s)].T
        J, undriven = (
            _supported.patch_jacobian(model, data, patches),
            _supported.torque_map(model, data)[1],
        )
        self._undriven, self._loose = _supported.split_undriven(undriven, J)
        self._drive = rigid_body.selection_matrix(model).T
        load = self._undriven @ J.T @ self._basis
        forces = pseudoinverse(load) @ self._undriven @ rigid_body.bias_forces(model, data)
        self.guess = np.append(np.zeros(model.nv), forces / self._weight)
        self._slopes = functools.lru_cache(maxsize=1)(self._differences)

    def wrenches(self, x: Array) -> Array:
        return self._weight * self._basis @ x[self._model.nv :]

    def terms(self, x: Array) -> tuple[Array, Array, Array]:
        """τ/τ_max, what must be zero, and what must be positive."""
        model, data = self._model, self._data
        rigid_body.evaluate(model, _joints.moved(model, self.start, x[: model.nv]), out=data)
        u = rigid_body.bias_forces(model, data)
        u -= _supported.patch_jacobian(model, data, self._patches).T @ self.wrenches(x)
        linkage, gap = _linkages(model, data)
        if len(linkage):
            free = null_basis(self._loops @ linkage).T
            torque = pseudoinverse(free @ self._drive) @ free @ u
            unbalanced = free.T @ free @ (u - self._drive @ torque)
        else:
            torque, unbalanced = u @ self._drive, u
        equal = [self._undriven @ unbalanced / self._weight, self._loops @ gap]
        equal.append(self._loose @ x[: model.nv])
        for patch, (position, rotation) in zip(self._patches, self._poses, strict=True):
            here, turned = rigid_body.pose(model, data, _supported.frame_of(patch))
            equal += [here - position, rigid_body.rotation_error(turned, rotation)]
        share = torque / self.strength
        room = [-self._faces @ x[model.nv :], 1 - share[self._bounded], 1 + share[self._bounded]]
        return share, np.concatenate(equal), np.concatenate(room)

    def slopes(self, x: Array) -> list[Array]:
        """The Jacobians of `terms`."""
        return self._slopes(x.tobytes())

    def _differences(self, key: bytes) -> list[Array]:
        x = np.frombuffer(key)
        nearby = zip(*(self.terms(x + step) for step in _STEP * np.eye(len(x))), strict=True)
        pairs = zip(nearby, self.terms(x), strict=True)
        return [np.ascontiguousarray((np.array(there) - here).T / _STEP) for there, here in pairs]
