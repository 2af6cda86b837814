"""A working pose for the arms of a robot that does not stand on two legs.

An arm's zero pose is usually stretched out, where it cannot move its hand every way.
"""

import mujoco
import numpy as np

from surefoot.robot._read.collisions import touching
from surefoot.robot._recognise.arms import FoundArm
from surefoot.robot._recognise.layout import Layout
from surefoot.robot._recognise.tree import ROOT
from surefoot.robot._stance.posing import Poser

_TURNS = np.radians([0, 45, -45, 90, -90, 135, -135])
_SWEEPS = 3
_COMFORTABLE = 0.6


def ready_arms(poser: Poser, layout: Layout, torque_limits: dict[str, float]) -> None:
    """Try round angles, a joint at a time, for a dexterous pose above the base and untangled."""
    model, qpos = layout.tree.model, poser.data.qpos
    has_loops = (model.eq_type != mujoco.mjtEq.mjEQ_JOINT).any()
    for arm in layout.arms:
        joints = [
            joint
            for joint in layout.tree.joints(*arm.chain)
            if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_HINGE
        ]
        looped = poser.equality_jacobian()[:, poser.dofs(joints)].any()
        if len(joints) < 2 or not set(joints) <= layout.driven or (looped and has_loops):
            continue
        judge = _Judge(
            poser, layout, arm, joints, [torque_limits[model.joint(j).name] for j in joints]
        )
        best = judge.merit()
        for joint in joints * _SWEEPS:
            place = model.jnt_qposadr[joint]
            lower, upper = poser.bounds(joint, margin=3)
            for turn in _TURNS[(lower < _TURNS) & (upper > _TURNS)]:
                before = qpos[place]
                poser.place(joint, turn)
                if (merit := judge.merit()) > best + 1e-3:
                    best = merit
                else:
                    qpos[place] = before
    poser.update()


class _Judge:
    def __init__(
        self, poser: Poser, layout: Layout, arm: FoundArm, joints: list[int], limits: list[float]
    ) -> None:
        self.limits = np.array(limits)
        self.poser, self.tree, self.hand = poser, layout.tree, arm.chain[-1]
        self.joints, self.length = joints, layout.tree.length(arm.chain)
        self.scratch = mujoco.MjData(self.tree.model)
        self.palm = self.tree.local(self.hand, arm.palm)
        self.overlaps = self._overlaps()

    def _overlaps(self) -> set[tuple[int, int]]:
        self.scratch.qpos[:] = self.poser.data.qpos
        return set(touching(self.tree.model, self.scratch))

    def merit(self) -> float:
        poser, data, model = self.poser, self.poser.data, self.poser.model
        poser.update()
        palm = data.xpos[self.hand] + data.xmat[self.hand].reshape(3, 3) @ self.palm
        jacobian = np.zeros((6, model.nv))
        mujoco.mj_jac(model, data, jacobian[:3], jacobian[3:], palm, self.hand)
        jacobian[:3] /= self.length
        rows = 6 if len(self.joints) >= 6 else 3
        gains = np.linalg.svd(jacobian[:rows, poser.dofs(self.joints)], compute_uv=False)
        angles = data.qpos[model.jnt_qposadr[self.joints]]
        room = np.array([poser.bounds(joint, margin=3) for joint in self.joints])
        cramped = np.sum((angles < room[:, 0]) | (angles > room[:, 1]))
        heights = np.r_[data.xanchor[self.joints[1:], 2], palm[2] - 0.15 * self.length]
        sunk = max(0.0, data.xpos[ROOT, 2] - heights.min()) / self.length
        tangled = len(self._overlaps() - self.overlaps)
        dexterity = np.log(gains + 0.01).sum()
        faults = cramped + 20 * sunk + 10 * tangled + 20 * self._strain()
        return float(dexterity - 0.1 * angles @ angles - faults)

    def _strain(self) -> float:
        """By how much of their limits the joints' gravity torques exceed a comfortable share."""
        model, data = self.poser.model, self.poser.data
        bodies = model.jnt_bodyid[self.joints]
        weights = np.outer(model.body_subtreemass[bodies], model.opt.gravity)
        moments = np.cross(data.subtree_com[bodies] - data.xanchor[self.joints], weights)
        torques = np.abs(np.sum(moments * data.xaxis[self.joints], axis=1))
        return float(np.maximum(torques / self.limits - _COMFORTABLE, 0).sum())
