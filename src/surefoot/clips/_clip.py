"""A recorded motion, made ready for one robot."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from surefoot._arguments import Array, finite_array, number, real_array
from surefoot.body import Biped, biped_of
from surefoot.clips._plan import Plan
from surefoot.clips._report import ClipReport
from surefoot.control import mechanism_of
from surefoot.errors import InputError
from surefoot.robot import Robot

_LONGEST = 600.0  # s that are mended
_SHORTEST = 0.1
_RATES = 1.0, 2000.0  # rows a second


class Clip:
    """A motion for `Humanoid.play`, mended so that the robot can make it.

    Making one finds its contacts and footholds, holds its planted feet still, and makes it
    balance. That takes about a fifth of its own duration.

    Args:
        rows: (n, 7 + joints) the base's position in m, its quaternion as w, x, y, z, and the
            joints of `robot.joint_names` in rad.
        robot: A biped with ankles that roll.
        rate: Rows a second.
        start: The time from which it is played, in s.
        end: And up to which; by default, to the last row. At most 10 minutes are played.

    Attributes:
        robot: As given.
        rate: Likewise.
        start: Likewise.
        end: Likewise.
        rows: Those from `start` to `end`, moved and turned to start where the stance stands.
        report: What will not be followed, and why.
    """

    def __init__(
        self,
        rows: ArrayLike,
        robot: Robot,
        *,
        rate: float,
        start: float = 0.0,
        end: float | None = None,
    ) -> None:
        self._take(real_array("rows", rows), _able_biped(robot), rate, start, end, "w x y z")

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        robot: Robot,
        *,
        rate: float | None = None,
        joints: Sequence[str] | None = None,
        start: float = 0.0,
        end: float | None = None,
    ) -> Self:
        """Read a CSV or an NPZ file, as retargeting tools write them. It never unpickles.

        Args:
            path: A CSV has the root's position, its quaternion as x, y, z, w, and the joints. An
                NPZ has `fps`, `joint_pos`, `body_pos_w` and `body_quat_w` (w, x, y, z).
            robot: The one that it was retargeted to.
            rate: Rows a second, which a CSV does not hold.
            joints: Their names in the file's order, if that is not the robot's. Any that are left
                out keep to the stance.
            start: As for `Clip`.
            end: Likewise.

        Raises:
            InputError: It names the file and the mistake, such as a unit or a quaternion's order.
        """
        from surefoot.clips._read import read

        clip, biped = cls.__new__(cls), _able_biped(robot)
        try:
            rows, rate, order = read(Path(path), robot, rate, joints)
            clip._take(rows, biped, rate, start, end, order)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return clip

    @property
    def duration(self) -> float:
        """From `start` to `end`, in s."""
        return self.end - self.start

    def at(self, times: ArrayLike) -> Array:
        """(n, nq) the `qpos` of `rows` at times (n,) in s. Beyond its ends, it is held."""
        from surefoot.clips._mend.reference import sampled

        since = finite_array("times", times, (None,)).clip(self.start, self.end) - self.start
        return sampled(self.rows, self.rate, since).qpos(biped_of(self.robot))

    def __repr__(self) -> str:
        return (
            f"<Clip for {self.robot.name}: {self.duration:.1f} s, {len(self.report.steps)} steps>"
        )

    def _take(
        self, rows: Array, biped: Biped, rate: float, start: float, end: float | None, order: str
    ) -> None:
        from surefoot.clips._mend.mending import mend
        from surefoot.clips._mend.reference import placed
        from surefoot.clips._vet import vet

        self.robot, width = biped.robot, 7 + len(biped.posture)
        self.rate = rate = number("rate", rate, at_least=_RATES[0], at_most=_RATES[1])
        if rows.ndim != 2 or rows.shape[1] != width:
            raise InputError(f"rows must have shape (any, {width}), not {rows.shape}")
        last = (len(rows) - 1) / rate
        if last < _SHORTEST:
            raise InputError(f"it has {len(rows)} rows, and a clip lasts at least {_SHORTEST} s")
        start = number("start", start, at_least=0, at_most=last - _SHORTEST)
        end = last if end is None else min(number("end", end, at_least=start + _SHORTEST), last)
        if end - start > _LONGEST:
            raise InputError(
                f"it lasts {end - start:.0f} s, and at most {_LONGEST:.0f} s are played: "
                "choose a part with `start` and `end`"
            )
        vet(biped, rows, rate, order)
        first, final = int(np.floor(start * rate + 1e-6)), int(np.ceil(end * rate - 1e-6))
        self.start, self.end = first / rate, final / rate
        self.rows: Array = placed(biped, rows[first : final + 1])
        self.rows.flags.writeable = False
        self.report: ClipReport
        self._plan, self.report = mend(biped, self.rows, rate, self.start)


def plan_for(clip: Clip, robot: Robot) -> Plan:
    """What `ClipSkill` follows, once it is known that the clip is this robot's."""
    if not isinstance(clip, Clip):
        raise InputError(f"play takes a Clip, such as Clip.load gives, not {type(clip).__name__}")
    own = clip.robot
    alike = own.joint_names == robot.joint_names and np.isclose(own.mass, robot.mass)
    if not (alike and np.allclose(own.stance, robot.stance, atol=1e-3)):
        raise InputError(
            f"this clip was mended for {own.name}, which differs from this {robot.name}: "
            "load it for the robot that is to play it"
        )
    return clip._plan


def _able_biped(robot: Robot) -> Biped:
    if not isinstance(robot, Robot):
        raise InputError(f"robot must be a Robot, not {robot!r}")
    biped, model = biped_of(robot), robot.model
    if not (biped.flat_footed and biped.sole.imag):
        raise InputError(f"{robot.name} cannot keep a sole flat, which following a clip takes")
    moving = np.abs(mechanism_of(robot).ratios).max(axis=1) > 1e-9
    moving[biped.dofs] = False
    carriers = {model.body(name).id for foot in robot.feet for name in foot.bodies}
    for body in reversed(range(model.nbody)):
        if body in carriers:
            carriers.add(int(model.body_parentid[body]))
    if carriers & set(model.dof_bodyid[moving].tolist()):
        raise InputError(f"{robot.name} has linkages in its legs, and clips are for serial legs")
    return biped
