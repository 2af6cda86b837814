"""Declaring a study again from its folder, so that it can go on without its file."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from surefoot.errors import InputError
from surefoot.robot import resolve
from surefoot.studies._spec.study import Study
from surefoot.studies._store.results import Results, robot_of


@contextlib.contextmanager
def declared_again(results: Results, robot: str | None) -> Iterator[Study]:
    """The study, within the working folder and Python's path that it had.

    Its controllers are the originals, so that running it refuses any that has changed.
    """
    manifest, path = results.manifest, sys.path[:]
    for label in manifest["functions"]:
        raise InputError(
            f"the controller {label!r} was given as a Python function. Run that program again"
        )
    model = resolve(robot) if robot else robot_of(results)
    home, working = manifest["places"][-2:] if "places" in manifest else (_home(manifest), ".")
    with contextlib.chdir(working if Path(working).is_dir() else "."):
        sys.path[:0] = manifest["paths"]
        try:
            yield Study(manifest["study"], robot=model, folder=home)
        finally:
            sys.path[:] = path


def _home(manifest: dict[str, Any]) -> Path:
    """The study file's folder, which format 1 did not keep: it is at or above a module's."""
    modules = [use.rpartition(":")[0] for use in manifest["modules"]]
    files = [each for each in modules if each.endswith(".py")]
    folders = (each for root in map(Path, manifest["paths"]) for each in (root, *root.parents))
    return next((each for each in folders if all((each / n).is_file() for n in files)), Path())
