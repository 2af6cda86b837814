"""What a ROBOT argument may be: a file, a built-in robot, or one from a collection."""

import importlib.metadata
import os
from pathlib import Path

from surefoot._arguments import optional_module, unknown_name
from surefoot.errors import InputError, MissingDependencyError
from surefoot.robot._builtin.humanoids import NAMES
from surefoot.robot._robot import Robot


def resolve(robot: str | os.PathLike[str], *, xacro: bool = True) -> Robot:
    """The robot meant by a file's path, a built-in name, `menagerie:NAME` or `example:NAME`.

    Args:
        robot: Its name.
        xacro: As for `Robot.load`.
    """
    file = file_of(robot)
    return Robot.builtin(str(robot)) if file is None else Robot.load(file, xacro=xacro)


def file_of(robot: str | os.PathLike[str]) -> Path | None:
    """`None` for a built-in robot. A file that has a built-in's name is written `./NAME`."""
    if not isinstance(robot, str):
        return Path(robot)
    collection, colon, name = robot.partition(":")
    if colon and collection in ("menagerie", "example"):
        return _menagerie_file(name) if collection == "menagerie" else _example_file(name)
    if robot in NAMES:
        return None
    if not os.path.exists(robot) and not set(robot) & set("./\\~"):  # noqa: PTH110 (never raises)
        raise InputError(f"{robot!r} is no file, and an {unknown_name('robot', robot, NAMES)}")
    return Path(robot)


def _menagerie_file(text: str) -> Path:
    """`NAME` is the default model of a MuJoCo Menagerie folder, and `NAME/MODEL` another."""
    menagerie = optional_module("mujoco_menagerie", extra="robots")
    name, _, entry = text.partition("/")
    try:
        robot = menagerie.get(name)
        return Path(robot.xml(entry.removesuffix(".xml") or robot.default_model))
    except menagerie.MenagerieError as error:
        hint = " Without a network, set MENAGERIE_ROOT to a copy of the Menagerie."
        offline = isinstance(error, menagerie.DownloadError)
        stop = "" if str(error).endswith((".", "?")) else "."
        raise InputError(f"menagerie:{text}: {error}{stop}{hint * offline}") from None


def _example_file(name: str) -> Path:
    """A URDF of example-robot-data by its stem, or by its folder: the shortest name in it."""
    try:
        files = importlib.metadata.files("example-robot-data") or []
    except importlib.metadata.PackageNotFoundError:
        raise MissingDependencyError(
            "example:NAME needs the package example-robot-data. "
            'In the Surefoot checkout, run: pip install ".[robots]"'
        ) from None
    urdfs = sorted((f for f in files if f.suffix == ".urdf"), key=lambda f: (len(f.stem), f.stem))
    known = {file.stem: file for file in urdfs}
    known |= {file.stem.removesuffix("_robot"): file for file in urdfs if "_robot" in file.stem}
    for file in urdfs:
        folder = file.parent.parent.name.removesuffix("_description").removesuffix("_data")
        known.setdefault(folder, file)
    if name not in known:
        raise unknown_name("example robot", name, sorted(known))
    return Path(str(known[name].locate()))
