"""Commands replace the files that Surefoot wrote, and keep any other unless told otherwise."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from surefoot._saving import SIGNATURE
from surefoot.errors import InputError

_HEAD, _TAIL = 2**12, 2**18  # bytes at each end of a file in which its signs are sought


def require_replaceable(paths: Iterable[Path | None], overwrite: bool) -> None:
    """Call it before any long work."""
    for path in filter(None, paths):
        if path.is_dir():
            raise InputError(f"{path} is a folder, and a file must go there")
        if not overwrite and path.is_file() and path.stat().st_size and not _is_ours(path):
            raise kept(path)


def kept(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and has no sign that Surefoot wrote it, so it is kept. "
        "Choose another name, or add --overwrite"
    )


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD).removeprefix(b"\xef\xbb\xbf")
        file.seek(max(path.stat().st_size - _TAIL, 0))
        tail = file.read()
    if head.startswith(b"PK"):
        return _is_recording(path)
    if head.startswith(b"<!doctype html>"):
        return b'<footer class="column">' + SIGNATURE in tail
    starts = (b"# Simulated by Surefoot", b'{\n "format": "surefoot-fit"')
    return head.startswith(starts) or tail.removesuffix(b"\0;").endswith(SIGNATURE)


def _is_recording(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open("header.npy") as header:
            return "surefoot-recording".encode("utf-32-le") in header.read(_HEAD)
    except Exception:
        return False
