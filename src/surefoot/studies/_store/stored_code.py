"""A folder's copy of the controllers' files, which is all that its trials read of them."""

import contextlib
import hashlib
import shutil
import warnings
from collections.abc import Mapping
from datetime import datetime
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import Any

from surefoot._saving import make_folder, write_whole
from surefoot.errors import InputError
from surefoot.studies._run.overlay import Sources
from surefoot.studies._spec import code
from surefoot.studies._store.folder import CODE

Manifest = dict[str, Any]


def sources_of(folder: Path, manifest: Manifest) -> Sources:
    roots = manifest["paths"]
    origins = {name: str(original(manifest, name)) for name in manifest["code"]}
    began = datetime.fromisoformat(manifest["began"]).timestamp()
    copy = str(folder.resolve() / CODE)
    return Sources(roots, _places(manifest), copy, origins, began)


def _places(manifest: Manifest) -> list[str]:
    return list(manifest["places" if "places" in manifest else "paths"])


def original(manifest: Manifest, name: str) -> Path:
    if name in manifest.get("origins", ()):
        return Path(manifest["origins"][name])
    paths = [Path(root, name) for root in manifest["paths"]] or [Path(name).absolute()]
    return next(filter(Path.exists, paths), paths[0])


def missing(folder: Path, manifest: Manifest) -> list[str]:
    """The files that the copy lacks. It is refused if it holds any that the study did not run."""
    copy, hashes = folder / CODE, manifest["code"]
    for cache in list(copy.rglob("__pycache__")):  # Python would run these in place of the sources
        shutil.rmtree(cache, ignore_errors=True)
    for path in sorted(copy.rglob("*")):
        name = path.relative_to(copy).as_posix()
        if name in hashes and code.digest(path) != hashes[name]:
            raise InputError(
                f"{path} has been changed since the study ran: its SHA-256 is not the recorded "
                "one. Put the file back, or delete it if its original is unchanged"
            )
        runs = name.endswith(tuple(all_suffixes())) and path.parent.name != "__pycache__"
        if runs and name not in hashes:
            raise InputError(f"{path} was not stored by the study, and could be run. Remove it")
    return [name for name in hashes if not (copy / name).exists()]


def store(folder: Path, name: str, source: Path, expected: str | None = None) -> str:
    """Copy a file, and return the hash of the very bytes that were copied."""
    content, target = source.read_bytes(), folder / CODE / name
    digest = hashlib.sha256(content).hexdigest()
    if expected not in (None, digest):
        raise InputError(f"{target} is missing, and {source} has changed since the study ran")
    make_folder(target.parent)
    write_whole(target, content)
    return digest


def unstored(manifest: Manifest, wanted: Mapping[str, str]) -> dict[str, Path]:
    """Of what a worker sought, the files on this machine that belong in the copy, by name."""
    places, found = _places(manifest), dict[str, Path]()
    for key, seen in wanted.items():
        paths = [Path(seen)] * bool(seen) + [Path(place, key) for place in places]
        path = next((each for each in map(code.normal, paths) if code.is_input(each, places)), None)
        if path is None:
            if seen and not Path(seen).exists():
                warnings.warn(f"a worker read {seen}, which is not here to store", stacklevel=1)
            continue
        inside = not Path(key).is_absolute() and ".." not in Path(key).parts
        name = Path(key).as_posix() if inside else code.name_of(path, places)
        if name in manifest["code"] and original(manifest, name) != path and not inside:
            name = code.name_of(path, [])
        found |= {name: path} | code.companions(name, path)
    return {name: path for name, path in found.items() if name not in manifest["code"]}


def check_size(folder: Path, manifest: Manifest, added: Mapping[str, Path]) -> None:
    size = sum(path.stat().st_size for path in added.values())
    for name in manifest["code"]:
        with contextlib.suppress(OSError):
            size += (folder / CODE / name).stat().st_size
    if size > code.MOST_BYTES:
        raise InputError(
            f"a controller reads {', '.join(map(str, added.values()))}, with which its files hold "
            f"{size:,} bytes; the limit is {code.MOST_BYTES:,}"
        )
