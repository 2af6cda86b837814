"""The limit that keeps the robot's collision shapes away from one another."""

from collections.abc import Iterable

import numpy as np

from surefoot._arguments import number, unknown_name
from surefoot.control._kinematics import Kinematics
from surefoot.control._limits.bounds import Form, checked_form
from surefoot.control._limits.hulls import hulls_of, meeting_hulls, stance_gaps
from surefoot.control._parameters import Number, Values
from surefoot.control._term import Constants, Reading, Setting, Task
from surefoot.errors import InputError
from surefoot.robot import Robot

_MOST_ROWS = 32


class SelfCollisionAvoidance(Task):
    """Keeps the robot's collision shapes clear of one another, and parts any that overlap.

    It watches the pairs that can collide in `Robot.model`. Those that are near in the stance, such
    as neighbouring links, keep at most half of the distance that they have there, and those that
    overlap there are left alone. The shapes of a foot's body count as their convex hull.

    Args:
        pairs: Pairs of bodies' names, to watch only those.
        margin: The clearance kept, in m.
        reach: How far beyond the margin a pair may start to count, in m. It does once it must soon
            brake. The nearest 32 do.

    The other arguments are those of `ObstacleAvoidance`.
    """

    __slots__ = ("_chosen", "_form", "_pairs", "_robot")
    _kind, _unit = "self_collision", "m/s²"
    rate, braking = Number(least=1e-9), Number(least=1e-9)
    return_speed, margin = Number(), Number()

    def __init__(
        self,
        *,
        pairs: Iterable[tuple[str, str]] | None = None,
        margin: float = 0.01,
        reach: float = 0.08,
        form: Form = "barrier",
        rate: float = 30.0,
        braking: float = 10.0,
        return_speed: float = 0.3,
        weight: float = 1.0,
        name: str = "self-collision",
    ) -> None:
        super().__init__(name, _MOST_ROWS, weight)
        self._form, self._view("reach")[:] = checked_form(form), number("reach", reach, above=0)
        self.margin, self.rate, self.braking = margin, rate, braking
        self.return_speed = return_speed
        self._robot: Robot | None = None
        self._chosen = None if pairs is None else list(pairs)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in self._chosen or ()):
            raise InputError("pairs must be a list of pairs of bodies' names")

    def _choose(self, robot: Robot) -> list[tuple[int, int]]:
        """The pairs to watch, as indices into `hulls_of`."""
        names = _names(robot)
        apart = [pair for pair, gap in stance_gaps(robot).items() if gap > 0]
        if self._chosen is None:
            meeting = meeting_hulls(robot)
            return [pair for pair in apart if pair in meeting]
        for body in (name for pair in self._chosen for name in pair):
            if body not in names:
                raise unknown_name("body with collision shapes", body, dict.fromkeys(names))
        wanted = set(map(frozenset, self._chosen))
        return [(i, j) for i, j in apart if frozenset((names[i], names[j])) in wanted]

    def _bind(self, setting: Setting) -> Constants:
        robot = setting.kinematics.robot
        if self._robot is None:
            self._pairs, self._robot = self._choose(robot), robot
        elif self._robot is not robot:
            raise InputError(f"{self.name!r} already serves another robot")
        hulls, gaps = hulls_of(robot), stance_gaps(robot)
        return {
            "most_pairs": _MOST_ROWS,
            "repel": self._form == "repel",
            "bodies": [hull.body for hull in hulls],
            "radii": [hull.radius for hull in hulls],
            "counts": [len(hull.points) for hull in hulls],
            "points": np.vstack([np.zeros((0, 3)), *(hull.points for hull in hulls)]),
            "pairs": self._pairs,
            "most_margins": [gaps[pair] / 2 for pair in self._pairs],
        }

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        names, rows = _names(kinematics.robot), values["index"][: int(values["count"][0])]
        return Reading([" and ".join(names[i] for i in self._pairs[int(row)]) for row in rows])


class LimbAvoidance(SelfCollisionAvoidance):
    """Leaves out the pairs within a leg and the pelvis, which balance needs, and within a hand."""

    __slots__ = ()

    def _choose(self, robot: Robot) -> list[tuple[int, int]]:
        model, hulls = robot.model, hulls_of(robot)
        legs = [[int(model.joint(name).bodyid[0]) for name in foot.joints] for foot in robot.feet]
        arms = [[int(model.joint(name).bodyid[0]) for name in hand.joints] for hand in robot.hands]
        limbs = [set(arm[-1:]) for arm in arms] + [set(leg[:1]) for leg in legs]
        for body in range(1, model.nbody):
            for limb in limbs:
                if model.body_parentid[body] in limb:
                    limb.add(body)
        for limb, leg in zip(limbs[len(arms) :], legs, strict=True):
            pelvis = model.body_weldid[model.body_parentid[leg[:1]]]
            limb.update(np.flatnonzero(np.isin(model.body_weldid, pelvis)).tolist())
        return [
            (i, j)
            for i, j in super()._choose(robot)
            if not any(hulls[i].body in limb and hulls[j].body in limb for limb in limbs)
        ]


def _names(robot: Robot) -> list[str]:
    """Of each hull's body."""
    return [robot.model.body(hull.body).name for hull in hulls_of(robot)]
