"""What a user states in place of the loader's guesses, in Python or in a TOML file."""

import dataclasses
import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from surefoot._arguments import finite_array, number, unknown_name
from surefoot._text import decode
from surefoot.errors import InputError
from surefoot.robot._read.xml import read_bytes

VERSION = 1
Vector = tuple[float, float, float]
OverridesLike = Mapping[str, Any] | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Overrides:
    """docs/robots.md explains each field. `None` or empty leaves the matter to the loader."""

    file: Path | None = None
    packages: dict[str, Path] = field(default_factory=dict)
    xacro_args: dict[str, bool | int | float | str] = field(default_factory=dict)
    mesh_up_axis: Literal["apply", "ignore"] | None = None
    root: str | None = None
    floating: bool | None = None
    up: Vector | None = None
    forward: Vector | None = None
    feet: tuple[str, ...] | None = None
    soles: dict[str, list[Vector]] = field(default_factory=dict)
    knees: Literal["forward", "backward"] | None = None
    hands: tuple[str, ...] | None = None
    torso: str | None = None
    stance_width: float | None = None
    leg_extension: float | None = None
    stance: dict[str, float] = field(default_factory=dict)
    passive_joints: tuple[str, ...] = ()
    locked_joints: tuple[str, ...] = ()
    torque_limits: dict[str, float] = field(default_factory=dict)
    velocity_limits: dict[str, float] = field(default_factory=dict)
    rotor_inertia: dict[str, float] = field(default_factory=dict)


def read_overrides(path: Path | None, given: OverridesLike) -> tuple[Path | None, Overrides]:
    """The description's path and its overrides. `path` may itself be a TOML file naming both."""
    is_toml = path is not None and path.suffix.lower() == ".toml"
    values: dict[str, Any] = _read_toml(path) if path and is_toml else {"file": path}
    if "file" not in values:
        raise InputError('it does not name the robot\'s description. Add: file = "robot.urdf"')
    file = values["file"]
    if isinstance(given, Mapping):
        values |= dict(given)
    elif given is not None:
        try:
            values |= _read_toml(Path(given))
        except (InputError, TypeError) as error:
            raise InputError(f"in the overrides {given}: {error}") from None
    return file, Overrides() if len(values) == 1 else _validated(values)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(decode(read_bytes(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"it is not valid TOML: {error}.") from None
    if str(version := values.pop("version", VERSION)) != str(VERSION):
        raise InputError(f"its version is {version!r}, and this Surefoot reads version {VERSION}.")
    if "file" in values:
        values["file"] = path.parent / str(values["file"])
    if isinstance(values.get("packages"), dict):
        values["packages"] = {k: path.parent / str(v) for k, v in values["packages"].items()}
    return values


def _validated(values: dict[str, Any]) -> Overrides:
    import pydantic

    names = [each.name for each in dataclasses.fields(Overrides)]
    for name in values.keys() - set(names):
        raise unknown_name("override", name, names)
    try:
        result = pydantic.TypeAdapter(Overrides).validate_python(values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"the override {where} is {first['input']!r}: {first['msg']}.") from None
    _check_values(result)
    return result


def _check_values(given: Overrides) -> None:
    for name, limit in (*given.torque_limits.items(), *given.velocity_limits.items()):
        number(f"the limit of {name}", limit, above=0, infinite=True)
    for name, inertia in given.rotor_inertia.items():
        number(f"the rotor inertia of {name}", inertia, at_least=0)
    for name, position in given.stance.items():
        number(f"the stance of {name}", position)
    for name, corners in given.soles.items():
        if len(finite_array(f"the sole of {name}", corners, (None, 3))) > 64:
            raise InputError(f"the sole of {name} has more than 64 corners")
    if given.stance_width is not None:
        number("stance_width", given.stance_width, above=0)
    if given.leg_extension is not None:
        number("leg_extension", given.leg_extension, at_least=0.3, at_most=1)
    for name, direction in (("up", given.up), ("forward", given.forward)):
        if direction is not None:
            number(f"the length of {name}", math.hypot(*direction), above=0)
