"""A compiled model's physics as plain values, keyed so that two models can be compared."""

from collections import Counter
from collections.abc import Iterator

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import matrix_of
from surefoot.robot._findings import Findings
from surefoot.robot._read.actuators import ON_JOINT, drives_of
from surefoot.robot._read.couplings import equality_bodies, tendon_bodies
from surefoot.robot._shapes import colliding_pairs

_Off = mujoco.mjtDisableBit
_BOUNDLESS = 999.0

Key = tuple[str, str]
"""The quantity, and whose it is."""


class Facts:
    """Of the bodies that have `labels`, which stand for their names.

    Attributes:
        joints: A label for each joint, likewise.
    """

    def __init__(
        self, model: mujoco.MjModel, labels: dict[int, str], joints: dict[int, str]
    ) -> None:
        self.model, self.labels, self.joints = model, labels, joints

    def all(self) -> dict[Key, Array]:
        parts = self._bodies(), self._joints(), self._forces(), self._ties(), self._collisions()
        return {key: np.array(value, dtype=float).ravel() for part in parts for key, value in part}

    def _on(self, *bits: mujoco.mjtDisableBit) -> bool:
        return not any(self.model.opt.disableflags & bit for bit in (*bits, _Off.mjDSBL_CONSTRAINT))

    def _bodies(self) -> Iterator[tuple[Key, object]]:
        model = self.model
        for body, name in self.labels.items():
            axes, mass = matrix_of(model.body_iquat[body]), model.body_mass[body]
            yield ("mass", name), mass
            yield ("centre of mass", name), model.body_ipos[body] * (mass > 1e-9)
            yield ("inertia", name), axes * model.body_inertia[body] @ axes.T
            if model.body_parentid[body] in self.labels:
                yield ("position", name), model.body_pos[body]
                yield ("orientation", name), matrix_of(model.body_quat[body])

    def _range(self, limited: bool, bounds: Array) -> Array:
        wide = np.array([-_BOUNDLESS, _BOUNDLESS])
        return np.clip(bounds, *wide) if limited and self._on(_Off.mjDSBL_LIMIT) else wide

    def _rotors(self, *kinds: mujoco.mjtTrn) -> Array:
        """The inertia that actuators add, by their target's id."""
        model = self.model
        chosen = np.isin(model.actuator_trntype, [int(kind) for kind in kinds])
        gears = model.actuator_gear[model.actuator_outadr[chosen], 0]
        added = gears**2 * model.actuator_armature[chosen]
        targets = model.actuator_trnid[chosen, 0]
        return np.bincount(targets, added, model.njnt + model.ntendon).astype(float)

    def _joints(self) -> Iterator[tuple[Key, object]]:
        model, rotors = self.model, self._rotors(*ON_JOINT)
        drives, dry = drives_of(model, Findings()), self._on(_Off.mjDSBL_FRICTIONLOSS)
        for joint, name in self.joints.items():
            dof, zero = model.jnt_dofadr[joint], model.qpos0[model.jnt_qposadr[joint]]
            place = model.jnt_type[joint], *model.jnt_pos[joint], *model.jnt_axis[joint], zero
            yield ("joint", name), place
            yield ("range", name), self._range(model.jnt_limited[joint], model.jnt_range[joint])
            yield ("strongest torque", name), drives.limit(joint) if joint in drives.torques else 0
            yield ("dry friction", name), model.dof_frictionloss[dof] * dry
            yield ("rotor inertia", name), model.dof_armature[dof] + rotors[joint]

    def _forces(self) -> Iterator[tuple[Key, object]]:
        """MuJoCo's own sum of springs, dampers and drag, in states that the labels determine."""
        model, data = self.model, mujoco.MjData(self.model)
        order = sorted(self.joints, key=self.joints.__getitem__)
        dofs = [np.flatnonzero(model.dof_jntid == joint) for joint in order]
        random, forces = np.random.default_rng(0), []
        for size in (0.05, 1.0):
            moved, data.qpos[:] = np.zeros(model.nv), model.qpos0
            for own in dofs:
                moved[own], data.qvel[own] = random.uniform(-size, size, (2, len(own)))
            mujoco.mj_integratePos(model, data.qpos, moved, 1)
            for stage in ("kinematics", "comPos", "flex", "tendon", "transmission", "fwdVelocity"):
                getattr(mujoco, f"mj_{stage}")(model, data)
            forces.append(
                data.qfrc_passive - data.qfrc_gravcomp * ~model.jnt_actgravcomp[model.dof_jntid]
            )
        for joint, own in zip(order, dofs, strict=True):
            yield ("passive force", self.joints[joint]), np.array(forces)[:, own]

    def _ties(self) -> Iterator[tuple[Key, object]]:
        model, seen = self.model, Counter[Key]()

        def key(quantity: str, bodies: list[int]) -> Key:
            names = " and ".join(dict.fromkeys(self.labels.get(each, "world") for each in bodies))
            seen[quantity, names] += 1
            return quantity, names + "'" * (seen[quantity, names] - 1)

        for index in np.flatnonzero(model.eq_active0 & self._on(_Off.mjDSBL_EQUALITY)).tolist():
            if self.labels.keys() & (bodies := equality_bodies(model, index)):
                at_sites = model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE
                ends = [model.eq_obj1id[index], model.eq_obj2id[index]]
                where = model.site_pos[ends].ravel() if at_sites else model.eq_data[index, :3]
                curve = model.eq_data[index, 3:5] * (
                    model.eq_type[index] > int(mujoco.mjtEq.mjEQ_WELD)
                )
                yield key("equality", bodies), np.r_[model.eq_type[index], where, curve]
        rotors, dry = self._rotors(mujoco.mjtTrn.mjTRN_TENDON), self._on(_Off.mjDSBL_FRICTIONLOSS)
        for index in range(model.ntendon):
            if self.labels.keys() & (bodies := tendon_bodies(model, index)):
                losses = model.tendon_frictionloss[index] * dry
                inertia = model.tendon_armature[index] + rotors[index]
                yield key("tendon", bodies), (model.tendon_length0[index], losses, inertia)
                bounds = self._range(model.tendon_limited[index], model.tendon_range[index])
                yield key("tendon's range", bodies), bounds

    def _collisions(self) -> Iterator[tuple[Key, object]]:
        pairs = np.sort(self.model.geom_bodyid[colliding_pairs(self.model)], axis=1)
        for first, second in np.unique(pairs, axis=0).tolist():
            if first in self.labels and second in self.labels:
                names = sorted([self.labels[first], self.labels[second]])
                yield ("collision", " and ".join(names)), 1
