"""Masses and inertias: which are possible, and the nearest possible one where they are not."""

from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of, quaternion_of
from surefoot.robot._findings import Findings, Refusal

TRACE = 1e-14
"""kg and kg m². MuJoCo refuses a moving body with less than 1e-15 of either."""
_ROUNDING = 1e-6
"""A breach of the triangle inequality below this share of the trace is the file's rounding."""
_NO_INERTIA = 1e-16
"""kg m². An exporter writes less for a point mass, where it means zero."""
_MOMENTS_OF_SPREADS = 1 - np.eye(3)


@dataclass(frozen=True)
class Totals:
    """A robot's mass in kg, and its centre of mass in the root's frame in the zero pose."""

    mass: float
    center_of_mass: Array


def nearest_possible(moments: Array) -> Array:
    """The principal moments nearest to `moments` that some distribution of mass has.

    They are sums of pairs of non-negative second moments (Wensing, Kim and Slotine 2017).
    """
    if (moments.sum() / 2 >= moments).all():
        return moments
    from scipy.optimize import nnls

    scale = np.abs(moments).max()
    return _MOMENTS_OF_SPREADS @ nnls(_MOMENTS_OF_SPREADS, moments / scale)[0] * scale


def _orientation(body: mujoco.MjsBody, quaternion: Array, other: mujoco.MjsOrientation) -> Array:
    if other.type == mujoco.mjtOrientation.mjORIENTATION_QUAT:
        return matrix_of(quaternion)
    units = body.compiler.degree, body.compiler.eulerseq
    try:
        return matrix_of(mujoco.MjSpec.resolve_orientation(*units, other))
    except ValueError as error:
        raise Refusal(f"MuJoCo refuses an orientation in {body.name}: {error}") from None


def _tensor(body: mujoco.MjsBody) -> Array:
    if np.isnan(body.fullinertia[0]):
        axes = _orientation(body, body.iquat, body.ialt)
        return axes @ np.diag(body.inertia) @ axes.T
    return np.asarray(body.fullinertia)[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]]


def set_inertia(body: mujoco.MjsBody, moments: Array, quaternion: Array) -> None:
    body.explicitinertial = True
    body.fullinertia[0] = np.nan
    body.ialt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    body.inertia, body.iquat = moments, quaternion


def repair_inertias(spec: mujoco.MjSpec, findings: Findings) -> None:
    """Report every stated inertial that no body could have, and replace it by the nearest."""
    for body in (body for body in spec.bodies[1:] if body.explicitinertial):
        if body.mass < 0:
            message = f"its mass is negative: {body.mass:g} kg. Give the true mass."
            findings.block("negative-mass", body.name, message)
            body.mass = 0
        stated, axes = np.linalg.eigh(_tensor(body))
        if np.abs(stated).max() < _NO_INERTIA:
            stated[:] = 0
        moments = nearest_possible(stated) if body.mass else np.zeros(3)
        if body.mass and np.abs(moments - stated).max() > _ROUNDING * np.abs(stated).sum():
            findings.add("error", "impossible-inertia", body.name, _explain(stated, moments))
        elif body.mass > 1e-3 and not stated.any():
            message = f"it has {body.mass:g} kg but no inertia, as only a point has. Give it one."
            findings.add("warning", "point-mass", body.name, message)
        # A hair inside the boundary: MuJoCo has no tolerance there, and exports six digits.
        moments = moments + max(0, 2 * moments.max() - (1 - 1e-5) * moments.sum())
        set_inertia(body, moments, quaternion_of(axes * np.linalg.det(axes)))


def _explain(stated: Array, moments: Array) -> str:
    a, b, c = stated
    fault = "one is negative" if a < 0 else f"the two smaller sum to {a + b:.4g}, below the largest"
    nearest = ", ".join(f"{moment:.4g}" for moment in moments)
    return (
        f"its inertia is impossible: of the principal moments {a:.4g}, {b:.4g}, {c:.4g} kg m², "
        f"{fault}. The nearest possible ones, {nearest}, are used. Recompute it from the CAD model."
    )


def tolerate_massless_bodies(spec: mujoco.MjSpec) -> None:
    """For one compile, before it is known which bodies have no mass."""
    compiler = spec.compiler
    compiler.boundmass = max(compiler.boundmass, TRACE)
    compiler.boundinertia = max(compiler.boundinertia, TRACE)


def admit_massless_links(spec: mujoco.MjSpec, findings: Findings) -> None:
    """Let MuJoCo accept moving links of no mass, by a trace far below any rounding.

    This moves like merging their joints into the next body, and keeps their frames.
    """
    massless = []
    for body in spec.bodies[1:]:
        moves = body.joints or body.parent.name == "world"
        if not moves or (not body.explicitinertial and body.geoms):
            continue
        if body.joints and body.mass == 0 and _rigid_mass(body) == 0:
            massless.append(body)
        if not body.explicitinertial:
            body.explicitinertial, body.ipos = True, np.zeros(3)
        body.mass, body.inertia = max(body.mass, TRACE), np.maximum(body.inertia, TRACE)
    ends = [body.name for body in massless if not body.bodies]
    if between := [body.name for body in massless if body.bodies]:
        message = "these moving links have no mass, and are taken for parts of compound joints."
        findings.add("info", "massless-link", between, message)
    for name in ends:
        message = "it moves but has no mass, and carries none. Give it an inertial."
        findings.add("warning", "massless-link", name, message)


def _rigid_mass(body: mujoco.MjsBody) -> float:
    own = body.mass if body.explicitinertial else len(body.geoms)
    return own + sum(_rigid_mass(child) for child in body.bodies if not child.joints)


def stated_totals(root: mujoco.MjsBody) -> Totals:
    """Sum the inertials as written, without MuJoCo's compiler."""
    mass, moment = 0.0, np.zeros(3)
    pending = [(root, np.zeros(3), np.eye(3))]
    while pending:
        body, position, axes = pending.pop()
        if body.explicitinertial:
            mass += body.mass
            moment += body.mass * (position + axes @ body.ipos)
        for child in body.bodies:
            offset, turn = _pose_in_parent(child)
            pending.append((child, position + axes @ offset, axes @ turn))
    return Totals(mass, moment / mass if mass else moment)


def _pose_in_parent(body: mujoco.MjsBody) -> tuple[Array, Array]:
    position, axes = np.array(body.pos), _orientation(body, body.quat, body.alt)
    frame = body.frame
    while frame is not None:
        turn = _orientation(body, frame.quat, frame.alt)
        position, axes, frame = frame.pos + turn @ position, turn @ axes, frame.frame
    return position, axes
