"""A motion on planted feet, designed from key postures and checked before it runs."""

import math
from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, unknown_name
from surefoot._geometry import polygons
from surefoot.errors import InputError
from surefoot.mechanics import joint_room, moved, rigid_body
from surefoot.mechanics.chains import linkage_constraints
from surefoot.mechanics.contacts import Patch
from surefoot.mechanics.momentum import centroidal
from surefoot.mechanics.spatial import pseudoinverse
from surefoot.mechanics.zmp import zmp_from_momentum
from surefoot.robot import Robot

Posture = ArrayLike | Mapping[str, float]

_SAMPLE = 0.02  # s between the instants at which the ZMP is predicted
_LONGEST = 3600.0  # s
_BASE_EASE = 1e3  # how much more readily the base moves than a joint, to keep the feet planted
_PLANTED = 1e-9  # m or rad
_SLIP = 1e-3  # m or rad by which a foot may miss its place
_BEYOND = 1e-3  # rad by which a joint may pass its range


class Motion:
    """Key postures at given times, joined by cubic splines that start and end at rest.

    The feet stay where the robot's stance has them: the base goes wherever that takes it, and the
    legs are corrected as little as they can be. Before the first key and after the last, the
    posture is held. A motion lasts at most an hour.

    Args:
        robot: One that stands on feet.
        times: In s, rising.
        postures: One for each time: a `qpos`, such as `find_posture` gives, or a mapping from
            joint names to positions, in which the others are as in the stance.

    Attributes:
        robot: As given.
        time: (n,) instants, 20 ms apart or less, from the first key to the last.
        qpos: (n, nq) the postures then.
        com: (n, 3) the centre of mass.
        zmp: (n, 2) the ZMP that the motion's momentum needs; NaN where the feet would pull.
        margin: (n,) how far that lies inside the support polygon, in m.
        support: (k, 2) the support polygon.

    Raises:
        InputError: A joint would leave its range, or the feet could not both stay in place.
    """

    def __init__(self, robot: Robot, times: ArrayLike, postures: Sequence[Posture]) -> None:
        from scipy.interpolate import CubicSpline

        if not robot.floating or not robot.feet:
            raise InputError(f"{robot.name} does not stand on feet")
        keys = finite_array("times", times, (len(postures),))
        if len(keys) < 2 or np.diff(keys).min() <= 0:
            raise InputError("times must be two or more rising numbers, one for each posture")
        duration = number("the motion's duration", keys[-1] - keys[0], at_most=_LONGEST)
        self.robot, model = robot, robot.model
        self._data = data = rigid_body.evaluate(model, robot.stance)
        self._soles = [Patch.at(model, data, foot.site, foot.polygon) for foot in robot.feet]
        self.support = polygons.convex_hull(np.vstack([s.vertices[:, :2] for s in self._soles]))
        steps = [self._plant(self._key(each), at) for each, at in zip(postures, keys, strict=True)]
        rough = CubicSpline(keys, steps, bc_type="clamped")
        self.time: Array = np.linspace(
            keys[0], keys[-1], max(math.ceil(duration / _SAMPLE), 10) + 1
        )
        steps = [self._plant(rough(at), at) for at in self.time]
        self.qpos = np.array([self._qpos(step) for step in steps])
        self.com = np.array(
            [self._at(step).subtree_com[model.jnt_bodyid[0]].copy() for step in steps]
        )
        self._path = CubicSpline(self.time, steps, bc_type="clamped")
        self._com = CubicSpline(self.time, self.com, bc_type="clamped")
        momentum = CubicSpline(self.time, [self._momentum(at) for at in self.time])
        rate = np.hstack([robot.mass * self._com(self.time, 2), momentum(self.time, 1)])
        gravity = float(np.linalg.norm(model.opt.gravity))
        self.zmp = zmp_from_momentum(self.com, rate, robot.mass, gravity=gravity)
        self.margin = np.array(
            [-np.inf if np.isnan(p[0]) else polygons.margin(self.support, p) for p in self.zmp]
        )

    @property
    def tips_at(self) -> float | None:
        """The first time at which the ZMP is outside the support, or `None` if it never is."""
        outside = self.time[self.margin < 0]
        return float(outside[0]) if len(outside) else None

    def _sample(self, time: float) -> tuple[Array, Array]:
        """Value, rate and acceleration (3, ·) of the step from the stance, and of the CoM."""
        at = min(max(time, self.time[0]), self.time[-1])
        moving = np.array([[1.0], [at == time], [at == time]])
        path, com = (
            np.array([f(at, order) for order in range(3)]) for f in (self._path, self._com)
        )
        return moving * path, moving * com

    def _qpos(self, step: Array) -> Array:
        return moved(self.robot.model, np.array(self.robot.stance), step)

    def _at(self, step: Array, velocity: Array | None = None) -> mujoco.MjData:
        return rigid_body.evaluate(self.robot.model, self._qpos(step), velocity, out=self._data)

    def _difference(self, start: Array, end: Array, seconds: float = 1.0) -> Array:
        velocity = np.empty(self.robot.model.nv)
        mujoco.mj_differentiatePos(self.robot.model, velocity, seconds, start, end)
        return velocity

    def _momentum(self, time: float) -> Array:
        """L. The rate of a rotation vector is not a spin, so the velocity comes from the poses."""
        step, rate, half = self._path(time), self._path(time, 1), 1e-5
        ends = self._qpos(step - half * rate), self._qpos(step + half * rate)
        data = self._at(step, self._difference(*ends, 2 * half))
        return centroidal(self.robot.model, data).momentum[3:]

    def _key(self, posture: Posture) -> Array:
        robot, stance = self.robot, np.array(self.robot.stance)
        if not isinstance(posture, Mapping):
            return self._difference(stance, finite_array("a posture", posture, stance.shape))
        qpos = stance.copy()
        for name, position in posture.items():
            if name not in robot.joint_names:
                raise unknown_name("driven joint", name, robot.joint_names)
            qpos[robot.model.joint(name).qposadr[0]] = number(name, position)
        return self._difference(stance, qpos)

    def _plant(self, step: Array, time: float) -> Array:
        """The nearest step from the stance that leaves the feet in place, by Newton's method."""
        model, stance = self.robot.model, np.array(self.robot.stance)
        ease, qpos = np.where(np.arange(model.nv) < 6, _BASE_EASE, 1.0), self._qpos(step)
        for iteration in range(30):
            J, error = self._closure(rigid_body.evaluate(model, qpos, out=self._data))
            if np.abs(error).max() < _PLANTED:
                break
            # The base alone goes first, or its linearisation error would be left in the joints.
            weights = ease * (np.arange(model.nv) < 6) if iteration < 3 else ease
            qpos = moved(model, qpos, weights * (pseudoinverse(J * weights) @ error))
        if np.abs(error).max() > _SLIP:
            raise InputError(f"at {time:.2f} s the feet cannot stay in place")
        down, up = joint_room(model, qpos)
        if (beyond := np.maximum(down, -up)).max() > _BEYOND:
            joint = model.joint(model.dof_jntid[beyond.argmax()]).name
            raise InputError(f"at {time:.2f} s {joint} is {beyond.max():.3f} beyond its range")
        return self._difference(stance, qpos)

    def _closure(self, data: mujoco.MjData) -> tuple[Array, Array]:
        model = self.robot.model
        linkage, gap = linkage_constraints(model, data)
        rows, errors = [linkage], [-gap]
        for foot, sole in zip(self.robot.feet, self._soles, strict=True):
            position, axes = rigid_body.pose(model, data, foot.site)
            rows.append(rigid_body.jacobian(model, data, foot.site))
            errors += [sole.position - position, rigid_body.rotation_error(sole.rotation, axes)]
        return np.vstack(rows), np.concatenate(errors)
