"""Bending the legs so that the soles lie flat, side by side, under the centre of mass."""

from dataclasses import dataclass

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.mechanics.spatial import GRAVITY
from surefoot.robot._findings import Findings
from surefoot.robot._overrides import Overrides
from surefoot.robot._read.motors import Motor
from surefoot.robot._recognise.layout import Layout
from surefoot.robot._recognise.legs import FoundLeg
from surefoot.robot._recognise.tree import ROOT, Tree
from surefoot.robot._shapes import surface_points
from surefoot.robot._stance.posing import FIRM, Poser
from surefoot.robot._ties import first_least

_EXTENSIONS = (0.94, 0.955, 0.97)
"""Hip to ankle as a share of the straight leg: the first that spares the knees is taken."""
_CROUCH = 0.8
"""The same, for more than two legs."""
_KNEE_SHARE = 0.33
"""Of its torque limit, that a knee may spend on standing. Walking doubles its load, and more."""
_GAP = 0.1
"""Between the soles, as a share of the leg's length."""
_WIDEST = 1.18
"""Times the zero pose's distance between the soles."""
_ASTRAY = np.array([0.1, 0.2])
"""How far ahead and aside of its place a biped's sole may end up, as shares of the leg's length."""
_DOWN = np.array([0.0, 0, -1])


@dataclass
class Footing:
    """A sole in its foot's own frame."""

    body: int
    position: Array
    axes: Array
    polygon: Array

    def center(self, data: mujoco.MjData) -> Array:
        return data.xpos[self.body] + data.xmat[self.body].reshape(3, 3) @ self.position

    def world_axes(self, data: mujoco.MjData) -> Array:
        return data.xmat[self.body].reshape(3, 3) @ self.axes


def _footing(tree: Tree, leg: FoundLeg) -> Footing:
    body = leg.chain[-1]
    to_body = tree.data.xmat[body].reshape(3, 3).T
    position = to_body @ (leg.sole.center - tree.data.xpos[body])
    return Footing(body, position, to_body @ leg.sole.axes, leg.sole.polygon)


def stand(
    poser: Poser,
    layout: Layout,
    motors: tuple[Motor, ...],
    overrides: Overrides,
    *,
    findings: Findings,
) -> list[Footing]:
    """Pose the legs of an upright robot. Its base stays where it is."""
    problem = _Standing(poser, layout, overrides)
    biped = len(layout.legs) == 2
    extensions = (overrides.leg_extension,) if overrides.leg_extension else _EXTENSIONS
    for extension in extensions if biped or overrides.leg_extension else (_CROUCH,):
        problem.solve(extension)
        if problem.is_sound() and problem.knee_share(motors) <= _KNEE_SHARE:
            break
    if not problem.is_sound():
        problem.solve(extensions[0], margin=0.1)
    if not problem.is_sound():
        findings.add(
            "warning",
            "no-stance",
            poser.model.body(layout.pelvis).name,
            "within the joints' ranges, no upright pose was found with every sole flat on the "
            "floor beneath it. Check the legs' ranges and axes, or set `stance` or "
            "`leg_extension`.",
        )
    return problem.footings


