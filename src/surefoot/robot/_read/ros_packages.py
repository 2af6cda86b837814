"""Where a ROS package is, without ROS."""

import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

ABSENT = "/package-not-found/"
"""Before a name, it stands for a package's folder. Many are named only for Gazebo's plugins."""
_LEVELS_UP = 6
"""How far above a description its package's root may lie."""
_MOST_FOLDERS = 20_000
"""That are searched below each starting point."""
_SKIPPED = {"CATKIN_IGNORE", "COLCON_IGNORE", "AMENT_IGNORE"}


def folders_above(folder: Path) -> list[Path]:
    """Nearest first. Behind a link or a `..`, a folder has two lines of parents."""
    lineages = folder.resolve().parents, Path(os.path.normpath(folder)).parents
    return list(dict.fromkeys(each for line in lineages for each in line[:_LEVELS_UP]))


class Packages:
    """The packages that a description in `home` can refer to.

    Attributes:
        own: The name of the package that holds the description, if there is one.
    """

    def __init__(self, home: Path, stated: Mapping[str, Path]) -> None:
        self._stated, self._lineage = stated, [home, *folders_above(home)]
        self._own = next(((n, f) for f in self._lineage if (n := _name_of(f))), None)
        self.own = self._own[0] if self._own else None

    def folders(self, name: str) -> Iterator[Path]:
        """Where the package may be, the likeliest first. The slow searches come last."""
        if name in self._stated:
            yield self._stated[name]
        if self._own and name == self.own:
            yield self._own[1]
        nearby = [folder / name for folder in self._lineage]
        installed = [prefix / "share" / name for prefix in _entries("AMENT_PREFIX_PATH")]
        listed = [folder / name for folder in _entries("ROS_PACKAGE_PATH")]
        yield from filter(os.path.isdir, (*nearby, *listed, *installed))
        if name in self._crawled:
            yield self._crawled[name]

    @functools.cached_property
    def _crawled(self) -> dict[str, Path]:
        """Each package at any depth on ROS's path, in the workspace, or beside the robot's own."""
        workspace = [folder for folder in self._lineage if folder.name == "src"][:1]
        beside = [self._own[1].parent] if self._own else []
        found: dict[str, Path] = {}
        for start in (*_entries("ROS_PACKAGE_PATH"), *workspace, *beside):
            walk = os.walk(start, followlinks=True)
            for _, (folder, inner, files) in zip(range(_MOST_FOLDERS), walk, strict=False):
                name = _name_of(Path(folder)) if "package.xml" in files else None
                if skipped := _SKIPPED.intersection(files):
                    name = None
                inner[:] = [] if name or skipped else sorted(n for n in inner if n[0] != ".")
                if name:
                    found.setdefault(name, Path(folder))
        return found


def _entries(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _name_of(folder: Path) -> str | None:
    try:
        with (folder / "package.xml").open("rb") as file:
            manifest = re.sub(rb"<!--.*?-->", b"", file.read(2**16), flags=re.DOTALL)
    except OSError:
        return None
    name = re.search(rb"<name>\s*([\w.-]+)\s*</name>", manifest)
    return name[1].decode() if name else folder.name
