"""Letting the arms hang, a little bent, and clear of the hips so that they can swing."""

import numpy as np

from surefoot._arguments import Array
from surefoot._geometry import unit
from surefoot.robot._recognise.arms import FoundArm, find_elbow
from surefoot.robot._recognise.layout import Layout
from surefoot.robot._shapes import surface_points
from surefoot.robot._stance.posing import Poser
from surefoot.robot._ties import first_least

_SPREADS = np.radians([6, 9, 12, 15, 19, 24, 30, 38, 50])
"""Of an arm from the vertical. The first that clears the body is taken."""
_UPPER_ARM_PITCH, _FOREARM_PITCH = np.radians([-6, 24])
_CLEARANCE = 0.03
"""Between a forearm and the body, as a share of the leg's length."""


def hang_arms(poser: Poser, layout: Layout) -> None:
    """Both arms are spread alike, so that a symmetric robot stands symmetrically."""
    arms = [_Hanging(poser, layout, arm) for arm in layout.arms]
    for spread in _SPREADS:
        for arm in arms:
            arm.pose(spread)
        if all(arm.clearance() > _CLEARANCE * layout.legs[0].length for arm in arms):
            break


class _Hanging:
    def __init__(self, poser: Poser, layout: Layout, arm: FoundArm) -> None:
        self.poser, self.layout, self.hand = poser, layout, arm.chain[-1]
        tree = layout.tree
        joints = tree.joints(*arm.chain)
        elbow = find_elbow(tree, arm)
        self.elbow = joints[-1] if elbow is None else elbow
        self.joints = joints[: joints.index(self.elbow) + 1]
        self.shoulder = self.joints[1 if len(self.joints) > 2 else 0]
        self.palm = tree.local(self.hand, arm.palm)
        middle = poser.data.xanchor[[leg.hip for leg in layout.legs], 1].mean()
        self.side = np.sign(poser.data.xanchor[self.shoulder, 1] - middle) or 1.0
        self.forearm = tree.subtree(int(tree.model.jnt_bodyid[self.elbow]))
        in_arms = {s for each in layout.arms for s in tree.subtree(each.chain[0])}
        self.body = [segment for segment in tree.segments if segment not in in_arms]
        self.rest = poser.data.qpos[tree.model.jnt_qposadr[self.joints]]
        self.posed = False

    def pose(self, spread: float) -> None:
        """The first time, try the elbow bent each way, since a straight one is a saddle."""
        poser = self.poser
        start, results = poser.data.qpos.copy(), []
        for nudge in (0.0,) if self.posed else (0.4, -0.4):
            poser.data.qpos[:] = start
            poser.place(self.elbow, start[poser.model.jnt_qposadr[self.elbow]] + nudge)
            cost = poser.solve(self.joints, lambda: self._errors(spread))
            results.append((cost, poser.data.qpos.copy()))
        poser.data.qpos[:] = results[first_least([cost for cost, _ in results])][1]
        poser.update()
        self.posed = True

    def _palm(self) -> Array:
        data = self.poser.data
        return data.xpos[self.hand] + data.xmat[self.hand].reshape(3, 3) @ self.palm

    def _errors(self, spread: float) -> Array:
        data = self.poser.data
        shoulder, elbow = data.xanchor[self.shoulder], data.xanchor[self.elbow]
        errors = []
        for bone, pitch in (
            (elbow - shoulder, _UPPER_ARM_PITCH),
            (self._palm() - elbow, _FOREARM_PITCH),
        ):
            wanted = unit(np.array([np.tan(pitch), self.side * np.tan(spread), -1]))
            errors.append((unit(bone) - wanted) * [1, 2, 1])
        moved = data.qpos[self.poser.model.jnt_qposadr[self.joints]] - self.rest
        return np.concatenate([*errors, 0.06 * moved])

    def clearance(self) -> float:
        """Seen from the front, the least gap between the forearm and the body beside it."""
        length = self.layout.legs[0].length
        arm, body = (
            self._outline(self.forearm, 0.04 * length),
            self._outline(self.body, 0.08 * length),
        )
        gaps = [np.inf]
        for height in np.linspace(arm[:, 1].min(), arm[:, 1].max(), 8):
            inner = arm[np.abs(arm[:, 1] - height) < 0.06 * length, 0].min(initial=np.inf)
            outer = body[np.abs(body[:, 1] - height) < 0.08 * length, 0].max(initial=-np.inf)
            gaps.append(inner - outer)
        return float(min(gaps))

    def _outline(self, segments: list[int], girth: float) -> Array:
        """(n, 2): outward and upward. A link without shapes is given `girth` round its mass."""
        tree, data = self.layout.tree, self.poser.data
        length = self.layout.legs[0].length
        parts = []
        for segment in segments:
            geoms = [g for g in tree.geoms(segment) if tree.model.geom_rbound[g] < length]
            for geom in geoms:
                points = surface_points(tree.model, data, [geom])
                few = len(points) <= 32  # The corners of a box say nothing of its sides' middles.
                parts.append((points[:, None] + points).reshape(-1, 3) / 2 if few else points)
            if not geoms:
                parts.append(data.xipos[segment] + [[0, girth, 0], [0, -girth, 0]])
        if self.hand in segments:
            parts.append(self._palm()[None])
        return np.vstack(parts)[:, 1:] * [self.side, 1]
