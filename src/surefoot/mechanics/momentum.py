"""Centroidal momentum, and how a free base recoils from the motion of its joints.

Functions on arrays take an inertia whose first six rows are the free base's, in any coordinates.
θ̇ stands for all other velocities, `qvel[6:]`.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array
from surefoot.mechanics import _checks
from surefoot.mechanics.rigid_body import _root, evaluate, mass_matrix
from surefoot.mechanics.spatial import null_basis, pseudoinverse, skew, wrench_transform

__all__ = [
    "Centroidal",
    "centroidal",
    "coupling_drift",
    "generalized_jacobian",
    "reaction_null_space",
    "reactionless_acceleration",
    "reduced_inertia",
]


@dataclass(frozen=True, eq=False, kw_only=True)
class Centroidal:
    """A floating robot's momentum about its CoM, in world axes (Orin and Goswami 2008).

    Attributes:
        mass: m in kg.
        center_of_mass: c, (3,).
        matrix: A, (6, nv).
        momentum: A ν = (m ċ; L), (6,).
        drift: Ȧ ν, (6,), so that the momentum's rate is A ν̇ + Ȧ ν.
        locked_inertia: I_C, (3, 3): the inertia about c with every joint held.
        base_angular_velocity: ω_b, (3,).
    """

    mass: float
    center_of_mass: Array
    matrix: Array
    momentum: Array
    drift: Array
    locked_inertia: Array
    base_angular_velocity: Array

    @property
    def coupling(self) -> Array:
        """H, (3, nv − 6), of L = I_C ω_b + H θ̇."""
        return self.matrix[3:, 6:]

    @property
    def average_angular_velocity(self) -> Array:
        """ω_C = I_C⁻¹L: how fast the robot would turn if its joints locked now."""
        return np.linalg.solve(self.locked_inertia, self.momentum[3:]).astype(float)

    @property
    def relative_angular_velocity(self) -> Array:
        """Δω = ω_C − ω_b, for which H θ̇ = I_C Δω (Nenchev 2018)."""
        return self.average_angular_velocity - self.base_angular_velocity


def centroidal(model: mujoco.MjModel, data: mujoco.MjData) -> Centroidal:
    """The centroidal terms, from the base rows of the equations of motion."""
    _checks.floating(model)
    base = _root(model)
    mass, center = float(model.body_subtreemass[base]), data.subtree_com[base].copy()
    rotation = data.xmat[base].reshape(3, 3)
    to_center = wrench_transform(data.xpos[base] - center)
    to_center[3:, 3:] = rotation
    matrix = to_center @ mass_matrix(model, data)[:6]
    drift = to_center @ data.qfrc_bias[:6]
    drift[:3] += mass * _gravity(model)
    return Centroidal(
        mass=mass,
        center_of_mass=center,
        matrix=matrix,
        momentum=matrix @ data.qvel,
        drift=drift,
        locked_inertia=matrix[3:, 3:6] @ rotation.T,
        base_angular_velocity=rotation @ data.qvel[3:6],
    )


def coupling_drift(
    model: mujoco.MjModel, data: mujoco.MjData, *, scratch: mujoco.MjData | None = None
) -> Array:
    """Ḣ θ̇, (3,). Relative angular momentum decays as e^(−kt) under H θ̈ + Ḣ θ̇ = −k H θ̇.

    `scratch` is overwritten; pass one to save allocating it on every tick.
    """
    _checks.floating(model)
    base_held = np.concatenate([np.zeros(6), data.qvel[6:]])
    terms = centroidal(model, evaluate(model, data.qpos, base_held, out=scratch))
    spin = data.xmat[_root(model)].reshape(3, 3) @ data.qvel[3:6]
    return terms.drift[3:] + skew(spin) @ terms.momentum[3:]


def _gravity(model: mujoco.MjModel) -> Array:
    disabled = model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    return np.zeros(3) if disabled else model.opt.gravity


def reduced_inertia(inertia: ArrayLike) -> Array:
    """M* = M_θ − M_bθᵀM_b⁻¹M_bθ: the inertia that the joints feel when the base is free."""
    M = _checks.floating_inertia(inertia)
    return M[6:, 6:] - M[6:, :6] @ np.linalg.solve(M[:6, :6], M[:6, 6:])


def generalized_jacobian(jacobian: ArrayLike, inertia: ArrayLike) -> Array:
    """J* = J_θ − J_b M_b⁻¹M_bθ (Umetani and Yoshida 1989): at zero momentum, V = J*θ̇."""
    M = _checks.floating_inertia(inertia)
    J = _checks.checked_matrix("jacobian", jacobian, len(M))
    return J[:, 6:] - J[:, :6] @ np.linalg.solve(M[:6, :6], M[:6, 6:])


def reaction_null_space(inertia: ArrayLike, *, attitude_only: bool = False) -> Array:
    """(nv − 6, d) orthonormal basis of the θ̇ that leave a free base still (Nenchev 2013).

    With `attitude_only`, the base may translate but does not turn: the null space of H.
    """
    M = _checks.floating_inertia(inertia)
    recoil = np.linalg.solve(M[:6, :6], M[:6, 6:])
    return null_basis(recoil[3:] if attitude_only else recoil)


def reactionless_acceleration(
    inertia: ArrayLike,
    bias: ArrayLike,
    *,
    base_acceleration: ArrayLike | None = None,
    external: ArrayLike | None = None,
    preferred: ArrayLike | None = None,
) -> Array:
    """θ̈ = M_bθ⁺(F_ext − M_b V̇_b − h_b) + N(M_bθ) a, which gives the base the acceleration asked.

    Args:
        inertia: M, (nv, nv).
        bias: h, (nv,).
        base_acceleration: V̇_b, (6,), in the coordinates of M; zero by default.
        external: (6,) base rows of JᵀF, summed over the external wrenches; zero by default.
        preferred: a, (nv − 6,): the joint accelerations to come nearest to.
    """
    M = _checks.floating_inertia(inertia)
    a = _checks.checked_vector("preferred", preferred, len(M) - 6)
    wrench = (
        _checks.checked_vector("external", external, 6)
        - _checks.checked_vector("bias", bias, len(M))[:6]
    )
    wrench -= M[:6, :6] @ _checks.checked_vector("base_acceleration", base_acceleration, 6)
    return a + pseudoinverse(M[:6, 6:]) @ (wrench - M[:6, 6:] @ a)
