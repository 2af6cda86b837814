"""Finding the file that a description refers to, wherever its package was unpacked."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

_LEVELS_UP = 6
"""How far above a description its package's root may lie."""


def locate(
    reference: str, folders: Sequence[Path], packages: Mapping[str, Path], *, nearby: bool = True
) -> Path | None:
    """The file meant by a path or a `package://`, `model://` or `file://` address.

    Args:
        reference: As written, with either kind of slash and in any letter case.
        folders: What a relative path may be relative to, in order.
        packages: The folders of ROS packages, by name.
        nearby: Whether to try ever shorter tails of the path, in `folders` and above them.
    """
    text = reference.replace("\\", "/")
    text = re.sub(r"^(?:file:/*)?\$\(find ([^)]+)\)", r"package://\1", text)
    address = re.match(r"(package|model|file):/+", text)
    scheme, path = (address[1], text[address.end() :]) if address else ("", text)
    path = "/" + path if scheme == "file" and path[1:2] != ":" else path
    for spelling in dict.fromkeys([path, unquote(path)]):
        for folder, parts in _candidates(scheme, spelling, folders, packages, nearby):
            if found := _follow(folder, parts):
                return found
    return None


def _candidates(
    scheme: str, path: str, folders: Sequence[Path], packages: Mapping[str, Path], nearby: bool
) -> Iterator[tuple[Path, list[str]]]:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts:
        return
    in_package = scheme in ("package", "model")
    if in_package and parts[0] in packages:
        yield packages[parts[0]], parts[1:]
    if not in_package and Path(path).is_absolute():
        yield Path(Path(path).anchor), list(Path(path).parts[1:])
    for folder in folders:
        yield folder, parts
    if not nearby or not folders:
        return
    real = folders[0].resolve()  # Behind a link or a `..`, its parents are other folders.
    lineages = real.parents[:_LEVELS_UP], Path(os.path.normpath(folders[0])).parents[:_LEVELS_UP]
    above = list(dict.fromkeys([*folders, *lineages[0], *lineages[1]]))
    for folder in above:
        yield folder, parts
    if in_package:
        for folder in _ros_folders():
            yield folder, parts
    # A tail is weak evidence: further away, it could be another robot's mesh of the same name.
    for start in range(1, len(parts)):
        whole_package = in_package and start == 1
        for folder in above if whole_package else above[: len(folders) + 1]:
            yield folder, parts[start:]
    for folder in above[: len(folders) + 1]:
        yield folder, ["meshes", parts[-1]]


def _ros_folders() -> Iterator[Path]:
    for variable, inside in (("ROS_PACKAGE_PATH", "."), ("AMENT_PREFIX_PATH", "share")):
        for entry in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            yield Path(entry) / inside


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
