"""The equation of motion in other velocities: mixed, centroidal, admissible, and an end link's.

Each starts from M ν̇ = u + J_cᵀF, where u = Sᵀτ − h. These forms are our own.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array
from surefoot.errors import InputError
from surefoot.mechanics import _checks
from surefoot.mechanics.chains import mixed_quasivelocity
from surefoot.mechanics.constraints import _problem
from surefoot.mechanics.momentum import centroidal
from surefoot.mechanics.rigid_body import _root, mass_matrix
from surefoot.mechanics.spatial import null_basis, pseudoinverse, skew

__all__ = [
    "Form",
    "admissible_form",
    "centroidal_form",
    "end_link_form",
    "mixed_form",
    "with_object",
]


@dataclass(frozen=True, eq=False, kw_only=True)
class Form:
    """`inertia` ẏ = `force`, in velocities y for which ν = Q y.

    Attributes:
        basis: Q, (nv, d).
        drift: Q̇ y, (nv,), so that ν̇ = Q ẏ + Q̇ y.
        inertia: QᵀM Q.
        force: Qᵀ(u − M Q̇ y).
    """

    basis: Array
    drift: Array
    inertia: Array
    force: Array

    @property
    def rates(self) -> Array:
        """ẏ, (d,)."""
        return np.linalg.solve(self.inertia, self.force).astype(float)

    @property
    def acceleration(self) -> Array:
        """ν̇, (nv,)."""
        return self.basis @ self.rates + self.drift


def _form(M: Array, u: Array, Q: Array, drift: Array) -> Form:
    return Form(basis=Q, drift=drift, inertia=Q.T @ M @ Q, force=Q.T @ (u - M @ drift))


def mixed_form(model: mujoco.MjModel, data: mujoco.MjData, force: ArrayLike) -> Form:
    """In y = (ċ; ω_b; θ̇), for a generalised `force` (nv,) that includes −h and any contacts'.

    The CoM's three rows are then decoupled from the rest.
    """
    terms, Q = centroidal(model, data), mixed_quasivelocity(model, data)
    u = _checks.checked_vector("force", force, model.nv)
    return _form(mass_matrix(model, data), u, Q, -Q[:, :3] @ terms.drift[:3] / terms.mass)


def centroidal_form(model: mujoco.MjModel, data: mujoco.MjData, force: ArrayLike) -> Form:
    """As `mixed_form`, in y = (ċ; ω_C; θ̇). Its inertia is diag(m, I_C, M*)."""
    terms, Q = centroidal(model, data), mixed_quasivelocity(model, data)
    Q[:, 6:] -= Q[:, 3:6] @ np.linalg.solve(terms.locked_inertia, terms.coupling)
    # With ν̇ = 0, the rates of ċ and of ω_C = I_C⁻¹L.
    turning = terms.drift[3:] - _locked_inertia_rate(model, data) @ terms.average_angular_velocity
    coasting = np.r_[terms.drift[:3] / terms.mass, np.linalg.solve(terms.locked_inertia, turning)]
    u = _checks.checked_vector("force", force, model.nv)
    return _form(mass_matrix(model, data), u, Q, -Q[:, :6] @ coasting)


def _locked_inertia_rate(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    """İ_C. MuJoCo's `cvel` holds each body's (ω; v) at the CoM, and Σ m r is zero about that."""
    root, half = _root(model), np.zeros((3, 3))
    for body in np.flatnonzero(model.body_rootid == root):
        spin, axes = skew(data.cvel[body, :3]), data.ximat[body].reshape(3, 3)
        arm = data.xipos[body] - data.subtree_com[root]
        half += spin @ (axes * model.body_inertia[body]) @ axes.T
        half -= model.body_mass[body] * skew(data.cvel[body, 3:] + spin @ arm) @ skew(arm)
    return half + half.T


def admissible_form(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, target: ArrayLike
) -> Form:
    """The Lagrange-d'Alembert form, in a null basis of J_c, from which the reactions drop out.

    The arguments are those of the eliminations in `constraints`.
    """
    M, u, J, gamma = _problem(inertia, force, jacobian, target)
    return _form(M, u, null_basis(J), pseudoinverse(J) @ gamma)


def with_object(
    inertia: ArrayLike,
    force: ArrayLike,
    hands: ArrayLike,
    target: ArrayLike,
    *,
    grasp: ArrayLike,
    object_inertia: ArrayLike,
    object_force: ArrayLike,
) -> tuple[Array, Array, Array, Array]:
    """Adjoin a held object, M_o V̇_o = u_o + G λ, whose grasp is J_h ν̇ − GᵀV̇_o = `target`.

    Args:
        inertia: M, (nv, nv).
        force: u, (nv,).
        hands: J_h, (k, nv): the hands' motions in the directions that the grasp transmits.
        target: (k,) Ġᵀ V_o − J̇_h ν.
        grasp: G, (6, k), of full rank: from the hands' forces to the wrench on the object.
        object_inertia: M_o, (6, 6).
        object_force: u_o, (6,): its weight and gyroscopic moment.

    Returns:
        The inertia and force of robot and object together, and the rows and target that keep the
        loop through the object closed. Stack any other contacts under those, and hand all four to
        `admissible_form` or to an elimination.
    """
    M, u, J, gamma = _problem(inertia, force, hands, target)
    G = finite_array("grasp", grasp, (6, len(J)))
    if null_basis(G.T).size:
        raise InputError("grasp must have rank 6: these hands leave the object free to move")
    Mo = _checks.positive_definite("object_inertia", object_inertia, 6)
    uo = _checks.checked_vector("object_force", object_force, 6)
    follows, loop = pseudoinverse(G.T), null_basis(G).T
    Jo = follows @ J
    return M + Jo.T @ Mo @ Jo, u + Jo.T @ (uo + Mo @ follows @ gamma), loop @ J, loop @ gamma


def end_link_form(
    inertia: ArrayLike, force: ArrayLike, jacobian: ArrayLike, drift: ArrayLike, held: ArrayLike
) -> tuple[Array, Array]:
    """Project Λ V̇ = Λ a + B_c λ along the free directions, and along the constrained ones.

    Args:
        inertia: M, (nv, nv).
        force: u, (nv,).
        jacobian: J, (k, nv), of the end links, with independent rows.
        drift: J̇ ν, (k,). Without the contacts they would accelerate by a = J M⁻¹u + J̇ ν.
        held: B_c, (k, c): the fixed directions in which the contacts forbid motion.

    Returns:
        The end links' acceleration V̇ (k,), and the reactions λ (c,).
    """
    M, u, J, bias = _problem(inertia, force, jacobian, drift)
    if null_basis(J.T).size:
        raise InputError("jacobian must have independent rows: this posture is singular")
    Bc = finite_array("held", held, (len(J), None))
    Bm, response = null_basis(Bc.T), np.linalg.solve(M, J.T)
    task_inertia, free = np.linalg.inv(J @ response), u @ response + bias
    mobile = np.linalg.solve(Bm.T @ task_inertia @ Bm, Bm.T @ task_inertia @ free)
    return Bm @ mobile, pseudoinverse(Bc) @ task_inertia @ (Bm @ mobile - free)