class _Standing:
    def __init__(self, poser: Poser, layout: Layout, overrides: Overrides) -> None:
        self.poser, self.layout, self.legs = poser, layout, layout.legs
        tree = layout.tree
        self.footings = [_footing(tree, leg) for leg in self.legs]
        self.joints = tree.joints(*(s for leg in self.legs for s in tree.subtree(leg.chain[0])))
        self.length = float(np.mean([leg.length for leg in self.legs]))
        self.places = _foot_places(layout, overrides)
        self.stated_side = {"forward": 1, "backward": -1, None: 0}[overrides.knees]
        self.spans = np.zeros(len(self.legs))
        self.user_posed = any(tree.model.joint(j).name in overrides.stance for j in self.joints)
        self.sprung = [
            joint
            for joint in self.joints
            if joint not in layout.driven and tree.model.jnt_stiffness[joint]
        ]
        poser.held |= set(self.sprung)
        self.start = poser.data.qpos.copy()

    def solve(self, extension: float, margin: float = 1.0) -> None:
        self.poser.data.qpos[:] = self.start
        self.poser.update()
        for index, leg in enumerate(self.legs):
            self.spans[index] = self._bend(index, leg, extension)
        rounds = 3 if any(len(footing.polygon) < 2 for footing in self.footings) else 1
        for _ in range(rounds):
            self.poser.solve(self.joints, self._errors, margin=margin)
            self._roll_round_feet()

    def _bend(self, index: int, leg: FoundLeg, extension: float) -> float:
        """Start a knee on its natural side. Returns the distance wanted from hip to ankle."""
        model = self.poser.model
        if leg.slider is not None:
            return extension * leg.length
        if not leg.knees or set(leg.knees) & set(self.sprung):
            return self._span(index)
        side = self.stated_side or leg.knee_side or 1
        wanted = extension * leg.length
        wrong_side = side * (leg.bends - leg.straight_bend) < 0
        bend = leg.bends[np.argmin(np.abs(leg.lengths - wanted) + wrong_side * leg.length)]
        for knee, sign in zip(leg.knees, leg.knee_signs, strict=True):
            zero = self.layout.tree.data.qpos[model.jnt_qposadr[knee]]
            self.poser.place(knee, zero + sign * bend / len(leg.knees))
        return wanted

    def _span(self, index: int) -> float:
        leg, data = self.legs[index], self.poser.data
        end = self.footings[index].center(data) if leg.ankle is None else data.xanchor[leg.ankle]
        x, _, z = end - data.xanchor[leg.hip]
        return float(np.hypot(x, z))

    def _errors(self) -> Array:
        data = self.poser.data
        centers = np.array([footing.center(data) for footing in self.footings])
        offsets = (centers - data.subtree_com[ROOT]) / self.length
        misplaced = offsets[:, :2] - self.places / self.length
        spans = np.array([self._span(index) for index in range(len(self.legs))])
        errors = [
            FIRM * (offsets[:, 2] - offsets[:, 2].mean()),
            30 * misplaced[:, 0],
            misplaced[:, 1],
            [30 * misplaced[:, 1].mean() * (len(self.layout.tree.joints(*self.legs[0].chain)) > 5)],
            10 * (spans - self.spans) / self.length,
        ]
        for footing in self.footings:
            if len(footing.polygon) != 1:
                axes = footing.world_axes(data)
                roll = FIRM if len(footing.polygon) > 2 else 0.1
                errors.append([FIRM * axes[2, 0], roll * axes[2, 1], 10 * axes[1, 0]])
        return np.concatenate(errors)

    def _roll_round_feet(self) -> None:
        """A round foot touches the floor wherever it is now lowest."""
        tree, data = self.layout.tree, self.poser.data
        for footing in self.footings:
            if len(footing.polygon) == 1 and (geoms := tree.geoms(footing.body)):
                points = surface_points(tree.model, data, geoms, _DOWN)
                footing.axes = data.xmat[footing.body].reshape(3, 3).T.copy()
                lowest = points[first_least(points[:, 2])]
                footing.position = footing.axes @ (lowest - data.xpos[footing.body])

    def is_sound(self) -> bool:
        return self._is_level() and (len(self.legs) != 2 or self.user_posed or self._is_in_place())

    def _is_in_place(self) -> bool:
        data = self.poser.data
        centers = np.array([footing.center(data) for footing in self.footings])
        astray = (centers - data.subtree_com[ROOT])[:, :2] - self.places
        # Ankles of little range can be spared by leaning the legs inwards, until the feet meet.
        inwards = astray[1, 1] - astray[0, 1]
        room = max(np.ptp(self.places[:, 1]) - _touching(*self.legs), 0.3 * _GAP * self.length)
        return bool((np.abs(astray) < _ASTRAY * self.length).all() and inwards < room / 2)

    def _is_level(self) -> bool:
        data = self.poser.data
        heights = [footing.center(data)[2] for footing in self.footings]
        tilts = [f.world_axes(data)[2, 2] for f in self.footings if len(f.polygon) > 2]
        return bool(np.ptp(heights) < 2e-3 * self.length and min(tilts, default=1) > np.cos(0.01))

    def knee_share(self, motors: tuple[Motor, ...]) -> float:
        """The largest share of a knee's torque limit that carrying the robot takes."""
        model, data = self.poser.model, self.poser.data
        limits = {motor.joint: motor.torque_limit for motor in motors}
        load = GRAVITY * model.body_subtreemass[ROOT] / len(self.legs)
        shares = [0.0]
        for leg, footing in zip(self.legs, self.footings, strict=True):
            for knee in leg.knees:
                lever = abs(footing.center(data)[0] - data.xanchor[knee, 0])
                shares.append(load * lever / limits.get(model.joint(knee).name, np.inf))
        return max(shares)


def _foot_places(layout: Layout, overrides: Overrides) -> Array:
    """(legs, 2): where each sole goes, ahead and to the left of the centre of mass."""
    tree, legs = layout.tree, layout.legs
    soles = np.array([leg.sole.center for leg in legs]) @ layout.axes[:, :2]
    if len(legs) != 2:
        soles[:, 0] = [tree.data.xanchor[leg.hip] @ layout.axes[:, 0] for leg in legs]
        return soles - soles.mean(axis=0)
    width = overrides.stance_width or _width(layout, abs(soles[0, 1] - soles[1, 1]))
    return np.array([[0, width / 2], [0, -width / 2]])


def _width(layout: Layout, natural: float) -> float:
    """As in the zero pose, unless its legs are splayed or its feet close together."""
    tree, (left, right), side = layout.tree, layout.legs, layout.axes[:, 1]
    hips = []
    for leg in (left, right):
        joints = tree.joints(*leg.chain)
        upper = joints[: joints.index(leg.knees[0])] if leg.knees else joints
        hips.append(tree.data.xanchor[upper or joints] @ side)
    hip_width = hips[0].max() - hips[1].min()
    width = natural if natural < hip_width + 0.25 * left.length else hip_width
    touching = _touching(left, right)
    roomy = min(touching + _GAP * left.length, _WIDEST * natural)
    return float(max(width, roomy, touching + 0.3 * _GAP * left.length))


def _touching(left: FoundLeg, right: FoundLeg) -> float:
    """The distance between the soles' centres at which they meet."""
    return float(right.sole.polygon[:, 1].max(initial=0) - left.sole.polygon[:, 1].min(initial=0))
