"""Finding the file that a description refers to, wherever its package was unpacked."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from surefoot.robot._read.ros_packages import ABSENT, Packages, folders_above


class Found(NamedTuple):
    """A file. `stand_in_for` names the package that was not found to hold it, if any."""

    path: Path
    stand_in_for: str = ""


def locate(
    reference: str, folders: Sequence[Path], packages: Packages | None, *, nearby: bool = True
) -> Found | None:
    """The file meant by a path or a `package://`, `model://` or `file://` address.

    Args:
        reference: As written, with either kind of slash and in any letter case.
        folders: What a relative path may be relative to, in order.
        packages: Where ROS packages are.
        nearby: Whether to try ever shorter tails of the path, in `folders` and above them.
    """
    text = reference.replace("\\", "/")
    text = re.sub(rf"^(?:file:/*)?(?:\$\(find ([^)]+)\)|{ABSENT}([^/]+))", r"package://\1\2", text)
    address = re.match(r"(package|model|file):/+", text)
    scheme, path = (address[1], text[address.end() :]) if address else ("", text)
    path = "/" + path if scheme == "file" and path[1:2] != ":" else path
    in_package = scheme in ("package", "model")
    for spelling in dict.fromkeys([path, unquote(path)]):
        parts = [part for part in spelling.split("/") if part not in ("", ".")]
        if not parts:
            continue
        for folder, rest in _as_written(spelling, parts, folders, packages if in_package else None):
            if found := _follow(folder, rest):
                return Found(found)
        for folder, rest in _nearby(parts, folders, in_package) if nearby and folders else ():
            if found := _follow(folder, rest):
                return Found(found, parts[0] if in_package and rest != parts else "")
    return None


Candidates = Iterator[tuple[Path, list[str]]]


def _as_written(
    path: str, parts: list[str], folders: Sequence[Path], packages: Packages | None
) -> Candidates:
    if packages is not None:
        yield from ((folder, parts[1:]) for folder in packages.folders(parts[0]))
    elif Path(path).is_absolute():
        yield Path(Path(path).anchor), list(Path(path).parts[1:])
    for folder in folders:
        yield folder, parts


def _nearby(parts: list[str], folders: Sequence[Path], in_package: bool) -> Candidates:
    above = list(dict.fromkeys([*folders, *folders_above(folders[0])]))
    for folder in above:
        yield folder, parts
    # A tail is weak evidence: further away, it could be another robot's mesh of the same name.
    for start in range(1, len(parts)):
        whole_package = in_package and start == 1
        for folder in above if whole_package else above[: len(folders) + 1]:
            yield folder, parts[start:]
    for folder in above[: len(folders) + 1]:
        yield folder, ["meshes", parts[-1]]


def _follow(folder: Path, parts: list[str]) -> Path | None:
    """`folder` / `parts` if that is a file, with letter case ignored where it must be."""
    try:
        for part in parts:
            if (folder / part).exists():
                folder = folder / part
                continue
            matches = sorted(each for each in folder.iterdir() if each.name.lower() == part.lower())
            if not matches:
                return None
            folder = matches[0]
        return folder.resolve() if folder.is_file() else None
    except (OSError, ValueError):
        return None
