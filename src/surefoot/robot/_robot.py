"""`Robot`: a model with its feet, hands, limits and stance."""

import functools
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from surefoot._arguments import Array
from surefoot.errors import InputError
from surefoot.robot._audit.differences import audit
from surefoot.robot._builtin.humanoids import builtin_source
from surefoot.robot._export import export_mjcf
from surefoot.robot._findings import Finding, Findings, ModelWarning, listed
from surefoot.robot._overrides import Overrides, OverridesLike, read_overrides
from surefoot.robot._parts import Foot, Hand, Limbs
from surefoot.robot._read.compiling import compile_lightly, compile_spec
from surefoot.robot._read.looks import add_skeleton
from surefoot.robot._read.source import read_source
from surefoot.robot._read.spec_builder import SpecBuilder
from surefoot.robot._setup import Setup, set_up

_ALTERING = ("missing-mesh", "differs-from-mujoco")


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Put the file's name in front of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _frozen(values: Any) -> Array:
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array


class Robot:
    """A robot that is ready to control. Make one with `load` or `builtin`.

    It never changes, so any number of controllers may share it, and copying gives it back. It can
    be pickled, and then has the same physics on a machine without its files, where it is drawn from
    its collision shapes.

    Attributes:
        name: As in its file.
        source: What `surefoot.robot.resolve` makes it again from: an absolute path or a built-in
            name. `None` if it was given `overrides`.
        floating: Whether its base is free. If so, `qpos` starts with the base's position and
            quaternion.
        stance: (nq,) its standing `qpos`: facing +x, the soles on z = 0 either side of the origin.
        joint_names: The driven joints, in the order of every per-joint array.
        torque_limits: N m for each driven joint; inf where the file has none, or a placeholder.
        velocity_limits: rad/s, likewise.
        feet: (left, right) for a biped; front to back, left first, for more legs.
        hands: (left, right), one for a single arm, or none.
        torso: The name of the body that carries the arms or the head, else of the base.
        findings: All that was guessed, assumed or repaired in loading it, the gravest first.
    """

    def __init__(self, *_: object, **__: object) -> None:
        raise InputError("make a robot with Robot.load(path) or Robot.builtin(), not Robot(...)")

    def _adopt(self, setup: Setup, findings: tuple[Finding, ...], source: str | None) -> None:
        self.source: str | None = source
        self._setup = setup
        self._limbs: Limbs = setup.limbs
        motors = setup.fittings.motors
        self.name: str = setup.source.name
        self.floating: bool = setup.fittings.floating
        self.stance: Array = _frozen(setup.stance)
        self.joint_names: tuple[str, ...] = tuple(motor.joint for motor in motors)
        self.torque_limits: Array = _frozen([motor.torque_limit for motor in motors])
        self.velocity_limits: Array = _frozen([motor.velocity_limit for motor in motors])
        self.feet: tuple[Foot, ...] = setup.feet
        self.hands: tuple[Hand, ...] = setup.hands
        self.torso: str = setup.torso
        self.findings: tuple[Finding, ...] = findings
        for foot in self.feet:
            foot.polygon.flags.writeable = False

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        strict: bool = False,
        overrides: OverridesLike = None,
        xacro: bool = True,
    ) -> "Robot":
        """Read a robot from its file, and work out its anatomy and stance.

        Args:
            path: A URDF, xacro or MJCF file, or a TOML file of overrides that names one.
            strict: Refuse a file with errors, such as an impossible inertia. Otherwise they are
                repaired, with a `ModelWarning`.
            overrides: What to use in place of guesses: a mapping, or a TOML file. See
                docs/robots.md.
            xacro: Whether to expand a xacro template. That runs it as a program, so pass `False`
                for a file that you do not trust.

        Raises:
            InputError: If no faithful model can be built. The message names the file and why.
        """
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"path must name a URDF or MJCF file, not be a {type(path).__name__}")
        findings = Findings()
        with naming(path):
            file, stated = read_overrides(Path(path).expanduser(), overrides)
        assert file is not None
        with naming(file):
            source = read_source(file, stated, findings, xacro=xacro)
            origin = None if overrides else str(Path(path).expanduser().absolute())
            robot = cls._from_builder(SpecBuilder(source, stated, findings), findings, origin)
            errors = [finding for finding in robot.findings if finding.severity == "error"]
            if strict and errors:
                raise InputError(listed(errors, most=8, separator=" "))
        if altered := errors + [f for f in robot.findings if f.code in _ALTERING]:
            details = listed(altered, most=len(errors[:8]) + 1, separator="\n  ")
            message = f"{file} was loaded, with faults that `surefoot check` lists:\n  {details}"
            warnings.warn(message, ModelWarning, stacklevel=2)
        return robot

    @classmethod
    def builtin(cls, name: str = "humanoid") -> "Robot":
        """A robot that needs no file: "humanoid" (an adult), "small" or "small-7" (0.5 m).

        "hand" is a four-fingered hand on a fixed post.
        """
        return _builtin(name)

    @classmethod
    def _from_builder(
        cls, builder: SpecBuilder, findings: Findings, source: str | None = None
    ) -> "Robot":
        setup = set_up(builder, findings)
        robot = cls._from_setup(setup, (), source)
        robot.__dict__["_builder"] = builder
        if builder.source.file is not None and not findings.blocking:
            ours = compile_lightly(robot.spec(visuals=False))
            audit(builder.source.file, builder, setup, ours, findings)
        robot.findings = findings.sorted()
        return robot

    @classmethod
    def _from_setup(
        cls, setup: Setup, findings: tuple[Finding, ...], source: str | None
    ) -> "Robot":
        robot = cls.__new__(cls)
        robot._adopt(setup, findings, source)
        return robot

    def spec(self, *, visuals: bool = True) -> mujoco.MjSpec:
        """A fresh spec of the robot alone, to build a scene round.

        It has a unit-gain torque motor for each of `joint_names`, in that order, and no floor.

        Args:
            visuals: Without them it has the same physics, and compiles much faster.
        """
        return (self._visual_spec if visuals else self._plain_spec).copy()

    def export(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write `spec()` as an MJCF file, with the stance as a keyframe, and return its path.

        Any mesh files are copied to a folder beside it, named `<stem>_assets`.
        """
        speed_limits = dict(zip(self.joint_names, self.velocity_limits, strict=True))
        return export_mjcf(self.spec(), self.stance, speed_limits, Path(path), overwrite)

    @functools.cached_property
    def model(self) -> mujoco.MjModel:
        """`spec(visuals=False)`, compiled once and shared. Do not change it."""
        return compile_spec(self.spec(visuals=False))

    @property
    def mass(self) -> float:
        """kg."""
        return float(self.model.body_subtreemass[1])

    @functools.cached_property
    def _builder(self) -> SpecBuilder:
        return SpecBuilder(self._setup.source, self._setup.overrides, Findings())

    @functools.cached_property
    def _visual_spec(self) -> mujoco.MjSpec:
        spec = self._builder.spec(self._setup.fittings, visuals=True)
        add_skeleton(spec)
        return spec

    @functools.cached_property
    def _plain_spec(self) -> mujoco.MjSpec:
        return self._builder.spec(self._setup.fittings, visuals=False)

    def __copy__(self) -> "Robot":
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Robot":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_setup, (self._setup, self.findings, self.source)

    def __repr__(self) -> str:
        parts = f"{len(self.joint_names)} joints, {len(self.feet)} feet, {len(self.hands)} hands"
        return f"<Robot {self.name}: {self.mass:.3f} kg, {parts}>"


def limbs_of(robot: Robot) -> Limbs:
    """The joints and lengths that were recognised in a robot's legs."""
    return robot._limbs


def require_biped(robot: Robot) -> None:
    """Refuse a robot that cannot walk, with the reasons."""
    if robot._limbs.obstacles:
        reasons = "; and ".join(robot._limbs.obstacles)
        raise InputError(f"{robot.name} cannot walk because {reasons}.")


@functools.cache
def _builtin(name: str) -> Robot:
    findings = Findings()
    return Robot._from_builder(
        SpecBuilder(builtin_source(name), Overrides(), findings), findings, name
    )
