"""Writing files that appear whole or not at all, and that outlast a loss of power."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

DRAFT = ".part"
SIGNATURE = b"Made by Surefoot"  # in pages and films, by which a command knows its own


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """What is written replaces `path` when the block ends, unless it ends in an error."""
    if path.exists() and not path.is_file():  # such as a pipe, which cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    given, path = path, path.resolve()
    draft = path.with_name(f".{path.name[-100:]}.{os.getpid()}{DRAFT}")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        error.filename = str(given)
        raise
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


def sync_folder(folder: Path) -> None:
    """A new or renamed file is on the disk only once its folder is. Some systems cannot do this."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Make it and its parents, durably."""
    missing = [each for each in (folder, *folder.absolute().parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        sync_folder(each.absolute().parent)
