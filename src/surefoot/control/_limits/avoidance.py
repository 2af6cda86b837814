"""The limit that keeps the robot's collision shapes away from obstacles."""

import copy
import itertools
from collections.abc import Iterable, Sequence
from typing import Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot._arguments import Array, number, unknown_name
from surefoot.control._kinematics import Kinematics
from surefoot.control._limits.bounds import Form, checked_form
from surefoot.control._limits.proximity import Near, Proximity
from surefoot.control._limits.shapes import Shape
from surefoot.control._parameters import Number, Values
from surefoot.control._term import Constants, Reading, Setting, Task
from surefoot.errors import InputError
from surefoot.robot import Robot, compile_spec

_MOST_PAIRS = 32  # on one tick: the nearest


class ObstacleAvoidance(Task):
    """Keeps the robot's collision shapes clear of obstacles, and brings them out of any.

    Args:
        obstacles: They may be moved between ticks.
        bodies: The names of the bodies to keep clear. By default, all that can move.
        margin: The clearance kept, in m.
        reach: How far beyond the margin an obstacle starts to count, in m. Of the pairs of shapes
            within it, the nearest 32 count on each tick.
        form: As for `JointLimits`.
        rate: How fast the last of the distance is given up, in 1/s.
        braking: The deceleration counted on, in m/s².
        return_speed: From within the margin, in m/s.
        weight: Among the tasks of its level.
        name: For the report.
    """

    __slots__ = (
        "_bodies",
        "_chosen",
        "_form",
        "_names",
        "_obstacles",
        "_proximity",
        "_reach",
        "_robot",
    )
    _kind, _unit = "separation", "m/s²"
    rate, braking = Number(least=1e-9), Number(least=1e-9)
    return_speed, margin = Number(), Number()

    def __init__(
        self,
        obstacles: Shape | Iterable[Shape],
        *,
        bodies: Sequence[str] | None = None,
        margin: float = 0.02,
        reach: float = 0.2,
        form: Form = "barrier",
        rate: float = 20.0,
        braking: float = 5.0,
        return_speed: float = 0.3,
        weight: float = 1.0,
        name: str = "obstacles",
    ) -> None:
        super().__init__(name, _MOST_PAIRS, weight)
        self._form, self._reach = checked_form(form), number("reach", reach, above=0)
        self.margin = margin
        self._robot: Robot | None = None
        self.rate, self.braking, self.return_speed = rate, braking, return_speed
        self._obstacles = tuple(obstacles) if isinstance(obstacles, Iterable) else (obstacles,)
        if not self._obstacles or not all(isinstance(each, Shape) for each in self._obstacles):
            raise InputError("obstacles must be one or more Shapes, such as Shape.sphere(...)")
        self._chosen = bodies

    def _prepare(self, robot: Robot) -> None:
        own, spec = robot.model, robot.spec(visuals=False)
        geoms = [g for g in _geoms(own, self._chosen) if own.body_weldid[own.geom_bodyid[g]]]
        if not geoms:
            raise InputError(f"{robot.name} has no collision shapes for {self.name!r} to move")
        holder = spec.worldbody.add_body()
        for shape in self._obstacles:
            holder.add_geom(type=shape._type, size=shape._size)
        shapes = range(own.ngeom, own.ngeom + len(self._obstacles))
        names = _body_names(own) + [shape._name for shape in self._obstacles]
        model, pairs = compile_spec(spec), np.array(list(itertools.product(geoms, shapes)))
        self._proximity = Proximity(model, pairs)
        self._proximity.rotations[own.ngeom :] = [s._rotation.ravel() for s in self._obstacles]
        self._names = [" and ".join(names[geom] for geom in pair) for pair in pairs]
        self._bodies = model.geom_bodyid[pairs] * (model.body_weldid[model.geom_bodyid[pairs]] > 0)

    def _bind(self, setting: Setting) -> Constants:
        robot = setting.kinematics.robot
        if self._robot is None:
            self._prepare(robot)
            self._robot = robot
        elif self._robot is not robot:
            raise InputError(f"{self.name!r} already serves another robot")
        return {"most_pairs": _MOST_PAIRS, "repel": self._form == "repel"}

    def __copy__(self) -> Self:
        twin = super().__copy__()
        if self._robot is not None:
            twin._proximity = copy.deepcopy(self._proximity)
        return twin

    def _reset(self) -> None:
        self._proximity.reset()

    def _update(self, kinematics: Kinematics) -> None:
        if not self.enabled:
            return
        motions = np.array([shape._parameters for shape in self._obstacles])
        if not np.isfinite(
            motions
        ).all():  # one pair at an unknown distance, so that the tick fails
            self._write_pairs(1, index=0, bodies=0, normal=np.nan, distance=np.nan)
            return
        proximity, count, places = self._proximity, kinematics.model.ngeom, Shape._layout.own
        proximity.positions[:count] = kinematics.data.geom_xpos
        proximity.rotations[:count] = kinematics.data.geom_xmat
        proximity.positions[count:] = motions[:, places["position"]]
        near = proximity.near(self._reach + self.margin)
        if len(near.pairs) > _MOST_PAIRS:
            nearest = np.sort(np.argsort(near.distances)[:_MOST_PAIRS])
            near = Near._make(part[nearest] for part in near)
        self._write_pairs(
            len(near.pairs),
            index=near.pairs[:, None],
            bodies=self._bodies[near.pairs],
            points=near.points,
            normal=near.normals,
            distance=near.distances[:, None],
            velocity=motions[near.pairs % len(motions), places["velocity"]],
        )

    def _write_pairs(self, count: int, **columns: Array | NDArray[np.intp] | float) -> None:
        self._view("count")[0] = count
        table = self._layout.table(self._parameters)[:count]
        for name, values in columns.items():
            table[:, self._layout.item[name]] = values

    def _read(self, kinematics: Kinematics, values: Values) -> Reading:
        pairs = values["index"][: int(values["count"][0])]
        return Reading([self._names[int(index)] for index in pairs])


def _geoms(model: mujoco.MjModel, bodies: Sequence[str] | None) -> list[int]:
    """The collision geoms of these bodies, or of all."""
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity).tolist()
    if bodies is None:
        return solid
    names, wanted = _body_names(model), [bodies] if isinstance(bodies, str) else list(bodies)
    for body in wanted:
        if body not in (known := dict.fromkeys(names[geom] for geom in solid)):
            raise unknown_name("body with collision shapes", body, known)
    return [geom for geom in solid if names[geom] in wanted]


def _body_names(model: mujoco.MjModel) -> list[str]:
    """By geom."""
    return [model.body(body).name for body in model.geom_bodyid]
