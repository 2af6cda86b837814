"""A model seen as rigid segments joined by joints, in its zero pose."""

from functools import cache

import mujoco
import numpy as np

from surefoot._arguments import Array, unknown_name
from surefoot.robot._shapes import solid_geoms, surface_points

Chain = tuple[int, ...]
"""Segments, each the child of the one before."""
ROOT = 1
_MOST_LIMBS = 32
"""Limbs are compared in pairs, so only the heaviest are taken from hundreds of branches."""


class Tree:
    """A segment is the bodies that are welded together, and goes by the id of the first.

    Positions are in the world frame of the zero pose, or of `qpos` where that stands in for it.
    """

    def __init__(self, model: mujoco.MjModel, qpos: Array | None = None) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.data.qpos[:] = model.qpos0 if qpos is None else qpos
        mujoco.mj_kinematics(model, self.data)
        mujoco.mj_comPos(model, self.data)
        self.segment_of = np.maximum(model.body_weldid, ROOT)
        self.segments = sorted(set(self.segment_of.tolist()))
        self.parent = {s: int(self.segment_of[model.body_parentid[s]]) for s in self.segments[1:]}
        self.children: dict[int, list[int]] = {segment: [] for segment in self.segments}
        for segment, parent in self.parent.items():
            self.children[parent].append(segment)
        self.points, self.length = cache(self._points), cache(self._length)
        self.mass = float(model.body_subtreemass[ROOT])
        self.pinions = self._pinions()

    def _pinions(self) -> dict[int, int]:
        """Each small wheel that is geared to a far heavier part, with the joint that it turns."""
        model, found = self.model, {}
        geared = (model.eq_type == mujoco.mjtEq.mjEQ_JOINT) & (model.eq_obj2id >= 0)
        for pair in zip(model.eq_obj1id[geared], model.eq_obj2id[geared], strict=True):
            for own, turned in (pair, pair[::-1]):
                wheel, part = model.jnt_bodyid[[own, turned]].tolist()
                light = 10 * model.body_subtreemass[wheel] < model.body_subtreemass[part]
                if light and not self.children[wheel]:
                    found[wheel] = int(turned)
        return found

    def forks(self, segment: int) -> bool:
        """Whether it carries several parts, as a palm does."""
        return sum(child not in self.pinions for child in self.children[segment]) > 1

    def name(self, body: int) -> str:
        return str(self.model.body(body).name)

    def body(self, name: str) -> int:
        if (body := mujoco.mj_name2id(self.model, mujoco.mjtObj.mjOBJ_BODY, name)) < ROOT:
            raise unknown_name("body", name, map(self.name, range(ROOT, self.model.nbody)))
        return int(body)

    def local(self, body: int, points: Array) -> Array:
        """World points in a body's frame."""
        return (points - self.data.xpos[body]) @ self.data.xmat[body].reshape(3, 3)

    def slides(self, joint: int) -> bool:
        return bool(self.model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE)

    def bodies(self, *segments: int) -> list[int]:
        return [b for b in np.flatnonzero(np.isin(self.segment_of, segments)).tolist() if b]

    def heaviest_body(self, segment: int) -> int:
        return max(self.bodies(segment), key=lambda body: self.model.body_mass[body])

    def joints(self, *segments: int) -> list[int]:
        """The joints that move `segments` against their parents, bar a free one."""
        first, count = self.model.body_jntadr, self.model.body_jntnum
        return [int(first[s] + i) for s in segments if s != ROOT for i in range(count[s])]

    def anchor(self, segment: int) -> Array:
        return self.data.xanchor[self.joints(segment)[0]] if segment != ROOT else self.data.xpos[1]

    def subtree(self, segment: int) -> list[int]:
        found = [segment]
        for each in found:
            found.extend(self.children[each])
        return found

    def path(self, segment: int, *, below: int = 0) -> Chain:
        """From the root, or from the child of `below`, down to `segment`."""
        chain = [segment]
        while chain[-1] != ROOT:
            chain.append(self.parent[chain[-1]])
        return tuple(reversed(chain[: chain.index(below)] if below in chain else chain))

    def common_ancestor(self, *segments: int) -> int:
        return max(set.intersection(*(set(self.path(segment)) for segment in segments)))

    def between(self, first: int, second: int) -> Chain:
        """The segments whose joints lie on the way from one segment to another."""
        top = self.common_ancestor(first, second)
        return self.path(first, below=top) + self.path(second, below=top)

    def geoms(self, *segments: int) -> list[int]:
        return solid_geoms(self.model, self.bodies(*segments))

    def _points(self, segment: int) -> Array:
        """Where a segment is: its collision shapes, or failing those its frames and masses."""
        if geoms := self.geoms(segment):
            return surface_points(self.model, self.data, geoms)
        bodies = self.bodies(segment)
        return np.vstack([self.data.xipos[bodies], self.data.xpos[bodies]])

    def limb(self, top: int) -> Chain:
        """From `top` to the end of the branch that reaches farthest from it."""
        start = self.anchor(top)

        def reach(segment: int) -> float:
            return float(np.linalg.norm(self.points(segment) - start, axis=1).max())

        end = max(self.subtree(top), key=reach)
        while len(self.children[end]) == 1:
            end = self.children[end][0]
        return self.path(end, below=self.parent[top])

    def limbs(self) -> list[Chain]:
        """One for each branch of every fork, the heaviest first."""
        tops = [top for children in self.children.values() if len(children) > 1 for top in children]
        tops.sort(key=lambda top: -self.model.body_subtreemass[top])
        return [self.limb(top) for top in tops[:_MOST_LIMBS]]

    def tip(self, chain: Chain) -> Array:
        """The middle of the farther half of a chain's last segment."""
        points = self.points(chain[-1])
        distances = np.linalg.norm(points - self.anchor(chain[0]), axis=1)
        far = points[distances >= np.median(distances) - 1e-9]
        return (far.min(axis=0) + far.max(axis=0)) / 2

    def stations(self, chain: Chain) -> Array:
        """How far along the chain each of its joints lies, and lastly its tip; in metres."""
        points = np.vstack([self.data.xanchor[self.joints(*chain)], self.tip(chain)])
        return np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]

    def _length(self, chain: Chain) -> float:
        return max(float(self.stations(chain)[-1]), 1e-9)

    def alike(self, first: Chain, second: Chain) -> bool:
        """Whether two limbs could be each other's mirror image. A tool may weigh one down."""
        masses = self.model.body_subtreemass[[first[0], second[0]]]
        lengths = self.length(first), self.length(second)
        return bool(
            abs(len(first) - len(second)) <= len(first) // 2
            and masses.max() <= 2 * masses.min() + 1e-9
            and max(lengths) <= 1.4 * min(lengths)
        )
